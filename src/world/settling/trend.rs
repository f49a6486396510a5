//! What the population at each check says about a world's fate.

use std::collections::HashSet;

/// The generation and population at each check.
#[derive(Default)]
pub(super) struct Trend(Vec<(u64, u64)>);

impl Trend {
    pub(super) fn push(&mut self, generation: u64, population: u64) {
        self.0.push((generation, population));
    }

    pub(super) fn generations(&self) -> Vec<u64> {
        self.0.iter().map(|&(generation, _)| generation).collect()
    }

    /// Whether the population seems to cycle, as that of a settled world must.
    pub(super) fn repeats(&self) -> bool {
        const LONGEST_LAG: usize = 64;
        let ago = |checks: usize| self.0.len().checked_sub(checks + 1).map(|index| self.0[index].1);
        // In a small world, one match at some lag or other is too often chance.
        ago(0) == ago(1) || (2..=LONGEST_LAG).any(|lag| ago(0) == ago(lag) && ago(1) == ago(lag + 1))
    }

    /// Whether most recent populations have been seen before. That is so beside an oscillator of any period, long before
    /// the checks meet it in the same phase again, and it is rare while a soup is still chaotic.
    pub(super) fn keeps_to_few_values(&self) -> bool {
        let (earlier, recent) = self.0.split_at(self.0.len() / 2);
        let mut seen: HashSet<u64> = earlier.iter().map(|&(_, population)| population).collect();
        let new_values = recent.iter().filter(|&&(_, population)| seen.insert(population)).count();
        2 * new_values < recent.len()
    }

    /// The cells gained in a generation, if that has been much the same through the later half of the run.
    pub(super) fn linear_growth(&self) -> Option<f64> {
        const SPANS: usize = 4;
        /// Quadratic growth strays by 21% or more, and a puffer's ragged trail by far less.
        const TOLERANCE: f64 = 0.15;
        let halfway = self.0.first()?.0.midpoint(self.0.last()?.0);
        let first = self.0.partition_point(|&(generation, _)| generation < halfway);
        let recent = &self.0[first.min(self.0.len().checked_sub(SPANS + 1)?)..];
        let mark = |index: usize| recent[index * (recent.len() - 1) / SPANS];
        let slope = |from: (u64, u64), to: (u64, u64)| (to.1 as f64 - from.1 as f64) / (to.0 - from.0) as f64;
        let mean = slope(mark(0), mark(SPANS));
        let is_steady = (0..SPANS).all(|span| (slope(mark(span), mark(span + 1)) - mean).abs() < TOLERANCE * mean);
        is_steady.then_some(mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(population: impl Fn(u64) -> u64) -> Trend {
        Trend((0..100).map(|check| (check * 120, population(check))).collect())
    }

    #[test]
    fn only_steady_growth_is_called_linear() {
        assert_eq!(trend(|check| 500 + 30 * check).linear_growth(), Some(0.25));
        assert_eq!(trend(|check| check * check).linear_growth(), None);
        assert_eq!(trend(|check| 5000 - check).linear_growth(), None);
        assert_eq!(trend(|_| 7).linear_growth(), None);
    }

    #[test]
    fn a_cycle_of_several_looks_is_noticed() {
        assert!(trend(|check| 40 + check % 7).repeats());
        assert!(!trend(|check| 40 + check).repeats());
    }
}
