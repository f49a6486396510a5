//! What the Life community calls the objects that soups leave most often.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::apgcode;

/// From apgcode to name.
pub static COMMON_NAMES: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| include_str!("names.tsv").lines().filter_map(|line| line.split_once('\t')).collect());

/// An object's name, or why it has no code of its own.
pub fn of(code: &str) -> Option<&'static str> {
    match code {
        apgcode::PATHOLOGICAL => Some("(does not repeat)"),
        apgcode::AGAINST_BORDER => Some("(leans on the border)"),
        apgcode::EXPLOSIVE => Some("(explodes)"),
        apgcode::REPLICATOR => Some("(grows unevenly, like a replicator)"),
        apgcode::LINEAR => Some("(grows linearly, with no period found)"),
        _ if code.starts_with(apgcode::OVERSIZED) => Some("(too large, or goes round the torus)"),
        _ => COMMON_NAMES.get(code).copied().or(code.starts_with("yl").then_some("(grows linearly)")),
    }
}
