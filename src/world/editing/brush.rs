//! Strokes of the draw and scatter tools.

use glam::DVec2;

use super::error::{EditError, MAX_STROKE_CELLS};
use crate::life::{Area, Point, Rect, Soup};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

/// A stroke is applied in pieces of at most this many cells in length, or of the brush's diameter if that is more. Its
/// cost then grows with its length, and not with the area of its bounding box.
const PIECE_LENGTH: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    /// Sets every cell to this state.
    State(u8),
    /// Adds the live cells of a soup that lies under the whole world, so going over a place twice
    /// does not crowd it.
    Scatter(Soup),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub ink: Ink,
    /// The width of a stroke, in cells.
    pub diameter: u32,
}

impl Brush {
    /// Inks every cell within the brush's radius of the line between two cells.
    pub(super) fn stroke(self, simulation: &mut Simulation, from: Point, to: Point) -> Result<(), EditError> {
        let path = DVec2::new((to.x - from.x) as f64, (to.y - from.y) as f64);
        if path.length() > MAX_STROKE_CELLS.into() {
            return Err(EditError::StrokeTooLong);
        }
        simulation.reserve(self.stroke_bounds(from, to))?;
        let pieces = (path.length() / PIECE_LENGTH.max(self.diameter.into())).ceil().max(1.0);
        let start_of_piece = |piece: u64| {
            let offset = (path * piece as f64 / pieces).round();
            from + Point { x: offset.x as i64, y: offset.y as i64 }
        };
        for piece in 0..pieces as u64 {
            self.stroke_piece(simulation, start_of_piece(piece), start_of_piece(piece + 1))?;
        }
        Ok(())
    }

    /// Returns a rectangle that holds every cell that a stroke between two cells can touch.
    fn stroke_bounds(self, from: Point, to: Point) -> Rect {
        Rect::of_cell(from).union(Rect::of_cell(to)).grown((self.diameter / 2).into())
    }

    fn stroke_piece(self, simulation: &mut Simulation, from: Point, to: Point) -> Result<(), SimulationError> {
        let rect = self.stroke_bounds(from, to);
        // A brush of even diameter has no middle cell, so it is centred on a corner.
        let shift = if self.diameter.is_multiple_of(2) { 0.5 } else { 0.0 };
        let within_rect = |cell: Point| DVec2::new((cell.x - rect.left) as f64, (cell.y - rect.top) as f64) + shift;
        let start = within_rect(from);
        let path = within_rect(to) - start;
        // A cell is covered if the nearest point of the path is within the brush's radius.
        let is_covered = |x: u32, y: u32| {
            let offset = DVec2::new(x.into(), y.into()) - start;
            let fraction_along = offset.dot(path) / path.length_squared().max(1.0);
            offset.distance(path * fraction_along.clamp(0.0, 1.0)) <= f64::from(self.diameter) / 2.0
        };
        // On a small torus the rectangle would hold some cells twice, and one copy would undo the other. So it is read
        // and written in parts that are no larger than the torus.
        let max_part = simulation.topology().distinct_part(rect).size().expect("a piece is small");
        let whole = rect.size().expect("a piece is small").area();
        for band in whole.bands(max_part.height()) {
            for left in (0..whole.width).step_by(max_part.width() as usize) {
                let part = Area { x: left, width: max_part.width().min(whole.width - left), ..band };
                self.ink_part(simulation, part.at(rect.corner()), |x, y| is_covered(part.x + x, part.y + y))?;
            }
        }
        Ok(())
    }

    /// Inks the cells of `part` for which `is_covered` holds. It is given their offsets from the corner of `part`.
    fn ink_part(
        self,
        simulation: &mut Simulation,
        part: Rect,
        is_covered: impl Fn(u32, u32) -> bool,
    ) -> Result<(), SimulationError> {
        let mut cells = simulation.read(part)?;
        for y in 0..part.height() as u32 {
            for x in 0..part.width() as u32 {
                if !is_covered(x, y) {
                    continue;
                }
                match self.ink {
                    Ink::State(state) => cells.set_state(x, y, state),
                    Ink::Scatter(soup) => {
                        if soup.is_live((part.left as u32).wrapping_add(x), (part.top as u32).wrapping_add(y)) {
                            cells.set_state(x, y, 1);
                        }
                    }
                }
            }
        }
        simulation.write(part.corner(), &cells)
    }
}
