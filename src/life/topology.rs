//! The surface that a world lives on, and all the geometry that depends on it.

use std::iter::StepBy;
use std::ops::Range;

use super::{Area, Axis, Edges, Point, Rect, Seams, Size};

/// The surface that a world lives on. Each variant but the plane holds the rectangle of the surface's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// The endless plane.
    Plane,
    /// Every cell outside the rectangle is dead for ever.
    Bordered(Rect),
    /// Opposite sides are joined. A place outside the rectangle stands for the cell a whole number of
    /// widths and heights away.
    Torus(Rect),
    /// The sides are joined in another way than on a plain torus. Only stepping crosses them; every other operation
    /// treats them as a border.
    Joined(Rect, Seams),
    /// A tube or a strip, whose rectangle reaches the limit of the coordinates along its endless axis. Only stepping
    /// goes round a tube.
    Band { cells: Rect, endless: Axis, wraps: bool },
}

impl Topology {
    /// Returns the surface with these edges whose cells are `grid`. For the plane, `grid` is ignored.
    pub fn new(edges: Edges, grid: Rect) -> Self {
        match edges {
            Edges::Open => Self::Plane,
            Edges::Dead => Self::Bordered(grid),
            Edges::Wrap => Self::Torus(grid),
            Edges::Joined(seams) => Self::Joined(grid, seams),
            Edges::Tube(endless) | Edges::Strip(endless) => {
                let cells = with_extent_of(grid, Rect::of_cell(Point::default()).grown(Point::LIMIT - 1), endless);
                Self::Band { cells, endless, wraps: edges == Edges::Tube(endless) }
            }
        }
    }

    /// Returns the surface with its grid centred on the origin, where Golly puts it. For the plane, `size` is ignored.
    pub fn centred(edges: Edges, size: Size) -> Self {
        Self::new(edges, size.centred())
    }

    pub fn edges(self) -> Edges {
        match self {
            Self::Plane => Edges::Open,
            Self::Bordered(_) => Edges::Dead,
            Self::Torus(_) => Edges::Wrap,
            Self::Joined(_, seams) => Edges::Joined(seams),
            Self::Band { endless, wraps: true, .. } => Edges::Tube(endless),
            Self::Band { endless, wraps: false, .. } => Edges::Strip(endless),
        }
    }

    pub fn is_plane(self) -> bool {
        self == Self::Plane
    }

    /// Returns whether the surface is the plane, a tube or a strip.
    pub fn is_endless(self) -> bool {
        self.edges().is_endless()
    }

    /// Returns whether the surface is a plain torus.
    pub fn wraps(self) -> bool {
        self.period().is_some()
    }

    /// Returns the rectangle of all the surface's cells, or `None` for the plane, a tube or a strip.
    pub fn bounds(self) -> Option<Rect> {
        match self {
            Self::Plane | Self::Band { .. } => None,
            Self::Bordered(grid) | Self::Torus(grid) | Self::Joined(grid, _) => Some(grid),
        }
    }

    /// Returns the rectangle of all the surface's cells, or `None` for the plane. Unlike `bounds`, it covers tubes and
    /// strips.
    pub fn limits(self) -> Option<Rect> {
        if let Self::Band { cells, .. } = self { Some(cells) } else { self.bounds() }
    }

    /// Returns the grid that is needed to hold `rect`. It spans the whole surface along a bounded axis, and just `rect`
    /// along an endless one.
    pub fn grid_for(self, rect: Rect) -> Rect {
        match self {
            Self::Band { cells, endless, .. } => with_extent_of(cells, rect, endless),
            _ => self.bounds().unwrap_or(rect),
        }
    }

    /// Returns the surface's size, or `None` for the plane. The endless side of a tube or a strip is given the length
    /// of its bounded side.
    pub fn nominal_size(self) -> Option<Size> {
        let Self::Band { cells, .. } = self else { return self.size() };
        Some(Size::square(cells.width().min(cells.height()) as u32))
    }

