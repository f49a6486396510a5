//! How far a pattern moves in its period, and the usual words for that.

use crate::life::Point;
use crate::life::divisors::gcd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Velocity {
    /// The cells moved in one period.
    pub shift: Point,
    pub period: u64,
}

impl Velocity {
    pub fn moves(self) -> bool {
        self.shift != Point::default()
    }

    /// Returns the same motion over a shorter period, or `None` if that would be no whole number of cells. The period
    /// must be a multiple of `divisor`.
    pub fn with_period_divided_by(self, divisor: u64) -> Option<Self> {
        let Point { x, y } = self.shift;
        let parts = divisor as i64;
        let shorter = Self { shift: Point { x: x / parts, y: y / parts }, period: self.period / divisor };
        (x % parts == 0 && y % parts == 0).then_some(shorter)
    }

    /// Returns the distances along the two axes, the longer one first.
    fn distances(self) -> (i64, i64) {
        let Point { x, y } = self.shift;
        (x.abs().max(y.abs()), x.abs().min(y.abs()))
    }

    /// Returns `orthogonal`, `diagonal` or `oblique`, or `None` for what does not move.
    pub fn direction(self) -> Option<&'static str> {
        match self.distances() {
            (0, _) => None,
            (_, 0) => Some("orthogonal"),
            (longer, shorter) if longer == shorter => Some("diagonal"),
            _ => Some("oblique"),
        }
    }

    /// Returns the speed in lowest terms, such as `c/4` or `2c/5`, or `None` for what does not move. An oblique speed
    /// gives both distances, such as `(2,1)c/6`.
    pub fn speed(self) -> Option<String> {
        let (longer, shorter) = self.distances();
        let divisor = gcd(gcd(longer, shorter), self.period as i64);
        let period = self.period as i64 / divisor;
        let cells = match (longer / divisor, shorter / divisor) {
            (0, _) => return None,
            (longer, shorter) if shorter != 0 && shorter != longer => format!("({longer},{shorter})"),
            (1, _) => String::new(),
            (longer, _) => longer.to_string(),
        };
        Some(if period == 1 { format!("{cells}c") } else { format!("{cells}c/{period}") })
    }

    /// Returns the speed and the heading, such as `c/4 to the south-east`, or `None` for what does not move. North is up.
    #[cfg(feature = "app")]
    pub fn in_words(self) -> Option<String> {
        let Point { x, y } = self.shift;
        let vertical = if y < 0 { "north" } else { "south" };
        let horizontal = if x < 0 { "west" } else { "east" };
        let heading = if x == 0 {
            vertical.into()
        } else if y == 0 {
            horizontal.into()
        } else {
            format!("{vertical}-{horizontal}")
        };
        Some(format!("{} to the {heading}", self.speed()?))
    }
}
