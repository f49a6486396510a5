//! Parses MAP rules, which spell out the whole transition table in base 64.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::table::{CENTRE, Neighbourhood, ParsedRule, parse_states};

const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// The number of base 64 digits in the table of each neighbourhood.
const TABLE_LENGTHS: [(usize, Neighbourhood); 3] =
    [(86, Neighbourhood::Moore), (22, Neighbourhood::Hexagonal), (6, Neighbourhood::VonNeumann)];

/// The minimum length of a MAP rule whose "MAP" is not in capitals. Shorter text could be a rule's name.
const MIN_LENGTH_IN_OTHER_CASE: usize = 25;

/// Returns whether `text` is meant as a MAP rule.
pub fn is_map(text: &str) -> bool {
    let starts_with_map_in_any_case = text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("map"));
    text.starts_with("MAP") || starts_with_map_in_any_case && text.len() >= MIN_LENGTH_IN_OTHER_CASE
}

/// Parses the text that follows the word MAP.
pub fn parse(text: &str) -> Result<ParsedRule, String> {
    let MapParts { digits, neighbourhood, states } =
        split(text).ok_or("MAP takes 86 characters of base 64 (22 for hexagonal, 6 for von Neumann)")?;
    let bytes = BASE64.decode(digits).map_err(|_| "MAP takes only letters, digits, + and /")?;
    let states = parse_states(states)?;

    let places = index_places(neighbourhood);
    let table = std::array::from_fn(|block| {
        let index = places.iter().fold(0, |index, place| index << 1 | block >> place & 1);
        bytes[index / 8] << (index % 8) & 0x80 != 0
    });
    let suffix = if states > 2 { format!("/{states}") } else { String::new() };
    Ok(ParsedRule { table, states, spelling: format!("MAP{}{suffix}", BASE64.encode(&bytes)) })
}

struct MapParts<'a> {
    /// The table, in base 64.
    digits: &'a str,
    neighbourhood: Neighbourhood,
    states: &'a str,
}

/// Splits the text after MAP into the table and the number of states. Returns `None` if the table's length fits no
/// neighbourhood.
fn split(text: &str) -> Option<MapParts<'_>> {
    for (length, neighbourhood) in TABLE_LENGTHS {
        let Some((digits, rest)) = text.split_at_checked(length) else { continue };
        let rest = rest.trim_start_matches('=');
        if rest.is_empty() {
            return Some(MapParts { digits, neighbourhood, states: "2" });
        }
        // A slash is also a digit of base 64, so it starts a number of states only if it follows a whole table.
        if let Some(states) = rest.strip_prefix('/')
            && states.len() <= 3
        {
            return Some(MapParts { digits, neighbourhood, states });
        }
    }
    None
}

/// Returns the positions of the block's bits that make up an index into the table, from the index's top bit down.
fn index_places(neighbourhood: Neighbourhood) -> Vec<usize> {
    /// Golly reads a hexagonal block from the bottom up: south, south-east, west, centre, east, north-west, north.
    const HEXAGONAL: [usize; 7] = [1, 0, 5, 4, 3, 8, 7];
    let used = neighbourhood.cells() | CENTRE;
    match neighbourhood {
        Neighbourhood::Hexagonal => HEXAGONAL.into(),
        Neighbourhood::Moore | Neighbourhood::VonNeumann => {
            (0..9).rev().filter(|place| used >> place & 1 != 0).collect()
        }
    }
}
