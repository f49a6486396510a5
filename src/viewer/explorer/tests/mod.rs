//! The panel and the dialogs, through egui_kittest, with a real engine behind them.

use std::time::{Duration, Instant};

use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::command::Tool;
use super::*;
use crate::history::HistoryBudget;
use crate::life::{Edges, Point, Size};
use crate::render::Palette;
use crate::world::{WorldRequest, WorldSpec, find_pattern};

struct TestWindow(Harness<'static, Option<Explorer>>);

impl TestWindow {
    /// A paused soup.
    fn new(side: u32, settings: Option<PathBuf>) -> Self {
        Self::with_history(side, settings, 1 << 28)
    }

    fn with_history(side: u32, settings: Option<PathBuf>, budget: u64) -> Self {
        let backend = Backend::cpu(Some(1)).unwrap();
        let world = WorldRequest { size: Some(Size::square(side)), seed: Some(1), ..Default::default() }
            .resolve(&backend)
            .unwrap()
            .0;
        Self::open(world, backend, settings, budget, StartOptions { generation: Some(1), centre: None, zoom: None })
    }

    fn open(
        world: WorldSpec,
        backend: Backend,
        settings: Option<PathBuf>,
        budget: u64,
        start_options: StartOptions,
    ) -> Self {
        let history = Arc::new(History::new(world, HistoryBudget::of_host(Some(budget))).into());
        let show = move |ui: &mut egui::Ui, explorer: &mut Option<Explorer>| {
            let screen_context = || ScreenContext {
                context: ui.ctx().clone(),
                display: crate::testing::gpu(),
                backend: backend.clone(),
                losses: 0,
                warn: drop,
            };
            explorer
                .get_or_insert_with(|| {
                    Explorer::new(
                        &screen_context(),
                        Arc::clone(&history),
                        start_options,
                        settings.clone(),
                        &RuleFinder::default(),
                    )
                    .unwrap()
                })
                .update(ui)
                .unwrap();
        };
        let mut window =
            Self(Harness::builder().with_size([1280.0, 800.0]).with_max_steps(1000).build_ui_state(show, None));
        window.until(|status| Some(status.generation) == start_options.generation);
        window
    }

    fn explorer(&self) -> &Explorer {
        self.0.state().as_ref().unwrap()
    }

    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.0.run_steps(3);
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "gave up at {:?}", self.explorer().view.status);
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&WorldStatus) -> bool) {
        self.wait(|window| window.explorer().view.status.as_ref().is_some_and(&holds));
    }

    #[track_caller]
    fn until_shown(&mut self, text: &str) {
        self.wait(|window| window.0.query_all_by_label_contains(text).next().is_some());
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_role_and_label(Role::Button, label).click();
        self.0.run_steps(3);
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, label).click();
        self.0.run_steps(2);
        self.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.0.run_steps(2);
        self.0.key_press(Key::Enter);
        self.0.run_steps(2);
    }

    fn press_at(&mut self, x: f32, y: f32) {
        self.0.hover_at(egui::pos2(x, y));
        self.0.step();
        self.0.drag_at(egui::pos2(x, y));
        self.0.run_steps(2);
    }

    /// Where the middle of a cell is in the window.
    fn position(&self, x: i64, y: i64) -> egui::Pos2 {
        self.explorer().view.rect_of(Rect::of_cell(Point { x, y })).center()
    }

    fn drag(&mut self, from: [i64; 2], to: [i64; 2]) {
        let [from, to] = [from, to].map(|[x, y]| self.position(x, y));
        self.press_at(from.x, from.y);
        self.0.hover_at(to);
        self.0.step();
        self.0.drop_at(to);
        self.0.run_steps(3);
    }

    /// Pastes a pattern with its middle on a cell.
    fn stamp(&mut self, text: &str, cell: [i64; 2]) {
        self.0.event(egui::Event::Paste(text.into()));
        self.until_shown("Click to place");
        self.drag(cell, cell);
    }

    #[track_caller]
    fn until_cells(&mut self, count: u128, [left, top, right, bottom]: [i64; 4]) {
        let bounds = Some(Rect { left, top, right, bottom });
        self.until(|status| (status.population.count, status.population.bounds) == (count, bounds));
    }
}

