//! The library's results as dictionaries, whose keys are the fields of the package's dataclasses.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use crate::{Census, Identity, Rect};

/// The left, top, width and height of a rectangle.
pub type RectFields = (i64, i64, u64, u64);

pub fn fields_of(Rect { left, top, width, height }: Rect) -> RectFields {
    (left, top, width, height)
}

pub fn rect_of((left, top, width, height): RectFields) -> Rect {
    Rect { left, top, width, height }
}

#[derive(IntoPyObject)]
pub struct ObjectRow {
    apgcode: String,
    name: Option<&'static str>,
    count: u64,
    cells: u64,
    places: Vec<(i64, i64)>,
}

pub fn object_rows(census: Census) -> Vec<ObjectRow> {
    let row = |kind: crate::ObjectCount| ObjectRow {
        apgcode: kind.apgcode,
        name: kind.name,
        count: kind.count,
        cells: kind.cells,
        places: kind.places,
    };
    census.kinds.into_iter().map(row).collect()
}

#[derive(IntoPyObject)]
pub struct IdentityRow {
    kind: String,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    speed: Option<String>,
    direction: Option<&'static str>,
    apgcode: Option<String>,
    name: Option<&'static str>,
    heat: Option<f64>,
    volatility: Option<f64>,
    min_rule: Option<String>,
    max_rule: Option<String>,
    emits: Option<BTreeMap<String, u64>>,
    settled_at: Option<u64>,
    objects: Option<BTreeMap<String, u64>>,
    generations_searched: u64,
}

impl From<Identity> for IdentityRow {
    fn from(identity: Identity) -> Self {
        let counts = |census: Census| census.kinds.into_iter().map(|kind| (kind.apgcode, kind.count)).collect();
        Self {
            kind: identity.kind.to_string(),
            objects: identity.objects.map(counts),
            apgcode: identity.apgcode,
            name: identity.name,
            emits: identity.emits,
            period: identity.period,
            speed: identity.speed,
            direction: identity.direction,
            dx: identity.dx,
            dy: identity.dy,
            min_rule: identity.min_rule,
            max_rule: identity.max_rule,
            heat: identity.heat,
            volatility: identity.volatility,
            settled_at: identity.settled_at,
            generations_searched: identity.generations_searched,
        }
    }
}
