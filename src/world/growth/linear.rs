//! Tells whether a population has been growing along a straight line.

use super::PopulationSample;

/// The later half of the run is cut into this many spans, and the slope is measured over each.
const SPANS: usize = 4;
/// Each span's slope may differ from the mean by this fraction. Quadratic growth strays by 21% or more, and a puffer's
/// ragged trail by far less.
const TOLERANCE: f64 = 0.15;

/// Returns the cells gained per generation, if that has been much the same through the later half of the run.
pub fn linear_growth_rate(samples: &[PopulationSample]) -> Option<f64> {
    let halfway = samples.first()?.generation.midpoint(samples.last()?.generation);
    let later_half = samples.partition_point(|sample| sample.generation < halfway);
    let latest_start = samples.len().checked_sub(SPANS + 1)?;
    let recent = &samples[later_half.min(latest_start)..];

    let span_start = |span: usize| recent[span * (recent.len() - 1) / SPANS];
    let mean = span_start(0).slope_to(span_start(SPANS));
    let is_near_mean = |span: usize| (span_start(span).slope_to(span_start(span + 1)) - mean).abs() < TOLERANCE * mean;
    (0..SPANS).all(is_near_mean).then_some(mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(population: impl Fn(u64) -> u64) -> Option<f64> {
        let sample = |check| PopulationSample { generation: check * 120, population: population(check) };
        linear_growth_rate(&(0..100).map(sample).collect::<Vec<_>>())
    }

    #[test]
    fn only_steady_growth_is_called_linear() {
        assert_eq!(rate(|check| 500 + 30 * check), Some(0.25));
        assert_eq!(rate(|check| check * check), None);
        assert_eq!(rate(|check| 5000 - check), None);
        assert_eq!(rate(|_| 7), None);
    }
}
