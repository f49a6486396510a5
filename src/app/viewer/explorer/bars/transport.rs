//! The controls of time, as on a player: back, play, forwards, the speed and the generation.

use egui::{Align2, Role, Sense, Ui, vec2};
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::{Command, KeyTarget};
use crate::app::viewer::explorer::{playback, widgets};
use crate::app::viewer::runner::Speed;
use crate::app::viewer::theme::{self, CORNER, GAP, TITLE, WIDE};
use crate::life::{CountError, parse_count};
use crate::support::wording::{abbreviated, grouped};

/// The width, in points, of everything but the speed slider and the generation field. Those two divide what is left.
const FIXED_WIDTH: f32 = 386.0;
const MIN_FLEXIBLE_WIDTH: f32 = 120.0;
const MAX_WIDTH: f32 = 668.0;

/// An estimate of the width of a digit, in points, which decides whether the exact generation fits its field.
const DIGIT_WIDTH: f32 = 7.5;

#[derive(Default)]
pub struct Transport {
    typed_generation: String,
}

impl Transport {
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Actions<'_>) {
        let width = ui.available_width().min(MAX_WIDTH) - GAP;
        let to_centre = ui.content_rect().center().x - width / 2.0 - ui.cursor().left();
        ui.add_space(to_centre.clamp(0.0, (ui.available_width() - width).max(0.0)));
        let flexible = (width - FIXED_WIDTH).max(MIN_FLEXIBLE_WIDTH);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            actions.icon_button(ui, Icon::SkipBack, Command::BackToStart);
            actions.icon_button(ui, Icon::StepBack, Command::StepBack);
            play_button(ui, actions);
            actions.icon_button(ui, Icon::StepForward, Command::Step);
            actions.icon_button(ui, Icon::FastForward, Command::BigStep);
        });
        speed_slider(ui, 0.45 * flexible, actions);
        self.generation_field(ui, 0.55 * flexible, actions);
    }

    /// Shows the field that goes to a generation. The field is empty and the present generation is painted on it, so
    /// that a number can be typed over it at once.
    fn generation_field(&mut self, ui: &mut Ui, width: f32, actions: &mut Actions<'_>) {
        ui.weak("Generation");
        let id = egui::Id::unique("generation");
        let generation = actions.state.status.as_ref().map_or(0, |status| status.generation);
        let exact = grouped(generation);
        let fits = DIGIT_WIDTH * exact.len() as f32 <= width - WIDE;
        let hint = if ui.memory(|memory| memory.has_focus(id)) { "Go to…" } else { "" };
        let field = ui.add(widgets::field(&mut self.typed_generation).id(id).hint_text(hint).desired_width(width));
        if !field.has_focus() && self.typed_generation.is_empty() {
            let shown = widgets::strong(ui, if fits { exact.clone() } else { abbreviated(generation as f64) });
            widgets::paint_text(ui, field.rect.shrink2(vec2(GAP, 0.0)), Align2::LEFT_CENTER, shown, 1);
        }
        ui.accesskit_node_builder(id, |node| node.set_placeholder(exact.clone()));
        let field = field.accessible_name("Go to generation").on_hover_text(format!(
            "Generation {exact}. Type another, such as 5,000 or 1e6, and press Enter to go there."
        ));
        if actions.state.wants_keys == Some(KeyTarget::Generation) {
            field.request_focus();
        }
        if field.lost_focus() {
            let typed = std::mem::take(&mut self.typed_generation).replace(' ', "");
            if widgets::is_entered(&field)
                && !typed.is_empty()
                && let Some(generation) = actions.parsed("Generation", parse_generation(&typed))
            {
                actions.give(Command::GoTo(generation));
            }
        }
    }
}

fn parse_generation(typed: &str) -> Result<u64, String> {
    parse_count(typed).map_err(|error| match error {
        CountError::Invalid => "type a whole number, such as 5,000 or 1e6".into(),
        ambiguous => ambiguous.to_string(),
    })
}

fn play_button(ui: &mut Ui, actions: &mut Actions<'_>) {
    let (icon, name) = if actions.state.is_running { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let colours = theme::colours(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(48.0, 30.0), Sense::click());
    widgets::describe(&response, Role::Button, name, None);
    let fill = colours.accent.lerp_to_gamma(colours.strong_text, if response.hovered() { 0.2 } else { 0.0 });
    ui.painter().rect_filled(rect.shrink2(vec2(2.0, 0.0)), CORNER, fill);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon.unicode(), theme::icon_font(TITLE), colours.on_accent);
    actions.attach(response, Command::PlayOrPause);
}

fn speed_slider(ui: &mut Ui, width: f32, actions: &mut Actions<'_>) {
    let fastest = playback::fastest(actions.state.status.as_ref());
    let label = ui.weak("Speed");
    // The slider runs on past the fastest speed, and that last stretch means "unlimited".
    let unlimited = 2.0 * fastest;
    let mut speed = actions.state.speed.per_second().min(unlimited);
    let text = |speed: f64, _| {
        if speed > fastest {
            "max".into()
        } else if speed < 1e4 {
            format!("{speed:.0}/s")
        } else {
            format!("{speed:.0e}/s")
        }
    };
    let parse = |text: &str| {
        let text = text.trim().trim_end_matches("/s");
        match parse_count(text) {
            Ok(speed) => Some(speed as f64),
            Err(_) => text.replace("max", "inf").parse().ok(),
        }
    };
    let slider = egui::Slider::new(&mut speed, Speed::MIN_PER_SECOND..=unlimited).logarithmic(true);
    let shown = ui.scope(|ui| {
        ui.spacing_mut().slider_width = width;
        // The box that shows the speed is as wide as its longest text, so that nothing beside it moves.
        ui.spacing_mut().interact_size.x = 64.0;
        ui.add(slider.custom_formatter(text).custom_parser(parse))
    });
    if shown.inner.labelled_by(label.id).on_hover_text("Generations a second (+ and -)").changed() {
        actions.give(Command::SetSpeed(Speed::up_to(speed, fastest)));
    }
}
