//! Decides when to change between the two algorithms, from how fast each has been.
//!
//! HashLife's speed cannot be foretold, so it is tried. The generations that a trial makes are kept, and so a trial
//! *loses* only the time by which it was slower. Losses are held to a fixed fraction of the run. Each trial is allowed
//! a larger loss than the one before, since HashLife is slow until it has seen what repeats.
//!
//! Times are in seconds. A *cost* is the time for one generation, and a *turn* lasts from one change to the next.

use crate::engine::Algorithm;

/// Trials may lose this fraction of the time so far.
const LOSS_FRACTION: f64 = 0.2;
/// Trials may lose this many seconds more, so that a short run gets a trial too.
const FREE_LOSS: f64 = 0.02;
/// If the goal is far, trials may also lose this fraction of the time that a grid would need to reach it.
const OUTLOOK_FRACTION: f64 = 0.05;
/// That extra is limited to this fraction of the time so far, plus `FREE_OUTLOOK`, because a grid is faster on a young
/// soup however far the goal is.
const MAX_OUTLOOK_FRACTION: f64 = 0.4;
const FREE_OUTLOOK: f64 = 2.0 * FREE_LOSS;
/// A trial starts only once it can lose this many times what the last one lost.
const TRIAL_GROWTH: f64 = 2.0;

/// About the time that it takes to move one cell of the box from one algorithm to the other.
const TRANSFER_SECONDS_PER_CELL: f64 = 3e-10;
/// A change that is later taken back costs this many transfers, so a smaller loss is no reason to change.
const TRANSFERS_PER_ROUND_TRIP: f64 = 2.0;
/// A trial must be able to afford its round trip, and about as long as one transfer for the trial itself.
const TRANSFERS_PER_TRIAL: f64 = TRANSFERS_PER_ROUND_TRIP + 1.0;
/// No change is made in a run that will end within this time plus the time of so many transfers, since it could not
/// pay for itself.
const MIN_SECONDS_LEFT: f64 = 0.02;
const MIN_TRANSFERS_LEFT: f64 = 4.0;

/// A cost is measured over at least this long, and over at least this fraction of the turn, to even out noise.
const MIN_SAMPLE_SECONDS: f64 = 0.005;
const MIN_SAMPLE_FRACTION: f64 = 1.0 / 8.0;

/// What one call of `advance` did, and the state that it left.
#[derive(Clone, Copy)]
pub struct Slice {
    pub algorithm: Algorithm,
    pub seconds: f64,
    pub generations: u64,
    /// The length of a step that HashLife has begun and not finished.
    pub pending_generations: u64,
    pub goal: u64,
    pub generations_left: u64,
    /// The number of cells in the grid, or in the one that would be needed.
    pub cells: f64,
    /// The lowest cost that such a grid could have. It is infinite if the grid would not fit.
    pub min_dense_cost: f64,
}

/// Measures a cost over the last part of a turn, since the cost changes as the pattern does.
#[derive(Default)]
struct CostMeter {
    turn_seconds: f64,
    last_whole_sample: CostSample,
    current_sample: CostSample,
}

#[derive(Clone, Copy, Default)]
struct CostSample {
    seconds: f64,
    generations: f64,
}

impl CostMeter {
    fn add(&mut self, seconds: f64, generations: f64) {
        self.turn_seconds += seconds;
        self.current_sample.seconds += seconds;
        self.current_sample.generations += generations;
        let min_seconds = MIN_SAMPLE_SECONDS.max(MIN_SAMPLE_FRACTION * self.turn_seconds);
        if self.current_sample.seconds >= min_seconds && generations > 0.0 {
            self.last_whole_sample = std::mem::take(&mut self.current_sample);
        }
    }

    /// Returns `None` until the turn has lasted long enough to tell.
    fn cost(&self) -> Option<f64> {
        let seconds = self.last_whole_sample.seconds + self.current_sample.seconds;
        let generations = self.last_whole_sample.generations + self.current_sample.generations;
        (seconds >= MIN_SAMPLE_SECONDS).then(|| seconds / generations.max(1.0))
    }
}

/// The grid's latest cost, and how long the run had lasted when it was measured.
#[derive(Clone, Copy)]
struct DenseCost {
    cost: f64,
    measured_at: f64,
}

#[derive(Default)]
pub struct Chooser {
    /// The time of all stepping and all transfers so far.
    elapsed: f64,
    /// The losses of earlier turns, and the time of all transfers.
    earlier_losses: f64,
    /// How far the present algorithm has fallen behind the other, since it was last ahead.
    loss: f64,
    /// The loss with which HashLife's last turn ended.
    last_trial_loss: f64,
    meter: CostMeter,
    dense_cost: Option<DenseCost>,
    hashlife_cost: Option<f64>,
    /// The caller's latest goal, and the time that has been spent on it.
    goal: u64,
    seconds_on_goal: f64,
}

impl Chooser {
    /// Takes note of a slice, and returns whether to change to the other algorithm now.
    pub fn wants_change(&mut self, slice: Slice) -> bool {
        self.elapsed += slice.seconds;
        if slice.goal != self.goal {
            self.goal = slice.goal;
            self.seconds_on_goal = 0.0;
        }
        self.seconds_on_goal += slice.seconds;
        self.meter.add(slice.seconds, slice.generations as f64);
        let Some(cost) = self.meter.cost() else { return false };

        let transfer = slice.cells * TRANSFER_SECONDS_PER_CELL;
        let is_wanted = match slice.algorithm {
            Algorithm::Dense => self.wants_hashlife(slice, cost, transfer),
            Algorithm::HashLife => self.wants_dense(slice, cost, transfer),
        };
        // A caller that stops often, as for a log, has a farther goal than it says. So the goal is believed only once
        // most of the run has been spent on it.
        let is_last_goal = self.seconds_on_goal > self.elapsed / 2.0;
        let seconds_left = slice.generations_left as f64 * cost;
        let is_nearly_over = is_last_goal && seconds_left < MIN_SECONDS_LEFT + MIN_TRANSFERS_LEFT * transfer;
        is_wanted && !is_nearly_over
    }

