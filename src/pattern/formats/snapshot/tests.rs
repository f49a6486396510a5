//! Tests the format's exact bytes, and that files which break the format are refused.

use super::*;
use crate::life::{Size, Soup, Symmetry};
use crate::pattern::RuleFinder;
use crate::pattern::{Notes, Pattern};

const LIMITS: Limits = Limits { memory: 1 << 20, cells: 1 << 41 };

/// A cell's column, row and state.
type Cell = (i64, i64, u8);

fn load(bytes: &[u8], planes: u32) -> Result<(Header, Vec<Cell>), ReadError> {
    let pattern = Pattern::from_reader(bytes, LIMITS, &RuleFinder::default())?;
    let mut cells = Vec::new();
    pattern.stream(planes, |corner: Point, tile: &BitGrid| {
        assert!(tile.planes() == planes && BitGrid::bytes_needed(tile.size(), 1) <= 1 << 20);
        cells.extend(tile.cells().map(|(x, y, state)| (corner.x + i64::from(x), corner.y + i64::from(y), state)));
        Ok::<(), ReadError>(())
    })?;
    cells.sort_by_key(|&(x, y, _)| (y, x));
    Ok((pattern.header, cells))
}

fn saved(header: &Header, cells: &[Cell]) -> Vec<u8> {
    let cell_rect = |&(x, y, _): &Cell| Rect::of_cell(Point { x, y });
    let read = |part: Rect| {
        let mut tile = BitGrid::new(part.size().unwrap(), header.rule.as_ref().unwrap().rule.planes());
        assert!(tile.words().len() * 8 <= 1 << 20);
        for &(x, y, state) in cells.iter().filter(|cell| part.contains(cell_rect(cell))) {
            tile.set_state((x - part.left) as u32, (y - part.top) as u32, state);
        }
        Ok::<BitGrid, WriteError>(tile)
    };
    let mut bytes = Vec::new();
    write(&mut bytes, header, cells.iter().map(cell_rect).reduce(Rect::union), read).unwrap();
    bytes
}

fn header(rule: &str) -> Header {
    let soup =
        Soup { seed: u64::MAX, density: "0.30000000000000004".parse().unwrap(), symmetry: Symmetry::D4, region: None };
    let notes = Notes { name: Some(" a\n\"b\"\0".into()), author: None, comments: vec![String::new(), "é ".into()] };
    Header { rule: Some(rule.parse().unwrap()), generation: u64::MAX, notes, soup: Some(soup) }
}

