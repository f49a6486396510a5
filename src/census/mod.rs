//! Separates a world into objects and names them, as Catagolue does. It knows nothing of engines.
//!
//! Nearly all of a settled world is *quiet*: it repeats every six generations. The few *movers*, ships
//! and oscillators of other periods, are found first, from the areas that show activity (`movers`,
//! `velocity`).
//! The rest is then read a patch at a time, with the movers rubbed out, and cut into clusters
//! (`cluster`). A cluster is separated and named the first time that it is seen (`separate`,
//! `apgcode`), and looked up after that (`count`). Watching every cell for the longest period would be
//! simpler, and twenty times slower.
//!
//! `course` tells whether the ships will ever hit anything, `onset` when the world settled, and
//! `sighting` what lies at one place.

mod apgcode;
mod area_search;
mod cluster;
mod count;
mod course;
mod law;
mod movers;
mod names;
mod onset;
mod orbit;
mod oversized;
mod patch;
mod separate;
mod shape;
mod sighting;
mod space;
#[cfg(test)]
mod tests;
mod traffic;
mod velocity;

use std::collections::BTreeMap;

pub use course::collision;
pub use law::{Law, UnsupportedRule};
pub use movers::{Explanation, Movers, Patience, gather};
pub use onset::Stretch;
pub use orbit::Orbit;
pub use patch::Patch;
pub use shape::Shape;
pub use sighting::Sighting;
pub use space::{Deferred, Source, Space};
pub use traffic::Traffic;

use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Point, Rect};
use count::Counter;
use oversized::Joiner;

/// The widest cluster that is separated and named. Every patch is read with about this margin.
const LARGEST_OBJECT: u32 = 240;

/// A larger patch wastes less on its margin, and a smaller one stays in the cache.
const PATCH_SIDE: u32 = 2048;

/// The objects of a world. Every live cell belongs to exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// Commonest first, then by code.
    pub kinds: Vec<Kind>,
}

/// The objects that have one code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub code: String,
    pub count: u64,
    /// Their live cells, all together.
    pub cells: u64,
    /// Where the topmost ones are, in reading order. There is at least one.
    pub places: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    StillLife,
    Oscillator,
    Ship,
    /// It is restless, too large, or held up by the world's edges.
    Unnamed,
}

impl Kind {
    const MOST_PLACES: usize = 1000;

    fn add_place(&mut self, place: Point) {
        let is_before = |known: &Point| shape::reading_order(*known) <= shape::reading_order(place);
        // Objects come roughly from the top, so nearly all are turned away here.
        if !self.places.get(Self::MOST_PLACES - 1).is_some_and(is_before) {
            self.places.insert(self.places.partition_point(is_before), place);
            self.places.truncate(Self::MOST_PLACES);
        }
    }

    pub fn common_name(&self) -> Option<&'static str> {
        names::of(&self.code)
    }

    pub fn class(&self) -> Class {
        match self.code.get(..2) {
            Some("xs") => Class::StillLife,
            Some("xp") => Class::Oscillator,
            Some("xq") => Class::Ship,
            _ => Class::Unnamed,
        }
    }
}

impl Census {
    /// Counts on all of rayon's threads. Activity that `movers` do not account for is counted as restless.
    pub fn take<S: Source>(space: &Space, source: &mut S, movers: &[Orbit]) -> Result<Self, S::Error> {
        // On the open plane a cluster's first mark may lie outside the live cells' box.
        let rim = if space.edges == Edges::Open { ACTIVITY_SPAN } else { 0 };
        let space = &Space { extent: space.extent.grown(rim.into()), ..*space };
        let mut counters: Vec<Counter> = (0..rayon::current_num_threads()).map(|_| Counter::default()).collect();
        let (mut joiner, traffic) = (Joiner::default(), Traffic::new(space, movers));
        space.in_parallel(
            source,
            (&patches(space.extent), ACTIVITY_SPAN),
            &mut counters,
            |counter, inner, mut patch| {
                traffic.erase_from(&mut patch);
                let patch = patch.into_part(space, space.with_clusters(inner, ACTIVITY_SPAN));
                (inner, counter.count_patch(space, inner, patch))
            },
            |(inner, pieces)| {
                joiner.add(space, inner, pieces);
                true
            },
        )?;
        movers.iter().for_each(|mover| counters[0].count_mover(space, mover));
        Ok(Self::of_kinds(counters.into_iter().flat_map(Counter::into_kinds).chain(joiner.into_kinds())))
    }

    fn of_kinds(parts: impl Iterator<Item = Kind>) -> Self {
        let mut merged: BTreeMap<String, Kind> = BTreeMap::new();
        for part in parts {
            let add = |kind: &mut Kind| {
                part.places.iter().for_each(|&place| kind.add_place(place));
                (kind.count, kind.cells) = (kind.count + part.count, kind.cells + part.cells);
            };
            merged.entry(part.code.clone()).and_modify(add).or_insert(part);
        }
        let mut kinds: Vec<Kind> = merged.into_values().collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.count));
        Self { kinds }
    }

    pub fn total(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }
}

fn patches(extent: Rect) -> Vec<Rect> {
    let side = i64::from(PATCH_SIDE);
    let row = |top: i64| {
        let patch =
            move |left| Rect { left, top, right: extent.right.min(left + side), bottom: extent.bottom.min(top + side) };
        (extent.left..extent.right).step_by(side as usize).map(patch)
    };
    (extent.top..extent.bottom).step_by(side as usize).flat_map(row).collect()
}
