//! What the unit tests of several modules share.

use std::sync::{Arc, LazyLock};

use proptest::test_runner::{Config, RngSeed};

use crate::gpu::{AdapterChoice, Adapters, Gpu};

pub static ADAPTERS: LazyLock<Adapters> = LazyLock::new(Adapters::find);

/// A device of its own on the fastest adapter. Having none is a failure, not a reason to skip.
pub fn gpu() -> Arc<Gpu> {
    Gpu::open(ADAPTERS.choose(&AdapterChoice::Fastest).unwrap()).unwrap()
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1970),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

/// Checks that a shader is valid without optional features, and becomes SPIR-V, MSL and HLSL.
#[track_caller]
pub fn assert_translates(name: &str, source: &str) {
    use naga::back::{hlsl, msl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    spv::write_vec(&module, &info, &Default::default(), None).expect(name);
    let metal = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &metal, &Default::default()).expect(name);
    assert!(translation.entry_point_names.iter().all(Result::is_ok), "{name}");
    hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
        .write(&module, &info, None)
        .expect(name);
}
