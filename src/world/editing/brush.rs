//! Strokes of the draw and scatter tools.

use glam::DVec2;

use super::error::{EditError, MAX_STROKE_CELLS};
use crate::life::{Area, Point, Rect, Soup};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

/// A stroke is applied in pieces of this many cells, so that it costs its length and not its box.
const PIECE: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    State(u8),
    /// Adds the live cells of a soup that lies under the whole world, so going over a place twice
    /// does not crowd it.
    Scatter(Soup),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub ink: Ink,
    /// In cells.
    pub diameter: u32,
}

impl Brush {
    /// Inks every cell within the brush's radius of the line between two cells.
    pub(super) fn stroke(self, simulation: &mut Simulation, from: Point, to: Point) -> Result<(), EditError> {
        let path = DVec2::new((to.x - from.x) as f64, (to.y - from.y) as f64);
        if path.length() > MAX_STROKE_CELLS.into() {
            return Err(EditError::StrokeTooLong);
        }
        simulation.reserve(Rect::of_cell(from).union(Rect::of_cell(to)).grown((self.diameter / 2).into()))?;
        let pieces = (path.length() / PIECE.max(self.diameter.into())).ceil().max(1.0);
        let along = |piece: f64| {
            let offset = (path * piece / pieces).round();
            from + Point { x: offset.x as i64, y: offset.y as i64 }
        };
        let stroke = |piece: u64| self.stroke_piece(simulation, along(piece as f64), along(piece as f64 + 1.0));
        Ok((0..pieces as u64).try_for_each(stroke)?)
    }

    fn stroke_piece(self, simulation: &mut Simulation, from: Point, to: Point) -> Result<(), SimulationError> {
        let rect = Rect::of_cell(from).union(Rect::of_cell(to)).grown((self.diameter / 2).into());
        // An even brush has no middle cell, so it is centred on a corner.
        let shift = if self.diameter.is_multiple_of(2) { 0.5 } else { 0.0 };
        let [start, end] =
            [from, to].map(|cell| DVec2::new((cell.x - rect.left) as f64, (cell.y - rect.top) as f64) + shift);
        let is_covered = |x: u32, y: u32| {
            let offset = DVec2::new(x.into(), y.into()) - start;
            let share = offset.dot(end - start) / (end - start).length_squared().max(1.0);
            offset.distance((end - start) * share.clamp(0.0, 1.0)) <= f64::from(self.diameter) / 2.0
        };
        // On a small torus the rectangle would hold some cells twice, and one copy would undo the other.
        let most = simulation.topology().distinct_part(rect).size().expect("a piece is small");
        let most_across = most.width();
        let most_down = most.height();
        let whole = rect.size().expect("a piece is small").area();
        for band in whole.bands(most_down) {
            for left in (0..whole.width).step_by(most_across as usize) {
                let part = Area { x: left, width: most_across.min(whole.width - left), ..band };
                let place = part.at(rect.corner());
                let mut cells = simulation.read(place)?;
                for (x, y) in (0..part.height).flat_map(|y| (0..part.width).map(move |x| (x, y))) {
                    match self.ink {
                        _ if !is_covered(part.x + x, part.y + y) => {}
                        Ink::State(state) => cells.set_state(x, y, state),
                        Ink::Scatter(soup)
                            if !soup
                                .is_live((place.left as u32).wrapping_add(x), (place.top as u32).wrapping_add(y)) => {}
                        Ink::Scatter(_) => cells.set_state(x, y, 1),
                    }
                }
                simulation.write(place.corner(), &cells)?;
            }
        }
        Ok(())
    }
}
