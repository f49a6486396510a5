//! Divides the devices and their memory among the workers that run windows.

use std::sync::{Arc, Mutex};

use super::TileError;
use super::tiling::{Tile, Tiling};
use crate::engine::{AlgorithmChoice, Backend, Grid, MemoryLimits};
use crate::gpu::DeviceClass;
use crate::life::{Rule, Size};

/// A GPU has two workers, so that it steps the window of one while the host counts the tile of the other.
const WORKERS_PER_GPU: u64 = 2;

/// The halo of a smaller window than this would more than double the work.
const MIN_WINDOW_FOR_ALL: u32 = 8192;

/// Runs one window at a time.
#[derive(Clone)]
pub struct Worker {
    pub backend: Backend,
    /// The workers of one device hold this in turn while they start a window.
    pub starting_turn: Arc<Mutex<()>>,
}

impl Worker {
    pub fn is_gpu(&self) -> bool {
        self.backend.hardware().gpu().is_some()
    }

    pub fn shares_device_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.starting_turn, &other.starting_turn)
    }

    pub fn fits(&self, tiling: &Tiling, tile: Tile) -> bool {
        self.backend.fits(&window_grid(tiling, tile))
    }

    /// Returns the side of the largest window that fits. A window is square, unless the soup is too thin for that.
    pub fn max_window(&self, tiling: &Tiling) -> u32 {
        let soup = tiling.world.grid();
        self.backend.longest_side(|side| Grid {
            size: Size::of(side.min(soup.size.width()), side.min(soup.size.height())),
            ..soup.clone()
        })
    }
}

/// The devices that run tiles, each with its share of the memory. The GPUs come first.
pub struct Crew {
    backends: Vec<Backend>,
}

impl Crew {
    /// The devices that have no memory of their own divide the host's among them.
    pub fn new(backends: &[Backend]) -> Self {
        let has_own_memory =
            |backend: &Backend| backend.hardware().gpu().is_some_and(|gpu| gpu.profile.class == DeviceClass::Discrete);
        let on_host = backends.iter().filter(|backend| !has_own_memory(backend)).count() as u64;
        let with_share = |backend: &Backend| {
            let sharers = if has_own_memory(backend) { 1 } else { on_host };
            with_fraction_of_memory(backend, sharers).with_algorithms(AlgorithmChoice::DenseOnly)
        };
        let mut backends: Vec<Backend> = backends.iter().map(with_share).collect();
        backends.sort_by_key(|backend| backend.hardware().gpu().is_none());
        Self { backends }
    }

    /// Returns the side of the square window that every worker can hold. If that is small, it is better to leave some
    /// workers out, and the result is the largest window that any device can hold on its own.
    pub fn planned_window(&self, rule: &Rule) -> u32 {
        let for_each_worker = |backend: &Backend| {
            let workers = if backend.hardware().gpu().is_some() { WORKERS_PER_GPU } else { 1 };
            max_window(&with_fraction_of_memory(backend, workers), rule)
        };
        let for_all = self.backends.iter().map(for_each_worker).min().unwrap_or(0);
        let for_one = self.backends.iter().map(|backend| max_window(backend, rule)).max().unwrap_or(0);
        if for_all >= MIN_WINDOW_FOR_ALL { for_all } else { for_one }
    }

    /// Fails unless some device can hold the windows with which a tiling starts.
    pub fn check_fits(&self, tiling: &Tiling) -> Result<(), TileError> {
        let grid = largest_first_window(tiling);
        let mut refusals = Vec::new();
        for backend in &self.backends {
            match backend.check(&grid) {
                Ok(()) => return Ok(()),
                Err(refusal) => refusals.push(refusal),
            }
        }
        Err(TileError::WindowTooLarge(refusals.swap_remove(0)))
    }

    /// Returns the workers for a tiling. A GPU that cannot hold two of its windows has only one worker.
    pub fn workers(&self, tiling: &Tiling) -> Vec<Worker> {
        let grid = largest_first_window(tiling);
        let mut workers = Vec::new();
        for backend in &self.backends {
            let holds_two = with_fraction_of_memory(backend, WORKERS_PER_GPU).fits(&grid);
            let count = if backend.hardware().gpu().is_some() && holds_two { WORKERS_PER_GPU } else { 1 };
            let worker = Worker { backend: with_fraction_of_memory(backend, count), starting_turn: Arc::default() };
            workers.extend(vec![worker; count as usize]);
        }
        workers
    }
}

fn with_fraction_of_memory(backend: &Backend, divisor: u64) -> Backend {
    let limits = backend.memory();
    let tree_bytes = limits.tree_bytes.map(|bytes| bytes / divisor);
    backend.clone().with_memory(MemoryLimits { grid_bytes: limits.grid_bytes / divisor, tree_bytes })
}

fn max_window(backend: &Backend, rule: &Rule) -> u32 {
    backend.largest_square(rule).map_or(0, |size| size.width())
}

fn window_grid(tiling: &Tiling, tile: Tile) -> Grid {
    tiling.window_world(tile).grid()
}

/// Returns the largest window that a tile can start with. A dead border cuts off the first tile's own, so it is that of
/// a whole tile in the middle of the soup.
fn largest_first_window(tiling: &Tiling) -> Grid {
    let first = tiling.tile(0);
    window_grid(tiling, Tile { rect: first.rect.moved(tiling.extent().middle() - first.rect.middle()), ..first })
}
