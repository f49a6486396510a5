//! Skipping against stepping every cell, which the other tests check against the reference.

use super::*;
use crate::pattern::{Limits, Pattern};

const GLIDER: &str = "bo$2bo$3o!";
const SPACESHIP: &str = "bo2bo$o$o3bo$4o!";

/// Ships, oscillators of periods 15, 8, 5, 3 and 2, and a small explosion.
const OBJECTS: [&str; 9] = [
    GLIDER,
    GLIDER,
    SPACESHIP,
    "xp15_4r4z4r4",
    "xp8_gk2gb3z11",
    "xp5_idiidiz01w1",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401",
    "3o!",
    "b2o$2o$bo!",
];

/// An object in one of its eight orientations.
fn object(text: &str, orientation: u8, planes: u32) -> BitGrid {
    let mut cells = BitGrid::new(Size::square(16), planes);
    let streamed =
        Pattern::from_text(text, Limits { memory: 1 << 20, cells: 1 << 20 }).unwrap().stream(1, |_, band| {
            for (x, y, _) in band.cells() {
                let (x, y) =
                    (if orientation & 1 == 0 { x } else { 15 - x }, if orientation & 2 == 0 { y } else { 15 - y });
                let (x, y) = if orientation & 4 == 0 { (x, y) } else { (y, x) };
                cells.set_state(x, y, 1);
            }
            Ok::<(), crate::pattern::ReadError>(())
        });
    streamed.unwrap();
    cells
}

fn sparse_and_dense(backend: &Backend, grid: &Grid, skipping: Skipping) -> [Box<dyn GridEngine>; 2] {
    let mut sparse = backend.create(grid.clone()).unwrap();
    sparse.set_skipping(skipping);
    [sparse, Backend::cpu(Threads::SINGLE).create(grid.clone()).unwrap()]
}

fn backends() -> Vec<(Backend, u32)> {
    let mut backends = vec![(cpu_backend(Level::new(), 2, 21), 80), (cpu_backend(Level::new(), 2, u32::MAX), 30)];
    backends.extend(gpu_unless_skipped().map(|gpu| (gpu_backend(gpu, None, 310), 12)));
    backends
}

#[test]
fn objects_that_are_dropped_on_a_sleeping_grid_run_exactly() {
    for (backend, cases) in backends() {
        let rules = rules_among(&["B3/S23", "B3/S23", "B3/S23", "B3/S23", "B017/S1", "345/2/4"]);
        let grids = (16..1200u32, 16..400u32, any::<bool>(), rules).prop_map(|(width, height, wraps, rule)| Grid {
            size: Size::of(width, height),
            edges: if wraps { Edges::Wrap } else { Edges::Dead },
            rule,
        });
        let drops = (select(&OBJECTS[..]), 0..8u8, any::<(u32, u32)>(), 0..260u64, any::<bool>());
        let skipped = std::cell::Cell::new(0.0);
        let outcome =
            TestRunner::new(seeded(cases)).run(&(grids, proptest::collection::vec(drops, 4)), |(grid, drops)| {
                let [mut sparse, mut dense] = sparse_and_dense(&backend, &grid, Skipping::Always);
                for (text, orientation, (x, y), generations, leaves_a_pass) in drops {
                    let area = Area {
                        x: x % (grid.size.width() - 15),
                        y: y % (grid.size.height() - 15),
                        width: 16,
                        height: 16,
                    };
                    for engine in [&mut sparse, &mut dense] {
                        engine.write(area, &object(text, orientation, grid.rule.planes())).unwrap();
                    }
                    run(&mut *sparse, generations);
                    if leaves_a_pass {
                        sparse.advance(sparse.generation() + 12, Duration::ZERO).unwrap();
                        run_in_small_parts(&mut *sparse, generations % 30);
                    }
                    let behind = sparse.generation() - dense.generation();
                    run(&mut *dense, behind);
                    assert_same(&mut *sparse, &mut *dense);
                }
                skipped.set(skipped.get() + sparse.skipped_updates());
                Ok(())
            });
        outcome.unwrap();
        assert!(skipped.get() > 1e8, "{}", backend.engine());
    }
}

