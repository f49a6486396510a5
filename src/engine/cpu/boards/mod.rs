//! Steps many small boards at once, with one board in each bit.
//!
//! A *cell* here is some bytes that hold the same cell of every board of a group. The cells lie row by row within a border
//! of one cell, so every neighbour is at a fixed distance in memory, and stepping needs no shifts. A *narrow* group has a
//! byte for each cell, and so eight boards. A *wide* one has a whole vector, and up to 512. It steps faster, since its
//! loads are aligned and neighbours share their sums, but its boards must first be transposed.

mod circuit;
mod life;
mod packing;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::life::{Edges, Family, Rule, Size};
use circuit::BoardCircuit;

/// The number of bytes in the widest vector of any processor.
const MAX_VECTOR_BYTES: usize = 64;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; MAX_VECTOR_BYTES]);

/// Bytes that start on a cache line.
struct AlignedBytes(Vec<CacheLine>);

impl AlignedBytes {
    fn zeroed(bytes: usize) -> Self {
        Self(bytemuck::zeroed_vec(bytes.div_ceil(MAX_VECTOR_BYTES)))
    }

    #[inline(always)]
    fn get(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupWidth {
    Narrow,
    Wide,
}

/// Where the cells of a group lie in memory.
#[derive(Clone, Copy)]
struct Layout {
    /// The size of a board, without the border.
    width: usize,
    height: usize,
    cell_bytes: usize,
}

impl Layout {
    #[inline(always)]
    fn row_bytes(self) -> usize {
        (self.width + 2) * self.cell_bytes
    }

    /// Returns the offset of a board's cell.
    #[inline(always)]
    fn offset(self, x: usize, y: usize) -> usize {
        (y + 1) * self.row_bytes() + (x + 1) * self.cell_bytes
    }

    /// Returns the bytes of a board's row, without the border.
    #[inline(always)]
    fn row(self, y: usize) -> std::ops::Range<usize> {
        self.offset(0, y)..self.offset(self.width, y)
    }

    /// Returns the bytes from a board's first cell to its last. They include the border's sides.
    #[inline(always)]
    fn span(self) -> std::ops::Range<usize> {
        self.offset(0, 0)..self.offset(self.width, self.height - 1)
    }

    /// Returns the size of a buffer, which has room for the last unit of work to run past the border.
    fn buffer_bytes(self) -> usize {
        (self.height + 2) * self.row_bytes() + circuit::UNIT_VECTORS * MAX_VECTOR_BYTES
    }
}

/// What all the groups of a batch have in common.
#[derive(Clone)]
pub struct BoardKernel {
    level: Level,
    size: Size,
    wraps: bool,
    /// The circuit of any rule but Life, which has loops of its own.
    circuit: Option<BoardCircuit>,
}

impl BoardKernel {
    /// Returns `None` unless the rule has two states and looks at the 3x3 block. Under a rule with B0, the kernel steps the
    /// true cells, and inverts none of them. The edges must be `Wrap` or `Dead`.
    pub fn new(size: Size, edges: Edges, rule: &Rule) -> Option<Self> {
        let has_circuit = match rule.family() {
            Family::Block(_) => true,
            Family::Table(_) => rule.has_circuit() && !rule.fills_empty_space(),
            Family::Larger(_) => false,
        };
        if rule.states() != 2 || !has_circuit {
            return None;
        }
        let circuit = if rule.is_life() { None } else { Some(BoardCircuit::new(rule)) };
        Some(Self { level: Level::new(), size, wraps: edges == Edges::Wrap, circuit })
    }

    #[cfg(test)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Returns the number of boards that a group holds.
    pub fn capacity(&self, width: GroupWidth) -> usize {
        8 * self.cell_bytes(width)
    }

    fn cell_bytes(&self, width: GroupWidth) -> usize {
        match width {
            GroupWidth::Narrow => 1,
            GroupWidth::Wide => dispatch!(self.level, simd => super::kernel::vector_bytes(simd)),
        }
    }

    /// Makes a group of empty boards.
    pub fn group(&self, width: GroupWidth) -> BoardGroup<'_> {
        let layout = Layout {
            width: self.size.width() as usize,
            height: self.size.height() as usize,
            cell_bytes: self.cell_bytes(width),
        };
        let buffer = || AlignedBytes::zeroed(layout.buffer_bytes());
        BoardGroup {
            kernel: self,
            layout,
            generations: vec![buffer(), buffer()],
            planes: AlignedBytes::zeroed(layout.cell_bytes * packing::plane_bytes(layout)),
            wires: AlignedBytes::zeroed(self.circuit.as_ref().map_or(0, BoardCircuit::wire_bytes)),
        }
    }
}

/// A board has a cell that is neither 0 nor 1.
#[derive(Debug)]
pub struct NotBinary;

pub struct BoardGroup<'a> {
    kernel: &'a BoardKernel,
    layout: Layout,
    /// The present generation, and then those before it. Stepping overwrites the oldest.
    generations: Vec<AlignedBytes>,
    /// Boards on their way in or out. Each plane holds eight of them, with a byte for each cell and no border.
    planes: AlignedBytes,
    wires: AlignedBytes,
}

