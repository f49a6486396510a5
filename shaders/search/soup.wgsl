// Makes a soup from its number. The soup's seed is the root followed by that number, and its cells are the bits of the
// seed's SHA-256 hash (FIPS 180-4).

const FIRST_HASH = array(0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au, 0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u);
const ROUND_CONSTANTS = array(
    0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
    0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
    0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu, 0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
    0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u, 0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u,
    0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
    0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
    0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
    0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u,
);

// A soup's number is held in two parts: `x` has its last nine digits, and `y` has the digits before them.
const BILLION = 1000000000u;

// One block of the padded seed, a byte for each lane.
var<workgroup> block: array<u32, 64>;
var<workgroup> schedule: array<u32, 64>;
// The eight words of the hash, and then a word of zeros. That gives bit 256, which is the source of cells that are
// always dead.
var<workgroup> hash: array<u32, 9>;

fn digit_count(number: vec2u) -> u32 {
    var count = select(1u, 10u, number.y != 0u);
    for (var rest = select(number.x, number.y, number.y != 0u); rest >= 10u; rest /= 10u) { count += 1u; }
    return count;
}

// Returns one decimal digit of a soup's number. `place` is 0 for the last digit.
fn digit(number: vec2u, place: u32) -> u32 {
    var rest = select(number.x, number.y, place >= 9u);
    for (var dropped = select(0u, 9u, place >= 9u); dropped < place; dropped += 1u) { rest /= 10u; }
    return rest % 10u;
}

// Returns one byte of the seed, which has `length` bytes, after SHA-256's padding to `padded_length` bytes.
fn padded_byte(place: u32, number: vec2u, length: u32, padded_length: u32) -> u32 {
    if place < tables.root_length { return tables.root[place]; }
    if place < length { return 0x30u + digit(number, length - 1u - place); }
    if place == length { return 0x80u; }
    if place + 4u >= padded_length { return ((8u * length) >> (8u * (padded_length - 1u - place))) & 0xffu; }
    return 0u;
}

fn rotated_right(word: u32, by: u32) -> u32 { return (word >> by) | (word << (32u - by)); }

// Adds `block` to `hash`, with SHA-256's compression function. `front` and `back` are its variables a to d and e to h.
fn hash_block() {
    var front = vec4u(hash[0], hash[1], hash[2], hash[3]);
    var back = vec4u(hash[4], hash[5], hash[6], hash[7]);
    for (var t = 0u; t < 64u; t += 1u) {
        if t < 16u {
            schedule[t] = (block[4u * t] << 24u) | (block[4u * t + 1u] << 16u) | (block[4u * t + 2u] << 8u) | block[4u * t + 3u];
        } else {
            let early = schedule[t - 15u];
            let late = schedule[t - 2u];
            schedule[t] = schedule[t - 16u] + (rotated_right(early, 7u) ^ rotated_right(early, 18u) ^ (early >> 3u))
                + schedule[t - 7u] + (rotated_right(late, 17u) ^ rotated_right(late, 19u) ^ (late >> 10u));
        }
        let from_back = back.w + (rotated_right(back.x, 6u) ^ rotated_right(back.x, 11u) ^ rotated_right(back.x, 25u))
            + ((back.x & back.y) ^ (~back.x & back.z)) + ROUND_CONSTANTS[t] + schedule[t];
        let from_front = (rotated_right(front.x, 2u) ^ rotated_right(front.x, 13u) ^ rotated_right(front.x, 22u))
            + ((front.x & front.y) ^ (front.x & front.z) ^ (front.y & front.z));
        back = vec4u(front.w + from_back, back.xyz);
        front = vec4u(from_back + from_front, front.xyz);
    }
    for (var word = 0u; word < 4u; word += 1u) {
        hash[word] += front[word];
        hash[word + 4u] += back[word];
    }
}

fn hash_bit(bit: u32) -> u32 { return (hash[bit / 32u] >> (31u - bit % 32u)) & 1u; }

// Returns the cells of row `y` of `tables.soup_tiles[tile]`, from the hash.
fn soup_row(tile: u32, y: u32) -> u32 {
    var row = 0u;
    for (var x = 0u; x < TILE_WIDTH; x += 1u) {
        let sources = tables.soup_tiles[tile].sources[y * TILE_WIDTH + x];
        row |= (hash_bit(sources & 0xffffu) | hash_bit(sources >> 16u)) << x;
    }
    return row;
}

// Hashes the seed that has this number, and writes its cells into the field of `soup`, which must be empty.
fn place_soup(soup: u32, number: vec2u) {
    let length = tables.root_length + digit_count(number);
    let padded_length = (length + 9u + 63u) / 64u * 64u;
    if lane < 9u { hash[lane] = select(FIRST_HASH[lane % 8u], 0u, lane == 8u); }
    for (var first = 0u; first < padded_length; first += LANES) {
        block[lane] = padded_byte(first + lane, number, length, padded_length);
        workgroupBarrier();
        if lane == 0u { hash_block(); }
        workgroupBarrier();
    }
    // Each lane makes a row. `listed` is not in use, so it holds the rows until one lane gathers those of each tile.
    for (var row = lane; row < tables.soup_tile_count * TILE_HEIGHT; row += LANES) {
        listed[row] = soup_row(row / TILE_HEIGHT, row % TILE_HEIGHT);
    }
    workgroupBarrier();
    if lane < tables.soup_tile_count {
        let y = lane * TILE_HEIGHT;
        let upper = vec4u(listed[y], listed[y + 1u], listed[y + 2u], listed[y + 3u]);
        let lower = vec4u(listed[y + 4u], listed[y + 5u], listed[y + 6u], listed[y + 7u]);
        replace_tile(soup * FIELD_TILES + tables.soup_tiles[lane].index, Tile(upper, lower));
    }
    barrier();
}
