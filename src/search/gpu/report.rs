//! What the GPU says of a soup. The layout is that of `records` in `shaders/search/main.wgsl`.

use crate::census::cluster::PatchCoord;
use crate::life::summary::ACTIVITY_SPAN;
use crate::search::clusters::ClusterNames;
use crate::search::kinds::KindId;

/// The kinds that the GPU counts by itself.
pub const COMMON_KINDS: usize = 12;

pub type Record = [u32; 8];

/// A first record, and then the shape of each cluster that the GPU did not know.
#[derive(Clone, Copy)]
pub struct SoupReport<'a>(&'a [Record]);

impl<'a> SoupReport<'a> {
    /// The reports that lie one after another in `records`.
    pub fn all_in(mut records: &'a [Record]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let length = records.first()?[0] as usize & 0xff;
            records.split_off(..length).filter(|_| length > 0).map(Self)
        })
    }

    pub fn records(self) -> &'a [Record] {
        self.0
    }

    pub fn ticket(self) -> u32 {
        self.0[0][1]
    }

    /// Adds the soup's objects to `objects`, each kind with a count, and returns a generation by which it had settled.
    /// If it returns `None`, the soup must be run again on the CPU. `common` are the kinds that the GPU counts.
    pub fn objects(self, common: &[KindId], names: &mut ClusterNames, objects: &mut Vec<(KindId, u64)>) -> Option<u64> {
        let [head, _, counts @ ..] = self.0[0];
        let steps = (head >> 8).checked_sub(1)?;
        let counts: [u16; COMMON_KINDS] = bytemuck::cast(counts);
        objects.extend(common.iter().copied().zip(counts.map(u64::from)).filter(|&(_, count)| count > 0));
        for &shape in &self.0[1..] {
            let rows: [u16; 16] = bytemuck::cast(shape);
            let row = |(y, bits): (u16, u16)| (0..16).filter(move |x| bits >> x & 1 != 0).map(move |x| [x, y]);
            let cells: Vec<PatchCoord> = (0..).zip(rows).filter(|&(_, bits)| bits != 0).flat_map(row).collect();
            objects.extend(names.of(&cells)?.iter().map(|&kind| (kind, 1)));
        }
        Some(u64::from(steps * ACTIVITY_SPAN))
    }
}
