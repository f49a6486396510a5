//! HashLife, alone and taking turns with a grid, against the reference engine.

use proptest::prelude::*;

use super::*;
use crate::engine::{AlgorithmChoice, MemoryLimits};
use crate::life::{Density, Edges, Point, Soup};
use crate::support::threads::Threads;
use crate::testing::{gpu_unless_skipped, seeded};

const RULES: [&str; 12] = [
    "B3/S23",
    "B3/S23",
    "B3/S23",
    "B36/S23",
    "B2/S",
    "B3/S2-i34q",
    "/2/3",
    "345/2/40",
    "B03/S23",
    "B0123478/S01234678",
    "B2/S34H",
    "W110",
];

#[derive(Clone, Debug)]
enum Action {
    Step(u64),
    Write(Rect, u64),
    Clear(Rect),
    SetRule(&'static str),
    /// Only the simulation that has both algorithms does these two.
    Change,
    BeginChange,
    CaptureAndRestore,
}

fn rect() -> impl Strategy<Value = Rect> {
    (-60..60i64, -60..60i64, 1..50u32, 1..50u32)
        .prop_map(|(x, y, width, height)| Size::of(width, height).area().at(Point { x, y }))
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        5 => (1..70u64).prop_map(Action::Step),
        2 => (rect(), any::<u64>()).prop_map(|(rect, seed)| Action::Write(rect, seed)),
        1 => rect().prop_map(Action::Clear),
        1 => proptest::sample::select(&RULES[..]).prop_map(Action::SetRule),
        3 => Just(Action::Change),
        1 => Just(Action::BeginChange),
        1 => Just(Action::CaptureAndRestore),
    ]
}

fn perform(action: &Action, simulation: &mut Simulation) -> Result<(), SimulationError> {
    match *action {
        Action::Step(generations) => simulation.run_to(simulation.generation() + generations),
        Action::Write(rect, seed) => simulation
            .write(rect.corner(), &Soup::new(seed, Density::HALF).band(rect, rect, simulation.rule().planes())),
        Action::Clear(rect) => rect.intersection(simulation.extent()).map_or(Ok(()), |part| simulation.clear(part)),
        Action::SetRule(rule) => simulation.set_rule(rule.parse().unwrap()),
        Action::CaptureAndRestore => {
            let capture = Capture::take(simulation, None, u64::MAX)?.unwrap();
            simulation.run_to(simulation.generation() + 3)?;
            capture.restore(simulation)
        }
        Action::Change | Action::BeginChange => Ok(()),
    }
}

/// All that can be asked of the cells.
fn answers(simulation: &mut Simulation) -> impl PartialEq + use<> {
    let population = simulation.population().unwrap();
    let window = Rect { left: -20, top: -33, right: 41, bottom: 9 };
    (
        simulation.generation(),
        population,
        population.bounds.map(|bounds| simulation.read(bounds).unwrap()),
        simulation.population_in(window).unwrap(),
        simulation.frame_digest(population).unwrap(),
        simulation.request_active_cells().unwrap().wait().unwrap(),
    )
}

fn switching(backend: Backend) -> Backend {
    backend.with_algorithms(AlgorithmChoice::Automatic)
}

#[test]
fn any_steps_edits_and_changes_of_algorithm_give_the_references_cells() {
    let memory = proptest::sample::select(&[1 << 30, 200_000][..]);
    let cases =
        (proptest::sample::select(&RULES[..]), rect(), prop::collection::vec(action(), 1..10), memory, 0..6usize);
    let cpu = Backend::cpu(Threads::SINGLE);
    let dense = [cpu.clone(), gpu_unless_skipped().map_or(cpu, Backend::gpu)].map(switching);
    let outcome =
        proptest::test_runner::TestRunner::new(seeded(90)).run(&cases, |(rule, first, actions, memory, turn)| {
            let world = WorldSpec::blank(first, Edges::Open, &rule.parse().unwrap());
            let mut reference = Simulation::new(&world, &Backend::reference()).unwrap();
            let mut alone =
                Simulation::new(&world, &Backend::hashlife().with_memory(MemoryLimits::fixed(memory))).unwrap();
            let mut both = Simulation::new(&world, &dense[usize::from(turn == 0)]).unwrap();
            for action in [Action::Write(first, 1)].iter().chain(&actions) {
                let before = both.algorithm();
                match action {
                    Action::Change => both.switch_now().map(|()| assert_ne!(both.algorithm(), before)).unwrap(),
                    Action::BeginChange => both.begin_transfer(None).unwrap(),
                    _ => {}
                }
                for simulation in [&mut reference, &mut alone, &mut both] {
                    perform(action, simulation).unwrap();
                }
                let expected = answers(&mut reference);
                assert!(answers(&mut alone) == expected && answers(&mut both) == expected, "after {action:?}");
            }
            Ok(())
        });
    outcome.unwrap();
}

fn soup_on_plane(backend: &Backend) -> Simulation {
    let rect = Size::square(40).centred();
    let mut simulation = Simulation::new(&WorldSpec::blank(rect, Edges::Open, &Rule::life()), backend).unwrap();
    perform(&Action::Write(rect, 3), &mut simulation).unwrap();
    simulation
}

#[test]
fn cells_that_are_written_far_away_move_the_plane_to_a_tree() {
    let mut simulation = soup_on_plane(&switching(Backend::cpu(Threads::SINGLE)));
    let before = simulation.population().unwrap().count;
    perform(&Action::Write(Size::square(40).area().at(Point { x: 1 << 50, y: 9 }), 3), &mut simulation).unwrap();
    assert_eq!((simulation.algorithm(), simulation.population().unwrap().count), (Algorithm::HashLife, 2 * before));
}

#[test]
fn a_tree_is_put_on_a_torus_as_a_grid_is() {
    let backend = switching(Backend::cpu(Threads::SINGLE));
    for side in [30, 200] {
        let [mut grid, mut tree] = [0; 2].map(|_| soup_on_plane(&backend));
        tree.switch_now().unwrap();
        for simulation in [&mut grid, &mut tree] {
            simulation.set_topology(Topology::centred(Edges::Wrap, Size::square(side))).unwrap();
            simulation.run_to(20).unwrap();
        }
        assert!(answers(&mut grid) == answers(&mut tree) && tree.algorithm() == Algorithm::Dense);
    }
}
