//! The cells of a version 2 snapshot: a quadtree, with a record for each distinct node, children first.

use std::io::Read;

use foldhash::HashMap;

use super::chunk::{ChunkKind, ChunkReader, ChunkWriter, damaged, little_endian_u32};
use super::description::Description;
use crate::hashlife::quadtree::{
    self, LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, MAX_ROOT_LEVEL, Node, OutOfMemory, Quadtree, Root, Store, Tree,
};
use crate::pattern::{ReadError, WriteError};

/// The format's limit on what one chunk unpacks to.
const MAX_UNPACKED_BYTES: usize = 4 << 20;

/// The writer starts a new chunk once the records of the current one reach this size, before compression.
const TARGET_CHUNK_BYTES: usize = 1 << 20;

const ZSTD_LEVEL: i32 = 3;

/// Writes the nodes of a tree, and returns the highest state of any cell.
pub fn write(chunks: &mut ChunkWriter<'_>, Tree { store, root }: Tree<'_>) -> Result<u8, WriteError> {
    let mut writer = NodeWriter { chunks, store, numbers: HashMap::default(), records: Vec::new(), highest_state: 0 };
    writer.number_of(root.node, root.level)?;
    writer.flush()?;
    Ok(writer.highest_state)
}

struct NodeWriter<'a, 'out> {
    chunks: &'a mut ChunkWriter<'out>,
    store: &'a Store,
    /// The record number of each node that has been written.
    numbers: HashMap<Node, u32>,
    /// The records that are waiting to be compressed into the next chunk.
    records: Vec<u8>,
    highest_state: u8,
}

impl NodeWriter<'_, '_> {
    /// Returns a node's record number, after writing the node and its descendants if they have not been written yet.
    /// Records are numbered from 1, and an empty node has the number 0.
    fn number_of(&mut self, node: Node, level: u32) -> Result<u32, WriteError> {
        if node.is_empty() {
            return Ok(0);
        }
        if let Some(&number) = self.numbers.get(&node) {
            return Ok(number);
        }
        let mut children = [0; 4];
        let values = if level == LEAF_LEVEL {
            self.highest_state = self.highest_state.max(highest_state(self.store.cells(node)));
            self.store.cells(node).as_flattened()
        } else {
            for (number, child) in children.iter_mut().zip(self.store.children(node)) {
                *number = self.number_of(child, level - 1)?;
            }
            // A child is stored as its distance back from this record. Distances are small, so they compress better
            // than record numbers.
            children = children.map(|child| if child == 0 { 0 } else { self.numbers.len() as u32 + 1 - child });
            &children
        };
        if self.records.len() >= TARGET_CHUNK_BYTES {
            self.flush()?;
        }
        self.records.push(level as u8);
        self.records.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        self.numbers.insert(node, self.numbers.len() as u32 + 1);
        Ok(self.numbers.len() as u32)
    }

    fn flush(&mut self) -> Result<(), WriteError> {
        let records = std::mem::take(&mut self.records);
        self.chunks.write(ChunkKind::Node, &zstd::bulk::compress(&records, ZSTD_LEVEL)?)
    }
}

/// Reads the chunks after the description into a tree of at most `limit` bytes. Returns the tree and the highest state
/// of any cell.
pub fn read(
    chunks: &mut ChunkReader<impl Read>,
    description: &Description,
    limit: u64,
) -> Result<(Quadtree, u8), ReadError> {
    let mut reader = NodeReader { store: Store::new(description.planes), nodes: Vec::new(), highest_state: 0 };
    loop {
        let chunk = chunks.next()?;
        let fault = |cause: &str| damaged(chunk.offset, cause);
        match (chunk.kind, &chunk.payload[..]) {
            (ChunkKind::Node, packed) => {
                let records =
                    zstd::bulk::decompress(packed, MAX_UNPACKED_BYTES).map_err(|_| fault("its nodes do not unpack"))?;
                reader.add(&records).map_err(fault)?;
                if reader.store.bytes() + size_of_val(&reader.nodes[..]) as u64 > limit.min(Store::MAX_BYTES / 2) {
                    return Err(OutOfMemory(limit).into());
                }
            }
            (ChunkKind::Done, &[highest_state]) => {
                let NodeReader { mut store, nodes, .. } = reader;
                let root =
                    nodes.last().filter(|root| root.level > LEAF_LEVEL).ok_or_else(|| fault("it has no root"))?;
                let quadtree = Quadtree { root: root.shrunk(&mut store), store };
                if quadtree::bounding_box(quadtree.tree()) != description.bounds
                    || highest_state != reader.highest_state
                {
                    return Err(fault("its description and its nodes disagree"));
                }
                chunks.expect_end()?;
                return Ok((quadtree, highest_state));
            }
            _ => return Err(fault("this chunk holds neither nodes nor the end")),
        }
    }
}

struct NodeReader {
    store: Store,
    /// The node and the level of each record so far.
    nodes: Vec<Root>,
    highest_state: u8,
}

impl NodeReader {
    /// Adds the records of one chunk to the store. A record is a level, followed by a leaf's rows or by the distances
    /// back to a branch's four children.
    fn add(&mut self, mut records: &[u8]) -> Result<(), &'static str> {
        let planes = self.store.planes() as usize;
        while let Some((&level, rest)) = records.split_first() {
            let level = u32::from(level);
            let length = if level == LEAF_LEVEL { planes * size_of::<LeafPlane>() } else { size_of::<[u32; 4]>() };
            let (bytes, rest) = rest.split_at_checked(length).ok_or("a node is cut short")?;
            let values = bytes.chunks(4).map(little_endian_u32);
            let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
            let mut children = [Node::EMPTY; 4];
            let node = if level == LEAF_LEVEL {
                for (row, value) in cells.as_flattened_mut().iter_mut().zip(values) {
                    *row = value;
                }
                self.highest_state = self.highest_state.max(highest_state(&cells[..planes]));
                self.store.leaf(&cells[..planes])
            } else if (LEAF_LEVEL..=MAX_ROOT_LEVEL).contains(&level) {
                for (child, distance) in children.iter_mut().zip(values).filter(|&(_, distance)| distance != 0) {
                    let earlier = self.nodes.len().checked_sub(distance as usize).map(|index| self.nodes[index]);
                    let earlier = earlier.filter(|earlier| earlier.level == level - 1);
                    *child = earlier.ok_or("a node's quarter is not an earlier node, one level down")?.node;
                }
                self.store.branch(children)
            } else {
                return Err("a node's level is out of range");
            };
            self.nodes.push(Root { node, level });
            records = rest;
        }
        Ok(())
    }
}

fn highest_state(cells: &[LeafPlane]) -> u8 {
    let in_row = |y: usize| super::tile::highest_state_in(cells.len() as u32, |plane| cells[plane as usize][y].into());
    (0..LEAF_SIDE).map(in_row).max().unwrap_or(0)
}
