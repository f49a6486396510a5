// Draws the world. A pixel is the mean of all the blocks under it, each weighted by the area that it
// covers, so cells are crisp from near and nothing shimmers from afar. Colours are mixed in sRGB.

// Describes where a layer lies in the view. Mirrors `Placement` in src/render/layer.rs. Distances are counted in units.
// A unit is one cell, unless the layer's blocks are very large.
struct Placement {
    // Where the viewport's corner lies within its unit.
    fraction: vec2f,
    // The size of the whole grid, in units.
    grid_size: vec2u,
    // The block of the grid at which the layer starts.
    first_block: vec2u,
    // The size of the layer, in blocks.
    blocks: vec2u,
    // The size of the whole grid, in blocks.
    grid_blocks: vec2u,
    // A block is 2^level units a side.
    level: u32,
    // The width of a pixel's filter, in blocks. It is at most 2.
    filter_width: f32,
    @size(16) units_per_pixel: f32,
}

// Mirrors `FieldUniform` in src/render/renderer.rs.
struct Field {
    detail: Placement,
    overview: Placement,
    background: vec4f,
    live: vec4f,
    ash: vec4f,
    oscillator: vec4f,
    heat: array<vec4f, 4>,
    // The left, top, right and bottom pixel of the copy of a torus that is not dimmed.
    main_copy: vec4f,
    // The target's pixel at the viewport's top-left corner.
    viewport_corner: vec2f,
    // Where the viewport's corner lies within its cell.
    fraction: vec2f,
    cells_per_pixel: f32,
    // The number of a `View` in src/render/palette.rs.
    view: u32,
    // 1 if the world is repeated, as a torus is.
    wraps: u32,
    // The opacity of the grid lines.
    grid_lines: f32,
    opacity: f32,
    is_srgb_target: u32,
    // The rule's number of states if they have colours of their own, or 0 if the palette's colours are used.
    states: u32,
    // Whether cells cross the border, to come back somewhere else.
    is_border_joined: u32,
    // For each axis, 1 if the world ends at a border in that direction.
    has_border: vec2u,
    padding: vec2u,
    // The colour of each of the 256 states, with a byte each for red, green and blue.
    colours: array<vec4u, 64>,
}

@group(0) @binding(0) var<uniform> field: Field;
@group(0) @binding(1) var detail: texture_2d<f32>;
@group(0) @binding(2) var detail_glow: texture_2d<f32>;
@group(0) @binding(3) var overview: texture_2d<f32>;
@group(0) @binding(4) var overview_glow: texture_2d<f32>;
@group(0) @binding(5) var linear: sampler;
// The unit at the viewport's corner, counted from the grid's corner, first for the detail and then for the overview.
// If the viewport starts left of or above the grid, the negative value wraps round.
@group(0) @binding(6) var<storage> corners: array<vec2u, 2>;

// The values of `field.view`. Any other value gives the plain view.
const ACTIVITY = 0u;
const DENSITY = 2u;
const TRAIL = 3u;

// The factor by which layer.wgsl has multiplied a layer's channels. That file also says what the channels hold.
const SCALE = 256.0;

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

    // Add up the blocks under the filter, weighted by the area covered. Positions are in blocks from the pixel's own.
    let within = (vec2f(cell & vec2u(side - 1u)) + fract(offset)) / f32(side);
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
            var place = own + vec2u(step);
            // Only a layer that goes all round a torus has neighbours beyond its own edges.
            let is_round = vec2(field.wraps != 0u) & (placement.blocks == placement.grid_blocks);
            place = select(place, select(vec2u(), placement.blocks - 1u, step < vec2i()), is_round & (place >= placement.blocks));
            if any(place >= placement.blocks) { continue; }
            let texel = textureLoad(layer, place, 0);
            sum += texel * covered.x * covered.y;
            if field.states != 0u && placement.level == 0u {
                colour += own_colour(texel) * texel.r * covered.x * covered.y;
            }
        }
    }
    // The glow has a border of one texel.
    let halves = min((vec2f(vec2i(own)) + within) / 2.0 + 1.0, ceil(vec2f(placement.blocks) / 2.0) + 1.5);
    let blurred = textureSampleLevel(glow, linear, halves / vec2f(textureDimensions(glow)), 0.0);
    let area = placement.filter_width * placement.filter_width;
    let position = vec2f(vec2i(own)) + within;
    let inside = saturate((min(position, vec2f(2.5)) + min(vec2f(placement.blocks) - position, vec2f(2.5))) / 5.0);
    return Sample(true, sum / (area * SCALE), blurred / SCALE, min(f32(side) * f32(side), 32768.0) * area, colour, select(inside.x * inside.y, 1.0, field.wraps != 0u));
}

// Returns a colour from the gradient that starts with the background at 0, and runs through the palette's four heat
// colours to end at 1.
fn heat(amount: f32) -> vec3f {
    let place = 4.0 * amount;
    var colour = mix(field.background.rgb, field.heat[0].rgb, saturate(place));
    colour = mix(colour, field.heat[1].rgb, saturate(place - 1.0));
    colour = mix(colour, field.heat[2].rgb, saturate(place - 2.0));
    return mix(colour, field.heat[3].rgb, saturate(place - 3.0));
}

// Returns how strongly a pixel shows when a fraction of its cells is occupied. As `far` rises to 1, small fractions are
// brightened so that ash stays visible.
fn tone(fraction: f32, far: f32) -> f32 { return mix(saturate(fraction), sqrt(saturate(1.6 * fraction)), far); }

