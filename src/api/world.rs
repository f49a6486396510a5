//! A running world.

use std::ops::ControlFlow;
use std::path::Path;

use super::progress::Callback;
use super::{Cells, Census, Device, Error, ErrorKind, Progress, Rect};
use crate::census::IsotropicRule;
use crate::life::BitGrid;
use crate::support::host_memory;
use crate::support::wording::grouped;
use crate::world::editing::Selection;
use crate::world::objects::take_census;
use crate::world::running::{Driver, Ending, Observer, RunError};
use crate::world::saving::Saver;
use crate::world::settling::{Settled, StartState};
use crate::world::simulation::{self, Capture, ReadAhead, Simulation, SimulationError};
use crate::world::{Provenance, WorldSpec};

/// A running world. Its methods fail if the GPU does, or if the endless plane outgrows the memory.
/// There, a world on [`Engine::Gpu`](super::Engine::Gpu) or [`Engine::Cpu`](super::Engine::Cpu) costs its whole
/// bounding box, however far apart the cells are. On the other engines it costs what is in that box.
///
/// Each method that can take long has a second form, ending in `_with`, whose callback follows the [`Progress`].
/// If that returns [`ControlFlow::Break`], the method fails with [`ErrorKind::Cancelled`].
pub struct World {
    simulation: Box<dyn Simulation>,
    provenance: Provenance,
    /// The soup that it started as, until a cell is written.
    unchanged_soup: Option<WorldSpec>,
    /// What settling found, until a cell is written.
    settled: Option<Settled>,
}

impl World {
    pub(super) fn new(spec: WorldSpec, device: &Device) -> Result<Self, Error> {
        Ok(Self {
            simulation: simulation::create(&spec, &device.0).map_err(Error::of)?,
            provenance: spec.provenance(),
            unchanged_soup: spec.soup().is_some().then_some(spec),
            settled: None,
        })
    }

    pub(super) fn of_cells(blank: WorldSpec, cells: &Cells, device: &Device) -> Result<Self, Error> {
        let mut world = Self { provenance: Provenance::default(), ..Self::new(blank, device)? };
        let place = cells.size().centred();
        world.write(place.left, place.top, cells).map(|()| world)
    }

    /// Runs so many generations, and returns when they are done.
    pub fn step(&mut self, generations: u64) -> Result<(), Error> {
        self.step_with(generations, never_cancel)
    }

    /// [`step`](Self::step), with progress. If it is cancelled, the world stays at the generation that it reached.
    pub fn step_with(
        &mut self,
        generations: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let goal = self.generation_after(generations)?;
        let mut callback = Callback::new(progress, self.generation(), Some(goal));
        let ending = Driver::new(&mut *self.simulation, &mut callback).run_to(goal);
        self.finish(ending).map(drop)
    }

    /// Runs until only still lifes, oscillators and ships that will never hit anything remain, and returns the first
    /// generation from now on at which that is so. The world is then at that generation.
    ///
    /// Returns `None` if it has not settled after `most_generations`. The rule must be Life-like or isotropic, without B0.
    pub fn settle(&mut self, most_generations: u64) -> Result<Option<u64>, Error> {
        self.settle_with(most_generations, never_cancel)
    }

