use super::shape::Shape;
use super::source::{BandPass, Tiles, gather, step_kernel};
use crate::testing::assert_translates;

#[test]
fn every_shader_variant_translates_for_every_platform() {
    for pass in BandPass::ALL {
        assert_translates(&format!("{pass:?}"), &pass.source());
    }
    for shape in Shape::VARIATIONS.into_iter().flat_map(|vary| vary(Shape::ALL[4])) {
        assert_translates(&shape.to_string(), &step_kernel(shape, &crate::life::Rule::life(), Tiles::All));
    }
    assert_translates("gather", &gather());
    for (shape, tiles) in Shape::ALL
        .map(|shape| (shape, Tiles::All))
        .into_iter()
        .chain(Shape::ALL_SLEEPY.map(|shape| (shape, Tiles::Awake)))
    {
        for rule in ["B3/S23", "B03/S23", "B3/S2-i34q", "345/2/4", "2-a/3i/9"] {
            assert_translates(&format!("{rule} {shape:?}"), &step_kernel(shape, &rule.parse().unwrap(), tiles));
        }
    }
}

#[test]
fn no_loop_over_rows_or_planes_is_left_to_the_driver() {
    let source = step_kernel(Shape::ALL[0], &"345/2/4".parse().unwrap(), Tiles::All);
    assert!(source.contains("let r = 31u;") && !source.contains("var r ") && !source.contains("var p "));
}

#[test]
fn uniforms_are_as_large_as_their_twins() {
    let size_in = |source: &str, name: &str| {
        let module = naga::front::wgsl::parse_str(source).unwrap();
        let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
        found.inner.size(module.to_ctx()) as usize
    };
    let step = step_kernel(Shape::ALL[0], &crate::life::Rule::life(), Tiles::All);
    assert_eq!(size_in(&step, "Grid"), size_of::<super::kernel::StepUniform>());
    assert_eq!(size_in(&BandPass::Read.source(), "Band"), size_of::<super::storage::BandUniform>());
}

#[test]
fn the_tuner_can_start_from_every_shape_that_life_gets() {
    let limits = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..Default::default() };
    let unsound: Vec<Shape> = Shape::ALL.into_iter().filter(|shape| !shape.is_sound(&limits)).collect();
    assert_eq!(unsound, [Shape::ALL[7]], "only the shape for many planes");
}

#[test]
fn a_tuning_record_of_the_first_version_keeps_its_meaning() {
    let saved = r#"{"cells": 16777216, "lanes_x": 8, "lanes_y": 32, "rows": 8, "halo": 48, "carry": "textbook",
        "majority": "xor", "exactly_one": "xor"}"#;
    assert_eq!(
        serde_json::from_str::<super::Tuned>(saved).unwrap(),
        super::Tuned { cells: 1 << 24, shape: Shape::ALL[5] }
    );
}
