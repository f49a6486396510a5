//! Formats numbers and errors for people to read.

use std::error::Error;
use std::fmt::Display;

/// Returns an error, its source, that one's source, and so on.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// Formats an error and its causes on one line.
pub fn with_causes(error: &(dyn Error + 'static)) -> String {
    let mut message = error.to_string();
    for cause in causes(error).skip(1).map(ToString::to_string) {
        // An error that quotes its source would otherwise say it twice.
        if !message.contains(&cause) {
            message += &format!(": {cause}");
        }
    }
    message
}

/// Formats a whole number with commas between its thousands: `1,103`. The `Ord` bound keeps floats out.
pub fn grouped(number: impl Display + Ord) -> String {
    let plain = number.to_string();
    let digits = plain.strip_prefix('-').unwrap_or(&plain);
    let mut text = String::new();
    if plain.starts_with('-') {
        text.push('-');
    }
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Formats a number as `grouped` does. A number of more than 18 digits is too long for a narrow column, and gets ten
/// significant figures and an exponent instead.
#[cfg(feature = "app")]
pub fn shortened(number: u128) -> String {
    if number < 10u128.pow(18) { grouped(number) } else { format!("{number:.9e}") }
}

/// Formats a number to three significant figures, with a metric prefix: `37.3 T`. A number that is too large for the
/// common prefixes gets an exponent instead.
#[cfg(feature = "app")]
pub fn abbreviated(number: f64) -> String {
    // Each threshold is the value from which a number rounds up to the next power of ten.
    if number >= 999.5e18 {
        return format!("{number:.2e}");
    }
    let mut scaled = number;
    let mut prefix = "";
    for larger in [" k", " M", " G", " T", " P", " E"] {
        if scaled >= 999.5 {
            scaled /= 1000.0;
            prefix = larger;
        }
    }
    let decimals = if scaled < 9.995 {
        2
    } else if scaled < 99.95 {
        1
    } else {
        0
    };
    format!("{scaled:.decimals$}{prefix}")
}

/// Formats a rounded number, with a word for its millions or billions: `1.3 million`.
pub fn in_words(number: f64) -> String {
    for (unit, word) in [(1e9, "billion"), (1e6, "million")] {
        if number >= unit {
            // A number that rounds to less than ten of the unit gets one decimal.
            let decimals = if number < 9.95 * unit { 1 } else { 0 };
            return format!("{:.decimals$} {word}", number / unit);
        }
    }
    grouped(number.round() as u64)
}

/// Formats a number as `shortened` does, with its noun in the singular or the plural: `1 cell`, `1,103 cells`.
#[cfg(feature = "app")]
pub fn counted(number: impl Into<u128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", shortened(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviates_to_three_figures() {
        assert_eq!([37.26e12, 999_700.0, 120.4, 0.0].map(abbreviated), ["37.3 T", "1.00 M", "120", "0.00"]);
    }

    #[test]
    fn groups_thousands() {
        assert_eq!(grouped(0), "0");
        assert_eq!(grouped(-999), "-999");
        assert_eq!(grouped(1103), "1,103");
        assert_eq!(grouped(u64::MAX), "18,446,744,073,709,551,615");
    }
}
