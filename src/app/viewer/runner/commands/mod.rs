//! What the runner does with the present generation's cells: changes, files, the clipboard and questions.

mod selection;

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use super::stroke::Stroke;
use super::updater::CellsVersion;
use super::{Event, PatternSource, PickedCell, SelectionId, WorldCommand};
use crate::census::IsotropicRule;
use crate::engine::Backend;
use crate::life::{Point, Rect, Rule, Size, Soup};
use crate::pattern::{Encoding, Pattern, Preset, RuleFinder};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::editing::{Clip, Edit, EditError, Lift, rle_of_rect};
use crate::world::history::{Change, History};
use crate::world::identify;
use crate::world::objects;
use crate::world::saving::Saver;
use crate::world::simulation::{Capture, Simulation};
use crate::world::{WorldRequest, find_pattern, named_object, reader_limits};

/// The side, in cells, of the grid with which a cleared open plane starts again.
const CLEARED_PLANE_SIDE: u32 = 256;

/// The number of times that a census holds the cells in memory: once as the capture, and twice more in the engine that
/// it makes of the capture.
const CENSUS_COPIES: u64 = 3;

/// The selection that was last moved or advanced.
struct LiftedSelection {
    id: SelectionId,
    lift: Lift,
    /// The world as it was just after that. If it has changed since, the lift's cells are out of date.
    version: CellsVersion,
}

/// Holds the world, and carries out `WorldCommand`s on it.
pub struct CommandHandler<'a> {
    pub simulation: Simulation,
    pub history: &'a mut History,
    /// The number of times that the cells have been changed by anything other than stepping.
    pub changes: u64,
    /// The stroke that `WorldCommand::DragTo` continues.
    stroke: Option<Stroke>,
    lifted: Option<LiftedSelection>,
    rules: RuleFinder,
    send: &'a dyn Fn(Event),
}

impl<'a> CommandHandler<'a> {
    pub fn new(simulation: Simulation, history: &'a mut History, send: &'a dyn Fn(Event)) -> Self {
        Self { simulation, history, changes: 0, stroke: None, lifted: None, rules: RuleFinder::default(), send }
    }

    pub fn version(&self) -> CellsVersion {
        CellsVersion { changes: self.changes, generation: self.simulation.generation() }
    }

    /// Notes that the cells have been replaced by those of another generation or another world, which ends any stroke.
    pub fn note_jump(&mut self) {
        self.stroke = None;
        self.changes += 1;
    }

