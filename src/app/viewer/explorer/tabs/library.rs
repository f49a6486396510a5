//! The Library tab: the presets, the named objects, a folder of pattern files, and the files that were used last.

use std::path::{Path, PathBuf};

use egui::{Rect, Response, Ui, vec2};
use lucide_icons::Icon;

use super::folder_index::{Entry, FolderIndex, entries_in};
use super::named_objects::{CLASSES, NAMED_OBJECTS, NamedObject};
use crate::app::object_text::ObjectText;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{self, ListRow, ROW_HEIGHT, SHORT_ROW_HEIGHT, TILE_HEIGHT};
use crate::app::viewer::explorer::command::{Command, KeyTarget};
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnails};
use crate::app::viewer::explorer::widgets::{self, matches};
use crate::app::viewer::explorer::window_state::Settings;
use crate::app::viewer::runner::PatternSource;
use crate::app::viewer::theme::{self, BODY, TIGHT};
use crate::census::ObjectClass;
use crate::life::Rule;
use crate::pattern::{PRESETS, Preset, PresetKind};
use crate::support::wording::grouped;

/// The side, in points, of the button that adds a pattern to the present world.
const ADD_BUTTON: f32 = 22.0;

/// The number of named objects that the page of presets starts with.
const COMMONEST_OBJECTS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Presets,
    Objects,
    Folder,
    Recent,
}

#[derive(Default)]
pub struct LibraryTab {
    page: Page,
    /// The index in `CLASSES` of the named objects that are listed.
    class: usize,
    query: String,
    /// The pattern files in the library's folder. The index is made when it is first needed.
    index: Option<FolderIndex>,
    /// The folder that is shown, relative to the index's root.
    subfolder: PathBuf,
    listed: Option<Listing>,
}

/// The entries that are listed for one query and one subfolder. They are kept so that the index is not searched again
/// in every frame.
struct Listing {
    query: String,
    subfolder: PathBuf,
    entries: Vec<Entry>,
}

impl LibraryTab {
    /// Makes the tab read its folder again, as it must when a file has been saved.
    pub fn refresh(&mut self) {
        self.index = None;
        self.listed = None;
    }

    pub fn show_folder(&mut self) {
        *self = Self { page: Page::Folder, ..Self::default() };
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let field = widgets::field(&mut self.query).prefix(widgets::icon(Icon::Search, BODY).weak());
        let field = ui.add(field.hint_text("Search all patterns").desired_width(ui.available_width()));
        if !self.query.is_empty() {
            let corner = field.rect.with_min_x(field.rect.right() - field.rect.height());
            let mut corner = ui.new_child(egui::UiBuilder::new().max_rect(corner));
            if widgets::icon_button(&mut corner, Icon::X, "Clear the search", None, field.rect.height()).clicked() {
                self.query.clear();
            }
        }
        if actions.state.wants_keys == Some(KeyTarget::LibrarySearch) {
            field.request_focus();
        }
        let field = field.accessible_name("Search all patterns");
        let folder = settings.library_folder();
        if !self.query.trim().is_empty() {
            self.show_matches(ui, &field, settings, thumbnails, actions);
            return;
        }
        let is_gollys = settings.library_folder.is_none() && folder.is_some();
        let pages = [
            (Page::Presets, "Presets"),
            (Page::Objects, "Named"),
            (Page::Folder, if is_gollys { "Golly" } else { "Folder" }),
            (Page::Recent, "Recent"),
        ];
        self.page = widgets::segments(ui, &pages, self.page).unwrap_or(self.page);
        match self.page {
            Page::Presets => {
                widgets::note(ui, "Click to open one, or to place it on a small board.");
                ui.label(widgets::strong(ui, "The commonest objects"));
                show_objects(ui, &NAMED_OBJECTS[..COMMONEST_OBJECTS], thumbnails, actions);
                ui.add_space(TIGHT);
                for kind in PresetKind::ALL {
                    ui.label(widgets::strong(ui, kind.heading()));
                    let presets: Vec<&Preset> = PRESETS.iter().filter(|preset| preset.kind == kind).collect();
                    show_presets(ui, &presets, thumbnails, actions);
                    ui.add_space(TIGHT);
                }
            }
            Page::Objects => {
                let classes: Vec<(usize, &str)> = CLASSES.iter().map(|&(_, heading)| heading).enumerate().collect();
                self.class = widgets::segments(ui, &classes, self.class).unwrap_or(self.class);
                let (class, _) = CLASSES[self.class];
                let objects: Vec<NamedObject> =
                    NAMED_OBJECTS.iter().copied().filter(|object| ObjectClass::of(object.code) == class).collect();
                show_objects(ui, &objects, thumbnails, actions);
            }
            Page::Folder => {
                if is_gollys {
                    widgets::note(ui, "These came with Golly, another Life program.");
                }
                self.show_folder_page(ui, folder, thumbnails, actions);
            }
            Page::Recent if settings.recent_files.is_empty() => {
                widgets::note(ui, "Files that you open or save will be here.")
            }
            Page::Recent => show_recent(ui, &settings.recent_files, thumbnails, actions),
        }
    }

