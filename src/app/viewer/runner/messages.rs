//! What the window and the runner say to each other.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Settling, Speed, StrokeKind};
use crate::census::{IdentifiedObject, PeriodicObject};
use crate::engine::{Algorithm, Engine};
use crate::life::{Point, Rect, Rule, Size, SoupAddress, Topology};
use crate::pattern::{Notes, RuleFinder};
use crate::render::{ActivityMap, Camera, ViewRequest};
use crate::world::SimulationError;
use crate::world::WorldSpec;
use crate::world::editing::Clip;
use crate::world::history::{Change, Past};
use crate::world::simulation::Capture;
use crate::world::store::{AgeMap, Population, Summary};

/// The side, in cells, of the square that stands for the subject of an open plane with no live cells.
const EMPTY_SUBJECT_SIDE: u32 = 32;

/// A message from the window to the runner.
pub enum Request {
    Play(Speed),
    /// Plays at this speed, and pauses at this generation.
    PlayUntil(Speed, u64),
    /// Plays at an unlimited speed, and pauses when the world has settled.
    PlayUntilSettled,
    /// Pauses the world. During a replay, it stops at the generation that the replay has reached.
    Pause,
    /// Says what the window shows, and so asks for the next summary and the answers to its queries.
    Show(ViewRequest, Queries),
    /// Goes to another generation, and pauses there.
    Seek(Seek),
    /// Goes back to just before an object formed. The number is a generation at which the object was present.
    FindOrigin(PeriodicObject, u64),
    /// Asks for an `Event::Settled` whenever a world settles while playing, from this request on.
    WatchForSettling,
    /// Says whether the open plane is to stay on a grid, which keeps an age map, where HashLife would be faster.
    StayOnGrid(bool),
    /// Asks where the world is active.
    ActivityMap(Camera),
    /// Carries out a command. During a replay, the command waits until the replay has ended.
    Command(WorldCommand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    /// Steps forwards by this many generations.
    Forward(u64),
    /// Steps back by one generation.
    Back,
    /// Goes to this generation.
    To(u64),
    Undo,
    Redo,
}

/// Work on the cells of the present generation.
pub enum WorldCommand {
    /// Sets how rules are found for the patterns that are opened or pasted after this command.
    FindRulesWith(RuleFinder),
    /// Makes a change. If the change could not be undone, the user is asked first.
    Change(Change),
    /// Makes a change without asking.
    ForceChange(Change),
    /// Begins a stroke at a cell, with a brush of this diameter.
    Press(Point, StrokeKind, u32),
    /// Continues the stroke to a cell.
    DragTo(Point),
    /// Starts again from an empty grid of the same kind.
    Clear,
    /// Reads a pattern and starts it.
    Open(PatternSource),
    /// Like `Open`, but a small board stays, and gets the pattern as a selection with this identifier.
    OpenOrPlace(PatternSource, SelectionId),
    /// Reads a pattern that the user will place.
    LoadForPaste(PatternSource),
    /// Saves a rectangle of the world, or with `None` the whole world.
    Save(PathBuf, Option<Rect>),
    /// Saves an object by itself, as it was when it was identified, with these notes.
    SaveObject(PathBuf, Arc<Capture>, Notes),
    CopyObject(Arc<Capture>),
    ChangeSelection(SelectionId, Rect, SelectionChange),
    /// Asks for a copy of a selection, to identify it.
    CaptureSelection(Rect),
    Copy(Rect),
    Cut(Rect),
    /// Asks for the box round a rectangle's live cells.
    Shrink(Rect),
    /// Asks for a copy of a rectangle, or with `None` of the whole world, for a census.
    Capture(Option<Rect>),
    /// Asks for the object at a cell, or within the given number of cells of it.
    Identify(Point, u32),
}

impl WorldCommand {
    /// Returns the start of the message that is shown if the command fails. It names what the command was working on.
    pub(super) fn error_prefix(&self) -> String {
        match self {
            Self::Open(PatternSource::Named(path))
            | Self::OpenOrPlace(PatternSource::Named(path), _)
            | Self::Save(path, _)
            | Self::SaveObject(path, ..) => {
                format!("{}: ", path.display())
            }
            Self::Open(PatternSource::Clipboard(_)) | Self::LoadForPaste(PatternSource::Clipboard(_)) => {
                "The clipboard: ".into()
            }
            Self::Open(PatternSource::Selection(_))
            | Self::Copy(_)
            | Self::Cut(_)
            | Self::Shrink(_)
            | Self::CaptureSelection(_) => "The selection: ".into(),
            _ => String::new(),
        }
    }
}

/// Tells one selection from another, while it is moved about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SelectionId(u64);

impl SelectionId {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionChange {
    Move(Point),
    /// A move that is undone together with the one before it.
    DragOn(Point),
    /// Steps the selection by one generation.
    Advance,
}

/// A click with the Identify tool, near a live cell.
pub struct PickedCell {
    pub cell: Point,
    pub radius: u32,
    /// What the census makes of the nearest live cell, if it takes the rule.
    pub object: Option<IdentifiedObject>,
    /// The cells round the click, on the open plane.
    pub surroundings: Capture,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternSource {
    /// A file, or anything else that the command line takes for a pattern.
    Named(PathBuf),
    Preset(&'static str),
    /// An object of Life that has a name.
    Object {
        code: &'static str,
        name: &'static str,
    },
    CatagolueSoup(SoupAddress),
    Clipboard(String),
    Selection(Rect),
}

/// What the window wants to know whenever the world changes.
#[derive(Clone, Default)]
pub struct Queries {
    /// The cell under the pointer, whose state is wanted.
    pub pointer: Option<Point>,
    /// If this is set, the object within this many cells of the pointer is wanted.
    pub identify_within: Option<u32>,
    /// A rectangle whose population is wanted.
    pub selection: Option<Rect>,
    /// An object of which the window wants to know whether it is still present.
    pub watched: Option<Arc<PeriodicObject>>,
    /// A small rectangle of which a copy is wanted.
    pub surroundings: Option<Rect>,
}

/// A message from the runner to the window.
pub enum Event {
    /// A new world has started. Its first status and summaries follow.
    Loaded(WorldSpec),
    /// Like `Loaded`, but for a world that was cleared, or that undo or redo has gone back to.
    Resumed(WorldSpec),
    Status(WorldStatus),
    /// The progress of a long replay, from 0 to 1. A status follows when the replay ends.
    Replaying(f32),
    /// A summary of the part of the world that is in view.
    Detail(Summary),
    /// A coarse summary of the whole world.
    Overview(Summary),
    /// The world's age map, or `None` if it has none.
    Ages(Option<AgeMap>),
    ActivityMap(ActivityMap),
    /// A cell and its state.
    CellState(Point, u8),
    /// The object at the pointer.
    Hovered(Option<IdentifiedObject>),
    /// The answer to `WorldCommand::Identify`.
    Identified(Option<Box<PickedCell>>),
    /// The answer to `WorldCommand::CaptureSelection`.
    SelectionCaptured(Rect, Box<Capture>),
    /// The copy that `Queries::surroundings` asks for.
    Surroundings(Box<Capture>),
    /// Whether the watched object is there.
    Watched(bool),
    /// The object formed at this generation. The runner is on its way to just before it.
    Formed(PeriodicObject, u64),
    /// The selection, and the number of live cells in it.
    Counted(Rect, u128),
    /// This rectangle is to be selected, after shrinking the selection, or after undoing or redoing a move.
    Selected(Rect),
    /// A pattern has been placed here, and is to be selected.
    Placed(SelectionId, Rect),
    /// A selection has been moved or advanced, and is now here.
    SelectionMoved(SelectionId, Rect),
    LoadedForPaste(PatternSource, Clip),
    /// The text to put on the clipboard.
    Copied(String),
    TooLongToCopy,
    /// The answer to `WorldCommand::Capture`, and the history's revision when the copy was taken.
    Captured(Box<Capture>, u64),
    /// A change was not made, since it would not fit in this many bytes of history.
    TooLargeToUndo(Change, u64),
    /// A stroke, a stamp or the like has changed the cells of the world of this number.
    Drawn(u64),
    Notice(String),
    /// A request could not be done, and the world goes on as it was.
    Refused(String),
    /// The world has settled. Its past, unless that is lost, can tell exactly when.
    Settled(Settling, Option<Box<Past>>),
    /// A file has been saved. If it holds the whole world, the world's number is given too.
    Saved(PathBuf, Option<u64>),
    /// The runner has stopped for good.
    Failed(SimulationError),
}

/// The world at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldStatus {
    pub generation: u64,
    pub population: Population,
    pub extent: Rect,
    pub topology: Topology,
    pub rule: Rule,
    pub algorithm: Algorithm,
    /// This is the CPU engine, whatever was chosen at the start, once a GPU's kernels have failed.
    pub engine: Engine,
    pub can_use_hashlife: bool,
    pub is_playing: bool,
    pub plays_until_settled: bool,
    /// The generation that the world is stepping forwards to, and will pause at.
    pub goal: Option<u64>,
    pub generations_per_second: f64,
    /// Whether the world has had an edit that is not undone.
    pub is_edited: bool,
    pub can_undo: bool,
    pub can_redo: bool,
    /// A number that differs for each world that is started.
    pub world_number: u64,
    /// The history's revision. While it stays the same, so do the cells of each generation.
    pub revision: u64,
    pub history_bytes: u64,
    pub history_budget: u64,
}

impl WorldStatus {
    /// Returns the rectangle that holds what there is to see: the grid, or on the open plane the live cells.
    pub fn subject(&self) -> Rect {
        self.topology.bounds().or(self.population.bounds).unwrap_or(Size::square(EMPTY_SUBJECT_SIDE).centred())
    }
}
