// Steps a texel under a rule of the 3x3 block. `next_state` is generated: it is the rule's circuit, or it walks the
// rule's tree for each cell.

@group(0) @binding(3) var<storage> padded: array<vec4u>;

// The nine cells of the 3x3 block in reading order, for each plane in turn. Each entry holds that neighbour of all 128
// cells of the texel.
var<private> block: array<vec4u, 9u * PLANES>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= part.texels || id.y >= part.rows { return; }
    for (var p = 0u; p < PLANES; p += 1u) {
        for (var r = 0u; r < ROWS; r += 1u) {
            let index = ((id.y + r) * PLANES + p) * part.padded_texels + id.x + PADDING;
            let own = padded[index];
            block[9u * p + 3u * r] = vec4u((own.w << 1u) | (padded[index - 1u].w >> 31u), own.xyz);
            block[9u * p + 3u * r + 1u] = own;
            block[9u * p + 3u * r + 2u] = vec4u(own.yzw, (own.x >> 1u) | (padded[index + 1u].x << 31u));
        }
    }
    let next = next_state();
    for (var p = 0u; p < PLANES; p += 1u) {
        store_plane(id.x, part.top + i32(id.y), p, next[p]);
    }
}
