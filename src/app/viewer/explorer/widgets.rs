//! The small widgets that the bars, tabs and dialogs are made of. None of them knows of commands.

use std::ops::Range;

use egui::{Align, Align2, Button, Color32, FontId, Rect, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use crate::app::viewer::theme::{self, BODY, CONTROL_HEIGHT, CORNER, GAP, MARGIN, MENU_ROW, SMALL, TIGHT, TITLE};
use crate::life::Rule;
use crate::render::Colour;

/// The width of the names beside fields and facts.
const LABEL_WIDTH: f32 = 84.0;

/// The maximum height of a drop-down list. A taller one would open beside its button in a small window.
pub const MAX_LIST_HEIGHT: f32 = 208.0;

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn icon(icon: Icon, size: f32) -> RichText {
    RichText::new(icon.unicode()).font(theme::icon_font(size))
}

pub fn paint_icon(painter: &egui::Painter, centre: egui::Pos2, icon: Icon, size: f32, colour: Color32) {
    painter.text(centre, Align2::CENTER_CENTER, icon.unicode(), theme::icon_font(size), colour);
}

/// Paints the whole of a texture into a rectangle.
pub fn paint_texture(painter: &egui::Painter, texture: egui::TextureId, rect: Rect, tint: Color32) {
    painter.image(texture, rect, Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0)), tint);
}

/// Returns a rule's name, or its spelling if it has none.
pub fn rule_title(rule: &Rule) -> String {
    match rule.name() {
        Some(name) => name.into(),
        None => rule.to_string(),
    }
}

/// Returns whether `text` holds every word of a search field's `query`, in any letter case.
pub fn matches(query: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    query.to_lowercase().split([' ', '-', '_']).all(|word| text.contains(word))
}

pub fn menu_style(style: &mut egui::Style) {
    egui::containers::menu::menu_style(style);
    style.spacing.button_padding = vec2(GAP, 2.0);
    style.spacing.item_spacing = egui::Vec2::ZERO;
    style.spacing.interact_size.y = MENU_ROW;
}

/// Returns a menu item's tick. It is transparent while it is off, but still takes up space, so that the names line up.
pub fn tick(ui: &Ui, is_on: bool) -> RichText {
    icon(Icon::Check, BODY).color(if is_on { theme::colours(ui).accent } else { Color32::TRANSPARENT })
}

/// Tells a screen reader what a painted widget is.
pub fn describe(response: &Response, role: Role, name: &str, is_on: Option<bool>) {
    response.widget_info(|| WidgetInfo { selected: is_on, ..WidgetInfo::labeled(role, response.enabled(), name) });
}

/// Paints text within a rectangle, on at most `rows` rows, and ends it with dots if it is longer. Returns the rectangle
/// that the text covers.
pub fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: RichText, rows: usize) -> Rect {
    let mut job = egui::text::LayoutJob::default();
    text.append_to(&mut job, ui.style(), egui::FontSelection::Default, Align::Center);
    job.wrap =
        egui::text::TextWrapping { max_width: rect.width(), max_rows: rows, break_anywhere: rows == 1, ..job.wrap };
    job.halign = align.x();
    let galley = ui.painter().layout_job(job);
    let placed = align.align_size_within_rect(galley.size(), rect);
    ui.painter().galley(placed.min - galley.rect.min.to_vec2(), galley, ui.visuals().text_color());
    placed
}

pub fn strong(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold(BODY)).color(theme::colours(ui).strong_text)
}

pub fn title(ui: &mut Ui, text: &str) -> Response {
    ui.label(strong(ui, text).font(theme::bold(TITLE)))
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(GAP);
    ui.label(strong(ui, text));
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).small().weak()).wrap());
}

/// Shows the name of a key in a small box.
pub fn key_cap(ui: &mut Ui, name: &str) {
    let text = ui.painter().layout_no_wrap(name.into(), FontId::proportional(SMALL), theme::colours(ui).text);
    let (rect, response) = ui.allocate_exact_size(vec2((text.size().x + MARGIN).max(20.0), 20.0), Sense::hover());
    describe(&response, Role::Label, name, None);
    ui.painter().rect_filled(rect, TIGHT, theme::colours(ui).button);
    ui.painter().galley(rect.center() - text.size() / 2.0, text, Color32::PLACEHOLDER);
}

pub fn main_button(ui: &Ui, label: &str) -> Button<'static> {
    let colours = theme::colours(ui);
    Button::new(strong(ui, label).color(colours.on_accent)).fill(colours.accent)
}

pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: Option<bool>, side: f32) -> Response {
    let colours = theme::colours(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
    describe(&response, Role::Button, name, is_on);
    let (fill, ink) = if is_on == Some(true) {
        (colours.panel.lerp_to_gamma(colours.accent, 0.16), colours.accent)
    } else if response.hovered() {
        (colours.hovered, colours.strong_text)
    } else {
        (Color32::TRANSPARENT, colours.text)
    };
    ui.painter().rect_filled(rect, CORNER, fill);
    paint_icon(ui.painter(), rect.center(), icon, TITLE, ink);
    response
}

/// Shows a row of choices as wide as the panel, with `chosen` highlighted. Returns the choice that was clicked, if any.
pub fn segments<T: Copy + PartialEq>(ui: &mut Ui, choices: &[(T, &str)], chosen: T) -> Option<T> {
    let colours = theme::colours(ui);
    let (id, whole) = ui.allocate_space(vec2(ui.available_width(), CONTROL_HEIGHT));
    ui.painter().rect_filled(whole, CORNER, colours.sunken);
    let size = vec2(whole.width() / choices.len() as f32, whole.height());
    let mut clicked = None;
    for (index, &(choice, name)) in choices.iter().enumerate() {
        let rect = Rect::from_min_size(whole.min + vec2(index as f32 * size.x, 0.0), size);
        let response = ui.interact(rect, id.with(index), Sense::click());
        let is_on = choice == chosen;
        describe(&response, Role::RadioButton, name, Some(is_on));
        if is_on {
            ui.painter().rect_filled(rect.shrink(2.0), TIGHT, colours.hovered);
        }
        let ink = if is_on || response.hovered() { colours.strong_text } else { colours.weak_text };
        paint_text(ui, rect, Align2::CENTER_CENTER, RichText::new(name).color(ink), 1);
        if response.clicked() && clicked.is_none() {
            clicked = Some(choice);
        }
    }
    clicked
}

/// Shows a row whose contents are added from the right, as a dialog's buttons are.
pub fn button_row(ui: &mut Ui, buttons: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), CONTROL_HEIGHT);
    ui.allocate_ui_with_layout(size, egui::Layout::right_to_left(Align::Center), buttons);
}

/// Shows a name, and beside it a control that may take the rest of the row.
pub fn labelled<R>(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let (_, rect) = ui.allocate_space(vec2(LABEL_WIDTH, CONTROL_HEIGHT));
        paint_text(ui, rect, Align2::LEFT_CENTER, RichText::new(name).weak(), 1);
        control(ui)
    });
    row.inner
}

/// Shows a name and a value on one line. The tooltip repeats the value, which the line may cut short.
pub fn fact(ui: &mut Ui, name: &str, value: &str) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), MARGIN), Sense::hover());
    let (left, right) = row.split_left_right_at_x(row.left() + LABEL_WIDTH + GAP);
    paint_text(ui, left, Align2::LEFT_CENTER, RichText::new(name).weak(), 1);
    paint_text(ui, right, Align2::LEFT_CENTER, RichText::new(value), 1);
    describe(&response, Role::Label, &format!("{name}: {value}"), None);
    response.on_hover_text(value);
}

/// Shows a text field that takes the rest of the row. `name` is for a screen reader.
pub fn text_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    ui.add(field(text).hint_text(hint.to_owned()).desired_width(ui.available_width())).accessible_name(name)
}

pub fn field(text: &mut String) -> egui::TextEdit<'_> {
    egui::TextEdit::singleline(text).align(Align2::LEFT_CENTER)
}

/// Returns whether Enter was just pressed in a field.
pub fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Shows `contents` in a scroll area that fills the rest of the space, and scrolls to whichever of its controls gets
/// the keyboard.
pub fn scrolled(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, |ui| {
        let focused = ui.memory(|memory| memory.focused());
        let last_focused_key = ui.scope_id().with("last focused");
        // The focused widget is inside this area if it is laid out after `contents` has run, but was not before.
        let is_outside = ui.viewport(|viewport| focused.is_some_and(|id| viewport.this_pass.widgets.contains(id)));
        contents(ui);
        let focused_rect = ui.viewport(|viewport| viewport.this_pass.widgets.get(focused?).map(|widget| widget.rect));
        let last_focused =
            ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(last_focused_key), focused));
        if focused != last_focused
            && !is_outside
            && let Some(rect) = focused_rect
        {
            ui.scroll_to_rect(rect.expand(GAP), None);
        }
    });
}

/// Shows a list of `count` rows of equal height. It lays out only the rows that are in view, and one more each way for
/// the keyboard to move to.
pub fn long_list(ui: &mut Ui, count: usize, height: f32, mut show: impl FnMut(&mut Ui, usize)) {
    let (id, whole) = ui.allocate_space(vec2(ui.available_width(), count as f32 * height));
    let row_at = |y: f32| (((y - whole.top()) / height) as usize).min(count);
    let in_view: Range<usize> = row_at(ui.clip_rect().top() - height)..row_at(ui.clip_rect().bottom() + 2.0 * height);
    for index in in_view {
        let rect = Rect::from_min_size(whole.min + vec2(0.0, index as f32 * height), vec2(whole.width(), height));
        show(&mut ui.new_child(egui::UiBuilder::new().scope_id(id.with(index)).max_rect(rect)), index);
    }
}

/// Shows a thin bar as wide as the row. `done` is the fraction of it that is filled, from 0 to 1.
pub fn progress_bar(ui: &mut Ui, done: f32, name: &str) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), TIGHT), Sense::hover());
    describe(&response, Role::ProgressIndicator, name, None);
    ui.painter().rect_filled(rect, 2.0, theme::colours(ui).button);
    let (filled, _) = rect.split_left_right_at_fraction(done.clamp(0.0, 1.0));
    ui.painter().rect_filled(filled, 2.0, theme::colours(ui).accent);
}
