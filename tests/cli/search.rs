//! `ashfield search`, and Catagolue's soups in the other commands.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

const SEARCH: &str = "search --root ashfield_ --engine cpu";
const SWITCH_ENGINE: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";

type Counts = BTreeMap<String, u64>;

fn objects(results: &Value) -> Counts {
    serde_json::from_value(results["objects"].clone()).unwrap()
}

/// All but the times, and how the work was done.
fn findings(results: &Value) -> [&Value; 6] {
    ["root", "symmetry", "rule", "soups", "kinds", "longest_lived"].map(|field| &results[field])
}

/// For each symmetry, the censuses of its first soups. apgsearch and bgolly gave them.
fn expected() -> BTreeMap<String, Vec<Counts>> {
    let mut symmetries: BTreeMap<String, Vec<Counts>> = BTreeMap::new();
    for line in std::fs::read_to_string(data("search/soups.txt")).unwrap().lines() {
        let kinds = line.split_whitespace().filter_map(|word| word.split_once(':'));
        let counts = kinds.map(|(code, count)| (code.into(), count.parse().unwrap())).collect();
        symmetries.entry(line.split('/').next().unwrap().into()).or_default().push(counts);
    }
    symmetries
}

fn sum(soups: &[Counts]) -> Counts {
    let mut all = Counts::new();
    soups.iter().flatten().for_each(|(code, count)| *all.entry(code.clone()).or_default() += count);
    all
}

#[test]
fn every_symmetry_gives_catagolues_soups_and_their_objects() {
    let (folder, expected) = (Folder::new(), expected());
    assert_eq!(expected.len(), 20);
    for (symmetry, soups) in expected {
        let results = folder.json(&format!("{SEARCH} --symmetry {symmetry} --soups {}", soups.len()));
        assert_eq!(objects(&results), sum(&soups), "{symmetry}");
        let census = folder.json(&format!("census --soup {symmetry}/ashfield_1 --engine cpu"));
        assert_eq!(objects(&census), soups[1], "{symmetry}");
    }
}

#[test]
fn every_engine_and_number_of_threads_finds_the_same() {
    let mut folder = Folder::new();
    folder.set_variable("ASHFIELD_LIMITS", "minimum");
    let wanted = folder.json(&format!("{SEARCH} --soups 40 --threads 1"));
    let ways = [("--engine cpu --threads 3", "cpu"), ("--engine gpu", "gpu"), ("--engine hashlife", "exact")];
    for (flags, path) in ways.into_iter().chain([("--adapter 0", "")]) {
        let results = folder.json(&format!("search --root ashfield_ --soups 40 {flags}"));
        assert_eq!(findings(&results), findings(&wanted), "{flags}");
        assert!(path.is_empty() || results["this_run"]["paths"][path].as_u64().unwrap() > 35, "{flags}: {results}");
    }
    let longest = &wanted["longest_lived"][0];
    let census = folder.json(&format!("census --soup {} --engine cpu", longest["soup"]));
    assert_eq!(census["settled_at"], longest["settled_at"]);
}

#[test]
fn a_soups_address_may_end_in_its_rule() {
    let folder = Folder::new();
    let run = |soup: &str| folder.json(&format!("run --soup {soup} --gens 50 --engine cpu"));
    let wanted = run("C1/k_abc --rule HighLife");
    for address in ["C1/k_abc/b36s23", "https://catagolue.hatsya.com/hashsoup/C1/k_abc/b36s23"] {
        assert_eq!((&run(address)["digest"], &run(address)["rule"]), (&wanted["digest"], &wanted["rule"]));
    }
    // Each of these seeds ends in what looks like a rule.
    let search = "search --root k/b36s2 --engine cpu --out slash.json";
    folder.succeed(&format!("{search} --soups 2"));
    let longest = &folder.json(&format!("{search} --soups 4"))["longest_lived"][0];
    let census = folder.json(&format!("census --soup {} --engine cpu", longest["soup"]));
    assert_eq!((&census["settled_at"], &census["rule"]), (&longest["settled_at"], &json!("B3/S23")));
}

#[test]
fn a_slow_oscillator_is_counted_on_the_fast_path() {
    let results = Folder::new().json("search --root L --rule B2-a/S12 --soups 211 --engine cpu");
    assert_eq!((&results["objects"]["xp236_22xb1b"], &results["this_run"]["paths"]["exact"]), (&json!(1), &json!(0)));
}

