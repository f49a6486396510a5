//! HashLife, the choice of algorithm, and patterns that no grid could hold.

use ashfield::{Cells, Engine, ErrorKind, Setup};
use serde_json::Value;

use crate::support::*;

/// Blocks, four cells apart, over a square of `2^level` cells a side.
fn blocks(level: u32) -> String {
    let branches = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n#R B3/S23\n**..**$**..**$$$**..**$**..**$\n{}", branches.collect::<String>())
}

/// Two gliders that fly apart, so many cells from each other.
fn two_gliders(distance: u64) -> String {
    format!("x = 0, y = 0\n3o$o$bo{distance}${distance}bbo${distance}b2bo${distance}b3o!")
}

fn cells_in(report: &Value) -> [&Value; 5] {
    ["generation", "population", "width", "height", "digest"].map(|key| &report[key])
}

#[test]
fn every_choice_of_algorithm_gives_the_same_cells() {
    let folder = Folder::new();
    for world in
        ["acorn --gens 5999", "breeder --gens 1001", "--size 90 --seed 2 --edges open --rule 'Star Wars' --gens 333"]
    {
        let [dense, tree, auto] =
            ["cpu", "hashlife", "auto"].map(|engine| folder.json(&format!("run {world} --engine {engine}")));
        assert!(cells_in(&tree) == cells_in(&dense) && cells_in(&auto) == cells_in(&dense), "{world}");
        assert_eq!([&dense["algorithm"], &tree["algorithm"], &tree["engine"]], ["dense", "hashlife", "hashlife"]);
        assert_eq!([&tree["cell_updates_per_second"], &tree["skipped"]], [0.0; 2]);
        assert!(tree["generations_per_second"].as_f64().unwrap() > 0.0 && auto["engine"] != "hashlife");
    }
}

#[test]
fn auto_takes_order_far_and_leaves_a_young_soup_on_its_grid() {
    let folder = Folder::new();
    let gun = folder.json("run gosper-gun --gens 3e12");
    assert!(gun["population"] == 36 + 500_000_000_000_u64 && gun["algorithm"] == "both" && gun["digest"].is_null());
    assert_eq!(folder.json("run acorn --gens 1e6")["population"], 633);
    assert!(
        folder
            .succeed("run glider --gens 1e18 --out -")
            .starts_with("#CXRLE Pos=250000000000000000,250000000000000000")
    );
    assert_eq!(folder.json("run --size 1k --seed 1 --edges open --gens 1500")["algorithm"], "dense");
}

#[test]
fn a_grid_that_has_no_room_hands_over_to_the_tree() {
    let folder = Folder::new();
    folder.write("two.rle", two_gliders(10));
    let [cramped, roomy] =
        ["--memory 100kB", "--engine cpu"].map(|flags| folder.json(&format!("run two.rle --gens 5000 {flags}")));
    assert!(cells_in(&cramped) == cells_in(&roomy) && cramped["algorithm"] == "both");
}

#[test]
fn a_tree_that_has_no_room_is_saved_at_its_last_exact_generation() {
    let (folder, world) = (Folder::new(), "run --size 16 --seed 1 --edges open --rule Seeds");
    for engine in ["hashlife", "auto"] {
        let output = folder.run(&format!("{world} --gens 1e6 --memory 200kB --engine {engine} --out last.rle --json"));
        assert!(output.status.code() == Some(1) && stderr(&output).contains("no room"), "{}", stderr(&output));
        let generation = serde_json::from_slice::<Value>(&output.stdout).unwrap()["generation"].as_u64().unwrap();
        assert!(
            folder.read("last.rle") == folder.succeed(&format!("{world} --gens {generation} --engine cpu --out -"))
        );
    }
}

#[test]
fn a_few_bytes_that_stand_for_2_to_the_100_cells_run_and_are_saved() {
    let folder = Folder::new();
    folder.write("vast.mc", blocks(51));
    let population = format!("\"population\":{},", 1u128 << 100);
    for file in ["copy.mc", "copy.ash", "copy.mc.gz"] {
        assert!(folder.succeed(&format!("run vast.mc --gens 1e9 --json --out {file}")).contains(&population));
        let again = folder.succeed(&format!("run {file} --gens 1 --json"));
        assert!(
            again.contains(&population)
                && again.contains("\"generation\":1000000001,")
                && again.contains("\"digest\":null")
        );
    }
    for file in ["no.rle", "no.cells"] {
        let output = folder.run(&format!("run vast.mc --gens 0 --out {file}"));
        assert!(output.status.code() == Some(1) && stderr(&output).contains("spans 2,251,799,813,685,246 by"));
        assert!(!folder.path(file).exists());
    }
    folder.refuse("run vast.mc --size 1k", 1, "2251799813685246x2251799813685246");
    folder.refuse("run vast.mc --engine cpu", 1, "--engine auto or hashlife");
    folder.refuse("census vast.mc", 1, "too much of the plane");
}

#[test]
fn a_sparse_giant_comes_back_from_every_format_and_version_1_is_used_where_it_serves() {
    let folder = Folder::new();
    for (distance, version) in [(2_000_000_000, 1), (1_000_000_000_000, 2)] {
        folder.write("two.rle", two_gliders(distance));
        let expected = folder.succeed("run two.rle --gens 105 --out -");
        assert_eq!(cells_of(&expected).len(), 10);
        for file in ["saved.rle", "saved.mc", "saved.ash"] {
            folder.succeed(&format!("run two.rle --gens 100 --out {file}"));
            assert_eq!(folder.succeed(&format!("run {file} --gens 5 --out -")), expected, "{file}");
        }
        assert_eq!(std::fs::read(folder.path("saved.ash")).unwrap()[8], version);
    }
}

