//! One axis of a chart: where its values lie, and where its ticks are and what they say.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::support::wording::{abbreviated, grouped};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Linear,
    /// Logarithmic, with ticks at powers of two. This suits the sides of grids.
    PowersOfTwo,
    /// Logarithmic, with ticks at powers of ten that have metric prefixes.
    PowersOfTen,
}

impl Scale {
    /// Returns where a value lies along an axis. On a logarithmic scale, that is the value's exponent.
    pub fn position(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::PowersOfTwo => value.log2(),
            Self::PowersOfTen => value.log10(),
        }
    }

    /// Returns the text of the tick at a position.
    pub fn label(self, position: f64) -> String {
        match self {
            Self::Linear => without_noise(position),
            Self::PowersOfTwo => without_noise(position.exp2()),
            Self::PowersOfTen if position < 0.0 => without_noise(10f64.powf(position)),
            Self::PowersOfTen => abbreviated(10f64.powf(position)).replace(".00", "").replace(".0", ""),
        }
    }
}

/// Formats a number, rounded so that floating-point errors do not show.
fn without_noise(value: f64) -> String {
    let needs_exponent = value.abs() >= 1e7 || (value != 0.0 && value.abs() < 1e-4);
    if needs_exponent {
        // Rounding to nine significant digits and formatting again leaves no trailing zeros.
        let rounded: f64 = format!("{value:.8e}").parse().unwrap_or(value);
        format!("{rounded:e}")
    } else if value.fract() == 0.0 {
        grouped(value as i64)
    } else {
        ((value * 1e9).round() / 1e9).to_string()
    }
}

/// An axis that plotters can draw. Its coordinates are positions (see `Scale::position`), not the values themselves.
pub struct Axis {
    scale: Scale,
    positions: RangedCoordf64,
}

impl Axis {
    pub fn new(scale: Scale, positions: Range<f64>) -> Self {
        Self { scale, positions: positions.into() }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, pixels: (i32, i32)) -> i32 {
        self.positions.map(position, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if self.scale == Scale::Linear || hint.max_num_points() == 0 {
            return self.positions.key_points(hint);
        }
        // A logarithmic axis has its ticks at whole exponents, thinned out evenly if there are too many.
        let Range { start, end } = self.range();
        let exponents: Vec<f64> = (start.ceil() as i32..=end.floor() as i32).map(f64::from).collect();
        let stride = exponents.len().div_ceil(hint.max_num_points()).max(1);
        exponents.into_iter().step_by(stride).collect()
    }

    fn range(&self) -> Range<f64> {
        self.positions.range()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithmic_axes_have_ticks_at_whole_powers() {
        let labels = |scale: Scale, values: Range<f64>| -> Vec<String> {
            let axis = Axis::new(scale, scale.position(values.start)..scale.position(values.end));
            axis.key_points(4usize).into_iter().map(|position| scale.label(position)).collect()
        };
        assert_eq!(labels(Scale::PowersOfTwo, 1000.0..70_000.0), ["1,024", "4,096", "16,384", "65,536"]);
        assert_eq!(labels(Scale::PowersOfTen, 5e7..2e11), ["100 M", "1 G", "10 G", "100 G"]);
        assert_eq!(labels(Scale::PowersOfTen, 0.05..20.0), ["0.1", "1", "10"]);
    }
}
