//! Assembles the search shader's source.

use crate::engine::{one_word_rule, unroll};
use crate::search::plan::SoupSeries;

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../../shaders/search/", $name, ".wgsl"))
    };
}

pub fn source(series: &SoupSeries) -> String {
    let far_row_reach = series.isotropic_rule().interaction_width(2);
    let constants = format!("const FAR_ROW_REACH = {far_row_reach}u;");
    let loops = [("y", "TILE_HEIGHT", 8), ("r", "INNER_ROWS", 18), ("g", "SPAN", 6)];
    let field = loops
        .into_iter()
        .fold(wgsl!("field").to_owned(), |text, (name, bound, count)| unroll(&text, name, bound, count));
    let rule = one_word_rule(series.rule());
    [&constants, &rule, wgsl!("tables"), &field, wgsl!("soup"), wgsl!("gliders"), wgsl!("ash"), wgsl!("main")]
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::CatagolueSymmetry;
    use crate::testing::assert_translates;

    #[test]
    fn the_shader_translates_for_every_platform() {
        for rule in ["B3/S23", "B36/S23", "B3/S2-i34q", "B2-a/S12"] {
            let series = SoupSeries::new("k_".into(), CatagolueSymmetry::C1, rule.parse().unwrap()).unwrap();
            assert_translates(rule, &source(&series));
        }
    }
}
