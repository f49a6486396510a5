//! What the Life community calls the objects that soups leave most often.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::apgcode;

/// Maps an object's apgcode to its common name.
pub static COMMON_NAMES: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| include_str!("names.tsv").lines().filter_map(|line| line.split_once('\t')).collect());

/// The named objects whose codes do not spell out their cells, each with some RLE that grows into it. Both patterns are a
/// switch engine beside a block.
const SEEDS: [(&str, &str); 2] = [
    ("block-laying switch engine", "bobo$o$bo2bo$3b3o4b2o$10b2o!"),
    ("glider-producing switch engine", "bobo9b2o$o12b2o$bo2bo$3b3o!"),
];

/// Returns text from which the pattern of a named object can be read. That is usually its code.
pub fn pattern_text<'a>(code: &'a str, name: &str) -> &'a str {
    SEEDS.iter().find(|(seeded, _)| *seeded == name).map_or(code, |(_, cells)| cells)
}

/// Returns the common name of the object with this code, or `None` if it has none.
pub fn common_name(code: &str) -> Option<&'static str> {
    COMMON_NAMES.get(code).copied()
}

/// Returns the code and the usual name of the object that a user has named. Case, blanks and punctuation do not matter.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let letters =
        |text: &str| -> String { text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect() };
    // What begins like a path names no object.
    let wanted = Some(name).filter(|name| !name.starts_with(['.', '/'])).map(letters)?;
    COMMON_NAMES.iter().map(|(&code, &name)| (code, name)).filter(|(_, name)| letters(name) == wanted).min()
}

/// Like `common_name`, but for a code that does not spell out an object's cells, it returns a description in brackets.
pub fn of(code: &str) -> Option<&'static str> {
    match code {
        apgcode::PATHOLOGICAL => Some("(does not repeat)"),
        apgcode::AGAINST_BORDER => Some("(leans on the border)"),
        apgcode::EXPLOSIVE => Some("(explodes)"),
        apgcode::REPLICATOR => Some("(grows unevenly, like a replicator)"),
        apgcode::LINEAR => Some("(grows linearly, with no period found)"),
        _ => {
            if code.starts_with(apgcode::OVERSIZED) {
                Some("(too large, or goes round the torus)")
            } else if let Some(name) = common_name(code) {
                Some(name)
            } else if code.starts_with("yl") {
                Some("(grows linearly)")
            } else {
                None
            }
        }
    }
}
