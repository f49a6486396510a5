//! A measurement that failed. It is reported beside the others, which go on.

use crate::app::usage::with_advice;
use crate::engine::Backend;
use crate::life::Size;

/// The kinds of measurement, by the names of their lists in the JSON.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Results,
    Frames,
    Search,
}

#[derive(serde::Serialize)]
pub struct Failure {
    pub section: Section,
    pub engine: String,
    /// The search has no grid, and so no size.
    width: Option<u32>,
    height: Option<u32>,
    pub error: String,
}

impl Failure {
    pub fn new(section: Section, backend: &Backend, size: Option<Size>, error: &anyhow::Error) -> Self {
        Self {
            section,
            engine: backend.engine().to_string(),
            width: size.map(Size::width),
            height: size.map(Size::height),
            error: with_advice(error.as_ref()),
        }
    }

    /// Its row in a table whose first columns are the engine and any size, and whose last column holds text.
    pub fn cells<const COLUMNS: usize>(&self) -> [String; COLUMNS] {
        let mut cells = vec![self.engine.clone()];
        if let (Some(width), Some(height)) = (self.width, self.height) {
            cells.push(Size::of(width, height).to_string());
        }
        cells.push("failed".into());
        cells.resize(COLUMNS - 1, "-".into());
        cells.push(self.error.clone());
        cells.try_into().expect("it has that length")
    }
}
