// Defines `next_state` for a rule whose tree is too large for a circuit, by walking the tree for each cell. ROOT is the
// root's place in `table`, INPUTS is the number of levels, and ORDER lists the cell of the block that each level asks
// about.

@group(0) @binding(4) var<storage> table: array<u32>;

fn next_state() -> State {
    var next = State();
    for (var bit = 0u; bit < 32u; bit++) {
        var nodes = vec4u(ROOT);
        for (var i = 0u; i < INPUTS; i += 1u) {
            for (var p = 0u; p < PLANES; p += 1u) {
                nodes += ((block[9u * p + ORDER[i]] >> vec4u(bit)) & vec4u(1u)) << vec4u(p);
            }
            nodes = vec4u(table[nodes.x], table[nodes.y], table[nodes.z], table[nodes.w]);
        }
        for (var p = 0u; p < PLANES; p += 1u) {
            next[p] |= ((nodes >> vec4u(p)) & vec4u(1u)) << vec4u(bit);
        }
    }
    return next;
}
