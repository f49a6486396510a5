//! The panel: readouts, and a control for every command.

use std::fmt::Display;

use bytesize::ByteSize;
use egui::{Ui, vec2};

use super::command::{Command, Tool};
use super::fields::Fields;
use super::tools::{Tools, WIDEST_BRUSH};
use super::widgets::{self, button, is_entered, text_field, toggle};
use super::{playback, states};
use crate::engine::{Algorithm, Backend};
use crate::life::{CatagolueSoup, Edges, NAMED_RULES, Rect, Topology, parse_count};
use crate::pattern::{PRESETS, RuleFinder};
use crate::render::{Palette, Style, View};
use crate::usage::with_advice;
use crate::viewer::runner::{PatternSource, Speed, WorldStatus};
use crate::wording::{abbreviated, grouped, shortened};
use crate::world::WorldSpec;

const WIDTH: f32 = 288.0;

/// What the panel shows of the rest of the viewer.
#[derive(Clone, Copy)]
pub struct PanelState<'a> {
    pub status: Option<&'a WorldStatus>,
    pub is_running: bool,
    pub speed: Speed,
    pub style: Style,
    pub follows_cells: bool,
    pub shows_graph: bool,
    pub shows_census: bool,
}

pub struct Panel {
    pub fields: Fields,
    rules: RuleFinder,
    /// Those that its controls have given in this frame.
    commands: Vec<Command>,
}

/// While the panel is hidden, this offers a button near the left edge that brings it back.
pub fn show_opener(ui: &mut Ui, canvas: egui::Rect, commands: &mut Vec<Command>) {
    if ui.input(|input| input.pointer.hover_pos()).is_some_and(|position| position.x < 80.0) {
        let corner = egui::Rect::from_min_size(canvas.min + vec2(8.0, 8.0), vec2(60.0, 24.0));
        ui.scope_builder(egui::UiBuilder::new().max_rect(corner), |ui| button(ui, "Panel", Command::Panel, commands));
    }
}

impl Panel {
    pub fn new(world: &WorldSpec, backend: &Backend, rules: &RuleFinder) -> Self {
        Self { fields: Fields::new(world, backend), rules: rules.clone(), commands: Vec::new() }
    }

