//! Tells the user how a run ended, if that was not as asked.

use super::console::{Status, notice};
use crate::api::{Error, ErrorKind, Settlement, World};
use crate::support::wording::grouped;

/// The end of a run after which the world is whole, so that it can still be reported and saved.
pub enum Ending {
    Finished,
    /// The run was interrupted, or the world outgrew the memory.
    Stopped(Error),
}

impl Ending {
    /// Classifies the outcome of a run. It passes on the errors after which the world may not be whole.
    pub fn of(outcome: Result<(), Error>) -> Result<Self, Error> {
        let Err(error) = outcome else { return Ok(Self::Finished) };
        if error.leaves_world_whole() { Ok(Self::Stopped(error)) } else { Err(error) }
    }

    /// Prints a notice if one is due, and returns the command's exit status.
    pub fn conclude(self, world: &World) -> Result<Status, Error> {
        let generation = grouped(world.generation());
        if let Self::Stopped(error) = self {
            if error.kind() != ErrorKind::Cancelled {
                return Err(error);
            }
            notice(format!("interrupted at generation {generation}"));
            return Ok(Status::Interrupted);
        }
        match world.settlement() {
            Settlement::Unknown | Settlement::Settled { .. } => return Ok(Status::Done),
            Settlement::NotYet { linear_growth } => {
                let outlook = match linear_growth {
                    Some(cells) => {
                        format!(
                            "it shows linear growth, of about {cells:.3} cells a generation, like a gun or a puffer"
                        )
                    }
                    None => "a higher --gens gives it longer".into(),
                };
                notice(format!("the world has not settled by generation {generation}; {outlook}"));
            }
            Settlement::Growing => {
                notice(format!("the world grows for ever, so it was stopped at generation {generation}"))
            }
        }
        Ok(Status::NotSettled)
    }
}
