// Sums a row's cells in threes, for a rule that only counts neighbours, on GPUs with no general three-input gate.

// For each cell of a texel, the sum of the cell and its west and east neighbours, as two bits.
struct Part { ones: vec4u, twos: vec4u }

fn majority(a: vec4u, b: vec4u, c: vec4u) -> vec4u { return ((a ^ b) & c) | (a & b); }

// The sums for words 0 and 1 both include those two words, and likewise for words 2 and 3. The compiler computes what
// depends only on such a pair once, which leaves three of AMD's instructions for each word.
fn part_of(west: vec4u, row: vec4u, east: vec4u) -> Part {
    let third = vec4u(west.x, row.zy, east.w);
    return Part(row.xxzz ^ row.yyww ^ third, majority(row.xxzz, row.yyww, third));
}
