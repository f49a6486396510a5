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

/// An example arrangement for each letter, for up to four live neighbours. An arrangement of five or more has the
/// letter of its complement.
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

/// Returns the letters that an arrangement of `count` live neighbours can have, in alphabetical order.
pub fn letters(count: u32) -> Vec<char> {
    let examples = EXAMPLES.iter().filter(|(_, arrangement)| arrangement.count_ones() == count.min(8 - count));
    examples.map(|&(letter, _)| letter).collect()
}

/// Returns the letter of an arrangement of live neighbours, or `None` if it has 0 or 8 of them.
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

/// Returns an arrangement in each of its rotations and mirror images.
pub fn images(example: BlockBits) -> Vec<BlockBits> {
    let mut images = Vec::new();
    // A quarter turn moves each neighbour two places round the ring.
    for turn in (0..8).step_by(2) {
        // Seven places clockwise is one place anticlockwise, which gives the mirror image.
        for direction in [1, 7] {
            let live = (0..8).filter(|&place| example & CLOCKWISE[place] != 0);
            images.push(live.map(|place| CLOCKWISE[(place * direction + turn) % 8]).sum());
        }
    }
    images
}
