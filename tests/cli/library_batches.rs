//! The library's sweeps, searches and pictures, beside the commands that they are behind.

use std::ops::ControlFlow;

use ashfield::{
    DeviceOptions, Edges, Engine, ErrorKind, RenderSetup, Search, SearchSetup, Setup, Stage, SweepSetup, Symmetry, View,
};

use crate::support::*;

fn cpu() -> DeviceOptions {
    DeviceOptions::new().engine(Engine::Cpu)
}

#[test]
fn a_sweep_in_memory_has_the_rows_of_single_worlds_and_of_the_commands_table() {
    let setup = SweepSetup::new([(40, 40), (24, 24)], 3..=6)
        .densities([0.5, 0.3])
        .edges(Edges::Dead)
        .rule("HighLife")
        .symmetry(Symmetry::C2)
        .with_census();
    let mut sweep = setup.start_on(&cpu()).unwrap();
    sweep.run().unwrap();
    assert_eq!((sweep.soups(), sweep.counts().ran, sweep.rows().count()), (16, 16, 16));

    let device = cpu().open().unwrap();
    for row in sweep.rows() {
        let soup = Setup::soup(row.seed, row.density).size(row.width, row.height).edges(Edges::Dead);
        let mut world = soup.rule("HighLife").symmetry(Symmetry::C2).start_on(&device).unwrap();
        assert_eq!(world.settle(200_000).unwrap(), row.settled_at);
        assert_eq!(world.population().unwrap(), row.population);
        let kinds = world.census().unwrap().kinds.into_iter().map(|kind| (kind.apgcode, kind.count));
        assert_eq!(Some(kinds.collect()), row.objects);
    }

    let folder = Folder::new();
    folder.succeed(
        "sweep --size 40,24 --density 0.5,0.3 --seeds 3..6 --edges dead --rule HighLife --symmetry C2 --census \
         --engine cpu --out table.csv",
    );
    let mut resumed = setup.file(folder.path("table.csv")).start_on(&cpu()).unwrap();
    resumed.run().unwrap();
    assert_eq!((resumed.counts().ran, resumed.counts().resumed), (0, 16));
    assert!(resumed.rows().eq(sweep.rows()));
}

