// What the passes of a summary share. Together they mirror src/life/summary.rs. A block is a word, with the
// share of occupied cells in the low half and of active ones in the high.

// Mirrors `LodUniform` in src/engine/gpu/summary.rs.
struct Lod {
    level: u32,
    // The index of the block that holds the band's top-left cell, and the blocks in a row.
    first_block: u32,
    across: u32,
    // The rows from one plane of `later` to the next, or 0 if activity is not wanted.
    later_plane_rows: u32,
}

@group(0) @binding(2) var<uniform> lod: Lod;
// The band as it will be some generations later. Its first texel is at (0, 0).
@group(0) @binding(4) var later: texture_2d<u32>;

fn is_rounded() -> bool { return 2u * lod.level > 15u; }

// In 32,768ths of a block, rounded up.
fn share(count: u32) -> u32 {
    let bits = 2u * lod.level;
    if !is_rounded() { return count << (15u - bits); }
    return (count + (1u << (bits - 15u)) - 1u) >> (bits - 15u);
}

fn block_of(counts: vec2u) -> u32 { return share(counts.x) | (share(counts.y) << 16u); }

// The occupied and the active cells of the band within a box, which lies in one column of texels.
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
