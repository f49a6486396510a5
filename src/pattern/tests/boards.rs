//! Tests of boards as people's own programs and spreadsheets print them, and of the rule that no row is skipped without
//! a notice.

use proptest::prelude::*;

use super::*;

#[track_caller]
fn assert_glider(text: &str) {
    let pattern = open(text);
    assert_eq!(cells_of(&pattern), GLIDER, "{text}");
    assert_eq!(pattern.frame.unwrap().size.to_string(), "3x3", "{text}");
    assert_eq!(pattern.unread, None, "{text}");
}

#[test]
fn any_two_symbols_are_a_board() {
    for [dead, live] in [".#", "-X", "_O", "-*", "0X", ".0", "·●", "□■", "⬜⬛", "⬛🟩", "bo", "DA", " #", " █", "-+"]
        .map(|pair| <[char; 2]>::try_from(Vec::from_iter(pair.chars())).unwrap())
    {
        let board = "010\n001\n111\n".replace('1', "L").replace('0', &dead.to_string()).replace('L', &live.to_string());
        assert_glider(&board);
        assert_glider(&format!("Generation 1:\n3 3\n{board}\nThat was my glider.\n"));
        assert_glider(&format!("```\n{}```", board.replace('\n', "\r\n")));
    }
}

#[test]
fn separators_and_frames_are_no_cells() {
    for text in [
        ". O .\n. . O\nO O O",
        "-,X,-\n-,-,X\nX,X,X",
        ",x,\n,,x\nx,x,x",
        "\t1\t\n\t\t1\n1\t1\t1",
        "+---+\n|.#.|\n|..#|\n|###|\n+---+",
        "board = [\n  \".#.\",\n  \"..#\",\n  \"###\",\n]",
        "['.', '#', '.']\n['.', '.', '#']\n['#', '#', '#']",
        "---------\n-X-\n\n--X\n\nXXX\n---------",
        "[['.', '#', '.'], ['.', '.', '#'], ['#', '#', '#']]",
        "[\".#.\", \"..#\", \"###\"]",
        "| |X| |\n| | |X|\n|X|X|X|",
        "! dblife\n.O\n2.O\n3O",
    ] {
        assert_glider(text);
    }
}

#[test]
fn dead_rows_may_fill_more_than_the_lookahead() {
    for [dead, live] in [[".", "#"], ["-", "X"], [".", "O"]] {
        let pattern = open(format!("{}\n", dead.repeat(500)).repeat(400) + &dead.repeat(499) + live);
        assert_eq!(cells_of(&pattern), [(499, 400, 1)], "{dead}{live}");
    }
    let wide = format!("#{0}\n{0}#\n", ".".repeat(100_000));
    assert_eq!(cells_of(&open(wide)), [(0, 0, 1), (100_000, 1, 1)]);
}

#[test]
fn a_board_that_could_be_read_two_ways_is_refused() {
    for (text, cause) in [
        ("OOOOO\nOOXOO\nOOXOO\nOOOOO", "not clear which symbol is live"),
        ("#   #\n# # #\n", "spacing or dead cells"),
        ("-X\n--X\nXXX\n", "line 1, column 1: this line may be a row"),
        (" #\n  #\n###\n", "line 1, column 2: this line may be a row"),
        (".#.\n..#\n##\n", "line 3, column 1: this row has 2 cells"),
        ("grid = [\"###\",\n\"..#\",\n\".#.\"]", "line 1, column 1: this line may be a row"),
        ("-X?-\n--X-\nXXX-\n", "line 1, column 1: this line may be a row"),
        ("-X--\n--X-\nXX?-\n", "line 3, column 1: this line may be a row"),
        (",NaN,,\n,,1,\n1,1,1,\n", "line 1, column 1"),
        ("! dblife\n3000000000O\n", "too long"),
    ] {
        assert_refused(text, cause);
    }
    assert!(open("  ██    \n    ██  \n██████  \n").notices[0].contains("pairs"));
}

#[test]
fn a_file_of_many_boards_says_so() {
    for board in [".#.\n.#.\n.#.\n", ".O.\n.O.\n.O.\n", "0 1 0\n0 1 0\n0 1 0\n"] {
        assert_refused([board; 3].join("\n"), "holds 3 boards of 3 rows");
        assert_refused([board; 2].join("# the next generation\n"), "holds 2 boards");
        assert_refused([board; 2].join("Generation 2\n"), "another board");
    }
    assert_eq!(cells_of(&open("OO\nOO\n\nOO\nOO\n")).len(), 8);
    for second in ["!Name: Another\nOO\nOO", "x = 2, y = 2\n2o$2o!"] {
        let pattern = open(format!("!Name: Glider\n.O\n..O\nOOO\n{second}"));
        assert!(cells_of(&pattern) == GLIDER && pattern.unread.unwrap().contains("another pattern"), "{second}");
    }
    assert!(open("bo$2bo$3o!\n2o$2o!").unread.unwrap().contains("another pattern"));
}

