//! A buffered reader for a text of any length, which converts every line ending to `\n`.
//!
//! It tracks the line and column for error messages, and fails if too much text passes without a cell.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use bytesize::ByteSize;
use memchr::{memchr, memchr_iter, memrchr};

use crate::pattern::ReadError;
use crate::pattern::limits::MAX_BYTES_WITHOUT_CELLS;

/// The number of bytes that a parser can look ahead. A line of cells may be longer than this.
pub const LOOKAHEAD: usize = 64 << 10;

/// The maximum length of a character in UTF-8.
const MAX_CHAR_BYTES: usize = 4;

/// Returns whether `character` is whitespace, or one of the invisible characters that come from copying a web page or
/// from an old editor.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

pub fn trimmed(text: &str) -> &str {
    text.trim_matches(is_blank)
}

/// Returns the text after `prefix`, or `None` if `text` does not start with it. Letter case is ignored.
pub fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}

/// A line and a column of the text, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct TextPosition {
    pub line: u64,
    pub column: u64,
}

impl TextPosition {
    pub fn error(self, cause: impl Into<String>) -> ReadError {
        ReadError::Syntax { line: self.line, column: self.column, cause: cause.into() }
    }

    /// Returns the position of `part`, which must be a slice of `line`. `self` is the position at which `line` starts.
    pub fn of(self, part: &str, line: &str) -> Self {
        let offset = part.as_ptr().addr().wrapping_sub(line.as_ptr().addr());
        let characters_before = line.get(..offset).map_or(0, |before| before.chars().count());
        Self { column: self.column + characters_before as u64, ..self }
    }
}

pub struct Text<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The bytes from `start` to `end` are ready to be parsed.
    start: usize,
    end: usize,
    /// The number of carriage returns at the end of the last read. They are held back because a line feed may follow.
    held_returns: usize,
    has_ended: bool,
    position: TextPosition,
    /// The number of bytes that have been consumed since the text last added a cell.
    idle_bytes: u64,
}

