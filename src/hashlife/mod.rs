//! Bill Gosper's HashLife: steps a quadtree, and remembers the result for every node. What repeats, in space or in
//! time, is then worked out once.
//!
//! A step changes nothing until it is done, and all its progress is in remembered results. So it can be broken off
//! at any point, for the clock or for a garbage collection, and is taken up again by starting it over.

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

pub use universe::{HashLife, NoRoom, TreeMemory};
