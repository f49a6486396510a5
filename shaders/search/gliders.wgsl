// A glider with empty tiles all round it is taken off the field, and flies on as a position and a phase. It is put
// back if anything comes near. No two that are off the field will ever meet.

// No cell farther than this from a glider's box can affect it within a step.
const CLEARANCE = 9;
// Gliders whose boxes' corners are farther apart than this along an axis are safe, whatever their phases.
const SAFE_DISTANCE = 7;

const ABSENT = 0u;
const FLYING = 1u;
const THREATENED = 2u;

struct Glider {
    // Of its 3x3 box.
    corner: vec2i,
    phase: u32,
    status: u32,
}

// Each lane looks after one.
var<workgroup> gliders: array<Glider, LANES>;

// While gliders are being released, the tiles that hold one and nothing else.
var<workgroup> glider_tiles: array<atomic<u32>, LANES>;

// Whether no occupied tile has a cell in this box, both ends included. It leaves out `glider_tiles`.
fn is_clear(low: vec2i, high: vec2i) -> bool {
    let tile = vec2i(i32(TILE_WIDTH), i32(TILE_HEIGHT));
    let last_cell = vec2i(i32(COLUMNS), i32(LANES)) * tile - 1;
    if any(high < vec2i(0)) || any(low > last_cell) { return true; }
    let first = vec2u(max(low, vec2i(0)) / tile);
    let last = vec2u(min(high, last_cell) / tile);
    var columns = 0u;
    for (var y = first.y; y <= last.y; y += 1u) {
        columns |= atomicLoad(&occupied[y]) & ~atomicLoad(&glider_tiles[y]);
    }
    return (columns >> first.x) << (31u - last.x + first.x) == 0u;
}

fn is_alone(glider: Glider) -> bool { return is_clear(glider.corner - CLEARANCE, glider.corner + 2 + CLEARANCE); }

fn may_meet(a: Glider, b: Glider) -> bool {
    let gap = b.corner - a.corner;
    let closing = (tables.glider_phases[a.phase].direction - tables.glider_phases[b.phase].direction) / 2;
    // Along each axis, how far they will have closed when they come near, and when they part.
    let is_parallel = closing == vec2i(0);
    let start = select(gap * closing - SAFE_DISTANCE, vec2i(0), is_parallel);
    let end = select(gap * closing + SAFE_DISTANCE, select(vec2i(-1), vec2i(1 << 30), abs(gap) <= vec2i(SAFE_DISTANCE)), is_parallel);
    return max(0, max(start.x, start.y)) <= min(end.x, end.y);
}

// Its status is `ABSENT` unless the tile holds one whole glider and nothing else.
fn glider_in(index: u32) -> Glider {
    let tile = cells[first_tile + index];
    var found = Glider();
    if population(tile) != 5u { return found; }
    let x = firstTrailingBit(any_row(tile));
    var y = 0u;
    while y < TILE_HEIGHT - 3u && row_of(tile, y) == 0u { y += 1u; }
    let rows = (vec3u(row_of(tile, y), row_of(tile, y + 1u), row_of(tile, y + 2u)) >> vec3u(x)) & vec3u(7u);
    let corner = vec2u(index % COLUMNS * TILE_WIDTH + x, index / COLUMNS * TILE_HEIGHT + y);
    for (var phase = 0u; phase < tables.glider_phase_count; phase += 1u) {
        if tables.glider_phases[phase].cells == dot(rows, vec3u(1u, 8u, 64u)) { found = Glider(vec2i(corner), phase, FLYING); }
    }
    return found;
}

// A free place among `gliders` for one that will meet none of them. It is `LANES` if there is none.
fn place_for(glider: Glider) -> u32 {
    var free_place = LANES;
    for (var place = 0u; place < LANES; place += 1u) {
        if gliders[place].status == ABSENT { free_place = place; } else if may_meet(glider, gliders[place]) { return LANES; }
    }
    return free_place;
}

