// Blurs a layer, at half its size.

struct Glow { blocks: vec2f, padding: vec2f }

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var layer: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;

// Each sample is the mean of four blocks. The texture may be larger than the layer.
fn four_blocks(place: vec2f) -> vec4f {
    return textureSampleLevel(layer, linear, min(place, glow.blocks - 0.5) / vec2f(textureDimensions(layer)), 0.0);
}

fn row(place: vec2f) -> vec4f {
    return 0.29 * (four_blocks(place - vec2f(2.0, 0.0)) + four_blocks(place + vec2f(2.0, 0.0))) + 0.42 * four_blocks(place);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = 2.0 * position.xy;
    return 0.29 * (row(place - vec2f(0.0, 2.0)) + row(place + vec2f(0.0, 2.0))) + 0.42 * row(place);
}
