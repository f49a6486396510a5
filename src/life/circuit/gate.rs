//! The wires and gates that a circuit is made of.

/// An input's number, or the number of inputs plus a gate's.
pub type Wire = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// Bit `a + 2b + 4c` is the output for inputs `[a, b, c]`. Bit 0 is always 0.
    pub table: u8,
    pub inputs: [Wire; 3],
}
