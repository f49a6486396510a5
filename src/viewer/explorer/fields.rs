//! What the panel's fields hold until it is applied.

use super::widgets;
use crate::engine::Backend;
use crate::life::{Density, Edges, Rule, Size, Soup};
use crate::pattern::{PRESETS, Pattern};
use crate::universe::World;
use crate::viewer::runner::Status;

pub struct Fields {
    pub big_step: u64,
    pub draw_brush: u32,
    pub scatter_brush: u32,
    pub generation: String,
    pub density_percent: f64,
    pub seed: String,
    pub size: String,
    pub edges: Edges,
    pub rule: String,
    /// The board and the rule that the fields were last filled from.
    pub shown: Option<(Option<Size>, Edges, Rule)>,
    pub engine: String,
    pub thumbnails: Vec<Vec<(u32, u32)>>,
}

impl Fields {
    pub fn new(world: &World, backend: &Backend) -> Self {
        Self {
            big_step: 100,
            draw_brush: 1,
            scatter_brush: 12,
            generation: String::new(),
            density_percent: 50.0,
            seed: String::new(),
            size: "256x256".into(),
            edges: world.edges,
            rule: String::new(),
            shown: None,
            engine: format!("{} on {}", backend.kind(), backend.hardware_name()),
            thumbnails: PRESETS.iter().map(|preset| widgets::cells_of(&Pattern::from_preset(preset))).collect(),
        }
    }

    pub fn density(&self) -> Density {
        format!("{:.4}%", self.density_percent).parse().unwrap_or(Density::HALF)
    }

    pub fn show_world(&mut self, world: &World) {
        if let Some(soup) = world.soup().filter(|&soup| soup != Soup::EMPTY) {
            (self.seed, self.density_percent) = (soup.seed.to_string(), 100.0 * soup.density.share());
        }
    }

    /// What the user has typed stays until the world's board or rule really changes.
    pub fn show_status(&mut self, status: &Status) {
        let size = Some(status.size).filter(|_| status.edges != Edges::Open);
        if self.shown.replace((size, status.edges, status.rule.clone())) != self.shown {
            size.into_iter().for_each(|size| self.size = size.to_string());
            (self.edges, self.rule) = (status.edges, status.rule.to_string());
        }
    }
}
