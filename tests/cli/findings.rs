//! What a sweep says at its end, and plots.

use serde_json::json;

use crate::support::*;

const SWEEP: &str = "sweep --size 16,24 --density 0.1..0.3:10% --seeds 1..6 --engine cpu";

#[test]
fn a_sweeps_findings_are_those_of_its_own_rows() {
    let folder = Folder::new();
    folder.succeed("sweep --size 16 --density 0.3 --seeds 7..9 --edges dead --census --engine cpu --out t.csv");
    let sweep = format!("{SWEEP} --edges dead --census --out t.csv");
    let (found, table) = (folder.json(&sweep), folder.read("t.csv"));
    let rows = table.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| row[2].parse::<u32>().unwrap() <= 6).collect();
    assert_eq!(found["groups"].as_array().unwrap().len(), 6);
    for (group, rows) in found["groups"].as_array().unwrap().iter().zip(rows.chunks(6)) {
        let column = |index: usize| rows.iter().map(|row| row[index].parse().unwrap()).collect::<Vec<f64>>();
        let (mean, mut settled) = (column(9).iter().sum::<f64>() / 6.0, column(6));
        let error = (column(9).iter().map(|density| (density - mean).powi(2)).sum::<f64>() / 30.0).sqrt();
        settled.sort_by(f64::total_cmp);
        assert_eq!(json!([group["size"], group["density"], group["soups"]]), json!([rows[0][0], column(1)[0], 6]));
        for (field, wanted) in [
            ("mean_final_density", mean),
            ("final_density_error", error),
            ("median_settled_at", (settled[2] + settled[3]) / 2.0),
            ("longest_settled_at", settled[5]),
        ] {
            assert!((group[field].as_f64().unwrap() - wanted).abs() < 1e-12, "{field} of {group}");
        }
        let command = group["longest_command"].as_str().unwrap().replace("ashfield view", "census --engine cpu");
        assert_eq!(folder.json(&command)["settled_at"], group["longest_settled_at"]);
    }
    let counted: u64 = found["kinds"].as_array().unwrap().iter().map(|kind| kind["count"].as_u64().unwrap()).sum();
    assert_eq!(counted, rows.iter().map(|row| row[10].parse::<u64>().unwrap()).sum::<u64>());

    let again = folder.run(&sweep);
    let said = String::from_utf8_lossy(&again.stdout);
    assert!(stderr(&again).contains("soups run: 0;") && said.contains("The rarest objects") && said.contains("block"));
}

#[test]
fn findings_give_way_to_a_table_on_standard_output_and_show_populations_on_the_open_plane() {
    let output = Folder::new().run("sweep --size 8 --edges open --seeds 1..3 --engine cpu --out -");
    assert!(stderr(&output).contains("final population") && !stderr(&output).contains("final density"));
    assert_eq!(String::from_utf8_lossy(&output.stdout).lines().count(), 4);
}

#[test]
fn a_plot_has_its_labels_and_a_line_for_each_size_and_keeps_text_as_text() {
    let folder = Folder::new();
    folder.succeed(&format!("{SWEEP} --edges dead --out t.csv --plot t.svg"));
    let svg = folder.read("t.svg");
    for text in ["B3/S23: soups of 16x16, 24x24", "starting density", "mean final density", "median settling time"] {
        assert!(svg.contains(text), "{text}");
    }
    assert_eq!((svg.matches("<polygon").count(), svg.matches("<circle").count()), (4, 12));

    folder.write("p.rle", "#N </text><script>\nbo$2bo$3o!");
    folder.succeed("run p.rle --gens 8 --engine cpu --plot p.svg --caption 'a & <b>\u{1}'");
    let svg = folder.read("p.svg");
    assert!(svg.contains("&lt;/text&gt;&lt;script&gt;") && svg.contains("a &amp; &lt;b&gt;") && !svg.contains('\u{1}'));
    assert!(svg.contains("population") && svg.contains("activity") && svg.contains("generation"));

    for run in
        ["diehard --until-settled", "glider --gens 0", "gosper-gun --gens 1e18", "--size 9 --density 0 --stats s.csv"]
    {
        folder.succeed(&format!("run {run} --plot p.PNG"));
        assert!(std::fs::read(folder.path("p.PNG")).unwrap().starts_with(b"\x89PNG"), "{run}");
    }
}

#[test]
fn a_bad_range_or_plot_is_refused_before_anything_runs() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("--density 0.1..0.5", 2, "needs its step"),
        ("--density 0.5..0.1:0.1", 2, "lower density comes first"),
        ("--density 0.1..0.5:0", 2, "step is at least"),
        ("--density 0.1..0.5:0.3", 2, "does not lead to the end"),
        ("--plot t.pdf", 2, ".svg or .png"),
        ("--plot absent/t.svg", 1, "does not exist"),
        ("--plot t.csv", 2, "both name"),
    ] {
        folder.refuse(&format!("sweep --size 8 --seeds 1 --out t.csv {flags}"), status, cause);
    }
    assert!(folder.names().is_empty());
    folder.succeed("run glider --engine cpu --out g.png");
    folder.refuse("run g.png --plot g.png", 2, "would replace the pattern");
    folder.refuse("run --gens 1e18 --plot absent/t.svg", 1, "does not exist");
}

#[test]
fn the_mean_of_the_settled_soups_leads() {
    let folder = Folder::new();
    let header = "size,density,seed,edges,rule,symmetry,settled_at,generation,population,final_density";
    let rows = ["1,open,B3/S23,C1,5,5,10,0", "2,open,B3/S23,C1,7,7,20,0", "3,open,B3/S23,C1,,200000,9000,0"];
    folder.write("t.csv", format!("{header}\n{}", rows.map(|row| format!("16,0.5,{row}\n")).concat()));
    let sweep = "sweep --size 16 --edges open --seeds 1..3 --engine cpu --out t.csv";
    let said = String::from_utf8(folder.run(&format!("{sweep} --plot t.svg")).stdout).unwrap();
    assert!(said.contains("15.0 ± 5.0 (all: 3010.0)") && folder.read("t.svg").contains("with the unsettled"), "{said}");
    let found: serde_json::Value = serde_json::from_slice(&folder.run(&format!("{sweep} --json")).stdout).unwrap();
    let group = &found["groups"][0];
    assert_eq!(json!([group["mean_settled_population"], group["mean_final_population"]]), json!([15.0, 3010.0]));
}
