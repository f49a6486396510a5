//! Lets the census read a universe.

use std::fmt;

use super::{Settled, Universe, UniverseError};
use crate::census::{self, Census, Deferred, Law, Movers, Orbit, Patience, Sighting, Source, Space};
use crate::gpu::Pending;
use crate::life::{BitGrid, Point, Rect};

/// Long work that does not step the world onwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Looking for ships and slow oscillators, and following the ships.
    Inspecting,
    /// Running the world again from its start, to find when it settled.
    Replaying,
    Counting,
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Inspecting => "following ships and oscillators",
            Self::Replaying => "running again to find when it settled",
            Self::Counting => "counting objects",
        })
    }
}

/// Hears what share of a task is done, and says whether to go on.
pub type Watcher<'a> = dyn FnMut(Task, f64) -> bool + 'a;

pub(super) struct Reader<'a, 'w> {
    universe: &'a mut Universe,
    watcher: &'a mut Watcher<'w>,
    task: Task,
    shows_escaped_ships: bool,
}

impl Reader<'_, '_> {
    pub(super) fn with_escaped_ships(self) -> Self {
        Self { shows_escaped_ships: true, ..self }
    }
}

impl Source for Reader<'_, '_> {
    type Error = UniverseError;

    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, UniverseError>, UniverseError> {
        let cells = if self.shows_escaped_ships {
            self.universe.request_cells(rect)
        } else {
            self.universe.request_grid(rect)
        }?;
        Ok(Box::new(|| Ok(cells.wait()?)))
    }

    fn report(&mut self, done: f64) -> Result<(), UniverseError> {
        (self.watcher)(self.task, done).then_some(()).ok_or(UniverseError::Cancelled)
    }
}

impl Universe {
    /// Names and counts the objects of the present generation. If the world is known to have
    /// `settled`, its ships and slow oscillators need not be looked for again.
    pub fn census(&mut self, settled: Option<&Settled>, watcher: &mut Watcher<'_>) -> Result<Census, UniverseError> {
        let law = Law::of(self.rule())?;
        let found;
        let movers = match settled {
            Some(settled) => &settled.movers[..],
            None => {
                let active = census::gather(self.tiles()?.active().map(|(tile, _)| tile));
                let space = self.space(law);
                let on_grid =
                    Movers::find(&space, &mut self.reader(Task::Inspecting, watcher), &active, Patience::Usual)?;
                found = [on_grid.orbits, self.escaped.ships.clone()].concat();
                &found
            }
        };
        Census::take(&self.space(law), &mut self.reader(Task::Counting, watcher), movers)
    }

    /// The object nearest to a cell, if one lies within `radius`.
    pub fn identify(&mut self, cell: Point, radius: u32) -> Result<Pending<Option<Sighting>>, UniverseError> {
        let space = self.space(Law::of(self.rule())?);
        let rect = Sighting::surroundings(&space, cell, radius);
        Ok(self.request_cells(space.distinct_part(rect))?.map(move |cells| {
            let Ok(sighting) = Sighting::near(&space, &mut space.patch_from(rect, cells), cell, radius);
            sighting
        }))
    }

    /// Whether an object is where its orbit puts it now, with no other cell touching it.
    pub fn holds(&mut self, orbit: &Orbit) -> Result<Pending<bool>, UniverseError> {
        let shape = orbit.at(self.generation());
        let rect = shape.bounds().expect("no phase is empty").grown(1);
        Ok(self.request_cells(rect)?.map(move |found| {
            let wanted = shape.to_grid(rect);
            let is_as_wanted = |x: u32, y: u32| found.state(x, y) == wanted.state(x, y);
            wanted.cells().all(|(x, y, _)| (y - 1..=y + 1).all(|y| (x - 1..=x + 1).all(|x| is_as_wanted(x, y))))
        }))
    }

    pub(super) fn space(&self, law: Law) -> Space {
        Space { law, edges: self.edges, extent: self.extent(), generation: self.generation() }
    }

    /// Reads the cells that the engine holds.
    pub(super) fn reader<'a, 'w>(&'a mut self, task: Task, watcher: &'a mut Watcher<'w>) -> Reader<'a, 'w> {
        Reader { universe: self, watcher, task, shows_escaped_ships: false }
    }
}
