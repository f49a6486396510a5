// Adds a band to blocks of up to 16 cells a side. Each invocation does one block.

@group(0) @binding(3) var<storage, read_write> blocks: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let side = 1u << lod.level;
    let corner = (vec2u(band.left, band.top) / side + id.xy) * side;
    if corner.x >= band.right || corner.y >= band.bottom { return; }
    var block = block_of(count_box(corner, vec2u(side)));
    // A block of one cell holds the cell's state instead of the fraction that is occupied.
    if side == 1u {
        let column = corner.x / 128u;
        block &= 0xffff0000u;
        for (var plane = 0u; plane < band.planes; plane++) {
            block |= count_cells(load_texel(column, corner.y, plane) & cells_between(column, corner.x, corner.x + 1u)) << plane;
        }
    }
    blocks[lod.first_block + id.y * lod.across + id.x] += block;
}
