//! Tests of what is read from each format, and of where its cells are put. The expected positions are those that bgolly
//! gives.

use super::*;

#[track_caller]
fn check(text: &str, expected: &[Cell]) {
    assert_eq!(cells_of(&open(text)), expected, "{text}");
}

#[track_caller]
fn check_notice(text: &str, words: &str) {
    let notices = open(text).notices;
    assert!(notices.len() == 1 && notices[0].contains(words), "{notices:?}");
}

#[test]
fn rle_counts_repeat_cells_and_rows() {
    check("x = 0, y = 0\n2$3b2o100bo3$o!", &[(3, 2, 1), (4, 2, 1), (105, 2, 1), (0, 5, 1)]);
    check("x = 0, y = 0\n1\n2b 2 o!", &[(12, 0, 1), (13, 0, 1)]);
    check("x = 0, y = 0\nxyzo!", &[(0, 0, 1), (1, 0, 1), (2, 0, 1), (3, 0, 1)]);
    check("x = 0, y = 0\n!", &[]);
    for length in [63, 64, 65, 128, 1000] {
        check(&format!("b{length}o!"), &(1..=length).map(|x| (x, 0, 1)).collect::<Vec<_>>());
    }
}

#[test]
fn rle_states_have_one_letter_or_two() {
    check(".AXpA$2yOxB!", &[(1, 0, 1), (2, 0, 24), (3, 0, 25), (0, 1, 255), (1, 1, 255), (2, 1, 218)]);
}

#[test]
fn rle_hash_lines_fill_the_header() {
    let pattern = open("#CXRLE Pos=-7,9 Gen=12\n#N Glider\n#O Guy\n#C one\n#C   two\nx = 3, y = 3\nbo$2bo$3o! three");
    let comments = ["one", "  two", "three"].map(String::from).into();
    let notes = Notes { name: Some("Glider".into()), author: Some("Guy".into()), comments };
    assert_eq!(pattern.header, Header { rule: None, generation: 12, notes, soup: None });
    assert_eq!(cells_of(&pattern), glider_at(-7, 9));
    check("#P 5 6\nx = 3, y = 3\nbo$2bo$3o!", &glider_at(5, 6));
    check("#R -1 -1\n#CXRLE Pos=2,2\nx = 3, y = 3\nbo$2bo$3o!", &glider_at(2, 2));
}

#[test]
fn the_rule_is_found_wherever_rle_allows_it() {
    for start in [
        "#r 23/36\nx = 1, y = 1\n",
        "#rB36/S23\n",
        "#R HighLife\n",
        "x = 1, y = 1\n#r 23/36\n",
        "#r Unknown\nx = 1, y = 1, rule = B36/S23\n#r 23/3\n",
        "X=1,Y=1,Rule=b36s23,\n",
        "x = 1, y = 1, rule = High Life, skip = 3\n",
        "x = 1, y = 1,\nrule = B36/S23 (HighLife)\n",
        "x = 1, y = 1, rule = High Life ",
    ] {
        let pattern = open(format!("{start}o!"));
        assert_eq!((rule_of(&pattern).as_deref(), cells_of(&pattern)), (Some("B36/S23"), vec![(0, 0, 1)]), "{start}");
    }
    let padded = open("x = 1, y = 1, rule = MAPAAAAAA==:T8,6\no!").header.rule.unwrap();
    assert_eq!(padded, "MAPAAAAAA:T8,6".parse().unwrap());
}

#[test]
fn rle_is_placed_on_a_bounded_grid_by_its_header() {
    check("x = 3, y = 3, rule = B3/S23:T10,10\nbo$2bo$3o!", &glider_at(-1, -1));
    check("x = 8, y = 6, rule = B3/S23:P10,10\nbo$2bo$3o!", &glider_at(-4, -3));
    check("x = 3, y = 11, rule = B3/S23:T10,10\nbo$2bo$3o!", &glider_at(-5, -5));
    check("x = 0, y = 0, rule = B3/S23:T10,10\nbo$2bo$3o!", &glider_at(-5, -5));
    check("#CXRLE Pos=40,0\nx = 3, y = 3, rule = B3/S23:T10,10\nbo$2bo$3o!", &glider_at(40, 0));
    check("x = 3, y = 3, rule = B3/S23:T2,2\nbo$2bo$3o!", &glider_at(-1, -1));
}

#[test]
fn a_wrong_header_does_not_push_cells_off_their_grid() {
    let text = "x = 1, y = 1, rule = B3/S23:T3,3\nbo$2bo$3o!";
    check(text, &glider_at(-1, -1));
    check_notice(text, "centred");
}

#[test]
fn history_states_are_flattened_by_parity() {
    let pattern = open("x = 5, y = 1, rule = LifeHistory\nABCDE!");
    assert_eq!(cells_of(&pattern), [(0, 0, 1), (2, 0, 1), (4, 0, 1)]);
    assert_eq!(pattern.header, header("B3/S23"));
    assert!(pattern.unread.unwrap().contains("marks"));
    assert_eq!(cells_of(&open("[M2]\n#R LifeSuper\n1 2 25 0 4\n")), [(0, 0, 1)]);
    check("x = 2, y = 1, rule = LifeHistory\n.A!", &[(1, 0, 1)]);
}

