// Finds the factor by which a view from afar is brightened, so that a sparse pattern is not grey on black.

// Mirrors `GlowUniform` in src/render/layer.rs, of which only the layer's size in blocks is needed.
struct Glow { blocks: vec2f, wraps: vec2f }

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var blurred: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> exposure: f32;

// The places where cells are should look as bright as if this fraction of them were occupied.
const WANTED_DENSITY = 0.4;

// The whole picture must not look brighter than if this fraction of it were occupied, so that a field of ash stays dark.
const MAX_MEAN_DENSITY = 0.07;

const MAX_EXPOSURE = 32.0;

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
    let mean = sum.x / f32(LANES * SAMPLES_PER_LANE);
    let density_where_occupied = sum.y / max(sum.x, 1e-9);
    let factor = min(WANTED_DENSITY / max(density_where_occupied, 1e-9), MAX_MEAN_DENSITY / max(mean, 1e-9));
    exposure = clamp(factor, 1.0, MAX_EXPOSURE);
}
