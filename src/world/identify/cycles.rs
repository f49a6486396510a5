//! Finds clues to a period, from few samples of a pattern.
//!
//! A *sweep* samples `n` consecutive generations and then every `n`th one, `n` times over. If the pattern has a period
//! of up to `n²`, one of the later samples is in the same phase as one of the first. This is Shanks's method of baby
//! steps and giant steps.

use foldhash::{HashMap, HashMapExt};

use super::probe::Probe;
use super::snapshot::{PADDING, Snapshot, for_each_bit, rect_of_square};
use crate::hashlife::quadtree::mix;
use crate::life::{BitGrid, Point, Rect};
use crate::world::SimulationError;

/// A cell counts as active if it is live, and dead this many generations later. That leaves out nearly all ash.
const ACTIVITY_LAG: u64 = 2;

/// The aspects of a pattern in which a period is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    /// All the cells, wherever they are. This repeats for a still life, an oscillator and a spaceship.
    Shape,
    /// The cells in one rectangle. This repeats for a gun that lies there.
    Place(Rect),
    /// The set of the distinct neighbourhoods of active cells. A longer trail or stream has no new ones, so this also
    /// repeats for a puffer, and for ash from which ships fly off.
    Activity,
}

/// Two ages at which an aspect of the pattern is the same. Their distance may be a multiple of the true period.
#[derive(Clone, Copy)]
pub struct Clue {
    pub aspect: Aspect,
    pub age: u64,
    pub period: u64,
}

pub struct Sweep {
    first_age: u64,
    stride: u64,
    /// The ages that are still to be sampled.
    ages: std::vec::IntoIter<u64>,
    /// Each aspect that has not repeated yet, with the ages of its first samples by their hashes.
    watched: Vec<(Aspect, HashMap<u64, u64>)>,
    clues: Vec<Clue>,
}

impl Sweep {
    pub fn new(first_age: u64, max_period: u64, aspects: &[Aspect]) -> Self {
        /// This limits the samples that are kept, and so the period that one sweep finds to about 10¹².
        const MAX_STRIDE: u64 = 1 << 20;
        // HashLife is fastest at steps that are a power of two.
        let stride = max_period.isqrt().next_power_of_two().min(MAX_STRIDE);
        let giant_steps = max_period.div_ceil(stride).min(MAX_STRIDE);
        let distances = (0..stride).chain((1..=giant_steps).map(|step| step * stride));
        let ages: Vec<u64> = distances.map(|distance| first_age + distance).collect();
        let watched = aspects.iter().map(|&aspect| (aspect, HashMap::new())).collect();
        Self { first_age, stride, ages: ages.into_iter(), watched, clues: Vec::new() }
    }

    /// Samples until another aspect repeats. Each aspect gives at most one clue.
    pub fn next_clue(&mut self, probe: &mut Probe<'_, '_>) -> Result<Option<Clue>, SimulationError> {
        while self.clues.is_empty() && !self.watched.is_empty() {
            let Some(age) = self.ages.next() else { break };
            for (aspect, mut first_samples) in std::mem::take(&mut self.watched) {
                let hash = hash_of(aspect, probe, age)?;
                if let Some(&earlier) = first_samples.get(&hash) {
                    self.clues.insert(0, Clue { aspect, age: earlier, period: age - earlier });
                    continue;
                }
                if age < self.first_age + self.stride {
                    first_samples.insert(hash, age);
                }
                self.watched.push((aspect, first_samples));
            }
        }
        Ok(self.clues.pop())
    }
}

fn hash_of(aspect: Aspect, probe: &mut Probe<'_, '_>, age: u64) -> Result<u64, SimulationError> {
    let snapshot = probe.snapshot(age)?;
    Ok(match aspect {
        // Under a rule whose background blinks, the same stored cells mean different things in odd and even generations.
        Aspect::Shape if probe.rule().alternates() => shape_hash(&snapshot) ^ (age % 2),
        Aspect::Shape => shape_hash(&snapshot),
        Aspect::Place(rect) => place_hash(&snapshot, rect),
        Aspect::Activity => {
            let neighbourhoods = active_neighbourhoods(probe, age)?;
            neighbourhoods.into_keys().fold(0, |sum: u64, cells| sum.wrapping_add(scramble(cells)))
        }
    })
}

