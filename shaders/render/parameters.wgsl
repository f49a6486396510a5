// The inputs of field.wgsl. The renderer puts the constants VIEW and IS_SOFT before them.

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

// Describes where the ground lies in the view. Mirrors `GroundPlacement` in src/render/ground.rs.
struct GroundPlacement {
    // The viewport's corner, and the step from one pixel to the next, as fractions of the texture.
    corner: vec2f,
    per_pixel: vec2f,
    // How far the fade from the previous sample has got.
    fade: f32,
    // The opacity of the ground. It is 0 if there is none.
    strength: f32,
    // The number of generations that the map covers.
    age: f32,
    // 1 if a texel is several pixels wide.
    is_magnified: u32,
}

// Mirrors `FieldUniform` in src/render/field.rs.
struct Field {
    detail: Placement,
    overview: Placement,
    ground: GroundPlacement,
    background: vec4f,
    live: vec4f,
    ash: vec4f,
    oscillator: vec4f,
    heat: array<vec4f, 4>,
    ages: array<vec4f, 5>,
    // The centre and the radius, in pixels, of a ring within which ash is bright, and then the ring's opacity.
    spotlight: vec4f,
    // The left, top, right and bottom pixel of the copy of a torus that is not dimmed.
    main_copy: vec4f,
    // The target's pixel at the viewport's top-left corner.
    viewport_corner: vec2f,
    // Where the viewport's corner lies within its cell.
    fraction: vec2f,
    cells_per_pixel: f32,
    // How far the fade from the previous generation has got.
    fade: f32,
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
    // The fraction of the view that the detail covers.
    detail_cover: f32,
    padding: u32,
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
@group(0) @binding(7) var ground: texture_2d<f32>;
// This sampler repeats the texture.
@group(0) @binding(8) var repeating: sampler;
// The result of exposure.wgsl.
@group(0) @binding(9) var<storage> densities: vec2f;
