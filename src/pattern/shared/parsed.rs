//! The results of a parser, and the rules for where the cells that it found go in the world.

use super::cell_list::CellList;
use super::node_list::NodeList;
use super::sink::ExtentSink;
use super::tones::LiveTone;
use crate::hashlife::quadtree::{self, Quadtree};
use crate::life::{Point, Rect, Rule, Size, Topology};
use crate::pattern::{Header, Limits, ReadError};

/// Everything that a pass over a file finds, except the cells that went to its sink.
pub struct ScannedFile {
    pub header: Header,
    pub notices: Vec<String>,
    /// The notices about parts of the file that the pattern does not hold.
    pub unread: Vec<String>,
    /// The rule table with which the file must be read again. It is set if the states were flattened to live and dead,
    /// but the rule turned out to need all of them.
    pub table_for_states: Option<Rule>,
    pub highest_state: u8,
    pub placement: FilePlacement,
    pub cells: CellStorage,
}

/// The part of a `ScannedFile` that each format's parser works out for itself.
pub struct ParsedCells {
    pub highest_state: u8,
    pub placement: FilePlacement,
    pub cells: CellStorage,
}

impl ParsedCells {
    /// Returns the `ScannedFile` of a format that holds nothing but cells. Its header is empty.
    pub fn without_header(self) -> ScannedFile {
        self.with_header(Header { rule: None, generation: 0, notes: Default::default(), soup: None })
    }

    pub fn with_header(self, header: Header) -> ScannedFile {
        let Self { highest_state, placement, cells } = self;
        ScannedFile {
            header,
            notices: Vec::new(),
            unread: Vec::new(),
            table_for_states: None,
            highest_state,
            placement,
            cells,
        }
    }

    /// Returns the result for a drawing, which is text that has a symbol for each cell.
    pub fn of_drawing(size: Size, has_live_cells: bool) -> Self {
        let frame = Frame { size, highest_at: Point::default(), is_mask: false, is_centred: false };
        Self { placement: FilePlacement::Framed(frame), ..Self::two_state(CellStorage::Streamed, has_live_cells) }
    }

    /// Returns the result for a two-state format whose coordinates are already world coordinates.
    pub fn two_state(cells: CellStorage, has_live_cells: bool) -> Self {
        Self { highest_state: has_live_cells.into(), placement: FilePlacement::At(Point::default()), cells }
    }

    pub fn of_list(list: CellList) -> Self {
        let has_live_cells = !list.is_empty();
        Self::two_state(CellStorage::List(list), has_live_cells)
    }
}

/// Where the cells are stored after the first pass.
#[derive(Debug)]
pub enum CellStorage {
    /// The cells were not kept. Each later pass parses the file again.
    Streamed,
    /// Like `Streamed`, but each pass delivers the cells with their rows and columns swapped.
    Columns,
    /// The cells are in a picture whose live tone has been chosen, but which has not been measured yet.
    Surveyed { tone: LiveTone, is_written_by_ashfield: bool },
    /// Like `Streamed`, for a picture that has `scale` pixels along the side of a cell.
    Pixels { tone: LiveTone, scale: u32 },
    /// The cells are in memory, because the format may list them in any order.
    List(CellList),
    /// The cells are in memory, as the nodes of a macrocell file.
    Nodes(NodeList),
    /// The cells are in memory, as the quadtree of a version 2 snapshot.
    Tree(Box<Quadtree>),
    /// The cells are still compressed in a version 1 snapshot. `words` is the number of words that its tiles unpack to.
    Tiles { bounds: Option<Rect>, words: u64 },
}

impl CellStorage {
    /// Returns the bounding box in the file's coordinates, and an estimate of the number of 64-cell words that it takes
    /// to list the cells. `streamed` is the sink that the first pass fed.
    pub fn measure(&self, streamed: &ExtentSink, limits: Limits) -> Result<(Option<Rect>, u64), ReadError> {
        Ok(match self {
            Self::Streamed | Self::Surveyed { .. } | Self::Pixels { .. } => (streamed.rect(), streamed.words()),
            Self::Columns => (streamed.rect().map(Rect::transposed), streamed.words()),
            Self::Tiles { bounds, words } => (*bounds, *words),
            Self::Tree(tree) => (quadtree::bounding_box(tree.tree()), tree.store.bytes() / 8),
            Self::Nodes(nodes) => (nodes.extent()?, nodes.bytes() / 8),
            Self::List(list) => {
                let mut extent = ExtentSink::new(limits);
                list.feed(&mut extent)?;
                (extent.rect(), extent.words())
            }
        })
    }
}

/// Decides where the file's (0, 0) goes in the world. Each case does what Golly does.
#[derive(Clone, Copy)]
pub enum FilePlacement {
    /// The file's (0, 0) goes to this point.
    At(Point),
    /// An RLE without a position is centred on its bounded grid, using the width and height in its header.
    ByHeader { width: u64, height: u64 },
    /// An RLE that gives neither a position nor a size has its corner at the origin.
    Unspecified,
    /// An MCell pattern is centred on its bounded grid, using the size of its bounding box.
    ByCells,
    /// An array, a picture or a drawing has its corner at the origin.
    Framed(Frame),
}

/// The whole rectangle of an array, a picture or a drawing, including its dead cells.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub size: Size,
    /// The first cell that has the highest state.
    pub highest_at: Point,
    /// Whether the only values are 0 and 255, as in a mask of pixels. In that case 255 means live, unless the rule has
    /// a state 255.
    pub is_mask: bool,
    /// Whether the frame is centred when the grid is larger than it. Golly does not centre plaintext.
    pub is_centred: bool,
}

impl FilePlacement {
    /// Returns the position of the file's (0, 0) in the world. `extent` is the bounding box in the file's coordinates.
    pub fn origin(self, extent: Rect, topology: Topology, notices: &mut Vec<String>) -> Point {
        let Some(grid) = topology.limits() else {
            return if let Self::At(origin) = self { origin } else { Point::default() };
        };
        let origin = match self {
            Self::At(origin) => return origin,
            Self::Framed(_) => return Point::default(),
            Self::Unspecified => Point::default(),
            Self::ByHeader { width, height } => match Size::new(width, height).map(Size::centred) {
                Ok(claimed) if grid.contains(claimed) => claimed.corner(),
                _ => topology.grid_for(Rect::of_cell(Point::default())).corner(),
            },
            Self::ByCells => {
                let margin = |available: u64, used: u64| available.saturating_sub(used).div_ceil(2) as i64;
                let x = margin(grid.width(), extent.width());
                let y = margin(grid.height(), extent.height());
                grid.corner() + Point { x, y }
            }
        };
        // Golly would drop the cells that a wrong size pushes off the grid. Centring them loses none.
        match extent.size().map(Size::centred) {
            Ok(centred) if grid.contains(centred) && !grid.contains(extent.moved(origin)) => {
                notices.push("the size that the file gives would put cells off its board, so they are centred".into());
                centred.corner() - extent.corner()
            }
            _ => origin,
        }
    }
}
