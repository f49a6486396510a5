//! Finds the exact generation at which a world settled, from a little that was kept on the way.
//!
//! A settled world is quiet cells, which repeat every six generations, plus movers. Both can be run
//! backwards on paper. The world settled just after the last generation that differs from that.
//! It can differ only within the light cone of what was active earlier, so only patches round the
//! active areas are kept, and stepped again on the host.

use std::ops::Range;

use rayon::prelude::*;

use super::{Deferred, Orbit, Patch, Source, Space};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, BitGrid, Edges, Rect};

/// The cells that can tell what happens in a stretch of generations.
pub struct Stretch {
    pub generations: Range<u64>,
    /// Each with the part of it that stays exact to the end.
    patches: Vec<(Patch, Rect)>,
}

impl Stretch {
    /// Asks for what is needed to go from now to `end`, unless that is over `most_bytes`.
    pub fn request<S: Source>(
        space: &Space,
        source: &mut S,
        active: &[Rect],
        end: u64,
        most_bytes: u64,
    ) -> Result<Option<Deferred<Self, S::Error>>, S::Error> {
        // Activity foretells a change by some generations, and quiet phases are stepped past the end.
        let cone = (end - space.generation) as u32 + 2 * ACTIVITY_SPAN;
        let mut parts: Vec<(Rect, Rect)> =
            active.iter().map(|&area| (space.around(area, 2 * cone), space.around(area, cone))).collect();
        let bytes = |rect: Rect| rect.width().div_ceil(8) * rect.height();
        let mut needed: u64 = parts.iter().map(|&(rect, _)| bytes(rect)).sum();
        if space.edges != Edges::Open && needed >= bytes(space.extent) {
            (parts, needed) = (vec![(space.extent, space.extent)], bytes(space.extent));
        }
        if needed > most_bytes {
            return Ok(None);
        }
        let requests = parts.into_iter().map(|(rect, exact)| Ok((space.request(source, rect)?, exact)));
        let (requests, generations) = (requests.collect::<Result<Vec<_>, _>>()?, space.generation..end);
        Ok(Some(Box::new(|| {
            let patches = requests.into_iter().map(|(patch, exact)| Ok((patch()?, exact)));
            Ok(Self { generations, patches: patches.collect::<Result<_, _>>()? })
        })))
    }

    pub fn bytes(&self) -> u64 {
        self.patches.iter().map(|(patch, _)| size_of_val(patch.cells.words()) as u64).sum()
    }

    /// The last generation of the stretch at which the world had not settled, given that by its end it has.
    pub fn last_unsettled(&self, space: &Space, movers: &[Orbit]) -> Option<u64> {
        self.patches.par_iter().filter_map(|(patch, exact)| self.last_in_patch(space, patch, *exact, movers)).max()
    }

    fn last_in_patch(&self, space: &Space, first: &Patch, exact: Rect, movers: &[Orbit]) -> Option<u64> {
        let Range { start, end } = self.generations;
        let movers: Vec<&Orbit> =
            movers.iter().filter(|mover| space.overlap(first.rect, mover.swept(start, end))).collect();
        let mut quiet = (start..end).fold(first.clone(), |patch, _| patch.next(space));
        movers.iter().for_each(|mover| quiet.paint(space, mover, end, 0));
        let quiet = quiet.phases(space, ACTIVITY_SPAN);
        let (area, span) = (first.area(exact)?, u64::from(ACTIVITY_SPAN));
        let (mut actual, mut last) = (first.clone(), None);
        for generation in start..end {
            let mut expected = quiet[((span - (end - generation) % span) % span) as usize].clone();
            movers.iter().for_each(|mover| expected.paint(space, mover, generation, 1));
            if differ_within(area, &expected.cells, &actual.cells) {
                last = Some(generation);
            }
            actual = actual.next(space);
        }
        last
    }
}

fn differ_within(area: Area, a: &BitGrid, b: &BitGrid) -> bool {
    area.rows().map(|y| (a.row(y, 0), b.row(y, 0))).filter(|(a, b)| a != b).any(|(a, b)| {
        let changes = |x: u32| (BitGrid::bits_at(a, x) ^ BitGrid::bits_at(b, x)) & BitGrid::low_bits(area.right() - x);
        (area.x..area.right()).step_by(64).any(|x| changes(x) != 0)
    })
}
