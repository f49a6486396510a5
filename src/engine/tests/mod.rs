//! The fast engines against the reference, cell for cell. A wgpu validation error is an `Err`.

mod faults;
mod general;
mod profiles;
mod requests;
mod skipping;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::backend::{Hardware, Processor};
use super::cpu::Cpu;
use super::gpu::{GpuContext, KernelConfig};
use super::*;
use crate::gpu::{AdapterChoice, Gpu, GpuError, GpuOptions, Pending};
use crate::life::SoupRegion;
use crate::life::summary::LodRegion;
use crate::life::tally::{Digest, DigestOffset};
use crate::life::{Area, BitGrid, Density, Edges, Point, Rule, Size, Soup, Symmetry};
use crate::support::threads::Threads;
use crate::testing::{ADAPTERS, gpu, gpu_unless_skipped, seeded, simd_levels};

/// An engine that has not reached its goal in this time is stuck.
const STEPPING_TIMEOUT: Duration = Duration::from_secs(600);

/// A CPU backend with a limit on the tiles' height, so that a small grid has several.
fn cpu_backend(level: Level, threads: usize, max_tile_rows: u32) -> Backend {
    let cpu = Cpu::new(Threads::start(Some(threads)).unwrap()).limited(level, max_tile_rows);
    Backend::new(Hardware::new(Processor::Cpu(Arc::new(cpu)), Threads::SINGLE), MemoryLimits::of_free(u64::MAX))
}

/// A GPU backend with a limit on the textures' size, so that a small grid has several slabs.
fn gpu_backend(gpu: Arc<Gpu>, config: Option<KernelConfig>, max_texture_side: u32) -> Backend {
    let mut context = GpuContext::new(gpu, Vec::new());
    context.forced_config = config;
    context.max_texture_side = max_texture_side;
    Backend::new(Hardware::new(Processor::Gpu(Arc::new(context)), Threads::SINGLE), MemoryLimits::of_free(u64::MAX))
}

/// A length from 1 to `most`, often tiny or beside a multiple of 64.
fn side(most: u32) -> impl Strategy<Value = u32> {
    prop_oneof![1 => 1..6u32, 2 => (1..=most / 64, 0..3u32).prop_map(|(words, off)| words * 64 + off - 1), 4 => 1..=most]
}

fn grids(most: Size, rules: impl Strategy<Value = Rule>) -> impl Strategy<Value = Grid> {
    (side(most.width()), side(most.height()), any::<bool>(), rules).prop_map(|(width, height, wraps, rule)| Grid {
        size: Size::of(width, height),
        edges: if wraps { Edges::Wrap } else { Edges::Dead },
        rule,
    })
}

fn soups() -> impl Strategy<Value = Soup> {
    let shares = prop_oneof![4 => 0.15..0.6, 1 => 0.0..=1.0, 1 => select(&[0.5, 1.0][..])];
    (any::<u64>(), shares).prop_map(|(seed, share)| Soup::new(seed, Density::new(share).unwrap()))
}

fn rules_among(spellings: &[&str]) -> impl Strategy<Value = Rule> + use<> {
    select(spellings.iter().map(|spelling| spelling.parse().unwrap()).collect::<Vec<Rule>>())
}

/// Rules of every family, drawn at random.
fn random_rules() -> impl Strategy<Value = Rule> {
    let families = prop_oneof![
        3 => "B0?1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
        1 => "B0?1?2?3?4?5?6?/S0?1?2?3?4?5?6?H",
        1 => "B0?1?2?3?4?/S0?1?2?3?4?V",
        2 => "B0?2-?[aceikn]{1,3}3-?[aceijknqry]{1,5}4[tqwz]6?/S1[ce]2-?[aceikn]{1,3}3-?[aceijknqry]{1,5}5[ary]8?",
        1 => "MAP[A-Za-z0-9+/]{86}",
        3 => "0?1?2?3?4?5?8?/1?23?4?7?/(3|4|5|8|9|24|256)",
        1 => "2-a3/2[cek]3/[3-6]",
        1 => "W1?[1-9][02468]",
    ];
    families.prop_map(|spelling| spelling.parse().unwrap())
}

/// Calls `advance` with this budget until the generations have passed. Some work may still be queued.
fn advance_by(engine: &mut dyn GridEngine, generations: u64, budget: Duration) {
    let goal = engine.generation() + generations;
    let started = Instant::now();
    while engine.generation() < goal {
        assert!(started.elapsed() < STEPPING_TIMEOUT, "stuck at generation {} of {goal}", engine.generation());
        engine.advance(goal, budget).unwrap();
    }
    assert_eq!(engine.generation(), goal);
}

