//! Time, new worlds, and the look.

use super::*;

#[test]
fn the_transport_drives_time() {
    let mut window = TestWindow::new(64, None);
    window.click("Step");
    window.click("Big step");
    window.until(|status| status.generation == 102);
    window.enter("Go to generation", "1,500");
    window.until(|status| status.generation == 1500);
    window.enter("Go to generation", "7");
    window.until(|status| status.generation == 7);
    window.click("Step back");
    window.until(|status| status.generation == 6);
    window.click("Run");
    window.set_number("Generations in a big step", "1e3");
    window.press(Modifiers::NONE, Key::Escape);
    window.click("Big step");
    window.until(|status| status.generation == 1006);
    window.enter("Go to generation", "soon");
    window.until_shown("Generation: ");
    window.click("Dismiss");
    assert!(!window.shows("Generation: "));
    window.set_number("Speed", "250");
    assert_eq!(window.explorer().playback.speed, Speed::new(250.0));
    window.0.get_by_role_and_label(Role::Slider, "Speed").click();
    window.0.run_steps(2);
    assert!((300.0..700.0).contains(&window.explorer().playback.speed.per_second()));
    window.enter("Go to generation", "7");
    window.until(|status| status.generation == 7);
    window.click("Play");
    window.until(|status| status.generation > 7 && status.is_playing);
    window.click("Pause");
    window.until(|status| !status.is_playing);
    window.click("Back to the start");
    window.until(|status| status.generation == 0);
    window.click("Clear");
    window.until(|status| status.population.count == 0);
}

#[test]
fn the_world_tab_changes_the_world_and_names_what_is_wrong() {
    let mut window = TestWindow::new(64, None);
    let population = window.explorer().view.status.as_ref().unwrap().population.count;
    window.enter("Size", "100x80");
    window.click("Dead border");
    window.enter("Rule", "highlife");
    window.until(|status| {
        status.rule.name() == Some("HighLife")
            && status.topology.edges() == Edges::Dead
            && status.topology.size() == Some(Size::of(100, 80))
    });
    window.until(|status| status.population.count == population && status.generation == 1 && !status.is_playing);
    window.enter("Rule", "B9");
    window.until_shown("not 9");
    let is_marked = |window: &TestWindow, name: &str| {
        window.0.get_by_role_and_label(Role::TextInput, name).accesskit_node().data().invalid().is_some()
    };
    assert!(is_marked(&window, "Rule") && !is_marked(&window, "Seed"));
    window.enter("Rule", "highlife");
    assert!(!is_marked(&window, "Rule"));
    window.enter("Rule", "B9");
    window.until_shown("not 9");
    window.enter("Size", "2000000000");
    assert!(!window.shows("not 9"));
    window.until_shown("the largest that would fit");
    window.set_number("Density", "25");
    window.enter("Seed", "42");
    window.until(|status| status.generation == 0);
    assert_eq!(
        usage::command(&window.explorer().world.spec, "view", &[]).unwrap(),
        "ashfield view --size 100x80 --edges dead --rule B36/S23 --density 0.25 --seed 42"
    );
    window.click_each(&["Library", "Add Pulsar to this world"]);
    window.until_shown("It is made for Life, and this world runs HighLife.");
    window.click("Switch the rule");
    window.until(|status| status.rule.is_life());
    window.click("Open as world");
    window
        .until(|status| status.population.count == 48 && !status.is_playing && status.topology.edges() == Edges::Open);
    window.click("World");
    assert!(
        ["Bounding box: 13 × 13", "by John Conway", "An oscillator of period 3"].iter().all(|text| window.shows(text))
    );
    assert_eq!(window.0.get_by_role_and_label(Role::TextInput, "Size").value().unwrap(), "");
    window.click("Torus");
    window.until(|status| status.topology.wraps() && status.topology.size() == Some(Size::square(61)));
    window.click_each(&["Endless", "Gallery…", "Seeds"]);
    window.until(|status| status.topology.is_plane() && status.rule.name() == Some("Seeds"));
}

