// What a row gives to a rule that only counts.

// For each cell of a texel: itself plus its west and east neighbours, as two bits.
struct Part { ones: vec4u, twos: vec4u }

// `carry` and `majority` are one function, and the shape spells it apart for each use.
fn part_of(west: vec4u, row: vec4u, east: vec4u) -> Part { return Part(west ^ row ^ east, carry(west, row, east)); }