    pub fn run(&mut self, command: WorldCommand) -> Result<(), Box<dyn Error>> {
        let simulation = &mut self.simulation;
        let send = self.send;
        match command {
            WorldCommand::FindRulesWith(rules) => self.rules = rules,
            WorldCommand::Change(change) => {
                self.make_or_ask(change)?;
            }
            WorldCommand::ForceChange(change) => self.make(change)?,
            WorldCommand::Press(cell, kind, diameter) => {
                let (stroke, dab) = Stroke::begin(cell, kind, diameter, simulation)?;
                self.stroke = None;
                if self.make_or_ask(dab)? {
                    self.stroke = Some(stroke);
                }
            }
            // A stroke that fails is dropped, so that the user sees its error only once.
            WorldCommand::DragTo(cell) => {
                if let Some(mut stroke) = self.stroke.take() {
                    self.make(stroke.drag_to(cell))?;
                    self.stroke = Some(stroke);
                }
            }
            WorldCommand::Clear => {
                let mut blank = simulation.blank();
                if blank.topology().is_plane() {
                    blank.size = Size::square(CLEARED_PLANE_SIDE);
                    blank.origin = blank.size.centred().corner();
                }
                self.make_or_ask(Change::Start(blank))?;
            }
            WorldCommand::Open(source) => {
                let pattern = self.read(&source)?;
                self.open(&source, pattern)?;
            }
            WorldCommand::OpenOrPlace(source, id) => {
                let pattern = self.read(&source)?;
                if !self.place_on_small_board(&pattern, id)? {
                    self.open(&source, pattern)?;
                }
            }
            WorldCommand::LoadForPaste(source) => {
                let pattern = self.read(&source)?;
                // A built-in pattern that names no rule is of Life. Other RLE may be from anywhere, so it is taken to
                // be of the world's rule.
                let is_built_in = matches!(source, PatternSource::Preset(_) | PatternSource::Object { .. });
                let default_rule = if is_built_in { &Rule::life() } else { self.simulation.rule() };
                send(Event::LoadedForPaste(source, Clip::of(&pattern, default_rule)?));
            }
            WorldCommand::Save(path, part) => self.save(path, part)?,
            WorldCommand::SaveObject(path, cells, notes) => {
                let (mut object, bounds) = object_alone(&cells)?;
                let notices = Saver::part(&mut object, bounds).with_object_notes(notes).write_file(&path)?;
                self.send_notices(notices);
                send(Event::Saved(path, None));
            }
            WorldCommand::CopyObject(cells) => {
                let (mut object, bounds) = object_alone(&cells)?;
                copy(&mut object, bounds, send)?;
            }
            WorldCommand::ChangeSelection(id, rect, change) => self.change_selection(id, rect, change)?,
            WorldCommand::CaptureSelection(rect) => {
                simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
                send(Event::SelectionCaptured(rect, Box::new(capture_part(simulation, rect)?)));
            }
            WorldCommand::Copy(rect) => {
                copy(simulation, rect, send)?;
            }
            WorldCommand::Cut(rect) => {
                if copy(simulation, rect, send)? {
                    self.make_or_ask(Change::Edit(Edit::Fill(rect, Soup::EMPTY)))?;
                }
            }
            WorldCommand::Shrink(rect) => {
                let bounds = simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
                send(Event::Selected(bounds));
            }
            WorldCommand::Capture(part) => {
                let capture = Capture::take(simulation, part, reader_limits().memory / CENSUS_COPIES)?;
                let capture = capture.ok_or("there is too little free memory to count all that; select a part")?;
                send(Event::Captured(Box::new(capture), self.history.revision()));
            }
            WorldCommand::Identify(cell, radius) => {
                send(Event::Identified(pick(simulation, cell, radius)?.map(Box::new)))
            }
        }
        Ok(())
    }

    /// Makes a change, unless it could not be undone: then the user is asked first. Returns whether it was made.
    fn make_or_ask(&mut self, change: Change) -> Result<bool, EditError> {
        if self.history.is_too_large(&change, &self.simulation) {
            (self.send)(Event::TooLargeToUndo(change, self.history.budget()));
            return Ok(false);
        }
        self.make(change)?;
        Ok(true)
    }

    /// Makes a change, and tells the window of it.
    fn make(&mut self, change: Change) -> Result<(), EditError> {
        let event = match &change {
            Change::Start(world) if world.soup() == Some(Soup::EMPTY) => Some(Event::Resumed(world.clone())),
            Change::Start(world) => Some(Event::Loaded(world.clone())),
            Change::Edit(Edit::SetRule(_) | Edit::SetTopology(_)) => None,
            Change::Edit(_) | Change::Continue(_) => Some(Event::Drawn(self.history.world_number())),
        };
        if matches!(change, Change::Start(_)) {
            self.stroke = None;
        }
        self.changes += 1;
        self.history.make(change, &mut self.simulation)?;
        if let Some(event) = event {
            (self.send)(event);
        }
        Ok(())
    }

    fn read(&mut self, source: &PatternSource) -> Result<Pattern, Box<dyn Error>> {
        Ok(match source {
            PatternSource::Named(path) => find_pattern(path, &self.rules)?,
            PatternSource::Preset(name) => Pattern::from_preset(Preset::named(name).ok_or("there is no such preset")?),
            PatternSource::Object { code, name } => named_object(code, name)?,
            PatternSource::CatagolueSoup(address) => Pattern::from_catagolue_soup(address.soup.clone()),
            PatternSource::Clipboard(text) => {
                let rules = self.rules.with_known_rule(Some(self.simulation.rule()));
                Pattern::from_text_with(text, reader_limits(), &rules)?
            }
            PatternSource::Selection(rect) => {
                let mut snapshot = Vec::new();
                Saver::part(&mut self.simulation, *rect).write(&mut snapshot, Encoding::SNAPSHOT)?;
                Pattern::from_reader(&snapshot[..], reader_limits(), &self.rules)?
            }
        })
    }

