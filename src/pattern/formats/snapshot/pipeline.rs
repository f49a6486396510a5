//! A parallel map whose input iterator and result callback stay on the caller's thread.

use rayon::prelude::*;

use crate::support::threads::can_use_global_pool;

/// The number of items in a batch for each thread. Larger batches spread the work more evenly, but take more memory.
const ITEMS_PER_THREAD: usize = 4;

/// The maximum number of items in a batch, which bounds the memory on a machine with many cores.
const MAX_BATCH_LENGTH: usize = 64;

/// Calls `on_result` with the result of `work` for each item, in order.
///
/// While the cores work on one batch, this thread delivers the one before and fetches the next. So at most three
/// batches are in memory.
pub fn map_in_order<T: Send, U: Send, E>(
    mut items: impl Iterator<Item = Result<T, E>>,
    work: impl Fn(T) -> U + Sync,
    mut on_result: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    if !can_use_global_pool() {
        return items.try_for_each(|item| on_result(work(item?)));
    }
    let batch_length = (ITEMS_PER_THREAD * rayon::current_num_threads()).min(MAX_BATCH_LENGTH);
    let mut fetched = Vec::new();
    let mut finished = Vec::new();
    loop {
        let to_work = fetched;
        let to_deliver = std::mem::take(&mut finished);
        fetched = rayon::in_place_scope(|scope| {
            scope.spawn(|_| finished = to_work.into_par_iter().map(&work).collect());
            for result in to_deliver {
                on_result(result)?;
            }
            items.by_ref().take(batch_length).collect::<Result<Vec<T>, E>>()
        })?;
        if fetched.is_empty() && finished.is_empty() {
            return Ok(());
        }
    }
}
