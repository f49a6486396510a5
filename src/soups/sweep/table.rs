//! A sweep's CSV file. Each row is appended as soon as it is known, so a sweep that is killed loses only the soups
//! that were running.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use foldhash::HashMap;

use super::row::{self, Job, SettingKey, SoupRow};
use super::{SweepError, TableError, table_reader};
use crate::support::output::OutputFile;

pub struct SweepTable<'a> {
    path: &'a Path,
    with_census: bool,
    settings: BTreeMap<SettingKey, SettingRows>,
    out: Box<dyn Write + Send>,
    /// Whether it is a file that can be read back and replaced, and not a pipe or a device.
    is_file: bool,
    has_new_rows: bool,
    /// The number of the last line, if that was cut short and has been dropped.
    pub dropped_line: Option<u64>,
}

/// The rows that differ only in their seeds.
#[derive(Default)]
struct SettingRows {
    rows: Vec<SoupRow>,
    place_of_seed: HashMap<u64, usize>,
}

impl SettingRows {
    fn by_seed(&self) -> Vec<&SoupRow> {
        let mut rows: Vec<&SoupRow> = self.rows.iter().collect();
        rows.sort_unstable_by_key(|row| row.job.seed);
        rows
    }

    /// Of two rows for one soup, the one that got farther stays.
    fn insert(&mut self, row: SoupRow) {
        let progress = |row: &SoupRow| (row.settled_at.is_some(), row.generation, row.totals.is_some());
        let place = *self.place_of_seed.entry(row.job.seed).or_insert(self.rows.len());
        match self.rows.get_mut(place) {
            None => self.rows.push(row),
            Some(old) if progress(old) <= progress(&row) => *old = row,
            Some(_) => {}
        }
    }
}

impl<'a> SweepTable<'a> {
    /// Reads the rows that are there already. A file that is not understood is left untouched. The caller makes sure
    /// that no other process writes the same file.
    pub fn open(path: &'a Path, with_census: bool) -> Result<Self, SweepError> {
        Self::resume(path, with_census).map_err(|error| SweepError::Table(path.into(), error))
    }

    fn resume(path: &'a Path, with_census: bool) -> Result<Self, TableError> {
        let stream = OutputFile::create(path)?;
        let is_file = stream.replaced_path().is_some();
        let out = Box::new(stream);
        let mut table = Self {
            path,
            with_census,
            settings: BTreeMap::new(),
            out,
            is_file,
            has_new_rows: false,
            dropped_line: None,
        };
        if !is_file {
            csv::Writer::from_writer(&mut table.out).write_record(row::columns(with_census))?;
            return Ok(table);
        }
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            old => table.dropped_line = table_reader::read(old?, with_census, |row| table.insert(row))?,
        }
        table.rewrite()?;
        table.out = Box::new(File::options().append(true).open(path)?);
        Ok(table)
    }

    /// A soup's row, if that is there and could not be bettered by running the soup up to `cap`.
    pub fn finished_row(&self, job: &Job, cap: u64) -> Option<&SoupRow> {
        let is_capped = |row: &SoupRow| row.generation >= cap && row.totals.is_some() == self.with_census;
        self.row(job).filter(|row| row.settled_at.is_some() || is_capped(row))
    }

    fn row(&self, job: &Job) -> Option<&SoupRow> {
        let setting = self.settings.get(&job.setting.key)?;
        Some(&setting.rows[*setting.place_of_seed.get(&job.seed)?])
    }

    /// The rows of one setting, by their seeds.
    pub(super) fn rows_of(&self, key: &SettingKey) -> Vec<&SoupRow> {
        self.settings.get(key).map(SettingRows::by_seed).unwrap_or_default()
    }

    pub fn add(&mut self, row: SoupRow) -> Result<(), SweepError> {
        let mut append = || {
            let mut writer = csv::Writer::from_writer(&mut self.out);
            row.write(&mut writer, self.with_census)?;
            Ok(writer.flush()?)
        };
        let appended = append();
        self.insert(row);
        self.has_new_rows = true;
        appended.map_err(|error| SweepError::Table(self.path.into(), error))
    }

    /// Puts the rows in order, so that the file does not depend on which soup finished first.
    pub fn finish(mut self) -> Result<(), SweepError> {
        let flushed = self.out.flush();
        // Windows cannot replace a file that is open.
        self.out = Box::new(std::io::sink());
        let needs_sorting = self.is_file && self.has_new_rows;
        let finished = flushed.map_err(Into::into).and_then(|()| if needs_sorting { self.rewrite() } else { Ok(()) });
        finished.map_err(|error| SweepError::Table(self.path.into(), error))
    }

    fn insert(&mut self, row: SoupRow) {
        let key = &row.job.setting.key;
        if !self.settings.contains_key(key) {
            self.settings.insert(key.clone(), SettingRows::default());
        }
        self.settings.get_mut(key).expect("it was just added").insert(row);
    }

    fn rewrite(&self) -> Result<(), TableError> {
        let mut writer = csv::Writer::from_writer(OutputFile::create(self.path)?);
        writer.write_record(row::columns(self.with_census))?;
        for row in self.settings.values().flat_map(SettingRows::by_seed) {
            row.write(&mut writer, self.with_census)?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?)
    }
}
