//! The soups that Catagolue and apgsearch use: the 256 bits of a seed's SHA-256, laid out with a symmetry.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::Point;

/// Which cells a part of a soup takes from the block, the rectangle that the hash's bits fill row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// All the cells, as they are.
    Block,
    /// All the cells, with x and y swapped.
    Transposed,
    /// The cells with x >= y, and their transposes.
    Upper,
    /// The cells with x <= y, and their transposes.
    Lower,
}

/// Whether a part of a soup is mirrored in x, and whether in y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Mirror {
    x: bool,
    y: bool,
}

const SAME: Mirror = Mirror { x: false, y: false };
const X: Mirror = Mirror { x: true, y: false };
const Y: Mirror = Mirror { x: false, y: true };
const XY: Mirror = Mirror { x: true, y: true };

/// One of Catagolue's twenty symmetries of the square grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CatagolueSymmetry {
    name: &'static str,
    /// The width of the block that the hash's bits fill, row by row.
    width: i64,
    /// A mirror takes x to `-x - gaps[0]`, and y to `-y - gaps[1]`.
    gaps: [i64; 2],
    /// The copies of the block that together make up a soup.
    parts: &'static [(Source, Mirror)],
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CatagolueSoupError {
    #[error("{0:?} is not one of Catagolue's symmetries, which are {names}", names = CatagolueSymmetry::names())]
    UnknownSymmetry(String),
    #[error("it must be a symmetry, a slash and a seed, such as C1/k_abc123")]
    NotASoup,
    #[error("it holds the control character {0:?}; type it again without that")]
    ControlCharacter(char),
}

impl CatagolueSymmetry {
    pub const C1: Self = Self::ALL[0];
    pub const ALL: [Self; 20] = {
        use Source::{Block, Lower, Transposed, Upper};
        const fn plain(name: &'static str, width: i64) -> CatagolueSymmetry {
            CatagolueSymmetry { name, width, gaps: [0, 0], parts: &[(Block, SAME)] }
        }
        const fn of(name: &'static str, gaps: [i64; 2], parts: &'static [(Source, Mirror)]) -> CatagolueSymmetry {
            CatagolueSymmetry { name, width: 16, gaps, parts }
        }
        let c2 = &[(Block, SAME), (Block, XY)];
        let c4 = &[(Block, SAME), (Block, XY), (Transposed, X), (Transposed, Y)];
        let d2 = &[(Block, SAME), (Block, Y)];
        let d4 = &[(Block, SAME), (Block, X), (Block, Y), (Block, XY)];
        let d4_diagonal = &[(Upper, SAME), (Upper, XY), (Lower, X), (Lower, Y)];
        let d8 = &[(Upper, SAME), (Upper, X), (Upper, Y), (Upper, XY)];
        [
            plain("C1", 16),
            plain("8x32", 32),
            plain("4x64", 64),
            plain("2x128", 128),
            plain("1x256", 256),
            of("C2_1", [0, 0], c2),
            of("C2_2", [1, 0], c2),
            of("C2_4", [1, 1], c2),
            of("C4_1", [0, 0], c4),
            of("C4_4", [1, 1], c4),
            of("D2_+1", [0, 0], d2),
            of("D2_+2", [0, 1], d2),
            of("D2_x", [0, 0], &[(Upper, SAME)]),
            of("D4_+1", [0, 0], d4),
            of("D4_+2", [1, 0], d4),
            of("D4_+4", [1, 1], d4),
            of("D4_x1", [0, 0], d4_diagonal),
            of("D4_x4", [1, 1], d4_diagonal),
            of("D8_1", [0, 0], d8),
            of("D8_4", [1, 1], d8),
        ]
    };

    fn names() -> String {
        Self::ALL.map(|symmetry| symmetry.name).join(", ")
    }

    /// Returns, for each bit of the hash, the cells that are live if that bit is set. `root` is a seed or the prefix of
    /// one: all the seeds of a root have the same layout.
    pub fn layout(self, root: &str) -> Vec<Vec<Point>> {
        let is_transposed = self.name == "C2_2" && !root.starts_with("l_");
        let position_in_block = |bit: i64| {
            if is_transposed {
                Point { x: bit / 16, y: bit % 16 }
            } else {
                Point { x: bit % self.width, y: bit / self.width }
            }
        };
        (0..256).map(|bit| self.images_of(position_in_block(bit))).collect()
    }

