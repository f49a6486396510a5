//! The text that each writer makes, and its notices about what it left out.

use std::error::Error;

use super::*;

const FORMATS: [Format; 3] = [Format::Rle, Format::Plaintext, Format::Macrocell];

fn text_of(format: Format, header: &Header, cells: &[Cell]) -> String {
    String::from_utf8(written(plain(format), header, cells).0).unwrap()
}

#[test]
fn each_format_is_written_as_golly_reads_it() {
    let notes = Notes { name: Some("Glider".into()), author: None, comments: vec!["Words".into()] };
    let header = Header { generation: 4, notes, ..header("B3/S23:T8,6") };
    let text = |format| text_of(format, &header, &glider_at(0, 1));
    let rle = "#CXRLE Pos=0,1 Gen=4\n#N Glider\n#C Words\nx = 3, y = 3, rule = B3/S23:T8,6\nbo$2bo$3o!\n";
    assert_eq!(text(Format::Rle), rle);
    assert_eq!(text(Format::Plaintext), "!Name: Glider\n!Words\n.O\n..O\nOOO\n");
    let after_version = "\n#R B3/S23:T8,6\n#G 4\n#N Glider\n#C Words\n.*$..*$***$\n4 0 0 0 1\n";
    assert_eq!(text(Format::Macrocell), format!("[M2] (ashfield {}){after_version}", env!("CARGO_PKG_VERSION")));
}

#[test]
fn rle_lines_have_at_most_70_columns_and_split_no_run() {
    let cells: Vec<Cell> = (0..500).map(|index| (index * index, 0, (index % 255 + 1) as u8)).collect();
    let text = text_of(Format::Rle, &header("2/13/256"), &cells);
    let is_whole = |line: &str| line.ends_with(|last: char| last.is_ascii_uppercase() || matches!(last, '.' | '!'));
    assert!(text.lines().skip(2).all(|line| line.len() <= 70 && is_whole(line)), "{text}");
}

#[test]
fn macrocell_writes_equal_nodes_once() {
    let cells: Vec<Cell> = (0..1024).map(|index| (index % 32 * 8 - 128, index / 32 * 8 - 127, 1)).collect();
    assert_eq!(text_of(Format::Macrocell, &header("B3/S23"), &cells).lines().skip(2).count(), 6);
}

#[test]
fn notes_never_become_cells_a_place_or_a_rule() {
    let attack = "a\nx = 9, y = 9, rule = B2/S\r9o!\n#CXRLE Pos=5,5 Gen=5\r\n#R B2/S\nOOOO\0\n**$\n".to_owned();
    let comments = vec![attack.clone(), "é".repeat(30_000)];
    let notes = Notes { name: Some(attack.clone()), author: Some(attack), comments };
    for format in FORMATS {
        let text = text_of(format, &Header { notes: notes.clone(), ..header("B3/S23") }, &GLIDER);
        let pattern = open(&text);
        assert_eq!((cells_of(&pattern), pattern.header.generation), (GLIDER.into(), 0), "{format:?}");
        assert!(pattern.header.rule.is_none_or(|line| line.rule.is_life()));
        assert!(text.lines().all(|line| line.len() < 5000), "Golly would split a line");
    }
}

#[test]
fn plaintext_names_what_it_has_no_room_for() {
    let notices = |header: &Header, cells: &[Cell]| written(plain(Format::Plaintext), header, cells).1.concat();
    assert_eq!(notices(&header("B3/S23"), &GLIDER), "");
    let lost = notices(&Header { generation: 1103, ..header("B36/S23:T8,6") }, &glider_at(-1, 2));
    assert!(["B36/S23", "8x6", "-1,2", "1,103"].iter().all(|part| lost.contains(part)), "{lost}");
    assert!(notices(&header("B3/S23"), &[(0, 0, 1), (30_000, 0, 1)]).contains("Golly"));
}

#[test]
fn only_plaintext_refuses_a_rule_with_more_states() {
    let rule = "345/2/4".parse().unwrap();
    assert_eq!(FORMATS.map(|format| plain(format).check(&rule).is_ok()), [true, false, true]);
}

#[test]
fn the_extension_chooses_the_encoding() {
    let of = |name: &str| Encoding::of_path(Path::new(name)).map(|encoding| (encoding.format, encoding.gzip));
    for name in ["a.rle", "-", "/dev/stdout", "v1.2/pipe"] {
        assert_eq!(of(name).unwrap(), (Format::Rle, false), "{name}");
    }
    assert_eq!(of("a.b.CELLS").unwrap(), (Format::Plaintext, false));
    assert_eq!(of("a.Mc.GZ").unwrap(), (Format::Macrocell, true));
    assert_eq!(of("a.ash").unwrap(), (Format::Snapshot, false));
    assert_eq!(of("a.gz").unwrap(), (Format::Rle, true));
    assert!(of("a.lif.gz").unwrap_err().to_string().contains(".rle, .cells, .mc"));
}

#[test]
fn a_failed_write_keeps_its_cause() {
    for (format, gzip) in FORMATS.into_iter().zip([false, true, false]) {
        let mut full: &mut [u8] = &mut [];
        let no_cells = |_| unreachable!("an empty pattern has no bands");
        let error: WriteError =
            write(&mut full, Encoding { format, gzip }, &header("B3/S23"), None, no_cells).unwrap_err();
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::WriteZero));
    }
}
