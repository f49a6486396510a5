// What the host works out once for a search. It mirrors src/search/gpu/tables.rs.

// Of 16 bits each, for the commonest kinds of object. The glider's comes first.
const COUNT_WORDS = 6u;
const CLUSTER_PLACES = 4096u;
const CLUSTER_PROBES = 4u;

// 16x16 cells, two rows a word, with a live cell in the first row and in the first column.
alias Shape = array<u32, 8>;

struct GliderPhase {
    direction: vec2i,
    // How far its box moves in a step, and the phase that it then has.
    shift: vec2i,
    next: u32,
    // Its 3x3 cells, in reading order.
    cells: u32,
}

struct KnownCluster { shape: Shape, counts: array<u32, COUNT_WORDS> }

// A tile of the soup. For each cell, the two halves of a word number the bits of the hash that make it live.
struct SoupTile { index: u32, sources: array<u32, 160> }

struct Tables {
    root_length: u32,
    // The difference between the numbers of a batch's soups.
    soup_stride: u32,
    soup_tile_count: u32,
    glider_phase_count: u32,
    glider_phases: array<GliderPhase, 16>,
    // A byte a word.
    root: array<u32, 200>,
    soup_tiles: array<SoupTile, 16>,
    clusters: array<KnownCluster, CLUSTER_PLACES>,
}

@group(0) @binding(3) var<storage, read> tables: Tables;
