//! Drawing, pasting and selecting.

use super::*;

#[test]
fn a_small_board_is_one_click_away_and_a_click_on_it_makes_a_cell() {
    let mut window = TestWindow::new(64, None);
    window.click("Small board");
    window.until(|status| status.topology.size() == Some(Size::square(50)) && status.topology.edges() == Edges::Dead);
    window.until_still();
    window.drag([3, 4], [3, 4]);
    window.until_cells(1, [3, 4, 4, 5]);

    window.click("Play");
    window.until_shown("No cells are left");
    window.click("Back to the start");
    window.until_cells(1, [3, 4, 4, 5]);
    window.click("Clear");
    window.until(|status| status.population.count == 0);
    window.click("Pan");
    let middle = window.position(0, 0);
    window.0.hover_at(middle);
    window.0.step();
    window.0.get_by_label("The world").click();
    window.until(|status| status.population.count == 1);
    assert_eq!(window.explorer().tools.tool, Tool::Draw);

    window.set_number("Brush", "3");
    window.drag([10, 10], [10, 10]);
    window.until(|status| status.population.count > 5);
    window.click("Randomize");
    window.until_shown("Undo brings your drawing back.");
    assert_eq!(window.explorer().tools.tool, Tool::Draw);
    window.click("Undo");
    window.until_cells(10, [0, 0, 12, 12]);
    window.click("Redo");
    window.until(|status| status.population.count > 1000);
}

#[test]
fn a_paste_is_turned_placed_and_cancelled_from_its_bar() {
    let mut window = TestWindow::new(64, None);
    window.click("Clear");
    for (buttons, population) in
        [(&["Turn left", "Flip left to right", "Flip top to bottom", "Place it"][..], 5), (&["Close"], 5)]
    {
        window.0.event(egui::Event::Paste("5o!".into()));
        window.until_shown("Click to place");
        window.click_each(buttons);
        window.until(|status| status.population.count == population);
        assert!(!window.shows("Click to place") && window.status().population.bounds.unwrap().height() == 5);
    }
}

#[test]
fn a_pasted_array_is_placed_like_any_pattern() {
    let mut window = TestWindow::new(64, None);
    window.click("Clear");
    window.stamp("[[0, 1, 0], [0, 0, 1], [1, 1, 1]]", [0, 0]);
    window.until_cells(5, [-1, -1, 2, 2]);
}

#[test]
fn a_swatch_picks_the_state_to_draw() {
    let mut window = TestWindow::new(64, None);
    window.click("Clear");
    window.enter("Rule", "wireworld");
    window.until_shown("Draws: electron head");
    window.click("wire");
    window.drag([0, 0], [5, 0]);
    window.click("electron head");
    window.drag([6, 0], [6, 0]);
    // If every cell had been drawn as an electron head, none would be left after a big step.
    window.click("Big step");
    window.until(|status| status.generation >= 100);
    window.until_cells(7, [0, 0, 7, 1]);
    window.enter("Rule", "B3/S23:K40*,30");
    window.until(|status| status.topology.edges().name() == "Klein bottle");
}

#[test]
fn a_stroke_ends_when_focus_is_lost_and_is_discarded_only_after_asking() {
    let mut window = TestWindow::new(64, None);
    window.click("Clear");
    window.click("Draw");
    window.press_at(700.0, 400.0);
    window.0.event(egui::Event::WindowFocused(false));
    window.0.hover_at(egui::pos2(900.0, 400.0));
    window.0.drop_at(egui::pos2(900.0, 400.0));
    window.0.event(egui::Event::WindowFocused(true));
    window.until(|status| status.population.count == 1);

    window.try_to_close();
    window.until_shown("Discard your drawing?");
    window.click("Discard");
    assert!(window.explorer().world.unsaved.question(0).is_none());
}

#[test]
fn quitting_offers_to_save_only_the_world_that_was_drawn_on_and_then_quits() {
    let mut window = TestWindow::new(64, None);
    let folder = tempfile::tempdir().unwrap();
    window.stamp("3o!", [0, 0]);
    window.click_each(&["Library", "Pulsar"]);
    window.until(|status| status.population.count == 48);
    window.try_to_close();
    window.until_shown("Discard an earlier drawing?");
    window.click("Undo");
    window.until(|status| status.topology.wraps());
    window.try_to_close();
    window.click("Save first…");
    window.0.get_by_role_and_label(Role::TextInput, "File").type_text(folder.path().join("mine.rle").to_str().unwrap());
    window.0.step();
    window.0.key_press(Key::Enter);
    // The command to close the window is there for only one frame, which `wait` could step over.
    window.step_until(|window| window.asks_window_to(&ViewportCommand::Close));
    assert!(folder.path().join("mine.rle").exists());
}

