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

/// Holds the world, and carries out `WorldCommand`s on it.
pub struct CommandHandler<'a> {
    pub simulation: Simulation,
    pub history: &'a mut History,
    /// Counts whatever changes the cells, other than stepping.
    pub changes: u64,
    stroke: Option<Stroke>,
    rules: RuleFinder,
    send: &'a dyn Fn(Event),
}

impl<'a> CommandHandler<'a> {
    pub fn new(simulation: Simulation, history: &'a mut History, send: &'a dyn Fn(Event)) -> Self {
        Self { simulation, history, changes: 0, stroke: None, rules: RuleFinder::default(), send }
    }

    /// The cells have been replaced by those of another generation, or another world.
    pub fn note_jump(&mut self) {
        self.stroke = None;
        self.changes += 1;
    }

    pub fn run(&mut self, command: WorldCommand) -> Result<(), Box<dyn Error>> {
        let simulation = &mut self.simulation;
        let send = self.send;
        match command {
            WorldCommand::FindRulesWith(rules) => self.rules = rules,
            WorldCommand::Change(change) => drop(self.offer(change)?),
            WorldCommand::ForceChange(change) => self.make(change)?,
            WorldCommand::Press(cell, kind, diameter) => {
                let (stroke, dab) = Stroke::begin(cell, kind, diameter, simulation)?;
                self.stroke = None;
                self.stroke = self.offer(dab)?.then_some(stroke);
            }
            // A stroke that fails is dropped, so that it is refused once.
            WorldCommand::DragTo(cell) => {
                if let Some(mut stroke) = self.stroke.take() {
                    self.make(stroke.drag_to(cell))?;
                    self.stroke = Some(stroke);
                }
            }
            WorldCommand::Clear => {
                let mut blank = simulation.blank();
                if blank.topology().is_plane() {
                    blank.size = Size::square(256);
                    blank.origin = blank.size.centred().corner();
                }
                self.offer(Change::Start(blank))?;
            }
            WorldCommand::Open(source) => self.open(&source)?,
            WorldCommand::LoadForPaste(source) => {
                let pattern = self.read(&source)?;
                // A preset without a rule is Life's, but a scrap of RLE may be from anywhere.
                let unnamed =
                    if matches!(source, PatternSource::Preset(_)) { &Rule::life() } else { self.simulation.rule() };
                send(Event::LoadedForPaste(source, Clip::of(&pattern, unnamed)?));
            }
            WorldCommand::Save(path, part) => self.save(path, part)?,
            WorldCommand::SaveObject(path, object) => {
                let notices = saving::write_object(&path, &object, simulation.rule())?;
                self.report_saved(path, false, notices);
            }
            WorldCommand::Copy(rect) => drop(self.copy(rect)?),
            WorldCommand::Cut(rect) => {
                if self.copy(rect)? {
                    self.offer(Change::Edit(Edit::Fill(rect, Soup::EMPTY)))?;
                }
            }
            WorldCommand::Shrink(rect) => {
                send(Event::Shrunk(simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?))
            }
            WorldCommand::Capture(part) => {
                // The census makes an engine of the copy, which holds it twice more.
                let capture = Capture::take(simulation, part, reader_limits().memory / 3)?;
                let capture = capture.ok_or("there is too little free memory to count all that; select a part")?;
                send(Event::Captured(Box::new(capture), self.history.revision()));
            }
            WorldCommand::Identify(cell, radius) => {
                send(Event::Identified(objects::identify(simulation, cell, radius)?.wait()?))
            }
        }
        Ok(())
    }

    /// Makes a change, unless it could not be undone: then the user is asked first. Returns whether it was made.
    fn offer(&mut self, change: Change) -> Result<bool, EditError> {
        if self.history.is_too_large(&change, &self.simulation) {
            (self.send)(Event::TooLargeToUndo(change, self.history.budget()));
            return Ok(false);
        }
        self.make(change).map(|()| true)
    }

    fn make(&mut self, change: Change) -> Result<(), EditError> {
        let news = match &change {
            Change::Start(world) if world.soup() == Some(Soup::EMPTY) => Some(Event::Resumed(world.clone())),
            Change::Start(world) => Some(Event::Loaded(world.clone())),
            Change::Edit(Edit::SetRule(_) | Edit::SetTopology(_)) => None,
            Change::Edit(_) | Change::Continue(_) => Some(Event::Drawn(self.history.world_number())),
        };
        self.stroke.take_if(|_| matches!(change, Change::Start(_)));
        self.changes += 1;
        self.history.make(change, &mut self.simulation)?;
        if let Some(news) = news {
            (self.send)(news);
        }
        Ok(())
    }

    fn read(&mut self, source: &PatternSource) -> Result<Pattern, Box<dyn Error>> {
        Ok(match source {
            PatternSource::Named(path) => find_pattern(path, &self.rules)?,
            PatternSource::Preset(name) => Pattern::from_preset(Preset::named(name).ok_or("there is no such preset")?),
            PatternSource::CatagolueSoup(address) => Pattern::from_catagolue_soup(address.soup.clone()),
            PatternSource::Clipboard(text) => Pattern::from_text_with(
                text,
                reader_limits(),
                &self.rules.with_known_rule(Some(self.simulation.rule())),
            )?,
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
        // Like any new soup, one of Catagolue's keeps the rule, unless its address names one.
        let rule = match source {
            PatternSource::CatagolueSoup(address) => {
                Some(address.rule.as_ref().unwrap_or(self.simulation.rule()).clone().into())
            }
            _ => None,
        };
        let request =
            WorldRequest { pattern: Some((Arc::new(self.read(source)?), name)), rule, ..WorldRequest::default() };
        let (world, notices) = request.resolve(self.simulation.backend())?;
        self.offer(Change::Start(world))?;
        notices.into_iter().map(Event::Notice).for_each(self.send);
        Ok(())
    }

    fn save(&mut self, path: PathBuf, part: Option<Rect>) -> Result<(), SimulationError> {
        let notices = match part {
            Some(rect) => Saver::part(&mut self.simulation, rect).write_file(&path)?,
            None => Saver::whole(&mut self.simulation, self.history.world().provenance()).write_file(&path)?,
        };
        self.report_saved(path, part.is_none(), notices);
        Ok(())
    }

    fn report_saved(&self, path: PathBuf, is_whole_world: bool, notices: Vec<String>) {
        notices.into_iter().map(Event::Notice).for_each(self.send);
        (self.send)(Event::Saved(path, is_whole_world.then(|| self.history.world_number())));
    }

    /// Returns whether it fitted the clipboard.
    fn copy(&mut self, rect: Rect) -> Result<bool, EditError> {
        let text = rle_of_rect(&mut self.simulation, rect)?;
        let has_fitted = text.is_some();
        (self.send)(text.map_or(Event::TooLongToCopy, Event::Copied));
        Ok(has_fitted)
    }
}
