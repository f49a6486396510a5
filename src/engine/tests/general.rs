//! The general path: Larger than Life, rule tables, and the surfaces with twists and shifts.

use super::*;
use crate::life::Seams;
use crate::life::rule_table::random::{RandomTable, random_states};

/// The CPU's instruction sets, and a GPU that cuts a small grid into a few slabs, however many planes its rule has.
fn backends() -> impl Fn(&Rule) -> Vec<Backend> {
    let cpus = cpu_backends(3, u32::MAX);
    let gpu = gpu_unless_skipped();
    let gpus: Vec<Backend> = (1..=8).filter_map(|planes| Some(gpu_backend(gpu.clone()?, None, 80 * planes))).collect();
    move |rule| cpus.iter().chain(gpus.get(rule.planes() as usize - 1)).cloned().collect()
}

/// Births and survivals are at about half of the cells, so that a soup neither dies nor fills at once.
fn larger_rules(ranges: impl Strategy<Value = u32>) -> impl Strategy<Value = Rule> {
    let counts = || proptest::collection::vec((0.0..0.7, 0.0..0.15), 1..4);
    (ranges, select(&[2, 2, 3, 6, 256][..]), "[MMNC]", counts(), counts()).prop_map(
        |(range, states, shape, birth, survival)| {
            let rule = |birth: &str, survival: &str| format!("R{range},C{states},S{survival},B{birth},N{shape}");
            let any: Rule = rule("1", "1").parse().unwrap();
            let crate::life::Family::Larger(larger) = any.family() else { unreachable!() };
            let spell = |list: Vec<(f64, f64)>| {
                let count = |share: f64| (share * f64::from(larger.cells())) as u32;
                list.iter().map(|(from, more)| format!("{}-{},", count(*from), count(from + more))).collect::<String>()
            };
            rule(&spell(birth), &spell(survival)).parse().unwrap()
        },
    )
}

fn surfaces() -> impl Strategy<Value = Edges> {
    let joined = |twists, shifts| Edges::Joined(Seams::Opposite { twists, shifts });
    prop_oneof![
        (-70..70).prop_map(move |shift| joined([false; 2], [shift, 0])),
        (-70..70).prop_map(move |shift| joined([false; 2], [0, shift])),
        (0..2).prop_map(move |shift| joined([true, false], [shift, 0])),
        (0..2).prop_map(move |shift| joined([false, true], [0, shift])),
        Just(joined([true; 2], [0; 2])),
        Just(Edges::Joined(Seams::Sphere)),
    ]
}

fn on_surfaces(grids: impl Strategy<Value = Grid>) -> impl Strategy<Value = Grid> {
    let on_surface = |(grid, edges): (Grid, Edges)| match edges {
        Edges::Joined(Seams::Sphere) => Grid { edges, size: Size::square(grid.size.height()), ..grid },
        _ => Grid { edges, ..grid },
    };
    (grids, surfaces()).prop_map(on_surface)
}

fn valid(grids: impl Strategy<Value = Grid>) -> impl Strategy<Value = Grid> {
    grids.prop_filter("the rule suits the grid", |grid| grid.check().is_ok())
}

fn tables() -> impl Strategy<Value = Rule> {
    RandomTable::any().prop_map(|table| table.rule())
}