#[test]
fn the_panel_drives_time() {
    let mut window = TestWindow::new(64, None);
    window.click("Step");
    window.click("Big step");
    window.until(|status| status.generation == 102);
    window.enter("Go to generation", "1,500");
    window.until(|status| status.generation == 1500);
    window.enter("Go to generation", "7");
    window.until(|status| status.generation == 7);
    window.click("Play");
    window.until(|status| status.generation > 7 && status.is_playing);
    window.click("Pause");
    window.until(|status| !status.is_playing);
    window.click("Start");
    window.until(|status| status.generation == 0);
    window.click("Clear");
    window.until(|status| status.population.count == 0);
}

#[test]
fn the_panel_changes_the_world_and_names_what_is_wrong() {
    let mut window = TestWindow::new(64, None);
    let population = window.explorer().view.status.as_ref().unwrap().population.count;
    window.enter("Size", "100x80");
    window.click("dead");
    window.enter("Rule", "highlife");
    window.until(|status| {
        status.rule.name() == Some("HighLife")
            && status.topology.edges() == Edges::Dead
            && status.topology.size() == Some(Size::of(100, 80))
    });
    window.until(|status| status.population.count == population && status.generation == 1 && !status.is_playing);
    window.enter("Rule", "B9");
    window.until_shown("not 9");
    window.enter("Size", "2000000000");
    window.until_shown("the largest that would fit");
    window.enter("Seed", "42");
    window.until(|status| status.is_playing);
    assert_eq!(
        usage::command(&window.explorer().world.spec, "view", &[]).unwrap(),
        "ashfield view --size 100x80 --edges dead --rule B36/S23 --density 0.5 --seed 42"
    );
    window.click("Pulsar");
    window.until_shown("It is made for Life, and this world runs HighLife.");
    window.click("Switch the rule");
    window.until(|status| status.rule.is_life());
    window.click("Open as world");
    window
        .until(|status| status.population.count == 48 && !status.is_playing && status.topology.edges() == Edges::Open);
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
    // Heads alone would be gone by then.
    window.click("Big step");
    window.until(|status| status.generation >= 100);
    window.until_cells(7, [0, 0, 7, 1]);
    window.enter("Rule", "B3/S23:K40*,30");
    window.until(|status| status.topology.edges().name() == "Klein bottle");
}

#[test]
fn a_soup_of_catagolues_opens_from_the_seed_field_a_paste_and_the_open_dialog() {
    fn until_open(window: &mut TestWindow, soup: &str) {
        let command = format!("ashfield view --soup {soup} ");
        let is_open = |shown: String| shown.starts_with(&command);
        window.wait(|window| usage::command(&window.explorer().world.spec, "view", &[]).is_some_and(is_open));
    }
    let mut window = TestWindow::new(64, None);
    window.0.event(egui::Event::Paste("d8_1/k_abc\n".into()));
    until_open(&mut window, "D8_1/k_abc");
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::O);
    window.until_shown("Open a pattern");
    window.enter("File", "C2_4/k_abc");
    until_open(&mut window, "C2_4/k_abc");
    window.enter("Seed", "C1/ashfield_0");
    until_open(&mut window, "C1/ashfield_0");
    window.until(|status| status.population.count == 132);
    window.enter("Seed", "C3/k_abc");
    window.until_shown("not one of Catagolue's symmetries");
}

#[test]
fn the_panel_changes_the_look_and_it_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/viewer.json");
    let mut window = TestWindow::new(64, Some(path.clone()));
    assert_eq!((window.explorer().style.view, window.explorer().tools.tool), (View::Activity, Tool::Pan));
    for label in ["trail", "paper", "Lines", "Follow", "Graph", "Scatter", "Help", "Hide"] {
        window.click(label);
    }
    ["Underpopulation", "Survival", "Overpopulation", "Reproduction"]
        .into_iter()
        .for_each(|rule| window.until_shown(rule));
    let explorer = window.explorer();
    assert_eq!(
        explorer.style,
        Style { view: View::Trail, palette: Palette::named("paper").unwrap(), grid_lines: false }
    );
    assert!(explorer.auto_camera.follows_cells && explorer.graph.is_shown && explorer.tools.tool == Tool::Scatter);
    drop(window);
    let window = TestWindow::new(64, Some(path));
    assert!(window.explorer().style.palette.is_light() && !window.explorer().window.settings.shows_panel);
}

