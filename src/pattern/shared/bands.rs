//! Divides a pattern into the bands of rows that a writer asks for, so that the writer never holds the whole pattern.

use crate::life::{BitGrid, Rect};
use crate::pattern::Header;

/// Cuts `bounds` into bands from the top. All but the last have a multiple of `multiple` rows.
pub fn bands(bounds: Rect, header: &Header, multiple: u32) -> impl Iterator<Item = Rect> + use<> {
    let rows = BitGrid::rows_per_band(bounds.width() as u32, header.planes()).next_multiple_of(multiple);
    let band_from = move |top: i64| Rect { top, bottom: bounds.bottom.min(top + i64::from(rows)), ..bounds };
    (bounds.top..bounds.bottom).step_by(rows as usize).map(band_from)
}
