use std::collections::BTreeSet;
use std::process::Command;

use crate::support::*;

const SWEEP: &str = "sweep --size 12,20x10 --density 30%,0.5 --seeds 8..10 --edges dead --engine cpu";

#[test]
fn each_soup_gets_the_row_that_a_census_of_it_gives() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --census --out all.csv"));
    let table = folder.read("all.csv");
    assert_eq!(table.lines().count(), 1 + 2 * 2 * 3);
    for line in table.lines().skip(1) {
        let row: Vec<&str> = line.split(',').collect();
        let world = format!("--size {} --density {} --seed {} --edges dead", row[0], row[1], row[2]);
        let report = folder.json(&format!("census {world} --engine cpu"));
        let objects = report["objects"].as_object().unwrap();
        let kinds: Vec<String> = objects.iter().map(|(code, count)| format!("{code}:{count}")).collect();
        let number = |field: &str| report[field].as_f64().unwrap();
        assert_eq!((row[6], row[15]), (&*report["settled_at"].to_string(), &*kinds.join(" ")));
        assert_eq!(row[9].parse(), Ok(number("population") / (number("width") * number("height"))));
    }
    let on_gpu = folder.succeed("sweep --size 12 --seeds 9 --edges dead --census --engine gpu --out -");
    assert!(on_gpu.lines().count() == 2 && on_gpu.lines().all(|line| table.lines().any(|row| row == line)), "{on_gpu}");
}

#[test]
fn shards_under_gnu_parallel_add_up_to_the_whole() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --out all.csv"));
    let mut parallel = Command::new("parallel");
    parallel.args(["--will-cite", "--quote"]).arg(binary()).args(SWEEP.split(' '));
    parallel.args("--shard {}/5 --out part-{}.csv ::: 1 2 3 4 5".split(' ')).current_dir(folder.path(""));
    let output = parallel.env("PARALLEL_HOME", folder.path("")).output().expect("GNU parallel is installed");
    assert!(output.status.success(), "{}", stderr(&output));

    let parts: String = (1..=5).map(|shard| folder.read(&format!("part-{shard}.csv"))).collect();
    assert_eq!(parts.lines().count(), 5 + 12);
    assert_eq!(parts.lines().collect::<BTreeSet<_>>(), folder.read("all.csv").lines().collect());
    folder.write("joined.csv", parts);
    assert!(stderr(&folder.run(&format!("{SWEEP} --out joined.csv"))).contains("soups run: 0;"));
    assert_eq!(folder.read("joined.csv"), folder.read("all.csv"));
}

#[test]
fn a_sweep_goes_on_from_a_file_that_was_cut_or_saved_by_a_spreadsheet() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --census --out all.csv"));
    let whole = folder.read("all.csv");
    let head: String = whole.split_inclusive('\n').take(8).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", head.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (saved, missing) in [
        (head.clone().into_bytes(), 5),
        (head.trim_end().into(), 5),
        (whole[..head.len() + 25].into(), 5),
        (format!("\u{feff}{}", head.replace('\n', "\r\n")).into(), 5),
        (head.replace(',', ";").replace('.', ",").replace('\n', ";\n;;;\n\n").into(), 5),
        (head.to_uppercase().into(), 5),
        (utf16, 5),
        (Vec::new(), 12),
    ] {
        folder.write("part.csv", &saved);
        let said = stderr(&folder.run(&format!("{SWEEP} --census --out part.csv")));
        assert!(said.contains(&format!("soups run: {missing};")), "{said}");
        assert_eq!(folder.read("part.csv"), whole);
    }
}

#[test]
fn a_higher_cap_runs_again_only_the_soups_that_had_not_settled() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --out all.csv"));
    for _ in 0..2 {
        assert_eq!(folder.run(&format!("{SWEEP} --gens 50 --out part.csv")).status.code(), Some(3));
    }
    let unsettled = folder.read("part.csv").matches(",,50,").count();
    assert!((1..12).contains(&unsettled));
    assert!(stderr(&folder.run(&format!("{SWEEP} --out part.csv"))).contains(&format!("soups run: {unsettled};")));
    assert_eq!(folder.read("part.csv"), folder.read("all.csv"));
}

