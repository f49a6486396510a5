use std::time::Duration;

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;
use crate::engine::{Backend, Grid};
use crate::hashlife::quadtree;
use crate::life::rule_table::random::{RandomTable, random_states};
use crate::life::{Area, BitGrid, Density, Edges, Point, Rect, Rule, Size, Soup};
use crate::testing::{seeded, simd_levels};

const ROOMY: TreeMemory = TreeMemory { usual: 1 << 30, max: 1 << 30 };

fn start(rule: &Rule, cells: &BitGrid, corner: Point, memory: TreeMemory, simd: Level) -> HashLife {
    let mut life = HashLife::new(rule.clone(), memory, simd);
    life.edit(|store, root| quadtree::write(store, root, corner, cells)).unwrap();
    life
}

fn soup(side: u32, planes: u32) -> BitGrid {
    let rect = Size::square(side).centred();
    Soup::new(5, Density::HALF).band(rect, rect, planes)
}

fn picture(life: &HashLife) -> (Rect, BitGrid) {
    let bounds = quadtree::bounding_box(life.tree()).unwrap();
    (bounds, quadtree::read(life.tree(), bounds))
}

#[test]
fn every_instruction_set_steps_a_block_as_the_reference_does() {
    let size = Size::square(160);
    let area = Area { x: 40, y: 40, width: 80, height: 80 };
    let rules = ["B3/S23", "B36/S23", "B3/S2-i34q", "345/2/4", "B03/S23", "B2/S34H"];
    for rule in rules.map(|rule| rule.parse::<Rule>().unwrap()) {
        let cells = soup(80, rule.planes());
        let mut reference = Backend::reference().create(Grid { size, edges: Edges::Dead, rule: rule.clone() }).unwrap();
        reference.write(area, &cells).unwrap();
        for goal in 1..=33 {
            reference.advance(goal, Duration::MAX).unwrap();
            for simd in simd_levels() {
                let mut life = start(&rule, &cells, area.corner(), ROOMY, simd);
                life.advance(goal, Duration::MAX).unwrap();
                let found = quadtree::read(life.tree(), size.area().at(Point::default()));
                assert!(found == reference.read(size.area()).unwrap(), "{rule} to {goal} with {simd:?}");
            }
        }
    }
}

#[test]
fn random_tables_give_the_references_cells() {
    let rules = prop_oneof![3 => RandomTable::any(), 1 => RandomTable::counting()].prop_map(|table| table.rule());
    let rules = rules.prop_filter("empty space stays empty", Rule::suits_hashlife);
    let outcome = TestRunner::new(seeded(40)).run(&(rules, any::<u64>(), 1..40u64), |(rule, seed, goal)| {
        let size = Size::square(130);
        let area = Area { x: 40, y: 40, width: 50, height: 50 };
        let cells = random_states(area.size(), &rule, seed);
        let mut life = start(&rule, &cells, area.corner(), ROOMY, Level::new());
        let mut reference = Backend::reference().create(Grid { size, edges: Edges::Dead, rule }).unwrap();
        reference.write(area, &cells).unwrap();
        reference.advance(goal, Duration::MAX).unwrap();
        life.advance(goal, Duration::MAX).unwrap();
        assert!(quadtree::read(life.tree(), size.area().at(Point::default())) == reference.read(size.area()).unwrap());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_step_that_is_paused_or_collected_gives_the_same_cells() {
    let rule = Rule::life();
    let cells = soup(200, 1);
    let mut whole = start(&rule, &cells, Point::default(), ROOMY, Level::new());
    whole.advance(3001, Duration::MAX).unwrap();
    for max in [ROOMY.max, 1 << 20, 150_000] {
        let mut life = start(&rule, &cells, Point::default(), TreeMemory { usual: max, max }, Level::new());
        let mut pauses = 0;
        // Without a budget the steps grow long, and a long step is what gets paused.
        life.advance(1024, Duration::MAX).unwrap();
        while life.generation() < 3001 {
            life.advance(3001, Duration::ZERO).unwrap();
            pauses += u32::from(life.pending_generations() > 0);
            assert!(life.bytes() <= max);
        }
        assert!(picture(&life) == picture(&whole), "{max}");
        assert!(pauses > 0 || max < ROOMY.max);
    }
}

#[test]
fn a_pattern_that_outgrows_the_memory_stops_at_an_exact_generation() {
    let rule = "B2/S".parse().unwrap();
    let cells = soup(16, 1);
    let mut cramped = start(&rule, &cells, Point::default(), TreeMemory { usual: 60_000, max: 60_000 }, Level::new());
    assert!(matches!(cramped.advance(100_000, Duration::MAX), Err(TreeLimit::Memory(_))));
    let mut roomy = start(&rule, &cells, Point::default(), ROOMY, Level::new());
    roomy.advance(cramped.generation(), Duration::MAX).unwrap();
    assert!(cramped.generation() > 100 && picture(&cramped) == picture(&roomy));
}

#[test]
fn a_glider_stops_with_its_front_on_the_last_coordinate() {
    let mut glider = BitGrid::new(Size::square(3), 1);
    for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
        glider.set_state(x, y, 1);
    }
    let mut life = start(&Rule::life(), &glider, Point::default(), ROOMY, Level::new());
    assert_eq!(life.advance(u64::MAX, Duration::MAX), Err(TreeLimit::Coordinates));
    assert_eq!(life.generation(), 4 * (Point::LIMIT as u64 - 2));
    assert!(picture(&life) == (glider.size().area().at(Point { x: Point::LIMIT - 2, y: Point::LIMIT - 2 }), glider));
}
