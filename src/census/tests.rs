use std::convert::Infallible;

use super::sizes::PATCH_SIDE;
use super::totalistic::Wrapping;
use super::*;
use crate::life::{BitGrid, Density, Edges, Point, Rule, Size, Soup, Topology};
use crate::pattern::{Limits, Pattern};
use crate::support::threads::Threads;

/// A bounded world in host memory, with its corner at the origin.
struct TestWorld {
    context: CensusContext,
    cells: BitGrid,
    threads: Threads,
}

impl CellReader for TestWorld {
    type Error = Infallible;

    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, Infallible>, Infallible> {
        let mut cells = BitGrid::new(rect.size().unwrap(), 1);
        let torus = self.context.topology.period().unwrap_or_default();
        let first = rect.corner() - self.context.topology.wrap(rect.corner());
        for (x, y) in [(0, 0), (torus.x, 0), (0, torus.y), (torus.x, torus.y)] {
            cells.paste(&self.cells, first + Point { x, y } - rect.corner());
        }
        Ok(Box::new(|| Ok(cells)))
    }

    fn threads(&self) -> &Threads {
        &self.threads
    }

    fn report(&mut self, _: f64) -> Result<(), Infallible> {
        Ok(())
    }
}

fn both_ways(wraps: bool) -> Wrapping {
    Wrapping { across: wraps, down: wraps }
}

impl TestWorld {
    fn new(rule: &str, size: Size, edges: Edges) -> Self {
        let rule = IsotropicRule::of(&rule.parse().unwrap()).unwrap();
        let extent = size.area().at(Point::default());
        Self {
            context: CensusContext { rule, topology: Topology::new(edges, extent), extent, generation: 0 },
            cells: BitGrid::new(size, 1),
            threads: Threads::start(Some(2)).unwrap(),
        }
    }

    fn life(side: u32, edges: Edges) -> Self {
        Self::new("B3/S23", Size::square(side), edges)
    }

    /// Adds a pattern, given as RLE or as an apgcode, with its corner at `(x, y)`.
    fn with(mut self, text: &str, x: i64, y: i64) -> Self {
        let pattern = Pattern::from_text(text, Limits { memory: 1 << 20, cells: u64::MAX }).unwrap();
        let offset = Point { x, y } - pattern.bounds.unwrap().corner();
        let add = |corner: Point, band: &BitGrid| {
            for &cell in CellSet::of_grid(band, corner + offset).cells() {
                let Point { x, y } = self.context.topology.wrap(cell);
                self.cells.set_state(x as u32, y as u32, 1);
            }
            Ok::<_, crate::pattern::ReadError>(())
        };
        pattern.stream(1, add).unwrap();
        self
    }

    fn with_soup(mut self, seed: u64, generations: u32) -> Self {
        let size = self.cells.size();
        for y in size.area().rows() {
            Soup::new(seed, Density::HALF).fill_row(size, y, self.cells.row_mut(y, 0));
        }
        for _ in 0..generations {
            self.cells = self.context.rule.step(&self.cells, both_ways(self.context.topology.wraps()));
        }
        self
    }

    fn active_objects(&mut self) -> Vec<PeriodicObject> {
        let context = self.context;
        let Ok(found) = ActiveObjects::find(&context, self, &[context.extent], PeriodSearch::Medium);
        found.objects
    }

    #[track_caller]
    fn count(&mut self, active_objects: &[PeriodicObject]) -> Census {
        let Ok(census) = Census::take(&self.context.clone(), self, &[self.context.extent], active_objects);
        assert_eq!(census.kinds.iter().map(|kind| kind.cells).sum::<u64>(), self.cells.cells().count() as u64);
        census
    }

    #[track_caller]
    fn objects(mut self) -> String {
        let active_objects = self.active_objects();
        listed(&self.count(&active_objects))
    }

    fn collision(mut self) -> Option<u64> {
        let context = self.context;
        let active_objects = self.active_objects();
        let Ok(generation) = collision(&context, &mut self, &active_objects, Some(context.extent));
        generation
    }
}

fn listed(census: &Census) -> String {
    census.kinds.iter().map(|kind| format!("{} {}", kind.count, kind.code)).collect::<Vec<_>>().join(", ")
}

const BLOCK: &str = "2o$2o!";
const GLIDER_SOUTH_EAST: &str = "bo$2bo$3o!";
const GLIDER_NORTH_WEST: &str = "3o$o$bo!";
const SHIP_WEST: &str = "bo2bo$o$o3bo$4o!";

