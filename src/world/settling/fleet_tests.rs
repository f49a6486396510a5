//! Worlds that are built from known objects, and must give exactly those back.

use std::collections::BTreeMap;

use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::tests::{cpu, settle};
use crate::census::CellSet;
use crate::life::{Orientation, Point};
use crate::pattern::{Limits, Pattern};
use crate::world::WorldRequest;
use crate::world::editing::Clip;
use crate::world::simulation::Capture;

const LIMITS: Limits = Limits { memory: 1 << 24, cells: u64::MAX };

/// Each with its code, its cells, and the least step from one to the next in a stream that works.
const GLIDER: (&str, &str, Point) = ("xq4_153", "3o$o$bo!", Point { x: 4, y: 4 });
const WESTWARD: [(&str, &str, Point); 3] = [
    ("xq4_6frc", "bo2bo$o$o3bo$4o!", Point { x: 7, y: 0 }),
    ("xq4_27dee6", "3bo$bo3bo$o$o4bo$5o!", Point { x: 10, y: 0 }),
    ("xq4_27deee6", "3b2o$bo4bo$o$o5bo$6o!", Point { x: 11, y: 0 }),
];
const STAYING: [&str; 7] = ["xs4_33", "xs6_696", "xs6_39c", "xp2_7", "xp2_318c", "xp15_4r4z4r4", "xp8_gk2gb3z11"];

#[derive(Default)]
struct Arrangement {
    cells: Vec<Point>,
    objects: BTreeMap<String, u64>,
}

impl Arrangement {
    fn add(&mut self, code: &str, text: &str, places: impl Iterator<Item = Point>) {
        let clip = Clip::of(&Pattern::from_text(text, LIMITS).unwrap(), &crate::life::Rule::life()).unwrap();
        for place in places {
            self.cells.extend(clip.cells.cells().map(|(x, y, _)| place + Point { x: x.into(), y: y.into() }));
            *self.objects.entry(code.into()).or_default() += 1;
        }
    }

    fn add_fleet(
        &mut self,
        (code, text, _): (&str, &str, Point),
        first: Point,
        [step, lane]: [Point; 2],
        [count, lanes]: [i64; 2],
    ) {
        let place = |index: i64| {
            let along = index % count;
            let across = index / count;
            first + Point { x: along * step.x + across * lane.x, y: along * step.y + across * lane.y }
        };
        self.add(code, text, (0..count * lanes).map(place));
    }

    /// `board` is as in a rule's suffix.
    #[track_caller]
    fn check(&self, board: &str, orientation: Orientation) {
        let cells: CellSet = self.cells.iter().copied().collect();
        let turned = orientation.of_cells(&cells.to_grid(cells.bounds().unwrap()));
        let rect = turned.size().area().at(Point::default());
        let capture = Capture::of_cells(turned, rect.corner(), &crate::life::Rule::life(), 0);
        let text =
            crate::world::editing::rle_of_rect(&mut capture.to_simulation(&cpu()).unwrap(), rect).unwrap().unwrap();
        let pattern = Pattern::from_text(&text.replace("B3/S23", &format!("B3/S23{board}")), LIMITS).unwrap();
        let request = WorldRequest { pattern: Some((pattern.into(), "test".into())), ..Default::default() };
        let (mut simulation, settled_at) = settle(&request.resolve(&cpu()).unwrap().0, 200);
        let census =
            crate::world::objects::take_census(&mut simulation, None, &mut crate::world::progress::Reporter::silent())
                .unwrap();
        let found: BTreeMap<String, u64> = census.kinds.into_iter().map(|kind| (kind.code, kind.count)).collect();
        assert_eq!((settled_at, &found), (Some(0), &self.objects));
    }
}

#[test]
fn ships_that_follow_one_another_are_separate_however_many_and_however_close() {
    let across = |x: i64| Point { x, y: 0 };
    for (ship, steps, counts, board) in [
        (WESTWARD[0], [across(12), across(0)], [17, 1], ":T512,512"),
        (WESTWARD[0], [across(8), across(0)], [64, 1], ":T512,512"),
        (WESTWARD[0], [WESTWARD[0].2, across(0)], [100, 1], ""),
        (GLIDER, [Point { x: 8, y: 8 }, across(0)], [22, 1], ":T512,512"),
        (GLIDER, [GLIDER.2, across(0)], [200, 1], ""),
        (GLIDER, [across(10), Point { x: 0, y: 10 }], [30, 30], ""),
        (GLIDER, [across(10), Point { x: 0, y: 10 }], [200, 200], ""),
    ] {
        let mut arrangement = Arrangement::default();
        arrangement.add_fleet(ship, Point::default(), steps, counts);
        arrangement.check(board, Orientation::default());
    }
}

#[test]
fn scattered_objects_and_fleets_are_found_exactly() {
    let fleet = || (0..12i64, 9..30i64, 1..70i64, 1..4i64);
    let staying = proptest::collection::btree_map((0..20i64, 0..6i64), (select(&STAYING[..]), 0..8i64, 0..8i64), 0..40);
    let orientations =
        select(vec![Orientation::default(), Orientation::FLIP_X, Orientation::CLOCKWISE, Orientation::ANTICLOCKWISE]);
    let strategy = (fleet(), (select(&WESTWARD[..]), fleet()), staying, orientations);
    let outcome = TestRunner::new(crate::testing::seeded(40)).run(
        &strategy,
        |(gliders, (ship, westward), staying, orientation)| {
            // Gliders go north-west from the top, ships west below them, and the rest lies below those.
            let mut arrangement = Arrangement::default();
            let (slack, lane, count, lanes) = gliders;
            let step = GLIDER.2 + Point { x: slack, y: slack };
            arrangement.add_fleet(
                GLIDER,
                Point { x: 0, y: -20 - count * step.y },
                [step, Point { x: lane, y: 0 }],
                [count, lanes],
            );
            let (slack, lane, count, lanes) = westward;
            arrangement.add_fleet(
                ship,
                Point::default(),
                [ship.2 + Point { x: slack, y: 0 }, Point { x: 3, y: lane }],
                [count, lanes],
            );
            for ((column, row), (code, x, y)) in staying {
                arrangement.add(code, code, std::iter::once(Point { x: 32 * column + x, y: 120 + 32 * row + y }));
            }
            arrangement.check("", orientation);
            Ok(())
        },
    );
    outcome.unwrap();
}
