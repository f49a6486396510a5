// What the host works out once for a search. It mirrors src/search/gpu/tables.rs and ships.rs.

// The words that hold the counts of the commonest kinds of object, 16 bits for each. The glider's count comes first.
const COUNT_WORDS = 6u;
const CLUSTER_PLACES = 4096u;
const CLUSTER_PROBES = 4u;
const SHIP_PLACES = 512u;

// 16x16 cells, two rows a word, with a live cell in the first row and in the first column. This is a struct because
// naga takes an alias of an array for a second type, and then writes invalid SPIR-V, HLSL and MSL.
struct Shape { words: array<u32, 8> }

// One phase of a ship that flies in one direction. Places are relative to the top-left corner of its cells.
struct ShipPhase {
    // 8x8 cells, a byte for each row. They are all dead in an empty place of the table.
    cells: vec2u,
    // How far its corner moves in a generation, and in a step.
    generation_shift: vec2i,
    step_shift: vec2i,
    // In cells a generation.
    velocity: vec2f,
    // A box that holds every later phase if it moves at that velocity.
    hull_start: vec2f,
    hull_end: vec2f,
    // The first and the last cell of the box outside which no cell can affect it within a step.
    danger_first: vec2i,
    danger_last: vec2i,
    // The places in the table of its phases a generation and a step later.
    after_generation: u32,
    after_step: u32,
    period: u32,
    // The host's number for its kind. The glider's is 0.
    kind: u32,
}

struct KnownCluster { shape: Shape, counts: array<u32, COUNT_WORDS> }

// A tile of the soup. For each cell, the two halves of a word number the bits of the hash that make it live.
struct SoupTile { index: u32, sources: array<u32, 160> }

struct Tables {
    root_length: u32,
    // The difference between the numbers of a batch's soups.
    soup_stride: u32,
    soup_tile_count: u32,
    padding: u32,
    // A hash table, by the cells of each phase.
    ship_phases: array<ShipPhase, SHIP_PLACES>,
    // A byte a word.
    root: array<u32, 200>,
    soup_tiles: array<SoupTile, 16>,
    // A hash table, by shape.
    clusters: array<KnownCluster, CLUSTER_PLACES>,
}

@group(0) @binding(3) var<storage, read> tables: Tables;

// Adds a word to the hash of a ship's cells or of a shape.
fn mix_hash(hash: u32, word: u32) -> u32 {
    let product = (hash ^ word) * 0x9e3779b1u;
    return product ^ (product >> 15u);
}
