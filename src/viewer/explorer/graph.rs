//! Population against generation. A click goes to that generation.

use egui_plot::{AxisHints, Line, Plot, VLine};

use crate::wording::{abbreviated, grouped};

/// Past this many points, every other one is dropped.
const MOST_POINTS: usize = 2000;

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
        if self.points.len() > MOST_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing = (generation - self.points[0].0) / MOST_POINTS as u64;
        }
    }

    pub fn show(&mut self, context: &egui::Context, canvas: egui::Rect) -> Option<u64> {
        let mut clicked = None;
        let window =
            egui::Window::new("Population").open(&mut self.is_shown).collapsible(false).default_size([380.0, 170.0]);
        window.pivot(egui::Align2::LEFT_BOTTOM).default_pos(canvas.left_bottom() + egui::vec2(12.0, -100.0)).show(
            context,
            |ui| {
                let points: Vec<[f64; 2]> = self
                    .points
                    .iter()
                    .map(|&(generation, population)| [generation as f64, population as f64])
                    .collect();
                let line = Line::new("population", points).color(ui.visuals().hyperlink_color).width(1.5);
                let generations = AxisHints::new_x().label_spacing(30.0..=50.0).formatter(|mark, _| {
                    if mark.value.fract() == 0.0 { grouped(mark.value as i128) } else { String::new() }
                });
                let now = VLine::new("now", self.generation as f64).color(ui.visuals().weak_text_color());
                let plot = Plot::new("population")
                    .include_y(0.0)
                    .allow_drag(false)
                    .allow_zoom(false)
                    .allow_scroll(false)
                    .allow_boxed_zoom(false)
                    .custom_x_axes(vec![generations])
                    .y_axis_formatter(|mark, _| {
                        if mark.value < 1000.0 { mark.value.to_string() } else { abbreviated(mark.value) }
                    })
                    .show(ui, |plot| {
                        plot.line(line);
                        plot.vline(now);
                        plot.pointer_coordinate()
                    });
                plot.response
                    .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Population by generation"));
                let last = self.points.last().map_or(0, |last| last.0);
                clicked =
                    plot.inner.filter(|_| plot.response.clicked()).map(|point| (point.x.round() as u64).min(last));
            },
        );
        clicked
    }
}
