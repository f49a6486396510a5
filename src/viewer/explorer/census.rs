//! The census window. A copy of the world is counted on a thread of its own, so the world may run on.

use std::sync::mpsc::{Receiver, channel};

use egui::{Sense, vec2};

use super::command::Command;
use super::dialogs::Dialogs;
use super::identify;
use super::widgets::{self, button};
use crate::census::ObjectKind;
use crate::engine::Backend;
use crate::life::{Point, Rect};
use crate::objects::take_census;
use crate::pattern::{Limits, Pattern};
use crate::simulation::{Capture, SimulationError, Task};
use crate::usage::with_advice;
use crate::viewer::runner::{WorldCommand, WorldStatus};
use crate::viewer::world_view::WorldView;
use crate::wording::grouped;

const ROW_HEIGHT: f32 = 34.0;

#[derive(Default)]
pub struct CensusWindow {
    pub is_shown: bool,
    /// What was counted, if not the whole world.
    part: Option<Rect>,
    /// The generation that was counted, and the history's revision then.
    counted_at: (u64, u64),
    state: State,
    is_rarest_first: bool,
}

#[derive(Default)]
enum State {
    /// The runner has not sent its copy yet.
    #[default]
    Waiting,
    /// Dropping the receiver stops the thread.
    Counting(Receiver<Report>, Task, f32),
    Done(Vec<Row>),
    Failed(String),
}

enum Report {
    Progress(Task, f32),
    Finished(State),
}

struct Row {
    kind: ObjectKind,
    thumbnail: Vec<(u32, u32)>,
    /// How many times it has been flown to.
    visits: usize,
}

impl CensusWindow {
    /// Asks for a copy of the world, or of a part of it, to count.
    pub fn open(&mut self, view: &WorldView, part: Option<Rect>, dialogs: &mut Dialogs) {
        if !identify::can_name_objects(view) {
            return dialogs.show_error(identify::UNSUPPORTED_RULE.into());
        }
        (self.is_shown, self.part, self.state) = (true, part, State::Waiting);
        view.runner.ask(WorldCommand::Capture(part));
    }

    pub fn is_counting(&self) -> bool {
        matches!(self.state, State::Counting(..))
    }

    pub fn close(&mut self) {
        (self.is_shown, self.state) = (false, State::Waiting);
    }

    /// The runner could not make the copy, and has said why.
    pub fn give_up(&mut self) {
        if matches!(self.state, State::Waiting) {
            self.close();
        }
    }