/// Advances by the least work that the engine will do, so that passes are cut into many parts.
fn run_in_small_parts(engine: &mut dyn GridEngine, generations: u64) {
    advance_by(engine, generations, Duration::ZERO);
}

fn run(engine: &mut dyn GridEngine, generations: u64) {
    advance_by(engine, generations, Duration::from_millis(20));
    engine.wait_idle().unwrap();
}

#[track_caller]
fn assert_same(engine: &mut dyn GridEngine, reference: &mut dyn GridEngine) {
    let area = reference.grid().size.area();
    let generation = reference.generation();
    let got = engine.read(area).unwrap();
    let wanted = reference.read(area).unwrap();
    let first_difference = || got.cells().zip(wanted.cells()).find(|(got, wanted)| got != wanted);
    assert!(got == wanted, "generation {generation}: (got, wanted) first differ at {:?}", first_difference());
    assert_eq!(engine.population_and_bounds().unwrap(), reference.population_and_bounds().unwrap());
    assert_eq!(engine.digest(area).unwrap(), reference.digest(area).unwrap());
}

fn filled(backend: &Backend, grid: &Grid, soup: Soup) -> Box<dyn GridEngine> {
    let mut engine = backend.create(grid.clone()).unwrap();
    engine.fill(soup).unwrap();
    engine
}

fn pair(backend: &Backend, grid: &Grid, soup: Soup) -> [Box<dyn GridEngine>; 2] {
    [backend, &Backend::reference()].map(|backend| filled(backend, grid, soup))
}

fn check_stepping(backend: &Backend, cases: u32, grids: impl Strategy<Value = Grid>, max_generations: u64) {
    check_stepping_on_all(std::slice::from_ref(backend), cases, grids, max_generations);
}

/// The reference is by far the slowest, so it runs each case once for all the backends.
fn check_stepping_on_all(backends: &[Backend], cases: u32, grids: impl Strategy<Value = Grid>, max_generations: u64) {
    check_stepping_by_rule(|_| backends.to_vec(), cases, grids, max_generations);
}

fn check_stepping_by_rule(
    backends: impl Fn(&Rule) -> Vec<Backend>,
    cases: u32,
    grids: impl Strategy<Value = Grid>,
    max_generations: u64,
) {
    let strategy = (grids, soups(), 0..max_generations / 2, 0..=max_generations / 2);
    let outcome = TestRunner::new(seeded(cases)).run(&strategy, |(grid, soup, first, second)| {
        let mut reference = filled(&Backend::reference(), &grid, soup);
        run(&mut *reference, first + second);
        for mut engine in backends(&grid.rule).iter().map(|backend| filled(backend, &grid, soup)) {
            run_in_small_parts(&mut *engine, first);
            run(&mut *engine, second);
            assert_same(&mut *engine, &mut *reference);
        }
        Ok(())
    });
    outcome.unwrap();
}

fn fast_backends() -> Vec<Backend> {
    let mut backends = vec![Backend::cpu(Threads::start(None).unwrap())];
    backends.extend(gpu_unless_skipped().map(Backend::gpu));
    backends
}

/// One for each instruction set.
fn cpu_backends(threads: usize, max_tile_rows: u32) -> Vec<Backend> {
    simd_levels().into_iter().map(|level| cpu_backend(level, threads, max_tile_rows)).collect()
}

#[test]
fn cpu_runs_life_with_every_instruction_set() {
    let life = || Just(Rule::life());
    check_stepping_on_all(&cpu_backends(3, 23), 30, grids(Size::of(700, 150), life()), 150);
    check_stepping_on_all(&cpu_backends(1, u32::MAX), 6, grids(Size::of(10_000, 64), life()), 80);
}

#[test]
fn cpu_runs_random_rules() {
    check_stepping_on_all(&cpu_backends(2, 31), 24, grids(Size::of(400, 90), random_rules()), 80);
}

#[test]
fn gpu_runs_life_at_many_sizes() {
    check_stepping(&gpu_backend(gpu(), None, 200), 80, grids(Size::of(800, 420), Just(Rule::life())), 40);
}

#[test]
fn gpu_runs_random_rules() {
    check_stepping(&gpu_backend(gpu(), None, 1600), 24, grids(Size::of(450, 260), random_rules()), 30);
}

