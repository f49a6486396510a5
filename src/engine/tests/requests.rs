//! Results that are collected after the engine has gone on.

use super::*;

#[test]
fn answers_describe_the_generation_at_which_they_were_asked_in_whatever_order_they_are_collected() {
    let grid = Grid { size: Size::of(700, 420), edges: Edges::Wrap, rule: Rule::life() };
    let answers_on = |backend: Backend, skipping: Skipping| {
        let mut engine = backend.create(grid.clone()).unwrap();
        engine.set_skipping(skipping);
        engine.fill(Soup::new(2, Density::HALF)).unwrap();
        let mut asked = Vec::new();
        for round in 0..6 {
            // These are more than one submission holds.
            let areas = (0..300).map(|index| Area { x: 2 * index, y: index, width: 70 + round, height: 9 });
            let cells = Pending::all(areas.map(|area| engine.request_cells(area).unwrap()).collect());
            let region = LodRegion {
                level: 2 * round,
                blocks: LodRegion::blocks_in(grid.size, 2 * round).area(),
                with_activity: true,
            };
            let counts =
                engine.request_population(grid.size.area()).unwrap().zip(engine.request_summary(region).unwrap());
            asked.push(cells.zip(counts));
            drop(engine.request_cells(grid.size.area()).unwrap());
            advance_by(&mut *engine, 24, ADVANCE_BUDGET);
            engine.write(Size::square(50).area(), &BitGrid::new(Size::square(50), 1)).unwrap();
        }
        engine.reshape(Grid { size: Size::ONE, ..grid.clone() }, Point::default()).unwrap();
        drop(engine);
        asked.into_iter().rev().map(|answer| answer.wait().unwrap()).collect::<Vec<_>>()
    };
    let wanted = answers_on(Backend::cpu(Threads::SINGLE), Skipping::Never);
    for skipping in [Skipping::Never, Skipping::Always] {
        assert!(answers_on(gpu_backend(gpu(), None, 200), skipping) == wanted, "{skipping:?}");
    }
}
