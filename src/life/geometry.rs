//! Sizes and positions. `Point` and `Rect` are in Golly's world coordinates, with y downwards. `Area` counts from a
//! grid's top-left corner.

use std::fmt;
use std::num::IntErrorKind;
use std::ops::Range;
use std::str::FromStr;

use crate::support::wording::grouped;

/// The width and height of a grid, each from 1 to `MAX_SIDE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("a grid needs a width and a height of at least 1")]
    Zero,
    #[error("that is too large: a grid's side is at most {} cells", grouped(Size::MAX_SIDE))]
    TooLarge,
    #[error("a size is N or WxH in whole numbers, such as 4096, 1920x1080, 64k or 1M")]
    Syntax,
}

impl Size {
    /// The maximum width or height. It is small enough that a shader can add two coordinates in 32 bits.
    pub const MAX_SIDE: u32 = i32::MAX as u32;
    pub const ONE: Self = Self::square(1);

    pub fn new(width: u64, height: u64) -> Result<Self, SizeError> {
        if width == 0 || height == 0 {
            return Err(SizeError::Zero);
        }
        if width.max(height) > u64::from(Self::MAX_SIDE) {
            return Err(SizeError::TooLarge);
        }
        Ok(Self { width: width as u32, height: height as u32 })
    }

    /// Returns a size from sides that are known to be valid. Panics if they are not.
    pub const fn of(width: u32, height: u32) -> Self {
        assert!(width >= 1 && height >= 1 && width <= Self::MAX_SIDE && height <= Self::MAX_SIDE);
        Self { width, height }
    }

    /// Returns the nearest size that a grid can have.
    pub fn clamped(width: u64, height: u64) -> Self {
        let clamp = |side: u64| side.clamp(1, Self::MAX_SIDE.into()) as u32;
        Self { width: clamp(width), height: clamp(height) }
    }

    pub const fn square(side: u32) -> Self {
        Self::of(side, side)
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn height(self) -> u32 {
        self.height
    }

    pub fn cells(self) -> u64 {
        self.area().cells()
    }

    /// Returns the area that covers a whole grid of this size.
    pub fn area(self) -> Area {
        Area { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// Returns a rectangle of this size that is centred on the origin, which is where Golly puts a bounded grid.
    pub fn centred(self) -> Rect {
        self.area().at(Point { x: -i64::from(self.width / 2), y: -i64::from(self.height / 2) })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{}x{}", self.width, self.height))
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        Self::new(parse_side(width)?, parse_side(height)?)
    }
}

fn parse_side(text: &str) -> Result<u64, SizeError> {
    let text = text.trim();
    let (digits, unit) = if let Some(digits) = text.strip_suffix(['k', 'K']) {
        (digits, 1 << 10)
    } else if let Some(digits) = text.strip_suffix(['m', 'M']) {
        (digits, 1 << 20)
    } else {
        (text, 1)
    };
    match digits.parse::<u64>() {
        Ok(number) => Ok(number.saturating_mul(unit)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err(SizeError::TooLarge),
        Err(_) => Err(SizeError::Syntax),
    }
}

/// A cell of the world, or a displacement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    /// The maximum magnitude of a cell's coordinates. It ensures that the distance between two cells fits an `i64`.
    pub const LIMIT: i64 = 4_000_000_000_000_000_000;

    pub fn is_within_limit(self) -> bool {
        self.x.unsigned_abs().max(self.y.unsigned_abs()) <= Self::LIMIT.unsigned_abs()
    }
}

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

/// A rectangle of the world that holds at least one cell. `right` and `bottom` lie just outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Rect {
    pub fn of_cell(cell: Point) -> Self {
        Self { left: cell.x, top: cell.y, right: cell.x + 1, bottom: cell.y + 1 }
    }

    pub fn corner(self) -> Point {
        Point { x: self.left, y: self.top }
    }

    pub fn width(self) -> u64 {
        self.right.abs_diff(self.left)
    }

    pub fn height(self) -> u64 {
        self.bottom.abs_diff(self.top)
    }

    pub fn size(self) -> Result<Size, SizeError> {
        Size::new(self.width(), self.height())
    }

    /// Returns the number of cells, as a float because on the open plane it can overflow a `u64`.
    pub fn cells(self) -> f64 {
        self.width() as f64 * self.height() as f64
    }

    /// Returns the middle cell. Along a side of even length, that is the cell just after the middle.
    pub fn middle(self) -> Point {
        self.corner() + Point { x: (self.width() / 2) as i64, y: (self.height() / 2) as i64 }
    }

    /// Returns whether all the rectangle's cells are within `Point::LIMIT`.
    pub fn is_within_limit(self) -> bool {
        self.corner().is_within_limit() && Point { x: self.right - 1, y: self.bottom - 1 }.is_within_limit()
    }

    /// Returns the rectangle with x and y swapped.
    pub fn transposed(self) -> Self {
        Self { left: self.top, top: self.left, right: self.bottom, bottom: self.right }
    }

    pub fn moved(self, by: Point) -> Self {
        Self { left: self.left + by.x, top: self.top + by.y, right: self.right + by.x, bottom: self.bottom + by.y }
    }

    pub fn grown(self, by: i64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let common = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (common.left < common.right && common.top < common.bottom).then_some(common)
    }

    /// Returns the part of this rectangle that lies on `grid`, counted from the grid's corner.
    pub fn on_grid(self, grid: Self) -> Option<Area> {
        self.intersection(grid).map(|part| Area {
            x: (part.left - grid.left) as u32,
            y: (part.top - grid.top) as u32,
            width: part.width() as u32,
            height: part.height() as u32,
        })
    }
}

/// A rectangle of a grid that holds at least one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    pub fn size(self) -> Size {
        Size::of(self.width, self.height)
    }