#[test]
fn gpu_works_at_webgpus_minimum_limits() {
    let adapter = ADAPTERS.choose(&AdapterChoice::Fastest).unwrap();
    let options = GpuOptions { limits: wgpu::Limits::default(), ..GpuOptions::of(adapter).unwrap() };
    let backend = Backend::gpu(Gpu::open_with(adapter, options).unwrap());
    let sizes = select(vec![Size::of(70, 8300), Size::of(1 << 20, 2)]);
    check_stepping(&backend, 3, sizes.prop_map(|size| Grid { size, edges: Edges::Wrap, rule: Rule::life() }), 16);
    check_editing(&backend, 4);
}

/// Something to do to a grid. Rectangles are given as fractions of its size, since that changes.
#[derive(Clone, Debug)]
enum EngineAction {
    Step(u64),
    /// Begins a pass and leaves it half done.
    StartPass,
    Write([f32; 4], Soup),
    Read([f32; 4]),
    Summarise([f32; 4], u32, bool),
    Reshape(Grid, Point),
}

fn part_of(size: Size, [x, y, width, height]: [f32; 4]) -> Area {
    let (x, y) = ((x * size.width() as f32) as u32 % size.width(), (y * size.height() as f32) as u32 % size.height());
    let length = |share: f32, room: u32| ((share * room as f32) as u32 + 1).min(room);
    Area { x, y, width: length(width, size.width() - x), height: length(height, size.height() - y) }
}

fn check_editing(backend: &Backend, cases: u32) {
    let rules = ["B3/S23", "B3/S23", "B03/S23", "345/2/4"];
    check_editing_on(backend, cases, || grids(Size::of(450, 260), rules_among(&rules)));
}

fn check_editing_on<Grids: Strategy<Value = Grid>>(backend: &Backend, cases: u32, grids: impl Fn() -> Grids) {
    let places = || proptest::array::uniform4(0f32..1.0);
    let actions = prop_oneof![
        (1..15u64).prop_map(EngineAction::Step),
        Just(EngineAction::StartPass),
        (places(), soups()).prop_map(|(place, soup)| EngineAction::Write(place, soup)),
        places().prop_map(EngineAction::Read),
        (places(), 0..10u32, any::<bool>())
            .prop_map(|(place, level, active)| EngineAction::Summarise(place, level, active)),
        (grids(), -200..200i64, -99..99i64).prop_map(|(grid, x, y)| EngineAction::Reshape(grid, Point { x, y })),
    ];
    let strategy = (grids(), soups(), proptest::collection::vec(actions, 8));
    let outcome = TestRunner::new(seeded(cases)).run(&strategy, |(grid, soup, actions)| {
        let [mut engine, mut reference] = pair(backend, &grid, soup);
        for action in actions {
            act(action, &mut *engine, &mut *reference);
            assert_same(&mut *engine, &mut *reference);
        }
        Ok(())
    });
    outcome.unwrap();
}

fn act(action: EngineAction, engine: &mut dyn GridEngine, reference: &mut dyn GridEngine) {
    let grid = reference.grid().clone();
    match action {
        EngineAction::Step(generations) => run(engine, generations),
        EngineAction::StartPass => engine.advance(engine.generation() + 9, Duration::ZERO).unwrap(),
        EngineAction::Write(place, soup) => {
            let area = part_of(grid.size, place);
            let [_, mut stamp] =
                pair(&Backend::reference(), &Grid { size: area.size(), edges: Edges::Dead, ..grid }, soup);
            run(&mut *stamp, 2);
            let cells = stamp.read(area.size().area()).unwrap();
            engine.write(area, &cells).unwrap();
            reference.write(area, &cells).unwrap();
        }
        EngineAction::Read(place) => {
            let area = part_of(grid.size, place);
            assert!(engine.read(area).unwrap() == reference.read(area).unwrap());
            assert_eq!(engine.digest(area).unwrap(), reference.digest(area).unwrap());
            let population_of = |engine: &mut dyn GridEngine| engine.request_population(area).unwrap().wait().unwrap();
            assert_eq!(population_of(engine), population_of(reference));
        }
        EngineAction::Summarise(place, level, with_activity) => {
            let all = LodRegion::blocks_in(grid.size, level);
            let extent = part_of(all, [0.0, 0.0, place[2], place[3]]);
            let blocks = Area { width: extent.width, height: extent.height, ..part_of(all, place) };
            let region = LodRegion { level, blocks, with_activity };
            let blocks_of = |engine: &mut dyn GridEngine| engine.summarise(region).unwrap().into_host().unwrap();
            assert!(blocks_of(engine) == blocks_of(reference), "{region:?}");
        }
        EngineAction::Reshape(grid, shift) => {
            engine.reshape(grid.clone(), shift).unwrap();
            reference.reshape(grid, shift).unwrap();
        }
    }
    let behind = engine.generation() - reference.generation();
    run(reference, behind);
}

