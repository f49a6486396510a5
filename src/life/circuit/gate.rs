//! The wires and gates that a circuit is made of.

/// The index of a wire. The circuit's inputs come first, and then the output of each gate in order.
pub type Wire = usize;

/// The truth tables of a gate's inputs `a`, `b` and `c`. A bitwise formula applied to them gives its own `Gate::table`.
pub const INPUT_TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// A boolean function of three wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// The truth table: bit `a + 2b + 4c` is the output for inputs `[a, b, c]`. Bit 0 is always 0.
    pub table: u8,
    pub inputs: [Wire; 3],
}
