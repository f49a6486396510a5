//! Suggests rules to try, and the density of soup that shows a rule at its best.

use crate::engine::{Backend, Grid};
use crate::life::{Density, Edges, EditableRule, Rule, Size, Soup, Transition};
use crate::support::threads::Threads;
use crate::world::simulation::Simulation;
use crate::world::{SimulationError, WorldSpec, fresh_seed};

/// The named rules whose soups die out, freeze or fill up at the density that their births would suggest.
const SPECIAL_DENSITIES: [(&str, f64); 19] = [
    ("Life without Death", 0.04),
    ("Maze", 0.04),
    ("Mazectric", 0.05),
    ("Coral", 0.22),
    ("Amoeba", 0.12),
    ("Diamoeba", 0.49),
    ("34 Life", 0.1),
    ("Coagulations", 0.07),
    ("Walled Cities", 0.2),
    ("Long Life", 0.17),
    ("Assimilation", 0.17),
    ("Stains", 0.1),
    ("Just Friends", 0.25),
    ("Hexagonal Life", 0.4),
    ("Brian's Brain", 0.2),
    ("Star Wars", 0.2),
    ("Waffle", 0.2),
    ("ModernArt", 0.003),
    ("Globe", 0.4),
];

/// Where one or two cells give birth, a pattern grows from nearly any speck, and a dense soup is only noise.
const DENSITY_WITH_B1: f64 = 0.002;
const DENSITY_WITH_B2: f64 = 0.02;

/// The number of candidates that are tried for one suggestion. If none is lively, the last is suggested anyway.
const MAX_CANDIDATES: u32 = 40;

pub fn suitable_density(rule: &Rule) -> Density {
    let special = SPECIAL_DENSITIES.iter().find(|(name, _)| rule.name() == Some(name));
    // A block is nine bits, a row at a time.
    let is_born =
        |block: usize| rule.table().is_none() && rule.has_circuit() && !rule.has_b0() && rule.is_live_next(block, 0);
    let fraction = if let Some(&(_, fraction)) = special {
        fraction
    } else if is_born(0b010_000_000) || is_born(0b100_000_000) {
        DENSITY_WITH_B1
    } else if is_born(0b011_000_000) && rule.states() == 2 {
        DENSITY_WITH_B2
    } else {
        return Density::HALF;
    };
    Density::new(fraction).expect("the density is a fraction")
}

/// Returns a rule that differs from this one in a single arrangement of neighbours.
pub fn mutated(rule: &EditableRule) -> Rule {
    first_lively(|| {
        let mut candidate = rule.clone();
        // Births from fewer than three neighbours nearly always explode, and crowds of seven hardly ever occur.
        let (transition, fewest, most) =
            if is_chosen(2) { (Transition::Birth, 3, 6) } else { (Transition::Survival, 1, 6) };
        let neighbours = fewest + fresh_seed() % (most - fewest + 1);
        candidate.flip_arrangement(transition, neighbours as u32, fresh_seed());
        candidate.to_rule()
    })
}

/// Returns a random rule that counts neighbours. It has B3, without which no ship can exist.
pub fn random() -> Rule {
    first_lively(|| {
        let mut candidate = EditableRule::of(&Rule::life()).expect("Life is isotropic");
        for (transition, counts) in [(Transition::Birth, 4..=8), (Transition::Survival, 0..=8)] {
            for neighbours in counts {
                // Life's own survivals are thereby kept more often than not, and the other counts are mostly left out.
                if is_chosen(3) {
                    candidate.toggle(transition, neighbours);
                }
            }
        }
        candidate.to_rule()
    })
}

fn is_chosen(one_in: u64) -> bool {
    fresh_seed().is_multiple_of(one_in)
}

fn first_lively(mut candidate: impl FnMut() -> Rule) -> Rule {
    for _ in 1..MAX_CANDIDATES {
        let rule = candidate();
        if is_lively(&rule).unwrap_or(false) {
            return rule;
        }
    }
    candidate()
}

/// Whether a small soup is still active after a short while, and has thinned out after a long one, as in Life.
fn is_lively(rule: &Rule) -> Result<bool, SimulationError> {
    const SIZE: Size = Size::square(128);
    const SHORT_WHILE: u64 = 50;
    const LONG_WHILE: u64 = 600;
    const MAX_FINAL_DENSITY: f64 = 0.1;
    let mut simulation = small_soup(rule, SIZE)?;
    simulation.run_to(SHORT_WHILE)?;
    let is_active = simulation.request_active_cells()?.wait()? > u128::from(SIZE.width());
    simulation.run_to(LONG_WHILE)?;
    Ok(is_active && (simulation.population()?.count as f64) < MAX_FINAL_DENSITY * SIZE.cells() as f64)
}

/// Starts a soup on a small torus, at the density that suits the rule. It is the same soup each time.
pub fn small_soup(rule: &Rule, size: Size) -> Result<Simulation, SimulationError> {
    let grid = Grid { size, edges: Edges::Wrap, rule: rule.clone() };
    Simulation::new(&WorldSpec::of_soup(Soup::new(1, suitable_density(rule)), grid), &Backend::cpu(Threads::SINGLE))
}
