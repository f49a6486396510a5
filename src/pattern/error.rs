//! The errors of reading and writing patterns. The caller puts the file's name in front of each message.

use std::io;

use bytesize::ByteSize;

use super::limits::MAX_BYTES_WITHOUT_CELLS;
use crate::hashlife::quadtree::OutOfMemory;
use crate::life::{Point, Rect, Rule, RuleError, Size};
use crate::support::wording::grouped;

/// Why a pattern could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Nothing is at the path.
    #[error("there is no such file; check the path")]
    Missing,
    /// The path names a folder.
    #[error("it is a folder; name a pattern file inside it")]
    Folder,
    /// The system refused to read.
    #[error("it cannot be read: {0}")]
    Io(#[source] io::Error),
    /// The copy of a pipe's contents could not be kept.
    #[error("the input cannot be copied to a temporary file: {0}; set TMPDIR to a folder with room")]
    Spool(#[source] io::Error),
    /// The gzip stream ends early or fails its checks.
    #[error("the gzip data is cut short or damaged ({0}); download or copy the file again")]
    Gzip(#[source] io::Error),
    /// More than `MAX_BYTES_WITHOUT_CELLS` bytes of the gzip stream decompress to nothing.
    #[error("the gzip data goes on without holding any text, past the limit of {}", ByteSize(MAX_BYTES_WITHOUT_CELLS))]
    IdleGzip,
    /// A snapshot is cut short, damaged or too new.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// The input holds nothing but blanks.
    #[error("it is empty, so there is no pattern to read")]
    Empty,
    /// The file is of a known kind that is not a pattern, such as an archive or a web page.
    #[error("it is {kind}, not a pattern; {advice}")]
    OtherKind {
        /// The kind of file, such as "an archive".
        kind: &'static str,
        /// Advice on what the user can do instead.
        advice: &'static str,
    },
    /// The input is text, but it is in none of the formats.
    #[error(
        "it holds no pattern; ashfield reads RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell, apgcodes, \
         boards of two symbols whose rows are equally long, rows of numbers, NumPy's arrays, pictures and its own snapshots"
    )]
    NoPattern,
    /// A NumPy array or a picture is damaged, or holds data that cannot be a grid of cells.
    #[error("the {format} cannot be read: {cause}")]
    Binary {
        /// What kind of file it is.
        format: &'static str,
        /// What is wrong, and where.
        cause: String,
    },
    /// An array or a picture has more cells than `Limits::cells`, or too long a side.
    #[error(
        "it is too large: it claims {} by {} cells, and the limits are {} a side and {} in all",
        grouped(*.width), grouped(*.height), grouped(Size::MAX_SIDE), grouped(*.limit)
    )]
    HugeClaim {
        /// The number of columns.
        width: u64,
        /// The number of rows.
        height: u64,
        /// The value of `Limits::cells`.
        limit: u64,
    },
    /// The text has a syntax error.
    #[error("line {line}, column {column}: {cause}")]
    Syntax {
        /// The line number, counted from 1.
        line: u64,
        /// The column, counted from 1, in characters.
        column: u64,
        /// What is wrong there.
        cause: String,
    },
    /// The rule is misspelled or not supported.
    #[error("line {line}: {cause}")]
    Rule {
        /// The line number, counted from 1.
        line: u64,
        /// What is wrong with the rule.
        #[source]
        cause: RuleError,
    },
    /// A pattern has walls under a History or Super rule for which no table can be made.
    #[error(
        "it has walls (state 6), which ashfield runs only under the History rule of a B/S rule with eight neighbours, \
         and not under {0}; erase the walls, or add the rule's table to the file"
    )]
    Walls(String),
    /// An MCell file belongs to a family of rules that ashfield does not run.
    #[error("the MCell game {0:?} is not supported; ashfield runs the Life, Generations and Larger than Life games")]
    Game(String),
    /// An apgcode names a class of objects, and so does not spell out any cells.
    #[error("the apgcode {0} holds no cells; only xs, xp and xq codes do, so open a sample's RLE instead")]
    CodeWithoutCells(String),
    /// The bounding box is wider or taller than the range of the coordinates.
    #[error(
        "the pattern is too large: it spans {} by {} cells, and coordinates are limited to ±{}",
        grouped(*.width), grouped(*.height), grouped(Point::LIMIT)
    )]
    TooLarge {
        /// The number of columns.
        width: i128,
        /// The number of rows.
        height: i128,
    },
    /// The caller asked for rows of cells, and no grid could hold them.
    #[error(
        "the pattern spans {} by {} cells, and a grid is limited to {} a side",
        grouped(*.width), grouped(*.height), grouped(Size::MAX_SIDE)
    )]
    NoGrid {
        /// The number of columns.
        width: u64,
        /// The number of rows.
        height: u64,
    },
    /// The bounding box has more cells than `Limits::cells`, and there are too many live cells for a quadtree.
    #[error(
        "the pattern is too large: it spans more than the limit of {} cells, and has too many live ones for a quadtree",
        grouped(*.0)
    )]
    TooManyCells(u64),
    /// The quadtree that the pattern is loaded into exceeded its memory limit.
    #[error("the pattern is too large: {0}")]
    Tree(#[from] OutOfMemory),
    /// A cell's coordinates are beyond `Point::LIMIT`.
    #[error("the pattern lies too far out: the limit is {} cells from the origin", grouped(Point::LIMIT))]
    TooFar,
    /// The list of cells or the quadtree needs more memory than the limit, which is given in bytes.
    #[error("reading it takes more than the memory limit of {}; save it as RLE, which is streamed", ByteSize(*.0))]
    Memory(u64),
    /// The memory for one band could not be allocated. The value is the width of the pattern.
    #[error("there is not enough memory for one row of the pattern, which is {} cells wide", grouped(*.0))]
    RowMemory(u32),
    /// More than `MAX_BYTES_WITHOUT_CELLS` bytes of text added no cell. The value is the line that was reached.
    #[error("line {}: the text goes on without adding a cell, past the limit of {}", .0, ByteSize(MAX_BYTES_WITHOUT_CELLS))]
    Idle(u64),
    /// The caller asked for too few bit planes to hold this state.
    #[error("it has cells in state {0}, which the rule does not have; choose a rule with more states")]
    TooManyStates(u8),
    /// The second pass found other cells than the first.
    #[error("the file has changed since it was opened; open it again")]
    Changed,
}