#[test]
fn the_look_is_changed_explained_and_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/viewer.json");
    let mut window = TestWindow::new(64, Some(path.clone()));
    assert_eq!((window.explorer().style.view, window.explorer().tools.tool), (View::Activity, Tool::Pan));
    window.click("Look");
    assert!(window.shows("Oscillator of period 2, 3 or 6") && window.shows("Still life"));
    window.click_each(&["Trail", "paper", "Grid lines", "Follow the live cells", "Population graph", "Scatter"]);
    assert!(window.shows("Was live a moment ago") && !window.0.ctx.global_style().visuals.dark_mode);
    window.click("Hide the side panel");
    assert!(!window.shows("Palette"));
    window.click("Show the side panel");
    assert!(window.shows("Palette"));
    window.click_each(&["View", "Hide the controls"]);
    let explorer = window.explorer();
    assert_eq!(
        explorer.style,
        Style { palette: "paper".parse().unwrap(), grid_lines: false, ..Style::of_window(View::Trail) }
    );
    assert!(
        explorer.auto_camera.follows_cells && explorer.controls.graph.is_shown && explorer.tools.tool == Tool::Scatter
    );
    drop(window);
    let mut window = TestWindow::new(64, Some(path));
    assert!(window.explorer().style.palette.is_light() && !window.explorer().window.settings.shows_controls);
    window.0.hover_at(egui::pos2(30.0, 300.0));
    window.0.run_steps(2);
    window.click("Show the controls");
    assert!(window.shows("Small board"));
}

#[test]
fn a_click_on_the_minimap_goes_there_and_picking_holds_at_another_scale_factor() {
    let mut window = TestWindow::new(1600, None);
    window.click_each(&["Zoom in", "Zoom in", "Zoom in", "Zoom in", "Zoom in", "Zoom out"]);
    window.wait(|window| window.explorer().view.camera().zoom == 4.0);
    let map = window.0.get_by_label("Minimap").rect();
    window.press_at(map.left() + 120.0, map.top() + 40.0);
    window.wait(|window| !window.explorer().view.motion.is_moving());
    assert_eq!(window.explorer().view.camera().centre.cell, Point { x: 400, y: -400 });

    window.0.drop_at(map.left_top() + egui::vec2(120.0, 40.0));
    for _ in 0..4 {
        window.press(Modifiers::COMMAND, Key::Plus);
    }
    let view = &window.explorer().view;
    let canvas = window.0.get_by_label("The world").rect();
    assert!(view.pixels_per_point == 1.5 && view.camera().viewport.x > 600.0, "{:?}", view.camera());
    let middle = view.to_points(view.corner + view.camera().viewport / 2.0).to_pos2();
    assert!(middle.distance(canvas.center()) < 1.0, "{middle} is not the middle of {canvas}");
    assert_eq!(view.cell_at(middle + egui::vec2(41.0, 1.0) / 1.5), Point { x: 410, y: -400 });
}

#[test]
fn a_long_rewind_shows_progress_and_can_be_stopped() {
    // With no memory for a checkpoint, going back takes as long as getting there did.
    let mut window = TestWindow::with_history(2048, None, 4000);
    window.enter("Rule", "Seeds");
    // How long a rewind must be to show its progress depends on the machine, so each try goes twice as far.
    let is_stopped_midway = |goal: u64| {
        window.enter("Go to generation", &goal.to_string());
        window.until(|status| status.generation == goal);
        window.click("Step back");
        let generation = |window: &TestWindow| window.explorer().view.status.as_ref().unwrap().generation;
        window.wait(|window| window.shows("Rewinding") || generation(window) < goal);
        if window.shows("Rewinding") {
            window.click("Stop here");
        }
        window.until(|status| status.generation < goal);
        generation(&window) < goal - 1
    };
    assert!((8..30).map(|doublings| 1 << doublings).any(is_stopped_midway));
    window.until(|status| status.goal.is_none() && !status.is_playing && status.rule.name() == Some("Seeds"));
}