#[test]
fn a_header_row_and_an_index_column_are_no_cells() {
    for text in [
        ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1",
        "0,1,2\n0,1,0\n0,0,1\n1,1,1",
        "0,0,1,0\n1,0,0,1\n2,1,1,1",
        "Unnamed: 0,0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1",
        "   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0 1 0\n\"2\" 0 0 1\n\"3\" 1 1 1",
        ";A;B;C\n1;0;1;0\n2;0;0;1\n3;1;1;1",
        "3 3\n010\n001\n111",
        "0,0\t1,0\t0,0\n0,0\t0,0\t1,0\n1,0\t1,0\t1,0",
        "\"0,0\",\"1,0\",\"0,0\"\n\"0,0\",\"0,0\",\"1,0\"\n\"1,0\",\"1,0\",\"1,0\"",
        ";0;1;2\n0;0,0;1,0;0,0\n1;0,0;0,0;1,0\n2;1,0;1,0;1,0",
    ] {
        assert_glider(text);
    }
    let states = open("0,1,2\n2,1,0");
    assert!(cells_of(&states).len() == 4 && states.notices[0].contains("header"), "{:?}", states.notices);
    assert_eq!(cells_of(&open("My glider\n0 1 0\n1 1 1")).len(), 4);
    assert_refused("id,delta,start_0,start_1,start_2,start_3\n1,1,0,1,1,0\n2,3,1,1,0,0", "each row may be a board");
    assert_refused("x,y\n1,0\n0,1", "coordinates");
}

#[test]
fn an_array_of_0_and_255_is_a_mask_unless_the_rule_has_that_state() {
    let pattern = open("0 255 0\n0 0 255\n255 255 255");
    for (planes, state) in [(1, 1), (2, 1), (8, 255)] {
        let mut states = Vec::new();
        let collect = |_, band: &BitGrid| {
            states.extend(band.cells().map(|(_, _, state)| state));
            Ok::<(), ReadError>(())
        };
        pattern.stream(planes, collect).unwrap();
        assert_eq!(states, [state; 5]);
    }
    assert_eq!(open("0 255 1").highest_state_in(1), 255);
}

/// Generates a row's symbols for dead and live cells, and the separator between its cells.
fn spellings() -> impl Strategy<Value = ([char; 2], &'static str)> {
    let pairs = [['.', 'O'], ['.', '*'], ['.', '#'], ['-', 'X'], ['_', 'O'], ['0', '1'], ['-', '#'], ['□', '■']];
    (proptest::sample::select(pairs.to_vec()), proptest::sample::select(vec!["", "", "", " ", ","]))
}

proptest! {
    #![proptest_config(crate::testing::seeded(4000))]

    /// Some rows of a board are spelled in another way, cut short, or set apart by a blank line.
    #[test]
    fn a_line_that_could_be_a_row_is_read_or_reported(
        usual in spellings(),
        width in 3..8usize,
        rows in proptest::collection::vec(
            (any::<[bool; 8]>(), proptest::option::weighted(0.2, spellings()), 0..10usize, 0..10usize), 2..6),
        title in proptest::sample::select(vec!["", "A title\n", "! A comment\n", "# A comment\n\n"]),
    ) {
        let mut text = String::from(title);
        let mut population = 0;
        for (mut cells, unusual, cut, gap) in rows {
            let (symbols, separator) = unusual.unwrap_or(usual);
            let cells = &mut cells[..width - usize::from(cut == 0 && width > 3)];
            // A line of one symbol could be a divider instead of a row, so each row gets both symbols.
            cells[1] = !cells[0];
            population += cells.iter().filter(|&&is_live| is_live).count();
            let drawn: Vec<String> = cells.iter().map(|&is_live| symbols[usize::from(is_live)].to_string()).collect();
            text += &drawn.join(separator);
            text += if gap == 0 { "\n\n" } else { "\n" };
        }
        if let Ok(pattern) = Pattern::from_text(&text, LIMITS) {
            prop_assert!(pattern.unread.is_some() || cells_of(&pattern).len() == population, "\n{}", text);
        }
    }
}
