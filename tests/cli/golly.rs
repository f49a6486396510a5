//! Against Golly: cases that bgolly made, and its pattern collection where Debian puts it.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

#[test]
fn every_engine_gives_the_cells_that_bgolly_gave() {
    let (folder, list) = (Folder::new(), std::fs::read_to_string(data("golly/cases.txt")).unwrap());
    let cases: Vec<_> = list.lines().skip(1).map(|line| line.split_once(' ').unwrap()).collect();
    assert!(cases.len() > 15);
    for (name, generations) in cases {
        std::fs::copy(data(&format!("golly/{name}.rle")), folder.path("in.rle")).unwrap();
        let expected = std::fs::read_to_string(data(&format!("golly/{name}.expected"))).unwrap();
        let place = |cells: Cells| if expected.starts_with("#CXRLE") { cells } else { cropped(&cells) };
        // The reference is too slow for a long run on the plane.
        for engine in &ENGINES[..if generations.len() > 3 { 2 } else { 3 }] {
            let got = folder.succeed(&format!("run in.rle --gens {generations} --engine {engine} --out -"));
            assert!(place(cells_of(&got)) == place(cells_of(&expected)), "{name} on {engine}");
        }
    }
}

fn patterns_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("Golly's patterns are installed; scripts/test does that");
    let is_pattern = |path: &PathBuf| {
        [".rle", ".mc", ".mcl", ".lif"]
            .iter()
            .any(|ending| path.to_string_lossy().trim_end_matches(".gz").ends_with(ending))
    };
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { patterns_in(&path) } else { Vec::from_iter(Some(path).filter(is_pattern)) })
        .collect()
}

/// Runs `input` to generation `goal` with the first of bgolly's algorithms that takes it. Tables come from
/// the output's folder if that has any, and else from Golly's.
fn bgolly(input: &Path, goal: u64, output: &Path) -> Option<&'static str> {
    let _ = std::fs::remove_file(output);
    let own_folder = output.parent().unwrap();
    let has_tables =
        std::fs::read_dir(own_folder).unwrap().flatten().any(|entry| entry.path().extension() == Some("rule".as_ref()));
    let rule_folder = if has_tables { format!("{}/", own_folder.display()) } else { "/usr/share/golly/Rules/".into() };
    ["HashLife", "Generations", "RuleLoader", "Larger than Life", "QuickLife"].into_iter().find(|algorithm| {
        let mut command = Command::new("bgolly");
        command.args(["-q", "-q", "-a", algorithm, "-s", &rule_folder, "-m", &goal.to_string(), "-o"]);
        command.arg(output).arg(input).output().unwrap().status.success()
            && output.metadata().is_ok_and(|file| file.len() > 0)
    })
}

#[test]
fn every_file_of_gollys_collection_matches_bgolly_or_is_refused_by_name() {
    const GENERATIONS: u64 = 9;
    let folder = Folder::new();
    let mut outcomes = std::collections::BTreeMap::<&str, u32>::new();
    let mut faults = Vec::new();
    for path in patterns_in(Path::new("/usr/share/golly/Patterns")) {
        let run = |engine: &str, out: &str| {
            let mut command = folder.command(&format!("run --gens {GENERATIONS} {engine} --json --out {out}"));
            command.arg(&path).output().unwrap()
        };
        let (dense, tree) = (run("--engine cpu --memory 64MiB", "dense.mc"), run("--engine hashlife", "ours.mc"));
        let output = if !dense.status.success() {
            let is_refusal =
                ["too large", "von Neumann's rules", "no room"].iter().any(|cause| stderr(&dense).contains(cause));
            assert!(dense.status.code() == Some(1) && is_refusal, "{}: {}", path.display(), stderr(&dense));
            tree
        } else if tree.status.success() {
            assert!(same_cells(&folder, "dense.mc", "ours.mc"), "{}", path.display());
            dense
        } else {
            assert!(
                ["bounded", "Larger than Life"].iter().any(|cause| stderr(&tree).contains(cause)),
                "{}",
                path.display()
            );
            std::fs::rename(folder.path("dense.mc"), folder.path("ours.mc")).unwrap();
            dense
        };
        let said = stderr(&output);
        let outcome = match serde_json::from_slice::<serde_json::Value>(&output.stdout) {
            Ok(report) => agrees(&folder, &path, report["generation"].as_u64().unwrap()).then_some("matched"),
            Err(_) => Some("von Neumann's rules").filter(|cause| said.contains(cause)),
        };
        match outcome {
            Some(outcome) => *outcomes.entry(outcome).or_default() += 1,
            None => faults.push(format!("{}: {said}", path.display())),
        }
    }
    println!("{outcomes:#?}");
    assert!(faults.is_empty(), "{faults:#?}");
    assert_eq!((outcomes["matched"], outcomes["von Neumann's rules"]), (323, 18));
}