    pub fn size(self) -> Option<Size> {
        self.bounds().map(|grid| grid.size().expect("a bounded surface is no larger than a grid"))
    }

    /// Returns the grid's rectangle if the surface is `Bordered`. No cell is ever born outside it.
    pub fn dead_border(self) -> Option<Rect> {
        if let Self::Bordered(grid) = self { Some(grid) } else { None }
    }

    /// Returns the distances across and down after which the cells repeat, or `None` unless the surface is a plain
    /// torus.
    pub fn period(self) -> Option<Point> {
        let Self::Torus(grid) = self else { return None };
        Some(Point { x: grid.width() as i64, y: grid.height() as i64 })
    }

    /// Returns the cell of a torus's grid that `place` stands for. On any other surface it returns `place`.
    pub fn wrap(self, place: Point) -> Point {
        let Self::Torus(grid) = self else { return place };
        let Point { x, y } = place - grid.corner();
        grid.corner() + Point { x: x.rem_euclid(grid.width() as i64), y: y.rem_euclid(grid.height() as i64) }
    }

    /// Returns how far apart two cells are, across and down. On a torus each is measured the shorter way round.
    #[inline]
    pub fn distance(self, a: Point, b: Point) -> Point {
        let Point { x, y } = a - b;
        let Some(period) = self.period() else { return Point { x: x.abs(), y: y.abs() } };
        let shorter = |offset: i64, side: i64| offset.rem_euclid(side).min((-offset).rem_euclid(side));
        Point { x: shorter(x, period.x), y: shorter(y, period.y) }
    }

    /// Returns a torus with its grid moved to start at `corner`. Any other surface is returned unchanged.
    pub fn starting_at(self, corner: Point) -> Self {
        if let Self::Torus(grid) = self { Self::Torus(grid.moved(corner - grid.corner())) } else { self }
    }

    /// Returns the copy of `rect` whose middle is nearest to `place`. Only a torus has copies other than `rect` itself.
    #[cfg(feature = "render")]
    pub fn nearest_copy(self, rect: Rect, place: Point) -> Rect {
        let Self::Torus(grid) = self else { return rect };
        let centred_on_place = Self::Torus(grid.moved(place - grid.middle()));
        let nearest_middle = centred_on_place.wrap(rect.middle());
        rect.moved(nearest_middle - rect.middle())
    }

    /// Returns `rect`, and on a torus also the eight copies round it.
    #[cfg(feature = "app")]
    pub fn adjacent_copies(self, rect: Rect) -> impl Iterator<Item = Rect> {
        let period = self.period().unwrap_or_default();
        let steps = if self.wraps() { -1..=1 } else { 0..=0 };
        let copy = move |x: i64, y: i64| rect.moved(Point { x: x * period.x, y: y * period.y });
        steps.clone().flat_map(move |x| steps.clone().map(move |y| copy(x, y)))
    }

    /// Returns whether two rectangles have a cell in common. On a torus, that includes overlaps across a seam.
    pub fn overlap(self, a: Rect, b: Rect) -> bool {
        let Some(period) = self.period() else { return a.intersection(b).is_some() };
        let starts_in = |start: i64, from: i64, to: i64, side: i64| (start - from).rem_euclid(side) < to - from;
        let columns_overlap =
            starts_in(a.left, b.left, b.right, period.x) || starts_in(b.left, a.left, a.right, period.x);
        if !columns_overlap {
            return false;
        }
        starts_in(a.top, b.top, b.bottom, period.y) || starts_in(b.top, a.top, a.bottom, period.y)
    }

    /// Returns the offsets that move `rect` to a copy of itself that overlaps `target`. Except on a torus, the only
    /// possible offset is zero.
    pub fn overlapping_copy_offsets(self, rect: Rect, target: Rect) -> impl Iterator<Item = Point> {
        let period = self.period();
        let across = offsets_between(target.left - rect.right, target.right - rect.left, period.map(|period| period.x));
        let down = offsets_between(target.top - rect.bottom, target.bottom - rect.top, period.map(|period| period.y));
        down.flat_map(move |y| across.clone().map(move |x| Point { x, y }))
    }