#[test]
fn a_file_that_is_not_understood_is_left_as_it_is() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --out all.csv"));
    let whole = folder.read("all.csv");
    for (saved, flag, cause) in [
        ("my,notes\n1,2\n".into(), "", "no size column"),
        (whole.replacen(",9,", ",1.8E+19,", 1), "", "line 3: seed is \"1.8E+19\""),
        (whole.replacen('\n', ",remark\n", 1), "", "\"remark\""),
        (format!("{whole}Total,12"), "", "line 14: size is \"Total\""),
        (whole.clone(), "--census", "leave out --census"),
    ] {
        folder.write("bad.csv", &saved);
        folder.refuse(&format!("{SWEEP} {flag} --out bad.csv"), 1, cause);
        assert_eq!(folder.read("bad.csv"), saved);
    }
    let other_sweep = std::fs::File::open(folder.path("all.csv.lock")).unwrap();
    other_sweep.lock().unwrap();
    folder.refuse(&format!("{SWEEP} --out all.csv"), 1, "another run");
}

#[test]
fn bad_flags_are_refused_before_any_soup_is_run() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("--size 9 --seeds 5..1", 2, "1..5"),
        ("--size 9 --seeds 1-5", 2, "1..100"),
        ("--size 9 --seeds 1 --shard 0/4", 2, "from 1 to N"),
        ("--size 9,9x8 --seeds 1 --symmetry C4", 2, "must be square"),
        ("--size 9,4k --seeds 1 --memory 1MiB", 1, "4096x4096"),
        ("--size 9 --seeds 1 --rule B2/S34H", 1, "B2/S34H"),
    ] {
        folder.refuse(&format!("sweep {flags} --engine cpu --out soups.csv"), status, cause);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn a_soup_that_grows_for_ever_or_has_no_room_gets_a_row_and_the_rest_go_on() {
    let folder = Folder::new();
    for (memory, cause) in [("16MiB", "grows for ever"), ("200KiB", "no room to grow")] {
        let sweep = format!(
            "sweep --size 16 --edges open --rule HighLife --seeds 449..452 --threads 1 --census --memory {memory} --out {memory}.csv"
        );
        let output = folder.run(&sweep);
        let said = stderr(&output);
        assert!(
            output.status.code() == Some(3)
                && said.lines().any(|line| line.contains("seed 450") && line.contains(cause)),
            "{said}"
        );
        let table = folder.read(&format!("{memory}.csv"));
        let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split(',').collect()).collect();
        assert_eq!(
            rows.iter().map(|row| (row[6], row.len())).collect::<Vec<_>>(),
            [("134", 16), ("", 16), ("396", 16), ("376", 16)]
        );
        assert!((100..20_000).contains(&rows[1][7].parse::<u64>().unwrap()), "{table}");
    }
    let before = folder.read("200KiB.csv");
    let again = folder.run("sweep --size 16 --edges open --rule HighLife --seeds 449..452 --threads 1 --census --memory 200KiB --out 200KiB.csv");
    assert!(
        stderr(&again).contains("already in the table: 3") && folder.read("200KiB.csv") == before,
        "{}",
        stderr(&again)
    );
}

#[test]
fn a_table_may_name_its_separator_and_have_decimals_on_whole_numbers() {
    let (folder, sweep) = (Folder::new(), "sweep --size 12 --seeds 1..2 --edges torus --engine cpu --out t.csv");
    folder.succeed(sweep);
    let clean = folder.read("t.csv");
    let saved = clean.replace(",1,wrap", ",1.0,wrap").replace(',', ";").replace(";2;wrap", ";2,00;wrap");
    folder.write("t.csv", format!("sep=;\r\n{saved}"));
    assert!(stderr(&folder.run(sweep)).contains("soups run: 0; already in the table: 2"));
    assert_eq!(folder.read("t.csv"), clean);
    folder.write("t.csv", clean.replace(",1,wrap", ",9007199254740994.0,wrap"));
    folder.refuse(sweep, 1, "seed is");
}

#[test]
fn hashlife_stops_a_spreading_soup_as_a_grid_does() {
    let folder = Folder::new();
    for engine in ["cpu", "hashlife"] {
        let sweep =
            format!("sweep --size 8 --seeds 1 --edges open --rule B3/S012345678 --engine {engine} --out {engine}.csv");
        assert!(stderr(&folder.run(&sweep)).contains("grows for ever"), "{engine}");
    }
}
