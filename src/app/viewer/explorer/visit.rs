//! Takes the world to a generation at which an object is there, so that the object can be pinned.

use super::collection::{Find, Sighting};
use crate::app::viewer::background_job::BackgroundJob;
use crate::world::WorldSpec;

/// What is to happen once the object is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VisitPurpose {
    Look,
    WatchBirth,
}

/// The steps of a visit, in the order in which they come. A visit within the open world starts with `Travelling`.
pub enum Visit {
    /// A job is finding out where in its soup a find is.
    Locating(WorldSpec, BackgroundJob<Option<Sighting>>),
    /// The runner is starting that soup.
    Opening(Sighting),
    /// The runner is on its way to the sighting's generation.
    Travelling(Sighting, VisitPurpose),
    /// The object is being identified, and its birth is to be shown once its phases are known.
    Identifying,
}

impl Visit {
    /// Starts the visit to a find of the collection. `world` is the soup that made it.
    pub fn to_find(find: Find, world: WorldSpec, context: &egui::Context) -> Self {
        let for_thread = world.clone();
        let job = BackgroundJob::start(context, move |link| {
            link.send(find.origin.sighting(&for_thread, &find.code, &mut link.stop_signal().reporter()));
        });
        Self::Locating(world, job)
    }
}