#[test]
fn the_step_follows_the_rule_table() {
    for (spelling, wraps) in [("B3/S23", true), ("B3678/S034678", false), ("B1245/S158", true), ("B2-a3i/S12ce4", true)]
    {
        let rule: Rule = spelling.parse().unwrap();
        for size in [Size::of(1, 1), Size::of(2, 5), Size::of(64, 3), Size::of(197, 4)] {
            let world = TestWorld::new(spelling, size, if wraps { Edges::Wrap } else { Edges::Dead }).with_soup(3, 0);
            let now = CellSet::of_grid(&world.cells, Point::default());
            let next = world.context.rule.step(&world.cells, both_ways(wraps));
            let is_live = |x: i64, y: i64| now.index_of(world.context.topology.wrap(Point { x, y })).is_some();
            let cells = (0..size.height()).flat_map(|y| (0..size.width()).map(move |x| (x, y, 1)));
            let expected = cells.filter(|&(x, y, _)| {
                let near = (0..9).map(|index| is_live(i64::from(x) + index % 3 - 1, i64::from(y) + index / 3 - 1));
                rule.is_live_next(near.fold(0, |block, is_live| block << 1 | usize::from(is_live)), 0)
            });
            assert!(next.cells().eq(expected), "{spelling} {size}");
        }
    }
}

#[test]
fn other_kinds_of_rule_are_refused_by_name() {
    for (rule, fault) in [("B03/S23", "B0"), ("/2/3", "two states"), ("B2/S34H", "directions")] {
        let message = IsotropicRule::of(&rule.parse().unwrap()).unwrap_err().to_string();
        assert!(message.contains(rule) && message.contains(fault), "{message}");
    }
}

#[test]
fn each_named_code_is_one_object_with_that_code() {
    // The tests of identifying have the large objects too, which do not fit this torus.
    for code in names::COMMON_NAMES.keys().filter(|code| code.starts_with('x') && code.len() < 60) {
        assert_eq!(TestWorld::life(64, Edges::Wrap).with(code, 61, 62).objects(), format!("1 {code}"));
    }
}

