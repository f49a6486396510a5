//! Sweeps, searches and soups in tiles. Each takes its settings as a dictionary.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;

use super::calls::{Callback, OnProgress, call_with, parse, parse_edges};
use super::device::Hardware;
use super::results::{ObjectRow, object_rows};
use super::world::Setup;
use crate::{Error, Search, SearchSetup, SweepSetup, TiledSetup, TiledSoup};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SweepSettings {
    sizes: Vec<(u32, u32)>,
    first_seed: u64,
    last_seed: u64,
    densities: Vec<f64>,
    edges: String,
    rule: String,
    symmetry: String,
    max_generations: u64,
    census: bool,
    shard: Option<(u64, u64)>,
    file: Option<PathBuf>,
}

#[derive(IntoPyObject)]
pub struct SweepRow {
    width: u32,
    height: u32,
    density: f64,
    seed: u64,
    settled_at: Option<u64>,
    generation: u64,
    population: u64,
    objects: Option<BTreeMap<String, u64>>,
}

#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    settings: SweepSettings,
    hardware: Hardware,
    progress: Callback,
) -> PyResult<Vec<SweepRow>> {
    let options = hardware.options()?;
    let mut setup = SweepSetup::new(settings.sizes, settings.first_seed..=settings.last_seed)
        .densities(settings.densities)
        .edges(parse_edges(&settings.edges)?)
        .rule(&settings.rule)
        .symmetry(parse(&settings.symmetry)?)
        .max_generations(settings.max_generations);
    if settings.census {
        setup = setup.with_census();
    }
    if let Some((number, count)) = settings.shard {
        setup = setup.shard(number, count);
    }
    if let Some(path) = settings.file {
        setup = setup.file(path);
    }
    let convert = |row: crate::SweepRow| SweepRow {
        width: row.width,
        height: row.height,
        density: row.density,
        seed: row.seed,
        settled_at: row.settled_at,
        generation: row.generation,
        population: row.population,
        objects: row.objects.map(BTreeMap::from_iter),
    };
    call_with(py, progress, |progress| {
        let mut sweep = setup.start_on(&options)?;
        sweep.run_with(progress)?;
        Ok(sweep.rows().map(convert).collect())
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SearchSettings {
    soups: Option<u64>,
    time: Option<Duration>,
    root: Option<String>,
    symmetry: Option<String>,
    rule: Option<String>,
    shard: Option<(u64, u64)>,
    file: Option<PathBuf>,
}

#[derive(IntoPyObject)]
struct FindRow {
    apgcode: String,
    name: Option<&'static str>,
    count: u64,
    soups: Vec<String>,
}

#[derive(IntoPyObject)]
pub struct SearchOutcome {
    rows: Vec<FindRow>,
    root: String,
    soups: u64,
    longest_lived: Vec<(String, u64)>,
}

impl SearchOutcome {
    fn of(search: &Search) -> Self {
        let row = |kind: crate::SearchKind| FindRow {
            apgcode: kind.apgcode,
            name: kind.name,
            count: kind.count,
            soups: kind.soups,
        };
        Self {
            rows: search.kinds().into_iter().map(row).collect(),
            root: search.root().into(),
            soups: search.soups(),
            longest_lived: search.longest_lived(),
        }
    }
}

#[pyfunction]
pub fn search(
    py: Python<'_>,
    settings: SearchSettings,
    hardware: Hardware,
    progress: Callback,
) -> PyResult<SearchOutcome> {
    let options = hardware.options()?;
    let mut setup = SearchSetup::new();
    if let Some(root) = &settings.root {
        setup = setup.root(root);
    }
    if let Some(symmetry) = &settings.symmetry {
        setup = setup.symmetry(symmetry);
    }
    if let Some(rule) = &settings.rule {
        setup = setup.rule(rule);
    }
    if let Some((number, count)) = settings.shard {
        setup = setup.shard(number, count);
    }
    if let Some(path) = settings.file {
        setup = setup.file(path);
    }
    call_with(py, progress, |progress| {
        let mut search = setup.start_on(&options)?;
        search.run_with(settings.soups, settings.time, progress)?;
        Ok(SearchOutcome::of(&search))
    })
}

#[pyfunction]
pub fn merge_searches(py: Python<'_>, files: Vec<PathBuf>, out: Option<PathBuf>) -> PyResult<SearchOutcome> {
    call_with(py, None, |_| Ok(SearchOutcome::of(&Search::merge(&files, out.as_deref())?)))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TileSettings {
    generations: Option<u64>,
    max_generations: u64,
    tile: Option<u32>,
    halo: Option<u32>,
    shard: Option<(u64, u64)>,
    file: Option<PathBuf>,
}

/// The fields that describe the whole soup are `None` for a shard.
#[derive(Default, IntoPyObject)]
pub struct TiledOutcome {
    rows: Vec<ObjectRow>,
    seed: u64,
    tiles: u64,
    finished: u64,
    reruns: u64,
    generation: Option<u64>,
    population: Option<u64>,
    digest: Option<String>,
    settled_at: Option<u64>,
}

impl TiledOutcome {
    fn of_run(mut soup: TiledSoup, progress: OnProgress<'_>) -> Result<Self, Error> {
        let result = soup.run_with(progress)?;
        let tiles = soup.tiles();
        let of_tiles = Self {
            seed: soup.seed(),
            tiles: tiles.count,
            finished: tiles.finished,
            reruns: tiles.reruns,
            ..Self::default()
        };
        let Some(result) = result else { return Ok(of_tiles) };
        Ok(Self {
            rows: result.census.map(object_rows).unwrap_or_default(),
            generation: Some(result.generation),
            population: Some(result.population),
            digest: Some(result.digest),
            settled_at: result.settled_at,
            ..of_tiles
        })
    }
}

#[pyfunction]
pub fn tiles(
    py: Python<'_>,
    soup: &Setup,
    settings: TileSettings,
    hardware: Hardware,
    progress: Callback,
) -> PyResult<TiledOutcome> {
    let options = hardware.options()?;
    let mut setup = match settings.generations {
        Some(generations) => TiledSetup::step(soup.0.clone(), generations),
        None => TiledSetup::census(soup.0.clone()),
    };
    if let Some(side) = settings.tile {
        setup = setup.tile(side);
    }
    if let Some(cells) = settings.halo {
        setup = setup.halo(cells);
    }
    if let Some((number, count)) = settings.shard {
        setup = setup.shard(number, count);
    }
    if let Some(path) = settings.file {
        setup = setup.file(path);
    }
    call_with(py, progress, |progress| {
        let mut soup = setup.start_on(&options.open_all()?)?;
        soup.set_max_generations(settings.max_generations);
        TiledOutcome::of_run(soup, progress)
    })
}

#[pyfunction]
pub fn merge_tiles(
    py: Python<'_>,
    files: Vec<PathBuf>,
    out: Option<PathBuf>,
    hardware: Hardware,
    progress: Callback,
) -> PyResult<TiledOutcome> {
    let options = hardware.options()?;
    call_with(py, progress, |progress| {
        TiledOutcome::of_run(TiledSoup::merge(&files, out.as_deref(), &options.open_all()?)?, progress)
    })
}
