//! Keeps a pattern's bytes so that they can be parsed more than once. It also decompresses gzip, and tells the binary
//! formats from text.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use image::ImageFormat;
use tempfile::{SpooledData, SpooledTempFile};

use super::ReadError;
use super::formats::{npy, npz, pbm, snapshot};
use super::limits::MAX_BYTES_WITHOUT_CELLS;
use super::shared::text::Text;

/// Bytes that can be read from the start any number of times, by several threads at once.
#[derive(Debug)]
pub enum StoredInput {
    Bytes(Vec<u8>),
    /// An open file, and the stamp that it had when it was opened.
    File(Mutex<File>, Option<FileStamp>),
}

/// A file's length and the time of its last change.
#[derive(Debug, PartialEq, Eq)]
pub struct FileStamp {
    length: u64,
    modified: Option<SystemTime>,
}

/// Returns the file's current stamp, or `None` if its metadata cannot be read.
fn stamp(file: &File) -> Option<FileStamp> {
    let metadata = file.metadata().ok()?;
    Some(FileStamp { length: metadata.len(), modified: metadata.modified().ok() })
}

impl StoredInput {
    pub fn of_file(file: File) -> Self {
        let opened = stamp(&file);
        Self::File(file.into(), opened)
    }

    /// Returns whether another program has written into the file since it was opened.
    pub fn has_changed(&self) -> bool {
        match self {
            Self::Bytes(_) => false,
            Self::File(file, opened) => stamp(&file.lock().unwrap_or_else(PoisonError::into_inner)) != *opened,
        }
    }

    /// Returns a reader that starts at the first byte.
    pub fn reader(&self) -> Box<dyn Read + '_> {
        match self {
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::File(file, _) => Box::new(SharedFile { file, offset: 0 }),
        }
    }
}

/// A reader with an offset of its own, so that several readers can use one open file at the same time.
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

/// Keeps a copy of what is read through it, so that a pipe can be read a second time.
pub struct Spool<R> {
    input: R,
    copy: SpooledTempFile,
}

impl<R> Spool<R> {
    /// The size above which the copy moves to a temporary file. Smaller patterns need no temporary folder.
    const MAX_BYTES_IN_MEMORY: usize = 1 << 20;

    pub fn new(input: R) -> Self {
        Self { input, copy: SpooledTempFile::new(Self::MAX_BYTES_IN_MEMORY) }
    }

    pub fn into_stored(self) -> StoredInput {
        match self.copy.into_inner() {
            SpooledData::InMemory(cursor) => StoredInput::Bytes(cursor.into_inner()),
            SpooledData::OnDisk(file) => StoredInput::of_file(file),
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

/// A file's contents after decompression, sorted by the kind of parser that they need.
pub enum OpenedInput<'a> {
    Text(Text<'a>),
    /// The binary `.ash` format.
    Snapshot(Box<dyn Read + 'a>),
    Npy(Box<dyn Read + 'a>),
    Npz(Box<dyn Read + 'a>),
    Pbm(Box<dyn Read + 'a>),
    Picture(Box<dyn Read + 'a>, ImageFormat),
}

/// Decompresses `input` if it is gzipped, and decides from its first bytes which kind of file it is.
pub fn open<'a>(input: impl Read + 'a) -> Result<OpenedInput<'a>, ReadError> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    /// The number of bytes that decide the kind of file. It allows for comments in the header of a PBM.
    const SIGNATURE_BYTES: usize = 4096;

    let (start, mut bytes) = peek(input, GZIP_MAGIC.len())?;
    if start == GZIP_MAGIC {
        bytes = Box::new(GzipReader(MultiGzDecoder::new(IdleLimitedInput { input: bytes, idle_bytes: 0 })));
    }
    let (start, bytes) = peek(bytes, SIGNATURE_BYTES)?;
    match pbm::variant(&start) {
        Some(b'1' | b'4') => return Ok(OpenedInput::Pbm(bytes)),
        Some(_) => return Ok(OpenedInput::Picture(bytes, ImageFormat::Pnm)),
        None => {}
    }
    if start.starts_with(npy::MAGIC) {
        return Ok(OpenedInput::Npy(Box::new(io::BufReader::new(bytes))));
    }
    if start.starts_with(npz::MAGIC) {
        return Ok(OpenedInput::Npz(Box::new(io::BufReader::new(bytes))));
    }
    if snapshot::is_snapshot(&start[..start.len().min(snapshot::MAGIC.len())]) {
        return Ok(OpenedInput::Snapshot(bytes));
    }
    // The title of a text may begin with a picture's signature, such as "BM" or "P4", but text has no control
    // characters.
    let is_binary = start.iter().any(|&byte| byte < b'\t') || !start.first().is_some_and(u8::is_ascii);
    if is_binary && let Ok(format) = image::guess_format(&start) {
        return Ok(OpenedInput::Picture(bytes, format));
    }
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(OpenedInput::Text(Text::new(Box::new(decoder))))
}

/// Returns the first `count` bytes of `input`, and a reader that still starts with them.
fn peek<'a>(mut input: impl Read + 'a, count: usize) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(count as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// Decompresses gzip, and reports its errors separately from those of the underlying reader.
struct GzipReader<R>(MultiGzDecoder<IdleLimitedInput<R>>);

impl<R: Read> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        self.0.get_mut().idle_bytes = 0;
        self.0.read(buffer).map_err(|error| match error.kind() {
            InvalidData | InvalidInput | UnexpectedEof => io::Error::other(ReadError::Gzip(error)),
            _ => error,
        })
    }
}

/// Stops an endless gzip stream that decompresses to nothing. The text's own limit counts only
/// decompressed bytes, so it cannot catch that.
struct IdleLimitedInput<R> {
    input: R,
    /// The number of compressed bytes that have been read since the decoder last produced any output.
    idle_bytes: u64,
}

impl<R: Read> Read for IdleLimitedInput<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.idle_bytes > MAX_BYTES_WITHOUT_CELLS {
            return Err(io::Error::other(ReadError::IdleGzip));
        }
        let count = self.input.read(buffer)?;
        self.idle_bytes += count as u64;
        Ok(count)
    }
}
