// Larger than Life's counts. An invocation takes 32 columns through SEGMENT rows, and writes whether each cell would
// live if it were not dying. A square's counts slide down from row to row, so their cost hardly grows with the range.
// The entry point is in count_alone.wgsl or count_together.wgsl.

@group(0) @binding(3) var<storage> padded: array<u32>;
// The half-width of each of the neighbourhood's rows. Then, for each count, whether a dead cell lives in bit 0, and
// whether a live one does in bit 1.
@group(0) @binding(4) var<storage> table: array<u32>;
@group(0) @binding(5) var<storage, read_write> lives: array<u32>;

const SIDE = 2u * REACH + 1u;
const ADD = 1u;
const SUBTRACT = 0xffffffffu;

// The first column's count. Then, for each two columns that are 16 apart, how much more the next ones have, as two
// halves of a word. A half may be negative, and borrows from the other until they are taken apart.
var<private> first_count: u32;
var<private> gains: array<u32, 16>;

// The 32 cells from `x` on.
fn cells_from(x: u32, y: u32) -> u32 {
    let index = 4u * y * part.padded_texels + x / 32u;
    return (padded[index] >> (x % 32u)) | ((padded[index + 1u] << 1u) << (31u - x % 32u));
}

// The padded copy's x for the first cell of a word of the grid.
fn padded_x(column: u32) -> u32 { return 128u * PADDING + 32u * column; }

// Counts the live cells from `first` to `last`, both included.
fn count_between(first: u32, last: u32, y: u32) -> u32 {
    let row = 4u * y * part.padded_texels;
    var count = 0u;
    var cells = padded[row + first / 32u] & (0xffffffffu << (first % 32u));
    for (var word = first / 32u + 1u; word <= last / 32u; word++) {
        count += countOneBits(cells);
        cells = padded[row + word];
    }
    return count + countOneBits(cells << (31u - last % 32u));
}

// Adds or subtracts one row of the neighbourhoods of a word's 32 cells. `sign` is ADD or SUBTRACT.
fn add_row(column: u32, y: u32, half_width: u32, sign: u32) {
    let x = padded_x(column);
    first_count += sign * count_between(x - half_width, x + half_width, y);
    let left = cells_from(x - half_width, y);
    let right = cells_from(x + half_width + 1u, y);
    let gained = select(left, right, sign == ADD);
    let lost = select(right, left, sign == ADD);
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

// The counts must hold the SIDE - 1 rows of the padded copy from `top` on.
fn step_segment(column: u32, top: u32) {
    for (var y = top; y < min(top + SEGMENT, part.rows); y++) {
        add_row(column, y + SIDE - 1u, table[SIDE - 1u], ADD);
        lives[4u * y * part.texels + column] = would_live(cells_from(padded_x(column), y + REACH));
        if SEGMENT > 1u { add_row(column, y, REACH, SUBTRACT); }
    }
}
