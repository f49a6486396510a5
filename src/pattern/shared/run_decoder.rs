//! Decodes runs of cells such as `bo$2bo$3o!`, for RLE and MCell.
//!
//! In a soup the next byte is a digit, `b` or `o` at random, so a parser that branches on it spends its time on
//! mispredicted branches. `pack_runs` instead does the same arithmetic for every byte, with numbers from a table, and
//! packs up to 64 cells into a word. It stops at anything rare: a full word, a long run, the end of a row, a state not
//! seen before, or an error. `read_symbol` then handles that one symbol.

use super::fences::is_closing_fence;
use super::history_states::StateConverter;
use super::preamble::{Preamble, split_tag};
use super::sink::CellSink;
use super::text::{Text, is_blank};
use crate::life::{BitGrid, Point};
use crate::pattern::ReadError;
use crate::support::wording::grouped;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Rle,
    /// The cells stop at the end of each line, and states above 24 start with `a` instead of `p`.
    MCell,
}

/// The number of bit planes that are needed for the states written as a single letter, A to X.
const LETTER_PLANES: usize = 5;

/// Describes what `pack_runs` does with a byte. Each field is stored in the form that the arithmetic needs, which saves
/// instructions.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct ByteAction {
    /// `pack_runs` accepts the byte only if the count before it is from `min_count` to `min_count + count_span`. A
    /// count of 0 means that no digit has been read.
    min_count: u32,
    count_span: u32,
    /// All ones if the byte is a digit.
    is_digit: u32,
    /// The value of the digit, or 0 for any other byte.
    units: u32,
    /// Ten times `units`.
    tens: u32,
    /// All ones if the byte ends a run of cells.
    ends_run: u32,
    /// For each bit plane, all ones if that bit is set in the run's state.
    planes: [u64; LETTER_PLANES],
}

impl ByteAction {
    /// The action for a blank, which is skipped unless a count stands before it.
    const BLANK: Self =
        Self { min_count: 0, count_span: 0, is_digit: 0, units: 0, tens: 0, ends_run: 0, planes: [0; LETTER_PLANES] };
    /// The action for a byte that always stops `pack_runs`, because no count matches it.
    const RARE: Self = Self { min_count: u32::MAX, ..Self::BLANK };

    /// Returns the action for a digit. Any digit may be the second of a count, and any but 0 may be the first.
    fn digit(units: u32) -> Self {
        let min_count = u32::from(units == 0);
        Self { min_count, count_span: 9 - min_count, is_digit: u32::MAX, units, tens: 10 * units, ..Self::BLANK }
    }

    /// Returns the action for the symbol of a state, which ends a run of up to 63 cells.
    fn cell(state: u8) -> Self {
        let planes = std::array::from_fn(|plane| u64::from(state >> plane & 1).wrapping_neg());
        Self { count_span: 63, ends_run: u32::MAX, planes, ..Self::BLANK }
    }
}

/// What `read_symbol` did with a symbol.
enum SymbolResult {
    /// This number of bytes was read, and the cells go on.
    Consumed(usize),
    /// The byte is not part of the cells.
    NotCells,
    /// The symbol is a syntax error, with this cause.
    Invalid(String),
}

/// Whether the cells go on after a piece of text that is not cells.
enum AfterText {
    MoreCells,
    /// The cells ended at a `!`.
    EndMark,
    EndWithoutMark,
}

/// Each prefix letter, as in `pA`, stands for a further 24 states, one for each of the letters A to X.
const STATES_PER_PREFIX: u32 = 24;

/// The number of prefix letters, which is enough to reach state 255.
const PREFIX_LETTERS: u8 = 10;

pub struct RunDecoder {
    dialect: Dialect,
    /// The action for each byte. A state's symbol is added when it is first seen, so that `states` gets to record the
    /// state.
    actions: [ByteAction; 256],
    states: StateConverter,
    /// The run count read since the last symbol, or 0 if there is none.
    count: u64,
    /// The position of the first cell of the word that is being filled for the sink.
    start: Point,
    /// The number of cells in that word so far, which is always less than 64.
    cells_in_word: u64,
    /// The bit planes of that word.
    planes: [u64; 8],
    /// Whether live cells have gone to the sink since the text's idle count was last reset.
    has_new_cells: bool,
}

impl RunDecoder {
    pub fn new(dialect: Dialect, states: StateConverter) -> Self {
        let actions = std::array::from_fn(|byte| match (byte as u8, dialect) {
            (digit @ b'0'..=b'9', _) => ByteAction::digit((digit - b'0').into()),
            (b' ' | b'\t', _) | (b'\n', Dialect::Rle) => ByteAction::BLANK,
            (b'.', _) | (b'b', Dialect::Rle) => ByteAction::cell(0),
            _ => ByteAction::RARE,
        });
        let start = Point::default();
        Self { dialect, actions, states, count: 0, start, cells_in_word: 0, planes: [0; 8], has_new_cells: false }
    }

    /// Returns the number of rows that have been started.
    pub fn rows(&self) -> u64 {
        self.start.y as u64 + 1
    }

