//! Moving and identifying things, and trying rules.

use super::*;
use crate::life::Rule;
use crate::world::identify::PatternKind;

fn small_board() -> TestWindow {
    let mut window = TestWindow::new(64, None);
    window.click("Small board");
    window.until(|status| status.population.count == 0);
    window.until_still();
    window
}

fn open(window: &mut TestWindow, name: &str) {
    window.click("Library");
    window.enter("Search all patterns", name);
}

#[test]
fn a_selection_passes_over_other_cells_without_taking_them_and_each_move_is_undone() {
    let mut window = small_board();
    window.stamp("2o$2o!", [0, 0]);
    window.stamp("3o!", [-8, 0]);
    window.click("Select");
    window.drag([-9, 0], [-7, 0]);
    window.until_shown("Selection: 3 × 1, population 3");
    let centre = window.explorer().view.camera().centre;
    for _ in 0..16 {
        window.0.key_press(Key::ArrowRight);
    }
    window.until_cells(7, [-1, -1, 10, 1]);
    window.until_shown("Nothing collides");
    assert_eq!(window.explorer().view.camera().centre, centre);

    window.click("Advance it alone");
    window.until_cells(7, [-1, -1, 9, 2]);
    assert_eq!(window.status().generation, 0);
    window.drag([8, 0], [8, 10]);
    window.until_cells(7, [-1, -1, 9, 12]);
    // The border stops the selection.
    window.drag([8, 10], [26, 10]);
    window.until_cells(7, [-1, -1, 24, 12]);

    window.click_each(&["Undo", "Undo", "Undo"]);
    window.until_cells(7, [-1, -1, 10, 1]);
    window.wait(|window| window.explorer().focus.selected() == Some(Rect { left: 7, top: 0, right: 10, bottom: 1 }));
    window.click("Redo");
    window.until_cells(7, [-1, -1, 9, 2]);
}

#[test]
fn a_paste_is_nudged_and_advanced_and_its_collision_is_previewed() {
    let mut window = small_board();
    open(&mut window, "block");
    window.until_cells(4, [-1, -1, 1, 1]);
    assert_eq!(window.status().topology.size(), Some(SMALL_BOARD));

    window.0.event(egui::Event::Paste("bo$2bo$3o!".into()));
    window.0.hover_at(window.position(-6, -15));
    window.until_shown("2 × block");
    window.0.hover_at(window.position(-10, -10));
    window.wait(|window| window.shows("it leaves") && !window.shows("2 × block"));
    window.press(Modifiers::NONE, Key::ArrowLeft);
    for _ in 0..4 {
        window.press(Modifiers::NONE, Key::N);
    }
    // A nudged pattern stays where it is while the pointer goes elsewhere.
    window.0.hover_at(window.position(15, 3));
    window.click("Place it");
    window.until_cells(9, [-11, -10, 1, 1]);
    assert!(window.explorer().tools.paste.is_none());
}

#[test]
fn randomize_leaves_the_draw_tool_alone_and_a_hint_goes_once_it_is_not_needed() {
    let mut window = small_board();
    assert!(window.shows("Click or drag to draw") && !window.shows("Seed"));
    window.drag([0, 0], [2, 0]);
    assert!(!window.shows("Click or drag to draw") && window.shows("Brush"));
    window.click("Randomize");
    window.until(|status| status.population.count > 100);
    assert_eq!(window.explorer().tools.tool, Tool::Draw);
}

#[test]
fn a_click_on_a_guns_block_identifies_the_gun() {
    let mut window = TestWindow::new(64, None);
    open(&mut window, "gosper");
    window.until(|status| status.population.count == 36);
    window.until_still();
    let gun = window.status().population.bounds.unwrap();
    window.click("Identify");
    window.drag([gun.left, gun.top + 4], [gun.left, gun.top + 4]);
    window.until_shown("Emits: glider, in each period");
    assert!(window.shows("period-30 gun") && !window.shows("PATHOLOGICAL"));
}

