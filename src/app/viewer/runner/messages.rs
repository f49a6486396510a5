//! What the window and the runner say to each other.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Settling, Speed, StrokeKind};
use crate::census::{IdentifiedObject, PeriodicObject};
use crate::engine::{Algorithm, Engine};
use crate::life::{Point, Rect, Rule, Size, SoupAddress, Topology};
use crate::pattern::RuleFinder;
use crate::render::{ActivityMap, Camera, ViewRequest};
use crate::world::SimulationError;
use crate::world::WorldSpec;
use crate::world::editing::Clip;
use crate::world::history::Change;
use crate::world::simulation::Capture;
use crate::world::store::{Population, Summary};

pub enum Request {
    Play(Speed),
    /// As fast as it can.
    PlayUntilSettled,
    /// It also ends a replay, where that has got to.
    Pause,
    /// Says what the window shows, and so asks for the next summary and the answers to its queries.
    Show(ViewRequest, Queries),
    /// Goes to another generation, and pauses there.
    Seek(Seek),
    /// Goes back to just before an object formed. It was there at this generation.
    FindOrigin(PeriodicObject, u64),
    /// From now on, it says when a world has settled while playing.
    WatchForSettling,
    /// Asks where the world is active.
    ActivityMap(Camera),
    /// During a replay, it waits until that has ended.
    Command(WorldCommand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    Forward(u64),
    Back,
    To(u64),
    Undo,
    Redo,
}

/// Work on the cells of the present generation.
pub enum WorldCommand {
    /// For the patterns that are opened or pasted from now on.
    FindRulesWith(RuleFinder),
    /// If it could not be undone, the user is asked first.
    Change(Change),
    /// Makes a change without asking.
    ForceChange(Change),
    /// Begins a stroke at a cell, with a brush of this diameter.
    Press(Point, StrokeKind, u32),
    DragTo(Point),
    /// Starts again from an empty grid of the same kind.
    Clear,
    /// Reads a pattern and starts it.
    Open(PatternSource),
    /// Reads a pattern that the user will place.
    LoadForPaste(PatternSource),
    /// The whole world, or a part.
    Save(PathBuf, Option<Rect>),
    /// An object by itself, as it was when it was identified.
    SaveObject(PathBuf, Box<IdentifiedObject>),
    Copy(Rect),
    Cut(Rect),
    /// Asks for the box round a rectangle's live cells.
    Shrink(Rect),
    Capture(Option<Rect>),
    /// Asks for the object within so many cells of one.
    Identify(Point, u32),
}

impl WorldCommand {
    /// What the message of an error starts with.
    pub(super) fn subject(&self) -> String {
        match self {
            Self::Open(PatternSource::Named(path)) | Self::Save(path, _) | Self::SaveObject(path, _) => {
                format!("{}: ", path.display())
            }
            Self::Open(PatternSource::Clipboard(_)) | Self::LoadForPaste(PatternSource::Clipboard(_)) => {
                "The clipboard: ".into()
            }
            Self::Open(PatternSource::Selection(_)) | Self::Copy(_) | Self::Cut(_) | Self::Shrink(_) => {
                "The selection: ".into()
            }
            _ => String::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternSource {
    /// A file, or anything else that the command line takes for a pattern.
    Named(PathBuf),
    Preset(&'static str),
    CatagolueSoup(SoupAddress),
    Clipboard(String),
    Selection(Rect),
}

/// What the window wants to know whenever the world changes.
#[derive(Clone, Default)]
pub struct Queries {
    pub pointer: Option<Point>,
    /// The object within so many cells of the pointer.
    pub identify_within: Option<u32>,
    pub selection: Option<Rect>,
    /// Whether this object is still there.
    pub watched: Option<Arc<PeriodicObject>>,
}

pub enum Event {
    /// A new world has started. Its first status and summaries follow.
    Loaded(WorldSpec),
    /// The same for a world that was cleared, or that undo or redo has gone back to.
    Resumed(WorldSpec),
    Status(WorldStatus),
    /// A long replay has got this far, from 0 to 1. A status follows when it ends.
    Replaying(f32),
    Detail(Summary),
    Overview(Summary),
    ActivityMap(ActivityMap),
    /// A cell and its state.
    CellState(Point, u8),
    /// The object at the pointer.
    Hovered(Option<IdentifiedObject>),
    Identified(Option<IdentifiedObject>),
    /// Whether the watched object is there.
    Watched(bool),
    /// It is on its way to just before the object formed, at this generation.
    Formed(PeriodicObject, u64),
    /// The live cells of the selection.
    Counted(Rect, u128),
    Shrunk(Rect),
    LoadedForPaste(PatternSource, Clip),
    Copied(String),
    TooLongToCopy,
    /// With the history's revision at that time.
    Captured(Box<Capture>, u64),
    /// A change was not made, since it would not fit in this many bytes of history.
    TooLargeToUndo(Change, u64),
    /// A stroke, a stamp or the like has changed the cells of the world of this number.
    Drawn(u64),
    Notice(String),
    /// A request could not be done, and the world goes on as it was.
    Refused(String),
    Settled(Settling),
    /// With the number of the world, if all of it was saved.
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
    /// The generation that it is on its way to.
    pub goal: Option<u64>,
    pub generations_per_second: f64,
    pub can_undo: bool,
    pub can_redo: bool,
    /// It differs for each world that is started.
    pub world_number: u64,
    /// While this stays the same, so does what each generation holds.
    pub revision: u64,
    pub history_bytes: u64,
    pub history_budget: u64,
}

impl WorldStatus {
    /// What there is to see: the grid, or on the open plane the live cells.
    pub fn subject(&self) -> Rect {
        self.topology.bounds().or(self.population.bounds).unwrap_or(Size::square(32).centred())
    }
}