impl<'a> Text<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        let buffer = vec![0; 4 * LOOKAHEAD];
        let position = TextPosition { line: 1, column: 1 };
        Self { input, buffer, start: 0, end: 0, held_returns: 0, has_ended: false, position, idle_bytes: 0 }
    }

    pub fn position(&self) -> TextPosition {
        self.position
    }

    /// Records that the text has added cells, which restarts the count towards `MAX_BYTES_WITHOUT_CELLS`.
    pub fn reset_idle_count(&mut self) {
        self.idle_bytes = 0;
    }

    /// Returns the next bytes without consuming them. They hold at least one whole character, and are empty only at the
    /// end of the text.
    pub fn chunk(&mut self) -> Result<&[u8], ReadError> {
        self.fill_until(|ready| ready.len() >= MAX_CHAR_BYTES)
    }

    /// Returns the next `LOOKAHEAD` bytes, or all that are left, without consuming them.
    pub fn lookahead(&mut self) -> Result<&[u8], ReadError> {
        let ready = self.fill_until(|ready| ready.len() >= LOOKAHEAD)?;
        Ok(&ready[..ready.len().min(LOOKAHEAD)])
    }

    pub fn peek_char(&mut self) -> Result<Option<char>, ReadError> {
        let chunk = self.chunk()?;
        Ok(String::from_utf8_lossy(&chunk[..chunk.len().min(MAX_CHAR_BYTES)]).chars().next())
    }

    /// Returns the rest of the line, cut to `LOOKAHEAD` bytes, or `None` at the end of the text.
    pub fn peek_line(&mut self) -> Result<Option<Cow<'_, str>>, ReadError> {
        let ready = self.fill_until(|ready| ready.len() >= LOOKAHEAD || memchr(b'\n', ready).is_some())?;
        let ready = &ready[..ready.len().min(LOOKAHEAD)];
        if ready.is_empty() {
            return Ok(None);
        }
        let line = &ready[..memchr(b'\n', ready).unwrap_or(ready.len())];
        Ok(Some(String::from_utf8_lossy(line)))
    }

    /// Returns the rest of the line, even beyond `LOOKAHEAD`, and moves to the start of the next. A line of more than
    /// `max_bytes` is an error.
    pub fn read_line(&mut self, max_bytes: usize) -> Result<String, ReadError> {
        let mut line = Vec::new();
        loop {
            let chunk = self.chunk()?;
            let line_end = memchr(b'\n', chunk);
            let length = line_end.unwrap_or(chunk.len());
            line.extend_from_slice(&chunk[..length]);
            self.consume(length);
            if line.len() > max_bytes {
                let fault = format!("this row is too long: the limit is {}", ByteSize(max_bytes as u64));
                return Err(self.position.error(fault));
            }
            if line_end.is_some() || length == 0 {
                self.consume(1);
                return Ok(String::from_utf8_lossy(&line).into());
            }
        }
    }

    /// Skips the indentation, and returns the position after it and the rest of the line. Returns `None` at the end of
    /// the text.
    pub fn peek_content(&mut self) -> Result<Option<(TextPosition, Cow<'_, str>)>, ReadError> {
        self.skip_blanks()?;
        let position = self.position;
        Ok(self.peek_line()?.map(|line| (position, line)))
    }

    /// Moves past blanks, but not past the end of the line.
    pub fn skip_blanks(&mut self) -> Result<(), ReadError> {
        // The first test stops at a line end, and spares the decoding of a character in the usual case.
        while !self.chunk()?.first().is_some_and(|&byte| byte.is_ascii_graphic() || byte == b'\n')
            && let Some(blank) = self.peek_char()?.filter(|&next| is_blank(next))
        {
            self.consume(blank.len_utf8());
        }
        Ok(())
    }

    /// Moves to the start of the next line.
    pub fn skip_line(&mut self) -> Result<(), ReadError> {
        loop {
            let chunk = self.chunk()?;
            let length = chunk.len();
            let line_end = memchr(b'\n', chunk);
            self.consume(line_end.map_or(length, |index| index + 1));
            if line_end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    /// Moves past `count` bytes, which the caller must already have peeked at.
    pub fn consume(&mut self, count: usize) {
        let mut passed = &self.buffer[self.start..self.end.min(self.start + count)];
        self.start += passed.len();
        self.idle_bytes += passed.len() as u64;
        if let Some(last_end) = memrchr(b'\n', passed) {
            let lines = memchr_iter(b'\n', &passed[..last_end]).count() as u64 + 1;
            self.position = TextPosition { line: self.position.line + lines, column: 1 };
            passed = &passed[last_end + 1..];
        }
        // In UTF-8, every byte starts a character unless its top two bits are 10.
        let starts_character = |byte: &&u8| **byte & 0xc0 != 0x80;
        self.position.column += passed.iter().filter(starts_character).count() as u64;
    }

    fn fill_until(&mut self, is_enough: impl Fn(&[u8]) -> bool) -> Result<&[u8], ReadError> {
        while !self.has_ended && !is_enough(&self.buffer[self.start..self.end]) {
            self.read_more()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn read_more(&mut self) -> Result<(), ReadError> {
        if self.idle_bytes > MAX_BYTES_WITHOUT_CELLS {
            return Err(ReadError::Idle(self.position.line));
        }
        self.buffer.copy_within(self.start..self.end, 0);
        self.end -= self.start;
        self.start = 0;
        let fresh = &mut self.buffer[self.end..];
        fresh[..self.held_returns].fill(b'\r');
        let count = match self.input.read(&mut fresh[self.held_returns..]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result?,
        };
        let fresh = &mut fresh[..self.held_returns + count];
        self.has_ended = count == 0;
        let last_returns = fresh.iter().rev().take(2).take_while(|&&byte| byte == b'\r').count();
        self.held_returns = if self.has_ended { 0 } else { last_returns };
        let ready_length = fresh.len() - self.held_returns;
        self.end += unify_line_ends(&mut fresh[..ready_length]);
        Ok(())
    }
}

/// Turns each line ending into `\n`, and returns the new length.
///
/// CR CR LF counts as one line ending, because it results when a text is converted for Windows twice.
fn unify_line_ends(bytes: &mut [u8]) -> usize {
    let mut from = 0;
    let mut to = 0;
    while let Some(length) = memchr(b'\r', &bytes[from..]) {
        bytes.copy_within(from..from + length, to);
        from += length;
        from += match bytes[from..] {
            [_, b'\r', b'\n', ..] => 3,
            [_, b'\n', ..] => 2,
            _ => 1,
        };
        bytes[to + length] = b'\n';
        to += length + 1;
    }
    bytes.copy_within(from.., to);
    to + bytes.len() - from
}