#[test]
fn keys_do_nothing_while_a_field_is_being_typed_in() {
    let mut window = TestWindow::new(64, None);
    window.0.get_by_role_and_label(Role::TextInput, "Rule").click();
    window.0.run_steps(2);
    let camera = window.explorer().view.camera();
    [Key::C, Key::Num1, Key::A, Key::Space].into_iter().for_each(|key| window.0.key_press(key));
    window.0.run_steps(12);
    assert_eq!(
        (window.explorer().style.view, window.explorer().tools.tool, window.explorer().view.camera()),
        (View::Activity, Tool::Pan, camera)
    );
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

    window.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    window.0.step();
    assert!(
        window.0.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose)
    );
    window.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.clear();
    window.until_shown("Discard your drawing?");
    window.click("Discard");
    assert!(!window.explorer().world.has_unsaved_drawing);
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
    window.click("Start");
    window.until(|status| status.generation == 0 && status.population.count == 1 && status.rule.is_life());
}

#[test]
fn a_dropped_file_opens_or_shows_its_fault() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let (mut window, file) = (TestWindow::new(64, None), tempfile::NamedTempFile::new().unwrap());
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    window.until_shown("it is empty");
    window.until(|status| status.generation == 1 && status.topology.size() == Some(Size::square(64)));
    std::fs::write(&file, "3o!").unwrap();
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    window.until(|status| status.population.count == 3);
}

#[test]
fn a_click_on_the_minimap_goes_there_and_picking_holds_at_another_scale_factor() {
    let mut window = TestWindow::new(1600, None);
    (0..4).for_each(|_| window.0.key_press(Key::CloseBracket));
    window.wait(|window| window.explorer().view.camera().zoom == 4.0);
    // The map is 160 points wide, and 12 from the corner of a screen that has a margin of 8.
    window.press_at(1260.0 - 40.0, 780.0 - 120.0);
    window.wait(|window| !window.explorer().view.motion.is_moving());
    assert_eq!(window.explorer().view.camera().centre.cell, Point { x: 400, y: -400 });

    window.0.set_pixels_per_point(3.0);
    window.0.run_steps(3);
    // The panel now takes most of the window, and the view's middle is at pixel (1072, 400).
    assert_eq!(window.explorer().view.camera().viewport, glam::DVec2::new(368.0, 752.0));
    assert_eq!(window.explorer().view.cell_at(egui::pos2(1072.0 + 41.0, 401.0) / 3.0), Point { x: 410, y: -400 });
}

