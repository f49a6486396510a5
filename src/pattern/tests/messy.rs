//! Tests of untidy files, as people have them. Every kind of mess is tried on every format.

use super::*;

/// The same glider at (0, 0), written tidily in each format.
const CLEAN: [&str; 9] = [
    "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "x = 3, y = 3\n.A$2.A$3A!\n",
    "bo$2bo$3o!\n",
    "!Name: Glider\n.O\n..O\nOOO\n",
    ".*.\n..*\n***\n",
    "#Life 1.05\n#P 0 0\n.*\n..*\n***\n",
    "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "[M2]\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L .A$2.A$\n#L 3A\n",
];

#[track_caller]
fn check<T: AsRef<[u8]>>(mess: impl Fn(&str) -> T) {
    for clean in CLEAN {
        let messy = mess(clean);
        let shown = String::from_utf8_lossy(messy.as_ref());
        let pattern = open(&messy);
        assert_eq!(cells_of(&pattern), GLIDER, "{shown:?}");
        assert_eq!(pattern.header.rule, open(clean).header.rule, "{shown:?}");
        assert_eq!(pattern.notices, [""; 0], "{shown:?}");
        let trickled = Pattern::from_reader(Trickle(messy.as_ref(), 1), LIMITS, &RuleFinder::default()).unwrap();
        assert_eq!((trickled.header, trickled.bounds), (pattern.header, pattern.bounds), "{shown:?}");
    }
}

#[test]
fn any_line_ending() {
    for ending in ["\n", "\r\n", "\r", "\r\r\n", " \t\n"] {
        check(|text| text.replace('\n', ending));
    }
    check(|text| text.trim_end().to_owned());
    check(|text| format!("{text}\u{1a}"));
}

#[test]
fn byte_order_marks() {
    check(|text| format!("\u{feff}{text}"));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        check(|text| format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>());
    }
}

#[test]
fn a_title_that_is_not_utf8() {
    check(|text| [b"Caf\xe9 au lait\n", text.as_bytes()].concat());
}

#[test]
fn gzip_in_one_member_or_two() {
    check(|text| gzipped(text));
    check(|text| [gzipped(&text[..5]), gzipped(&text[5..])].concat());
}

#[test]
fn indentation_and_no_break_spaces() {
    for indent in ["    ", "\t", "\u{a0}\u{a0}"] {
        check(|text| text.lines().map(|line| format!("{indent}{line}\n")).collect::<String>());
    }
    check(|text| text.replace('\n', "\n  "));
    check(|text| text.replace(' ', "\u{a0}"));
}

#[test]
fn capitals_in_the_header() {
    let header_in = |text: &str, case: fn(&str) -> String| -> String {
        let is_header = |line: &str| line.starts_with(['#', 'x', '[']) && !line.starts_with("#L ");
        text.split_inclusive('\n').map(|line| if is_header(line) { case(line) } else { line.into() }).collect()
    };
    check(|text| header_in(text, str::to_uppercase));
    check(|text| header_in(text, str::to_lowercase));
}

#[test]
fn titles_and_blank_lines_around_the_pattern() {
    for title in
        ["", "My glider", "GLIDER", "2024", "P4 c/4 ship", "# Found today", "Look at this!", "-----", "xq4_153"]
    {
        check(|text| format!("\n{title}\n\n{text}\n\n"));
    }
}

#[test]
fn a_forum_post_around_the_pattern() {
    check(|text| format!("Hello all,\n\nCode: Select all\n\n{text}\nFound today, with 3 gliders!\n-- \nBob"));
    check(|text| format!("Try this:\n```text\n{text}```\n3 of them make a ship...\n***\n"));
    check(|text| format!("[code]{}[/code] Nice, no?", text.trim_end()));
    check(|text| format!("```{}```", text.trim_end()));
}

#[test]
fn prose_that_looks_like_cells_gives_way_to_a_header() {
    assert_eq!(cells_of(&open("...\n***\nbob\nx = 3, y = 3\nbo$2bo$3o!")), GLIDER);
    assert_eq!(cells_of(&open("***\n!Name: Glider\n.O\n..O\nOOO\n")), GLIDER);
}

#[test]
fn rle_needs_neither_its_line_breaks_nor_its_end_mark() {
    for text in
        ["x = 3, y = 3, rule = B3/S23 bo$2b o$3o!", "x=3,y=3 bo$2bo$3o", "```\nx = 1, y = 1\nbo$2bo$3o\n```\nWow"]
    {
        assert_eq!(cells_of(&open(text)), GLIDER, "{text}");
    }
}

#[test]
fn lines_may_be_longer_than_any_buffer() {
    let long = "o".repeat(300_000);
    assert_eq!(cells_of(&open(format!("#C {long}\nx = 3, y = 3\nbo$\n#C {long}\n2bo$3o!"))), GLIDER);
    for text in [format!("x = 1, y = 1, rule = B3/S23\n{long}!"), long.to_uppercase()] {
        assert_eq!(cells_of(&open(text)).len(), long.len());
    }
}