    /// Shows the presets and files that match the query. Enter in the search `field` opens the first match.
    fn show_matches(
        &mut self,
        ui: &mut Ui,
        field: &Response,
        settings: &Settings,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let describes = |preset: &&Preset| {
            let Preset { name, title, description, discoverer, kind, .. } = preset;
            matches(&self.query, &[name, title, description, discoverer.unwrap_or_default(), kind.heading()].join(" "))
        };
        let mut presets: Vec<&Preset> = PRESETS.iter().filter(describes).collect();
        // The presets whose titles match come first.
        presets.sort_by_key(|preset| !matches(&self.query, preset.title));
        let folder = settings.library_folder();
        let is_elsewhere = |path: &&PathBuf| folder.as_ref().is_none_or(|folder| !path.starts_with(folder));
        let is_named = |path: &&PathBuf| matches(&self.query, &file_name(path));
        let recent: Vec<PathBuf> =
            settings.recent_files.iter().filter(is_elsewhere).filter(is_named).cloned().collect();
        let mut first_match = None;
        if let Some(preset) = presets.first() {
            first_match = Some(PatternSource::Preset(preset.name));
            ui.label(widgets::strong(ui, "Presets"));
            show_presets(ui, &presets, thumbnails, actions);
        }
        // An object that is also a preset has been listed already.
        let is_preset = |name: &str| presets.iter().any(|preset| preset.title.eq_ignore_ascii_case(name));
        let is_listed = |object: &NamedObject| matches(&self.query, object.name) && !is_preset(object.name);
        let mut objects: Vec<NamedObject> = NAMED_OBJECTS.iter().copied().filter(is_listed).collect();
        objects.sort_by_key(|object| object.name.len());
        if let Some(&NamedObject { code, name }) = objects.first() {
            // An object of just this name is a better match than a preset that only mentions it.
            let is_exact = name.eq_ignore_ascii_case(self.query.trim());
            if is_exact || first_match.is_none() {
                first_match = Some(PatternSource::Object { code, name });
            }
            ui.label(widgets::strong(ui, "Named objects"));
            show_objects(ui, &objects, thumbnails, actions);
        }
        if let Some(file) = recent.first() {
            first_match.get_or_insert_with(|| PatternSource::Named(file.clone()));
            ui.label(widgets::strong(ui, "Recent"));
            show_recent(ui, &recent, thumbnails, actions);
        }
        if let Some(root) = folder
            && let Some(Entry::File(file)) = self.list(ui, &root).first()
        {
            first_match.get_or_insert_with(|| PatternSource::Named(root.join(file)));
            ui.label(widgets::strong(ui, format!("In the folder {}", file_name(&root))));
            self.show_entries(ui, &root, thumbnails, actions);
        }
        match first_match {
            Some(source) if widgets::is_entered(field) => actions.give(Command::OpenOrPlace(source)),
            Some(_) => {}
            None => {
                widgets::note(ui, "No preset, object, recent file or file in the library's folder has those words.")
            }
        }
    }

