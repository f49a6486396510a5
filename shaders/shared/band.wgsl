// The input of every pass except stepping: some rows of an area, all within one slab.

// Mirrors `BandUniform` in src/engine/gpu/storage.rs.
struct Band {
    // The band's edges, in cells of the grid. `right` and `bottom` lie just outside the band.
    left: u32,
    top: u32,
    right: u32,
    bottom: u32,
    // The row of the slab's texture that holds plane 0 of row `top`.
    texture_top: u32,
    // The number of the texture's rows from one plane to the next.
    plane_rows: u32,
    planes: u32,
    grid_width: u32,
}

@group(0) @binding(0) var<uniform> band: Band;
@group(0) @binding(1) var slab: texture_2d<u32>;

fn texel_place(column: u32, y: u32, plane: u32) -> vec2u {
    return vec2u(column, y - band.top + band.texture_top + plane * band.plane_rows);
}

// Loads a texel, or returns dead cells if `column` is beyond the grid. A load out of range is not reliably 0.
fn load_texel(column: u32, y: u32, plane: u32) -> vec4u {
    if column > (band.grid_width - 1u) / 128u { return vec4u(); }
    return textureLoad(slab, texel_place(column, y, plane), 0);
}

// Loads the 128 cells from `x` on. `x` may have wrapped below zero, where cells are dead.
fn load_cells(x: u32, y: u32, plane: u32) -> vec4u {
    let first = load_texel(x / 128u, y, plane);
    let kept = 128u - x % 128u;
    if kept == 128u { return first; }
    let second = load_texel((x + 128u) / 128u, y, plane);
    let mask = first_cells(kept);
    return (rotate(first, kept) & mask) | (rotate(second, kept) & ~mask);
}

// Returns the mask of a texel's cells that are in any state but 0.
fn load_occupied(column: u32, y: u32) -> vec4u {
    var cells = vec4u();
    for (var plane = 0u; plane < band.planes; plane++) { cells |= load_texel(column, y, plane); }
    return cells;
}

// Loads the `index`th 128 cells of the band's row `y`, as plain words that are not interleaved.
fn load_plain(index: u32, y: u32, plane: u32) -> vec4u {
    return deinterleave(load_cells(band.left + index * 128u, y, plane) & cells_between(index, 0u, band.right - band.left));
}
