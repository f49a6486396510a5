//! What a parser returns, and where the cells that it found belong in the world.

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
    /// If the states were flattened although the file needs them all, this is the table to read it again with.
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
    /// For a format that holds nothing but cells.
    pub fn alone(self) -> ScannedFile {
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

    /// For text that has a symbol for each cell.
    pub fn of_drawing(size: Size, has_live_cells: bool) -> Self {
        let frame = Frame { size, highest_at: Point::default(), is_mask: false, is_centred: false };
        Self { placement: FilePlacement::Framed(frame), ..Self::two_state(CellStorage::Streamed, has_live_cells) }
    }

    /// For a two-state format whose coordinates are already world coordinates.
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
    /// They were not kept. Each later pass parses the file again.
    Streamed,
    /// The same, but a pass gives them with their rows and columns swapped.
    Columns,
    /// They are in a picture whose tones are known, but which has not been measured yet.
    Surveyed {
        tone: LiveTone,
        is_ours: bool,
    },
    /// The same as `Streamed`, from a picture that has `scale` pixels along the side of a cell.
    Pixels {
        tone: LiveTone,
        scale: u32,
    },
    List(CellList),
    Nodes(NodeList),
    /// Those of a version 2 snapshot.
    Tree(Box<Quadtree>),
    /// They are still compressed in a version 1 snapshot, whose tiles unpack to so many words.
    Tiles {
        bounds: Option<Rect>,
        words: u64,
    },
}

impl CellStorage {
    /// The bounding box in the file's coordinates, and about how many words of 64 cells it takes to list what is in
    /// it. `streamed` is the sink that the first pass fed.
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

/// Where the file's (0, 0) goes. Each case follows Golly.
#[derive(Clone, Copy)]
pub enum FilePlacement {
    At(Point),
    /// An RLE without a position is centred on its bounded grid, using the size in its header if there is one.
    ByHeader(Option<(u64, u64)>),
    /// An MCell pattern is centred on its bounded grid, using the size of its bounding box.
    ByCells,
    /// An array, a picture or a drawing has its corner at the origin.
    Framed(Frame),
}

/// The whole of an array, a picture or a drawing, with its dead cells.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub size: Size,
    /// The first cell that has the highest state.
    pub highest_at: Point,
    /// Whether its values are 0 and 255, as in a mask of pixels. Unless the rule has that state, 255 then means live.
    pub is_mask: bool,
    /// Whether it is centred on a larger grid. Golly does not centre plaintext.
    pub is_centred: bool,
}

impl FilePlacement {
    pub fn origin(self, extent: Rect, topology: Topology, notices: &mut Vec<String>) -> Point {
        let (grid, origin) = match (self, topology.limits()) {
            (Self::At(origin), _) => return origin,
            (_, None) | (Self::Framed(_), _) => return Point::default(),
            (Self::ByHeader(None), Some(grid)) => (grid, Point::default()),
            (Self::ByHeader(Some((width, height))), Some(grid)) => {
                let claimed = Size::new(width, height).map(Size::centred).ok();
                let whole = topology.grid_for(Rect::of_cell(Point::default()));
                (grid, claimed.filter(|&claimed| grid.contains(claimed)).unwrap_or(whole).corner())
            }
            (Self::ByCells, Some(grid)) => {
                let margin = |room: u64, used: u64| room.saturating_sub(used).div_ceil(2) as i64;
                let (x, y) = (margin(grid.width(), extent.width()), margin(grid.height(), extent.height()));
                (grid, grid.corner() + Point { x, y })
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
