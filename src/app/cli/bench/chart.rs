//! The chart that `bench --plot` draws: each engine's rate against the size of the grid.

use super::engines::Row;
use super::measure::SAMPLES;
use crate::app::plot::{self, Figure, Panel, Sample, Scale, Series};
use crate::engine::Engine;
use crate::life::{Edges, Rule};

pub fn figure(rows: &[Row], rule: &Rule, edges: Edges) -> Figure {
    let are_squares = rows.iter().all(|row| row.width == row.height);
    let x_label = if are_squares { "side of the grid, in cells" } else { "side of a square grid of as many cells" };
    let panel = |y_label: &str, per_cell_update: fn(&Row) -> f64| Panel {
        x_label: x_label.into(),
        y_label: y_label.into(),
        x_scale: Scale::PowersOfTwo,
        y_scale: Scale::PowersOfTen,
        series: series_by_engine(rows, per_cell_update),
    };
    let rule_name = if rule.is_life() { "Conway's Game of Life".into() } else { rule.to_string() };
    Figure {
        title: format!("{rule_name}: speed against the size of the grid"),
        caption: hardware(rows),
        footnote: format!(
            "ashfield {}, stepping every cell of a 50% soup {}. Each point is the median of {SAMPLES} samples, \
             with their range.",
            env!("CARGO_PKG_VERSION"),
            plot::describe_edges(edges)
        ),
        panels: [panel("cell updates a second", |_| 1.0), panel("generations a second", |row| 1.0 / row.cells())],
    }
}

/// Names what each engine ran on. The reference runs on the CPU, so it is named only if it comes first.
fn hardware(rows: &[Row]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for row in rows {
        let part = format!("{}: {}", row.engine, row.hardware);
        let is_implied = row.engine == Engine::Reference.to_string() && !parts.is_empty();
        if !is_implied && !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.join("; ")
}

/// `per_cell_update` converts a row's cell updates to the unit that is drawn.
fn series_by_engine(rows: &[Row], per_cell_update: fn(&Row) -> f64) -> Vec<Series> {
    let mut all_series: Vec<Series> = Vec::new();
    for row in rows {
        let factor = per_cell_update(row);
        let sample = Sample {
            x: row.cells().sqrt(),
            y: row.cell_updates_per_second * factor,
            spread: Some([row.slowest * factor, row.fastest * factor]),
        };
        match all_series.iter_mut().find(|series| series.name == row.engine) {
            Some(series) => series.samples.push(sample),
            None => all_series.push(Series { name: row.engine.clone(), samples: vec![sample] }),
        }
    }
    all_series
}
