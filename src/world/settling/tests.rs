use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::onset::MAX_KEPT_BYTES;
use super::settler::MIN_CELLS_FOR_LATE_ANSWERS;
use super::*;
use crate::census::IsotropicRule;
use crate::engine::Backend;
use crate::life::{BitGrid, Edges, Point, Size};
use crate::pattern::{Limits, Pattern, Preset};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::objects::take_census;
use crate::world::progress::{Progress, Reporter, Stage};
use crate::world::simulation::Simulation;
use crate::world::{WorldRequest, WorldSpec};

pub(super) fn cpu() -> Backend {
    Backend::cpu(Threads::SINGLE)
}

fn soup(size: &str, edges: Edges, seed: u64) -> WorldSpec {
    let request = WorldRequest { size: size.parse().ok(), edges: Some(edges), seed: Some(seed), ..Default::default() };
    request.resolve(&cpu()).unwrap().0
}

/// `text` is a preset's name, or RLE.
fn pattern(text: &str) -> WorldSpec {
    let read = || Pattern::from_text(text, Limits { memory: 1 << 20, cells: u64::MAX }).unwrap();
    let pattern = Arc::new(Preset::named(text).map_or_else(read, Pattern::from_preset));
    WorldRequest { pattern: Some((pattern, "test".into())), ..Default::default() }.resolve(&cpu()).unwrap().0
}

fn settler_for(world: &WorldSpec, simulation: &Simulation, cap: u64) -> Settler {
    let rule = IsotropicRule::of_world(&world.rule, world.edges).unwrap();
    Settler::new(StartState::World(world.clone()), simulation, rule, cap, OnGrowth::RunToCap)
}

fn settle_keeping(world: &WorldSpec, cap: u64, kept_bytes_limit: u64) -> (Simulation, Option<Settled>) {
    let mut simulation = Simulation::new(world, &cpu()).unwrap();
    let mut settler = settler_for(world, &simulation, cap);
    settler.onset.max_bytes = kept_bytes_limit;
    loop {
        match settler.check(&mut simulation, &mut Reporter::silent()).unwrap() {
            Verdict::RunTo(goal) => simulation.run_to(goal).unwrap(),
            Verdict::Settled(settled) => return (simulation, Some(settled)),
            Verdict::Capped { .. } | Verdict::Growing => return (simulation, None),
        }
    }
}

pub(super) fn settle(world: &WorldSpec, cap: u64) -> (Simulation, Option<u64>) {
    let (simulation, settled) = settle_keeping(world, cap, MAX_KEPT_BYTES);
    (simulation, settled.map(|settled| settled.generation))
}

/// Checks all that can be seen of a simulation against a plain run to the same generation.
#[track_caller]
fn assert_plain(simulation: &mut Simulation, world: &WorldSpec) {
    let mut plain = Simulation::new(world, &cpu()).unwrap();
    plain.run_to(simulation.generation()).unwrap();
    let [seen, expected] = [simulation, &mut plain].map(|simulation| {
        let population = simulation.population().unwrap();
        let cells = population.bounds.map(|bounds| simulation.read(bounds).unwrap());
        (
            population,
            simulation.frame_digest(population).unwrap(),
            simulation.request_active_cells().unwrap().wait().unwrap(),
            cells,
        )
    });
    assert!(seen == expected, "{:?}", (world.size, world.edges, world.soup()));
}

#[test]
fn a_bounded_world_settles_when_its_cycle_begins() {
    let boards =
        [("7", Edges::Wrap), ("24", Edges::Wrap), ("70x30", Edges::Wrap), ("9", Edges::Dead), ("40", Edges::Dead)];
    for world in boards.into_iter().flat_map(|(size, edges)| (0..12).map(move |seed| soup(size, edges, seed))) {
        let mut plain = Simulation::new(&world, &cpu()).unwrap();
        let mut seen: HashMap<BitGrid, u64> = HashMap::new();
        let cycle_start = (0..).find_map(|generation| {
            plain.run_to(generation).unwrap();
            seen.insert(plain.read(plain.extent()).unwrap(), generation)
        });
        let (mut simulation, settled_at) = settle(&world, 20_000);
        assert_eq!(settled_at, cycle_start, "{:?}", (world.size, world.edges, world.soup()));
        assert_plain(&mut simulation, &world);
    }
}

#[test]
fn a_replay_finds_the_same_generation_as_kept_patches() {
    for world in [soup("100", Edges::Wrap, 1), soup("90", Edges::Dead, 2), pattern("r-pentomino"), pattern("diehard")] {
        let [(mut replayed, by_replay), (_, by_patches)] =
            [0, MAX_KEPT_BYTES].map(|bytes| settle_keeping(&world, 20_000, bytes));
        let [by_replay, by_patches] = [by_replay, by_patches].map(Option::unwrap);
        assert_eq!([by_replay.generation, replayed.generation()], [by_patches.generation; 2]);
        assert!(by_replay.work.cell_updates > 0.0 && by_replay.work.cell_updates == by_patches.work.cell_updates);
        assert_plain(&mut replayed, &world);
    }
}

