// Finds what the layers and the ground hold under a pixel. A pixel is the mean of all the blocks under it, each weighted
// by the area that it covers, so cells are crisp from near and nothing shimmers from afar.

// The factor by which layer.wgsl has multiplied a layer's channels. That file also says what the channels hold.
const SCALE = 256.0;

// Mirrors `MIN_SOFT_ZOOM` in src/render/field.rs. Soft cells have become squares where a pixel is this wide.
const MAX_SOFT_FILTER_WIDTH = 0.5;

// What a layer holds under one pixel.
struct Sample {
    // Whether the layer covers the pixel. If it does not, the other fields are zero.
    is_known: bool,
    // The layer's channels, averaged over the pixel.
    sharp: vec4f,
    // The same channels, from the blurred layer.
    blurred: vec4f,
    // The number of cells that the pixel holds when it is full.
    cells: f32,
    // The weighted sum of the cells' own colours, with the sum of the weights in alpha.
    colour: vec4f,
    // The fraction of the blur's area that lies on the layer. Beyond the layer, the blur repeats the layer's edge.
    inside: f32,
}

// Converts a block's position in the grid to its position in a layer. The result is out of range if the layer does not
// hold that block.
fn layer_place(placement: Placement, block: vec2u) -> vec2u {
    if field.wraps == 0u { return block - placement.first_block; }
    return (block + 2u * placement.grid_blocks - placement.first_block) % placement.grid_blocks;
}

// Returns the colour that the rule gives a cell's state. The state is recovered from the age in the texel.
fn own_colour(texel: vec4f) -> vec4f {
    let state = 1u + u32(round(texel.a / SCALE * f32(field.states - 1u)));
    return vec4f(unpack4x8unorm(field.colours[state / 4u][state % 4u]).rgb, 1.0);
}

// Returns the texel of the block that lies `step` blocks from `own`, or nothing if the layer does not hold it.
fn load_block(placement: Placement, layer: texture_2d<f32>, own: vec2u, step: vec2i) -> vec4f {
    var place = own + vec2u(step);
    // Only a layer that goes all round a torus has neighbours beyond its own edges.
    let is_round = vec2(field.wraps != 0u) & (placement.blocks == placement.grid_blocks);
    place = select(place, select(vec2u(), placement.blocks - 1u, step < vec2i()), is_round & (place >= placement.blocks));
    if any(place >= placement.blocks) { return vec4f(); }
    return textureLoad(layer, place, 0);
}

// Samples a texture with a cubic B-spline, which takes four linear samples. A magnified texture then shows no creases.
fn sample_smoothly(texture: texture_2d<f32>, with_sampler: sampler, place: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(texture));
    let position = place * size - 0.5;
    let after = fract(position);
    let before = 1.0 - after;
    let outer_low = before * before * before / 6.0;
    let outer_high = after * after * after / 6.0;
    let weight_low = outer_low + 2.0 / 3.0 - after * after * (1.0 - after / 2.0);
    let low = (floor(position) + 0.5 - outer_low / weight_low) / size;
    let high = (floor(position) + 1.5 + outer_high / (1.0 - weight_low)) / size;
    let top = mix(textureSampleLevel(texture, with_sampler, vec2f(high.x, low.y), 0.0), textureSampleLevel(texture, with_sampler, low, 0.0), weight_low.x);
    let bottom = mix(textureSampleLevel(texture, with_sampler, high, 0.0), textureSampleLevel(texture, with_sampler, vec2f(low.x, high.y), 0.0), weight_low.x);
    return mix(bottom, top, weight_low.y);
}

// What the blocks under a pixel add up to. The fields are those of `Sample`.
struct Cover {
    sharp: vec4f,
    colour: vec4f,
}

// Adds up the blocks under the pixel's filter. `within` is where the pixel lies in its `own` block.
fn cover_of_squares(placement: Placement, layer: texture_2d<f32>, own: vec2u, within: vec2f) -> Cover {
    let low = within - placement.filter_width / 2.0;
    let high = low + placement.filter_width;
    let first = vec2i(floor(low));
    let last = vec2i(ceil(high)) - 1;
    var sum = vec4f();
    var colour = vec4f();
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let step = vec2i(x, y);
            let covered = min(high, vec2f(step + 1)) - max(low, vec2f(step));
            var texel = load_block(placement, layer, own, step);
            texel.b = max(texel.b, texel.r);
            sum += texel * covered.x * covered.y;
            if field.states != 0u && placement.level == 0u {
                colour += own_colour(texel) * texel.r * covered.x * covered.y;
            }
        }
    }
    return Cover(sum / (placement.filter_width * placement.filter_width * SCALE), colour);
}

// A soft cell's outline is where the pull of the nearest cells adds up to this. One cell alone is then a disc that nearly
// fills its square, and cells that touch at a corner are joined by a thin neck.
const OUTLINE = 0.665;

// The rate at which the pull falls at the outline, for each cell of distance.
const OUTLINE_SLOPE = 1.3;

// A cell that was live in the previous picture has a trail of `PERSISTENCE` in layer.wgsl.
const MIN_TRAIL_IF_JUST_LIVE = 0.8;

