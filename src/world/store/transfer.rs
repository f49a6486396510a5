//! Copies a plane's cells from one kind of store to the other. It goes a part at a time, so that it can be interrupted.

use super::{CellStore, DenseStore, Store, TreeStore};
use crate::hashlife::quadtree::{self, RUN_LEVEL, Root};
use crate::life::Rect;
use crate::world::SimulationError;

/// The width of a part that is copied to a tree. A part is one strip of the tree, and takes a few milliseconds.
const PART_WIDTH: i64 = 1 << 16;

/// A copy that is under way. The source must not change until it is finished.
pub struct Transfer {
    pub target: Store,
    /// The rectangles that are still to be copied, with the next one last.
    parts: Vec<Rect>,
}

impl Transfer {
    /// Begins to copy a grid's cells into `target`, which must be empty.
    pub fn to_tree(source: &mut DenseStore, mut target: Box<TreeStore>) -> Result<Self, SimulationError> {
        target.set_generation(source.generation());
        let mut parts = Vec::new();
        if let Some(bounds) = source.request_population(None)?.wait()?.bounds {
            let aligned = Root::aligned(bounds, RUN_LEVEL);
            let part_height = 1 << RUN_LEVEL;
            for row in (0..aligned.height() as i64 / part_height).rev() {
                let top = aligned.top + row * part_height;
                for left in (aligned.left..aligned.right).step_by(PART_WIDTH as usize) {
                    let part = Rect { left, top, right: left + PART_WIDTH, bottom: top + part_height };
                    parts.extend(part.intersection(bounds));
                }
            }
        }
        Ok(Self { target: Store::Tree(target), parts })
    }

    /// Begins to copy a tree's cells to a new grid.
    pub fn to_dense(source: &mut TreeStore) -> Result<Self, SimulationError> {
        let target = DenseStore::blank_plane(source.bounds(), source.rule(), source.generation(), source.backend())?;
        let parts = quadtree::occupied_runs(source.tree(None)).collect();
        Ok(Self { target: Store::Dense(Box::new(target)), parts })
    }

    pub fn is_finished(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn copy_next_part(&mut self, source: &mut dyn CellStore) -> Result<(), SimulationError> {
        if let Some(part) = self.parts.pop() {
            self.target.write(part.corner(), &source.request_cells(part)?.wait()?)?;
        }
        Ok(())
    }
}