#[test]
fn late_answers_find_the_same_generation_as_a_replay() {
    for (edges, seed) in [(Edges::Wrap, 1), (Edges::Dead, 2), (Edges::Wrap, 3)] {
        let world = soup("1200x120", edges, seed);
        assert!(world.size.cells() >= MIN_CELLS_FOR_LATE_ANSWERS);
        let (mut simulation, settled_at) = settle(&world, 20_000);
        assert_eq!(settled_at, Some(settle_keeping(&world, 20_000, 0).1.unwrap().generation), "{seed}");
        assert_plain(&mut simulation, &world);
    }
}

#[test]
fn the_cap_is_the_last_generation_tried() {
    assert_eq!(settle(&pattern("r-pentomino"), 1103).1, Some(1103));
    let (simulation, settled_at) = settle(&pattern("r-pentomino"), 1102);
    assert_eq!((settled_at, simulation.generation()), (None, 1102));
    assert_eq!(settle(&pattern("#CXRLE Gen=500\nx = 3, y = 3\n2o$o!"), 900).1, Some(501));
}

#[test]
fn escaped_ships_leave_the_grid_but_not_the_world() {
    let gun = pattern("gosper-gun");
    let (mut simulation, settled_at) = settle(&gun, 4000);
    assert!(settled_at.is_none() && simulation.extent().width() < 600 && simulation.escaped_ships().len() > 80);
    assert_plain(&mut simulation, &gun);
    simulation.run_to(4100).unwrap();
    assert_plain(&mut simulation, &gun);

    let acorn = pattern("acorn");
    let (mut simulation, settled_at) = settle(&acorn, 20_000);
    assert_eq!(settled_at, Some(5206));
    assert_plain(&mut simulation, &acorn);
    // An edit may put something in a ship's way.
    simulation.write(Point::default(), &BitGrid::new(Size::ONE, 1)).unwrap();
    assert!(simulation.escaped_ships().is_empty());
}

#[test]
fn a_steady_population_does_not_hide_a_collision_to_come() {
    let head_on = pattern("x = 9, y = 9\nbo$2bo$3o400$403b3o$403bo$404bo!");
    let overtaking = pattern(
        "x = 9, y = 9\nb2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o400$2b3o$2bo2bo$2bo$2bo$3bobo!",
    );
    for world in [head_on, overtaking] {
        let (mut simulation, settled_at) = settle(&world, 20_000);
        assert!(settled_at.is_some_and(|generation| generation > 790), "{settled_at:?}");
        assert_plain(&mut simulation, &world);
    }
}

#[test]
fn an_escaped_ship_comes_back_when_something_may_reach_it() {
    // The glider flies north-east, into the path of a puffer that comes up from the south.
    let puffer = ["b3o11b3o", "o2bo10bo2bo", "3bo4b3o6bo", "3bo4bo2bo5bo", "2bo4bo8bo"].map(|row| format!("292b{row}"));
    let world = pattern(&format!("x = 9, y = 9\n3o$2bo$bo300${}!", puffer.join("$")));
    assert_eq!(settle(&world, 100).0.escaped_ships().len(), 1);
    let (mut simulation, _) = settle(&world, 1500);
    assert!(simulation.escaped_ships().is_empty());
    assert_plain(&mut simulation, &world);
}

/// Settles a world as the command line would describe it, and counts the inspections that search anything.
fn searches_made(size: &str, rule: &str, seed: u64, cap: u64) -> (u64, usize) {
    let request =
        WorldRequest { size: size.parse().ok(), rule: rule.parse().ok(), seed: Some(seed), ..Default::default() };
    let world = request.resolve(&cpu()).unwrap().0;
    let mut simulation = Simulation::new(&world, &cpu()).unwrap();
    let mut settler = settler_for(&world, &simulation, cap);
    let mut searches = 0;
    loop {
        let mut has_searched = false;
        let on_progress = |progress: Progress| {
            has_searched |= progress.stage == Stage::Inspecting;
            ControlFlow::Continue(())
        };
        let verdict = settler.check(&mut simulation, &mut Reporter::new(on_progress)).unwrap();
        searches += usize::from(has_searched);
        match verdict {
            Verdict::RunTo(goal) => simulation.run_to(goal).unwrap(),
            _ => return (settler.latest().generation, searches),
        }
    }
}

#[test]
fn a_world_that_repeats_without_settling_is_seldom_searched_and_a_tiny_one_is_soon_done() {
    let (last_check, searches) = searches_made("200", "B3678/S34678", 29_749, 20_000);
    assert!(last_check == 20_000 && searches < 25, "{searches}");
    let last_checks = (1..=100).map(|seed| searches_made("4", "B3/S23", seed, 20_000).0);
    assert!(last_checks.max() < Some(1000));
}

#[test]
fn a_watcher_can_cancel_a_census() {
    let (mut simulation, _) = settle(&pattern("pulsar"), 0);
    assert!(matches!(
        take_census(
            &mut simulation,
            None,
            &mut Reporter::new(|progress| if progress.stage == Stage::Counting {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        ),
        Err(SimulationError::Cancelled)
    ));
}
