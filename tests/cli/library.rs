//! The public API, beside the binary.

use ashfield::{Edges, Engine, Setup};

use crate::support::*;

#[test]
fn the_library_gives_the_commands_cells() {
    let folder = Folder::new();
    let setup = Setup::soup(7, 0.37).size(130, 70).edges(Edges::Dead).rule("HighLife");
    let wanted =
        folder.json("run --seed 7 --density 0.37 --size 130x70 --edges dead --rule HighLife --gens 50 --engine cpu");
    for engine in [Engine::Auto, Engine::Gpu, Engine::Cpu] {
        let mut world = setup.clone().engine(engine).start().unwrap();
        world.step(20).unwrap();
        assert!(world.save(folder.path("world.ash")).unwrap().is_empty());
        let mut world = Setup::pattern(folder.path("world.ash")).engine(Engine::Cpu).start().unwrap();
        world.step(30).unwrap();
        assert_eq!((world.generation(), &world.digest().unwrap()[..]), (50, wanted["digest"].as_str().unwrap()));
        assert_eq!(world.population().unwrap(), wanted["population"]);
    }
    let mut glider = Setup::pattern("glider").engine(Engine::Cpu).start().unwrap();
    let picture = |world: &mut ashfield::World, by: i64| {
        (0..49).map(|at| world.state(by + at % 7 - 3, by + at / 7 - 3).unwrap()).collect::<Vec<_>>()
    };
    let before = picture(&mut glider, 0);
    glider.step(400).unwrap();
    assert!(picture(&mut glider, 100) == before && before.iter().sum::<u8>() == 5);
}

#[test]
fn the_library_names_what_is_wrong() {
    for (setup, cause) in [
        (Setup::soup(1, 37.0), "from 0 to 1"),
        (Setup::soup(1, 0.5).size(0, 5), "at least 1"),
        (Setup::soup(1, 0.5).size(1 << 30, 1 << 30), "the largest that would fit"),
        (Setup::soup(1, 0.5).rule("B9"), "not 9"),
        (Setup::pattern("nonesuch.rle"), "nonesuch.rle: there is no such file"),
    ] {
        let error = setup.engine(Engine::Cpu).start().err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
