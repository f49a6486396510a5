//! `Field`: one soup's cells, stepped six generations at a time, and only near those that changed in the last step.
//!
//! The blocks to step are copied one after another into a single tall strip, each run of them with a block of halo
//! above and below. So the loop that does nearly all the work is long and has no branches.

use fearless_simd::prelude::*;

use super::kernel::Kernel;
use super::plane::{BLOCKS_PER_STRIP, Plane, SPAN, STRIP_BITS, STRIP_WIDTH, STRIPS, blocks_of, strips_of};
use crate::life::{Point, Rect, Rule};

const WORDS_PER_STRIP: usize = BLOCKS_PER_STRIP / 64;

/// A bit for each block of a strip, with an empty word before and after.
type BlockSet = [u64; WORDS_PER_STRIP + 2];

/// A group of 64 blocks of one strip, some of which are copied into the tall strip.
struct Segment {
    strip: usize,
    /// Which group of 64 blocks this is, from the top of the strip.
    word: usize,
    /// A bit for each block that is copied into the tall strip: the stepped blocks, and their halo.
    copied: u64,
    /// A bit for each block whose result is copied back.
    stepped: u64,
    /// The number of blocks in the tall strip before this segment's first copied block.
    start: usize,
}

pub struct Field {
    cells: Plane,
    /// The blocks that have a changed cell in their rows, or within `SPAN` columns of them.
    changed: [BlockSet; STRIPS],
    /// A box that contains every live cell. It grows with the changes, and shrinks only in `tighten`.
    extent: Rect,
    /// The earlier `extent`, if that has shrunk since the last step. Cells that have just died there count as changed.
    stale_extent: Option<Rect>,
    generation: u64,
    kernel: Kernel,
    segments: Vec<Segment>,
    /// The rows that the kernel steps, from index `tall_strip_start` on.
    tall_strip: Vec<u64>,
    /// The index of the first word that is aligned to a cache line, so that no vector straddles two lines.
    tall_strip_start: usize,
    /// For each block in the tall strip, the index of its first row.
    places: Vec<u32>,
}

impl Field {
    /// The position of the world's origin in the plane. It is chosen to put a young soup in one strip, and in the
    /// middle of a word of `changed`.
    pub const ORIGIN: Point = Point { x: Plane::WHOLE.right / 2 - 8, y: Plane::WHOLE.bottom / 2 };

    /// The area in which live cells must stay, so that stepping them or reading round them stays within the plane.
    pub const USABLE_AREA: Rect = {
        let margin = 2 * STRIP_WIDTH as i64;
        Rect { left: margin, top: margin, right: Plane::WHOLE.right - margin, bottom: Plane::WHOLE.bottom - margin }
    };

    pub fn new(rule: &Rule) -> Self {
        // The strips at the plane's edges are never copied, which leaves spare words for alignment, and for rounding up
        // the parts that the kernel cuts the tall strip into.
        let tall_strip = vec![0; STRIPS * BLOCKS_PER_STRIP * SPAN + Kernel::SPARE_WORDS];
        Self {
            cells: Plane::new(),
            changed: [BlockSet::default(); STRIPS],
            extent: Rect::of_cell(Self::ORIGIN),
            stale_extent: None,
            generation: 0,
            kernel: Kernel::new(rule),
            segments: Vec::new(),
            tall_strip_start: tall_strip.as_ptr().addr().wrapping_neg() % 64 / 8,
            tall_strip,
            places: Vec::new(),
        }
    }

    pub fn cells(&self) -> &Plane {
        &self.cells
    }