#[test]
fn going_back_keeps_what_was_drawn_and_set_by_then() {
    let mut window = TestWindow::new(64, None);
    window.click("Clear");
    window.until(|status| status.generation == 0);
    window.click("Draw");
    window.press_at(700.0, 400.0);
    window.0.drop_at(egui::pos2(700.0, 400.0));
    window.click("Big step");
    window.until(|status| status.generation == 100 && status.population.count == 0);
    window.enter("Rule", "Seeds");
    window.click("Big step");
    window.enter("Go to generation", "150");
    window.until(|status| status.generation == 150 && status.rule.name() == Some("Seeds"));
    window.click("Back to the start");
    window.until(|status| status.generation == 0 && status.population.count == 1 && status.rule.is_life());
}

#[test]
fn a_selection_across_a_seam_is_counted_turned_filled_saved_and_opened() {
    let mut window = TestWindow::new(64, None);
    let folder = tempfile::tempdir().unwrap();
    window.click("Clear");
    window.stamp("5o!", [32, 0]);
    window.stamp("2o$2o!", [0, 0]);
    window.click("Select");
    window.drag([25, -3], [36, 4]);
    window.until_shown("Selection: 12 × 8, population 5");
    window.click_each(&["More…", "Clear outside", "More…", "Shrink to fit"]);
    window.until_shown("Selection: 5 × 1, population 5");
    window.click("Turn right");
    window.until_cells(5, [-32, -2, -31, 3]);
    window.click("Save it…");
    window.enter("File", folder.path().join("part").to_str().unwrap());
    window.until_shown("Saved");
    let saved = std::fs::read_to_string(folder.path().join("part.rle")).unwrap();
    assert!(saved.ends_with("x = 1, y = 5, rule = B3/S23\no$o$o$o$o!\n"), "{saved}");
    window.click_each(&["More…", "Open as world"]);
    window.until(|status| status.topology.edges() == Edges::Open && status.population.count == 5);

    window.click("Undo");
    window.until(|status| status.topology.edges() == Edges::Wrap);
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    window.until_shown("Selection: 64 × 64");
    window.click_each(&["More…", "Fill at random"]);
    window.until(|status| status.population.count > 1800);
    window.click("Clear inside");
    window.until(|status| status.population.count == 0);
    window.stamp("3o!", [0, 0]);
    window.click_each(&["More…", "Count its objects"]);
    window.until_shown("blinker: 1");
    window.click("Copy");
    window.until_shown("Copied as RLE");
    window.click("Cut");
    window.until(|status| status.population.count == 0);
    window.click("Deselect");
    assert!(window.explorer().focus.selected().is_none());
}

#[test]
fn a_selection_too_large_for_the_clipboard_is_offered_as_a_file_and_not_cut() {
    let mut window = TestWindow::new(4096, None);
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    window.0.run_steps(2);
    window.0.event(egui::Event::Cut);
    window.until_shown("too large for the clipboard");
    window.click("Cancel");
    window.click("Step");
    window.until(|status| status.generation == 2 && status.population.count > 0 && !status.can_undo);
}

#[test]
fn a_step_too_large_to_undo_is_made_only_after_asking() {
    let mut window = TestWindow::with_history(256, None, 4000);
    window.click("Clear");
    for (answer, population) in [("Cancel", 0), ("Go on", 2)] {
        window.stamp("o199$199bo!", [0, 0]);
        window.until_shown("This cannot be undone");
        window.click(answer);
        window.until(|status| status.population.count == population && status.can_undo == (population == 0));
    }
}

#[test]
fn a_pattern_a_trillion_cells_wide_is_edited_identified_rewound_and_fitted() {
    const GENERATION: u64 = 6_000_000_000_000;
    const CELLS: u128 = 36 + GENERATION as u128 / 6;
    let backend = Backend::hashlife();
    let gun = Some((Arc::new(find_pattern("gosper-gun".as_ref(), &RuleFinder::default()).unwrap()), String::new()));
    let world = WorldRequest { pattern: gun, ..Default::default() }.resolve(&backend).unwrap().0;
    let start = StartOptions {
        generation: Some(GENERATION),
        centre: Some(Point { x: 0, y: 30 }),
        zoom: Some(8.0),
        ..Default::default()
    };
    let mut window = TestWindow::open(world, backend, None, 1 << 28, start);
    let until_count = |window: &mut TestWindow, count: u128| window.until(|status| status.population.count == count);
    window.until_shown("HashLife");
    window.click("Draw");
    window.drag([-20, 20], [-18, 20]);
    until_count(&mut window, CELLS + 3);
    window.stamp("2o$2o!", [-20, 40]);
    until_count(&mut window, CELLS + 7);
    window.click("Identify");
    window.drag([-20, 40], [-20, 40]);
    window.until_shown("xs4_33");
    window.click("Select");
    window.drag([-30, 15], [-10, 30]);
    window.until_shown("population 3");
    window.click_each(&["More…", "Clear outside"]);
    until_count(&mut window, 3);
    window.click("Undo");
    until_count(&mut window, CELLS + 7);
    window.enter("Go to generation", "3e12");
    until_count(&mut window, 36 + 500_000_000_000);
    window.click("Fit everything in view");
    window.wait(|window| {
        let view = &window.explorer().view;
        !view.motion.is_moving() && view.camera().visible().contains(view.status.as_ref().unwrap().subject())
    });
    assert!(window.explorer().view.camera().zoom < 1e-8);
}
