//! Steps through one period of a pattern, and measures it.

use foldhash::{HashMap, HashMapExt};

use super::Identity;
use super::probe::Probe;
use super::rule_range::SeenBlocks;
use super::snapshot::{Snapshot, count_bits, occupied};
use crate::census::apgcode::CodeBuilder;
use crate::census::{CellSet, IsotropicRule, Velocity};
use crate::hashlife::quadtree::LeafPlane;
use crate::life::{Point, Rule};
use crate::world::SimulationError;

/// Fills in the apgcode, the heat, the volatility and the range of rules of a pattern that repeats from its start.
pub fn periodic(probe: &mut Probe<'_, '_>, velocity: Velocity, identity: &mut Identity) -> Result<(), SimulationError> {
    let is_isotropic = IsotropicRule::of(probe.rule()).is_ok();
    let start = probe.snapshot(0)?;
    let mut code = CodeBuilder::new(velocity, start.population);
    let mut blocks = SeenBlocks::new();
    let mut ever_live: HashMap<Point, LeafPlane> = HashMap::new();
    let mut always_live: HashMap<Point, LeafPlane> =
        start.squares().map(|(corner, planes)| (corner, occupied(planes))).collect();
    let mut changes = 0;
    for age in 0..velocity.period {
        let now = probe.snapshot(age)?;
        now.for_each_difference(&*probe.snapshot(age + 1)?, |_, mask| changes += count_bits(mask));
        if !velocity.moves() {
            note_live_cells(&now, &mut ever_live, &mut always_live);
        }
        if is_isotropic {
            blocks.add(&now);
            if now.bounds.is_some_and(CodeBuilder::can_encode) {
                code.add_phase(&cell_set(&now));
            }
        }
    }

    identity.heat = Some(changes as f64 / velocity.period as f64);
    if !velocity.moves() {
        let ever: u64 = ever_live.values().map(count_bits).sum();
        let always: u64 = always_live.values().map(count_bits).sum();
        identity.volatility = Some((ever - always) as f64 / ever as f64);
    }
    if is_isotropic {
        identity.apgcode = Some(code.finish());
        identity.rule_range = Some(blocks.rule_range(probe.rule()));
    }
    Ok(())
}

/// Returns the range of rules in which the pattern does the same for one period from `age` on.
pub fn rule_range(probe: &mut Probe<'_, '_>, age: u64, period: u64) -> Result<[Rule; 2], SimulationError> {
    let mut blocks = SeenBlocks::new();
    for age in age..age + period {
        blocks.add(&*probe.snapshot(age)?);
    }
    Ok(blocks.rule_range(probe.rule()))
}

fn note_live_cells(now: &Snapshot, ever: &mut HashMap<Point, LeafPlane>, always: &mut HashMap<Point, LeafPlane>) {
    for (corner, planes) in now.squares() {
        for (row, live) in ever.entry(corner).or_default().iter_mut().zip(occupied(planes)) {
            *row |= live;
        }
    }
    for (&corner, rows) in always {
        for (row, live) in rows.iter_mut().zip(occupied(now.square(corner).unwrap_or_default())) {
            *row &= live;
        }
    }
}

fn cell_set(snapshot: &Snapshot) -> CellSet {
    let mut cells = Vec::new();
    snapshot.for_each_cell(|cell, _| cells.push(cell));
    cells.into_iter().collect()
}
