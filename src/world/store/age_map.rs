//! An *age map* holds the generation at which each block of a world last changed.
//!
//! The world is sampled at generations that the common periods divide, so what only oscillates never seems to change.
//! Those generations depend only on when the map began and on the world's edits. A replay therefore makes the same map.

use std::sync::Arc;

use crate::engine::{AgeBlocks, EngineError, GridEngine};
use crate::gpu::Pending;
use crate::life::ages::{self, AgeSample};
use crate::life::{Point, Rect, Size, Topology};

/// The limit on a map's blocks, of four bytes each. A larger world gets larger blocks.
const MAX_BLOCKS: u64 = 1 << 22;

/// A map is drawn from a texture, and this is WebGPU's smallest limit on the side of one.
const MAX_BLOCKS_A_SIDE: u64 = 8192;

/// Every sample is at a multiple of this generation, or on a large grid of twice as many. It is a whole number of
/// skipping passes, so sampling wakes no tile.
const BASE_INTERVAL: u64 = 60;
const LARGE_GRID_CELLS: f64 = (1 << 24) as f64;

/// The interval between samples grows with the time since the last edit, up to that time divided by this number. Stepping
/// gets cheaper as a soup settles, and sampling has to keep pace.
const SAMPLES_PER_LIFETIME: u64 = 24;

/// A stamp is a generation on a logarithmic scale, with this many steps for each doubling. Any generation then fits in
/// 16 bits. `generation_of` in shaders/render/ground.wgsl is the inverse of `stamp_after`.
const STAMPS_PER_DOUBLING: f64 = 1024.0;

/// Returns the stamp of a sample that is taken this many generations after the map began.
fn stamp_after(generations: u64) -> u16 {
    (STAMPS_PER_DOUBLING * (1.0 + generations as f64 / BASE_INTERVAL as f64).log2()).ceil() as u16
}

/// Where a map's blocks lie in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgeLayout {
    pub corner: Point,
    /// A block is `2^level` cells a side.
    pub level: u32,
    pub blocks: Size,
}

impl AgeLayout {
    /// Returns the finest layout of at least `min_level` that covers `rect`. On an endless surface the blocks lie on
    /// multiples of their side, so that a larger map can take them over.
    fn covering(rect: Rect, topology: Topology, min_level: u32) -> Self {
        let at_level = |level: u32| {
            let aligned = Point { x: rect.left >> level << level, y: rect.top >> level << level };
            let corner = if topology.is_endless() { aligned } else { rect.corner() };
            let across = rect.right.abs_diff(corner.x).div_ceil(1 << level);
            let down = rect.bottom.abs_diff(corner.y).div_ceil(1 << level);
            let fits = across.max(down) <= MAX_BLOCKS_A_SIDE && across * down <= MAX_BLOCKS;
            fits.then(|| Self { corner, level, blocks: Size::of(across as u32, down as u32) })
        };
        (min_level..).find_map(at_level).expect("large enough blocks cover any rectangle")
    }

    pub fn rect(self) -> Rect {
        let Point { x: left, y: top } = self.corner;
        let right = left + (i64::from(self.blocks.width()) << self.level);
        let bottom = top + (i64::from(self.blocks.height()) << self.level);
        Rect { left, top, right, bottom }
    }
}

/// A clone of a map that is on a GPU shares its blocks, and is only for drawing. `request_copy` makes a true copy.
#[derive(Clone)]
pub struct AgeMap {
    pub layout: AgeLayout,
    pub blocks: AgeBlocks,
    /// The generation from which the stamps count.
    pub first_generation: u64,
    /// The generation of the last sample.
    pub sampled_at: u64,
    /// The generation of the next sample.
    pub due_at: u64,
    edited_at: u64,
    base_interval: u64,
    /// Whether the blocks hold the signatures of the last sample, with which the next can be compared.
    has_signatures: bool,
}

