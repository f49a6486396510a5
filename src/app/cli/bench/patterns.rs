//! Times whole runs of patterns on each engine, since a rate of cell updates says nothing of HashLife.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::app::cli::console::notice;
use crate::app::cli::summary::AlgorithmsUsed;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, seconds};
use crate::app::cli::{flags, progress};
use crate::app::usage::with_advice;
use crate::engine::Backend;

use crate::api::{Device, Engine, World};
use crate::app::cli::ending::Ending;
use crate::pattern::RuleFinder;
use crate::support::wording::{abbreviated, grouped};
use crate::world::progress::Reporter;

use crate::world::store::Population;
use crate::world::{WorldRequest, WorldSpec, find_pattern};

/// An engine that has not reached the goal by then is stopped where it is.
const LONGEST_RUN: Duration = Duration::from_secs(10);

#[derive(serde::Serialize)]
pub struct Results {
    version: &'static str,
    results: Vec<Row>,
}

#[derive(serde::Serialize)]
struct Row {
    pattern: String,
    engine: String,
    algorithm: AlgorithmsUsed,
    /// Those that it ran, which are fewer than were asked for unless it has `finished`.
    generations: u64,
    finished: bool,
    population: u128,
    seconds: f64,
    generations_per_second: f64,
    hardware: String,
}

impl Results {
    pub fn measure(backends: &[Backend], sources: &[PathBuf], generations: u64) -> anyhow::Result<Self> {
        let read = |source: &PathBuf| {
            Ok(Arc::new(find_pattern(source, &RuleFinder::default()).with_context(|| source.display().to_string())?))
        };
        let patterns = sources.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        let bar = progress::bar("measuring", (sources.len() * backends.len()) as u64);
        let mut results = Vec::new();
        for (source, pattern) in sources.iter().zip(patterns) {
            let name = source.display();
            let mut outcomes = Vec::new();
            for backend in backends {
                bar.set_prefix(format!("{name} on {}", engine_name(backend)));
                let request = WorldRequest { pattern: Some((pattern.clone(), name.to_string())), ..Default::default() };
                let world = request.resolve(backend).map_err(anyhow::Error::from);
                let world = world.and_then(|(world, _)| Ok(world.check(backend).map(|()| world)?));
                match world.and_then(|world| Row::measure(source, &world, backend, generations)) {
                    Ok((row, outcome)) => {
                        outcomes.extend(row.finished.then_some(outcome));
                        results.push(row);
                    }
                    Err(error) => bar.suspend(|| {
                        notice(format!("{name} is left out on {}: {}", engine_name(backend), with_advice(&*error)))
                    }),
                }
                bar.inc(1);
            }
            let agree =
                |a: &Outcome, b: &Outcome| a.0 == b.0 && a.1.as_ref().zip(b.1.as_ref()).is_none_or(|(a, b)| a == b);
            let all_agree = outcomes.iter().all(|a| outcomes.iter().all(|b| agree(a, b)));
            ensure!(all_agree, "{name}: the engines gave different cells; please report this");
        }
        ensure!(!results.is_empty(), "none of these engines can run any of the patterns; choose another --engine");
        Ok(Self { version: env!("CARGO_PKG_VERSION"), results })
    }
}

/// What the engines must agree on.
type Outcome = (Population, Option<String>);

fn engine_name(backend: &Backend) -> String {
    backend.requested_engine().to_string()
}

impl Row {
    fn measure(
        source: &Path,
        world: &WorldSpec,
        backend: &Backend,
        generations: u64,
    ) -> anyhow::Result<(Self, Outcome)> {
        let first = world.first_generation();
        let device = Device::open(Engine::Reference)?.with_backend(backend.clone());
        let started = Instant::now();
        flags::goal_after(first, generations)?;
        let mut world = World::start(world.clone(), &device)?;
        let stepped = world.step_recorded(generations, &mut Reporter::until(|| started.elapsed() >= LONGEST_RUN), None);
        let finished = matches!(Ending::of(stepped)?, Ending::Finished);
        let seconds = started.elapsed().as_secs_f64();
        let generations = world.generation() - first;
        let population = world.run.simulation_mut().population()?;
        let row = Self {
            pattern: source.display().to_string(),
            engine: engine_name(backend),
            algorithm: AlgorithmsUsed::of(&world),
            generations,
            finished,
            population: population.count,
            seconds,
            generations_per_second: generations as f64 / seconds,
            hardware: backend.hardware().name(),
        };
        Ok((row, (population, if finished { world.digest_if_any()? } else { None })))
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |row: &Row| {
            [
                row.pattern.clone(),
                row.engine.clone(),
                row.algorithm.to_string(),
                grouped(row.generations) + if row.finished { "" } else { " (stopped)" },
                seconds(row.seconds),
                abbreviated(row.generations_per_second),
                grouped(row.population),
            ]
        };
        let table = Table {
            caption: format!(
                "The time to load a pattern and run it, once. A run is stopped after {} s, or if it has no room.\n\
                 Those that finished gave the same cells.",
                LONGEST_RUN.as_secs()
            ),
            headings: [
                ("pattern", Left),
                ("engine", Left),
                ("algorithm", Left),
                ("generations", Right),
                ("time", Right),
                ("a second", Right),
                ("population", Right),
            ],
            rows: self.results.iter().map(cells).collect(),
        };
        table.fmt(out)
    }
}
