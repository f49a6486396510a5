//! `census`, `run --until-settled` and `run --stats`. The expected counts in `data/census` are lifelib's.

use serde_json::{Value, json};

use crate::support::*;

fn expected_objects(name: &str) -> Value {
    let text = std::fs::read_to_string(data(&format!("census/{name}.census"))).unwrap();
    let pairs = text.lines().map(|line| line.split_once(' ').unwrap());
    pairs.map(|(code, count)| (code, count.parse::<u64>().unwrap())).collect()
}

#[test]
fn the_objects_are_those_that_lifelib_finds() {
    let folder = Folder::new();
    for (case, objects, settled_at, engine) in
        [("soup-1", "soup-1", 783, "cpu"), ("zoo", "zoo", 0, "cpu"), ("zoo-on-torus", "zoo", 0, "gpu")]
    {
        std::fs::copy(data(&format!("census/{case}.rle")), folder.path("case.rle")).unwrap();
        let report = folder.json(&format!("census case.rle --engine {engine}"));
        assert_eq!(
            (&report["objects"], &report["settled_at"]),
            (&expected_objects(objects), &json!(settled_at)),
            "{case}"
        );
    }
}

#[test]
fn a_run_stops_at_the_generation_from_which_it_is_settled() {
    let folder = Folder::new();
    let plain = folder.json("run r-pentomino --gens 1103 --engine cpu --out plain.rle");
    assert!(plain.get("settled_at").is_none());
    for engine in ["gpu", "cpu"] {
        let report = folder.json(&format!("run r-pentomino --until-settled --engine {engine} --out settled.rle"));
        assert_eq!(report["settled_at"], 1103);
        for field in ["generation", "population", "width", "height", "digest"] {
            assert_eq!(report[field], plain[field], "{engine} {field}");
        }
        assert_eq!(folder.read("settled.rle"), folder.read("plain.rle"));
    }
}

#[test]
fn every_engine_gives_the_same_census() {
    let folder = Folder::new();
    let reports = ENGINES.map(|engine| folder.json(&format!("census --size 90x70 --seed 3 --engine {engine}")));
    let results = reports.each_ref().map(|report| (&report["settled_at"], &report["digest"], &report["kinds"]));
    assert!(results[0].0.is_u64() && results[0] == results[1] && results[1] == results[2]);
}

#[test]
fn a_large_soup_ends_as_soups_are_known_to() {
    let report = Folder::new().json("census --size 1k --seed 1 --engine cpu");
    let (population, kinds) = (report["population"].as_u64().unwrap(), report["kinds"].as_array().unwrap());
    assert!((population as f64 / 1_048_576.0 - 0.0287).abs() < 0.001, "{population}");
    assert_eq!(kinds.iter().map(|kind| kind["cells"].as_u64().unwrap()).sum::<u64>(), population);
    for (name, share) in [("blinker", 0.333), ("block", 0.323), ("beehive", 0.191)] {
        let kind = kinds[..3].iter().find(|kind| kind["name"] == name).unwrap();
        assert!((kind["share"].as_f64().unwrap() - share).abs() < 0.025, "{kind}");
    }
}

#[test]
fn at_the_cap_the_results_are_written_and_growth_is_named() {
    let folder = Folder::new();
    for (command, is_growing) in [("run gosper-gun --until-settled --out", true), ("census acorn --save", false)] {
        let output = folder.run(&format!("{command} last.rle --gens 2000 --engine cpu --json"));
        let (report, said): (Value, _) = (serde_json::from_slice(&output.stdout).unwrap(), stderr(&output));
        assert_eq!((output.status.code(), report.get("settled_at")), (Some(3), Some(&Value::Null)));
        assert!(
            said.contains("not settled by generation 2,000") && said.contains("linear growth") == is_growing,
            "{said}"
        );
        assert_eq!(report["population"], cells_of(&folder.read("last.rle")).len());
        assert_eq!(report["objects"]["PATHOLOGICAL"].is_u64(), !is_growing);
    }
}

#[test]
fn the_table_is_printed_or_written_with_a_way_to_each_rare_object() {
    let folder = Folder::new();
    folder.write("it's; here.rle", "#CXRLE Pos=-20,5\nx = 9, y = 3\n2o4b2o5bo$2o4b2o4bobo$13bo!");
    let text = folder.succeed("census \"it's; here.rle\" --engine cpu --out objects.CSV");
    let table: Vec<&str> = text.lines().skip_while(|line| !line.starts_with("apgcode")).collect();
    assert_eq!(table[1..3], ["xs4_33   block      2     66.667%", "xs4_252  tub        1     33.333%"]);
    let words = shlex::split(table[3]).unwrap();
    assert_eq!(words[..3], ["ashfield", "view", "it's; here.rle"]);
    assert!(words.windows(2).any(|pair| pair == ["--center", "-7,6"]), "{words:?}");

    let rows: Vec<_> = csv::Reader::from_path(folder.path("objects.CSV")).unwrap().into_records().flatten().collect();
    assert_eq!(rows[0], ["xs4_33", "block", "2", "0.6666666666666666", "8", "-19", "6", ""][..]);
    assert_eq!(&rows[1][7], table[3].trim());

    let printed = folder.json("census pulsar --engine cpu --out objects.json --save ash.rle");
    assert_eq!(serde_json::from_str::<Value>(&folder.read("objects.json")).unwrap(), printed);
    assert!(printed["kinds"][0]["view"].as_str().unwrap().starts_with("ashfield view ash.rle --center"));
    assert_eq!(folder.succeed("census diehard --engine cpu --out -"), "apgcode,name,count,share,cells,x,y,view\n");
}

