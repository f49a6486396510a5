// Ends every compute pass, so that the host can tell whether all of them ran.

@group(0) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() { passes += 1u; }
