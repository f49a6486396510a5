//! `--checkpoint`: a snapshot that a run saves at intervals, so that another run can resume from it.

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
    /// Locks the checkpoint's file, or returns `None` if `--checkpoint` was not given. Call this before the pattern is
    /// read, so that no other run can save a later state in between.
    pub fn lock(&self) -> anyhow::Result<Option<Checkpoint>> {
        let Some(path) = &self.path else { return Ok(None) };
        let checkpoint = Checkpoint::lock(path, self.interval).with_context(|| path.display().to_string())?;
        Ok(Some(checkpoint))
    }
}

/// A snapshot file that this run has locked, and replaces at intervals.
pub struct Checkpoint {
    /// The path as the user gave it, for use in messages.
    name: PathBuf,
    file: LockedFile,
    interval: Duration,
    /// The time at which the latest save ended, whether or not it succeeded. At first it is the time of locking.
    last_attempt: Instant,
    /// The generation that the file holds, or `None` if the file does not hold this run's world yet.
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

    /// Makes this the checkpoint of `world`. Returns an error if the file holds anything but the start of `world`,
    /// since saving would overwrite that.
    pub fn claim_for(&mut self, world: &WorldSpec) -> anyhow::Result<()> {
        self.provenance = world.provenance();
        if self.holds_start_of(world) {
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

    /// Returns whether `world` was read from this checkpoint's snapshot, with the same rule and on the same surface.
    fn holds_start_of(&self, world: &WorldSpec) -> bool {
        let Start::Pattern { pattern, source, .. } = &world.start else { return false };
        let Some(saved) = &pattern.header.rule else { return false };
        let Ok(source_path) = fs::canonicalize(source) else { return false };
        let Ok(checkpoint_path) = self.file.path().canonicalize() else { return false };
        pattern.is_snapshot()
            && source_path == checkpoint_path
            && saved.rule == world.rule
            && saved.topology == world.topology()
    }

    /// Saves a snapshot if the interval has passed. A failure only prints a notice, because ending the run would lose
    /// its work too.
    pub fn save_if_due(&mut self, simulation: &mut Simulation) {
        if self.last_attempt.elapsed() >= self.interval
            && let Err(error) = self.save(simulation)
        {
            notice(format!("{}; the run goes on, and will try again", with_advice(error.as_ref())));
        }
    }

    /// Saves a snapshot, unless the file already holds this generation. The file is replaced only once the new snapshot
    /// is complete on the disk.
    pub fn save(&mut self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let generation = simulation.generation();
        if self.saved_generation == Some(generation) {
            return Ok(());
        }
        let written = self.write_snapshot(simulation);
        // The interval is counted from the end of a save, so that slow saves still leave time to step.
        self.last_attempt = Instant::now();
        written
            .with_context(|| format!("{}: generation {} was not saved", self.name.display(), grouped(generation)))?;
        self.saved_generation = Some(generation);
        Ok(())
    }

    fn write_snapshot(&mut self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let mut file = self.file.replacement()?;
        Saver::whole(simulation, self.provenance.clone()).write(&mut file, Encoding::SNAPSHOT)?;
        file.finish()?;
        Ok(())
    }
}
