//! The name and the keys of each command. The menus, the help and the tooltips are all made from this table.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::command::{Command, HelpPage, KeyTarget, OnSelection, Tab, Tool};
use crate::app::viewer::runner::PatternSource;
use crate::life::{Orientation, Point};
use crate::render::MediaFormat;

pub struct Binding {
    pub command: Command,
    pub name: &'static str,
    /// The keys that give the command. A menu shows only the first one.
    pub keys: &'static [Shortcut],
}

#[derive(Clone, Copy)]
pub enum Shortcut {
    Key(KeyboardShortcut),
    /// A symbol that egui has no key for. It is matched against the text that is typed.
    Text(&'static str),
}

pub struct Group {
    pub title: &'static str,
    pub bindings: &'static [Binding],
    pub is_submenu: bool,
}

const fn key(modifiers: Modifiers, key: Key) -> Shortcut {
    Shortcut::Key(KeyboardShortcut::new(modifiers, key))
}

const fn plain(pressed: Key) -> Shortcut {
    key(Modifiers::NONE, pressed)
}

const fn shift(pressed: Key) -> Shortcut {
    key(Modifiers::SHIFT, pressed)
}

const fn ctrl(pressed: Key) -> Shortcut {
    key(Modifiers::COMMAND, pressed)
}

const fn bind(command: Command, name: &'static str, keys: &'static [Shortcut]) -> Binding {
    Binding { command, name, keys }
}

const fn on_selection(action: OnSelection, name: &'static str, keys: &'static [Shortcut]) -> Binding {
    bind(Command::Selection(action), name, keys)
}

const fn section(title: &'static str, bindings: &'static [Binding]) -> Group {
    Group { title, bindings, is_submenu: false }
}

const fn submenu(title: &'static str, bindings: &'static [Binding]) -> Group {
    Group { title, bindings, is_submenu: true }
}

/// The title of each menu, and the groups of commands that it holds.
pub const MENUS: &[(&str, &[Group])] = &[
    ("File", &[section("New worlds", NEW), section("Files", FILES), section("Leaving", LEAVING)]),
    (
        "Edit",
        &[
            section("Undo", UNDO),
            section("Clipboard", CLIPBOARD),
            submenu("Selection", SELECTION),
            submenu("Move the selection", MOVING),
            submenu("Object", OBJECT),
            submenu("Tools", TOOLS),
            submenu("Without a mouse", WITHOUT_MOUSE),
        ],
    ),
    ("Run", &[section("Time", TIME), section("Speed", SPEED), section("Objects", OBJECTS), submenu("Rule", RULE)]),
    (
        "View",
        &[
            section("Camera", CAMERA),
            section("Colours", COLOURS),
            section("Window", WINDOW),
            submenu("Side panel", SIDE_PANEL),
            submenu("Size of the controls", CONTROL_SIZE),
        ],
    ),
    ("Help", &[section("Help", HELP)]),
];

const NEW: &[Binding] = &[
    bind(Command::BigSoup, "New big soup", &[shift(Key::R)]),
    bind(Command::SmallBoard, "New small board", &[ctrl(Key::B)]),
    bind(Command::Randomize(None), "Randomize", &[plain(Key::R)]),
    bind(Command::Clear, "Clear every cell", &[ctrl(Key::N)]),
];

const FILES: &[Binding] = &[
    bind(Command::AskToOpen, "Open…", &[ctrl(Key::O)]),
    bind(Command::GiveKeys(KeyTarget::LibrarySearch), "Find a pattern…", &[ctrl(Key::F)]),
    bind(Command::AskToSave, "Save the world…", &[ctrl(Key::S)]),
    bind(Command::Screenshot, "Save a picture of the view", &[plain(Key::O)]),
    bind(Command::StartRecording(MediaFormat::Mp4), "Record a video of the view", &[shift(Key::O)]),
    bind(Command::StartRecording(MediaFormat::Gif), "Record a GIF of the view", &[]),
    bind(Command::CopyRenderLine, "Copy the command that draws this view", &[]),
    bind(Command::CopyCommandLine, "Copy this world's command line", &[]),
];

const LEAVING: &[Binding] =
    &[bind(Command::Demo, "Start the demo", &[]), bind(Command::Close, "Quit", &[ctrl(Key::Q)])];

const UNDO: &[Binding] = &[
    bind(Command::Undo, "Undo", &[ctrl(Key::Z)]),
    bind(Command::Redo, "Redo", &[key(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)]),
    bind(Command::Escape, "Stop, cancel or deselect", &[plain(Key::Escape)]),
];

const CLIPBOARD: &[Binding] = &[
    on_selection(OnSelection::Cut, "Cut", &[ctrl(Key::X)]),
    on_selection(OnSelection::Copy, "Copy", &[ctrl(Key::C)]),
    bind(Command::Paste, "Paste", &[ctrl(Key::V)]),
    bind(Command::SelectAll, "Select all", &[ctrl(Key::A)]),
];

const SELECTION: &[Binding] = &[
    on_selection(OnSelection::ClearInside, "Clear inside", &[plain(Key::Delete)]),
    on_selection(OnSelection::ClearOutside, "Clear outside", &[shift(Key::Delete)]),
    on_selection(OnSelection::Fill, "Fill at random", &[]),
    on_selection(OnSelection::Shrink, "Shrink to fit", &[]),
    on_selection(OnSelection::Turn(Orientation::FLIP_X), "Flip left to right", &[plain(Key::X)]),
    on_selection(OnSelection::Turn(Orientation::FLIP_Y), "Flip top to bottom", &[plain(Key::Y)]),
    on_selection(OnSelection::Turn(Orientation::ANTICLOCKWISE), "Turn left", &[Shortcut::Text("<")]),
    on_selection(OnSelection::Turn(Orientation::CLOCKWISE), "Turn right", &[Shortcut::Text(">")]),
    on_selection(OnSelection::Identify, "Identify it", &[plain(Key::I)]),
    on_selection(OnSelection::Census, "Count its objects", &[]),
    on_selection(OnSelection::Save, "Save it…", &[]),
    on_selection(OnSelection::OpenAsWorld, "Open as world", &[]),
    on_selection(OnSelection::Deselect, "Deselect", &[]),
];

/// The arrows pan the view instead while there is nothing to move.
const MOVING: &[Binding] = &[
    on_selection(OnSelection::Nudge(Point { x: -1, y: 0 }), "Nudge left", &[plain(Key::ArrowLeft)]),
    on_selection(OnSelection::Nudge(Point { x: 1, y: 0 }), "Nudge right", &[plain(Key::ArrowRight)]),
    on_selection(OnSelection::Nudge(Point { x: 0, y: -1 }), "Nudge up", &[plain(Key::ArrowUp)]),
    on_selection(OnSelection::Nudge(Point { x: 0, y: 1 }), "Nudge down", &[plain(Key::ArrowDown)]),
    on_selection(OnSelection::Advance, "Advance it alone", &[plain(Key::N), ctrl(Key::Space)]),
];

const RULE: &[Binding] = &[
    bind(Command::ShowRuleGallery, "Gallery of rules…", &[ctrl(Key::L)]),
    bind(Command::MutateRule, "Mutate the rule", &[plain(Key::M)]),
    bind(Command::RandomRule, "Random rule", &[shift(Key::M)]),
];

const OBJECT: &[Binding] = &[
    on_selection(OnSelection::Save, "Save it…", &[]),
    bind(Command::FindOrigin, "Watch it form", &[]),
    bind(Command::ToggleFollowShip, "Follow it", &[]),
];

const TOOLS: &[Binding] = &[
    bind(Command::Pick(Tool::Draw), "Draw", &[plain(Key::Num1), plain(Key::F2)]),
    bind(Command::Pick(Tool::Scatter), "Scatter", &[plain(Key::Num2), plain(Key::F3)]),
    bind(Command::Pick(Tool::Select), "Select", &[plain(Key::Num3), plain(Key::F4)]),
    bind(Command::Pick(Tool::Pan), "Pan", &[plain(Key::Num4), plain(Key::F5)]),
    bind(Command::Pick(Tool::Identify), "Identify", &[plain(Key::Num5), plain(Key::F6)]),
];

const WITHOUT_MOUSE: &[Binding] = &[
    bind(Command::GiveKeys(KeyTarget::Menus), "Go to the controls", &[plain(Key::F10), shift(Key::Tab)]),
    bind(Command::GiveKeys(KeyTarget::SidePanel), "Go to the side panel", &[shift(Key::F10)]),
    bind(Command::MoveCursor(Point { x: -1, y: 0 }), "Cursor left", &[shift(Key::ArrowLeft)]),
    bind(Command::MoveCursor(Point { x: 1, y: 0 }), "Cursor right", &[shift(Key::ArrowRight)]),
    bind(Command::MoveCursor(Point { x: 0, y: -1 }), "Cursor up", &[shift(Key::ArrowUp)]),
    bind(Command::MoveCursor(Point { x: 0, y: 1 }), "Cursor down", &[shift(Key::ArrowDown)]),
    bind(Command::UseTool, "Click at the cursor", &[plain(Key::E)]),
];

const TIME: &[Binding] = &[
    bind(Command::PlayOrPause, "Play or pause", &[plain(Key::Enter)]),
    bind(Command::Step, "Step", &[plain(Key::Space)]),
    bind(Command::BigStep, "Big step", &[plain(Key::Tab)]),
    bind(Command::StepBack, "Step back", &[plain(Key::Backspace)]),
    bind(Command::BackToStart, "Back to the start", &[ctrl(Key::R)]),
    bind(Command::GiveKeys(KeyTarget::Generation), "Go to generation…", &[ctrl(Key::G)]),
    bind(Command::RunUntilSettled, "Run until it settles", &[plain(Key::End)]),
];

const SPEED: &[Binding] = &[
    bind(Command::Faster, "Faster", &[plain(Key::Plus), plain(Key::Equals)]),
    bind(Command::Slower, "Slower", &[plain(Key::Minus)]),
];

const OBJECTS: &[Binding] = &[
    bind(Command::Count(None), "Count the objects", &[plain(Key::K)]),
    bind(Command::StartOrStopSearch, "Search soups for rare objects", &[shift(Key::K)]),
    bind(Command::StartOrStopExploring, "Keep exploring soup after soup", &[]),
    bind(Command::ShowCollection, "Your collection", &[]),
];

const CAMERA: &[Binding] = &[
    bind(Command::ZoomIn, "Zoom in", &[plain(Key::CloseBracket)]),
    bind(Command::ZoomOut, "Zoom out", &[plain(Key::OpenBracket)]),
    bind(Command::Fit, "Fit everything in view", &[plain(Key::F)]),
    bind(Command::ToggleFollowCells, "Follow the live cells", &[shift(Key::F)]),
];

const COLOURS: &[Binding] = &[
    bind(Command::NextView, "Next view", &[plain(Key::C)]),
    bind(Command::NextPalette, "Next palette", &[shift(Key::C)]),
    bind(Command::ToggleSoftCells, "Soft cells", &[shift(Key::L)]),
    bind(Command::ToggleGridLines, "Grid lines", &[plain(Key::L)]),
];

const WINDOW: &[Binding] = &[
    bind(Command::ToggleGraph, "Population graph", &[plain(Key::G)]),
    bind(Command::ToggleControls, "Hide the controls", &[plain(Key::U)]),
    bind(Command::ToggleFullscreen, "Fullscreen", &[plain(Key::F11), key(Modifiers::ALT, Key::Enter)]),
];

const SIDE_PANEL: &[Binding] = &[
    bind(Command::ToggleSidePanel, "Show the side panel", &[shift(Key::U)]),
    bind(Command::ShowTab(Tab::World), "World", &[ctrl(Key::Num1)]),
    bind(Command::ShowTab(Tab::Library), "Library", &[ctrl(Key::Num2)]),
    bind(Command::ShowTab(Tab::Objects), "Objects", &[ctrl(Key::Num3)]),
    bind(Command::ShowTab(Tab::Look), "Look", &[ctrl(Key::Num4)]),
];

const CONTROL_SIZE: &[Binding] = &[
    bind(Command::ScaleControls(1), "Larger", &[ctrl(Key::Plus), ctrl(Key::Equals)]),
    bind(Command::ScaleControls(-1), "Smaller", &[ctrl(Key::Minus)]),
    bind(Command::ScaleControls(0), "Normal size", &[ctrl(Key::Num0)]),
];

const HELP: &[Binding] = &[
    bind(Command::Help(HelpPage::Basics), "How it works", &[plain(Key::H), plain(Key::Questionmark), plain(Key::F1)]),
    bind(Command::Help(HelpPage::Keys), "Keys", &[shift(Key::H)]),
];

pub fn groups() -> impl Iterator<Item = &'static Group> {
    MENUS.iter().flat_map(|(_, groups)| *groups)
}

