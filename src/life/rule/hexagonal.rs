//! The letters for arrangements of a hexagon's neighbours, which are those of a benzene ring: ortho, meta and para.

use super::table::BlockBits;

/// The six neighbours, clockwise from the north.
const RING: [BlockBits; 6] = [128, 8, 1, 2, 32, 256];

/// Returns the letters that an arrangement of `count` live neighbours can have.
pub fn letters(count: u32) -> Vec<char> {
    if (2..=4).contains(&count) { vec!['o', 'm', 'p'] } else { Vec::new() }
}

/// Returns the letter of an arrangement of live neighbours, or `None` unless it has two to four of them.
pub fn letter_of(arrangement: BlockBits) -> Option<char> {
    let count = arrangement.count_ones();
    // An arrangement of four live neighbours has the letter of its two dead ones.
    let marked = if count == 4 { !arrangement } else { arrangement };
    let is_marked = |place: usize| marked & RING[place % 6] != 0;
    let pairs = |apart: usize| (0..6).filter(|&place| is_marked(place) && is_marked(place + apart)).count();
    match count {
        2 | 4 if pairs(1) == 1 => Some('o'),
        2 | 4 if pairs(2) == 1 => Some('m'),
        3 if pairs(1) == 2 => Some('o'),
        3 if pairs(1) == 1 => Some('m'),
        2..=4 => Some('p'),
        _ => None,
    }
}
