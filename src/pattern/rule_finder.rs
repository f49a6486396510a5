//! Finds the `.rule` file that a rule's name stands for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::ByteSize;

use crate::life::rule_table::{RuleTable, TableError};
use crate::life::{Rule, RuleError, RuleLine, is_common_name};

/// The maximum size of a `.rule` file. It is half of what a snapshot can store.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Resolves the names of rules. The default finder searches only the user's configuration folder, the built-in tables
/// and Golly's folders.
#[derive(Clone, Debug, Default)]
pub struct RuleFinder {
    /// The folders that are searched before the default places.
    folders: Vec<PathBuf>,
    /// A rule whose table is already loaded. It is used without a search if its name is asked for.
    known: Option<Rule>,
}

impl RuleFinder {
    pub fn in_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders, known: None }
    }

    /// Returns a finder that searches the folder of `file` first.
    pub fn with_folder_of(&self, file: &Path) -> Self {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut finder = self.clone();
        finder.folders.insert(0, folder.into());
        finder
    }

    /// Returns a finder whose already loaded table is that of `rule`. If `rule` has no table, the finder has none
    /// either.
    pub fn with_known_rule(&self, rule: Option<&Rule>) -> Self {
        Self { known: rule.filter(|rule| rule.table().is_some()).cloned(), ..self.clone() }
    }

    /// Parses a rule line that comes from a pattern file. The text is never treated as a path.
    pub fn line(&self, text: &str) -> Result<RuleLine, RuleError> {
        match self.known_table(RuleLine::name_in(text)) {
            Some(table) => RuleLine::with_suffix_of(text, table.clone().into()),
            None => RuleLine::parse_with(text, |name| self.rule(name)),
        }
    }

    /// Returns the already loaded table if it has this name. The table of a History rule matches every spelling of that
    /// rule.
    pub fn known_table(&self, name: &str) -> Option<&Arc<RuleTable>> {
        let table = self.known.as_ref()?.table()?;
        let is_same_history =
            RuleLine::flattened(name).is_some_and(|plain| Some(plain) == RuleLine::flattened(&table.name));
        if table.has_name(name) || is_same_history { Some(table) } else { None }
    }

    /// Parses a rule line that the user typed. It may be the path of a `.rule` file, with or without a suffix after a
    /// colon.
    pub fn parse_typed_line(&self, text: &str) -> Result<RuleLine, RuleError> {
        let Some((path, suffix)) = split_rule_path(text.trim()) else { return self.line(text) };
        // A colon in the name would be taken for the start of the suffix.
        let name = stem(path).replace(':', "_");
        RuleLine::parse_with(&format!("{name}:{suffix}"), |_| read_rule(path))
    }

    /// Returns the rule with this name, from a `.rule` file or from the built-in rules.
    fn rule(&self, name: &str) -> Result<Rule, RuleError> {
        let built_in = name.parse::<Rule>();
        if built_in.as_ref().is_ok_and(|rule| rule.table().is_none()) {
            // A file that has the rule's common name may define another rule, or only give colours for this one.
            if is_common_name(name)
                && let Some(path) = find_rule_file(&self.folders, name)
            {
                return match read_rule(&path) {
                    Err(RuleError::File { cause: TableError::NoRule, .. }) => built_in,
                    from_file => from_file,
                };
            }
            return built_in;
        }
        let mut folders = self.folders.clone();
        if let Some(config) = dirs::config_dir() {
            folders.push(config.join("ashfield/rules"));
            folders.push(config.join("ashfield"));
        }
        if built_in.is_err() {
            folders.extend(golly_folders());
        }
        if let Some(path) = find_rule_file(&folders, name) {
            return read_rule(&path);
        }
        match built_in {
            Err(RuleError::Unknown { rule, .. }) => Err(RuleError::Unknown { rule, folders }),
            other => other,
        }
    }
}

/// Splits `text` into the path of a `.rule` file and the suffix after its last colon, which is empty if the whole text
/// is the path. Returns `None` if `text` does not name such a file.
fn split_rule_path(text: &str) -> Option<(&Path, &str)> {
    let is_rule_file =
        |path: &str| Path::new(path).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rule"));
    if is_rule_file(text) {
        return Some((Path::new(text), ""));
    }
    let (path, suffix) = text.rsplit_once(':')?;
    if is_rule_file(path) { Some((Path::new(path), suffix)) } else { None }
}

/// Returns the folder of the rules that the user has added to Golly, and then the folders of those that came with it.
fn golly_folders() -> impl Iterator<Item = PathBuf> {
    let user_folder = if cfg!(target_os = "linux") {
        dirs::home_dir().map(|home| home.join(".golly/Rules"))
    } else {
        dirs::data_dir().map(|data| data.join("Golly").join("Rules"))
    };
    user_folder.into_iter().chain(installed_golly().map(|golly| golly.join("Rules")))
}

/// Returns the folders in which Golly may be installed. There are none except on Linux, because only Linux has a fixed
/// place for them.
pub fn installed_golly() -> impl Iterator<Item = &'static Path> {
    let folders: &[&str] =
        if cfg!(target_os = "linux") { &["/usr/share/golly", "/usr/local/share/golly"] } else { &[] };
    folders.iter().copied().map(Path::new)
}

/// Returns the `.rule` file with this name from the first of `folders` that has one.
fn find_rule_file(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders.iter().find_map(|folder| file_in(folder, name))
}

/// Returns the `.rule` file in `folder` that has this name. Letter case is ignored, but an exact match is preferred.
///
/// The name is compared with the folder's entries and never joined to its path, so it cannot lead out of the folder.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let wanted = format!("{name}.rule");
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let matching = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(&wanted) && entry.path().is_file());
    matching.min_by_key(|entry| (entry.file_name() != *wanted, entry.file_name())).map(|entry| entry.path())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn read_rule(path: &Path) -> Result<Rule, RuleError> {
    let table = read_table(path).map_err(|cause| RuleError::File { path: path.into(), cause })?;
    Ok(Arc::new(RuleTable { path: Some(path.into()), ..table }).into())
}

fn read_table(path: &Path) -> Result<RuleTable, TableError> {
    let unreadable = |error: std::io::Error| TableError::Whole(format!("it cannot be read: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut bytes = Vec::new();
    decoder.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(TableError::Whole(format!("it is longer than the limit of {}", ByteSize(MAX_FILE_BYTES))));
    }
    RuleTable::parse(&stem(path), &String::from_utf8_lossy(&bytes))
}
