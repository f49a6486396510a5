//! `--checkpoint`: a snapshot that a run keeps fresh, so that another run can go on from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use super::console::{UsageError, notice};
use super::flags;

use crate::app::usage::with_advice;
use crate::pattern::Encoding;
use crate::support::output::LockedFile;
use crate::support::wording::grouped;
use crate::world::saving::Saver;
use crate::world::simulation::Simulation;
use crate::world::{Provenance, Start, WorldSpec};

#[derive(clap::Args)]
pub struct CheckpointFlags {
    /// Save a snapshot at intervals, at the end, and on Ctrl+C, SIGTERM or SIGHUP. To resume, give it as
    /// the pattern too
    #[arg(long = "checkpoint", id = "checkpoint", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The time from one checkpoint to the next
    #[arg(long = "checkpoint-seconds", value_name = "S", default_value = "600", requires = "checkpoint")]
    #[arg(allow_negative_numbers = true, value_parser = flags::seconds)]
    interval: Duration,
}

impl CheckpointFlags {
    /// Call this before the pattern is read, so that no other run can save a later state in between.
    pub fn lock(&self) -> anyhow::Result<Option<Checkpoint>> {
        let lock = |path| Checkpoint::lock(path, self.interval).with_context(|| path.display().to_string());
        self.path.as_deref().map(lock).transpose()
    }
}

pub struct Checkpoint {
    /// As the user gave it.
    name: PathBuf,
    file: LockedFile,
    interval: Duration,
    last_attempt: Instant,
    /// The generation in the file, if that holds this run's world.
    saved_generation: Option<u64>,
    provenance: Provenance,
}

impl Checkpoint {
    fn lock(name: &Path, interval: Duration) -> anyhow::Result<Self> {
        if name.extension().is_some() && Encoding::of_path(name).is_ok_and(|named| named != Encoding::SNAPSHOT) {
            bail!(UsageError("a checkpoint is a snapshot, and this name says otherwise; end it in .ash".into()));
        }
        let file = LockedFile::lock(name, "checkpoint")?;
        Ok(Self {
            name: name.into(),
            file,
            interval,
            last_attempt: Instant::now(),
            saved_generation: None,
            provenance: Provenance::default(),
        })
    }

    /// Refuses to go on if the file holds anything but the start of `world`.
    pub fn claim_for(&mut self, world: &WorldSpec) -> anyhow::Result<()> {
        self.provenance = world.provenance();
        if self.holds(world) {
            self.saved_generation = Some(world.first_generation());
        } else if fs::metadata(self.file.path()).is_ok_and(|found| found.len() > 0) {
            let name = self.name.display();
            bail!(
                "{name} already exists, and this run would overwrite it with another world; to resume, use \
                 `ashfield run {name} --checkpoint {name}` and no other world flags, or else remove it"
            );
        }
        Ok(())
    }

    fn holds(&self, world: &WorldSpec) -> bool {
        let Start::Pattern { pattern, source, .. } = &world.start else { return false };
        let is_same_file =
            matches!((fs::canonicalize(source), self.file.path().canonicalize()), (Ok(a), Ok(b)) if a == b);
        let is_unchanged = pattern
            .header
            .rule
            .as_ref()
            .is_some_and(|line| line.rule == world.rule && line.topology == world.topology());
        pattern.is_snapshot() && is_same_file && is_unchanged
    }

    /// Saves if it is time to. A failure does not end the run, whose work would then be lost too.
    pub fn save_if_due(&mut self, simulation: &mut Simulation) {
        if self.last_attempt.elapsed() >= self.interval
            && let Err(error) = self.save(simulation)
        {
            notice(format!("{}; the run goes on, and will try again", with_advice(error.as_ref())));
        }
    }

    /// Replaces the file once the new snapshot is whole on the disk.
    pub fn save(&mut self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let generation = simulation.generation();
        if self.saved_generation == Some(generation) {
            return Ok(());
        }
        let mut write = || {
            let mut file = self.file.replacement()?;
            Saver::whole(simulation, self.provenance.clone()).write(&mut file, Encoding::SNAPSHOT)?;
            anyhow::Ok(file.finish()?)
        };
        let written = write();
        // Counted from the end of a save, so that slow saves still leave time to step.
        self.last_attempt = Instant::now();
        written
            .with_context(|| format!("{}: generation {} was not saved", self.name.display(), grouped(generation)))?;
        self.saved_generation = Some(generation);
        Ok(())
    }
}
