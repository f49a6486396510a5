//! A measurement that failed. It is reported beside the others, which go on.

use super::as_text;
use crate::api::{Device, Engine};
use crate::app::usage::with_advice;
use crate::life::Size;

/// The kinds of measurement. Each is serialised as the name of its list in the JSON.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MeasurementKind {
    #[serde(rename = "results")]
    Stepping,
    Frames,
    Search,
}

#[derive(serde::Serialize)]
pub struct Failure {
    #[serde(rename = "section")]
    pub kind: MeasurementKind,
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    width: Option<u32>,
    height: Option<u32>,
    pub error: String,
}

impl Failure {
    pub fn new(kind: MeasurementKind, device: &Device, size: Option<Size>, error: &anyhow::Error) -> Self {
        Self {
            kind,
            engine: device.engine(),
            width: size.map(Size::width),
            height: size.map(Size::height),
            error: with_advice(error.as_ref()),
        }
    }

    /// Returns the size of the grid, or `None` for the search, which has no grid.
    pub fn size(&self) -> Option<Size> {
        Some(Size::of(self.width?, self.height?))
    }
}
