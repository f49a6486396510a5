//! Soups in tiles, and regions of soups.

use ashfield::{Device, Engine, ErrorKind, Rect, Setup, TiledSetup, TiledSoup};
use serde_json::{Value, json};

use crate::support::*;

/// A soup whose tiles all need a rerun, since their halos are too narrow.
const SOUP: &str = "--size 2500x400 --seed 7 --engine cpu";
const TILES: &str = "--tile 640 --halo 200";

/// Checks a census in tiles against the whole soup.
#[track_caller]
fn assert_exact(folder: &Folder, tiled: &Value, soup: &str) {
    let whole = folder.json(&format!("census {soup}"));
    assert_eq!((&tiled["objects"], &tiled["settled_at"]), (&whole["objects"], &whole["settled_at"]));
    assert_eq!(whole["tiles"], Value::Null);
    let stepped = folder.json(&format!("run {soup} --gens {}", tiled["generation"]));
    assert_eq!((&tiled["digest"], &tiled["population"]), (&stepped["digest"], &stepped["population"]));
}

#[test]
fn a_soup_that_does_not_fit_is_run_in_tiles_by_itself() {
    let folder = Folder::new();
    let soup = "--size 20000x200 --seed 1 --edges dead --engine cpu";
    let whole = folder.json(&format!("run {soup} --gens 300"));
    let output = folder.run(&format!("run {soup} --gens 300 --memory 400KiB --json"));
    let tiled: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(["generation", "population", "digest"].iter().all(|field| tiled[field] == whole[field]), "{tiled}");
    let said = stderr(&output);
    let first_line = said.lines().next().unwrap();
    assert!(first_line.contains(&format!("in {} tiles", tiled["tiles"]["count"])) && said.contains(" left"), "{said}");
    assert_eq!(whole["tiles"], Value::Null);
}

#[test]
fn a_census_in_tiles_describes_the_first_common_multiple_of_the_periods() {
    let folder = Folder::new();
    let tiled = folder.json(&format!("census {SOUP} {TILES}"));
    assert_exact(&folder, &tiled, SOUP);
    let tiles = &tiled["tiles"];
    assert_eq!((&tiles["count"], &tiles["side"], &tiles["halo"]), (&json!(4), &json!(640), &json!(224)));
    assert!(tiles["reruns"].as_u64().unwrap() > 0);

    let period_of = |code: &String| code.strip_prefix("xp")?.split('_').next()?.parse::<u64>().ok();
    let periods: Vec<u64> = tiled["objects"].as_object().unwrap().keys().filter_map(period_of).collect();
    let is_common = |generation: &u64| periods.iter().all(|&period| generation.is_multiple_of(period));
    assert_eq!(tiled["generation"].as_u64(), (tiled["settled_at"].as_u64().unwrap()..).find(is_common));

    let settled = folder.json(&format!("run {SOUP} {TILES} --until-settled"));
    assert!(["generation", "settled_at", "digest"].iter().all(|field| settled[field] == tiled[field]), "{settled}");
}

#[test]
fn each_rare_objects_command_opens_a_region_that_has_it_in_the_middle_of_the_view() {
    let folder = Folder::new();
    for edges in ["wrap", "dead"] {
        let census = folder.json(&format!("census --size 6001x150 --seed 3 --edges {edges} --engine cpu --tile 3k"));
        let kinds = census["kinds"].as_array().unwrap();
        let rare: Vec<&Value> = kinds.iter().filter(|kind| kind["count"] == 1).take(2).collect();
        assert_eq!(rare.len(), 2);
        for kind in rare {
            let (world, camera) = kind["view"].as_str().unwrap().split_once(" --center ").unwrap();
            let world = world.strip_prefix("ashfield view ").unwrap().split(" --gens ").next().unwrap();
            let region = folder.json(&format!("census {world} --engine cpu"));
            assert!(region["width"].as_u64().unwrap() <= 4096, "{world}");
            let found = region["kinds"].as_array().unwrap().iter().find(|found| found["apgcode"] == kind["apgcode"]);
            let centre: Vec<i64> = camera.split([',', ' ']).take(2).map(|number| number.parse().unwrap()).collect();
            let found = found.unwrap_or_else(|| panic!("{kind} is not in its region"));
            let offset = [found["x"].as_i64().unwrap() - centre[0], found["y"].as_i64().unwrap() - centre[1]];
            assert!(offset.iter().all(|cells| cells.abs() <= 2), "{kind} is at {found}");
        }
    }
}

