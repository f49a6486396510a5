//! The help: the four rules in pictures, five things to try, and the keys.

use egui::{Rect, Sense, Ui, vec2};
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::bindings::{self, Group};
use crate::app::viewer::explorer::cards::{ROW_HEIGHT, Row};
use crate::app::viewer::explorer::command::{Command, HelpPage};
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnails};
use crate::app::viewer::explorer::widgets::{self, colour};
use crate::app::viewer::runner::PatternSource;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, CORNER, GAP, TIGHT, WIDE};
use crate::pattern::Preset;
use crate::render::Palette;

/// Each is a name, its meaning, a 3x3 block read row by row, and whether its middle cell lives next.
const RULES: [(&str, &str, u16, bool); 4] = [
    ("Underpopulation", "A live cell with fewer than two live neighbours dies.", 0b100_010_000, false),
    ("Survival", "A live cell with two or three lives on.", 0b100_011_000, true),
    ("Overpopulation", "A live cell with more than three dies.", 0b110_011_100, false),
    ("Reproduction", "A dead cell with exactly three comes to life.", 0b100_001_010, true),
];

/// What has no command of its own.
const GESTURES: [(&str, &[(&str, &str)]); 2] = [
    (
        "Moving about",
        &[
            ("Pan", "Arrows or WASD"),
            ("Pan, with any tool", "Right or middle drag"),
            ("Zoom at the pointer", "Wheel or pinch"),
        ],
    ),
    ("In the controls", &[("Move on", "Tab or arrows"), ("Press", "Enter or Space"), ("Back to the world", "Esc")]),
];

/// What most people look for comes first. The other groups follow in the order of the menus.
const FIRST_GROUPS: [&str; 5] = ["Time", "Tools", "Moving about", "Speed", "Camera"];

/// What is done, and each key that does it.
type KeyRow = (&'static str, Vec<String>);

pub fn show(ui: &mut Ui, page: &mut HelpPage, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    ui.horizontal(|ui| {
        ui.allocate_ui(vec2(240.0, CONTROL_HEIGHT), |ui| {
            let pages = [(HelpPage::Basics, "How it works"), (HelpPage::Keys, "Keys")];
            *page = widgets::segments(ui, &pages, *page).unwrap_or(*page);
        });
        super::button_row(ui, |ui| {
            if widgets::icon_button(ui, Icon::X, "Close", None, CONTROL_HEIGHT).clicked() {
                ui.close();
            }
        });
    });
    // The key that opens a page closes it too.
    match ui.input(|input| input.events.iter().find_map(bindings::command_for)) {
        Some(Command::Help(asked)) if asked == *page => ui.close(),
        Some(Command::Help(asked)) => *page = asked,
        _ => {}
    }
    widgets::scrolled(ui, &format!("{page:?}"), |ui| match page {
        HelpPage::Basics => {
            show_rules(ui, actions.state.style.palette);
            show_things_to_try(ui, thumbnails, actions);
        }
        HelpPage::Keys => show_keys(ui),
    });
}

fn show_rules(ui: &mut Ui, palette: &Palette) {
    ui.add_space(TIGHT);
    widgets::title(ui, "Four rules");
    ui.weak("Every cell has eight neighbours. In each generation, all cells follow the rules at once.");
    ui.columns(RULES.len(), |columns| {
        for (ui, (name, meaning, block, lives)) in columns.iter_mut().zip(RULES) {
            ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| {
                ui.spacing_mut().item_spacing.y = TIGHT;
                picture(ui, block, lives, palette);
                ui.label(widgets::strong(ui, name));
                widgets::note(ui, meaning);
            });
        }
    });
}

