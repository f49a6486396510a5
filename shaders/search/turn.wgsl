// A turn of a workgroup's soups. Usually it steps them all, from one list of their awake tiles. One soup has only
// about 22 of those, which would leave most lanes idle. Anything else that a soup needs takes a turn of its own.
//
// A set of soups has a bit for each.

// This also ends soups that leave an oscillator whose period does not divide `SPAN`.
const LAST_STEP = 4000u;
const STEPS_BETWEEN_RELEASES = 4u;

// The flags of a survey are these three sets of soups.
const AWAKE_SHIFT = 0u;
const AT_EDGE_SHIFT = 8u;
const TOO_OLD_SHIFT = 16u;
const ALL_SOUPS = (1u << SOUPS) - 1u;

// The number of steps that each soup has made.
var<workgroup> steps: array<u32, SOUPS>;

struct Turn {
    // The unit of work is one pass of the lanes over tiles that they step.
    work: u32,
    // The tiles that were stepped. It is 0 if the turn did something else.
    tiles: u32,
    settled: u32,
    given_up: u32,
}

// Lists the awake tiles of these soups. In the result, `sum` is their number, `flags` are the three sets, and
// `highest` is one more than the place of a threatened ship.
fn survey(soups: u32) -> Totals {
    var own_flags = 0u;
    for (var rest = soups; rest != 0u; rest &= rest - 1u) {
        let soup = firstTrailingBit(rest);
        let row = atomicLoad(&awake[soup * ROWS + lane]);
        list_row(soup, row);
        own_flags |= u32(row != 0u) << (AWAKE_SHIFT + soup);
        own_flags |= u32(is_at_edge(row)) << (AT_EDGE_SHIFT + soup);
        own_flags |= u32(steps[soup] == LAST_STEP) << (TOO_OLD_SHIFT + soup);
    }
    if own_flags != 0u { atomicOr(&flags, own_flags); }
    find_threatened_ships(soups);
    return take_totals();
}

// The survey must have listed the awake tiles of these soups.
fn step_soups(soups: u32, count: u32) {
    for (var rest = soups; rest != 0u; rest &= rest - 1u) {
        atomicStore(&awake[firstTrailingBit(rest) * ROWS + lane], 0u);
    }
    if lane < SOUPS { steps[lane] += (soups >> lane) & 1u; }
    step_ships(soups);
    step_listed(count);
}

// `number` counts the workgroup's turns. A soup that the result names is left as it is, so a later turn names it again
// unless it is ended.
fn take_turn(running: u32, number: u32) -> Turn {
    var soups = running;
    var surveyed = survey(soups);
    if surveyed.sum > MAX_LISTED {
        // The list has no room for all their tiles, so the soups go one at a time.
        soups &= 1u << (number / STEPS_BETWEEN_RELEASES % SOUPS);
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
        return Turn(1u, 0u, 0u, u32(all(shift == vec2i())) << soup);
    }
    if asleep != 0u {
        let settled = soups_whose_ships_have_left(asleep);
        if settled != 0u { return Turn(1u, 0u, settled, 0u); }
    }

    step_soups(soups, count);
    var work = max(1u, passes_for(count));
    if number % STEPS_BETWEEN_RELEASES == 0u { work += release_ships(count) / 4u; }
    return Turn(work, count, 0u, 0u);
}