    fn show_folder_page(
        &mut self,
        ui: &mut Ui,
        root: Option<PathBuf>,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let Some(root) = root else {
            ui.label("Choose a folder of pattern files, such as Golly's Patterns or LifeWiki's collection.");
            actions.main_button(ui, "Choose a folder…", Command::AskForLibraryFolder);
            return;
        };
        let is_in_subfolder = self.subfolder.parent().is_some();
        let shown = if is_in_subfolder { self.subfolder.display().to_string() } else { file_name(&root) };
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| {
                if is_in_subfolder
                    && widgets::icon_button(ui, Icon::ChevronLeft, "Up one folder", None, theme::CONTROL_HEIGHT)
                        .clicked()
                {
                    self.subfolder.pop();
                }
                ui.label(widgets::strong(ui, shown)).on_hover_text(root.display().to_string());
            },
            |ui| actions.button(ui, None, "Change…", Command::AskForLibraryFolder),
        );
        self.list(ui, &root);
        self.show_entries(ui, &root, thumbnails, actions);
    }

    /// Brings `listed` up to date and returns its entries. If there is nothing to list, it shows a note that says why.
    fn list(&mut self, ui: &mut Ui, root: &Path) -> &[Entry] {
        if self.index.as_ref().is_none_or(|index| index.root != root) {
            self.index = Some(FolderIndex::new(root.into(), ui.ctx()));
            self.listed = None;
        }
        let query = self.query.trim();
        let is_current =
            self.listed.as_ref().is_some_and(|listed| listed.query == query && listed.subfolder == self.subfolder);
        match self.index.as_mut().and_then(FolderIndex::files) {
            None => widgets::note(ui, "Reading the folder…"),
            Some(Err(cause)) => widgets::note(ui, cause),
            Some(Ok([])) => widgets::note(ui, "The library's folder has no pattern files."),
            Some(Ok(_)) if is_current => {}
            Some(Ok(files)) => {
                let entries =
                    if query.is_empty() { entries_in(files, &self.subfolder) } else { matching_files(files, query) };
                self.listed = Some(Listing { query: query.to_owned(), subfolder: self.subfolder.clone(), entries });
            }
        }
        self.listed.as_ref().map_or(&[], |listed| &listed.entries)
    }

    fn show_entries(&mut self, ui: &mut Ui, root: &Path, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let Some(Listing { query, entries, .. }) = &self.listed else { return };
        let (folders, files) = entries.split_at(entries.partition_point(|entry| matches!(entry, Entry::Folder(..))));
        for (entries, height) in [(folders, SHORT_ROW_HEIGHT), (files, ROW_HEIGHT)] {
            if entries.is_empty() {
                continue;
            }
            widgets::long_list(ui, entries.len(), height, |ui, index| match &entries[index] {
                Entry::Folder(path, count) => {
                    let row = ListRow {
                        picture: Picture::Icon(Icon::Folder),
                        title: &file_name(path),
                        detail: "",
                        figure: &grouped(*count),
                        is_new: false,
                    };
                    if row.show(ui, height).clicked() {
                        self.subfolder.clone_from(path);
                        ui.request_repaint();
                    }
                }
                Entry::File(path) => {
                    // The matches of a query come from many folders, so each row names its own.
                    let folder = match path.parent() {
                        Some(parent) if !query.is_empty() => parent,
                        _ => Path::new(""),
                    };
                    show_file(ui, &root.join(path), &folder.to_string_lossy(), thumbnails, actions);
                }
            });
        }
    }
}

