//! Alan Hensel's letters for the arrangements of a cell's neighbours.

use std::sync::LazyLock;

use super::table::{BlockBits, Neighbourhood};

const NW: BlockBits = 256;
const N: BlockBits = 128;
const NE: BlockBits = 64;
const W: BlockBits = 32;
const E: BlockBits = 8;
const SW: BlockBits = 4;
const S: BlockBits = 2;
const SE: BlockBits = 1;
const CLOCKWISE: [BlockBits; 8] = [N, NE, E, SE, S, SW, W, NW];

/// One example for each letter of up to four neighbours. Five or more take the letter of their complement.
#[rustfmt::skip]
const EXAMPLES: [(char, BlockBits); 31] = [
    ('c', NE), ('e', N),
    ('a', N | NE), ('c', NE | SE), ('e', N | E), ('i', N | S), ('k', N | SE), ('n', NE | SW),
    ('a', N | NE | E), ('c', NE | SE | SW), ('e', N | E | S), ('i', NE | E | SE), ('j', N | E | SE),
    ('k', N | E | SW), ('n', N | NE | SE), ('q', N | NE | SW), ('r', N | NE | S), ('y', N | SE | SW),
    ('a', N | NE | E | SE), ('c', NE | SE | SW | NW), ('e', N | E | S | W), ('i', N | NE | SE | S),
    ('j', N | E | S | SW), ('k', N | E | SE | SW), ('n', NE | E | SE | SW), ('q', N | NE | E | SW),
    ('r', N | NE | E | S), ('t', N | SE | S | SW), ('w', NE | E | S | SW), ('y', N | NE | SE | SW),
    ('z', N | NE | S | SW),
];

/// The letters that `count` neighbours can have, in order.
pub fn letters(count: u32) -> Vec<char> {
    let examples = EXAMPLES.iter().filter(|(_, arrangement)| arrangement.count_ones() == count.min(8 - count));
    examples.map(|&(letter, _)| letter).collect()
}

/// The letter of an arrangement of neighbours. Returns `None` for 0 or 8 neighbours.
pub fn letter_of(arrangement: BlockBits) -> Option<char> {
    static LETTERS: LazyLock<[Option<char>; 512]> = LazyLock::new(|| {
        let mut letters = [None; 512];
        for (letter, example) in EXAMPLES {
            for image in images(example) {
                letters[image] = Some(letter);
                if example.count_ones() < 4 {
                    letters[Neighbourhood::Moore.cells() ^ image] = Some(letter);
                }
            }
        }
        letters
    });
    LETTERS[arrangement]
}

/// An arrangement in each of its rotations and mirror images.
fn images(example: BlockBits) -> impl Iterator<Item = BlockBits> {
    (0..8).step_by(2).flat_map(move |turn| {
        [1, 7].map(|direction| {
            let live = (0..8).filter(|&place| example & CLOCKWISE[place] != 0);
            live.map(|place| CLOCKWISE[(place * direction + turn) % 8]).sum()
        })
    })
}
