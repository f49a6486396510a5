// How the lanes (invocations) of a workgroup come to a shared decision. Control flow that holds a barrier may depend
// only on values that `take_totals` or `workgroupUniformLoad` has returned.

const LANES = 64u;

// This invocation's index in its workgroup.
var<private> lane: u32;

struct Totals { sum: u32, flags: u32, highest: u32 }

// Lanes combine their values into these, with `atomicAdd`, `atomicOr` and `atomicMax`.
var<workgroup> sum: atomic<u32>;
var<workgroup> flags: atomic<u32>;
var<workgroup> highest: atomic<u32>;
var<workgroup> taken_totals: Totals;

// One lane writes a value here for the others to load.
var<workgroup> broadcast: u32;

fn barrier() {
    storageBarrier();
    workgroupBarrier();
}

// Gives every lane the totals, and resets them.
fn take_totals() -> Totals {
    workgroupBarrier();
    if lane == 0u {
        taken_totals = Totals(atomicExchange(&sum, 0u), atomicExchange(&flags, 0u), atomicExchange(&highest, 0u));
    }
    return workgroupUniformLoad(&taken_totals);
}

// Returns the number of passes that the lanes need for a list of `count` items, at one item for each lane.
fn passes_for(count: u32) -> u32 { return (count + LANES - 1u) / LANES; }
