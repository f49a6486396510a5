//! The chart that `bench --plot` draws: each engine's rate against the size of the grid.

use crate::api::Engine;
use crate::app::bench::rate::SAMPLES;
use crate::app::bench::stepping::SteppingRate;
use crate::app::plot::{self, Figure, Panel, Sample, Scale, Series};
use crate::life::{Edges, Rule};

/// The unit in which a panel shows the rates.
#[derive(Clone, Copy)]
enum Unit {
    CellUpdates,
    Generations,
}

pub fn figure(rates: &[SteppingRate], rule: &Rule, edges: Edges) -> Figure {
    let are_squares = rates.iter().all(|rate| rate.size().width() == rate.size().height());
    let x_label = if are_squares { "side of the grid, in cells" } else { "side of a square grid of as many cells" };
    let panel = |y_label: &str, unit: Unit| Panel {
        x_label: x_label.into(),
        y_label: y_label.into(),
        x_scale: Scale::PowersOfTwo,
        y_scale: Scale::PowersOfTen,
        series: series_by_engine(rates, unit),
    };
    let rule_name = if rule.is_life() { "Conway's Game of Life".into() } else { rule.to_string() };
    Figure {
        title: format!("{rule_name}: speed against the size of the grid"),
        caption: hardware(rates),
        footnote: format!(
            "ashfield {}, stepping every cell of a 50% soup {}. Each point is the median of {SAMPLES} samples, \
             with their range.",
            env!("CARGO_PKG_VERSION"),
            plot::describe_edges(edges)
        ),
        panels: [panel("cell updates a second", Unit::CellUpdates), panel("generations a second", Unit::Generations)],
    }
}

/// Names what each engine ran on. The reference runs on the CPU, so it is named only if it comes first.
fn hardware(rates: &[SteppingRate]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for rate in rates {
        let part = format!("{}: {}", rate.engine, rate.hardware);
        let is_implied = rate.engine == Engine::Reference && !parts.is_empty();
        if !is_implied && !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.join("; ")
}

fn series_by_engine(rates: &[SteppingRate], unit: Unit) -> Vec<Series> {
    let mut all_series: Vec<Series> = Vec::new();
    for rate in rates {
        let cells = rate.size().cells() as f64;
        let units_per_cell_update = match unit {
            Unit::CellUpdates => 1.0,
            Unit::Generations => 1.0 / cells,
        };
        let sample = Sample {
            x: cells.sqrt(),
            y: rate.cell_updates_per_second * units_per_cell_update,
            spread: Some([rate.slowest * units_per_cell_update, rate.fastest * units_per_cell_update]),
        };
        let name = rate.engine.to_string();
        match all_series.iter_mut().find(|series| series.name == name) {
            Some(series) => series.samples.push(sample),
            None => all_series.push(Series { name, samples: vec![sample] }),
        }
    }
    all_series
}
