//! Tells whether a soup grows for ever, and how, by running it far ahead with HashLife.
//!
//! It goes by cells and generations alone, never by time, so every machine stops a soup at the same generation.

use fearless_simd::Level;

use crate::census::apgcode;
use crate::engine::ADVANCE_BUDGET;
use crate::hashlife::{HashLife, TreeMemory};
use crate::life::{BitGrid, Point, Rect, Rule};
use crate::quadtree::{self, Marks};

/// A soup is looked at when its generation is each power of two, from the first of these to the last.
const FIRST_LOOK: u64 = 1 << 8;
const LAST_LOOK: u64 = 1 << 20;

/// From here on, a soup that has hardly grown over two doublings is taken to have stopped.
const LEAST_AGE_TO_STOP: u64 = 1 << 16;

/// Linear growth is counted no earlier than this, by when the rest of most soups has settled.
const EARLIEST_COUNT: u64 = 1 << 13;

/// How far the population of linear growth may stray from its line.
const MOST_DEVIATION: f64 = 300.0;

/// A soup explodes if its quadtree has more distinct nodes than this, or if it has more cells than
/// `MOST_CELLS + MOST_CELLS_PER_GENERATION * generation`.
const MOST_NODES: usize = 8000;
const MOST_CELLS: u64 = 200_000;
const MOST_CELLS_PER_GENERATION: u64 = 4;

const MEMORY: TreeMemory = TreeMemory { usual: 32 << 20, most: 512 << 20 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Bounded,
    /// It keeps to its line from this generation on.
    Linear {
        from: u64,
    },
    /// It grows in some other way, which shows at this generation.
    Unruly {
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
        let mut looks: Vec<(u64, u64)> = Vec::new();
        for now in (FIRST_LOOK.ilog2()..=LAST_LOOK.ilog2()).map(|power| 1 << power) {
            let population = match self.run_to(now, go_on) {
                Err(Halt::Cancelled) => return None,
                Err(Halt::NoRoom) => return Some(Fate::Unruly { code: apgcode::EXPLOSIVE, at: now / 2 }),
                Ok(population) => population,
            };
            let nodes: usize = Marks::of(self.0.tree()).counts().iter().sum();
            if nodes > MOST_NODES || population > MOST_CELLS + MOST_CELLS_PER_GENERATION * now {
                return Some(Fate::Unruly { code: apgcode::EXPLOSIVE, at: now });
            }
            if now >= LEAST_AGE_TO_STOP && population <= looks[looks.len() - 2].1 + now / 2048 {
                // Some replicators are at their smallest at each power of two, and at their largest just before.
                return match self.run_to(2 * now - 64, go_on) {
                    Err(Halt::Cancelled) => None,
                    Ok(later) if later <= 2 * population + 500 => Some(Fate::Bounded),
                    _ => Some(REPLICATOR),
                };
            }
            looks.push((now, population));
        }
        Some(start_of_line(&looks).map_or(REPLICATOR, |from| Fate::Linear { from }))
    }
}

const REPLICATOR: Fate = Fate::Unruly { code: apgcode::REPLICATOR, at: 1024 };

/// The first look from which all lie on the line through the last two, if at least two more do.
fn start_of_line(looks: &[(u64, u64)]) -> Option<u64> {
    let [.., (earlier, before), (last, after)] = *looks else { return None };
    let slope = (after as f64 - before as f64) / (last - earlier) as f64;
    let is_on_line = |&&(at, population): &&(u64, u64)| {
        at >= EARLIEST_COUNT && (after as f64 - slope * (last - at) as f64 - population as f64).abs() <= MOST_DEVIATION
    };
    looks.iter().rev().take_while(is_on_line).skip(3).last().map(|&(at, _)| at)
}
