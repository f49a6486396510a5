//! What the runner does with the present generation's cells: changes, files, the clipboard and questions.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use super::stroke::Stroke;
use super::{Event, PatternSource, WorldCommand};
use crate::life::{Rect, Rule, Size, Soup};
use crate::pattern::{Encoding, Pattern, Preset, RuleFinder};
use crate::world::SimulationError;
use crate::world::editing::{Clip, Edit, EditError, rle_of_rect};
use crate::world::history::{Change, History};
use crate::world::objects;
use crate::world::saving::{self, Saver};
use crate::world::simulation::{Capture, Simulation};
use crate::world::{WorldRequest, find_pattern, reader_limits};

/// The side, in cells, of the grid with which a cleared open plane starts again.
const CLEARED_PLANE_SIDE: u32 = 256;

/// The number of times that a census holds the cells in memory: once as the capture, and twice more in the engine that
/// it makes of the capture.
const CENSUS_COPIES: u64 = 3;

/// Holds the world, and carries out `WorldCommand`s on it.
pub struct CommandHandler<'a> {
    pub simulation: Simulation,
    pub history: &'a mut History,
    /// The number of times that the cells have been changed by anything other than stepping.
    pub changes: u64,
    /// The stroke that `WorldCommand::DragTo` continues.
    stroke: Option<Stroke>,
    rules: RuleFinder,
    send: &'a dyn Fn(Event),
}

impl<'a> CommandHandler<'a> {
    pub fn new(simulation: Simulation, history: &'a mut History, send: &'a dyn Fn(Event)) -> Self {
        Self { simulation, history, changes: 0, stroke: None, rules: RuleFinder::default(), send }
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
            WorldCommand::Open(source) => self.open(&source)?,
            WorldCommand::LoadForPaste(source) => {
                let pattern = self.read(&source)?;
                // A preset that names no rule is a Life pattern. Other RLE may be from anywhere, so it is taken to
                // be of the world's rule.
                let default_rule =
                    if matches!(source, PatternSource::Preset(_)) { &Rule::life() } else { self.simulation.rule() };
                send(Event::LoadedForPaste(source, Clip::of(&pattern, default_rule)?));
            }
            WorldCommand::Save(path, part) => self.save(path, part)?,
            WorldCommand::SaveObject(path, object) => {
                let notices = saving::write_object(&path, &object, simulation.rule())?;
                self.send_notices(notices);
                send(Event::Saved(path, None));
            }
            WorldCommand::Copy(rect) => {
                self.copy(rect)?;
            }
            WorldCommand::Cut(rect) => {
                if self.copy(rect)? {
                    self.make_or_ask(Change::Edit(Edit::Fill(rect, Soup::EMPTY)))?;
                }
            }
            WorldCommand::Shrink(rect) => {
                let bounds = simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
                send(Event::Shrunk(bounds));
            }
            WorldCommand::Capture(part) => {
                let capture = Capture::take(simulation, part, reader_limits().memory / CENSUS_COPIES)?;
                let capture = capture.ok_or("there is too little free memory to count all that; select a part")?;
                send(Event::Captured(Box::new(capture), self.history.revision()));
            }
            WorldCommand::Identify(cell, radius) => {
                let object = objects::identify(simulation, cell, radius)?.wait()?;
                send(Event::Identified(object));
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

    fn open(&mut self, source: &PatternSource) -> Result<(), Box<dyn Error>> {
        let name = match source {
            PatternSource::Named(path) => path.display().to_string(),
            PatternSource::Preset(name) => name.to_string(),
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
        let pattern = Arc::new(self.read(source)?);
        let request = WorldRequest { pattern: Some((pattern, name)), rule, ..WorldRequest::default() };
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

    /// Sends the window the cells of a rectangle as RLE. Returns whether the text was short enough for the clipboard.
    fn copy(&mut self, rect: Rect) -> Result<bool, EditError> {
        let Some(text) = rle_of_rect(&mut self.simulation, rect)? else {
            (self.send)(Event::TooLongToCopy);
            return Ok(false);
        };
        (self.send)(Event::Copied(text));
        Ok(true)
    }
}
