//! Alan Hensel's letters for the arrangements of a cell's neighbours.

use std::sync::LazyLock;

use super::{Block, Neighbourhood};

const NW: Block = 256;
const N: Block = 128;
const NE: Block = 64;
const W: Block = 32;
const E: Block = 8;
const SW: Block = 4;
const S: Block = 2;
const SE: Block = 1;
const CLOCKWISE: [Block; 8] = [N, NE, E, SE, S, SW, W, NW];

/// One example of each shape of up to four neighbours. More take the letter of their complement.
#[rustfmt::skip]
const SHAPES: [(char, Block); 31] = [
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
    let shapes = SHAPES.iter().filter(|(_, ring)| ring.count_ones() == count.min(8 - count));
    shapes.map(|&(letter, _)| letter).collect()
}

/// The letter of an arrangement of neighbours. None and all eight have no letter.
pub fn letter_of(ring: Block) -> Option<char> {
    static LETTERS: LazyLock<[Option<char>; 512]> = LazyLock::new(|| {
        let mut letters = [None; 512];
        for (letter, shape) in SHAPES {
            for image in images(shape) {
                letters[image] = Some(letter);
                if shape.count_ones() < 4 {
                    letters[Neighbourhood::Moore.cells() ^ image] = Some(letter);
                }
            }
        }
        letters
    });
    LETTERS[ring]
}

/// A shape in each of its rotations and mirror images.
fn images(shape: Block) -> impl Iterator<Item = Block> {
    (0..8).step_by(2).flat_map(move |turn| {
        [1, 7].map(|direction| {
            let live = (0..8).filter(|&place| shape & CLOCKWISE[place] != 0);
            live.map(|place| CLOCKWISE[(place * direction + turn) % 8]).sum()
        })
    })
}
