//! What is found out about a pattern.

use std::collections::BTreeMap;
use std::fmt;

use crate::census::{Census, Velocity};
use crate::life::Rule;

/// What a pattern does in the long run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternKind {
    /// It never changes.
    StillLife,
    /// It returns to the same cells in the same place.
    Oscillator,
    /// It returns to the same cells in another place.
    Spaceship,
    /// It stays in place, and gives off ships for ever.
    Gun,
    /// It moves, and leaves objects behind for ever. A rake, which leaves ships, is a puffer too.
    Puffer,
    /// It comes to hold only still lifes, oscillators and ships that will never hit anything.
    Settles,
    /// It comes to have no cells.
    Dies,
    /// None of the others was seen within the limits of the search.
    Unknown,
}

impl PatternKind {
    /// Returns the kind of a pattern that repeats as a whole.
    pub(crate) fn of_periodic(velocity: Velocity) -> Self {
        if velocity.moves() {
            Self::Spaceship
        } else if velocity.period == 1 {
            Self::StillLife
        } else {
            Self::Oscillator
        }
    }
}

impl fmt::Display for PatternKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Settles => "settles",
            Self::Dies => "dies",
            Self::Unknown => "unknown",
        })
    }
}

/// The answer for one pattern. `api::Identity` documents the fields, and says when each one applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub kind: PatternKind,
    /// The period and the shift of the part that repeats.
    pub velocity: Option<Velocity>,
    pub apgcode: Option<String>,
    pub heat: Option<f64>,
    pub volatility: Option<f64>,
    /// The smallest and the largest rule in which the pattern behaves the same.
    pub rule_range: Option<[Rule; 2]>,
    pub emits: Option<BTreeMap<String, u64>>,
    pub settled_at: Option<u64>,
    pub objects: Option<Census>,
    pub generations_searched: u64,
}

impl Identity {
    /// Returns an answer that says nothing but the kind, for the caller to fill in.
    pub(super) fn of_kind(kind: PatternKind) -> Self {
        Self {
            kind,
            velocity: None,
            apgcode: None,
            heat: None,
            volatility: None,
            rule_range: None,
            emits: None,
            settled_at: None,
            objects: None,
            generations_searched: 0,
        }
    }
}