/// Equal cells in the same place make equal files, once ashfield has written both in the same way.
fn same_cells(folder: &Folder, first: &str, second: &str) -> bool {
    let rewritten = |name: &str| {
        folder.succeed(&format!("run {name} --gens 0 --edges open --rule 2/2/256 --engine hashlife --out same.mc"));
        folder.read("same.mc").lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
    };
    folder.read(first) == folder.read(second) || rewritten(first) == rewritten(second)
}

/// Whether bgolly reaches the cells in ours.mc. Only its macrocell files keep their place.
fn agrees(folder: &Folder, path: &Path, generation: u64) -> bool {
    if bgolly(path, generation, &folder.path("theirs.mc")).is_some() {
        return same_cells(folder, "theirs.mc", "ours.mc");
    }
    // Only QuickLife runs a rule with B0, and it writes no macrocell.
    folder.succeed("run ours.mc --gens 0 --engine cpu --out cells.rle");
    bgolly(path, generation, &folder.path("theirs.rle")).is_some()
        && cropped(&cells_of(&folder.read("theirs.rle"))) == cropped(&cells_of(&folder.read("cells.rle")))
}

#[test]
fn golly_reads_what_ashfield_writes() {
    let folder = Folder::new();
    let every_format = ["rle", "rle.gz", "mc", "mc.gz"];
    for (flags, endings) in [
        ("--edges open", &["cells"][..]),
        ("--edges open --rule tlife", &every_format),
        ("--edges wrap --rule HighLife", &every_format),
        ("--edges open --rule B2/S34H", &every_format),
        ("--edges open --rule W110", &every_format),
        ("--edges dead --rule Bloomerang", &every_format),
        ("--edges open --rule 'Star Wars'", &every_format),
        ("--edges open --rule Banks-I", &every_format),
        ("--edges open --rule WireWorld", &every_format),
        // Golly's algorithms for these two read no macrocell.
        ("--edges wrap --rule B013/S12", &["rle"]),
        ("--edges open --rule Bosco", &["rle"]),
    ] {
        let world = format!("run --size 61x40 --seed 8 {flags} --engine cpu");
        let ours = cropped(&cells_of(&folder.succeed(&format!("{world} --gens 24 --out -"))));
        for file in endings.iter().map(|ending| format!("start.{ending}")) {
            folder.succeed(&format!("{world} --gens 0 --out {file}"));
            assert!(bgolly(&folder.path(&file), 24, &folder.path("theirs.rle")).is_some(), "{flags}: {file}");
            assert!(cropped(&cells_of(&folder.read("theirs.rle"))) == ours, "{flags}: {file}");
        }
    }
}

/// Runs a block of mixed states, which fills a grid of that size, here and in bgolly.
fn assert_soup_agrees(folder: &Folder, rule: &str, states: u32, engines: &[&str], generations: u64) {
    let symbol = |x: u32, y: u32| match (x * x + 7 * x * y + y * y * y) / 11 % (2 * states - 1) {
        1 if states == 2 => "o".into(),
        state @ 1..25 if state < states => char::from(b'@' + state as u8).into(),
        state @ 25.. if state < states => {
            String::from_iter([b'o' + (state as u8 - 1) / 24, b'A' + (state as u8 - 1) % 24].map(char::from))
        }
        _ => String::from(if states == 2 { "b" } else { "." }),
    };
    let rows: String = (0..30).map(|y| (0..30).map(|x| symbol(x, y)).collect::<String>() + "$\n").collect();
    folder.write("in.rle", format!("#CXRLE Pos=-15,-15\nx = 30, y = 30, rule = {rule}\n{rows}!\n"));
    assert!(bgolly(&folder.path("in.rle"), generations, &folder.path("theirs.rle")).is_some(), "{rule}");
    for engine in engines {
        let ours = folder.succeed(&format!("run in.rle --gens {generations} --engine {engine} --out -"));
        assert!(cropped(&cells_of(&ours)) == cropped(&cells_of(&folder.read("theirs.rle"))), "{rule} on {engine}");
    }
}