#[test]
fn a_search_that_is_cut_off_by_its_time_loses_no_soup() {
    let folder = Folder::new();
    let search = "search --root ashfield_556 --engine cpu --soups 40";
    folder.succeed(&format!("{search} --seconds 0.001 --out cut.json"));
    assert_eq!(findings(&folder.json(&format!("{search} --out cut.json"))), findings(&folder.json(search)));
}

#[test]
fn many_islands_that_stand_alone_are_counted_apart() {
    let folder = Folder::new();
    folder.write("row.rle", format!("x = 0, y = 0\n{0}${0}!", "2ob".repeat(17)));
    assert_eq!(folder.json("census row.rle --engine cpu")["objects"], json!({"xs4_33": 17}));
    let found = objects(&folder.json("census --soup D8_1/L1054 --rule B3/S12 --engine cpu"));
    assert!(found["xs2_12"] >= 16 && found["xs4_116"] >= 4, "{found:?}");
    assert!(found.keys().all(|code| !code.starts_with("xs48")), "{found:?}");
}

#[test]
fn a_soup_that_grows_for_ever_gets_its_code_and_is_counted_as_by_the_census() {
    let folder = Folder::new();
    let output = folder.run("census --soup C1/ashfield_5565 --engine cpu --json");
    let census: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&census["objects"][SWITCH_ENGINE], &census["generation"]), (&json!(1), &json!(8192)));

    let cramped = folder.run("census --soup C1/ashfield_5565 --engine cpu --memory 20kB");
    assert!(cramped.status.code() == Some(1) && stderr(&cramped).contains("--memory"), "{}", stderr(&cramped));

    let only_that_soup = format!("{SEARCH} --soups 5566 --shard 5566/5566");
    assert_eq!(objects(&folder.json(&only_that_soup)), objects(&census));
    let output = folder.run(&only_that_soup);
    assert!(stderr(&output).contains(&format!("found {SWITCH_ENGINE} (block-laying switch engine; 1 in")));
    let text = String::from_utf8(output.stdout).unwrap();
    let rarest = text.split("Rarest finds").nth(1).unwrap();
    assert!(rarest.contains("Catagolue") && rarest.contains("ashfield view --soup C1/ashfield_5565"), "{text}");

    let capped = folder.run("census --soup C1/ashfield_5565 --gens 3000 --engine cpu --json");
    let generation = &serde_json::from_slice::<Value>(&capped.stdout).unwrap()["generation"];
    assert_eq!((capped.status.code(), generation), (Some(3), &json!(3000)));
}

#[test]
fn a_search_goes_on_from_a_file_of_the_first_version() {
    let (folder, saved) = (Folder::new(), std::fs::read_to_string(data("search/version-1.json")).unwrap());
    let wanted = folder.json(&format!("{SEARCH} --symmetry D2_+1 --rule HighLife --soups 60"));
    for text in [saved.clone(), format!("\u{feff}\r\n{}\r\n", saved.replace('\n', "\r\n"))] {
        folder.write("r.json", text);
        let results = folder.json("search --out r.json --soups 60 --engine cpu");
        assert_eq!((findings(&results), &results["this_run"]["paths"]["cpu"]), (findings(&wanted), &json!(30)));
        assert_eq!(findings(&serde_json::from_str(&folder.read("r.json")).unwrap()), findings(&wanted));
    }
}

#[test]
fn a_file_that_is_damaged_or_of_another_search_is_refused_and_left_as_it_is() {
    let (folder, saved) = (Folder::new(), std::fs::read_to_string(data("search/version-1.json")).unwrap());
    let cases = [
        (saved[..saved.len() / 2].to_owned(), "", "damaged"),
        (saved.replacen("\"count\": ", "\"count\": 1", 1), "", "disagree"),
        (saved.replacen("\"soups\": 30", "\"soups\": 31", 1), "", "do not add up"),
        (saved.replace("\"format_version\": 1", "\"format_version\": 2"), "", "later release"),
        ("x = 3, y = 1\n3o!".into(), "", "damaged"),
        (saved.clone(), "--root other", "its root is \"ashfield_\""),
        (saved.clone(), "--rule Life", "its rule is \"B36/S23\""),
        (saved.clone(), "--symmetry C1", "its symmetry is \"D2_+1\""),
        (saved.clone(), "--shard 1/2", "it holds shard 1/1"),
    ];
    for (text, flags, cause) in cases {
        folder.write("r.json", &text);
        folder.refuse(&format!("search --out r.json --soups 60 --engine cpu {flags}"), 1, cause);
        assert_eq!(folder.read("r.json"), text);
    }
}

