//! How a soup is cut into tiles, and which cells each tile's window holds.

use super::TileError;
use super::strips::{SAMPLE_INTERVAL, THIN_STRIP};
use crate::census::IsotropicRule;
use crate::life::tally::Digest;
use crate::life::{Edges, Rect, Size, Soup, Topology};
use crate::world::WorldSpec;

pub const MAX_SOUP_SIDE: u32 = 16 << 20;

/// Every tile has an entry in memory and in the results file, so their number is limited.
pub const MAX_TILES: u64 = 1 << 20;

/// The smallest side of a tile, except in the last row and column. A smaller tile would be nearly all halo.
pub const MIN_SIDE: u32 = 128;

/// Sides and halos that are chosen automatically are multiples of this, so that a window is whole texels on a GPU.
const AUTOMATIC_STEP: u32 = 128;

/// The largest side that is chosen automatically. The halo of such a tile adds only 8% to the work, and a larger one
/// would lose more when a run is killed.
const MAX_AUTOMATIC_SIDE: u32 = 65_536;

/// The largest side that is chosen for shards. Its window takes about 300 MiB, which nearly every device has.
const MAX_SHARED_SIDE: u32 = 32_768;

/// The first halo of a large tile. In a Life soup of middling density, wrong cells get about 800 cells from the seam,
/// and each further 100 cells is some ten times rarer. The strips must be clear of them too.
const USUAL_HALO: u32 = 1280;

/// A tile whose side is below `MAX_SHARED_SIDE` starts with this halo instead. Its seam is shorter, so wrong cells are
/// less likely to get far, and its halo is a larger part of its work.
pub const SMALL_TILE_HALO: u32 = 1152;

/// A window that is at least this many halos across leaves space for its halo to be doubled, so that a rerun need not
/// split the tile. In a smaller window that space would cost too much.
const MIN_HALOS_FOR_SPARE_SPACE: u32 = 12;

/// Every engine keeps two copies of a grid, with a bit for each cell in each.
const CELLS_PER_BYTE: u64 = 4;

/// What the tiles are run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The population and the digest at this generation.
    Generation(u64),
    /// The census of the settled soup.
    Census,
}

/// A rectangle of the soup, and how it is to be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The tile's own cells. Its left edge is a whole number of the digest's words from the soup's.
    pub rect: Rect,
    pub halo: u32,
    /// How many cells beyond its border the tile must agree with its neighbours. This is never more than the halo.
    pub strip_width: u32,
}

/// What the user has asked for. Whatever is `None` is chosen.
#[derive(Clone, Copy)]
pub struct TilingRequest {
    pub side: Option<u32>,
    pub halo: Option<u32>,
    /// The side of the largest square window that the hardware can hold.
    pub max_window: u32,
}

impl TilingRequest {
    /// Returns a `max_window` that depends on no machine, but only on the user's limit on memory, if there is one.
    pub fn max_shared_window(memory: Option<u64>) -> u32 {
        let usual = MAX_SHARED_SIDE + 4 * USUAL_HALO;
        let fitting = memory.unwrap_or(u64::MAX).saturating_mul(CELLS_PER_BYTE).isqrt();
        fitting.min(usual.into()) as u32
    }
}

/// A soup and its grid of square tiles, which are numbered from 0 in reading order. The tiles of the last row and the
/// last column may be smaller.
#[derive(Clone)]
pub struct Tiling {
    pub world: WorldSpec,
    pub soup: Soup,
    pub rule: IsotropicRule,
    pub goal: Goal,
    pub side: u32,
    /// The halo with which the tiles start.
    pub halo: u32,
}

/// Checks that a world can be run in tiles, and returns its soup and its rule.
pub fn check_soup(world: &WorldSpec) -> Result<(Soup, IsotropicRule), TileError> {
    let is_bounded = matches!(world.edges, Edges::Wrap | Edges::Dead);
    let soup = world.soup().filter(|soup| is_bounded && soup.region.is_none()).ok_or(TileError::NotASoup)?;
    Ok((soup, IsotropicRule::of(&world.rule).map_err(TileError::Rule)?))
}

