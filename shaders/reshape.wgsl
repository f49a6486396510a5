// Copies a band of one grid into a slab of another, at any offset.

// Mirrors `ReshapeUniform` in src/engine/gpu/transfer.rs.
struct Reshape {
    // Where the band's top-left cell goes: a column of the new grid, and a row of its slab's texture.
    left: u32,
    texture_top: u32,
    plane_rows: u32,
    // Whether dying cells are dropped, so that only the cells in state 1 are copied.
    live_only: u32,
}

@group(0) @binding(2) var<uniform> reshape: Reshape;
@group(0) @binding(3) var destination: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let right = reshape.left + band.right - band.left;
    let column = reshape.left / 128u + id.x;
    let y = band.top + id.y;
    if column * 128u >= right || y >= band.bottom { return; }
    var live = vec4u();
    for (var plane = 0u; plane < band.planes; plane++) {
        let cells = load_cells(column * 128u - reshape.left + band.left, y, plane) & cells_between(column, reshape.left, right);
        live = select(live & ~cells, cells, plane == 0u);
        if reshape.live_only == 0u {
            textureStore(destination, vec2u(column, reshape.texture_top + id.y + plane * reshape.plane_rows), cells);
        }
    }
    if reshape.live_only != 0u { textureStore(destination, vec2u(column, reshape.texture_top + id.y), live); }
}
