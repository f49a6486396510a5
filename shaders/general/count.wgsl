// Counts neighbours for Larger than Life. An invocation takes 32 columns through SEGMENT rows, and writes whether each
// cell would live if it were not dying. The counts of a square neighbourhood slide down from row to row, so their cost
// hardly grows with the range. The entry point is in count_alone.wgsl or count_together.wgsl.
//
// src/engine/gpu/general/source.rs unrolls each loop up to HALF, which stands for the 16 columns in half of a word.

@group(0) @binding(3) var<storage> padded: array<u32>;
// The table starts with the half-width of each of the neighbourhood's rows. An entry for each count follows, in which
// bit 0 says whether a dead cell is born, and bit 1 whether a live cell survives.
@group(0) @binding(4) var<storage> table: array<u32>;
@group(0) @binding(5) var<storage, read_write> lives: array<u32>;

const SIDE = 2u * RANGE + 1u;
const ADD = 1u;
const SUBTRACT = 0xffffffffu;

// The neighbour count of the first of the invocation's 32 columns.
var<private> first_count: u32;
// The differences between the counts of adjacent columns. The low half of `gains[c]` is how much more column c + 1 has
// than column c, and the high half is the same for column c + 16. A half may be negative. The low half then borrows
// from the high one, until `would_live` takes them apart.
var<private> gains: array<u32, 16>;

// Returns the 32 cells of the padded copy's row `y` that start at `x`.
fn cells_from(x: u32, y: u32) -> u32 {
    let index = 4u * y * part.padded_texels + x / 32u;
    return (padded[index] >> (x % 32u)) | ((padded[index + 1u] << 1u) << (31u - x % 32u));
}

// Returns the x coordinate in the padded copy of the first cell of the grid's word `column`.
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

// Returns which of the 32 cells would live, by the current counts. `live` says which of them are live now.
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

// Writes `lives` for the segment that starts at row `top`. The counts must already hold the SIDE - 1 rows of the padded
// copy from `top` on.
fn step_segment(column: u32, top: u32) {
    for (var y = top; y < min(top + SEGMENT, part.rows); y++) {
        add_row(column, y + SIDE - 1u, table[SIDE - 1u], ADD);
        lives[4u * y * part.texels + column] = would_live(cells_from(padded_x(column), y + RANGE));
        if SEGMENT > 1u { add_row(column, y, RANGE, SUBTRACT); }
    }
}