impl Tiling {
    pub fn choose(world: WorldSpec, goal: Goal, request: TilingRequest) -> Result<Self, TileError> {
        let (soup, rule) = check_soup(&world)?;
        let longest_side = world.size.width().max(world.size.height());
        if longest_side > MAX_SOUP_SIDE {
            return Err(TileError::SideTooLong { size: world.size });
        }

        let halo_for = |usual: u32| {
            let halo = request.halo.unwrap_or(usual.min(exact_halo(goal)));
            whole_words(halo.clamp(first_strip_width(goal), MAX_SOUP_SIDE))
        };
        let side_for = |halo: u32| match request.side {
            Some(side) => Ok(rounded_side(side)),
            None => automatic_side(longest_side, halo, request.max_window),
        };
        let is_large = side_for(halo_for(USUAL_HALO)).is_ok_and(|side| side >= MAX_SHARED_SIDE);
        let halo = halo_for(if is_large { USUAL_HALO } else { SMALL_TILE_HALO });
        let tiling = Self { world, soup, rule, goal, side: side_for(halo)?, halo };
        if tiling.count() > MAX_TILES {
            return Err(TileError::TooManyTiles { count: tiling.count() });
        }
        Ok(tiling)
    }

    /// Returns the rectangle of the whole soup.
    pub fn extent(&self) -> Rect {
        self.world.size.area().at(self.world.origin)
    }

    pub fn topology(&self) -> Topology {
        self.world.topology()
    }

    fn columns(&self) -> u64 {
        self.world.size.width().div_ceil(self.side).into()
    }

    pub fn count(&self) -> u64 {
        self.columns() * u64::from(self.world.size.height().div_ceil(self.side))
    }

    /// Returns the tile of this number, as it is first run.
    pub fn tile(&self, number: u64) -> Tile {
        let extent = self.extent();
        let side = i64::from(self.side);
        let left = extent.left + (number % self.columns()) as i64 * side;
        let top = extent.top + (number / self.columns()) as i64 * side;
        let rect = Rect { left, top, right: extent.right.min(left + side), bottom: extent.bottom.min(top + side) };
        Tile { rect, halo: self.halo, strip_width: first_strip_width(self.goal) }
    }

    /// Returns the numbers of the tiles that share a cell with `rect`. Its cells outside the soup are left out.
    pub fn numbers_touching(&self, rect: Rect) -> Vec<u64> {
        let Some(area) = rect.on_grid(self.extent()) else { return Vec::new() };
        let mut numbers = Vec::new();
        for row in area.y / self.side..=(area.bottom() - 1) / self.side {
            for column in area.x / self.side..=(area.right() - 1) / self.side {
                numbers.push(u64::from(row) * self.columns() + u64::from(column));
            }
        }
        numbers
    }

    /// Returns the rectangles of the soup that `rect` covers. It wraps round a torus, and a dead border cuts it off.
    pub fn parts_of(&self, rect: Rect) -> Vec<Rect> {
        let extent = self.extent();
        self.topology().parts_on(extent, rect).map(|(area, _)| area.at(extent.corner())).collect()
    }

    /// Returns the rectangle of a tile and its halo. On a torus it may cross the soup's edges, but along an axis on
    /// which it would meet itself, it is the soup's own extent and so has no false seam.
    pub fn window(&self, tile: Tile) -> Rect {
        let extent = self.extent();
        let mut window = tile.rect.grown(tile.halo.into());
        if !self.topology().wraps() {
            return window.intersection(extent).expect("a tile lies within the soup");
        }
        if window.width() >= extent.width() {
            window = Rect { left: extent.left, right: extent.right, ..window };
        }
        if window.height() >= extent.height() {
            window = Rect { top: extent.top, bottom: extent.bottom, ..window };
        }
        window
    }

    /// Returns the world that is run for a tile.
    pub fn window_world(&self, tile: Tile) -> WorldSpec {
        self.world.region(self.window(tile))
    }

