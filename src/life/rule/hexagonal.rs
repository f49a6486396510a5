//! The letters for arrangements of a hexagon's neighbours, which are those of a benzene ring: ortho, meta and para.

use super::table::BlockBits;

/// The six neighbours, clockwise from the north.
const RING: [BlockBits; 6] = [128, 8, 1, 2, 32, 256];

pub fn letters(count: u32) -> Vec<char> {
    if (2..=4).contains(&count) { vec!['o', 'm', 'p'] } else { Vec::new() }
}

pub fn letter_of(arrangement: BlockBits) -> Option<char> {
    // Four live neighbours go by the two dead ones.
    let is_marked = |place: usize| (arrangement & RING[place % 6] != 0) != (arrangement.count_ones() == 4);
    let pairs = |apart: usize| (0..6).filter(|&place| is_marked(place) && is_marked(place + apart)).count();
    match (arrangement.count_ones(), pairs(1), pairs(2)) {
        (2 | 4, 1, _) | (3, 2, _) => Some('o'),
        (2 | 4, _, 1) | (3, 1, _) => Some('m'),
        (2..=4, _, _) => Some('p'),
        _ => None,
    }
}