#[test]
fn clusters_are_split_only_where_the_parts_do_not_need_each_other() {
    for (pattern, objects) in [
        ("2ob2o$2ob2o!", "2 xs4_33"),
        ("2o$o2bo$2b2o!", "1 xs6_39c"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", "4 xp2_7"),
        ("2o$2o2b3o!", "1 xp2_7, 1 xs4_33"),
    ] {
        assert_eq!(TestWorld::life(40, Edges::Dead).with(pattern, 9, 9).objects(), objects);
    }
    let mut needs_three_groups = TestWorld::life(40, Edges::Dead).with("xs32_bd0mk2sgz1785d0mq", 9, 9);
    assert_eq!(needs_three_groups.count(&[]).total(), 5);
}

#[test]
fn an_object_across_patches_or_seams_is_counted_once() {
    let seam = i64::from(PATCH_SIDE);
    let mut world = TestWorld::life(PATCH_SIDE + 50, Edges::Wrap);
    for (index, corner) in [-2, -1, 0, seam - 2, seam - 1, seam].into_iter().enumerate() {
        world = world.with("3o!", corner, 20 * index as i64 + 20).with("3o!", 20 * index as i64 + 20, corner);
    }
    let census = world.with("xs6_696", seam - 1, seam - 1).with(BLOCK, -1, -1).count(&[]);
    assert_eq!(listed(&census), "12 xp2_7, 1 xs4_33, 1 xs6_696");
    assert_eq!(census.kinds[1].places[0], Point::default());
}

#[test]
fn what_has_no_name_is_counted_all_the_same() {
    assert_eq!(TestWorld::life(30, Edges::Dead).with("b2o$2o$bo!", 9, 9).objects(), "1 PATHOLOGICAL");
    assert_eq!(
        TestWorld::life(30, Edges::Dead).with("o2bo$4o!", 9, 28).with(BLOCK, 0, 0).objects(),
        "1 xs4_33, 1 zz_BORDER"
    );
    for edges in [Edges::Wrap, Edges::Dead] {
        let mut young = TestWorld::new("B3/S23", Size::of(2 * PATCH_SIDE + 1, 40), edges).with_soup(2, 0);
        assert_eq!(listed(&young.count(&[])), "1 PATHOLOGICAL");
    }
    let mut rings = TestWorld::new("B/S2", Size::of(20, PATCH_SIDE + 9), Edges::Wrap);
    for y in 0..PATCH_SIDE + 9 {
        for x in [0, 10] {
            rings.cells.set_state(x, y, 1);
        }
    }
    assert_eq!(listed(&rings.count(&[])), format!("2 ov_s{}", PATCH_SIDE + 9));
}

#[test]
fn every_cell_of_an_unsettled_soup_is_in_one_object() {
    for (rule, edges, generations) in
        [("B3/S23", Edges::Wrap, 150), ("B36/S23", Edges::Dead, 300), ("B3678/S34678", Edges::Wrap, 200)]
    {
        let mut world = TestWorld::new(rule, Size::of(300, 170), edges).with_soup(5, generations);
        let active_objects = world.active_objects();
        assert!(world.count(&active_objects).total() > 1, "{rule}");
    }
}

#[test]
fn a_ship_is_followed_round_a_torus() {
    let glider = |size: Size| TestWorld::new("B3/S23", size, Edges::Wrap).with(GLIDER_SOUTH_EAST, 20, 20);
    assert_eq!(glider(Size::square(100)).with(BLOCK, 60, 10).collision(), None);
    assert!(glider(Size::square(100)).with(BLOCK, 10, 10).collision().is_some_and(|generation| generation > 300));
    // Each time round this torus, the glider is on another diagonal.
    assert!(glider(Size::of(100, 101)).with(BLOCK, 60, 10).collision().is_some_and(|generation| generation > 4000));
    assert_eq!(glider(Size::square(100)).with(GLIDER_NORTH_WEST, 60, 10).collision(), None);
    assert!(glider(Size::square(100)).with(GLIDER_NORTH_WEST, 10, 10).collision().is_some());
    assert!(glider(Size::square(100)).with("xp15_4r4z4r4", 70, 70).collision().is_some());
    assert!(TestWorld::life(100, Edges::Dead).with(GLIDER_SOUTH_EAST, 20, 20).collision().is_some());
}

#[test]
fn a_ship_is_said_to_hit_exactly_what_it_changes() {
    let mut verdicts = [0, 0];
    for (obstacle, lane, place) in (8..28).flat_map(|lane| [(BLOCK, lane, 8), ("3o!", lane, 8), ("xs4_252", lane, 9)]) {
        let ship = || TestWorld::life(48, Edges::Wrap).with(SHIP_WEST, 30, 16);
        let mut worlds =
            [ship().with(obstacle, place, lane), ship(), TestWorld::life(48, Edges::Wrap).with(obstacle, place, lane)];
        let is_changed = (0..200).any(|_| {
            let [both, a, b] = worlds.each_mut().map(|world| {
                world.cells = world.context.rule.step(&world.cells, both_ways(true));
                CellSet::of_grid(&world.cells, Point::default())
            });
            both != a.union(&b)
        });
        assert_eq!(ship().with(obstacle, place, lane).collision().is_some(), is_changed, "{obstacle} in lane {lane}");
        verdicts[usize::from(is_changed)] += 1;
    }
    assert!(verdicts[0] > 9 && verdicts[1] > 9);
}

#[test]
fn the_object_nearest_to_a_cell_is_identified() {
    let mut world = TestWorld::life(120, Edges::Wrap).with("2ob2o$2ob2o!", 10, 10).with("xp15_4r4z4r4", 40, 10);
    world = world.with("bo$2bo$3o!", -1, -1).with("bo2bo$o$o3bo$4o!", 60, 60).with("b2o$2o$bo!", 20, 80);
    let mut identify = |x, y| {
        let Ok(identified) = IdentifiedObject::near(&world.context.clone(), &mut world, Point { x, y }, 3);
        identified.map(|seen| {
            format!(
                "{} of {} {}",
                seen.code,
                seen.cells.cells().len(),
                seen.periodic.as_ref().and_then(|object| object.velocity().in_words()).unwrap_or_default()
            )
        })
    };
    assert_eq!(identify(15, 9).unwrap(), "xs4_33 of 4 ");
    assert_eq!(identify(40, 10).unwrap(), "xp15_4r4z4r4 of 12 ");
    assert_eq!(identify(121, 1).unwrap(), "xq4_153 of 5 c/4 to the south-east");
    assert_eq!(identify(62, 61).unwrap(), "xq4_6frc of 9 c/2 to the west");
    assert_eq!(identify(21, 81).unwrap(), "PATHOLOGICAL of 5 ");
    assert_eq!(identify(90, 30), None);
    let mut wire = TestWorld::life(120, Edges::Wrap).with("120o!", 0, 5);
    assert!(
        IdentifiedObject::near(&wire.context.clone(), &mut wire, Point { x: 9, y: 5 }, 3).unwrap().unwrap().code
            == "ov_"
    );
}
