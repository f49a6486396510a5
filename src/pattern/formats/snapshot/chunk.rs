//! The container of a snapshot: its magic number, its version, and chunks with checksums.
//!
//! Each checksum is the CRC-32 of the whole file so far, so a chunk that is lost, repeated or moved
//! is noticed too. Earlier checksums are left out of it, because a CRC that is fed its own value always
//! reaches the same state, and would then no longer depend on the earlier bytes.

use std::io::{Read, Write};

use crc32fast::Hasher;

use crate::pattern::{ReadError, SnapshotError, WriteError};

/// The first bytes of a snapshot. They are modelled on PNG's, so that a transfer in text mode changes them and is
/// detected.
pub const MAGIC: [u8; 8] = *b"\x89ASH\r\n\x1a\n";

/// How a snapshot holds its cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Tiles = 1,
    Nodes = 2,
}

/// The maximum length of a chunk's payload, and so the most that a length in a file can make a reader allocate.
const MAX_PAYLOAD_BYTES: u32 = 8 << 20;

/// Whether a file with these first bytes is a snapshot, even a truncated or damaged one.
pub fn is_snapshot(start: &[u8]) -> bool {
    let matching = start.iter().zip(MAGIC).filter(|&(&found, expected)| found == expected).count();
    let has_at_most_one_wrong_byte = matching >= MAGIC.len() - 1;
    // A transfer in text mode changes only the line endings, which are in the second half of the magic number.
    let has_first_half = start.starts_with(&MAGIC[..4]);
    let is_truncated = !start.is_empty() && MAGIC.starts_with(start);
    has_at_most_one_wrong_byte || has_first_half || is_truncated
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChunkKind {
    Head,
    Tile,
    Node,
    Done,
}

impl ChunkKind {
    const ALL: [Self; 4] = [Self::Head, Self::Tile, Self::Node, Self::Done];

    fn tag(self) -> [u8; 4] {
        match self {
            Self::Head => *b"HEAD",
            Self::Tile => *b"TILE",
            Self::Node => *b"NODE",
            Self::Done => *b"DONE",
        }
    }
}

pub struct SnapshotChunk {
    pub kind: ChunkKind,
    pub payload: Vec<u8>,
    /// The position of the chunk's first byte in the file.
    pub offset: u64,
}

pub struct ChunkWriter<'a> {
    out: &'a mut dyn Write,
    checksum: Hasher,
}

impl<'a> ChunkWriter<'a> {
    pub fn start(out: &'a mut dyn Write, version: Version) -> Result<Self, WriteError> {
        let mut writer = Self { out, checksum: Hasher::new() };
        writer.write_checked(&[&MAGIC[..], &(version as u32).to_le_bytes()].concat())?;
        Ok(writer)
    }

    pub fn write(&mut self, kind: ChunkKind, payload: &[u8]) -> Result<(), WriteError> {
        // Cells are cut to fit, so only a description can be too long.
        if payload.len() > MAX_PAYLOAD_BYTES as usize {
            return Err(WriteError::NotesTooLong(MAX_PAYLOAD_BYTES.into()));
        }
        let length = payload.len() as u32;
        self.write_checked([kind.tag(), length.to_le_bytes()].as_flattened())?;
        self.write_checked(payload)
    }

    /// Writes `bytes`, followed by the checksum of the file so far.
    fn write_checked(&mut self, bytes: &[u8]) -> Result<(), WriteError> {
        self.checksum.update(bytes);
        self.out.write_all(bytes)?;
        Ok(self.out.write_all(&self.checksum.clone().finalize().to_le_bytes())?)
    }
}

pub struct ChunkReader<R> {
    input: R,
    checksum: Hasher,
    offset: u64,
}

impl<R: Read> ChunkReader<R> {
    pub fn start(input: R) -> Result<(Self, Version), ReadError> {
        let mut reader = Self { input, checksum: Hasher::new(), offset: 0 };
        if reader.read(MAGIC.len())? != MAGIC {
            return Err(damaged(0, "its magic number is wrong, as after a transfer in text mode"));
        }
        reader.checksum.update(&MAGIC);
        match little_endian_u32(&reader.read_checked(4)?) {
            1 => Ok((reader, Version::Tiles)),
            2 => Ok((reader, Version::Nodes)),
            0 => Err(damaged(0, "there is no version 0")),
            found => Err(SnapshotError::Newer { found, known: Version::Nodes as u32 }.into()),
        }
    }

    pub fn next(&mut self) -> Result<SnapshotChunk, ReadError> {
        let offset = self.offset;
        // The length has a checksum of its own, so that damage to it is not reported as truncation.
        let label = self.read_checked(8)?;
        let tag = &label[..4];
        let length = little_endian_u32(&label[4..]);
        let kind = ChunkKind::ALL.into_iter().find(|kind| kind.tag() == tag);
        let kind = kind.ok_or_else(|| damaged(offset, "a chunk is of no known kind"))?;
        if length > MAX_PAYLOAD_BYTES {
            return Err(damaged(offset, "a chunk is longer than the format allows"));
        }
        Ok(SnapshotChunk { kind, payload: self.read_checked(length as usize)?, offset })
    }

    pub fn expect_end(&mut self) -> Result<(), ReadError> {
        match self.input.by_ref().take(1).read_to_end(&mut Vec::new())? {
            0 => Ok(()),
            _ => Err(damaged(self.offset, "more bytes follow its end")),
        }
    }

    /// Reads `count` bytes, and verifies the checksum that follows them.
    fn read_checked(&mut self, count: usize) -> Result<Vec<u8>, ReadError> {
        let offset = self.offset;
        let mut bytes = self.read(count + 4)?;
        let stored = little_endian_u32(&bytes.split_off(count));
        self.checksum.update(&bytes);
        if stored != self.checksum.clone().finalize() {
            return Err(damaged(offset, "a checksum does not match"));
        }
        Ok(bytes)
    }

    fn read(&mut self, count: usize) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::with_capacity(count);
        self.offset += self.input.by_ref().take(count as u64).read_to_end(&mut bytes)? as u64;
        if bytes.len() < count { Err(SnapshotError::Truncated(self.offset).into()) } else { Ok(bytes) }
    }
}

pub fn damaged(offset: u64, cause: impl Into<String>) -> ReadError {
    SnapshotError::Damaged { offset, cause: cause.into() }.into()
}

/// Returns the value of four little-endian bytes.
pub fn little_endian_u32(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
