//! Common divisors and multiples, for periods, velocities and the scale of a picture.

/// Returns the greatest common divisor, which is never negative.
pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// Returns the least common multiple.
pub fn lcm(a: i64, b: i64) -> i64 {
    a / gcd(a, b) * b
}
