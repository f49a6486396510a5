//! Compares a tree with a plain list of its cells.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::life::summary::{BlockSummary, share};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Density, Point, Rect, Size, Soup};
use crate::testing::seeded;

type Cells = BTreeMap<Point, u8>;

#[derive(Clone, Debug)]
enum Change {
    Write(Rect, u64),
    Fill(Rect, u8),
    Crop(Rect),
    Collect,
}

fn rect() -> impl Strategy<Value = Rect> {
    (-300..300i64, -300..300i64, 1..150u32, 1..100u32)
        .prop_map(|(x, y, width, height)| Size::of(width, height).area().at(Point { x, y }))
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        3 => (rect(), any::<u64>()).prop_map(|(rect, seed)| Change::Write(rect, seed)),
        3 => (rect(), 0..4u8).prop_map(|(rect, state)| Change::Fill(rect, state)),
        1 => rect().prop_map(|rect| Change::Crop(rect.grown(150))),
        1 => Just(Change::Collect),
    ]
}

fn points(rect: Rect) -> impl Iterator<Item = Point> {
    (rect.top..rect.bottom).flat_map(move |y| (rect.left..rect.right).map(move |x| Point { x, y }))
}

fn cells_of(grid: &BitGrid, corner: Point) -> Cells {
    grid.cells().map(|(x, y, state)| (corner + Point { x: x.into(), y: y.into() }, state)).collect()
}

fn apply(changes: &[Change], place: Point) -> (Quadtree, Cells) {
    let mut quadtree = Quadtree::new(2);
    let mut cells = Cells::new();
    for change in changes {
        let Quadtree { store, root } = &mut quadtree;
        match *change {
            Change::Write(rect, seed) => {
                let rect = rect.moved(place);
                let soup = Soup::new(seed, Density::new(0.1).unwrap());
                let grid = soup.band(rect, rect, 2);
                *root = write(store, *root, rect.corner(), &grid);
                cells.retain(|&cell, _| !rect.contains(Rect::of_cell(cell)));
                cells.extend(cells_of(&grid, rect.corner()));
            }
            Change::Fill(rect, state) => {
                *root = fill(store, *root, rect.moved(place), state);
                cells.extend(points(rect.moved(place)).map(|cell| (cell, state)));
                cells.retain(|_, state| *state != 0);
            }
            Change::Crop(rect) => {
                *root = crop(store, *root, rect.moved(place));
                cells.retain(|&cell, _| rect.moved(place).contains(Rect::of_cell(cell)));
            }
            Change::Collect => assert_eq!(quadtree.keep_within(0), Err(OutOfMemory(0))),
        }
    }
    (quadtree, cells)
}

fn place() -> impl Strategy<Value = Point> {
    let far = Point::LIMIT - 1000;
    proptest::sample::select(vec![Point::default(), Point { x: 1 << 40, y: -77 }, Point { x: -far, y: far }])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_tree_holds_what_was_put_in_it(changes in prop::collection::vec(change(), 1..8), place in place()) {
        let (quadtree, cells) = apply(&changes, place);
let tree = quadtree.tree();
        let bounds = cells.keys().copied().map(Rect::of_cell).reduce(Rect::union);
        assert_eq!(bounding_box(tree), bounds);
        assert_eq!(Counter::default().occupied(tree.store, tree.root.node), cells.len() as u128);
        assert!(occupied_runs(tree).flat_map(|run| cells_of(&read(tree, run), run.corner())).collect::<Cells>() == cells);
        if let Some(bounds) = bounds {
            let grid = read(tree, bounds);
            assert!(cells_of(&grid, bounds.corner()) == cells);
            assert_eq!(digest(tree, bounds), Digest::of_grid(&grid));
        }
    }

    #[test]
    fn the_same_cells_are_the_same_node_however_they_were_added(changes in prop::collection::vec(change(), 1..5), place in place()) {
        let (mut quadtree, cells) = apply(&changes, place);
        let edited = std::mem::replace(&mut quadtree.root, Root::EMPTY);
        let mut builder = TreeBuilder::new(&mut quadtree, u64::MAX);
        let mut rows: Vec<(Point, u8)> = cells.into_iter().collect();
        rows.sort_by_key(|(cell, _)| cell.y);
        rows.into_iter().try_for_each(|(cell, state)| builder.add_run(cell, 1, state)).unwrap();
        builder.finish().unwrap();
        assert_eq!(quadtree.root.shrunk(&mut quadtree.store), edited);
    }

    #[test]
    fn a_summary_has_the_exact_share_of_each_block(changes in prop::collection::vec(change(), 1..5), view in rect(), level in 1..12u32) {
        let (mut quadtree, cells) = apply(&changes, Point::default());
        let grid = BlockGrid { rect: Root::aligned(view, level), level };
        let across = grid.rect.width() >> level;
        let mut counts = vec![0; (across * (grid.rect.height() >> level)) as usize];
        for cell in cells.keys().filter(|&&cell| grid.rect.contains(Rect::of_cell(cell))) {
            let Point { x, y } = *cell - grid.rect.corner();
            counts[((y >> level) * across as i64 + (x >> level)) as usize] += 1;
        }
        let expected = counts.into_iter().map(|count| BlockSummary { occupied: share(count, level), active: share(count, level) });
        let found = summarise(&mut quadtree.store, &mut Counter::default(), [quadtree.root, Root::EMPTY], grid);
        assert!(found.into_iter().eq(expected));
    }
}

#[test]
fn a_vast_rectangle_takes_few_nodes_and_is_counted_exactly() {
    let mut store = Store::new(1);
    let rect = Rect { left: -12_345, top: 7, right: 1 << 60, bottom: 3 << 50 };
    let root = fill(&mut store, Root::EMPTY, rect, 1);
    assert_eq!(Counter::default().occupied(&store, root.node), u128::from(rect.width()) * u128::from(rect.height()));
    assert_eq!(bounding_box(Tree { store: &store, root }), Some(rect));
    assert!(store.bytes() < 100_000);
}
