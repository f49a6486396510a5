// A ship with empty tiles all round it is taken off the field, and flies on as just a position and a phase. It is put
// back if anything comes near. No two ships of a soup that are off the field will ever meet. So a field and its ships
// together are always exactly the world.

// The capacity of `ships`. All soups of a workgroup share these places, since few soups need many.
const MAX_SHIPS = 2u * LANES;
const SHIP_SIDE = 8;

// Two ships are safe while their hulls are more than this many cells apart. They need two dead cells between them, so
// this allows for rounding.
const MIN_HULL_GAP = 1.5;

struct Ship {
    // The top-left corner of the ship's cells, in its soup's field.
    corner: vec2i,
    // The place of the ship's present phase in `tables.ship_phases`.
    phase: u32,
    // A mask that has only the bit of the ship's soup set. It is 0 where there is no ship.
    owner: u32,
}

var<workgroup> ships: array<Ship, MAX_SHIPS>;

// The set of tiles in which a ship has been found. It is empty except during `release_ships`.
var<workgroup> ship_tiles: array<atomic<u32>, SOUPS * ROWS>;

// Returns whether no occupied tile of a soup overlaps the box from `first_cell` to `last_cell`, both included. The
// tiles in `ship_tiles` count as empty.
fn is_clear(soup: u32, first_cell: vec2i, last_cell: vec2i) -> bool {
    let end_of_field = vec2i(i32(COLUMNS), i32(ROWS)) * TILE_SIZE - 1;
    if any(last_cell < vec2i(0)) || any(first_cell > end_of_field) { return true; }
    let first = vec2u(max(first_cell, vec2i(0))) / vec2u(TILE_SIZE);
    let last = vec2u(min(last_cell, end_of_field)) / vec2u(TILE_SIZE);
    var columns = 0u;
    for (var row = soup * ROWS + first.y; row <= soup * ROWS + last.y; row += 1u) {
        columns |= atomicLoad(&occupied[row]) & ~atomicLoad(&ship_tiles[row]);
    }
    return (columns >> first.x) << (31u - last.x + first.x) == 0u;
}

// Returns whether nothing on the field can affect the ship within a step.
fn is_alone(ship: Ship) -> bool {
    let phase = &tables.ship_phases[ship.phase];
    return is_clear(firstTrailingBit(ship.owner), ship.corner + (*phase).danger_first, ship.corner + (*phase).danger_last);
}

// Returns whether the ship will stay alone for ever, if the field stays as it is.
fn has_left(ship: Ship) -> bool {
    let phase = &tables.ship_phases[ship.phase];
    let far = vec2i(sign((*phase).velocity)) * (1 << 20);
    let first = ship.corner + (*phase).danger_first + min(far, vec2i(0));
    let last = ship.corner + (*phase).danger_last + max(far, vec2i(0));
    return is_clear(firstTrailingBit(ship.owner), first, last);
}

// Returns the four rows of a ship's cells that have the numbers `rows`. Rows above and below the ship are empty.
fn ship_rows(ship_cells: vec2u, rows: vec4i) -> vec4u {
    let words = select(vec4u(ship_cells.x), vec4u(ship_cells.y), rows >= vec4i(4));
    let bytes = (words >> (vec4u(rows) % 4u * 8u)) & vec4u(0xffu);
    return select(vec4u(), bytes, vec4u(rows) < vec4u(8u));
}

// Returns whether two ships have cells with fewer than two dead cells between them. `offset` is from the corner of `a`
// to that of `b`.
fn are_touching(a: vec2u, b: vec2u, offset: vec2i) -> bool {
    if any(abs(offset) >= vec2i(SHIP_SIDE + 2)) { return false; }
    var overlap = vec4u();
    for (var top = 0; top < SHIP_SIDE; top += 4) {
        let rows = top + vec4i(0, 1, 2, 3);
        var near = vec4u();
        for (var away = -2; away <= 2; away += 1) { near |= ship_rows(b, rows - offset.y + away); }
        // Both ships' cells are moved 12 places east, so that no shift is negative.
        near <<= vec4u(u32(offset.x + 12));
        near |= (near << vec4u(1u)) | (near << vec4u(2u)) | (near >> vec4u(1u)) | (near >> vec4u(2u));
        overlap |= near & (ship_rows(a, rows) << vec4u(12u));
    }
    return any(overlap != vec4u());
}

// Follows two ships of the same velocity and period through a period, and returns whether they ever touch.
fn touch_in_formation(a: Ship, b: Ship) -> bool {
    var offset = b.corner - a.corner;
    var a_place = a.phase;
    var b_place = b.phase;
    for (var generation = 0u; generation < tables.ship_phases[a.phase].period; generation += 1u) {
        let a_phase = &tables.ship_phases[a_place];
        let b_phase = &tables.ship_phases[b_place];
        if are_touching((*a_phase).cells, (*b_phase).cells, offset) { return true; }
        offset += (*b_phase).generation_shift - (*a_phase).generation_shift;
        a_place = (*a_phase).after_generation;
        b_place = (*b_phase).after_generation;
    }
    return false;
}

