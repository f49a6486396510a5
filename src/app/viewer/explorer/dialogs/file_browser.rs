//! The dialog that chooses a file or a folder. The viewer draws its own, since not every desktop has a file dialog.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use egui::text::{CCursor, CCursorRange};
use egui::{Rect, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

use super::listing::{self, Entry, Place};
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{ListRow, SHORT_ROW_HEIGHT};
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnails};
use crate::app::viewer::explorer::widgets::{self, button_row};
use crate::app::viewer::runner::PatternSource;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, CORNER, GAP, TIGHT};
use crate::census::names;
use crate::life::Rect as Cells;
use crate::pattern::{Encoding, Preset, has_pattern_ending, is_apgcode};
use crate::world::editing::MAX_CLIPBOARD_BYTES;
use crate::world::{Start, WorldSpec};

const PLACES_WIDTH: f32 = 156.0;
const MAX_OFFERED_NAME_CHARS: usize = 60;

/// The ending of each format that can be saved, and its name in the list. The first is the default.
const FORMATS: [(&str, &str); 7] = [
    ("rle", "RLE, for Golly and forums"),
    ("mc", "Macrocell, for giant patterns"),
    ("cells", "Plain text"),
    ("ash", "Snapshot, for large soups"),
    ("png", "Picture, a pixel a cell"),
    ("npy", "NumPy array"),
    ("pbm", "Netpbm bitmap"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    ChooseLibrary,
    Save,
    SavePart(Cells),
    /// Saves a selection that the user tried to copy, but that is too large for the clipboard.
    SaveLongPart(Cells),
    SaveObject,
}

impl Purpose {
    fn saves(self) -> bool {
        !matches!(self, Self::Open | Self::ChooseLibrary)
    }

    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a pattern",
            Self::ChooseLibrary => "Choose the library's folder",
            Self::Save => "Save the world",
            Self::SavePart(_) | Self::SaveLongPart(_) => "Save the selection",
            Self::SaveObject => "Save the object",
        }
    }
}

/// How the user confirmed what is typed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Confirmation {
    MainButton,
    EnterKey,
}

/// What confirming the dialog would do to the file with the typed name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    ReplacesFile,
    ReplacesNothing,
}

pub struct FileBrowser {
    purpose: Purpose,
    folder: PathBuf,
    /// The entries of the folder, or a message that says why it cannot be read.
    entries: Result<Vec<Entry>, String>,
    places: Vec<Place>,
    shows_all_files: bool,
    typed: String,
    /// Whether the field is to get the keyboard, with its text selected.
    wants_keys: bool,
    /// A message that says why the typed name cannot be used.
    fault: Option<String>,
    /// The open world. The file that it was read from may hold more than was read, which saving over it would lose.
    world: Box<WorldSpec>,
}

impl FileBrowser {
    pub fn new(purpose: Purpose, folder: PathBuf, title: &str, world: &WorldSpec) -> Self {
        let typed = if purpose.saves() { offered_name(title) } else { String::new() };
        let entries = read(&folder);
        let places = listing::places();
        Self {
            purpose,
            folder,
            entries,
            places,
            shows_all_files: false,
            typed,
            wants_keys: true,
            fault: None,
            world: Box::new(world.clone()),
        }
    }

    pub fn into_folder(self) -> PathBuf {
        self.folder
    }

