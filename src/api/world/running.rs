//! Steps a world, settles it and counts its objects.

use std::ops::ControlFlow;

use super::World;
use crate::api::{Census, Error, ErrorKind, Identity};
use crate::soups::search::count_exactly;
use crate::support::host_memory;
use crate::world::SimulationError;
use crate::world::identify::{SearchLimit, identify};
use crate::world::progress::{Progress, Reporter};
use crate::world::run::{Recorder, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::Capture;

impl World {
    /// Runs so many generations, and returns when they are done.
    pub fn step(&mut self, generations: u64) -> Result<(), Error> {
        self.step_recorded(generations, &mut Reporter::silent(), None)
    }

    /// Like [`step`](Self::step), with progress. If it is cancelled, the world stays at the generation that it reached.
    pub fn step_with(
        &mut self,
        generations: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.step_recorded(generations, &mut Reporter::new(progress), None)
    }

    pub(crate) fn step_recorded(
        &mut self,
        generations: u64,
        reporter: &mut Reporter<'_>,
        recorder: Option<&mut (dyn Recorder + '_)>,
    ) -> Result<(), Error> {
        let Some(goal) = self.generation().checked_add(generations) else {
            let message = format!("generations are limited to {}; ask for fewer", u64::MAX);
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        Ok(self.run.step_to(goal, reporter, recorder)?)
    }

    /// Runs until only still lifes, oscillators and ships that will never hit anything remain, and returns the first
    /// generation from now on at which that is so. The world is then at that generation.
    ///
    /// Returns `None` if the world has not settled after `max_generations`, and [`settlement`](Self::settlement) then
    /// tells more. The rule must be Life-like or isotropic, without B0.
    pub fn settle(&mut self, max_generations: u64) -> Result<Option<u64>, Error> {
        self.settle_recorded(max_generations, &mut Reporter::silent(), None)
    }

    /// Like [`settle`](Self::settle), with progress. If it is cancelled, the world is at some generation from the one
    /// that it began at onwards.
    pub fn settle_with(
        &mut self,
        max_generations: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Option<u64>, Error> {
        self.settle_recorded(max_generations, &mut Reporter::new(progress), None)
    }

    pub(crate) fn settle_recorded(
        &mut self,
        max_generations: u64,
        reporter: &mut Reporter<'_>,
        recorder: Option<&mut (dyn Recorder + '_)>,
    ) -> Result<Option<u64>, Error> {
        let cap = self.generation().saturating_add(max_generations);
        Ok(match self.run.settle(cap, OnGrowth::RunToCap, reporter, recorder)? {
            Settlement::Settled { .. } => Some(self.generation()),
            Settlement::Unknown | Settlement::NotYet { .. } | Settlement::Growing => None,
        })
    }

    /// Returns what the last attempt to settle the world found.
    pub fn settlement(&self) -> Settlement {
        self.run.settlement()
    }

    /// Names and counts the objects of the present generation. It is meant for a world that has
    /// [settled](Self::settle). In any other, what is still changing is counted as `PATHOLOGICAL` or `ov_`.
    pub fn census(&mut self) -> Result<Census, Error> {
        Ok(Census::of(self.run.census(&mut Reporter::silent())?))
    }

    /// Like [`census`](Self::census), with progress.
    pub fn census_with(&mut self, progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Census, Error> {
        Ok(Census::of(self.run.census(&mut Reporter::new(progress))?))
    }

    /// Finds out what the present cells are, on a copy of them. The world must be on the endless plane.
    ///
    /// With `max_generations`, it looks for periods and lifespans up to that, however long it takes. With `None`, it
    /// looks up to 100,000 generations, but gives up after a few seconds.
    ///
    /// ```
    /// let identity = ashfield::Setup::pattern("gosper-gun").engine(ashfield::Engine::Cpu).start()?.identify(None)?;
    /// assert_eq!((identity.kind, identity.period), (ashfield::PatternKind::Gun, Some(30)));
    /// # Ok::<(), ashfield::Error>(())
    /// ```
    pub fn identify(&mut self, max_generations: Option<u64>) -> Result<Identity, Error> {
        self.identify_with(max_generations, |_| ControlFlow::Continue(()))
    }

    /// Like [`identify`](Self::identify), with progress.
    pub fn identify_with(
        &mut self,
        max_generations: Option<u64>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Identity, Error> {
        let simulation = self.run.simulation_mut();
        if !simulation.topology().is_plane() {
            return Err(SimulationError::NotOnOpenPlane.into());
        }
        let pattern =
            Capture::take(simulation, None, host_memory::budget())?.ok_or(SimulationError::TooLargeToSearch)?;
        let limit = max_generations.map_or(SearchLimit::Usual, SearchLimit::Generations);
        Ok(Identity::of(identify(&pattern, limit, &mut Reporter::new(progress))?))
    }

    /// Runs one of [Catagolue's soups](crate::Setup::catagolue_soup) to its end, and counts it just as a
    /// [`Search`](crate::Search) does. A soup that grows for ever is stopped, and its guns and puffers get Catagolue's
    /// codes.
    ///
    /// The world must be such a soup on the endless plane, and must not have been stepped or written to.
    pub fn catagolue_census(&mut self) -> Result<Census, Error> {
        self.catagolue_census_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`catagolue_census`](Self::catagolue_census), with progress.
    pub fn catagolue_census_with(
        &mut self,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Census, Error> {
        let is_at_start = self.generation() == 0 && self.run.is_unedited();
        match self.spec.catagolue_soup() {
            Some(soup) if is_at_start && self.spec.topology().is_plane() => {
                Ok(Census::of(count_exactly(&mut self.run, soup, &self.spec, &mut Reporter::new(progress))?))
            }
            _ => Err(Error::new(
                ErrorKind::InvalidInput,
                "this is not one of Catagolue's soups at its start on the endless plane; use `settle` and `census`",
            )),
        }
    }
}
