// Larger than Life's counts. An invocation takes 32 columns through SEGMENT rows, and writes whether each cell would
// live if it were not dying. A square's counts slide down from row to row, so their cost hardly grows with the range.

@group(0) @binding(3) var<storage> padded: array<u32>;
// The half-width of each of the neighbourhood's rows. Then, for each count, whether a dead cell lives in bit 0, and
// whether a live one does in bit 1.
@group(0) @binding(4) var<storage> table: array<u32>;
@group(0) @binding(5) var<storage, read_write> lives: array<u32>;

const SIDE = 2u * REACH + 1u;

// The first column's count. Then, for each two columns that are 16 apart, how much more the next ones have, as two
// halves of a word. A half may be negative, and borrows from the other until they are taken apart.
var<private> first_count: u32;
var<private> gains: array<u32, 16>;

// The 32 cells from `x` on.
fn cells_from(x: u32, y: u32) -> u32 {
    let index = 4u * y * part.padded_texels + x / 32u;
    return (padded[index] >> (x % 32u)) | ((padded[index + 1u] << 1u) << (31u - x % 32u));
}

// Adds a row of the neighbourhood round each of the columns from `x` on, or with a `sign` of ~0 takes it away.
fn add_row(x: u32, y: u32, half_width: u32, sign: u32) {
    let length = 2u * half_width + 1u;
    for (var done = 0u; done < length; done += 32u) {
        first_count += sign * countOneBits(cells_from(x - half_width + done, y) << (32u - min(length - done, 32u)));
    }
    let left = cells_from(x - half_width, y);
    let right = cells_from(x + half_width + 1u, y);
    let gained = select(left, right, sign == 1u);
    let lost = select(right, left, sign == 1u);
    for (var c = 0u; c < HALF; c += 1u) {
        gains[c] += ((gained >> c) & 0x10001u) - ((lost >> c) & 0x10001u);
    }
}

fn would_live(live: u32) -> u32 {
    var count = first_count;
    var result = 0u;
    for (var c = 0u; c < HALF; c += 1u) {
        result |= ((table[SIDE + count] >> ((live >> c) & 1u)) & 1u) << c;
        count += u32(i32(gains[c] << 16u) >> 16u);
    }
    for (var c = 0u; c < HALF; c += 1u) {
        result |= ((table[SIDE + count] >> ((live >> (16u + c)) & 1u)) & 1u) << (16u + c);
        count += u32(i32(gains[c] + 0x8000u) >> 16u);
    }
    return result;
}

@compute @workgroup_size(32, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let top = id.y * SEGMENT;
    if id.x >= 4u * part.texels || top >= part.rows { return; }
    let x = 128u * PADDING + 32u * id.x;
    for (var row = 0u; row < SIDE - 1u; row++) { add_row(x, top + row, table[row], 1u); }
    for (var y = top; y < min(top + SEGMENT, part.rows); y++) {
        add_row(x, y + SIDE - 1u, table[SIDE - 1u], 1u);
        lives[4u * y * part.texels + id.x] = would_live(cells_from(x, y + REACH));
        if SEGMENT > 1u { add_row(x, y, REACH, ~0u); }
    }
}
