//! Everything that the user can ask for, and the keys that ask for it.

use std::path::PathBuf;

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use crate::life::{Orientation, Point, Rect, Rule, Topology};
use crate::render::{Palette, View};
use crate::viewer::runner::{PatternSource, Speed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Pan,
    Draw,
    Scatter,
    Select,
    Identify,
}

/// `Copy` also applies to a pinned object, and `Turn` to a pattern that is being pasted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnSelection {
    Copy,
    Cut,
    ClearInside,
    ClearOutside,
    Fill,
    Shrink,
    Turn(Orientation),
    Census,
    Save,
    OpenAsWorld,
    Deselect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    PlayOrPause,
    Step,
    BigStep,
    StepBack,
    GoTo(u64),
    Undo,
    Redo,
    BackToStart,
    Faster,
    Slower,
    SetSpeed(Speed),
    /// A new soup from this seed, or from a fresh one.
    Randomize(Option<u64>),
    Clear,
    SetTopology(Topology),
    SetRule(Rule),
    /// Makes the change that the user was asked about.
    ForceChange,
    Pick(Tool),
    SelectAll,
    Selection(OnSelection),
    /// Shows the census of the world, or closes it.
    Census,
    CountAgain(Option<Rect>),
    /// Flies to the object at a place.
    Visit(Point),
    FindOrigin,
    FollowShip,
    Unpin,
    ZoomIn,
    ZoomOut,
    Fit,
    Follow,
    NextView,
    SetView(View),
    NextPalette,
    SetPalette(&'static Palette),
    GridLines,
    Graph,
    Panel,
    Help,
    Fullscreen,
    Escape,
    AskToOpen,
    AskToSave,
    Open(PatternSource),
    Save(PathBuf, Option<Rect>),
    Paste,
    /// Makes a pattern float under the pointer.
    LoadForPaste(PatternSource),
    CancelPaste,
    /// Copies the command line that starts this world.
    CopyCommandLine,
    Screenshot,
    Demo,
    ShowError(String),
    /// Closes the window, after asking about an unsaved drawing.
    Close,
    /// Closes it without asking.
    Quit,
}

/// A command that has keys.
pub struct Binding {
    pub command: Command,
    pub keys: &'static [KeyboardShortcut],
    pub meaning: &'static str,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn with_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

const fn with_ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn bind(command: Command, keys: &'static [KeyboardShortcut], meaning: &'static str) -> Binding {
    Binding { command, keys, meaning }
}

pub const BINDINGS: &[Binding] = &[
    bind(Command::PlayOrPause, &[plain(Key::Enter)], "Play or pause"),
    bind(Command::Step, &[plain(Key::Space)], "Pause, or step one generation"),
    bind(Command::BigStep, &[plain(Key::Tab)], "Take a big step"),
    bind(Command::StepBack, &[plain(Key::Backspace)], "Go back one generation"),
    bind(Command::Undo, &[with_ctrl(Key::Z)], "Undo"),
    bind(Command::Redo, &[KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)], "Redo"),
    bind(Command::Faster, &[plain(Key::Plus), plain(Key::Equals)], "Faster"),
    bind(Command::Slower, &[plain(Key::Minus)], "Slower"),
    bind(Command::Randomize(None), &[plain(Key::R)], "A new soup"),
    bind(Command::BackToStart, &[with_ctrl(Key::R)], "Back to the start"),
    bind(Command::Clear, &[with_ctrl(Key::N)], "Clear every cell"),
    bind(Command::Pick(Tool::Draw), &[plain(Key::F2), plain(Key::Num1)], "Draw, or erase from a live cell"),
    bind(Command::Pick(Tool::Scatter), &[plain(Key::F3), plain(Key::Num2)], "Scatter random cells"),
    bind(Command::Pick(Tool::Select), &[plain(Key::F4), plain(Key::Num3)], "Select a rectangle"),
    bind(Command::Pick(Tool::Pan), &[plain(Key::F5), plain(Key::Num4)], "Drag the view"),
    bind(Command::Pick(Tool::Identify), &[plain(Key::F6), plain(Key::Num5)], "Identify; a click keeps the object"),
    bind(Command::Census, &[plain(Key::K)], "Count the objects"),
    bind(Command::SelectAll, &[with_ctrl(Key::A)], "Select everything"),
    bind(Command::Selection(OnSelection::Copy), &[with_ctrl(Key::C)], "Copy the selection or object"),
    bind(Command::Selection(OnSelection::Cut), &[with_ctrl(Key::X)], "Cut the selection"),
    bind(Command::Paste, &[with_ctrl(Key::V)], "Paste; a click places it"),
    bind(Command::Selection(OnSelection::ClearInside), &[plain(Key::Delete)], "Clear the selection"),
    bind(Command::Selection(OnSelection::ClearOutside), &[with_shift(Key::Delete)], "Clear all but the selection"),
    bind(Command::Selection(OnSelection::Turn(Orientation::FLIP_X)), &[plain(Key::X)], "Flip left to right"),
    bind(Command::Selection(OnSelection::Turn(Orientation::FLIP_Y)), &[plain(Key::Y)], "Flip top to bottom"),
    bind(Command::ZoomIn, &[plain(Key::CloseBracket)], "Zoom in"),
    bind(Command::ZoomOut, &[plain(Key::OpenBracket)], "Zoom out"),
    bind(Command::Fit, &[plain(Key::F)], "Fit everything in view"),
    bind(Command::Follow, &[with_shift(Key::F)], "Follow the live cells"),
    bind(Command::NextView, &[plain(Key::C)], "The next view"),
    bind(Command::NextPalette, &[with_shift(Key::C)], "The next palette"),
    bind(Command::GridLines, &[plain(Key::L)], "Grid lines"),
    bind(Command::Graph, &[plain(Key::G)], "The population graph"),
    bind(Command::Panel, &[plain(Key::U)], "Hide or show the panel"),
    bind(Command::Fullscreen, &[plain(Key::F11), KeyboardShortcut::new(Modifiers::ALT, Key::Enter)], "Fullscreen"),
    bind(Command::Escape, &[plain(Key::Escape)], "Cancel, close or deselect"),
    bind(Command::AskToOpen, &[with_ctrl(Key::O)], "Open a pattern"),
    bind(Command::AskToSave, &[with_ctrl(Key::S)], "Save the world"),
    bind(Command::Screenshot, &[plain(Key::O)], "Save a picture of the view"),
    bind(Command::Close, &[with_ctrl(Key::Q)], "Quit"),
    bind(Command::Help, &[plain(Key::H), plain(Key::Questionmark)], "Help"),
];

