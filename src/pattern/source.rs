//! Where a pattern's bytes are kept between passes, and how they become text.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use tempfile::{SpooledData, SpooledTempFile};

use super::ReadError;
use super::text::Text;

/// Bytes that can be read from the start any number of times, by several threads at once.
#[derive(Debug)]
pub enum Source {
    Bytes(Vec<u8>),
    File(Mutex<File>, Stamp),
}

/// A file's length and the time of its last change.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(file: &File) -> Stamp {
    file.metadata().ok().map(|about| (about.len(), about.modified().ok()))
}

impl Source {
    pub fn of_file(file: File) -> Self {
        let opened = stamp(&file);
        Self::File(file.into(), opened)
    }

    /// Whether another program has written into the file since it was opened.
    pub fn has_changed(&self) -> bool {
        match self {
            Self::Bytes(_) => false,
            Self::File(file, opened) => stamp(&file.lock().unwrap_or_else(PoisonError::into_inner)) != *opened,
        }
    }

    pub fn reader(&self) -> Box<dyn Read + '_> {
        match self {
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::File(file, _) => Box::new(SharedFile { file, offset: 0 }),
        }
    }
}

struct SharedFile<'a> {
    file: &'a Mutex<File>,
    offset: u64,
}

impl Read for SharedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

/// Keeps a copy of what is read through it.
pub struct Spool<R> {
    input: R,
    copy: SpooledTempFile,
}

impl<R> Spool<R> {
    /// Small patterns stay in memory, so they need no temporary folder.
    const IN_MEMORY: usize = 1 << 20;

    pub fn new(input: R) -> Self {
        Self { input, copy: SpooledTempFile::new(Self::IN_MEMORY) }
    }

    pub fn into_source(self) -> Source {
        match self.copy.into_inner() {
            SpooledData::InMemory(cursor) => Source::Bytes(cursor.into_inner()),
            SpooledData::OnDisk(file) => Source::of_file(file),
        }
    }
}

impl<R: Read> Read for Spool<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map_err(|error| io::Error::other(ReadError::Spool(error)))?;
        Ok(count)
    }
}

/// The text of `input`, inflated if it is gzipped.
pub fn open<'a>(mut input: impl Read + 'a) -> Result<Text<'a>, ReadError> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    let mut start = Vec::new();
    input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
    let is_gzip = start == GZIP_MAGIC;
    let whole = Cursor::new(start).chain(input);
    let bytes: Box<dyn Read> = if is_gzip { Box::new(Inflater(MultiGzDecoder::new(whole))) } else { Box::new(whole) };
    Ok(Text::new(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))))
}

/// Tells faults of the gzip stream from those of the disk below it.
struct Inflater<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Inflater<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        self.0.read(buffer).map_err(|error| match error.kind() {
            InvalidData | InvalidInput | UnexpectedEof => io::Error::other(ReadError::Gzip(error)),
            _ => error,
        })
    }
}
