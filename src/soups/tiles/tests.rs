//! Compares runs in tiles with runs of the whole soup.

use std::ops::ControlFlow;

use proptest::prelude::*;

use super::agenda::Agenda;
use super::ledger::{Entry, TileResult};
use super::proof::{self, Fault};
use super::strips::THICK_STRIP;
use super::tiling::Tile;
use super::window::{Outcome, Window};
use super::*;
use crate::engine::{Backend, Grid, MemoryLimits, Skipping};
use crate::life::{BitGrid, Density, Edges, Point, Rect, Size, Soup, Symmetry};
use crate::soups::results_file::SavedResults;
use crate::support::shard::Shard;
use crate::support::threads::Threads;
use crate::testing::{gpu, seeded};
use crate::world::WorldSpec;
use crate::world::progress::{Notice, Reporter};
use crate::world::run::{DEFAULT_CAP, Run, Settlement};
use crate::world::settling::OnGrowth;

const SETTINGS: RunSettings = RunSettings { shard: Shard::WHOLE, cap: DEFAULT_CAP, skipping: Skipping::WhereItPays };

fn cpu() -> Backend {
    Backend::cpu(Threads::SINGLE)
}

fn soup(size: Size, edges: Edges, rule: &str, density: f64, seed: u64) -> WorldSpec {
    let grid = Grid { size, edges, rule: rule.parse().unwrap() };
    WorldSpec::of_soup(Soup::new(seed, Density::new(density).unwrap()), grid)
}

fn life(width: u32, height: u32, seed: u64) -> WorldSpec {
    soup(Size::of(width, height), Edges::Wrap, "B3/S23", 0.5, seed)
}

fn new_ledger(world: &WorldSpec, goal: Goal, side: u32, halo: u32) -> Ledger {
    let request = TilingRequest { side: Some(side), halo: Some(halo), max_window: 0 };
    Ledger::new(Tiling::choose(world.clone(), goal, request).unwrap())
}

fn run_on(ledger: &mut Ledger, backends: &[Backend]) -> Result<Totals, TileError> {
    run(ledger, &Crew::new(backends), SETTINGS, None, &mut Reporter::silent(), &mut |_| {})?;
    Ok(Totals::of(ledger)?.expect("every tile is proved"))
}

fn settle_whole(world: &WorldSpec) -> (Run, u64) {
    let mut run = Run::start(world, &cpu()).unwrap();
    let settlement = run.settle(DEFAULT_CAP, OnGrowth::RunToCap, &mut Reporter::silent(), None).unwrap();
    let Settlement::Settled { generation } = settlement else { panic!("the whole soup has not settled") };
    (run, generation)
}

#[track_caller]
fn assert_cells_match(totals: &Totals, whole: &mut Run) {
    whole.step_to(totals.generation, &mut Reporter::silent(), None).unwrap();
    let simulation = whole.simulation_mut();
    assert_eq!(u128::from(totals.population), simulation.population().unwrap().count);
    assert_eq!(totals.digest, simulation.digest(simulation.extent()).unwrap());
}

#[track_caller]
fn assert_census_matches(totals: &Totals, world: &WorldSpec) {
    let (mut whole, settled_at) = settle_whole(world);
    assert_eq!(totals.settled_at, Some(settled_at));
    let counts = |census: &crate::census::Census| -> Vec<(String, u64)> {
        census.kinds.iter().map(|kind| (kind.code.clone(), kind.count)).collect()
    };
    let census = totals.census.as_ref().unwrap();
    assert_eq!(counts(census), counts(&whole.census(&mut Reporter::silent()).unwrap()));

    assert_cells_match(totals, &mut whole);
    let at_generation = whole.census(&mut Reporter::silent()).unwrap();
    for (kind, wanted) in census.kinds.iter().zip(&at_generation.kinds) {
        assert_eq!((&kind.code, kind.cells, kind.places[0]), (&wanted.code, wanted.cells, wanted.places[0]));
    }
}

fn any_edges() -> impl Strategy<Value = Edges> {
    prop::sample::select(vec![Edges::Wrap, Edges::Dead])
}

