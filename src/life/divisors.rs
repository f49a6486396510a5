//! Common divisors and multiples, for periods, velocities and the scale of a picture.

/// Returns the greatest common divisor, which is never negative.
pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// Returns the least common multiple.
pub fn lcm(a: i64, b: i64) -> i64 {
    a / gcd(a, b) * b
}

/// Returns the prime factors of a number in ascending order, each as often as it divides the number.
pub fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut factor = 2;
    while factor * factor <= number {
        if number.is_multiple_of(factor) {
            factors.push(factor);
            number /= factor;
        } else {
            factor += 1;
        }
    }
    if number > 1 {
        factors.push(number);
    }
    factors
}
