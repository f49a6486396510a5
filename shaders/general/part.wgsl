// The definitions that all passes of the general path use. Those passes step some whole rows of one slab by one
// generation. The source of each starts with the constants RANGE, PLANES and PADDING, which is RANGE rounded up to
// whole texels.

// The number of slabs that one dispatch of pad.wgsl can read.
const SOURCE_SLABS = 4u;

// Mirrors `SlabUniform` in src/engine/gpu/general/uniform.rs.
struct Slab {
    // The grid's rows that the slab owns.
    top: i32,
    bottom: i32,
    // The texture's row for the first of those rows, and the number of its rows from one plane to the next.
    texture_top: i32,
    plane_rows: i32,
}

// Mirrors `PartUniform` in src/engine/gpu/general/uniform.rs.
struct Part {
    size: vec2i,
    // `shifts` and `twists` are those of `Seams`, in src/life/seams.rs.
    shifts: vec2i,
    twists: vec2u,
    surface: u32,
    is_odd_generation: u32,
    // The first row to step, and the number of rows.
    top: i32,
    rows: u32,
    // The number of texels in a row of the grid, and in a row of the padded copy.
    texels: u32,
    padded_texels: u32,
    // The slab whose rows are stepped.
    slab: Slab,
    // The slabs that pad.wgsl reads. An unused entry owns no rows.
    sources: array<Slab, SOURCE_SLABS>,
    // Whether an earlier dispatch of pad.wgsl has copied the cells of other slabs.
    adds_to_padded: u32,
    padding: vec2u,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var source: texture_2d<u32>;
@group(0) @binding(2) var destination: texture_storage_2d<rgba32uint, write>;

// The states of 128 cells, as one texel for each bit of a state.
alias State = array<vec4u, PLANES>;

fn texel_place(slab: Slab, column: u32, y: i32, plane: u32) -> vec2i {
    return vec2i(i32(column), y - slab.top + slab.texture_top + i32(plane) * slab.plane_rows);
}

fn store_plane(column: u32, y: i32, plane: u32, cells: vec4u) {
    textureStore(destination, texel_place(part.slab, column, y, plane), cells & cells_between(column, 0u, u32(part.size.x)));
}