    /// Reads cells until they end. Returns `true` if they ended at a `!`.
    pub fn read<S: CellSink>(
        &mut self,
        text: &mut Text,
        preamble: &mut Preamble,
        sink: &mut S,
    ) -> Result<bool, S::Error> {
        loop {
            let chunk = text.chunk()?;
            if chunk.is_empty() {
                return Ok(false);
            }
            let (length, stop) = self.read_chunk(chunk, sink)?;
            text.consume(length);
            if std::mem::take(&mut self.has_new_cells) {
                text.reset_idle_count();
            }
            match stop {
                SymbolResult::Consumed(_) => {}
                SymbolResult::Invalid(cause) => return Err(text.position().error(cause).into()),
                SymbolResult::NotCells => match self.read_other_text(text, preamble)? {
                    AfterText::MoreCells => {}
                    AfterText::EndMark => return Ok(true),
                    AfterText::EndWithoutMark => return Ok(false),
                },
            }
        }
    }

    /// Gives the last cells to the sink, and returns the highest state.
    pub fn finish<S: CellSink>(mut self, text: &Text, preamble: &mut Preamble, sink: &mut S) -> Result<u8, S::Error> {
        if self.count != 0 {
            let fault = format!("the cells end in the middle of a run of {}; the file may be cut short", self.count);
            return Err(text.position().error(fault).into());
        }
        self.flush(sink)?;
        preamble.flattened = self.states.flattened;
        Ok(self.states.highest())
    }

    /// Handles text that is not cells: the end mark, an unusual blank, a comment line, or the end of the cells.
    fn read_other_text(&mut self, text: &mut Text, preamble: &mut Preamble) -> Result<AfterText, ReadError> {
        let position = text.position();
        match text.peek_char()? {
            None | Some('\n') => return Ok(AfterText::EndWithoutMark),
            Some('!') => {
                // Some writers leave the count of the last row's dead cells in front of the mark.
                self.count = 0;
                text.consume(1);
                return Ok(AfterText::EndMark);
            }
            Some(blank) if is_blank(blank) => text.consume(blank.len_utf8()),
            Some(symbol) => {
                let line = text.peek_line()?.unwrap_or_default();
                if is_closing_fence(&line) || line.starts_with("[[") || line.starts_with("@RULE") {
                    return Ok(AfterText::EndWithoutMark);
                }
                match split_tag(&line) {
                    Some(_) if self.dialect == Dialect::MCell => return Ok(AfterText::EndWithoutMark),
                    Some((tag, _)) if tag == "r" => return Err(position.error("a rule must come before the cells")),
                    Some(_) => preamble.note_hash_line(&line),
                    None => {
                        let symbols = "which has counts, b and o (or . and A to X), $ after a row and ! at the end";
                        return Err(position.error(format!("{symbol:?} is not part of RLE, {symbols}")));
                    }
                }
                text.skip_line()?;
            }
        }
        Ok(AfterText::MoreCells)
    }

    /// Decodes as much of `chunk` as it can. Returns the number of bytes that it read, and the reason why it stopped.
    fn read_chunk<S: CellSink>(&mut self, chunk: &[u8], sink: &mut S) -> Result<(usize, SymbolResult), S::Error> {
        let mut done = 0;
        loop {
            done += match self.states.highest() {
                0..2 => self.pack_runs::<1>(&chunk[done..]),
                2..4 => self.pack_runs::<2>(&chunk[done..]),
                4..8 => self.pack_runs::<3>(&chunk[done..]),
                _ => self.pack_runs::<LETTER_PLANES>(&chunk[done..]),
            };
            // The last byte is left for the next chunk, because it may be the prefix of a two-letter state.
            if done == chunk.len() || done > 0 && done + 1 == chunk.len() {
                return Ok((done, SymbolResult::Consumed(0)));
            }
            match self.read_symbol(chunk[done], chunk.get(done + 1).copied(), sink)? {
                SymbolResult::Consumed(length) => done += length,
                stop => return Ok((done, stop)),
            }
        }
    }

    /// Packs runs into the current word, and returns the number of bytes that it read.
    fn pack_runs<const PLANES: usize>(&mut self, bytes: &[u8]) -> usize {
        if self.count >= 64 {
            return 0;
        }
        let mut count = self.count as u32;
        let mut next_cell = 1_u64 << self.cells_in_word;
        let mut planes: [u64; PLANES] = std::array::from_fn(|plane| self.planes[plane]);
        // `tens` comes from the table, because multiplying `count` would make each byte wait for the one before.
        let mut tens = 10 * count;
        let mut taken = 0;
        for &byte in bytes {
            let action = &self.actions[usize::from(byte)];
            // This is the bit after the run's last cell, or 0 if the run would fill the word.
            let past_run = next_cell.wrapping_shl(count.max(1) & action.ends_run);
            if count.wrapping_sub(action.min_count) > action.count_span || past_run == 0 {
                break;
            }
            for (cells, is_set) in planes.iter_mut().zip(&action.planes) {
                *cells |= (past_run - next_cell) & is_set;
            }
            count = (tens & action.is_digit) + action.units;
            tens = action.tens;
            next_cell = past_run;
            taken += 1;
        }
        self.planes[..PLANES].copy_from_slice(&planes);
        self.count = count.into();
        self.cells_in_word = next_cell.trailing_zeros().into();
        taken
    }

