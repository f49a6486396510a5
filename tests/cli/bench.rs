use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;

#[test]
fn bench_compares_the_engines() {
    let report = Folder::new().json("bench --size 200x100 --rule HighLife");
    let rows = report["results"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["engine"].as_str().unwrap()).collect::<Vec<_>>(), ENGINES);
    let number = |row: usize, field: &str| rows[row][field].as_f64().unwrap();
    for (row, fields) in rows.iter().enumerate() {
        let rate = number(row, "cell_updates_per_second");
        assert!(0.0 < number(row, "slowest") && number(row, "slowest") <= rate && rate <= number(row, "fastest"));
        assert!((number(row, "speedup_over_cpu") * number(1, "cell_updates_per_second") / rate - 1.0).abs() < 1e-9);
        assert!((number(row, "generations_per_second") * 20_000.0 / rate - 1.0).abs() < 1e-9);
        assert_eq!([number(row, "width"), number(row, "height")], [200.0, 100.0]);
        assert_eq!(fields["software_adapter"], fields["hardware"].as_str().unwrap().contains("(software)"));
    }
    let search = report["search"].as_array().unwrap();
    assert!(search.len() == 2 && search.iter().all(|row| row["soups_per_second"].as_f64().unwrap() > 0.0));
    assert!(search[0]["bytes_read_per_soup"].as_f64().unwrap() >= 32.0 && search[1]["handed_back"].is_null());
    let verdict = report["verdict"].as_str().unwrap();
    assert_eq!(verdict.contains("times as fast as"), rows[0]["software_adapter"] == false, "{verdict}");
}

#[test]
fn bench_prints_its_answer_before_drawing_and_the_search_and_draws_a_chart() {
    let folder = Folder::new();
    folder.refuse("bench --plot rates.pdf", 2, ".svg or .png");
    folder.refuse("bench --plot rates.svg --soup", 2, "cannot be used with");
    let mut command = folder.command("bench --size 64,256 --engine cpu,reference --plot rates.svg --caption <mine>");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let mut answer = String::new();
    while !answer.contains("hardware GPU") {
        assert!(output.read_line(&mut answer).unwrap() > 0, "{answer}");
    }
    assert!(answer.starts_with("Stepping every cell") && answer.contains("generations/s"), "{answer}");
    assert!(answer.contains("times slower") && answer.contains("times faster"), "{answer}");

    let rest = std::io::read_to_string(output).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(rest.starts_with("\nDrawing the activity view") && rest.contains("\n\nSearching"), "{rest}");
    let chart = folder.read("rates.svg");
    let texts = ["cell updates a second", "generations a second", "reference", "256", "&lt;mine&gt;"];
    assert!(texts.iter().all(|text| chart.contains(text)), "{chart}");
}

#[test]
fn the_report_names_the_adapter_and_has_a_figure_in_every_section() {
    let folder = Folder::new();
    folder.refuse("bench --report missing/report.md", 1, "missing/report.md");
    folder.refuse("bench --report --size 9", 1, "64x64 or more");
    folder.succeed("bench --report report.md --size 64");
    let (report, adapter) = (folder.read("report.md"), &folder.json("info")["adapters"][0]);
    let driver = adapter["driver"].as_str().unwrap().split(' ').next().unwrap();
    assert!(report.contains(driver) && report.contains(env!("CARGO_PKG_VERSION")), "{report}");
    let sections: Vec<&str> = report.split("\n## ").skip(1).collect();
    assert!(sections.len() == 8 && sections.iter().all(|section| section.contains("|\n| --- |")), "{report}");

    let census = sections.iter().find(|section| section.starts_with("Census")).unwrap();
    let cells: Vec<&str> = census.lines().last().unwrap().split('|').map(str::trim).collect();
    let wanted = folder.json("census --size 64 --seed 1 --engine cpu");
    assert_eq!(cells[2].replace(',', ""), wanted["settled_at"].to_string());
    let busy = cells[7].trim_end_matches('%').parse::<f64>().ok();
    assert_eq!(busy.is_some_and(|busy| busy > 0.0), report.contains("by its own timestamps"), "{report}");
}

#[test]
fn tuning_is_remembered_and_used_and_a_damaged_record_means_the_defaults() {
    const RECORD: &str = "config/ashfield/tuning.json";
    let mut folder = Folder::new();
    folder.write(RECORD, "{ cut sho");
    let tuned = folder.json("bench --tune 0.001 --size 300");
    let mut record: serde_json::Value = serde_json::from_str(&folder.read(RECORD)).unwrap();
    let (_, kept) = record.as_object().unwrap().iter().next().unwrap();
    assert!(tuned["results"][0]["shapes_tried"] == 2 && kept[0]["halo"] == tuned["results"][0]["shape"]["halo"]);

    folder.set_variable("ASHFIELD_LOG", "ashfield=info");
    let wanted = folder.json("run --size 250 --seed 1 --gens 70 --engine cpu")["digest"].to_string();
    for (halo, is_used) in [(32, true), (4_000_000_000u32, false)] {
        let kept = &mut record.as_object_mut().unwrap().values_mut().next().unwrap()[0];
        (kept["halo"], kept["carry"], kept["majority"]) = (halo.into(), "select".into(), "textbook".into());
        kept["exactly_one"] = "textbook".into();
        // The first version of the file names no circuit.
        kept.as_object_mut().unwrap().remove("circuit");
        folder.write(RECORD, record.to_string());
        let output = folder.run("run --size 250 --seed 1 --gens 70 --engine gpu --json");
        assert!(String::from_utf8_lossy(&output.stdout).contains(&wanted));
        assert_eq!(stderr(&output).contains(&format!("halo {halo}, gates select/textbook/textbook")), is_used);
    }
    folder.refuse("bench --tune --rule HighLife", 2, "cannot be used with");
}
