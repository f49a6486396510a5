// Counts what a settled soup has left. It finds the census's clusters: cells that are ever live, and near enough to
// interact. A cluster that is in the table adds to the counts, and any other is kept for the host to name.

// The capacity of `unknown`. A soup that needs more entries is given up.
const MAX_UNKNOWN = LANES;
// A cluster is gathered in a window of 32x20 cells, with its first cell (its seed) at this position.
const SEED_X = 16u;
const SEED_Y = 2u;
const GATHERED_ROWS = 20u;
// The limits on the loops in `count_tile` and `gather_cluster`. A cluster that is missed because of them leaves cells
// unaccounted for, so the soup is given up.
const MAX_SEEDS_IN_TILE = 8u;
const MAX_SWEEPS = 8u;

// The soup's count of each common kind, at 16 bits for each.
var<workgroup> counts: array<atomic<u32>, COUNT_WORDS>;
// The clusters that are not in the table. A ship other than the glider is here too, as a 0 and the number of its kind.
var<workgroup> unknown: array<Shape, MAX_UNKNOWN>;
var<workgroup> unknown_count: atomic<u32>;
// The set of tiles whose ever-live cells are in `spare`.
var<workgroup> covered: array<u32, ROWS>;

// Where the field of the soup that is being counted starts in `cells`.
var<private> first_ash_tile: u32;

// Returns row `y` of the field within one column of tiles. The result's `x` has the cells that are live now, and its
// `y` has those that are ever live.
fn tile_rows(column: u32, y: u32) -> vec2u {
    if column >= COLUMNS || y >= ROWS * TILE_HEIGHT || ((covered[y / TILE_HEIGHT] >> column) & 1u) == 0u { return vec2u(); }
    let index = y / TILE_HEIGHT * COLUMNS + column;
    return vec2u(row_of(cells[first_ash_tile + index], y % TILE_HEIGHT), row_of(spare[first_spare + index], y % TILE_HEIGHT));
}

// Like `tile_rows`, but returns the 32 cells from column `x` of the field on.
fn rows_at(x: u32, y: u32) -> vec2u {
    let column = x / TILE_WIDTH;
    let shift = x % TILE_WIDTH;
    var rows = (tile_rows(column, y) >> vec2u(shift)) | (tile_rows(column + 1u, y) << vec2u(TILE_WIDTH - shift));
    if 2u * TILE_WIDTH - shift < 32u { rows |= tile_rows(column + 2u, y) << vec2u(2u * TILE_WIDTH - shift); }
    return rows;
}

// Returns `row` with each set bit spread by `by` places to both sides. `by` is 1 or 2.
fn spread(row: u32, by: u32) -> u32 {
    let near = row | (row << 1u) | (row >> 1u);
    return select(near, near | (row << 2u) | (row >> 2u), by == 2u);
}

fn add_unknown(shape: Shape) {
    let place = atomicAdd(&unknown_count, 1u);
    if place < MAX_UNKNOWN { unknown[place] = shape; }
}

// Adds a cluster's objects to `counts` if it is in the table, and otherwise adds the cluster to `unknown`.
fn count_cluster(shape: Shape) {
    var mixed = 0u;
    for (var word = 0u; word < 8u; word += 1u) { mixed = mix_hash(mixed, shape.words[word]); }
    for (var probe = 0u; probe < CLUSTER_PROBES; probe += 1u) {
        let known = &tables.clusters[(mixed + probe) % CLUSTER_PLACES];
        var differences = 0u;
        for (var word = 0u; word < 8u; word += 1u) { differences |= (*known).shape.words[word] ^ shape.words[word]; }
        if differences == 0u {
            for (var word = 0u; word < COUNT_WORDS; word += 1u) { atomicAdd(&counts[word], (*known).counts[word]); }
            return;
        }
    }
    add_unknown(shape);
}

