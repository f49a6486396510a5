//! Tests each writer against its reader, on seeded random patterns.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Generates runs of cells near a random corner, which may be near the origin, far from it, or at the edge of the
/// world.
fn cells(highest_state: u8) -> impl Strategy<Value = Vec<Cell>> {
    let place = || prop_oneof![-200..200_i64, Just(-Point::LIMIT), Just(Point::LIMIT - 2000), -1_i64 << 40..1 << 40];
    let length = prop_oneof![8 => 1..4_i64, 2 => 1..140_i64, 1 => 990..1100_i64];
    (place(), place(), vec((0..200_i64, 0..40_i64, length, 1..=highest_state), 0..60)).prop_map(|(left, top, runs)| {
        let in_run = |(x, y, length, state): (i64, i64, i64, u8)| (x..x + length).map(move |x| ((y, x), state));
        let by_row: BTreeMap<(i64, i64), u8> = runs.into_iter().flat_map(in_run).collect();
        by_row.into_iter().map(|((y, x), state)| (left + x, top + y, state)).collect()
    })
}

/// Generates notes, some of which begin with words that would have another meaning at the start of a line.
fn notes() -> impl Strategy<Value = Notes> {
    let words = || "(#CXRLE Pos=1,1|x = 1, y = 1|Name: |Author: |#R|```|3o!|OO|)[ a-zé!#$]{0,12}[a-z]";
    let comment = prop_oneof![words(), words().prop_map(|words| format!("  {words}")), Just(String::new())];
    let title = || proptest::option::of(words().prop_map(|words| words.trim().to_owned()));
    (title(), title(), vec(comment, 0..4)).prop_map(|(name, author, comments)| Notes { name, author, comments })
}

fn patterns(rules: &'static [&'static str]) -> impl Strategy<Value = (Header, Vec<Cell>)> {
    (proptest::sample::select(rules), any::<u64>(), notes()).prop_flat_map(|(rule, generation, notes)| {
        let header = Header { generation, notes, ..header(rule) };
        let states = header.rule.as_ref().unwrap().rule.states();
        (Just(header), cells((states - 1) as u8))
    })
}

const RULES: &[&str] = &["B3/S23", "B2-a/S12:T300,7", "W110:P9,9", "/2/3", "345/2/7:T50,50", "2/13/21", "2/13/256"];

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1103), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rle_macrocell_and_snapshots_keep_everything(
        (header, cells) in patterns(RULES),
        format in prop_oneof![Just(Format::Rle), Just(Format::Macrocell), Just(Format::Snapshot)],
        gzip: bool,
        bytes_a_read in 1..100_usize,
    ) {
        let (bytes, notices) = written(Encoding { format, gzip }, &header, &cells);
        let pattern = Pattern::from_reader(Trickle(&bytes, bytes_a_read), LIMITS, &RuleFinder::default()).unwrap();
        prop_assert_eq!(cells_of(&pattern), cells);
        prop_assert_eq!(pattern.header, header);
        prop_assert_eq!([notices, pattern.notices].concat(), [""; 0]);
    }

    #[test]
    fn a_dense_soup_comes_back_in_every_number_of_planes(
        planes in 1..=8_u32,
        width in 1..300_i64,
        states in vec(any::<u8>(), 0..2000),
        format in prop_oneof![Just(Format::Rle), Just(Format::Macrocell), Just(Format::Snapshot)],
    ) {
        let cells = (0..).zip(states).map(|(index, state)| (index % width, index / width, state >> (8 - planes)));
        let cells: Vec<Cell> = cells.filter(|cell| cell.2 != 0).collect();
        let header = header(&format!("23/3/{}", 1 << planes));
        prop_assert_eq!(cells_of(&open(written(plain(format), &header, &cells).0)), cells);
    }

    #[test]
    fn plaintext_keeps_the_cells_and_the_notes((header, cells) in patterns(&RULES[..3]), gzip: bool) {
        let pattern = open(written(Encoding { format: Format::Plaintext, gzip }, &header, &cells).0);
        let corner = bounds_of(&cells).map(Rect::corner).unwrap_or_default();
        let moved: Vec<Cell> = cells.iter().map(|&(x, y, state)| (x - corner.x, y - corner.y, state)).collect();
        prop_assert_eq!(cells_of(&pattern), moved);
        prop_assert_eq!(pattern.header, Header { rule: None, generation: 0, ..header });
    }
}

#[test]
fn a_pattern_of_many_bands_comes_back_whole() {
    let cells: Vec<Cell> = (0..400).map(|y| (y * 7919 % 300_000 - 5, y - 3, 1)).collect();
    for format in [Format::Rle, Format::Macrocell] {
        assert_eq!(cells_of(&open(written(plain(format), &header("B3/S23"), &cells).0)), cells, "{format:?}");
    }
}

#[test]
fn long_runs_of_dead_cells_are_not_taken_for_a_gzip_bomb() {
    let far = limits::MAX_BYTES_WITHOUT_CELLS as i64 + (1 << 20);
    for cells in [[(far, 0, 1), (0, 1, 1)], [(0, 0, 1), (0, far / 2, 1)]] {
        assert_eq!(cells_of(&open(written(plain(Format::Plaintext), &header("B3/S23"), &cells).0)), cells);
    }
}
