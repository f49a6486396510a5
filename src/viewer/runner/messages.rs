//! What the window and the runner say to each other.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Pen, Speed};
use crate::census::{Orbit, Sighting};
use crate::life::{Edges, Point, Rect, Rule, Size};
use crate::render::{Camera, Lookout, Picture, Sight};
use crate::universe::{Capture, Change, Clip, Population, UniverseError, World};

pub enum Request {
    Play(Speed),
    /// It also ends a replay, where that has got to.
    Pause,
    /// Asks for the next picture, and for what goes with it.
    Look(Sight, Queries),
    /// Goes to another generation, and pauses there.
    Travel(Travel),
    /// Waits until a replay has arrived.
    Errand(Errand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Travel {
    Forward(u64),
    Back,
    To(u64),
    Undo,
    Redo,
}

/// Work on the cells of the present generation.
pub enum Errand {
    /// It is first put to the user if it could not be undone.
    Change(Change),
    /// Makes a change even so.
    Insist(Change),
    /// Begins a stroke at a cell, with a brush of this diameter.
    Press(Point, Pen, u32),
    DragTo(Point),
    /// Starts again from an empty grid of the same kind.
    Clear,
    /// Reads a pattern and starts it.
    Open(Source),
    /// Reads a pattern for stamping.
    Lift(Source),
    /// The whole world, or a part.
    Save(PathBuf, Option<Rect>),
    Copy(Rect),
    Cut(Rect),
    /// Asks for the box round a rectangle's live cells.
    Shrink(Rect),
    Capture(Option<Rect>),
    /// Asks for the object within so many cells of one.
    Identify(Point, u32),
    /// Goes back to just before an object formed. It was there at this generation.
    FindOrigin(Orbit, u64),
    /// Asks where the world is lively.
    Scout(Camera),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file, or anything else that the command line takes for a pattern.
    Named(PathBuf),
    Preset(&'static str),
    Clipboard(String),
    Selection(Rect),
}

/// What the window wants to be kept told of.
#[derive(Clone, Default)]
pub struct Queries {
    pub pointer: Option<Point>,
    /// The object within so many cells of the pointer.
    pub identify_within: Option<u32>,
    pub selection: Option<Rect>,
    /// Whether this object is still there.
    pub watched: Option<Arc<Orbit>>,
}

pub enum Event {
    /// A new world has started. Its first status and pictures follow.
    Loaded(World),
    /// Likewise for one that was cleared, or that is being returned to.
    Resumed(World),
    Status(Status),
    /// A long replay has got this far, from 0 to 1. A status follows when it ends.
    Replaying(f32),
    Detail(Picture),
    Overview(Picture),
    Scouted(Lookout),
    /// A cell and its state.
    Probed(Point, u8),
    /// The object at the pointer.
    Noticed(Option<Sighting>),
    Identified(Option<Sighting>),
    /// Whether the watched object is there.
    Watched(bool),
    /// It is on its way to just before the object formed, at this generation.
    Formed(Orbit, u64),
    /// The live cells of the selection.
    Counted(Rect, u64),
    Shrunk(Rect),
    Lifted(Source, Clip),
    Copied(String),
    TooLongToCopy,
    /// With the revision that it is of.
    Captured(Box<Capture>, u64),
    /// A change was not made, since it would not fit in this many bytes of history.
    TooLargeToUndo(Change, u64),
    /// A stroke, a stamp or the like has changed cells.
    Drawn,
    Notice(String),
    /// A request could not be done, and the world goes on as it was.
    Refused(String),
    /// The whole world has been written to a file.
    Saved,
    /// The runner has stopped for good.
    Failed(UniverseError),
}

/// The world at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub generation: u64,
    pub population: Population,
    pub extent: Rect,
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
    pub is_playing: bool,
    /// The generation that it is on its way to.
    pub goal: Option<u64>,
    pub generations_per_second: f64,
    pub can_undo: bool,
    pub can_redo: bool,
    /// While this stays the same, so does what each generation holds.
    pub revision: u64,
    /// The bytes that history takes, and that it may.
    pub history_bytes: [u64; 2],
}

impl Status {
    /// What there is to see: the grid, or on the open plane the live cells.
    pub fn subject(&self) -> Rect {
        match self.edges {
            Edges::Open => self.population.bounds.unwrap_or(Size::square(32).centred()),
            _ => self.extent,
        }
    }
}
