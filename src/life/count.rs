//! Parses counts as people type them: `1e6`, `1.5e3`, `1,000,000`, `1_000_000` or `2^20`.

use crate::support::wording::grouped;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CountError {
    #[error("it must be a whole number from 0 to {}, such as 5000, 1,000,000, 1e6 or 2^20", u64::MAX)]
    Invalid,
    /// A size of `4k` is 4096, so a count with a suffix could mean either.
    #[error("it could mean {} or {}; type the one that you mean", grouped(*decimal), grouped(*binary))]
    Ambiguous { decimal: u64, binary: u64 },
}

pub fn parse_count(text: &str) -> Result<u64, CountError> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.strip_prefix('+').unwrap_or(&text);
    for (suffix, power) in ['k', 'm', 'g', 't'].into_iter().zip(1..) {
        if let Some(number) = text.strip_suffix(suffix) {
            let decimal = multiply(number.trim(), 1000u128.pow(power)).ok_or(CountError::Invalid)?;
            let binary = multiply(number.trim(), 1024u128.pow(power)).ok_or(CountError::Invalid)?;
            return Err(CountError::Ambiguous { decimal: decimal.whole_part, binary: binary.whole_part });
        }
    }
    let count = if let Some((base, exponent)) = text.split_once('^') {
        parse_power(base, exponent)
    } else if let Some((number, exponent)) = text.split_once('e') {
        parse_scientific(number, exponent)
    } else {
        parse_digits(text)
    };
    count.ok_or(CountError::Invalid)
}

/// Parses the two halves of a count such as `2^20`.
fn parse_power(base: &str, exponent: &str) -> Option<u64> {
    let base = parse_digits(base)?;
    let exponent = u32::try_from(parse_digits(exponent)?).ok()?;
    base.checked_pow(exponent)
}

/// Parses the two halves of a count such as `1.5e3`. Returns `None` if the value is not a whole number.
fn parse_scientific(number: &str, exponent: &str) -> Option<u64> {
    let factor = 10u128.checked_pow(exponent.parse().ok()?)?;
    let product = multiply(number, factor)?;
    product.is_whole.then_some(product.whole_part)
}

/// Parses digits, ignoring underscores and commas. Commas are accepted only between thousands, since `1,5` is a
/// fraction in much of the world.
fn parse_digits(text: &str) -> Option<u64> {
    let groups: Vec<&str> = text.split(',').collect();
    let has_valid_commas =
        groups.len() == 1 || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let digits = text.replace([',', '_'], "");
    if !has_valid_commas || !digits.bytes().all(|symbol| symbol.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok()
}

struct Product {
    whole_part: u64,
    /// Whether the product has no fractional part.
    is_whole: bool,
}

/// Multiplies a decimal number such as `1.5` by `factor`, in exact integer arithmetic. Returns `None` if the number is
/// invalid or the product is too large.
fn multiply(number: &str, factor: u128) -> Option<Product> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let without_point: u128 = (whole.to_owned() + fraction).parse().ok()?;
    let numerator = without_point.checked_mul(factor)?;
    let denominator = 10u128.checked_pow(fraction.len() as u32)?;
    let whole_part = u64::try_from(numerator / denominator).ok()?;
    Some(Product { whole_part, is_whole: numerator.is_multiple_of(denominator) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_type_them() {
        for text in ["1000000", " +1e6 ", "1E+06", "1.0e6", "0.1e7", "1,000,000", "1_000_000", "10^6"] {
            assert_eq!(parse_count(text), Ok(1_000_000), "{text}");
        }
        assert_eq!(
            ["1.5e3", "2^20", "0", "1.8446744073709551615e19"].map(parse_count),
            [1500, 1 << 20, 0, u64::MAX].map(Ok)
        );
    }

    #[test]
    fn what_is_not_one_whole_number_is_refused() {
        for text in
            ["", "-1", "1.5", "1.000", "1,5", "1,00,000", "1.25e1", "1e-3", "2^64", "1e20", "e6", "2^", "k", "1e99"]
        {
            assert_eq!(parse_count(text), Err(CountError::Invalid), "{text}");
        }
        assert_eq!(
            parse_count("10k").unwrap_err().to_string(),
            "it could mean 10,000 or 10,240; type the one that you mean"
        );
        assert_eq!(parse_count("1M"), Err(CountError::Ambiguous { decimal: 1_000_000, binary: 1 << 20 }));
    }
}