    /// [`settle`](Self::settle), with progress. If it is cancelled, the world is at some generation from the one
    /// that it began at onwards.
    pub fn settle_with(
        &mut self,
        most_generations: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Option<u64>, Error> {
        IsotropicRule::of_world(self.simulation.rule(), self.simulation.topology().edges()).map_err(Error::of)?;
        if self.settled.is_some() {
            return Ok(Some(self.generation()));
        }
        let cap = self.generation().saturating_add(most_generations);
        // The world may have to be run again from here. Only a fresh soup can be made again without a copy.
        let capture;
        let start = match self.unchanged_soup.as_ref().filter(|_| self.simulation.generation() == 0) {
            Some(soup) => StartState::World(soup),
            None => {
                let taken = Capture::take(&mut *self.simulation, None, host_memory::budget()).map_err(Error::of)?;
                let message = "there is no memory for the copy of the world that settling needs";
                capture = taken.ok_or_else(|| Error::new(ErrorKind::TooLarge, message.into()))?;
                StartState::Captured(&capture)
            }
        };
        let mut callback = Callback::new(progress, self.simulation.generation(), None);
        let ending = Driver::new(&mut *self.simulation, &mut callback).settle(start, cap);
        self.settled = self.finish(ending)?;
        Ok(self.settled.as_ref().map(|settled| settled.generation))
    }

    /// Names and counts the objects of the present generation. It is meant for a world that has
    /// [settled](Self::settle): in any other, what is still changing is counted as `PATHOLOGICAL` or `ov_`.
    pub fn census(&mut self) -> Result<Census, Error> {
        self.census_with(never_cancel)
    }

    /// [`census`](Self::census), with progress.
    pub fn census_with(&mut self, progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Census, Error> {
        let mut callback = Callback::new(progress, self.generation(), None);
        let census =
            take_census(&mut *self.simulation, self.settled.as_ref(), &mut |task, done| callback.on_task(task, done));
        census.map(Census::of).map_err(Error::of)
    }

    /// It counts on from the generation that a pattern's file holds.
    pub fn generation(&self) -> u64 {
        self.simulation.generation()
    }

    /// The cells in any state but 0. It fails with [`ErrorKind::TooLarge`] if a `u64` cannot count them.
    pub fn population(&mut self) -> Result<u64, Error> {
        let count = self.population_u128()?;
        let message = || format!("the population of {} does not fit a u64; use `population_u128`", grouped(count));
        count.try_into().map_err(|_| Error::new(ErrorKind::TooLarge, message()))
    }

    /// [`population`](Self::population), in a type that holds any count.
    pub fn population_u128(&mut self) -> Result<u128, Error> {
        Ok(self.simulation.population().map_err(Error::of)?.count)
    }

    /// The smallest rectangle round those cells, or `None` if there are none.
    pub fn bounding_box(&mut self) -> Result<Option<Rect>, Error> {
        Ok(self.simulation.population().map_err(Error::of)?.bounds.map(Rect::of))
    }

    /// All the cells of a bounded world, or `None` on the endless plane.
    pub fn grid(&self) -> Option<Rect> {
        self.simulation.topology().bounds().map(Rect::of)
    }

    /// A cell's state: 0 is dead, 1 is live, and the rest are dying. y grows downwards, and a grid has
    /// (0, 0) in its middle. On a GPU each call is a round trip, so use [`read`](Self::read) for many cells.
    pub fn state(&mut self, x: i64, y: i64) -> Result<u8, Error> {
        Ok(self.read(Rect { left: x, top: y, width: 1, height: 1 })?.states()[0])
    }

    /// The cells of any rectangle that is not empty. A torus repeats, and beyond a dead border all is dead.
    pub fn read(&mut self, rect: Rect) -> Result<Cells, Error> {
        let rect = rect.checked()?;
        let planes = self.simulation.rule().planes();
        let mut cells = Cells::dead(rect.size().map_err(Error::of)?)?;
        // A small torus is read once, and repeated on the host.
        let part = self.simulation.topology().distinct_part(rect);
        let mut reader = ReadAhead::new(BitGrid::bands(part, planes));
        for band in BitGrid::bands(part, planes) {
            cells.unpack(&reader.read(&mut *self.simulation, band).map_err(Error::of)?, (band.top - rect.top) as u32);
        }
        cells.repeat_corner(part.width() as usize, part.height() as usize);
        Ok(cells)
    }

    /// Overwrites a rectangle, dead cells too. It may cross a torus's seam. It fails, and changes nothing, if it
    /// crosses a dead border, is larger than a torus, or holds a state that the rule lacks.
    pub fn write(&mut self, left: i64, top: i64, cells: &Cells) -> Result<(), Error> {
        let rect = Rect { left, top, width: cells.width().into(), height: cells.height().into() }.checked()?;
        let packed = cells.pack(self.simulation.rule())?;
        Selection::new(&mut *self.simulation, rect).reserve().map_err(Error::of)?;
        self.simulation.write(rect.corner(), &packed).map_err(Error::of)?;
        self.unchanged_soup = None;
        self.settled = None;
        Ok(())
    }

    /// 16 hex digits that are the same for the same cells, as `ashfield run` prints them.
    ///
    /// It fails with [`ErrorKind::TooLarge`] for a box with a side over 2³¹−1, and for more than a million cells
    /// that only HashLife holds.
    pub fn digest(&mut self) -> Result<String, Error> {
        let digest = self.simulation.population().and_then(|population| self.simulation.frame_digest(population));
        let too_large = || Error::new(ErrorKind::TooLarge, "the pattern is too large to have a digest".into());
        Ok(digest.map_err(Error::of)?.ok_or_else(too_large)?.to_string())
    }

    /// Writes `.rle`, `.cells` or `.mc`, each also with `.gz`, an `.ash` snapshot, `.npy`, `.png` or `.pbm`. An old file is
    /// replaced only by a whole one. Returns notices of what the format had no room for.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let saver = Saver::whole(&mut *self.simulation, self.provenance.clone());
        saver.write_file(path.as_ref()).map_err(|error| Error::of(error).about(path.as_ref()))
    }

    fn generation_after(&self, generations: u64) -> Result<u64, Error> {
        let message = || format!("generations are limited to {}; ask for fewer", u64::MAX);
        self.generation().checked_add(generations).ok_or_else(|| Error::new(ErrorKind::InvalidInput, message()))
    }

    /// Waits for the stepping that is still queued.
    fn finish(&mut self, ending: Result<Ending, RunError>) -> Result<Option<Settled>, Error> {
        let ending = ending.map_err(Error::of)?;
        self.simulation.wait_idle().map_err(Error::of)?;
        match ending {
            Ending::Settled(settled) => Ok(Some(settled)),
            Ending::Reached | Ending::Capped { .. } | Ending::Growing => Ok(None),
            Ending::Interrupted => Err(Error::of(SimulationError::Cancelled)),
            Ending::NoRoom(error) => Err(Error::of(error)),
        }
    }
}

fn never_cancel(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
