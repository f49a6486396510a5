//! The graph of population against generation. A click on it goes to that generation.

use egui_plot::{AxisHints, Line, Plot, VLine};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use super::widgets;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, MARGIN};
use crate::support::wording::{abbreviated, grouped};

/// The maximum number of points in the graph. When there are more, every other point is dropped.
const MAX_POINTS: usize = 2000;

const HEIGHT: f32 = 150.0;

#[derive(Clone, Copy)]
struct Sample {
    generation: u64,
    population: u128,
}

#[derive(Default)]
pub struct Graph {
    pub is_shown: bool,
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
        *self = Self { is_shown: self.is_shown, ..Self::default() };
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
                },
            );
            if let Some(generation) = self.show_plot(ui) {
                actions.give(Command::GoTo(generation));
            }
        });
    }

    /// Shows the plot, and returns the generation that was clicked, if any.
    fn show_plot(&self, ui: &mut egui::Ui) -> Option<u64> {
        let points: Vec<[f64; 2]> =
            self.points.iter().map(|point| [point.generation as f64, point.population as f64]).collect();
        let line = Line::new("population", points).color(ui.visuals().hyperlink_color).width(1.5);
        let generations = AxisHints::new_x()
            .label_spacing(30.0..=50.0)
            .formatter(|mark, _| if mark.value.fract() == 0.0 { grouped(mark.value as i128) } else { String::new() });
        let populations = AxisHints::new_y()
            .label_spacing(8.0..=12.0)
            .formatter(|mark, _| if mark.value < 1000.0 { mark.value.to_string() } else { abbreviated(mark.value) });
        let now = VLine::new("now", self.generation as f64).color(ui.visuals().weak_text_color());
        let plot = Plot::new("population")
            .include_y(0.0)
            .include_y(10.0)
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