#[test]
fn what_is_left_out_gets_a_notice() {
    check_notice("x = 1, y = 1\no!\n#C [[ ZOOM 4\n#C PASTE 3o! 5 5 ]]", "LifeViewer");
    check_notice("x = 1, y = 1\no!\nx = 2, y = 1\n2o!", "line 3");
    check_notice("x = 3, y = 3\nbo$2b", "cut short");
    check_notice("[M2]\n*$\n**$\n4 2 0 0 0\n", "cut short");
    check_notice("xs4_33\nxp2_7\n", "several");
    check_notice(&format!("{}o!", "#C a comment\n".repeat(100_000)), "comments past");
    assert_eq!(open("#C [[ ZOOM 4 ]] paste this\nx = 3, y = 3\nbo$2bo$3o").notices, [""; 0]);
}

#[test]
fn a_blank_line_is_a_row_in_plaintext() {
    let pattern = open("!Name: Dots\n!Author: Me\n! words\n\n.O\n\n*o\n");
    assert_eq!(cells_of(&pattern), [(1, 1, 1), (0, 3, 1), (1, 3, 1)]);
    let notes = Notes { name: Some("Dots".into()), author: Some("Me".into()), comments: vec!["words".into()] };
    assert_eq!(pattern.header.notes, notes);
    check("\n\n.O\n..O\nOOO", &GLIDER);
}

#[test]
fn life_105_blocks_come_in_any_order() {
    let pattern = open("#Life 1.05\n#D words\n#R 23/36\n#P 63 2\n**\n#P -1 -1\n.*\n\n.\n*\n#P\n.*\n");
    assert_eq!(cells_of(&pattern), [(0, -1, 1), (-1, 1, 1), (0, 2, 1), (63, 2, 1), (64, 2, 1)]);
    assert_eq!(rule_of(&pattern).as_deref(), Some("B36/S23"));
    assert_eq!(open("#Life 1.05\n#N\n*\n").header, header("B3/S23"));
    check("#P 4 5\n.*\n..*\n***\n", &glider_at(4, 5));
}

#[test]
fn life_106_cells_come_in_any_order_and_may_repeat() {
    check("#Life 1.06\n5 1\n-65 -2\n5\t1\n+0, 1\n", &[(-65, -2, 1), (0, 1, 1), (5, 1, 1)]);
}

#[test]
fn macrocell_rows_are_off_centre_by_one() {
    let pattern = open("[M2] (golly 3.3)\n#R B36/S23\n#G 77\n.*$..*$***$\n4 0 0 0 1\n");
    assert_eq!(cells_of(&pattern), glider_at(0, 1));
    assert_eq!(pattern.header, Header { generation: 77, ..header("B36/S23") });
    check("[M2]\n.*$..*$***$\n", &glider_at(-4, -3));
    check("[M2]\n#R 345/2/4\n1 0 3 1 0\n2 1 0 0 0\n", &[(-1, -1, 3), (-2, 0, 1)]);
    check("[M2]\n$\n*$\n4 1 1 1 2\n", &[(0, 1, 1)]);
    check("[M2]\n$\n4 1 0 0 0\n5 2 2 2 2\n", &[]);
}

#[test]
fn a_small_pattern_may_sit_in_a_very_deep_tree() {
    let levels: String = (4..100).map(|level| format!("{level} {} 0 0 0\n", level - 3)).collect();
    check(&format!("[M2]\n.*$..*$***$\n{levels}100 0 0 0 97\n"), &glider_at(0, 1));
}

#[test]
fn mcell_is_centred_on_its_grid() {
    let pattern = open("#MCell 4.00\n#GAME Generations\n#RULE 2/13/40\n#BOARD 21x20\n#WRAP 1\n#L A2.\n#L B$aC\n");
    assert_eq!(cells_of(&pattern), [(-1, -1, 1), (2, -1, 2), (-1, 0, 27)]);
    assert_eq!(rule_of(&pattern).as_deref(), Some("2/13/40:T21,20"));
    let plane = open("#MCell 4.00\n#GAME Rules table\n#GOLLY HighLife\n#RULE 1,0,0\n#BOARD 9x9\n#L A\n");
    assert_eq!(rule_of(&plane).as_deref(), Some("B36/S23:P9,9"));
    check("#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L .A$2.A$3A\n", &GLIDER);
}

#[test]
fn apgcodes_hold_their_cells_in_strips() {
    check("xq4_153", &[(0, 0, 1), (1, 0, 1), (2, 0, 1), (2, 1, 1), (1, 2, 1)]);
    check("xp2_w1x1yz1zz1", &[(2, 0, 1), (6, 0, 1), (46, 0, 1), (0, 10, 1)]);
    for (code, population) in [("xs31_0ca178b96z69d1d96", 31), ("xp30_w33z8kqrqk8zzzx33", 24), ("xs0_0", 0)] {
        assert_eq!(cells_of(&open(code)).len(), population, "{code}");
    }
    assert!(["xs4_33", "yl144_1_16_afb5f3db", "ov_s32", "zz_LINEAR", "PATHOLOGICAL"].into_iter().all(is_apgcode));
    assert!(!["glider", "xs4_33.rle", "xs_33", "xs4_", "my_pattern"].into_iter().any(is_apgcode));
}

#[test]
fn every_preset_opens_by_its_name() {
    for preset in PRESETS {
        assert_eq!(Preset::named(&preset.name.to_uppercase()).map(|found| found.title), Some(preset.title));
        let pattern = Pattern::from_preset(preset);
        assert!(!cells_of(&pattern).is_empty() && pattern.notices.is_empty(), "{}", preset.name);
        assert_eq!(pattern.header.notes.name.as_deref(), Some(preset.title));
    }
}
