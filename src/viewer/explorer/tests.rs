//! The panel and the dialogs, through egui_kittest, with a real engine behind them.

use std::time::{Duration, Instant};

use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::life::{Rect, Size};
use crate::universe::{Allowance, WorldRequest};

struct Bench(Harness<'static, Option<Explorer>>);

impl Bench {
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
        let history = Arc::new(History::new(world, Allowance::of_host(Some(budget))).into());
        let opening = Opening { generation: Some(1), centre: None, zoom: None };
        let show = move |ui: &mut egui::Ui, explorer: &mut Option<Explorer>| {
            let setting = || Setting {
                context: ui.ctx().clone(),
                display: crate::testing::gpu(),
                backend: backend.clone(),
                losses: 0,
                warn: drop,
            };
            explorer
                .get_or_insert_with(|| {
                    Explorer::new(&setting(), Arc::clone(&history), opening, settings.clone()).unwrap()
                })
                .update(ui)
                .unwrap();
        };
        let mut bench =
            Self(Harness::builder().with_size([1280.0, 800.0]).with_max_steps(1000).build_ui_state(show, None));
        bench.until(|status| status.generation == 1);
        bench
    }

    fn explorer(&self) -> &Explorer {
        self.0.state().as_ref().unwrap()
    }

    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.0.run_steps(3);
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "gave up at {:?}", self.explorer().stage.status);
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Status) -> bool) {
        self.wait(|bench| bench.explorer().stage.status.as_ref().is_some_and(&holds));
    }

    #[track_caller]
    fn until_shown(&mut self, text: &str) {
        self.wait(|bench| bench.0.query_all_by_label_contains(text).next().is_some());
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
        self.explorer().stage.rect_of(Rect::of_cell(Point { x, y })).center()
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
    fn until_cells(&mut self, count: u64, [left, top, right, bottom]: [i64; 4]) {
        let bounds = Some(Rect { left, top, right, bottom });
        self.until(|status| (status.population.count, status.population.bounds) == (count, bounds));
    }
}

#[test]
fn the_panel_drives_time() {
    let mut bench = Bench::new(64, None);
    bench.click("Step");
    bench.click("Big step");
    bench.until(|status| status.generation == 102);
    bench.enter("Go to generation", "1,500");
    bench.until(|status| status.generation == 1500);
    bench.enter("Go to generation", "7");
    bench.until(|status| status.generation == 7);
    bench.click("Play");
    bench.until(|status| status.generation > 7 && status.is_playing);
    bench.click("Pause");
    bench.until(|status| !status.is_playing);
    bench.click("Start");
    bench.until(|status| status.generation == 0);
    bench.click("Clear");
    bench.until(|status| status.population.count == 0);
}

#[test]
fn the_panel_changes_the_world_and_names_what_is_wrong() {
    let mut bench = Bench::new(64, None);
    let population = bench.explorer().stage.status.as_ref().unwrap().population.count;
    bench.enter("Size", "100x80");
    bench.click("dead");
    bench.enter("Rule", "highlife");
    bench.until(|status| {
        status.rule.name() == Some("HighLife") && status.edges == Edges::Dead && status.size == Size::of(100, 80)
    });
    bench.until(|status| status.population.count == population && status.generation == 1 && !status.is_playing);
    bench.enter("Rule", "B9");
    bench.until_shown("not 9");
    bench.enter("Size", "2000000000");
    bench.until_shown("the largest that would fit");
    bench.enter("Seed", "42");
    bench.until(|status| status.is_playing);
    assert_eq!(
        bench.explorer().world.command("view", &[]).unwrap(),
        "ashfield view --size 100x80 --edges dead --rule B36/S23 --density 0.5 --seed 42"
    );
    bench.click("Pulsar");
    bench.until_shown("It is made for Life, and this world runs HighLife.");
    bench.click("Switch the rule");
    bench.until(|status| status.rule.is_life());
    bench.click("Open as world");
    bench.until(|status| status.population.count == 48 && !status.is_playing && status.edges == Edges::Open);
}