#[test]
fn every_surface_is_gollys() {
    let folder = Folder::new();
    for suffix in "T30+5,30 T30,30-3 K30*,30 K30,30* K30*+1,30 K30,30*+1 C30,30 S30 T0,30 T30,0 P0,30 P30,0".split(' ')
    {
        assert_soup_agrees(&folder, &format!("B34/S234:{suffix}"), 2, &["cpu", "reference"], 25);
    }
}

#[test]
fn each_neighbourhood_of_larger_than_life_is_gollys() {
    let folder = Folder::new();
    for rule in ["R3,C0,M1,S9..25,B11..22,NM", "R5,C4,M0,S5..30,B8..25,NN", "R4,C0,M1,S14..40,B17..30,NC"] {
        for suffix in ["", ":T30,30", ":P30,30"] {
            assert_soup_agrees(&folder, &format!("{rule}{suffix}"), 2, &["cpu"], 6);
        }
        assert!(!cells_of(&folder.read("theirs.rle")).is_empty(), "{rule}");
    }
}

/// The number of states of a `.rule` file, if it defines a rule.
fn states_of(path: &Path) -> Option<u32> {
    let text = String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned();
    let states = text.lines().find_map(|line| line.strip_prefix("n_states:").or(line.strip_prefix("num_states=")))?;
    Some(states.trim().parse().unwrap())
}

#[test]
fn every_table_that_comes_with_golly_runs_as_it_does_there() {
    let (folder, mut tried) = (Folder::new(), 0);
    for path in std::fs::read_dir("/usr/share/golly/Rules").unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if let Some(states) = states_of(&path).filter(|_| !name.ends_with("History")) {
            assert_soup_agrees(&folder, name, states, &["cpu", "hashlife"], 6);
            tried += 1;
        }
    }
    assert!(tried > 30, "{tried}");
}

#[test]
fn map_rules_of_each_neighbourhood_are_gollys() {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let folder = Folder::new();
    let mut random: u64 = 1;
    let mut next_digit = || {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(DIGITS[(random >> 58) as usize])
    };
    for length in [86, 22, 6].repeat(3) {
        // The first digit keeps empty space empty, and the last has no spare bits set.
        let digits: String = (2..length).map(|_| next_digit()).collect();
        assert_soup_agrees(&folder, &format!("MAPF{digits}Q"), 2, &["cpu", "reference", "hashlife"], 5);
    }
}

#[test]
fn walls_act_as_in_golly() {
    assert_soup_agrees(&Folder::new(), "LifeHistory", 7, &["cpu", "gpu", "hashlife"], 20);
}

#[test]
fn the_tables_in_gollys_archives_run_as_they_do_there() {
    let (folder, mut tried) = (Folder::new(), Vec::new());
    let archives = walkdir::WalkDir::new("/usr/share/golly/Patterns").into_iter().flatten();
    for archive in archives.filter(|entry| entry.path().extension().is_some_and(|ending| ending == "zip")) {
        let mut archive = zip::ZipArchive::new(std::fs::File::open(archive.path()).unwrap()).unwrap();
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).unwrap();
            let file_name = entry.name().unwrap().into_owned();
            if let Some(name) = file_name.strip_suffix(".rule").filter(|name| !name.contains('/')) {
                std::io::copy(&mut entry, &mut std::fs::File::create(folder.path(&file_name)).unwrap()).unwrap();
                let states = states_of(&folder.path(&file_name)).unwrap();
                assert_soup_agrees(&folder, name, states, &["cpu"], 4);
                tried.push(name.to_owned());
            }
        }
    }
    assert!(tried.iter().any(|name| name == "AnimatedPixelArt"), "{tried:?}");
}

#[test]
fn a_table_of_many_states_may_bind_opposite_neighbours() {
    let folder = Folder::new();
    let states = |first: u32| (first..160).map(|state| state.to_string()).collect::<Vec<_>>().join(",");
    let variables: String = "abcdefg".chars().map(|name| format!("var {name}={{{}}}\n", states(0))).collect();
    let settings = "n_states:160\nneighborhood:Moore\nsymmetries:rotate4";
    let transition = format!("var s={{{}}}\na,b,s,c,d,e,s,f,g,s", states(1));
    folder.write("Opposites.rule", format!("@RULE Opposites\n@TABLE\n{settings}\n{variables}{transition}\n"));
    assert_soup_agrees(&folder, "Opposites", 4, &["cpu"], 3);
}
