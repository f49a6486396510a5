//! The host's threads, which the CPU engine and the census share.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

/// The system refused to start a thread.
#[derive(Debug, thiserror::Error)]
#[error("could not start the threads ({0})")]
pub struct ThreadError(pub String);

/// A fixed number of threads to do parallel work on. A clone shares the same threads.
#[derive(Clone, Debug)]
pub struct Threads {
    /// There is no pool for a single thread, because the calling thread then does all the work.
    pool: Option<Arc<Pool>>,
}

/// Threads, and the process that they are in. A child that is forked off, as Python's `multiprocessing` does, has the pool
/// but none of its threads.
#[derive(Debug)]
struct Pool {
    /// This is `None` only while the pool is being dropped.
    threads: Option<rayon::ThreadPool>,
    process: u32,
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // Stopping the threads needs locks, which one of them may have held at the fork.
            std::mem::forget(self.threads.take());
        }
    }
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
        Ok(Self { pool: Some(Arc::new(Pool { threads: Some(pool), process: std::process::id() })) })
    }

    /// Returns the pool, unless the calling thread has to do all the work.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        self.pool.as_ref().filter(|pool| pool.process == std::process::id())?.threads.as_ref()
    }

    pub fn count(&self) -> usize {
        self.pool().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Calls `work` on every item in parallel, and returns the results in the order of the items.
    pub fn map<T: Send, U: Send>(&self, items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
        if items.len() > 1
            && let Some(pool) = self.pool()
        {
            return pool.install(|| items.into_par_iter().map(&work).collect());
        }
        items.into_iter().map(work).collect()
    }

    /// Calls `work` on up to `max_threads` threads at once, and waits for all of them. The calling thread is one of
    /// those, so that a small job does not have to wake another.
    pub fn run_together(&self, max_threads: usize, work: &(dyn Fn() + Sync)) {
        let helpers = if max_threads > 1 { max_threads.min(self.count()) - 1 } else { 0 };
        self.run_beside(vec![(); helpers], |()| work(), work);
    }

    /// Calls `help` for each item on the other threads while the calling thread runs `own_work`, and waits for all of them.
    /// There must be fewer items than threads.
    pub fn run_beside<T: Send>(&self, items: Vec<T>, help: impl Fn(T) + Sync, own_work: impl FnOnce()) {
        let pool = if items.is_empty() { None } else { self.pool() };
        let Some(pool) = pool else {
            own_work();
            return;
        };
        pool.in_place_scope(|scope| {
            for item in items {
                scope.spawn(|_| help(item));
            }
            own_work();
        });
    }
}

/// Returns whether rayon's global pool can be used. It cannot in a child that was forked off after its threads started.
pub fn can_use_global_pool() -> bool {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    *FIRST_USER.get_or_init(std::process::id) == std::process::id()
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