    /// Returns the cells of a soup that are copies of one cell of the block.
    fn images_of(self, Point { x, y }: Point) -> Vec<Point> {
        let mut images = Vec::new();
        for &(source, mirror) in self.parts {
            let unmirrored: &[[i64; 2]] = match source {
                Source::Block => &[[x, y]],
                Source::Transposed => &[[y, x]],
                Source::Upper if x < y => &[],
                Source::Lower if x > y => &[],
                Source::Upper | Source::Lower => &[[x, y], [y, x]],
            };
            for &[x, y] in unmirrored {
                images.push(Point {
                    x: if mirror.x { -x - self.gaps[0] } else { x },
                    y: if mirror.y { -y - self.gaps[1] } else { y },
                });
            }
        }
        images
    }
}

impl FromStr for CatagolueSymmetry {
    type Err = CatagolueSoupError;

    /// Parses a symmetry's name in any letter case. G is read as C and H as D: Catagolue writes those letters where a
    /// GPU did the search, and the soups are the same.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_uppercase().replacen('G', "C", 1).replacen('H', "D", 1);
        let found = Self::ALL.into_iter().find(|symmetry| symmetry.name.eq_ignore_ascii_case(&name));
        found.ok_or_else(|| CatagolueSoupError::UnknownSymmetry(text.into()))
    }
}

impl fmt::Display for CatagolueSymmetry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name)
    }
}

/// One of Catagolue's soups. It is written as its symmetry, a slash and its seed, as in `C1/k_abc123`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CatagolueSoup {
    pub symmetry: CatagolueSymmetry,
    pub seed: String,
}

impl CatagolueSoup {
    /// Returns `text` as a seed, or an error if it holds a control character. A stray carriage return would give other
    /// soups, and nobody would see why.
    pub fn check_seed(text: &str) -> Result<String, CatagolueSoupError> {
        match text.chars().find(|character| character.is_control()) {
            Some(control) => Err(CatagolueSoupError::ControlCharacter(control)),
            None => Ok(text.into()),
        }
    }

    /// Returns the indices of the bits that are set in the hash of `seed`. Index 0 is the first byte's highest bit.
    pub fn set_bits(seed: &str) -> impl Iterator<Item = usize> + use<> {
        let words: [[u8; 8]; 4] = bytemuck::cast(<[u8; 32]>::from(Sha256::digest(seed)));
        words.into_iter().enumerate().flat_map(|(index, bytes)| {
            let word = u64::from_be_bytes(bytes).reverse_bits();
            // Each value in this sequence is the one before it with its lowest set bit cleared.
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    /// Returns the soup's live cells. A cell may be listed more than once.
    pub fn cells(&self) -> Vec<Point> {
        let layout = self.symmetry.layout(&self.seed);
        Self::set_bits(&self.seed).flat_map(|bit| &layout[bit]).copied().collect()
    }
}

impl FromStr for CatagolueSoup {
    type Err = CatagolueSoupError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (symmetry, seed) = text.split_once('/').ok_or(CatagolueSoupError::NotASoup)?;
        if seed.is_empty() {
            return Err(CatagolueSoupError::NotASoup);
        }
        Ok(Self { symmetry: symmetry.parse()?, seed: Self::check_seed(seed)? })
    }
}

impl fmt::Display for CatagolueSoup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.symmetry, self.seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_soup_is_its_seeds_hash_row_by_row() {
        let cells = "C1/ashfield_0".parse::<CatagolueSoup>().unwrap().cells();
        let row = |y| (0..16).map(|x| if cells.contains(&Point { x, y }) { 'o' } else { '.' }).collect::<String>();
        assert_eq!((cells.len(), &row(0)[..], &row(1)[..]), (132, ".o.ooo.o.....o..", "o.o.oo.ooo.....o"));
    }

    #[test]
    fn a_symmetry_is_read_in_any_case_and_the_seed_as_it_is() {
        for (typed, written) in [("g1/A b/c", "C1/A b/c"), ("h4_X1/k", "D4_x1/k"), ("8X32/-1", "8x32/-1")] {
            assert_eq!(typed.parse::<CatagolueSoup>().unwrap().to_string(), written);
        }
        for (typed, fault) in [("C3/a", "C2_4"), ("k_abc", "slash"), ("C1/", "slash"), ("C1/a\r", "control")] {
            assert!(typed.parse::<CatagolueSoup>().unwrap_err().to_string().contains(fault), "{typed}");
        }
    }
}
