// What one dispatch of the step kernel works on.

// Mirrors `StepUniform` in src/engine/gpu/kernel.rs.
struct Grid {
    width: u32,
    // The rows in a plane of the slab, ghosts included.
    height: u32,
    generations: u32,
    dead_edges: u32,
    // The first texel of the first tile.
    origin: vec2u,
    // Subtracted from each texel's coordinates as it is stored.
    destination_origin: vec2u,
    destination_plane_rows: u32,
    // Rows from here on are not stored.
    bottom: u32,
    first_parity: u32,
    // The rest is for skipping, whose tiles are numbered in reading order over the whole grid.
    tiles_across: u32,
    // The whole grid's height, and the first of the slab's own rows there.
    full_height: u32,
    top: u32,
    // The tiles to gather, and the dispatch that is to step them.
    first_tile: u32,
    tiles: u32,
    dispatch: u32,
    // Numbers the skipping passes. A tile is awake if its `wake_pass` is this number or later.
    pass_number: u32,
    wakes_all: u32,
    padding: u32,
}

@group(0) @binding(2) var<uniform> grid: Grid;