#[test]
fn stats_are_logged_every_so_often_and_at_the_end() {
    let folder = Folder::new();
    for engine in ENGINES {
        // Six generations on, a glider has left all its cells, so 10 of the 400 differ.
        folder.succeed(&format!("run glider --size 20 --gens 10 --stats log.csv --every 4 --engine {engine}"));
        let log = folder.read("log.csv");
        assert!(log.starts_with("generation,population,active\n0,5,0.025\n4,5,0.025\n8,5,0.025\n10,5,"), "{log}");
    }
    let log = folder.succeed("run diehard --until-settled --stats - --every 50 --engine cpu");
    let generations: Vec<&str> = log.lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!(generations, ["generation", "0", "50", "100", "130"]);
    assert!(log.ends_with("130,0,0.0\n"));
}

#[test]
fn what_cannot_be_done_is_refused_before_the_run() {
    let folder = Folder::new();
    for (arguments, status, cause) in [
        ("census --rule B03/S23", 1, "B03/S23 has B0"),
        ("run --until-settled --rule 345/2/4", 1, "345/2/4 has more than two states"),
        ("census --out ash.rle", 2, "--save"),
        ("census --out missing/objects.csv", 1, "missing"),
        ("census --save ash.csv", 1, ".rle"),
        ("census --save - --json", 2, "standard output"),
        ("run --out same --stats ./same", 2, "its own file"),
        ("run --stats log.csv --every 0", 2, "from 1"),
        ("run --every 5", 2, "--stats"),
    ] {
        folder.refuse(&format!("{arguments} --size 8k --engine cpu"), status, cause);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn the_cap_changes_nothing_once_it_is_past_the_generation_of_settling() {
    let folder = Folder::new();
    let census = |cap: u64| {
        folder
            .json(&format!("census --size 16 --rule B3678/S34678 --seed 69656 --symmetry D8 --gens {cap} --engine cpu"))
    };
    let wanted = census(20_000);
    for report in [65, 66, 1000].map(census) {
        assert!(
            report["settled_at"] == 65
                && report["objects"] == wanted["objects"]
                && report["digest"] == wanted["digest"]
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn corderships_whose_tracks_touch_are_five_ships() {
    // The file also has gliders, which the ships turn round or into a spaceship in their first period.
    let report =
        Folder::new().json("census /usr/share/golly/Patterns/Life/Spaceships/corderships.rle --gens 3000 --engine cpu");
    let objects = report["objects"].as_object().unwrap();
    let corderships = objects.iter().filter(|(code, count)| code.starts_with("xq96_") && **count == 1).count();
    assert_eq!((corderships, &objects["xq4_153"], &objects["xq4_6frc"], objects.len()), (5, &json!(3), &json!(1), 7));
    assert_eq!(report["settled_at"], 88);
}

#[cfg(target_os = "linux")]
#[test]
fn a_view_command_is_printed_only_if_it_would_work() {
    let folder = Folder::new();
    let view_of = |script: &str| {
        let output = folder
            .shell(&format!(
                "printf '2o$2o!' | tee $'\\xff.rle' >\"it's.rle\"; ashfield census {script} --json --engine cpu"
            ))
            .output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()["kinds"][0]["view"].take()
    };
    assert!(view_of("\"it's.rle\"").as_str().unwrap().starts_with("ashfield view \"it's.rle\" "));
    for source in ["<(cat \"it's.rle\")", "/dev/stdin <\"it's.rle\"", "$'\\xff.rle'"] {
        assert_eq!(view_of(source), Value::Null, "{source}");
    }
    assert!(view_of("$'\\xff.rle' --save ash.rle").as_str().unwrap().starts_with("ashfield view ash.rle "));
}

#[test]
fn a_large_fleet_is_settled_only_if_none_of_it_will_hit_anything() {
    let folder = Folder::new();
    let glider =
        |x: i64, y: i64| [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(a, b)| format!("{} {}\n", x + a, y + b));
    let fleet: String = (0..300).flat_map(|index| glider(12 * index, 0)).collect();
    for (left, is_hit) in [(-50, false), (900, true)] {
        let block = format!("{left} 900\n{left} 901\n{0} 900\n{0} 901\n", left + 1);
        folder.write("fleet.lif", format!("#Life 1.06\n{fleet}{block}"));
        let census = folder.json("census fleet.lif --engine cpu");
        assert_eq!(census["settled_at"].as_u64().unwrap() > 3000, is_hit, "{}", census["settled_at"]);
    }
}