impl AgeMap {
    /// Makes a map with no history, for a grid at this generation.
    pub fn new(extent: Rect, topology: Topology, generation: u64) -> Self {
        let layout = AgeLayout::covering(extent, topology, ages::MIN_LEVEL);
        let is_large = topology.bounds().is_some_and(|grid| grid.cells() >= LARGE_GRID_CELLS);
        let base_interval = if is_large { 2 * BASE_INTERVAL } else { BASE_INTERVAL };
        Self {
            layout,
            blocks: AgeBlocks::Host(Arc::new(vec![0; layout.blocks.cells() as usize])),
            first_generation: generation,
            sampled_at: generation,
            due_at: generation.checked_next_multiple_of(base_interval).unwrap_or(u64::MAX),
            edited_at: generation,
            base_interval,
            has_signatures: false,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.layout.blocks.cells() * size_of::<u32>() as u64
    }

    /// Makes the samples frequent again, so that they follow whatever an edit at this generation sets off.
    pub fn note_edit(&mut self, generation: u64) {
        self.edited_at = generation;
        self.due_at = self.due_at.min(self.next_multiple_after(generation));
    }

    fn next_multiple_after(&self, generation: u64) -> u64 {
        (generation / self.base_interval + 1).saturating_mul(self.base_interval)
    }

    /// Samples an engine's grid, which lies at `extent` in the world.
    pub(super) fn sample(
        &mut self,
        engine: &mut dyn GridEngine,
        extent: Rect,
        topology: Topology,
    ) -> Result<(), EngineError> {
        if !self.layout.rect().contains(extent) {
            self.grow_to_cover(engine, extent, topology)?;
        }
        let generation = engine.generation();
        let stamp = if self.has_signatures { stamp_after(generation - self.first_generation) } else { 0 };
        let AgeLayout { corner, level, blocks } = self.layout;
        engine.sample_ages(AgeSample { origin: corner - extent.corner(), level, blocks, stamp }, &mut self.blocks)?;
        self.has_signatures = true;
        self.sampled_at = generation;
        let longest_wait = (generation - self.edited_at) / SAMPLES_PER_LIFETIME;
        self.due_at = self.next_multiple_after(generation.saturating_add(longest_wait));
        Ok(())
    }

    /// Moves the blocks to a map with room to spare round `extent`. If its blocks are larger, each gets the latest stamp
    /// of those that it replaces.
    fn grow_to_cover(
        &mut self,
        engine: &mut dyn GridEngine,
        extent: Rect,
        topology: Topology,
    ) -> Result<(), EngineError> {
        let old = self.layout;
        let spare = (extent.width().min(extent.height()) / 4) as i64;
        let new = AgeLayout::covering(old.rect().union(extent.grown(spare)), topology, old.level);
        let old_blocks = engine.request_ages(&self.blocks)?.wait()?;
        let mut blocks = vec![0; new.blocks.cells() as usize];
        let offset = old.corner - new.corner;
        for (y, row) in (0..).zip(old_blocks.chunks(old.blocks.width() as usize)) {
            let new_y = (offset.y + (y << old.level)) >> new.level;
            for (x, &block) in (0..).zip(row) {
                let new_x = (offset.x + (x << old.level)) >> new.level;
                let target = &mut blocks[(new_y * i64::from(new.blocks.width()) + new_x) as usize];
                // The stamp is a block's high half, so the greatest block has the latest one.
                *target = block.max(*target);
            }
        }
        self.has_signatures &= new.level == old.level;
        self.layout = new;
        self.blocks = AgeBlocks::Host(Arc::new(blocks));
        Ok(())
    }

    /// Requests a copy in host memory, which later samples do not change.
    pub(super) fn request_copy(&self, engine: &mut dyn GridEngine) -> Result<Pending<Self>, EngineError> {
        let map = self.clone();
        Ok(engine.request_ages(&self.blocks)?.map(move |blocks| Self { blocks: AgeBlocks::Host(blocks), ..map }))
    }
}
