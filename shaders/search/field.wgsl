// The field in which a workgroup runs one soup. It is cut into tiles of 20x8 cells, so that a word holds one
// of a tile's rows and six more cells from each side. Only tiles near a change are awake.

const LANES = 64u;
const TILE_WIDTH = 20u;
const TILE_HEIGHT = 8u;
const TILE_BITS = (1u << TILE_WIDTH) - 1u;
// A set of tiles has a word for each row of them, and each row has a lane.
const COLUMNS = 32u;
const TILES = COLUMNS * LANES;
const MOST_LISTED = 1024u;
// The generations in a step.
const SPAN = 6u;
const WINDOW_ROWS = TILE_HEIGHT + 2u * SPAN;

struct Tile { upper: vec4u, lower: vec4u }

// Each holds a field for every workgroup. `spare` is working memory.
@group(0) @binding(1) var<storage, read_write> cells: array<Tile>;
@group(0) @binding(2) var<storage, read_write> spare: array<Tile>;

var<private> lane: u32;
var<private> first_tile: u32;

var<workgroup> awake: array<atomic<u32>, LANES>;
var<workgroup> occupied: array<atomic<u32>, LANES>;
var<workgroup> listed: array<u32, MOST_LISTED>;
// Lanes add to it, and `take_total` gives them all the sum.
var<workgroup> total: atomic<u32>;
var<workgroup> broadcast: u32;

fn barrier() {
    storageBarrier();
    workgroupBarrier();
}

fn take_total() -> u32 {
    workgroupBarrier();
    if lane == 0u { broadcast = atomicExchange(&total, 0u); }
    return workgroupUniformLoad(&broadcast);
}

fn any_row(tile: Tile) -> u32 {
    let rows = tile.upper | tile.lower;
    return rows.x | rows.y | rows.z | rows.w;
}

fn population(tile: Tile) -> u32 { return dot(countOneBits(tile.upper) + countOneBits(tile.lower), vec4u(1u)); }

fn row_of(tile: Tile, y: u32) -> u32 { return select(tile.upper, tile.lower, y >= 4u)[y % 4u]; }

fn store_tile(index: u32, tile: Tile) {
    cells[first_tile + index] = tile;
    let bit = 1u << (index % COLUMNS);
    if any_row(tile) != 0u { atomicOr(&occupied[index / COLUMNS], bit); } else { atomicAnd(&occupied[index / COLUMNS], ~bit); }
}

// The tile, and those beside it, that lie within `SPAN` of these columns of it. They are bits in a row of a set.
fn tiles_near(index: u32, columns: u32) -> u32 {
    let own = 1u << (index % COLUMNS);
    let west = select(0u, own >> 1u, columns << (32u - SPAN) != 0u);
    let east = select(0u, own << 1u, columns >> (TILE_WIDTH - SPAN) != 0u);
    return select(0u, own | west | east, columns != 0u);
}

fn wake_near(index: u32, changes: Tile) {
    let middle = changes.upper.z | changes.upper.w | changes.lower.x | changes.lower.y;
    let y = index / COLUMNS;
    atomicOr(&awake[y - 1u], tiles_near(index, changes.upper.x | changes.upper.y | middle));
    atomicOr(&awake[y], tiles_near(index, any_row(changes)));
    atomicOr(&awake[y + 1u], tiles_near(index, middle | changes.lower.z | changes.lower.w));
}

// The tile must not be on the field's edge.
fn replace_tile(index: u32, tile: Tile) {
    let old = cells[first_tile + index];
    let changes = Tile(old.upper ^ tile.upper, old.lower ^ tile.lower);
    if any_row(changes) != 0u {
        store_tile(index, tile);
        wake_near(index, changes);
    }
}

// Lists a set of tiles, of which each lane gives its row. The count passes `MOST_LISTED` if one is on the edge.
fn list_tiles(row: u32) -> u32 {
    if row != 0u {
        let is_on_edge = lane == 0u || lane == LANES - 1u || (row & 0x80000001u) != 0u;
        var place = atomicAdd(&total, countOneBits(row) + select(0u, MOST_LISTED, is_on_edge));
        for (var rest = row; rest != 0u && place < MOST_LISTED; rest &= rest - 1u) {
            listed[place] = lane * COLUMNS + firstTrailingBit(rest);
            place += 1u;
        }
    }
    return take_total();
}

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

fn narrowed(rows: array<u32, TILE_HEIGHT>) -> Tile {
    let upper = vec4u(rows[0], rows[1], rows[2], rows[3]) >> vec4u(SPAN);
    let lower = vec4u(rows[4], rows[5], rows[6], rows[7]) >> vec4u(SPAN);
    return Tile(upper & vec4u(TILE_BITS), lower & vec4u(TILE_BITS));
}

fn part_in_row(row: u32) -> Part { return part_of(row << 1u, row, row >> 1u); }

struct Stepped {
    cells: Tile,
    // Those that were live at any time in the step.
    ever_live: Tile,
}

// Each generation writes a row where the one above it was. The loops are written out before compiling.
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

// No tile may be replaced until all have been read. A lane keeps its last result in registers until then.
fn step_listed(count: u32) {
    var latest = Tile();
    for (var place = lane; place < count; place += LANES) {
        if place >= LANES { spare[first_tile + place - LANES] = latest; }
        latest = step_tile(listed[place]).cells;
    }
    barrier();
    for (var place = lane; place < count; place += LANES) {
        var tile = latest;
        if place + LANES < count { tile = spare[first_tile + place]; }
        replace_tile(listed[place], tile);
    }
    barrier();
}

fn clear_field() {
    for (var rest = atomicExchange(&occupied[lane], 0u); rest != 0u; rest &= rest - 1u) {
        cells[first_tile + lane * COLUMNS + firstTrailingBit(rest)] = Tile();
    }
    atomicStore(&awake[lane], 0u);
}
