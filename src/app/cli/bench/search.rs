//! The table of the soup search's rates.

use crate::app::bench::search::SearchRate;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent};
use crate::support::wording::grouped;

pub fn table(rates: &[SearchRate]) -> Table<6> {
    let row = |rate: &SearchRate| {
        [
            rate.engine.to_string(),
            grouped(rate.soups_per_second.round() as u64),
            rate.handed_back.map_or("-".into(), |fraction| format!("{:.2}%", 100.0 * fraction)),
            rate.bytes_read_per_soup.map_or("-".into(), |bytes| format!("{bytes:.0}")),
            rate.lanes_used.map_or("-".into(), percent),
            rate.hardware.clone(),
        ]
    };
    Table {
        caption: "Searching Catagolue's C1 soups under Life for a second, with a full census of each.".into(),
        headings: [
            ("engine", Left),
            ("soups a second", Right),
            ("left to the CPU", Right),
            ("bytes read a soup", Right),
            ("lanes used", Right),
            ("hardware", Left),
        ],
        rows: rates.iter().map(row).collect(),
    }
}
