//! The container of a snapshot: its magic number, its version, and chunks with checksums.
//!
//! Each checksum is the CRC-32 of the whole file so far, so a chunk that is lost, repeated or moved
//! is noticed too. Earlier checksums are left out of it: a CRC that takes in its own value always
//! comes to the same state, and would forget what went before.

use std::io::{Read, Write};

use crc32fast::Hasher;

use crate::pattern::{ReadError, SnapshotError, WriteError};

/// Modelled on PNG's, so that a transfer in text mode changes it and is detected.
pub const MAGIC: [u8; 8] = *b"\x89ASH\r\n\x1a\n";

/// How a snapshot holds its cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Tiles = 1,
    Nodes = 2,
}

/// No length in a file can make a reader allocate more than this.
const LONGEST_PAYLOAD: u32 = 8 << 20;

/// Whether a file with these first bytes is a snapshot, even a truncated or damaged one.
pub fn is_snapshot(start: &[u8]) -> bool {
    let matching = start.iter().zip(MAGIC).filter(|&(&found, expected)| found == expected).count();
    matching >= MAGIC.len() - 1 || start.starts_with(&MAGIC[..4]) || !start.is_empty() && MAGIC.starts_with(start)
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
    /// Where it starts in the file.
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
        let length = u32::try_from(payload.len()).ok().filter(|&length| length <= LONGEST_PAYLOAD);
        let length = length.ok_or(WriteError::NotesTooLong(LONGEST_PAYLOAD.into()))?;
        self.write_checked([kind.tag(), length.to_le_bytes()].as_flattened())?;
        self.write_checked(payload)
    }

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
        match number(&reader.read_checked(4)?) {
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
        let length = number(&label[4..]);
        let kind = ChunkKind::ALL.into_iter().find(|kind| kind.tag() == tag);
        let kind = kind.ok_or_else(|| damaged(offset, "a chunk is of no known kind"))?;
        if length > LONGEST_PAYLOAD {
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

    fn read_checked(&mut self, count: usize) -> Result<Vec<u8>, ReadError> {
        let offset = self.offset;
        let mut bytes = self.read(count + 4)?;
        let stored = number(&bytes.split_off(count));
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

/// The value of four little-endian bytes.
pub fn number(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
