//! The graph of population against generation. A click on it goes to that generation.

use egui_plot::{AxisHints, GridMark, Line, Plot, VLine};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use super::widgets;
use crate::app::plot::Scale;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, MARGIN};
use crate::support::wording::{abbreviated, grouped};

/// The maximum number of points in the graph. When there are more, every other point is dropped.
const MAX_POINTS: usize = 2000;

const HEIGHT: f32 = 170.0;
const Y_AXIS_WIDTH: f32 = 48.0;

/// The population's axis has at most this many ticks, and the generation's has at most one in this many points.
const POPULATION_TICKS: f64 = 5.0;
const POINTS_PER_GENERATION_TICK: f32 = 80.0;

#[derive(Clone, Copy)]
struct Sample {
    generation: u64,
    population: u128,
}

#[derive(Default)]
pub struct Graph {
    pub is_shown: bool,
    pub is_logarithmic: bool,
    /// The points, in order of generation.
    points: Vec<Sample>,
    /// The minimum number of generations between points. It grows with the graph, so that new points do not crowd out
    /// the old ones.
    min_spacing: u64,
    generation: u64,
    revision: u64,
}

impl Graph {
    pub fn clear(&mut self) {
        *self = Self { is_shown: self.is_shown, is_logarithmic: self.is_logarithmic, ..Self::default() };
    }

    /// Records the population of the present generation. After a rewind the later points stay, until a different
    /// `revision` shows that the history has changed.
    pub fn add(&mut self, generation: u64, population: u128, revision: u64) {
        let is_plotted =
            self.revision == revision && self.points.last().is_some_and(|last| last.generation >= generation);
        self.generation = generation;
        self.revision = revision;
        if is_plotted {
            return;
        }
        self.points.truncate(self.points.partition_point(|point| point.generation < generation));
        if self.points.is_empty() {
            self.min_spacing = 0;
        }
        // The newest point is always plotted, but the next one replaces it if it is too close to the one before.
        if let [.., before, last] = self.points[..]
            && last.generation - before.generation < self.min_spacing
        {
            self.points.pop();
        }
        self.points.push(Sample { generation, population });
        if self.points.len() > MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.min_spacing = (generation - self.points[0].generation) / MAX_POINTS as u64;
        }
    }

    /// Shows the graph in a panel at the foot of `ui`.
    pub fn show(&self, ui: &mut egui::Ui, actions: &mut Actions<'_>) {
        let frame = egui::Frame::new().fill(theme::colours(ui).panel).inner_margin(egui::vec2(MARGIN, 4.0));
        egui::Panel::bottom("graph").exact_size(HEIGHT).resizable(false).frame(frame).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::Sides::new().show(
                ui,
                |ui| {
                    ui.label(widgets::strong(ui, "Population"));
                    ui.weak("Click to go to a generation.");
                },
                |ui| {
                    let close = widgets::icon_button(ui, Icon::X, "Close the graph", None, CONTROL_HEIGHT);
                    actions.attach(close, Command::ToggleGraph);
                    let scale = ui.checkbox(&mut { self.is_logarithmic }, "Logarithmic");
                    actions.attach(scale, Command::ToggleLogScale);
                },
            );
            if let Some(generation) = self.show_plot(ui) {
                actions.give(Command::GoTo(generation));
            }
        });
    }

    /// Shows the plot, and returns the generation that was clicked, if any.
    fn show_plot(&self, ui: &mut egui::Ui) -> Option<u64> {
        let scale = if self.is_logarithmic { Scale::PowersOfTen } else { Scale::Linear };
        // A logarithmic axis has no place for an empty world, which is drawn as one cell.
        let min_population = u128::from(self.is_logarithmic);
        let position =
            |point: &Sample| [point.generation as f64, scale.position(point.population.max(min_population) as f64)];
        let points: Vec<[f64; 2]> = self.points.iter().map(position).collect();
        let lowest =
            if self.is_logarithmic { points.iter().map(|point| point[1].floor()).reduce(f64::min) } else { None };
        let lowest = lowest.unwrap_or(0.0);
        let min_height = if self.is_logarithmic { 1.0 } else { 10.0 };
        let line = Line::new("population", points).color(ui.visuals().hyperlink_color).width(1.5);
        // Every label has its full strength, since the spacers below leave enough space between them.
        let generations = AxisHints::new_x().label_spacing(1.0..=2.0).formatter(|mark, _| tick_label(mark.value));
        let populations = AxisHints::new_y().label_spacing(1.0..=2.0).min_thickness(Y_AXIS_WIDTH).formatter(
            move |mark, _| match scale {
                Scale::Linear => tick_label(mark.value),
                _ => tick_label(10f64.powf(mark.value).round()),
            },
        );
        let generation_ticks = f64::from(ui.available_width() / POINTS_PER_GENERATION_TICK);
        let now = VLine::new("now", self.generation as f64).color(ui.visuals().weak_text_color());
        let plot = Plot::new("population")
            .include_y(lowest)
            .include_y(lowest + min_height)
            .x_grid_spacer(move |input| ticks(input.bounds, generation_ticks))
            .y_grid_spacer(|input| ticks(input.bounds, POPULATION_TICKS))
            .show_x(false)
            .show_y(false)
            .include_x(self.points.first().map_or(0.0, |first| first.generation as f64) + 10.0)
            .grid_color(theme::colours(ui).hovered)
            .show_background(false)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .custom_x_axes(vec![generations])
            .custom_y_axes(vec![populations])
            .show(ui, |plot| {
                plot.line(line);
                plot.vline(now);
                plot.pointer_coordinate()
            });
        plot.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Population by generation"));
        if !plot.response.clicked() {
            return None;
        }
        let clicked = plot.inner?.x.round() as u64;
        let last = self.points.last().map_or(0, |last| last.generation);
        Some(clicked.min(last))
    }
}

/// Returns up to about `max_count` ticks between two values. They are whole numbers, 1, 2 or 5 times a power of ten apart.
fn ticks((low, high): (f64, f64), max_count: f64) -> Vec<GridMark> {
    let min_step = ((high - low) / max_count).max(1.0);
    let power = 10f64.powf(min_step.log10().floor());
    let step_size =
        [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= min_step).unwrap_or(10.0 * power);
    let first = (low.max(0.0) / step_size).ceil();
    let values = (0..=max_count as u32 + 1).map(|index| (first + f64::from(index)) * step_size);
    values.filter(|&value| value <= high).map(|value| GridMark { value, step_size }).collect()
}

fn tick_label(value: f64) -> String {
    if value < 1e6 { grouped(value as u64) } else { abbreviated(value) }
}
