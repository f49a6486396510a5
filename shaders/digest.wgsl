// Computes what a band adds to an area's digest, a hash of its cells. Mirrors `Digest` in src/life/tally.rs.

// Mirrors `DigestUniform` in src/engine/gpu/totals.rs.
struct DigestArea {
    // The grid's row that the digest counts as row 0. It wraps below zero if the frame starts above the grid.
    top: u32,
    // The number of the frame's words that lie to the left of the band.
    words_before: u32,
    padding: vec2u,
}

@group(0) @binding(2) var<uniform> area: DigestArea;
@group(0) @binding(3) var<storage, read_write> sums: array<atomic<u32>, 2>;

// The number of rows that one invocation reads.
const ROWS = 16u;

// The workgroup's two sums, which are added to `sums` at the end.
var<workgroup> group: array<atomic<u32>, 2>;

// Applies the finaliser of MurmurHash3 to each of four words.
fn scramble(value: vec4u) -> vec4u {
    let first = (value ^ (value >> vec4u(16u))) * 0x85ebca6bu;
    let second = (first ^ (first >> vec4u(13u))) * 0xc2b2ae35u;
    return second ^ (second >> vec4u(16u));
}

// Returns the sum of the hashes of four plain words, which are the `index`th 128 cells of a row. A word of dead cells
// adds nothing.
fn hash_words(words: vec4u, index: u32, row: u32, plane: u32, salt: u32) -> u32 {
    let row_key = scramble(scramble(vec4u(row ^ salt)) + plane);
    let hashes = scramble(words ^ scramble(row_key + area.words_before + 4u * index + vec4u(0u, 1u, 2u, 3u)));
    return dot(select(hashes, vec4u(), words == vec4u()), vec4u(1u));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane < 2u { atomicStore(&group[lane], 0u); }
    workgroupBarrier();

    var sum = vec2u();
    let top = band.top + id.y * ROWS;
    for (var y = top; y < min(top + ROWS, band.bottom); y++) {
        for (var plane = 0u; plane < band.planes; plane++) {
            let words = load_plain(id.x, y, plane);
            let row = y - area.top;
            sum += vec2u(hash_words(words, id.x, row, plane, 0x243f6a88u), hash_words(words, id.x, row, plane, 0x85a308d3u));
        }
    }
    atomicAdd(&group[0], sum.x);
    atomicAdd(&group[1], sum.y);
    workgroupBarrier();
    if lane < 2u { atomicAdd(&sums[lane], atomicLoad(&group[lane])); }
}