pub fn all() -> impl Iterator<Item = &'static Binding> {
    groups().flat_map(|group| group.bindings)
}

pub fn of(command: &Command) -> Option<&'static Binding> {
    all().find(|binding| binding.command == *command)
}

impl Shortcut {
    pub fn name(self, context: &egui::Context) -> String {
        let shortcut = match self {
            Self::Key(shortcut) => shortcut,
            Self::Text(text) => return text.into(),
        };
        let symbol = match shortcut.logical_key {
            key @ (Key::Plus | Key::Equals | Key::OpenBracket | Key::CloseBracket | Key::Questionmark) => {
                key.symbol_or_name()
            }
            Key::Minus => "-",
            Key::Escape => "Esc",
            key => key.name(),
        };
        let modifiers = context.format_modifiers(shortcut.modifiers);
        if modifiers.is_empty() { symbol.into() } else { format!("{modifiers}+{symbol}") }
    }

    fn is_pressed(self, event: &Event) -> bool {
        match (self, event) {
            (Self::Text(own), Event::Text(typed)) => own == typed,
            (Self::Key(own), &Event::Key { key, pressed: true, modifiers, .. }) => {
                // Many layouts need Shift to type a symbol or a digit, so Shift is ignored for those keys.
                let is_symbol = key.symbol_or_name().chars().all(|c| c.is_ascii_punctuation() || c.is_ascii_digit());
                let modifiers = Modifiers { shift: modifiers.shift && !is_symbol && key != Key::Minus, ..modifiers };
                own.logical_key == key && modifiers.matches_exact(own.modifiers)
            }
            _ => false,
        }
    }
}