    fn open(&mut self, source: &PatternSource, pattern: Pattern) -> Result<(), Box<dyn Error>> {
        let name = match source {
            PatternSource::Named(path) => path.display().to_string(),
            PatternSource::Preset(name) => name.to_string(),
            PatternSource::Object { code, .. } => code.to_string(),
            PatternSource::CatagolueSoup(address) => address.soup.to_string(),
            PatternSource::Clipboard(_) | PatternSource::Selection(_) => "-".into(),
        };
        // Like any new soup, a Catagolue soup keeps the world's rule, unless its address names another.
        let rule = match source {
            PatternSource::CatagolueSoup(address) => {
                Some(address.rule.as_ref().unwrap_or(self.simulation.rule()).clone().into())
            }
            _ => None,
        };
        let request = WorldRequest { pattern: Some((Arc::new(pattern), name)), rule, ..WorldRequest::default() };
        let (world, notices) = request.resolve(self.simulation.backend())?;
        self.make_or_ask(Change::Start(world))?;
        self.send_notices(notices);
        Ok(())
    }

    fn save(&mut self, path: PathBuf, part: Option<Rect>) -> Result<(), SimulationError> {
        let notices = match part {
            Some(rect) => Saver::part(&mut self.simulation, rect).write_file(&path)?,
            None => Saver::whole(&mut self.simulation, self.history.world().provenance()).write_file(&path)?,
        };
        self.send_notices(notices);
        let saved_world = if part.is_none() { Some(self.history.world_number()) } else { None };
        (self.send)(Event::Saved(path, saved_world));
        Ok(())
    }

    fn send_notices(&self, notices: Vec<String>) {
        for notice in notices {
            (self.send)(Event::Notice(notice));
        }
    }
}

/// Sends the window the cells of a rectangle as RLE. Returns whether the text was short enough for the clipboard.
fn copy(simulation: &mut Simulation, rect: Rect, send: &dyn Fn(Event)) -> Result<bool, EditError> {
    let Some(text) = rle_of_rect(simulation, rect)? else {
        send(Event::TooLongToCopy);
        return Ok(false);
    };
    send(Event::Copied(text));
    Ok(true)
}

/// Returns a world that holds only an identified object, and the object's box.
fn object_alone(cells: &Capture) -> Result<(Simulation, Rect), EditError> {
    let mut simulation = cells.to_simulation(&Backend::cpu(Threads::SINGLE))?;
    let bounds = simulation.population()?.bounds.ok_or(EditError::NoCells)?;
    Ok((simulation, bounds))
}

/// Copies a rectangle as a pattern of the open plane.
fn capture_part(simulation: &mut Simulation, rect: Rect) -> Result<Capture, SimulationError> {
    let capture = Capture::take_part(simulation, rect, reader_limits().memory / CENSUS_COPIES)?;
    capture.ok_or(SimulationError::TooLargeToSearch)
}

/// Returns what the Identify tool needs of a click, or `None` if no cell within `radius` is live.
fn pick(simulation: &mut Simulation, cell: Point, radius: u32) -> Result<Option<PickedCell>, SimulationError> {
    let topology = simulation.topology();
    if simulation.population_in(topology.distinct_part(Rect::of_cell(cell).grown(radius.into())))?.count == 0 {
        return Ok(None);
    }
    let has_census = IsotropicRule::of_world(simulation.rule(), topology.edges()).is_ok();
    let object = if has_census { objects::identify(simulation, cell, radius)?.wait()? } else { None };
    let surroundings = capture_part(simulation, identify::surroundings(cell, topology))?;
    Ok(Some(PickedCell { cell, radius, object, surroundings }))
}
