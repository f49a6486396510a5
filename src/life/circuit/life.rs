//! Life as a circuit of bitwise gates. This file has the version for two-input gates, and the CPU engine has another
//! version for AVX-512.

use super::Bits;

/// The number of live cells among three, as a binary number of two bits.
#[derive(Clone, Copy)]
pub struct BitSum<T> {
    pub ones: T,
    pub twos: T,
}

impl<T: Bits> BitSum<T> {
    #[inline(always)]
    pub fn of(a: T, b: T, c: T) -> Self {
        Self { ones: a ^ b ^ c, twos: (a & b) | ((a ^ b) & c) }
    }
}

/// Life's circuit for one kind of instruction.
pub trait Gates<T> {
    /// Adds three cells.
    fn sum(a: T, b: T, c: T) -> BitSum<T>;

    /// Returns the next state of the cell `centre`, given the sums of the three columns of its block. `p` and `q` are
    /// the cell's own column and one beside it, in either order. `outer` is the column on the cell's other side.
    fn life(p: BitSum<T>, q: BitSum<T>, outer: BitSum<T>, centre: T) -> T;
}

/// The circuit for instructions that take two inputs.
pub struct TwoInputs;

impl<T: Bits> Gates<T> for TwoInputs {
    #[inline(always)]
    fn sum(a: T, b: T, c: T) -> BitSum<T> {
        BitSum::of(a, b, c)
    }

    /// A random search found this circuit of 14 two-input gates. Four of them depend only on `p` and `q`, so the cells
    /// of both columns share them, which leaves 12 gates for each cell.
    #[inline(always)]
    fn life(p: BitSum<T>, q: BitSum<T>, outer: BitSum<T>, centre: T) -> T {
        let ones = p.ones ^ q.ones;
        let twos = p.twos ^ q.twos;
        let odd = ones ^ outer.ones;
        let all_twos = twos ^ outer.twos;
        let enough = ((twos ^ q.ones) | all_twos) ^ (p.twos & q.twos);
        let wrong = (ones | (odd ^ q.ones)) ^ all_twos;
        (centre | odd) & enough & !wrong
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_circuit_is_life_for_either_cell_of_the_pair() {
        for block in 0..512u32 {
            let cell = |index: u32| block >> index & 1 == 1;
            let [outer, own, other] = [0, 3, 6].map(|top| BitSum::of(cell(top), cell(top + 1), cell(top + 2)));
            let expected = block.count_ones() == 3 || block.count_ones() == 4 && cell(4);
            assert_eq!(TwoInputs::life(own, other, outer, cell(4)), expected, "{block:09b}");
            assert_eq!(TwoInputs::life(other, own, outer, cell(4)), expected, "{block:09b}");
        }
    }
}
