use std::collections::HashMap;
use std::sync::Arc;

use super::*;
use crate::engine::Backend;
use crate::life::{BitGrid, Point, Size};
use crate::pattern::{Limits, Pattern, Preset};
use crate::universe::WorldRequest;

pub(super) fn cpu() -> Backend {
    Backend::cpu(Some(1)).unwrap()
}

fn soup(size: &str, edges: Edges, seed: u64) -> World {
    let request = WorldRequest { size: size.parse().ok(), edges: Some(edges), seed: Some(seed), ..Default::default() };
    request.resolve(&cpu()).unwrap().0
}

/// `text` is a preset's name, or RLE.
fn pattern(text: &str) -> World {
    let read = || Pattern::from_text(text, Limits { memory: 1 << 20, cells: u64::MAX }).unwrap();
    let pattern = Arc::new(Preset::named(text).map_or_else(read, Pattern::from_preset));
    WorldRequest { pattern: Some((pattern, "test".into())), ..Default::default() }.resolve(&cpu()).unwrap().0
}

fn run_to(universe: &mut Universe, goal: u64) {
    universe.step_to(goal, &mut |_, _| true).unwrap();
}

fn settle_keeping(world: &World, cap: u64, kept_bytes_limit: u64) -> (Universe, Option<u64>) {
    let mut universe = Universe::new(world, &cpu()).unwrap();
    let mut settler = Settler { kept_bytes_limit, ..Settler::new(world, &universe, cap).unwrap() };
    loop {
        match settler.look(&mut universe, &mut |_, _| true).unwrap() {
            Verdict::RunTo(goal) => run_to(&mut universe, goal),
            Verdict::Settled(settled) => return (universe, Some(settled.generation)),
            Verdict::Capped { .. } | Verdict::Growing => return (universe, None),
        }
    }
}

pub(super) fn settle(world: &World, cap: u64) -> (Universe, Option<u64>) {
    settle_keeping(world, cap, MOST_KEPT_BYTES)
}

/// Checks all that can be seen of a universe against a plain run to the same generation.
#[track_caller]
fn assert_plain(universe: &mut Universe, world: &World) {
    let mut plain = Universe::new(world, &cpu()).unwrap();
    run_to(&mut plain, universe.generation());
    let [seen, expected] = [universe, &mut plain].map(|universe| {
        let population = universe.population().unwrap();
        let cells = population.bounds.map(|bounds| universe.read(bounds).unwrap());
        (
            population,
            universe.digest(universe.frame(population)).unwrap(),
            universe.request_active_cells().unwrap().wait().unwrap(),
            cells,
        )
    });
    assert!(seen == expected, "{:?}", world.arguments());
}

#[test]
fn a_bounded_world_settles_when_its_cycle_begins() {
    let boards =
        [("7", Edges::Wrap), ("24", Edges::Wrap), ("70x30", Edges::Wrap), ("9", Edges::Dead), ("40", Edges::Dead)];
    for world in boards.into_iter().flat_map(|(size, edges)| (0..12).map(move |seed| soup(size, edges, seed))) {
        let mut plain = Universe::new(&world, &cpu()).unwrap();
        let mut seen: HashMap<BitGrid, u64> = HashMap::new();
        let cycle_start = (0..).find_map(|generation| {
            run_to(&mut plain, generation);
            seen.insert(plain.read(plain.extent()).unwrap(), generation)
        });
        let (mut universe, settled_at) = settle(&world, 20_000);
        assert_eq!(settled_at, cycle_start, "{:?}", world.arguments());
        assert_plain(&mut universe, &world);
    }
}

#[test]
fn a_replay_finds_the_same_generation_as_kept_patches() {
    for world in [soup("100", Edges::Wrap, 1), soup("90", Edges::Dead, 2), pattern("r-pentomino"), pattern("diehard")] {
        let (mut replayed, settled_at) = settle_keeping(&world, 20_000, 0);
        assert_eq!((settled_at, replayed.generation()), (settle(&world, 20_000).1, settled_at.unwrap()));
        assert_plain(&mut replayed, &world);
    }
}

#[test]
fn late_answers_find_the_same_generation_as_a_replay() {
    for (edges, seed) in [(Edges::Wrap, 1), (Edges::Dead, 2), (Edges::Wrap, 3)] {
        let world = soup("1200x120", edges, seed);
        assert!(world.size.cells() >= LEAST_CELLS_FOR_LATE_ANSWERS);
        let (mut universe, settled_at) = settle(&world, 20_000);
        assert!(settled_at.is_some() && settled_at == settle_keeping(&world, 20_000, 0).1, "{seed}");
        assert_plain(&mut universe, &world);
    }
}

