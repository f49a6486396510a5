//! Numbers and errors as people read them.

use std::error::Error;

/// An error, its source, that one's source, and so on.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// An error and its causes, on one line.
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

/// A whole number with commas between its thousands: `1,103`.
pub fn grouped(number: impl Into<i128>) -> String {
    let number: i128 = number.into();
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A number to three figures, with a metric prefix: `37.3 T`.
pub fn abbreviated(number: f64) -> String {
    let (mut scaled, mut prefix) = (number, "");
    for larger in [" k", " M", " G", " T", " P", " E"] {
        if scaled >= 999.5 {
            (scaled, prefix) = (scaled / 1000.0, larger);
        }
    }
    let decimals = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
    format!("{scaled:.decimals$}{prefix}")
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
