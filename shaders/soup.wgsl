// Fills a band with a soup. Mirrors src/life/soup.rs and src/life/symmetry.rs.

// Mirrors `SoupUniform` in src/engine/gpu/transfer.rs.
struct Soup { key: vec2u, threshold: u32, symmetry_maps: u32, last_cell: vec2u, padding: vec2u }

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

fn symmetric_texel(column: u32, y: u32) -> vec4u {
    var texel = vec4u();
    for (var index = 0u; index < min(128u, band.right - column * 128u); index++) {
        let source = source_of(vec2u(column * 128u + index, y));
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
    if soup.symmetry_maps == 1u {
        texel = interleave(vec4u(random_cells(2u * id.x, y), random_cells(2u * id.x + 1u, y)));
    } else {
        texel = symmetric_texel(id.x, y);
    }
    textureStore(destination, texel_place(id.x, y, 0u), texel & cells_between(id.x, 0u, band.right));
    for (var plane = 1u; plane < band.planes; plane++) {
        textureStore(destination, texel_place(id.x, y, plane), vec4u());
    }
}
