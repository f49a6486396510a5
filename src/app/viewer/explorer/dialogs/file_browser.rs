//! Chooses a file or a folder. It is drawn here, since not every desktop has a file dialog to call on.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use egui::text::{CCursor, CCursorRange};
use egui::{Rect, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

use super::button_row;
use super::listing::{self, Entry, Place};
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{Row, SHORT_ROW_HEIGHT};
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnails};
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::runner::PatternSource;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, CORNER, GAP, TIGHT};
use crate::life::Rect as Cells;
use crate::pattern::{Encoding, Preset, has_pattern_ending, is_apgcode};
use crate::world::editing::LONGEST_CLIPBOARD_TEXT;
use crate::world::{Start, WorldSpec};

const PLACES_WIDTH: f32 = 156.0;
const LONGEST_OFFERED_NAME: usize = 60;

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
    /// Instead of copying it.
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

pub struct FileBrowser {
    purpose: Purpose,
    folder: PathBuf,
    /// Or why the folder cannot be read.
    entries: Result<Vec<Entry>, String>,
    places: Vec<Place>,
    shows_all_files: bool,
    typed: String,
    /// The field is to get the keyboard, with its text selected.
    wants_keys: bool,
    /// Why what was typed cannot be used.
    fault: Option<String>,
    /// The open world. Its pattern's file may hold more than it does.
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

    /// It takes all of the `ui`, and closes that once something is chosen.
    pub fn show(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let bottom = ui.max_rect().bottom();
        ui.horizontal(|ui| {
            widgets::title(ui, self.purpose.title());
            let fault = egui::RichText::new(self.fault.as_deref().unwrap_or_default()).color(theme::colours(ui).error);
            button_row(ui, |ui| drop(ui.add(egui::Label::new(fault).truncate())));
        });
        if matches!(self.purpose, Purpose::SaveLongPart(_)) {
            let limit = ByteSize(LONGEST_CLIPBOARD_TEXT as u64);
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
        // Enter alone never replaces a file.
        let replaces = self.purpose.saves() && self.path_to_save().is_some_and(|path| path.is_file());
        let is_pressed = self.show_buttons(ui, replaces);
        let command = match clicked {
            Some(path) => Some(Command::Open(PatternSource::Named(path))),
            None if is_pressed || is_entered => self.decide(is_pressed, replaces),
            None => None,
        };
        if let Some(command) = command {
            actions.give(command);
            ui.close();
        }
    }

    /// What would be lost because the typed name is that of the open pattern's file.
    fn loss_on_saving(&self) -> Option<&str> {
        let Start::Pattern { source, .. } = &self.world.start else { return None };
        let path = self.path_to_save().filter(|path| self.purpose.saves() && path.is_file())?;
        let loss = self.world.loss_on_replacing(Encoding::of_path(&path).ok()?)?;
        let is_source = Path::new(source).is_file() && same_file::is_same_file(source, path).unwrap_or(false);
        is_source.then_some(loss)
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
            if let Some(parent) = parent.filter(|_| up.inner.on_hover_text("Up one folder").clicked()) {
                self.go_to(parent);
            }
        });
    }

    fn show_places(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        widgets::scrolled(ui, "places", |ui| {
            widgets::long_list(ui, self.places.len(), SHORT_ROW_HEIGHT, |ui, index| {
                let Place { icon, name, path } = &self.places[index];
                if (Row { picture: Picture::Icon(*icon), title: name, detail: "", figure: "" })
                    .show(ui, SHORT_ROW_HEIGHT)
                    .clicked()
                {
                    chosen = Some(path.clone());
                }
            });
        });
        if let Some(folder) = chosen {
            self.go_to(folder);
        }
    }

    /// Returns a file to open at once.
    fn show_entries(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> Option<PathBuf> {
        let is_listed =
            |entry: &&Entry| entry.bytes.is_none() || self.shows_all_files || has_pattern_ending(&entry.path);
        let listed: Vec<&Entry> = self.entries.iter().flatten().filter(is_listed).collect();
        if listed.is_empty() {
            let text = self.entries.as_ref().err().map_or("There are no pattern files here.", String::as_str);
            ui.centered_and_justified(|ui| ui.weak(text));
            return None;
        }
        let mut clicked = None;
        widgets::scrolled(ui, &self.folder.to_string_lossy(), |ui| {
            widgets::long_list(ui, listed.len(), SHORT_ROW_HEIGHT, |ui, index| {
                let Entry { path, name, bytes } = listed[index];
                if bytes.is_some() && *name == self.typed {
                    ui.painter().rect_filled(ui.max_rect(), CORNER, ui.visuals().selection.bg_fill);
                }
                let picture = if bytes.is_some() { thumbnails.of_file(path) } else { Picture::Icon(Icon::Folder) };
                let figure = bytes.map(|bytes| ByteSize(bytes).to_string()).unwrap_or_default();
                if (Row { picture, title: name, detail: "", figure: &figure }).show(ui, SHORT_ROW_HEIGHT).clicked() {
                    clicked = Some((path.clone(), name.clone(), bytes.is_none()));
                }
            });
        });
        match clicked? {
            (folder, _, true) => self.go_to(folder),
            // This is the second click of a double one, however slow.
            (file, name, _) if self.purpose == Purpose::Open && name == self.typed => return Some(file),
            (_, name, _) if self.purpose != Purpose::ChooseLibrary => {
                self.typed = name;
                self.fault = None;
            }
            _ => {}
        }
        None
    }

    /// Returns whether Enter was pressed in it.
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
        self.fault.take_if(|_| field.changed());
        self.wants_keys &= !ui.memory(|memory| memory.has_focus(field.id));
        if self.wants_keys {
            field.request_focus();
            let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let whole = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            state.cursor.set_char_range(Some(whole));
            state.store(ui.ctx(), field.id);
        }
        widgets::is_entered(&field)
    }

    /// Returns whether the main one was pressed.
    fn show_buttons(&mut self, ui: &mut Ui, replaces: bool) -> bool {
        let verb = match self.purpose {
            Purpose::Open => "Open",
            Purpose::ChooseLibrary => "Use this folder",
            _ if replaces => "Replace it",
            _ => "Save",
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
                    self.show_formats(ui)
                } else {
                    drop(ui.checkbox(&mut self.shows_all_files, "Show all files"))
                }
            });
        });
        is_pressed
    }

    fn show_formats(&mut self, ui: &mut Ui) {
        let typed = self.typed.to_lowercase();
        let has_ending = |ending: &str| typed.trim().trim_end_matches(".gz").ends_with(&format!(".{ending}"));
        let present = FORMATS.into_iter().find(|(ending, _)| has_ending(ending)).unwrap_or(FORMATS[0]);
        ui.weak("Format");
        let list = egui::ComboBox::from_id_salt("format")
            .selected_text(present.1)
            .width(220.0)
            .height(widgets::LIST_HEIGHT)
            .show_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (ending, name) in FORMATS {
                    if ui.selectable_label(ending == present.0, name).clicked() {
                        let plain = Path::new(self.typed.trim().trim_end_matches(".gz"));
                        self.typed = plain.with_extension(ending).to_string_lossy().into();
                    }
                }
            });
        list.response
            .accessible_name("Format")
            .on_hover_text("The name's ending chooses it. Add .gz to compress a text file.");
    }

    fn typed_path(&self) -> Option<PathBuf> {
        let typed = Some(self.typed.trim()).filter(|typed| !typed.is_empty())?;
        let in_home = Path::new(typed).strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        Some(in_home.unwrap_or_else(|| self.folder.join(typed)))
    }

    fn path_to_save(&self) -> Option<PathBuf> {
        self.typed_path().map(|path| if path.extension().is_none() { path.with_extension("rle") } else { path })
    }

    /// Acts on what is typed. The dialog stays open unless this gives a command.
    fn decide(&mut self, is_pressed: bool, replaces: bool) -> Option<Command> {
        self.wants_keys = true;
        let Some(path) = self.typed_path() else {
            return (self.purpose == Purpose::ChooseLibrary).then(|| Command::SetLibraryFolder(self.folder.clone()));
        };
        if path.is_dir() {
            // This resolves `..`, so that the way up from there is right.
            self.go_to(if path.ends_with("..") { path.canonicalize().unwrap_or(path) } else { path });
            self.typed.clear();
            return (is_pressed && self.purpose == Purpose::ChooseLibrary)
                .then(|| Command::SetLibraryFolder(self.folder.clone()));
        }
        let decided = match self.purpose {
            Purpose::ChooseLibrary => Err("There is no such folder.".into()),
            Purpose::Open => source_to_open(self.typed.trim(), path).map(Command::Open),
            _ if replaces && !is_pressed => Err("There is a file of that name already.".into()),
            purpose => check_savable(self.path_to_save()?).map(|path| match purpose {
                Purpose::SavePart(rect) | Purpose::SaveLongPart(rect) => Command::Save(path, Some(rect)),
                Purpose::SaveObject => Command::SaveObject(path),
                _ => Command::Save(path, None),
            }),
        };
        decided.map_err(|fault| self.fault = Some(fault)).ok()
    }
}

