// Lists the tiles that are awake, and counts them into an indirect dispatch of awake.wgsl.

// Mirrors `DispatchArgs` in src/engine/gpu/awake_counts.rs.
struct Dispatch { tiles: atomic<u32>, y: u32, z: u32 }

@group(0) @binding(3) var<storage, read_write> wake_pass: array<u32>;
@group(0) @binding(4) var<storage, read_write> awake: array<u32>;
@group(0) @binding(5) var<storage, read_write> dispatches: array<Dispatch>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let tile = grid.first_tile + id.x;
    if id.x < grid.tiles && (grid.wakes_all != 0u || i32(wake_pass[tile] - grid.pass_number) >= 0) {
        awake[atomicAdd(&dispatches[grid.dispatch].tiles, 1u)] = tile;
    }
}
