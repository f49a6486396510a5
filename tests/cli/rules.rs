//! Rule tables, Larger than Life and the other surfaces.

use crate::support::*;

/// Every cell takes the state of the one to its north.
const FALL: &str = "@RULE Fall\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n\
    var a={0,1,2}\nvar b={a}\nvar c={a}\nvar d={a}\nvar e={a}\na,b,c,d,e,b\n";

const PATTERN: &str = "x = 2, y = 1, rule = Fall\nAB!\n";

fn fallen(rows: i64) -> Cells {
    [(rows, 0, 1), (rows, 1, 2)].into()
}

fn after_five(folder: &Folder, arguments: &str) -> Cells {
    cells_of(&folder.succeed(&format!("run {arguments} --gens 5 --out -")))
}

#[test]
fn a_table_is_found_in_each_of_its_places() {
    for (place, flags) in [
        ("patterns/Fall.rule", ""),
        ("patterns/fall.RULE", ""),
        ("mine/Fall.rule", "--rules mine"),
        ("mine/Fall.rule", "--rule mine/Fall.rule"),
        ("mine/Other.rule", "--rule mine/Other.rule"),
        #[cfg(target_os = "linux")]
        ("config/ashfield/rules/Fall.rule", ""),
    ] {
        let folder = Folder::new();
        folder.write("patterns/p.rle", PATTERN);
        folder.write(place, FALL);
        assert_eq!(after_five(&folder, &format!("patterns/p.rle --engine cpu {flags}")), fallen(5), "{place}");
    }
}

#[test]
fn a_name_never_leads_out_of_the_folders_and_a_missing_one_lists_them() {
    let folder = Folder::new();
    folder.write("Fall.rule", FALL);
    folder.write("mine/readme", "");
    for name in ["Fall", "../Fall", "../Fall.rule", folder.path("Fall").to_str().unwrap()] {
        folder.write("patterns/p.rle", PATTERN.replace("Fall", name));
        let cause = if name.starts_with(['F', '.']) { "in patterns, mine, " } else { "Fall" };
        folder.refuse("run patterns/p.rle --rules mine", 1, cause);
    }
}

#[test]
fn a_history_rule_never_loads_a_table() {
    let folder = Folder::new();
    folder.write("LifeHistory.rule", FALL);
    folder.write("p.rle", "x = 3, y = 1, rule = LifeHistory\nACA!");
    assert_eq!(folder.json("run p.rle --gens 0 --engine cpu")["rule"], "B3/S23");
}

#[test]
fn a_snapshot_carries_its_table_to_every_engine() {
    let folder = Folder::new();
    folder.write("old/Fall.rule", FALL);
    folder.write("old/p.rle", PATTERN);
    folder.succeed("run old/p.rle --gens 2 --engine cpu --out p.ash");
    std::fs::remove_dir_all(folder.path("old")).unwrap();
    folder.write("Fall.rule", FALL.replace("e,b\n", "e,0\n"));
    for engine in ENGINES.into_iter().chain(["hashlife", "auto"]) {
        assert_eq!(after_five(&folder, &format!("p.ash --engine {engine}")), fallen(7), "{engine}");
    }
}

#[test]
fn a_saved_snapshot_with_a_table_still_opens() {
    let folder = Folder::new();
    std::fs::copy(data("table.ash"), folder.path("p.ash")).unwrap();
    assert_eq!(after_five(&folder, "p.ash --engine cpu"), fallen(7));
}

#[test]
fn every_surface_and_family_goes_on_from_a_file_as_the_run_would_have() {
    let folder = Folder::new();
    let suffixes =
        ["T40+3,30", "K40*+1,30", "C40,30", "S40", "T0,30", "P40,0"].map(|suffix| format!("B36/S23:{suffix}"));
    for rule in suffixes.into_iter().chain(["R2,C3,S5-9,11,B6-7,NC:T40,30".into()]) {
        let soup = format!("run --rule {rule} --seed 4 --engine cpu");
        let wanted = folder.succeed(&format!("{soup} --gens 90 --out -"));
        assert!(wanted.contains(&format!("rule = {rule}\n")) && !cells_of(&wanted).is_empty(), "{wanted}");
        for (file, engine) in ["p.rle", "p.mc", "p.ash"].into_iter().zip(ENGINES) {
            folder.succeed(&format!("{soup} --gens 30 --out {file}"));
            let got = folder.succeed(&format!("run {file} --gens 60 --engine {engine} --out -"));
            assert!(cells_of(&got) == cells_of(&wanted), "{rule} in {file}");
        }
    }
}

#[test]
fn larger_than_life_grows_on_the_open_plane_as_on_a_grid_too_large_to_matter() {
    let folder = Folder::new();
    folder.write("p.rle", "x = 1, y = 1, rule = R9,C3,S,B1-2\nA!");
    let wanted = cells_of(&folder.succeed("run p.rle --gens 40 --size 800 --edges dead --engine cpu --out -"));
    assert_eq!(corner_of(&wanted), (-360, -360));
    for engine in ["gpu", "cpu", "auto"] {
        assert!(cells_of(&folder.succeed(&format!("run p.rle --gens 40 --engine {engine} --out -"))) == wanted);
    }
}

#[test]
fn what_cannot_be_done_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("Broken.rule", FALL.replace("a,b,c,d,e,b", "a,b,c,d,e,7"));
    folder.write("p.rle", "x = 1, y = 1, rule = WireWorld\nD!");
    for (arguments, status, cause) in [
        ("run --rule Broken.rule", 2, "Broken.rule: line 11: there is no state 7"),
        ("run --rule Absent.rule", 2, "it cannot be read"),
        ("run --rule JvN29", 2, "von Neumann's rules"),
        ("run --rule R2,C2,S3,B4,N#", 2, "hash neighbourhood"),
        ("run p.rle", 1, "state 4"),
        ("run --rule Bosco --size 9", 1, "at least 10 cells a side"),
        ("run --rule Bosco:S40", 1, "not on a sphere"),
        ("run --rule R2,C2,S3,B0 --size 9 --edges open", 1, "would fill an endless surface"),
        ("run --rule Bosco --size 40 --edges open --engine hashlife", 1, "Larger than Life"),
        ("census --rule Bosco --size 40", 1, "Larger than Life"),
        ("census binary-counter", 1, "rule table"),
        ("census --rule B3/S23:K40*,40", 1, "Klein bottle"),
        ("search --rule WireWorld", 1, "rule table"),
    ] {
        folder.refuse(arguments, status, cause);
    }
}