impl BoardGroup<'_> {
    /// Makes the group keep one more of the past generations, which `repeating_boards` needs.
    pub fn watching_for_repeats(mut self) -> Self {
        self.generations.push(AlignedBytes::zeroed(self.layout.buffer_bytes()));
        self
    }

    /// Replaces the first boards with `boards`, which have a byte for each cell, and lie one after another.
    pub fn load(&mut self, boards: &[u8]) -> Result<(), NotBinary> {
        let cells = self.generations[0].get_mut();
        dispatch!(self.kernel.level, simd => packing::load(simd, self.layout, boards, self.planes.get_mut(), cells))
    }

    /// Replaces one board.
    pub fn load_one(&mut self, index: usize, board: &[u8]) -> Result<(), NotBinary> {
        packing::load_one(self.layout, index, board, self.generations[0].get_mut())
    }

    /// Writes the first boards out, with a byte for each cell. Each goes to the start of the next `spacing` bytes.
    pub fn store(&mut self, boards: &mut [u8], spacing: usize) {
        let cells = self.generations[0].get();
        dispatch!(self.kernel.level, simd => packing::store(simd, self.layout, cells, self.planes.get_mut(), boards, spacing));
    }

    pub fn step(&mut self, generations: u64) {
        dispatch!(self.kernel.level, simd => {
            for _ in 0..generations {
                self.step_once(simd);
            }
        });
    }

    #[inline(always)]
    fn step_once<S: Simd>(&mut self, simd: S) {
        self.generations.rotate_right(1);
        let [next, present, ..] = &mut self.generations[..] else { unreachable!("a group has two generations") };
        // A constant size lets the compiler copy a cell with one instruction.
        if self.layout.cell_bytes == 1 {
            fill_border(Layout { cell_bytes: 1, ..self.layout }, self.kernel.wraps, present.get_mut());
        } else {
            fill_border(Layout { cell_bytes: S::u8s::LEN, ..self.layout }, self.kernel.wraps, present.get_mut());
        }
        match &self.kernel.circuit {
            Some(circuit) => circuit.step(simd, self.layout, present.get(), next.get_mut(), self.wires.get_mut()),
            None => life::step(simd, self.layout, present.get(), next.get_mut()),
        }
    }

    /// Returns the indexes of the boards that are as they were two generations ago.
    pub fn repeating_boards(&self) -> impl Iterator<Item = usize> + use<> {
        let [present, _, earlier] = &self.generations[..] else { panic!("the group is not watching for repeats") };
        let differences =
            dispatch!(self.kernel.level, simd => differences(simd, self.layout, present.get(), earlier.get()));
        let bytes = differences.into_iter().take(self.layout.cell_bytes).enumerate();
        let with_repeats = bytes.filter(|&(_, differing)| differing != u8::MAX);
        with_repeats.flat_map(|(byte, differing)| {
            (0..8).filter(move |bit| differing >> bit & 1 == 0).map(move |bit| 8 * byte + bit)
        })
    }
}

/// Gives the border the cells of the opposite side, or dead ones.
#[inline(always)]
fn fill_border(layout: Layout, wraps: bool, cells: &mut [u8]) {
    let cell = layout.cell_bytes;
    let row_bytes = layout.row_bytes();
    let bottom = (layout.height + 1) * row_bytes;
    for row in cells[row_bytes..bottom].chunks_exact_mut(row_bytes) {
        if wraps {
            row.copy_within(row_bytes - 2 * cell..row_bytes - cell, 0);
            row.copy_within(cell..2 * cell, row_bytes - cell);
        } else {
            row[..cell].fill(0);
            row[row_bytes - cell..].fill(0);
        }
    }
    if wraps {
        cells.copy_within(bottom - row_bytes..bottom, 0);
        cells.copy_within(row_bytes..2 * row_bytes, bottom);
    } else {
        // Stepping never writes above the first row.
        cells[bottom..][..row_bytes].fill(0);
    }
}

/// Returns a cell in which the bit of each board is set that differs between two generations.
#[inline(always)]
fn differences<S: Simd>(simd: S, layout: Layout, first: &[u8], second: &[u8]) -> [u8; MAX_VECTOR_BYTES] {
    let mut result = [0; MAX_VECTOR_BYTES];
    let mut differing = S::u8s::splat(simd, 0);
    for y in 0..layout.height {
        let first = &first[layout.row(y)];
        let second = &second[layout.row(y)];
        if layout.cell_bytes == 1 {
            result[0] |= first.iter().zip(second).fold(0, |all, (first, second)| all | (first ^ second));
            continue;
        }
        for (first, second) in first.chunks_exact(S::u8s::LEN).zip(second.chunks_exact(S::u8s::LEN)) {
            differing |= S::u8s::from_slice(simd, first) ^ S::u8s::from_slice(simd, second);
        }
    }
    if layout.cell_bytes > 1 {
        differing.store_slice(&mut result[..S::u8s::LEN]);
    }
    result
}

/// Loads the vector at `offset`.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], offset: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[offset..offset + S::u8s::LEN])
}
