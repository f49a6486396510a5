// One turn of a workgroup's main loop. A turn usually steps all of the workgroup's soups, from one list of their awake
// tiles. A single soup has only about 22 awake tiles, which would leave most lanes idle. Anything else that a soup
// needs takes a turn of its own.
//
// A set of soups is a mask with a bit for each soup.

// A soup is given up after this many steps. That also ends soups that leave an oscillator whose period does not divide
// `SPAN`.
const MAX_STEPS = 4000u;
// The number of turns from one search for ships to the next.
const STEPS_BETWEEN_RELEASES = 4u;

// The `flags` that `survey` returns hold three sets of soups, at these shifts: the soups that have awake tiles, those
// that have an awake tile at the field's edge, and those that have made `MAX_STEPS` steps.
const AWAKE_SHIFT = 0u;
const AT_EDGE_SHIFT = 8u;
const TOO_OLD_SHIFT = 16u;
const ALL_SOUPS = (1u << SOUPS) - 1u;

// The number of steps that each soup has made.
var<workgroup> steps: array<u32, SOUPS>;

struct Turn {
    // The work that the turn took. The unit is one pass of the lanes over tiles that they step.
    work: u32,
    // The number of tiles that were stepped, which is 0 if the turn did something else.
    tiles: u32,
    // The set of soups that have settled, and the set of those that must be given up.
    settled: u32,
    given_up: u32,
}

// Lists the awake tiles of these soups. In the result, `sum` is the number of those tiles and `flags` holds the three
// sets. `highest` is one more than the place of a ship that the next step could affect, or 0 if there is none.
fn survey(soups: u32) -> Totals {
    var own_flags = 0u;
    for (var rest = soups; rest != 0u; rest &= rest - 1u) {
        let soup = firstTrailingBit(rest);
        let row = atomicLoad(&awake[soup * ROWS + lane]);
        list_row(soup, row);
        own_flags |= u32(row != 0u) << (AWAKE_SHIFT + soup);
        own_flags |= u32(is_at_edge(row)) << (AT_EDGE_SHIFT + soup);
        own_flags |= u32(steps[soup] == MAX_STEPS) << (TOO_OLD_SHIFT + soup);
    }
    if own_flags != 0u { atomicOr(&flags, own_flags); }
    find_threatened_ships(soups);
    return take_totals();
}

// Steps these soups and their ships by `SPAN` generations. `survey` must have listed their `count` awake tiles.
fn step_soups(soups: u32, count: u32) {
    for (var rest = soups; rest != 0u; rest &= rest - 1u) {
        atomicStore(&awake[firstTrailingBit(rest) * ROWS + lane], 0u);
    }
    if lane < SOUPS { steps[lane] += (soups >> lane) & 1u; }
    step_ships(soups);
    step_listed(count);
}

// Takes one turn for the set of soups `running`. `turn_number` counts the workgroup's turns. A soup that is returned as
// settled or given up is left as it is, so a later turn returns it again unless the caller ends it.
fn take_turn(running: u32, turn_number: u32) -> Turn {
    var soups = running;
    var surveyed = survey(soups);
    if surveyed.sum > MAX_LISTED {
        // The list cannot hold the tiles of all soups, so the soups are stepped one at a time.
        soups &= 1u << (turn_number / STEPS_BETWEEN_RELEASES % SOUPS);
        surveyed = survey(soups);
    }
    let count = surveyed.sum;
    let too_old = (surveyed.flags >> TOO_OLD_SHIFT) & ALL_SOUPS;
    let at_edge = (surveyed.flags >> AT_EDGE_SHIFT) & ALL_SOUPS;
    let asleep = soups & ~(surveyed.flags >> AWAKE_SHIFT);

    if count > MAX_LISTED { return Turn(1u, 0u, 0u, soups); }
    if too_old != 0u { return Turn(1u, 0u, 0u, too_old); }
    if surveyed.highest != 0u { return Turn(1u, 0u, 0u, put_back(surveyed.highest - 1u)); }
    if at_edge != 0u {
        let soup = firstTrailingBit(at_edge);
        let shift = centre_field(soup);
        move_ships(soup, shift * TILE_SIZE);
        // A soup at the edge is given up if it could not be moved.
        return Turn(1u, 0u, 0u, u32(all(shift == vec2i())) << soup);
    }
    if asleep != 0u {
        let settled = soups_whose_ships_have_left(asleep);
        if settled != 0u { return Turn(1u, 0u, settled, 0u); }
    }

    step_soups(soups, count);
    var work = max(1u, passes_for(count));
    // Four attempts to take a ship off count as one unit of work.
    if turn_number % STEPS_BETWEEN_RELEASES == 0u { work += release_ships(count) / 4u; }
    return Turn(work, count, 0u, 0u);
}