#[test]
fn escape_stops_a_jump_forwards() {
    let mut window = TestWindow::new(64, None);
    window.enter("Rule", "Seeds");
    window.enter("Go to generation", "1e15");
    window.until_shown("Going to generation 1,000,000,000,000,000");
    window.0.key_press(Key::Escape);
    window.until(|status| status.goal.is_none() && !status.is_playing && status.generation > 1);
}

#[test]
fn randomize_leaves_a_paused_board_paused_and_a_playing_one_playing() {
    let mut window = TestWindow::new(64, None);
    let seed = |window: &TestWindow| window.explorer().world.spec.soup().unwrap().seed;
    window.click("Randomize");
    window.wait(|window| seed(window) != 1 && window.explorer().is_idle());
    assert!(window.status().generation == 0 && !window.explorer().playback.is_playing);
    let second = seed(&window);
    window.click_each(&["Play", "Randomize"]);
    window.wait(|window| seed(window) != second && window.status().is_playing);
}

#[test]
fn a_new_size_refits_the_camera() {
    let mut window = TestWindow::new(1024, None);
    window.enter("Size", "50");
    window.until(|status| status.topology.size() == Some(Size::square(50)));
    let view = &window.explorer().view;
    assert!(view.camera() == view.fitted(window.status()) && view.camera().zoom > 10.0);
    assert!(window.shows("The new size cut off"));
}

#[test]
fn a_glider_runs_whether_it_is_opened_or_still_floats() {
    let mut window = TestWindow::new(64, None);
    window.click_each(&["Library", "Glider"]);
    window.until(|status| status.population.count == 5);
    window.click("Play");
    window.until(|status| status.generation >= 4 && status.population.count == 5);
    assert!(window.explorer().auto_camera.follows_cells && !window.shows("It has settled"));

    window.click_each(&["World", "Small board", "Library", "Add Glider to this world"]);
    window.until_shown("Click to place");
    assert_eq!(window.status().population.count, 0);
    window.click("Play");
    window.until(|status| {
        status.generation >= 4 && status.population.count == 5 && status.topology.edges() == Edges::Dead
    });
}

#[test]
fn the_help_has_the_rules_the_keys_and_things_to_try() {
    let mut window = TestWindow::new(64, None);
    window.click_each(&["How it works", "Keys"]);
    assert!(["Time", "Backspace", "Moving about"].iter().all(|text| window.shows(text)));
    window.click("Close");
    let mut try_out = |thing: &str, has_worked: fn(&TestWindow) -> bool| {
        window.press(Modifiers::NONE, Key::H);
        assert!(
            ["Underpopulation", "Survival", "Overpopulation", "Reproduction"].iter().all(|rule| window.shows(rule))
        );
        window.click(thing);
        window.wait(has_worked);
    };
    try_out("Watch a big soup burn out", |window| window.status().topology.size() == Some(Size::square(4096)));
    try_out("Draw on a small board", |window| window.status().topology.size() == Some(SMALL_BOARD));
    try_out("Fire a glider gun", |window| window.status().population.count == 36);
    try_out("Jump a billion generations", |window| window.explorer().world.description.name == "Breeder");
    try_out("Hunt for rare objects", |window| window.shows("Stop searching"));
}

#[test]
fn the_age_view_and_soft_cells_are_chosen_and_the_views_command_is_copied() {
    let mut window = TestWindow::new(64, None);
    window.click_each(&["Look", "Age", "Soft cells"]);
    assert!(window.shows("Last changed early, or late"));
    window.click("File");
    window.click("Copy the command that draws this view");
    window.until_shown("--view=age --palette=ember --cells=soft --out=view.png");
    assert!(window.shows("ashfield render --size 64x64") && window.shows("--seed 1 --gens=1 "));

    window.stamp("3o!", [0, 0]);
    window.until(|status| status.is_edited);
    window.click_each(&["File", "Copy the command that draws this view"]);
    window.until_shown("No command makes these cells again");
}
