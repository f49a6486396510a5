// Steps the tiles of a list by HALO generations, and wakes for the next pass every tile within HALO cells
// of a cell that changed. src/engine/skipping.rs says why the others need no stepping.

// For each tile, the number of the last pass that it was woken for.
@group(0) @binding(3) var<storage, read_write> wake_pass: array<atomic<u32>>;
// The numbers of the tiles to step, as gather.wgsl listed them.
@group(0) @binding(4) var<storage, read_write> awake: array<u32>;

// Wakes the tiles near a box of changed cells, whose top-left cell on the whole grid is `first`. Coordinates wrap even
// at a dead border, which only wakes extra tiles.
fn wake_near(first: vec2u, size: vec2u) {
    let tile = vec2u(TILE_TEXELS * 128u, TILE_ROWS);
    for (var down = 0u; down < size.y + 2u * HALO;) {
        let y = wrap(first.y + down - HALO, grid.full_height);
        for (var across = 0u; across < size.x + 2u * HALO;) {
            let x = wrap(first.x + across - HALO, grid.width);
            atomicStore(&wake_pass[y / tile.y * grid.tiles_across + x / tile.x], grid.pass_number + 1u);
            across += min(tile.x - x % tile.x, grid.width - x);
        }
        down += min(tile.y - y % tile.y, grid.full_height - y);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) index: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = awake[index.x];
    // A tile that starts in the slab above is moved down. It then overlaps the next tile, and both store
    // the same cells there.
    let top = max(tile / grid.tiles_across * TILE_ROWS, grid.top) - grid.top + grid.origin.y;
    let corner = vec2u(tile % grid.tiles_across * TILE_TEXELS, top);
    let inside = step_tile(corner, lane);
    let place = lane_place(corner, lane);
    if !stores_column(corner, place.x) { return; }

    var changed_columns = vec4u();
    var changed_rows = 0u;
    for (var r = 0u; r < ROWS; r += 1u) {
        if stores_row(corner, place.y + r) {
            let changed = differing(rows[r], load_state(place + vec2u(0u, r))) & inside;
            changed_columns |= changed;
            changed_rows |= u32(any(changed != vec4u())) << r;
            store_state(place + vec2u(0u, r), masked(rows[r], inside));
        }
    }
    if changed_rows == 0u { return; }
    let first = vec2u(first_cell(changed_columns), countTrailingZeros(changed_rows));
    let end = vec2u(end_of_cells(changed_columns), 32u - countLeadingZeros(changed_rows));
    wake_near(vec2u(place.x * 128u, place.y - grid.origin.y + grid.top) + first, end - first);
}
