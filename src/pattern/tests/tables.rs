//! Tests of which rule table a pattern's rule stands for.

use super::*;

/// Returns the text of a rule table under which a lone live cell goes to `state`.
fn table(name: &str, state: u8) -> String {
    format!("@RULE {name}\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,{state}\n")
}

fn next_state_of_a_lone_cell(pattern: &Pattern) -> Option<u8> {
    let table = pattern.header.rule.as_ref()?.rule.table()?;
    Some(table.tree.next_state(&[0, 0, 0, 0, 1, 0, 0, 0, 0]))
}

#[test]
fn a_table_in_the_file_wins_over_one_beside_it_and_that_over_a_common_name() {
    let folder = tempfile::tempdir().unwrap();
    let open_in_folder = |text: &str| {
        let path = folder.path().join("p.rle");
        std::fs::write(&path, text).unwrap();
        Pattern::from_file(&path, LIMITS, &RuleFinder::default()).unwrap()
    };
    let plain = "x = 1, y = 1, rule = Maze\no!\n";
    assert_eq!(rule_of(&open_in_folder(plain)).unwrap(), "B3/S12345");
    std::fs::write(folder.path().join("Maze.rule"), "@RULE Maze\n@COLORS\n1 255 0 0\n").unwrap();
    assert_eq!(rule_of(&open_in_folder(plain)).unwrap(), "B3/S12345");
    std::fs::write(folder.path().join("Maze.rule"), table("Maze", 2)).unwrap();
    assert_eq!(next_state_of_a_lone_cell(&open_in_folder(plain)), Some(2));
    for text in [format!("{plain}{}", table("Maze", 3)), format!("{}{plain}", table("maze", 3))] {
        let pattern = open_in_folder(&text);
        assert_eq!((next_state_of_a_lone_cell(&pattern), cells_of(&pattern).len()), (Some(3), 1), "{text}");
        assert_eq!(pattern.notices, [""; 0]);
    }
}

#[test]
fn rle_carries_an_embedded_table_on() {
    let pattern = open(format!("x = 1, y = 1, rule = Mine:T9,9\nB!\n{}", table("Mine", 3)));
    let reopened = open(written(Encoding::RLE, &pattern.header, &cells_of(&pattern)).0);
    assert_eq!((&reopened.header, cells_of(&reopened)), (&pattern.header, cells_of(&pattern)));
    assert!(written(plain(Format::Macrocell), &pattern.header, &GLIDER).1[0].contains("no room for the table"));
}

#[test]
fn a_table_that_is_faulty_or_unused_is_reported() {
    assert_refused(
        format!("x = 1, y = 1, rule = Mine\no!\n{}", table("Mine", 9)),
        "line 8, column 1: there is no state 9",
    );
    assert!(open(format!("x = 1, y = 1\no!\n{}", table("Mine", 2))).unread.unwrap().contains("@RULE on line 3"));
}

#[test]
fn walls_keep_every_state_or_are_refused() {
    let pattern = open("x = 4, y = 1, rule = b36/s23History\nABCF!");
    assert_eq!(cells_of(&pattern), [(0, 0, 1), (1, 0, 2), (2, 0, 3), (3, 0, 6)]);
    assert_eq!((rule_of(&pattern).unwrap(), &pattern.notices), ("B36S23History".into(), &Vec::new()));
    for format in [Format::Rle, Format::Macrocell, Format::Snapshot] {
        let reopened = open(written(plain(format), &pattern.header, &cells_of(&pattern)).0);
        assert_eq!((&reopened.header, cells_of(&reopened)), (&pattern.header, cells_of(&pattern)), "{format:?}");
    }
    for rule in ["LifeSuper", "B2/S34HHistory"] {
        assert_refused(format!("x = 2, y = 1, rule = {rule}\nAF!"), "walls");
    }
}
