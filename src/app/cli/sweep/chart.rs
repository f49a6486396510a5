//! A sweep's findings as a plot. Its two panels show the soups' final density and their settling time against their
//! starting density, with a line for each size of grid.

use crate::app::plot::{self, Figure, Panel, Sample, Scale, Series};
use crate::life::{Edges, Size, Symmetry};
use crate::soups::sweep::{Findings, Group, Mean, Spread, SweepPlan};
use crate::support::wording::grouped;

pub fn figure(plan: &SweepPlan, findings: &Findings) -> Figure {
    let groups = &findings.groups;
    let mut sizes: Vec<Size> = groups.iter().map(|group| group.size).collect();
    // The groups are ordered by size.
    sizes.dedup();
    let soups = soups_per_point(groups);
    Figure {
        title: title(plan, &sizes),
        caption: format!(
            "Soups for each point: {soups}. Bands show the standard error of the mean, and the quartiles round the median."
        ),
        footnote: String::new(),
        panels: [outcome_panel(groups, &sizes, plan.edges), settling_panel(groups, &sizes)],
    }
}

fn title(plan: &SweepPlan, sizes: &[Size]) -> String {
    let symmetry = if plan.symmetry == Symmetry::C1 { String::new() } else { format!("{} ", plan.symmetry) };
    let sizes: Vec<String> = sizes.iter().map(ToString::to_string).collect();
    format!("{}: {symmetry}soups of {} {}", plan.rule, sizes.join(", "), plot::describe_edges(plan.edges))
}

/// Returns the number of soups in each group as text, which is a range if the groups differ.
fn soups_per_point(groups: &[Group]) -> String {
    let min = groups.iter().map(|group| group.soups).min().unwrap_or(0);
    let max = groups.iter().map(|group| group.soups).max().unwrap_or(0);
    if min == max { grouped(min) } else { format!("{} to {}", grouped(min), grouped(max)) }
}

/// Makes the panel of the settled soups' mean outcome. A size at which some soups did not settle gets a second line,
/// for the mean of all its soups.
fn outcome_panel(groups: &[Group], sizes: &[Size], edges: Edges) -> Panel {
    let mut series = Vec::new();
    for &size in sizes {
        let mut samples = Vec::new();
        for group in groups_of_size(groups, size) {
            if let Some(population) = group.settled_population {
                samples.push(outcome_sample(group, population, edges));
            }
        }
        series.push(Series { name: size.to_string(), samples });
    }
    for &size in sizes {
        if groups_of_size(groups, size).any(|group| group.unsettled > 0) {
            let samples = groups_of_size(groups, size).map(|group| outcome_sample(group, group.population, edges));
            series.push(Series { name: format!("{size} with the unsettled"), samples: samples.collect() });
        }
    }
    let y_label = if edges == Edges::Open {
        "mean final population of settled soups"
    } else {
        "mean final density of settled soups"
    };
    panel(y_label, series)
}

/// Returns the point for a group's mean population, with a band of one standard error on each side. The population is
/// turned into a density, except on the open plane.
fn outcome_sample(group: &Group, population: Mean, edges: Edges) -> Sample {
    let mean = if edges == Edges::Open { population } else { population.per_cell(group.size) };
    let error = mean.standard_error.unwrap_or(0.0);
    Sample { x: group.density.fraction(), y: mean.value, spread: Some([mean.value - error, mean.value + error]) }
}

/// Makes the panel of the median generation at which soups settle, with a band between the quartiles.
fn settling_panel(groups: &[Group], sizes: &[Size]) -> Panel {
    let mut series = Vec::new();
    for &size in sizes {
        let mut samples = Vec::new();
        for group in groups_of_size(groups, size) {
            if let Some(Spread { lower_quartile, median, upper_quartile }) = group.settled_at {
                let spread = Some([lower_quartile, upper_quartile]);
                samples.push(Sample { x: group.density.fraction(), y: median, spread });
            }
        }
        series.push(Series { name: size.to_string(), samples });
    }
    panel("median settling time (generations)", series)
}

fn groups_of_size(groups: &[Group], size: Size) -> impl Iterator<Item = &Group> {
    groups.iter().filter(move |group| group.size == size)
}

fn panel(y_label: &str, series: Vec<Series>) -> Panel {
    Panel {
        x_label: "starting density".into(),
        y_label: y_label.into(),
        x_scale: Scale::Linear,
        y_scale: Scale::Linear,
        series,
    }
}
