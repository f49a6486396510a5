//! Steps rows of 64 cells under any rule, by applying each gate of its circuit to all the rows in turn.

use super::counting::BlockCount;
use super::{Basis, BitSum, Circuit, Formula, Gate, TreeCircuit, Wire, WithFormula};

pub const MAX_ROWS: usize = 64;

/// The number of rows that a loop handles at a time. The compiler turns such a chunk into vectors.
const CHUNK_ROWS: usize = 8;

/// Rows of 64 cells, with a bit for each cell. The rows past `MAX_ROWS` let a loop read below its last row.
pub type Rows = [u64; MAX_ROWS + CHUNK_ROWS];

pub const EMPTY_ROWS: Rows = [0; MAX_ROWS + CHUNK_ROWS];

/// `Rows` aligned to a cache line, because a vector that lies across two lines takes twice as long to load or store.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct AlignedRows([[u64; CHUNK_ROWS]; MAX_ROWS / CHUNK_ROWS + 1]);

/// A circuit, and the buffers that it needs to step rows of cells.
#[derive(Clone)]
pub struct RowCircuit {
    /// The circuit's basis. It is `None` for a `TreeCircuit`, whose inputs are all nine cells of each plane.
    basis: Option<Basis>,
    inputs: usize,
    /// Each gate's formula and its three input wires.
    gates: Vec<(Formula, [Wire; 3])>,
    outputs: Vec<Wire>,
    /// The value of each wire for all the cells. The inputs come first, and then the output of each gate.
    wires: Vec<AlignedRows>,
}

impl RowCircuit {
    pub fn new(Circuit { basis, inputs, gates, outputs }: Circuit) -> Self {
        Self::of_gates(Some(basis), inputs, gates, outputs)
    }

    pub fn of_tree(TreeCircuit { inputs, gates, outputs }: TreeCircuit) -> Self {
        Self::of_gates(None, inputs, gates, outputs)
    }

    fn of_gates(basis: Option<Basis>, inputs: usize, gates: Vec<Gate>, outputs: Vec<Wire>) -> Self {
        let wires = bytemuck::zeroed_vec(inputs + gates.len());
        Self { basis, inputs, gates: gates.into_iter().map(Formula::of).collect(), outputs, wires }
    }

    /// Computes at least `count` rows of the next generation, in place. The result is shifted up by one row: the next
    /// state of row `y + 1` is written to row `y`.
    #[inline(always)]
    pub fn step(&mut self, planes: &mut [Rows], count: usize) {
        let wires: &mut [Rows] = bytemuck::cast_slice_mut::<_, u64>(&mut self.wires).as_chunks_mut().0;
        let count = count.next_multiple_of(CHUNK_ROWS).min(MAX_ROWS);
        match self.basis {
            Some(basis) => fill_basis(basis, planes, &mut wires[..self.inputs], count),
            None => {
                for (plane, wires) in planes.iter().zip(wires.chunks_mut(9)) {
                    list_neighbours(plane, wires, count);
                }
            }
        }
        for (output, &(formula, inputs)) in (self.inputs..).zip(&self.gates) {
            let (earlier, later) = wires.split_at_mut(output);
            formula.apply(Operands { inputs: inputs.map(|wire| &earlier[wire]), output: &mut later[0], count });
        }
        for (plane, &wire) in planes.iter_mut().zip(&self.outputs) {
            copy_rows(&wires[wire], plane, count);
        }
    }
}

/// Fills the circuit's `inputs` from `planes`: first those of `basis`, and then any for the cell's own state.
#[inline(always)]
fn fill_basis(basis: Basis, planes: &[Rows], inputs: &mut [Rows], count: usize) {
    // Only state 1 counts as live, so a live cell has its bit set in the first plane and in no other.
    let mut only_live: Rows;
    let live = match planes {
        [first, second, others @ ..] => {
            only_live = std::array::from_fn(|y| first[y] & !second[y]);
            for plane in others {
                for (live, other) in only_live.iter_mut().zip(plane) {
                    *live &= !other;
                }
            }
            &only_live
        }
        _ => &planes[0],
    };
    match basis {
        Basis::Count => count_neighbours(live, inputs, count),
        Basis::Cells => list_neighbours(live, inputs, count),
    }
    for (wire, plane) in inputs[basis.inputs()..].iter_mut().zip(planes) {
        copy_rows(&plane[1..], wire, count);
    }
}

/// Copies `count` rows, chunk by chunk. For so few bytes, a call of `memcpy` would cost as much as several gates.
#[inline(always)]
fn copy_rows(from: &[u64], to: &mut Rows, count: usize) {
    let from = from.as_chunks::<CHUNK_ROWS>().0;
    let to = to.as_chunks_mut::<CHUNK_ROWS>().0;
    for index in (0..MAX_ROWS / CHUNK_ROWS).filter(|index| index * CHUNK_ROWS < count) {
        to[index] = from[index];
    }
}

/// Fills the five input wires of `Basis::Count`.
#[inline(always)]
fn count_neighbours(live: &Rows, wires: &mut [Rows], count: usize) {
    let [ones, twos, fours, eights, centre] = wires.first_chunk_mut().expect("the basis has five inputs");
    for y in 0..count.min(MAX_ROWS) {
        let column = BitSum::of(live[y], live[y + 1], live[y + 2]);
        let west = BitSum { ones: column.ones << 1, twos: column.twos << 1 };
        let east = BitSum { ones: column.ones >> 1, twos: column.twos >> 1 };
        let block = BlockCount::of(west, column, east);
        ones[y] = block.ones;
        twos[y] = block.twos;
        fours[y] = block.fours;
        eights[y] = block.eights;
        centre[y] = live[y + 1];
    }
}

/// Fills nine wires with the cells of each 3x3 block, in the order of `Basis::Cells`.
#[inline(always)]
fn list_neighbours(live: &Rows, wires: &mut [Rows], count: usize) {
    for (down, [west, middle, east]) in (0..3).zip(wires.as_chunks_mut().0) {
        for y in 0..count.min(MAX_ROWS) {
            west[y] = live[y + down] << 1;
            middle[y] = live[y + down];
            east[y] = live[y + down] >> 1;
        }
    }
}

/// The wires of one gate, and the number of rows to which the gate is applied.
struct Operands<'a> {
    inputs: [&'a Rows; 3],
    output: &'a mut Rows,
    count: usize,
}

impl WithFormula<u64> for Operands<'_> {
    #[inline(always)]
    fn run(self, formula: impl Fn(u64, u64, u64) -> u64) {
        let [a, b, c] = self.inputs.map(|rows| rows.as_chunks::<CHUNK_ROWS>().0);
        for (index, output) in
            self.output.as_chunks_mut::<CHUNK_ROWS>().0.iter_mut().enumerate().take(self.count / CHUNK_ROWS)
        {
            let a = a[index];
            let b = b[index];
            let c = c[index];
            *output = std::array::from_fn(|y| formula(a[y], b[y], c[y]));
        }
    }
}
