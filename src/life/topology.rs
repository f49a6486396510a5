//! The surface that a world lives on, and all the geometry that depends on it.

use super::{Area, Axis, Edges, Point, Rect, Seams, Size};

/// A bounded surface holds the rectangle of its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// The endless plane.
    Plane,
    /// Every cell outside the rectangle is dead for ever.
    Bordered(Rect),
    /// Opposite sides are joined. A place outside the rectangle stands for the cell a whole number of
    /// widths and heights away.
    Torus(Rect),
    /// Its sides are joined in another way. Only stepping crosses them; to all else they are a border.
    Joined(Rect, Seams),
    /// A tube or a strip, whose rectangle reaches the limit of the coordinates along its endless axis. Only stepping
    /// goes round a tube.
    Band { cells: Rect, endless: Axis, wraps: bool },
}

impl Topology {
    /// The plane ignores `grid`.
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

    /// With the grid where Golly puts it. The plane ignores `size`.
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

    /// The plane, a tube or a strip.
    pub fn is_endless(self) -> bool {
        self.edges().is_endless()
    }

    /// Whether it is a plain torus.
    pub fn wraps(self) -> bool {
        self.period().is_some()
    }

    /// All its cells, if it is bounded.
    pub fn bounds(self) -> Option<Rect> {
        match self {
            Self::Plane | Self::Band { .. } => None,
            Self::Bordered(grid) | Self::Torus(grid) | Self::Joined(grid, _) => Some(grid),
        }
    }

    /// All its cells, unless it is the plane.
    pub fn limits(self) -> Option<Rect> {
        if let Self::Band { cells, .. } = self { Some(cells) } else { self.bounds() }
    }

    /// The grid that holds `rect`: along a bounded axis the whole surface, and along an endless one just `rect`.
    pub fn grid_for(self, rect: Rect) -> Rect {
        match self {
            Self::Band { cells, endless, .. } => with_extent_of(cells, rect, endless),
            _ => self.bounds().unwrap_or(rect),
        }
    }

    /// Its size, with a band's endless side as long as the other.
    pub fn nominal_size(self) -> Option<Size> {
        let Self::Band { cells, .. } = self else { return self.size() };
        Some(Size::square(cells.width().min(cells.height()) as u32))
    }

    pub fn size(self) -> Option<Size> {
        self.bounds().map(|grid| grid.size().expect("a bounded surface is no larger than a grid"))
    }

    /// The rectangle outside which no cell is ever born, if there is one.
    pub fn dead_border(self) -> Option<Rect> {
        if let Self::Bordered(grid) = self { Some(grid) } else { None }
    }

    /// The distances across and down after which the cells repeat, if they do.
    pub fn period(self) -> Option<Point> {
        let Self::Torus(grid) = self else { return None };
        Some(Point { x: grid.width() as i64, y: grid.height() as i64 })
    }

    /// The cell that a place stands for.
    pub fn wrap(self, place: Point) -> Point {
        let Self::Torus(grid) = self else { return place };
        let Point { x, y } = place - grid.corner();
        grid.corner() + Point { x: x.rem_euclid(grid.width() as i64), y: y.rem_euclid(grid.height() as i64) }
    }

    /// How far apart two cells are, across and down. On a torus each is measured the shorter way round.
    #[inline]
    pub fn distance(self, a: Point, b: Point) -> Point {
        let Point { x, y } = a - b;
        let Some(period) = self.period() else { return Point { x: x.abs(), y: y.abs() } };
        let shorter = |offset: i64, side: i64| offset.rem_euclid(side).min((-offset).rem_euclid(side));
        Point { x: shorter(x, period.x), y: shorter(y, period.y) }
    }

    /// The same surface, but on a torus with the copy of the grid that starts at `corner`.
    pub fn starting_at(self, corner: Point) -> Self {
        if let Self::Torus(grid) = self { Self::Torus(grid.moved(corner - grid.corner())) } else { self }
    }

    /// The copy of `rect` whose middle is nearest to `place`.
    pub fn nearest_copy(self, rect: Rect, place: Point) -> Rect {
        let Self::Torus(grid) = self else { return rect };
        rect.moved(Self::Torus(grid.moved(place - grid.middle())).wrap(rect.middle()) - rect.middle())
    }

    /// `rect`, and on a torus the eight copies round it.
    pub fn adjacent_copies(self, rect: Rect) -> impl Iterator<Item = Rect> {
        let period = self.period().unwrap_or_default();
        let most = i64::from(self.wraps());
        let column = move |x: i64| (-most..=most).map(move |y| rect.moved(Point { x: x * period.x, y: y * period.y }));
        (-most..=most).flat_map(column)
    }

    /// Whether two rectangles share a cell, be it across a seam.
    pub fn overlap(self, a: Rect, b: Rect) -> bool {
        let Some(period) = self.period() else { return a.intersection(b).is_some() };
        let starts_in = |start: i64, from: i64, to: i64, side: i64| (start - from).rem_euclid(side) < to - from;
        (starts_in(a.left, b.left, b.right, period.x) || starts_in(b.left, a.left, a.right, period.x))
            && (starts_in(a.top, b.top, b.bottom, period.y) || starts_in(b.top, a.top, a.bottom, period.y))
    }

    /// The offsets under which `rect` stands for the same cells and overlaps `target`.
    pub fn copies_meeting(self, rect: Rect, target: Rect) -> impl Iterator<Item = Point> {
        let along = |near: i64, far: i64, side: Option<i64>| match side {
            Some(side) => ((near.div_euclid(side) + 1) * side..far).step_by(side as usize),
            None => (0..i64::from(near < 0 && 0 < far)).step_by(1),
        };
        let across = along(target.left - rect.right, target.right - rect.left, self.period().map(|period| period.x));
        let down = along(target.top - rect.bottom, target.bottom - rect.top, self.period().map(|period| period.y));
        down.flat_map(move |y| across.clone().map(move |x| Point { x, y }))
    }

    /// The parts of `grid` that `rect` shows, each with its offset from the corner of `rect`.
    pub fn parts_on(self, grid: Rect, rect: Rect) -> impl Iterator<Item = (Area, Point)> {
        self.copies_meeting(grid, rect).filter_map(move |offset| {
            let copy = grid.moved(offset);
            rect.on_grid(copy).map(|area| (area, copy.corner() + area.corner() - rect.corner()))
        })
    }

    /// The part of `rect`, from its corner, in which no cell comes twice.
    pub fn distinct_part(self, rect: Rect) -> Rect {
        let Some(period) = self.period() else { return rect };
        Rect { right: rect.right.min(rect.left + period.x), bottom: rect.bottom.min(rect.top + period.y), ..rect }
    }

    /// The part of `rect` that holds cells, none of them twice. `anchor` is the corner of it that stays.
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

    /// A box within `extent` that holds every cell at most `distance` from `rect`.
    pub fn surroundings(self, rect: Rect, distance: u64, extent: Rect) -> Rect {
        let grown = rect.grown(distance.min(u32::MAX.into()) as i64);
        if self.edges().seams().is_some() && !extent.contains(grown) {
            return extent;
        }
        grown.intersection(extent.union(rect)).unwrap_or(rect)
    }
}

/// `rect`, but like `other` along one axis.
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
