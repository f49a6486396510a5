//! What the runner does with the present generation's cells: changes, files, the clipboard and questions.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use super::origin::Search;
use super::stroke::Stroke;
use super::worker::Worker;
use super::{Errand, Event, Source};
use crate::life::{Edges, Rect, Rule, Size, Soup};
use crate::pattern::{Encoding, Pattern, Preset};
use crate::universe::{Change, Clip, Edit, UniverseError, WorldRequest, find_pattern, reader_limits};

impl Errand {
    /// What an error should be put down to.
    pub(super) fn subject(&self) -> String {
        match self {
            Self::Open(Source::Named(path)) | Self::Save(path, _) => format!("{}: ", path.display()),
            Self::Open(Source::Clipboard(_)) | Self::Lift(Source::Clipboard(_)) => "The clipboard: ".into(),
            Self::Open(Source::Selection(_)) | Self::Copy(_) | Self::Cut(_) | Self::Shrink(_) => {
                "The selection: ".into()
            }
            _ => String::new(),
        }
    }
}

impl Worker<'_> {
    pub(super) fn run_errand(&mut self, errand: Errand) -> Result<(), Box<dyn Error>> {
        let (universe, tell) = (&mut self.universe, self.tell);
        match errand {
            Errand::Change(change) => drop(self.offer(change)?),
            Errand::Insist(change) => self.make(change)?,
            Errand::Press(cell, pen, diameter) => {
                let (stroke, dab) = Stroke::begin(cell, pen, diameter, universe)?;
                self.stroke = None;
                self.stroke = self.offer(dab)?.then_some(stroke);
            }
            // A stroke that fails is dropped, so that it is refused once.
            Errand::DragTo(cell) => {
                if let Some(mut stroke) = self.stroke.take() {
                    self.make(stroke.drag_to(cell))?;
                    self.stroke = Some(stroke);
                }
            }
            Errand::Clear => {
                let mut blank = universe.blank();
                if blank.edges == Edges::Open {
                    blank.size = Size::square(256);
                    blank.origin = blank.size.centred().corner();
                }
                self.offer(Change::Start(blank))?;
            }
            Errand::Open(source) => self.open(&source)?,
            Errand::Lift(source) => {
                let pattern = self.read(&source)?;
                // A preset without a rule is Life's, but a scrap of RLE may be from anywhere.
                let unnamed = if matches!(source, Source::Preset(_)) { &Rule::life() } else { self.universe.rule() };
                tell(Event::Lifted(source, Clip::of(&pattern, unnamed)?));
            }
            Errand::Save(path, part) => self.save(&path, part)?,
            Errand::Copy(rect) => drop(self.copy(rect)?),
            Errand::Cut(rect) => {
                if self.copy(rect)? {
                    self.offer(Change::Edit(Edit::Fill(rect, Soup::EMPTY)))?;
                }
            }
            Errand::Shrink(rect) => {
                tell(Event::Shrunk(universe.population_in(rect)?.bounds.ok_or(UniverseError::NoCells)?))
            }
            Errand::Capture(part) => {
                // The census makes an engine of the copy, which holds it twice more.
                let capture = universe.capture(part, reader_limits().memory / 3)?;
                let capture = capture.ok_or("there is too little free memory to count all that; select a part")?;
                tell(Event::Captured(Box::new(capture), self.history.revision()));
            }
            Errand::Identify(cell, radius) => tell(Event::Identified(universe.identify(cell, radius)?.wait()?)),
            Errand::FindOrigin(orbit, seen_at) => {
                let first = self.history.first_generation().ok_or(UniverseError::Forgotten)?;
                self.search_on(Search::new(orbit, first, seen_at))?;
            }
            Errand::Scout(camera) => self.viewing.scout(camera),
        }
        Ok(())
    }

    /// Returns whether the change was made, and not put to the user.
    fn offer(&mut self, change: Change) -> Result<bool, UniverseError> {
        if self.history.is_too_large(&change, &self.universe) {
            (self.tell)(Event::TooLargeToUndo(change, self.history.budget()));
            return Ok(false);
        }
        self.make(change).map(|()| true)
    }

    fn make(&mut self, change: Change) -> Result<(), UniverseError> {
        let news = match &change {
            Change::Start(world) if world.soup() == Some(Soup::EMPTY) => Some(Event::Resumed(world.clone())),
            Change::Start(world) => Some(Event::Loaded(world.clone())),
            Change::Edit(Edit::SetRule(_) | Edit::SetBoard(..)) => None,
            Change::Edit(_) | Change::Continue(_) => Some(Event::Drawn),
        };
        let is_start = matches!(change, Change::Start(_));
        self.changes += 1;
        self.history.make(change, &mut self.universe)?;
        if is_start {
            self.start_afresh();
        }
        news.into_iter().for_each(self.tell);
        Ok(())
    }

    fn read(&mut self, source: &Source) -> Result<Pattern, Box<dyn Error>> {
        Ok(match source {
            Source::Named(path) => find_pattern(path)?,
            Source::Preset(name) => Pattern::from_preset(Preset::named(name).ok_or("there is no such preset")?),
            Source::Clipboard(text) => Pattern::from_text(text, reader_limits())?,
            Source::Selection(rect) => {
                let mut snapshot = Vec::new();
                self.universe.save_part(*rect, &mut snapshot, Encoding::SNAPSHOT)?;
                Pattern::from_reader(&snapshot[..], reader_limits())?
            }
        })
    }

    fn open(&mut self, source: &Source) -> Result<(), Box<dyn Error>> {
        let name = match source {
            Source::Named(path) => path.display().to_string(),
            Source::Preset(name) => name.to_string(),
            Source::Clipboard(_) | Source::Selection(_) => "-".into(),
        };
        let request = WorldRequest { pattern: Some((Arc::new(self.read(source)?), name)), ..WorldRequest::default() };
        let (world, notices) = request.resolve(self.universe.backend())?;
        self.offer(Change::Start(world))?;
        notices.into_iter().map(Event::Notice).for_each(self.tell);
        Ok(())
    }

    fn save(&mut self, path: &Path, part: Option<Rect>) -> Result<(), UniverseError> {
        let notices = self.universe.save_file(path, part)?;
        part.is_none().then_some(Event::Saved).into_iter().for_each(self.tell);
        notices.into_iter().chain([format!("Saved {}", path.display())]).map(Event::Notice).for_each(self.tell);
        Ok(())
    }

    /// Returns whether it fitted the clipboard.
    fn copy(&mut self, rect: Rect) -> Result<bool, UniverseError> {
        let text = self.universe.clipboard_text(rect)?;
        let has_fitted = text.is_some();
        (self.tell)(text.map_or(Event::TooLongToCopy, Event::Copied));
        Ok(has_fitted)
    }
}
