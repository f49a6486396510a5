//! Decides when to change between the two algorithms, from how fast each has been.
//!
//! HashLife's speed cannot be foretold, so it is tried. The generations that a trial makes are kept, and so a trial
//! *loses* only the time by which it was slower. Losses are held to a fixed share of the run. Each trial is allowed
//! twice the loss of the one before, since HashLife is slow until it has seen what repeats.
//!
//! Times are in seconds. A *cost* is the time for one generation.

use crate::engine::Algorithm;

/// Trials may lose this share of the time so far, and so many seconds more.
const LOSS_SHARE: f64 = 0.2;
const FREE_LOSS: f64 = 0.02;

/// If the goal is far, they may also lose this share of the time that a grid would need for it. That is limited in
/// turn by a share of the time so far, since a grid is faster on a young soup however far the goal is.
const OUTLOOK_SHARE: f64 = 0.05;
const OUTLOOK_LIMIT: f64 = 0.4;

/// A cost is measured over at least this long.
const MIN_SAMPLE: f64 = 0.005;

/// No change is worth making for a run that will end sooner than this.
const MIN_TIME_LEFT: f64 = 0.02;

/// About what it takes to move each cell of the box from one algorithm to the other.
const TRANSFER_PER_CELL: f64 = 3e-10;

/// What one call of `advance` did, and the state that it left.
#[derive(Clone, Copy)]
pub struct Slice {
    pub algorithm: Algorithm,
    pub time: f64,
    pub generations: u64,
    /// Those of a step that HashLife has not finished.
    pub pending: u64,
    pub goal: u64,
    pub generations_left: u64,
    /// The cells of the grid, or of the one that would be needed.
    pub cells: f64,
    /// The cost below which that grid cannot come. It is infinite if there is no room for one.
    pub least_dense_cost: f64,
}

/// Measures a cost over the last part of a turn, since it changes as the pattern does.
#[derive(Default)]
struct CostMeter {
    total_time: f64,
    /// Time and generations, for the latest whole sample and for the one that is under way.
    samples: [[f64; 2]; 2],
}

impl CostMeter {
    fn add(&mut self, time: f64, generations: f64) {
        self.total_time += time;
        let newer = [self.samples[1][0] + time, self.samples[1][1] + generations];
        let is_whole = newer[0] >= MIN_SAMPLE.max(self.total_time / 8.0) && generations > 0.0;
        self.samples = if is_whole { [newer, [0.0; 2]] } else { [self.samples[0], newer] };
    }

    fn cost(&self) -> Option<f64> {
        let [time, generations] = [0, 1].map(|part| self.samples[0][part] + self.samples[1][part]);
        (time >= MIN_SAMPLE).then(|| time / generations.max(1.0))
    }
}

#[derive(Default)]
pub struct Chooser {
    elapsed: f64,
    /// The losses of earlier turns, and the time of all transfers.
    lost: f64,
    /// How far the present algorithm has fallen behind the other, since it was last ahead.
    loss: f64,
    /// The same, when HashLife's last turn ended.
    last_trial_loss: f64,
    meter: CostMeter,
    /// The grid's latest cost, and `elapsed` at that time.
    dense_cost: Option<(f64, f64)>,
    hashlife_cost: Option<f64>,
    goal: u64,
    time_on_goal: f64,
}

impl Chooser {
    /// Returns whether to change to the other algorithm now.
    pub fn wants_change(&mut self, slice: Slice) -> bool {
        self.elapsed += slice.time;
        self.time_on_goal = slice.time + if slice.goal == self.goal { self.time_on_goal } else { 0.0 };
        self.goal = slice.goal;
        self.meter.add(slice.time, slice.generations as f64);
        let Some(cost) = self.meter.cost() else { return false };
        let transfer = slice.cells * TRANSFER_PER_CELL;
        // A caller that stops often, as for a log, has a farther goal than it says.
        let is_last_goal = self.time_on_goal > self.elapsed / 2.0;
        let is_nearly_over = is_last_goal && slice.generations_left as f64 * cost < MIN_TIME_LEFT + 4.0 * transfer;
        let is_wanted = match slice.algorithm {
            Algorithm::Dense => self.wants_hashlife(slice, cost, transfer),
            Algorithm::HashLife => self.wants_dense(slice, cost, transfer),
        };
        is_wanted && !is_nearly_over
    }

    fn wants_hashlife(&mut self, slice: Slice, cost: f64, transfer: f64) -> bool {
        self.dense_cost = Some((cost, self.elapsed));
        self.add_loss(slice, self.hashlife_cost.unwrap_or(f64::INFINITY));
        let is_slower = self.loss > 2.0 * transfer + FREE_LOSS;
        is_slower || self.allowance(slice, cost) >= 3.0 * transfer + 2.0 * self.last_trial_loss
    }

    fn wants_dense(&mut self, slice: Slice, cost: f64, transfer: f64) -> bool {
        self.hashlife_cost = Some(cost);
        // A pattern may have cooled since the grid had it, so an old measurement counts for less.
        let measured = self.dense_cost.map_or(0.0, |(cost, measured_at)| cost * measured_at / self.elapsed);
        let dense_cost = measured.max(slice.least_dense_cost);
        self.add_loss(slice, dense_cost);
        let loss = self.loss - slice.pending as f64 * dense_cost;
        loss > self.allowance(slice, dense_cost).max(2.0 * transfer)
    }

    fn add_loss(&mut self, slice: Slice, other_cost: f64) {
        let is_hopeless = other_cost.is_infinite();
        self.loss =
            if is_hopeless { 0.0 } else { (self.loss + slice.time - slice.generations as f64 * other_cost).max(0.0) };
    }

    /// What a trial of HashLife may lose now.
    fn allowance(&self, slice: Slice, dense_cost: f64) -> f64 {
        let outlook = OUTLOOK_SHARE * slice.generations_left as f64 * dense_cost;
        LOSS_SHARE * self.elapsed + FREE_LOSS + outlook.min(OUTLOOK_LIMIT * self.elapsed + 2.0 * FREE_LOSS) - self.lost
    }

    pub fn note_transfer(&mut self, time: f64) {
        self.elapsed += time;
        self.lost += time;
    }

    /// The turn of this algorithm is over, or a change from it has failed.
    pub fn end_turn(&mut self, algorithm: Algorithm) {
        let loss = std::mem::take(&mut self.loss);
        self.lost += loss;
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
            let least_dense_cost = 1e-6;
            let slice =
                Slice { algorithm, time, generations, pending: 0, goal, generations_left, cells, least_dense_cost };
            if chooser.wants_change(slice) {
                chooser.note_transfer(cells * TRANSFER_PER_CELL);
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
