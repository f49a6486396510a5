//! Counts as people type them: `1e6`, `1.5e3`, `1,000,000`, `1_000_000` or `2^20`.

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
            let readings =
                scaled(number.trim(), 1000u128.pow(power), true).zip(scaled(number.trim(), 1024u128.pow(power), true));
            return Err(
                readings.map_or(CountError::Invalid, |(decimal, binary)| CountError::Ambiguous { decimal, binary })
            );
        }
    }
    let count = match (text.split_once('^'), text.split_once('e')) {
        (Some((base, power)), _) => {
            digits(base).zip(digits(power)).and_then(|(base, power)| base.checked_pow(power.try_into().ok()?))
        }
        (_, Some((number, power))) => {
            power.parse().ok().and_then(|power| scaled(number, 10u128.checked_pow(power)?, false))
        }
        (None, None) => digits(text),
    };
    count.ok_or(CountError::Invalid)
}

/// Commas must set off thousands, since `1,5` is a fraction in much of the world.
fn digits(text: &str) -> Option<u64> {
    let groups: Vec<&str> = text.split(',').collect();
    let is_grouped =
        groups.len() == 1 || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let plain = text.replace([',', '_'], "");
    plain.parse().ok().filter(|_| is_grouped && plain.bytes().all(|symbol| symbol.is_ascii_digit()))
}

/// A decimal number times `factor`, computed exactly. Returns `None` if that is not whole, unless `rounds` is set.
fn scaled(number: &str, factor: u128, rounds: bool) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let product = (whole.to_owned() + fraction).parse::<u128>().ok()?.checked_mul(factor)?;
    let divisor = 10u128.checked_pow(fraction.len() as u32)?;
    (product / divisor).try_into().ok().filter(|_| rounds || product % divisor == 0)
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
