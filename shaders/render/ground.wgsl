// Turns an age map into the ground. A texel's red is its warmth, from 0 where nothing has ever changed to 1 where
// something just has. Its green is the warmth that was shown before, from which field.wgsl fades.

// Mirrors `GroundUniform` in src/render/ground.rs.
struct Ground {
    // The size of the map, in blocks.
    blocks: vec2u,
    // The side of a texel, in blocks.
    merged: u32,
    // The generation of the last sample, counted from the map's beginning.
    now: f32,
    // How far the fade of `previous` had got.
    previous_fade: f32,
    // 1 if `previous` shows the same places as this texture.
    has_previous: u32,
}

@group(0) @binding(0) var<storage> ground: Ground;
// The high half of each block is its stamp. See src/life/ages.rs.
@group(0) @binding(1) var<storage> blocks: array<u32>;
@group(0) @binding(2) var previous: texture_2d<f32>;

// Warmth has two parts. The scar says how late in the world's life a place last changed, and stays for ever. The fire
// says how recently that was, and dies down.
const COLDEST = 0.02;
const SCAR = 0.92;
const SCAR_STEEPNESS = 1.25;
const FIRE = 0.3;

// Nearly all of a soup of Life has settled by this generation. The scars' scale stops stretching there, so that a
// settled soup keeps its map however long it runs.
const HORIZON = 8000.0;

// A fire dies down within about this fraction of the horizon.
const FIRE_SPAN = 0.07;

// The inverse of `stamp_after` in src/world/store/age_map.rs.
fn generation_of(stamp: u32) -> f32 { return 60.0 * (exp2(f32(stamp) / 1024.0) - 1.0); }

fn warmth_of(stamp: u32, horizon: f32) -> f32 {
    let changed_at = generation_of(stamp);
    // The scale bends, so that the few places that burn beyond the horizon still differ from each other.
    let scar = 1.0 - exp(-SCAR_STEEPNESS * changed_at / horizon);
    let fire = exp(min(changed_at - ground.now, 0.0) / (FIRE_SPAN * horizon));
    return select(min(COLDEST + SCAR * scar + FIRE * fire, 1.0), 0.0, stamp == 0u);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = vec2u(position.xy);
    let first = place * ground.merged;
    let end = min(first + ground.merged, ground.blocks);
    let now = max(ground.now, 1.0);
    let horizon = now / length(vec2f(1.0, min(now / HORIZON, 1e9)));
    var sum = 0.0;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            sum += warmth_of(blocks[y * ground.blocks.x + x] >> 16u, horizon);
        }
    }
    let warmth = sum / f32((end.x - first.x) * (end.y - first.y));
    if ground.has_previous == 0u { return vec4f(warmth); }
    let shown = textureLoad(previous, place, 0);
    return vec4f(warmth, mix(shown.g, shown.r, ground.previous_fade), 0.0, 0.0);
}
