//! Everything that the user can ask for.

use std::path::PathBuf;

use super::collection::{Find, Sighting};
use crate::app::viewer::runner::{PatternSource, Speed};
use crate::life::{CatagolueSoup, Orientation, Point, Rect, Rule, Topology};
use crate::render::{MediaFormat, Palette, View};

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

/// An action on the selection. `Copy` and `Save` also apply to a pinned object, and `Turn`, `Nudge` and `Advance` to a
/// pattern that is being pasted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnSelection {
    Copy,
    Cut,
    ClearInside,
    ClearOutside,
    Fill,
    Shrink,
    Turn(Orientation),
    /// Moves by one cell in this direction.
    Nudge(Point),
    /// Steps by one generation, while the rest of the world stands still.
    Advance,
    Identify,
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
    SetBigStep(u64),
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
    /// Starts a soup of the present rule, at the size that suits the hardware, and shows it with the intro.
    BigSoup,
    SmallBoard,
    Clear,
    SetTopology(Topology),
    SetRule(Rule),
    /// Like `SetRule`, but a soup starts again under the rule, at a density that suits it.
    TryRule(Rule),
    ShowRuleGallery,
    MutateRule,
    RandomRule,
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
    /// Runs soup after soup, and collects their rare objects.
    StartOrStopExploring,
    ShowCollection,
    /// Opens the soup that made a find of the collection, and plays its birth.
    ReplayFind(Find),
    /// Goes to a generation, and flies to the object that is at a place then.
    Visit(Sighting),
    /// Flies to the object that is at a place now.
    LookAt(Point),
    /// Plays the generations in which the pinned object formed.
    FindOrigin,
    StopIdentifying,
    IdentifyFurther,
    ToggleFollowShip,
    Unpin,
    ZoomIn,
    ZoomOut,
    Fit,
    ToggleFollowCells,
    NextView,
    SetView(View),
    NextPalette,
    SetPalette(Palette),
    ToggleSoftCells,
    ToggleGridLines,
    ToggleGraph,
    ToggleLogScale,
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
    /// Opens a pattern, or adds it to the world if that is a small board.
    OpenOrPlace(PatternSource),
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
    StartRecording(MediaFormat),
    FinishRecording,
    DiscardRecording,
    CopyRenderLine,
    Demo,
    ShowError(String),
    /// Closes the window, after asking about an unsaved drawing.
    Close,
    /// Closes the window without asking.
    Quit,
}

impl Command {
    /// Returns whether this command takes the world out of the hands of a visit, or of exploring.
    pub fn takes_over(&self) -> bool {
        use Command::{
            AnotherSoup, BackToStart, BigSoup, BigStep, Clear, GoTo, LookAt, MutateRule, Open, OpenFind, OpenOrPlace,
            PlayOrPause, RandomRule, Randomize, Redo, ReplayFind, SetRule, SetTopology, SmallBoard, Step, StepBack,
            Stop, TryRule, Undo, Visit,
        };
        let seeks =
            matches!(self, PlayOrPause | Stop | Step | BigStep | StepBack | GoTo(_) | BackToStart | Undo | Redo);
        let starts =
            matches!(self, Randomize(_) | AnotherSoup | BigSoup | SmallBoard | Clear | Open(_) | OpenOrPlace(_));
        let changes = matches!(self, SetRule(_) | TryRule(_) | MutateRule | RandomRule | SetTopology(_));
        seeks || starts || changes || matches!(self, OpenFind { .. } | ReplayFind(_) | Visit(_) | LookAt(_))
    }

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
