//! A sweep's CSV file. Each row is appended as soon as it is known, so a sweep that is killed loses
//! only the soups that were running. The file may have been through a spreadsheet since it was written.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::row::{self, COLUMNS, Job, JobKey, SoupRow};
use super::{SweepError, TableError};
use crate::pattern::OutputFile;

pub struct SweepTable<'a> {
    path: &'a Path,
    with_census: bool,
    rows: BTreeMap<JobKey, SoupRow>,
    out: Box<dyn Write + Send>,
    /// Whether it is a file that can be read back and replaced, and not a pipe or a device.
    is_file: bool,
    /// The number of the last line, if that was cut short and has been dropped.
    pub dropped_line: Option<u64>,
}

impl<'a> SweepTable<'a> {
    /// Reads the rows that are there already. A file that is not understood is left untouched.
    pub fn open(path: &'a Path, with_census: bool) -> Result<Self, SweepError> {
        Self::resume(path, with_census).map_err(|error| SweepError::Table(path.into(), error))
    }

    fn resume(path: &'a Path, with_census: bool) -> Result<Self, TableError> {
        let stream = OutputFile::create(path)?;
        let is_file = stream.replaced_path().is_some();
        let mut table =
            Self { path, with_census, rows: BTreeMap::new(), out: Box::new(stream), is_file, dropped_line: None };
        if !is_file {
            table.out.write_all(&line(row::columns(with_census))?)?;
            return Ok(table);
        }
        let (old, mut text) = (locked(path)?, String::new());
        let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&old);
        decoder.read_to_string(&mut text).map_err(TableError::NotText)?;
        let (rows, dropped_line) = parse(&text, with_census)?;
        rows.into_iter().for_each(|row| table.insert(row));
        table.dropped_line = dropped_line;
        drop(old);
        table.rewrite()?;
        table.out = Box::new(locked(path)?);
        Ok(table)
    }

    /// Whether a soup's row is there, and could not be bettered by running it up to `cap`.
    pub fn is_done(&self, job: &Job, cap: u64) -> bool {
        let is_capped = |row: &SoupRow| row.generation >= cap && row.totals.is_some() == self.with_census;
        self.rows.get(&job.key()).is_some_and(|row| row.settled_at.is_some() || is_capped(row))
    }

    pub fn has_settled(&self, job: &Job) -> bool {
        self.rows.get(&job.key()).is_some_and(|row| row.settled_at.is_some())
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &SoupRow> {
        self.rows.values()
    }

    pub fn add(&mut self, row: SoupRow) -> Result<(), SweepError> {
        let written = line(&row.fields(self.with_census))
            .and_then(|line| Ok(self.out.write_all(&line).and_then(|()| self.out.flush())?));
        self.insert(row);
        written.map_err(|error| SweepError::Table(self.path.into(), error))
    }

    /// Puts the rows in order, so that the file does not depend on which soup finished first.
    pub fn finish(mut self) -> Result<(), SweepError> {
        let flushed = self.out.flush();
        // Windows cannot replace a file that is open.
        self.out = Box::new(std::io::sink());
        let finished = flushed.map_err(Into::into).and_then(|()| if self.is_file { self.rewrite() } else { Ok(()) });
        finished.map_err(|error| SweepError::Table(self.path.into(), error))
    }

    /// Of two rows for one soup, the one that got farther stays.
    fn insert(&mut self, row: SoupRow) {
        let (key, progress) =
            (row.job.key(), |row: &SoupRow| (row.settled_at.is_some(), row.generation, row.totals.is_some()));
        if self.rows.get(&key).is_none_or(|old| progress(old) <= progress(&row)) {
            self.rows.insert(key, row);
        }
    }

    fn rewrite(&self) -> Result<(), TableError> {
        let mut writer = csv::Writer::from_writer(OutputFile::create(self.path)?);
        writer.write_record(row::columns(self.with_census))?;
        self.rows.values().try_for_each(|row| writer.write_record(row.fields(self.with_census)))?;
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?)
    }
}

fn line(fields: &[impl AsRef<[u8]>]) -> Result<Vec<u8>, TableError> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(fields)?;
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn locked(path: &Path) -> Result<File, TableError> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    // Some network file systems have no locks, which is no reason to refuse them.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(TableError::Locked);
    }
    Ok(file)
}

/// Also returns the number of the last line, if that was cut short.
fn parse(text: &str, with_census: bool) -> Result<(Vec<SoupRow>, Option<u64>), TableError> {
    let is_blank = |line: &str| line.chars().all(|symbol| symbol.is_whitespace() || ",;\"".contains(symbol));
    let Some(first_line) = text.split(['\r', '\n']).find(|line| !is_blank(line)) else { return Ok(Default::default()) };
    let delimiter = first_line.bytes().find(|symbol| b",;\t|".contains(symbol)).unwrap_or(b',');
    // Excel takes a first line such as `sep=;` to name the delimiter.
    let names_delimiter =
        first_line.trim_start_matches('"').get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="));
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter);
    let records = reader.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>()?;
    let records: Vec<csv::StringRecord> = records.into_iter().filter(|record| !is_blank(record.as_slice())).collect();
    let Some((header, records)) = records[usize::from(names_delimiter)..].split_first() else {
        return Ok(Default::default());
    };
    let names: Vec<String> = header.iter().map(str::to_ascii_lowercase).collect();
    check_header(&names, with_census)?;

    let mut rows = Vec::new();
    // Shards that were joined with `cat` repeat the header.
    for (index, record) in records.iter().enumerate().filter(|&(_, record)| record != header) {
        let field = |column: &str| names.iter().position(|name| name == column).and_then(|at| record.get(at));
        let mut strays = record.iter().enumerate().filter(|&(at, _)| names.get(at).is_none_or(String::is_empty));
        let parsed = match strays.find(|(_, stray)| !stray.is_empty()) {
            Some((_, stray)) => Err(format!("{stray:?} is in no column, and would be lost")),
            None => SoupRow::parse(|column| field(column).unwrap_or(""), with_census),
        };
        let (number, is_last) = (record.position().map_or(0, csv::Position::line), index + 1 == records.len());
        match parsed {
            Ok(row) => rows.push(row),
            Err(_) if is_last && !text.ends_with(['\n', '\r']) && could_begin_row(record, &names) => {
                return Ok((rows, Some(number)));
            }
            Err(fault) => return Err(TableError::BadRow { line: number, fault }),
        }
    }
    Ok((rows, None))
}

/// Tells the start of a row that a sweep wrote from a note that somebody added below the table.
fn could_begin_row(record: &csv::StringRecord, names: &[String]) -> bool {
    record.len() <= names.len() && record.as_slice().starts_with(|symbol: char| symbol.is_ascii_digit())
}

fn check_header(names: &[String], with_census: bool) -> Result<(), TableError> {
    let count = |column: &str| names.iter().filter(|&name| name == column).count();
    if let Some(missing) = row::columns(false).iter().find(|column| count(column) == 0) {
        return Err(TableError::NotAHeader(missing));
    }
    if let Some(extra) =
        names.iter().find(|name| !name.is_empty() && (!COLUMNS.contains(&name.as_str()) || count(name) > 1))
    {
        return Err(TableError::ExtraColumn(extra.clone()));
    }
    match (with_census, COLUMNS.iter().find(|column| count(column) == 0)) {
        (true, Some(missing)) => Err(TableError::LacksCensus(missing)),
        (false, _) if COLUMNS[row::columns(false).len()..].iter().any(|column| count(column) > 0) => {
            Err(TableError::HasCensus)
        }
        _ => Ok(()),
    }
}