// Counts the cluster that contains the ever-live cell `seed`, and returns its population. It does nothing, and returns
// 0, unless `seed` is the cluster's first cell in reading order and the whole cluster fits in the window and in a
// `Shape`.
fn gather_cluster(seed: vec2u) -> u32 {
    var rows: array<vec2u, GATHERED_ROWS>;
    for (var y = 0u; y < GATHERED_ROWS; y += 1u) { rows[y] = rows_at(seed.x - SEED_X, seed.y - SEED_Y + y); }
    // `found` holds the cluster's cells so far. It has two extra empty rows at each end, so row `y` is at index
    // `y + 2`.
    var found = array<u32, GATHERED_ROWS + 4u>();
    found[SEED_Y + 2u] = 1u << SEED_X;
    var added = 1u;
    for (var sweep = 0u; sweep < MAX_SWEEPS && added != 0u; sweep += 1u) {
        added = 0u;
        for (var y = 0u; y < GATHERED_ROWS; y += 1u) {
            let near = spread(found[y + 1u] | found[y + 2u] | found[y + 3u], 2u) | spread(found[y] | found[y + 4u], FAR_ROW_RANGE);
            added |= rows[y].y & near & ~found[y + 2u];
            found[y + 2u] |= rows[y].y & near;
        }
    }
    // The cluster is rejected if it is still growing, has a cell before the seed, or comes near the window's border.
    let before = found[2] | found[3] | (found[SEED_Y + 2u] << (32u - SEED_X));
    var outside = added | before | found[GATHERED_ROWS] | found[GATHERED_ROWS + 1u];
    var columns = 0u;
    var top = GATHERED_ROWS;
    for (var y = SEED_Y; y < GATHERED_ROWS; y += 1u) {
        outside |= found[y + 2u] & 0xc0000003u;
        found[y + 2u] &= rows[y].x;
        columns |= found[y + 2u];
        if found[y + 2u] != 0u { top = min(top, y); }
    }
    if outside != 0u || columns == 0u { return 0u; }
    let left = firstTrailingBit(columns);
    if columns >> left > 0xffffu { return 0u; }
    var shape = Shape();
    var live = 0u;
    for (var y = top; y < GATHERED_ROWS - 2u; y += 1u) {
        shape.words[(y - top) / 2u] |= (found[y + 2u] >> left) << (16u * ((y - top) % 2u));
        live += countOneBits(found[y + 2u]);
    }
    count_cluster(shape);
    return live;
}

// Counts the clusters that start in a tile, and returns their population.
fn count_tile(index: u32) -> u32 {
    if any_row(spare[first_spare + index % FIELD_TILES]) == 0u { return 0u; }
    let corner = vec2u(corner_of(index));
    // The seeds are the ever-live cells that have no earlier one near them. They are listed first, so that all lanes
    // gather their clusters at the same time.
    var seeds: array<vec2u, MAX_SEEDS_IN_TILE>;
    var seed_count = 0u;
    var above = vec2u();
    for (var y = 0u; y < TILE_HEIGHT + 2u; y += 1u) {
        let row = rows_at(corner.x - 2u, corner.y - 2u + y).y;
        let followers = (row << 1u) | (row << 2u) | spread(above.x, 2u) | spread(above.y, FAR_ROW_RANGE);
        var rest = select(0u, ((row & ~followers) >> 2u) & TILE_BITS, y >= 2u);
        for (; rest != 0u && seed_count < MAX_SEEDS_IN_TILE; rest &= rest - 1u) {
            seeds[seed_count] = corner + vec2u(firstTrailingBit(rest), y - 2u);
            seed_count += 1u;
        }
        above = vec2u(row, above.x);
    }
    var live = 0u;
    for (var seed = 0u; seed < seed_count; seed += 1u) { live += gather_cluster(seeds[seed]); }
    return live;
}

// Counts the soup's ships that are off the field. Gliders go into `counts`, and other ships into `unknown`.
fn count_ships(soup: u32) {
    for (var place = lane; place < MAX_SHIPS; place += LANES) {
        if ships[place].owner != 1u << soup { continue; }
        let kind = tables.ship_phases[ships[place].phase].kind;
        if kind == 0u {
            atomicAdd(&counts[0], 1u);
        } else {
            var record = Shape();
            record.words[1] = kind;
            add_unknown(record);
        }
    }
}

// Lists the soup's tiles that may hold an ever-live cell, resets the counts, and returns the number of those tiles. No
// occupied tile of a soup that has settled is at the field's edge, so all listed tiles can be stepped.
fn list_ash(soup: u32) -> u32 {
    var rows = 0u;
    for (var row = max(lane, 1u) - 1u; row <= min(lane + 1u, ROWS - 1u); row += 1u) {
        rows |= atomicLoad(&occupied[soup * ROWS + row]);
    }
    covered[lane] = spread(rows, 1u);
    if lane < COUNT_WORDS { atomicStore(&counts[lane], 0u); }
    if lane == 0u { atomicStore(&unknown_count, 0u); }
    list_row(soup, covered[lane]);
    return take_totals().sum;
}

// Counts the objects in the `count` listed tiles, and the soup's ships. Returns whether every live cell of those tiles
// was accounted for.
fn count_ash(soup: u32, count: u32) -> bool {
    first_ash_tile = first_tile + soup * FIELD_TILES;
    for (var place = lane; place < count; place += LANES) {
        spare[first_spare + listed[place] % FIELD_TILES] = step_tile(listed[place]).ever_live;
    }
    barrier();
    for (var place = lane; place < count; place += LANES) {
        atomicAdd(&sum, population(cells[first_tile + listed[place]]) - count_tile(listed[place]));
    }
    count_ships(soup);
    return take_totals().sum == 0u;
}
