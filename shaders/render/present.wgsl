// Copies the frame that is shown, which is in linear light, to a target. It encodes the colours as sRGB unless the
// target's format does that itself.

// Mirrors `PresentUniform` in src/render/flash_limiter.rs.
struct Target { is_srgb: u32, padding_1: u32, padding_2: vec2u }

@group(0) @binding(0) var<uniform> output: Target;
@group(0) @binding(2) var shown: texture_2d<f32>;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let light = textureLoad(shown, vec2u(position.xy), 0).rgb;
    let encoded = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308));
    return vec4f(select(encoded, light, output.is_srgb != 0u), 1.0);
}
