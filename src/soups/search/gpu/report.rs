//! Decodes the GPU's report on a soup. The layout is that of `records` in `shaders/search/main.wgsl`.

use super::ships::ShipKind;
use crate::census::cluster::PatchCoord;
use crate::life::summary::ACTIVITY_SPAN;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::kinds::{KindId, Kinds};
use crate::world::growth::MIN_COLLAPSE;

/// The number of kinds of object that the GPU counts by itself.
pub const COMMON_KINDS: usize = 12;

/// The unit in which the GPU writes reports. It holds a report's header, a ship, or a cluster of 16x16 cells.
pub type Record = [u32; 8];

/// The first word of a report's header has the number of records in this many low bits. The bits above them hold the
/// number of steps plus one, or 0 if the GPU gave up on the soup.
const LENGTH_BITS: u32 = 8;

/// A kind of ship, by its apgcode.
#[derive(Clone)]
pub struct ShipCode {
    pub code: String,
    /// The difference between the highest and the lowest population of the ship's phases.
    pub swing: u64,
}

/// The apgcodes of the kinds of object that reports refer to by number.
#[derive(Clone, Default)]
pub struct ReportCodes {
    /// The kinds that the GPU counts, in the order of its counts.
    pub common: Vec<String>,
    /// The kinds of ship, in the order of the shader's numbers for them.
    pub ships: Vec<ShipCode>,
}

/// The kinds in `ReportCodes`, translated to the ids of one thread's `Kinds`.
pub struct ReportKinds {
    common: Vec<KindId>,
    ships: Vec<ShipKind>,
}

impl ReportKinds {
    pub fn new(codes: &ReportCodes, kinds: &mut Kinds) -> Self {
        Self {
            common: codes.common.iter().map(|code| kinds.id(code)).collect(),
            ships: codes.ships.iter().map(|ship| ShipKind { id: kinds.id(&ship.code), swing: ship.swing }).collect(),
        }
    }
}

/// The report on one soup: a header record, and then one record for each cluster that the GPU did not know and for each
/// ship other than a glider.
#[derive(Clone, Copy)]
pub struct SoupReport<'a> {
    records: &'a [Record],
}

impl<'a> SoupReport<'a> {
    /// Returns the reports that lie one after another in `records`. It stops at one that is empty or incomplete.
    pub fn all_in(mut records: &'a [Record]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let header = records.first()?;
            let length = (header[0] % (1 << LENGTH_BITS)) as usize;
            if length == 0 {
                return None;
            }
            Some(Self { records: records.split_off(..length)? })
        })
    }

    pub fn records(self) -> &'a [Record] {
        self.records
    }

    /// Returns the ticket under which the soup was handed out to the GPU.
    pub fn ticket(self) -> u32 {
        let [_, ticket, ..] = self.records[0];
        ticket
    }

    /// Adds the soup's objects to `objects` as kinds with counts, and returns a generation by which it had settled.
    /// Returns `None` if the soup must be run again on the CPU. If it returns `None`, the soup must be run again on the
    /// CPU.
    pub fn objects(
        self,
        kinds: &ReportKinds,
        names: &mut ClusterNames,
        objects: &mut Vec<(KindId, u64)>,
    ) -> Option<u64> {
        let [steps_and_length, _ticket, counts @ ..] = self.records[0];
        let steps = (steps_and_length >> LENGTH_BITS).checked_sub(1)?;
        let counts: [u16; COMMON_KINDS] = bytemuck::cast(counts);
        objects.extend(kinds.common.iter().copied().zip(counts.map(u64::from)).filter(|&(_, count)| count > 0));
        let mut swing = 0;
        for &record in &self.records[1..] {
            // A first word of 0 marks a ship. A cluster has a live cell in its first row, so its first word is never 0.
            if let [0, ship_number, ..] = record {
                let ship = kinds.ships.get(ship_number as usize)?;
                objects.push((ship.id, 1));
                swing += ship.swing;
            } else {
                objects.extend(names.of(&cells_of(record))?.iter().map(|&kind| (kind, 1)));
            }
        }
        // If the ships' population varies by `MIN_COLLAPSE` or more, the exact path might take them for a replicator.
        if swing >= MIN_COLLAPSE {
            return None;
        }
        Some(u64::from(steps * ACTIVITY_SPAN))
    }
}

/// Returns the live cells of a cluster's record, which holds 16 rows of 16 bits.
fn cells_of(shape: Record) -> Vec<PatchCoord> {
    let rows: [u16; 16] = bytemuck::cast(shape);
    let row = |(y, bits): (u16, u16)| (0..16).filter(move |x| bits >> x & 1 != 0).map(move |x| [x, y]);
    (0..).zip(rows).filter(|&(_, bits)| bits != 0).flat_map(row).collect()
}