    /// Reads the one symbol that starts with `byte`.
    fn read_symbol<S: CellSink>(&mut self, byte: u8, next: Option<u8>, sink: &mut S) -> Result<SymbolResult, S::Error> {
        if self.actions[usize::from(byte)].ends_run != 0 && self.count < 64 && self.cells_in_word > 0 {
            // `pack_runs` stopped only because the word was full. After a flush it can put the run in the next word.
            self.flush(sink)?;
            return Ok(SymbolResult::Consumed(0));
        }
        let first_prefix = if self.dialect == Dialect::Rle { b'p' } else { b'a' };
        let is_prefix = (first_prefix..first_prefix + PREFIX_LETTERS).contains(&byte);
        let state = match (byte, next) {
            (b'0'..=b'9', _) => return Ok(self.add_digit(byte - b'0')),
            (b'$', _) => {
                self.end_row(sink)?;
                return Ok(SymbolResult::Consumed(1));
            }
            (_, Some(letter @ b'A'..=b'X')) if is_prefix => {
                let state = STATES_PER_PREFIX * u32::from(byte - first_prefix + 1) + u32::from(letter - b'A' + 1);
                let Ok(state) = u8::try_from(state) else {
                    return Ok(SymbolResult::Invalid(format!("state {state} is past the limit of 255")));
                };
                let state = self.states.convert(state);
                self.add_run(state, sink)?;
                return Ok(SymbolResult::Consumed(2));
            }
            (b'b' | b'.', _) => 0,
            // Collections of syntheses mark some of their live cells with x, y and z.
            (b'o' | b'x' | b'y' | b'z', _) => 1,
            (b'A'..=b'X', _) => byte - b'A' + 1,
            // The only other bytes whose `min_count` is 0 are blanks, which are skipped here even after a count.
            _ if self.actions[usize::from(byte)].min_count == 0 => return Ok(SymbolResult::Consumed(1)),
            _ => return Ok(SymbolResult::NotCells),
        };
        let state = self.states.convert(state);
        // From here on `pack_runs` handles this symbol, unless the symbol can also be a prefix.
        if !is_prefix && self.actions[usize::from(byte)].ends_run == 0 {
            self.actions[usize::from(byte)] = ByteAction::cell(state);
        }
        self.add_run(state, sink)?;
        Ok(SymbolResult::Consumed(1))
    }

    fn add_digit(&mut self, digit: u8) -> SymbolResult {
        self.count = self.count.saturating_mul(10).saturating_add(digit.into());
        match self.count {
            0 => SymbolResult::Invalid("a count cannot start with 0".into()),
            count if count <= Point::LIMIT as u64 => SymbolResult::Consumed(1),
            _ => SymbolResult::Invalid(format!("this count is too large: the limit is {}", grouped(Point::LIMIT))),
        }
    }

    /// Returns the count before the current symbol, which is 1 if none was written, and clears it.
    fn take_count(&mut self) -> u64 {
        std::mem::take(&mut self.count).max(1)
    }

    fn end_row<S: CellSink>(&mut self, sink: &mut S) -> Result<(), S::Error> {
        self.flush(sink)?;
        self.start = Point { x: 0, y: advanced(self.start.y, self.take_count())? };
        Ok(())
    }

    fn add_run<S: CellSink>(&mut self, state: u8, sink: &mut S) -> Result<(), S::Error> {
        let length = self.take_count();
        if self.cells_in_word + length >= 64 {
            self.flush(sink)?;
        }
        if length < 64 {
            let run = BitGrid::low_bits(length as u32) << self.cells_in_word;
            for (plane, cells) in self.planes.iter_mut().enumerate() {
                *cells |= run & u64::from(state >> plane & 1).wrapping_neg();
            }
            self.cells_in_word += length;
            return Ok(());
        }
        let start = self.start;
        self.start.x = advanced(start.x, length)?;
        self.has_new_cells |= state != 0;
        if state == 0 { Ok(()) } else { sink.run(start, length as i64, state) }
    }

    /// Gives the current word to the sink if it has a live cell, and starts the next word after it.
    fn flush<S: CellSink>(&mut self, sink: &mut S) -> Result<(), S::Error> {
        let planes = &mut self.planes[..(self.states.highest() | 1).ilog2() as usize + 1];
        if planes.iter().any(|&cells| cells != 0) {
            sink.word(self.start, planes)?;
            self.has_new_cells = true;
            self.planes = [0; 8];
        }
        self.start.x = advanced(self.start.x, std::mem::take(&mut self.cells_in_word))?;
        Ok(())
    }
}

/// Returns `coordinate + by`, or an error if that exceeds `Point::LIMIT`.
fn advanced(coordinate: i64, by: u64) -> Result<i64, ReadError> {
    match coordinate.checked_add_unsigned(by) {
        Some(sum) if sum <= Point::LIMIT => Ok(sum),
        _ => Err(ReadError::TooFar),
    }
}
