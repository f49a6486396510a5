//! A sweep's rows, and the CSV file that may hold them. Each row is appended to the file as soon as it is known, so a
//! sweep that is killed loses only the soups that were running.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::row::{self, Job, SettingKey, SoupRow};
use super::{SweepError, SweepPlan, TableError, table_reader};
use crate::support::output::{LockedFile, OutputFile};

pub struct SweepTable {
    with_census: bool,
    settings: BTreeMap<SettingKey, SettingRows>,
    /// Without a file, the rows are only in memory.
    file: Option<TableFile>,
    /// The number of the file's last line, if that was cut short and has been dropped.
    pub dropped_line: Option<u64>,
}

struct TableFile {
    path: PathBuf,
    /// Where new rows are appended. A plain file is open only from the first new row until the rows are sorted.
    out: Option<Box<dyn Write + Send>>,
    /// Whether it can be read back and replaced, which a pipe or a device cannot.
    is_plain_file: bool,
    /// Keeps other sweeps off the file, where the file system has locks.
    _lock: Option<LockedFile>,
}

/// The rows that differ only in their seeds.
#[derive(Default)]
struct SettingRows {
    rows: Vec<SoupRow>,
    index_of_seed: HashMap<u64, usize>,
}

impl SettingRows {
    fn by_seed(&self) -> Vec<&SoupRow> {
        let mut rows: Vec<&SoupRow> = self.rows.iter().collect();
        rows.sort_unstable_by_key(|row| row.job.seed);
        rows
    }

    /// Adds a row. Of two rows for one soup, the one that got farther stays.
    fn insert(&mut self, row: SoupRow) {
        let progress = |row: &SoupRow| (row.settled_at.is_some(), row.generation, row.totals.is_some());
        let index = *self.index_of_seed.entry(row.job.seed).or_insert(self.rows.len());
        match self.rows.get_mut(index) {
            None => self.rows.push(row),
            Some(old) if progress(old) <= progress(&row) => *old = row,
            Some(_) => {}
        }
    }
}

impl SweepTable {
    pub fn in_memory(plan: &SweepPlan) -> Self {
        Self { with_census: plan.with_census, settings: BTreeMap::new(), file: None, dropped_line: None }
    }

    /// Locks a file, and reads the rows that it has already. A file that is not understood is left untouched.
    pub fn open(path: &Path, plan: &SweepPlan) -> Result<Self, SweepError> {
        Self::resume(path, plan).map_err(|error| SweepError::Table(path.into(), error))
    }

    fn resume(path: &Path, plan: &SweepPlan) -> Result<Self, TableError> {
        let lock = LockedFile::lock_if_possible(path, "table")?;
        let mut table = Self::in_memory(plan);
        let mut stream = OutputFile::create(path)?;
        let mut file =
            TableFile { path: path.into(), out: None, is_plain_file: stream.replaced_path().is_some(), _lock: lock };
        if file.is_plain_file {
            match File::open(path) {
                Ok(old) => table.dropped_line = table_reader::read(old, plan.with_census, |row| table.insert(row))?,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error.into()),
            }
            table.rewrite(path)?;
        } else {
            csv::Writer::from_writer(&mut stream).write_record(row::columns(plan.with_census))?;
            file.out = Some(Box::new(stream));
        }
        table.file = Some(file);
        Ok(table)
    }

    /// Returns a soup's row, if that is there and could not be bettered by running the soup up to `cap`.
    pub fn finished_row(&self, job: &Job, cap: u64) -> Option<&SoupRow> {
        let setting = self.settings.get(&job.setting.key)?;
        let row = &setting.rows[*setting.index_of_seed.get(&job.seed)?];
        let is_capped = row.generation >= cap && row.totals.is_some() == self.with_census;
        (row.settled_at.is_some() || is_capped).then_some(row)
    }

    /// Returns the rows of one setting whose seeds are in the plan, in the order of their seeds.
    pub(super) fn rows_of(&self, key: &SettingKey, plan: &SweepPlan) -> Vec<&SoupRow> {
        let mut rows = self.settings.get(key).map(SettingRows::by_seed).unwrap_or_default();
        rows.retain(|row| plan.seeds.contains(&row.job.seed));
        rows
    }

    /// Returns the rows of the plan's soups, in the plan's order. Rows of other sweeps in the same file are left out.
    pub fn rows<'a>(&'a self, plan: &'a SweepPlan) -> impl Iterator<Item = &'a SoupRow> {
        plan.settings().into_iter().flat_map(|setting| self.rows_of(&setting.key, plan))
    }

    /// Adds a row. It is kept in memory even if the file cannot be written.
    pub fn add(&mut self, row: SoupRow) -> Result<(), SweepError> {
        let appended = match &mut self.file {
            Some(file) => {
                file.append(&row, self.with_census).map_err(|error| SweepError::Table(file.path.clone(), error))
            }
            None => Ok(()),
        };
        self.insert(row);
        appended
    }

    /// Puts the file's rows in order, so that it does not depend on which soup finished first.
    pub fn sort_file(&mut self) -> Result<(), SweepError> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let path = file.path.clone();
        let sorted = match &mut file.out {
            None => Ok(()),
            Some(_) if file.is_plain_file => {
                // Windows cannot replace a file that is open.
                file.out = None;
                self.rewrite(&path)
            }
            Some(stream) => stream.flush().map_err(TableError::from),
        };
        sorted.map_err(|error| SweepError::Table(path, error))
    }

    fn insert(&mut self, row: SoupRow) {
        // The key is cloned only for a new setting, since a file may have a million rows.
        let key = &row.job.setting.key;
        if !self.settings.contains_key(key) {
            self.settings.insert(key.clone(), SettingRows::default());
        }
        self.settings.get_mut(key).expect("it was just added").insert(row);
    }

    fn rewrite(&self, path: &Path) -> Result<(), TableError> {
        let mut writer = csv::Writer::from_writer(OutputFile::create(path)?);
        writer.write_record(row::columns(self.with_census))?;
        for row in self.settings.values().flat_map(SettingRows::by_seed) {
            row.write(&mut writer, self.with_census)?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?)
    }
}

impl TableFile {
    fn append(&mut self, row: &SoupRow, with_census: bool) -> Result<(), TableError> {
        let out = match &mut self.out {
            Some(out) => out,
            None => self.out.insert(Box::new(File::options().append(true).open(&self.path)?)),
        };
        let mut writer = csv::Writer::from_writer(out);
        row.write(&mut writer, with_census)?;
        Ok(writer.flush()?)
    }
}