    pub fn count(&mut self, capture: Capture, revision: u64, context: &egui::Context) {
        let ((sender, receiver), context) = (channel(), context.clone());
        (self.counted_at, self.state) =
            ((capture.generation(), revision), State::Counting(receiver, Task::Inspecting, 0.0));
        let report = move |report| sender.send(report).inspect(|()| context.request_repaint()).is_ok();
        std::thread::spawn(move || {
            let count = || {
                let mut backend = Backend::cpu(None)?;
                backend.algorithm = None;
                let mut simulation = capture.to_simulation(&backend)?;
                drop(capture);
                let census =
                    take_census(&mut *simulation, None, &mut |task, done| report(Report::Progress(task, done as f32)))?;
                Ok::<_, SimulationError>(State::Done(census.kinds.into_iter().map(Row::new).collect()))
            };
            report(Report::Finished(count().unwrap_or_else(|error| State::Failed(with_advice(&error)))))
        });
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        canvas: egui::Rect,
        status: Option<&WorldStatus>,
        commands: &mut Vec<Command>,
    ) {
        let Some(status) = status.filter(|_| self.is_shown) else { return self.close() };
        self.take_reports();
        let Self { is_shown, part, counted_at: (generation, revision), state, is_rarest_first } = self;
        let window = egui::Window::new("Objects").open(is_shown).collapsible(false).default_size([270.0, 440.0]);
        window.pivot(egui::Align2::RIGHT_TOP).default_pos(canvas.right_top() + vec2(-12.0, 12.0)).show(context, |ui| {
            match state {
                State::Waiting => drop(ui.label("Copying the cells…")),
                State::Failed(cause) => drop(ui.label(&**cause)),
                State::Counting(_, task, done) => {
                    ui.add(egui::ProgressBar::new(*done).text(format!("{task}: {:.0}%", 100.0 * *done)));
                    button(ui, "Stop counting", Command::Census, commands);
                }
                State::Done(rows) => {
                    let total: u64 = rows.iter().map(|row| row.kind.count).sum();
                    let place = if part.is_some() { "the selection" } else { "the world" };
                    ui.label(format!(
                        "{} objects of {} kinds in {place}, at generation {}",
                        grouped(total),
                        grouped(rows.len() as u64),
                        grouped(*generation)
                    ));
                    ui.horizontal(|ui| {
                        *is_rarest_first ^=
                            ui.add(egui::Button::new("Rarest first").selected(*is_rarest_first)).clicked();
                        if (status.generation, status.revision) != (*generation, *revision) {
                            button(ui, "Count again", Command::CountAgain(*part), commands);
                        }
                        if status.generation != *generation && status.revision == *revision {
                            button(ui, "Go back to it", Command::GoTo(*generation), commands)
                                .on_hover_text("Ships have moved since");
                        }
                    });
                    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
                        ui,
                        ROW_HEIGHT,
                        rows.len(),
                        |ui, visible| {
                            let (last, is_reversed) = (rows.len().saturating_sub(1), *is_rarest_first);
                            commands.extend(
                                visible
                                    .filter_map(|index| rows[if is_reversed { last - index } else { index }].show(ui))
                                    .map(Command::Visit),
                            );
                        },
                    );
                }
            }
        });
    }

    fn take_reports(&mut self) {
        while let State::Counting(receiver, task, done) = &mut self.state
            && let Ok(report) = receiver.try_recv()
        {
            match report {
                Report::Progress(now, share) => (*task, *done) = (now, share),
                Report::Finished(state) => self.state = state,
            }
        }
    }
}

impl Row {
    fn new(kind: ObjectKind) -> Self {
        let thumbnail = Pattern::from_text(&kind.code, Limits { memory: 1 << 20, cells: u64::MAX })
            .map(|pattern| widgets::cells_of(&pattern));
        Self { kind, thumbnail: thumbnail.unwrap_or_default(), visits: 0 }
    }

    /// Returns the place to go to, if it was clicked.
    fn show(&mut self, ui: &mut egui::Ui) -> Option<Point> {
        let ObjectKind { code, count, places, .. } = &self.kind;
        let name = self.kind.common_name().unwrap_or(code);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{name}: {}", grouped(*count)))
        });
        let (visuals, painter) = (ui.visuals(), ui.painter_at(rect));
        painter.rect_filled(
            rect,
            3.0,
            if response.hovered() { visuals.widgets.hovered.bg_fill } else { visuals.extreme_bg_color },
        );
        let (picture, text) = rect.shrink(3.0).split_left_right_at_x(rect.left() + ROW_HEIGHT);
        widgets::paint_cells(&painter, picture, &self.thumbnail, visuals.hyperlink_color);
        let (font, small) = (egui::FontId::proportional(13.0), egui::FontId::monospace(10.0));
        let visit =
            if self.visits == 0 { String::new() } else { format!("{} of ", (self.visits - 1) % places.len() + 1) };
        let figure = painter.text(
            text.right_center(),
            egui::Align2::RIGHT_CENTER,
            visit + &grouped(*count),
            font.clone(),
            visuals.text_color(),
        );
        let (text, _) = text.shrink2(vec2(5.0, 0.0)).split_left_right_at_x(figure.left() - 5.0);
        let painter = painter.with_clip_rect(text);
        painter.text(
            text.left_top(),
            egui::Align2::LEFT_TOP,
            self.kind.common_name().unwrap_or("(no common name)"),
            font,
            visuals.text_color(),
        );
        painter.text(text.left_bottom(), egui::Align2::LEFT_BOTTOM, code, small, visuals.weak_text_color());
        response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked().then(|| {
            self.visits += 1;
            places[(self.visits - 1) % places.len()]
        })
    }
}
