//! Assembles the search shader's source.

use crate::engine::{one_word_rule, unroll};
use crate::soups::search::plan::SoupSeries;

/// The number of lanes (invocations) in a workgroup. This must match `LANES` in `shaders/search/lanes.wgsl`.
pub const LANES: u64 = 64;

/// The number of soups that a workgroup runs at once. More would fill the lanes a little better, but each soup takes
/// workgroup memory, and a field in the GPU's memory.
pub const SOUPS_PER_WORKGROUP: u64 = 4;

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../../../shaders/search/", $name, ".wgsl"))
    };
}

/// Returns the WGSL source of the search shader for the series' rule, on a device that has `features`.
///
/// Under Vulkan's memory model, one lane is sure to see what another has stored in a buffer only if the buffer is
/// declared coherent. Standard WGSL has no way to say that, so the attribute is added where the device has it.
pub fn source(series: &SoupSeries, features: wgpu::Features) -> String {
    // This is the number of columns by which two cells that are two rows apart may differ and still interact.
    let far_row_range = series.isotropic_rule().interaction_width(2);
    let constants = format!("const FAR_ROW_RANGE = {far_row_range}u; const SOUPS = {SOUPS_PER_WORKGROUP}u;");
    let attribute = if features.contains(wgpu::Features::MEMORY_DECORATION_COHERENT) { "@coherent" } else { "" };
    let field = wgsl!("field").replace("/* coherent */", attribute);
    let mut step = wgsl!("step").to_owned();
    // The loops of `step_tile` are unrolled. Each entry is a loop's variable, the name of its bound, and that bound's
    // value.
    for (variable, bound, count) in [("y", "TILE_HEIGHT", 8), ("r", "INNER_ROWS", 18), ("g", "SPAN", 6)] {
        step = unroll(&step, variable, bound, count);
    }
    let rule = one_word_rule(series.rule());
    [
        &constants,
        &rule,
        wgsl!("tables"),
        wgsl!("lanes"),
        &field,
        &step,
        wgsl!("soup"),
        wgsl!("ships"),
        wgsl!("release"),
        wgsl!("ash"),
        wgsl!("turn"),
        wgsl!("main"),
    ]
    .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::CatagolueSymmetry;
    use crate::testing::{Compilers, assert_valid_shader};

    #[test]
    fn every_shader_of_the_search_is_valid() {
        for rule in ["B3/S23", "B36/S23", "B3/S2-i34q", "B2-a/S12"] {
            let series = SoupSeries::new("k_".into(), CatagolueSymmetry::C1, rule.parse().unwrap()).unwrap();
            let coherent = source(&series, wgpu::Features::MEMORY_DECORATION_COHERENT);
            assert_eq!(coherent.matches("@coherent").count(), 2);
            assert_valid_shader(&format!("search {rule} coherent"), &coherent, Compilers::NotFxc);
            assert_valid_shader(
                &format!("search {rule}"),
                &source(&series, wgpu::Features::empty()),
                Compilers::NotFxc,
            );
        }
    }
}
