//! Computes the statistics of a sweep from its rows.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::row::{Job, SoupRow};
use super::{SweepPlan, SweepTable};
use crate::life::{Density, Size};

pub struct Findings {
    /// A group for each size and density, in the order of the plan. Groups that have no rows are left out.
    pub groups: Vec<Group>,
    /// The kinds of object that the soups left, commonest first.
    pub kinds: Vec<FoundKind>,
}

/// The statistics of the soups of one size and density.
pub struct Group {
    pub size: Size,
    pub density: Density,
    pub soups: usize,
    pub unsettled: usize,
    /// The mean final population of all the soups. One soup that never settles can outweigh all the others.
    pub population: Mean,
    /// The mean final population of the soups that settled, or `None` if none did.
    pub settled_population: Option<Mean>,
    /// The quartiles of the generations at which the soups settled, or `None` if none did.
    pub settled_at: Option<Spread>,
    /// The highest generation at which a soup settled, and that soup. In a tie, the lowest seed is chosen.
    pub longest: Option<(u64, Job)>,
}

#[derive(Clone, Copy)]
pub struct Mean {
    pub value: f64,
    /// The standard error of the mean, or `None` if there is only one value.
    pub standard_error: Option<f64>,
}

impl Mean {
    /// Returns the mean of `values`, or `None` if there are none.
    fn of(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let count = values.clone().count() as f64;
        if count == 0.0 {
            return None;
        }
        let mean = values.clone().sum::<f64>() / count;
        let squared_deviations: f64 = values.map(|value| (value - mean).powi(2)).sum();
        let standard_error = if count > 1.0 { Some((squared_deviations / (count - 1.0) / count).sqrt()) } else { None };
        Some(Self { value: mean, standard_error })
    }

    /// Converts a mean population to a mean density on a grid of this size.
    pub fn per_cell(self, size: Size) -> Self {
        let cells = size.cells() as f64;
        Self { value: self.value / cells, standard_error: self.standard_error.map(|error| error / cells) }
    }
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
}

impl Spread {
    /// Returns the quartiles of `sorted`, which must be in ascending order, or `None` if it is empty.
    fn of(sorted: &[u64]) -> Option<Self> {
        if sorted.is_empty() {
            return None;
        }
        Some(Self {
            lower_quartile: quantile(sorted, 0.25),
            median: quantile(sorted, 0.5),
            upper_quartile: quantile(sorted, 0.75),
        })
    }
}

/// Returns the value at `fraction` of the way through `sorted`, interpolating linearly between two neighbours.
fn quantile(sorted: &[u64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let below = sorted[position.floor() as usize] as f64;
    let above = sorted[position.ceil() as usize] as f64;
    below + position.fract() * (above - below)
}

/// A kind of object, with its count over all the soups.
pub struct FoundKind {
    pub code: String,
    pub count: u64,
    /// The first soup, in the order of the plan, that left an object of this kind.
    pub sample: Job,
}

impl Findings {
    /// Computes the statistics of the plan's soups. Rows of other sweeps in the same file are ignored.
    pub fn of(plan: &SweepPlan, table: &SweepTable) -> Self {
        let mut groups = Vec::new();
        let mut kinds_by_code = HashMap::<&str, FoundKind>::new();
        for setting in plan.settings() {
            let rows = table.rows_of(&setting.key, plan);
            if let Some(group) = Group::of(setting.size, setting.density, &rows) {
                groups.push(group);
            }
            for row in rows {
                let Some(totals) = &row.totals else { continue };
                for (code, count) in totals.kinds() {
                    let new_kind = || FoundKind { code: code.into(), count: 0, sample: row.job.clone() };
                    let kind = kinds_by_code.entry(code).or_insert_with(new_kind);
                    kind.count = kind.count.saturating_add(count);
                }
            }
        }
        let mut kinds: Vec<FoundKind> = kinds_by_code.into_values().collect();
        kinds.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        Self { groups, kinds }
    }
}

impl FoundKind {
    /// Returns a key that puts the commonest kinds first. Ties go to the shorter code, and then to the earlier one.
    fn sort_key(&self) -> (Reverse<u64>, usize, &str) {
        (Reverse(self.count), self.code.len(), &self.code)
    }
}

impl Group {
    /// Returns the statistics of `rows`, or `None` if there are no rows.
    fn of(size: Size, density: Density, rows: &[&SoupRow]) -> Option<Self> {
        let population = Mean::of(rows.iter().map(|row| row.population as f64))?;
        let settled_rows = rows.iter().filter(|row| row.settled_at.is_some());
        let settled_population = Mean::of(settled_rows.map(|row| row.population as f64));

        let mut settled: Vec<(u64, &Job)> = rows.iter().filter_map(|row| Some((row.settled_at?, &row.job))).collect();
        settled.sort_unstable_by_key(|&(generation, job)| (generation, Reverse(job.seed)));
        let generations: Vec<u64> = settled.iter().map(|&(generation, _)| generation).collect();
        Some(Self {
            size,
            density,
            soups: rows.len(),
            unsettled: rows.len() - settled.len(),
            population,
            settled_population,
            settled_at: Spread::of(&generations),
            longest: settled.last().map(|&(generation, job)| (generation, job.clone())),
        })
    }
}
