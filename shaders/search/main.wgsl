// Each workgroup runs one soup after another, and writes a report on each. A dispatch has a budget of work, so a
// soup may take many of them, and the workgroup's state is kept in between.
//
// The host numbers the soups that it hands out with tickets. A workgroup takes the next ticket, and waits if that
// has not been handed out yet.

const NEEDS_TICKET = 0u;
const WAITING = 1u;
const RUNNING = 2u;
const SETTLED = 3u;
const GIVEN_UP = 4u;

// This also ends soups that leave an oscillator whose period does not divide `SPAN`.
const LAST_STEP = 4000u;
const STEPS_BETWEEN_RELEASES = 4u;

// The unit of work is one pass of the lanes over tiles that they step.
const WORK_TO_START = 4u;
const WORK_TO_COUNT_A_PASS = 5u;

struct Dispatch {
    // It wraps round, like the tickets.
    tickets_handed_out: u32,
    work: u32,
    batch_size: u32,
    unused: u32,
}

struct Progress { stage: u32, ticket: u32, steps: u32, has_gliders: u32 }

struct Saved { progress: Progress, awake: array<u32, LANES>, occupied: array<u32, LANES>, gliders: array<Glider, LANES> }

// The host clears all but the last for each submission.
struct Totals { records_written: atomic<u32>, work_done: atomic<u32>, records_claimed: atomic<u32>, next_ticket: atomic<u32> }

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(4) var<storage, read_write> saved: array<Saved>;
@group(0) @binding(5) var<storage, read_write> totals: Totals;
// The number of each batch's first soup, in a ring.
@group(0) @binding(6) var<storage, read> batches: array<vec2u>;
// A report is one record, and then one for each unknown cluster. The first holds the number of records, with the
// steps plus one above its low byte, or 0 there if the soup was given up. Then come the ticket and the counts.
@group(0) @binding(7) var<storage, read_write> records: array<array<u32, 8>>;

var<workgroup> loaded: Progress;

fn soup_number(ticket: u32) -> vec2u {
    let first = batches[ticket / dispatch.batch_size % arrayLength(&batches)];
    let low = first.x + ticket % dispatch.batch_size * tables.soup_stride;
    return vec2u(low % BILLION, first.y + low / BILLION);
}

// Returns false if there is no room for it in this submission.
fn write_report(progress: Progress, is_counted: bool) -> bool {
    if lane == 0u { broadcast = select(0u, atomicLoad(&unknown_count), is_counted); }
    let clusters = workgroupUniformLoad(&broadcast);
    let is_whole = is_counted && clusters <= MOST_UNKNOWN;
    let length = 1u + select(0u, clusters, is_whole);
    if lane == 0u { broadcast = atomicAdd(&totals.records_claimed, length); }
    let first = workgroupUniformLoad(&broadcast);
    if first + length > arrayLength(&records) { return false; }
    if lane == 0u {
        atomicMax(&totals.records_written, first + length);
        records[first][0] = length | (select(0u, progress.steps + 1u, is_whole) << 8u);
        records[first][1] = progress.ticket;
    }
    if lane < COUNT_WORDS && is_whole { records[first][2u + lane] = atomicLoad(&counts[lane]); }
    if lane + 1u < length { records[first + 1u + lane] = unknown[lane]; }
    return true;
}

// Takes a running soup one step on, and returns the work that it took.
fn step_soup(progress: ptr<function, Progress>) -> u32 {
    var is_secure = true;
    if (*progress).has_gliders != 0u { is_secure = secure_gliders(); }
    let count = list_tiles(atomicExchange(&awake[lane], 0u));
    if !is_secure || count > MOST_LISTED || (*progress).steps == LAST_STEP {
        (*progress).stage = GIVEN_UP;
        return 1u;
    }
    if count == 0u {
        if have_gliders_left() {
            (*progress).stage = SETTLED;
            return 1u;
        }
    }
    step_gliders();
    step_listed(count);
    (*progress).steps += 1u;
    if (*progress).steps % STEPS_BETWEEN_RELEASES == 0u {
        if release_gliders(count) { (*progress).has_gliders = 1u; }
    }
    return max(1u, (count + LANES - 1u) / LANES);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    lane = local_index;
    first_tile = group.x * TILES;
    let state = &saved[group.x];
    atomicStore(&awake[lane], (*state).awake[lane]);
    atomicStore(&occupied[lane], (*state).occupied[lane]);
    gliders[lane] = (*state).gliders[lane];
    atomicStore(&glider_tiles[lane], 0u);
    if lane == 0u {
        atomicStore(&total, 0u);
        loaded = (*state).progress;
    }
    var progress = workgroupUniformLoad(&loaded);
    var work = 0u;
    while work < dispatch.work {
        if progress.stage == NEEDS_TICKET {
            if lane == 0u { broadcast = atomicAdd(&totals.next_ticket, 1u); }
            progress = Progress(WAITING, workgroupUniformLoad(&broadcast), 0u, 0u);
        }
        if progress.stage == WAITING {
            if bitcast<i32>(dispatch.tickets_handed_out - progress.ticket) <= 0 { break; }
            place_soup(soup_number(progress.ticket));
            progress.stage = RUNNING;
            work += WORK_TO_START;
        }
        while progress.stage == RUNNING && work < dispatch.work { work += step_soup(&progress); }
        if progress.stage != RUNNING {
            var is_counted = false;
            if progress.stage == SETTLED {
                let count = list_ash();
                if count <= MOST_LISTED {
                    is_counted = count_ash(count);
                    work += WORK_TO_COUNT_A_PASS * ((count + LANES - 1u) / LANES);
                }
            }
            if !write_report(progress, is_counted) { break; }
            clear_field();
            gliders[lane].status = ABSENT;
            barrier();
            progress.stage = NEEDS_TICKET;
        }
    }
    (*state).awake[lane] = atomicLoad(&awake[lane]);
    (*state).occupied[lane] = atomicLoad(&occupied[lane]);
    (*state).gliders[lane] = gliders[lane];
    if lane == 0u {
        (*state).progress = progress;
        atomicAdd(&totals.work_done, work);
    }
}
