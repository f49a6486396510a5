//! Reads the rows of a sweep's CSV file, which may have been through a spreadsheet since it was written.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::TableError;
use super::row::{self, COLUMNS, KnownSettings, SoupRow};

/// The header is looked for within so many bytes, to find the delimiter.
const START_BYTES: u64 = 64 << 10;

/// Calls `on_row` with each row. Returns the number of the last line, if that was cut short and has been dropped.
pub fn read(file: impl Read, with_census: bool, mut on_row: impl FnMut(SoupRow)) -> Result<Option<u64>, TableError> {
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut start = Vec::new();
    decoder.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(TableError::NotText)?;
    let start_text = String::from_utf8_lossy(&start);
    let first_line = start_text.split(['\r', '\n']).find(|line| !is_blank(line)).unwrap_or_default();
    let delimiter = first_line.bytes().find(|symbol| b",;\t|".contains(symbol)).unwrap_or(b',');
    // Excel takes a first line such as `sep=;` to name the delimiter.
    let names_delimiter =
        first_line.trim_start_matches('"').get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="));

    let input = LastByteReader { input: start.as_slice().chain(decoder), last_byte: b'\n' };
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(input);
    let mut header = csv::StringRecord::new();
    if names_delimiter {
        read_record(&mut reader, &mut header)?;
    }
    if !read_record(&mut reader, &mut header)? {
        return Ok(None);
    }
    let names: Vec<String> = header.iter().map(|name| name.trim().to_ascii_lowercase()).collect();
    check_header(&names, with_census)?;
    let places = COLUMNS.map(|column| names.iter().position(|name| name == column));

    let mut settings = KnownSettings::default();
    let mut record = csv::StringRecord::new();
    while read_record(&mut reader, &mut record)? {
        // Shards that were joined with `cat` repeat the header.
        if record == header {
            continue;
        }
        let fields = places.map(|place| place.and_then(|place| record.get(place)).unwrap_or("").trim());
        let mut strays = record.iter().enumerate().filter(|&(at, _)| names.get(at).is_none_or(String::is_empty));
        let parsed = match strays.find(|(_, stray)| !stray.trim().is_empty()) {
            Some((_, stray)) => Err(format!("{:?} is in no column, and would be lost", stray.trim())),
            None => SoupRow::parse(&fields, with_census, &mut settings),
        };
        match parsed {
            Ok(row) => on_row(row),
            Err(fault) => {
                let line = record.position().map_or(0, csv::Position::line);
                let may_be_cut = could_begin_row(&record, &names);
                let is_last = !read_record(&mut reader, &mut record)?;
                let is_cut = may_be_cut && is_last && !b"\r\n".contains(&reader.get_ref().last_byte);
                return if is_cut { Ok(Some(line)) } else { Err(TableError::BadRow { line, fault }) };
            }
        }
    }
    Ok(None)
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|symbol| symbol.is_whitespace() || ",;\"".contains(symbol))
}

/// Reads the next record that is not blank. Returns `false` at the end of the file.
fn read_record(reader: &mut csv::Reader<impl Read>, record: &mut csv::StringRecord) -> Result<bool, TableError> {
    while reader.read_record(record).map_err(|error| TableError::NotText(error.into()))? {
        if !is_blank(record.as_slice()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Remembers the last byte, which shows whether the last line is whole.
struct LastByteReader<R> {
    input: R,
    last_byte: u8,
}

impl<R: Read> Read for LastByteReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.last_byte = buffer[..count].last().copied().unwrap_or(self.last_byte);
        Ok(count)
    }
}

/// Tells the start of a row that a sweep wrote from a note that somebody added below the table.
fn could_begin_row(record: &csv::StringRecord, names: &[String]) -> bool {
    record.len() <= names.len() && record.as_slice().trim_start().starts_with(|symbol: char| symbol.is_ascii_digit())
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