#[test]
fn a_large_box_is_written_from_a_tree_as_from_a_grid() {
    let folder = Folder::new();
    folder.write("wide.rle", "x = 0, y = 0, rule = 345/2/30\n5000A$3B2pAC7.A6000$70.3A2B$4999.C!");
    for file in ["a.rle", "a.mc", "a.ash"] {
        let [dense, tree] = ["cpu", "hashlife"].map(|engine| {
            folder.succeed(&format!("run wide.rle --gens 3 --engine {engine} --out {file}"));
            folder.succeed(&format!("run {file} --gens 0 --engine {engine} --out -"))
        });
        assert!(dense == tree && cells_of(&tree).len() > 5000, "{file}");
    }
}

#[test]
fn the_snapshot_of_version_2_still_opens() {
    let folder = Folder::new();
    std::fs::copy(data("version-2.ash"), folder.path("old.ash")).unwrap();
    let report = folder.json("run old.ash --gens 30");
    assert_eq!([&report["generation"], &report["population"]], [3_000_000_000_030_u64, 500_000_000_041]);
    assert_eq!(std::fs::read(folder.path("old.ash")).unwrap()[8], 2);
}

#[test]
fn hashlife_names_a_bounded_grid_as_the_cause() {
    let folder = Folder::new();
    for world in ["--size 64", "", "glider --size 64 --edges dead", "glider --rule B3/S23:T30,30"] {
        folder.refuse(&format!("run {world} --engine hashlife"), 1, "bounded");
    }
    folder.refuse("bench --engine hashlife", 2, "--patterns");
}

#[test]
fn a_ship_stops_at_the_limit_of_the_coordinates() {
    let output = Folder::new().run("run lightweight-spaceship --gens 1e19 --json");
    assert!(output.status.code() == Some(1) && stderr(&output).contains("coordinates are limited"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["generation"].as_u64().unwrap() / 100, 80_000_000_000_000_000);
}

#[test]
fn settling_the_census_and_the_log_are_the_same_on_a_tree() {
    let folder = Folder::new();
    for world in [
        "acorn",
        "pentadecathlon",
        "--size 48 --seed 7 --edges open",
        "--size 16 --seed 3 --edges open --rule HighLife",
    ] {
        let [dense, tree] = ["cpu", "hashlife"].map(|engine| {
            let census = folder.json(&format!("census {world} --engine {engine}"));
            folder.succeed(&format!("run {world} --gens 700 --stats log.csv --every 77 --engine {engine}"));
            (["settled_at", "objects", "digest", "population"].map(|key| census[key].clone()), folder.read("log.csv"))
        });
        assert!(dense == tree && !tree.0[1].is_null(), "{world}");
    }
    folder.write("two.rle", two_gliders(1 << 40));
    assert_eq!(folder.json("census two.rle")["objects"]["xq4_153"], 2);
}

#[test]
fn bench_times_a_pattern_on_each_engine_that_can_run_it() {
    let folder = Folder::new();
    folder.write("two.rle", two_gliders(1 << 40));
    let report = folder.json("bench --patterns acorn two.rle --gens 300 --engine cpu,hashlife,auto");
    let rows = report["results"].as_array().unwrap();
    assert!(rows.iter().map(|row| &row["engine"]).eq(&["cpu", "hashlife", "auto", "hashlife", "auto"]));
    assert!(rows.iter().all(|row| row["generations"] == 300 && row["seconds"].as_f64().unwrap() > 0.0));
}

#[test]
fn the_library_counts_past_a_u64_and_writes_anywhere() {
    let mut vast = Setup::text(blocks(51)).engine(Engine::HashLife).start().unwrap();
    vast.step(1 << 50).unwrap();
    assert_eq!(vast.population_u128().unwrap(), 1 << 100);
    assert_eq!([vast.population().unwrap_err().kind(), vast.digest().unwrap_err().kind()], [ErrorKind::TooLarge; 2]);

    let mut world = Setup::pattern("glider").start().unwrap();
    let place = world.bounding_box().unwrap().unwrap();
    let glider: Cells = world.read(place).unwrap();
    world.write(-(1 << 55), 1 << 55, &glider).unwrap();
    world.step(4_000_000).unwrap();
    assert_eq!(
        (world.population().unwrap(), world.state(1_000_001 - (1 << 55), 1_000_000 + (1 << 55)).unwrap()),
        (10, 1)
    );
    assert_eq!(Setup::soup(1, 0.5).engine(Engine::HashLife).start().err().unwrap().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_census_of_objects_that_lie_far_apart_needs_no_grid_and_crosses_the_space_between_them() {
    let folder = Folder::new();
    folder.write("apart.rle", "x = 0, y = 0\n2o$2o200000$200000b3o!");
    let report = folder.json("census apart.rle");
    assert!(report["objects"] == serde_json::json!({"xs4_33": 1, "xp2_7": 1}), "{report}");
    // The glider passes the block in one file, and will hit it in the other.
    for (column, status) in [(1_000_000_000_050_u64, 0), (1_000_000_000_000, 3)] {
        folder.write("aimed.rle", format!("x = 0, y = 0\nbo$2bo$3o1000000000000${column}b2o${column}b2o!"));
        assert_eq!(folder.run("census aimed.rle --gens 1000").status.code(), Some(status));
    }
}
