// Each workgroup runs SOUPS soups side by side, and starts another whenever it has written its report on one. A
// dispatch has a budget of work, so a soup may take many of them, and the workgroup's state is kept in between.
//
// The host numbers the soups that it hands out with tickets. A workgroup takes the next ticket for each empty field,
// and that field stays empty until its ticket has been handed out.

// What starting a soup costs, and what one pass of the lanes over a soup's ash costs. The unit of work is one pass of
// the lanes over tiles that they step.
const WORK_TO_START = 4u;
const WORK_TO_COUNT_A_PASS = 5u;

struct Dispatch {
    // The number of tickets that the host has handed out. It wraps round, like the tickets themselves.
    tickets_handed_out: u32,
    // The budget of work for each workgroup.
    work: u32,
    batch_size: u32,
    unused: u32,
}

struct WorkgroupProgress {
    // A bit for each soup that has a ticket.
    ticketed: u32,
    // A bit for each soup that has a ticket and has also started.
    running: u32,
    // The number of turns that the workgroup has taken.
    turns: u32,
    padding: u32,
}

// The state of one workgroup between dispatches.
struct Saved {
    progress: WorkgroupProgress,
    tickets: array<u32, SOUPS>,
    steps: array<u32, SOUPS>,
    awake: array<u32, SOUPS * ROWS>,
    occupied: array<u32, SOUPS * ROWS>,
    ships: array<Ship, MAX_SHIPS>,
}

