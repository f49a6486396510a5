//! What the file browser lists: the entries of a folder, and the places that it offers.

use std::path::{Path, PathBuf};

use lucide_icons::Icon;

use crate::pattern::installed_golly;

pub struct Entry {
    pub path: PathBuf,
    pub name: String,
    /// A folder has none.
    pub bytes: Option<u64>,
}

pub struct Place {
    pub icon: Icon,
    pub name: String,
    pub path: PathBuf,
}

/// Folders come first. Hidden entries are left out, though their names can still be typed.
pub fn read(folder: &Path) -> std::io::Result<Vec<Entry>> {
    let entry = |path: PathBuf| {
        let name = Some(path.file_name()?.to_string_lossy().into_owned()).filter(|name| !name.starts_with('.'))?;
        let found = std::fs::metadata(&path).ok()?;
        Some(Entry { path, name, bytes: (!found.is_dir()).then_some(found.len()) })
    };
    let mut entries: Vec<Entry> =
        std::fs::read_dir(folder)?.flatten().filter_map(|found| entry(found.path())).collect();
    entries.sort_by_cached_key(|entry| (entry.bytes.is_some(), entry.name.to_lowercase()));
    Ok(entries)
}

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
