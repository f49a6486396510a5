// Steps the upper and the lower of two adjacent rows under Life. The blocks of both contain that pair of rows, so
// `life` is given the pair first, and then the block's third row.

fn next_upper(above: Part, own: Part, below: Part, state: State) -> State { return life(own, below, above, state); }
fn next_lower(above: Part, own: Part, below: Part, state: State) -> State { return life(above, own, below, state); }
