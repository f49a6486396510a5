//! The result of a census.

use crate::census;

/// The objects of a world. Every live cell belongs to exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The commonest first.
    pub kinds: Vec<ObjectCount>,
}

/// The objects that have one apgcode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Catagolue's code, such as `xs4_33`. It starts with `xs` for a still life, `xp` for an oscillator and `xq`
    /// for a ship. Any other start marks what does not repeat, or is too large to name.
    pub apgcode: String,
    /// Such as `block`.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// Their live cells, all together.
    pub cells: u64,
    /// The x and y of the topmost ones: at least one, and at most a thousand.
    pub places: Vec<(i64, i64)>,
}

impl Census {
    /// The number of objects of all kinds.
    pub fn total(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    pub(super) fn of(census: census::Census) -> Self {
        let convert = |kind: census::ObjectKind| ObjectCount {
            name: kind.common_name(),
            count: kind.count,
            cells: kind.cells,
            places: kind.places.iter().map(|place| (place.x, place.y)).collect(),
            apgcode: kind.code,
        };
        Self { kinds: census.kinds.into_iter().map(convert).collect() }
    }
}
