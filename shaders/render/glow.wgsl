// Blurs a layer, at half its size. The result has a border of one texel, so that it can be sampled
// smoothly across a torus's seam.

// Mirrors `GlowUniform` in src/render/layer.rs.
struct Glow {
    // The layer's width and height, in blocks.
    blocks: vec2f,
    // For each axis, 1 if the layer goes all the way round a torus.
    wraps: vec2f,
}

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var layer: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;

// Samples the layer at a position in blocks, which wraps round on a torus. The position is clamped to the layer,
// because the texture may be larger.
fn sample_at(place: vec2f) -> vec4f {
    let wrapped = select(place, place - glow.blocks * floor((place + 0.25) / glow.blocks), glow.wraps != vec2f());
    return textureSampleLevel(layer, linear, min(wrapped, glow.blocks - 0.5) / vec2f(textureDimensions(layer)), 0.0);
}

// Returns the mean of the four blocks that meet at a corner. One linear sample gives that mean, unless the blocks lie
// on both sides of a torus's seam.
fn four_blocks(place: vec2f) -> vec4f {
    let is_on_seam = (glow.wraps != vec2f()) & (place == glow.blocks * round(place / glow.blocks));
    if !any(is_on_seam) { return sample_at(place); }
    let half = vec2f(0.5, -0.5);
    return (sample_at(place + half.xx) + sample_at(place + half.xy) + sample_at(place + half.yx) + sample_at(place + half.yy)) / 4.0;
}

// Blurs horizontally with three samples. `main` combines three such rows with the same weights.
fn blur_row(place: vec2f) -> vec4f {
    return 0.29 * (four_blocks(place - vec2f(2.0, 0.0)) + four_blocks(place + vec2f(2.0, 0.0))) + 0.42 * four_blocks(place);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = 2.0 * (position.xy - 1.0);
    return 0.29 * (blur_row(place - vec2f(0.0, 2.0)) + blur_row(place + vec2f(0.0, 2.0))) + 0.42 * blur_row(place);
}
