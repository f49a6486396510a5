//! Runs a soup of any size in tiles, on all the hardware of one machine or spread over many.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::error::first_failure;
use super::settings::ShardSetting;
use super::{Census, Device, DeviceOptions, Error, ErrorKind, Rect, Setup, Statistics};
use crate::engine::{AlgorithmChoice, Backend, Skipping};
use crate::life::Point;
use crate::soups::results_file::{ResultsStore, read_results};
use crate::soups::tiles::{self, Crew, Find, Goal, Ledger, RunSettings, TileError, Tiling, TilingRequest, Totals};
use crate::support::shard::Shard;
use crate::world::progress::{Progress, Reporter};
use crate::world::run::DEFAULT_CAP;
use crate::world::{SimulationError, WorldSpec};

/// Describes a run of one soup in overlapping tiles, so that the soup need not fit in memory. The result is that of the
/// whole soup, and every run proves this by comparing the tiles along their borders.
///
/// ```
/// use ashfield::{Device, Engine, Setup, TiledSetup};
///
/// let soup = Setup::soup(1, 0.5).size(1024, 1024);
/// let device = Device::open(Engine::Cpu)?;
/// let mut tiled = TiledSetup::census(soup.clone()).tile(512).start_on(&[device.clone()])?;
/// let result = tiled.run()?.expect("only a shard has no result");
/// assert_eq!(result.settled_at, soup.start_on(&device)?.settle(200_000)?);
/// # Ok::<(), ashfield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TiledSetup {
    soup: Setup,
    goal: Goal,
    side: Option<u32>,
    halo: Option<u32>,
    shard: Option<ShardSetting>,
    file: Option<PathBuf>,
}

impl TiledSetup {
    /// Settles a soup and counts its objects. It must be a random soup on a torus or within a dead border, with sides
    /// of at most 16,777,216 cells, under a Life-like or isotropic rule without B0.
    pub fn census(soup: Setup) -> Self {
        Self { soup, goal: Goal::Census, side: None, halo: None, shard: None, file: None }
    }

    /// Runs such a soup for so many generations instead, to find its population and its digest.
    pub fn step(soup: Setup, generations: u64) -> Self {
        Self { goal: Goal::Generation(generations), ..Self::census(soup) }
    }

    /// Sets the tiles' side. It is rounded up to a multiple of 32, and to at least 128. By default it suits the memory.
    pub fn tile(self, side: u32) -> Self {
        Self { side: Some(side), ..self }
    }

    /// Sets the number of cells round a tile that are run with it at first. It is rounded up to a multiple of 32, and
    /// to what the proof needs. A halo that is too narrow costs only time, since its tile is run again with a wider one.
    pub fn halo(self, cells: u32) -> Self {
        Self { halo: Some(cells), ..self }
    }

    /// Runs only every `count`th tile of a census, starting with tile `number`, counted from 1. It needs a
    /// [`file`](Self::file), for [`TiledSoup::merge`]. The tiling then does not depend on the machine.
    pub fn shard(self, number: u64, count: u64) -> Self {
        Self { shard: Some(ShardSetting { number, count }), ..self }
    }

    /// Keeps the finished tiles of a census in a JSON file. If the file exists, the census goes on from there, with the
    /// file's tiling. The file also gives the seed and the size, where those are left open.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Checks the settings, and reads the file if there is one. The tiles will run on every hardware GPU and the CPU.
    pub fn start(&self) -> Result<TiledSoup, Error> {
        self.start_on(&DeviceOptions::new().open_all()?)
    }

