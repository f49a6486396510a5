//! What the GPU engine does after an error.

use super::*;
use crate::world::WorldSpec;
use crate::world::simulation::Simulation;

fn torus() -> Grid {
    Grid { size: Size::of(500, 90), edges: Edges::Wrap, rule: Rule::life() }
}

fn is_out_of_memory<T>(result: Result<T, EngineError>) -> bool {
    matches!(result, Err(EngineError::Gpu(GpuError::OutOfMemory)))
}

#[test]
fn a_world_goes_on_exactly_after_a_skipping_pass_had_no_memory_to_read_back() {
    let gpu = gpu();
    let [mut engine, mut reference] = pair(&Backend::gpu(gpu.clone()), &torus(), Soup::new(1, Density::HALF));
    engine.set_skipping(Skipping::Always);
    run(&mut *engine, 48);
    *gpu.refused_label.lock().unwrap() = "readback";
    assert!(is_out_of_memory(engine.advance(96, ADVANCE_BUDGET)));
    *gpu.refused_label.lock().unwrap() = "";
    run(&mut *engine, 48);
    run(&mut *reference, engine.generation());
    assert_same(&mut *engine, &mut *reference);
}

#[test]
fn a_self_test_that_could_not_finish_is_run_again() {
    let gpu = gpu();
    let backend = Backend::gpu(gpu.clone());
    // Only the self-test reads anything back while an engine is made.
    let create = |refused_label| {
        *gpu.refused_label.lock().unwrap() = refused_label;
        backend.create(torus())
    };
    assert!(is_out_of_memory(create("readback")));
    assert!(is_out_of_memory(create("readback")), "the kernel was trusted untested");
    assert!(create("").is_ok());
    assert!(create("readback").is_ok(), "the kernel was tested twice");
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = gpu();
    let grid = Grid { size: Size::square(200), edges: Edges::Wrap, rule: Rule::life() };
    let mut engine = Backend::gpu(gpu.clone()).create(grid).unwrap();
    run(&mut *engine, 3);
    gpu.device.destroy();
    assert!(matches!(
        engine.advance(9, Duration::MAX).and_then(|()| engine.population_and_bounds()),
        Err(EngineError::Gpu(_))
    ));
}

/// A backend of the automatic choice, on a device on which the shaders that `is_broken` accepts have a syntax error.
fn with_broken_shaders(is_broken: fn(&str) -> bool) -> (Backend, Arc<Fallback>) {
    let gpu = gpu();
    *gpu.broken_shaders.lock().unwrap() = is_broken;
    let fallback = Arc::new(Fallback::new(|_| {}));
    (Backend::gpu(gpu).with_fallback(fallback.clone()), fallback)
}

#[test]
fn a_kernel_that_does_not_compile_leaves_the_device_usable_for_the_plainest() {
    let (backend, fallback) =
        with_broken_shaders(|source| source.contains(KernelConfig::THREE_INPUT_GATES.exactly_one.formula()));
    let strict = Backend::gpu(backend.hardware().gpu().unwrap().clone());
    assert!(matches!(strict.create(torus()), Err(EngineError::Gpu(GpuError::Compile { .. }))));
    for _ in 0..2 {
        let [mut engine, mut reference] = pair(&backend, &torus(), Soup::new(1, Density::HALF));
        run(&mut *engine, 30);
        run(&mut *reference, 30);
        assert_same(&mut *engine, &mut *reference);
    }
    assert!(matches!(&fallback.notices_after(0)[..], [notice] if notice.contains("plainer")));
}

#[test]
fn every_cell_is_stepped_if_the_kernel_for_skipping_does_not_compile() {
    let (backend, fallback) = with_broken_shaders(|source| source.contains("fn wake_near"));
    let [mut engine, mut reference] = pair(&backend, &torus(), Soup::new(1, Density::HALF));
    engine.set_skipping(Skipping::Always);
    run(&mut *engine, 48);
    run(&mut *reference, 48);
    assert_same(&mut *engine, &mut *reference);
    assert!(matches!(&fallback.notices_after(0)[..], [notice] if notice.contains("without skipping")));
}

#[test]
fn the_cpu_takes_over_a_running_world_whose_new_rule_has_no_kernel_that_compiles() {
    // Life's kernel is the only one without a generated circuit.
    let (backend, fallback) = with_broken_shaders(|source| source.contains("fn circuit"));
    let world = WorldSpec::of_soup(Soup::new(1, Density::HALF), torus());
    let [got, wanted] = [&backend, &Backend::reference()].map(|backend| {
        let mut simulation = Simulation::new(&world, backend).unwrap();
        let mut engines = Vec::new();
        for (rule, goal) in [("B3/S23", 25), ("B36/S23", 50)] {
            simulation.set_rule(rule.parse().unwrap()).unwrap();
            while simulation.generation() < goal {
                simulation.advance(goal, ADVANCE_BUDGET).unwrap();
            }
            engines.push(simulation.backend().engine());
        }
        (engines, simulation.digest(simulation.extent()).unwrap())
    });
    assert_eq!(got, (vec![Engine::Gpu, Engine::Cpu], wanted.1));
    assert!(matches!(&fallback.notices_after(0)[..], [notice] if notice.contains("using the CPU engine")));
}
