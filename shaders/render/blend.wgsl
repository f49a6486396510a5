// Blends a new frame into the frame that is shown. The fraction that measure.wgsl allows is output as alpha, and the
// pipeline's alpha blending does the mixing. See src/render/flash_limiter.rs.

@group(0) @binding(1) var wanted: texture_2d<f32>;
@group(0) @binding(3) var<storage> blend_fraction: f32;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(wanted, vec2u(position.xy), 0).rgb, blend_fraction);
}