// Returns the colour of a sample in the chosen view.
fn shade(sample: Sample) -> vec3f {
    // `far` is 0 while a cell is at least two pixels wide, and rises to 1 where a pixel is four cells wide.
    let far = smoothstep(-1.0, 2.0, log2(field.cells_per_pixel));
    let occupied = sample.sharp.r;
    // `lone` makes an object in empty space visible, however small a fraction of its pixel it covers. A whole field of
    // such objects is brightened less, so that it stays darker than a denser field.
    let thin = far * saturate(occupied * sample.cells) * (1.0 - smoothstep(0.008, 0.02, sample.blurred.r));
    let lone = thin * mix(1.0, 0.2, smoothstep(0.1, 0.5, sample.inside * sample.blurred.r / max(occupied, 1e-9)));
    let strength = max(tone(occupied, far), 0.8 * lone);
    let age = sample.sharp.a / max(occupied, 1e-6);
    let dying = heat(0.68 - 0.5 * age);
    let is_dying = saturate(age * 255.0) * (1.0 - far);
    let live = select(mix(field.live.rgb, dying, is_dying), sample.colour.rgb / max(sample.colour.a, 1e-9), sample.colour.a > 0.0);

    switch field.view {
        case ACTIVITY: {
            // Active cells are drawn as flames, over settled cells and a halo made from the blurred activity.
            let changing = sample.sharp.g;
            let halo = sqrt(saturate(sample.blurred.g));
            let backdrop = heat(mix(0.42, 0.62, far) * halo * smoothstep(0.0, 0.25, halo));
            // Oscillators are marked only where a block is one cell, so their colour fades out before blocks grow.
            let oscillating = saturate(-age) * (1.0 - smoothstep(-1.0, 0.5, log2(field.cells_per_pixel)));
            let settled = mix(backdrop, mix(field.ash.rgb, field.oscillator.rgb, oscillating), saturate(strength * (1.0 + 0.5 * far)));
            let near_flame = mix(heat(0.62 + 0.7 * halo), dying, is_dying);
            let far_flame = heat(max(0.25 + 0.95 * sqrt(changing), 0.75 * lone));
            let far_cover = max(saturate(3.2 * sqrt(changing)), lone * saturate(changing * sample.cells));
            // Once a pixel mixes several cells, a partly covering white flame would look pink. So the far colours,
            // which show the amount of activity by hue rather than by coverage, take over sooner than `far` rises.
            let mixed = smoothstep(-1.2, 0.0, log2(field.cells_per_pixel));
            return mix(settled, mix(near_flame, far_flame, mixed), mix(saturate(changing), far_cover, mixed));
        }
        case DENSITY: {
            let crowding = sqrt(saturate(1.6 * sample.blurred.r));
            return mix(heat(mix(0.55 * crowding, 0.45 + 0.55 * crowding, saturate(occupied))), heat(1.15 * strength), far);
        }
        case TRAIL: {
            let faded = saturate(sample.sharp.b - occupied) / max(1.0 - occupied, 1e-3);
            return mix(heat(mix(0.62 * faded, 0.8 * sqrt(faded), far)), live, strength);
        }
        default: { return mix(field.background.rgb, live, strength); }
    }
}

// Returns how far a position lies outside the grid's border, in pixels. The result is negative inside the border.
fn beyond_border(corner: vec2u, offset: vec2f) -> f32 {
    let cell = corner + vec2u(offset);
    // The inner conversion is a statement of its own, because DXC misreads `-(float2(int2(cell)))` as a cast to a
    // function type.
    let signed_cell = vec2i(cell);
    let before = -vec2f(signed_cell) - fract(offset);
    let after = vec2f(vec2i(cell - field.detail.grid_size)) + fract(offset);
    let beyond = select(vec2f(-1e9), max(before, after), field.has_border != vec2u());
    return max(beyond.x, beyond.y) / field.cells_per_pixel;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy - field.viewport_corner;
    let offset = field.fraction + pixel * field.cells_per_pixel;
    let corner = corners[0];
    var sample = sample_layer(field.detail, detail, detail_glow, corner, pixel);
    if !sample.is_known {
        sample = sample_layer(field.overview, overview, overview_glow, corners[1], pixel);
        // The overview's blocks may be many pixels wide. They are blurred so that they do not show as squares, and
        // their activity is reduced so that they do not show as one sheet of flame.
        sample.sharp = sample.blurred * vec4f(1.0, 0.1, 1.0, 1.0);
    }
    var colour = shade(sample);

    // Draw the grid lines between the cells.
    let from_line = (0.5 - abs(fract(offset) - 0.5)) / field.cells_per_pixel;
    let line = saturate(1.0 - min(from_line.x, from_line.y));
    colour = mix(colour, mix(field.background.rgb, field.ash.rgb, 0.3), line * field.grid_lines);

    // Draw the border as a thin line, and shade everything outside it.
    if any(field.has_border != vec2u()) {
        let beyond = beyond_border(corner, offset);
        let border = select(field.ash.rgb, field.heat[1].rgb, field.is_border_joined != 0u);
        let outside = mix(border, mix(field.background.rgb, field.ash.rgb, 0.16), saturate(beyond - 1.0));
        colour = select(colour, outside, beyond > 0.0);
    }

    // Outline the main copy of a torus, and dim the other copies.
    let off_copy = max(field.main_copy.xy - pixel, pixel - field.main_copy.zw);
    let beyond_copy = max(off_copy.x, off_copy.y);
    let dimmed = mix(field.ash.rgb, mix(field.background.rgb, colour, 0.3), saturate(beyond_copy - 1.0));
    colour = select(colour, dimmed, beyond_copy > 0.0);
    colour = mix(field.background.rgb, colour, field.opacity);
    return vec4f(select(colour, to_linear(colour), field.is_srgb_target != 0u), 1.0);
}
