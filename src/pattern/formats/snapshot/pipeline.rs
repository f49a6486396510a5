//! A parallel map whose input iterator and result callback stay on the caller's thread.

use rayon::prelude::*;

/// Calls `on_result` with the result of `work` for each item, in order.
///
/// While the cores work on one batch, this thread delivers the one before and fetches the next. So at most three
/// batches are in memory.
pub fn map_in_order<T: Send, U: Send, E>(
    mut items: impl Iterator<Item = Result<T, E>>,
    work: impl Fn(T) -> U + Sync,
    mut on_result: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    // Larger batches even out the cores' shares, and take more memory.
    let batch_length = (4 * rayon::current_num_threads()).min(64);
    let mut fetched = Vec::new();
    let mut finished = Vec::new();
    loop {
        let to_work = fetched;
        let to_deliver = std::mem::take(&mut finished);
        fetched = rayon::in_place_scope(|scope| {
            scope.spawn(|_| finished = to_work.into_par_iter().map(&work).collect());
            to_deliver.into_iter().try_for_each(&mut on_result)?;
            items.by_ref().take(batch_length).collect::<Result<Vec<T>, E>>()
        })?;
        if fetched.is_empty() && finished.is_empty() {
            return Ok(());
        }
    }
}
