// Computes what fraction of a new frame may be blended in without a flash. See src/render/flash_limiter.rs.

// Mirrors `LimitUniform` in src/render/flash_limiter.rs. `max_change` is the change of relative luminance that is
// allowed in this frame.
struct Limit { max_change: f32, padding_1: f32, padding_2: vec2f }

@group(0) @binding(0) var<uniform> limit: Limit;
@group(0) @binding(1) var wanted: texture_2d<f32>;
@group(0) @binding(2) var shown: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> blend_fraction: f32;

// The frame is cut into REGIONS x REGIONS regions, and the limit applies to the mean luminance of each. For measuring,
// it is cut into TILES x TILES tiles. One invocation takes SAMPLES x SAMPLES samples of each tile.
const REGIONS = 3u;
const TILES = 12u;
const SAMPLES = 16u;

// The mean change of luminance in each tile.
var<workgroup> changes: array<f32, TILES * TILES>;

@compute @workgroup_size(TILES, TILES)
fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) tile: u32) {
    let size = vec2f(textureDimensions(wanted));
    var change = 0.0;
    for (var index = 0u; index < SAMPLES * SAMPLES; index++) {
        // Irrational steps keep the samples from falling in step with a regular pattern.
        let within = fract(vec2f(0.7548777, 0.5698403) * f32(index + tile));
        let place = vec2u((vec2f(id.xy) + within) / f32(TILES) * size);
        // The weights convert linear RGB to relative luminance.
        change += dot(textureLoad(wanted, place, 0).rgb - textureLoad(shown, place, 0).rgb, vec3f(0.2126, 0.7152, 0.0722));
    }
    changes[tile] = change / f32(SAMPLES * SAMPLES);
    workgroupBarrier();
    if tile != 0u { return; }

    // The first invocation finds the region that changes most. A region is `side` tiles wide.
    let side = TILES / REGIONS;
    var largest_change = 1e-9;
    for (var region = 0u; region < REGIONS * REGIONS; region++) {
        var sum = 0.0;
        for (var index = 0u; index < side * side; index++) {
            sum += changes[(region / REGIONS * side + index / side) * TILES + region % REGIONS * side + index % side];
        }
        largest_change = max(largest_change, abs(sum) / f32(side * side));
    }
    blend_fraction = min(limit.max_change / largest_change, 1.0);
}
