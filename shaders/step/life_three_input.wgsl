// B3/S23, two rows at a time, in 7.5 three-input gates a word.

// The four rules: a cell lives if its 3x3 block holds 3, or holds 4 and it is one of them.
// u, v and z depend on the pair p, q alone, so the compiler shares them between its two rows.
fn life(p: Part, q: Part, outer: Part, centre: vec4u) -> vec4u {
    let u = p.twos ^ ((p.twos ^ q.twos) & (q.ones ^ q.twos));
    let v = majority(p.ones, q.ones, u);
    let z = (p.twos ^ q.twos ^ u) & (p.twos | q.twos);
    // Also set for an empty pair beside a 2, which the last line rejects.
    let three_or_four = exactly_one(outer.twos, z, majority(outer.ones, u, v));
    return three_or_four & (centre | (p.ones ^ q.ones ^ outer.ones));
}