/// Rules with densities at which their soups settle soon. They leave oscillators of many periods between them.
fn any_rule() -> impl Strategy<Value = (&'static str, f64)> {
    prop::sample::select(vec![
        ("B3/S23", 0.5),
        ("B3/S23", 0.12),
        ("B36/S23", 0.4),
        ("B3678/S34678", 0.3),
        ("B36/S125", 0.3),
        ("B2n3/S23-q", 0.4),
    ])
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_census_in_tiles_is_that_of_the_whole_soup(
        width in 300..1100u32,
        height in 300..600u32,
        edges in any_edges(),
        (rule, density) in any_rule(),
        seed: u64,
        side in 200..700u32,
        halo in 1..300u32,
    ) {
        let world = soup(Size::of(width, height), edges, rule, density, seed);
        assert_census_matches(&run_on(&mut new_ledger(&world, Goal::Census, side, halo), &[cpu()]).unwrap(), &world);
    }

    #[test]
    fn a_run_in_tiles_has_the_cells_of_the_whole_soup(
        width in 1..1200u32,
        height in 1..700u32,
        edges in any_edges(),
        rule in prop::sample::select(vec!["B3/S23", "B2/S", "B34/S34", "B3/S2-i34q"]),
        symmetry in prop::sample::select(Symmetry::ALL.to_vec()),
        seed: u64,
        side in 100..500u32,
        generations in 0..500u64,
    ) {
        let size = Size::of(if symmetry.needs_square() { height } else { width }, height);
        let grid = Grid { size, edges, rule: rule.parse().unwrap() };
        let world = WorldSpec::of_soup(Soup { symmetry, ..Soup::new(seed, Density::HALF) }, grid);
        let totals = run_on(&mut new_ledger(&world, Goal::Generation(generations), side, 1), &[cpu()]).unwrap();
        assert_eq!(totals.generation, generations);
        assert_cells_match(&totals, &mut Run::start(&world, &cpu()).unwrap());
    }
}

#[test]
fn tiles_that_disagree_are_rerun_and_split_where_a_wider_halo_does_not_fit() {
    let world = life(4000, 300, 1);
    let mut ledger = new_ledger(&world, Goal::Census, 2048, 160);
    // No window of more than 2432x300 cells fits.
    let backend = cpu().with_memory(MemoryLimits::fixed(2432 * 300 / 4));
    let totals = run_on(&mut ledger, &[backend]).unwrap();
    assert!(ledger.reruns > 0 && ledger.entries().count() > 2, "{} reruns", ledger.reruns);
    assert_census_matches(&totals, &world);
    assert_eq!(Totals::of(&Ledger::read(ledger.to_json().unwrap().as_bytes()).unwrap()).unwrap(), Some(totals));
}

#[test]
fn a_rule_that_defeats_every_halo_gives_no_result() {
    let world = soup(Size::square(1024), Edges::Wrap, "B2/S", 0.3, 1);
    let mut ledger = new_ledger(&world, Goal::Generation(1000), 256, 96);
    let outcome = run_on(&mut ledger, &[cpu().with_memory(MemoryLimits::fixed(704 * 704 / 4))]);
    assert!(matches!(outcome, Err(TileError::NoHaloFits { .. })), "{outcome:?}");
    assert_eq!(Totals::of(&ledger).unwrap(), None);
}

/// Runs one tile, after `edit` has had its way with the window at generation `when`.
fn run_edited(ledger: &Ledger, tile: Tile, when: u64, edit: impl Fn(&mut Run)) -> Outcome {
    let strips = proof::strips_of(ledger, tile);
    let mut window = Window::start(&ledger.tiling, tile, &strips, &cpu(), Skipping::WhereItPays).unwrap();
    window.step_to(when, &mut Reporter::silent()).unwrap();
    edit(&mut window.run);
    window.step_to_goal(DEFAULT_CAP, &mut Reporter::silent()).unwrap();
    window.describe(&mut Reporter::silent()).unwrap()
}

fn with_result(ledger: &Ledger, tile: Tile, outcome: Outcome) -> Ledger {
    let Outcome::Finished(result) = outcome else { panic!("the tile has no result") };
    let mut ledger = ledger.clone();
    ledger.replace(tile.rect, [Entry { tile, result: Some(result) }]);
    ledger
}

fn flip(run: &mut Run, cell: Point) {
    let mut cells = run.simulation_mut().request_cells(Rect::of_cell(cell)).unwrap().wait().unwrap();
    cells.set_state(0, 0, 1 - cells.state(0, 0));
    run.write(cell, &cells).unwrap();
}

#[test]
fn the_proof_catches_one_flipped_cell_even_if_it_dies_at_once() {
    for goal in [Goal::Generation(400), Goal::Census] {
        // The soup is empty, so that the flipped cell leaves no trace but in one sample.
        let world = soup(Size::square(2048), Edges::Wrap, "B3/S23", 0.0, 1);
        let mut ledger = new_ledger(&world, goal, 1024, 256);
        let totals = run_on(&mut ledger, &[cpu()]).unwrap();
        let tile = ledger.tiling.tile(0);
        assert!(proof::is_proved(&with_result(&ledger, tile, run_edited(&ledger, tile, 0, |_| {}))));

        let beyond_corner = Point { x: tile.rect.right + 95, y: tile.rect.top - 96 };
        let inside_border = Point { x: tile.rect.left, y: tile.rect.top + 500 };
        for cell in [beyond_corner, inside_border] {
            let strips = proof::strips_of(&ledger, tile);
            let mut window = Window::start(&ledger.tiling, tile, &strips, &cpu(), Skipping::Never).unwrap();
            // The window stops at the generation of a sample without taking it, and takes it when it goes on.
            window.run.step_to(96, &mut Reporter::silent(), None).unwrap();
            flip(&mut window.run, cell);
            window.step_to_goal(DEFAULT_CAP, &mut Reporter::silent()).unwrap();
            let mut spoilt = with_result(&ledger, tile, window.describe(&mut Reporter::silent()).unwrap());
            assert!(matches!(proof::find_fault(&spoilt, tile), Some(Fault::Disagrees(_))), "{cell:?}");
            assert_eq!(Totals::of(&spoilt).unwrap(), None);
            assert_eq!(run_on(&mut spoilt, &[cpu()]).unwrap(), totals);
        }
    }
}

