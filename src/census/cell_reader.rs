//! How a census reads a world's cells without knowing about engines.

use crate::life::{BitGrid, Rect};
use crate::support::threads::Threads;

/// The result of a request. Calling it waits until the result has arrived.
pub type Deferred<T, E> = Box<dyn FnOnce() -> Result<T, E>>;

/// Reads a world's cells. An error from any method ends the work, which is how a caller cancels.
pub trait CellReader {
    type Error: 'static;

    /// Requests the cells of any rectangle. The rectangle wraps round a torus, and cells beyond other edges are dead.
    /// Each wait may be a round trip to a GPU, so make all requests before waiting for any.
    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, Self::Error>, Self::Error>;

    /// Returns whether `rect` is known to be empty without reading its cells. It may be of any size.
    fn is_known_empty(&mut self, _rect: Rect) -> bool {
        false
    }

    /// Returns the threads that the census may use to process the cells.
    fn threads(&self) -> &Threads {
        &Threads::SINGLE
    }

    /// Reports the progress of the present task, from 0 to 1.
    fn report(&mut self, done: f64) -> Result<(), Self::Error>;
}
