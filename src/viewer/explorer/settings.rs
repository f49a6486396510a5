//! What the viewer remembers from one run to the next.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::pattern::OutputFile;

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
        Some(dirs::config_dir()?.join("ashfield").join("viewer.json"))
    }

    /// A missing or damaged file means the defaults.
    pub fn load(path: &Path) -> Self {
        let settings: Self =
            std::fs::read(path).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
        Self { window: settings.window.map(|side| side.clamp(320.0, 8192.0)), ..settings }
    }

    pub fn save(&self, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = OutputFile::create(path)?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        Ok(file.finish()?)
    }
}
