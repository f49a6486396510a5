//! Every kernel that some kind of GPU gets by default, run on whichever adapter is here.

use super::*;
use crate::gpu::Profile;
use crate::testing::gpu_with;

/// The grid sides at which the default config changes.
const SIDES: [u32; 4] = [1024, 4096, 8192, 65_536];

/// The default configs for a rule, over every profile and size, at WebGPU's minimum limits and at a card's.
fn dense_configs(rule: &Rule) -> Vec<KernelConfig> {
    let roomy = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..Default::default() };
    let mut configs = Vec::new();
    for (_, profile) in Profile::NAMED {
        for (limits, side) in
            [&roomy, &wgpu::Limits::default()].into_iter().flat_map(|limits| SIDES.map(|side| (limits, side)))
        {
            let config = KernelConfig::choose(profile, limits, Size::square(side), rule);
            assert!(config.workgroup_bytes() <= limits.max_compute_workgroup_storage_size, "{config}");
            if !configs.contains(&config) {
                configs.push(config);
            }
        }
    }
    configs
}

/// Limits the textures' height, so that a grid a little larger than one tile has several slabs.
fn backend_for(gpu: &Arc<Gpu>, config: KernelConfig, rule: &Rule) -> (Backend, Size) {
    let (width, height) = (config.tile_texels() * 128, config.tile_rows() + 4 * config.halo);
    (gpu_backend(gpu.clone(), Some(config), height * rule.planes()), Size::of(width + 77, height + 9))
}

fn check_against_cpu(backend: &Backend, grid: Grid, skipping: Skipping, generations: u64) {
    let [mut engine, mut wanted] =
        [backend, &Backend::cpu(Threads::SINGLE)].map(|backend| backend.create(grid.clone()).unwrap());
    engine.set_skipping(skipping);
    for engine in [&mut engine, &mut wanted] {
        engine.fill(Soup::new(7, Density::new(0.3).unwrap())).unwrap();
        run(&mut **engine, generations);
    }
    assert_same(&mut *engine, &mut *wanted);
}

fn check_family(spelling: &str, count: usize) {
    let (gpu, rule): (_, Rule) = (gpu(), spelling.parse().unwrap());
    let configs = dense_configs(&rule);
    assert_eq!(configs.len(), count, "{configs:?}");
    for &config in &configs {
        let (backend, size) = backend_for(&gpu, config, &rule);
        for edges in [Edges::Dead, Edges::Wrap] {
            check_against_cpu(
                &backend,
                Grid { size, edges, rule: rule.clone() },
                Skipping::Never,
                u64::from(config.halo) + 3,
            );
        }
    }

    let mut tried = Vec::new();
    for (_, profile) in Profile::NAMED {
        let config = KernelConfig::for_skipping(profile, &rule);
        if !tried.contains(&config) {
            tried.push(config);
            let backend = Backend::gpu(gpu_with(|options| options.profile = profile));
            check_against_cpu(
                &backend,
                Grid { size: Size::of(461, 99), edges: Edges::Wrap, rule: rule.clone() },
                Skipping::Always,
                36,
            );
        }
    }
}

#[test]
fn every_default_kernel_runs_life() {
    check_family("B3/S23", 11);
    let configs = dense_configs(&Rule::life());
    let unused: Vec<KernelConfig> = KernelConfig::ALL.into_iter().filter(|config| !configs.contains(config)).collect();
    assert_eq!(unused, [KernelConfig::ALL[3], KernelConfig::ALL[7]], "only the configs for other rules");
}

#[test]
fn every_default_kernel_runs_a_life_like_rule_that_alternates() {
    check_family("B017/S1", 8);
}

#[test]
fn every_default_kernel_runs_a_hensel_rule() {
    check_family("B3/S2-i34q", 5);
}

#[test]
fn every_default_kernel_runs_generations_in_two_planes() {
    check_family("345/2/4", 8);
}

#[test]
fn every_default_kernel_runs_generations_in_many_planes() {
    check_family("345/2/5", 6);
}

#[test]
fn every_config_runs_life_across_tiles_and_slabs() {
    let gpu = gpu();
    let life = || Just(Rule::life());
    for config in KernelConfig::ALL {
        let (backend, seams) = backend_for(&gpu, config, &Rule::life());
        let generations = 2 * u64::from(config.halo) + 6;
        let (width, height) = (config.tile_texels() * 128, config.tile_rows());
        check_stepping(&backend, 6, grids(Size::of(200, 3 * height.max(2 * config.halo) + 64), life()), generations);
        check_stepping(&backend, 4, grids(Size::of(2 * width + 130, 64), life()), generations);
        for edges in [Edges::Dead, Edges::Wrap] {
            check_stepping(&backend, 1, Just(Grid { size: seams, edges, rule: Rule::life() }), generations);
        }
    }
}
