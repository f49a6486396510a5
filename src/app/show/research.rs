//! Finds out how a soup will end, while the demo shows it beginning: which of its objects is the rarest, and how that one
//! was born. The work is done on a copy of the world, on a thread of its own.

use std::sync::Arc;
use std::thread::JoinHandle;

use crate::census::{ObjectClass, PeriodicObject};
use crate::engine::{Backend, SummaryBlocks};
use crate::life::{Rect, Size};
use crate::soups::rarity::rarity_sort_key;
use crate::world::objects;
use crate::world::progress::{Reporter, StopSignal};
use crate::world::run::{DEFAULT_CAP, Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::store::Summary;
use crate::world::{SimulationError, WorldSpec};

/// The size of the pictures that are kept of the object's surroundings, in cells.
pub const SURROUNDINGS: Size = Size::of(144, 96);

/// A picture is kept of each generation from `BEFORE_BIRTH` before the object forms until `AFTER_BIRTH` after.
const BEFORE_BIRTH: u64 = 130;
const AFTER_BIRTH: u64 = 30;

/// About this many more pictures are kept of the generations from then until the soup has settled. They are a multiple of
/// `LATER_INTERVAL` apart, so that oscillators stand still in them.
const LATER_PICTURES: u64 = 60;
const LATER_INTERVAL: u64 = 60;

/// A census gives a place that is within this many cells of a live cell of the object.
const PLACE_RADIUS: u32 = 8;

/// The rarest object that a soup leaves, other than ships.
pub struct Discovery {
    pub code: String,
    /// The number of all the soup's objects.
    pub objects: u64,
    /// The box round all the object's phases.
    pub bounds: Rect,
    pub born_at: u64,
    pub settled_at: u64,
    /// Pictures of consecutive generations round the birth.
    pub birth: Vec<Summary>,
    /// Pictures of some of the later generations, the earliest first.
    pub afterwards: Vec<Summary>,
}

/// The thread that is making a discovery. Dropping this stops it.
pub struct Research {
    thread: Option<JoinHandle<Option<Discovery>>>,
    stop: Arc<StopSignal>,
}

impl Research {
    pub fn start(world: WorldSpec, backend: Backend) -> Self {
        let stop = Arc::new(StopSignal::default());
        let signal = stop.clone();
        let thread = std::thread::spawn(move || {
            discover(&world, &backend, &mut signal.reporter()).unwrap_or_else(|error| {
                log::info!("the story has no ending: {error}");
                None
            })
        });
        Self { thread: Some(thread), stop }
    }

    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    /// Returns the discovery, once, if the thread has ended with one. It never waits.
    pub fn take_discovery(&mut self) -> Option<Discovery> {
        self.thread.take_if(|thread| thread.is_finished())?.join().ok()?
    }
}

impl Drop for Research {
    /// Waits for the thread, since a lost GPU can be opened again only when nothing holds the old device.
    fn drop(&mut self) {
        self.stop.stop();
        if let Some(thread) = self.thread.take() {
            // A thread that has panicked has printed why, and holds nothing any more.
            let _ = thread.join();
        }
    }
}

/// Returns `None` if the world does not settle, or leaves nothing that stays in one place.
pub fn discover(
    world: &WorldSpec,
    backend: &Backend,
    reporter: &mut Reporter<'_>,
) -> Result<Option<Discovery>, SimulationError> {
    let mut run = Run::start(world, backend)?;
    let cap = world.first_generation().saturating_add(DEFAULT_CAP);
    let Settlement::Settled { generation: settled_at } = run.settle(cap, OnGrowth::Stop, reporter, None)? else {
        return Ok(None);
    };
    let census = run.census(reporter)?;
    let stationary =
        census.kinds.iter().filter(|kind| matches!(kind.class(), ObjectClass::StillLife | ObjectClass::Oscillator));
    let Some(rarest) = stationary.min_by_key(|kind| rarity_sort_key(&world.rule, &kind.code, kind.count)) else {
        return Ok(None);
    };
    let identified = objects::identify(run.simulation_mut(), rarest.places[0], PLACE_RADIUS)?.wait()?;
    let Some(object) = identified.and_then(|identified| identified.periodic) else { return Ok(None) };
    drop(run);

    let bounds = object.bounds_between(settled_at, settled_at + object.period());
    let born_at = generation_of_birth(Run::start(world, backend)?, &object, settled_at, reporter)?;
    let mut run = Run::start(world, backend)?;
    let mut picture_at = |generation: u64| {
        run.step_to(generation, reporter, None)?;
        let simulation = run.simulation_mut();
        let layout = simulation.plan_summary(SURROUNDINGS.centred().moved(bounds.middle()), 0);
        let summary = simulation.summarise(layout.expect("the object lies on the grid").with_activity())?;
        Ok(Summary { blocks: SummaryBlocks::Host(summary.blocks.into_host()?), ..summary })
    };
    let first = born_at.saturating_sub(BEFORE_BIRTH).max(world.first_generation());
    let last = born_at + AFTER_BIRTH;
    let birth = (first..=last).map(&mut picture_at).collect::<Result<_, SimulationError>>()?;
    let interval = (settled_at.saturating_sub(last) / LATER_PICTURES + 1).next_multiple_of(LATER_INTERVAL);
    let later_generations = (last..settled_at.max(last) + interval).step_by(interval as usize);
    let afterwards = later_generations.map(picture_at).collect::<Result<_, _>>()?;

    let objects = census.kinds.iter().map(|kind| kind.count).sum();
    Ok(Some(Discovery { code: rarest.code.clone(), objects, bounds, born_at, settled_at, birth, afterwards }))
}

/// Finds by bisection when an object formed that is present at `present_at`. `run` is at the world's start, and is kept
/// at a generation without the object.
fn generation_of_birth(
    mut run: Run,
    object: &PeriodicObject,
    mut present_at: u64,
    reporter: &mut Reporter<'_>,
) -> Result<u64, SimulationError> {
    while run.simulation().generation() + 1 < present_at {
        let middle = run.simulation().generation().midpoint(present_at);
        let mut trial = run.try_clone()?;
        trial.step_to(middle, reporter, None)?;
        if objects::is_present(trial.simulation_mut(), object)?.wait()? {
            present_at = middle;
        } else {
            run = trial;
        }
    }
    Ok(present_at)
}
