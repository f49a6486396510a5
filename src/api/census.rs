//! The result of a census.

use crate::census;

/// The objects of a world. Every live cell belongs to exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The kinds of object, commonest first.
    pub kinds: Vec<ObjectCount>,
}

/// The objects that have one apgcode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Catagolue's code, such as `xs4_33`. It starts with `xs` for a still life, `xp` for an oscillator and `xq`
    /// for a ship. Any other prefix marks an object that does not repeat, or is too large to name.
    pub apgcode: String,
    /// The common name, such as `block`, if the object has one.
    pub name: Option<&'static str>,
    /// The number of objects of this kind.
    pub count: u64,
    /// The number of live cells in all the objects of this kind together.
    pub cells: u64,
    /// The x and y of the topmost objects of this kind. At least one is listed, and at most a thousand.
    pub places: Vec<(i64, i64)>,
}

impl Census {
    /// Returns the number of objects of all kinds.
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