#[test]
fn a_selection_across_a_seam_is_counted_turned_filled_saved_and_opened() {
    let (mut window, folder) = (TestWindow::new(64, None), tempfile::tempdir().unwrap());
    window.click("Clear");
    window.stamp("5o!", [32, 0]);
    window.stamp("2o$2o!", [0, 0]);
    window.click("Select");
    window.drag([25, -3], [36, 4]);
    window.until_shown("Selection: 12 × 8, population 5");
    window.click("Clear outside");
    window.click("Shrink to fit");
    window.until_shown("Selection: 5 × 1, population 5");
    window.0.event(egui::Event::Text(">".into()));
    window.until_cells(5, [-32, -2, -31, 3]);
    window.click("Save it…");
    window.enter("File", folder.path().join("part").to_str().unwrap());
    window.until_shown("Saved");
    let saved = std::fs::read_to_string(folder.path().join("part.rle")).unwrap();
    assert!(saved.ends_with("x = 1, y = 5, rule = B3/S23\no$o$o$o$o!\n"), "{saved}");
    window.click("Open as world");
    window.until(|status| status.topology.edges() == Edges::Open && status.population.count == 5);

    window.click("Undo");
    window.until(|status| status.topology.edges() == Edges::Wrap);
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    window.until_shown("Selection: 64 × 64");
    window.click("Fill at random");
    window.until(|status| status.population.count > 1800);
    window.click("Clear inside");
    window.until(|status| status.population.count == 0);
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
fn the_census_leads_to_an_object_that_is_followed_and_watched_as_it_forms() {
    let mut window = TestWindow::new(64, None);
    window.click("R-pentomino");
    window.until_shown("Click to place");
    window.click("Open as world");
    window.until(|status| status.topology.edges() == Edges::Open);
    window.click("Graph");
    window.enter("Go to generation", "1103");
    window.until(|status| status.generation == 1103);
    window.click("Census");
    window.until_shown("25 objects of 7 kinds in the world, at generation 1,103");
    window.click("glider: 6");
    window.until_shown("spaceship, period 4, c/4 to the north-");
    window.wait(|window| !window.explorer().view.motion.is_moving());
    let before = window.explorer().view.camera().centre;
    window.click("Big step");
    window.wait(|window| before.to(window.explorer().view.camera().centre).y < -23.0);

    window.click("Watch it form");
    window.until_shown("It is there from generation");
    window.until_shown("It is not there in this generation.");
    window.until(|status| (40..400).contains(&status.generation));
    (0..24).for_each(|_| window.0.key_press(Key::Space));
    window.wait(|window| matches!(&window.explorer().focus, Focus::Object(pinned) if pinned.is_there));

    // The graph still reaches to where the world was rewound from.
    window.0.get_by_label("Population by generation").click();
    window.until(|status| (450..750).contains(&status.generation));
}

#[test]
fn a_long_rewind_shows_progress_and_can_be_stopped() {
    // With no room for a checkpoint, going back takes as long as getting there did.
    let mut window = TestWindow::with_history(2048, None, 4000);
    window.enter("Rule", "Seeds");
    // How long a rewind must be to show its progress depends on the machine, so each try goes twice as far.
    let is_stopped_midway = |goal: u64| {
        window.enter("Go to generation", &goal.to_string());
        window.until(|status| status.generation == goal);
        window.click("Back");
        let generation = |window: &TestWindow| window.explorer().view.status.as_ref().unwrap().generation;
        window.wait(|window| window.0.query_by_label("Stop here").is_some() || generation(window) < goal);
        if window.0.query_by_label("Stop here").is_some() {
            window.click("Stop here");
        }
        window.until(|status| status.generation < goal);
        generation(&window) < goal - 1
    };
    assert!((8..30).map(|doublings| 1 << doublings).any(is_stopped_midway));
    window.until(|status| status.goal.is_none() && !status.is_playing && status.rule.name() == Some("Seeds"));
}

#[test]
fn a_pattern_a_trillion_cells_wide_is_edited_identified_rewound_and_fitted() {
    const GENERATION: u64 = 6_000_000_000_000;
    const CELLS: u128 = 36 + GENERATION as u128 / 6;
    let backend = Backend::hashlife().unwrap();
    let gun = Some((Arc::new(find_pattern("gosper-gun".as_ref(), &RuleFinder::default()).unwrap()), String::new()));
    let world = WorldRequest { pattern: gun, ..Default::default() }.resolve(&backend).unwrap().0;
    let start = StartOptions { generation: Some(GENERATION), centre: Some(Point { x: 0, y: 30 }), zoom: Some(8.0) };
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
    window.click("Clear outside");
    until_count(&mut window, 3);
    window.click("Undo");
    until_count(&mut window, CELLS + 7);
    window.enter("Go to generation", "3e12");
    until_count(&mut window, 36 + 500_000_000_000);
    window.click("Fit");
    window.wait(|window| {
        let view = &window.explorer().view;
        !view.motion.is_moving() && view.camera().visible().contains(view.status.as_ref().unwrap().subject())
    });
    assert!(window.explorer().view.camera().zoom < 1e-8);
}