/// Hashes a word so well that sums of such hashes tell sets apart.
fn scramble(word: u64) -> u64 {
    let once = mix(word, 1);
    mix(once ^ once >> 32, 2)
}

fn shape_hash(snapshot: &Snapshot) -> u64 {
    let corner = snapshot.bounds.map_or(Point::default(), Rect::corner);
    let mut sum = 0u64;
    snapshot.for_each_cell(|cell, state| {
        let Point { x, y } = cell - corner;
        sum = sum.wrapping_add(scramble((x as u64) << 8 ^ (y as u64).rotate_left(36) ^ u64::from(state)));
    });
    sum
}

fn place_hash(snapshot: &Snapshot, rect: Rect) -> u64 {
    let mut hash = 0;
    for (corner, planes) in
        snapshot.squares().filter(|&(corner, _)| rect.intersection(rect_of_square(corner)).is_some())
    {
        hash = scramble(hash ^ corner.x as u64 ^ (corner.y as u64).rotate_left(32));
        for &row in &planes[0] {
            hash = scramble(hash ^ u64::from(row));
        }
    }
    hash
}

/// How often a neighbourhood occurs, and the leftmost cell that has it.
#[derive(Clone, Copy)]
struct Occurrences {
    count: u64,
    first: Point,
}

/// Returns each distinct 7x7 neighbourhood of an active cell.
fn active_neighbourhoods(probe: &mut Probe<'_, '_>, age: u64) -> Result<HashMap<u64, Occurrences>, SimulationError> {
    const WIDTH: usize = 2 * PADDING + 1;
    let now = probe.snapshot(age)?;
    let later = probe.snapshot(age + ACTIVITY_LAG)?;
    let mut neighbourhoods = HashMap::new();
    for (corner, planes) in now.squares() {
        let active = match later.square(corner) {
            Some(later_planes) if later_planes == planes => continue,
            Some(later_planes) => std::array::from_fn(|y| planes[0][y] & !later_planes[0][y]),
            None => planes[0],
        };
        let rows = now.padded(corner);
        for_each_bit(&active, |x, y| {
            let add_row = |cells: u64, row: &u64| cells << WIDTH | row >> x & BitGrid::low_bits(WIDTH as u32);
            let cell = corner + Point { x: x as i64, y: y as i64 };
            let cells = rows[y..y + WIDTH].iter().fold(0, add_row);
            let occurrences = neighbourhoods.entry(cells).or_insert(Occurrences { count: 0, first: cell });
            occurrences.count += 1;
            occurrences.first = occurrences.first.min(cell);
        });
    }
    Ok(neighbourhoods)
}

/// Returns the shifts by which a part of the pattern may have moved in a clue's period, the likeliest first. A
/// neighbourhood that occurs equally often at both ages is no part of a stream, and votes for the distance that it has
/// moved.
pub fn likely_shifts(probe: &mut Probe<'_, '_>, clue: Clue) -> Result<Vec<Point>, SimulationError> {
    /// Besides the engine, only stray ships and oscillators get votes, and they get fewer.
    const MAX_SHIFTS: usize = 4;
    let before = active_neighbourhoods(probe, clue.age)?;
    let after = active_neighbourhoods(probe, clue.age + clue.period)?;
    let mut votes: HashMap<Point, u64> = HashMap::new();
    for (cells, earlier) in before {
        if let Some(later) = after.get(&cells).filter(|later| later.count == earlier.count) {
            *votes.entry(later.first - earlier.first).or_default() += 1;
        }
    }
    let is_possible = |shift: &Point| shift.x.unsigned_abs().max(shift.y.unsigned_abs()) <= clue.period;
    let mut shifts: Vec<Point> = votes.keys().copied().filter(is_possible).collect();
    shifts.sort_by_key(|shift| (std::cmp::Reverse(votes[shift]), *shift));
    shifts.truncate(MAX_SHIFTS);
    Ok(shifts)
}
