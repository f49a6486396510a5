//! The Look tab: palettes, views, and what their colours mean.

use egui::{Align2, Color32, Rect, RichText, Role, Sense, Ui, Vec2, vec2};

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets::{self, colour};
use crate::app::viewer::explorer::{cards, cell_states};
use crate::app::viewer::theme::{self, CORNER, GAP, MARGIN, TIGHT};
use crate::life::{Rule, Topology};
use crate::render::{Colour, Palette, Style, View, marks_oscillators};

const SWATCH: Vec2 = vec2(36.0, 14.0);

/// The maximum number of states in the legend. A rule table may have 255 states, most of them with no name.
const MAX_STATES_LISTED: u16 = 32;

pub fn show(ui: &mut Ui, actions: &mut Actions<'_>) {
    let style = actions.state.style;
    ui.label(widgets::strong(ui, "Palette"));
    cards::grid(ui, &Palette::NAMED, 48.0, |ui, &palette, size| {
        actions.attach(palette_tile(ui, size, &palette, palette == style.palette), Command::SetPalette(palette));
    });

    widgets::heading(ui, "View");
    let views = [
        (View::Activity, "Activity"),
        (View::Age, "Age"),
        (View::Plain, "Plain"),
        (View::Density, "Density"),
        (View::Trail, "Trail"),
    ];
    if let Some(view) = widgets::segments(ui, &views, style.view) {
        actions.give(Command::SetView(view));
    }
    if let Some(status) = &actions.state.status {
        widgets::heading(ui, "What the colours mean");
        for row in legend(style, &status.rule, status.topology) {
            show_legend_row(ui, &row);
        }
    }

    widgets::heading(ui, "Show");
    ui.spacing_mut().item_spacing.y = 0.0;
    for command in
        [Command::ToggleSoftCells, Command::ToggleGridLines, Command::ToggleGraph, Command::ToggleFollowCells]
    {
        actions.checkbox(ui, command);
    }
}

fn palette_tile(ui: &mut Ui, size: Vec2, palette: &Palette, is_on: bool) -> egui::Response {
    let colours = theme::colours(ui);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    widgets::describe(&response, Role::RadioButton, &palette.to_string(), Some(is_on));
    let border = if is_on {
        (2.0, colours.accent)
    } else if response.hovered() {
        (1.0, colours.weak_text)
    } else {
        (1.0, colours.line)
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
        RichText::new(palette.to_string()).small().color(colour(palette.live)),
        1,
    );
    response
}

/// One colour or a range of colours, and its meaning.
struct LegendRow {
    colours: Vec<Color32>,
    meaning: String,
}

impl LegendRow {
    fn new(colours: &[Colour], meaning: &str) -> Self {
        Self { colours: colours.iter().copied().map(colour).collect(), meaning: meaning.to_owned() }
    }
}

fn legend(Style { view, palette, .. }: Style, rule: &Rule, topology: Topology) -> Vec<LegendRow> {
    let palette = &palette;
    let [faint, warm, hot, white] = palette.heat;
    match view {
        View::Activity | View::Age => {
            let mut rows = vec![
                LegendRow::new(&[hot, white], "Moving or changing"),
                LegendRow::new(&[faint, warm], "Near a change"),
            ];
            if view.shows_ages(topology) {
                let shown = if view == View::Age { &palette.ages[..] } else { &palette.ages[..4] };
                rows.push(LegendRow::new(shown, "Last changed early, or late"));
            }
            if let Some(dying) = dying_row(palette, rule) {
                rows.push(dying);
            }
            if marks_oscillators(rule) {
                rows.push(LegendRow::new(&[palette.oscillator], "Oscillator of period 2, 3 or 6"));
                rows.push(LegendRow::new(&[palette.ash], "Still life"));
            } else {
                rows.push(LegendRow::new(&[palette.ash], "Settled"));
            }
            rows
        }
        View::Plain => state_rows(palette, rule),
        View::Density => vec![LegendRow::new(&palette.heat, "From sparse to crowded")],
        View::Trail => {
            let mut rows = state_rows(palette, rule);
            rows.push(LegendRow::new(&[warm, faint], "Was live a moment ago"));
            rows
        }
    }
}

/// Returns the rows that explain the rule's states, other than state 0.
fn state_rows(palette: &Palette, rule: &Rule) -> Vec<LegendRow> {
    let mut rows = Vec::new();
    if rule.table().is_some() {
        for state in 1..rule.states().min(MAX_STATES_LISTED + 1) {
            let colours = vec![cell_states::colour(rule, palette, state as u8)];
            rows.push(LegendRow { colours, meaning: cell_states::name(rule, state as u8) });
        }
    } else {
        rows.push(LegendRow::new(&[palette.live], "Live"));
        if let Some(dying) = dying_row(palette, rule) {
            rows.push(dying);
        }
    }
    rows
}

/// Returns the row for the dying states, or `None` if the rule has none.
fn dying_row(palette: &Palette, rule: &Rule) -> Option<LegendRow> {
    let [faint, warm, hot, _] = palette.heat;
    if rule.states() > 2 && rule.table().is_none() {
        Some(LegendRow::new(&[hot, warm, faint], "Dying, from new to old"))
    } else {
        None
    }
}

fn show_legend_row(ui: &mut Ui, LegendRow { colours, meaning }: &LegendRow) {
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