    /// Shows the browser in the whole of `ui`, and closes `ui` once something is chosen.
    pub fn show(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let bottom = ui.max_rect().bottom();
        ui.horizontal(|ui| {
            widgets::title(ui, self.purpose.title());
            let fault = egui::RichText::new(self.fault.as_deref().unwrap_or_default()).color(theme::colours(ui).error);
            button_row(ui, |ui| {
                ui.add(egui::Label::new(fault).truncate());
            });
        });
        if matches!(self.purpose, Purpose::SaveLongPart(_)) {
            let limit = ByteSize(MAX_CLIPBOARD_BYTES as u64);
            ui.label(format!("It is too large for the clipboard, which takes {limit}, but a file can hold it."));
        }
        if let Some(loss) = self.loss_on_saving() {
            let warning = format!("This is the file that is open. Replacing it loses what was not read: {loss}.");
            ui.label(egui::RichText::new(warning).color(theme::colours(ui).error));
        }
        self.show_path(ui);
        let height = bottom - ui.cursor().top() - 2.0 * (CONTROL_HEIGHT + GAP);
        let (_, lists) = ui.allocate_space(vec2(ui.available_width(), height.max(SHORT_ROW_HEIGHT)));
        let (places, entries) = lists.split_left_right_at_x(lists.left() + PLACES_WIDTH);
        self.show_places(&mut child(ui, "places", places.with_max_x(places.right() - GAP)));
        ui.painter().rect_filled(entries, CORNER, theme::colours(ui).sunken);
        let clicked = self.show_entries(&mut child(ui, "entries", entries.shrink(TIGHT)), thumbnails);

        let is_entered = self.show_field(ui);
        let effect = if self.file_to_replace().is_some() { Effect::ReplacesFile } else { Effect::ReplacesNothing };
        let is_pressed = self.show_buttons(ui, effect);
        let command = if let Some(path) = clicked {
            Some(Command::Open(PatternSource::Named(path)))
        } else if is_pressed {
            self.decide(Confirmation::MainButton, effect)
        } else if is_entered {
            self.decide(Confirmation::EnterKey, effect)
        } else {
            None
        };
        if let Some(command) = command {
            actions.give(command);
            ui.close();
        }
    }

    /// Returns the existing file that saving under the typed name would replace, if there is one.
    fn file_to_replace(&self) -> Option<PathBuf> {
        if !self.purpose.saves() {
            return None;
        }
        self.path_to_save().filter(|path| path.is_file())
    }

    /// Returns what saving would lose, if the typed name is that of the file that the open pattern was read from.
    fn loss_on_saving(&self) -> Option<&str> {
        let Start::Pattern { source, .. } = &self.world.start else { return None };
        let path = self.file_to_replace()?;
        let loss = self.world.loss_on_replacing(Encoding::of_path(&path).ok()?)?;
        let is_source = Path::new(source).is_file() && same_file::is_same_file(source, path).unwrap_or(false);
        if is_source { Some(loss) } else { None }
    }

    fn go_to(&mut self, folder: PathBuf) {
        self.entries = read(&folder);
        self.folder = folder;
        self.fault = None;
        if !self.purpose.saves() {
            self.typed.clear();
        }
    }

