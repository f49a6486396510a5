mod model;

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;
use crate::engine::Backend;
use crate::engine::{AlgorithmChoice, MemoryLimits};
use crate::life::{BitGrid, Density, Edges, Orientation, Point, Rule, Size, Soup, Topology};
use crate::support::threads::Threads;
use crate::testing::{gpu_unless_skipped, seeded};
use crate::world::editing::{Brush, Clip, Edit, Ink};
use crate::world::simulation::Simulation;
use crate::world::{Start, WorldSpec};
use model::{Model, State};

const RULES: [&str; 2] = ["B3/S23", "B36/S23"];

#[derive(Clone, Debug)]
enum Action {
    Start(u64, Size, Edges),
    Edit(Edit),
    /// Two dabs, with some generations between them.
    Stroke(Point, u64, Point),
    Run(u64),
    GoBack(u64),
    Undo,
    Redo,
    Checkpoint,
    LoseDevice,
}

fn world(seed: u64, size: Size, edges: Edges) -> WorldSpec {
    let soup = if seed == 0 { Soup::EMPTY } else { Soup::new(seed, Density::HALF) };
    WorldSpec { start: Start::Soup(soup), size, origin: size.centred().corner(), edges, rule: Rule::life() }
}

fn dab(cell: Point) -> Edit {
    Edit::Stroke { from: cell, to: cell, brush: Brush { ink: Ink::State(1), diameter: 1 } }
}

fn actions() -> impl Strategy<Value = Action> {
    let point = || (-16..16i64, -16..16i64).prop_map(|(x, y)| Point { x, y });
    let size = |sides: std::ops::Range<u32>| (sides.clone(), sides).prop_map(|(width, height)| Size::of(width, height));
    let rect = || (size(1..16), point()).prop_map(|(size, corner)| size.area().at(corner));
    let orientation = || {
        any::<[bool; 3]>().prop_map(|[transposes, mirrors_x, mirrors_y]| Orientation {
            transposes,
            mirrors_x,
            mirrors_y,
        })
    };
    let edges = || proptest::sample::select(&Edges::PLAIN[..]);
    let clip = |size: Size, seed: u64| {
        let mut cells = BitGrid::new(size, 1);
        for y in size.area().rows() {
            Soup::new(seed, Density::HALF).fill_row(size, y, cells.row_mut(y, 0));
        }
        Clip { cells: Arc::new(cells), rule: Rule::life() }
    };
    let edit = prop_oneof![
        (rect(), 0..3u64)
            .prop_map(|(rect, seed)| Edit::Fill(rect, world(seed, Size::ONE, Edges::Dead).soup().unwrap())),
        rect().prop_map(|rect| Edit::ClearOutside(rect.grown(2))),
        (rect(), orientation()).prop_map(|(rect, orientation)| Edit::Turn(rect, orientation)),
        (point(), size(1..9), orientation()).prop_map(move |(corner, size, orientation)| Edit::Stamp {
            corner,
            clip: clip(size, 5),
            orientation
        }),
        proptest::sample::select(&RULES[..]).prop_map(|rule| Edit::SetRule(rule.parse().unwrap())),
        (size(20..40), edges()).prop_map(|(size, edges)| Edit::SetTopology(Topology::centred(edges, size))),
    ];
    prop_oneof![
        2 => (0..4u64, size(20..40), edges()).prop_map(|(seed, size, edges)| Action::Start(seed, size, edges)),
        9 => edit.prop_map(Action::Edit),
        2 => (point(), 0..3u64, point()).prop_map(|(first, pause, second)| Action::Stroke(first, pause, second)),
        6 => (1..20u64).prop_map(Action::Run),
        4 => (1..16u64).prop_map(Action::GoBack),
        5 => Just(Action::Undo),
        3 => Just(Action::Redo),
        5 => Just(Action::Checkpoint),
        1 => Just(Action::LoseDevice),
    ]
}

struct TestHistory {
    history: History,
    simulation: Simulation,
}

impl TestHistory {
    fn new(world: WorldSpec, backend: &Backend, budget: u64) -> Self {
        let mut history = History::new(world, HistoryBudget { max_bytes: budget, max_bytes_with_grid: u64::MAX });
        Self { simulation: history.begin(backend).unwrap().0, history }
    }

    fn run_to(&mut self, goal: u64) {
        while {
            self.history.advance(&mut self.simulation, goal, Duration::from_millis(20)).unwrap();
            self.simulation.generation() < goal
        } {}
    }

    fn go_to(&mut self, generation: u64) {
        let goal = self.history.go_to(&mut self.simulation, generation).unwrap();
        self.run_to(goal);
    }

    fn make(&mut self, change: Change) -> bool {
        self.history.make(change, &mut self.simulation).is_ok()
    }

