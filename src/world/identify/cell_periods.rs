//! Finds the period of each cell of an oscillator. Most cells of a large one repeat sooner than the whole does.

use std::collections::BTreeMap;

use super::probe::Probe;
use super::snapshot::for_each_bit;
use crate::engine::MemoryLimits;
use crate::life::Point;
use crate::life::divisors::prime_factors;
use crate::world::SimulationError;
use crate::world::progress::Reporter;
use crate::world::simulation::Capture;

/// Every change of a cell's state is kept, so an oscillator with more changes than this in a period gets no map.
const MAX_CHANGES: usize = 1 << 23;

/// A cell that is ever in a state other than 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellPeriod {
    pub cell: Point,
    /// This is 1 for a cell that never changes.
    pub period: u64,
}

/// The age at which a cell enters a state.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Change {
    age: u64,
    state: u8,
}

/// Returns the cells of an oscillator of this `period`, or `None` if it is too busy to be mapped.
pub fn cell_periods(
    oscillator: &Capture,
    period: u64,
    reporter: &mut Reporter<'_>,
) -> Result<Option<Vec<CellPeriod>>, SimulationError> {
    let mut probe = Probe::new(oscillator, MemoryLimits::of_host(), reporter)?;
    let mut changes: BTreeMap<Point, Vec<Change>> = BTreeMap::new();
    probe.snapshot(0)?.for_each_cell(|cell, _| {
        changes.insert(cell, Vec::new());
    });
    let mut count = 0;
    for age in 1..=period {
        let before = probe.snapshot(age - 1)?;
        let now = probe.snapshot(age)?;
        now.for_each_difference(&before, |corner, mask| {
            for_each_bit(mask, |x, y| {
                let cell = corner + Point { x: x as i64, y: y as i64 };
                changes.entry(cell).or_default().push(Change { age, state: now.state(cell) });
                count += 1;
            });
        });
        if count > MAX_CHANGES {
            return Ok(None);
        }
    }
    let factors = prime_factors(period);
    let of_cell = |(cell, changes): (Point, Vec<Change>)| CellPeriod {
        cell,
        period: shortest_period(&changes, period, &factors),
    };
    Ok(Some(changes.into_iter().map(of_cell).collect()))
}

/// Returns the shortest period of a cell that makes these changes in one `period`, whose prime `factors` are given.
fn shortest_period(changes: &[Change], mut period: u64, factors: &[u64]) -> u64 {
    for factor in factors {
        let shorter = period / factor;
        let in_one_period = changes.partition_point(|change| change.age <= period);
        let in_shorter = changes.partition_point(|change| change.age <= shorter);
        let later = &changes[in_shorter..in_one_period];
        let is_repeat = |(first, next): (&Change, &Change)| *next == Change { age: first.age + shorter, ..*first };
        if in_shorter as u64 * factor == in_one_period as u64 && changes.iter().zip(later).all(is_repeat) {
            period = shorter;
        }
    }
    period
}
