use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_seed_gives_the_same_soup_and_digest_on_every_engine_and_in_every_release() {
    let folder = Folder::new();
    for engine in ENGINES {
        for (world, population, digest) in [
            ("--size 301x203 --seed 1 --gens 0", 30532, "4e650f09388f6975"),
            (
                "--size 301x203 --seed 18446744073709551615 --density 37% --edges dead --gens 77",
                6164,
                "26682f6abe5006b8",
            ),
            ("--size 99 --seed 2 --symmetry C4 --edges open --rule 345/2/4 --gens 30", 2880, "b2f93e9f388021ce"),
        ] {
            let report = folder.json(&format!("run {world} --engine {engine}"));
            assert_eq!(
                (&report["population"], &report["digest"]),
                (&json!(population), &json!(digest)),
                "{engine} {world}"
            );
        }
    }
}

#[test]
fn the_json_has_the_promised_fields() {
    let folder = Folder::new();
    let mut report = folder.json("run --size 64x32 --seed 9 --density 0.25 --gens 10 --engine gpu --no-skip");
    let rate = report["cell_updates_per_second"].take().as_f64().unwrap();
    assert!((rate * report["seconds"].take().as_f64().unwrap() - 64.0 * 32.0 * 10.0).abs() < 1e-3);
    assert!(report["adapter"].is_string() && report["population"].is_u64());
    let expected = json!({
        "version": env!("CARGO_PKG_VERSION"), "generation": 10, "width": 64, "height": 32, "rule": "B3/S23",
        "edges": "wrap", "seed": "9", "density": 0.25, "engine": "gpu", "skipped": 0.0,
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&report[name], value, "{name}");
    }

    let report = folder.json("run glider --engine cpu");
    assert_eq!([&report["seed"], &report["density"], &report["adapter"]], [&Value::Null; 3]);
    assert_eq!([&report["edges"], &report["width"], &report["generation"]], [&json!("open"), &json!(3), &json!(1000)]);
}

#[test]
fn a_fresh_seed_is_printed_and_gives_the_soup_again() {
    let folder = Folder::new();
    let [first, second] = [(); 2].map(|()| folder.json("run --size 50 --engine cpu --gens 1"));
    assert_ne!(first["seed"], second["seed"]);
    let again = folder.json(&format!("run --size 50 --engine cpu --gens 1 --seed {}", first["seed"]));
    assert_eq!(again["digest"], first["digest"]);
}

#[test]
fn a_saved_run_goes_on_as_if_unbroken() {
    let folder = Folder::new();
    for (world, file) in
        [("--edges wrap", "a.rle"), ("--edges dead --rule B03/S23", "b.rle.gz"), ("--edges open --rule /2/3", "c.mc")]
    {
        let world = format!("run --size 70x41 --seed 3 {world} --engine cpu");
        folder.succeed(&format!("{world} --gens 33 --out {file}"));
        let (resumed, unbroken) =
            (folder.json(&format!("run {file} --gens 20 --engine gpu")), folder.json(&format!("{world} --gens 53")));
        for field in ["generation", "digest", "edges", "rule", "width"] {
            assert_eq!(resumed[field], unbroken[field], "{file}: {field}");
        }
    }
}

#[test]
fn patterns_come_from_standard_input_presets_and_apgcodes_and_a_file_wins() {
    let folder = Folder::new();
    let mut command = folder.command("run - --gens 0 --engine cpu --out -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"3o!").unwrap();
    let piped = child.wait_with_output().unwrap();
    assert!(piped.status.success());
    assert_eq!(cells_of(&String::from_utf8_lossy(&piped.stdout)).len(), 3);
    assert!(stderr(&piped).contains("population  3"));
    assert_eq!(folder.json("run xq4_6frc --gens 0 --engine cpu")["population"], 12);
    folder.write("glider", "2o$2o!");
    assert_eq!(folder.json("run glider --engine cpu")["population"], 4);
}

#[test]
fn a_pattern_outside_the_size_given_is_centred_with_a_notice() {
    let folder = Folder::new();
    folder.write("far.rle", "#CXRLE Pos=900,900\nx = 3, y = 1\n3o!");
    let output = folder.run("run far.rle --size 10 --gens 0 --engine cpu --out -");
    assert!(stderr(&output).contains("centred"));
    assert_eq!(corner_of(&cells_of(&String::from_utf8_lossy(&output.stdout))), (-1, 0));
}

#[test]
fn a_plane_that_outgrows_memory_is_saved_at_its_last_exact_generation() {
    let folder = Folder::new();
    folder.write("growth.rle", "x = 1, y = 1, rule = B1/S1\no!");
    for engine in ["cpu", "gpu"] {
        let output = folder.run(&format!("run growth.rle --memory 40kB --engine {engine} --out last.rle --json"));
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("--engine hashlife"),
            "{}",
            stderr(&output)
        );
        let generation = serde_json::from_slice::<Value>(&output.stdout).unwrap()["generation"].as_u64().unwrap();
        assert!((100..1000).contains(&generation));
        assert_eq!(
            folder.read("last.rle"),
            folder.succeed(&format!("run growth.rle --gens {generation} --engine cpu --out -"))
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_stops_at_a_generation_that_is_reported_and_saved() {
    let folder = Folder::new();
    for engine in ["cpu", "gpu"] {
        let world = format!("run --size 200 --seed 4 --engine {engine}");
        let mut command =
            folder.command(&format!("{world} --gens 9223372036854775807 --no-skip --out stopped.rle --json"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The thread that takes the signal appears once it is safe to send.
        let is_ready = || {
            let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
            threads
                .filter_map(|thread| std::fs::read_to_string(thread.path().join("comm")).ok())
                .any(|name| name == "ctrl-c\n")
        };
        assert!((0..3000).any(|_| is_ready() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }));
        std::thread::sleep(std::time::Duration::from_millis(300));
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -INT {}", child.id())])
                .status()
                .unwrap()
                .success()
        );

        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(130) && stderr(&output).contains("interrupted at generation"),
            "{}",
            stderr(&output)
        );
        let generation = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["generation"];
        assert_eq!(folder.read("stopped.rle"), folder.succeed(&format!("{world} --gens {generation} --out -")));
    }
}

#[test]
fn without_a_display_the_bare_command_runs_a_soup_and_prints_its_summary() {
    let output = Folder::new().run("");
    assert!(output.status.success() && stderr(&output).contains("display"), "{}", stderr(&output));
    let summary = String::from_utf8(output.stdout).unwrap();
    assert!(["generation", "population", "rate"].iter().all(|name| summary.lines().any(|line| line.starts_with(name))));
}

#[cfg(target_os = "linux")]
#[test]
fn info_lists_adapters_presets_and_rules() {
    let folder = Folder::new();
    assert!(folder.json("info")["adapters"][0]["largest_side"].as_u64().unwrap() >= 4096);
    let text = folder.succeed("info");
    assert!(["largest grid", "small-exploder", "Day & Night"].iter().all(|wanted| text.contains(wanted)));
}

#[test]
fn counts_are_taken_as_people_type_them() {
    let folder = Folder::new();
    for count in ["--gens 1.024e3", "--gens 1,024", "--until 2^10 --stats s.csv --every 1_000"] {
        let report = folder.json(&format!("run --size 9 --edges Torus {count} --engine cpu"));
        assert!(report["generation"] == 1024 && report["edges"] == "wrap", "{count}");
    }
    folder.refuse("run --gens 10k", 2, "10,000 or 10,240");
    folder.refuse("render --frames 1M --out a.gif", 2, "1,000,000 or 1,048,576");
}