fn read(folder: &Path) -> Result<Vec<Entry>, String> {
    listing::read(folder).map_err(|error| format!("This folder cannot be read: {error}"))
}

fn child(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect))
}

/// An existing file wins over anything else of that name.
fn source_to_open(typed: &str, path: PathBuf) -> Result<PatternSource, String> {
    match (Preset::named(typed), typed.parse()) {
        _ if path.exists() => Ok(PatternSource::Named(path)),
        (Some(preset), _) => Ok(PatternSource::Preset(preset.name)),
        _ if is_apgcode(typed) => Ok(PatternSource::Named(typed.into())),
        (_, Ok(soup)) if !path.parent().is_some_and(Path::is_dir) => Ok(PatternSource::CatagolueSoup(soup)),
        _ => Err("There is no such file, and no preset of that name.".into()),
    }
}

fn check_savable(path: PathBuf) -> Result<PathBuf, String> {
    if Encoding::of_path(&path).is_err() {
        return Err(format!("End it with .{}.", FORMATS.map(|(ending, _)| ending).join(", .")));
    }
    if path.parent().is_some_and(Path::is_dir) { Ok(path) } else { Err("There is no such folder.".into()) }
}

/// A file's name, from a title that may hold anything.
fn offered_name(title: &str) -> String {
    let title: String = title.to_lowercase().chars().take(LONGEST_OFFERED_NAME).collect();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    format!("{}.rle", if words.is_empty() { "world".into() } else { words.join("-") })
}