#[test]
fn the_panel_changes_the_look_and_it_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/viewer.json");
    let mut bench = Bench::new(64, Some(path.clone()));
    assert_eq!((bench.explorer().style.view, bench.explorer().tool), (View::Activity, Tool::Pan));
    for label in ["trail", "paper", "Lines", "Follow", "Graph", "Scatter", "Help", "Hide"] {
        bench.click(label);
    }
    ["Underpopulation", "Survival", "Overpopulation", "Reproduction"]
        .into_iter()
        .for_each(|rule| bench.until_shown(rule));
    let explorer = bench.explorer();
    assert_eq!(
        explorer.style,
        Style { view: View::Trail, palette: Palette::named("paper").unwrap(), grid_lines: false }
    );
    assert!(explorer.is_following && explorer.graph.is_shown && explorer.tool == Tool::Scatter);
    drop(bench);
    let bench = Bench::new(64, Some(path));
    assert!(bench.explorer().style.palette.is_light() && !bench.explorer().settings.shows_panel);
}

#[test]
fn keys_do_nothing_while_a_field_is_being_typed_in() {
    let mut bench = Bench::new(64, None);
    bench.0.get_by_role_and_label(Role::TextInput, "Rule").click();
    bench.0.run_steps(2);
    let camera = bench.explorer().stage.camera();
    [Key::C, Key::Num1, Key::A, Key::Space].into_iter().for_each(|key| bench.0.key_press(key));
    bench.0.run_steps(12);
    assert_eq!(
        (bench.explorer().style.view, bench.explorer().tool, bench.explorer().stage.camera()),
        (View::Activity, Tool::Pan, camera)
    );
}

#[test]
fn a_stroke_ends_when_focus_is_lost_and_is_discarded_only_after_asking() {
    let mut bench = Bench::new(64, None);
    bench.click("Clear");
    bench.click("Draw");
    bench.press_at(700.0, 400.0);
    bench.0.event(egui::Event::WindowFocused(false));
    bench.0.hover_at(egui::pos2(900.0, 400.0));
    bench.0.drop_at(egui::pos2(900.0, 400.0));
    bench.0.event(egui::Event::WindowFocused(true));
    bench.until(|status| status.population.count == 1);

    bench.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    bench.0.step();
    assert!(bench.0.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose));
    bench.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.clear();
    bench.until_shown("Discard your drawing?");
    bench.click("Discard");
    assert!(!bench.explorer().has_unsaved_drawing);
}

#[test]
fn going_back_keeps_what_was_drawn_and_set_by_then() {
    let mut bench = Bench::new(64, None);
    bench.click("Clear");
    bench.until(|status| status.generation == 0);
    bench.click("Draw");
    bench.press_at(700.0, 400.0);
    bench.0.drop_at(egui::pos2(700.0, 400.0));
    bench.click("Big step");
    bench.until(|status| status.generation == 100 && status.population.count == 0);
    bench.enter("Rule", "Seeds");
    bench.click("Big step");
    bench.enter("Go to generation", "150");
    bench.until(|status| status.generation == 150 && status.rule.name() == Some("Seeds"));
    bench.click("Start");
    bench.until(|status| status.generation == 0 && status.population.count == 1 && status.rule.is_life());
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
    let (mut bench, file) = (Bench::new(64, None), tempfile::NamedTempFile::new().unwrap());
    bench.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    bench.until_shown("it is empty");
    bench.until(|status| status.generation == 1 && status.size == Size::square(64));
    std::fs::write(&file, "3o!").unwrap();
    bench.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    bench.until(|status| status.population.count == 3);
}

#[test]
fn a_click_on_the_minimap_goes_there_and_picking_holds_at_another_scale_factor() {
    let mut bench = Bench::new(1600, None);
    (0..4).for_each(|_| bench.0.key_press(Key::CloseBracket));
    bench.wait(|bench| bench.explorer().stage.camera().zoom == 4.0);
    // The map is 160 points wide, and 12 from the corner of a screen that has a margin of 8.
    bench.press_at(1260.0 - 40.0, 780.0 - 120.0);
    bench.wait(|bench| !bench.explorer().stage.motion.is_moving());
    assert_eq!(bench.explorer().stage.camera().centre.cell, Point { x: 400, y: -400 });

    bench.0.set_pixels_per_point(3.0);
    bench.0.run_steps(3);
    // The panel now takes most of the window, and the view's middle is at pixel (1072, 400).
    assert_eq!(bench.explorer().stage.camera().viewport, glam::DVec2::new(368.0, 752.0));
    assert_eq!(bench.explorer().stage.cell_at(egui::pos2(1072.0 + 41.0, 401.0) / 3.0), Point { x: 410, y: -400 });
}

