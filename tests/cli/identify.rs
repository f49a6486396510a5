//! `ashfield identify`, and objects by their names.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_json_has_every_field_and_null_for_what_does_not_apply() {
    let folder = Folder::new();
    let mut loafer = folder.json("identify Loafer");
    for varying in ["version", "min_rule", "max_rule", "heat", "generations_searched"] {
        assert_ne!(loafer.as_object_mut().unwrap().remove(varying).unwrap(), Value::Null);
    }
    let expected = json!({
        "rule": "B3/S23", "kind": "spaceship", "period": 7, "dx": loafer["dx"], "dy": loafer["dy"], "speed": "c/7",
        "direction": "orthogonal", "apgcode": "xq7_3nw17862z6952", "name": "loafer", "volatility": null, "emits": null,
        "settled_at": null, "objects": null,
    });
    assert_eq!(loafer, expected);
    assert_eq!(loafer["dx"].as_i64().unwrap().abs() + loafer["dy"].as_i64().unwrap().abs(), 1);

    let train = folder.json("identify puffer-train");
    assert_eq!((&train["kind"], &train["period"], &train["speed"]), (&json!("puffer"), &json!(140), &json!("c/2")));
    let acorn = folder.json("identify acorn");
    assert_eq!(acorn["objects"], folder.json("census acorn --engine cpu")["objects"]);
    let text = folder.succeed("identify gosper-gun");
    assert!(text.contains("kind        gun") && text.contains("xq4_153  glider"), "{text}");
}

#[test]
fn giving_up_says_how_far_it_looked_and_a_bounded_grid_is_refused() {
    let folder = Folder::new();
    let output = folder.run("identify acorn --gens 100 --json");
    assert!(output.status.success() && stderr(&output).contains("generations; a higher --gens"), "{}", stderr(&output));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["kind"], "unknown");

    folder.write("torus.rle", "x = 3, y = 1, rule = B3/S23:T8,8\n3o!");
    folder.refuse("identify torus.rle", 1, "--edges open");
    assert_eq!(folder.json("identify torus.rle --edges open")["name"], "blinker");
    folder.refuse("identify no-such-thing", 1, "no preset or object");
}

#[test]
fn an_object_opens_by_its_name_unless_a_file_has_that() {
    let folder = Folder::new();
    assert_eq!(folder.json("run LONG-boat --engine cpu")["population"], 7);
    folder.write("toad", "2o$2o!");
    assert_eq!(folder.json("identify toad")["name"], "block");
}

#[test]
fn a_long_code_stands_above_its_row_and_leaves_the_columns_alone() {
    let text = Folder::new().succeed("census pulsar --engine cpu");
    let lines: Vec<&str> = text.lines().skip_while(|line| !line.starts_with("apgcode")).collect();
    assert_eq!(lines[1], "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401");
    assert_eq!((lines[2].find("pulsar"), lines[2].len()), (lines[0].find("name"), lines[0].len()));
}

#[test]
fn a_plot_can_be_logarithmic_even_if_everything_dies() {
    let folder = Folder::new();
    folder.succeed("run diehard --gens 200 --plot fate.svg --log-scale --engine cpu");
    let plot = folder.read("fate.svg");
    assert!(plot.contains("\n10\n") && !plot.contains("NaN") && !plot.contains("inf"), "{plot}");
}
