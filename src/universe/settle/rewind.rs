//! Takes a world that has settled back to the generation at which it did.

use std::ops::Range;

use super::{STRIDE, Settler};
use crate::census::{self, Orbit, Stretch};
use crate::engine::Grid;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Size};
use crate::universe::plane::Margin;
use crate::universe::{Task, Universe, UniverseError, Watcher, World};

/// The areas that a replay holds in memory at once.
const AREAS_AT_ONCE: usize = 256;

impl Settler<'_> {
    /// Returns the generation. `movers` are all the world's.
    pub(super) fn rewind(
        &mut self,
        universe: &mut Universe,
        movers: &[Orbit],
        watcher: &mut Watcher<'_>,
    ) -> Result<u64, UniverseError> {
        universe.escaped.apart_until = u64::MAX;
        universe.wait_idle()?;
        let (cell_updates, stopwatch) = (universe.cell_updates, universe.stopwatch);
        let onset = self.onset(universe, movers, watcher)?;

        // Quiet cells are the same every six generations, so only the movers have to be moved.
        let (now, span) = (universe.generation(), u64::from(ACTIVITY_SPAN));
        let in_phase = now + (span - (now - onset) % span) % span;
        universe.step_to(in_phase, &mut |_, _| true)?;
        universe.escaped.ships.clear();
        universe.set_movers(movers, in_phase, 0)?;
        universe.engine.set_generation(onset);
        universe.margin = Margin::UNKNOWN;
        let is_off_grid = |mover: &Orbit| universe.edges == Edges::Open && mover.is_ship();
        let (ships, on_grid): (Vec<Orbit>, Vec<Orbit>) = movers.iter().cloned().partition(is_off_grid);
        universe.set_movers(&on_grid, onset, 1)?;
        universe.escaped.ships = ships;
        universe.wait_idle()?;
        (universe.cell_updates, universe.stopwatch) = (cell_updates, stopwatch.resumed(universe.queue_time()));
        Ok(onset)
    }

    /// Searches back from look to look. It leaves the universe at or after the generation it returns.
    fn onset(
        &mut self,
        universe: &mut Universe,
        movers: &[Orbit],
        watcher: &mut Watcher<'_>,
    ) -> Result<u64, UniverseError> {
        let looks = self.trend.generations();
        let (mut last, mut replayed_looks) = (looks.len() - 1, 1);
        while last > 0 {
            let unsettled = if let Some(stretch) = self.kept.pop_back_if(|kept| kept.generations.end == looks[last]) {
                last -= 1;
                stretch.last_unsettled(&universe.space(self.law), movers)
            } else {
                // Each replay starts from the beginning, so each goes twice as far back as the one before.
                let first = last.saturating_sub(replayed_looks);
                let generations = looks[first]..looks[last];
                (last, replayed_looks) = (first, 2 * replayed_looks);
                self.kept.retain(|kept| kept.generations.end <= generations.start);
                self.replay(universe, generations, movers, watcher)?
            };
            if let Some(generation) = unsettled {
                return Ok(generation + 1);
            }
        }
        Ok(looks[0])
    }

    /// The last of `generations` at which the world had not settled, for a stretch that was not kept.
    fn replay(
        &self,
        universe: &mut Universe,
        generations: Range<u64>,
        movers: &[Orbit],
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<u64>, UniverseError> {
        universe.restart(self.world)?;
        let mut last = None;
        for start in generations.clone().step_by(STRIDE as usize) {
            universe.step_to(start, watcher)?;
            let active = census::gather(universe.tiles()?.active().map(|(tile, _)| tile));
            let (space, end) = (universe.space(self.law), generations.end.min(start + STRIDE));
            for (index, areas) in active.chunks(AREAS_AT_ONCE).enumerate() {
                let mut reader = universe.reader(Task::Replaying, watcher);
                census::Source::report(&mut reader, (index * AREAS_AT_ONCE) as f64 / active.len() as f64)?;
                let stretch = Stretch::request(&space, &mut reader, areas, end, u64::MAX)?
                    .map(|stretch| stretch())
                    .transpose()?;
                last = last.max(stretch.and_then(|stretch| stretch.last_unsettled(&space, movers)));
            }
        }
        universe.step_to(generations.end, watcher)?;
        Ok(last)
    }
}

impl Universe {
    /// Goes back to a world's start. The old grid is freed first.
    fn restart(&mut self, world: &World) -> Result<(), UniverseError> {
        self.reshape(Grid { size: Size::ONE, ..self.engine.grid().clone() }, self.origin)?;
        let skips = self.skips;
        *self = Self::new(world, &self.backend)?;
        self.set_skipping(skips);
        Ok(())
    }
}
