//! Tells whether a soup grows for ever, and how, by running it far ahead with HashLife.
//!
//! It goes by cells and generations alone, never by time, so every machine stops a soup at the same generation.

use fearless_simd::Level;

use crate::census::apgcode;
use crate::engine::ADVANCE_BUDGET;
use crate::hashlife::quadtree::{self, Marks};
use crate::hashlife::{HashLife, TreeMemory};
use crate::life::{BitGrid, Point, Rect, Rule};

/// A soup is looked at from the first of these generations to the last. The looks are evenly spaced from each power
/// of two to the next, and no closer than the first is to the start.
const FIRST_LOOK: u64 = 1 << 7;
const LAST_LOOK: u64 = 1 << 18;
const LOOKS_PER_DOUBLING: u64 = 16;

/// A replicator's copies multiply and then wipe each other out, again and again. In such a *collapse*, the cells
/// farther than `FAR` from the origin fall by a quarter of their peak, and by `MIN_COLLAPSE`. A puffer can do that
/// too as it first gets that far, but not in so many doublings of its age.
const FAR: i64 = 1024;
pub const MIN_COLLAPSE: u64 = 100;
const DOUBLINGS_WITH_COLLAPSE: u32 = 3;

/// From here on, a soup that has hardly grown over two doublings is taken to have stopped.
const MIN_AGE_TO_STOP: u64 = 1 << 16;

/// Linear growth is counted between these generations. By the first, the rest of most soups has settled.
const EARLIEST_COUNT: u64 = 1 << 13;
pub const LATEST_COUNT: u64 = 1 << 16;

/// How far the population of linear growth may stray from its line.
const MAX_DEVIATION: f64 = 300.0;

/// A soup explodes if its quadtree has more distinct nodes than this, or if it has more cells than
/// `MAX_CELLS + MAX_CELLS_PER_GENERATION * generation`.
const MAX_NODES: usize = 8000;
const MAX_CELLS: u64 = 200_000;
const MAX_CELLS_PER_GENERATION: u64 = 4;

const MEMORY: TreeMemory = TreeMemory { usual: 32 << 20, most: 512 << 20 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Bounded,
    /// It keeps to its line from this generation on.
    Linear {
        from: u64,
    },
    /// It grows in some other way, which shows at this generation.
    Nonlinear {
        code: &'static str,
        at: u64,
    },
}

/// Why a forecast ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Cancelled,
    NoRoom,
}

/// A few cells, run alone on the open plane.
pub struct Forecast(HashLife);

impl Forecast {
    pub fn new(rule: &Rule, cells: &BitGrid, corner: Point) -> Result<Self, Halt> {
        let mut life = HashLife::new(rule.clone(), MEMORY, Level::new());
        life.edit(|store, root| quadtree::write(store, root, corner, cells)).map_err(|_| Halt::NoRoom)?;
        Ok(Self(life))
    }

    /// Steps on to a generation, and returns the population there.
    pub fn run_to(&mut self, generation: u64, go_on: &mut dyn FnMut() -> bool) -> Result<u64, Halt> {
        while self.0.generation() < generation {
            if !go_on() {
                return Err(Halt::Cancelled);
            }
            self.0.advance(generation, ADVANCE_BUDGET).map_err(|_| Halt::NoRoom)?;
        }
        let (store, counter, root) = self.0.inspect();
        Ok(counter.occupied(store, root.node).try_into().unwrap_or(u64::MAX))
    }

    pub fn cells(&self, rect: Rect) -> BitGrid {
        quadtree::read(self.0.tree(), rect)
    }

    /// Returns `None` if it is cancelled.
    pub fn fate(mut self, go_on: &mut dyn FnMut() -> bool) -> Option<Fate> {
        // The population at each power of two.
        let mut doublings: Vec<(u64, u64)> = Vec::new();
        // The second has a bit for each doubling.
        let mut most_far_cells = 0;
        let mut collapses = 0u32;
        let next_look = |&now: &u64| Some(now + ((1 << now.ilog2()) / LOOKS_PER_DOUBLING).max(FIRST_LOOK));
        for now in std::iter::successors(Some(FIRST_LOOK), next_look).take_while(|&now| now <= LAST_LOOK) {
            let population = match self.run_to(now, go_on) {
                Err(Halt::Cancelled) => return None,
                Err(Halt::NoRoom) => {
                    return Some(Fate::Nonlinear { code: apgcode::EXPLOSIVE, at: self.0.generation() });
                }
                Ok(population) => population,
            };
            let nodes: usize = Marks::of(self.0.tree()).counts().iter().sum();
            if nodes > MAX_NODES || population > MAX_CELLS + MAX_CELLS_PER_GENERATION * now {
                return Some(Fate::Nonlinear { code: apgcode::EXPLOSIVE, at: now });
            }
            let far_cells = population - self.population_in(Rect::of_cell(Point::default()).grown(FAR));
            most_far_cells = most_far_cells.max(far_cells);
            if most_far_cells - far_cells >= (most_far_cells / 4).max(MIN_COLLAPSE) {
                most_far_cells = far_cells;
                collapses |= 1 << now.ilog2();
            }
            if collapses.count_ones() >= DOUBLINGS_WITH_COLLAPSE {
                return Some(Fate::Nonlinear { code: apgcode::REPLICATOR, at: now });
            }
            if now.is_power_of_two() {
                if now >= MIN_AGE_TO_STOP && population <= doublings[doublings.len() - 2].1 + now / 2048 {
                    return Some(Fate::Bounded);
                }
                doublings.push((now, population));
            }
        }
        let uneven = Fate::Nonlinear { code: apgcode::REPLICATOR, at: LATEST_COUNT };
        Some(
            start_of_line(&doublings).filter(|&from| from <= LATEST_COUNT).map_or(uneven, |from| Fate::Linear { from }),
        )
    }

    fn population_in(&mut self, rect: Rect) -> u64 {
        let (store, counter, root) = self.0.parts();
        let part = quadtree::crop(store, root, rect);
        counter.occupied(store, part.node) as u64
    }
}

/// The first power of two from which all populations lie on the line through the last two.
fn start_of_line(doublings: &[(u64, u64)]) -> Option<u64> {
    let [.., (earlier, before), (last, after)] = *doublings else { return None };
    let slope = (after as f64 - before as f64) / (last - earlier) as f64;
    let is_on_line = |&&(at, population): &&(u64, u64)| {
        at >= EARLIEST_COUNT && (after as f64 - slope * (last - at) as f64 - population as f64).abs() <= MAX_DEVIATION
    };
    doublings.iter().rev().take_while(is_on_line).last().map(|&(at, _)| at)
}
