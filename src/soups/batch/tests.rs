//! Batches against a plain loop over the rule's table, and against worlds that are settled one at a time.

use proptest::prelude::*;

use super::*;
use crate::life::{Edges, Rule, Size, threefry};
use crate::support::threads::Threads;
use crate::testing::{seeded, simd_levels};
use crate::world::progress::Reporter;

fn random_boards(bytes: usize, seed: u64) -> Vec<u8> {
    (0..bytes as u32).map(|index| u8::from(threefry(seed, [index, 0]) % 5 < 2)).collect()
}

fn plan(size: Size, edges: Edges, rule: &str) -> BatchPlan {
    BatchPlan::new(Grid { size, edges, rule: rule.parse().unwrap() }, &Backend::cpu(Threads::start(Some(2)).unwrap()))
}

fn plain_step(board: &[u8], grid: &Grid) -> Vec<u8> {
    let [width, height] = [grid.size.width(), grid.size.height()].map(i64::from);
    let table = Rule::block_table(&grid.rule).unwrap();
    let cell = |x: i64, y: i64| {
        let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
        usize::from(
            (is_inside || grid.wraps()) && board[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] == 1,
        )
    };
    let block = |x: i64, y: i64| (0..9).fold(0, |block, index| block << 1 | cell(x + index % 3 - 1, y + index / 3 - 1));
    (0..width * height).map(|index| u8::from(table[block(index % width, index / width)])).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_kind_of_group_steps_as_the_rules_table_says(
        width in 1..40u32,
        height in 1..9u32,
        edges in prop::sample::select(vec![Edges::Wrap, Edges::Dead]),
        rule in prop::sample::select(vec!["B3/S23", "B3/S23", "B36/S125", "B2-a/S12", "B2/S34H", "B03/S23", "B0123478/S01234678", "B/S"]),
        count in prop::sample::select(vec![1, 11, 530]),
        every in prop::sample::select(vec![1, 7]),
        seed: u64,
    ) {
        let mut plan = plan(Size::of(width, height), edges, rule);
        let boards = random_boards(count * plan.board_bytes(), seed);
        let mut expected = Vec::new();
        for board in boards.chunks(plan.board_bytes()) {
            let generations = std::iter::successors(Some(board.to_vec()), |board| Some(plain_step(board, &plan.grid)));
            expected.extend(generations.step_by(every).take(3).flatten());
        }
        for level in simd_levels() {
            plan.kernel = plan.kernel.map(|kernel| kernel.with_level(level));
            let mut frames = vec![9; expected.len()];
            plan.step(&boards, Frames { first: 0, every: every as u64, count: 3 }, &mut frames, &mut Reporter::silent()).unwrap();
            prop_assert!(frames == expected, "{:?}", level);
        }
    }
}

#[test]
fn lifespans_are_those_of_the_worlds_alone_also_with_ships_and_at_the_cap() {
    for (size, edges, rule, count, cap) in [
        (Size::of(12, 12), Edges::Wrap, "B3/S23", 700, 90),
        (Size::of(33, 20), Edges::Dead, "B3/S23", 30, 200_000),
        (Size::of(3, 5), Edges::Wrap, "B3/S23", 60, 200_000),
        (Size::of(16, 16), Edges::Wrap, "B3678/S34678", 40, 200_000),
    ] {
        let grouped = plan(size, edges, rule);
        let boards = random_boards(count * grouped.board_bytes(), 1);
        let alone = BatchPlan { kernel: None, ..grouped.clone() };
        let lifespans = grouped.lifespans(&boards, cap, &mut Reporter::silent()).unwrap();
        assert_eq!(lifespans, alone.lifespans(&boards, cap, &mut Reporter::silent()).unwrap(), "{size}");
        assert_eq!(lifespans.contains(&None), cap == 90);
    }
}

#[test]
fn boards_on_the_engines_give_the_same_frames_and_a_bad_state_is_refused_on_both_paths() {
    let grouped = plan(Size::of(70, 9), Edges::Dead, "B36/S23");
    let alone = BatchPlan { kernel: None, ..grouped.clone() };
    let mut boards = random_boards(5 * grouped.board_bytes(), 2);
    let frames_of = |plan: &BatchPlan, boards: &[u8]| {
        let mut frames = vec![9; 2 * boards.len()];
        plan.step(boards, Frames { first: 3, every: 50, count: 2 }, &mut frames, &mut Reporter::silent())
            .map(|()| frames)
    };
    assert!(frames_of(&grouped, &boards).unwrap() == frames_of(&alone, &boards).unwrap());
    boards[2000] = 2;
    for plan in [grouped, alone] {
        assert!(matches!(frames_of(&plan, &boards), Err(BatchError::BadState)));
        assert!(matches!(plan.lifespans(&boards, 9, &mut Reporter::silent()), Err(BatchError::BadState)));
    }
}
