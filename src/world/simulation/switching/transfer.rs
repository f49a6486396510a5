//! Copies a plane's cells from one algorithm to the other, a part at a time, so that it can be interrupted.

use super::Active;
use crate::hashlife::quadtree::{self, RUN_LEVEL, Root};
use crate::life::Rect;
use crate::world::simulation::dense::DenseSimulation;
use crate::world::simulation::tree::TreeSimulation;
use crate::world::simulation::{Simulation, SimulationError};

/// The source must not change until it is over.
pub struct Transfer {
    pub target: Active,
    /// The rectangles that are still to be copied, the next one last.
    parts: Vec<Rect>,
}

impl Transfer {
    /// `target` is empty.
    pub fn to_tree(source: &mut DenseSimulation, mut target: Box<TreeSimulation>) -> Result<Self, SimulationError> {
        /// A part is one strip of the tree, and takes a few milliseconds.
        const PART_WIDTH: i64 = 1 << 16;
        target.set_generation(source.generation());
        let mut parts = Vec::new();
        if let Some(bounds) = source.request_population_without_escaped()?.wait()?.bounds {
            let all = Root::aligned(bounds, RUN_LEVEL);
            let side = 1 << RUN_LEVEL;
            for top in (all.top..all.bottom).step_by(side as usize).map(|top| all.bottom - side - (top - all.top)) {
                let part =
                    |left: i64| Rect { left, top, right: left + PART_WIDTH, bottom: top + side }.intersection(bounds);
                parts.extend((all.left..all.right).step_by(PART_WIDTH as usize).filter_map(part));
            }
        }
        Ok(Self { target: Active::Tree(target), parts })
    }

    pub fn to_dense(source: &mut TreeSimulation) -> Result<Self, SimulationError> {
        let target =
            DenseSimulation::blank_plane(source.bounds(), source.rule(), source.generation(), source.backend())?;
        let parts = source.tree(None).into_iter().flat_map(quadtree::occupied_runs).collect();
        Ok(Self { target: Active::Dense(Box::new(target)), parts })
    }

    /// Returns whether the target now has all the cells.
    pub fn copy_part(&mut self, source: &mut dyn Simulation) -> Result<bool, SimulationError> {
        if let Some(part) = self.parts.pop() {
            self.target.write(part.corner(), &source.request_cells_without_escaped(part)?.wait()?)?;
            return Ok(false);
        }
        if let Active::Tree(tree) = &mut self.target {
            tree.paint(source.escaped_ships(), 1)?;
        }
        Ok(true)
    }
}
