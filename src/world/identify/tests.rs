//! Identifies patterns whose behaviour is well known.

use std::path::Path;

use super::*;
use crate::census::{Velocity, names};
use crate::engine::Backend;
use crate::life::{Point, Rect, Rule};
use crate::pattern::{Pattern, RuleFinder};
use crate::support::threads::Threads;
use crate::world::progress::Reporter;
use crate::world::simulation::{Capture, Simulation};
use crate::world::{WorldSpec, find_pattern, reader_limits};

/// Starts a preset, a named object or some RLE.
fn start(source: &str, rule: Option<&str>) -> Simulation {
    let pattern = if source.ends_with('!') {
        Pattern::from_text(source, reader_limits()).unwrap()
    } else {
        find_pattern(Path::new(source), &RuleFinder::default()).unwrap()
    };
    let own_rule = pattern.header.rule.clone().map_or(Rule::life(), |line| line.rule);
    let rule = rule.map_or(own_rule, |text| text.parse().unwrap());
    Simulation::new(&WorldSpec::open(pattern, &rule), &Backend::cpu(Threads::SINGLE)).unwrap()
}

fn capture(simulation: &mut Simulation) -> Capture {
    Capture::take(simulation, None, u64::MAX).unwrap().unwrap()
}

fn identity_of(simulation: &mut Simulation, generations: u64) -> Identity {
    identify(&capture(simulation), SearchLimit::Generations(generations), &mut Reporter::silent()).unwrap()
}

fn identity(source: &str) -> Identity {
    identity_of(&mut start(source, None), 20_000)
}

fn add(simulation: &mut Simulation, source: &str, x: i64, y: i64) {
    let mut other = start(source, None);
    let bounds = other.population().unwrap().bounds.unwrap();
    simulation.write(Point { x, y }, &other.read(bounds).unwrap()).unwrap();
}

fn velocity(x: i64, y: i64, period: u64) -> Option<Velocity> {
    Some(Velocity { shift: Point { x, y }, period })
}

fn emitted(identity: &Identity) -> Vec<(&str, u64)> {
    identity.emits.iter().flatten().map(|(code, &count)| (&**code, count)).collect()
}

#[test]
fn every_named_object_opens_by_its_name_and_has_its_own_code() {
    for (&code, &name) in names::COMMON_NAMES.iter() {
        let typed = name.to_uppercase().replace(' ', "-");
        assert_eq!(names::find(&typed), Some((code, name)));
        let identity = identity(&typed);
        if let Some(growth) = code.strip_prefix("yl") {
            // Such a code begins with the period of the population's growth, which divides the puffer's own.
            let period: u64 = growth.split('_').next().unwrap().parse().unwrap();
            assert!(
                identity.kind == PatternKind::Puffer && identity.velocity.unwrap().period.is_multiple_of(period),
                "{name}"
            );
        } else {
            assert_eq!(identity.apgcode.as_deref(), Some(code), "{name}");
        }
    }
}

/// The figures are LifeWiki's.
#[test]
fn heat_volatility_and_the_range_of_rules_are_the_published_ones() {
    let glider = identity("glider");
    assert_eq!((glider.kind, glider.velocity, glider.heat), (PatternKind::Spaceship, velocity(1, 1, 4), Some(4.0)));
    assert_eq!(
        glider.rule_range.unwrap().map(|rule| rule.to_string()),
        ["B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678"]
    );
    let pulsar = identity("pulsar");
    assert_eq!((pulsar.heat, pulsar.volatility), (Some(128.0 / 3.0), Some(96.0 / 132.0)));
    let block = identity("block");
    assert_eq!((block.kind, block.velocity, block.heat), (PatternKind::StillLife, velocity(0, 0, 1), Some(0.0)));
    let knightship = identity("Sir Robin").velocity.unwrap();
    assert_eq!((knightship.speed().unwrap(), knightship.direction()), ("(2,1)c/6".into(), Some("oblique")));
}

#[test]
fn a_pattern_works_at_both_ends_of_its_range_of_rules() {
    for source in ["loafer", "pentadecathlon", "gosper-gun"] {
        let in_life = identity(source);
        for rule in in_life.rule_range.clone().unwrap() {
            assert_eq!(identity_of(&mut start(source, Some(&rule.to_string())), 500), in_life, "{source} in {rule}");
        }
    }
}

