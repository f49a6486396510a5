//! What the panel's fields hold until it is applied.

use super::widgets;
use crate::engine::Backend;
use crate::life::{Density, Edges, Rule, RuleLine, Soup, Topology};
use crate::pattern::{PRESETS, Pattern};
use crate::viewer::runner::WorldStatus;
use crate::world::WorldSpec;

pub struct Fields {
    pub big_step: u64,
    pub generation: String,
    pub density_percent: f64,
    pub seed: String,
    pub size: String,
    pub edges: Edges,
    pub rule: String,
    /// The topology and the rule that the fields were last filled from.
    pub shown: Option<(Topology, Rule)>,
    pub engine: String,
    pub thumbnails: Vec<Vec<(u32, u32)>>,
}

impl Fields {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Self {
        Self {
            big_step: 100,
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

    pub fn show_world(&mut self, world: &WorldSpec) {
        if let Some(soup) = world.soup().filter(|&soup| soup != Soup::EMPTY) {
            (self.seed, self.density_percent) = (soup.seed.to_string(), 100.0 * soup.density.share());
        } else if let Some(soup) = world.catagolue_soup() {
            self.seed = soup.to_string();
        }
    }

    /// What the user has typed stays until the world's topology or rule really changes.
    pub fn show_status(&mut self, status: &WorldStatus) {
        if self.shown.replace((status.topology, status.rule.clone())) != self.shown {
            if let Some(size) = status.topology.nominal_size() {
                self.size = size.to_string();
            }
            self.edges = status.topology.edges();
            let topology = if self.edges.is_plain() { Topology::Plane } else { status.topology };
            self.rule = RuleLine { topology, ..status.rule.clone().into() }.to_string();
        }
    }
}
