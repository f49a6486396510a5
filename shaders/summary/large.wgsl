// Adds a band to blocks of 32 cells a side or more, as a parallel reduction. Each invocation counts a
// small box. A workgroup sums the boxes of each of its columns that share a block, and adds that to
// the block atomically.

// The blocks themselves or, if their fractions are rounded, two counts for each block, which shares.wgsl converts.
@group(0) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;

// The number of rows in the box that one invocation counts.
const ROWS = 16u;

var<workgroup> boxes: array<array<vec2u, 8>, 8>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let side = 1u << lod.level;
    let size = vec2u(min(side, 128u), ROWS);
    let corner = vec2u(band.left, band.top - band.top % (8u * ROWS)) + id.xy * size;
    var counts = vec2u();
    if corner.x < band.right { counts = count_box(corner, size); }
    boxes[lane.x][lane.y] = counts;
    workgroupBarrier();

    let sharing = min(side / ROWS, 8u);
    if lane.y % sharing != 0u { return; }
    for (var below = 1u; below < sharing; below++) { counts += boxes[lane.x][lane.y + below]; }
    // This also skips the boxes that lie outside the band.
    if all(counts == vec2u()) { return; }
    let block = corner / side - vec2u(band.left, band.top) / side;
    let index = lod.first_block + block.y * lod.across + block.x;
    if is_rounded() {
        atomicAdd(&sums[2u * index], counts.x);
        atomicAdd(&sums[2u * index + 1u], counts.y);
    } else {
        atomicAdd(&sums[index], block_of(counts));
    }
}
