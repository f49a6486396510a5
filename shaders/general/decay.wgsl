// Writes the next states under Larger than Life, from the `lives` that count.wgsl computed.

@group(0) @binding(5) var<storage> lives: array<vec4u>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= part.texels || id.y >= part.rows { return; }
    let y = part.top + i32(id.y);
    var state: State;
    var dying = vec4u();
    var is_last = vec4u(~0u);
    for (var p = 0u; p < PLANES; p += 1u) {
        state[p] = textureLoad(source, texel_place(part.slab, id.x, y, p), 0);
        dying |= select(state[p], vec4u(), p == 0u);
        is_last &= select(~state[p], state[p], ((LAST_STATE >> p) & 1u) == 1u);
    }
    // A cell that would live and is not dying gets state 1. Every other occupied cell goes on to the next state, or
    // from the last state to 0. The loop below adds one to the states, a plane at a time.
    let live = interleave(lives[id.y * part.texels + id.x]) & ~dying;
    let ages = (state[0] | dying) & ~live & ~is_last;
    var carry = vec4u(~0u);
    for (var p = 0u; p < PLANES; p += 1u) {
        store_plane(id.x, y, p, ((state[p] ^ carry) & ages) | select(vec4u(), live, p == 0u));
        carry &= state[p];
    }
}
