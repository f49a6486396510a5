//! The summary of a run, as text and as JSON. The JSON's fields are a promise to other programs.

use std::fmt;

use super::table::labelled_lines;
use crate::api::{Device, Engine, Error, Settlement, Symmetry, TiledResult, TiledSoup, Tiles, World};
use crate::app::algorithms_used::AlgorithmsUsed;
use crate::soups::tiles::Goal;
use crate::support::wording::{abbreviated, counted, grouped};

/// The minimum time that a rate is computed from, in seconds. It keeps a run that took no time from dividing by zero.
const MIN_SECONDS: f64 = 1e-9;

#[derive(serde::Serialize)]
pub struct RunSummary {
    version: &'static str,
    /// The generation and the population are null only for a soup whose tiles are not all finished.
    generation: Option<u64>,
    population: Option<u128>,
    width: u64,
    height: u64,
    rule: String,
    edges: &'static str,
    /// The seed is a string, since JSON's numbers lose digits past 2^53.
    seed: Option<String>,
    density: Option<f64>,
    symmetry: Option<String>,
    engine: String,
    adapter: Option<String>,
    algorithm: AlgorithmsUsed,
    digest: Option<String>,
    seconds: f64,
    generations_per_second: f64,
    /// The rate and the skipped fraction are of the part of the run that was on a grid.
    cell_updates_per_second: f64,
    skipped: f64,
    /// This field is there only for a run that was meant to settle, and is null if it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    settled_at: Option<Option<u64>>,
    tiles: Option<TilesSummary>,
    #[serde(skip)]
    hardware: String,
}

#[derive(serde::Serialize)]
struct TilesSummary {
    count: u64,
    side: u32,
    halo: u32,
    reruns: u64,
}

impl fmt::Display for TilesSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, side, halo, reruns } = *self;
        write!(out, "{} of {side} cells a side, with a halo of {halo} and {}", grouped(count), counted(reruns, "rerun"))
    }
}

impl RunSummary {
    pub fn new(world: &mut World) -> Result<Self, Error> {
        let statistics = world.statistics();
        let seconds = statistics.time.as_secs_f64();
        let generations = world.generation() - world.spec.first_generation();
        let frame = world.grid().or(world.bounding_box()?);
        let soup = world.spec.first_soup();
        let symmetry = soup.map(|soup| soup.symmetry).filter(|&symmetry| symmetry != Symmetry::C1);
        let device = world.device();
        let hardware = device.name();
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            generation: Some(world.generation()),
            population: Some(world.population_u128()?),
            width: frame.map_or(0, |frame| frame.width),
            height: frame.map_or(0, |frame| frame.height),
            rule: world.rule(),
            edges: world.spec.edges.name(),
            seed: world.seed().map(|seed| seed.to_string()),
            density: soup.map(|soup| soup.density.fraction()),
            symmetry: symmetry.map(|symmetry| symmetry.to_string()),
            engine: device.engine().to_string(),
            adapter: (device.engine() == Engine::Gpu).then(|| hardware.clone()),
            algorithm: AlgorithmsUsed::of(world),
            digest: world.digest_if_any()?,
            seconds,
            generations_per_second: generations as f64 / seconds.max(MIN_SECONDS),
            cell_updates_per_second: statistics.cell_updates_per_second,
            skipped: statistics.skipped_fraction,
            settled_at: None,
            tiles: None,
            hardware,
        })
    }

    /// Makes the summary of a run that was meant to settle.
    pub fn of_settling(world: &mut World) -> Result<Self, Error> {
        let settled_at = match world.settlement() {
            Settlement::Settled { generation } => Some(generation),
            _ => None,
        };
        Ok(Self { settled_at: Some(settled_at), ..Self::new(world)? })
    }

    /// Makes the summary of a soup that was run in tiles on `devices`. There is a `result` only if all are proved.
    pub fn of_tiles(soup: &TiledSoup, result: Option<&TiledResult>, devices: &[Device]) -> Self {
        let tiling = &soup.ledger.tiling;
        let Tiles { count, side, halo, reruns, .. } = soup.tiles();
        let statistics = soup.statistics();
        let seconds = statistics.time.as_secs_f64();
        let generations = result.map_or(0, |result| result.settled_at.unwrap_or(result.generation));
        let engine = devices[0].engine();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            generation: result.map(|result| result.generation),
            population: result.map(|result| result.population.into()),
            width: tiling.world.size.width().into(),
            height: tiling.world.size.height().into(),
            rule: tiling.world.rule.to_string(),
            edges: tiling.world.edges.name(),
            seed: Some(soup.seed().to_string()),
            density: Some(tiling.soup.density.fraction()),
            symmetry: (tiling.soup.symmetry != Symmetry::C1).then(|| tiling.soup.symmetry.to_string()),
            engine: engine.to_string(),
            adapter: (engine == Engine::Gpu).then(|| devices[0].name()),
            algorithm: AlgorithmsUsed::Dense,
            digest: result.map(|result| result.digest.clone()),
            seconds,
            generations_per_second: generations as f64 / seconds.max(MIN_SECONDS),
            cell_updates_per_second: statistics.cell_updates_per_second,
            skipped: statistics.skipped_fraction,
            settled_at: (tiling.goal == Goal::Census).then(|| result.and_then(|result| result.settled_at)),
            tiles: Some(TilesSummary { count, side, halo, reruns }),
            hardware: devices.iter().map(Device::name).collect::<Vec<_>>().join("; "),
        }
    }

    fn rate(&self) -> String {
        if self.algorithm != AlgorithmsUsed::Dense {
            return format!("{} generations a second", abbreviated(self.generations_per_second));
        }
        let mut rate = format!("{} cell updates a second", abbreviated(self.cell_updates_per_second));
        if self.skipped > 0.0 {
            rate += &format!(", effective: {:.1}% were skipped", 100.0 * self.skipped);
        }
        rate
    }
}

impl fmt::Display for RunSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let algorithm = match self.algorithm {
            AlgorithmsUsed::Dense => None,
            AlgorithmsUsed::HashLife => Some("hashlife".into()),
            AlgorithmsUsed::Both => Some("dense and hashlife".into()),
        };
        let has_result = self.generation.is_some();
        let settled_at = self.settled_at.map(|generation| generation.map_or("not settled".into(), grouped));
        let digest = self.digest.clone().unwrap_or("none for a pattern of this size".into());
        out.write_str(&labelled_lines([
            ("generation", self.generation.map(grouped)),
            ("settled at", settled_at.filter(|_| has_result)),
            ("population", self.population.map(grouped)),
            ("size", Some(format!("{}x{}", self.width, self.height))),
            ("edges", Some(self.edges.into())),
            ("rule", Some(self.rule.clone())),
            ("seed", self.seed.clone()),
            ("density", self.density.map(|density| density.to_string())),
            ("symmetry", self.symmetry.clone()),
            ("engine", Some(format!("{} on {}", self.engine, self.hardware))),
            ("algorithm", algorithm),
            ("tiles", self.tiles.as_ref().map(TilesSummary::to_string)),
            ("digest", has_result.then_some(digest)),
            ("seconds", Some(format!("{:.3}", self.seconds))),
            ("rate", Some(self.rate())),
        ]))
    }
}