    fn show_path(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let parent = self.folder.parent().map(Path::to_owned);
            let up = ui.add_enabled_ui(parent.is_some(), |ui| {
                widgets::icon_button(ui, Icon::ArrowUp, "Up one folder", None, CONTROL_HEIGHT)
            });
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
            if let Some(parent) = parent
                && up.inner.on_hover_text("Up one folder").clicked()
            {
                self.go_to(parent);
            }
        });
    }

    fn show_places(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        widgets::scrolled(ui, "places", |ui| {
            widgets::long_list(ui, self.places.len(), SHORT_ROW_HEIGHT, |ui, index| {
                let Place { icon, name, path } = &self.places[index];
                let row = ListRow { picture: Picture::Icon(*icon), title: name, detail: "", figure: "", is_new: false };
                if row.show(ui, SHORT_ROW_HEIGHT).clicked() {
                    chosen = Some(path.clone());
                }
            });
        });
        if let Some(folder) = chosen {
            self.go_to(folder);
        }
    }

    /// Shows the folder's entries, and handles a click on one. Returns the file to open at once, if one was clicked
    /// twice.
    fn show_entries(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> Option<PathBuf> {
        let is_listed = |entry: &&Entry| entry.is_folder() || self.shows_all_files || has_pattern_ending(&entry.path);
        let listed: Vec<&Entry> = self.entries.iter().flatten().filter(is_listed).collect();
        if listed.is_empty() {
            let text = match &self.entries {
                Ok(_) => "There are no pattern files here.",
                Err(cause) => cause,
            };
            ui.centered_and_justified(|ui| ui.weak(text));
            return None;
        }
        let mut clicked = None;
        widgets::scrolled(ui, &self.folder.to_string_lossy(), |ui| {
            widgets::long_list(ui, listed.len(), SHORT_ROW_HEIGHT, |ui, index| {
                let entry = listed[index];
                if !entry.is_folder() && entry.name == self.typed {
                    ui.painter().rect_filled(ui.max_rect(), CORNER, ui.visuals().selection.bg_fill);
                }
                let picture =
                    if entry.is_folder() { Picture::Icon(Icon::Folder) } else { thumbnails.of_file(&entry.path) };
                let figure = entry.bytes.map(|bytes| ByteSize(bytes).to_string()).unwrap_or_default();
                let row = ListRow { picture, title: &entry.name, detail: "", figure: &figure, is_new: false };
                if row.show(ui, SHORT_ROW_HEIGHT).clicked() {
                    clicked = Some(entry.clone());
                }
            });
        });
        let entry = clicked?;
        if entry.is_folder() {
            self.go_to(entry.path);
        } else if self.purpose == Purpose::Open && entry.name == self.typed {
            // The first click put the name in the field, so this is the second click of a double click, however slow.
            return Some(entry.path);
        } else if self.purpose != Purpose::ChooseLibrary {
            self.typed = entry.name;
            self.fault = None;
        }
        None
    }

    /// Shows the field for the name, and returns whether Enter was pressed in it.
    fn show_field(&mut self, ui: &mut Ui) -> bool {
        let hint = match self.purpose {
            Purpose::Open => "A name or a path; also a preset, an apgcode or one of Catagolue's soups",
            _ => "A name or a path",
        };
        let name = if self.purpose == Purpose::ChooseLibrary { "Folder" } else { "File" };
        let field = ui.horizontal(|ui| {
            ui.weak(name);
            widgets::text_field(ui, name, &mut self.typed, hint)
        });
        let field = field.inner;
        if field.changed() {
            self.fault = None;
        }
        if ui.memory(|memory| memory.has_focus(field.id)) {
            self.wants_keys = false;
        }
        if self.wants_keys {
            field.request_focus();
            let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let whole = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            state.cursor.set_char_range(Some(whole));
            state.store(ui.ctx(), field.id);
        }
        widgets::is_entered(&field)
    }

    /// Shows the last row of the dialog, and returns whether its main button was pressed.
    fn show_buttons(&mut self, ui: &mut Ui, effect: Effect) -> bool {
        let verb = match (self.purpose, effect) {
            (Purpose::Open, _) => "Open",
            (Purpose::ChooseLibrary, _) => "Use this folder",
            (_, Effect::ReplacesFile) => "Replace it",
            (_, Effect::ReplacesNothing) => "Save",
        };
        let can_choose = self.purpose == Purpose::ChooseLibrary || self.typed_path().is_some();
        let mut is_pressed = false;
        button_row(ui, |ui| {
            is_pressed = ui.add_enabled(can_choose, widgets::main_button(ui, verb).min_size(vec2(64.0, 0.0))).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if self.purpose.saves() {
                    self.show_formats(ui);
                } else {
                    ui.checkbox(&mut self.shows_all_files, "Show all files");
                }
            });
        });
        is_pressed
    }

    fn show_formats(&mut self, ui: &mut Ui) {
        let typed = self.typed.to_lowercase();
        let has_ending = |ending: &str| typed.trim().trim_end_matches(".gz").ends_with(&format!(".{ending}"));
        let (present_ending, present_name) =
            FORMATS.into_iter().find(|(ending, _)| has_ending(ending)).unwrap_or(FORMATS[0]);
        ui.weak("Format");
        let list = egui::ComboBox::from_id_salt("format")
            .selected_text(present_name)
            .width(220.0)
            .height(widgets::MAX_LIST_HEIGHT)
            .show_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (ending, name) in FORMATS {
                    if ui.selectable_label(ending == present_ending, name).clicked() {
                        let plain = Path::new(self.typed.trim().trim_end_matches(".gz"));
                        self.typed = plain.with_extension(ending).to_string_lossy().into();
                    }
                }
            });
        list.response
            .accessible_name("Format")
            .on_hover_text("The name's ending chooses it. Add .gz to compress a text file.");
    }

    /// Returns the typed path, taken from the folder that is shown or, after a `~`, from the home folder. Returns
    /// `None` if nothing is typed.
    fn typed_path(&self) -> Option<PathBuf> {
        let typed = self.typed.trim();
        if typed.is_empty() {
            return None;
        }
        if let Ok(rest) = Path::new(typed).strip_prefix("~")
            && let Some(home) = dirs::home_dir()
        {
            return Some(home.join(rest));
        }
        Some(self.folder.join(typed))
    }

    /// Returns the typed path, with `.rle` added if it has no ending.
    fn path_to_save(&self) -> Option<PathBuf> {
        self.typed_path().map(|path| if path.extension().is_none() { path.with_extension("rle") } else { path })
    }

    /// Acts on what is typed: returns a command, goes to the typed folder, or records a fault. The dialog stays open
    /// unless this returns a command.
    fn decide(&mut self, confirmation: Confirmation, effect: Effect) -> Option<Command> {
        self.wants_keys = true;
        let chooses_library = self.purpose == Purpose::ChooseLibrary;
        let Some(path) = self.typed_path() else {
            return if chooses_library { Some(Command::SetLibraryFolder(self.folder.clone())) } else { None };
        };
        if path.is_dir() {
            // A final `..` is resolved, so that "Up one folder" then leads to the real parent.
            self.go_to(if path.ends_with("..") { path.canonicalize().unwrap_or(path) } else { path });
            self.typed.clear();
            if chooses_library && confirmation == Confirmation::MainButton {
                return Some(Command::SetLibraryFolder(self.folder.clone()));
            }
            return None;
        }
        let decided = if chooses_library {
            Err("There is no such folder.".into())
        } else if self.purpose == Purpose::Open {
            source_to_open(self.typed.trim(), path).map(Command::Open)
        } else if effect == Effect::ReplacesFile && confirmation == Confirmation::EnterKey {
            // Enter alone never replaces a file.
            Err("There is a file of that name already.".into())
        } else {
            check_savable(self.path_to_save()?).map(|path| self.save_command(path))
        };
        match decided {
            Ok(command) => Some(command),
            Err(fault) => {
                self.fault = Some(fault);
                None
            }
        }
    }

    fn save_command(&self, path: PathBuf) -> Command {
        match self.purpose {
            Purpose::SavePart(rect) | Purpose::SaveLongPart(rect) => Command::Save(path, Some(rect)),
            Purpose::SaveObject => Command::SaveObject(path),
            _ => Command::Save(path, None),
        }
    }
}

