// Sums a row's cells in threes, for a rule that only counts neighbours.

// For each cell of a texel, the sum of the cell and its west and east neighbours, as two bits.
struct Part { ones: vec4u, twos: vec4u }

// `carry` and `majority` are the same function. The kernel's config picks a formula for each separately.
fn part_of(west: vec4u, row: vec4u, east: vec4u) -> Part { return Part(west ^ row ^ east, carry(west, row, east)); }