#[test]
fn guns_and_puffers_say_what_they_emit_although_other_things_lie_about() {
    let mut gun = start("simkin-gun", None);
    add(&mut gun, "pulsar", 200, -200);
    add(&mut gun, "loafer", -300, 300);
    let gun = identity_of(&mut gun, 20_000);
    assert_eq!((gun.kind, gun.velocity, emitted(&gun)), (PatternKind::Gun, velocity(0, 0, 120), vec![("xq4_153", 1)]));

    let block_layer = "6bo$4bob2o$4bobo$4bo$2bo$obo!";
    let mut two_puffers = start(block_layer, None);
    let corner = two_puffers.population().unwrap().bounds.unwrap().corner();
    add(&mut two_puffers, block_layer, corner.x + 300, corner.y - 300);
    let puffer = identity_of(&mut two_puffers, 20_000);
    assert_eq!((puffer.kind, puffer.velocity), (PatternKind::Puffer, velocity(-24, -24, 288)));
    assert_eq!(emitted(&puffer), [("xs4_33", 16)]);
}

#[test]
fn a_gun_whose_stream_ends_far_away_is_no_gun() {
    let mut world = start("gosper-gun", None);
    let corner = world.population().unwrap().bounds.unwrap().corner();
    add(&mut world, "2o$obo$2bo$2b2o!", corner.x + 24 + 300, corner.y + 10 + 300);
    let eaten = identity_of(&mut world, 20_000);
    assert_eq!(eaten.kind, PatternKind::Settles);
    assert!(eaten.settled_at.unwrap() > 1100);
}

#[test]
fn what_settles_or_dies_has_the_generation_and_the_objects_of_the_census() {
    let pentomino = identity("r-pentomino");
    assert_eq!((pentomino.settled_at, pentomino.objects.unwrap().total()), (Some(1103), 25));
    let diehard = identity("diehard");
    assert_eq!((diehard.kind, diehard.settled_at), (PatternKind::Dies, Some(130)));
    assert_eq!(identity_of(&mut start("r-pentomino", None), 1000).kind, PatternKind::Unknown);
    assert_eq!(identity_of(&mut start("r-pentomino", None), 1103).kind, PatternKind::Settles);
}

#[test]
fn a_long_period_is_found_within_its_limit() {
    let mut world = start("centinal", None);
    add(&mut world, "honey thieves", 0, 200);
    add(&mut world, "pulsar", 100, 200);
    assert_eq!(identity_of(&mut world, 10_000).velocity, velocity(0, 0, 5100));
}

#[test]
fn other_families_of_rule_have_oscillators_and_ships_too() {
    assert_eq!(identity("bug").velocity, velocity(5, 0, 6));
    let brains_ship = identity_of(&mut start("x = 2, y = 2, rule = /2/3\n2A$2B!", None), 100);
    assert_eq!((brains_ship.velocity, brains_ship.apgcode), (velocity(0, -1, 1), None));
    // AntiLife is stored inverted, and then behaves as Life does.
    let under_b0 = identity_of(&mut start("glider", Some("B0123478/S01234678")), 100);
    assert_eq!(under_b0.velocity, velocity(1, 1, 4));
}

#[test]
fn each_cell_has_its_own_period() {
    let mut world = start("block", None);
    add(&mut world, "blinker", 10, 0);
    add(&mut world, "pulsar", 20, 0);
    let cells = cell_periods(&capture(&mut world), 6, &mut Reporter::silent()).unwrap().unwrap();
    let count = |period: u64| cells.iter().filter(|cell| cell.period == period).count();
    assert_eq!([1, 2, 3, 6].map(count), [4 + 1 + 24, 4, 64, 0]);
}

#[test]
fn a_constellation_is_the_gun_without_its_stream() {
    let mut world = start("gosper-gun", None);
    let gun = world.population().unwrap().bounds.unwrap();
    add(&mut world, "block", gun.left, gun.top - 10);
    world.run_to(600).unwrap();
    let left_block = Point { x: gun.left, y: gun.top + 4 };
    let found = Constellation::at(&capture(&mut world), left_block, 0, None, &mut Reporter::silent()).unwrap().unwrap();
    assert!(
        found.bounds.contains(gun) && Rect { top: gun.top, ..gun.grown(8) }.contains(found.bounds),
        "{:?}",
        found.bounds
    );
}