#[test]
fn ships_enter_sleeping_tiles_from_every_side_and_across_every_seam() {
    // The last column and row of tiles are thinner than a pass is long.
    let grid = Grid { size: Size::of(901, 325), edges: Edges::Wrap, rule: Rule::life() };
    for (backend, _) in backends() {
        let [mut sparse, mut dense] = sparse_and_dense(&backend, &grid, Skipping::Always);
        for (text, orientation) in
            [0, 1, 2, 3].map(|turn| (GLIDER, turn)).into_iter().chain([0, 1, 4, 5].map(|turn| (SPACESHIP, turn)))
        {
            for engine in [&mut sparse, &mut dense] {
                engine.fill(Soup::EMPTY).unwrap();
                for (x, y) in [(0, 30), (885, 280), (370, 0), (760, 309)] {
                    engine.write(Area { x, y, width: 16, height: 16 }, &object(text, orientation, 1)).unwrap();
                }
                run(&mut **engine, 600);
            }
            assert_same(&mut *sparse, &mut *dense);
        }
        assert!(sparse.skipped_updates() > 0.4 * 8.0 * 600.0 * grid.size.cells() as f64);
    }
}

#[test]
fn a_soup_moves_from_dense_passes_to_skipping_ones_by_itself() {
    let grid = Grid { size: Size::of(800, 400), edges: Edges::Dead, rule: Rule::life() };
    for (backend, _) in backends() {
        // A hardware GPU skips only on a large grid.
        let is_hardware = backend.hardware().defaults().min_cells_to_skip > 0;
        let (backend, grid) = if is_hardware {
            (Backend::gpu(gpu()), Grid { size: Size::square(8192), ..grid.clone() })
        } else {
            (backend, grid.clone())
        };
        let mut engines = sparse_and_dense(&backend, &grid, Skipping::WhereItPays);
        for engine in &mut engines {
            engine.fill(Soup::new(3, Density::new(0.05).unwrap())).unwrap();
            run(&mut **engine, 500);
            assert_eq!(engine.skipped_updates(), 0.0);
            run(&mut **engine, 3501);
        }
        let [sparse, dense] = &mut engines;
        assert_same(&mut **sparse, &mut **dense);
        assert!(sparse.skipped_updates() > 1000.0 * grid.size.cells() as f64, "{}", backend.engine());
    }
}

#[test]
fn a_summary_that_is_brought_up_to_date_equals_a_fresh_one() {
    for edges in [Edges::Wrap, Edges::Dead] {
        let grid = Grid { size: Size::of(4001, 3003), edges, rule: Rule::life() };
        let backend = Backend::cpu(Threads::SINGLE);
        let [mut skipping, mut dense] = [(); 2].map(|()| backend.create(grid.clone()).unwrap());
        skipping.set_skipping(Skipping::Always);
        let small = Size::square(40).centred();
        let patch = Soup::new(4, Density::HALF).band(small, small, 1);
        let blocks = LodRegion::blocks_in(grid.size, 6).area();
        let region = LodRegion { level: 6, blocks, with_activity: true };
        for (x, y, generations) in [(0, 0, 12), (3961, 2963, 120), (1000, 60, 18)] {
            for engine in [&mut skipping, &mut dense] {
                engine.write(Area { x, y, width: 40, height: 40 }, &patch).unwrap();
            }
            for _ in 0..4 {
                let [got, wanted] = [&mut skipping, &mut dense].map(|engine| {
                    run(&mut **engine, generations);
                    engine.summarise(region).unwrap().into_host().unwrap()
                });
                assert!(got == wanted, "generation {}", dense.generation());
            }
        }
    }
}
