//! Turns `--gens` and `--until` into a run's goal, which is the generation at which the run stops.

use crate::app::cli::console::UsageError;

/// Returns the generation that lies `count` generations after `start`, or an error if that would overflow.
pub fn goal_after(start: u64, count: u64) -> Result<u64, UsageError> {
    start.checked_add(count).ok_or_else(|| {
        UsageError(format!("--gens {count} from generation {start} passes the limit of {}; ask for fewer", u64::MAX))
    })
}

/// Returns the generation that `--until` names, or an error if a world at generation `start` has already passed it.
pub fn goal_at(start: u64, until: u64) -> Result<u64, UsageError> {
    if until < start {
        return Err(UsageError(format!("the world is already at generation {start}; give --until that or more")));
    }
    Ok(until)
}

/// Returns about how many generations a small world takes to settle, if it may run for at most `cap`.
pub fn generations_to_settle(cap: Option<u64>) -> u64 {
    const USUAL_LIFESPAN: u64 = 10_000;
    cap.unwrap_or(USUAL_LIFESPAN).min(USUAL_LIFESPAN)
}