    fn play(&mut self, action: &Action, model: &mut Model) {
        let changes = match *action {
            Action::Start(seed, size, edges) => vec![(0, Change::Start(world(seed, size, edges)))],
            Action::Edit(ref edit) => vec![(0, Change::Edit(edit.clone()))],
            Action::Stroke(first, pause, second) => {
                vec![(0, Change::Edit(dab(first))), (pause, Change::Continue(dab(second)))]
            }
            _ => Vec::new(),
        };
        for (pause, change) in changes {
            model.generation += pause;
            self.run_to(model.generation);
            assert_eq!(self.make(change.clone()), model.make(change));
        }
        let goal = match *action {
            Action::Run(generations) => {
                model.generation += generations;
                Some(model.generation)
            }
            Action::GoBack(generations) => {
                model.generation = model.generation.saturating_sub(generations);
                self.history.go_to(&mut self.simulation, model.generation).ok()
            }
            Action::Undo => {
                model.undo();
                self.history.undo(&mut self.simulation).unwrap()
            }
            Action::Redo => {
                model.redo();
                self.history.redo(&mut self.simulation).unwrap()
            }
            Action::Checkpoint => self.history.checkpoint(&mut self.simulation).map(|()| None).unwrap(),
            Action::LoseDevice => {
                self.simulation = self.history.begin(&self.simulation.backend().clone()).unwrap().0;
                Some(model.generation)
            }
            _ => None,
        };
        if let Some(goal) = goal {
            self.run_to(goal);
        }
    }
}

#[test]
fn any_sequence_of_edits_steps_undos_redos_and_rewinds_matches_a_plain_model() {
    // This backend has memory for the bounded grids and little more, so the plane soon moves to a tree.
    let cramped = Backend::cpu(Threads::SINGLE)
        .with_algorithms(AlgorithmChoice::Automatic)
        .with_memory(MemoryLimits { grid_bytes: 700, tree_bytes: Some(1 << 26) });
    let mut backends = vec![Backend::cpu(Threads::SINGLE), cramped];
    backends.extend(gpu_unless_skipped().map(Backend::gpu));
    let outcome = TestRunner::new(seeded(24)).run(&proptest::collection::vec(actions(), 30..50), |actions| {
        for backend in &backends {
            let first = world(9, Size::of(30, 21), Edges::Wrap);
            let mut model = Model { done: vec![(0, Change::Start(first.clone()))], undone: Vec::new(), generation: 0 };
            let mut rig = TestHistory::new(first, backend, 1 << 20);
            for action in &actions {
                rig.play(action, &mut model);
                assert_eq!(
                    State::of_simulation(&mut rig.simulation),
                    model.state(),
                    "{} after {action:?}",
                    backend.engine()
                );
                assert_eq!(
                    (rig.history.can_undo(), rig.history.can_redo()),
                    (model.done.len() > 1, !model.undone.is_empty())
                );
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn checkpoints_stay_within_the_budget_and_grow_sparser_with_age() {
    let backend = Backend::cpu(Threads::SINGLE);
    let soup = world(1, Size::square(256), Edges::Wrap);
    let mut rig = TestHistory::new(soup.clone(), &backend, 70_000);
    for goal in (10..=2000).step_by(10) {
        rig.run_to(goal);
        rig.history.checkpoint(&mut rig.simulation).unwrap();
        assert!(rig.history.bytes() <= 70_000);
    }
    let kept: Vec<u64> =
        rig.history.records.present().checkpoints.iter().map(|kept| kept.capture.generation()).collect();
    assert!(kept.len() == 8 && kept[0] < 1500 && kept[6] >= 1950 && kept[7] == 2000, "{kept:?}");

    // A grid that leaves no memory for a checkpoint is rewound from its seed.
    let mut cramped = TestHistory::new(soup, &backend, 4000);
    cramped.run_to(1700);
    cramped.history.checkpoint(&mut cramped.simulation).unwrap();
    assert_eq!(cramped.history.bytes(), 0);
    for rig in [&mut rig, &mut cramped] {
        rig.go_to(1603);
    }
    assert_eq!(State::of_simulation(&mut rig.simulation), State::of_simulation(&mut cramped.simulation));
}

#[test]
fn checkpoints_give_way_to_a_larger_grid() {
    let backend = Backend::cpu(Threads::SINGLE);
    let mut rig = TestHistory::new(world(1, Size::square(8192), Edges::Wrap), &backend, u64::MAX);
    rig.history.budget.max_bytes_with_grid = 90 << 20;
    for goal in 1..=6 {
        rig.run_to(goal);
        rig.history.checkpoint(&mut rig.simulation).unwrap();
    }
    assert_eq!(rig.history.bytes() >> 20, 48);
    assert!(rig.make(Change::Edit(Edit::SetTopology(Topology::centred(Edges::Wrap, Size::of(8192, 24_000))))));
    assert_eq!(rig.history.bytes() >> 20, 24);
}

#[test]
fn a_change_too_large_to_keep_is_known_beforehand_and_ends_what_can_be_undone() {
    let clip = Clip { cells: Arc::new(BitGrid::new(Size::square(1000), 1)), rule: Rule::life() };
    let stamp = Change::Edit(Edit::Stamp { corner: Point::default(), clip, orientation: Orientation::default() });
    for (side, first_generation) in [(64, Some(5)), (2000, None)] {
        let mut rig =
            TestHistory::new(world(1, Size::square(side), Edges::Open), &Backend::cpu(Threads::SINGLE), 50_000);
        assert!(rig.make(Change::Edit(dab(Point::default()))) && rig.history.can_undo());
        rig.run_to(5);
        assert!(
            rig.history.is_too_large(&stamp, &rig.simulation) && rig.make(stamp.clone()) && !rig.history.can_undo()
        );
        let after = State::of_simulation(&mut rig.simulation);
        rig.run_to(9);
        assert_eq!(rig.history.go_to(&mut rig.simulation, 0).ok(), first_generation);
        assert_eq!(State::of_simulation(&mut rig.simulation) == after, first_generation.is_some());
    }
}
