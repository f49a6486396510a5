// Steps a rectangle of tiles.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let corner = grid.origin + tile.xy * vec2u(TILE_TEXELS, TILE_ROWS);
    let inside = step_tile(corner, lane);
    let place = lane_place(corner, lane);
    if !stores_column(corner, place.x) { return; }
    for (var r = 0u; r < ROWS; r += 1u) {
        if stores_row(corner, place.y + r) {
            store_state(place + vec2u(0u, r) - grid.destination_origin, masked(rows[r], inside));
        }
    }
}
