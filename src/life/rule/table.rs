//! The transition table that every notation of a 3x3 rule is parsed into.

/// A cell's 3x3 block as nine bits, read row by row: north-west is 256, the cell 16 and south-east 1.
pub type BlockBits = usize;

pub const CENTRE: BlockBits = 16;
pub const FULL: BlockBits = 511;

/// For each `BlockBits` value, whether the middle cell is live in the next generation.
pub type TransitionTable = [bool; 512];

/// The cells of the block that count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    /// Returns the mask of the neighbours, which leaves out the middle cell.
    pub fn cells(self) -> BlockBits {
        match self {
            Self::Moore => 0b111_101_111,
            Self::Hexagonal => 0b110_101_011,
            Self::VonNeumann => 0b010_101_010,
        }
    }
}

/// What the parser of each notation returns.
pub struct ParsedRule {
    pub table: TransitionTable,
    pub states: u16,
    /// The rule's canonical text, as Golly writes it.
    pub spelling: String,
}

pub fn parse_states(digits: &str) -> Result<u16, String> {
    let states = digits.parse().ok().filter(|states| (2..=256).contains(states));
    states.ok_or_else(|| format!("a rule has 2 to 256 states, not {digits:?}"))
}
