// Feeds `life` the pair of rows that two cells share, and the row on each one's other side.

fn next_upper(above: Part, own: Part, below: Part, state: State) -> State { return life(own, below, above, state); }
fn next_lower(above: Part, own: Part, below: Part, state: State) -> State { return life(above, own, below, state); }
