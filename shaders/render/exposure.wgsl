// Measures how sparse a layer is. colours.wgsl brightens a view from afar by that, so that a pattern is not grey on black.

// Mirrors `GlowUniform` in src/render/layer.rs, of which only the layer's size in blocks is needed.
struct Glow { blocks: vec2f, wraps: vec2f }

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var blurred: texture_2d<f32>;
// The layer's mean density, and then the density of the places where its cells are.
@group(0) @binding(2) var<storage, read_write> densities: vec2f;

// The factor by which layer.wgsl has multiplied a layer's channels.
const SCALE = 256.0;

const LANES = 64u;
const SAMPLES_PER_LANE = 256u;

// Each lane's sum of the densities, and of their squares.
var<workgroup> sums: array<vec2f, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    var sum = vec2f();
    for (var index = 0u; index < SAMPLES_PER_LANE; index++) {
        // Irrational steps keep the samples from falling in step with a regular pattern.
        let within = fract(vec2f(0.7548777, 0.5698403) * f32(index * LANES + lane));
        let density = textureLoad(blurred, vec2u(within * glow.blocks / 2.0) + 1u, 0).r / SCALE;
        sum += vec2f(density, density * density);
    }
    sums[lane] = sum;
    workgroupBarrier();
    if lane != 0u { return; }

    for (var other = 1u; other < LANES; other++) { sum += sums[other]; }
    densities = max(vec2f(sum.x / f32(LANES * SAMPLES_PER_LANE), sum.y / max(sum.x, 1e-9)), vec2f(1e-9));
}
