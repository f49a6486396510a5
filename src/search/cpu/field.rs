//! `Field`: one soup's cells, stepped six generations at a time, and only near those that changed in the last step.
//!
//! The blocks to step are copied one after another into a single tall strip, each run of them with a block of halo
//! above and below. So the loop that does nearly all the work is long and has no branches.

use fearless_simd::Simd;

use super::kernel::Kernel;
use super::plane::{BLOCKS_PER_STRIP, Block, Plane, SPAN, STRIP_BITS, STRIP_WIDTH, STRIPS, blocks_of, strips_of};
use crate::life::{Point, Rect, Rule};

const WORDS_PER_STRIP: usize = BLOCKS_PER_STRIP / 64;

/// A bit for each block of a strip, with an empty word before and after.
type BlockSet = [u64; WORDS_PER_STRIP + 2];

/// Sixty-four blocks of a strip, some of which are in the tall strip.
struct Segment {
    strip: usize,
    word: usize,
    copied: u64,
    stepped: u64,
    /// The index in the tall strip of the first that was copied.
    start: usize,
}

pub struct Field {
    cells: Plane,
    /// The blocks that have a changed cell in their rows, or within `SPAN` columns of them.
    changed: [BlockSet; STRIPS],
    /// It holds every live cell. It grows with the changes, and shrinks only in `tighten`.
    reach: Rect,
    /// What `reach` was, if it has shrunk since the last step. Cells that have just died there count as changed.
    stale_reach: Option<Rect>,
    generation: u64,
    kernel: Kernel,
    segments: Vec<Segment>,
    tall_strip: Vec<Block>,
}

impl Field {
    /// Where the world's origin is. It puts a young soup in one strip, and in the middle of a word of `changed`.
    pub const ORIGIN: Point = Point { x: Plane::WHOLE.right / 2 - 8, y: Plane::WHOLE.bottom / 2 };

    /// Live cells must stay in this. Stepping them, or looking round them, then stays within the plane.
    pub const ROOM: Rect = {
        let margin = 2 * STRIP_WIDTH as i64;
        Rect { left: margin, top: margin, right: Plane::WHOLE.right - margin, bottom: Plane::WHOLE.bottom - margin }
    };

    pub fn new(rule: &Rule) -> Self {
        Self {
            cells: Plane::new(),
            changed: [BlockSet::default(); STRIPS],
            reach: Rect::of_cell(Self::ORIGIN),
            stale_reach: None,
            generation: 0,
            kernel: Kernel::new(rule),
            segments: Vec::new(),
            tall_strip: vec![[0; SPAN]; STRIPS * BLOCKS_PER_STRIP + Kernel::SPARE_BLOCKS],
        }
    }

    pub fn cells(&self) -> &Plane {
        &self.cells
    }

    pub fn reach(&self) -> Rect {
        self.reach
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Starts again with these live cells, which lie in `bounds`.
    #[inline(always)]
    pub fn restart(&mut self, bounds: Rect, cells: impl Iterator<Item = Point>) {
        self.cells.clear(self.reach);
        let area = self.take_changed_area();
        self.changed[strips_of(area.grown(SPAN as i64))].fill(BlockSet::default());
        (self.reach, self.generation) = (bounds, 0);
        cells.for_each(|cell| self.cells.set(cell));
        self.wake(bounds);
    }

    /// Flips the cells of `rows`, which are no wider than a strip and lie in `bounds`.
    pub fn flip(&mut self, bounds: Rect, rows: &[u64]) {
        (bounds.top..).zip(rows).for_each(|(y, &bits)| self.cells.flip(Point { x: bounds.left, y }, bits));
        self.wake(bounds);
    }

    /// Treats every cell of `rect` as changed.
    pub fn wake(&mut self, rect: Rect) {
        self.reach = self.reach.union(rect);
        for changed in &mut self.changed[strips_of(rect.grown(SPAN as i64))] {
            blocks_of(rect).for_each(|block| changed[1 + block / 64] |= 1 << (block % 64));
        }
    }

    /// Shrinks `reach` to the live cells.
    #[inline(always)]
    pub fn tighten(&mut self) {
        self.stale_reach = Some(self.stale_reach.map_or(self.reach, |stale| stale.union(self.reach)));
        self.reach = self.cells.bounds(self.reach).unwrap_or(Rect::of_cell(Self::ORIGIN));
    }

    /// A box that holds every cell that is live or has changed, and forgets the changes outside `reach`.
    #[inline(always)]
    fn take_changed_area(&mut self) -> Rect {
        self.stale_reach.take().map_or(self.reach, |stale| stale.union(self.reach))
    }

    /// Returns a hash of what changed, or `None` if nothing did. `reach` must be within `ROOM`.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S) -> Option<u64> {
        let rows = self.copy_out() * SPAN;
        for done in 1..=SPAN {
            self.kernel.step(simd, self.tall_strip.as_flattened_mut(), rows.saturating_sub(2 * done));
        }
        self.copy_back()
    }