#[test]
fn cpu_edits_reads_summarises_and_reshapes() {
    check_editing(&cpu_backend(Level::new(), 2, 17), 60);
}

#[test]
fn gpu_edits_reads_summarises_and_reshapes() {
    check_editing(&gpu_backend(gpu(), None, 300), 40);
}

#[test]
fn the_largest_blocks_count_every_cell() {
    let grid = Grid { size: Size::of(2100, 2050), edges: Edges::Wrap, rule: "/2/3".parse().unwrap() };
    let region = LodRegion {
        level: crate::life::summary::MAX_BLOCK_LEVEL,
        blocks: Size::square(2).area(),
        with_activity: false,
    };
    for backend in fast_backends() {
        let [got, wanted] = pair(&backend, &grid, Soup::new(1, Density::HALF))
            .map(|mut engine| engine.summarise(region).unwrap().into_host().unwrap());
        assert_eq!(got, wanted);
    }
}

#[test]
fn symmetric_soups_are_symmetric_and_the_same_on_every_engine() {
    let grid = Grid { size: Size::square(141), edges: Edges::Wrap, rule: Rule::life() };
    let backends = fast_backends();
    type Map = fn(u32, u32) -> (u32, u32);
    let (half_turn, quarter_turn, mirror): (Map, Map, Map) =
        (|x, y| (140 - x, 140 - y), |x, y| (140 - y, x), |x, y| (140 - x, y));
    for (symmetry, expected) in [
        (Symmetry::C1, [false, false, false]),
        (Symmetry::C2, [true, false, false]),
        (Symmetry::C4, [true, true, false]),
        (Symmetry::D2, [false, false, true]),
        (Symmetry::D4, [true, false, true]),
        (Symmetry::D8, [true, true, true]),
    ] {
        for backend in &backends {
            let soup = Soup { seed: 5, density: Density::new(0.37).unwrap(), symmetry, region: None };
            let [mut engine, mut reference] = pair(backend, &grid, soup);
            assert_same(&mut *engine, &mut *reference);
            let cells = engine.read(grid.size.area()).unwrap();
            let holds = |map: Map| cells.cells().map(|(x, y, _)| map(x, y)).all(|(x, y)| cells.state(x, y) == 1);
            assert_eq!([half_turn, quarter_turn, mirror].map(holds), expected, "{symmetry}");
        }
    }
}

#[test]
fn a_region_of_a_soup_has_the_whole_soups_cells_and_digest_on_every_engine() {
    let mut backends = vec![Backend::reference(), Backend::cpu(Threads::SINGLE)];
    backends.extend(gpu_unless_skipped().map(Backend::gpu));
    let whole = Size::square(333);
    let torus = |size| Grid { size, edges: Edges::Wrap, rule: Rule::life() };
    for symmetry in [Symmetry::C1, Symmetry::C4] {
        let soup = Soup { symmetry, ..Soup::new(5, Density::new(0.37).unwrap()) };
        let all = filled(&Backend::reference(), &torus(whole), soup).read(whole.area()).unwrap();
        for (left, top, size) in [(0, 320, Size::of(200, 30)), (64, 7, Size::of(131, 9)), (301, 0, Size::of(333, 5))] {
            let part = Soup { region: Some(SoupRegion { whole, left, top }), ..soup };
            let mut wanted = BitGrid::new(size, 1);
            for (x, y) in size.area().rows().flat_map(|y| (0..size.width()).map(move |x| (x, y))) {
                wanted.set_state(x, y, all.state((left + x) % 333, (top + y) % 333));
            }
            for backend in &backends {
                assert!(filled(backend, &torus(size), part).read(size.area()).unwrap() == wanted, "{left},{top}");
            }
        }

        for backend in &backends {
            let mut engine = filled(backend, &torus(whole), soup);
            let mut sum = Digest::default();
            for (x, width) in [(0, 32), (32, 192), (224, 109)] {
                for (y, height) in [(0, 100), (100, 233)] {
                    let offset = DigestOffset { words: x / 32, rows: y };
                    sum = sum
                        .merged(engine.request_digest(Area { x, y, width, height }, offset).unwrap().wait().unwrap());
                }
            }
            assert_eq!(sum, Digest::of_grid(&all));
        }
    }
}
