use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;
use crate::life::{BitGrid, Size};
use crate::pattern::{Limits, Pattern};
use crate::testing::{gpu, seeded};

fn build(request: WorldRequest, backend: &Backend) -> Universe {
    Universe::new(&request.resolve(backend).unwrap().0, backend).unwrap()
}

fn request_for(pattern: Pattern) -> WorldRequest {
    WorldRequest { pattern: Some((Arc::new(pattern), "test".into())), ..Default::default() }
}

fn from_text(text: &str, backend: &Backend) -> Universe {
    build(request_for(Pattern::from_text(text, Limits { memory: 1 << 20, cells: u64::MAX }).unwrap()), backend)
}

fn run_to(universe: &mut Universe, goal: u64) -> Result<(), UniverseError> {
    while universe.generation() < goal {
        universe.advance(goal, Duration::from_millis(20))?;
    }
    Ok(())
}

fn picture(universe: &mut Universe) -> Option<(Point, BitGrid)> {
    universe.population().unwrap().bounds.map(|bounds| (bounds.corner(), universe.read(bounds).unwrap()))
}

#[test]
fn the_open_plane_gives_what_a_grid_too_large_to_matter_gives() {
    let rules = proptest::sample::select(&["B3/S23", "B2/S", "B1/S1", "/2/3", "B03/S23", "W110"][..]);
    let backends = [Backend::gpu(gpu()), Backend::cpu(None).unwrap()];
    let outcome =
        TestRunner::new(seeded(12)).run(&(rules, any::<u64>(), 1..40u32, 0..220u64), |(rule, seed, side, goal)| {
            let (size, rule) = (Some(Size::square(side)), Some(rule.parse().unwrap()));
            let request = WorldRequest { size, rule, seed: Some(seed), edges: Some(Edges::Open), ..Default::default() };
            let mut roomy = build(request.clone(), &backends[1]);
            roomy.set_board(Size::square(500), Edges::Dead).unwrap();
            run_to(&mut roomy, goal).unwrap();
            for backend in &backends {
                let mut open = build(request.clone(), backend);
                run_to(&mut open, goal).unwrap();
                assert!(picture(&mut open) == picture(&mut roomy), "{}", backend.kind());
            }
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn the_grid_follows_a_ship_and_shrinks_when_a_pattern_does() {
    let mut universe =
        from_text("#CXRLE Pos=-9000000000,5\nx = 3, y = 3\nbo3000bo$2bo$3o!", &Backend::cpu(None).unwrap());
    run_to(&mut universe, 4000).unwrap();
    assert_eq!(universe.population().unwrap().bounds.unwrap().corner(), Point { x: -8_999_999_000, y: 1005 });
    assert!(universe.extent().width() < 300);
}

#[test]
fn a_pattern_without_room_stops_at_its_last_exact_generation() {
    let text = "x = 2, y = 2, rule = B1/S012345678\no!";
    let mut backend = Backend::cpu(None).unwrap();
    let mut roomy = from_text(text, &backend);
    backend.budget = 20_000;
    let mut cramped = from_text(text, &backend);
    let error = run_to(&mut cramped, 1000).unwrap_err();
    // 255 rows of 4 words, twice, are the last that fit.
    assert!(matches!(error, UniverseError::NoRoom { generation: 127, .. }), "{error}");
    run_to(&mut roomy, 127).unwrap();
    assert!(picture(&mut cramped) == picture(&mut roomy));
}

#[test]
fn a_ship_stops_at_the_end_of_the_coordinates() {
    let text = format!("#CXRLE Pos={},0\nx = 3, y = 3\nbo$2bo$3o!", Point::LIMIT - 300);
    let mut universe = from_text(&text, &Backend::cpu(None).unwrap());
    assert!(run_to(&mut universe, 9999).unwrap_err().to_string().contains("coordinates are limited"));
    assert_eq!(universe.population().unwrap().count, 5);
}

#[test]
fn edits_go_round_a_torus() {
    let mut universe = from_text("x = 0, y = 0, rule = B3/S23:T10,10\n!", &Backend::cpu(None).unwrap());
    let mut stamp = BitGrid::new(Size::square(2), 1);
    stamp.set_state(1, 1, 1);
    universe.write(Point { x: 104, y: -16 }, &stamp).unwrap();
    assert_eq!(universe.population().unwrap().bounds, Some(Rect::of_cell(Point { x: -5, y: -5 })));
    assert_eq!(universe.read(stamp.size().area().at(Point { x: 4, y: 4 })).unwrap(), stamp);
}
