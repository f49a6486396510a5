// The entry point of count.wgsl for a square of long range. Before its first row, a segment needs the counts of
// SIDE - 1 rows, which would be most of its work. So the segments of a workgroup, which lie one above the other, find
// those together. Each counts a part of the rows that the first segment needs, and each finds by how much the counts
// change over its own rows. A segment then starts from the sum of all parts and of the changes above it.

// A set of counts is `gains` and then `first_count`.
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

    if top + SEGMENT < part.rows {
        for (var y = top; y < top + SEGMENT; y++) {
            add_row(id.x, y + SIDE - 1u, REACH, ADD);
            add_row(id.x, y, REACH, SUBTRACT);
        }
    }
    for (var c = 0u; c < HALF; c += 1u) {
        changes[c * LANES + lane] = gains[c];
        gains[c] = 0u;
    }
    changes[16u * LANES + lane] = first_count;
    first_count = 0u;
    workgroupBarrier();

    for (var row = local_id.y; row < SIDE - 1u; row += SEGMENTS_PER_WORKGROUP) {
        add_row(id.x, workgroup_top + row, REACH, ADD);
    }
    let shared_start = COUNT_WORDS * local_id.x;
    for (var c = 0u; c < HALF; c += 1u) {
        atomicAdd(&first_segment_counts[shared_start + c], gains[c]);
    }
    atomicAdd(&first_segment_counts[shared_start + 16u], first_count);
    workgroupBarrier();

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
