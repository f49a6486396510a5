// Blends the share of a new frame that measure.wgsl allows into the one that is shown.

@group(0) @binding(1) var wanted: texture_2d<f32>;
@group(0) @binding(3) var<storage> share: f32;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(wanted, vec2u(position.xy), 0).rgb, share);
}