    pub fn cells(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn corner(self) -> Point {
        Point { x: self.x.into(), y: self.y.into() }
    }

    pub fn right(self) -> u32 {
        self.x + self.width
    }

    pub fn bottom(self) -> u32 {
        self.y + self.height
    }

    pub fn rows(self) -> Range<u32> {
        self.y..self.bottom()
    }

    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    /// Returns an area with the same columns and the given rows.
    pub fn with_rows(self, rows: Range<u32>) -> Self {
        Self { y: rows.start, height: rows.end - rows.start, ..self }
    }

    /// Returns this area in world coordinates, for a grid whose top-left cell is at `origin`.
    pub fn at(self, origin: Point) -> Rect {
        let Point { x: left, y: top } = origin + self.corner();
        Rect { left, top, right: left + i64::from(self.width), bottom: top + i64::from(self.height) }
    }

    /// Cuts the area into bands of whole rows, from the top.
    pub fn bands(self, rows_each: u32) -> impl Iterator<Item = Self> {
        self.rows()
            .step_by(rows_each as usize)
            .map(move |top| self.with_rows(top..top.saturating_add(rows_each).min(self.bottom())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_as_people_type_them() {
        assert_eq!("50".parse(), Ok(Size::square(50)));
        assert_eq!("64K".parse(), Ok(Size::square(65536)));
        assert_eq!("1M".parse(), Ok(Size::square(1_048_576)));
        assert_eq!("2k X 7".parse(), Ok(Size::of(2048, 7)));
    }

    #[test]
    fn bad_sizes_name_their_fault() {
        assert_eq!("0x5".parse::<Size>(), Err(SizeError::Zero));
        assert_eq!("9223372036854775807k".parse::<Size>(), Err(SizeError::TooLarge));
        assert_eq!("99999999999999999999".parse::<Size>(), Err(SizeError::TooLarge));
        assert_eq!("1.5k".parse::<Size>(), Err(SizeError::Syntax));
    }

    #[test]
    fn a_bounded_grid_is_placed_as_in_golly() {
        assert_eq!(Size::of(10, 3).centred(), Rect { left: -5, top: -1, right: 5, bottom: 2 });
    }
}
