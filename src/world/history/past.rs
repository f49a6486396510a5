//! A copy of what history knows of the present world, from which another thread can find when that world settled.

use std::sync::Arc;

use crate::census::{IsotropicRule, PeriodSearch};
use crate::engine::Backend;
use crate::world::editing::{Edit, EditError};
use crate::world::progress::Reporter;
use crate::world::run::{Run, Settlement};
use crate::world::settling::{OnGrowth, has_settled};
use crate::world::simulation::Capture;
use crate::world::{SimulationError, WorldSpec};

pub struct Past {
    pub(super) world: WorldSpec,
    /// The state from which the edits are replayed, with the number of them that it includes. Without one, they are
    /// replayed from the world's start.
    pub(super) before_last_edit: Option<(usize, Arc<Capture>)>,
    /// The edits that have been applied, each with its generation.
    pub(super) edits: Vec<(u64, Edit)>,
    /// The checkpoints that include all those edits, the latest first.
    pub(super) after_last_edit: Vec<Arc<Capture>>,
}

impl Past {
    /// Returns the first generation since the last edit from which the world is settled, given that it is by
    /// `settled_by`. It runs a copy from the latest checkpoint that has not settled yet.
    pub fn settling_generation(
        &self,
        settled_by: u64,
        backend: &Backend,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<u64>, EditError> {
        for checkpoint in &self.after_last_edit {
            let run = Run::of_simulation(checkpoint.to_simulation(backend)?);
            match first_settled_generation(run, settled_by, reporter)? {
                Some(generation) if generation == checkpoint.generation() => {}
                found => return Ok(found),
            }
        }
        Ok(first_settled_generation(self.replay_edits(backend, reporter)?, settled_by, reporter)?)
    }

    /// Returns a run that is just after the last edit.
    fn replay_edits(&self, backend: &Backend, reporter: &mut Reporter<'_>) -> Result<Run, EditError> {
        let (applied_edits, mut run) = match &self.before_last_edit {
            Some((applied_edits, capture)) => (*applied_edits, Run::of_simulation(capture.to_simulation(backend)?)),
            None => (0, Run::start(&self.world, backend)?),
        };
        for (generation, edit) in &self.edits[applied_edits..] {
            run.step_to(*generation, reporter, None)?;
            let (mut simulation, _) = run.into_parts();
            edit.apply(&mut simulation)?;
            run = Run::of_simulation(simulation);
        }
        Ok(run)
    }
}

fn first_settled_generation(
    mut run: Run,
    settled_by: u64,
    reporter: &mut Reporter<'_>,
) -> Result<Option<u64>, SimulationError> {
    if IsotropicRule::of_world(run.simulation().rule(), run.simulation().topology().edges()).is_ok() {
        return Ok(match run.settle(settled_by, OnGrowth::RunToCap, reporter, None)? {
            Settlement::Settled { generation } => Some(generation),
            Settlement::Unknown | Settlement::NotYet { .. } | Settlement::Growing => None,
        });
    }

    // Under any other rule the generation is found by bisection, in which `run` stays at an unsettled one.
    if has_settled(run.simulation_mut(), PeriodSearch::Short, reporter)? {
        return Ok(Some(run.simulation().generation()));
    }
    let mut settled_at = settled_by;
    while run.simulation().generation() + 1 < settled_at {
        let middle = run.simulation().generation().midpoint(settled_at);
        let mut trial = run.try_clone()?;
        trial.step_to(middle, reporter, None)?;
        if has_settled(trial.simulation_mut(), PeriodSearch::Short, reporter)? {
            settled_at = middle;
        } else {
            run = trial;
        }
    }
    Ok(Some(settled_at))
}
