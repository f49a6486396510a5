use super::config::KernelConfig;
use super::source::{BandPass, KernelKind, gather, step_kernel};
use crate::testing::assert_translates;

#[test]
fn every_shader_variant_translates_for_every_platform() {
    for pass in BandPass::ALL {
        assert_translates(&format!("{pass:?}"), &pass.source());
    }
    for config in KernelConfig::VARIATIONS.into_iter().flat_map(|vary| vary(KernelConfig::ALL[4])) {
        assert_translates(&config.to_string(), &step_kernel(config, &crate::life::Rule::life(), KernelKind::Dense));
    }
    assert_translates("gather", &gather());
    for (config, kind) in KernelConfig::ALL
        .map(|config| (config, KernelKind::Dense))
        .into_iter()
        .chain(KernelConfig::ALL_SPARSE.map(|config| (config, KernelKind::Sparse)))
    {
        for rule in ["B3/S23", "B03/S23", "B3/S2-i34q", "345/2/4", "2-a/3i/9"] {
            assert_translates(&format!("{rule} {config:?}"), &step_kernel(config, &rule.parse().unwrap(), kind));
        }
    }
}

#[test]
fn no_loop_over_rows_or_planes_is_left_to_the_driver() {
    let source = step_kernel(KernelConfig::ALL[0], &"345/2/4".parse().unwrap(), KernelKind::Dense);
    assert!(source.contains("let r = 31u;") && !source.contains("var r ") && !source.contains("var p "));
}

#[test]
fn the_tuner_can_start_from_every_config_that_life_gets() {
    let limits = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..Default::default() };
    let unsound: Vec<KernelConfig> = KernelConfig::ALL.into_iter().filter(|config| !config.is_valid(&limits)).collect();
    assert_eq!(unsound, [KernelConfig::ALL[7]], "only the config for many planes");
}

#[test]
fn a_tuning_record_of_the_first_version_keeps_its_meaning() {
    let saved = r#"{"cells": 16777216, "lanes_x": 8, "lanes_y": 32, "rows": 8, "halo": 48, "carry": "textbook",
        "majority": "xor", "exactly_one": "xor"}"#;
    assert_eq!(
        serde_json::from_str::<super::Tuned>(saved).unwrap(),
        super::Tuned { cells: 1 << 24, config: KernelConfig::ALL[5] }
    );
}
