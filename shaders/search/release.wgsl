// Looks for ships among the listed tiles, and takes them off the field.
//
// Any live cells that have a ship's shape count as a ship here. Taking them off changes nothing about the world, and if
// they were touching other cells, they are put back before the next step.

// The maximum number of ships that one search takes off. Any further ships wait for the next search.
const MAX_FOUND = 16u;

// Within this many columns and rows of tiles from a field's edge, ships are looked for cell by cell, which is slow.
// That finds the ships that always lie across two tiles, such as Life's lightweight spaceship, and those that fly close
// together.
const OUTER_COLUMNS = 5u;
const OUTER_ROWS = 10u;

var<workgroup> found_ships: array<Ship, MAX_FOUND>;

// Returns the ship that has these cells, in the soup of the tile at `index`. If the table has no such ship, the
// result's `owner` is 0.
fn ship_with_cells(ship_cells: vec2u, corner: vec2i, index: u32) -> Ship {
    var place = mix_hash(mix_hash(0u, ship_cells.x), ship_cells.y) % SHIP_PLACES;
    while tables.ship_phases[place].cells.x != 0u {
        if all(tables.ship_phases[place].cells == ship_cells) { return Ship(corner, place, 1u << (index / FIELD_TILES)); }
        place = (place + 1u) % SHIP_PLACES;
    }
    return Ship();
}

// Returns the ship that is all that a tile holds, if there is one. The tile must not be empty.
fn ship_alone_in(tile: Tile, index: u32) -> Ship {
    let left = firstTrailingBit(any_row(tile));
    if any_row(tile) >> left > 0xffu { return Ship(); }
    let byte_places = vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u);
    var rows = vec2u(dot(tile.upper >> vec4u(left), byte_places), dot(tile.lower >> vec4u(left), byte_places));
    var top = 0u;
    if rows.x == 0u {
        rows = vec2u(rows.y, 0u);
        top = 4u;
    }
    let empty_bits = firstTrailingBit(rows.x) / 8u * 8u;
    let ship_cells = vec2u((rows.x >> empty_bits) | ((rows.y << 1u) << (31u - empty_bits)), rows.y >> empty_bits);
    return ship_with_cells(ship_cells, corner_of(index) + vec2i(vec2u(left, top + empty_bits / 8u)), index);
}

// Returns the cells of row `y` of a soup's field, from `left` to `right`, both included. That must be at most
// `TILE_WIDTH` cells.
fn cells_in_row(soup: u32, left: i32, right: i32, y: i32) -> u32 {
    let first = vec2u(vec2i(left, y));
    let index = first_tile + (soup * ROWS + first.y / TILE_HEIGHT) * COLUMNS + first.x / TILE_WIDTH;
    let west = row_of(cells[index], first.y % TILE_HEIGHT) >> (first.x % TILE_WIDTH);
    let east = row_of(cells[index + 1u], first.y % TILE_HEIGHT) << (TILE_WIDTH - first.x % TILE_WIDTH);
    return (west | east) & ((2u << u32(right - left)) - 1u);
}

// Returns the ship that a tile's first live cell belongs to, if there is one. Cells at most `margin` from its box are
// taken to be part of it. The tile must not be empty.
fn ship_starting_in(tile: Tile, index: u32, margin: i32) -> Ship {
    let soup = index / FIELD_TILES;
    var top = 0u;
    while row_of(tile, top) == 0u { top += 1u; }
    var first = corner_of(index) + vec2i(vec2u(firstTrailingBit(row_of(tile, top)), top));
    var last = first;
    // The box grows until it has a dead margin.
    loop {
        let around_first = first - margin;
        let around_last = last + margin;
        for (var y = around_first.y; y <= around_last.y; y += 1) {
            let row = cells_in_row(soup, around_first.x, around_last.x, y);
            if row != 0u {
                first = min(first, vec2i(around_first.x + i32(firstTrailingBit(row)), y));
                last = max(last, vec2i(around_first.x + i32(firstLeadingBit(row)), y));
            }
        }
        if any(last - first >= vec2i(SHIP_SIDE)) { return Ship(); }
        if all(first - margin == around_first) && all(last + margin == around_last) { break; }
    }
    var ship_cells = vec2u();
    for (var y = 0; y <= last.y - first.y; y += 1) {
        let row = cells_in_row(soup, first.x, last.x, first.y + y) << u32(y % 4 * 8);
        ship_cells |= select(vec2u(row, 0u), vec2u(0u, row), y >= 4);
    }
    return ship_with_cells(ship_cells, first, index);
}

// Returns a ship that starts in the tile at `index`. If none is found, the result's `owner` is 0.
fn ship_in(index: u32) -> Ship {
    let tile = cells[first_tile + index];
    if any_row(tile) == 0u { return Ship(); }
    let column = index % COLUMNS;
    let row = index / COLUMNS % ROWS;
    if min(column, COLUMNS - 1u - column) < OUTER_COLUMNS || min(row, ROWS - 1u - row) < OUTER_ROWS {
        // The wider margin takes in a ship's sparks, and the narrower one leaves out a ship that flies beside it.
        var ship = Ship();
        for (var margin = 2; margin > 0 && ship.owner == 0u; margin -= 1) { ship = ship_starting_in(tile, index, margin); }
        return ship;
    }
    return ship_alone_in(tile, index);
}

// Adds the tiles that hold a ship's cells to `ship_tiles`.
fn mark_tiles_of(ship: Ship) {
    let phase = &tables.ship_phases[ship.phase];
    let ship_cells = (*phase).cells;
    let halves = (ship_cells.x | ship_cells.y) | ((ship_cells.x | ship_cells.y) >> 16u);
    let last_column = firstLeadingBit((halves | (halves >> 8u)) & 0xffu);
    let last_row = select(firstLeadingBit(ship_cells.x), 32u + firstLeadingBit(ship_cells.y), ship_cells.y != 0u) / 8u;
    let first = vec2u(ship.corner) / vec2u(TILE_SIZE);
    let last = (vec2u(ship.corner) + vec2u(last_column, last_row)) / vec2u(TILE_SIZE);
    let first_row = firstTrailingBit(ship.owner) * ROWS;
    atomicOr(&ship_tiles[first_row + first.y], (1u << first.x) | (1u << last.x));
    atomicOr(&ship_tiles[first_row + last.y], (1u << first.x) | (1u << last.x));
}

// Looks for ships in the first `count` listed tiles, and returns the number of ships that it tried to take off.
//
// Two ships that are close together are each alone only when both are gone, so the tiles of all ships that were found
// count as empty here. If one of the two stays on the field, the other is put back.
fn release_ships(count: u32) -> u32 {
    var own = Ship();
    for (var place = lane; place < count && own.owner == 0u; place += LANES) { own = ship_in(listed[place]); }
    if own.owner != 0u { mark_tiles_of(own); }
    barrier();
    if own.owner != 0u && is_alone(own) {
        let place = atomicAdd(&sum, 1u);
        if place < MAX_FOUND { found_ships[place] = own; }
    }
    let found = min(take_totals().sum, MAX_FOUND);
    for (var soup = 0u; soup < SOUPS; soup += 1u) { atomicStore(&ship_tiles[soup * ROWS + lane], 0u); }
    for (var place = 0u; place < found; place += 1u) { release_ship(found_ships[place]); }
    workgroupBarrier();
    return found;
}
