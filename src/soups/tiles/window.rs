//! Runs one tile with its halo, and describes the tile.

use super::TileError;
use super::ledger::{Ash, TileResult};
use super::strips::{Fingerprint, SAMPLE_INTERVAL, StripRecorder};
use super::tiling::{Goal, Tile, Tiling};
use crate::census::{self, CensusContext, PartCensus, PeriodicObject};
use crate::engine::{Backend, Skipping};
use crate::gpu::Pending;
use crate::life::Rect;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::tally::{Digest, DigestOffset};
use crate::world::SimulationError;
use crate::world::progress::{Reporter, Stage};
use crate::world::run::Run;
use crate::world::settling::OnGrowth;
use crate::world::simulation::{CensusReader, Simulation};
use crate::world::store::WorkDone;

/// An object is known to be whole only if the cells up to this far round it are known too.
const OBJECT_MARGIN: u64 = 2;

/// What came of running a window.
pub enum Outcome {
    Finished(Box<TileResult>),
    /// A ship flies round the window for ever. In the whole soup it may well hit something.
    NeedsWiderHalo,
    /// An object sticks out of the tile, farther than its strips prove.
    NeedsThickStrips,
}

pub struct Window<'a> {
    tiling: &'a Tiling,
    tile: Tile,
    /// The strips to record, in the soup's coordinates.
    strips: &'a [Rect],
    pub(super) run: Run,
    recorder: StripRecorder,
}

impl<'a> Window<'a> {
    pub fn start(
        tiling: &'a Tiling,
        tile: Tile,
        strips: &'a [Rect],
        backend: &Backend,
        skipping: Skipping,
    ) -> Result<Self, SimulationError> {
        let mut run = Run::start(&tiling.window_world(tile), backend)?.with_focus(tile.rect);
        run.simulation_mut().set_skipping(skipping);
        let recorder = StripRecorder::new(strips.iter().map(|&strip| tiling.place_in_window(strip, tile)).collect());
        Ok(Self { tiling, tile, strips, run, recorder })
    }

    pub fn step_to(&mut self, generation: u64, reporter: &mut Reporter<'_>) -> Result<(), SimulationError> {
        self.run.step_to(generation, reporter, Some(&mut self.recorder))
    }

    /// Steps to the tiling's goal. For a census, that is until the whole window has settled or `cap` is reached.
    pub fn step_to_goal(&mut self, cap: u64, reporter: &mut Reporter<'_>) -> Result<(), SimulationError> {
        match self.tiling.goal {
            Goal::Generation(generation) => self.step_to(generation, reporter),
            Goal::Census => self.run.settle(cap, OnGrowth::RunToCap, reporter, Some(&mut self.recorder)).map(drop),
        }
    }

    pub fn work_done(&self) -> WorkDone {
        self.run.work_done()
    }

    /// Describes the tile, once the window is at its goal. Little of this is stepping.
    pub fn describe(self, reporter: &mut Reporter<'_>) -> Result<Outcome, TileError> {
        let Self { tiling, tile, strips, run, recorder } = self;
        let (mut simulation, settled) = run.into_parts();
        if tiling.goal != Goal::Census {
            let result = request_result(tiling, tile, &mut simulation, strips, recorder.finish())?;
            return Ok(Outcome::Finished(Box::new(result.wait().map_err(SimulationError::from)?)));
        }

        let Some(settled) = settled else {
            return Err(TileError::NotSettled { tile: tile.rect.corner(), cap: simulation.generation() });
        };
        let active_objects = settled.active_objects;
        if active_objects.iter().any(PeriodicObject::is_ship) {
            return Ok(Outcome::NeedsWiderHalo);
        }
        // All tiles are described in the phase that they have at every common multiple of all periods, such as 0.
        simulation.run_to(simulation.generation().next_multiple_of(ACTIVITY_SPAN.into()))?;
        simulation.move_objects_to(0, &active_objects)?;

        // This is requested before the count, so that a GPU's answer comes along with the first cells.
        let fingerprints = recorder.finish_settled(&mut simulation, &active_objects)?;
        let result = request_result(tiling, tile, &mut simulation, strips, fingerprints)?;
        let Some(part) = count(tiling, tile, &mut simulation, &active_objects, reporter)? else {
            return Ok(Outcome::NeedsThickStrips);
        };
        let mut kinds = part.census.kinds;
        for kind in &mut kinds {
            kind.places.truncate(1);
            kind.places.shrink_to_fit();
        }
        let ash = Ash { settled_at: settled.generation, periods: part.periods, kinds };
        let result = result.wait().map_err(SimulationError::from)?;
        Ok(Outcome::Finished(Box::new(TileResult { ash: Some(ash), ..result })))
    }
}

/// Counts the objects that belong to a tile. Returns `None` if one that touches the tile reaches past the cells that
/// its strips prove in every generation.
fn count(
    tiling: &Tiling,
    tile: Tile,
    simulation: &mut Simulation,
    active_objects: &[PeriodicObject],
    reporter: &mut Reporter<'_>,
) -> Result<Option<PartCensus>, TileError> {
    // The census is told of the soup and not of the window, so that only true edges count as edges.
    let context =
        CensusContext { rule: tiling.rule, topology: tiling.topology(), extent: tiling.extent(), generation: 0 };
    let max_overhang = u64::from(tile.strip_width - SAMPLE_INTERVAL) - OBJECT_MARGIN;
    let mut touching = Vec::new();
    for object in active_objects {
        let bounds = object.bounds_at(0);
        let offsets: Vec<_> = simulation.topology().overlapping_copy_offsets(bounds, tile.rect).collect();
        if offsets.iter().any(|&offset| census::overhang(&context, tile.rect, bounds.moved(offset)) > max_overhang) {
            return Ok(None);
        }
        if !offsets.is_empty() {
            touching.push(object.clone());
        }
    }

    let mut reader = CensusReader::new(simulation, Stage::Counting, reporter);
    let part = PartCensus::take(&context, &mut reader, tile.rect, &touching)?;
    if part.is_crossed_by_oversized {
        return Err(TileError::OversizedObject(tile.rect.corner()));
    }
    Ok((part.overhang <= max_overhang).then_some(part))
}

/// Requests a result with the tile's present population and its part of the soup's digest.
fn request_result(
    tiling: &Tiling,
    tile: Tile,
    simulation: &mut Simulation,
    strips: &[Rect],
    fingerprints: Pending<Vec<Fingerprint>>,
) -> Result<Pending<TileResult>, SimulationError> {
    let area = tile.rect.on_grid(tiling.extent()).expect("a tile lies within the soup");
    let digest =
        simulation.request_digest(tile.rect, DigestOffset { words: area.x / Digest::WORD_CELLS, rows: area.y })?;
    let population = simulation.request_population_in(tile.rect)?;
    let strips = strips.to_vec();
    Ok(digest.zip(population).zip(fingerprints).map(move |((digest, population), fingerprints)| TileResult {
        population: population.count as u64,
        digest,
        strips: strips.into_iter().zip(fingerprints).collect(),
        ash: None,
    }))
}
