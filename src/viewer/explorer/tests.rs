//! The panel and the dialogs, through egui_kittest, with a real engine behind them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::life::Size;
use crate::universe::WorldRequest;

struct Bench(Harness<'static, Option<Explorer>>);

impl Bench {
    /// A paused soup.
    fn new(side: u32, settings: Option<PathBuf>) -> Self {
        let backend = Backend::cpu(Some(1)).unwrap();
        let world = WorldRequest { size: Some(Size::square(side)), seed: Some(1), ..Default::default() }
            .resolve(&backend)
            .unwrap()
            .0;
        let opening = Rc::new(RefCell::new(Opening { world, generation: Some(1), centre: None, zoom: None }));
        let show = move |ui: &mut egui::Ui, explorer: &mut Option<Explorer>| {
            let setting = || Setting {
                context: ui.ctx().clone(),
                display: crate::testing::gpu(),
                backend: backend.clone(),
                losses: 0,
            };
            explorer
                .get_or_insert_with(|| Explorer::new(&setting(), opening.clone(), settings.clone()).unwrap())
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
        bench.explorer().world().command("view", &[]),
        "ashfield view --size 100x80 --edges dead --rule B36/S23 --density 0.5 --seed 42"
    );
    bench.click("Pulsar");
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
    bench.click("Glider");
    bench.click("Cancel");
    bench.until(|status| status.population.count == 1);

    bench.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    bench.0.step();
    assert!(bench.0.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose));
    bench.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.clear();
    bench.until_shown("Discard your drawing?");
    bench.click("Cancel");
    bench.click("Glider");
    bench.click("Discard");
    bench.until(|status| status.population.count == 5);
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
