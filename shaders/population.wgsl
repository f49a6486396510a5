// Finds a band's population and bounding box.

// Mirrors `PopulationTotals` in src/engine/gpu/totals.rs. `edges` are left, top, right and bottom. The first
// two are stored inverted, so that every field starts at 0 and only grows.
struct Totals { population: array<atomic<u32>, 2>, edges: array<atomic<u32>, 4> }

@group(0) @binding(3) var<storage, read_write> totals: Totals;

// The number of rows that one invocation reads.
const ROWS = 16u;

// The workgroup's totals, which are merged into `totals` at the end.
var<workgroup> group: Totals;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane < 4u { atomicStore(&group.edges[lane], 0u); }
    if lane == 0u { atomicStore(&group.population[0], 0u); }
    workgroupBarrier();

    let column = band.left / 128u + id.x;
    let inside = cells_between(column, band.left, band.right);
    var population = 0u;
    var columns = vec4u();
    var rows = 0u;
    let top = band.top + id.y * ROWS;
    for (var y = top; y < min(top + ROWS, band.bottom); y++) {
        let cells = load_occupied(column, y) & inside;
        population += count_cells(cells);
        columns |= cells;
        rows |= u32(any(cells != vec4u())) << (y - top);
    }
    if population != 0u {
        atomicAdd(&group.population[0], population);
        atomicMax(&group.edges[0], ~(column * 128u + first_cell(columns)));
        atomicMax(&group.edges[1], ~(top + countTrailingZeros(rows)));
        atomicMax(&group.edges[2], column * 128u + end_of_cells(columns));
        atomicMax(&group.edges[3], top + 32u - countLeadingZeros(rows));
    }
    workgroupBarrier();

    let sum = atomicLoad(&group.population[0]);
    if lane != 0u || sum == 0u { return; }
    // The population has 64 bits, so an overflow of the low word is carried into the high word.
    if atomicAdd(&totals.population[0], sum) > ~sum { atomicAdd(&totals.population[1], 1u); }
    for (var edge = 0u; edge < 4u; edge++) { atomicMax(&totals.edges[edge], atomicLoad(&group.edges[edge])); }
}
