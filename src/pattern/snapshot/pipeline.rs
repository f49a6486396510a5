//! Work on all cores, between a source and a taker that must stay on the caller's thread.

use rayon::prelude::*;

/// Gives `take` the result of `work` for each item, in order.
///
/// While the cores work on one batch, this thread hands on the one before and fetches the next. So
/// three batches at most are in memory.
pub fn map_in_order<T: Send, U: Send, E>(
    mut items: impl Iterator<Item = Result<T, E>>,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    // Larger batches even out the cores' shares, and take more memory.
    let batch_length = (4 * rayon::current_num_threads()).min(64);
    let (mut fetched, mut finished) = (Vec::new(), Vec::new());
    loop {
        let (to_work, to_take) = (fetched, std::mem::take(&mut finished));
        fetched = rayon::in_place_scope(|scope| {
            scope.spawn(|_| finished = to_work.into_par_iter().map(&work).collect());
            to_take.into_iter().try_for_each(&mut take)?;
            items.by_ref().take(batch_length).collect::<Result<Vec<T>, E>>()
        })?;
        if fetched.is_empty() && finished.is_empty() {
            return Ok(());
        }
    }
}
