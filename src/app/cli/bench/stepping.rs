//! The table of each engine's rate of stepping on each grid.

use crate::app::bench::rate::SAMPLES;
use crate::app::bench::stepping::SteppingRate;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent};
use crate::life::{Edges, Rule};
use crate::support::wording::{abbreviated, grouped};

/// Words a speed-up, such as "57 times slower". A rate that is compared with itself, or with nothing, gets a dash.
fn in_words(speedup: Option<f64>) -> String {
    let Some(speedup) = speedup else { return "-".into() };
    if speedup == 1.0 {
        return "-".into();
    }
    let factor = if speedup > 1.0 { speedup } else { 1.0 / speedup };
    let direction = if speedup > 1.0 { "faster" } else { "slower" };
    let number = if factor >= 10.0 { grouped(factor.round() as u64) } else { format!("{factor:.1}") };
    if number == "1.0" { "about the same".into() } else { format!("{number} times {direction}") }
}

pub fn table(rates: &[SteppingRate], rule: &Rule, edges: Edges) -> Table<8> {
    let row = |rate: &SteppingRate| {
        [
            rate.engine.to_string(),
            rate.size().to_string(),
            abbreviated(rate.cell_updates_per_second),
            abbreviated(rate.generations_per_second),
            percent((rate.fastest - rate.slowest) / rate.cell_updates_per_second),
            in_words(rate.speedup_over_cpu),
            in_words(rate.speedup_over_reference),
            rate.hardware.clone(),
        ]
    };
    let edges = edges.name();
    Table {
        caption: format!(
            "Stepping every cell of a 50% soup, under {rule} with {edges} edges. A rate is the median of {SAMPLES} \
             samples,\nand its spread is from slowest to fastest. An engine gets a rate only if its cells are right."
        ),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("cell updates/s", Right),
            ("generations/s", Right),
            ("spread", Right),
            ("vs cpu", Right),
            ("vs reference", Right),
            ("hardware", Left),
        ],
        rows: rates.iter().map(row).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_reads_as_words() {
        let speedups = [Some(0.0176), Some(2.54), Some(123_456.0), Some(0.98), Some(1.0), None];
        let wanted = ["57 times slower", "2.5 times faster", "123,456 times faster", "about the same", "-", "-"];
        assert_eq!(speedups.map(in_words), wanted);
    }
}
