// Passes the number of live cells in each 3x3 block to the rule's generated `circuit`.

// Adds up the sums of three rows to a count of four bits. `p` and `q` are the two rows that are stepped together, and
// `outer` is the block's third row.
fn next_counted(p: Part, q: Part, outer: Part, state: State) -> State {
    let pair_twos = p.twos ^ q.twos;
    let pair_fours = p.twos & q.twos;
    let carried = majority(p.ones, q.ones, outer.ones);
    let fours = majority(pair_twos, outer.twos, carried);
    return circuit(p.ones ^ q.ones ^ outer.ones, pair_twos ^ outer.twos ^ carried, pair_fours ^ fours, pair_fours & fours, live(state), state);
}

fn next_upper(above: Part, own: Part, below: Part, state: State) -> State { return next_counted(own, below, above, state); }
fn next_lower(above: Part, own: Part, below: Part, state: State) -> State { return next_counted(above, own, below, state); }
