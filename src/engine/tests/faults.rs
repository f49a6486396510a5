//! What the GPU engine does after an error.

use super::*;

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
