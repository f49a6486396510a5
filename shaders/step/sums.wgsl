// What a row gives to a rule that only counts.

// For each cell of a texel: itself plus its west and east neighbours, as two bits.
struct Part { ones: vec4u, twos: vec4u }

// `carry` and `majority` are one function, spelled as measured best in each place.
// On NVIDIA, equivalent spellings of these gates cost up to two fifths of the speed.
fn carry(a: vec4u, b: vec4u, c: vec4u) -> vec4u { return (a & b) | (a & c) | (b & c); }
fn majority(a: vec4u, b: vec4u, c: vec4u) -> vec4u { return a ^ ((a ^ b) & (a ^ c)); }

fn part_of(west: vec4u, row: vec4u, east: vec4u) -> Part { return Part(west ^ row ^ east, carry(west, row, east)); }
