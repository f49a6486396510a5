// The fields in which a workgroup runs its soups. A field is cut into tiles of 20x8 cells, so that a word holds one
// of a tile's rows and six more cells from each side. Only tiles near a change are awake.
//
// The tiles of a workgroup are numbered in reading order, with its SOUPS fields one above the other. A set of tiles
// has a word for each row of them, and each row of a field has a lane.

const TILE_WIDTH = 20u;
const TILE_HEIGHT = 8u;
const TILE_SIZE = vec2i(20, 8);
const TILE_BITS = (1u << TILE_WIDTH) - 1u;
const COLUMNS = 32u;
const ROWS = LANES;
const FIELD_TILES = COLUMNS * ROWS;
// The capacity of `listed`.
const MAX_LISTED = 1024u;
// The number of generations in a step.
const SPAN = 6u;

// The mask of the columns, and the number of rows at the top and at the bottom, that are too near a field's edge to be
// stepped. That leaves space to put a ship back, and to count the ash.
const EDGE_COLUMNS = 0xc0000003u;
const EDGE_ROWS = 3u;

// A tile's upper four rows and its lower four rows. Each row has its leftmost cell in bit 0.
struct Tile { upper: vec4u, lower: vec4u }

// Lanes pass cells to each other through these two buffers, so the host declares them coherent where it can.
// `cells` holds the fields of every workgroup, and `spare` has one field of working memory for each.
/* coherent */ @group(0) @binding(1) var<storage, read_write> cells: array<Tile>;
/* coherent */ @group(0) @binding(2) var<storage, read_write> spare: array<Tile>;

// Where this workgroup's tiles start in those buffers.
var<private> first_tile: u32;
var<private> first_spare: u32;

// The set of tiles to step next, and the set of tiles that have a live cell.
var<workgroup> awake: array<atomic<u32>, SOUPS * ROWS>;
var<workgroup> occupied: array<atomic<u32>, SOUPS * ROWS>;
// A list of tiles' numbers for the lanes to work through. `list_row` fills it.
var<workgroup> listed: array<u32, MAX_LISTED>;

// Returns the OR of a tile's rows, which has a bit for each column that has a live cell.
fn any_row(tile: Tile) -> u32 {
    let rows = tile.upper | tile.lower;
    return rows.x | rows.y | rows.z | rows.w;
}

fn population(tile: Tile) -> u32 { return dot(countOneBits(tile.upper) + countOneBits(tile.lower), vec4u(1u)); }

fn row_of(tile: Tile, y: u32) -> u32 { return select(tile.upper, tile.lower, y >= 4u)[y % 4u]; }

// Returns the position of a tile's top-left cell in its field.
fn corner_of(index: u32) -> vec2i { return vec2i(vec2u(index % COLUMNS, index / COLUMNS % ROWS)) * TILE_SIZE; }

// Stores a tile's cells and updates `occupied`, without waking any tile.
fn store_tile(index: u32, tile: Tile) {
    cells[first_tile + index] = tile;
    let bit = 1u << (index % COLUMNS);
    if any_row(tile) != 0u {
        atomicOr(&occupied[index / COLUMNS], bit);
    } else {
        atomicAnd(&occupied[index / COLUMNS], ~bit);
    }
}

// Returns which of the tile at `index` and its west and east neighbours lie within `SPAN` cells of the tile's columns
// in the mask `columns`. The result is one row of a set of tiles.
fn tiles_near(index: u32, columns: u32) -> u32 {
    let own = 1u << (index % COLUMNS);
    let west = select(0u, own >> 1u, columns << (32u - SPAN) != 0u);
    let east = select(0u, own << 1u, columns >> (TILE_WIDTH - SPAN) != 0u);
    return select(0u, own | west | east, columns != 0u);
}

