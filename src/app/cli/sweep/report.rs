//! A sweep's findings as text, as JSON and as a plot.

use std::fmt;

use crate::app::cli::object_table::{ObjectRow, ObjectTable};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::app::plot::{Figure, Panel, Sample, Scale, Series};
use crate::app::usage;
use crate::life::{Edges, Symmetry};
use crate::soups::sweep::{Findings, FoundKind, Group, Job, Mean, Spread, SweepPlan};
use crate::support::wording::grouped;

/// So many of the commonest kinds are shown, and as many of the rarest.
const KINDS_SHOWN: usize = 8;

#[derive(serde::Serialize)]
pub struct SweepReport {
    version: &'static str,
    rule: String,
    edges: &'static str,
    symmetry: String,
    groups: Vec<GroupRow>,
    /// Only with a census.
    kinds: Option<Vec<KindRow>>,
}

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
    command: Option<String>,
}

fn command(subcommand: &str, job: &Job) -> Option<String> {
    usage::command(&job.world(), subcommand, &[])
}

impl SweepReport {
    pub fn new(plan: &SweepPlan, Findings { groups, kinds }: &Findings) -> Self {
        let group_row = |group: &Group| GroupRow {
            size: group.size.to_string(),
            width: group.size.width(),
            height: group.size.height(),
            density: group.density.fraction(),
            soups: group.soups,
            unsettled: group.unsettled,
            mean_settled_density: group.settled_population.map(|mean| mean.per_cell(group.size).value),
            settled_density_error: group.settled_population.and_then(|mean| mean.per_cell(group.size).standard_error),
            mean_settled_population: group.settled_population.map(|mean| mean.value),
            settled_population_error: group.settled_population.and_then(|mean| mean.standard_error),
            mean_final_density: group.population.per_cell(group.size).value,
            final_density_error: group.population.per_cell(group.size).standard_error,
            mean_final_population: group.population.value,
            final_population_error: group.population.standard_error,
            median_settled_at: group.settled_at.map(|spread| spread.median),
            longest_settled_at: group.longest.as_ref().map(|&(generation, _)| generation),
            longest_seed: group.longest.as_ref().map(|(_, job)| job.seed.to_string()),
            longest_command: group.longest.as_ref().and_then(|(_, job)| command("view", job)),
        };
        let total: f64 = kinds.iter().map(|kind| kind.count as f64).sum();
        let kind_row = |FoundKind { code, count, sample }: &FoundKind| KindRow {
            object: ObjectRow::new(code, *count, total),
            command: command("view", sample),
        };
        Self {
            version: env!("CARGO_PKG_VERSION"),
            rule: plan.rule.to_string(),
            edges: plan.edges.name(),
            symmetry: plan.symmetry.to_string(),
            groups: groups.iter().map(group_row).collect(),
            kinds: plan.with_census.then(|| kinds.iter().map(kind_row).collect()),
        }
    }

    fn group_table(&self) -> Table<7> {
        let is_open = self.edges == Edges::Open.name();
        let row = |group: &GroupRow| {
            let (settled_mean, error, mean_of_all, decimals) = if is_open {
                (group.mean_settled_population, group.settled_population_error, group.mean_final_population, 1)
            } else {
                (group.mean_settled_density, group.settled_density_error, group.mean_final_density, 5)
            };
            let mut means = settled_mean.map_or("-".into(), |mean| format!("{mean:.decimals$}"));
            means.extend(error.map(|error| format!(" ± {error:.decimals$}")));
            if group.unsettled > 0 {
                means += &format!(" (all: {mean_of_all:.decimals$})");
            }
            let unsettled = (group.unsettled > 0).then(|| format!(" ({} unsettled)", grouped(group.unsettled)));
            [
                group.size.clone(),
                group.density.to_string(),
                grouped(group.soups) + &unsettled.unwrap_or_default(),
                means,
                group.median_settled_at.map_or("-".into(), |median| grouped(median.round() as u64)),
                group.longest_settled_at.map_or("-".into(), grouped),
                group.longest_command.clone().unwrap_or_default(),
            ]
        };
        let outcome = if is_open { "final population" } else { "final density" };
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
            rows: self.groups.iter().map(row).collect(),
        }
    }
}

