//! The window's title and scale, and what the viewer remembers from one run to the next.

use std::path::{Path, PathBuf};

use crate::app::viewer::runner::WorldStatus;
use crate::pattern::installed_golly;
use crate::render::{CellShape, Palette, Style};
use crate::support::config;
use crate::support::wording::grouped;

const MAX_RECENT_FILES: usize = 12;

/// The controls are laid out for at least this many points. In a smaller window they are scaled down.
const MIN_LAYOUT: egui::Vec2 = egui::vec2(780.0, 520.0);

const MIN_SCALE: f32 = 0.5;
const MAX_SCALE: f32 = 3.0;
const SCALE_STEP: f32 = 0.125;

/// The scale that fits a small window is rounded down to a multiple of this, so that the fonts are not drawn anew in
/// each frame of a resize.
const FITTING_STEP: f32 = 1.0 / 16.0;

/// The limits on a side of the window, in points, when its size is read from the settings.
const MIN_WINDOW_SIDE: f32 = 320.0;
const MAX_WINDOW_SIDE: f32 = 8192.0;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub palette: String,
    pub has_soft_cells: bool,
    #[serde(rename = "shows_panel")]
    pub shows_controls: bool,
    pub shows_side_panel: bool,
    /// The size of the controls, on top of the display's own scale factor.
    pub scale: f32,
    pub library_folder: Option<PathBuf>,
    /// The files that were opened or saved, with the latest first.
    pub recent_files: Vec<PathBuf>,
    /// The width and the height of the window, in points.
    pub window: [f32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            palette: String::new(),
            has_soft_cells: false,
            shows_controls: true,
            shows_side_panel: true,
            scale: 1.0,
            library_folder: None,
            recent_files: Vec::new(),
            // This leaves a screen of 1280x800 space for the title bar and for a task bar.
            window: [1200.0, 700.0],
        }
    }
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        config::path("viewer.json")
    }

    pub fn load(path: &Path) -> Self {
        let mut settings: Self = config::load(path);
        settings.scale = settings.scale.clamp(MIN_SCALE, MAX_SCALE);
        settings.window = settings.window.map(|side| side.clamp(MIN_WINDOW_SIDE, MAX_WINDOW_SIDE));
        settings
    }

    /// Returns the folder that the user chose, or else the Patterns folder of an installed Golly.
    pub fn library_folder(&self) -> Option<PathBuf> {
        self.library_folder
            .clone()
            .or_else(|| installed_golly().map(|golly| golly.join("Patterns")).find(|path| path.is_dir()))
    }

    /// Sets the library's folder. A path that is not Unicode is refused, because JSON cannot hold it, and it would stop
    /// all the settings from being saved.
    pub fn set_library_folder(&mut self, folder: PathBuf) -> Result<(), &'static str> {
        if folder.to_str().is_none() {
            return Err("That folder's path is not valid Unicode; rename it, or choose another.");
        }
        self.library_folder = Some(folder);
        Ok(())
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        // JSON cannot hold a path that is not Unicode.
        if path.to_str().is_none() {
            return;
        }
        self.recent_files.retain(|known| *known != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT_FILES);
    }

    /// Makes the controls larger or smaller by a number of steps. 0 steps restores their normal size.
    pub fn change_scale(&mut self, steps: i32, context: &egui::Context) -> Result<(), &'static str> {
        if steps > 0 && context.zoom_factor() >= fitting_scale(context) {
            return Err("Larger controls would not fit this window.");
        }
        let changed = context.zoom_factor() + steps as f32 * SCALE_STEP;
        self.scale = if steps == 0 { 1.0 } else { changed.clamp(MIN_SCALE, MAX_SCALE) };
        Ok(())
    }
}

/// Returns the largest scale at which the controls fit the window, but never one so small that their text is less than
/// a few pixels high.
fn fitting_scale(context: &egui::Context) -> f32 {
    let size = context.content_rect().size() * context.zoom_factor();
    let fitting = ((size / MIN_LAYOUT).min_elem() / FITTING_STEP).floor() * FITTING_STEP;
    fitting.max(MIN_SCALE / context.native_pixels_per_point().unwrap_or(1.0))
}

/// Gives the controls the light or the dark theme, whichever matches the palette.
pub fn set_theme(context: &egui::Context, palette: &Palette) {
    context.set_theme(if palette.is_light() { egui::Theme::Light } else { egui::Theme::Dark });
}

/// The window's settings and its title. The settings are saved when this is dropped.
pub struct WindowState {
    pub settings: Settings,
    path: Option<PathBuf>,
    title: String,
}

impl WindowState {
    pub fn load(path: Option<PathBuf>) -> Self {
        Self { settings: path.as_deref().map(Settings::load).unwrap_or_default(), path, title: String::new() }
    }

    pub fn palette(&self) -> Palette {
        self.settings.palette.parse().unwrap_or_default()
    }

    pub fn cell_shape(&self) -> CellShape {
        if self.settings.has_soft_cells { CellShape::Soft } else { CellShape::Square }
    }

    /// Updates the window's title and scale, and records the look and the window's size in the settings. It must be
    /// called at the end of each frame.
    pub fn update(&mut self, context: &egui::Context, status: Option<&WorldStatus>, style: Style) {
        self.settings.palette = style.palette.to_string();
        self.settings.has_soft_cells = style.cells == CellShape::Soft;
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
        let is_fullscreen = context.input(|input| input.viewport().fullscreen) == Some(true);
        let is_maximised = context.input(|input| input.viewport().maximized) == Some(true);
        if !is_fullscreen && !is_maximised && size.min_elem() > 0.0 {
            self.settings.window = size.into();
        }
    }
}

impl Drop for WindowState {
    fn drop(&mut self) {
        let Some(path) = &self.path else { return };
        if let Err(error) = config::save(path, &self.settings) {
            log::warn!("the viewer's settings were not saved: {error}");
        }
    }
}
