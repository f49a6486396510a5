// The entry point of count.wgsl for a short range, and for neighbourhoods whose counts cannot slide. Each invocation
// counts the rows above its segment by itself.

@compute @workgroup_size(COLUMNS_PER_WORKGROUP, SEGMENTS_PER_WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let top = id.y * SEGMENT;
    if id.x >= 4u * part.texels || top >= part.rows { return; }
    for (var row = 0u; row < SIDE - 1u; row++) { add_row(id.x, top + row, table[row], ADD); }
    step_segment(id.x, top);
}