/// Returns the command that an input event asks for, if any.
pub fn command_for(event: &Event) -> Option<Command> {
    match event {
        Event::Paste(text) => Some(match text.trim().parse() {
            Ok(soup) => Command::Open(PatternSource::CatagolueSoup(soup)),
            Err(_) => Command::LoadForPaste(PatternSource::Clipboard(text.clone())),
        }),
        Event::Copy => Some(Command::Selection(OnSelection::Copy)),
        Event::Cut => Some(Command::Selection(OnSelection::Cut)),
        _ => {
            let command = &all().find(|binding| binding.keys.iter().any(|key| key.is_pressed(event)))?.command;
            let is_repeat = matches!(event, Event::Key { repeat: true, .. });
            if is_repeat && !may_repeat(command) {
                return None;
            }
            Some(command.clone())
        }
    }
}

/// Returns whether holding the command's key down gives the command again and again.
fn may_repeat(command: &Command) -> bool {
    use Command::{BigStep, Faster, MoveCursor, Redo, Slower, Step, StepBack, Undo, ZoomIn, ZoomOut};
    matches!(command, Step | BigStep | StepBack | Undo | Redo | Faster | Slower | ZoomIn | ZoomOut | MoveCursor(_))
        || matches!(command, Command::Selection(OnSelection::Nudge(_) | OnSelection::Advance))
}