// Draws the four nearest cells as rounded shapes, and fades them in from those of the previous picture. `activity` is the
// blurred activity at the pixel.
fn cover_of_soft_cells(placement: Placement, layer: texture_2d<f32>, own: vec2u, within: vec2f, activity: f32) -> Cover {
    let first = vec2i(floor(within - 0.5));
    let north_west = load_block(placement, layer, own, first) / SCALE;
    let north_east = load_block(placement, layer, own, first + vec2i(1, 0)) / SCALE;
    let south_west = load_block(placement, layer, own, first + vec2i(0, 1)) / SCALE;
    let south_east = load_block(placement, layer, own, first + vec2i(1, 1)) / SCALE;
    // From here on, the components of a vector are those four cells.
    let channels = transpose(mat4x4f(north_west, north_east, south_west, south_east));
    let is_live = channels[0];
    let was_live = step(vec4f(MIN_TRAIL_IF_JUST_LIVE), channels[2]);

    let between = fract(within - 0.5);
    let across = between.x - vec4f(0.0, 1.0, 0.0, 1.0);
    let down = between.y - vec4f(0.0, 0.0, 1.0, 1.0);
    let nearness = saturate(1.0 - across * across - down * down);
    let pull = nearness * sqrt(nearness);
    let pulls = vec2f(dot(pull, was_live), dot(pull, is_live));
    let rounded = saturate((pulls - OUTLINE) / (OUTLINE_SLOPE * placement.filter_width) + 0.5);
    // Cells that are only a few pixels wide turn back into squares.
    let overlap = saturate(0.5 - (abs(across) - 0.5) / placement.filter_width) * saturate(0.5 - (abs(down) - 0.5) / placement.filter_width);
    let squares = vec2f(dot(overlap, was_live), dot(overlap, is_live));
    let squareness = smoothstep(0.2, MAX_SOFT_FILTER_WIDTH, placement.filter_width);
    let covers = mix(rounded, squares, squareness);
    let occupied = mix(covers.x, covers.y, field.fade);

    // A cell that has just died was active if anything near it is, and otherwise belonged to an oscillator.
    let was_active = step(0.004, activity);
    let is_active = mix(vec4f(was_active), channels[1], is_live);
    let age = mix(vec4f(was_active - 1.0), channels[3], is_live);
    // Squaring the pull keeps each cell's colour from spreading far into its neighbours.
    var weights = (pull * pull + 1e-4) * mix(was_live, is_live, field.fade);
    weights /= max(dot(weights, vec4f(1.0)), 1e-9);
    let trail = mix(dot(pull, channels[2]) / max(dot(pull, vec4f(1.0)), 1.0), dot(overlap, channels[2]), squareness);

    var colour = vec4f();
    if field.states != 0u {
        colour = mat4x4f(own_colour(north_west * SCALE), own_colour(north_east * SCALE), own_colour(south_west * SCALE), own_colour(south_east * SCALE)) * weights;
    }
    let sharp = vec4f(occupied, occupied * dot(weights, is_active), mix(trail, 1.0, occupied), occupied * dot(weights, age));
    return Cover(sharp, colour);
}

// Returns what a layer holds under a pixel. `pixel` is counted from the viewport's corner, and `corner` is the layer's
// entry in `corners`.
fn sample_layer(placement: Placement, layer: texture_2d<f32>, glow: texture_2d<f32>, corner: vec2u, pixel: vec2f) -> Sample {
    let offset = placement.fraction + pixel * placement.units_per_pixel;
    var cell = corner + vec2u(offset);
    if field.wraps != 0u { cell %= placement.grid_size; }
    let side = 1u << placement.level;
    let block = vec2u(vec2i(cell) >> vec2u(placement.level));
    let own = layer_place(placement, block);
    // A pixel whose middle lies just off the grid may still cover some of it.
    let fringe = u32(field.wraps == 0u);
    if any(own + fringe >= placement.blocks + 2u * fringe) { return Sample(); }

    let within = (vec2f(cell & vec2u(side - 1u)) + fract(offset)) / f32(side);
    let position = vec2f(vec2i(own)) + within;
    // The glow has a border of one texel.
    let halves = min(position / 2.0 + 1.0, ceil(vec2f(placement.blocks) / 2.0) + 1.5);
    let glow_place = halves / vec2f(textureDimensions(glow));
    var blurred = vec4f();
    var cover = Cover();
    if IS_SOFT && placement.level == 0u {
        if VIEW != PLAIN && VIEW != TRAIL { blurred = sample_smoothly(glow, linear, glow_place) / SCALE; }
        cover = cover_of_soft_cells(placement, layer, own, within, blurred.g);
    } else {
        blurred = textureSampleLevel(glow, linear, glow_place, 0.0) / SCALE;
        cover = cover_of_squares(placement, layer, own, within);
    }
    let cells = min(f32(side) * f32(side), 32768.0) * placement.filter_width * placement.filter_width;
    let inside = saturate((min(position, vec2f(2.5)) + min(vec2f(placement.blocks) - position, vec2f(2.5))) / 5.0);
    return Sample(true, cover.sharp, blurred, cells, cover.colour, select(inside.x * inside.y, 1.0, field.wraps != 0u));
}

// Returns the warmth of the ground under a pixel, which is 0 where nothing is known to have changed.
fn sample_ground(pixel: vec2f) -> f32 {
    let place = field.ground.corner + pixel * field.ground.per_pixel;
    let is_outside = field.wraps == 0u && any(place != saturate(place));
    if field.ground.strength == 0.0 || is_outside { return 0.0; }
    var warmths = vec4f();
    if field.ground.is_magnified != 0u {
        warmths = sample_smoothly(ground, repeating, place);
    } else {
        warmths = textureSampleLevel(ground, repeating, place, 0.0);
    }
    return mix(warmths.g, warmths.r, field.ground.fade) * field.ground.strength;
}
