//! The summary of a run, as text and as JSON. The JSON's fields are a promise to other programs.

use std::fmt;

use crate::engine::Algorithm;
use crate::life::Symmetry;
use crate::support::wording::{abbreviated, grouped};
use crate::world::WorldSpec;
use crate::world::running::Ending;
use crate::world::simulation::{Simulation, SimulationError, WorkDone};

#[derive(serde::Serialize)]
pub struct RunSummary {
    version: &'static str,
    generation: u64,
    population: u128,
    width: u64,
    height: u64,
    rule: String,
    edges: &'static str,
    /// A string, since JSON's numbers lose digits past 2^53.
    seed: Option<String>,
    density: Option<f64>,
    symmetry: Option<String>,
    engine: String,
    adapter: Option<String>,
    /// `dense`, `hashlife` or `both`.
    algorithm: &'static str,
    digest: Option<String>,
    seconds: f64,
    generations_per_second: f64,
    /// These two are of the dense part of the run.
    cell_updates_per_second: f64,
    skipped: f64,
    /// Is there only for a run that was meant to settle, and is null if it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    settled_at: Option<Option<u64>>,
    #[serde(skip)]
    hardware: String,
}

impl RunSummary {
    /// The simulation must be idle, so that its times are complete.
    pub fn new(world: &WorldSpec, simulation: &mut dyn Simulation) -> Result<Self, SimulationError> {
        let work = simulation.work_done();
        Self::with_work(world, simulation, work)
    }

    /// For a run that was meant to settle.
    pub fn of_settling(
        world: &WorldSpec,
        simulation: &mut dyn Simulation,
        ending: &Ending,
    ) -> Result<Self, SimulationError> {
        let work = ending.work(simulation);
        let settled_at = Some(ending.settled().map(|settled| settled.generation));
        Ok(Self { settled_at, ..Self::with_work(world, simulation, work)? })
    }

    fn with_work(world: &WorldSpec, simulation: &mut dyn Simulation, work: WorkDone) -> Result<Self, SimulationError> {
        let population = simulation.population()?;
        let frame = simulation.frame(population);
        let soup = world.first_soup();
        let generations = simulation.generation() - world.first_generation();
        let hardware = simulation.backend().hardware().name();
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            generation: simulation.generation(),
            population: population.count,
            width: frame.map_or(0, |frame| frame.width()),
            height: frame.map_or(0, |frame| frame.height()),
            rule: world.rule.to_string(),
            edges: world.edges.name(),
            seed: soup.map(|soup| soup.seed.to_string()),
            density: soup.map(|soup| soup.density.share()),
            symmetry: soup.map(|soup| soup.symmetry).filter(|&kind| kind != Symmetry::C1).map(|kind| kind.to_string()),
            engine: simulation.backend().engine().to_string(),
            adapter: simulation.backend().hardware().gpu().map(|_| hardware.clone()),
            algorithm: algorithms_used(work, simulation.algorithm()),
            digest: simulation.frame_digest(population)?.map(|digest| digest.to_string()),
            seconds: work.time.as_secs_f64(),
            generations_per_second: generations as f64 / work.time.as_secs_f64().max(1e-9),
            cell_updates_per_second: work.rate(),
            skipped: work.skipped(),
            settled_at: None,
            hardware,
        })
    }
}

pub fn algorithms_used(work: WorkDone, present: Algorithm) -> &'static str {
    match (work.cell_updates > 0.0, work.hashlife_generations > 0) {
        (true, true) => "both",
        (false, true) => "hashlife",
        (false, false) if present == Algorithm::HashLife => "hashlife",
        _ => "dense",
    }
}

impl fmt::Display for RunSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effective = if self.skipped > 0.0 {
            format!(", effective: {:.1}% were skipped", 100.0 * self.skipped)
        } else {
            String::new()
        };
        let rate = match self.algorithm {
            "dense" => format!("{} cell updates a second{effective}", abbreviated(self.cell_updates_per_second)),
            _ => format!("{} generations a second", abbreviated(self.generations_per_second)),
        };
        let rows = [
            ("generation", Some(grouped(self.generation))),
            ("settled at", self.settled_at.map(|generation| generation.map_or("not settled".into(), grouped))),
            ("population", Some(grouped(self.population))),
            ("size", Some(format!("{}x{}", self.width, self.height))),
            ("edges", Some(self.edges.into())),
            ("rule", Some(self.rule.clone())),
            ("seed", self.seed.clone()),
            ("density", self.density.map(|density| density.to_string())),
            ("symmetry", self.symmetry.clone()),
            ("engine", Some(format!("{} on {}", self.engine, self.hardware))),
            ("algorithm", (self.algorithm != "dense").then(|| self.algorithm.replace("both", "dense and hashlife"))),
            ("digest", Some(self.digest.clone().unwrap_or("none for a pattern of this size".into()))),
            ("seconds", Some(format!("{:.3}", self.seconds))),
            ("rate", Some(rate)),
        ];
        let lines: Vec<String> =
            rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<11} {}", value?))).collect();
        out.write_str(&lines.join("\n"))
    }
}
