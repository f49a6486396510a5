// Steps tiles by `SPAN` generations. A lane takes one tile at a time, from whichever soup.

// The number of rows in a tile together with its halo above and below. `step_tile` lists these rows one by one, so it
// needs a `TILE_HEIGHT` of 8 and a `SPAN` of 6.
const WINDOW_ROWS = TILE_HEIGHT + 2u * SPAN;

// Returns a tile's rows with `SPAN` more cells from the neighbouring tile on each side. The lowest bit is the
// westmost cell, and a widened row still fits one word.
fn widened(index: u32) -> Tile {
    let west = cells[first_tile + index - 1u];
    let own = cells[first_tile + index];
    let east = cells[first_tile + index + 1u];
    let shifts = array(vec4u(TILE_WIDTH - SPAN), vec4u(SPAN), vec4u(TILE_WIDTH + SPAN));
    return Tile(
        (west.upper >> shifts[0]) | (own.upper << shifts[1]) | (east.upper << shifts[2]),
        (west.lower >> shifts[0]) | (own.lower << shifts[1]) | (east.lower << shifts[2]),
    );
}

// Returns the tile that remains when the extra cells on each side are dropped from widened rows.
fn narrowed(rows: array<u32, TILE_HEIGHT>) -> Tile {
    let upper = vec4u(rows[0], rows[1], rows[2], rows[3]) >> vec4u(SPAN);
    let lower = vec4u(rows[4], rows[5], rows[6], rows[7]) >> vec4u(SPAN);
    return Tile(upper & vec4u(TILE_BITS), lower & vec4u(TILE_BITS));
}

// Returns what one row contributes to the 3x3 blocks. `Part`, `part_of`, `next_upper` and `next_lower` are generated
// for the rule by the host. The last two step the upper and the lower row of a pair.
fn part_in_row(row: u32) -> Part { return part_of(row << 1u, row, row >> 1u); }

struct Stepped {
    cells: Tile,
    // The cells that were live in any generation from which a step was taken, which leaves out the last.
    ever_live: Tile,
}

// Returns a tile's cells after `SPAN` generations. Each generation writes a row where the one above it was.
//
// The host unrolls the three loops before compiling, and finds them by their text (see src/soups/search/gpu/source.rs).
// `INNER_ROWS`, which is `WINDOW_ROWS - 2`, is defined only there.
fn step_tile(index: u32) -> Stepped {
    let north = widened(index - COLUMNS);
    let own = widened(index);
    let south = widened(index + COLUMNS);
    var rows = array(
        north.upper.z, north.upper.w, north.lower.x, north.lower.y, north.lower.z, north.lower.w,
        own.upper.x, own.upper.y, own.upper.z, own.upper.w, own.lower.x, own.lower.y, own.lower.z, own.lower.w,
        south.upper.x, south.upper.y, south.upper.z, south.upper.w, south.lower.x, south.lower.y,
    );
    var ever_live = array<u32, TILE_HEIGHT>();
    for (var g = 0u; g < SPAN; g += 1u) {
        for (var y = 0u; y < TILE_HEIGHT; y += 1u) {
            ever_live[y] |= rows[y + SPAN - g];
        }
        var above = part_in_row(rows[0]);
        var first = part_in_row(rows[1]);
        for (var r = 0u; r < INNER_ROWS; r += 2u) {
            // Each generation has two exact rows fewer, and the others are not computed.
            if r + 2u * g + 2u < WINDOW_ROWS {
                let second = part_in_row(rows[r + 2u]);
                let below = part_in_row(rows[r + 3u]);
                rows[r] = next_upper(above, first, second, rows[r + 1u]);
                rows[r + 1u] = next_lower(first, second, below, rows[r + 2u]);
                above = second;
                first = below;
            }
        }
    }
    let last = array(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]);
    return Stepped(narrowed(last), narrowed(ever_live));
}

// Steps the first `count` tiles of `listed`. No tile may be replaced until all have been read. Until then, a lane keeps
// its last result in registers and its earlier results in `spare`.
fn step_listed(count: u32) {
    var latest = Tile();
    for (var place = lane; place < count; place += LANES) {
        if place >= LANES { spare[first_spare + place - LANES] = latest; }
        latest = step_tile(listed[place]).cells;
    }
    barrier();
    for (var place = lane; place < count; place += LANES) {
        var tile = latest;
        if place + LANES < count { tile = spare[first_spare + place]; }
        replace_tile(listed[place], tile);
    }
    barrier();
}
