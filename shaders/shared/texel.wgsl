// A texel holds 128 cells of a row, interleaved: cell x is bit x / 4 of word x % 4.
// A word's neighbours are then the other words, and a row needs 2 shifts instead of 8.

// Returns the mask of a texel's first `count` cells, for a count up to 128.
fn first_cells(count: u32) -> vec4u {
    let bits = (count + vec4u(3u, 2u, 1u, 0u)) / 4u;
    // SPIR-V leaves a shift by 32 undefined, so no shift here or below is by more than 31.
    return select((vec4u(1u) << (bits % 32u)) - 1u, vec4u(~0u), bits == vec4u(32u));
}

// Moves each cell of a texel `by` places east. Cells that leave at the east end come back at the west end.
fn rotate(cells: vec4u, by: u32) -> vec4u {
    let halves = select(cells, cells.zwxy, (by & 2u) != 0u);
    let words = select(halves, halves.wxyz, (by & 1u) != 0u);
    let bits = (by + vec4u(3u, 2u, 1u, 0u)) / 4u;
    return (words << (bits % 32u)) | (words >> ((32u - bits) % 32u));
}

// Returns the mask of the cells of texel `column` that lie from `left` up to, but not including, `right`.
fn cells_between(column: u32, left: u32, right: u32) -> vec4u {
    let start = column * 128u;
    return first_cells(clamp(right, start, start + 128u) - start) & ~first_cells(clamp(left, start, start + 128u) - start);
}

fn count_cells(cells: vec4u) -> u32 { return dot(countOneBits(cells), vec4u(1u)); }

fn min_word(values: vec4u) -> u32 { return min(min(values.x, values.y), min(values.z, values.w)); }

// Returns the index of the first cell that is set. At least one cell must be set.
fn first_cell(cells: vec4u) -> u32 { return min_word(countTrailingZeros(cells) * 4u + vec4u(0u, 1u, 2u, 3u)); }
// Returns the index after the last cell that is set. At least one cell must be set.
fn end_of_cells(cells: vec4u) -> u32 { return 128u - min_word(countLeadingZeros(cells) * 4u + vec4u(3u, 2u, 1u, 0u)); }

// Converts four plain words, each of which holds 32 cells in order from bit 0, to a texel.
fn interleave(plain: vec4u) -> vec4u {
    var texel = vec4u();
    for (var word = 0u; word < 4u; word++) {
        var bits = (vec4u(plain[word]) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(0x11111111u);
        bits = (bits | (bits >> vec4u(3u))) & vec4u(0x03030303u);
        bits = (bits | (bits >> vec4u(6u))) & vec4u(0x000f000fu);
        bits = (bits | (bits >> vec4u(12u))) & vec4u(0xffu);
        texel |= bits << vec4u(8u * word);
    }
    return texel;
}

// Converts a texel to four plain words. This is the inverse of `interleave`.
fn deinterleave(texel: vec4u) -> vec4u {
    var plain = vec4u();
    for (var word = 0u; word < 4u; word++) {
        var bits = (vec4u(texel[word]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
        bits = (bits | (bits << vec4u(12u))) & vec4u(0x000f000fu);
        bits = (bits | (bits << vec4u(6u))) & vec4u(0x03030303u);
        bits = (bits | (bits << vec4u(3u))) & vec4u(0x11111111u);
        plain |= bits << vec4u(word);
    }
    return plain;
}
