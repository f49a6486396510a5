//! Encodes runs of cells as lines of RLE. Runs are found a word at a time, from the bits where a cell differs from the
//! one before it.

use std::io::{self, Write};

/// The symbols in which states are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    /// `b` is a dead cell and `o` a live one.
    TwoState,
    /// `.` is state 0, and `A` to `X` are states 1 to 24. Each further 24 states add a prefix, from `p` on.
    MultiState,
}

/// Up to eight characters, packed into a word so that appending them needs no branch.
#[derive(Clone, Copy)]
struct Token {
    bytes: u64,
    length: usize,
}

impl Token {
    fn new(text: &[u8]) -> Self {
        Self { bytes: text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), length: text.len() }
    }

    fn of_state(state: u8, alphabet: Alphabet) -> Self {
        let is_two_state = alphabet == Alphabet::TwoState;
        match state {
            0 => Self::new(if is_two_state { b"b" } else { b"." }),
            1 if is_two_state => Self::new(b"o"),
            1..=24 => Self::new(&[b'A' + state - 1]),
            _ => Self::new(&[b'p' + (state - 25) / 24, b'A' + (state - 25) % 24]),
        }
    }
}

const MAX_LINE_LENGTH: usize = 70;

/// The counts of runs shorter than this are formatted in advance. Longer runs are rare enough to be formatted one by
/// one.
const SHORT_RUNS: usize = 1000;

pub struct Encoder<'a> {
    out: &'a mut dyn Write,
    /// The digits for the length of each short run. A run of one cell has none.
    counts: Vec<Token>,
    /// The symbol for each state.
    symbols: [Token; 256],
    /// The line that is being built. It has eight spare bytes, because a token is always copied as a whole word.
    line: [u8; MAX_LINE_LENGTH + 8],
    column: usize,
    /// The number of row ends that have not been written. They are held back until a cell follows them.
    pending_row_ends: u64,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut dyn Write, alphabet: Alphabet) -> Self {
        let digits = |count: usize| if count > 1 { count.to_string() } else { String::new() };
        let counts = (0..SHORT_RUNS).map(|count| Token::new(digits(count).as_bytes())).collect();
        let symbols = std::array::from_fn(|state| Token::of_state(state as u8, alphabet));
        Self { out, counts, symbols, line: [0; MAX_LINE_LENGTH + 8], column: 0, pending_row_ends: 0 }
    }

    /// Encodes one row, which is given as the words of each plane. This is inlined, so that the loops over the planes
    /// disappear when there is only one.
    #[inline(always)]
    pub fn row(&mut self, planes: &[&[u64]]) -> io::Result<()> {
        if let Some(last) = planes.iter().filter_map(|plane| plane.iter().rposition(|&word| word != 0)).max() {
            let row_ends = std::mem::take(&mut self.pending_row_ends);
            self.end_rows(row_ends)?;
            let mut start = 0;
            let mut state = 0;
            for index in 0..=last {
                let changes_in = |plane: &[u64]| {
                    let before = index.checked_sub(1).map_or(0, |before| plane[before] >> 63);
                    plane[index] ^ (plane[index] << 1 | before)
                };
                let mut changes = planes.iter().fold(0, |changes, plane| changes | changes_in(plane));
                while changes != 0 {
                    let bit = changes.trailing_zeros();
                    let x = index as u64 * 64 + u64::from(bit);
                    self.cells(x - start, state)?;
                    state =
                        planes.iter().rev().fold(0, |state: u8, plane| state << 1 | (plane[index] >> bit) as u8 & 1);
                    start = x;
                    changes &= changes - 1;
                }
            }
            if state != 0 {
                self.cells((last as u64 + 1) * 64 - start, state)?;
            }
        }
        self.pending_row_ends += 1;
        Ok(())
    }

    /// Writes `count` row ends.
    #[inline(always)]
    pub fn end_rows(&mut self, count: u64) -> io::Result<()> {
        self.run(count, Token::new(b"$"))
    }

    /// Writes a run of `length` cells in one state, or nothing if `length` is 0.
    #[inline(always)]
    pub fn cells(&mut self, length: u64, state: u8) -> io::Result<()> {
        self.run(length, self.symbols[usize::from(state)])
    }

    #[inline(always)]
    fn run(&mut self, length: u64, symbol: Token) -> io::Result<()> {
        let count = match self.counts.get(length as usize) {
            Some(count) if length > 0 => count,
            _ => return self.rare_run(length, symbol),
        };
        let bytes = count.bytes | symbol.bytes << (8 * count.length);
        let length = count.length + symbol.length;
        self.wrap_if_needed(length)?;
        self.line[self.column..][..8].copy_from_slice(&bytes.to_le_bytes());
        self.column += length;
        Ok(())
    }

    /// Handles a run that is empty, or too long to have its count in `counts`.
    #[cold]
    fn rare_run(&mut self, length: u64, symbol: Token) -> io::Result<()> {
        if length > 0 {
            let text = [length.to_string().as_bytes(), &symbol.bytes.to_le_bytes()[..symbol.length]].concat();
            self.wrap_if_needed(text.len())?;
            self.line[self.column..][..text.len()].copy_from_slice(&text);
            self.column += text.len();
        }
        Ok(())
    }

    /// Starts a new line if `length` more characters do not fit on the current one.
    #[inline(always)]
    fn wrap_if_needed(&mut self, length: usize) -> io::Result<()> {
        if self.column + length > MAX_LINE_LENGTH { self.end_line() } else { Ok(()) }
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line[self.column] = b'\n';
        let length = self.column + 1;
        self.column = 0;
        self.out.write_all(&self.line[..length])
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.run(1, Token::new(b"!"))?;
        self.end_line()
    }
}