    /// Like `step`, but it also adds to `ever_live` the stepped blocks' cells, in each generation but the last.
    #[inline(always)]
    pub fn step_recording<S: Simd>(&mut self, simd: S, ever_live: &mut Plane) {
        let mut seen: Vec<Block> = vec![[0; SPAN]; self.copy_out()];
        let rows = seen.len() * SPAN;
        for done in 0..SPAN.min(rows) {
            let cells = self.tall_strip.as_flattened_mut();
            seen.as_flattened_mut()[done..].iter_mut().zip(&*cells).for_each(|(seen, row)| *seen |= row);
            self.kernel.step(simd, cells, rows.saturating_sub(2 * (done + 1)));
        }
        for segment in &self.segments {
            for bit in set_bits(segment.stepped) {
                let rows = &mut ever_live.strips[segment.strip][64 * segment.word + bit];
                rows.iter_mut().zip(seen[segment.index(bit)]).for_each(|(row, seen)| *row |= seen >> SPAN & STRIP_BITS);
            }
        }
        self.copy_back();
    }

    /// Fills the tall strip, and returns its length in blocks.
    #[inline(always)]
    fn copy_out(&mut self) -> usize {
        let area = self.take_changed_area();
        let (blocks, mut length) = (blocks_of(area.grown(2 * SPAN as i64)), 0);
        self.segments.clear();
        for strip in strips_of(area.grown(SPAN as i64)) {
            let changed = std::mem::take(&mut self.changed[strip]);
            let [west, own, east] = self.cells.strips[strip - 1..].first_chunk().expect("it is within the room");
            for word in blocks.start / 64..blocks.end.div_ceil(64) {
                let [before, these, after] = *changed[word..].first_chunk().expect("there is a word at each end");
                let near = |by: u32| these << by | before >> (64 - by) | these >> by | after << (64 - by);
                let stepped = these | near(1);
                let copied = stepped | near(2);
                if copied == 0 {
                    continue;
                }
                self.segments.push(Segment { strip, word, copied, stepped, start: length });
                for block in set_bits(copied).map(|bit| 64 * word + bit) {
                    let (west, own, east) = (west[block], own[block], east[block]);
                    self.tall_strip[length] = std::array::from_fn(|y| {
                        west[y] >> (STRIP_WIDTH - SPAN) | own[y] << SPAN | east[y] << (STRIP_WIDTH + SPAN)
                    });
                    length += 1;
                }
            }
        }
        length
    }

    #[inline(always)]
    fn copy_back(&mut self) -> Option<u64> {
        let (mut hash, mut has_changed) = (0u64, false);
        for segment in &self.segments {
            let Segment { strip, word, .. } = *segment;
            let (mut columns, mut west, mut own, mut east) = (0, 0, 0, 0);
            for bit in set_bits(segment.stepped) {
                // Each generation has moved the rows up by one.
                let new = self.tall_strip[segment.index(bit) - 1].map(|row| row >> SPAN & STRIP_BITS);
                let old = std::mem::replace(&mut self.cells.strips[strip][64 * word + bit], new);
                let changes = (0..SPAN).fold(0, |changes, y| changes | old[y] ^ new[y]);
                columns |= changes;
                west |= u64::from(changes << (64 - SPAN) != 0) << bit;
                own |= u64::from(changes != 0) << bit;
                east |= u64::from(changes >> (STRIP_WIDTH - SPAN) != 0) << bit;
                hash = hash.rotate_left(23).wrapping_add(changes);
            }
            if own != 0 {
                for (changed, blocks) in self.changed[strip - 1..].iter_mut().zip([west, own, east]) {
                    changed[1 + word] |= blocks;
                }
                let x = |bit: u32| (strip * STRIP_WIDTH) as i64 + i64::from(bit);
                let y = |bit: u32| ((64 * word + bit as usize) * SPAN) as i64;
                let (right, bottom) = (x(columns.ilog2() + 1), y(own.ilog2() + 1));
                let changed = Rect { left: x(columns.trailing_zeros()), top: y(own.trailing_zeros()), right, bottom };
                (self.reach, has_changed) = (self.reach.union(changed), true);
                hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    ^ own.wrapping_add((strip * BLOCKS_PER_STRIP + word) as u64);
            }
        }
        self.generation += SPAN as u64;
        has_changed.then_some(hash)
    }
}

impl Segment {
    /// Where one of its blocks is in the tall strip.
    #[inline(always)]
    fn index(&self, bit: usize) -> usize {
        self.start + (self.copied & !(!0 << bit)).count_ones() as usize
    }
}

#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
