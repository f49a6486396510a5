//! The one transform between pixels and cells, for drawing and for picking.

use glam::DVec2;

use crate::life::summary::COARSEST_LEVEL;
use crate::life::{Point, Rect, Topology};

/// A place in the world. Its whole part is an integer, so it is exact however far out it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldPosition {
    pub cell: Point,
    /// From 0 up to 1.
    pub fraction: DVec2,
}

impl WorldPosition {
    pub fn corner_of(cell: Point) -> Self {
        Self { cell, fraction: DVec2::ZERO }
    }

    pub fn middle_of(rect: Rect) -> Self {
        Self::corner_of(rect.corner()).moved(DVec2::new(rect.width() as f64, rect.height() as f64) / 2.0)
    }

    /// It stops at the limit of the coordinates.
    pub fn moved(self, cells: DVec2) -> Self {
        let sum = self.fraction + cells;
        let whole = sum.floor();
        let add = |place: i64, by: f64| place.saturating_add(by as i64).clamp(-Point::LIMIT, Point::LIMIT);
        Self { cell: Point { x: add(self.cell.x, whole.x), y: add(self.cell.y, whole.y) }, fraction: sum - whole }
    }

    /// The cells from here to `other`.
    pub fn to(self, other: Self) -> DVec2 {
        let whole = other.cell - self.cell;
        DVec2::new(whole.x as f64, whole.y as f64) + other.fraction - self.fraction
    }

    /// On a torus, the same position on the grid's own copy.
    pub fn wrapped(self, topology: Topology) -> Self {
        Self { cell: topology.wrap(self.cell), ..self }
    }
}

/// Pixels are physical ones, counted from the viewport's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub centre: WorldPosition,
    /// Pixels a cell.
    pub zoom: f64,
    pub viewport: DVec2,
}

impl Camera {
    pub const CLOSEST: f64 = 64.0;
    /// All the coordinates then fit in a few hundred pixels.
    pub const FURTHEST: f64 = 4.0 / (1u64 << COARSEST_LEVEL) as f64;

    /// The shaders count the cells of a bounded grid in 32 bits, and those in view must fit in that.
    pub fn furthest_on(topology: Topology) -> f64 {
        if topology.is_plane() { Self::FURTHEST } else { 1.0 / 32_768.0 }
    }

    /// No farther out than a world of this topology can be drawn from.
    pub fn limited_to(self, topology: Topology) -> Self {
        Self { zoom: self.zoom.max(Self::furthest_on(topology)), ..self }
    }

    /// Shows all of `rect`, in `share` of the viewport.
    pub fn fitted(rect: Rect, viewport: DVec2, share: f64) -> Self {
        let zoom = share * (viewport / DVec2::new(rect.width() as f64, rect.height() as f64)).min_element();
        Self { centre: WorldPosition::middle_of(rect), zoom: zoom.clamp(Self::FURTHEST, Self::CLOSEST), viewport }
    }

    pub fn position_at(self, pixel: DVec2) -> WorldPosition {
        self.centre.moved((pixel - self.viewport / 2.0) / self.zoom)
    }

    pub fn pixel_of(self, place: WorldPosition) -> DVec2 {
        self.centre.to(place) * self.zoom + self.viewport / 2.0
    }

    /// The world follows a drag of this many pixels.
    pub fn dragged(self, pixels: DVec2) -> Self {
        Self { centre: self.centre.moved(-pixels / self.zoom), ..self }
    }

    /// What is under `pixel` stays there.
    pub fn zoomed_at(self, pixel: DVec2, zoom: f64) -> Self {
        Self { centre: self.position_at(pixel).moved((self.viewport / 2.0 - pixel) / zoom), zoom, ..self }
    }

    /// Eases towards `goal` for `seconds`. It only ever pulls back, so a pulsing pattern does not pump the zoom.
    pub fn following(self, goal: Self, seconds: f64) -> Self {
        let path = self.centre.to(goal.centre);
        let share = 1.0 - (-seconds / 0.25).exp();
        let zoom = self.zoom * (goal.zoom / self.zoom).min(1.0).powf(share);
        Self { centre: self.centre.moved(path * share), zoom, ..self }
    }

    /// Every cell that is in view.
    pub fn visible(self) -> Rect {
        Rect::of_cell(self.position_at(DVec2::ZERO).cell).union(Rect::of_cell(self.position_at(self.viewport).cell))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cell_under_the_pointer_stays_there_through_any_zoom_far_from_the_origin() {
        let centre = WorldPosition::corner_of(Point { x: 1_000_000_000_000_000_007, y: -1_000_000_000 });
        let mut camera = Camera { centre, zoom: 64.0, viewport: DVec2::new(1001.0, 800.0) };
        let pointer = DVec2::new(13.5, 777.5);
        let picked = camera.position_at(pointer);
        for zoom in [0.001, 3.7, 0.31, 64.0] {
            camera = camera.zoomed_at(pointer, zoom);
            assert_eq!(camera.position_at(pointer).cell, picked.cell);
            assert!(camera.pixel_of(picked).distance(pointer) < 1e-6);
        }
    }
}
