// Defines `State`, which holds 128 cells, and its operations for a Generations rule. A `State` has one texel for each
// bit of the cells' states. src/engine/gpu/source.rs unrolls each loop over p.

alias State = array<vec4u, PLANES>;

// Returns the mask of the cells that are in state 1.
fn live(state: State) -> vec4u {
    var cells = vec4u(~0u);
    for (var p = 0u; p < PLANES; p += 1u) {
        cells &= select(~state[p], state[p], p == 0u);
    }
    return cells;
}

fn masked(state: State, mask: vec4u) -> State {
    var result: State;
    for (var p = 0u; p < PLANES; p += 1u) {
        result[p] = state[p] & mask;
    }
    return result;
}

fn merged(a: State, b: State) -> State {
    var result: State;
    for (var p = 0u; p < PLANES; p += 1u) {
        result[p] = a[p] | b[p];
    }
    return result;
}

fn differing(a: State, b: State) -> vec4u {
    var cells = vec4u();
    for (var p = 0u; p < PLANES; p += 1u) {
        cells |= a[p] ^ b[p];
    }
    return cells;
}

fn rotated(state: State, by: u32) -> State {
    var result: State;
    for (var p = 0u; p < PLANES; p += 1u) {
        result[p] = rotate(state[p], by);
    }
    return result;
}

fn load_state(place: vec2u) -> State {
    var result: State;
    for (var p = 0u; p < PLANES; p += 1u) {
        result[p] = textureLoad(source, place + vec2u(0u, p * grid.height), 0);
    }
    return result;
}

fn store_state(place: vec2u, state: State) {
    for (var p = 0u; p < PLANES; p += 1u) {
        textureStore(destination, place + vec2u(0u, p * grid.destination_plane_rows), state[p]);
    }
}