impl Binding {
    pub fn key_names(&self, context: &egui::Context) -> String {
        let name = |shortcut: &KeyboardShortcut| match shortcut.logical_key {
            Key::Plus | Key::Equals | Key::OpenBracket | Key::CloseBracket | Key::Questionmark => {
                shortcut.logical_key.symbol_or_name().into()
            }
            Key::Minus => "-".into(),
            _ => context.format_shortcut(shortcut),
        };
        self.keys.iter().map(name).collect::<Vec<String>>().join(" or ")
    }
}

impl Command {
    /// What an input event asks for, if anything.
    pub fn of_event(event: &Event) -> Option<Self> {
        let (key, repeat, modifiers) = match event {
            Event::Paste(text) => {
                return Some(match text.trim().parse() {
                    Ok(soup) => Self::Open(PatternSource::CatagolueSoup(soup)),
                    Err(_) => Self::LoadForPaste(PatternSource::Clipboard(text.clone())),
                });
            }
            Event::Copy => return Some(Self::Selection(OnSelection::Copy)),
            Event::Cut => return Some(Self::Selection(OnSelection::Cut)),
            // egui has no keys for these two.
            Event::Text(text) if text == "<" => {
                return Some(Self::Selection(OnSelection::Turn(Orientation::ANTICLOCKWISE)));
            }
            Event::Text(text) if text == ">" => {
                return Some(Self::Selection(OnSelection::Turn(Orientation::CLOCKWISE)));
            }
            Event::Key { key, pressed: true, repeat, modifiers, .. } => (*key, *repeat, *modifiers),
            _ => return None,
        };
        // Many layouts need Shift to type a symbol or a digit, so it does not count with those.
        let is_letter = key.name().len() == 1 && key.name().chars().all(char::is_alphabetic);
        let modifiers = Modifiers { shift: modifiers.shift && (is_letter || key == Key::Delete), ..modifiers };
        let is_pressed =
            |shortcut: &KeyboardShortcut| shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers);
        let command = &BINDINGS.iter().find(|binding| binding.keys.iter().any(is_pressed))?.command;
        let may_repeat = matches!(
            command,
            Self::Step
                | Self::BigStep
                | Self::StepBack
                | Self::Undo
                | Self::Redo
                | Self::Faster
                | Self::Slower
                | Self::ZoomIn
                | Self::ZoomOut
        );
        (!repeat || may_repeat).then(|| command.clone())
    }

    /// Its meaning and keys, for a tooltip.
    pub fn hint(&self, context: &egui::Context) -> Option<String> {
        let binding = BINDINGS.iter().find(|binding| binding.command == *self)?;
        Some(format!("{} ({})", binding.meaning, binding.key_names(context)))
    }
}
