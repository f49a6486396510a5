//! What the viewer remembers from one run to the next.

use std::path::{Path, PathBuf};

use crate::pattern::config;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub palette: String,
    pub shows_panel: bool,
    /// In points.
    pub window: [f32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self { palette: String::new(), shows_panel: true, window: [1280.0, 800.0] }
    }
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        config::path("viewer.json")
    }

    pub fn load(path: &Path) -> Self {
        let settings: Self = config::load(path);
        Self { window: settings.window.map(|side| side.clamp(320.0, 8192.0)), ..settings }
    }
}
