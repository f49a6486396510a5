// The entry point of count.wgsl for a square neighbourhood of long range. Before its first row, a segment needs the
// counts of SIDE - 1 rows, which would be most of its work. So the segments of a workgroup, which lie one above the
// other, find those counts together. Each invocation counts some of the rows that the first segment needs, and also
// finds by how much the counts change over its own segment. A segment then starts from the first segment's counts plus
// the changes over all the segments above it.

// The number of words in a set of counts: the 16 of `gains`, and then `first_count`.
const COUNT_WORDS = 17u;
const LANES = COLUMNS_PER_WORKGROUP * SEGMENTS_PER_WORKGROUP;

var<workgroup> first_segment_counts: array<atomic<u32>, COUNT_WORDS * COLUMNS_PER_WORKGROUP>;
var<workgroup> changes: array<u32, COUNT_WORDS * LANES>;

@compute @workgroup_size(COLUMNS_PER_WORKGROUP, SEGMENTS_PER_WORKGROUP)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    // A row of the grid is a whole number of workgroups wide, so every invocation has a column.
    let top = id.y * SEGMENT;
    let workgroup_top = top - local_id.y * SEGMENT;
    if lane < COUNT_WORDS * COLUMNS_PER_WORKGROUP { atomicStore(&first_segment_counts[lane], 0u); }

    // Find by how much the counts change over this segment, and share that in `changes`.
    if top + SEGMENT < part.rows {
        for (var y = top; y < top + SEGMENT; y++) {
            add_row(id.x, y + SIDE - 1u, RANGE, ADD);
            add_row(id.x, y, RANGE, SUBTRACT);
        }
    }
    for (var c = 0u; c < HALF; c += 1u) {
        changes[c * LANES + lane] = gains[c];
        gains[c] = 0u;
    }
    changes[16u * LANES + lane] = first_count;
    first_count = 0u;
    workgroupBarrier();

    // Count this invocation's part of the rows that the first segment needs, and add up all the parts.
    for (var row = local_id.y; row < SIDE - 1u; row += SEGMENTS_PER_WORKGROUP) {
        add_row(id.x, workgroup_top + row, RANGE, ADD);
    }
    let shared_start = COUNT_WORDS * local_id.x;
    for (var c = 0u; c < HALF; c += 1u) {
        atomicAdd(&first_segment_counts[shared_start + c], gains[c]);
    }
    atomicAdd(&first_segment_counts[shared_start + 16u], first_count);
    workgroupBarrier();

    // Start from the first segment's counts, and add the changes over the segments above this one.
    for (var c = 0u; c < HALF; c += 1u) {
        gains[c] = atomicLoad(&first_segment_counts[shared_start + c]);
    }
    first_count = atomicLoad(&first_segment_counts[shared_start + 16u]);
    for (var above = local_id.x; above < lane; above += COLUMNS_PER_WORKGROUP) {
        for (var c = 0u; c < HALF; c += 1u) {
            gains[c] += changes[c * LANES + above];
        }
        first_count += changes[16u * LANES + above];
    }
    step_segment(id.x, top);
}