#[test]
fn a_selected_oscillator_gets_its_map_and_a_search_can_be_stopped_and_taken_further() {
    let mut window = TestWindow::new(64, None);
    open(&mut window, "centinal");
    window.until(|status| status.topology.is_plane());
    window.press(Modifiers::COMMAND, Key::A);
    window.click("Identify it");
    window.until_shown("Map of each cell's period");
    assert!(window.shows("Cells of period 100") && window.shows("oscillator, period 100"));

    window.enter("Search all patterns", "breeder");
    window.until(|status| status.population.count > 3000);
    window.press(Modifiers::COMMAND, Key::A);
    window.press(Modifiers::NONE, Key::I);
    window.until_shown("Stop identifying");
    window.click("Stop identifying");
    assert!(window.shows("Nothing that repeats was found in"));
    window.click("Look further");
    assert!(window.explorer().focus.analysis().unwrap().is_running());
}

#[test]
fn a_cordership_is_one_object_to_the_count_and_to_the_tool() {
    let mut window = TestWindow::new(64, None);
    open(&mut window, "4-engine");
    window.until(|status| status.topology.is_plane());
    window.click_each(&["Objects", "Count the objects"]);
    window.until_shown("1 object of 1 kind");
    window.click("4-engine Cordership: 1");
    window.wait(|window| {
        let identity = window.explorer().focus.analysis().and_then(|analysis| analysis.identity());
        identity.is_some_and(|identity| identity.kind == PatternKind::Spaceship)
    });
    assert!(window.shows("spaceship, period 96, c/12 to the"));
}

#[test]
fn patterns_that_start_before_their_cycles_are_counted_as_the_census_counts_them() {
    let mut window = TestWindow::new(64, None);
    for (file, population, count, generation) in [
        ("Spaceships/corderships", 1207, "9 objects of 7 kinds", 88),
        ("Oscillators/p138", 832, "3 objects of 2 kinds", 136),
    ] {
        window.press(Modifiers::COMMAND, Key::O);
        window.until_shown("Open a pattern");
        window.enter("File", &format!("/usr/share/golly/Patterns/Life/{file}.rle"));
        window.until(|status| status.population.count == population);
        window.press(Modifiers::NONE, Key::K);
        window.until_shown(count);
        assert!(window.shows(&format!("once it settles at generation {generation}")));
    }
}

#[test]
fn the_exact_generation_of_settling_is_shown_without_a_card_for_common_ash() {
    let mut window = TestWindow::new(64, None);
    open(&mut window, "small exploder");
    window.until(|status| status.population.count == 7);
    window.enter("Go to generation", "5");
    window.until(|status| status.generation == 5);
    window.stamp("2o$2o!", [20, 0]);
    window.press(Modifiers::NONE, Key::End);
    window.until_shown("It has settled at generation 16,");
    assert!(window.shows("Settled at 16") && !window.shows("The rarest of its"));

    window.click("World");
    window.enter("Rule", "/2/3");
    window.press(Modifiers::COMMAND, Key::N);
    window.until(|status| status.population.count == 0);
    window.stamp("o!", [0, 0]);
    window.press(Modifiers::NONE, Key::End);
    window.until_shown("The last died at generation 2.");
}

#[test]
fn rules_are_chosen_from_the_gallery_toggled_and_mutated_and_a_big_soup_keeps_them() {
    let mut window = TestWindow::new(64, None);
    let has_rule = |text: &'static str| move |status: &WorldStatus| status.rule.to_string() == text;
    window.click("Born with 6");
    window.until(has_rule("B36/S23"));
    assert!(window.shows("Rule: HighLife") && window.status().is_playing);
    window.click("Survives with 3");
    window.until(has_rule("B36/S2"));

    window.click("Gallery…");
    window.type_and_enter("seeds");
    window.until(has_rule("B2/S"));
    assert_eq!(window.explorer().world.spec.soup().unwrap().density.to_string(), "0.02");
    window.click_each(&["Gallery…", "Life"]);
    window.until(has_rule("B3/S23"));

    window.click("Mutate");
    window.until(|status| !status.rule.is_life());
    let mutant = window.status().rule.clone();
    let differences = (0..512).filter(|&block| mutant.is_live_next(block, 0) != Rule::life().is_live_next(block, 0));
    assert!((1..=8).contains(&differences.count()), "{mutant}");
    window.click("Random");
    window.until(|status| status.rule != mutant);
    let random = window.status().rule.clone();
    window.click("Big soup");
    window.until(|status| status.topology.size() != Some(Size::square(64)));
    assert_eq!(window.status().rule, random);
}
