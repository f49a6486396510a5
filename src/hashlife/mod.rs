//! Bill Gosper's HashLife. It steps a quadtree and remembers the result for every node, so a part of the pattern that
//! repeats, in space or in time, is computed only once.
//!
//! A step does not change the pattern until it is complete, and all of its progress is held in remembered results. A
//! step can therefore be interrupted at any point, by a deadline or for a garbage collection. It is resumed by starting
//! it again.

mod block;
mod block_stepper;
mod circuit;
mod life;
mod pace;
mod partial;
pub mod quadtree;
mod recursion;
#[cfg(test)]
mod tests;
mod universe;

pub use universe::{HashLife, TreeLimit, TreeMemory};