// Takes gliders off the listed tiles, and returns whether it may have. Two that are close together are each alone
// only when both are gone. If one of them stays, `secure_gliders` puts the other back.
fn release_gliders(count: u32) -> bool {
    var own = Glider();
    var own_tile = 0u;
    for (var place = lane; place < count && own.status == ABSENT; place += LANES) {
        own_tile = listed[place];
        own = glider_in(own_tile);
    }
    if own.status == FLYING { atomicOr(&glider_tiles[own_tile / COLUMNS], 1u << (own_tile % COLUMNS)); }
    workgroupBarrier();
    if own.status == FLYING && !is_alone(own) { own.status = ABSENT; }
    if own.status == FLYING { atomicMax(&total, lane + 1u); }
    var chosen = take_total();
    atomicStore(&glider_tiles[lane], 0u);
    let has_any = chosen != 0u;
    // They take turns, since each must be checked against those before it.
    while chosen != 0u {
        if chosen == lane + 1u {
            let place = place_for(own);
            if place < LANES {
                gliders[place] = own;
                replace_tile(own_tile, Tile());
            }
            own.status = ABSENT;
        }
        if own.status == FLYING { atomicMax(&total, lane + 1u); }
        storageBarrier();
        chosen = take_total();
    }
    workgroupBarrier();
    return has_any;
}

// Returns false if it lies on the field's edge, or beyond.
fn put_back(glider: Glider) -> bool {
    let tile_size = vec2u(TILE_WIDTH, TILE_HEIGHT);
    if any(glider.corner < vec2i(tile_size)) || any(glider.corner + 3 > vec2i((vec2u(COLUMNS, LANES) - 1u) * tile_size)) {
        return false;
    }
    for (var rest = tables.glider_phases[glider.phase].cells; rest != 0u; rest &= rest - 1u) {
        let cell = vec2u(glider.corner) + vec2u(firstTrailingBit(rest) % 3u, firstTrailingBit(rest) / 3u);
        let index = dot(cell / tile_size, vec2u(1u, COLUMNS));
        let bit = vec4u(1u << (cell.x % TILE_WIDTH));
        let y = vec4u(cell.y % TILE_HEIGHT);
        var tile = cells[first_tile + index];
        tile.upper |= select(vec4u(), bit, y == vec4u(0u, 1u, 2u, 3u));
        tile.lower |= select(vec4u(), bit, y == vec4u(4u, 5u, 6u, 7u));
        replace_tile(index, tile);
    }
    return true;
}

// Puts back each glider that the next step could affect. Returns false if one cannot be.
fn secure_gliders() -> bool {
    if gliders[lane].status == FLYING && !is_alone(gliders[lane]) {
        gliders[lane].status = THREATENED;
        atomicAdd(&total, 1u);
    }
    if take_total() == 0u { return true; }
    // Two of them may share a tile, so one lane does it all.
    if lane == 0u {
        for (var place = 0u; place < LANES; place += 1u) {
            if gliders[place].status == THREATENED {
                gliders[place].status = ABSENT;
                if !put_back(gliders[place]) { atomicAdd(&total, 1u); }
            }
        }
    }
    barrier();
    return take_total() == 0u;
}

fn step_gliders() {
    let glider = gliders[lane];
    if glider.status == FLYING {
        let phase = tables.glider_phases[glider.phase];
        gliders[lane] = Glider(glider.corner + phase.shift, phase.next, FLYING);
    }
}

// Whether every glider has left all occupied tiles behind.
fn have_gliders_left() -> bool {
    let glider = gliders[lane];
    if glider.status == FLYING {
        let far = glider.corner + tables.glider_phases[glider.phase].direction * (1 << 20);
        if !is_clear(min(glider.corner - CLEARANCE, far), max(glider.corner + 2 + CLEARANCE, far)) { atomicAdd(&total, 1u); }
    }
    return take_total() == 0u;
}
