//! Everything that the user can ask for.

use std::path::PathBuf;

use crate::app::viewer::runner::{PatternSource, Speed};
use crate::life::{CatagolueSoup, Orientation, Point, Rect, Rule, Topology};
use crate::render::{Palette, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Pan,
    Draw,
    Scatter,
    Select,
    Identify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    World,
    Library,
    Objects,
    Look,
}

/// A control that a key can give the keyboard to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyTarget {
    Menus,
    SidePanel,
    Generation,
    LibrarySearch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelpPage {
    Basics,
    Keys,
}

/// `Copy` and `Save` also apply to a pinned object, and `Turn` to a pattern that is being pasted.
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
    /// Ends a jump or a rewind where it has got to.
    Stop,
    RunUntilSettled,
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
    /// A soup like the last, shown from its fiery start.
    AnotherSoup,
    /// The same, at the size that suits the hardware.
    BigSoup,
    SmallBoard,
    Clear,
    SetTopology(Topology),
    SetRule(Rule),
    /// Makes the change that the user was asked about.
    ForceChange,
    Pick(Tool),
    /// Moves the keyboard's stand-in for the pointer by a step.
    MoveCursor(Point),
    UseTool,
    SelectAll,
    Selection(OnSelection),
    /// Counts the objects of the world, or of a part.
    Count(Option<Rect>),
    StopCounting,
    /// Shows the census with its rarest objects first.
    ShowRarest,
    DismissSettled,
    StartOrStopSearch,
    /// Plays a soup that the search has found something in.
    OpenFind {
        soup: CatagolueSoup,
        rule: Rule,
        name: String,
    },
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
    ShowTab(Tab),
    SidePanel,
    /// Hides or shows all the bars and panels.
    Controls,
    /// Makes the controls larger by so many steps. 0 gives their normal size.
    ScaleControls(i32),
    GiveKeys(KeyTarget),
    Help(HelpPage),
    Fullscreen,
    Escape,
    AskToOpen,
    AskToSave,
    /// The same, and then quits.
    AskToSaveAndQuit,
    AskForLibraryFolder,
    SetLibraryFolder(PathBuf),
    Open(PatternSource),
    Save(PathBuf, Option<Rect>),
    SaveObject(PathBuf),
    Paste,
    /// Makes a pattern float under the pointer.
    LoadForPaste(PatternSource),
    /// Puts it where it is shown.
    PlacePaste,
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

impl Command {
    /// Whether it is the kind that can be refused, so that an earlier error is stale once it is given.
    pub fn is_another_try(&self) -> bool {
        use Command::{GoTo, LoadForPaste, Open, Randomize, Save, SaveObject, SetRule, SetTopology};
        matches!(
            self,
            GoTo(_) | LoadForPaste(_) | Open(_) | Randomize(_) | Save(..) | SaveObject(_) | SetRule(_) | SetTopology(_)
        )
    }
}
