//! What the file browser lists: the entries of a folder, and the places that it offers.

use std::path::{Path, PathBuf};

use lucide_icons::Icon;

use crate::pattern::installed_golly;

#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub name: String,
    /// The size of a file, or `None` for a folder.
    pub bytes: Option<u64>,
}

impl Entry {
    /// Returns `None` if the entry is hidden, or its metadata cannot be read.
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().into_owned();
        if name.starts_with('.') {
            return None;
        }
        let metadata = std::fs::metadata(&path).ok()?;
        let bytes = if metadata.is_dir() { None } else { Some(metadata.len()) };
        Some(Self { path, name, bytes })
    }

    pub fn is_folder(&self) -> bool {
        self.bytes.is_none()
    }
}

/// A well-known folder that the browser offers as a shortcut.
pub struct Place {
    pub icon: Icon,
    pub name: String,
    pub path: PathBuf,
}

/// Returns a folder's entries by name, with the folders first. Hidden entries are left out, though their names can
/// still be typed.
pub fn read(folder: &Path) -> std::io::Result<Vec<Entry>> {
    let mut entries: Vec<Entry> =
        std::fs::read_dir(folder)?.flatten().filter_map(|found| Entry::at(found.path())).collect();
    entries.sort_by_cached_key(|entry| (!entry.is_folder(), entry.name.to_lowercase()));
    Ok(entries)
}

/// Returns the well-known folders and the roots of the file system that exist on this computer.
pub fn places() -> Vec<Place> {
    let named = [
        (Icon::Terminal, "Working folder", std::env::current_dir().ok()),
        (Icon::House, "Home", dirs::home_dir()),
        (Icon::Monitor, "Desktop", dirs::desktop_dir()),
        (Icon::FileText, "Documents", dirs::document_dir()),
        (Icon::Download, "Downloads", dirs::download_dir()),
        (Icon::LibraryBig, "Golly", installed_golly().map(|golly| golly.join("Patterns")).find(|path| path.is_dir())),
    ];
    let named = named.into_iter().filter_map(|(icon, name, path)| Some(Place { icon, name: name.into(), path: path? }));
    let roots: Vec<String> =
        if cfg!(windows) { ('C'..='Z').map(|drive| format!("{drive}:\\")).collect() } else { vec!["/".into()] };
    let roots = roots.into_iter().map(|root| Place { icon: Icon::HardDrive, path: root.clone().into(), name: root });
    named.chain(roots).filter(|place| place.path.is_dir()).collect()
}
