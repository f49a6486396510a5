// Works out how much of a new frame may be blended in without a flash. See src/render/flash_limiter.rs.

struct Limit { most_change: f32, padding_1: f32, padding_2: vec2f }

@group(0) @binding(0) var<uniform> limit: Limit;
@group(0) @binding(1) var wanted: texture_2d<f32>;
@group(0) @binding(2) var shown: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> share: f32;

// The frame is judged in thirds each way, from this many samples along each lane's side.
const REGIONS = 3u;
const LANES = 12u;
const SAMPLES = 16u;

var<workgroup> changes: array<f32, LANES * LANES>;

@compute @workgroup_size(LANES, LANES)
fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let size = vec2f(textureDimensions(wanted));
    var change = 0.0;
    for (var index = 0u; index < SAMPLES * SAMPLES; index++) {
        // Irrational steps keep the samples from falling in step with a regular pattern.
        let within = fract(vec2f(0.7548777, 0.5698403) * f32(index + lane));
        let place = vec2u((vec2f(id.xy) + within) / f32(LANES) * size);
        change += dot(textureLoad(wanted, place, 0).rgb - textureLoad(shown, place, 0).rgb, vec3f(0.2126, 0.7152, 0.0722));
    }
    changes[lane] = change / f32(SAMPLES * SAMPLES);
    workgroupBarrier();
    if lane != 0u { return; }

    let side = LANES / REGIONS;
    var largest = 1e-9;
    for (var region = 0u; region < REGIONS * REGIONS; region++) {
        var sum = 0.0;
        for (var index = 0u; index < side * side; index++) {
            sum += changes[(region / REGIONS * side + index / side) * LANES + region % REGIONS * side + index % side];
        }
        largest = max(largest, abs(sum) / f32(side * side));
    }
    share = min(limit.most_change / largest, 1.0);
}
