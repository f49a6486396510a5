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
    /// The final population of all its soups, settled or not.
    pub mean_population: f64,
    /// One soup has none.
    pub standard_error: Option<f64>,
    /// Of the soups that settled.
    pub settled_at: Option<Spread>,
    pub longest: Option<(u64, Job)>,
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
    pub fn of(plan: &SweepPlan, table: &SweepTable<'_>) -> Self {
        let mut by_setting: HashMap<(Size, u32), Vec<&SoupRow>> = HashMap::new();
        for row in table.rows().filter(|row| plan.covers(&row.job)) {
            by_setting.entry((row.job.size, row.job.density.threshold())).or_default().push(row);
        }
        let (mut groups, mut kinds) = (Vec::new(), HashMap::<&str, (u64, &Job)>::new());
        for (size, density) in plan.settings() {
            let Some(rows) = by_setting.get(&(size, density.threshold())) else { continue };
            groups.push(Group::of(size, density, rows));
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
    fn of(size: Size, density: Density, rows: &[&SoupRow]) -> Self {
        let (count, populations) = (rows.len() as f64, || rows.iter().map(|row| row.population as f64));
        let mean_population = populations().sum::<f64>() / count;
        let squares: f64 = populations().map(|population| (population - mean_population).powi(2)).sum();
        let mut settled: Vec<(u64, &Job)> = rows.iter().filter_map(|row| Some((row.settled_at?, &row.job))).collect();
        settled.sort_by_key(|&(generation, job)| (generation, Reverse(job.seed)));
        let quantile = |share: f64| {
            let place = share * (settled.len() - 1) as f64;
            let [below, above] = [place.floor(), place.ceil()].map(|place| settled[place as usize].0 as f64);
            below + place.fract() * (above - below)
        };
        let spread =
            || Spread { lower_quartile: quantile(0.25), median: quantile(0.5), upper_quartile: quantile(0.75) };
        Self {
            size,
            density,
            soups: rows.len(),
            unsettled: rows.len() - settled.len(),
            mean_population,
            standard_error: (rows.len() > 1).then(|| (squares / (count - 1.0) / count).sqrt()),
            settled_at: (!settled.is_empty()).then(spread),
            longest: settled.last().map(|&(generation, job)| (generation, job.clone())),
        }
    }
}
