// Turns a summary's blocks into a layer for field.wgsl. Its channels are shares of a block, times
// SCALE: occupied cells, active cells, the trail of past pictures, and the age of dying cells.
// A live cell of an oscillator has an age of -1.

// Mirrors `LayerUniform` in src/render/layer.rs.
struct Layer {
    // Where block (0, 0) lies in the previous layer, and how many of that one's blocks a block spans.
    previous_origin: vec2f,
    previous_scale: f32,
    // What is left of the trail.
    persistence: f32,
    previous_blocks: vec2u,
    // The grid's last column and row of blocks, and the factor that makes up for their missing cells.
    last_block: vec2u,
    last_block_gain: vec2f,
    across: u32,
    // The rule's states if a block is one cell, else 0.
    states: u32,
    // The rest is zero unless oscillators are to be marked. `wraps` is 1 for an axis that goes all round a torus.
    blocks: vec2u,
    wraps: vec2u,
    // A bit for each 3x3 block, which is set if its middle cell is live next. The top-left cell is the highest bit.
    next_states: array<u32, 16>,
}

@group(0) @binding(0) var<storage> layer: Layer;
@group(0) @binding(1) var<storage> blocks: array<u32>;
@group(0) @binding(2) var previous: texture_2d<f32>;

// Keeps one cell in the largest block clear of a half float's smallest values.
const SCALE = 256.0;

// Whether a cell touches one that changes in the next generation, where all is as it will be again in six.
fn is_in_oscillator(place: vec2u) -> bool {
    var rows = array<u32, 5>();
    var is_inside = array<u32, 5>();
    for (var y = 0u; y < 5u; y++) {
        for (var x = 0u; x < 5u; x++) {
            let beside = place + vec2u(x, y) - 2u;
            let near = select(beside, (beside + 2u * layer.blocks) % layer.blocks, layer.wraps != vec2u());
            if any(near >= layer.blocks) { continue; }
            let block = blocks[near.y * layer.across + near.x];
            if block > 1u { return false; }
            rows[y] |= block << (4u - x);
            is_inside[y] |= 1u << (4u - x);
        }
    }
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
    let block = blocks[place.y * layer.across + place.x];
    let gain = select(vec2f(1.0), layer.last_block_gain, place == layer.last_block);
    var shares = vec2f(f32(block & 0xffffu), f32(block >> 16u)) * gain.x * gain.y / 32768.0;
    var age = 0.0;
    if layer.states != 0u {
        let state = f32(block & 0xffffu);
        // A cell that is only about to be born must not look alive.
        shares = vec2f(1.0, shares.y) * min(state, 1.0);
        age = max(state - 1.0, 0.0) / f32(layer.states - 1u);
        if block == 1u && layer.blocks.x != 0u && is_in_oscillator(place) { age = -1.0; }
    }

    var trail = shares.x * SCALE;
    let before = vec2u(vec2i(floor(layer.previous_origin + position.xy * layer.previous_scale)));
    if all(before < layer.previous_blocks) {
        trail = max(trail, textureLoad(previous, before, 0).b * layer.persistence);
    }
    return vec4f(shares * SCALE, trail, age * SCALE);
}
