//! Tests of which inputs are refused, and of the error messages.

use super::*;
use crate::hashlife::quadtree::{self, Quadtree};

#[track_caller]
fn check(bytes: impl AsRef<[u8]>, words: &str) {
    let shown = String::from_utf8_lossy(bytes.as_ref());
    let message = Pattern::from_reader(bytes.as_ref(), LIMITS, &RuleFinder::default())
        .map(|pattern| pattern.bounds)
        .expect_err(&shown);
    let message = message.to_string();
    assert!(message.contains(words) && !message.contains('\n'), "{shown:?} gave: {message}");
}

#[test]
fn other_files_are_refused_as_what_they_are() {
    check("", "empty");
    check("\u{feff} \r\n\n", "empty");
    check("\n<!DOCTYPE html>\n<pre>\nx = 1, y = 1\no!", "web page");
    check(b"GIF89a\x01\0", "picture");
    check(b"PK\x03\x04", "archive");
    check("{\\rtf1\\ansi", "document");
    check("@RULE WireWorld\n", "rule table");
    check("local g = golly()\ng.parse([[\nbo$2bo$3o!]])", "script");
    check([0; 100], "binary");
    check("Dear diary,\nnothing happened today.\n", "no pattern");
    check("#C only a comment\n", "no pattern");
}

#[test]
fn a_path_that_is_no_file_says_so() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Pattern::from_file(folder.path(), LIMITS, &RuleFinder::default()), Err(ReadError::Folder)));
    assert!(matches!(
        Pattern::from_file(&folder.path().join("none.rle"), LIMITS, &RuleFinder::default()),
        Err(ReadError::Missing)
    ));
}

#[test]
fn gzip_is_checked_to_its_end() {
    let mut whole = gzipped("x = 3, y = 3\nbo$2bo$3o!\nsome words after the end\n");
    for length in 2..whole.len() {
        check(&whole[..length], "gzip");
    }
    let checksum = whole.len() - 8;
    whole[checksum] ^= 1;
    check(whole, "gzip");
}

#[test]
fn a_syntax_error_gives_its_line_and_column() {
    check("x = 3, y = 3\r\nbo$\r\n\u{a0}2b%$3o!", "line 3, column 4: '%'");
    check("bo$2b%$3o!", "line 1, column 6");
    check("x = 3, y = 3\nbo$2bo$3o\nsorry\n", "line 3, column 1");
    check("x = 3, y = 3\nb03o!", "line 2, column 2: a count cannot start with 0");
    check("x = 3, y = 3\nbo$2", "cut short");
    check("x = 3, y = 3\nyP!", "state 256");
    check("x = 3, y = 3\no\n#r 23/36\no!", "line 3, column 1");
    check("x = 3, y = three\no!", "line 1, column 12");
    check("#CXRLE Pos=1;2\no!", "line 1, column 12");
    check("#CXRLE Gen=1e9\no!", "line 1, column 12");
    check("!Name: Typo\n.O.\n..0\nOOO\n", "line 3, column 3");
    check("#Life 1.05\n#P 1\n*\n", "line 2");
    check("#Life 1.06\n1 2\n  3 4 5\n", "line 3, column 3");
    check("[M2]\n**$**$\n4 1 7 0 0\n", "line 3, column 5: node 7");
    check("[M2]\n**$**$\n5 1 0 0 0\n", "has level 3");
    check("[M2]\n**$**$\n4 1 0\n", "line 3, column 6");
    check("[M2]\n*********$\n", "line 2, column 9");
    check("[M2]\n*$\n1 0 0 0 1\n", "leaves");
    check("#MCell 4.00\n#BOARD wide\n", "line 2, column 8");
    check("#MCell 4.00\n#L 2A?\n", "line 2, column 6");
    check("xp2_7y", "line 1, column 6");
    check("xs4_3", "holds 2");
    check(format!("x = 1, y = 1\n{}?", "bo\n".repeat(200_000)), "line 200002, column 1");
}

#[test]
fn what_could_be_read_two_ways_is_refused() {
    check(" O\n  O\nOOO\n", "indentation or dead cells");
    check(". O .\n. O\n", "line 1, column 2");
    check(".O\nwords\nOOO\n", "line 2, column 1");
    check("#Life 1.06\n1 2\nl 3\n4 5\n", "line 3, column 1");
    check("Try x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!", "must start its line");
}

#[test]
fn a_line_beside_the_rows_is_never_guessed_at() {
    for row in ["000", "010", "@.@", "###", "xxx", "■ ■", "***"] {
        check(format!("!Name: Glider\n.O.\n..O\n{row}\n"), "line 4, column 1");
    }
    check("000\nO..\n.O.\n", "line 1, column 1");
    check("***\n.O.\n..O\nOOO\n", "line 1, column 1: these stars");
    check(".O.\n..O\nOOO\n\n*****\nBob\n", "line 5, column 1: these stars");
    for text in [".O\n..*\n***\n", ".O\n..O\nOOO\n-----\n", ".O\n..O\nOOO\n1970\n", ".O\n..O\nOOO\n#\n"] {
        assert_eq!(cells_of(&open(text)), GLIDER, "{text}");
    }
}