// Returns whether two ships may ever come close enough to interact.
fn may_meet(a: Ship, b: Ship) -> bool {
    let a_phase = &tables.ship_phases[a.phase];
    let b_phase = &tables.ship_phases[b.phase];
    // Along each axis, the hulls are close while the distance that `a` has gained on `b` is between `near` and `far`.
    let offset = vec2f(b.corner - a.corner);
    let near = offset + (*b_phase).hull_start - (*a_phase).hull_end - MIN_HULL_GAP;
    let far = offset + (*b_phase).hull_end - (*a_phase).hull_start + MIN_HULL_GAP;
    let speed = (*a_phase).velocity - (*b_phase).velocity;
    let is_level = speed == vec2f(0.0);
    if any(is_level & ((near > vec2f(0.0)) | (far < vec2f(0.0)))) { return false; }
    // Gliders often leave a soup side by side, with hulls that are too close although their cells are not.
    if all(is_level) && (*a_phase).period == (*b_phase).period { return touch_in_formation(a, b); }
    let divisor = select(speed, vec2f(1.0), is_level);
    let start = select(min(near / divisor, far / divisor), vec2f(0.0), is_level);
    let end = select(max(near / divisor, far / divisor), vec2f(1e30), is_level);
    return max(0.0, max(start.x, start.y)) <= min(end.x, end.y);
}

// Flips the ship's cells on the field, which takes it off or puts it back. Four lanes each take one tile.
fn flip_ship(ship: Ship) {
    if lane >= 4u { return; }
    let tile = vec2u(ship.corner) / vec2u(TILE_SIZE) + vec2u(lane % 2u, lane / 2u);
    let ship_cells = tables.ship_phases[ship.phase].cells;
    let top = i32(tile.y * TILE_HEIGHT) - ship.corner.y;
    let to_east = vec4u(u32(ship.corner.x) % TILE_WIDTH);
    let to_west = vec4u(lane % 2u * TILE_WIDTH);
    let upper = ((ship_rows(ship_cells, top + vec4i(0, 1, 2, 3)) << to_east) >> to_west) & vec4u(TILE_BITS);
    let lower = ((ship_rows(ship_cells, top + vec4i(4, 5, 6, 7)) << to_east) >> to_west) & vec4u(TILE_BITS);
    let index = (firstTrailingBit(ship.owner) * ROWS + tile.y) * COLUMNS + tile.x;
    let old = cells[first_tile + index];
    replace_tile(index, Tile(old.upper ^ upper, old.lower ^ lower));
}

// Takes a ship off the field, unless it may meet another or there is no place for it.
fn release_ship(ship: Ship) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if ships[place].owner == 0u {
            atomicMax(&highest, MAX_SHIPS - place);
        } else if ships[place].owner == ship.owner && may_meet(ship, ships[place]) {
            atomicOr(&flags, 1u);
        }
    }
    let found = take_totals();
    if found.flags == 0u && found.highest != 0u {
        if lane == 0u { ships[MAX_SHIPS - found.highest] = ship; }
        flip_ship(ship);
        barrier();
    }
}

// Puts the ship at this place back on the field, and returns 0. If the ship is in the field's outermost tiles or beyond
// them, it cannot be put back, and its `owner` is returned instead.
fn put_back(place: u32) -> u32 {
    let ship = workgroupUniformLoad(&ships[place]);
    let end = vec2i(i32(COLUMNS) - 1, i32(ROWS) - 1) * TILE_SIZE;
    if any(ship.corner < TILE_SIZE) || any(ship.corner + SHIP_SIDE > end) { return ship.owner; }
    if lane == 0u { ships[place].owner = 0u; }
    flip_ship(ship);
    barrier();
    return 0u;
}

// Raises `highest` to one more than the place of each of these soups' ships that the next step could affect.
fn find_threatened_ships(owners: u32) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if (ships[place].owner & owners) != 0u && !is_alone(ships[place]) { atomicMax(&highest, place + 1u); }
    }
}

fn step_ships(owners: u32) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if (ships[place].owner & owners) != 0u {
            let phase = &tables.ship_phases[ships[place].phase];
            ships[place].corner += (*phase).step_shift;
            ships[place].phase = (*phase).after_step;
        }
    }
}

// Returns those of these soups whose ships have all left the occupied tiles behind.
fn soups_whose_ships_have_left(owners: u32) -> u32 {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if (ships[place].owner & owners) != 0u && !has_left(ships[place]) { atomicOr(&flags, ships[place].owner); }
    }
    return owners & ~take_totals().flags;
}

fn move_ships(soup: u32, by: vec2i) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if ships[place].owner == 1u << soup { ships[place].corner += by; }
    }
}

fn forget_ships(soup: u32) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if ships[place].owner == 1u << soup { ships[place].owner = 0u; }
    }
}