    /// Returns a box that contains every live cell. It may be larger than their bounding box.
    pub fn extent(&self) -> Rect {
        self.extent
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Starts again with these live cells, which lie in `bounds`.
    #[inline(always)]
    pub fn restart(&mut self, bounds: Rect, cells: impl Iterator<Item = Point>) {
        self.cells.clear(self.extent);
        let area = self.take_changed_area();
        self.changed[strips_of(area.grown(SPAN as i64))].fill(BlockSet::default());
        self.extent = bounds;
        self.generation = 0;
        for cell in cells {
            self.cells.set(cell);
        }
        self.wake(bounds);
    }

    /// Flips the cells of `rows`, which are no wider than a strip and lie in `bounds`.
    pub fn flip(&mut self, bounds: Rect, rows: &[u64]) {
        for (y, &bits) in (bounds.top..).zip(rows) {
            self.cells.flip(Point { x: bounds.left, y }, bits);
        }
        self.wake(bounds);
    }

    /// Treats every cell of `rect` as changed.
    pub fn wake(&mut self, rect: Rect) {
        self.extent = self.extent.union(rect);
        for changed in &mut self.changed[strips_of(rect.grown(SPAN as i64))] {
            for block in blocks_of(rect) {
                changed[1 + block / 64] |= 1 << (block % 64);
            }
        }
    }

    /// Shrinks `extent` to the live cells.
    #[inline(always)]
    pub fn tighten(&mut self) {
        self.stale_extent = Some(self.take_changed_area());
        self.extent = self.cells.bounds(self.extent).unwrap_or(Rect::of_cell(Self::ORIGIN));
    }

    /// Returns a box that contains every cell that is live or has changed, and forgets the changes outside `extent`.
    #[inline(always)]
    fn take_changed_area(&mut self) -> Rect {
        match self.stale_extent.take() {
            Some(stale) => stale.union(self.extent),
            None => self.extent,
        }
    }

    /// Steps `SPAN` generations. Returns a hash of the changes, or `None` if no cell changed. `extent` must be within
    /// `USABLE_AREA`.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S) -> Option<u64> {
        // Each branch is compiled with a constant number of vector lanes.
        if self.kernel.lanes::<S>() == 1 { self.step_in_lanes(simd, 1) } else { self.step_in_lanes(simd, S::u64s::LEN) }
    }

    #[inline(always)]
    fn step_in_lanes<S: Simd>(&mut self, simd: S, lanes: usize) -> Option<u64> {
        let rows = self.copy_out(lanes);
        for _ in 0..SPAN {
            self.kernel.step(simd, &mut self.tall_strip[self.tall_strip_start..], rows);
        }
        self.copy_back(lanes)
    }

    /// Like `step`, but it also adds to `ever_live` the stepped blocks' cells, in each generation but the last.
    #[inline(always)]
    pub fn step_recording<S: Simd>(&mut self, simd: S, ever_live: &mut Plane) {
        let lanes = self.kernel.lanes::<S>();
        let rows = self.copy_out(lanes);
        let words = &mut self.tall_strip[self.tall_strip_start..];
        let mut seen = vec![0; (rows + SPAN) * lanes];
        for done in 0..SPAN {
            for (seen, row) in seen[done * lanes..].iter_mut().zip(&words[..rows * lanes]) {
                *seen |= row;
            }
            self.kernel.step(simd, words, rows);
        }
        // Each generation moves the rows up, so the first rows of a part move into the end of the part before it. They
        // were recorded in `seen` past that part's end, and are merged back into their own part here.
        for word in 0..SPAN * lanes - 1 {
            seen[word + 1] |= seen[rows * lanes + word] * u64::from((word + 1) % lanes != 0);
        }
        for segment in &self.segments {
            for bit in set_bits(segment.stepped) {
                let seen = seen[self.places[segment.index(bit)] as usize..].iter().step_by(lanes);
                let rows = &mut ever_live.strips[segment.strip][64 * segment.word + bit];
                for (row, seen) in rows.iter_mut().zip(seen) {
                    *row |= seen >> SPAN & STRIP_BITS;
                }
            }
        }
        self.copy_back(lanes);
    }