#[test]
fn what_is_not_supported_is_named() {
    check("x = 1, y = 1, rule = B39/S23\no!", "B39");
    check("x = 1, y = 1, rule = R5,C2,S34-58,B34-45,NX\no!", "saltire");
    check("x = 1, y = 1, rule = R2,C2,S4-6,B5,N#\no!", "hash");
    check("x = 1, y = 1, rule = r2b0000c0s0001f8\no!", "Catagolue");
    check("x = 1, y = 1, rule = B3/S23 :S10,12\no!", "sphere");
    check("x = 1, y = 1, rule = Life without Dearth\no!", "Dearth");
    check("[M2]\n#R JvN29\n", "JvN29");
    check("#MCell 4.00\n#GAME Vote for Life\n#RULE 46789\n#L A\n", "Vote for Life");
    check("yl144_1_16_afb5f3db", "holds no cells");
}

#[test]
fn a_pattern_beyond_the_coordinates_is_refused() {
    check("x = 1, y = 1\n99999999999999999999o!", "limit");
    check(format!("x = 1, y = 1\n{}o!", "4000000000000000000b".repeat(5)), "too far");
    check("#CXRLE Pos=4000000000000000000,0\n2o!", "too far");
    check("#CXRLE Pos=-9223372036854775808,0\no!", "too far");
    check("#CXRLE Gen=18446744073709551616\no!", "at most");
    let doubled: String = (1..100).map(|node| format!("{} {node} {node} {node} {node}\n", node + 3)).collect();
    check(format!("[M2]\n*$\n{doubled}"), "too large");
    let cornered: String = (1..100).map(|node| format!("{} {node} 0 0 0\n", node + 3)).collect();
    check(format!("[M2]\n*$\n{cornered}"), "too far");
    check("[M2]\n200 0 0 0 0\n", "at most");
}

#[test]
fn a_pattern_that_is_wider_than_any_grid_loads_into_a_tree() {
    for (text, population) in [
        ("x = 1, y = 1\n3000000000o!", 3_000_000_000),
        ("x = 1, y = 1\no3000000000$o!", 2),
        ("#Life 1.06\n-4000000000000000000 0\n4000000000000000000 0\n", 2),
    ] {
        let pattern = Pattern::from_text(text, LIMITS).unwrap();
        let mut tree = Quadtree::new(1);
        assert!(matches!(pattern.stream(1, |_, _| Ok(())), Err(ReadError::NoGrid { .. })));
        pattern.load(&mut tree, 1 << 20).unwrap();
        assert_eq!(quadtree::bounding_box(tree.tree()), pattern.bounds);
        assert_eq!(quadtree::Counter::default().occupied(&tree.store, tree.root.node), population);
    }
}

#[test]
fn what_is_held_in_memory_keeps_to_the_limit() {
    let cells: String = (0..100).map(|y| format!("0 {y}\n")).collect();
    for text in [format!("#Life 1.06\n{cells}"), format!("[M2]\n{}", "*$\n".repeat(100))] {
        assert!(matches!(Pattern::from_text(&text, Limits { memory: 1000, ..LIMITS }), Err(ReadError::Memory(1000))));
    }
}

/// A reader that repeats the same bytes for ever.
struct Endless(std::iter::Cycle<std::vec::IntoIter<u8>>);

impl Endless {
    fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into().into_iter().cycle())
    }
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(buffer.iter_mut().zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
    }
}

#[test]
fn endless_text_without_new_cells_is_stopped() {
    for (start, filler) in [
        ("", "#C a comment that goes on and on\n"),
        ("#C ", "word "),
        ("x = 1, y = 1\no", "b"),
        ("x = 1, y = 1\no", "$"),
        ("x = 1, y = 1\no!", "and some words after it\n"),
        ("", &format!("{}\n", ".".repeat(100))),
        ("", "[code]"),
        ("", "***\n!Name: A title that goes on and on\n"),
        ("[M2]\n", "#R B3/S23\n"),
        ("#Life 1.05\n", "#P 100 100\n***************\n"),
        ("#Life 1.06\n", "1000000000 1000000000\n"),
        ("[M2]\n", "********$********$\n"),
    ] {
        let bomb = io::Cursor::new(gzipped(start)).chain(Endless::new(gzipped(filler.repeat(10_000))));
        let result = Pattern::from_reader(bomb, LIMITS, &RuleFinder::default());
        assert!(matches!(result, Err(ReadError::Idle(_))), "{start:?}, {filler:?}: {result:?}");
    }
}

#[test]
fn endless_cells_are_stopped_at_the_limit() {
    let limits = Limits { cells: 1_000_000, memory: 1000 };
    for (start, filler) in [("x = 1, y = 1\n", "1000o$"), ("", "O.O.O.O.O\n"), ("O\n", ".........\n")] {
        let bomb = io::Cursor::new(gzipped(start)).chain(Endless::new(gzipped(filler.repeat(10_000))));
        let message = Pattern::from_reader(bomb, limits, &RuleFinder::default()).unwrap_err().to_string();
        assert!(["too large", "1,000,000 cells", "quadtree"].iter().all(|part| message.contains(part)), "{message}");
    }
    assert!(Pattern::from_text("1000o999$o!", limits).is_ok());
    assert!(Pattern::from_text("1000o1000$o!", limits).is_ok(), "a tree has room for it");
    assert!(matches!(Pattern::from_text(&"1001o$".repeat(1000), limits), Err(ReadError::TooManyCells(_))));
}

#[test]
fn endless_gzip_that_holds_nothing_is_stopped() {
    // The input is a gzip header, followed by uncompressed blocks that each hold no bytes.
    let bomb = io::Cursor::new(gzipped("")).take(10).chain(Endless::new([0, 0, 0, 0xff, 0xff]));
    assert!(matches!(Pattern::from_reader(bomb, LIMITS, &RuleFinder::default()), Err(ReadError::IdleGzip)));
}