    /// Like [`start`](Self::start), on these devices. Those that use the host's memory divide it among them.
    pub fn start_on(&self, devices: &[Device]) -> Result<TiledSoup, Error> {
        let shard = self.shard.unwrap_or(ShardSetting::WHOLE).checked()?;
        if self.file.is_some() && self.goal != Goal::Census {
            return Err(Error::new(ErrorKind::InvalidInput, "only a census can be kept in a file"));
        }
        if self.file.is_none() && shard != Shard::WHOLE {
            return Err(Error::new(ErrorKind::InvalidInput, "a shard needs a file to keep its tiles in"));
        }
        let backends = backends_of(devices)?;
        let crew = Crew::new(&backends);
        let store = self.file.as_deref().map(ResultsStore::open).transpose()?;
        let saved: Option<Ledger> = store.as_ref().map(ResultsStore::load).transpose()?.flatten();
        let world = self.world(saved.as_ref(), shard, &backends[0])?;

        let ledger = if let Some(saved) = saved
            && let Some(store) = &store
        {
            saved.check_soup(&world).map_err(|error| store.error(error))?;
            saved
        } else {
            let max_window = match self.shard {
                Some(_) => TilingRequest::max_shared_window(backends[0].memory().tree_bytes),
                None => crew.planned_window(&world.rule),
            };
            let request = TilingRequest { side: self.side, halo: self.halo, max_window };
            let tiling = Tiling::choose(world, self.goal, request)?;
            crew.check_fits(&tiling)?;
            Ledger::new(tiling)
        };
        Ok(TiledSoup::new(ledger, crew, shard, store))
    }

    /// Returns the whole soup. Its seed and its size come from the `saved` tiles unless they have been set.
    fn world(&self, saved: Option<&Ledger>, shard: Shard, backend: &Backend) -> Result<WorldSpec, Error> {
        let mut request = self.soup.request(self.soup.read_rule()?)?;
        if !self.soup.is_random_soup() {
            return Err(TileError::NotASoup.into());
        }
        if let Some(saved) = saved {
            request.seed = request.seed.or(Some(saved.tiling.soup.seed));
            request.size = request.known_size().or(Some(saved.tiling.world.size));
        }
        if shard != Shard::WHOLE && (request.seed.is_none() || request.known_size().is_none()) {
            return Err(TileError::ShardOfUnknownSoup.into());
        }
        let (world, _) = request.resolve(backend)?;
        tiles::check_soup(&world)?;
        Ok(world)
    }
}

fn backends_of(devices: &[Device]) -> Result<Vec<Backend>, Error> {
    let backends: Vec<Backend> = devices.iter().map(|device| device.backend.clone()).collect();
    if backends.is_empty() {
        return Err(Error::new(ErrorKind::InvalidInput, "tiles need at least one device to run on"));
    }
    if backends.iter().any(|backend| backend.algorithms() == AlgorithmChoice::HashLifeOnly) {
        return Err(SimulationError::BoundedHashLife.into());
    }
    Ok(backends)
}

/// A soup that is cut into tiles, with the results of those that have been run.
pub struct TiledSoup {
    pub(crate) ledger: Ledger,
    crew: Crew,
    settings: RunSettings,
    store: Option<ResultsStore<Ledger>>,
}

/// How a soup is cut up, and how far its tiles have got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tiles {
    /// The number of tiles. One that has had to be split for a rerun still counts once.
    pub count: u64,
    /// The side of a tile, in cells. Those in the last row and column may be smaller.
    pub side: u32,
    /// The halo with which the tiles started, in cells.
    pub halo: u32,
    /// How often a tile has had to be run again, because it could not be proved.
    pub reruns: u64,
    /// The number of tiles that have a result.
    pub finished: u64,
}

/// The proved result for the whole soup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TiledResult {
    /// The generation that the population, the digest and the objects' cells describe. For a census it is the first
    /// multiple of all the objects' periods at or after `settled_at`.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The same fingerprint of the cells as [`World::digest`](super::World::digest) gives.
    pub digest: String,
    /// For a census, the first generation at which only still lifes and oscillators remained.
    pub settled_at: Option<u64>,
    /// For a census, the objects. Each kind has only its topmost place.
    pub census: Option<Census>,
}

impl TiledSoup {
    fn new(ledger: Ledger, crew: Crew, shard: Shard, store: Option<ResultsStore<Ledger>>) -> Self {
        Self { ledger, crew, settings: RunSettings { shard, cap: DEFAULT_CAP, skipping: Skipping::WhereItPays }, store }
    }

