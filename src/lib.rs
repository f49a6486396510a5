//! Conway's Game of Life on the GPU.

pub mod life;
