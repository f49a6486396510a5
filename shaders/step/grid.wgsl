// The uniform that describes one dispatch of the step kernel.

// Mirrors `StepUniform` in src/engine/gpu/kernel.rs.
struct Grid {
    width: u32,
    // The number of rows in a plane of the slab, ghost rows included.
    height: u32,
    generations: u32,
    dead_edges: u32,
    // The first texel of the first tile.
    origin: vec2u,
    // The offset that is subtracted from each texel's coordinates as it is stored.
    destination_origin: vec2u,
    destination_plane_rows: u32,
    // Rows from here on are not stored.
    bottom: u32,
    // 1 if the pass starts from an odd generation, and 0 otherwise.
    first_parity: u32,
    // This field and those after it are for skipping, whose tiles are numbered in reading order over the whole grid.
    tiles_across: u32,
    // The whole grid's height, and the first row of the grid that the slab owns.
    full_height: u32,
    top: u32,
    // The first tile to gather, the number of tiles, and the index of the indirect dispatch that steps the awake ones.
    first_tile: u32,
    tiles: u32,
    dispatch: u32,
    // The number of this skipping pass. A tile is awake if its `wake_pass` is this number or later.
    pass_number: u32,
    // Whether every tile counts as awake, whatever its `wake_pass` is.
    wakes_all: u32,
    padding: u32,
}

@group(0) @binding(2) var<uniform> grid: Grid;
