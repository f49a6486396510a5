// Defines `State`, which holds 128 cells, and its operations for a rule of two states. planes.wgsl does the same for
// more states.

alias State = vec4u;

fn live(state: State) -> vec4u { return state; }
fn masked(state: State, mask: vec4u) -> State { return state & mask; }
fn merged(a: State, b: State) -> State { return a | b; }
fn differing(a: State, b: State) -> vec4u { return a ^ b; }
fn rotated(state: State, by: u32) -> State { return rotate(state, by); }
fn load_state(place: vec2u) -> State { return textureLoad(source, place, 0); }
fn store_state(place: vec2u, state: State) { textureStore(destination, place, state); }