/// A block, an arrow, and the block with its middle cell's next state.
fn picture(ui: &mut Ui, block: u16, lives: bool, palette: &Palette) {
    const CELL: f32 = 14.0;
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 3.0 * CELL + WIDE), Sense::hover());
    painter.rect_filled(response.rect, CORNER, colour(palette.background));
    let centre = response.rect.center().round();
    let dead = colour(palette.background).lerp_to_gamma(colour(palette.ash), 0.2);
    for (left, cells) in [(-4.25, block), (1.25, block & !16 | u16::from(lives) << 4)] {
        for index in 0..9u8 {
            let fill = match (cells >> (8 - index) & 1 == 1, index == 4) {
                (false, _) => dead,
                (true, false) => colour(palette.ash),
                (true, true) => colour(palette.heat[2]),
            };
            let corner = centre + vec2(left + f32::from(index % 3), f32::from(index / 3) - 1.5) * CELL;
            painter.rect_filled(Rect::from_min_size(corner.round(), egui::Vec2::splat(CELL - 1.0)), 1.0, fill);
        }
    }
    widgets::paint_icon(&painter, centre, Icon::ChevronRight, theme::TITLE, colour(palette.live));
}

fn show_things_to_try(ui: &mut Ui, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    ui.add_space(GAP);
    widgets::title(ui, "Five things to try");
    ui.spacing_mut().item_spacing.y = 0.0;
    let preset = |name| Command::Open(PatternSource::Preset(name));
    for (icon, title, detail, command) in [
        (Icon::Pencil, "Draw on a small board", "Click a few cells that touch, and press Play.", Command::SmallBoard),
        (
            Icon::Play,
            "Fire a glider gun",
            "Press Play. Backspace takes it back, a generation at a time.",
            preset("gosper-gun"),
        ),
        (
            Icon::Flame,
            "Watch a big soup burn out",
            "When it settles, its rarest objects are marked for you.",
            Command::BigSoup,
        ),
        (
            Icon::Play,
            "Jump a billion generations",
            "Type 1e9 as the generation of this breeder, and then press F to see it all.",
            preset("breeder"),
        ),
        (
            Icon::Search,
            "Hunt for rare objects",
            "Search thousands of soups a second, and click a find to see it born.",
            Command::StartOrStopSearch,
        ),
    ] {
        let picture = match command {
            Command::Open(PatternSource::Preset(name)) => {
                Preset::named(name).map(|preset| thumbnails.of_preset(preset))
            }
            _ => None,
        };
        let row =
            Row { picture: picture.unwrap_or(Picture::Icon(icon)), title, detail, figure: "" }.show(ui, ROW_HEIGHT);
        if row.clicked() {
            actions.give(command);
            ui.close();
        }
    }
}

fn show_keys(ui: &mut Ui) {
    let rows_of = |group: &Group| {
        let with_keys = group.bindings.iter().filter(|binding| !binding.keys.is_empty());
        with_keys.map(|binding| (binding.name, binding.keys.iter().map(|key| key.name(ui.ctx())).collect())).collect()
    };
    let mut groups: Vec<(&str, Vec<KeyRow>)> = bindings::groups().map(|group| (group.title, rows_of(group))).collect();
    groups.retain(|(_, rows)| !rows.is_empty());
    groups.extend(
        GESTURES.map(|(title, rows)| (title, rows.iter().map(|&(name, keys)| (name, vec![keys.into()])).collect())),
    );
    groups.sort_by_key(|(title, _)| FIRST_GROUPS.iter().position(|first| first == title).unwrap_or(FIRST_GROUPS.len()));

    // This leaves room for the scroll bar.
    ui.set_max_width(ui.available_width() - WIDE);
    ui.spacing_mut().item_spacing.x = 2.0 * WIDE;
    ui.columns(2, |columns| {
        for (title, rows) in groups {
            let ui = &mut columns[usize::from(columns[1].cursor().top() < columns[0].cursor().top())];
            ui.spacing_mut().item_spacing = vec2(TIGHT, 2.0);
            ui.add_space(GAP);
            // A heading takes the focus, so that the keyboard can scroll the page.
            ui.add(egui::Label::new(widgets::strong(ui, title)).sense(Sense::focusable_noninteractive()));
            for (name, keys) in rows {
                let caps = |ui: &mut Ui| keys.iter().rev().for_each(|key| widgets::key_cap(ui, key));
                egui::Sides::new().height(20.0).show(ui, |ui| ui.weak(name), caps);
            }
        }
    });
}