#[test]
fn the_cap_is_the_last_generation_tried() {
    assert_eq!(settle(&pattern("r-pentomino"), 1103).1, Some(1103));
    let (universe, settled_at) = settle(&pattern("r-pentomino"), 1102);
    assert_eq!((settled_at, universe.generation()), (None, 1102));
    assert_eq!(settle(&pattern("#CXRLE Gen=500\nx = 3, y = 3\n2o$o!"), 900).1, Some(501));
}

#[test]
fn escaped_ships_leave_the_grid_but_not_the_world() {
    let gun = pattern("gosper-gun");
    let (mut universe, settled_at) = settle(&gun, 4000);
    assert!(settled_at.is_none() && universe.extent().width() < 600 && universe.escaped.ships.len() > 80);
    assert_plain(&mut universe, &gun);
    run_to(&mut universe, 4100);
    assert_plain(&mut universe, &gun);

    let acorn = pattern("acorn");
    let (mut universe, settled_at) = settle(&acorn, 20_000);
    assert_eq!(settled_at, Some(5206));
    assert_plain(&mut universe, &acorn);
    // An edit may put something in a ship's way.
    universe.write(Point::default(), &BitGrid::new(Size::ONE, 1)).unwrap();
    assert!(universe.escaped.ships.is_empty());
}

#[test]
fn a_steady_population_does_not_hide_a_collision_to_come() {
    let head_on = pattern("x = 9, y = 9\nbo$2bo$3o400$403b3o$403bo$404bo!");
    let overtaking = pattern(
        "x = 9, y = 9\nb2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o400$2b3o$2bo2bo$2bo$2bo$3bobo!",
    );
    for world in [head_on, overtaking] {
        let (mut universe, settled_at) = settle(&world, 20_000);
        assert!(settled_at.is_some_and(|generation| generation > 790), "{settled_at:?}");
        assert_plain(&mut universe, &world);
    }
}

#[test]
fn an_escaped_ship_comes_back_when_something_may_reach_it() {
    // The glider flies north-east, into the path of a puffer that comes up from the south.
    let puffer = ["b3o11b3o", "o2bo10bo2bo", "3bo4b3o6bo", "3bo4bo2bo5bo", "2bo4bo8bo"].map(|row| format!("292b{row}"));
    let world = pattern(&format!("x = 9, y = 9\n3o$2bo$bo300${}!", puffer.join("$")));
    assert_eq!(settle(&world, 100).0.escaped.ships.len(), 1);
    let (mut universe, _) = settle(&world, 1500);
    assert!(universe.escaped.ships.is_empty());
    assert_plain(&mut universe, &world);
}

/// Settles a world as the command line would describe it, and counts the inspections that search anything.
fn searches_made(size: &str, rule: &str, seed: u64, cap: u64) -> (u64, usize) {
    let request =
        WorldRequest { size: size.parse().ok(), rule: rule.parse().ok(), seed: Some(seed), ..Default::default() };
    let world = request.resolve(&cpu()).unwrap().0;
    let mut universe = Universe::new(&world, &cpu()).unwrap();
    let (mut settler, mut searches) = (Settler::new(&world, &universe, cap).unwrap(), 0);
    loop {
        let mut has_searched = false;
        let mut watcher = |task, _| {
            has_searched |= task == Task::Inspecting;
            true
        };
        let verdict = settler.look(&mut universe, &mut watcher).unwrap();
        searches += usize::from(has_searched);
        match verdict {
            Verdict::RunTo(goal) => run_to(&mut universe, goal),
            _ => return (settler.latest().generation, searches),
        }
    }
}

#[test]
fn a_world_that_repeats_without_settling_is_seldom_searched_and_a_tiny_one_is_soon_done() {
    let (last_look, searches) = searches_made("200", "B3678/S34678", 29_749, 20_000);
    assert!(last_look == 20_000 && searches < 25, "{searches}");
    let last_looks = (1..=100).map(|seed| searches_made("4", "B3/S23", seed, 20_000).0);
    assert!(last_looks.max() < Some(1000));
}

#[test]
fn a_watcher_can_cancel_a_census() {
    let (mut universe, _) = settle(&pattern("pulsar"), 0);
    assert!(matches!(universe.census(None, &mut |task, _| task != Task::Counting), Err(UniverseError::Cancelled)));
}