#[test]
fn bad_flags_and_rules_are_named() {
    let folder = Folder::new();
    folder.refuse("search --symmetry C3", 2, "D8_4");
    folder.refuse("run --soup k_abc", 2, "C1/k_abc123");
    folder.refuse("search --shard 1/2", 2, "--root");
    folder.refuse(&format!("{SEARCH} --rule Seeds --out r.json"), 1, "soups explode under B2/S");
    folder.refuse(&format!("{SEARCH} --rule B2/S34H"), 1, "all directions");
    folder.refuse(&format!("{SEARCH} --out missing/r.json"), 1, "missing/r.json");
    assert!(!folder.path("r.json").exists());
}

#[cfg(target_os = "linux")]
mod in_a_shell {
    use std::process::{Command, Stdio};

    use super::*;
    use crate::desktop::eventually;

    fn shell(folder: &Folder, script: &str) -> String {
        let output = folder.shell(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn shards_under_gnu_parallel_merge_into_the_whole_and_never_count_a_soup_twice() {
        let folder = Folder::new();
        shell(&folder, &format!("parallel ashfield {SEARCH} --soups 200 --shard {{}}/3 --out {{}}.json ::: 1 2 3"));
        let merged = folder.json("search --merge 3.json 1.json 2.json --out all.json");
        assert_eq!(findings(&merged), findings(&folder.json(&format!("{SEARCH} --soups 200"))));
        folder.refuse("search --merge 1.json 2.json 1.json", 1, "counted twice");
        folder.refuse("search --merge all.json 2.json", 1, "counted twice");
        folder.refuse("search --merge 1.json 2.json --out all.json", 1, "would be lost");
        let continued = folder.json("search --out all.json --soups 300 --engine cpu");
        assert_eq!(findings(&continued), findings(&folder.json(&format!("{SEARCH} --soups 300"))));
    }

    #[test]
    fn a_search_that_is_killed_or_stopped_goes_on_with_no_soup_lost_or_counted_twice() {
        let (folder, command) = (Folder::new(), format!("{SEARCH} --threads 2 --out r.json"));
        let saved_soups = || {
            let text = std::fs::read_to_string(folder.path("r.json")).ok()?;
            serde_json::from_str::<Value>(&text).unwrap()["soups"].as_u64()
        };
        for (signal, status) in [("-KILL", None), ("-TERM", Some(130))] {
            let before = saved_soups().unwrap_or(0);
            let mut search = folder.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            eventually("a checkpoint", || saved_soups().filter(|&soups| soups > before));
            folder.refuse(&command, 1, "another");
            assert!(Command::new("kill").args([signal, &search.id().to_string()]).status().unwrap().success());
            assert_eq!(search.wait().unwrap().code(), status);
        }
        let limit = format!("--soups {}", saved_soups().unwrap() + 10);
        let (resumed, whole) = (folder.json(&format!("{command} {limit}")), folder.json(&format!("{SEARCH} {limit}")));
        assert_eq!(findings(&resumed), findings(&whole));
        assert_eq!(folder.names(), ["r.json", "r.json.lock"]);
    }

    #[test]
    fn a_root_stays_text() {
        let (folder, root) = (Folder::new(), "-it's \"$(touch x)\" é/");
        let search = format!("search --root {} --soups 5 --engine cpu --out r.json", shlex::try_quote(root).unwrap());
        let (text, results) = (folder.succeed(&search), folder.json(&search));
        assert_eq!(results["root"], root);
        let (_, longest) = text.split_once("Longest-lived").unwrap();
        let soup = longest.split("ashfield view").nth(1).unwrap().lines().next().unwrap();
        let census: Value = serde_json::from_str(&shell(&folder, &format!("ashfield census {soup} --json"))).unwrap();
        assert_eq!(census["settled_at"], results["longest_lived"][0]["settled_at"]);
        assert!(!folder.path("x").exists());
    }
}
