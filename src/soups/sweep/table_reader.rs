//! Reads the rows of a sweep's CSV file, which may have been through a spreadsheet since it was written.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::TableError;
use super::row::{BASIC_COLUMNS, CENSUS_COLUMNS, COLUMNS, KnownSettings, SoupRow};

/// The number of bytes at the start of the file that are searched for the first line, which shows the delimiter.
const START_BYTES: u64 = 64 << 10;

/// Calls `on_row` with each row. Returns the number of the last line, if that was cut short and has been dropped.
pub fn read(file: impl Read, with_census: bool, mut on_row: impl FnMut(SoupRow)) -> Result<Option<u64>, TableError> {
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut start = Vec::new();
    decoder.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(TableError::NotText)?;
    let start_text = String::from_utf8_lossy(&start);
    let first_line = start_text.split(['\r', '\n']).find(|line| !is_blank(line)).unwrap_or_default();
    let delimiter = first_line.bytes().find(|symbol| b",;\t|".contains(symbol)).unwrap_or(b',');
    // Excel lets a line such as `sep=;` come before the header to name the delimiter.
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
    // For each of `COLUMNS`, this holds its index among the file's columns, which may be in any order.
    let indices = COLUMNS.map(|column| names.iter().position(|name| name == column));

    let mut settings = KnownSettings::default();
    let mut record = csv::StringRecord::new();
    while read_record(&mut reader, &mut record)? {
        // Shards that were joined with `cat` repeat the header.
        if record == header {
            continue;
        }
        let fields = indices.map(|index| index.and_then(|index| record.get(index)).unwrap_or("").trim());
        let parsed = match stray_field(&record, &names) {
            Some(stray) => Err(format!("{stray:?} is in no column, and would be lost")),
            None => SoupRow::parse(&fields, with_census, &mut settings),
        };
        match parsed {
            Ok(row) => on_row(row),
            Err(fault) => {
                let line = record.position().map_or(0, csv::Position::line);
                let may_be_cut = could_begin_row(&record, &names);
                let is_last = !read_record(&mut reader, &mut record)?;
                let ends_with_line_break = b"\r\n".contains(&reader.get_ref().last_byte);
                let is_cut = may_be_cut && is_last && !ends_with_line_break;
                return if is_cut { Ok(Some(line)) } else { Err(TableError::BadRow { line, fault }) };
            }
        }
    }
    Ok(None)
}

/// Returns the first field that has text, but lies in a column that has no name in the header.
fn stray_field<'a>(record: &'a csv::StringRecord, names: &[String]) -> Option<&'a str> {
    for (index, field) in record.iter().enumerate() {
        let is_unnamed = names.get(index).is_none_or(String::is_empty);
        if is_unnamed && !field.trim().is_empty() {
            return Some(field.trim());
        }
    }
    None
}

/// Returns whether `line` has nothing but blanks, commas, semicolons and quotes, like a spreadsheet's empty row.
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

/// A reader that remembers the last byte that it read, which shows whether the file ends with a line break.
struct LastByteReader<R> {
    input: R,
    last_byte: u8,
}

impl<R: Read> Read for LastByteReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        if let Some(&byte) = buffer[..count].last() {
            self.last_byte = byte;
        }
        Ok(count)
    }
}

/// Returns whether `record` could be the start of a row that a sweep wrote, as opposed to a note that somebody added
/// below the table.
fn could_begin_row(record: &csv::StringRecord, names: &[String]) -> bool {
    record.len() <= names.len() && record.as_slice().trim_start().starts_with(|symbol: char| symbol.is_ascii_digit())
}

/// Checks that the header has each column that the sweep writes exactly once, and no other named column.
fn check_header(names: &[String], with_census: bool) -> Result<(), TableError> {
    let count = |column: &str| names.iter().filter(|&name| name == column).count();
    if let Some(missing) = BASIC_COLUMNS.iter().find(|column| count(column) == 0) {
        return Err(TableError::NotAHeader(missing));
    }
    for name in names.iter().filter(|name| !name.is_empty()) {
        if !COLUMNS.contains(&name.as_str()) || count(name) > 1 {
            return Err(TableError::ExtraColumn(name.clone()));
        }
    }
    if with_census {
        if let Some(missing) = CENSUS_COLUMNS.iter().find(|column| count(column) == 0) {
            return Err(TableError::LacksCensus(missing));
        }
    } else if CENSUS_COLUMNS.iter().any(|column| count(column) > 0) {
        return Err(TableError::HasCensus);
    }
    Ok(())
}
