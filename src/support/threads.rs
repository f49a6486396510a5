//! The host's threads, which the CPU engine and the census share.

use std::sync::Arc;

use rayon::prelude::*;

/// The system refused to start a thread.
#[derive(Debug, thiserror::Error)]
#[error("could not start the threads ({0})")]
pub struct ThreadError(pub String);

/// A fixed number of threads to do parallel work on. A clone shares the same threads.
#[derive(Clone, Debug)]
pub struct Threads {
    /// There is no pool for a single thread, because the calling thread then does all the work.
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Threads {
    /// Does all work on the calling thread.
    pub const SINGLE: Self = Self { pool: None };

    /// Starts `count` threads, or one for each core if no count is given.
    pub fn start(count: Option<usize>) -> Result<Self, ThreadError> {
        if count == Some(1) {
            return Ok(Self::SINGLE);
        }
        // Rayon takes 0 to mean one thread for each core.
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0));
        let pool = builder.build().map_err(|error| ThreadError(error.to_string()))?;
        Ok(Self { pool: Some(Arc::new(pool)) })
    }

    pub fn count(&self) -> usize {
        match &self.pool {
            Some(pool) => pool.current_num_threads(),
            None => 1,
        }
    }

    /// Calls `work` on every item in parallel, and returns the results in the order of the items.
    pub fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
        match &self.pool {
            Some(pool) if items.len() > 1 => pool.install(|| items.into_par_iter().map(&work).collect()),
            _ => items.into_iter().map(work).collect(),
        }
    }

    /// Calls `work` on up to `max_threads` threads at once, and waits for all of them. The calling thread is one of
    /// those, so that a small job does not have to wake another.
    pub fn run_together(&self, max_threads: usize, work: &(dyn Fn() + Sync)) {
        let Some(pool) = &self.pool else {
            work();
            return;
        };
        pool.in_place_scope(|scope| {
            for _ in 1..max_threads.min(self.count()) {
                scope.spawn(|_| work());
            }
            work();
        });
    }
}

/// Returns the number of cores that this process may use.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn work_stays_on_the_given_number_of_threads_and_keeps_its_order() {
        let run = |threads: Threads| threads.map((0..1000).collect(), |item| (item, std::thread::current().id()));

        let alone = run(Threads::start(Some(1)).unwrap());
        assert!(alone.iter().all(|&(_, thread)| thread == std::thread::current().id()));

        let (items, threads): (Vec<u32>, HashSet<_>) = run(Threads::start(Some(2)).unwrap()).into_iter().unzip();
        assert!(items.into_iter().eq(0..1000));
        assert!(threads.len() <= 2);
    }
}
