// Copies the rows to step, with RANGE more cells on every side, so that the later passes know nothing of surfaces or
// slabs. One dispatch reads up to four slabs. Where cells come from more than that, further dispatches add them.

// With ONLY_LIVE, each row holds the live cells as plain words. Otherwise it holds a row of texels for each plane.
@group(0) @binding(3) var<storage, read_write> padded: array<vec4u>;
// `source` and these three are the textures of the slabs in `part.sources`.
@group(0) @binding(6) var second_source: texture_2d<u32>;
@group(0) @binding(7) var third_source: texture_2d<u32>;
@group(0) @binding(8) var fourth_source: texture_2d<u32>;

// Values of `part.surface`. They mirror the constants in src/engine/gpu/general/uniform.rs.
const DEAD_BORDER = 0u;
const SPHERE = 2u;

// A run of cells within one row and one texel of the grid. Beyond a seam, these cells appear at the same number of
// adjacent places outside the grid.
struct Run {
    first: vec2u,
    length: u32,
    // Whether the run goes westwards from `first`, as it does beyond a twisted seam.
    is_mirrored: bool,
}

// Returns the longest run that starts with the cell that appears at `place`, outside the grid. That cell is found as in
// `Seams::source`.
fn run_at(place: vec2i) -> Run {
    let crossings = select(place / part.size, -1 - (-1 - place) / part.size, place < vec2i());
    if part.surface == SPHERE {
        let nearest = clamp(place, vec2i(), part.size - 1);
        return Run(vec2u(select(nearest.yx, nearest, all(crossings != vec2i()))), 1u, false);
    }
    let is_mirrored = (part.twists != vec2u()) & (crossings.yx != vec2i());
    let moved = select(place + crossings.yx * part.shifts, -1 - place - part.shifts, is_mirrored);
    // The remainder of a negative number differs between drivers.
    let first = vec2u(select(moved % part.size, part.size - 1 - (-1 - moved) % part.size, moved < vec2i()));
    let eastwards = min(128u - first.x % 128u, u32(part.size.x) - first.x);
    let westwards = first.x % 128u + 1u;
    let until_seam = u32((crossings.x + 1) * part.size.x - place.x);
    return Run(first, min(select(eastwards, westwards, is_mirrored.x), until_seam), is_mirrored.x);
}

fn owns(slab: Slab, y: i32) -> bool { return slab.top <= y && y < slab.bottom; }

// Loads a texel from the slab that owns row `y`. Returns dead cells if no slab of this dispatch owns the row.
fn load_texel(column: u32, y: i32, plane: u32) -> vec4u {
    var cells = vec4u();
    if owns(part.sources[0], y) {
        cells = textureLoad(source, texel_place(part.sources[0], column, y, plane), 0);
    } else if owns(part.sources[1], y) {
        cells = textureLoad(second_source, texel_place(part.sources[1], column, y, plane), 0);
    } else if owns(part.sources[2], y) {
        cells = textureLoad(third_source, texel_place(part.sources[2], column, y, plane), 0);
    } else if owns(part.sources[3], y) {
        cells = textureLoad(fourth_source, texel_place(part.sources[3], column, y, plane), 0);
    }
    return cells;
}

// Loads a texel of one plane. With ONLY_LIVE, the dying cells are removed from it.
fn load_plane(column: u32, y: i32, plane: u32) -> vec4u {
    var cells = load_texel(column, y, plane);
    if ONLY_LIVE {
        for (var dying = 1u; dying < PLANES; dying++) { cells &= ~load_texel(column, y, dying); }
    }
    return cells;
}

// Returns a texel that holds the run's cells from cell `start` on, and other cells before and after them.
fn load_run(run: Run, plane: u32, start: u32) -> vec4u {
    let cells = load_plane(run.first.x / 128u, i32(run.first.y), plane);
    let in_order = select(cells, reverseBits(cells.wzyx), run.is_mirrored);
    let first = select(run.first.x % 128u, 127u - run.first.x % 128u, run.is_mirrored);
    return rotate(in_order, (start - first) % 128u);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let planes = select(PLANES, 1u, ONLY_LIVE);
    if id.x >= part.padded_texels || id.y >= part.rows + 2u * RANGE { return; }
    let corner = vec2i(128 * (i32(id.x) - i32(PADDING)), part.top - i32(RANGE) + i32(id.y));
    let is_inside = all(corner >= vec2i()) && all(corner < part.size);
    // `first` and `end` bound the cells of this texel that lie outside the grid, but within range of it.
    let first = select(max(corner.x, -i32(RANGE)), part.size.x, is_inside);
    let end = select(min(corner.x + 128, part.size.x + i32(RANGE)), first, part.surface == DEAD_BORDER);
    for (var plane = 0u; plane < planes; plane++) {
        var cells = vec4u();
        if is_inside { cells = load_plane(id.x - PADDING, corner.y, plane); }
        for (var x = first; x < end;) {
            let run = run_at(vec2i(x, corner.y));
            let start = u32(x - corner.x);
            let length = min(run.length, u32(end - x));
            cells |= load_run(run, plane, start) & cells_between(0u, start, start + length);
            x += i32(length);
        }
        if ONLY_LIVE { cells = deinterleave(cells); }
        let index = (id.y * planes + plane) * part.padded_texels + id.x;
        if part.adds_to_padded != 0u { cells |= padded[index]; }
        padded[index] = cells;
    }
}