impl From<io::Error> for ReadError {
    /// Unwraps a `ReadError` that the gzip or spool reader had to wrap in an `io::Error`.
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

/// Why a snapshot is refused.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    /// The file ends before its last chunk does. The value is its length in bytes.
    #[error("the snapshot is cut short after {0} bytes; copy it again, or use an earlier one")]
    Truncated(u64),
    /// A checksum fails, or the contents break the format.
    #[error("the snapshot is damaged near byte {offset}: {cause}; copy it again, or use an earlier one")]
    Damaged {
        /// Where the faulty chunk starts.
        offset: u64,
        /// What is wrong with the chunk.
        cause: String,
    },
    /// The snapshot was written by a later release of ashfield.
    #[error(
        "the snapshot is of version {found}, newer than the version {known} that this release reads; update ashfield"
    )]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest version that this release reads.
        known: u32,
    },
}

/// Why a pattern or another output file could not be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The file's extension, which is given, is not that of a format that ashfield writes.
    #[error(
        "ashfield does not write .{0} patterns; use .rle, .cells, .mc, .npy or .pbm, with .gz after it to compress, or .ash or .png"
    )]
    Extension(String),
    /// The format has no symbols for the rule's states.
    #[error("a .{} file holds two states, and the rule {} has {}; use .rle, .mc, .npy or .ash", .0, .1, .1.states())]
    TooManyStates(&'static str, Rule),
    /// The format lists rows or cells one by one, and there are too many.
    #[error(
        "the pattern is too large for that format: it spans {} by {} cells{}; save it as .mc or .ash",
        grouped(.bounds.width()), grouped(.bounds.height()),
        .population.map(|count| format!(", of which {} are live", grouped(count))).unwrap_or_default()
    )]
    TooLarge {
        /// The box around the cells.
        bounds: Rect,
        /// The number of live cells, if that is what exceeds the limit.
        population: Option<u128>,
    },
    /// The comments exceed a snapshot's limit, which is given in bytes.
    #[error("the comments pass a snapshot's limit of {}; shorten them or use .rle", ByteSize(*.0))]
    NotesTooLong(u64),
    /// The system refused to write.
    #[error("writing failed ({})", .0.kind())]
    Io(#[from] io::Error),
}
