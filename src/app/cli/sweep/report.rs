//! A sweep's findings as text and as JSON.

use std::fmt;

use crate::app::cli::object_table::{ObjectRow, ObjectTable};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::app::usage;
use crate::life::Edges;
use crate::soups::sweep::{Findings, FoundKind, Group, Job, SweepPlan};
use crate::support::wording::grouped;

/// The maximum number of kinds in the table of the commonest objects, and in the table of the rarest.
const MAX_KINDS_SHOWN: usize = 8;

/// What a sweep prints. The names of the fields here and in the rows below are the keys of its JSON.
#[derive(serde::Serialize)]
pub struct SweepReport {
    version: &'static str,
    rule: String,
    edges: &'static str,
    symmetry: String,
    groups: Vec<GroupRow>,
    /// The kinds of objects that were found, commonest first, or `None` if the sweep took no census.
    kinds: Option<Vec<KindRow>>,
}

/// The results of the soups of one size and density.
///
/// The fields with `settled` in their names cover only the soups that settled, and those with `final` cover all soups.
/// Each `_error` is the standard error of the mean before it. The `longest_` fields describe the soup that took longest
/// to settle.
#[derive(serde::Serialize)]
struct GroupRow {
    size: String,
    width: u32,
    height: u32,
    density: f64,
    soups: usize,
    unsettled: usize,
    mean_settled_density: Option<f64>,
    settled_density_error: Option<f64>,
    mean_settled_population: Option<f64>,
    settled_population_error: Option<f64>,
    mean_final_density: f64,
    final_density_error: Option<f64>,
    mean_final_population: f64,
    final_population_error: Option<f64>,
    median_settled_at: Option<f64>,
    longest_settled_at: Option<u64>,
    longest_seed: Option<String>,
    longest_command: Option<String>,
}

#[derive(serde::Serialize)]
struct KindRow {
    #[serde(flatten)]
    object: ObjectRow,
    /// The command that shows a soup which leaves an object of this kind.
    command: Option<String>,
}

/// Returns the command that opens a soup in a window.
fn view_command(job: &Job) -> Option<String> {
    usage::command(&job.world(), "view", &[])
}

impl GroupRow {
    fn new(group: &Group) -> Self {
        let settled_density = group.settled_population.map(|mean| mean.per_cell(group.size));
        let final_density = group.population.per_cell(group.size);
        let longest = group.longest.as_ref();
        Self {
            size: group.size.to_string(),
            width: group.size.width(),
            height: group.size.height(),
            density: group.density.fraction(),
            soups: group.soups,
            unsettled: group.unsettled,
            mean_settled_density: settled_density.map(|mean| mean.value),
            settled_density_error: settled_density.and_then(|mean| mean.standard_error),
            mean_settled_population: group.settled_population.map(|mean| mean.value),
            settled_population_error: group.settled_population.and_then(|mean| mean.standard_error),
            mean_final_density: final_density.value,
            final_density_error: final_density.standard_error,
            mean_final_population: group.population.value,
            final_population_error: group.population.standard_error,
            median_settled_at: group.settled_at.map(|spread| spread.median),
            longest_settled_at: longest.map(|&(generation, _)| generation),
            longest_seed: longest.map(|(_, job)| job.seed.to_string()),
            longest_command: longest.and_then(|(_, job)| view_command(job)),
        }
    }

    /// Returns the group's cells in the text table, where `means` is the text of its mean outcome.
    fn table_cells(&self, means: String) -> [String; 7] {
        let mut soups = grouped(self.soups);
        if self.unsettled > 0 {
            soups += &format!(" ({} unsettled)", grouped(self.unsettled));
        }
        [
            self.size.clone(),
            self.density.to_string(),
            soups,
            means,
            self.median_settled_at.map_or("-".into(), |median| grouped(median.round() as u64)),
            self.longest_settled_at.map_or("-".into(), grouped),
            self.longest_command.clone().unwrap_or_default(),
        ]
    }

    fn population_text(&self) -> String {
        const DECIMALS: usize = 1;
        self.means_text(
            self.mean_settled_population,
            self.settled_population_error,
            self.mean_final_population,
            DECIMALS,
        )
    }

    fn density_text(&self) -> String {
        const DECIMALS: usize = 5;
        self.means_text(self.mean_settled_density, self.settled_density_error, self.mean_final_density, DECIMALS)
    }

    /// Formats the settled soups' mean and its standard error, and then the mean of all soups if some did not settle.
    fn means_text(&self, settled_mean: Option<f64>, error: Option<f64>, mean_of_all: f64, decimals: usize) -> String {
        let mut text = match settled_mean {
            Some(mean) => format!("{mean:.decimals$}"),
            None => "-".into(),
        };
        if let Some(error) = error {
            text += &format!(" ± {error:.decimals$}");
        }
        if self.unsettled > 0 {
            text += &format!(" (all: {mean_of_all:.decimals$})");
        }
        text
    }
}

fn kind_rows(kinds: &[FoundKind]) -> Vec<KindRow> {
    let all_objects: f64 = kinds.iter().map(|kind| kind.count as f64).sum();
    let to_row = |kind: &FoundKind| KindRow {
        object: ObjectRow::new(&kind.code, kind.count, all_objects),
        command: view_command(&kind.sample),
    };
    kinds.iter().map(to_row).collect()
}

impl SweepReport {
    pub fn new(plan: &SweepPlan, findings: &Findings) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            rule: plan.rule.to_string(),
            edges: plan.edges.name(),
            symmetry: plan.symmetry.to_string(),
            groups: findings.groups.iter().map(GroupRow::new).collect(),
            kinds: if plan.with_census { Some(kind_rows(&findings.kinds)) } else { None },
        }
    }

    fn group_table(&self) -> Table<7> {
        // The open plane has no area to divide by, so there the outcome is a population instead of a density.
        let is_open = self.edges == Edges::Open.name();
        let outcome = if is_open { "final population" } else { "final density" };
        let mut rows = Vec::new();
        for group in &self.groups {
            let means = if is_open { group.population_text() } else { group.density_text() };
            rows.push(group.table_cells(means));
        }
        Table {
            caption: format!(
                "The settled soups' mean {outcome} with its standard error, and the generation at which they settle."
            ),
            headings: [
                ("size", Left),
                ("density", Left),
                ("soups", Right),
                (outcome, Right),
                ("median", Right),
                ("longest", Right),
                ("the longest soup", Left),
            ],
            rows,
        }
    }
}

impl fmt::Display for SweepReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.group_table())?;
        let kinds = self.kinds.as_deref().unwrap_or_default();
        // If there are few kinds, they are divided evenly between the two tables.
        let (common, others) = kinds.split_at(MAX_KINDS_SHOWN.min(kinds.len().div_ceil(2)));
        if !common.is_empty() {
            let mut table = ObjectTable::new();
            for kind in common {
                table.add(&kind.object, None, None);
            }
            write!(out, "\n\nThe commonest objects.\n\n{table}")?;
        }
        if !others.is_empty() {
            let mut table = ObjectTable::with_examples("a soup that has one");
            for kind in others.iter().rev().take(MAX_KINDS_SHOWN) {
                table.add(&kind.object, kind.command.as_deref(), None);
            }
            write!(out, "\n\nThe rarest objects.\n\n{table}")?;
        }
        Ok(())
    }
}
