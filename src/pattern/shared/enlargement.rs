//! Finds out whether a picture draws each cell as a square of pixels, and undoes that.

use super::sink::CellSink;
use crate::life::divisors::gcd;
use crate::life::{Point, Size};

/// The smallest scale that counts as an enlargement. Real patterns often consist only of blocks of 2 by 2 cells, but
/// hardly ever only of larger blocks.
const MIN_SCALE: i64 = 4;

/// Takes a picture's live pixels in reading order, and keeps the greatest common divisor of all the columns and rows at
/// which the tone changes.
#[derive(Default)]
pub struct EnlargementSurvey {
    divisor: i64,
    /// The latest row that has a live pixel.
    y: i64,
    /// The columns at which the tone changes in row `y`.
    edges: Vec<i64>,
    /// The columns at which the tone changes in the row above `y`.
    edges_above: Vec<i64>,
    live_pixels: u64,
}

impl EnlargementSurvey {
    /// Adds up to 64 pixels of a row, with the pixel at `start` in bit 0.
    pub fn add_word(&mut self, start: Point, pixels: u64) {
        // A divisor can only shrink, so once it is below `MIN_SCALE` the picture is not an enlargement.
        if pixels == 0 || (1..MIN_SCALE).contains(&self.divisor) {
            return;
        }
        if start.y != self.y {
            self.finish_row();
            if start.y != self.y {
                // The rows in between are empty.
                self.finish_row();
                self.y = start.y;
            }
        }
        self.live_pixels += u64::from(pixels.count_ones());
        let mut changes = u128::from(pixels) ^ u128::from(pixels) << 1;
        while changes != 0 {
            let x = start.x + i64::from(changes.trailing_zeros());
            changes &= changes - 1;
            // If a run continues from the previous word, the edge that ended that word is not a real one.
            if self.edges.last() == Some(&x) {
                self.edges.pop();
            } else {
                self.edges.push(x);
            }
        }
    }

    fn finish_row(&mut self) {
        if self.edges != self.edges_above {
            for &edge in self.edges.iter().chain([&self.y]) {
                self.divisor = gcd(self.divisor, edge);
            }
        }
        self.edges_above = std::mem::take(&mut self.edges);
        self.y += 1;
    }

    /// Returns the number of pixels along one side of a cell. That is 1 unless the picture has two tones and is an
    /// exact enlargement.
    pub fn scale(mut self, size: Size) -> u32 {
        // The second call finishes the empty row below the last live one.
        self.finish_row();
        self.finish_row();
        let sides = [size.width(), size.height()].map(i64::from);
        let scale = sides.into_iter().fold(self.divisor, gcd);
        let has_two_tones = (1..size.cells()).contains(&self.live_pixels);
        if has_two_tones && scale >= MIN_SCALE { scale as u32 } else { 1 }
    }
}

/// Passes a picture's pixels on, and surveys them on the way.
pub struct SurveyingSink<'a, S> {
    pub inner: &'a mut S,
    pub survey: EnlargementSurvey,
}

impl<S: CellSink> CellSink for SurveyingSink<'_, S> {
    type Error = S::Error;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), S::Error> {
        self.survey.add_word(start, planes[0]);
        self.inner.word(start, planes)
    }
}

/// Passes on the top-left pixel of each square as one cell.
pub struct ShrinkingSink<'a, S> {
    pub inner: &'a mut S,
    pub scale: i64,
}

impl<S: CellSink> CellSink for ShrinkingSink<'_, S> {
    type Error = S::Error;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), S::Error> {
        if start.y % self.scale != 0 {
            return Ok(());
        }
        let first_bit = (-start.x).rem_euclid(self.scale);
        let mut cells = 0;
        for (cell, bit) in (first_bit..64).step_by(self.scale as usize).enumerate() {
            cells |= (planes[0] >> bit & 1) << cell;
        }
        if cells == 0 {
            return Ok(());
        }
        self.inner.word(Point { x: (start.x + first_bit) / self.scale, y: start.y / self.scale }, &[cells])
    }
}
