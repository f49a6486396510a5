//! MAP rules: the table itself, in base 64.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::table::{CENTRE, Neighbourhood, ParsedRule, parse_states};

const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// Text that starts with MAP in capitals always is one. In other letter cases it must be too long for a rule's name.
pub fn is_map(text: &str) -> bool {
    text.starts_with("MAP") || text.len() >= 25 && text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("map"))
}

/// `text` is what follows the word MAP.
pub fn parse(text: &str) -> Result<ParsedRule, String> {
    let kinds = [(86, Neighbourhood::Moore), (22, Neighbourhood::Hexagonal), (6, Neighbourhood::VonNeumann)];
    // A slash is also a digit of base 64, so it starts a number of states only if it follows a whole table.
    let fits = |&(length, neighbourhood): &(usize, Neighbourhood)| {
        let (digits, rest) = text.split_at_checked(length)?;
        let rest = rest.trim_start_matches('=');
        let states = if rest.is_empty() { "2" } else { rest.strip_prefix('/').filter(|states| states.len() <= 3)? };
        Some((digits, neighbourhood, states))
    };
    let (digits, neighbourhood, states) = kinds
        .iter()
        .find_map(fits)
        .ok_or("MAP takes 86 characters of base 64 (22 for hexagonal, 6 for von Neumann)")?;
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

/// The bits of a block that make up an index into the table, from the index's top bit down.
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
