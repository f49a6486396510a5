//! The window's title and scale, and what the viewer remembers from one run to the next.

use std::path::{Path, PathBuf};

use crate::app::viewer::runner::WorldStatus;
use crate::pattern::installed_golly;
use crate::render::Palette;
use crate::support::config;
use crate::support::wording::grouped;

const MAX_RECENT_FILES: usize = 12;

/// The controls are laid out for at least this many points. In a smaller window they are scaled down.
const SMALLEST_LAYOUT: egui::Vec2 = egui::vec2(780.0, 520.0);
const SCALES: std::ops::RangeInclusive<f32> = 0.5..=3.0;
const SCALE_STEP: f32 = 0.125;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub palette: String,
    #[serde(rename = "shows_panel")]
    pub shows_controls: bool,
    pub shows_side_panel: bool,
    /// The size of the controls, on top of the display's own scale factor.
    pub scale: f32,
    pub library_folder: Option<PathBuf>,
    /// The latest first.
    pub recent_files: Vec<PathBuf>,
    /// In points.
    pub window: [f32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            palette: String::new(),
            shows_controls: true,
            shows_side_panel: true,
            scale: 1.0,
            library_folder: None,
            recent_files: Vec::new(),
            window: [1280.0, 800.0],
        }
    }
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        config::path("viewer.json")
    }

    pub fn load(path: &Path) -> Self {
        let settings: Self = config::load(path);
        let scale = settings.scale.clamp(*SCALES.start(), *SCALES.end());
        Self { window: settings.window.map(|side| side.clamp(320.0, 8192.0)), scale, ..settings }
    }

    /// The one that was chosen, or else an installed Golly's.
    pub fn library_folder(&self) -> Option<PathBuf> {
        self.library_folder
            .clone()
            .or_else(|| installed_golly().map(|golly| golly.join("Patterns")).find(|path| path.is_dir()))
    }

    /// JSON cannot hold a path that is not Unicode, and with one no setting could be saved.
    pub fn set_library_folder(&mut self, folder: PathBuf) -> Result<(), &'static str> {
        folder.to_str().ok_or("That folder's path is not valid Unicode; rename it, or choose another.")?;
        self.library_folder = Some(folder);
        Ok(())
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent_files.retain(|known| *known != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT_FILES);
    }

    /// With 0 steps, it goes back to the normal size.
    pub fn change_scale(&mut self, steps: i32, context: &egui::Context) -> Result<(), &'static str> {
        if steps > 0 && context.zoom_factor() >= fitting_scale(context) {
            return Err("Larger controls would not fit this window.");
        }
        let changed = context.zoom_factor() + steps as f32 * SCALE_STEP;
        self.scale = if steps == 0 { 1.0 } else { changed.clamp(*SCALES.start(), *SCALES.end()) };
        Ok(())
    }
}

/// The largest at which the controls fit the window, while their text is still a few pixels high.
fn fitting_scale(context: &egui::Context) -> f32 {
    let size = context.content_rect().size() * context.zoom_factor();
    // Whole steps keep the fonts from being drawn anew in each frame of a resize.
    let fitting = ((size / SMALLEST_LAYOUT).min_elem() * 16.0).floor() / 16.0;
    fitting.max(SCALES.start() / context.native_pixels_per_point().unwrap_or(1.0))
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
        context.set_zoom_factor(self.settings.scale.min(fitting_scale(context)));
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
