use std::sync::Arc;

use super::config::KernelConfig;
use super::general::source::GeneralSource;
use super::source::{BandPass, KernelKind, gather, step_kernel};
use crate::gpu::Profile;
use crate::life::rule_table::RuleTable;
use crate::life::{Rule, Size};
use crate::testing::{Compilers, assert_valid_shader, profile};

/// Life, and a rule of each other kind that the fast kernels step. The last two have the most code.
const RULES: [&str; 8] = [
    "B3/S23",
    "B03/S23",
    "B3/S2-i34q",
    "345/2/4",
    "WireWorld",
    "2-a/3i/9",
    "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k",
    "1c2-k3aejr4-cz6k/2ce3-ky4aqw5n/256",
];

/// Returns each kernel that a device of this profile can be given for the rule without tuning.
fn default_kernels(profile: Profile, rule: &Rule) -> Vec<(KernelConfig, KernelKind)> {
    let roomy = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..Default::default() };
    let mut kernels = vec![
        (KernelConfig::for_skipping(profile, rule), KernelKind::Sparse),
        (KernelConfig::plainest(profile, rule), KernelKind::Dense),
    ];
    for limits in [roomy, wgpu::Limits::default()] {
        for side in [1024, 4096, 8192, 65_536] {
            kernels.push((KernelConfig::choose(profile, &limits, Size::square(side), rule), KernelKind::Dense));
        }
    }
    kernels
}

#[test]
fn every_shader_of_the_step_kernel_is_valid() {
    for spelling in RULES {
        let rule: Rule = spelling.parse().unwrap();
        let mut for_fxc = default_kernels(profile("fxc"), &rule);
        // On AMD's cards, FXC gets the other circuit.
        for_fxc.extend(default_kernels(Profile { uses_fxc: true, ..profile("amd") }, &rule));
        let mut kernels = for_fxc.clone();
        kernels.extend(Profile::NAMED.into_iter().flat_map(|(_, profile)| default_kernels(profile, &rule)));
        if rule.is_life() {
            let variations = KernelConfig::VARIATIONS.into_iter().flat_map(|vary| vary(KernelConfig::ALL[4]));
            let tuned: Vec<_> = variations.map(|config| (config, KernelKind::Dense)).collect();
            for_fxc.extend(tuned.iter().filter(|(config, _)| config.compiles_quickly(profile("fxc"), &rule)));
            kernels.extend(tuned);
        }
        for (index, &(config, kind)) in kernels.iter().enumerate() {
            if !kernels[..index].contains(&(config, kind)) {
                let compilers = match config.workgroup_bytes() {
                    32_769.. => Compilers::VulkanOnly,
                    _ if for_fxc.contains(&(config, kind)) => Compilers::All,
                    _ => Compilers::NotFxc,
                };
                let name = format!("step {spelling} {kind:?} {config}");
                assert_valid_shader(&name, &step_kernel(config, &rule, kind), compilers);
            }
        }
    }
}

/// Returns a table whose next state is a scramble of three cells' states, so that no small circuit computes it.
fn large_table() -> Rule {
    const STATES: u32 = 13;
    let mut text = format!("@RULE Scramble\n@TABLE\nn_states:{STATES}\nneighborhood:oneDimensional\nsymmetries:none\n");
    for block in 1..STATES.pow(3) {
        let next = block.wrapping_mul(0x9e37_79b1).rotate_left(11) % STATES;
        text += &format!("{},{},{},{next}\n", block % STATES, block / STATES % STATES, block / STATES / STATES);
    }
    Arc::new(RuleTable::parse("Scramble", &text).unwrap()).into()
}

#[test]
fn every_shader_of_the_general_path_is_valid() {
    let rules =
        ["B03/S23", "345/2/256", "WireWorld", "Langtons-Ant", "Bosco", "R130,C9,S2,5-9,B3,NC", "R500,C0,S2,B3,NM"];
    let mut rules: Vec<(String, Rule)> = rules.map(|spelling| (spelling.into(), spelling.parse().unwrap())).into();
    rules.push(("large table".into(), large_table()));
    for (name, rule) in rules {
        let GeneralSource { pad, count, finish, table, .. } = GeneralSource::new(&rule);
        assert!(name != "large table" || !table.is_empty(), "that table is meant to be looked up cell by cell");
        assert_valid_shader(&format!("pad {name}"), &pad, Compilers::All);
        assert_valid_shader(&format!("finish {name}"), &finish, Compilers::All);
        if let Some((count, _)) = count {
            assert_valid_shader(&format!("count {name}"), &count, Compilers::All);
        }
    }
}

#[test]
fn every_shader_of_the_other_passes_is_valid() {
    for pass in BandPass::ALL {
        assert_valid_shader(&format!("{pass:?}"), &pass.source(), Compilers::All);
    }
    assert_valid_shader("gather", &gather(), Compilers::All);
}

#[test]
fn fxc_gets_only_kernels_that_it_compiles_in_time() {
    for spelling in RULES {
        let rule: Rule = spelling.parse().unwrap();
        for (config, _) in default_kernels(profile("fxc"), &rule) {
            assert!(config.compiles_in_time(profile("fxc"), &rule), "{spelling}: {config}");
        }
    }
    let on_a_huge_grid =
        |name| KernelConfig::choose(profile(name), &Default::default(), Size::square(65_536), &Rule::life());
    assert_eq!([on_a_huge_grid("nvidia").rows, on_a_huge_grid("fxc").rows], [24, 8]);
    assert!(!on_a_huge_grid("nvidia").compiles_in_time(profile("fxc"), &Rule::life()));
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
