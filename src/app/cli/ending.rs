//! Tells the user how a run ended, if that was not as asked.

use super::console::{Status, notice};
use crate::support::wording::grouped;
use crate::world::running::Ending;

pub fn conclude(ending: Ending, generation: u64) -> anyhow::Result<Status> {
    let generation = grouped(generation);
    Ok(match ending {
        Ending::Reached | Ending::Settled(_) => Status::Done,
        Ending::Capped { growth } => {
            let outlook = growth.map_or("a higher --gens gives it longer".into(), |cells| {
                format!("it shows linear growth, of about {cells:.3} cells a generation, like a gun or a puffer")
            });
            notice(format!("the world has not settled by generation {generation}; {outlook}"));
            Status::NotSettled
        }
        Ending::Growing => {
            notice(format!("the world grows for ever, so it was stopped at generation {generation}"));
            Status::NotSettled
        }
        Ending::Interrupted => {
            notice(format!("interrupted at generation {generation}"));
            Status::Interrupted
        }
        Ending::NoRoom(error) => return Err(error.into()),
    })
}
