//! Times whole runs of patterns on each engine, since a rate of cell updates says nothing of HashLife.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::as_text;
use super::listener::{Listener, Omission};
use crate::api::{Device, Engine, Rect, World};
use crate::app::algorithms_used::AlgorithmsUsed;
use crate::pattern::{Pattern, RuleFinder};
use crate::world::{WorldRequest, find_pattern};

/// An engine that has not reached the goal after this long is stopped where it is.
pub const MAX_RUN_TIME: Duration = Duration::from_secs(10);

/// One run of one pattern on one engine.
#[derive(serde::Serialize)]
pub struct PatternRun {
    pub pattern: String,
    /// The engine as it was asked for, which may be the automatic one.
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    pub algorithm: AlgorithmsUsed,
    /// The number of generations that were run. It is less than was asked for unless the run has `finished`.
    pub generations: u64,
    pub finished: bool,
    pub population: u128,
    pub seconds: f64,
    pub generations_per_second: f64,
    hardware: String,
    #[serde(skip)]
    bounding_box: Option<Rect>,
    /// The digest of the final cells, unless the run was stopped or the pattern is too large to have one.
    #[serde(skip)]
    digest: Option<String>,
}

/// Runs each of the files or presets on each device that can run it. It fails if the runs that finish disagree.
pub fn measure(
    devices: &[Device],
    sources: &[PathBuf],
    generations: u64,
    listener: &mut dyn Listener,
) -> anyhow::Result<Vec<PatternRun>> {
    // All patterns are read first, so that a bad one is refused before any time is spent.
    let mut patterns = Vec::new();
    for source in sources {
        let pattern = find_pattern(source, &RuleFinder::default()).with_context(|| source.display().to_string())?;
        patterns.push(Arc::new(pattern));
    }

    listener.begin(sources.len() * devices.len());
    let mut all_runs = Vec::new();
    for (source, pattern) in sources.iter().zip(patterns) {
        let mut runs = Vec::new();
        for device in devices {
            let engine = device.backend.requested_engine();
            listener.working_on(format!("{} on {engine}", source.display()));
            match time_run(device, source, &pattern, generations) {
                Ok(run) => runs.push(run),
                Err(error) => listener.left_out(Omission::Pattern { source, engine, error }),
            }
            listener.part_done();
        }
        let all_agree = runs.iter().all(|run| runs.iter().all(|other| !run.contradicts(other)));
        ensure!(all_agree, "{}: the engines gave different cells; please report this", source.display());
        all_runs.extend(runs);
    }
    ensure!(!all_runs.is_empty(), "none of these engines can run any of the patterns; choose another --engine");
    Ok(all_runs)
}

/// Times the loading of a pattern into a world, together with its run.
fn time_run(device: &Device, source: &Path, pattern: &Arc<Pattern>, generations: u64) -> anyhow::Result<PatternRun> {
    let name = source.display().to_string();
    let request = WorldRequest { pattern: Some((pattern.clone(), name.clone())), ..WorldRequest::default() };
    let (spec, _notices) = request.resolve(&device.backend)?;
    spec.check(&device.backend)?;
    let first_generation = spec.first_generation();
    ensure!(
        first_generation.checked_add(generations).is_some(),
        "--gens {generations} from generation {first_generation} passes the limit of {}; ask for fewer",
        u64::MAX
    );

    let started = Instant::now();
    let mut world = World::start(spec, device)?;
    let outcome = world.step_with(generations, |_| {
        if started.elapsed() < MAX_RUN_TIME { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let seconds = started.elapsed().as_secs_f64();
    let finished = match outcome {
        Ok(()) => true,
        Err(error) if error.leaves_world_whole() => false,
        Err(error) => return Err(error.into()),
    };

    let generations_run = world.generation() - first_generation;
    Ok(PatternRun {
        pattern: name,
        engine: device.backend.requested_engine(),
        algorithm: AlgorithmsUsed::of(&world),
        generations: generations_run,
        finished,
        population: world.population_u128()?,
        seconds,
        generations_per_second: generations_run as f64 / seconds,
        hardware: device.name(),
        bounding_box: world.bounding_box()?,
        digest: if finished { world.digest_if_any()? } else { None },
    })
}

impl PatternRun {
    /// Whether both runs finished, and are known to have ended with different cells.
    fn contradicts(&self, other: &Self) -> bool {
        if !self.finished || !other.finished {
            return false;
        }
        let digests_differ = self.digest.is_some() && other.digest.is_some() && self.digest != other.digest;
        digests_differ || self.population != other.population || self.bounding_box != other.bounding_box
    }
}
