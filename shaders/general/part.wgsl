// What the passes of the general path share. They step some whole rows of one slab by one generation.
// The source of each starts with the constants REACH, PLANES and PADDING, which is REACH in whole texels.

// Mirrors `PartUniform` in src/engine/gpu/general.rs.
struct Part {
    size: vec2i,
    // As in `Seams`, in src/life/seams.rs.
    shifts: vec2i,
    twists: vec2u,
    surface: u32,
    is_odd_generation: u32,
    // The rows to step.
    top: i32,
    rows: u32,
    // The rows of the slab that is bound, the texture's row for the first, and those from one plane to the next.
    slab_top: i32,
    slab_bottom: i32,
    texture_top: i32,
    plane_rows: i32,
    // The texels in a row of the grid, and of the padded copy.
    texels: u32,
    padded_texels: u32,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var source: texture_2d<u32>;
@group(0) @binding(2) var destination: texture_storage_2d<rgba32uint, write>;

// A texel for each bit of the states of 128 cells.
alias State = array<vec4u, PLANES>;

fn texel_place(column: u32, y: i32, plane: u32) -> vec2i {
    return vec2i(i32(column), y - part.slab_top + part.texture_top + i32(plane) * part.plane_rows);
}

fn store_plane(column: u32, y: i32, plane: u32, cells: vec4u) {
    textureStore(destination, texel_place(column, y, plane), cells & cells_between(column, 0u, u32(part.size.x)));
}
