//! The results that only the report has. Rates are in cell updates a second.

use std::time::Duration;

use crate::app::bench::rate::RateSamples;
use crate::engine::KernelConfig;
use crate::life::{Edges, Size};

/// Life's rate on one grid.
pub struct GridRates {
    pub size: Size,
    pub edges: Edges,
    pub gpu: RateSamples,
    /// The CPU's rate, if it was timed on this grid.
    pub cpu_rate: Option<f64>,
    pub kernel: Option<KernelConfig>,
}

/// The GPU's rates under other rules, beside its rate under Life on the same grid.
pub struct RuleRates {
    pub size: Size,
    pub life_rate: f64,
    pub rules: Vec<RuleRate>,
}

pub struct RuleRate {
    pub rule: &'static str,
    pub samples: RateSamples,
}

/// The times of one soup's run until it has settled and its objects are counted.
pub struct CensusTimes {
    pub size: Size,
    /// The generation at which the soup settled, or `None` if it did not.
    pub settled_at: Option<u64>,
    pub objects: u64,
    pub total: Duration,
    /// The part of the total that passed before the counting began.
    pub settling: Duration,
    /// The part of the settling that was spent on stepping.
    pub stepping: Duration,
    /// The fraction of the settling in which the GPU was busy, if it has timestamps.
    pub busy_fraction: Option<f64>,
}

/// The time from opening the GPU to the result of a short run on a small grid.
pub struct StartTime {
    pub size: Size,
    pub generations: u64,
    pub total: Duration,
}

/// The rates of one soup with and without the viewer drawing it. Skipped cells count as updated.
pub struct ViewingRates {
    pub size: Size,
    /// The number of generations that were run while drawing.
    pub generations: u64,
    pub rate_without_drawing: f64,
    pub rate_while_drawing: f64,
    pub frames_per_second: f64,
    /// The rate of the frames that showed a new generation.
    pub pictures_per_second: f64,
}
