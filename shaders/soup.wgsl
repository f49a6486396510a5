// Fills a band with a soup. Mirrors src/life/soup.rs and src/life/symmetry.rs.

// Mirrors `SoupUniform` in src/engine/gpu/transfer.rs.
struct Soup {
    key: vec2u,
    threshold: u32,
    symmetry_maps: u32,
    // The bottom-right cell of the whole soup.
    last_cell: vec2u,
    // The cell of the soup that goes to the grid's top-left corner.
    first_cell: vec2u,
}

@group(0) @binding(2) var<uniform> soup: Soup;
@group(0) @binding(3) var destination: texture_storage_2d<rgba32uint, write>;

fn mix_round(state: vec2u, rotation: u32) -> vec2u {
    let sum = state.x + state.y;
    return vec2u(sum, ((state.y << rotation) | (state.y >> (32u - rotation))) ^ sum);
}

fn four_rounds(state: vec2u, rotations: vec4u) -> vec2u {
    return mix_round(mix_round(mix_round(mix_round(state, rotations.x), rotations.y), rotations.z), rotations.w);
}

// Returns 64 random bits for `counter`, by Threefry-2x32-20 with the soup's key.
fn threefry(counter: vec2u) -> vec2u {
    let keys = vec3u(soup.key, soup.key.x ^ soup.key.y ^ 0x1bd11bdau);
    let odd = vec4u(13u, 15u, 26u, 6u);
    let even = vec4u(17u, 29u, 16u, 24u);
    var state = four_rounds(counter + keys.xy, odd) + keys.yz + vec2u(0u, 1u);
    state = four_rounds(state, even) + keys.zx + vec2u(0u, 2u);
    state = four_rounds(state, odd) + keys.xy + vec2u(0u, 3u);
    state = four_rounds(state, even) + keys.yz + vec2u(0u, 4u);
    return four_rounds(state, odd) + keys.zx + vec2u(0u, 5u);
}

// Returns the `column`th 64 cells of row `y`, as two words that are not interleaved. Each cell is live with a
// probability of `soup.threshold` / 65,536.
fn random_cells(column: u32, y: u32) -> vec2u {
    var cells = select(vec2u(), vec2u(~0u), soup.threshold > 0xffffu);
    for (var bit = countTrailingZeros(soup.threshold); bit < 16u; bit++) {
        let random = threefry(vec2u(column | (bit << 28u), y));
        cells = select(cells & random, cells | random, ((soup.threshold >> bit) & 1u) != 0u);
    }
    return cells;
}

// Returns the first of a cell's images under the symmetry, in reading order. The cell copies that image.
fn source_of(cell: vec2u) -> vec2u {
    var first = cell;
    for (var map = 1u; map < 8u; map++) {
        let mirrored = select(cell, soup.last_cell - cell, (vec2u(map) & vec2u(1u, 2u)) != vec2u());
        let image = select(mirrored, mirrored.yx, map >= 4u);
        let is_earlier = image.y < first.y || (image.y == first.y && image.x < first.x);
        first = select(first, image, is_earlier && ((soup.symmetry_maps >> map) & 1u) != 0u);
    }
    return first;
}

// Returns the cell of the soup that goes to a cell of the grid. The grid may reach round the soup's edges.
fn soup_cell(x: u32, y: u32) -> vec2u {
    return (soup.first_cell + vec2u(x, y)) % (soup.last_cell + 1u);
}

// Returns the 128 cells of the grid from `x` on, as plain words, for a soup without symmetry. They are put together
// from runs of cells, each of which ends with a word of the soup, with a word of the grid, or at the soup's right edge.
fn shifted_words(x: u32, y: u32) -> vec4u {
    var words = vec4u();
    var done = 0u;
    while done < 128u {
        let source = soup_cell(x + done, y);
        let count = min(32u - max(source.x % 32u, done % 32u), soup.last_cell.x - source.x + 1u);
        let source_word = random_cells(source.x / 64u, source.y)[source.x / 32u % 2u];
        let cells = (source_word >> (source.x % 32u)) & (~0u >> (32u - count));
        words |= select(vec4u(), vec4u(cells << (done % 32u)), vec4u(done / 32u) == vec4u(0u, 1u, 2u, 3u));
        done += count;
    }
    return words;
}

fn symmetric_texel(column: u32, y: u32) -> vec4u {
    var texel = vec4u();
    for (var index = 0u; index < min(128u, band.right - column * 128u); index++) {
        let source = source_of(soup_cell(column * 128u + index, y));
        let cell = (random_cells(source.x / 64u, source.y)[source.x / 32u % 2u] >> (source.x % 32u)) & 1u;
        texel |= select(vec4u(), vec4u(cell << (index / 4u)), vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u));
    }
    return texel;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let y = band.top + id.y;
    if id.x * 128u >= band.right || y >= band.bottom { return; }
    var texel: vec4u;
    // A soup without symmetry has only the identity map, in bit 0.
    if soup.symmetry_maps != 1u {
        texel = symmetric_texel(id.x, y);
    } else if soup.first_cell.x == 0u {
        let row = soup_cell(0u, y).y;
        texel = interleave(vec4u(random_cells(2u * id.x, row), random_cells(2u * id.x + 1u, row)));
    } else {
        texel = interleave(shifted_words(id.x * 128u, y));
    }
    textureStore(destination, texel_place(id.x, y, 0u), texel & cells_between(id.x, 0u, band.right));
    for (var plane = 1u; plane < band.planes; plane++) {
        textureStore(destination, texel_place(id.x, y, plane), vec4u());
    }
}
