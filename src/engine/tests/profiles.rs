//! Every kernel that some kind of GPU gets by default, run on whichever adapter is here.

use super::*;
use crate::gpu::Profile;

/// The sides at which the choice of shape changes.
const SIDES: [u32; 4] = [1024, 4096, 8192, 65_536];

/// The default shapes for a rule, over every profile and size, at WebGPU's minimum limits and at a card's.
fn dense_shapes(rule: &Rule) -> Vec<Shape> {
    let roomy = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..Default::default() };
    let mut shapes = Vec::new();
    for (_, profile) in Profile::NAMED {
        for (limits, side) in
            [&roomy, &wgpu::Limits::default()].into_iter().flat_map(|limits| SIDES.map(|side| (limits, side)))
        {
            let shape = Shape::choose(profile, limits, Size::square(side), rule);
            assert!(shape.workgroup_bytes() <= limits.max_compute_workgroup_storage_size, "{shape}");
            shapes.extend((!shapes.contains(&shape)).then_some(shape));
        }
    }
    shapes
}

/// Textures are so low that a grid a little larger than one tile has slabs.
fn backend_for(gpu: &Arc<Gpu>, shape: Shape, rule: &Rule) -> (Backend, Size) {
    let (width, height) = (shape.tile_texels() * 128, shape.tile_rows() + 4 * shape.halo);
    (gpu_backend(gpu.clone(), Some(shape), height * rule.planes()), Size::of(width + 77, height + 9))
}

fn check_against_cpu(backend: &Backend, grid: Grid, skipping: Skipping, generations: u64) {
    let [mut engine, mut wanted] =
        [backend, &Backend::cpu(Some(1)).unwrap()].map(|backend| backend.create(grid.clone()).unwrap());
    engine.set_skipping(skipping);
    for engine in [&mut engine, &mut wanted] {
        engine.fill(Soup::new(7, Density::new(0.3).unwrap())).unwrap();
        run(&mut **engine, generations);
    }
    assert_same(&mut *engine, &mut *wanted);
}

fn check_family(spelling: &str, count: usize) {
    let (gpu, rule): (_, Rule) = (gpu(), spelling.parse().unwrap());
    let shapes = dense_shapes(&rule);
    assert_eq!(shapes.len(), count, "{shapes:?}");
    for &shape in &shapes {
        let (backend, size) = backend_for(&gpu, shape, &rule);
        for wraps in [false, true] {
            check_against_cpu(
                &backend,
                Grid { size, wraps, rule: rule.clone() },
                Skipping::Never,
                u64::from(shape.halo) + 3,
            );
        }
    }

    let mut tried = Vec::new();
    for (_, profile) in Profile::NAMED {
        let shape = Shape::for_skipping(profile, &rule);
        if !tried.contains(&shape) {
            tried.push(shape);
            let backend = Backend::gpu(gpu_as(profile));
            check_against_cpu(
                &backend,
                Grid { size: Size::of(461, 99), wraps: true, rule: rule.clone() },
                Skipping::Always,
                36,
            );
        }
    }
}

fn gpu_as(profile: Profile) -> Arc<Gpu> {
    let adapter = ADAPTERS.choose(&AdapterChoice::Fastest).unwrap();
    Gpu::open_with(adapter, DeviceOptions { profile, ..DeviceOptions::of(adapter).unwrap() }).unwrap()
}

#[test]
fn every_default_kernel_runs_life() {
    check_family("B3/S23", 11);
    let shapes = dense_shapes(&Rule::life());
    let unused: Vec<Shape> = Shape::ALL.into_iter().filter(|shape| !shapes.contains(shape)).collect();
    assert_eq!(unused, [Shape::ALL[3], Shape::ALL[7]], "only the shapes for other rules");
}

#[test]
fn every_default_kernel_runs_a_life_like_rule_that_alternates() {
    check_family("B017/S1", 8);
}

#[test]
fn every_default_kernel_runs_a_hensel_rule() {
    check_family("B3/S2-i34q", 4);
}

#[test]
fn every_default_kernel_runs_generations_in_two_planes() {
    check_family("345/2/4", 7);
}

#[test]
fn every_default_kernel_runs_generations_in_many_planes() {
    check_family("345/2/5", 5);
}

#[test]
fn every_shape_runs_life_across_tiles_and_slabs() {
    let (gpu, life) = (gpu(), || Just(Rule::life()));
    for shape in Shape::ALL {
        let ((backend, seams), generations) = (backend_for(&gpu, shape, &Rule::life()), 2 * u64::from(shape.halo) + 6);
        let (width, height) = (shape.tile_texels() * 128, shape.tile_rows());
        check_stepping(&backend, 6, grids(Size::of(200, 3 * height.max(2 * shape.halo) + 64), life()), generations);
        check_stepping(&backend, 4, grids(Size::of(2 * width + 130, 64), life()), generations);
        for wraps in [false, true] {
            check_stepping(&backend, 1, Just(Grid { size: seams, wraps, rule: Rule::life() }), generations);
        }
    }
}