#[test]
fn a_region_has_the_soups_cells_round_a_torus_and_is_clipped_by_a_dead_border() {
    let device = Device::open(Engine::Cpu).unwrap();
    let soup = Setup::soup(9, 0.4).size(301, 200);
    let rect = Rect { left: 100, top: -130, width: 99, height: 70 };
    let mut region = soup.clone().region(rect).start_on(&device).unwrap();
    assert_eq!(region.read(region.grid().unwrap()).unwrap(), soup.start_on(&device).unwrap().read(rect).unwrap());

    let folder = Folder::new();
    let flags = "--size 301x200 --seed 9 --density 0.4 --region 100,-130,99x70 --engine cpu --gens 0";
    assert_eq!(folder.json(&format!("run {flags} --out part.ash"))["digest"], region.digest().unwrap());
    let saved = folder.json("run part.ash --gens 0 --engine cpu");
    assert_eq!((&saved["digest"], &saved["seed"]), (&json!(region.digest().unwrap()), &Value::Null));
    let clipped = folder.json(&format!("run {flags} --edges dead"));
    assert_eq!((&clipped["width"], &clipped["height"], &clipped["edges"]), (&json!(51), &json!(40), &json!("dead")));
    assert_eq!(folder.json("run --size 1M --seed 1 --region -5,-5,64 --engine cpu")["width"], 64);

    for (flags, cause) in [
        ("--region 0,0,8x8", "--size"),
        ("--size 64 --region 0,0,65x8", "wider or taller"),
        ("--size 64 --edges dead --region 32,0,8x8", "outside the soup"),
        ("--size 64 --edges open --region 0,0,8x8", "--edges wrap"),
        ("--size 64 --region 0,8x8", "X,Y,WxH"),
        ("glider --region 0,0,8x8", "cannot be used with"),
    ] {
        folder.refuse(&format!("run {flags} --engine cpu"), 2, cause);
    }
}

#[test]
fn what_needs_the_whole_soup_is_refused_before_the_run() {
    let folder = Folder::new();
    for command in
        ["run --out a.rle", "run --stats a.csv", "run --plot a.svg", "run --checkpoint a.ash", "census --save a.ash"]
    {
        folder.refuse(&format!("{command} --size 4M --memory 1GiB --engine cpu"), 1, "--region");
        folder.refuse(&format!("{command} --size 512 --tile 256 --engine cpu"), 2, "--region");
    }
    folder.refuse("view --size 4M --memory 1GiB --engine cpu", 1, "--region");
    folder.refuse("render --size 4M --memory 1GiB --engine cpu --out a.png", 1, "--region");
    assert!(folder.names().iter().all(|name| name.ends_with(".lock")), "{:?}", folder.names());

    folder.refuse("census --size 17M --engine cpu", 1, "16M");
    folder.refuse("census --size 1M --tile 128 --engine cpu", 1, "larger --tile");
    folder.refuse("census --size 1M --tile 64k --memory 100MiB --engine cpu", 1, "smaller --tile");
    folder.refuse("census --size 1M --memory 1MiB --engine cpu", 1, "larger --memory");
    folder.refuse("run --size 512 --tile 256 --rule Bosco --engine cpu", 1, "without tiles");
    folder.refuse("census --size 512 --tile 256 --edges open --engine cpu", 2, "without tiles");
    folder.refuse("census --size 512 --shard 1/2 --results a.json --engine cpu", 2, "--seed");
    folder.refuse("census --size 512 --seed 1 --shard 1/2 --engine cpu", 2, "--results");

    let output = folder.run("census --size 512 --tile 256 --gens 100 --json --engine cpu");
    assert!(output.status.code() == Some(3) && stderr(&output).contains("higher --gens"), "{}", stderr(&output));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["objects"], Value::Null);
}

