//! The public API, beside the binary.

use std::error::Error as _;
use std::ops::ControlFlow;
use std::path::Path;

use ashfield::{Cells, Device, DeviceOptions, Edges, Engine, ErrorKind, Rect, Settlement, Setup, Stage, Symmetry};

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

fn cpu() -> Device {
    Device::cpu(1.try_into().unwrap()).unwrap()
}

#[test]
fn errors_have_a_kind_and_keep_their_source() {
    let (folder, device) = (Folder::new(), cpu());
    for (setup, kind) in [
        (Setup::soup(1, 37.0), ErrorKind::InvalidInput),
        (Setup::soup(1, 0.5).rule("B9"), ErrorKind::InvalidInput),
        (Setup::text("5o!").size(3, 3), ErrorKind::InvalidInput),
        (Setup::soup(1, 0.5).rule("JvN29"), ErrorKind::Unsupported),
        (Setup::soup(1, 0.5).size(1 << 30, 1 << 30), ErrorKind::TooLarge),
        (Setup::pattern("nonesuch.rle"), ErrorKind::NotFound),
        (Setup::text("glider"), ErrorKind::InvalidPattern),
    ] {
        let error = setup.start_on(&device).err().unwrap();
        assert!(error.kind() == kind && !error.to_string().contains("--"), "{error:?}");
    }
    folder.write("file", "");
    let error = Setup::pattern(folder.path("file/below.rle")).start_on(&device).err().unwrap();
    assert!(error.kind() == ErrorKind::Io && error.source().unwrap().is::<std::io::Error>(), "{error:?}");

    let mut growing = Setup::text("o!").rule("B1/S012345678").start_on(&cpu().with_memory(20_000)).unwrap();
    assert_eq!(growing.step(1000).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(growing.population().map(|count| count > 0).ok(), Some(true));
    let mut decaying = Setup::soup(1, 0.5).size(9, 9).rule("/2/3").start_on(&device).unwrap();
    assert_eq!(decaying.settle(9).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn many_worlds_on_one_device_read_back_what_was_written() {
    let cells = Cells::new(70, 3, (0..210).map(|index| (index % 4) as u8).collect()).unwrap();
    let place = Rect { left: 20, top: -1, width: 70, height: 3 };
    for device in [Engine::Gpu, Engine::Cpu].map(|engine| Device::open(engine).unwrap()) {
        let empty = |edges| Setup::soup(1, 0.0).size(100, 9).edges(edges).rule("345/2/4").start_on(&device).unwrap();
        let [mut torus, mut plane, mut bordered] = [Edges::Wrap, Edges::Open, Edges::Dead].map(empty);
        for world in [&mut torus, &mut plane] {
            world.write(place.left, place.top, &cells).unwrap();
            assert_eq!((world.read(place).unwrap(), world.population().unwrap()), (cells.clone(), 157));
        }
        assert_eq!((plane.bounding_box().unwrap(), plane.grid()), (Some(place), None));
        assert_eq!(torus.read(Rect { left: place.left - 300, ..place }).unwrap(), cells);

        let thrice = torus.read(Rect { width: 270, height: 21, ..place }).unwrap();
        assert!(thrice.rows().skip(18).map(|row| &row[200..]).eq(cells.rows()));

        let no_such_state = Cells::new(1, 1, vec![4]).unwrap();
        for refused in [
            bordered.write(place.left, place.top, &cells),
            bordered.write(0, 0, &no_such_state),
            bordered.write(i64::MAX, 0, &cells),
            bordered.read(Rect { width: 0, ..place }).map(drop),
            Cells::new(2, 2, vec![1]).map(drop),
        ] {
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidInput);
        }
        assert_eq!(bordered.bounding_box().unwrap(), None);
        assert_eq!(
            plane.read(Rect { width: 1 << 30, height: 1 << 30, ..place }).unwrap_err().kind(),
            ErrorKind::TooLarge
        );
    }
}

#[test]
fn settling_and_the_census_agree_with_the_command_after_steps_and_writes() {
    let wanted = Folder::new().json("census --size 200 --seed 5 --engine cpu");
    let mut stepped = Setup::soup(5, 0.5).size(200, 200).start_on(&cpu()).unwrap();
    let cells = stepped.grid().map(|grid| stepped.read(grid).unwrap()).unwrap();
    stepped.step(77).unwrap();
    for mut world in [stepped, Setup::cells(cells).edges(Edges::Wrap).start_on(&cpu()).unwrap()] {
        assert_eq!(world.settle(10).unwrap(), None);
        assert_eq!(world.settle(100_000).unwrap(), wanted["settled_at"].as_u64());
        assert_eq!(world.digest().unwrap(), wanted["digest"]);
        let census = world.census().unwrap();
        let counts = census.kinds.iter().map(|kind| (kind.apgcode.clone(), kind.count.into()));
        assert_eq!(serde_json::Value::Object(counts.collect()), wanted["objects"]);
    }

    // The six gliders fly on, and a write makes the world settle anew.
    let mut world = Setup::text("b2o$2o$bo!").start_on(&cpu()).unwrap();
    assert_eq!(world.settle(u64::MAX).unwrap(), Some(1103));
    world.step(1000).unwrap();
    assert_eq!((world.census().unwrap().total(), world.population().unwrap()), (25, 116));
    world.write(0, 300, &Cells::new(2, 2, vec![1, 1, 1, 0]).unwrap()).unwrap();
    assert_eq!((world.settle(999).unwrap(), world.census().unwrap().total()), (Some(2104), 26));
}

#[test]
fn a_callback_follows_the_work_and_can_cancel_it() {
    let soup = Setup::soup(3, 0.5).size(300, 300);
    let (mut world, mut plain) = (soup.start_on(&cpu()).unwrap(), soup.start_on(&cpu()).unwrap());
    let stop_in = |stage: Stage| {
        move |progress: ashfield::Progress| {
            if progress.stage == stage && progress.generation >= 100 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }
    };
    let cancelled = [
        world.settle_with(u64::MAX, stop_in(Stage::Stepping)).map(drop),
        world.step_with(1 << 60, stop_in(Stage::Stepping)),
        world.census_with(stop_in(Stage::Counting)).map(drop),
    ];
    assert!(cancelled.into_iter().all(|outcome| outcome.unwrap_err().kind() == ErrorKind::Cancelled));
    plain.step(world.generation()).unwrap();
    assert!(world.generation() >= 100 && world.digest().unwrap() == plain.digest().unwrap());
}

#[test]
fn symmetric_fresh_and_catagolue_soups_are_the_commands() {
    let folder = Folder::new();
    let device = DeviceOptions::new().engine(Engine::Gpu).adapter("0").open().unwrap();
    let mut fresh = Setup::fresh_soup(0.4).size(50, 50).symmetry(Symmetry::D8).start_on(&device).unwrap();
    let seed = fresh.seed().unwrap();
    let wanted = folder.json(&format!("run --seed {seed} --density 0.4 --size 50 --symmetry D8 --gens 0 --engine cpu"));
    assert_eq!(fresh.digest().unwrap(), wanted["digest"]);

    let mut world = Setup::catagolue_soup("C1/k_abc/b36s23").start_on(&cpu()).unwrap();
    let census = world.catagolue_census().unwrap();
    let wanted = folder.json("census --soup C1/k_abc/b36s23 --engine cpu");
    assert_eq!(world.rule(), "B36/S23");
    assert_eq!(world.settlement(), Settlement::Settled { generation: wanted["settled_at"].as_u64().unwrap() });
    assert_eq!(census.kinds[0].count, wanted["kinds"][0]["count"]);

    for refused in [
        world.catagolue_census().map(drop),
        Setup::pattern("glider").symmetry(Symmetry::C2).start_on(&cpu()).map(drop),
        Setup::catagolue_soup("C3/k_abc").start_on(&cpu()).map(drop),
    ] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    assert_eq!(DeviceOptions::new().adapter("nonesuch").open().unwrap_err().kind(), ErrorKind::Gpu);
}

#[test]
fn a_copy_and_the_bytes_of_a_world_run_on_as_it_does() {
    for engine in [Engine::Auto, Engine::Gpu, Engine::Cpu, Engine::HashLife] {
        let device = Device::open(engine).unwrap();
        // On a grid, the R-pentomino's gliders have escaped by the time that it has settled.
        let mut world = Setup::pattern("r-pentomino").start_on(&device).unwrap();
        world.settle(2000).unwrap();
        let mut copies = vec![world.try_clone().unwrap()];
        for format in ["ash", "rle", "mc.gz"] {
            copies.push(Setup::bytes(world.to_bytes(format).unwrap()).start_on(&device).unwrap());
        }
        world.step(50).unwrap();
        for copy in &mut copies {
            assert_eq!(copy.generation(), 1103);
            copy.step(50).unwrap();
            assert_eq!(copy.digest().unwrap(), world.digest().unwrap());
        }
        copies[0].write(0, 90, &Cells::new(1, 1, vec![1]).unwrap()).unwrap();
        assert_eq!((copies[0].population().unwrap(), world.population().unwrap()), (117, 116));
        assert_eq!(
            (copies[0].settlement(), world.settlement()),
            (Settlement::Unknown, Settlement::Settled { generation: 1103 })
        );
        assert_eq!(world.to_bytes("doc").unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn the_public_types_can_cross_threads() {
    fn is_shareable<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) {}
    let (setup, device) = (Setup::soup(1, 0.5).size(64, 64), cpu());
    is_shareable(&setup);
    is_shareable(&Cells::new(0, 0, Vec::new()));
    let start = || setup.start_on(&device).unwrap();
    let [mut first, mut second] =
        std::thread::scope(|scope| [start; 2].map(|start| scope.spawn(start).join().unwrap()));
    assert_eq!(first.digest().unwrap(), second.digest().unwrap());
}

/// `cargo test` builds the examples beside the binary, unless it is given one target.
fn run_example(name: &str, arguments: &[&str]) -> String {
    let path = Path::new(env!("CARGO_BIN_EXE_ashfield")).with_file_name("examples").join(name);
    let output = std::process::Command::new(path).args(arguments).output().expect("`cargo build --examples` makes it");
    assert!(output.status.success(), "{name}: {}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_examples_do_their_jobs() {
    let _limit = Folder::new();
    let longest_lived = run_example("methuselahs", &[]);
    assert!(longest_lived.contains("settles at generation 1103 with 116 cells:"), "{longest_lived}");
    assert!(longest_lived.contains("6 glider"), "{longest_lived}");

    // Under this rule a cell is the parity of its neighbours, so the counts are those of OEIS A160239 in any soup.
    let damage = run_example("damage", &["B1357/S1357"]);
    assert!(
        damage.starts_with("generation,cells_that_differ\n0,1\n100,192\n") && damage.lines().count() == 12,
        "{damage}"
    );
    assert_eq!(run_example("damage", &["B3/S23", "0"]), "generation,cells_that_differ\n0,1\n");
}