    /// Returns the copy of a strip that lies in a tile's window. Only on a torus can it differ from the strip itself.
    pub fn place_in_window(&self, strip: Rect, tile: Tile) -> Rect {
        let window = self.window(tile);
        let mut copies = self.topology().overlapping_copy_offsets(strip, window).map(|offset| strip.moved(offset));
        copies.find(|&copy| window.contains(copy)).expect("a halo is at least as wide as the strips")
    }

    /// Returns the distance from a strip to the nearest false seam of a tile's window, or `None` if there is no seam.
    pub fn distance_from_seam(&self, strip: Rect, tile: Tile) -> Option<i64> {
        let extent = self.extent();
        let window = self.window(tile);
        let strip = self.place_in_window(strip, tile);
        let wraps_falsely_across = self.topology().wraps() && window.width() < extent.width();
        let wraps_falsely_down = self.topology().wraps() && window.height() < extent.height();
        let distances = [
            (wraps_falsely_across || window.left != extent.left).then_some(strip.left - window.left),
            (wraps_falsely_across || window.right != extent.right).then_some(window.right - strip.right),
            (wraps_falsely_down || window.top != extent.top).then_some(strip.top - window.top),
            (wraps_falsely_down || window.bottom != extent.bottom).then_some(window.bottom - strip.bottom),
        ];
        distances.into_iter().flatten().min()
    }
}

impl Tile {
    /// Cuts the tile into pieces of about equal size, none of which is longer than `max_side`.
    pub fn split(self, max_side: u32) -> Vec<Self> {
        let piece_length = |length: u64| {
            let pieces = (length as u32).div_ceil(max_side / Digest::WORD_CELLS * Digest::WORD_CELLS);
            whole_words((length as u32).div_ceil(pieces)) as usize
        };
        let width = piece_length(self.rect.width());
        let height = piece_length(self.rect.height());
        let mut pieces = Vec::new();
        for top in (self.rect.top..self.rect.bottom).step_by(height) {
            for left in (self.rect.left..self.rect.right).step_by(width) {
                let right = self.rect.right.min(left + width as i64);
                let bottom = self.rect.bottom.min(top + height as i64);
                pieces.push(Self { rect: Rect { left, top, right, bottom }, ..self });
            }
        }
        pieces
    }
}

fn first_strip_width(goal: Goal) -> u32 {
    match goal {
        Goal::Generation(_) => SAMPLE_INTERVAL,
        Goal::Census => THIN_STRIP,
    }
}

/// Returns a halo that is always wide enough, since nothing travels faster than one cell in a generation.
fn exact_halo(goal: Goal) -> u32 {
    match goal {
        Goal::Generation(generation) => generation.min(MAX_SOUP_SIDE.into()) as u32 + first_strip_width(goal),
        Goal::Census => u32::MAX,
    }
}

/// Returns the side that tiles get when the user asks for this one.
pub fn rounded_side(side: u32) -> u32 {
    whole_words(side.clamp(MIN_SIDE, MAX_SOUP_SIDE))
}

fn whole_words(cells: u32) -> u32 {
    cells.next_multiple_of(Digest::WORD_CELLS)
}

/// Returns the side that cuts the soup into as few tiles as the memory allows, and makes those about equally large.
fn automatic_side(soup_side: u32, halo: u32, max_window: u32) -> Result<u32, TileError> {
    if soup_side <= max_window.min(MAX_SHARED_SIDE) {
        return Ok(soup_side.next_multiple_of(AUTOMATIC_STEP));
    }
    let halos = if max_window / halo >= MIN_HALOS_FOR_SPARE_SPACE { 4 } else { 2 };
    let max_side = max_window.saturating_sub(halos * halo).min(MAX_AUTOMATIC_SIDE) / AUTOMATIC_STEP * AUTOMATIC_STEP;
    if max_side < MIN_SIDE {
        let needed = Size::square(soup_side.min(MIN_SIDE + 2 * halo)).cells() / CELLS_PER_BYTE;
        return Err(TileError::NoMemoryForHalo { halo, needed });
    }
    Ok(soup_side.div_ceil(soup_side.div_ceil(max_side)).next_multiple_of(AUTOMATIC_STEP))
}
