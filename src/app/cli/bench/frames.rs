//! The table of the times that drawing takes.

use crate::app::bench::frames::{FRAME_SAMPLES, FrameTime, RESOLUTION};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::life::Size;

pub fn table(times: &[FrameTime]) -> Table<6> {
    let milliseconds = |seconds: f64| format!("{:.2} ms", 1000.0 * seconds);
    let row = |time: &FrameTime| {
        [
            time.engine.to_string(),
            Size::of(time.width, time.height).to_string(),
            format!("{:.3}", time.zoom),
            milliseconds(time.draw_seconds),
            milliseconds(time.picture_seconds),
            time.drawn_on.clone(),
        ]
    };
    Table {
        caption: format!(
            "Drawing the activity view at {RESOLUTION}, zoomed in and with the whole grid in view. A frame that shows\n\
             a new generation takes both times. Each is the median of {FRAME_SAMPLES}."
        ),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("pixels a cell", Right),
            ("a frame", Right),
            ("a new generation", Right),
            ("drawn on", Left),
        ],
        rows: times.iter().map(row).collect(),
    }
}
