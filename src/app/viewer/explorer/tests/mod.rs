//! Tests of the whole viewer, through egui_kittest, with a real engine behind it.
//!
//! The engine runs on the runner's thread, and answers after any number of frames. So `click`, `press`, `drag` and
//! `enter` wait for the answer, as a user would. Otherwise a click could land on a control that is still disabled, and
//! a check could pass on a status from before the input.

mod collection;
mod editing;
mod files;
mod keys;
mod objects;
mod painter;
mod pictures;
mod playing;
mod workbench;

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role, ViewportCommand};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

use super::actions::Actions;
use super::census::WorldCensus;
use super::command::{Command, Tool};
use super::new_worlds::SMALL_BOARD;
use super::state::{Target, ViewerState};
use super::*;
use crate::app::usage;
use crate::app::viewer::runner::{Speed, WorldStatus};
use crate::app::viewer::shell::Screen;
use crate::life::{Edges, Point, Rect, Size};
use crate::support::threads::Threads;
use crate::support::wording::grouped;
use crate::world::history::HistoryBudget;
use crate::world::{WorldRequest, WorldSpec, find_pattern};
use painter::Painter;

struct TestWindow(Harness<'static, Option<Explorer>>, Painter);

impl TestWindow {
    /// Opens a window on a square soup that is paused at generation 1.
    fn new(side: u32, settings: Option<PathBuf>) -> Self {
        Self::with_history(side, settings, 1 << 28)
    }

    fn with_history(side: u32, settings: Option<PathBuf>, budget: u64) -> Self {
        let backend = Backend::cpu(Threads::SINGLE);
        let world = WorldRequest { size: Some(Size::square(side)), seed: Some(1), ..Default::default() }
            .resolve(&backend)
            .unwrap()
            .0;
        Self::open(world, backend, settings, budget, StartOptions { generation: Some(1), ..Default::default() })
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
        let painter = Painter::default();
        let builder = Harness::builder().with_size([1280.0, 800.0]).with_max_steps(1000);
        let builder = builder
            .with_os(egui::os::OperatingSystem::Nix)
            .with_context_setup(theme::install)
            .renderer(painter.clone());
        let mut window = Self(builder.build_ui_state(show, None), painter);
        window.until(|status| start_options.generation.is_none_or(|first| status.generation == first));
        window
    }

    fn status(&self) -> &WorldStatus {
        self.explorer().view.status.as_ref().unwrap()
    }

    fn explorer(&self) -> &Explorer {
        self.0.state().as_ref().unwrap()
    }

    /// Draws frames until a condition holds.
    #[track_caller]
    fn step_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "gave up at {:?}", self.explorer().view.status);
            // A frame costs several milliseconds, so a long wait draws fewer, and leaves the cores to the work it waits for.
            std::thread::sleep((started.elapsed() / 8).clamp(Duration::from_millis(5), Duration::from_millis(50)));
            self.0.step();
        }
    }

    /// Returns whether the runner has answered all that it was asked, or has reported work that may go on for long.
    fn has_answer(&self) -> bool {
        let Explorer { view, playback, .. } = self.explorer();
        let is_playing = playback.is_playing && view.status.as_ref().is_some_and(|status| status.is_playing);
        view.runner.is_idle() || is_playing || playback.is_travelling()
    }

    /// Gives the window the queued input, and waits until the runner has answered and a condition holds. Two more
    /// frames then lay out the controls for the new state.
    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        self.0.step();
        self.step_until(|window| window.has_answer() && is_done(window));
        self.0.run_steps(2);
    }

    #[track_caller]
    fn until_answered(&mut self) {
        self.wait(|_| true);
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&WorldStatus) -> bool) {
        self.wait(|window| window.explorer().view.status.as_ref().is_some_and(&holds));
    }

    #[track_caller]
    fn until_shown(&mut self, text: &str) {
        self.wait(|window| window.shows(text));
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    fn controls(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.0.query_all_by(|node| egui::accessibility::is_input(node.role()))
    }

    /// Clicks the topmost control of this name, which must be enabled. Every control in the window must have a name.
    #[track_caller]
    fn click(&mut self, name: &str) {
        let is_unnamed = |node: &Node<'_>| node.accesskit_node().label().is_none_or(|name| name.trim().is_empty());
        let unnamed = self.controls().find(is_unnamed);
        assert!(unnamed.is_none(), "{unnamed:?} has no name");

        let named = self.controls().rfind(|node| node.accesskit_node().label().is_some_and(|label| label == name));
        let Some(control) = named else { panic!("there is no control named {name:?}") };
        assert!(!control.accesskit_node().is_disabled(), "the control named {name:?} is disabled");
        control.click();
        self.until_answered();
    }

    #[track_caller]
    fn click_each(&mut self, names: &[&str]) {
        for name in names {
            self.click(name);
        }
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.until_answered();
    }

    /// Types over a number that can also be dragged.
    fn set_number(&mut self, name: &str, text: &str) {
        self.0.get_by_role_and_label(Role::SpinButton, name).click();
        self.0.run_steps(2);
        self.type_and_enter(text);
    }

    fn asks_window_to(&self, command: &ViewportCommand) -> bool {
        self.0.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(command)
    }

    /// Presses the window's close button, and asserts that the viewer refuses to close.
    fn try_to_close(&mut self) {
        self.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
        self.0.step();
        assert!(self.asks_window_to(&ViewportCommand::CancelClose));
        self.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.clear();
        self.0.run_steps(3);
    }

    fn until_still(&mut self) {
        self.wait(|window| !window.explorer().view.motion.is_moving() && window.explorer().is_idle());
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, label).click();
        self.0.run_steps(2);
        self.type_and_enter(text);
    }

    fn type_and_enter(&mut self, text: &str) {
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.0.run_steps(2);
        self.0.key_press(Key::Enter);
        self.until_answered();
    }

    fn press_at(&mut self, x: f32, y: f32) {
        self.0.hover_at(egui::pos2(x, y));
        self.0.step();
        self.0.drag_at(egui::pos2(x, y));
        self.0.run_steps(2);
    }

    /// Returns where the middle of a cell is in the window.
    fn position(&self, x: i64, y: i64) -> egui::Pos2 {
        self.explorer().view.rect_of(Rect::of_cell(Point { x, y })).center()
    }

    fn drag(&mut self, from: [i64; 2], to: [i64; 2]) {
        let [from, to] = [from, to].map(|[x, y]| self.position(x, y));
        self.press_at(from.x, from.y);
        self.0.hover_at(to);
        self.0.step();
        self.0.drop_at(to);
        self.until_answered();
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
