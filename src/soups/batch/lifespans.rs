//! Finds the generation at which each board of a batch settles.
//!
//! Nearly every small board ends in still lifes and blinkers, and has then settled at the first generation that comes back
//! two generations later. A group watches all its boards for that, and gives each finished board's place to the next. A
//! board that takes too long may hold a ship or a slower oscillator, and is settled as a world of its own.

use super::crew::{Worker, Workload, share_out};
use super::{BatchError, BatchPlan};
use crate::engine::BoardKernel;
use crate::world::progress::Reporter;

/// The period that the kernel watches for.
const PERIOD: u64 = 2;

/// A board leaves its group after this many generations for each cell along its side. Few soups of Life last as long, and
/// stepping them that far costs much less than settling one alone.
const PATIENCE_PER_CELL: f64 = 100.0;

/// The group looks for overdue boards, and for a cancellation, at this interval of generations.
const CHECK_INTERVAL: u64 = 32;

/// A board, and where its lifespan goes.
type Job<'a> = (&'a [u8], &'a mut Option<u64>);

/// A board that is in a group.
struct Occupant<'a> {
    job: Job<'a>,
    /// The group's generation when the board was loaded.
    loaded_at: u64,
}

impl BatchPlan {
    /// Returns each board's lifespan, or `None` if that is over `cap`. The census must take the rule.
    pub fn lifespans(
        &self,
        boards: &[u8],
        cap: u64,
        reporter: &mut Reporter<'_>,
    ) -> Result<Vec<Option<u64>>, BatchError> {
        let count = boards.len() / self.board_bytes();
        let mut lifespans = vec![None; count];
        let jobs = boards.chunks(self.board_bytes()).zip(&mut lifespans);
        if let Some(kernel) = &self.kernel {
            let workload = Workload { boards: count, max_threads: count.div_ceil(8) };
            let threads = self.backend.hardware().threads();
            share_out(jobs, workload, threads, reporter, |worker| self.settle_in_group(kernel, count, cap, worker))?;
        } else {
            let (workload, backend) = self.plan_worlds(count);
            share_out(jobs, workload, self.backend.hardware().threads(), reporter, |worker| {
                while let Some((board, lifespan)) = worker.next_job() {
                    *lifespan = self.settle_world(board, cap, &backend, &mut worker.reporter())?;
                    worker.note_finished(1);
                }
                Ok(())
            })?;
        }
        Ok(lifespans)
    }

    fn settle_in_group<'a>(
        &self,
        kernel: &BoardKernel,
        boards: usize,
        cap: u64,
        worker: &mut Worker<'_, impl Iterator<Item = Job<'a>>>,
    ) -> Result<(), BatchError> {
        let width = self.group_width(kernel, boards);
        let mut group = kernel.group(width).watching_for_repeats();
        let mut occupants: Vec<Option<Occupant<'a>>> = (0..kernel.capacity(width)).map(|_| None).collect();
        let mut vacancies: Vec<usize> = (0..occupants.len()).collect();
        let patience = (PATIENCE_PER_CELL * (self.board_bytes() as f64).sqrt()) as u64;
        let lone_backend = self.single_threaded_backend();
        let mut generation = 0;
        loop {
            while let Some(&place) = vacancies.last()
                && let Some(job) = worker.next_job()
            {
                vacancies.pop();
                group.load_one(place, job.0)?;
                occupants[place] = Some(Occupant { job, loaded_at: generation });
            }
            if vacancies.len() == occupants.len() {
                return Ok(());
            }
            group.step(1);
            generation += 1;

            let old_vacancies = vacancies.len();
            for place in group.repeating_boards() {
                let has_repeated = |occupant: &mut Occupant<'_>| generation >= occupant.loaded_at + PERIOD;
                if let Some(Occupant { job: (_, lifespan), loaded_at }) = occupants[place].take_if(has_repeated) {
                    *lifespan = Some(generation - loaded_at - PERIOD).filter(|&settled_at| settled_at <= cap);
                    vacancies.push(place);
                }
            }
            if generation % CHECK_INTERVAL == 0 {
                for (place, occupant) in occupants.iter_mut().enumerate() {
                    let is_overdue = |occupant: &mut Occupant<'_>| generation - occupant.loaded_at > patience;
                    if let Some(Occupant { job: (board, lifespan), .. }) = occupant.take_if(is_overdue) {
                        *lifespan = self.settle_world(board, cap, &lone_backend, &mut worker.reporter())?;
                        vacancies.push(place);
                    }
                }
                worker.check()?;
            }
            if vacancies.len() > old_vacancies {
                worker.note_finished(vacancies.len() - old_vacancies);
            }
        }
    }
}
