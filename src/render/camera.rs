//! The camera, which converts between pixels and cells. Drawing and picking cells with the pointer both use it.

use glam::DVec2;

use crate::life::summary::MAX_SUMMARY_LEVEL;
use crate::life::{Point, Rect, Topology};

/// The time constant with which `Camera::following` approaches its goal.
const FOLLOW_SECONDS: f64 = 0.25;

/// A position in the world. Its cell is held in integers, so it stays exact however far it is from the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldPosition {
    pub cell: Point,
    /// The offset from the cell's top-left corner, from 0 up to 1 on each axis.
    pub fraction: DVec2,
}

impl WorldPosition {
    pub fn corner_of(cell: Point) -> Self {
        Self { cell, fraction: DVec2::ZERO }
    }

    pub fn middle_of(rect: Rect) -> Self {
        Self::corner_of(rect.corner()).moved(DVec2::new(rect.width() as f64, rect.height() as f64) / 2.0)
    }

    /// Returns this position moved by `cells`, but no further than the limit of the coordinates.
    pub fn moved(self, cells: DVec2) -> Self {
        let sum = self.fraction + cells;
        let whole = sum.floor();
        let add = |coordinate: i64, by: f64| coordinate.saturating_add(by as i64).clamp(-Point::LIMIT, Point::LIMIT);
        Self { cell: Point { x: add(self.cell.x, whole.x), y: add(self.cell.y, whole.y) }, fraction: sum - whole }
    }

    /// Returns the vector from this position to `other`, in cells.
    pub fn to(self, other: Self) -> DVec2 {
        let whole = other.cell - self.cell;
        DVec2::new(whole.x as f64, whole.y as f64) + other.fraction - self.fraction
    }

    /// Returns the same position within the grid itself, if this one lies on another copy of a torus.
    pub fn wrapped(self, topology: Topology) -> Self {
        Self { cell: topology.wrap(self.cell), ..self }
    }
}

/// A view of the world. Its methods take and return physical pixels, counted from the viewport's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub centre: WorldPosition,
    /// The width of one cell, in pixels.
    pub zoom: f64,
    /// The width and height of the view, in pixels.
    pub viewport: DVec2,
}

impl Camera {
    /// The maximum zoom.
    pub const MAX_ZOOM: f64 = 64.0;
    /// The minimum zoom, at which the whole range of coordinates fits in a few hundred pixels.
    pub const MIN_ZOOM: f64 = 4.0 / (1u64 << MAX_SUMMARY_LEVEL) as f64;

    /// Returns the minimum zoom for a topology. It is higher for a bounded grid, because the shaders count the cells of
    /// such a grid in 32 bits, and the cells in view must fit in that range.
    pub fn min_zoom_on(topology: Topology) -> f64 {
        if topology.is_plane() { Self::MIN_ZOOM } else { 1.0 / 32_768.0 }
    }

    /// Returns this camera, zoomed in if necessary to the minimum zoom at which `topology` can be drawn.
    pub fn limited_to(self, topology: Topology) -> Self {
        Self { zoom: self.zoom.max(Self::min_zoom_on(topology)), ..self }
    }

    /// Returns a camera that is centred on `rect` and fits it into `fraction` of the viewport's width and height.
    pub fn fitted(rect: Rect, viewport: DVec2, fraction: f64) -> Self {
        let zoom = fraction * (viewport / DVec2::new(rect.width() as f64, rect.height() as f64)).min_element();
        Self { centre: WorldPosition::middle_of(rect), zoom: zoom.clamp(Self::MIN_ZOOM, Self::MAX_ZOOM), viewport }
    }

    pub fn position_at(self, pixel: DVec2) -> WorldPosition {
        self.centre.moved((pixel - self.viewport / 2.0) / self.zoom)
    }

    pub fn pixel_of(self, position: WorldPosition) -> DVec2 {
        self.centre.to(position) * self.zoom + self.viewport / 2.0
    }

    /// Returns the camera after the world has been dragged across the screen by `pixels`.
    #[cfg(feature = "app")]
    pub fn dragged(self, pixels: DVec2) -> Self {
        Self { centre: self.centre.moved(-pixels / self.zoom), ..self }
    }

    /// Returns the camera at a new zoom, moved so that the same position in the world stays under `pixel`.
    #[cfg(feature = "app")]
    pub fn zoomed_at(self, pixel: DVec2, zoom: f64) -> Self {
        Self { centre: self.position_at(pixel).moved((self.viewport / 2.0 - pixel) / zoom), zoom, ..self }
    }

    /// Returns the camera after it has eased towards `goal` for `seconds`. It never zooms in, so that a pulsing pattern
    /// does not make the zoom go back and forth.
    pub fn following(self, goal: Self, seconds: f64) -> Self {
        let path = self.centre.to(goal.centre);
        let fraction = 1.0 - (-seconds / FOLLOW_SECONDS).exp();
        let zoom = self.zoom * (goal.zoom / self.zoom).min(1.0).powf(fraction);
        Self { centre: self.centre.moved(path * fraction), zoom, ..self }
    }

    /// Returns the rectangle of all the cells that are at least partly in view.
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
