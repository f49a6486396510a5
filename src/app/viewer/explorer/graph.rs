//! Population against generation. A click goes to that generation.

use egui_plot::{AxisHints, Line, Plot, VLine};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use super::widgets;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, MARGIN};
use crate::support::wording::{abbreviated, grouped};

/// Past this many points, every other one is dropped.
const MAX_POINTS: usize = 2000;

const HEIGHT: f32 = 150.0;

#[derive(Default)]
pub struct Graph {
    pub is_shown: bool,
    /// Generation and population, in order.
    points: Vec<(u64, u128)>,
    /// The least generations between points, which grows so that the past keeps its share of them.
    spacing: u64,
    generation: u64,
    revision: u64,
}

impl Graph {
    pub fn clear(&mut self) {
        *self = Self { is_shown: self.is_shown, ..Self::default() };
    }

    /// After a rewind the later points stay, until another `revision` makes them untrue.
    pub fn add(&mut self, generation: u64, population: u128, revision: u64) {
        self.generation = generation;
        if std::mem::replace(&mut self.revision, revision) == revision
            && self.points.last().is_some_and(|last| last.0 >= generation)
        {
            return;
        }
        self.points.truncate(self.points.partition_point(|point| point.0 < generation));
        match self.points[..] {
            [] => self.spacing = 0,
            [.., before, last] if last.0 - before.0 < self.spacing => drop(self.points.pop()),
            _ => {}
        }
        self.points.push((generation, population));
        if self.points.len() > MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing = (generation - self.points[0].0) / MAX_POINTS as u64;
        }
    }

    /// It takes its room from the foot of the `ui`.
    pub fn show(&self, ui: &mut egui::Ui, actions: &mut Actions<'_>) {
        let frame = egui::Frame::new().fill(theme::colours(ui).panel).inner_margin(egui::vec2(MARGIN, 4.0));
        egui::Panel::bottom("graph").exact_size(HEIGHT).resizable(false).frame(frame).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::Sides::new().show(
                ui,
                |ui| (ui.label(widgets::strong(ui, "Population")), ui.weak("Click to go to a generation.")),
                |ui| {
                    actions.attach(
                        widgets::icon_button(ui, Icon::X, "Close the graph", None, CONTROL_HEIGHT),
                        Command::Graph,
                    )
                },
            );
            if let Some(generation) = self.show_plot(ui) {
                actions.give(Command::GoTo(generation));
            }
        });
    }

    /// Returns the generation that was clicked.
    fn show_plot(&self, ui: &mut egui::Ui) -> Option<u64> {
        let points: Vec<[f64; 2]> =
            self.points.iter().map(|&(generation, population)| [generation as f64, population as f64]).collect();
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
            .include_x(self.points.first().map_or(0.0, |first| first.0 as f64) + 10.0)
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
        let last = self.points.last().map_or(0, |last| last.0);
        plot.inner.filter(|_| plot.response.clicked()).map(|point| (point.x.round() as u64).min(last))
    }
}
