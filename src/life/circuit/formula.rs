//! A short bitwise formula for every gate. If the order of the inputs is ignored, there are only forty different gates.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::gate::INPUT_TABLES;
use super::{Gate, Wire};

/// A word or SIMD vector with one cell in each bit.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

/// A loop that is compiled once for each formula, so that the choice of formula is made outside it.
pub trait WithFormula<T> {
    fn run(self, formula: impl Fn(T, T, T) -> T);
}

/// One of the formulas that are listed at the end of this file, identified by its index.
#[derive(Clone, Copy, Debug)]
pub struct Formula(u8);

impl Formula {
    /// Returns the formula for a gate, and the wires that are the formula's `a`, `b` and `c`.
    pub fn of(gate: Gate) -> (Self, [Wire; 3]) {
        const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let mut candidates = (0..TEXTS.len() as u8).flat_map(|index| ORDERS.map(|order| (Self(index), order)));
        let found = candidates.find(|&(formula, order)| formula.table(order) == gate.table);
        let (formula, order) = found.expect("every gate that maps 0 to 0 has a formula");
        (formula, order.map(|input| gate.inputs[input]))
    }

    /// Returns the formula in Rust's syntax, over `a`, `b` and `c`.
    pub fn text(self) -> &'static str {
        TEXTS[usize::from(self.0)]
    }

    /// Returns the truth table of a gate whose inputs, taken in this order, are the formula's `a`, `b` and `c`.
    fn table(self, order: [usize; 3]) -> u8 {
        struct Tabulate<'a> {
            inputs: [u8; 3],
            result: &'a mut u8,
        }
        impl WithFormula<u8> for Tabulate<'_> {
            fn run(self, formula: impl Fn(u8, u8, u8) -> u8) {
                let [a, b, c] = self.inputs;
                *self.result = formula(a, b, c);
            }
        }
        let mut table = 0;
        self.apply(Tabulate { inputs: order.map(|input| INPUT_TABLES[input]), result: &mut table });
        table
    }
}

/// Defines `TEXTS` and `Formula::apply` from one list of formulas.
macro_rules! formulas {
    (|$a:ident, $b:ident, $c:ident| $($index:literal: $formula:expr,)*) => {
        const TEXTS: &[&str] = &[$(stringify!($formula)),*];

        impl Formula {
            /// Runs `work` with this formula as a closure.
            #[inline(always)]
            #[expect(unused_variables, reason = "some formulas need fewer than three inputs")]
            pub fn apply<T: Bits>(self, work: impl WithFormula<T>) {
                match self.0 {
                    $($index => work.run(#[inline(always)] |$a, $b, $c| $formula),)*
                    _ => unreachable!("formulas come from the list"),
                }
            }
        }
    };
}

formulas! {
    |a, b, c|
    0: a,
    1: a & b,
    2: a & !a,
    3: a ^ b,
    4: a | b,
    5: a & !b,
    6: a & (b & c),
    7: a & (b ^ c),
    8: a & (b | c),
    9: a ^ (b & c),
    10: a ^ (b ^ c),
    11: a ^ (b | c),
    12: a | (b & c),
    13: a | (b ^ c),
    14: a | (b | c),
    15: (a ^ b) & !c,
    16: (a | b) & !c,
    17: a & !(b & c),
    18: a & !(b ^ c),
    19: a & !(b | c),
    20: a & (b & !c),
    21: a ^ (b & !c),
    22: a | (b & !c),
    23: a & !(b & !c),
    24: (a & b) ^ (a | c),
    25: (a & b) | (a ^ c),
    26: (a ^ b) & (a ^ c),
    27: (a ^ b) & (a | c),
    28: (a ^ b) | (a ^ c),
    29: a ^ (b & (a ^ c)),
    30: a ^ (b | (a & c)),
    31: (a & !b) | (a ^ c),
    32: (a & !b) | (b ^ c),
    33: (a | b) & !(a ^ c),
    34: (a & b) ^ (c & (a | b)),
    35: (a & b) | (a ^ (b ^ c)),
    36: a ^ ((a & b) | (b ^ c)),
    37: a ^ ((a ^ b) & (a ^ c)),
    38: a ^ ((a ^ b) & (b ^ c)),
    39: a ^ ((a | b) & (b ^ c)),
}
