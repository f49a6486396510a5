//! Helpers that the unit tests of several modules share.

mod shaders;

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

use fearless_simd::Level;
use proptest::test_runner::{Config, RngSeed};

pub use shaders::{Compilers, assert_valid_shader};

use crate::gpu::{AdapterChoice, Adapters, Gpu, GpuOptions, Profile};

pub static ADAPTERS: LazyLock<Adapters> = LazyLock::new(Adapters::find);

/// Opens a new device on the fastest adapter. If there is no adapter, the test fails rather than being skipped.
pub fn gpu() -> Arc<Gpu> {
    gpu_with(|_| {})
}

/// Opens a device for a test that runs every engine. If `ASHFIELD_TEST_WITHOUT_ADAPTER` is set, this reports a skip and
/// returns `None`, so that the test still runs the other engines.
pub fn gpu_unless_skipped() -> Option<Arc<Gpu>> {
    if std::env::var_os("ASHFIELD_TEST_WITHOUT_ADAPTER").is_none() {
        return Some(gpu());
    }
    report_skip("the GPU's part of the tests of every engine", "ASHFIELD_TEST_WITHOUT_ADAPTER is set");
    None
}

/// Opens a device like `gpu`, but lets `change` alter its options. The trial device is off by default, because it would
/// compile each kernel twice.
pub fn gpu_with(change: impl FnOnce(&mut GpuOptions)) -> Arc<Gpu> {
    let adapter = ADAPTERS.choose(&AdapterChoice::Fastest).unwrap();
    let mut options = GpuOptions { uses_trial_device: false, ..GpuOptions::of(adapter).unwrap() };
    change(&mut options);
    Gpu::open_with(adapter, options).unwrap()
}

pub fn profile(name: &str) -> Profile {
    Profile::from_name(name).unwrap()
}

/// Returns a proptest configuration with a fixed seed, so that every run tries the same cases.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1970),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

/// Reports, once for each `what`, that a check cannot run here. It writes to standard error directly, because libtest
/// captures `eprintln!`.
pub fn report_skip(what: &str, why: &str) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if REPORTED.lock().unwrap().insert(what.into()) {
        std::io::stderr().write_all(format!("SKIPPED {what}: {why}\n").as_bytes()).unwrap();
    }
}

/// Returns every instruction set that this processor has. The sets that it lacks are reported as skipped.
pub fn simd_levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let wanted = [
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let wanted = [("native", Some(best)), ("x86-64", None)];
    for (name, _) in wanted.iter().filter(|(_, level)| level.is_none()) {
        report_skip(&format!("the {name} kernels"), "this processor lacks those instructions");
    }
    wanted.into_iter().filter_map(|(_, level)| level).collect()
}

#[track_caller]
fn parse_wgsl(name: &str, source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)))
}

/// Checks that a Rust struct and a WGSL struct have the same size, and the same fields at the same offsets with
/// the same sizes: `assert_wgsl_layout!(source, "WgslName", RustName { a, nested.b, c as wgsl_name })`.
///
/// List every member of the WGSL struct, in order. Rust fields that fill WGSL's implicit padding are left out.
macro_rules! assert_wgsl_layout {
    ($source:expr, $name:expr, $rust:ty { $($($field:ident).+ $(as $member:ident)?),+ $(,)? }) => {{
        let fields = vec![$($crate::testing::FieldLayout {
            name: [$(stringify!($field),)+ $(stringify!($member))?].last().unwrap().to_string(),
            offset: std::mem::offset_of!($rust, $($field).+),
            size: $crate::testing::size_of_field(|value: &$rust| &value.$($field).+),
        }),+];
        assert_eq!((size_of::<$rust>(), fields), $crate::testing::wgsl_struct_layout($source, $name), "{}", $name);
    }};
}
pub(crate) use assert_wgsl_layout;

/// The name of a struct's field, with its offset and size in bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct FieldLayout {
    pub name: String,
    pub offset: usize,
    pub size: usize,
}

/// Returns the size of the field that the given function selects. The function is not called.
pub fn size_of_field<T, F>(_: fn(&T) -> &F) -> usize {
    size_of::<F>()
}

/// Returns the size and the members of a WGSL struct, as naga lays it out.
#[track_caller]
pub fn wgsl_struct_layout(source: &str, name: &str) -> (usize, Vec<FieldLayout>) {
    let module = parse_wgsl(name, source);
    let found = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, found)| &found.inner) else {
        panic!("the shader has no struct {name}");
    };
    let fields = members.iter().map(|member| FieldLayout {
        name: member.name.clone().unwrap_or_default(),
        offset: member.offset as usize,
        size: module.types[member.ty].inner.size(module.to_ctx()) as usize,
    });
    (*span as usize, fields.collect())
}

/// Returns the size in bytes of a shader's global variable, or its stride if it is an array of no fixed length.
#[track_caller]
pub fn wgsl_binding_size(source: &str, name: &str) -> usize {
    let module = parse_wgsl(name, source);
    let found = module.global_variables.iter().find(|(_, found)| found.name.as_deref() == Some(name));
    let Some((_, variable)) = found else { panic!("the shader has no variable {name}") };
    match &module.types[variable.ty].inner {
        naga::TypeInner::Array { size: naga::ArraySize::Dynamic, stride, .. } => *stride as usize,
        other => other.size(module.to_ctx()) as usize,
    }
}
