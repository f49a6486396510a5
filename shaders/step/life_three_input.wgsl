// B3/S23, two rows at a time, in 7.5 three-input gates a word.

// Returns the next cells. Life's four rules come down to this: a cell lives if its 3x3 block holds 3 live cells, or if
// it holds 4 and the cell is one of them. u, v and z depend only on the pair of rows p, q, so the compiler computes
// them once for both rows.
fn life(p: Part, q: Part, outer: Part, centre: vec4u) -> vec4u {
    let u = p.twos ^ ((p.twos ^ q.twos) & (q.ones ^ q.twos));
    let v = majority(p.ones, q.ones, u);
    let z = (p.twos ^ q.twos ^ u) & (p.twos | q.twos);
    // `three_or_four` is also set if the pair is empty and the outer row holds 2. The last line rejects that case.
    let three_or_four = exactly_one(outer.twos, z, majority(outer.ones, u, v));
    return three_or_four & (centre | (p.ones ^ q.ones ^ outer.ones));
}
