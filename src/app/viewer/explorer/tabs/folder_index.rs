//! The pattern files under a folder, found once on another thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::app::viewer::background_job::BackgroundJob;
use crate::pattern::has_pattern_ending;

/// These limits stop the search of a folder that turns out to be a whole disk.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 200_000;

pub struct FolderIndex {
    pub root: PathBuf,
    /// The files in order, with paths from the root. This is `None` until they have been found.
    files: Option<Result<Vec<PathBuf>, String>>,
    finder: BackgroundJob<Result<Vec<PathBuf>, String>>,
}

/// An entry of a folder, with its path from the root.
#[derive(Clone)]
pub enum Entry {
    /// A folder, and the number of files under it.
    Folder(PathBuf, u64),
    File(PathBuf),
}

impl FolderIndex {
    pub fn new(root: PathBuf, context: &egui::Context) -> Self {
        let folder = root.clone();
        let finder = BackgroundJob::for_result(context, move || find_files(&folder));
        Self { root, files: None, finder }
    }

    /// Returns the files, or why the folder cannot be read. Returns `None` while they are being found.
    pub fn files(&mut self) -> Option<Result<&[PathBuf], &str>> {
        if let Some(found) = self.finder.next_message() {
            self.files = Some(found);
        }
        self.files.as_ref().map(|found| found.as_deref().map_err(String::as_str))
    }
}

fn find_files(root: &Path) -> Result<Vec<PathBuf>, String> {
    std::fs::read_dir(root).map_err(|error| format!("{}: {error}", root.display()))?;
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries =
        walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).follow_links(true).into_iter().filter_entry(is_shown);
    let patterns = entries
        .take(MAX_ENTRIES)
        .flatten()
        .filter(|entry| entry.file_type().is_file() && has_pattern_ending(entry.path()));
    let mut files: Vec<PathBuf> =
        patterns.filter_map(|entry| entry.path().strip_prefix(root).ok().map(Path::to_owned)).collect();
    files.sort_by_cached_key(|path| path.to_string_lossy().to_lowercase());
    Ok(files)
}

/// Returns what lies directly in one folder: its folders, and then its files.
pub fn entries_in(files: &[PathBuf], folder: &Path) -> Vec<Entry> {
    let mut folders = BTreeMap::new();
    let mut own = Vec::new();
    for (file, within) in files.iter().filter_map(|file| Some((file, file.strip_prefix(folder).ok()?))) {
        let mut parts = within.iter();
        match (parts.next(), parts.next()) {
            (Some(first), Some(_)) => *folders.entry(folder.join(first)).or_insert(0) += 1,
            _ => own.push(Entry::File(file.clone())),
        }
    }
    folders.into_iter().map(|(path, count)| Entry::Folder(path, count)).chain(own).collect()
}
