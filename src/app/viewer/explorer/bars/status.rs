//! The status bar: what is open, what is in view, and how fast it runs on what.

use egui::{Align2, FontId, Rect, RichText, Role, Sense, Ui};

use crate::app::viewer::explorer::state::{PointedCell, ViewerState};
use crate::app::viewer::explorer::{cell_states, widgets};
use crate::app::viewer::runner::WorldStatus;
use crate::app::viewer::theme::{self, SMALL, WIDE};
use crate::engine::{Algorithm, Backend, Engine};
use crate::life::Rect as Cells;
use crate::support::wording::{abbreviated, grouped, shortened};

/// The width of an item grows in steps of this many points, so that its neighbours do not twitch as its digits change.
const WIDTH_STEP: f32 = 24.0;

/// A bar of fewer points across leaves out the cell updates a second.
const MIN_WIDE_BAR: f32 = 1100.0;

/// The maximum widths, in points, of the world's name, which may be of any length.
const MAX_NAME_WIDTH: f32 = 240.0;
const MAX_NAME_WIDTH_IF_NARROW: f32 = 144.0;

pub struct StatusBar<'a> {
    /// The name of the world.
    pub name: &'a str,
    /// The zoom, in pixels a cell.
    pub zoom: f64,
    pub pointed: Option<PointedCell>,
    pub backend: &'a Backend,
}

impl StatusBar<'_> {
    pub fn show(self, ui: &mut Ui, state: &ViewerState) {
        let Some(status) = &state.status else { return };
        let mut free = ui.max_rect();
        let is_wide = free.width() >= MIN_WIDE_BAR;

        let engine = self.engine_name(status);
        let rate = if !status.is_playing && status.goal.is_none() {
            "Paused".into()
        } else if is_wide && status.algorithm == Algorithm::Dense {
            format!("{}, {}", generation_rate(status), update_rate(status))
        } else {
            generation_rate(status)
        };
        let search = if state.is_searching { "Searching soups" } else { "" };
        let settled =
            state.settled_at.map(|generation| format!("Settled at {}", grouped(generation))).unwrap_or_default();
        if let Some(item) = show_item(ui, &mut free, Align2::RIGHT_CENTER, "Engine", engine, f32::INFINITY)
            && self.backend.engine() == status.engine
        {
            item.on_hover_text(self.backend.hardware().name());
        }
        show_item(ui, &mut free, Align2::RIGHT_CENTER, "Rate", &rate, f32::INFINITY);
        show_item(ui, &mut free, Align2::RIGHT_CENTER, "Settled", &settled, f32::INFINITY);
        show_item(ui, &mut free, Align2::RIGHT_CENTER, "Search", search, f32::INFINITY);

        let max_name_width = if is_wide { MAX_NAME_WIDTH } else { MAX_NAME_WIDTH_IF_NARROW };
        let population = format!("Population {}", shortened(status.population.count));
        show_item(ui, &mut free, Align2::LEFT_CENTER, "Name", self.name, max_name_width);
        show_item(ui, &mut free, Align2::LEFT_CENTER, "Population", &population, f32::INFINITY);
        if let Some(item) = show_item(ui, &mut free, Align2::LEFT_CENTER, "Size", &size(status), f32::INFINITY)
            && let Some(bounds) = status.population.bounds
        {
            item.on_hover_text(format!("Top left of the live cells: {}, {}", bounds.left, bounds.top));
        }
        show_item(ui, &mut free, Align2::LEFT_CENTER, "Zoom", &self.zoom_text(), f32::INFINITY);
        show_item(ui, &mut free, Align2::LEFT_CENTER, "Pointer", &self.pointer_text(status), f32::INFINITY);
    }

    fn engine_name(&self, status: &WorldStatus) -> &'static str {
        match (status.algorithm, status.engine) {
            (Algorithm::HashLife, _) => "HashLife",
            (_, Engine::Reference) => "Reference",
            (_, Engine::Gpu) => "GPU",
            _ => "CPU",
        }
    }

    fn zoom_text(&self) -> String {
        if self.zoom >= 1.0 {
            format!("Zoom {}:1", zoom_figure(self.zoom))
        } else {
            format!("Zoom 1:{}", zoom_figure(1.0 / self.zoom))
        }
    }

    fn pointer_text(&self, status: &WorldStatus) -> String {
        let Some(pointed) = self.pointed else { return String::new() };
        let cell = status.topology.wrap(pointed.cell);
        let state = pointed.state.map(|state| cell_states::name(&status.rule, state));
        format!("{}, {}  {}", cell.x, cell.y, state.unwrap_or_default())
    }
}

/// Shows one text at the left or the right end of `free`, and takes the space that it uses out of `free`. It shows
/// nothing if the text is empty or there is no space left.
fn show_item(
    ui: &mut Ui,
    free: &mut Rect,
    align: Align2,
    name: &str,
    text: &str,
    max_width: f32,
) -> Option<egui::Response> {
    let colours = theme::colours(ui);
    let needed = ui.painter().layout_no_wrap(text.into(), FontId::proportional(SMALL), colours.text).size().x;
    let width = ((needed / WIDTH_STEP).ceil() * WIDTH_STEP).min(max_width).min(free.width());
    if width < WIDTH_STEP {
        return None;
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
    Some(response.on_hover_text(if text.starts_with(name) { text.into() } else { format!("{name}: {text}") }))
}

/// Formats a number with at most one decimal if it is below ten, whole if it is below 10,000, and abbreviated
/// otherwise.
fn zoom_figure(number: f64) -> String {
    match number {
        ..9.95 => ((10.0 * number).round() / 10.0).to_string(),
        ..1e4 => grouped(number.round() as u64),
        _ => abbreviated(number),
    }
}

fn generation_rate(status: &WorldStatus) -> String {
    let rate = status.generations_per_second;
    let generations = if rate < 1e4 { grouped(rate.round() as u64) } else { abbreviated(rate) };
    format!("{generations} generations/s")
}

fn update_rate(status: &WorldStatus) -> String {
    format!("{} cell updates/s", abbreviated(status.generations_per_second * status.extent.cells()))
}

/// Returns the size of the grid, or on the open plane the size of the box round the live cells.
fn size(status: &WorldStatus) -> String {
    status.topology.bounds().or(status.population.bounds).map_or("Empty plane".into(), width_by_height)
}

pub fn width_by_height(cells: Cells) -> String {
    let side = |cells: u64| if cells < 10_000_000 { grouped(cells) } else { abbreviated(cells as f64) };
    format!("{} × {}", side(cells.width()), side(cells.height()))
}
