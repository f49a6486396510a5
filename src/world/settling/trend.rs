//! Keeps the population at each check, and tells whether it is repeating.

use std::collections::HashSet;

use crate::world::growth::PopulationSample;

/// The longest cycle that is looked for, in checks.
const MAX_LAG: usize = 64;

#[derive(Default)]
pub(super) struct Trend {
    /// One sample for each check, oldest first.
    pub samples: Vec<PopulationSample>,
}

impl Trend {
    pub fn generations(&self) -> Vec<u64> {
        self.samples.iter().map(|sample| sample.generation).collect()
    }

    /// Whether the population seems to cycle, as that of a settled world must.
    pub fn repeats(&self) -> bool {
        let ago = |checks: usize| self.samples.iter().nth_back(checks).map(|sample| sample.population);
        // In a small world, one match at some lag or other is too often chance, so longer lags must match twice.
        ago(0) == ago(1) || (2..=MAX_LAG).any(|lag| ago(0) == ago(lag) && ago(1) == ago(lag + 1))
    }

    /// Whether most recent populations have been seen before. That is so beside an oscillator of any period, long
    /// before the checks meet it in the same phase again, and it is rare while a soup is still chaotic.
    pub fn keeps_to_few_values(&self) -> bool {
        let (earlier, recent) = self.samples.split_at(self.samples.len() / 2);
        let mut seen: HashSet<u64> = earlier.iter().map(|sample| sample.population).collect();
        let known_values = seen.len();
        seen.extend(recent.iter().map(|sample| sample.population));
        let new_values = seen.len() - known_values;
        2 * new_values < recent.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(population: impl Fn(u64) -> u64) -> Trend {
        let sample = |check| PopulationSample { generation: check * 120, population: population(check) };
        Trend { samples: (0..100).map(sample).collect() }
    }

    #[test]
    fn a_cycle_of_several_checks_is_noticed() {
        assert!(trend(|check| 40 + check % 7).repeats());
        assert!(!trend(|check| 40 + check).repeats());
    }
}