/// A file of these chunks, with valid checksums.
fn forged(chunks: &[(ChunkKind, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let has_nodes = chunks.iter().any(|(kind, _)| *kind == ChunkKind::Node);
    let mut writer = ChunkWriter::start(&mut bytes, if has_nodes { Version::Nodes } else { Version::Tiles }).unwrap();
    for (kind, payload) in chunks {
        writer.write(*kind, payload).unwrap();
    }
    bytes
}

fn head(width: u64, height: u64, planes: u32) -> (ChunkKind, Vec<u8>) {
    let bounds = format!(r#"{{"x":-1,"y":5,"width":{width},"height":{height}}}"#);
    (ChunkKind::Head, format!(r#"{{"generation":0,"bounds":{bounds},"planes":{planes},"comments":[]}}"#).into())
}

fn tile(place: [u32; 4], bytes: &[u8]) -> (ChunkKind, Vec<u8>) {
    (ChunkKind::Tile, [place.map(u32::to_le_bytes).as_flattened(), &zstd::bulk::compress(bytes, 1).unwrap()].concat())
}

fn done(highest_state: u8) -> (ChunkKind, Vec<u8>) {
    (ChunkKind::Done, vec![highest_state])
}

#[track_caller]
fn refuse(bytes: &[u8], words: &str) {
    let message = load(bytes, 2).unwrap_err().to_string();
    assert!(message.contains(words) && !message.contains('\n'), "{message}");
}

#[test]
fn tiles_are_laid_out_as_documented() {
    let planes = [[0b10, 0x80], [0, 1], [0b10, 0], [1, 0]];
    let file = forged(&[head(2, 9, 2), tile([0, 0, 2, 9], planes.as_flattened()), done(3)]);
    assert_eq!(load(&file, 2).unwrap().1, [(-1, 6, 3), (0, 12, 1), (-1, 13, 2), (0, 13, 1)]);
}

#[test]
fn notes_have_their_documented_keys_and_unknown_keys_are_ignored() {
    let json = r#"{"generation":7,"planes":1,"name":"N","author":"A","comments":["C"],"later":[]}"#;
    let (header, _) = load(&forged(&[(ChunkKind::Head, json.into()), done(0)]), 1).unwrap();
    assert_eq!(header.notes, Notes { name: Some("N".into()), author: Some("A".into()), comments: vec!["C".into()] });
}

#[test]
fn wide_tall_sparse_and_empty_worlds_come_back_in_small_pieces() {
    let scattered: Vec<Cell> = (0..200).map(|y| (y * 7919 % 300_000 - 5, y - 3, 1)).collect();
    let wide = vec![(-20_000_000, 0, 1), (131_071, 0, 1), (20_000_000, 2, 1)];
    for cells in [scattered, wide, vec![(7, -9, 1), (7, 3_000_000, 1)], Vec::new()] {
        let bytes = saved(&header("B3/S23"), &cells);
        assert!(bytes.len() < 4000, "{} bytes", bytes.len());
        assert_eq!(load(&bytes, 1).unwrap(), (header("B3/S23"), cells));
    }
}

#[test]
fn cells_may_be_asked_for_in_any_planes_that_hold_them() {
    let cells = [(0, 0, 1), (70, 9, 3)];
    let bytes = saved(&header("2/13/21"), &cells);
    for planes in [2, 5, 8] {
        assert_eq!(load(&bytes, planes).unwrap().1, cells);
    }
    assert!(matches!(load(&bytes, 1), Err(ReadError::TooManyStates(3))));
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let whole = saved(&header("/2/3:T300000,9"), &[(-140_000, 0, 1), (140_000, 1, 2)]);
    for length in 1..whole.len() {
        refuse(&whole[..length], &format!("cut short after {length} bytes"));
    }
    for bit in 0..whole.len() * 8 {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        refuse(&bytes, "snapshot is damaged");
    }
    refuse(&[&whole[..], b"\n"].concat(), "more bytes follow");
    refuse(&[&whole[..4], &whole[5..]].concat(), "text mode");
}

#[test]
fn a_lost_chunk_is_noticed() {
    let chunks = [head(2, 1, 1), tile([0, 0, 1, 1], &[1]), tile([1, 0, 1, 1], &[1]), done(1)];
    let whole = forged(&chunks);
    let start = forged(&chunks[..1]).len();
    let end = forged(&chunks[..2]).len();
    assert_eq!(load(&whole, 1).unwrap().1.len(), 2);
    refuse(&[&whole[..start], &whole[end..]].concat(), "checksum");
}

#[test]
fn a_newer_version_is_named() {
    let start = [&MAGIC[..], &3_u32.to_le_bytes()].concat();
    refuse(&[&start[..], &crc32fast::hash(&start).to_le_bytes()].concat(), "version 3, newer");
}

#[test]
fn good_checksums_do_not_excuse_bad_contents() {
    let cell = || tile([0, 0, 1, 1], &[1]);
    let side = u64::from(Size::MAX_SIDE);
    for (chunks, words) in [
        (vec![cell()], "does not start with a description"),
        (vec![(ChunkKind::Head, b"{".into())], "description is not valid"),
        (vec![head(1, 1, 9)], "1 to 8 bits"),
        (vec![head(0, 1, 1)], "hold no cell"),
        (vec![head(u64::MAX, 1, 1)], "too far"),
        (vec![head(side + 1, 1, 1), cell()], "too large for tiles"),
        (vec![head(1, 1, 1), head(1, 1, 1)], "neither a tile nor the end"),
        (vec![head(1, 1, 1), done(1)], "disagree"),
        (vec![head(1, 1, 1), cell(), done(0)], "disagree"),
        (vec![head(1, 1, 1), (ChunkKind::Tile, vec![0; 15])], "no place"),
        (vec![head(9, 9, 1), tile([1, 0, u32::MAX, 1], &[1])], "outside"),
        (vec![head(9, 9, 1), tile([0, 0, 1, 0], &[])], "outside"),
        (vec![head(1 << 20, 1 << 20, 1), tile([0, 0, 1 << 20, 1 << 20], &[1])], "larger than the format allows"),
        (vec![head(9, 9, 1), cell(), cell()], "overlap"),
        (vec![head(9, 9, 1), tile([0, 0, 2, 1], &[1]), done(1)], "does not unpack"),
        (vec![head(9, 9, 1), tile([0, 0, 2, 1], &[1; 1000]), done(1)], "does not unpack"),
        (vec![head(1, 1, 2), tile([0, 0, 1, 1], &[1, 1]), done(2)], "state is higher"),
        (vec![head(1, 1, 3), tile([0, 0, 1, 1], &[1, 0, 1]), done(1)], "state is higher"),
    ] {
        refuse(&forged(&chunks), words);
    }
    let start = forged(&[]);
    let label = [*b"HEAD", u32::MAX.to_le_bytes()].concat();
    let checksum = crc32fast::hash(&[&start[..12], &label].concat()).to_le_bytes();
    refuse(&[&start[..], &label, &checksum].concat(), "longer than the format allows");
}

/// A chunk of these records, each a level and its first numbers. The rest of its numbers are 0.
fn nodes(records: &[(u8, &[u32])]) -> (ChunkKind, Vec<u8>) {
    let record = |&(level, values): &(u8, &[u32])| {
        let all = values.iter().copied().chain(std::iter::repeat(0)).take(if level == 5 { 32 } else { 4 });
        [vec![level], all.flat_map(u32::to_le_bytes).collect()].concat()
    };
    (ChunkKind::Node, zstd::bulk::compress(&records.iter().flat_map(record).collect::<Vec<u8>>(), 1).unwrap())
}

/// The leaf is the south-west quarter, so its last column is -1 and its first row is 1. `head` starts at (-1, 5).
const LEAF: (u8, &[u32]) = (5, &[0, 0, 0, 0, 1 << 31]);
const ROOT: (u8, &[u32]) = (6, &[0, 0, 1, 0]);

#[test]
fn nodes_are_laid_out_as_documented() {
    let file = forged(&[head(1, 1, 1), nodes(&[LEAF]), nodes(&[ROOT]), done(1)]);
    assert_eq!(load(&file, 1).unwrap().1, [(-1, 5, 1)]);
}

#[test]
fn bad_nodes_are_refused() {
    let cut_short = (ChunkKind::Node, zstd::bulk::compress(&[6, 0], 1).unwrap());
    for (chunks, words) in [
        (vec![nodes(&[LEAF]), done(1)], "no root"),
        (vec![nodes(&[LEAF, (6, &[2])])], "not an earlier node"),
        (vec![nodes(&[LEAF, (7, &[1])])], "one level down"),
        (vec![nodes(&[(64, &[])])], "out of range"),
        (vec![nodes(&[(4, &[])])], "out of range"),
        (vec![cut_short], "cut short"),
        (vec![(ChunkKind::Node, vec![1, 2, 3])], "do not unpack"),
        (vec![nodes(&[LEAF, (6, &[1])]), done(1)], "disagree"),
        (vec![nodes(&[LEAF, ROOT]), done(2)], "disagree"),
        (vec![nodes(&[LEAF, ROOT]), tile([0, 0, 1, 1], &[1])], "neither nodes nor the end"),
    ] {
        refuse(&forged(&[vec![head(1, 1, 1)], chunks].concat()), words);
    }
}
