// The tables that the host builds once for a search. They mirror tables.rs and ships.rs in src/soups/search/gpu/.

// The number of words that hold the counts of the commonest kinds of object, at 16 bits for each kind. The glider's
// count comes first.
const COUNT_WORDS = 6u;
const CLUSTER_PLACES = 4096u;
const CLUSTER_PROBES = 4u;
const SHIP_PLACES = 512u;

// 16x16 cells, two rows a word, with a live cell in the first row and in the first column. This is a struct because
// naga takes an alias of an array for a second type, and then writes invalid SPIR-V, HLSL and MSL.
struct Shape { words: array<u32, 8> }

// One phase of a ship that flies in one direction. Positions are relative to the top-left corner of its cells.
struct ShipPhase {
    // 8x8 cells, a byte for each row. They are all dead in an empty place of the table.
    cells: vec2u,
    // How far the ship's corner moves in a generation, and in a step.
    generation_shift: vec2i,
    step_shift: vec2i,
    // The ship's velocity, in cells a generation.
    velocity: vec2f,
    // The ship's hull: a box that contains every later phase if it moves at `velocity`.
    hull_start: vec2f,
    hull_end: vec2f,
    // The first and the last cell of the box outside which no cell can affect the ship within a step.
    danger_first: vec2i,
    danger_last: vec2i,
    // The places in the table of the ship's phases a generation later and a step later.
    after_generation: u32,
    after_step: u32,
    period: u32,
    // The host's number for the ship's kind. The glider's number is 0.
    kind: u32,
}

// A common cluster, and what it adds to the count of each common kind.
struct KnownCluster { shape: Shape, counts: array<u32, COUNT_WORDS> }

// A tile that the soup starts in. `sources` has a word for each cell. Each half of the word is the number of a bit of
// the seed's hash, and the cell is live if either bit is set.
struct SoupTile { index: u32, sources: array<u32, 160> }

struct Tables {
    root_length: u32,
    // The difference between the numbers of consecutive soups in a batch.
    soup_stride: u32,
    soup_tile_count: u32,
    padding: u32,
    // A hash table whose key is a phase's cells.
    ship_phases: array<ShipPhase, SHIP_PLACES>,
    // The text that every seed starts with, one byte in each word.
    root: array<u32, 200>,
    soup_tiles: array<SoupTile, 16>,
    // A hash table whose key is a cluster's shape.
    clusters: array<KnownCluster, CLUSTER_PLACES>,
}

@group(0) @binding(3) var<storage, read> tables: Tables;

// Adds a word to the hash of a ship's cells or of a shape.
fn mix_hash(hash: u32, word: u32) -> u32 {
    let product = (hash ^ word) * 0x9e3779b1u;
    return product ^ (product >> 15u);
}
