// Stamps the blocks of an age map that have changed since the last sample. It mirrors src/life/ages.rs, which says what
// a block holds. Each invocation does the blocks that start within 128 columns of one row of blocks.

// Mirrors `AgeUniform` in src/engine/gpu/ages.rs.
struct Ages {
    // The corner of the map's first block, in cells of the grid. A negative value wraps round.
    origin: vec2u,
    // A block is 2 to the power of `level` cells a side.
    level: u32,
    // The number of blocks in a row.
    across: u32,
    // The rows of blocks that begin within the band.
    first_row: u32,
    rows: u32,
    stamp: u32,
    // The first row of cells that the slab does not hold. Cells from there on count as dead.
    slab_bottom: u32,
}

@group(0) @binding(2) var<uniform> ages: Ages;
@group(0) @binding(3) var<storage, read_write> blocks: array<u32>;

// Loads 128 cells from `x` on, with the planes combined by XOR.
fn load_line(x: u32, y: u32) -> vec4u {
    var cells = vec4u();
    if y >= ages.slab_bottom { return cells; }
    for (var plane = 0u; plane < band.planes; plane++) { cells ^= load_cells(x, y, plane); }
    let columns_left = i32(band.grid_width - x);
    return cells & first_cells(u32(clamp(columns_left, 0, 128)));
}

// Returns four cells of an interleaved texel as a number. They are the cells from `4 * bit` on.
fn four_cells(texel: vec4u, bit: u32) -> u32 {
    return dot((texel >> vec4u(bit % 32u)) & vec4u(1u), vec4u(1u, 2u, 4u, 8u));
}

fn probe_byte(texel: vec4u, bit: u32) -> u32 {
    return four_cells(texel, bit) | select(0u, four_cells(texel, bit + 1u) << 4u, ages.level > 2u);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let own_blocks = max(128u >> ages.level, 1u);
    let first_column = id.x * own_blocks;
    if first_column >= ages.across || id.y >= ages.rows { return; }
    let row = ages.first_row + id.y;
    let corner = ages.origin + (vec2u(first_column, row) << vec2u(ages.level));
    let spacing = 1u << (ages.level - 2u);
    let first = load_line(corner.x, corner.y);
    let second = load_line(corner.x, corner.y + spacing);
    let third = load_line(corner.x, corner.y + 2u * spacing);
    let fourth = load_line(corner.x, corner.y + 3u * spacing);

    for (var index = 0u; index < min(own_blocks, ages.across - first_column); index++) {
        let bit = index * spacing;
        let probe = probe_byte(first, bit) | (probe_byte(second, bit) << 8u) | (probe_byte(third, bit) << 16u) | (probe_byte(fourth, bit) << 24u);
        let signature = (probe ^ (probe >> 12u) ^ (probe >> 24u)) & 0xffffu;
        let place = row * ages.across + first_column + index;
        let block = blocks[place];
        if signature != (block & 0xffffu) { blocks[place] = (max(ages.stamp, block >> 16u) << 16u) | signature; }
    }
}