/// Returns the files whose paths match the query. Those whose names start with the query come first.
fn matching_files(files: &[PathBuf], query: &str) -> Vec<Entry> {
    let mut found: Vec<&PathBuf> = files.iter().filter(|file| matches(query, &file.to_string_lossy())).collect();
    found.sort_by_cached_key(|file| !file_name(file).to_lowercase().starts_with(&query.to_lowercase()));
    found.into_iter().cloned().map(Entry::File).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

fn show_presets(ui: &mut Ui, presets: &[&Preset], thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    cards::grid(ui, presets, TILE_HEIGHT, |ui, preset, size| {
        let credit = preset.discoverer.map(|discoverer| format!("\nFound by {discoverer}.")).unwrap_or_default();
        let tile = cards::tile(ui, size, thumbnails.of_preset(preset), preset.title);
        let corner = tile.rect.right_top() + vec2(-ADD_BUTTON - 2.0, 2.0);
        let tile = tile.on_hover_text(format!("{}{credit}", preset.description));
        open_or_add(ui, tile, corner, preset.title, PatternSource::Preset(preset.name), actions);
    });
}

/// Shows tiles for the objects. There may be hundreds, so only the rows in view are laid out.
fn show_objects(ui: &mut Ui, objects: &[NamedObject], thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    let rows: Vec<&[NamedObject]> = objects.chunks(cards::COLUMNS).collect();
    widgets::long_list(ui, rows.len(), TILE_HEIGHT + TIGHT, |ui, row| {
        cards::grid(ui, rows[row], TILE_HEIGHT, |ui, &NamedObject { code, name }, size| {
            let tile = cards::tile(ui, size, thumbnails.of_object(code), name);
            let corner = tile.rect.right_top() + vec2(-ADD_BUTTON - 2.0, 2.0);
            let tile = tile.on_hover_ui(|ui| {
                ui.label(format!("{name}: {}", ObjectText::of(code, &Rule::life()).detail));
            });
            open_or_add(ui, tile, corner, name, PatternSource::Object { code, name }, actions);
        });
    });
}

fn show_recent(ui: &mut Ui, files: &[PathBuf], thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    widgets::long_list(ui, files.len(), ROW_HEIGHT, |ui, index| {
        let folder = files[index].parent().map(file_name).unwrap_or_default();
        show_file(ui, &files[index], &folder, thumbnails, actions);
    });
}

fn show_file(ui: &mut Ui, path: &Path, detail: &str, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    let title = file_name(path);
    let row = ListRow { picture: thumbnails.of_file(path), title: &title, detail, figure: "", is_new: false };
    let row = row.show(ui, ROW_HEIGHT);
    let corner = row.rect.right_center() - vec2(ADD_BUTTON + TIGHT, ADD_BUTTON / 2.0);
    let row = row.on_hover_text(path.display().to_string());
    open_or_add(ui, row, corner, &title, PatternSource::Named(path.into()), actions);
}

/// A click on the `card` opens the pattern, or places it on a small board. A button at `corner`, which shows only near
/// the pointer or the focus, adds it to the present world.
fn open_or_add(
    ui: &mut Ui,
    card: Response,
    corner: egui::Pos2,
    title: &str,
    source: PatternSource,
    actions: &mut Actions<'_>,
) {
    let rect = Rect::from_min_size(corner, vec2(ADD_BUTTON, ADD_BUTTON));
    let colours = theme::colours(ui);
    let add = ui.interact(rect, card.id.with("add"), egui::Sense::click());
    widgets::describe(&add, egui::Role::Button, &format!("Add {title} to this world"), None);
    if card.contains_pointer() || card.has_focus() || add.has_focus() {
        let fill = if add.hovered() { colours.accent } else { colours.hovered };
        let ink = if add.hovered() { colours.on_accent } else { colours.strong_text };
        ui.painter().rect_filled(rect, theme::CORNER, fill);
        widgets::paint_icon(ui.painter(), rect.center(), Icon::Plus, BODY, ink);
    }
    if add.on_hover_text("Add it to this world").clicked() {
        actions.give(Command::LoadForPaste(source));
    } else if card.clicked() {
        actions.give(Command::OpenOrPlace(source));
    }
}