    /// Returns the parts of `grid` that `rect` covers, each with its offset from the corner of `rect`.
    pub fn parts_on(self, grid: Rect, rect: Rect) -> impl Iterator<Item = (Area, Point)> {
        self.overlapping_copy_offsets(grid, rect).filter_map(move |offset| {
            let copy = grid.moved(offset);
            let area = rect.on_grid(copy)?;
            Some((area, copy.corner() + area.corner() - rect.corner()))
        })
    }

    /// Returns `rect`, cut off at the right and the bottom so that it covers no cell of a torus twice.
    pub fn distinct_part(self, rect: Rect) -> Rect {
        let Some(period) = self.period() else { return rect };
        Rect { right: rect.right.min(rect.left + period.x), bottom: rect.bottom.min(rect.top + period.y), ..rect }
    }

    /// Returns the part of `rect` that lies on the surface and covers no cell twice, or `None` if there is no such
    /// part. `anchor` is the corner cell of `rect` that stays in place when a torus makes the rectangle shrink.
    #[cfg(feature = "app")]
    pub fn clip(self, rect: Rect, anchor: Point) -> Option<Rect> {
        match self {
            Self::Plane => Some(rect),
            Self::Bordered(grid) | Self::Joined(grid, _) | Self::Band { cells: grid, .. } => rect.intersection(grid),
            Self::Torus(grid) => {
                let Point { x, y } = anchor;
                let width = grid.width() as i64;
                let height = grid.height() as i64;
                rect.intersection(Rect {
                    left: x + 1 - width,
                    top: y + 1 - height,
                    right: x + width,
                    bottom: y + height,
                })
            }
        }
    }

    /// Returns a rectangle within `extent` that holds every cell at most `distance` from `rect`. Where those cells may
    /// lie across a seam, it is the whole of `extent`.
    #[cfg(feature = "app")]
    pub fn surroundings(self, rect: Rect, distance: u64, extent: Rect) -> Rect {
        let grown = rect.grown(distance.min(u32::MAX.into()) as i64);
        if self.edges().seams().is_some() && !extent.contains(grown) {
            return extent;
        }
        grown.intersection(extent.union(rect)).unwrap_or(rect)
    }
}

/// Returns the multiples of `period` that lie strictly between `low` and `high`. Without a period, the only candidate
/// is 0.
fn offsets_between(low: i64, high: i64, period: Option<i64>) -> StepBy<Range<i64>> {
    match period {
        Some(period) => {
            let first = (low.div_euclid(period) + 1) * period;
            (first..high).step_by(period as usize)
        }
        None if low < 0 && 0 < high => (0..1).step_by(1),
        None => (0..0).step_by(1),
    }
}

/// Returns `rect` with its extent along `axis` replaced by that of `other`.
fn with_extent_of(rect: Rect, other: Rect, axis: Axis) -> Rect {
    match axis {
        Axis::X => Rect { left: other.left, right: other.right, ..rect },
        Axis::Y => Rect { top: other.top, bottom: other.bottom, ..rect },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_across_a_seam_is_two_parts_of_a_torus_and_one_of_a_bordered_grid() {
        let grid = Size::of(10, 6).centred();
        let rect = Rect { left: 3, top: 0, right: 8, bottom: 1 };
        let parts = |topology: Topology| topology.parts_on(grid, rect).collect::<Vec<_>>();
        let inside = (Area { x: 8, y: 3, width: 2, height: 1 }, Point::default());
        let beyond = (Area { x: 0, y: 3, width: 3, height: 1 }, Point { x: 2, y: 0 });
        assert_eq!(parts(Topology::Torus(grid)), [inside, beyond]);
        assert_eq!(parts(Topology::Bordered(grid)), [inside]);
        assert_eq!(
            Topology::Torus(grid).nearest_copy(rect, Point { x: 104, y: 1 }),
            rect.moved(Point { x: 100, y: 0 })
        );
    }
}
