//! The CPU's general path. A pass is cut into bands of rows, which `tiles` or `counts` steps.

mod counts;
mod sliced;
mod stepper;
mod tiles;

pub use stepper::GeneralStepper;
