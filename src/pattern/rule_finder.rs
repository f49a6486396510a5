//! Finds the `.rule` file that a rule's name stands for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::ByteSize;

use crate::life::rule_table::{RuleTable, TableError};
use crate::life::{Rule, RuleError, RuleLine, is_common_name};

/// A snapshot has room for twice this.
const LONGEST_FILE: u64 = 4 << 20;

/// By default, it looks only in the user's configuration folder, among the built-in tables, and in Golly's folders.
#[derive(Clone, Debug, Default)]
pub struct RuleFinder {
    /// These come first.
    folders: Vec<PathBuf>,
    /// A table that is at hand, and needs no looking for.
    known: Option<Rule>,
}

impl RuleFinder {
    pub fn in_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders, known: None }
    }

    /// It looks in this file's folder first.
    pub fn beside(&self, file: &Path) -> Self {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self { folders: [&[folder.into()], &self.folders[..]].concat(), ..self.clone() }
    }

    pub fn knowing(&self, rule: Option<&Rule>) -> Self {
        Self { known: rule.filter(|rule| rule.table().is_some()).cloned(), ..self.clone() }
    }

    /// For what a pattern file says, which is never taken for a path.
    pub fn line(&self, text: &str) -> Result<RuleLine, RuleError> {
        match self.known_table(RuleLine::name_in(text)) {
            Some(table) => RuleLine::with_suffix_of(text, table.clone().into()),
            None => RuleLine::parse_with(text, |name| self.rule(name)),
        }
    }

    /// The table that is at hand, if it is the one of this name. A History rule's table goes by any spelling of it.
    pub fn known_table(&self, name: &str) -> Option<&Arc<RuleTable>> {
        let table = self.known.as_ref()?.table()?;
        let is_same_history =
            RuleLine::flattened(name).is_some_and(|plain| Some(plain) == RuleLine::flattened(&table.name));
        (table.has_name(name) || is_same_history).then_some(table)
    }

    /// For what the user types, which may also be the path of a `.rule` file.
    pub fn typed_line(&self, text: &str) -> Result<RuleLine, RuleError> {
        let is_file =
            |path: &str| Path::new(path).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rule"));
        let parts = [Some((text.trim(), "")), text.trim().rsplit_once(':')];
        let Some((path, suffix)) = parts.into_iter().flatten().find(|(path, _)| is_file(path)) else {
            return self.line(text);
        };
        RuleLine::parse_with(&format!("{}:{suffix}", stem(Path::new(path)).replace(':', "_")), |_| {
            read(Path::new(path))
        })
    }

    fn rule(&self, name: &str) -> Result<Rule, RuleError> {
        let built_in = name.parse::<Rule>();
        if built_in.as_ref().is_ok_and(|rule| rule.table().is_none()) {
            // A file of the rule's common name may hold another rule, or only colours for this one.
            let folders = self.folders.iter().filter(|_| is_common_name(name));
            return match folders.filter_map(|folder| file_in(folder, name)).next().map(|path| read(&path)) {
                None | Some(Err(RuleError::File { cause: TableError::NoRule, .. })) => built_in,
                Some(table) => table,
            };
        }
        let mut folders = self.folders.clone();
        folders.extend(
            dirs::config_dir().iter().flat_map(|config| ["ashfield/rules", "ashfield"].map(|own| config.join(own))),
        );
        if built_in.is_err() {
            folders.extend(golly_folders());
        }
        match (folders.iter().find_map(|folder| file_in(folder, name)), built_in) {
            (Some(path), _) => read(&path),
            (None, Err(RuleError::Unknown { rule, .. })) => Err(RuleError::Unknown { rule, folders }),
            (None, built_in) => built_in,
        }
    }
}

/// The rules that the user has added to Golly, and then those that came with it.
fn golly_folders() -> impl Iterator<Item = PathBuf> {
    let users = if cfg!(target_os = "linux") {
        dirs::home_dir().map(|home| home.join(".golly/Rules"))
    } else {
        dirs::data_dir().map(|data| data.join("Golly").join("Rules"))
    };
    users.into_iter().chain(installed_golly().map(|golly| golly.join("Rules")))
}

/// Where Golly's own files may be. Only Linux has a fixed place for them.
pub fn installed_golly() -> impl Iterator<Item = &'static Path> {
    ["/usr/share/golly", "/usr/local/share/golly"].map(Path::new).into_iter().filter(|_| cfg!(target_os = "linux"))
}

/// The name is only compared with those in the folder, so it cannot lead out of it. The same letter case wins.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let wanted = format!("{name}.rule");
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let matching = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(&wanted) && entry.path().is_file());
    matching.min_by_key(|entry| (entry.file_name() != *wanted, entry.file_name())).map(|entry| entry.path())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn read(path: &Path) -> Result<Rule, RuleError> {
    let parse = || {
        let mut bytes = Vec::new();
        let decoded = |file| encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
        File::open(path)
            .and_then(|file| decoded(file).take(LONGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|error| TableError::Whole(format!("it cannot be read: {error}")))?;
        if bytes.len() as u64 > LONGEST_FILE {
            return Err(TableError::Whole(format!("it is longer than the limit of {}", ByteSize(LONGEST_FILE))));
        }
        RuleTable::parse(&stem(path), &String::from_utf8_lossy(&bytes))
    };
    let table = parse().map_err(|cause| RuleError::File { path: path.into(), cause })?;
    Ok(Arc::new(RuleTable { path: Some(path.into()), ..table }).into())
}
