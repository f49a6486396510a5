//! The age map, against one that is worked out from whole pictures of the cells.

use proptest::prelude::*;

use super::Simulation;
use crate::engine::Backend;
use crate::life::{BitGrid, Edges, Point, Rect, Size};
use crate::support::threads::Threads;
use crate::testing::{gpu_unless_skipped, seeded};
use crate::world::editing::{Brush, Edit, Ink};
use crate::world::history::{Change, History, HistoryBudget};
use crate::world::{WorldRequest, WorldSpec};

fn cpu() -> Backend {
    Backend::cpu(Threads::start(Some(2)).unwrap())
}

fn soup(size: Size, edges: Edges, rule: &str, seed: u64) -> WorldSpec {
    let rule = Some(rule.parse::<crate::life::Rule>().unwrap().into());
    let request = WorldRequest { size: Some(size), edges: Some(edges), rule, seed: Some(seed), ..Default::default() };
    request.resolve(&cpu()).unwrap().0
}

fn start(world: &WorldSpec, backend: &Backend) -> Simulation {
    let mut simulation = Simulation::new(world, backend).unwrap();
    simulation.keep_ages();
    simulation
}

fn blocks(simulation: &Simulation) -> Vec<u32> {
    simulation.age_map().unwrap().blocks.to_host().unwrap().to_vec()
}

/// Returns the stamp of the block that holds a cell.
fn stamp_at(simulation: &Simulation, blocks: &[u32], cell: Point) -> u32 {
    let layout = simulation.age_map().unwrap().layout;
    let Point { x, y } = cell - layout.corner;
    blocks[((y >> layout.level) * i64::from(layout.blocks.width()) + (x >> layout.level)) as usize] >> 16
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn each_block_is_stamped_with_the_last_sample_at_which_its_cells_differed(
        width in 1..150u32,
        height in 1..50u32,
        edges in prop::sample::select(&Edges::PLAIN[..]),
        seed: u64,
    ) {
        let world = soup(Size::of(width, height), edges, "B3/S23", seed);
        for backend in [Some(cpu()), Some(Backend::reference()), gpu_unless_skipped().map(Backend::gpu)].iter().flatten() {
            let mut simulation = start(&world, backend);
            let watched = if edges == Edges::Open { Rect { left: -76, top: -28, right: 76, bottom: 28 } } else { simulation.extent() };
            let mut pictures = Vec::new();
            for sample in 0..=4 {
                simulation.run_to(60 * sample).unwrap();
                pictures.push(simulation.read(watched).unwrap());
            }
            let blocks = blocks(&simulation);
            let mapped = simulation.age_map().unwrap().layout.rect();
            for block in watched.size().unwrap().area().bands(4).flat_map(|band| (0..band.width).step_by(4).map(move |x| crate::life::Area { x, width: (band.width - x).min(4), ..band })) {
                let last_change = (1..=4).rfind(|&sample| pictures[sample].cropped(block) != pictures[sample - 1].cropped(block));
                let wanted = last_change.map_or(0, |sample| (1024.0 * (1.0 + sample as f64).log2()).ceil() as u32);
                let cell = watched.corner() + block.corner();
                let stamp = if mapped.contains(Rect::of_cell(cell)) { stamp_at(&simulation, &blocks, cell) } else { 0 };
                prop_assert_eq!(stamp, wanted, "{:?} on {}", block, backend.hardware().name());
            }
        }
    }
}

#[test]
fn the_engines_agree_on_large_blocks_and_on_rules_of_several_planes() {
    let Some(gpu) = gpu_unless_skipped() else { return };
    // A map has at most 8,192 blocks a side, so these narrow grids have blocks of 4, 8, 16 and 64 cells.
    for (width, height, rule) in
        [(131, 70, "345/2/4"), (40_003, 21, "B3/S23"), (70_001, 9, "B3/S23"), (300_000, 3, "B3/S23")]
    {
        let world = soup(Size::of(width, height), Edges::Wrap, rule, 1);
        let [on_cpu, on_gpu] = [cpu(), Backend::gpu(gpu.clone())].map(|backend| {
            let mut simulation = start(&world, &backend);
            simulation.run_to(60).unwrap();
            blocks(&simulation)
        });
        assert!(on_cpu == on_gpu && on_cpu.len() <= 8192 * 3 && on_cpu.iter().any(|block| block >> 16 > 0), "{width}");
    }
}

#[test]
fn oscillators_leave_no_mark_and_a_settled_world_is_seldom_sampled() {
    let pentadecathlon = crate::world::find_pattern("pentadecathlon".as_ref(), &Default::default()).unwrap();
    let mut simulation = start(&WorldSpec::open(pentadecathlon, &crate::life::Rule::life()), &cpu());
    simulation.set_generation(7);
    simulation.run_to(20_000).unwrap();
    assert!(blocks(&simulation).iter().all(|block| block >> 16 == 0));
    assert!(simulation.age_map().unwrap().due_at > 20_000);

    let ages = simulation.age_map().unwrap();
    assert!(ages.due_at - ages.sampled_at > 600);
    simulation.write(Point { x: 40, y: 0 }, &BitGrid::new(Size::ONE, 1)).unwrap();
    assert_eq!(simulation.age_map().unwrap().due_at, 20_040);
}

#[test]
fn a_rewind_an_undo_and_a_copy_give_the_map_of_their_own_generation() {
    let world = soup(Size::of(200, 90), Edges::Wrap, "B3/S23", 5);
    let line = Edit::Stroke {
        from: Point { x: -60, y: 3 },
        to: Point { x: 60, y: 3 },
        brush: Brush { ink: Ink::State(1), diameter: 1 },
    };
    for backend in [Some(cpu()), gpu_unless_skipped().map(Backend::gpu)].iter().flatten() {
        let mut history = History::new(world.clone(), HistoryBudget::of_host(Some(1 << 26)));
        let mut simulation = start(&world, backend);
        let go_to = |history: &mut History, simulation: &mut Simulation, generation| {
            history.go_to(simulation, generation).unwrap();
            while simulation.generation() < generation {
                history.advance(simulation, generation, crate::engine::ADVANCE_BUDGET).unwrap();
            }
            blocks(simulation)
        };
        let early = go_to(&mut history, &mut simulation, 250);
        history.checkpoint(&mut simulation).unwrap();
        let unedited = go_to(&mut history, &mut simulation, 700);
        go_to(&mut history, &mut simulation, 400);
        history.make(Change::Edit(line.clone()), &mut simulation).unwrap();
        let edited = go_to(&mut history, &mut simulation, 700);
        assert!(edited != unedited && blocks(&simulation.try_clone().unwrap()) == edited);
        assert!(go_to(&mut history, &mut simulation, 250) == early);
        assert!(go_to(&mut history, &mut simulation, 700) == edited);
        history.undo(&mut simulation).unwrap();
        assert!(go_to(&mut history, &mut simulation, 700) == unedited);
    }
}
