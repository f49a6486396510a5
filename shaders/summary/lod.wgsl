// The definitions that all passes of a summary use. Together those passes mirror src/life/summary.rs. A block is one
// word, with the fraction of occupied cells in its low half and the fraction of active cells in its high half.

// Mirrors `LodUniform` in src/engine/gpu/summary.rs.
struct Lod {
    // A block is 2 to the power of `level` cells a side.
    level: u32,
    // The index of the block that holds the band's top-left cell, and the number of blocks in a row.
    first_block: u32,
    across: u32,
    // The number of rows from one plane of `later` to the next, or 0 if activity is not wanted.
    later_plane_rows: u32,
}

@group(0) @binding(2) var<uniform> lod: Lod;
// The band as it will be some generations later. Its first texel is at (0, 0).
@group(0) @binding(4) var later: texture_2d<u32>;

// Whether a block has more than 32,768 cells, so that `fraction` has to round.
fn is_rounded() -> bool { return 2u * lod.level > 15u; }

// Converts a number of cells to 32,768ths of a block, rounded up.
fn fraction(count: u32) -> u32 {
    let bits = 2u * lod.level;
    if !is_rounded() { return count << (15u - bits); }
    return (count + (1u << (bits - 15u)) - 1u) >> (bits - 15u);
}

// Packs the counts of occupied and of active cells into a block.
fn block_of(counts: vec2u) -> u32 { return fraction(counts.x) | (fraction(counts.y) << 16u); }

// Counts the band's occupied and active cells within a box, which must lie in one column of texels.
fn count_box(corner: vec2u, size: vec2u) -> vec2u {
    let column = corner.x / 128u;
    let inside = cells_between(column, corner.x, min(corner.x + size.x, band.right));
    var counts = vec2u();
    for (var y = max(corner.y, band.top); y < min(corner.y + size.y, band.bottom); y++) {
        var occupied = vec4u();
        var changes = vec4u();
        for (var plane = 0u; plane < band.planes; plane++) {
            let cells = load_texel(column, y, plane);
            occupied |= cells;
            if lod.later_plane_rows != 0u {
                let place = vec2u(column - band.left / 128u, y - band.top + plane * lod.later_plane_rows);
                changes |= cells ^ textureLoad(later, place, 0);
            }
        }
        counts += vec2u(count_cells(occupied & inside), count_cells(changes & inside));
    }
    return counts;
}
