//! What the rows of a sweep add up to.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::row::{Job, SoupRow};
use super::{SweepPlan, SweepTable};
use crate::life::{Density, Size};

pub struct Findings {
    /// In the order of the plan. Those without a soup are left out.
    pub groups: Vec<Group>,
    /// Commonest first.
    pub kinds: Vec<FoundKind>,
}

/// The soups of one size and density.
pub struct Group {
    pub size: Size,
    pub density: Density,
    pub soups: usize,
    pub unsettled: usize,
    /// The final population of all its soups. One that never settles can outweigh all the others.
    pub population: Mean,
    /// That of the soups that settled.
    pub settled_population: Option<Mean>,
    /// Of the soups that settled.
    pub settled_at: Option<Spread>,
    pub longest: Option<(u64, Job)>,
}

#[derive(Clone, Copy)]
pub struct Mean {
    pub value: f64,
    /// One soup has none.
    pub standard_error: Option<f64>,
}

impl Mean {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let count = values.clone().count() as f64;
        let value = values.clone().sum::<f64>() / count;
        let squares: f64 = values.map(|each| (each - value).powi(2)).sum();
        let standard_error = (count > 1.0).then(|| (squares / (count - 1.0) / count).sqrt());
        (count > 0.0).then_some(Self { value, standard_error })
    }

    /// Turns a population into a density.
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

pub struct FoundKind {
    pub code: String,
    pub count: u64,
    /// The first soup that has one.
    pub sample: Job,
}

impl Findings {
    /// Rows of other sweeps in the same file do not count.
    pub fn of(plan: &SweepPlan, table: &SweepTable) -> Self {
        let mut groups = Vec::new();
        let mut kinds = HashMap::<&str, (u64, &Job)>::new();
        for setting in plan.settings() {
            let rows = table.rows_of(&setting.key, plan);
            groups.extend(Group::of(setting.size, setting.density, &rows));
            for row in rows {
                for (code, count) in row.totals.iter().flat_map(|totals| totals.kinds()) {
                    let (total, _) = kinds.entry(code).or_insert((0, &row.job));
                    *total = total.saturating_add(count);
                }
            }
        }
        let found = |(code, (count, sample)): (&str, (u64, &Job))| FoundKind {
            code: code.into(),
            count,
            sample: sample.clone(),
        };
        let mut kinds: Vec<FoundKind> = kinds.into_iter().map(found).collect();
        kinds.sort_by(|a, b| (b.count, a.code.len(), &a.code).cmp(&(a.count, b.code.len(), &b.code)));
        Self { groups, kinds }
    }
}

impl Group {
    /// Returns `None` if there are no rows.
    fn of(size: Size, density: Density, rows: &[&SoupRow]) -> Option<Self> {
        let population = Mean::of(rows.iter().map(|row| row.population as f64))?;
        let settled_rows = rows.iter().filter(|row| row.settled_at.is_some());
        let settled_population = Mean::of(settled_rows.map(|row| row.population as f64));
        let mut settled: Vec<(u64, &Job)> = rows.iter().filter_map(|row| Some((row.settled_at?, &row.job))).collect();
        settled.sort_unstable_by_key(|&(generation, job)| (generation, Reverse(job.seed)));
        let quantile = |share: f64| {
            let place = share * (settled.len() - 1) as f64;
            let [below, above] = [place.floor(), place.ceil()].map(|place| settled[place as usize].0 as f64);
            below + place.fract() * (above - below)
        };
        let spread =
            || Spread { lower_quartile: quantile(0.25), median: quantile(0.5), upper_quartile: quantile(0.75) };
        Some(Self {
            size,
            density,
            soups: rows.len(),
            unsettled: rows.len() - settled.len(),
            population,
            settled_population,
            settled_at: (!settled.is_empty()).then(spread),
            longest: settled.last().map(|&(generation, job)| (generation, job.clone())),
        })
    }
}