impl fmt::Display for SweepReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.group_table())?;
        let kinds = self.kinds.as_deref().unwrap_or_default();
        let (common, others) = kinds.split_at(KINDS_SHOWN.min(kinds.len().div_ceil(2)));
        if !common.is_empty() {
            let mut table = ObjectTable::new();
            for kind in common {
                table.add(&kind.object, None, None);
            }
            write!(out, "\n\nThe commonest objects.\n\n{table}")?;
        }
        if !others.is_empty() {
            let mut table = ObjectTable::with_examples("a soup that has one");
            for kind in others.iter().rev().take(KINDS_SHOWN) {
                table.add(&kind.object, kind.command.as_deref(), None);
            }
            write!(out, "\n\nThe rarest objects.\n\n{table}")?;
        }
        Ok(())
    }
}

pub fn figure(plan: &SweepPlan, findings: &Findings) -> Figure {
    let is_open = plan.edges == Edges::Open;
    let mut sizes: Vec<_> = findings.groups.iter().map(|group| group.size).collect();
    sizes.dedup();
    let series_by_size = |suffix: &str, sample: &dyn Fn(&Group) -> Option<[f64; 3]>| -> Vec<Series> {
        let series = sizes.iter().map(|&size| {
            let groups = findings.groups.iter().filter(|group| group.size == size);
            let at = |group: &Group| {
                sample(group).map(|[low, y, high]| Sample { x: group.density.fraction(), y, spread: Some([low, high]) })
            };
            Series { name: format!("{size}{suffix}"), samples: groups.filter_map(at).collect() }
        });
        series.collect()
    };
    let panel = |y_label: &str, series: Vec<Series>| Panel {
        x_label: "starting density".into(),
        y_label: y_label.into(),
        x_scale: Scale::Linear,
        y_scale: Scale::Linear,
        series,
    };
    let band = |group: &Group, population: Mean| {
        let Mean { value, standard_error } = if is_open { population } else { population.per_cell(group.size) };
        let error = standard_error.unwrap_or(0.0);
        [value - error, value, value + error]
    };
    let has_unsettled = |size| findings.groups.iter().any(|group| group.size == size && group.unsettled > 0);
    let mut outcomes = series_by_size("", &|group| group.settled_population.map(|mean| band(group, mean)));
    let of_all = series_by_size(" with the unsettled", &|group| {
        has_unsettled(group.size).then(|| band(group, group.population))
    });
    outcomes.extend(of_all.into_iter().filter(|series| !series.samples.is_empty()));
    let settling = |group: &Group| {
        group
            .settled_at
            .map(|Spread { lower_quartile, median, upper_quartile }| [lower_quartile, median, upper_quartile])
    };
    let symmetry = if plan.symmetry == Symmetry::C1 { String::new() } else { format!("{} ", plan.symmetry) };
    let sizes_text = sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let soups = findings.groups.iter().map(|group| group.soups);
    let soups = match (soups.clone().min().unwrap_or(0), soups.max().unwrap_or(0)) {
        (least, most) if least == most => grouped(least),
        (least, most) => format!("{} to {}", grouped(least), grouped(most)),
    };
    Figure {
        title: format!(
            "{}: {symmetry}soups of {sizes_text} {}",
            plan.rule,
            crate::app::plot::describe_edges(plan.edges)
        ),
        caption: format!(
            "Soups for each point: {soups}. Bands show the standard error of the mean, and the quartiles round the median."
        ),
        footnote: String::new(),
        panels: [
            panel(
                if is_open { "mean final population of settled soups" } else { "mean final density of settled soups" },
                outcomes,
            ),
            panel("median settling time (generations)", series_by_size("", &settling)),
        ],
    }
}
