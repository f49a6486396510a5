//! The window's title, and what the viewer remembers from one run to the next.

use std::path::{Path, PathBuf};

use crate::config;
use crate::render::Palette;
use crate::viewer::runner::WorldStatus;
use crate::wording::grouped;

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

/// It saves the settings when it is dropped.
pub struct WindowState {
    pub settings: Settings,
    path: Option<PathBuf>,
    title: String,
}

impl WindowState {
    pub fn load(path: Option<PathBuf>) -> Self {
        Self { settings: path.as_deref().map(Settings::load).unwrap_or_default(), path, title: String::new() }
    }

    pub fn palette(&self) -> &'static Palette {
        Palette::named(&self.settings.palette).unwrap_or(&Palette::ALL[0])
    }

    /// Call it at the end of each frame.
    pub fn update(&mut self, context: &egui::Context, status: Option<&WorldStatus>, palette: &Palette) {
        palette.name.clone_into(&mut self.settings.palette);
        if let Some(status) = status {
            let title = format!(
                "ashfield - generation {} - population {}",
                grouped(status.generation),
                grouped(status.population.count)
            );
            if title != self.title {
                context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
                self.title = title;
            }
        }
        let size = context.content_rect().size() * context.zoom_factor();
        let is_ordinary =
            context.input(|input| ![input.viewport().fullscreen, input.viewport().maximized].contains(&Some(true)));
        if is_ordinary && size.min_elem() > 0.0 {
            self.settings.window = size.into();
        }
    }
}

impl Drop for WindowState {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.path.as_deref().map(|path| config::save(path, &self.settings)) {
            log::warn!("the viewer's settings were not saved: {error}");
        }
    }
}