    /// Returns what the user has asked for. The brush's width and state are set in `tools`.
    pub fn show(&mut self, ui: &mut Ui, state: PanelState<'_>, tools: &mut Tools) -> Vec<Command> {
        egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.add_space(6.0);
                self.readouts(ui, state, tools);
                ui.separator();
                self.time(ui, state);
                ui.separator();
                self.tools(ui, state, tools);
                for section in [Self::appearance, Self::world_controls] {
                    ui.separator();
                    section(self, ui, state);
                }
                ui.separator();
                self.files(ui);
                ui.separator();
                self.presets(ui, state);
            });
        });
        std::mem::take(&mut self.commands)
    }

    /// Parses a field, or shows why it cannot be.
    fn parsed<T, E: Display>(&mut self, name: &str, result: Result<T, E>) -> Option<T> {
        result.map_err(|error| self.commands.push(Command::ShowError(format!("{name}: {error}")))).ok()
    }

    fn readouts(&self, ui: &mut Ui, state: PanelState<'_>, tools: &Tools) {
        let Some(status) = state.status else { return };
        let rate = status.generations_per_second;
        let pointed = tools.pointed.map(|(cell, state)| {
            let cell = status.topology.wrap(cell);
            let state = state.map(|state| states::name(&status.rule, state)).unwrap_or_default();
            format!("{}, {}  {state}", cell.x, cell.y)
        });
        let goal = status.goal.map(|goal| format!(" of {}", grouped(goal))).unwrap_or_default();
        let rows = [
            ("Generation", format!("{}{goal}", shortened(status.generation.into()))),
            ("Population", shortened(status.population.count)),
            ("Density", format!("{:.2}%", 100.0 * status.population.count as f64 / status.subject().cells())),
            ("Generations/s", if rate > 0.0 { abbreviated(rate) } else { "paused".into() }),
            match status.algorithm {
                Algorithm::Dense if rate > 0.0 => ("Cell updates/s", abbreviated(rate * status.extent.cells())),
                Algorithm::Dense => ("Cell updates/s", "paused".into()),
                Algorithm::HashLife => {
                    let side = |cells: u64| if cells < 1000 { cells.to_string() } else { abbreviated(cells as f64) };
                    let spans = |live: Rect| format!("{} by {}", side(live.width()), side(live.height()));
                    ("Spans", status.population.bounds.map_or("nothing".into(), spans))
                }
            },
            ("Pointer", pointed.unwrap_or_default()),
        ];
        egui::Grid::new("readouts").num_columns(2).spacing([10.0, 0.0]).min_row_height(16.0).show(ui, |ui| {
            for (name, value) in rows {
                ui.label(name);
                ui.add(egui::Label::new(egui::RichText::new(value).strong()).truncate());
                ui.end_row();
            }
        });
        let engine = match status.algorithm {
            Algorithm::HashLife => "HashLife".into(),
            Algorithm::Dense if status.can_use_hashlife => format!("Dense: {}", self.fields.engine),
            Algorithm::Dense => self.fields.engine.clone(),
        };
        ui.add(egui::Label::new(egui::RichText::new(engine).weak()).truncate());
    }

    fn time(&mut self, ui: &mut Ui, state: PanelState<'_>) {
        let is_running = state.is_running;
        ui.horizontal(|ui| {
            let play =
                egui::Button::new(if is_running { "Pause" } else { "Play" }).selected(true).min_size(vec2(52.0, 0.0));
            widgets::issue(ui.add(play), Command::PlayOrPause, &mut self.commands);
            button(ui, "Step", Command::Step, &mut self.commands);
            button(ui, "Big step", Command::BigStep, &mut self.commands);
            ui.add(
                egui::DragValue::new(&mut self.fields.big_step)
                    .range(2..=1_000_000)
                    .custom_parser(|text| Some(parse_count(text).ok()? as f64)),
            )
            .on_hover_text("The generations in a big step");
            button(ui, "Start", Command::BackToStart, &mut self.commands);
        });
        ui.horizontal(|ui| {
            let fastest = playback::fastest(state.status);
            let (label, unlimited) = (ui.label("Speed"), 2.0 * fastest);
            let mut speed = state.speed.per_second().min(unlimited);
            let text = |speed: f64, _| match speed {
                _ if speed > fastest => "max".into(),
                ..1e6 => format!("{speed:.0}/s"),
                _ => format!("{speed:.1e}/s"),
            };
            ui.spacing_mut().slider_width = 150.0;
            let slider =
                egui::Slider::new(&mut speed, Speed::SLOWEST..=unlimited).logarithmic(true).custom_formatter(text);
            let slider = slider.custom_parser(|text| {
                let text = text.trim().trim_end_matches("/s");
                parse_count(text).map(|speed| speed as f64).or_else(|_| text.replace("max", "inf").parse()).ok()
            });
            if ui.add(slider).labelled_by(label.id).on_hover_text("Generations a second (+ and -)").changed() {
                self.commands.push(Command::SetSpeed(Speed::up_to(speed, fastest)));
            }
        });
        ui.horizontal(|ui| {
            button(ui, "Back", Command::StepBack, &mut self.commands);
            let field = text_field(ui, "Go to generation", &mut self.fields.generation, 80.0);
            if ui.button("Go").clicked() || is_entered(&field) {
                let typed = parse_count(&self.fields.generation.replace(' ', ""));
                let command = self.parsed("Generation", typed).map(Command::GoTo);
                self.commands.extend(command);
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, state: PanelState<'_>, tools: &mut Tools) {
        ui.horizontal(|ui| {
            for (name, tool) in [
                ("Pan", Tool::Pan),
                ("Draw", Tool::Draw),
                ("Scatter", Tool::Scatter),
                ("Select", Tool::Select),
                ("Identify", Tool::Identify),
            ] {
                toggle(ui, name, tools.tool == tool, Command::Pick(tool), &mut self.commands);
            }
        });
        ui.horizontal(|ui| {
            let status = state.status;
            let (can_undo, can_redo) = status.map_or((false, false), |status| (status.can_undo, status.can_redo));
            let [used, budget] =
                status.map_or([0; 2], |status| [status.history_bytes, status.history_budget]).map(ByteSize);
            for (name, command, is_enabled) in [("Undo", Command::Undo, can_undo), ("Redo", Command::Redo, can_redo)] {
                widgets::issue(ui.add_enabled(is_enabled, egui::Button::new(name)), command, &mut self.commands)
                    .on_hover_text(format!("History takes {used} of {budget}"));
            }
            toggle(ui, "Census", state.shows_census, Command::Census, &mut self.commands);
            ui.add_enabled_ui(matches!(tools.tool, Tool::Draw | Tool::Scatter), |ui| {
                let label = ui.label("  Brush");
                ui.add(egui::DragValue::new(tools.brush_mut()).range(1..=WIDEST_BRUSH).speed(0.3))
                    .labelled_by(label.id)
                    .on_hover_text("Its width in cells");
            });
        });
        if let Some(status) = state.status {
            states::show_swatches(ui, &status.rule, state.style.palette, tools);
        }
    }

    fn appearance(&mut self, ui: &mut Ui, state: PanelState<'_>) {
        let commands = &mut self.commands;
        ui.horizontal(|ui| {
            button(ui, "Fit", Command::Fit, commands);
            toggle(ui, "Follow", state.follows_cells, Command::Follow, commands);
            toggle(ui, "Lines", state.style.grid_lines, Command::GridLines, commands);
            toggle(ui, "Graph", state.shows_graph, Command::Graph, commands);
            button(ui, "Fullscreen", Command::Fullscreen, commands);
        });
        ui.horizontal(|ui| {
            for view in View::ALL {
                toggle(ui, &view.to_string(), state.style.view == view, Command::SetView(view), commands)
                    .on_hover_text("A view (C for the next)");
            }
        });
        ui.horizontal(|ui| {
            for palette in Palette::ALL {
                toggle(ui, palette.name, state.style.palette == palette, Command::SetPalette(palette), commands)
                    .on_hover_text("A palette (Shift+C for the next)");
            }
        });
    }

    fn world_controls(&mut self, ui: &mut Ui, state: PanelState<'_>) {
        ui.horizontal(|ui| {
            button(ui, "Randomize", Command::Randomize(None), &mut self.commands);
            let label = ui.label("at");
            let density = egui::DragValue::new(&mut self.fields.density_percent)
                .range(0.0..=100.0)
                .speed(0.25)
                .suffix("%")
                .max_decimals(2);
            ui.add(density).labelled_by(label.id).on_hover_text("The next soup's share of live cells");
            button(ui, "Clear", Command::Clear, &mut self.commands);
        });
        ui.horizontal(|ui| {
            let field = text_field(ui, "Seed", &mut self.fields.seed, 150.0)
                .on_hover_text("A number, or one of Catagolue's soups, such as C1/k_abc123");
            if ui.button("Use seed").clicked() || is_entered(&field) {
                let command = self.parsed("Seed", seed_command(self.fields.seed.trim()));
                self.commands.extend(command);
            }
        });
        ui.horizontal(|ui| {
            let field = text_field(ui, "Rule", &mut self.fields.rule, 110.0)
                .on_hover_text("A name, such as B36/S23, or the path of a .rule file; then press Enter");
            if is_entered(&field) {
                let line = self.rules.knowing(state.status.map(|status| &status.rule)).typed_line(&self.fields.rule);
                if let Some(line) = self.parsed("Rule", line.map_err(|error| with_advice(&error))) {
                    let surface = (!line.topology.is_plane()).then_some(Command::SetTopology(line.topology));
                    self.commands.extend([Command::SetRule(line.rule)].into_iter().chain(surface));
                }
            }
            let name = state.status.and_then(|status| status.rule.name()).unwrap_or("by name");
            let list = egui::ComboBox::from_id_salt("rules")
                .selected_text(name)
                .width(115.0)
                .height(400.0)
                .truncate()
                .show_ui(ui, |ui| {
                    let chosen = NAMED_RULES
                        .iter()
                        .filter(|named| ui.selectable_label(named.name == name, named.name).clicked());
                    self.commands.extend(chosen.filter_map(|named| named.spelling.parse().ok()).map(Command::SetRule));
                });
            list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Named rules"));
        });
        ui.add_enabled_ui(!state.is_running, |ui| self.board(ui))
            .response
            .on_disabled_hover_text("Pause to change the grid");
    }

    fn board(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let field = text_field(ui, "Size", &mut self.fields.size, 96.0)
                .on_hover_text("N or WxH, then Enter. Cells that fit are kept.");
            let mut is_applied = is_entered(&field);
            for (edges, meaning) in Edges::PLAIN.into_iter().zip(["A dead border", "A torus", "The endless plane"]) {
                if ui
                    .add(egui::Button::new(edges.name()).selected(self.fields.edges == edges))
                    .on_hover_text(meaning)
                    .clicked()
                {
                    (self.fields.edges, is_applied) = (edges, true);
                }
            }
            if is_applied && let Some(size) = self.parsed("Size", self.fields.size.parse()) {
                // A size means nothing to the open plane, so typing one asks for a torus.
                let edges = if is_entered(&field) && self.fields.edges == Edges::Open {
                    Edges::Wrap
                } else {
                    self.fields.edges
                };
                self.commands.push(Command::SetTopology(Topology::centred(edges, size)));
                self.fields.shown = None;
            }
        });
    }

    fn presets(&mut self, ui: &mut Ui, state: PanelState<'_>) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            for (preset, cells) in PRESETS.iter().zip(&self.fields.thumbnails) {
                let (rect, response) = ui.allocate_exact_size(vec2(64.0, 58.0), egui::Sense::CLICK);
                response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, preset.title));
                let (look, painter) = (ui.style().interact(&response), ui.painter_at(rect));
                painter.rect_filled(
                    rect,
                    3.0,
                    if response.hovered() { look.bg_fill } else { ui.visuals().extreme_bg_color },
                );
                let (picture, caption) = rect.shrink(3.0).split_top_bottom_at_y(rect.bottom() - 24.0);
                widgets::paint_cells(&painter, picture, cells, widgets::colour(state.style.palette.heat[2]));
                let title = preset.title.replacen(' ', "\n", usize::from(preset.title.len() > 12));
                let mut job = egui::text::LayoutJob::simple(
                    title,
                    egui::FontId::proportional(9.0),
                    look.text_color(),
                    f32::INFINITY,
                );
                job.halign = egui::Align::Center;
                let text = painter.layout_job(job);
                painter.galley(caption.center() - vec2(0.0, text.size().y / 2.0), text, look.text_color());
                let credit =
                    preset.discoverer.map(|discoverer| format!("\nFound by {discoverer}.")).unwrap_or_default();
                if response.on_hover_text(format!("{}{credit}", preset.description)).clicked() {
                    self.commands.push(Command::LoadForPaste(PatternSource::Preset(preset.name)));
                }
            }
        });
    }

    fn files(&mut self, ui: &mut Ui) {
        let commands = &mut self.commands;
        ui.horizontal(|ui| {
            button(ui, "Open…", Command::AskToOpen, commands);
            button(ui, "Save…", Command::AskToSave, commands);
            button(ui, "Paste", Command::Paste, commands);
            button(ui, "Screenshot", Command::Screenshot, commands);
        });
        ui.horizontal(|ui| {
            button(ui, "Copy command", Command::CopyCommandLine, commands)
                .on_hover_text("The command line that starts this world again");
            button(ui, "Demo", Command::Demo, commands).on_hover_text("A fullscreen tour, until you press Esc");
            button(ui, "Hide", Command::Panel, commands);
            button(ui, "Help", Command::Help, commands);
        });
    }
}

fn seed_command(typed: &str) -> Result<Command, String> {
    if typed.contains('/') {
        let soup = typed.parse::<CatagolueSoup>().map_err(|error| error.to_string())?;
        return Ok(Command::Open(PatternSource::CatagolueSoup(soup)));
    }
    let seed = typed.parse().map_err(|_| "type a whole number, such as 42, or a soup, such as C1/k_abc123")?;
    Ok(Command::Randomize(Some(seed)))
}