/// Starts from cells in several states, which no soup has.
fn check_from_random_states(backends: impl Fn(&Rule) -> Vec<Backend>, cases: u32, grids: impl Strategy<Value = Grid>) {
    let outcome = TestRunner::new(seeded(cases)).run(&(valid(grids), any::<u64>(), 1..9u64), |(grid, seed, goal)| {
        let cells = random_states(grid.size, &grid.rule, seed);
        let stepped = |backend: &Backend| {
            let mut engine = backend.create(grid.clone()).unwrap();
            engine.write(grid.size.area(), &cells).unwrap();
            run_in_small_parts(&mut *engine, goal / 3);
            run(&mut *engine, goal - goal / 3);
            engine
        };
        let mut reference = stepped(&Backend::reference());
        for backend in &backends(&grid.rule) {
            assert_same(&mut *stepped(backend), &mut *reference);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn random_rules_of_larger_than_life_match_the_reference() {
    let backends = backends();
    check_stepping_by_rule(&backends, 24, valid(grids(Size::of(300, 130), larger_rules(1..9u32))), 6);
    check_stepping_by_rule(&backends, 6, valid(grids(Size::of(150, 90), larger_rules(15..35u32))), 2);
    check_stepping_by_rule(&backends, 2, valid(grids(Size::of(9000, 64), larger_rules(1..3u32))), 2);
}

#[test]
fn the_longest_ranges_match_the_reference() {
    let backends = backends();
    for (rule, width, height) in
        [("R500,C0,M1,S800..900,B700..850,NM", 700, 3), ("R500,C3,S500-600,B400-520,NC", 3, 560)]
    {
        let grid = Grid { size: Size::of(width, height), edges: Edges::Dead, rule: rule.parse().unwrap() };
        let soup = Soup::new(1, Density::new(0.35).unwrap());
        let mut wanted = filled(&Backend::reference(), &grid, soup);
        run(&mut *wanted, 1);
        assert!(wanted.population_and_bounds().unwrap().population > 0);
        for mut engine in backends(&grid.rule).iter().map(|each| filled(each, &grid, soup)) {
            run(&mut *engine, 1);
            assert_same(&mut *engine, &mut *wanted);
        }
    }
}

#[test]
fn gpu_runs_long_ranges_across_workgroups_and_slabs() {
    let rule: Rule = "R40,C0,M1,S2500..3300,B2900..3280,NM".parse().unwrap();
    let gpu = gpu();
    // The first has one slab of several workgroups' height. In the second, a slab's range takes in five others.
    for (max_texture_side, height) in [(8192, 1100), (44, 300)] {
        for edges in [Edges::Wrap, Edges::Dead] {
            let grid = Grid { size: Size::of(333, height), edges, rule: rule.clone() };
            let backends = [gpu_backend(gpu.clone(), None, max_texture_side), Backend::cpu(Threads::SINGLE)];
            let [mut engine, mut wanted] = backends.map(|backend| filled(&backend, &grid, Soup::new(1, Density::HALF)));
            run(&mut *engine, 1);
            run(&mut *wanted, 1);
            assert!(wanted.population_and_bounds().unwrap().population > 0);
            assert_same(&mut *engine, &mut *wanted);
        }
    }
}

#[test]
fn random_tables_match_the_reference() {
    check_from_random_states(backends(), 30, grids(Size::of(300, 130), tables()));
}

#[test]
fn tables_that_only_count_match_the_reference_on_the_fast_kernels() {
    let rules = RandomTable::counting().prop_map(|table| table.rule());
    let grids = grids(Size::of(300, 130), rules).prop_map(|grid| {
        assert!(!grid.needs_general_path());
        grid
    });
    check_from_random_states(backends(), 12, grids);
}

#[test]
fn every_surface_matches_the_reference() {
    let backends = backends();
    check_from_random_states(&backends, 60, on_surfaces(grids(Size::of(300, 260), rules_among(&["B3/S23", "W110"]))));
    check_from_random_states(
        &backends,
        20,
        on_surfaces(grids(Size::of(200, 130), prop_oneof![random_rules(), tables()])),
    );
}

#[test]
fn the_general_path_edits_reads_summarises_and_reshapes() {
    let rules = || rules_among(&["B3/S23", "WireWorld", "Langtons-Ant", "R2,C4,M1,S6..11,B7..9,NM"]);
    let all =
        || valid(prop_oneof![grids(Size::of(200, 130), rules()), on_surfaces(grids(Size::of(200, 130), rules()))]);
    let gpu = gpu_unless_skipped().map(|gpu| gpu_backend(gpu, None, 200));
    for backend in [cpu_backend(Level::new(), 2, 17)].into_iter().chain(gpu) {
        check_editing_on(&backend, 16, all);
    }
}