    /// Joins the files of a census's shards, and fails if any tile is in none of them. [`run`](Self::run) then checks
    /// the borders between the shards, reruns what disagrees on `devices`, and gives the result.
    ///
    /// With `out`, the joined tiles and the reruns are kept in that file, and what it holds already is joined too.
    pub fn merge(files: &[impl AsRef<Path>], out: Option<&Path>, devices: &[Device]) -> Result<Self, Error> {
        let Some((first, others)) = files.split_first() else {
            return Err(Error::new(ErrorKind::InvalidInput, "there are no files to merge"));
        };
        let crew = Crew::new(&backends_of(devices)?);
        let store = out.map(ResultsStore::open).transpose()?;
        let mut ledger: Ledger = read_results(first.as_ref())?;
        for path in others.iter().map(AsRef::as_ref) {
            ledger.merge(read_results(path)?).map_err(|error| error.in_file(path))?;
        }
        if let Some(store) = &store
            && let Some(earlier) = store.load()?
        {
            ledger.merge(earlier).map_err(|error| store.error(error))?;
        }
        let numbers: Vec<u64> = ledger.unfinished_tiles().map(|number| number + 1).collect();
        if !numbers.is_empty() {
            return Err(TileError::Missing { numbers, count: ledger.tiling.count() }.into());
        }
        Ok(Self::new(ledger, crew, Shard::WHOLE, store))
    }

    /// Sets the generation by which every tile of a census must have settled. By default it is 200,000.
    pub fn set_max_generations(&mut self, generations: u64) {
        self.settings.cap = generations;
    }

    /// Does the same as [`World::set_skipping`](super::World::set_skipping).
    pub fn set_skipping(&mut self, skips: bool) {
        self.settings.skipping = if skips { Skipping::WhereItPays } else { Skipping::Never };
    }

    /// Runs the unfinished tiles, and reruns tiles until all agree. Returns `None` only for a shard, which lacks the
    /// other shards' tiles. Rare objects are logged as they turn up.
    ///
    /// It fails if the result cannot be proved: if a tile does not settle, a ship never hits anything, an object that
    /// is too large to name crosses a border, or no halo that fits in memory is wide enough.
    pub fn run(&mut self) -> Result<Option<TiledResult>, Error> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), with progress. After a cancellation or any other error, the finished tiles are kept and
    /// saved, and running again goes on from there.
    pub fn run_with(
        &mut self,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Option<TiledResult>, Error> {
        let mut log_find = |find: Find<'_>| log::info!("found {} at {},{}", find.code, find.place.x, find.place.y);
        self.run_reporting(&mut Reporter::new(progress), &mut log_find)
    }

    pub(crate) fn run_reporting(
        &mut self,
        reporter: &mut Reporter<'_>,
        on_find: &mut dyn FnMut(Find<'_>),
    ) -> Result<Option<TiledResult>, Error> {
        // Saving first finds out before the work whether the results can be kept.
        self.save()?;
        let ran = tiles::run(&mut self.ledger, &self.crew, self.settings, self.store.as_ref(), reporter, on_find);
        first_failure(ran.map_err(Error::from), self.save())?;
        Ok(Totals::of(&self.ledger)?.map(|totals| TiledResult {
            generation: totals.generation,
            population: totals.population,
            digest: totals.digest.to_string(),
            settled_at: totals.settled_at,
            census: totals.census.map(Census::of),
        }))
    }

    /// Returns the tiling, and how far it has got.
    pub fn tiles(&self) -> Tiles {
        let Ledger { tiling, reruns, .. } = &self.ledger;
        let finished = self.ledger.finished_tiles();
        Tiles { count: tiling.count(), side: tiling.side, halo: tiling.halo, reruns: *reruns, finished }
    }

    /// Returns the soup's seed.
    pub fn seed(&self) -> u64 {
        self.ledger.tiling.soup.seed
    }

    /// Returns the stepping of all tiles, with their halos and reruns. Its time is that of whole runs, counting
    /// included, summed over all the runs and shards that have added tiles.
    pub fn statistics(&self) -> Statistics {
        Statistics::of(self.ledger.work)
    }

    /// Returns a rectangle for [`Setup::region`] in which the object at this place can be watched as it forms. The
    /// rectangle's edges are much farther from the place than the tiles there have needed.
    pub fn region_around(&self, x: i64, y: i64) -> Rect {
        Rect::of(tiles::region_around(&self.ledger, Point { x, y }))
    }

    #[cfg(feature = "app")]
    pub(crate) fn has_file(&self) -> bool {
        self.store.is_some()
    }

    fn save(&self) -> Result<(), Error> {
        if let Some(store) = &self.store {
            store.save(&self.ledger)?;
        }
        Ok(())
    }
}
