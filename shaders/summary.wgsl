// Adds a band's occupied and active cells to the blocks that it touches.
// The twin of src/life/summary.rs.

struct Window {
    level: u32,
    // The index of the block that holds the band's top-left cell, and the blocks in a row.
    first_block: u32,
    across: u32,
    // The rows from one plane of `later` to the next, or 0 if activity is not wanted.
    later_plane_rows: u32,
}

@group(0) @binding(2) var<uniform> window: Window;
// The share of occupied cells in the low half, and of active ones in the high.
@group(0) @binding(3) var<storage, read_write> blocks: array<u32>;
// The band some generations on, from its first texel and row.
@group(0) @binding(4) var later: texture_2d<u32>;
// Where shares are rounded, the occupied and active cells that the bands have found so far.
@group(0) @binding(5) var<storage, read_write> counts: array<vec2u>;

// In 32,768ths of a block, rounded up.
fn share(count: u32) -> u32 {
    let bits = 2u * window.level;
    if bits <= 15u { return count << (15u - bits); }
    return (count + (1u << (bits - 15u)) - 1u) >> (bits - 15u);
}

fn load_later(column: u32, y: u32, plane: u32) -> vec4u {
    if window.later_plane_rows == 0u { return vec4u(); }
    return textureLoad(later, vec2u(column - band.left / 128u, y - band.top + plane * window.later_plane_rows), 0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let side = 1u << window.level;
    let corner = (vec2u(band.left, band.top) / side + id.xy) * side;
    if corner.x >= band.right || corner.y >= band.bottom { return; }
    var occupied = 0u;
    var changing = 0u;
    var state = 0u;
    for (var column = corner.x / 128u; column * 128u < min(corner.x + side, band.right); column++) {
        let inside = cells_between(column, corner.x, corner.x + side);
        for (var plane = 0u; plane < band.planes && side == 1u; plane++) {
            state |= count_cells(load_texel(column, corner.y, plane) & inside) << plane;
        }
        for (var y = max(corner.y, band.top); y < min(corner.y + side, band.bottom); y++) {
            var now = vec4u();
            var changes = vec4u();
            for (var plane = 0u; plane < band.planes; plane++) {
                let cells = load_texel(column, y, plane);
                now |= cells;
                changes |= cells ^ load_later(column, y, plane);
            }
            occupied += count_cells(now & inside);
            changing += count_cells(changes & inside);
        }
    }
    let index = window.first_block + id.y * window.across + id.x;
    var found = vec2u(occupied, select(0u, changing, window.later_plane_rows != 0u));
    if 2u * window.level > 15u {
        found += counts[index];
        counts[index] = found;
        blocks[index] = 0u;
    }
    blocks[index] += select(share(found.x), state, side == 1u) | (share(found.y) << 16u);
}