// The host clears every counter but `next_ticket` before each submission.
struct Counters {
    records_written: atomic<u32>,
    work_done: atomic<u32>,
    // The number of tiles that were stepped, and the number of passes of a workgroup's lanes that this took.
    tiles_stepped: atomic<u32>,
    stepping_passes: atomic<u32>,
    // The number of records that workgroups have asked for. It exceeds `records_written` when the buffer is full.
    records_claimed: atomic<u32>,
    next_ticket: atomic<u32>,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(4) var<storage, read_write> saved: array<Saved>;
@group(0) @binding(5) var<storage, read_write> counters: Counters;
// A ring that holds the soup number of each batch's first soup.
@group(0) @binding(6) var<storage, read> batches: array<vec2u>;
// The reports. Each is a header record, followed by one record for each entry of `unknown`. The header's first word has
// the number of records in its low byte. Above that it has the number of steps plus one, or 0 if the soup was given up.
// The second word is the ticket, and the remaining words are `counts`.
@group(0) @binding(7) var<storage, read_write> records: array<Shape>;

var<workgroup> loaded: WorkgroupProgress;
var<workgroup> tickets: array<u32, SOUPS>;

// Returns the number of the soup that has this ticket, in the two parts that soup.wgsl describes.
fn soup_number(ticket: u32) -> vec2u {
    let first = batches[ticket / dispatch.batch_size % arrayLength(&batches)];
    let low = first.x + ticket % dispatch.batch_size * tables.soup_stride;
    return vec2u(low % BILLION, first.y + low / BILLION);
}

// Takes a ticket for an empty field unless it has one, and places that ticket's soup in the field. Returns false if the
// host has not handed the ticket out yet.
fn start_soup(soup: u32, has_ticket: bool) -> bool {
    if lane == 0u && !has_ticket {
        tickets[soup] = atomicAdd(&counters.next_ticket, 1u);
        steps[soup] = 0u;
    }
    let ticket = workgroupUniformLoad(&tickets[soup]);
    if bitcast<i32>(dispatch.tickets_handed_out - ticket) <= 0 { return false; }
    place_soup(soup, soup_number(ticket));
    return true;
}

// Writes the report on a soup, which is reported as given up unless `is_counted`. Returns false if this submission's
// `records` has no space left for the report.
fn write_report(soup: u32, is_counted: bool) -> bool {
    if lane == 0u { broadcast = select(0u, atomicLoad(&unknown_count), is_counted); }
    let clusters = workgroupUniformLoad(&broadcast);
    let is_complete = is_counted && clusters <= MAX_UNKNOWN;
    let length = 1u + select(0u, clusters, is_complete);
    if lane == 0u { broadcast = atomicAdd(&counters.records_claimed, length); }
    let first = workgroupUniformLoad(&broadcast);
    if first + length > arrayLength(&records) { return false; }
    if lane == 0u {
        atomicMax(&counters.records_written, first + length);
        records[first].words[0] = length | (select(0u, steps[soup] + 1u, is_complete) << 8u);
        records[first].words[1] = tickets[soup];
    }
    if lane < COUNT_WORDS && is_complete { records[first].words[2u + lane] = atomicLoad(&counts[lane]); }
    if lane + 1u < length { records[first + 1u + lane] = unknown[lane]; }
    return true;
}

fn load_state(group: u32) -> WorkgroupProgress {
    let state = &saved[group];
    for (var row = lane; row < SOUPS * ROWS; row += LANES) {
        atomicStore(&awake[row], (*state).awake[row]);
        atomicStore(&occupied[row], (*state).occupied[row]);
        atomicStore(&ship_tiles[row], 0u);
    }
    for (var place = lane; place < MAX_SHIPS; place += LANES) { ships[place] = (*state).ships[place]; }
    if lane < SOUPS {
        tickets[lane] = (*state).tickets[lane];
        steps[lane] = (*state).steps[lane];
    }
    if lane == 0u {
        atomicStore(&sum, 0u);
        atomicStore(&flags, 0u);
        atomicStore(&highest, 0u);
        loaded = (*state).progress;
    }
    return workgroupUniformLoad(&loaded);
}

fn save_state(group: u32, progress: WorkgroupProgress) {
    // Every lane must have loaded the old state, and finished with the new one.
    barrier();
    let state = &saved[group];
    for (var row = lane; row < SOUPS * ROWS; row += LANES) {
        (*state).awake[row] = atomicLoad(&awake[row]);
        (*state).occupied[row] = atomicLoad(&occupied[row]);
    }
    for (var place = lane; place < MAX_SHIPS; place += LANES) { (*state).ships[place] = ships[place]; }
    if lane < SOUPS {
        (*state).tickets[lane] = tickets[lane];
        (*state).steps[lane] = steps[lane];
    }
    if lane == 0u { (*state).progress = progress; }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    lane = local_index;
    first_tile = group.x * SOUPS * FIELD_TILES;
    first_spare = group.x * FIELD_TILES;
    var progress = load_state(group.x);
    var to_start = ALL_SOUPS & ~progress.running;
    var work = 0u;
    var tiles_stepped = 0u;
    var stepping_passes = 0u;
    while work < dispatch.work {
        if to_start != 0u {
            let soup = firstTrailingBit(to_start);
            if start_soup(soup, (progress.ticketed & (1u << soup)) != 0u) {
                progress.running |= 1u << soup;
                work += WORK_TO_START;
            }
            progress.ticketed |= 1u << soup;
            to_start &= ~(1u << soup);
            continue;
        }
        if progress.running == 0u { break; }

        let turn = take_turn(progress.running, progress.turns);
        progress.turns += 1u;
        work += turn.work;
        tiles_stepped += turn.tiles;
        stepping_passes += passes_for(turn.tiles);
        if (turn.settled | turn.given_up) == 0u { continue; }

        let soup = firstTrailingBit(turn.settled | turn.given_up);
        var is_counted = false;
        if turn.settled != 0u {
            let count = list_ash(soup);
            if count <= MAX_LISTED {
                is_counted = count_ash(soup, count);
                work += WORK_TO_COUNT_A_PASS * passes_for(count);
            }
        }
        if !write_report(soup, is_counted) { break; }
        clear_field(soup);
        forget_ships(soup);
        barrier();
        progress.ticketed &= ~(1u << soup);
        progress.running &= ~(1u << soup);
        to_start = 1u << soup;
    }
    save_state(group.x, progress);
    if lane == 0u {
        atomicAdd(&counters.work_done, work);
        atomicAdd(&counters.tiles_stepped, tiles_stepped);
        atomicAdd(&counters.stepping_passes, stepping_passes);
    }
}