// Wakes the tiles within `SPAN` cells of the changed cells of the tile at `index`.
fn wake_near(index: u32, changes: Tile) {
    let middle = changes.upper.z | changes.upper.w | changes.lower.x | changes.lower.y;
    let y = index / COLUMNS;
    atomicOr(&awake[y - 1u], tiles_near(index, changes.upper.x | changes.upper.y | middle));
    atomicOr(&awake[y], tiles_near(index, any_row(changes)));
    atomicOr(&awake[y + 1u], tiles_near(index, middle | changes.lower.z | changes.lower.w));
}

// Stores a tile's new cells, and wakes the tiles near those that changed. A tile in a field's outermost row or column
// must not change, since it has no neighbour to wake.
fn replace_tile(index: u32, tile: Tile) {
    let old = cells[first_tile + index];
    let changes = Tile(old.upper ^ tile.upper, old.lower ^ tile.lower);
    if any_row(changes) != 0u {
        store_tile(index, tile);
        wake_near(index, changes);
    }
}

// Adds this lane's row of a set of one soup's tiles to `listed`. The length of the list accumulates in `sum`, and if
// that passes `MAX_LISTED`, the list is incomplete.
fn list_row(soup: u32, row: u32) {
    if row == 0u { return; }
    var place = atomicAdd(&sum, countOneBits(row));
    for (var rest = row; rest != 0u && place < MAX_LISTED; rest &= rest - 1u) {
        listed[place] = (soup * ROWS + lane) * COLUMNS + firstTrailingBit(rest);
        place += 1u;
    }
}

// Returns whether this lane's row of a set has a tile that is too near the field's edge to be stepped.
fn is_at_edge(row: u32) -> bool {
    let is_edge_row = lane < EDGE_ROWS || lane >= ROWS - EDGE_ROWS;
    return (row & select(EDGE_COLUMNS, 0xffffffffu, is_edge_row)) != 0u;
}

fn clear_field(soup: u32) {
    let row = soup * ROWS + lane;
    for (var rest = atomicExchange(&occupied[row], 0u); rest != 0u; rest &= rest - 1u) {
        cells[first_tile + row * COLUMNS + firstTrailingBit(rest)] = Tile();
    }
    atomicStore(&awake[row], 0u);
}

// Moves a soup's cells to the middle of its field, and returns by how many tiles they moved. Most soups that reach the
// edge do so on one side only, so this serves them as well as a field of twice the side would.
fn centre_field(soup: u32) -> vec2i {
    let own_row = soup * ROWS + lane;
    let used = atomicLoad(&occupied[own_row]) | atomicLoad(&awake[own_row]);
    atomicOr(&flags, used);
    if used != 0u { atomicMax(&highest, ROWS - 1u - lane); }
    let from_top = take_totals();
    if used != 0u { atomicMax(&highest, lane); }
    list_row(soup, atomicLoad(&occupied[own_row]));
    let from_bottom = take_totals();
    let count = from_bottom.sum;

    let free_before = vec2u(countTrailingZeros(from_top.flags), ROWS - 1u - from_top.highest);
    let free_after = vec2u(countLeadingZeros(from_top.flags), ROWS - 1u - from_bottom.highest);
    let shift = (vec2i(free_after) - vec2i(free_before)) / 2;
    if count > MAX_LISTED || all(shift == vec2i()) { return vec2i(); }

    let source_row = lane - u32(shift.y);
    var awake_row = 0u;
    if source_row < ROWS { awake_row = atomicLoad(&awake[soup * ROWS + source_row]); }
    for (var place = lane; place < count; place += LANES) {
        spare[first_spare + place] = cells[first_tile + listed[place]];
    }
    barrier();
    clear_field(soup);
    barrier();
    atomicStore(&awake[own_row], (awake_row << u32(max(shift.x, 0))) >> u32(max(-shift.x, 0)));
    for (var place = lane; place < count; place += LANES) {
        store_tile(listed[place] + u32(shift.y * i32(COLUMNS) + shift.x), spare[first_spare + place]);
    }
    barrier();
    return shift;
}
