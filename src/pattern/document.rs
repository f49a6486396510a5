//! One pass over a text of any format, and where the cells that it found belong in the world.

use super::detect::{self, Start};
use super::life1::{self, CellList};
use super::macrocell::{self, Tree};
use super::preamble::Preamble;
use super::sink::{Extent, Sink};
use super::text::Text;
use super::{Header, Limits, ReadError, apgcode, mcell, plaintext, rle};
use crate::life::{Board, Point, Rect, Size};

/// What a pass finds, besides the cells that went to its sink.
pub struct Document {
    pub header: Header,
    pub notices: Vec<String>,
    pub highest_state: u8,
    pub placement: Placement,
    pub cells: Cells,
}

/// The part of a `Document` that each format's parser works out for itself.
pub struct Contents {
    pub highest_state: u8,
    pub placement: Placement,
    pub cells: Cells,
}

impl Contents {
    /// Live and dead cells whose coordinates are already the world's.
    pub fn two_state(cells: Cells, has_live_cells: bool) -> Self {
        Self { highest_state: has_live_cells.into(), placement: Placement::At(Point::default()), cells }
    }
}

/// Reads the whole text, so that a damaged end is noticed too.
pub fn read<S: Sink>(text: &mut Text, sink: &mut S, limits: Limits) -> Result<Document, S::Error> {
    let mut preamble = Preamble::default();
    let contents = match detect::find_start(text, &mut preamble)? {
        Start::Rle => rle::read(text, &mut preamble, sink)?,
        Start::MCell => mcell::read(text, &mut preamble, sink)?,
        Start::Plaintext { first_row } => plaintext::read(text, &mut preamble, first_row, sink, limits)?,
        Start::Life105 => life1::read_blocks(text, &mut preamble, limits)?,
        Start::Life106 => life1::read_coordinates(text, &mut preamble, limits)?,
        Start::Macrocell => macrocell::read(text, &mut preamble, limits)?,
        Start::Apgcode(place, code) => apgcode::read(&code, place, limits)?,
    };
    detect::read_trailer(text, &mut preamble)?;
    let (header, notices) = preamble.finish()?;
    let Contents { highest_state, placement, cells } = contents;
    Ok(Document { header, notices, highest_state, placement, cells })
}

/// Where the cells are after a pass.
#[derive(Debug)]
pub enum Cells {
    /// They went to the sink, and another pass gives them again.
    Streamed,
    List(CellList),
    Tree(Tree),
    /// They are still packed in a snapshot, which gives this box around them.
    Snapshot(Option<Rect>),
}

impl Cells {
    /// The box around the cells, in the file's coordinates. `streamed` was the pass's sink.
    pub fn extent(&self, streamed: &Extent, limits: Limits) -> Result<Option<Rect>, ReadError> {
        match self {
            Self::Streamed => Ok(streamed.rect()),
            Self::Snapshot(bounds) => Ok(*bounds),
            Self::Tree(tree) => tree.extent()?.map(|extent| limits.admit(extent).map(|()| extent)).transpose(),
            Self::List(list) => {
                let mut extent = Extent::new(limits);
                list.feed(&mut extent)?;
                Ok(extent.rect())
            }
        }
    }
}

/// Where the file's (0, 0) goes. Each case follows Golly.
#[derive(Clone, Copy)]
pub enum Placement {
    At(Point),
    /// An RLE without a position is centred on its board by the size in its header, if it has one.
    ByHeader(Option<(u64, u64)>),
    /// An MCell pattern is centred on its board by the size of its cells.
    ByCells,
}

impl Placement {
    pub fn origin(self, extent: Rect, board: Option<Board>, notices: &mut Vec<String>) -> Point {
        let (grid, origin) = match (self, board.map(|board| board.size.centred())) {
            (Self::At(origin), _) => return origin,
            (_, None) => return Point::default(),
            (Self::ByHeader(None), Some(grid)) => (grid, Point::default()),
            (Self::ByHeader(Some((width, height))), Some(grid)) => {
                let claimed = Size::new(width, height).map(Size::centred).ok();
                (grid, claimed.filter(|&claimed| grid.contains(claimed)).unwrap_or(grid).corner())
            }
            (Self::ByCells, Some(grid)) => {
                let margin = |room: u64, used: u64| room.saturating_sub(used).div_ceil(2) as i64;
                let (x, y) = (margin(grid.width(), extent.width()), margin(grid.height(), extent.height()));
                (grid, grid.corner() + Point { x, y })
            }
        };
        // Golly would drop the cells that a wrong size pushes off the board.
        match extent.size().map(Size::centred) {
            Ok(centred) if grid.contains(centred) && !grid.contains(extent.moved(origin)) => {
                notices.push("the size that the file gives would put cells off its board, so they are centred".into());
                centred.corner() - extent.corner()
            }
            _ => origin,
        }
    }
}
