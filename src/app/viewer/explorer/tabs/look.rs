//! The Look tab: palettes, views, and what their colours mean.

use egui::{Align2, Color32, Rect, RichText, Role, Sense, Ui, Vec2, vec2};

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets::{self, colour};
use crate::app::viewer::explorer::{cards, states};
use crate::app::viewer::theme::{self, CORNER, GAP, MARGIN, TIGHT};
use crate::life::Rule;
use crate::render::{Colour, Palette, Style, View, marks_oscillators};

const SWATCH: Vec2 = vec2(36.0, 14.0);

/// A table may have 255 states, most of them with no name.
const MAX_STATES_LISTED: u16 = 32;

pub fn show(ui: &mut Ui, actions: &mut Actions<'_>) {
    let style = actions.state.style;
    ui.label(widgets::strong(ui, "Palette"));
    let palettes: Vec<&'static Palette> = Palette::ALL.iter().collect();
    cards::grid(ui, &palettes, 48.0, |ui, &palette, size| {
        actions.attach(palette_tile(ui, size, palette, palette == style.palette), Command::SetPalette(palette));
    });

    widgets::heading(ui, "View");
    let names = ["Activity", "Plain", "Density", "Trail"];
    if let Some(view) =
        widgets::segments(ui, &std::array::from_fn::<_, 4, _>(|index| (View::ALL[index], names[index])), style.view)
    {
        actions.give(Command::SetView(view));
    }
    if let Some(status) = &actions.state.status {
        widgets::heading(ui, "What the colours mean");
        for (colours, meaning) in &legend(style, &status.rule) {
            legend_row(ui, colours, meaning);
        }
    }

    widgets::heading(ui, "Show");
    ui.spacing_mut().item_spacing.y = 0.0;
    for command in [Command::GridLines, Command::Graph, Command::Follow] {
        actions.checkbox(ui, command);
    }
}

fn palette_tile(ui: &mut Ui, size: Vec2, palette: &Palette, is_on: bool) -> egui::Response {
    let colours = theme::colours(ui);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    widgets::describe(&response, Role::RadioButton, palette.name, Some(is_on));
    let border = match (is_on, response.hovered()) {
        (true, _) => (2.0, colours.accent),
        (false, true) => (1.0, colours.weak_text),
        (false, false) => (1.0, colours.line),
    };
    ui.painter().rect(rect, CORNER, colour(palette.background), border, egui::StrokeKind::Inside);
    let (top, bottom) = rect.shrink2(vec2(MARGIN, TIGHT + 2.0)).split_top_bottom_at_fraction(0.55);
    let shown = [palette.ash, palette.oscillator, palette.heat[1], palette.heat[2], palette.heat[3]];
    let step = (top.width() / shown.len() as f32).floor();
    for (index, swatch) in shown.into_iter().enumerate() {
        let centre = top.center() + vec2((index as f32 - 2.0) * step, 0.0);
        ui.painter().rect_filled(Rect::from_center_size(centre, Vec2::splat(step - 2.0)), 2.0, colour(swatch));
    }
    widgets::paint_text(
        ui,
        bottom,
        Align2::CENTER_CENTER,
        RichText::new(palette.name).small().color(colour(palette.live)),
        1,
    );
    response
}

/// Each row is one colour or a range of them, and its meaning.
fn legend(Style { view, palette, .. }: Style, rule: &Rule) -> Vec<(Vec<Color32>, String)> {
    let row = |colours: &[Colour], meaning: &str| (colours.iter().copied().map(colour).collect(), meaning.to_owned());
    let [faint, warm, hot, white] = palette.heat;
    let dying =
        (rule.states() > 2 && rule.table().is_none()).then(|| row(&[hot, warm, faint], "Dying, from new to old"));
    let states: Vec<_> = match rule.table() {
        Some(_) => (1..rule.states().min(MAX_STATES_LISTED + 1))
            .map(|state| (vec![states::colour(rule, palette, state as u8)], states::name(rule, state as u8)))
            .collect(),
        None => [row(&[palette.live], "Live")].into_iter().chain(dying.clone()).collect(),
    };
    match view {
        View::Activity => {
            let oscillator =
                marks_oscillators(rule).then(|| row(&[palette.oscillator], "Oscillator of period 2, 3 or 6"));
            let settled = row(&[palette.ash], if oscillator.is_some() { "Still life" } else { "Settled" });
            let changing = [row(&[hot, white], "Moving or changing"), row(&[faint, warm], "Near a change")];
            changing.into_iter().chain(dying).chain(oscillator).chain([settled]).collect()
        }
        View::Plain => states,
        View::Density => vec![row(&palette.heat, "From sparse to crowded")],
        View::Trail => states.into_iter().chain([row(&[warm, faint], "Was live a moment ago")]).collect(),
    }
}

fn legend_row(ui: &mut Ui, colours: &[Color32], meaning: &str) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), SWATCH.y), Sense::hover());
    widgets::describe(&response, Role::Label, meaning, None);
    let (swatch, text) = row.split_left_right_at_x(row.left() + SWATCH.x);
    let part = vec2(SWATCH.x / colours.len() as f32, SWATCH.y);
    for (index, &fill) in colours.iter().enumerate() {
        ui.painter().rect_filled(Rect::from_min_size(swatch.min + vec2(index as f32 * part.x, 0.0), part), 0.0, fill);
    }
    ui.painter().rect_stroke(swatch, 1.0, (1.0, theme::colours(ui).hovered), egui::StrokeKind::Outside);
    widgets::paint_text(ui, text.shrink2(vec2(GAP + 2.0, 0.0)), Align2::LEFT_CENTER, RichText::new(meaning), 1);
}