    fn wants_hashlife(&mut self, slice: Slice, cost: f64, transfer: f64) -> bool {
        self.dense_cost = Some(DenseCost { cost, measured_at: self.elapsed });
        self.add_loss(slice, self.hashlife_cost.unwrap_or(f64::INFINITY));
        let is_slower = self.loss > TRANSFERS_PER_ROUND_TRIP * transfer + FREE_LOSS;
        let trial_needs = TRANSFERS_PER_TRIAL * transfer + TRIAL_GROWTH * self.last_trial_loss;
        is_slower || self.allowance(slice, cost) >= trial_needs
    }

    fn wants_dense(&mut self, slice: Slice, cost: f64, transfer: f64) -> bool {
        self.hashlife_cost = Some(cost);
        // A pattern may have cooled since the grid had it, so an old measurement counts for less.
        let measured = self.dense_cost.map_or(0.0, |dense| dense.cost * dense.measured_at / self.elapsed);
        let dense_cost = measured.max(slice.min_dense_cost);
        self.add_loss(slice, dense_cost);
        // The step that is under way is credited as if it were finished.
        let loss = self.loss - slice.pending_generations as f64 * dense_cost;
        loss > self.allowance(slice, dense_cost).max(TRANSFERS_PER_ROUND_TRIP * transfer)
    }

    fn add_loss(&mut self, slice: Slice, other_cost: f64) {
        if other_cost.is_infinite() {
            self.loss = 0.0;
        } else {
            let other_seconds = slice.generations as f64 * other_cost;
            self.loss = (self.loss + slice.seconds - other_seconds).max(0.0);
        }
    }

    /// Returns the time that a trial of HashLife may lose now.
    fn allowance(&self, slice: Slice, dense_cost: f64) -> f64 {
        let outlook = OUTLOOK_FRACTION * slice.generations_left as f64 * dense_cost;
        let max_outlook = MAX_OUTLOOK_FRACTION * self.elapsed + FREE_OUTLOOK;
        LOSS_FRACTION * self.elapsed + FREE_LOSS + outlook.min(max_outlook) - self.earlier_losses
    }

    pub fn note_transfer(&mut self, seconds: f64) {
        self.elapsed += seconds;
        self.earlier_losses += seconds;
    }

    /// Takes note that this algorithm's turn is over, or that a change away from it has failed.
    pub fn end_turn(&mut self, algorithm: Algorithm) {
        let loss = std::mem::take(&mut self.loss);
        self.earlier_losses += loss;
        self.meter = CostMeter::default();
        if algorithm == Algorithm::HashLife {
            self.last_trial_loss = loss;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time that a run to `goal` takes, and its last algorithm. The costs depend on the generation, and
    /// HashLife's also on how long it has run.
    fn simulate(goal: u64, dense: impl Fn(f64) -> f64, hashlife: impl Fn(f64, f64) -> f64) -> (f64, Algorithm) {
        let mut chooser = Chooser::default();
        let mut algorithm = Algorithm::Dense;
        let mut generation = 0;
        let mut in_hashlife = 0.0;
        let cells = 1e7;
        while generation < goal {
            let is_dense = algorithm == Algorithm::Dense;
            let cost = if is_dense { dense(generation as f64) } else { hashlife(generation as f64, in_hashlife) };
            let generations = ((0.025 / cost) as u64).clamp(1, goal - generation);
            let time = generations as f64 * cost;
            generation += generations;
            in_hashlife += if is_dense { 0.0 } else { time };
            let generations_left = goal - generation;
            let min_dense_cost = 1e-6;
            let slice = Slice {
                algorithm,
                seconds: time,
                generations,
                pending_generations: 0,
                goal,
                generations_left,
                cells,
                min_dense_cost,
            };
            if chooser.wants_change(slice) {
                chooser.note_transfer(cells * TRANSFER_SECONDS_PER_CELL);
                chooser.end_turn(algorithm);
                algorithm = if is_dense { Algorithm::HashLife } else { Algorithm::Dense };
            }
        }
        (chooser.elapsed, algorithm)
    }

    #[test]
    fn trials_on_chaos_lose_a_bounded_share_of_any_run() {
        for goal in [100, 3_000, 100_000, 3_000_000] {
            let (time, _) = simulate(goal, |_| 1e-4, |_, _| 3e-3);
            assert!(time < 1.35 * goal as f64 * 1e-4 + 0.1, "{goal}: {time}");
        }
    }

    #[test]
    fn hashlife_gets_the_time_that_it_needs_to_become_fast() {
        let (time, last) = simulate(1 << 40, |_| 1e-4, |_, warmed| if warmed < 1.0 { 2e-4 } else { 1e-14 });
        assert!(last == Algorithm::HashLife && time < 2.0, "{time}");
    }

    #[test]
    fn a_pattern_that_turns_chaotic_goes_back_to_the_grid() {
        let (time, _) = simulate(1_100_000, |_| 1e-4, |generation, _| if generation < 1e6 { 1e-6 } else { 1e-2 });
        assert!(time < 1.4 * 11.0, "{time}");
    }
}
