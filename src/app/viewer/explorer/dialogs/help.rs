//! The help: the four rules in pictures, five things to try, and the keys.

use egui::{Rect, Sense, Ui, vec2};
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::bindings;
use crate::app::viewer::explorer::cards::{ListRow, ROW_HEIGHT};
use crate::app::viewer::explorer::command::{Command, HelpPage};
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnails};
use crate::app::viewer::explorer::widgets::{self, colour};
use crate::app::viewer::runner::PatternSource;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, CORNER, GAP, TIGHT, WIDE};
use crate::pattern::Preset;
use crate::render::Palette;

/// One of the four rules of Life, with an example.
struct RuleExample {
    name: &'static str,
    meaning: &'static str,
    /// A 3x3 block of cells, row by row, with the top-left cell in bit 8.
    block: u16,
    /// Whether the middle cell is live in the next generation.
    lives: bool,
}

/// The bit of a block that holds its middle cell.
const MIDDLE_CELL: u16 = 0b000_010_000;

const RULES: [RuleExample; 4] = [
    RuleExample {
        name: "Underpopulation",
        meaning: "A live cell with fewer than two live neighbours dies.",
        block: 0b100_010_000,
        lives: false,
    },
    RuleExample {
        name: "Survival",
        meaning: "A live cell with two or three lives on.",
        block: 0b100_011_000,
        lives: true,
    },
    RuleExample {
        name: "Overpopulation",
        meaning: "A live cell with more than three dies.",
        block: 0b110_011_100,
        lives: false,
    },
    RuleExample {
        name: "Reproduction",
        meaning: "A dead cell with exactly three comes to life.",
        block: 0b100_001_010,
        lives: true,
    },
];

/// The inputs that have no command, and so are not in the table of bindings. Each group has a title, and pairs of an
/// action and the input that does it.
const GESTURES: [(&str, &[(&str, &str)]); 2] = [
    (
        "Moving about",
        &[
            ("Pan", "WASD"),
            ("Pan, with nothing selected", "Arrows"),
            ("Pan, with any tool", "Right or middle drag"),
            ("Zoom at the pointer", "Wheel or pinch"),
        ],
    ),
    ("In the controls", &[("Move on", "Tab or arrows"), ("Press", "Enter or Space"), ("Back to the world", "Esc")]),
];

/// The groups of keys that most people look for, which come first. The others follow in the order of the menus.
const FIRST_GROUPS: [&str; 5] = ["Time", "Tools", "Moving about", "Speed", "Camera"];

/// A titled list on the page of keys.
struct KeyGroup {
    title: &'static str,
    rows: Vec<KeyRow>,
}

/// An action, and the name of each key that does it.
struct KeyRow {
    action: &'static str,
    keys: Vec<String>,
}

pub fn show(ui: &mut Ui, page: &mut HelpPage, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    ui.horizontal(|ui| {
        ui.allocate_ui(vec2(240.0, CONTROL_HEIGHT), |ui| {
            let pages = [(HelpPage::Basics, "How it works"), (HelpPage::Keys, "Keys")];
            *page = widgets::segments(ui, &pages, *page).unwrap_or(*page);
        });
        widgets::button_row(ui, |ui| {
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
            show_rules(ui, &actions.state.style.palette);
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
        for (ui, rule) in columns.iter_mut().zip(&RULES) {
            ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| {
                ui.spacing_mut().item_spacing.y = TIGHT;
                show_example(ui, rule, palette);
                ui.label(widgets::strong(ui, rule.name));
                widgets::note(ui, rule.meaning);
            });
        }
    });
}

/// Shows the rule's block, an arrow, and the same block with its middle cell in its next state.
fn show_example(ui: &mut Ui, rule: &RuleExample, palette: &Palette) {
    const CELL: f32 = 14.0;
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 3.0 * CELL + WIDE), Sense::hover());
    painter.rect_filled(response.rect, CORNER, colour(palette.background));
    let centre = response.rect.center().round();
    let dead = colour(palette.background).lerp_to_gamma(colour(palette.ash), 0.2);
    let next_block = if rule.lives { rule.block | MIDDLE_CELL } else { rule.block & !MIDDLE_CELL };
    // `left` is the distance from the arrow to the block's left edge, in cells.
    for (left, cells) in [(-4.25, rule.block), (1.25, next_block)] {
        for index in 0..9u8 {
            let bit = 1 << (8 - index);
            let fill = if cells & bit == 0 {
                dead
            } else if bit == MIDDLE_CELL {
                colour(palette.heat[2])
            } else {
                colour(palette.ash)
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
        let row = ListRow { picture: picture.unwrap_or(Picture::Icon(icon)), title, detail, figure: "", is_new: false };
        if row.show(ui, ROW_HEIGHT).clicked() {
            actions.give(command);
            ui.close();
        }
    }
}

/// Returns the groups of the page of keys, in the order in which they are shown.
fn key_groups(context: &egui::Context) -> Vec<KeyGroup> {
    let mut groups = Vec::new();
    for group in bindings::groups() {
        let mut rows = Vec::new();
        for binding in group.bindings.iter().filter(|binding| !binding.keys.is_empty()) {
            let keys = binding.keys.iter().map(|key| key.name(context)).collect();
            rows.push(KeyRow { action: binding.name, keys });
        }
        if !rows.is_empty() {
            groups.push(KeyGroup { title: group.title, rows });
        }
    }
    for (title, gestures) in GESTURES {
        let rows = gestures.iter().map(|&(action, input)| KeyRow { action, keys: vec![input.into()] }).collect();
        groups.push(KeyGroup { title, rows });
    }
    groups
        .sort_by_key(|group| FIRST_GROUPS.iter().position(|&first| first == group.title).unwrap_or(FIRST_GROUPS.len()));
    groups
}

fn show_keys(ui: &mut Ui) {
    let groups = key_groups(ui.ctx());
    // The columns are narrowed to leave space for the scroll bar.
    ui.set_max_width(ui.available_width() - WIDE);
    ui.spacing_mut().item_spacing.x = 2.0 * WIDE;
    ui.columns(2, |columns| {
        for KeyGroup { title, rows } in groups {
            let shorter_column = if columns[1].cursor().top() < columns[0].cursor().top() { 1 } else { 0 };
            let ui = &mut columns[shorter_column];
            ui.spacing_mut().item_spacing = vec2(TIGHT, 2.0);
            ui.add_space(GAP);
            // A heading takes the focus, so that the keyboard can scroll the page.
            ui.add(egui::Label::new(widgets::strong(ui, title)).sense(Sense::focusable_noninteractive()));
            for KeyRow { action, keys } in rows {
                // The right side is laid out from right to left, so the keys are added in reverse.
                let caps = |ui: &mut Ui| {
                    for key in keys.iter().rev() {
                        widgets::key_cap(ui, key);
                    }
                };
                egui::Sides::new().height(20.0).show(ui, |ui| ui.weak(action), caps);
            }
        }
    });
}
