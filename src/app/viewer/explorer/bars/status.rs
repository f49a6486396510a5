//! The status bar: what is open, what is in view, and how fast it runs on what.

use egui::{Align2, FontId, Rect, RichText, Role, Sense, Ui};

use crate::app::viewer::explorer::state::ViewerState;
use crate::app::viewer::explorer::{states, widgets};
use crate::app::viewer::runner::WorldStatus;
use crate::app::viewer::theme::{self, SMALL, WIDE};
use crate::engine::{Algorithm, Backend, Engine};
use crate::life::{Point, Rect as Cells};
use crate::support::wording::{abbreviated, grouped, shortened};

/// A text's room grows in steps of this, so that its neighbours do not twitch with its digits.
const WIDTH_STEP: f32 = 24.0;

/// A narrower bar leaves out the cell updates a second.
const ROOMY: f32 = 1100.0;

pub struct StatusBar<'a> {
    pub name: &'a str,
    /// Pixels a cell.
    pub zoom: f64,
    /// The cell at the pointer, and its state if that is known.
    pub pointed: Option<(Point, Option<u8>)>,
    pub backend: &'a Backend,
}

impl StatusBar<'_> {
    pub fn show(self, ui: &mut Ui, state: &ViewerState) {
        let Some(status) = &state.status else { return };
        let mut free = ui.max_rect();
        let is_roomy = free.width() >= ROOMY;
        let engine = match (status.algorithm, status.engine) {
            (Algorithm::HashLife, _) => "HashLife".into(),
            (_, Engine::Reference) => "Reference".into(),
            (_, Engine::Cpu) if self.backend.engine() == Engine::Gpu => "CPU".into(),
            (_, kind) => format!("{}: {}", kind.to_string().to_uppercase(), self.backend.hardware().name()),
        };
        let short = engine.split(':').next().filter(|_| !is_roomy);
        item(ui, &mut free, Align2::RIGHT_CENTER, "Engine", short.unwrap_or(&engine), 384.0);
        item(ui, &mut free, Align2::RIGHT_CENTER, "Rate", &rate(status, is_roomy), f32::INFINITY);
        item(
            ui,
            &mut free,
            Align2::RIGHT_CENTER,
            "Search",
            if state.is_searching { "Searching soups" } else { "" },
            f32::INFINITY,
        );

        let zoom = match self.zoom {
            1.0.. => format!("Zoom {}:1", to_tenths(self.zoom)),
            _ => format!("Zoom 1:{}", to_tenths(1.0 / self.zoom)),
        };
        let pointed = self.pointed.map(|(cell, state)| {
            let cell = status.topology.wrap(cell);
            let state = state.map(|state| states::name(&status.rule, state));
            format!("{}, {}  {}", cell.x, cell.y, state.unwrap_or_default())
        });
        for (name, text, most_width) in [
            ("Name", self.name.into(), if is_roomy { 240.0 } else { 144.0 }),
            ("Population", format!("Population {}", shortened(status.population.count)), f32::INFINITY),
            ("Size", size(status), f32::INFINITY),
            ("Zoom", zoom, f32::INFINITY),
            ("Pointer", pointed.unwrap_or_default(), f32::INFINITY),
        ] {
            item(ui, &mut free, Align2::LEFT_CENTER, name, &text, most_width);
        }
    }
}

/// Takes its room from one end of `free`.
fn item(ui: &mut Ui, free: &mut Rect, align: Align2, name: &str, text: &str, most_width: f32) {
    let colours = theme::colours(ui);
    let needed = ui.painter().layout_no_wrap(text.into(), FontId::proportional(SMALL), colours.text).size().x;
    let width = ((needed / WIDTH_STEP).ceil() * WIDTH_STEP).min(most_width).min(free.width());
    if width < WIDTH_STEP {
        return;
    }
    let rect = align.align_size_within_rect(egui::vec2(width, free.height()), *free);
    *free = if align == Align2::LEFT_CENTER {
        free.with_min_x(rect.right() + theme::MARGIN)
    } else {
        free.with_max_x(rect.left() - WIDE)
    };
    let ink = if name == "Name" { colours.strong_text } else { colours.weak_text };
    widgets::paint_text(ui, rect, align, RichText::new(text).small().color(ink), 1);
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::hover());
    widgets::describe(&response, Role::Label, text, None);
    response.on_hover_text(if text.starts_with(name) { text.into() } else { format!("{name}: {text}") });
}

fn to_tenths(number: f64) -> String {
    match number {
        ..9.95 => ((10.0 * number).round() / 10.0).to_string(),
        ..1e4 => grouped(number.round() as u64),
        _ => abbreviated(number),
    }
}

fn rate(status: &WorldStatus, with_updates: bool) -> String {
    let rate = status.generations_per_second;
    let generations = if rate < 1e4 { grouped(rate.round() as u64) } else { abbreviated(rate) };
    match status.algorithm {
        _ if !status.is_playing && status.goal.is_none() => "Paused".into(),
        Algorithm::Dense if with_updates => {
            format!("{generations} generations/s, {} cell updates/s", abbreviated(rate * status.extent.cells()))
        }
        _ => format!("{generations} generations/s"),
    }
}

/// That of the grid, or on the open plane that of the live cells.
fn size(status: &WorldStatus) -> String {
    status.topology.bounds().or(status.population.bounds).map_or("Empty plane".into(), width_by_height)
}

pub fn width_by_height(cells: Cells) -> String {
    let side = |cells: u64| if cells < 10_000_000 { grouped(cells) } else { abbreviated(cells as f64) };
    format!("{} × {}", side(cells.width()), side(cells.height()))
}