#[test]
fn a_cancelled_sweep_keeps_its_rows_and_goes_on() {
    let folder = Folder::new();
    let setup = SweepSetup::new([(64, 64)], 1..=400).file(folder.path("table.csv"));
    let mut sweep = setup.start_on(&cpu().threads(1.try_into().unwrap())).unwrap();
    let stopped = sweep.run_with(|progress| {
        assert_eq!(progress.stage, Stage::RunningSoups);
        if progress.finished >= 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    let kept = sweep.rows().count();
    assert!(kept >= 3 && folder.read("table.csv").lines().count() == kept + 1);

    sweep.run().unwrap();
    assert_eq!(sweep.counts().resumed, kept as u64);
    assert!(sweep.rows().map(|row| row.seed).eq(1..=400));
    assert_eq!(folder.read("table.csv").lines().count(), 401);
}

#[test]
fn a_search_in_memory_has_the_commands_results_however_it_is_divided() {
    let folder = Folder::new();
    let wanted = folder.json("search --root k_lib --symmetry D2_x --soups 90 --engine cpu");
    let setup = SearchSetup::new().root("k_lib").symmetry("D2_x");

    let mut whole = setup.start_on(&cpu()).unwrap();
    whole.run(40).unwrap();
    whole.run(90).unwrap();
    let files = ["1.json", "2.json"].map(|name| folder.path(name));
    for (number, file) in (1..).zip(&files) {
        setup.clone().shard(number, 2).file(file).start_on(&cpu()).unwrap().run(90).unwrap();
    }
    for search in [&whole, &Search::merge(&files, None).unwrap()] {
        let json: serde_json::Value = serde_json::from_str(&search.to_json()).unwrap();
        assert_eq!((search.soups(), &json["kinds"]), (90, &wanted["kinds"]));
        assert_eq!(search.kinds()[0].count, wanted["kinds"][0]["count"]);
    }

    // Each soup that a search names can be opened, and has what the search says.
    let device = cpu().open().unwrap();
    let rarest = whole.kinds().pop().unwrap();
    let census = Setup::catagolue_soup(&rarest.soups[0]).start_on(&device).unwrap().catagolue_census().unwrap();
    assert!(census.kinds.iter().any(|kind| kind.apgcode == rarest.apgcode));
    let (soup, settled_at) = &whole.longest_lived()[0];
    assert_eq!(Setup::catagolue_soup(soup).start_on(&device).unwrap().settle(200_000).unwrap(), Some(*settled_at));
}

#[test]
fn a_search_without_limits_ends_when_it_is_cancelled() {
    let mut search = SearchSetup::new().start_on(&cpu()).unwrap();
    let stop = |progress: ashfield::Progress| {
        if progress.finished >= 50 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(search.run_with(None, None, stop).unwrap_err().kind(), ErrorKind::Cancelled);
    let soups = search.soups();
    search.run(soups + 10).unwrap();
    assert!(search.soups() == soups + 10 && search.root().starts_with("k_"));
}

#[test]
fn bad_settings_for_sweeps_searches_and_pictures_have_a_kind_and_name_no_flag() {
    let folder = Folder::new();
    folder.write("notes.txt", "some notes\n");
    let sweep = || SweepSetup::new([(8, 8)], 1..=2);
    let device = cpu().open().unwrap();
    let mut glider = Setup::pattern("glider").start_on(&device).unwrap();
    let frame = || RenderSetup::new(33, 20);
    let outcomes = [
        (sweep().densities([]).start().map(drop), ErrorKind::InvalidInput),
        (sweep().densities([2.0]).start().map(drop), ErrorKind::InvalidInput),
        (sweep().shard(0, 2).start().map(drop), ErrorKind::InvalidInput),
        (sweep().rule("B3/S23:T9,9").start().map(drop), ErrorKind::InvalidInput),
        (sweep().rule("/2/3").start().map(drop), ErrorKind::Unsupported),
        (sweep().file(folder.path("notes.txt")).start().map(drop), ErrorKind::InvalidPattern),
        (SearchSetup::new().shard(1, 2).start().map(drop), ErrorKind::InvalidInput),
        (SearchSetup::new().symmetry("C3").start().map(drop), ErrorKind::InvalidInput),
        (SearchSetup::new().file(folder.path("notes.txt")).start().map(drop), ErrorKind::InvalidPattern),
        (Search::merge(&[folder.path("none.json")], None).map(drop), ErrorKind::NotFound),
        (frame().palette("pink").picture(&mut glider).map(drop), ErrorKind::InvalidInput),
        (frame().zoom(f64::NAN).picture(&mut glider).map(drop), ErrorKind::InvalidInput),
        (RenderSetup::new(0, 9).picture(&mut glider).map(drop), ErrorKind::InvalidInput),
        (RenderSetup::new(1 << 20, 9).picture(&mut glider).map(drop), ErrorKind::TooLarge),
        (frame().create(folder.path("film.mp4"), &device).map(drop), ErrorKind::InvalidInput),
        (frame().frames_per_second(0).create(folder.path("a.gif"), &device).map(drop), ErrorKind::InvalidInput),
        (frame().create(folder.path("film.avi"), &device).map(drop), ErrorKind::Unsupported),
        (frame().create(folder.path("none/a.png"), &device).map(drop), ErrorKind::NotFound),
    ];
    for (outcome, kind) in outcomes {
        let error = outcome.unwrap_err();
        assert!(error.kind() == kind && !error.to_string().contains("--"), "{error:?}");
    }
    assert_eq!(folder.read("notes.txt"), "some notes\n");
}

#[test]
fn a_picture_and_a_film_are_those_of_the_command() {
    let folder = Folder::new();
    let flags = "--size 40 --seed 2 --gens 9 --resolution 80x80 --view plain --palette paper --engine cpu";
    folder.succeed(&format!("render {flags} --out wanted.png"));
    folder.succeed(&format!("render {flags} --frames 3 --step 2 --out wanted.gif"));

    let device = cpu().open().unwrap();
    let mut world = Setup::soup(2, 0.5).size(40, 40).start_on(&device).unwrap();
    world.step(9).unwrap();
    let setup = RenderSetup::new(80, 80).view(View::Plain).palette("paper");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(folder.path("wanted.png")).unwrap())).read_info().unwrap();
    let mut wanted = vec![0; 80 * 80 * 4];
    reader.next_frame(&mut wanted).unwrap();
    assert!(setup.picture(&mut world).unwrap().pixels.as_flattened() == wanted);

    let film = setup.frames(3.try_into().unwrap()).step(2);
    let cancelled =
        film.create(folder.path("film.gif"), &device).unwrap().record_with(&mut world, |_| ControlFlow::Break(()));
    assert!(cancelled.unwrap_err().kind() == ErrorKind::Cancelled && !folder.path("film.gif").exists());
    assert_eq!(film.create(folder.path("film.gif"), &device).unwrap().record(&mut world).unwrap(), 3);
    assert_eq!(world.generation(), 13);
    assert!(std::fs::read(folder.path("film.gif")).unwrap() == std::fs::read(folder.path("wanted.gif")).unwrap());
}
