use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;
use crate::engine::{Backend, MemoryLimits};
use crate::life::summary::{FULL_FRACTION, MAX_BLOCK_LEVEL};
use crate::life::{BitGrid, Density, Edges, Point, Rect, Size, Topology};
use crate::pattern::{Limits, Pattern};
use crate::support::threads::Threads;
use crate::testing::{gpu_unless_skipped, seeded};
use crate::world::WorldRequest;

fn build(request: WorldRequest, backend: &Backend) -> Simulation {
    Simulation::new(&request.resolve(backend).unwrap().0, backend).unwrap()
}

fn request_for(pattern: Pattern) -> WorldRequest {
    WorldRequest { pattern: Some((Arc::new(pattern), "test".into())), ..Default::default() }
}

fn from_text(text: &str, backend: &Backend) -> Simulation {
    build(request_for(Pattern::from_text(text, Limits { memory: 1 << 20, cells: u64::MAX }).unwrap()), backend)
}

fn picture(simulation: &mut Simulation) -> Option<(Point, BitGrid)> {
    simulation.population().unwrap().bounds.map(|bounds| (bounds.corner(), simulation.read(bounds).unwrap()))
}

#[test]
fn the_open_plane_gives_what_a_grid_too_large_to_matter_gives() {
    let rules = proptest::sample::select(&["B3/S23", "B2/S", "B1/S1", "/2/3", "B03/S23", "W110"][..]);
    let mut backends = vec![Backend::cpu(Threads::start(None).unwrap())];
    backends.extend(gpu_unless_skipped().map(Backend::gpu));
    let outcome =
        TestRunner::new(seeded(12)).run(&(rules, any::<u64>(), 1..40u32, 0..220u64), |(rule, seed, side, goal)| {
            let size = Some(Size::square(side));
            let rule = Some(rule.parse().unwrap());
            let request = WorldRequest { size, rule, seed: Some(seed), edges: Some(Edges::Open), ..Default::default() };
            let mut roomy = build(request.clone(), &backends[0]);
            roomy.set_topology(Topology::centred(Edges::Dead, Size::square(500))).unwrap();
            roomy.run_to(goal).unwrap();
            for backend in &backends {
                let mut open = build(request.clone(), backend);
                open.run_to(goal).unwrap();
                assert!(picture(&mut open) == picture(&mut roomy), "{}", backend.engine());
            }
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn the_grid_follows_a_ship_and_shrinks_when_a_pattern_does() {
    let mut simulation = from_text(
        "#CXRLE Pos=-9000000000,5\nx = 3, y = 3\nbo3000bo$2bo$3o!",
        &Backend::cpu(Threads::start(None).unwrap()),
    );
    simulation.run_to(4000).unwrap();
    assert_eq!(simulation.population().unwrap().bounds.unwrap().corner(), Point { x: -8_999_999_000, y: 1005 });
    assert!(simulation.extent().width() < 300);
}

#[test]
fn a_pattern_without_room_stops_at_its_last_exact_generation() {
    let text = "x = 2, y = 2, rule = B1/S012345678\no!";
    let backend = Backend::cpu(Threads::start(None).unwrap());
    let mut roomy = from_text(text, &backend);
    let backend = backend.with_memory(MemoryLimits::of_free(20_000));
    let mut cramped = from_text(text, &backend);
    let error = cramped.run_to(1000).unwrap_err();
    // 255 rows of 4 words, twice, are the last that fit.
    assert!(matches!(error, SimulationError::CannotGrow { generation: 127, .. }), "{error}");
    roomy.run_to(127).unwrap();
    assert!(picture(&mut cramped) == picture(&mut roomy));
}

#[test]
fn a_ship_stops_at_the_end_of_the_coordinates() {
    let text = format!("#CXRLE Pos={},0\nx = 3, y = 3\nbo$2bo$3o!", Point::LIMIT - 300);
    let mut simulation = from_text(&text, &Backend::cpu(Threads::start(None).unwrap()));
    assert!(simulation.run_to(9999).unwrap_err().to_string().contains("coordinates are limited"));
    assert_eq!(simulation.population().unwrap().count, 5);
}

#[test]
fn edits_go_round_a_torus() {
    let mut simulation =
        from_text("x = 0, y = 0, rule = B3/S23:T10,10\n!", &Backend::cpu(Threads::start(None).unwrap()));
    let mut stamp = BitGrid::new(Size::square(2), 1);
    stamp.set_state(1, 1, 1);
    simulation.write(Point { x: 104, y: -16 }, &stamp).unwrap();
    assert_eq!(simulation.population().unwrap().bounds, Some(Rect::of_cell(Point { x: -5, y: -5 })));
    assert_eq!(simulation.read(stamp.size().area().at(Point { x: 4, y: 4 })).unwrap(), stamp);
}

#[test]
fn blocks_larger_than_an_engines_hold_the_same_cells() {
    let size = Some(Size::of(5 << MAX_BLOCK_LEVEL, 1 << MAX_BLOCK_LEVEL));
    let request = WorldRequest { size, density: Density::new(1.0).ok(), ..Default::default() };
    let mut full = build(request, &Backend::cpu(Threads::start(None).unwrap()));
    let mut shares = |level: u32| {
        let layout = full.plan_summary(full.extent(), MAX_BLOCK_LEVEL + level).unwrap();
        let blocks = full.summarise(layout).unwrap().blocks.into_host().unwrap();
        blocks.iter().map(|block| f64::from(block.occupied) / f64::from(FULL_FRACTION)).collect::<Vec<_>>()
    };
    assert_eq!([shares(0), shares(1), shares(3)], [vec![1.0; 5], vec![0.5, 0.5, 0.25], vec![5.0 / 64.0]]);
}