fn cells_of(rle: &str) -> BitGrid {
    let pattern = crate::pattern::Pattern::from_text(rle, crate::world::reader_limits()).unwrap();
    let world = WorldSpec::open(pattern, &"B3/S23".parse().unwrap());
    let rect = world.size.area().at(world.origin);
    Run::start(&world, &cpu()).unwrap().simulation_mut().request_cells(rect).unwrap().wait().unwrap()
}

/// Takes the census of an empty torus of 2x2 tiles with these objects on it, in tiles and as a whole.
fn check_objects(objects: &[(Point, &BitGrid)]) -> Ledger {
    let world = soup(Size::of(2050, 2047), Edges::Wrap, "B3/S23", 0.0, 1);
    let add_objects = |run: &mut Run| {
        let window = run.simulation().extent();
        for &(corner, cells) in objects {
            let rect = cells.size().area().at(corner);
            for offset in world.topology().overlapping_copy_offsets(rect, window) {
                if window.contains(rect.moved(offset)) {
                    run.write(corner + offset, cells).unwrap();
                }
            }
        }
    };
    let mut ledger = new_ledger(&world, Goal::Census, 1056, 288);
    let mut agenda = Agenda::new(&mut ledger, Shard::WHOLE).unwrap();
    while let Some(tile) = agenda.next_tile() {
        agenda.start(tile);
        let outcome = run_edited(agenda.ledger, tile, 0, add_objects);
        agenda.record(tile, outcome).unwrap();
    }
    let totals = Totals::of(&ledger).unwrap().unwrap();

    let mut whole = Run::start(&world, &cpu()).unwrap();
    for &(corner, cells) in objects {
        whole.write(corner, cells).unwrap();
    }
    let mut census = whole.census(&mut Reporter::silent()).unwrap();
    for kind in &mut census.kinds {
        kind.places.truncate(1);
    }
    assert_eq!((totals.settled_at, totals.census.as_ref()), (Some(0), Some(&census)));
    assert_cells_match(&totals, &mut whole);
    ledger
}

/// The cell at which the four tiles of `check_objects` meet, and that at which its torus's seams cross.
const CORNERS: [Point; 2] = [Point { x: 31, y: 33 }, Point { x: 1025, y: 1024 }];

#[test]
fn objects_across_borders_and_corners_are_counted_once() {
    let pentadecathlon = cells_of("2bo4bo$2ob4ob2o$2bo4bo!");
    let traffic_light = cells_of("2b3o2$o5bo$o5bo$o5bo2$2b3o!");
    for offset in [Point { x: -4, y: -1 }, Point { x: -9, y: 1 }, Point { x: 0, y: -5 }, Point { x: 1, y: 0 }] {
        for [first, second] in [CORNERS, [CORNERS[1], CORNERS[0]]] {
            let ledger = check_objects(&[(first + offset, &pentadecathlon), (second + offset, &traffic_light)]);
            assert_eq!(ledger.reruns, 0);
        }
    }
}

#[test]
fn an_object_that_reaches_past_the_strips_gets_thicker_ones() {
    let row_of_blocks = cells_of(&format!("{0}${0}!", "2ob".repeat(70)));
    let ledger = check_objects(&[(CORNERS[0] + Point { x: -20, y: -1 }, &row_of_blocks)]);
    assert!(ledger.entries().any(|entry| entry.tile.strip_width == THICK_STRIP));
}

#[test]
fn an_oscillator_in_another_phase_is_caught_although_the_first_samples_agree() {
    let world = soup(Size::square(2048), Edges::Wrap, "B3/S23", 0.0, 1);
    let ledger = new_ledger(&world, Goal::Census, 1024, 256);
    let tile = ledger.tiling.tile(0);
    let pentadecathlon = cells_of("2bo4bo$2ob4ob2o$2bo4bo!");
    let result_from = |when: u64| -> Box<TileResult> {
        let place = Point { x: tile.rect.right + 20, y: tile.rect.top + 500 };
        let outcome = run_edited(&ledger, tile, when, |run| run.write(place, &pentadecathlon).unwrap());
        let Outcome::Finished(result) = outcome else { panic!("the tile has no result") };
        result
    };
    // All these windows settle before their first sample, so only what is extrapolated can tell them apart.
    assert_eq!(result_from(0).strips, result_from(30).strips);
    assert_ne!(result_from(0).strips, result_from(6).strips);
}

