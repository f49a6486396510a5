// Steps one tile of a slab by up to HALO generations, on a grid of any size, with dead or wrapped edges.
// A workgroup loads the tile and its halo into registers, steps it there, and stores the part that
// is still exact. docs/architecture.md explains the choices.
//
// src/engine/gpu/source.rs joins this to a file for the cells' `State`, one for the rule and an entry
// point, and adds the config's constants: a lane (an invocation) holds ROWS texels, one above the other,
// and HALO is at most 64. The rule's file defines `Part`, which is what one row adds to its cells' 3x3
// blocks. source.rs also unrolls each loop over r. Left to the driver, those loops halve the speed.

@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var destination: texture_storage_2d<rgba32uint, write>;

const LANES = LANES_X * LANES_Y;
// The size of the part of a tile that is stored. Each row of lanes is a ring whose first lane holds both side halos, 64
// cells of each.
const TILE_TEXELS = LANES_X - 1u;
const TILE_ROWS = LANES_Y * ROWS - 2u * HALO;

var<private> rows: array<State, ROWS>;
var<private> is_odd_generation: bool;

// The cells that lanes share with their neighbours. A word of `sides` has the row's last cell in its
// highest bit, and its first cell in its lowest.
var<workgroup> tops: array<vec4u, LANES>;
var<workgroup> bottoms: array<vec4u, LANES>;
var<workgroup> sides: array<array<u32, LANES>, ROWS>;

// Returns the `Part` of `row`, which is row `r` of `lane`. The cells just west and east of it come from `sides`.
fn row_part(row: vec4u, r: u32, lane: u32) -> Part {
    let ring = lane - lane % LANES_X;
    let west_side = sides[r][ring + (lane + LANES_X - 1u) % LANES_X];
    let east_side = sides[r][ring + (lane + 1u) % LANES_X];
    let west = vec4u((row.w << 1u) | (west_side >> 31u), row.xyz);
    let east = vec4u(row.yzw, (row.x >> 1u) | (east_side << 31u));
    return part_of(west, row, east);
}

// Steps the lane's `rows` by one generation, two rows at a time, after sharing its edges with the other lanes.
fn advance(lane: u32) {
    tops[lane] = live(rows[0]);
    bottoms[lane] = live(rows[ROWS - 1u]);
    for (var r = 0u; r < ROWS; r += 1u) {
        sides[r][lane] = (live(rows[r]).w & 0xffff0000u) | (live(rows[r]).x & 0xffffu);
    }
    workgroupBarrier();

    let up = (lane + LANES - LANES_X) % LANES;
    let down = (lane + LANES_X) % LANES;
    var above = row_part(bottoms[up], ROWS - 1u, up);
    var first = row_part(live(rows[0]), 0u, lane);
    for (var r = 0u; r < ROWS; r += 2u) {
        let second = row_part(live(rows[r + 1u]), r + 1u, lane);
        let next = (r + 2u) % ROWS;
        let below = row_part(select(live(rows[next]), tops[down], next == 0u), next, select(lane, down, next == 0u));
        rows[r] = next_upper(above, first, second, rows[r]);
        rows[r + 1u] = next_lower(first, second, below, rows[r + 1u]);
        above = second;
        first = below;
    }
    workgroupBarrier();
}

// Returns `place` modulo `size`, for a place that may have wrapped up to 128 below zero.
fn wrap(place: u32, size: u32) -> u32 { return (place + 128u + size - 128u % size) % size; }

fn row_below(y: u32) -> u32 { return select(y + 1u, 0u, y + 1u == grid.height); }

// Fills `rows` as if the grid repeated for ever, and returns the mask of the cells that lie within its width.
// Most lanes copy one run of cells. The halo lane copies two, and a lane on the seam a few.
fn load_rows(column: u32, top: u32, is_halo: bool) -> vec4u {
    var inside = vec4u();
    for (var filled = 0u; filled < 128u;) {
        let is_east_halo = is_halo && filled < 64u;
        let start = select(column, column + LANES_X, is_east_halo) * 128u + filled;
        let x = wrap(start, grid.width);
        let end = min(select(128u, 64u, is_east_halo), filled + min(128u - x % 128u, grid.width - x));
        let run = first_cells(end) & ~first_cells(filled);
        let shift = (filled - x) % 128u;
        var y = wrap(top, grid.height);
        if shift == 0u {
            for (var r = 0u; r < ROWS; r += 1u) {
                rows[r] = merged(rows[r], masked(load_state(vec2u(x / 128u, y)), run));
                y = row_below(y);
            }
        } else {
            for (var r = 0u; r < ROWS; r += 1u) {
                rows[r] = merged(rows[r], masked(rotated(load_state(vec2u(x / 128u, y)), shift), run));
                y = row_below(y);
            }
        }
        if start < grid.width { inside |= run; }
        filled = end;
    }
    return inside;
}

// Returns the column of texels and the first row that a lane holds. Left of and above the grid these wrap below zero,
// so one comparison tests both bounds.
fn lane_place(corner: vec2u, lane: u32) -> vec2u {
    return corner + vec2u(lane % LANES_X - 1u, lane / LANES_X * ROWS - HALO);
}

// Loads and steps a tile, and leaves the result in `rows`. Returns the mask of this lane's cells that lie within the
// grid's width.
fn step_tile(corner: vec2u, lane: u32) -> vec4u {
    let place = lane_place(corner, lane);
    let inside = load_rows(place.x, place.y, lane % LANES_X == 0u);

    let meets_border = corner.x == 0u || (corner.x + TILE_TEXELS) * 128u + HALO > grid.width
        || corner.y < HALO || corner.y + TILE_ROWS + HALO > grid.height;
    for (var generation = 0u; generation < grid.generations; generation++) {
        if grid.dead_edges != 0u && meets_border {
            for (var r = 0u; r < ROWS; r += 1u) {
                rows[r] = masked(rows[r], select(vec4u(), inside, place.y + r < grid.height));
            }
        }
        is_odd_generation = ((generation ^ grid.first_parity) & 1u) != 0u;
        advance(lane);
    }
    return inside;
}

// Whether the tile at `corner` stores this column of texels, which is so unless it is in the halo or beyond the grid.
fn stores_column(corner: vec2u, column: u32) -> bool { return column - corner.x < TILE_TEXELS && column * 128u < grid.width; }

// Whether the tile at `corner` stores row `y`, which is so unless it is in the halo or from `grid.bottom` on.
fn stores_row(corner: vec2u, y: u32) -> bool { return y - corner.y < TILE_ROWS && y < grid.bottom; }
