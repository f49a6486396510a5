// Copies the rows to step, with REACH more cells on every side, so that the later passes know nothing of surfaces or
// slabs. It runs once for each slab, from the top, and adds the cells that come from that one.

// With ONLY_LIVE, a row is the live cells in plain words. Without it, a row is a row of texels for each plane.
@group(0) @binding(3) var<storage, read_write> padded: array<vec4u>;

const DEAD_BORDER = 0u;
const SPHERE = 2u;

// Mirrors `Seams::source`.
fn source_of(place: vec2i) -> vec2i {
    let crossings = select(place / part.size, -1 - (-1 - place) / part.size, place < vec2i());
    if part.surface == SPHERE {
        let nearest = clamp(place, vec2i(), part.size - 1);
        return select(nearest.yx, nearest, all(crossings != vec2i()));
    }
    let is_mirrored = (part.twists != vec2u()) & (crossings.yx != vec2i());
    let moved = select(place + crossings.yx * part.shifts, -1 - place - part.shifts, is_mirrored);
    // The remainder of a negative number differs between drivers.
    return select(moved % part.size, part.size - 1 - (-1 - moved) % part.size, moved < vec2i());
}

fn load_plane(column: u32, y: i32, plane: u32) -> vec4u {
    if y < part.slab_top || y >= part.slab_bottom { return vec4u(); }
    var cells = textureLoad(source, texel_place(column, y, plane), 0);
    if ONLY_LIVE {
        for (var dying = 1u; dying < PLANES; dying++) { cells &= ~textureLoad(source, texel_place(column, y, dying), 0); }
    }
    return cells;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let planes = select(PLANES, 1u, ONLY_LIVE);
    if id.x >= part.padded_texels || id.y >= part.rows + 2u * REACH { return; }
    let corner = vec2i(128 * (i32(id.x) - i32(PADDING)), part.top - i32(REACH) + i32(id.y));
    let is_inside = all(corner >= vec2i()) && all(corner < part.size);
    // The cells of this texel that lie outside the grid, and are within reach of it.
    let first = select(max(corner.x, -i32(REACH)), part.size.x, is_inside);
    let end = select(min(corner.x + 128, part.size.x + i32(REACH)), first, part.surface == DEAD_BORDER);
    for (var plane = 0u; plane < planes; plane++) {
        var cells = vec4u();
        if is_inside { cells = load_plane(id.x - PADDING, corner.y, plane); }
        for (var x = first; x < end; x++) {
            let cell = vec2u(source_of(vec2i(x, corner.y)));
            let bit = (load_plane(cell.x / 128u, i32(cell.y), plane)[cell.x % 4u] >> (cell.x % 128u / 4u)) & 1u;
            let place = u32(x - corner.x);
            cells |= select(vec4u(), vec4u(bit << (place / 4u)), vec4u(place % 4u) == vec4u(0u, 1u, 2u, 3u));
        }
        if ONLY_LIVE { cells = deinterleave(cells); }
        let index = (id.y * planes + plane) * part.padded_texels + id.x;
        if part.slab_top > 0 { cells |= padded[index]; }
        padded[index] = cells;
    }
}
