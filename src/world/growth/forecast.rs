//! Tells whether a small soup grows for ever, and how, by running it far ahead with HashLife.

use fearless_simd::Level;

use super::PopulationSample;
use crate::census::apgcode;
use crate::engine::ADVANCE_BUDGET;
use crate::hashlife::quadtree::{self, Marks};
use crate::hashlife::{HashLife, TreeMemory};
use crate::life::{BitGrid, Point, Rect, Rule};
use crate::world::progress::{Cancelled, Reporter, Stage};

/// The soup is checked from the first of these generations to the last. The checks are evenly spaced from each power
/// of two to the next, but never closer together than `FIRST_CHECK`.
const FIRST_CHECK: u64 = 1 << 7;
const LAST_CHECK: u64 = 1 << 18;
const CHECKS_PER_DOUBLING: u64 = 16;

/// A replicator's copies multiply and then wipe each other out, again and again. In such a *collapse*, the cells that
/// are farther than `FAR` from the origin fall by one part in `COLLAPSE_PARTS` of their peak, and by at least
/// `MIN_COLLAPSE` cells.
const FAR: i64 = 1024;
const COLLAPSE_PARTS: u64 = 4;
pub const MIN_COLLAPSE: u64 = 100;
/// A soup is a replicator if it collapses in so many different doublings of its age. A puffer can collapse too as it
/// first gets that far, but not so often.
const DOUBLINGS_WITH_COLLAPSE: u32 = 3;

/// From this age on, a soup is taken to be bounded if it has hardly grown over two doublings. That means by no more
/// than one cell for every `GENERATIONS_PER_STRAY_CELL` generations of its age.
const MIN_AGE_TO_STOP: u64 = 1 << 16;
const GENERATIONS_PER_STRAY_CELL: u64 = 2048;

/// A soup that grows linearly is counted between these generations. By the first, the rest of most soups has settled.
const FIRST_COUNT_GENERATION: u64 = 1 << 13;
pub const LAST_COUNT_GENERATION: u64 = 1 << 16;
/// The number of cells by which the population of linear growth may stray from its line.
const MAX_DEVIATION: f64 = 300.0;

/// A soup explodes if its quadtree has more distinct nodes than `MAX_NODES`, or if it has more cells than
/// `MAX_CELLS + MAX_CELLS_PER_GENERATION * generation`.
const MAX_NODES: usize = 8000;
const MAX_CELLS: u64 = 200_000;
const MAX_CELLS_PER_GENERATION: u64 = 4;

const MEMORY: TreeMemory = TreeMemory { usual: 32 << 20, max: 512 << 20 };

/// The result of a forecast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    Bounded,
    /// The population keeps to a straight line from this generation on.
    Linear {
        from: u64,
    },
    /// The soup grows in some other way, which shows at this generation. `code` is Catagolue's name for that way.
    Nonlinear {
        code: &'static str,
        at: u64,
    },
}

/// The reasons why a forecast can end early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForecastError {
    Cancelled,
    OutOfMemory,
}

/// A few cells that run alone on the open plane.
pub struct Forecast(HashLife);

impl Forecast {
    pub fn new(rule: &Rule, cells: &BitGrid, corner: Point) -> Result<Self, ForecastError> {
        let mut life = HashLife::new(rule.clone(), MEMORY, Level::new());
        life.edit(|store, root| quadtree::write(store, root, corner, cells)).map_err(|_| ForecastError::OutOfMemory)?;
        Ok(Self(life))
    }

    /// Steps on to a generation, and returns the population there.
    pub fn run_to(&mut self, generation: u64, reporter: &mut Reporter<'_>) -> Result<u64, ForecastError> {
        while self.0.generation() < generation {
            reporter.send(reporter.progress(Stage::Inspecting)).map_err(|Cancelled| ForecastError::Cancelled)?;
            self.0.advance(generation, ADVANCE_BUDGET).map_err(|_| ForecastError::OutOfMemory)?;
        }
        let (store, counter, root) = self.0.inspect();
        Ok(counter.occupied(store, root.node).try_into().unwrap_or(u64::MAX))
    }

    pub fn cells(&self, rect: Rect) -> BitGrid {
        quadtree::read(self.0.tree(), rect)
    }

    /// Runs the cells from generation 0 until their kind of growth is clear.
    pub fn growth(mut self, reporter: &mut Reporter<'_>) -> Result<Growth, Cancelled> {
        let mut at_powers_of_two: Vec<PopulationSample> = Vec::new();
        let mut peak_far_cells = 0;
        // Bit `n` is set if there was a collapse between the generations 2^n and 2^(n+1).
        let mut doublings_with_collapse = 0u32;
        let mut now = FIRST_CHECK;
        while now <= LAST_CHECK {
            let population = match self.run_to(now, reporter) {
                Ok(population) => population,
                Err(ForecastError::Cancelled) => return Err(Cancelled),
                Err(ForecastError::OutOfMemory) => {
                    return Ok(Growth::Nonlinear { code: apgcode::EXPLOSIVE, at: self.0.generation() });
                }
            };
            let nodes = Marks::of(self.0.tree()).node_counts().total();
            if nodes > MAX_NODES || population > MAX_CELLS + MAX_CELLS_PER_GENERATION * now {
                return Ok(Growth::Nonlinear { code: apgcode::EXPLOSIVE, at: now });
            }

            let far_cells = population - self.population_in(Rect::of_cell(Point::default()).grown(FAR));
            peak_far_cells = peak_far_cells.max(far_cells);
            if peak_far_cells - far_cells >= (peak_far_cells / COLLAPSE_PARTS).max(MIN_COLLAPSE) {
                peak_far_cells = far_cells;
                doublings_with_collapse |= 1 << now.ilog2();
            }
            if doublings_with_collapse.count_ones() >= DOUBLINGS_WITH_COLLAPSE {
                return Ok(Growth::Nonlinear { code: apgcode::REPLICATOR, at: now });
            }

            if now.is_power_of_two() {
                if now >= MIN_AGE_TO_STOP
                    && let [.., two_doublings_ago, _] = at_powers_of_two[..]
                    && population <= two_doublings_ago.population + now / GENERATIONS_PER_STRAY_CELL
                {
                    return Ok(Growth::Bounded);
                }
                at_powers_of_two.push(PopulationSample { generation: now, population });
            }
            now += ((1 << now.ilog2()) / CHECKS_PER_DOUBLING).max(FIRST_CHECK);
        }
        Ok(match start_of_line(&at_powers_of_two) {
            Some(from) if from <= LAST_COUNT_GENERATION => Growth::Linear { from },
            _ => Growth::Nonlinear { code: apgcode::REPLICATOR, at: LAST_COUNT_GENERATION },
        })
    }

    fn population_in(&mut self, rect: Rect) -> u64 {
        let (store, counter, root) = self.0.parts();
        let part = quadtree::crop(store, root, rect);
        counter.occupied(store, part.node) as u64
    }
}

/// Returns the first generation from which all samples lie on the line through the last two.
fn start_of_line(samples: &[PopulationSample]) -> Option<u64> {
    let [.., next_to_last, last] = *samples else { return None };
    let slope = next_to_last.slope_to(last);
    let is_on_line = |sample: &&PopulationSample| {
        let expected = last.population as f64 - slope * (last.generation - sample.generation) as f64;
        sample.generation >= FIRST_COUNT_GENERATION && (expected - sample.population as f64).abs() <= MAX_DEVIATION
    };
    samples.iter().rev().take_while(is_on_line).last().map(|sample| sample.generation)
}
