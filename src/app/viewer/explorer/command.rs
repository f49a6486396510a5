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

/// An action on the selection. `Copy` and `Save` also apply to a pinned object, and `Turn` to a pattern that is being
/// pasted.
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
    /// Starts a new soup from this seed, or from a fresh seed if it is `None`.
    Randomize(Option<u64>),
    /// Starts a new soup with the present size, edges and rule, and shows it with the intro.
    AnotherSoup,
    /// Starts the default soup, at the size that suits the hardware, and shows it with the intro.
    BigSoup,
    SmallBoard,
    Clear,
    SetTopology(Topology),
    SetRule(Rule),
    /// Makes the change that is too large to undo, after the user has agreed to it.
    ForceChange,
    Pick(Tool),
    /// Moves the cursor, which is the keyboard's stand-in for the pointer, one step in this direction.
    MoveCursor(Point),
    /// Clicks with the present tool at the cursor.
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
    /// Rewinds to just before the pinned object formed.
    FindOrigin,
    ToggleFollowShip,
    Unpin,
    ZoomIn,
    ZoomOut,
    Fit,
    ToggleFollowCells,
    NextView,
    SetView(View),
    NextPalette,
    SetPalette(&'static Palette),
    ToggleGridLines,
    ToggleGraph,
    ShowTab(Tab),
    ToggleSidePanel,
    /// Hides or shows all the bars and panels.
    ToggleControls,
    /// Makes the controls larger by this many steps, or smaller if it is negative. 0 restores their normal size.
    ScaleControls(i32),
    GiveKeys(KeyTarget),
    Help(HelpPage),
    ToggleFullscreen,
    Escape,
    AskToOpen,
    AskToSave,
    /// Asks where to save the world, and quits once it is saved.
    AskToSaveAndQuit,
    AskForLibraryFolder,
    SetLibraryFolder(PathBuf),
    Open(PatternSource),
    /// Saves a part of the world, or all of it if the part is `None`.
    Save(PathBuf, Option<Rect>),
    SaveObject(PathBuf),
    Paste,
    /// Makes a pattern float under the pointer.
    LoadForPaste(PatternSource),
    /// Places the floating pattern where it is shown.
    PlacePaste,
    CancelPaste,
    /// Copies the command line that starts this world.
    CopyCommandLine,
    Screenshot,
    Demo,
    ShowError(String),
    /// Closes the window, after asking about an unsaved drawing.
    Close,
    /// Closes the window without asking.
    Quit,
}

impl Command {
    /// Returns whether this command can be refused. Giving such a command counts as another try, which makes the errors
    /// that are still shown stale.
    pub fn is_another_try(&self) -> bool {
        use Command::{GoTo, LoadForPaste, Open, Randomize, Save, SaveObject, SetRule, SetTopology};
        matches!(
            self,
            GoTo(_) | LoadForPaste(_) | Open(_) | Randomize(_) | Save(..) | SaveObject(_) | SetRule(_) | SetTopology(_)
        )
    }
}