fn read(folder: &Path) -> Result<Vec<Entry>, String> {
    listing::read(folder).map_err(|error| format!("This folder cannot be read: {error}"))
}

fn child(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect))
}

/// Decides whether the typed text is a file, a preset, an object or one of Catagolue's soups, in that order. `path` is
/// the same text read as a path.
fn source_to_open(typed: &str, path: PathBuf) -> Result<PatternSource, String> {
    if path.exists() {
        return Ok(PatternSource::Named(path));
    }
    if let Some(preset) = Preset::named(typed) {
        return Ok(PatternSource::Preset(preset.name));
    }
    if is_apgcode(typed) || names::find(typed).is_some() {
        return Ok(PatternSource::Named(typed.into()));
    }
    // A soup such as `C1/k_abc` looks like a path, so it counts as a soup only if there is no such folder.
    if let Ok(soup) = typed.parse()
        && !path.parent().is_some_and(Path::is_dir)
    {
        return Ok(PatternSource::CatagolueSoup(soup));
    }
    Err("There is no such file, and no preset or object of that name.".into())
}

fn check_savable(path: PathBuf) -> Result<PathBuf, String> {
    if Encoding::of_path(&path).is_err() {
        return Err(format!("End it with .{}.", FORMATS.map(|(ending, _)| ending).join(", .")));
    }
    if path.parent().is_some_and(Path::is_dir) { Ok(path) } else { Err("There is no such folder.".into()) }
}

/// Makes a file name from a title, which may hold any characters.
fn offered_name(title: &str) -> String {
    let title: String = title.to_lowercase().chars().take(MAX_OFFERED_NAME_CHARS).collect();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    format!("{}.rle", if words.is_empty() { "world".into() } else { words.join("-") })
}
