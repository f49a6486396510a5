//! Adds up the tiles of a soup, once they are proved.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::{Ash, Ledger};
use super::tiling::Goal;
use super::{TileError, proof};
use crate::census::{self, Census, ObjectKind};
use crate::life::tally::Digest;

/// What is known of the whole soup.
#[derive(Debug, PartialEq, Eq)]
pub struct Totals {
    /// The generation that the population, the digest and the objects' cells describe.
    pub generation: u64,
    pub population: u64,
    pub digest: Digest,
    /// The generation at which the soup settled, and its census, if that was the goal.
    pub settled_at: Option<u64>,
    pub census: Option<Census>,
}

impl Totals {
    /// Returns `None` unless every tile is finished and agrees with all its neighbours.
    pub fn of(ledger: &Ledger) -> Result<Option<Self>, TileError> {
        if !proof::is_proved(ledger) {
            return Ok(None);
        }
        let results = || ledger.entries().filter_map(|entry| entry.result.as_deref());
        let population = results().map(|result| result.population).sum();
        let digest = results().map(|result| result.digest).fold(Digest::default(), Digest::merged);
        if let Goal::Generation(generation) = ledger.tiling.goal {
            return Ok(Some(Self { generation, population, digest, settled_at: None, census: None }));
        }

        let ashes: Vec<&Ash> = results().filter_map(|result| result.ash.as_ref()).collect();
        let settled_at = ashes.iter().map(|ash| ash.settled_at).max().unwrap_or(0);
        let periods: BTreeSet<u64> = ashes.iter().flat_map(|ash| &ash.periods).copied().collect();
        let generation = first_common_multiple(&periods, settled_at).ok_or(TileError::NoCommonPeriod)?;
        let census = add_objects(ledger, &ashes, settled_at).ok_or(TileError::Contradiction)?;
        // Every live cell belongs to exactly one object, so this finds one that was missed or counted twice.
        if census.kinds.iter().map(|kind| u128::from(kind.cells)).sum::<u128>() != u128::from(population) {
            return Err(TileError::Contradiction);
        }
        Ok(Some(Self { generation, population, digest, settled_at: Some(settled_at), census: Some(census) }))
    }
}

/// Returns the first multiple of all the periods that is at least `min`, or `None` if that overflows.
fn first_common_multiple(periods: &BTreeSet<u64>, min: u64) -> Option<u64> {
    let mut common = 1u64;
    for &period in periods {
        let factor = (1..=period).find(|factor| (common % period * factor).is_multiple_of(period))?;
        common = common.checked_mul(factor)?;
    }
    min.checked_next_multiple_of(common)
}

/// Returns the census of all tiles, with the topmost place of each kind. Returns `None` if a tile has a cluster that is
/// not valid.
fn add_objects(ledger: &Ledger, ashes: &[&Ash], settled_at: u64) -> Option<Census> {
    let mut sums = BTreeMap::<&str, ObjectKind>::new();
    for kind in ashes.iter().flat_map(|ash| &ash.kinds) {
        match sums.get_mut(kind.code.as_str()) {
            Some(sum) => {
                sum.merge(kind);
                sum.places.truncate(1);
            }
            None => {
                sums.insert(&kind.code, kind.clone());
            }
        }
    }

    let mut kinds = Vec::new();
    for sum in sums.into_values() {
        for mut kind in census::separate_at(ledger.tiling.rule, sum, settled_at)? {
            kind.places[0] = ledger.tiling.topology().wrap(kind.places[0]);
            kinds.push(kind);
        }
    }
    let mut census = Census::of_kinds(kinds.into_iter());
    for kind in &mut census.kinds {
        kind.places.truncate(1);
    }
    Some(census)
}
