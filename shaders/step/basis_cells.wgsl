// Passes all nine cells of each 3x3 block to the rule's generated `circuit`.

struct Part { west: vec4u, own: vec4u, east: vec4u }

fn part_of(west: vec4u, row: vec4u, east: vec4u) -> Part { return Part(west, row, east); }

fn next_upper(above: Part, row: Part, below: Part, state: State) -> State {
    return circuit(above.west, above.own, above.east, row.west, row.own, row.east, below.west, below.own, below.east, state);
}

fn next_lower(above: Part, row: Part, below: Part, state: State) -> State { return next_upper(above, row, below, state); }
