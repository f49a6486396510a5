//! What the GPU says of a soup. The layout is that of `records` in `shaders/search/main.wgsl`.

use super::ships::ShipKind;
use crate::census::cluster::PatchCoord;
use crate::life::summary::ACTIVITY_SPAN;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::kinds::{KindId, Kinds};
use crate::world::growth::MIN_COLLAPSE;

/// The kinds that the GPU counts by itself.
pub const COMMON_KINDS: usize = 12;

pub type Record = [u32; 8];

/// The codes of the kinds that reports give by number.
#[derive(Clone, Default)]
pub struct ReportCodes {
    /// The kinds that the GPU counts, in the order of its counts.
    pub common: Vec<String>,
    /// The kinds of ship, each with its highest population less its lowest.
    pub ships: Vec<(String, u64)>,
}

/// The same kinds as `ReportCodes` has, by one thread's own numbers.
pub struct ReportKinds {
    common: Vec<KindId>,
    ships: Vec<ShipKind>,
}

impl ReportKinds {
    pub fn new(codes: &ReportCodes, kinds: &mut Kinds) -> Self {
        Self {
            common: codes.common.iter().map(|code| kinds.id(code)).collect(),
            ships: codes.ships.iter().map(|(code, swing)| ShipKind { id: kinds.id(code), swing: *swing }).collect(),
        }
    }
}

/// A first record, and then one for each cluster that the GPU did not know and for each ship other than a glider.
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
    /// If it returns `None`, the soup must be run again on the CPU.
    pub fn objects(
        self,
        kinds: &ReportKinds,
        names: &mut ClusterNames,
        objects: &mut Vec<(KindId, u64)>,
    ) -> Option<u64> {
        let [head, _, counts @ ..] = self.0[0];
        let steps = (head >> 8).checked_sub(1)?;
        let counts: [u16; COMMON_KINDS] = bytemuck::cast(counts);
        objects.extend(kinds.common.iter().copied().zip(counts.map(u64::from)).filter(|&(_, count)| count > 0));
        let mut swing = 0;
        for &record in &self.0[1..] {
            // A cluster has a live cell in its first row, so its first word is never 0.
            if let [0, ship_number, ..] = record {
                let ship = kinds.ships.get(ship_number as usize)?;
                objects.push((ship.id, 1));
                swing += ship.swing;
            } else {
                objects.extend(names.of(&cells_of(record))?.iter().map(|&kind| (kind, 1)));
            }
        }
        // The exact path might take ships that vary so much for a replicator.
        (swing < MIN_COLLAPSE).then_some(u64::from(steps * ACTIVITY_SPAN))
    }
}

fn cells_of(shape: Record) -> Vec<PatchCoord> {
    let rows: [u16; 16] = bytemuck::cast(shape);
    let row = |(y, bits): (u16, u16)| (0..16).filter(move |x| bits >> x & 1 != 0).map(move |x| [x, y]);
    (0..).zip(rows).filter(|&(_, bits)| bits != 0).flat_map(row).collect()
}