#[test]
fn a_selection_across_a_seam_is_counted_turned_filled_saved_and_opened() {
    let (mut bench, folder) = (Bench::new(64, None), tempfile::tempdir().unwrap());
    bench.click("Clear");
    bench.stamp("5o!", [32, 0]);
    bench.stamp("2o$2o!", [0, 0]);
    bench.click("Select");
    bench.drag([25, -3], [36, 4]);
    bench.until_shown("Selection: 12 × 8, population 5");
    bench.click("Clear outside");
    bench.click("Shrink to fit");
    bench.until_shown("Selection: 5 × 1, population 5");
    bench.0.event(egui::Event::Text(">".into()));
    bench.until_cells(5, [-32, -2, -31, 3]);
    bench.click("Save it…");
    bench.enter("File", folder.path().join("part").to_str().unwrap());
    bench.until_shown("Saved");
    let saved = std::fs::read_to_string(folder.path().join("part.rle")).unwrap();
    assert!(saved.ends_with("x = 1, y = 5, rule = B3/S23\no$o$o$o$o!\n"), "{saved}");
    bench.click("Open as world");
    bench.until(|status| status.edges == Edges::Open && status.population.count == 5);

    bench.click("Undo");
    bench.until(|status| status.edges == Edges::Wrap);
    bench.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    bench.until_shown("Selection: 64 × 64");
    bench.click("Fill at random");
    bench.until(|status| status.population.count > 1800);
    bench.click("Clear inside");
    bench.until(|status| status.population.count == 0);
}

#[test]
fn a_selection_too_large_for_the_clipboard_is_offered_as_a_file_and_not_cut() {
    let mut bench = Bench::new(4096, None);
    bench.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    bench.0.run_steps(2);
    bench.0.event(egui::Event::Cut);
    bench.until_shown("too large for the clipboard");
    bench.click("Cancel");
    bench.click("Step");
    bench.until(|status| status.generation == 2 && status.population.count > 0 && !status.can_undo);
}

#[test]
fn a_step_too_large_to_undo_is_made_only_after_asking() {
    let mut bench = Bench::with_history(256, None, 4000);
    bench.click("Clear");
    for (answer, population) in [("Cancel", 0), ("Go on", 2)] {
        bench.stamp("o199$199bo!", [0, 0]);
        bench.until_shown("This cannot be undone");
        bench.click(answer);
        bench.until(|status| status.population.count == population && status.can_undo == (population == 0));
    }
}

#[test]
fn the_census_leads_to_an_object_that_is_followed_and_watched_as_it_forms() {
    let mut bench = Bench::new(64, None);
    bench.click("R-pentomino");
    bench.until_shown("Click to place");
    bench.click("Open as world");
    bench.until(|status| status.edges == Edges::Open);
    bench.click("Graph");
    bench.enter("Go to generation", "1103");
    bench.until(|status| status.generation == 1103);
    bench.click("Census");
    bench.until_shown("25 objects of 7 kinds in the world, at generation 1,103");
    bench.click("glider: 6");
    bench.until_shown("spaceship, period 4, c/4 to the north-");
    bench.wait(|bench| !bench.explorer().stage.motion.is_moving());
    let before = bench.explorer().stage.camera().centre;
    bench.click("Big step");
    bench.wait(|bench| before.to(bench.explorer().stage.camera().centre).y < -23.0);

    bench.click("Watch it form");
    bench.until_shown("It is there from generation");
    bench.until_shown("It is not there in this generation.");
    bench.until(|status| (40..400).contains(&status.generation));
    (0..24).for_each(|_| bench.0.key_press(Key::Space));
    bench.wait(|bench| matches!(&bench.explorer().focus, Focus::Object(pinned) if pinned.is_there));

    // The graph still reaches to where the world was rewound from.
    bench.0.get_by_label("Population by generation").click();
    bench.until(|status| (450..750).contains(&status.generation));
}

#[test]
fn a_long_rewind_shows_progress_and_can_be_stopped() {
    // With no room for a checkpoint, going back takes as long as getting there did.
    let mut bench = Bench::with_history(2048, None, 4000);
    bench.enter("Rule", "Seeds");
    bench.enter("Go to generation", "1000000000");
    let started = Instant::now();
    bench.until(|status| status.generation > 1000 && started.elapsed() > Duration::from_secs(3));
    let reached = bench.explorer().stage.status.as_ref().unwrap().generation;
    bench.click("Back");
    bench.until_shown("Stop here");
    bench.click("Stop here");
    bench.until(|status| status.generation < reached && status.goal.is_none() && status.rule.name() == Some("Seeds"));
}