#[test]
fn what_cannot_be_proved_stops_with_its_cause() {
    let outcome_of = |world: WorldSpec| run_on(&mut new_ledger(&world, Goal::Census, 256, 160), &[cpu()]);
    let maze = outcome_of(soup(Size::square(600), Edges::Wrap, "B3/S12345", 0.3, 1));
    assert!(matches!(maze, Err(TileError::OversizedObject(_))), "{maze:?}");

    let has_ship = |world: &WorldSpec| {
        let census = settle_whole(world).0.census(&mut Reporter::silent()).unwrap();
        census.kinds.iter().any(|kind| kind.code.starts_with("xq"))
    };
    let mut thin_soups = (0..).map(|seed| soup(Size::square(400), Edges::Wrap, "B3/S23", 0.025, seed));
    let ship = outcome_of(thin_soups.find(has_ship).unwrap());
    assert!(matches!(ship, Err(TileError::EndlessShip)), "{ship:?}");
}

#[test]
fn two_gpus_and_the_cpu_share_the_tiles_and_the_gpu_that_fails_gives_its_tile_back() {
    let world = soup(Size::of(1024, 96), Edges::Wrap, "B3/S13", 0.3, 3);
    let mut on_cpu = new_ledger(&world, Goal::Census, 256, 160);
    let wanted = run_on(&mut on_cpu, &[cpu()]).unwrap();

    let gpus = [gpu(), gpu()];
    let backends = gpus.clone().map(Backend::gpu);
    let mut on_gpus = new_ledger(&world, Goal::Census, 256, 160);
    assert_eq!(run_on(&mut on_gpus, &backends).unwrap(), wanted);

    *gpus[0].refused_label.lock().unwrap() = "readback";
    let mut warnings = Vec::new();
    let mut reporter = Reporter::silent().with_notices(|notice| {
        if let Notice::Warning(text) = notice {
            warnings.push(text);
        }
    });
    let mut mixed = new_ledger(&world, Goal::Census, 256, 160);
    let crew = Crew::new(&[backends[0].clone(), cpu(), backends[1].clone()]);
    run(&mut mixed, &crew, SETTINGS, None, &mut reporter, &mut |_| {}).unwrap();
    drop(reporter);
    assert_eq!(Totals::of(&mixed).unwrap(), Some(wanted));
    assert!(warnings.len() == 1 && warnings[0].contains("has failed"), "{warnings:?}");

    let alone = run_on(&mut new_ledger(&world, Goal::Census, 256, 160), &backends[..1]);
    assert!(matches!(alone, Err(TileError::Simulation(_))), "{alone:?}");
}

#[test]
fn a_cancelled_run_keeps_its_tiles_and_goes_on_from_them() {
    let world = life(1000, 400, 2);
    let mut ledger = new_ledger(&world, Goal::Census, 256, 1024);
    let mut reporter = Reporter::new(|progress| match progress.finished {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let outcome = run(&mut ledger, &Crew::new(&[cpu()]), SETTINGS, None, &mut reporter, &mut |_| {});
    assert!(matches!(outcome, Err(TileError::Cancelled(_))), "{outcome:?}");
    assert!((1..8).contains(&ledger.finished_tiles()));
    assert_census_matches(&run_on(&mut ledger, &[cpu()]).unwrap(), &world);
}

#[test]
fn the_automatic_tiling_fits_the_memory_and_has_tiles_of_about_equal_size() {
    let choose = |side: u32, max_window: u32| {
        Tiling::choose(life(side, side, 1), Goal::Census, TilingRequest { side: None, halo: None, max_window })
    };
    for (side, max_window) in [(65_536, 32_768), (1 << 20, 400_000), (1 << 20, 20_000), (10_001, 4096)] {
        let tiling = choose(side, max_window).unwrap();
        assert!(tiling.side + 2 * tiling.halo <= max_window && tiling.side <= 65_536);
        assert!(side.next_multiple_of(tiling.side) - side < tiling.side, "{side} in tiles of {}", tiling.side);
    }
    assert_eq!(choose(65_536, 32_768).unwrap().count(), 9);
    assert!(matches!(choose(65_536, 2000), Err(TileError::NoMemoryForHalo { .. })));
    assert!(matches!(choose((16 << 20) + 1, 400_000), Err(TileError::SideTooLong { .. })));
    assert!(matches!(choose(16 << 20, 8000), Err(TileError::TooManyTiles { .. })));
}