    /// Lists the blocks to copy in `segments`, clears `changed`, and returns the number of those blocks.
    #[inline(always)]
    fn take_segments(&mut self) -> usize {
        let area = self.take_changed_area();
        let blocks = blocks_of(area.grown(2 * SPAN as i64));
        let mut length = 0;
        self.segments.clear();
        for strip in strips_of(area.grown(SPAN as i64)) {
            let changed = &mut self.changed[strip];
            for word in blocks.start / 64..blocks.end.div_ceil(64) {
                let [before, these, after] = *changed[word..].first_chunk().expect("there is a word at each end");
                // `near(by)` marks the blocks that are exactly `by` blocks above or below a changed one.
                let near = |by: u32| these << by | before >> (64 - by) | these >> by | after << (64 - by);
                let stepped = these | near(1);
                let copied = stepped | near(2);
                if copied != 0 {
                    self.segments.push(Segment { strip, word, copied, stepped, start: length });
                    length += copied.count_ones() as usize;
                }
            }
            *changed = BlockSet::default();
        }
        length
    }

    /// Fills the tall strip, which is cut into one part for each vector lane. Returns the number of rows in a part.
    #[inline(always)]
    fn copy_out(&mut self, lanes: usize) -> usize {
        let rows = self.take_segments().div_ceil(lanes).max(1) * SPAN;
        let words = &mut self.tall_strip[self.tall_strip_start..];
        let mut place = 0;
        self.places.clear();
        for &Segment { strip, word, copied, .. } in &self.segments {
            let [west, own, east] = self.cells.strips[strip - 1..].first_chunk().expect("it is within the room");
            for bit in set_bits(copied) {
                let block = 64 * word + bit;
                let west = &west[block];
                let own = &own[block];
                let east = &east[block];
                let target = &mut words[place..][..SPAN * lanes];
                for y in 0..SPAN {
                    target[y * lanes] =
                        west[y] >> (STRIP_WIDTH - SPAN) | own[y] << SPAN | east[y] << (STRIP_WIDTH + SPAN);
                }
                self.places.push(place as u32);
                place += SPAN * lanes;
                // When a part is full, the next block goes at the top of the next part.
                place = if place < rows * lanes { place } else { place - rows * lanes + 1 };
            }
        }
        rows
    }

    /// Copies the stepped blocks back to the plane, and records which of them changed. Returns a hash of the changes,
    /// or `None` if there were none.
    #[inline(always)]
    fn copy_back(&mut self, lanes: usize) -> Option<u64> {
        let words = &self.tall_strip[self.tall_strip_start..];
        let mut hash = 0u64;
        let mut has_changed = false;
        for segment in &self.segments {
            let Segment { strip, word, .. } = *segment;
            let mut columns = 0;
            // These masks have a bit for each block that changed near its west side, anywhere, and near its east side.
            let mut west = 0;
            let mut own = 0;
            let mut east = 0;
            for bit in set_bits(segment.stepped) {
                // Each generation has moved the rows up by one.
                let stepped = &words[self.places[segment.index(bit) - 1] as usize..][..SPAN * lanes];
                let rows = &mut self.cells.strips[strip][64 * word + bit];
                let mut changes = 0;
                for (y, row) in rows.iter_mut().enumerate() {
                    let new = stepped[y * lanes] >> SPAN & STRIP_BITS;
                    changes |= std::mem::replace(row, new) ^ new;
                }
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
                let right = x(columns.ilog2() + 1);
                let bottom = y(own.ilog2() + 1);
                let changed = Rect { left: x(columns.trailing_zeros()), top: y(own.trailing_zeros()), right, bottom };
                self.extent = self.extent.union(changed);
                has_changed = true;
                hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    ^ own.wrapping_add((strip * BLOCKS_PER_STRIP + word) as u64);
            }
        }
        self.generation += SPAN as u64;
        has_changed.then_some(hash)
    }
}

impl Segment {
    /// Returns the number of blocks in the tall strip before this segment's block `bit`.
    #[inline(always)]
    fn index(&self, bit: usize) -> usize {
        self.start + (self.copied & !(!0 << bit)).count_ones() as usize
    }
}

/// Returns the indices of the set bits, lowest first.
#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(bit)
    })
}
