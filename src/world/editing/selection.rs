//! Changes to a rectangle of the world, which may cross a torus's seams.
//!
//! Most of them take time in proportion to the rectangle's area.

use super::EditError;
use super::error::check_holdable;
use crate::engine::Grid;
use crate::life::{BitGrid, Edges, Orientation, Rect, Soup};
use crate::world::simulation::Simulation;

/// A rectangle of a simulation, with the edits that can be made to it.
pub struct Selection<'a> {
    simulation: &'a mut Simulation,
    rect: Rect,
}

impl<'a> Selection<'a> {
    pub fn new(simulation: &'a mut Simulation, rect: Rect) -> Self {
        Self { simulation, rect }
    }

    /// Overwrites the rectangle with a soup that starts at the rectangle's corner.
    pub fn fill(&mut self, soup: Soup) -> Result<(), EditError> {
        if soup == Soup::EMPTY {
            if let Some(part) = self.rect.intersection(self.whole_world()) {
                self.simulation.clear(part)?;
            }
            return Ok(());
        }
        let width = self.rect.width();
        let height = self.rect.height();
        let rule = self.simulation.rule().clone();
        let fits = |size| self.simulation.backend().fits(&Grid { size, edges: Edges::Open, rule: rule.clone() });
        if self.simulation.topology().is_endless() && !self.rect.size().is_ok_and(fits) {
            return Err(EditError::TooLargeToFill { width, height });
        }
        self.simulation.reserve_whole(self.rect)?;
        for band in self.bands() {
            self.simulation.write(band.corner(), &soup.band(self.rect, band, rule.planes()))?;
        }
        Ok(())
    }

    /// Clears every cell of the world that lies outside the rectangle.
    pub fn clear_outside(&mut self) -> Result<(), EditError> {
        let world = self.whole_world();
        let rect = self.rect;
        let sides = [
            Rect { bottom: rect.top, ..world },
            Rect { top: rect.bottom, ..world },
            Rect { left: world.left, right: rect.left, ..rect },
            Rect { left: rect.right, right: world.right, ..rect },
        ];
        for side in sides {
            if let Some(side) = side.intersection(world) {
                Selection::new(self.simulation, side).fill(Soup::EMPTY)?;
            }
        }
        Ok(())
    }

    /// Rotates or mirrors the rectangle's cells. Other live cells that the turned rectangle comes to cover stay alive.
    pub fn turn(&mut self, orientation: Orientation) -> Result<(), EditError> {
        check_holdable(self.rect)?;
        let turned = orientation.of_rect(self.rect);
        self.simulation.reserve_whole(turned)?;
        let cells = orientation.of_cells(&self.simulation.read(self.rect)?);
        self.fill(Soup::EMPTY)?;
        Selection::new(self.simulation, turned).overlay(&cells)
    }

    /// Lays `cells`, which must have the rectangle's size, over the world. Where they are in state 0, the world keeps
    /// its own cells.
    pub fn overlay(&mut self, cells: &BitGrid) -> Result<(), EditError> {
        self.simulation.reserve_whole(self.rect)?;
        for band in self.bands() {
            let mut merged = self.simulation.read(band)?;
            for (y, source_y) in merged.size().area().rows().zip((band.top - self.rect.top) as u32..) {
                for plane in 0..cells.planes() {
                    let pairs = merged.row_mut(y, plane).iter_mut().zip(cells.row(source_y, plane));
                    for ((word, &source_word), x) in pairs.zip((0..).step_by(64)) {
                        *word = (*word & !cells.occupied(x, source_y)) | source_word;
                    }
                }
            }
            self.simulation.write(band.corner(), &merged)?;
        }
        Ok(())
    }

    /// Returns a rectangle that holds every cell of the world once. On a torus, it is the copy of the grid that starts
    /// where the selection does.
    fn whole_world(&self) -> Rect {
        self.simulation.whole_world_from(self.rect.corner())
    }

    /// Splits the part of the selection that lies in the world into horizontal bands. No cell is in two bands.
    fn bands(&self) -> impl Iterator<Item = Rect> + use<> {
        let planes = self.simulation.rule().planes();
        self.rect.intersection(self.whole_world()).into_iter().flat_map(move |part| BitGrid::bands(part, planes))
    }
}
