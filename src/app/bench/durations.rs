//! How long the measurements take. The environment variable `ASHFIELD_BENCH_TIME` multiplies all these durations by one
//! factor: a small one makes the benchmark quick, and a large one makes its figures steadier.

use std::sync::LazyLock;

const VARIABLE: &str = "ASHFIELD_BENCH_TIME";

/// The planned durations, all in seconds.
#[derive(Clone, Copy)]
pub struct Durations {
    /// Stepping is warmed up with ever longer runs, until one of them takes this long.
    pub warm_up: f64,
    /// The usual length of one sample of stepping.
    pub sample: f64,
    /// The fast engines gain from deep passes, so a sample may take up to this long in order to hold one.
    pub max_sample: f64,
    /// The start of a search is not timed. Its first soups are slower, while the common objects are learnt and a GPU's
    /// queue fills.
    pub search_warm_up: f64,
    pub search_sample: f64,
    /// The maximum time of one deep pass over a grid that the report times.
    pub report_pass: f64,
    /// The maximum time that the report's soups may take with every cell stepped.
    pub report_soup: f64,
    /// How long the world that the report draws would run with every cell stepped and nothing drawn.
    pub report_viewing: f64,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{VARIABLE} must be a number above 0, such as 0.1, and not {0:?}")]
pub struct BadTimeFactor(String);

impl Durations {
    /// Returns the durations, scaled as the environment asks. The variable is read only once.
    pub fn get() -> Result<Self, BadTimeFactor> {
        static FACTOR: LazyLock<Result<f64, BadTimeFactor>> = LazyLock::new(|| match std::env::var_os(VARIABLE) {
            Some(text) => parse_factor(&text.to_string_lossy()),
            None => Ok(1.0),
        });
        FACTOR.clone().map(Self::scaled_by)
    }

    pub fn scaled_by(factor: f64) -> Self {
        Self {
            warm_up: 0.1 * factor,
            sample: 0.25 * factor,
            max_sample: 1.0 * factor,
            search_warm_up: 0.3 * factor,
            search_sample: 1.0 * factor,
            report_pass: 1.0 * factor,
            report_soup: 15.0 * factor,
            report_viewing: 3.0 * factor,
        }
    }
}

fn parse_factor(text: &str) -> Result<f64, BadTimeFactor> {
    match text.parse::<f64>() {
        Ok(factor) if factor.is_normal() && factor > 0.0 => Ok(factor),
        _ => Err(BadTimeFactor(text.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factor_is_a_finite_number_above_zero() {
        assert_eq!(parse_factor("0.05").unwrap(), 0.05);
        assert_eq!(parse_factor("3").unwrap(), 3.0);
        for text in ["", "0", "-1", "inf", "NaN", "quick"] {
            assert!(parse_factor(text).unwrap_err().to_string().starts_with(VARIABLE), "{text}");
        }
    }
}