#[test]
fn the_first_versions_results_file_resumes_and_a_bad_one_is_left_as_it_is() {
    let folder = Folder::new();
    let soup = "--size 3000x300 --seed 11 --rule B36/S23 --engine cpu";
    let fixture = std::fs::read_to_string(data("tiles-v1.json")).unwrap();
    // Windows PowerShell saves a byte order mark and other line endings.
    let reformatted = serde_json::to_string_pretty(&serde_json::from_str::<Value>(&fixture).unwrap()).unwrap();
    folder.write("soup.json", format!("\u{feff}{}", reformatted.replace('\n', "\r\n")));
    let resumed = folder.json(&format!("census {soup} --results soup.json"));
    assert_exact(&folder, &resumed, soup);
    // Fingerprints that were made differently would disagree with the new ones, and their tiles would be run again.
    assert_eq!(resumed["tiles"], json!({"count": 3, "side": 1024, "halo": 800, "reruns": 0}));

    let search = folder.json("search --soups 1 --engine cpu").to_string();
    for (text, cause) in [
        (fixture[..fixture.len() / 2].to_owned(), "damaged"),
        (fixture.replacen("[\"xs4_33\",", "[\"xs4_33\",1", 1), "checksum"),
        (fixture.replacen("\"format_version\":1", "\"format_version\":2", 1), "later release"),
        (search, "damaged"),
    ] {
        folder.write("bad.json", &text);
        folder.refuse(&format!("census {soup} --results bad.json"), 1, cause);
        folder.refuse("census --merge bad.json --engine cpu", 1, cause);
        assert_eq!(folder.read("bad.json"), text);
    }
    folder.write("other.json", &fixture);
    for (flags, cause) in
        [("--seed 11", "--seed 6"), ("3000x300", "3000x301"), ("--seed 11", "--seed 11 --density 0.3")]
    {
        folder.refuse(&format!("census {} --results other.json", soup.replace(flags, cause)), 1, "add up only if");
    }
    folder.refuse("census --merge other.json --engine cpu", 1, "missing: 2)");
    folder.refuse("census --merge other.json --out other.json --engine cpu", 2, "own file");
    assert_eq!(folder.read("other.json"), fixture);
}

#[test]
fn the_library_runs_shards_and_merges_them() {
    let folder = Folder::new();
    let devices = [Device::open(Engine::Cpu).unwrap()];
    let soup = Setup::soup(4, 0.5).size(900, 300);
    let files = [folder.path("1.json"), folder.path("2.json")];
    for (number, file) in (1..).zip(&files) {
        let setup = TiledSetup::census(soup.clone()).tile(256).halo(160).shard(number, 2).file(file);
        let mut shard = setup.start_on(&devices).unwrap();
        assert_eq!(setup.start_on(&devices).err().map(|error| error.kind()), Some(ErrorKind::Io), "it is in use");
        assert_eq!((shard.run().unwrap(), shard.tiles().finished), (None, 4));
    }
    let result = TiledSoup::merge(&files, None, &devices).unwrap().run().unwrap().unwrap();
    let mut whole = soup.start_on(&devices[0]).unwrap();
    assert_eq!(result.settled_at, whole.settle(200_000).unwrap());
    assert_eq!(result.census.unwrap().total(), whole.census().unwrap().total());
}

#[cfg(target_os = "linux")]
mod in_a_shell {
    use std::process::Stdio;

    use super::*;
    use crate::desktop::eventually;

    #[test]
    fn shards_under_gnu_parallel_merge_to_the_whole_soups_census() {
        let folder = Folder::new();
        let script = format!("parallel ashfield census {SOUP} {TILES} --shard {{}}/3 --results {{}}.json ::: 1 2 3");
        let output = folder.shell(&script).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        folder.refuse("census --merge 2.json 3.json --engine cpu", 1, "missing: 1, 4)");

        let merged = folder.json("census --merge 1.json 2.json 3.json 2.json --results all.json --engine cpu");
        assert_exact(&folder, &merged, SOUP);
        assert!(merged["tiles"]["reruns"].as_u64().unwrap() > 0);
        let again = folder.json("census --merge 1.json 2.json 3.json --results all.json --engine cpu");
        assert_eq!((&again["tiles"], &again["digest"]), (&merged["tiles"], &merged["digest"]));
    }

    #[test]
    fn the_same_command_goes_on_after_a_kill_even_without_a_seed() {
        let folder = Folder::new();
        let command = "census --size 9000x200 --tile 512 --results soup.json --engine cpu";
        let mut child = folder.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_tile = || std::fs::read_to_string(folder.path("soup.json")).is_ok_and(|text| text.contains("xs4_33"));
        eventually("a finished tile", || has_tile().then_some(()));
        child.kill().unwrap();
        child.wait().unwrap();

        let output = folder.run(&format!("{command} --json"));
        assert!(stderr(&output).contains("finished already"), "{}", stderr(&output));
        let resumed: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_exact(&folder, &resumed, &format!("--size 9000x200 --seed {} --engine cpu", resumed["seed"]));
    }
}
