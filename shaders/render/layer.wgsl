// Turns a summary's blocks into a layer for field.wgsl. Each texel describes one block, and every channel is multiplied
// by SCALE:
//   r: the fraction of the block's cells that are occupied.
//   g: the fraction that are active.
//   b: the trail, which is what is left of the occupied fraction of earlier pictures.
//   a: the age, if a block is one cell. It is 0 for state 1 and rises towards 1 with the state of a dying cell. A live
//      cell of an oscillator has an age of -1.

// Mirrors `LayerUniform` in src/render/layer.rs.
struct Layer {
    // Where this layer's block (0, 0) lies in the previous layer, in the previous layer's blocks.
    previous_origin: vec2f,
    // The side of one of this layer's blocks, in the previous layer's blocks.
    previous_scale: f32,
    // 1 if the previous layer is of an earlier generation, and 0 if it is of the same.
    is_later: u32,
    // The previous layer's size in blocks, or zero if no trail is carried over.
    previous_blocks: vec2u,
    // The grid's last column and row of blocks, which may be only partly filled.
    last_block: vec2u,
    // The factors that make up for the missing cells in that column and that row.
    last_block_gain: vec2f,
    blocks_per_row: u32,
    // The rule's number of states if a block is one cell, and otherwise 0.
    states: u32,
    // The remaining fields are zero unless oscillators are to be marked. `blocks` is the layer's size in blocks.
    blocks: vec2u,
    // For each axis, 1 if the layer goes all the way round a torus.
    wraps: vec2u,
    // A bit for each neighbourhood of 3x3 cells, which is set if the middle cell is live in the next generation. The
    // top-left cell is the highest bit of the index.
    next_states: array<u32, 16>,
}

@group(0) @binding(0) var<storage> layer: Layer;
// The summary. The low half of each word is the occupied fraction, or the cell's state if a block is one cell. The high
// half is the active fraction. A fraction of 1 is stored as 32768.
@group(0) @binding(1) var<storage> blocks: array<u32>;
@group(0) @binding(2) var previous: texture_2d<f32>;

// The channels are half floats. This factor keeps the value of a single cell in the largest block well above the
// smallest value that they can hold.
const SCALE = 256.0;

// The fraction of a trail's brightness that is left after each generation that is shown.
const PERSISTENCE = 0.84;

// Returns whether a cell belongs to an oscillator. It does if it or a neighbour changes in the next generation, while
// none of the 5x5 cells round it is active, which means that they will all be the same again in six generations.
fn is_in_oscillator(place: vec2u) -> bool {
    // Both arrays have a bit for each of the 5x5 cells: whether it is live, and whether it lies within the layer.
    var rows = array<u32, 5>();
    var is_inside = array<u32, 5>();
    for (var y = 0u; y < 5u; y++) {
        for (var x = 0u; x < 5u; x++) {
            let beside = place + vec2u(x, y) - 2u;
            let near = select(beside, (beside + 2u * layer.blocks) % layer.blocks, layer.wraps != vec2u());
            if any(near >= layer.blocks) { continue; }
            let block = blocks[near.y * layer.blocks_per_row + near.x];
            // An active cell has bits set in the high half.
            if block > 1u { return false; }
            rows[y] |= block << (4u - x);
            is_inside[y] |= 1u << (4u - x);
        }
    }
    // Apply the rule to the inner 3x3 cells. Bit 0 of `changes` is set if any of them changes.
    var changes = 0u;
    for (var y = 0u; y < 3u; y++) {
        for (var x = 0u; x < 3u; x++) {
            let around = (((rows[y] >> x) & 7u) << 6u) | (((rows[y + 1u] >> x) & 7u) << 3u) | ((rows[y + 2u] >> x) & 7u);
            let next = layer.next_states[around / 32u] >> (around % 32u);
            changes |= (next ^ (around >> 4u)) & (is_inside[y + 1u] >> (x + 1u));
        }
    }
    return (changes & 1u) != 0u;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = vec2u(position.xy);
    let block = blocks[place.y * layer.blocks_per_row + place.x];
    let gain = select(vec2f(1.0), layer.last_block_gain, place == layer.last_block);
    var fractions = vec2f(f32(block & 0xffffu), f32(block >> 16u)) * gain.x * gain.y / 32768.0;
    var age = 0.0;
    if layer.states != 0u {
        let state = f32(block & 0xffffu);
        // A dead cell that is about to be born counts as active, but must not look alive, so both fractions become 0.
        fractions = vec2f(1.0, fractions.y) * min(state, 1.0);
        age = max(state - 1.0, 0.0) / f32(layer.states - 1u);
        if block == 1u && layer.blocks.x != 0u && is_in_oscillator(place) { age = -1.0; }
    }

    // Where no earlier picture is known, the cells are taken to have been there already.
    var trail = fractions.x * SCALE * PERSISTENCE;
    let before = vec2u(vec2i(floor(layer.previous_origin + position.xy * layer.previous_scale)));
    if all(before < layer.previous_blocks) {
        let earlier = textureLoad(previous, before, 0);
        trail = select(earlier.b, max(earlier.r, earlier.b) * PERSISTENCE, layer.is_later != 0u);
    }
    return vec4f(fractions * SCALE, trail, age * SCALE);
}
