// Converts the cell counts of large.wgsl to rounded fractions of a block.

@group(0) @binding(3) var<storage> counts: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> blocks: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * lod.across + id.x;
    if id.x < lod.across && index < arrayLength(&blocks) { blocks[index] = block_of(counts[index]); }
}
