//! `--checkpoint`: a snapshot that a run keeps fresh, so that another run can go on from it.
//!
//! Each save is a new file that takes the old one's place, so a lock on the snapshot itself would be
//! lost with it. The lock is on an empty file beside it. That file is never removed, since a run that
//! had just opened it could then lock a file that the next run does not see.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};

use super::console::{UsageError, notice};
use crate::pattern::{Encoding, OutputFile};
use crate::saving::Saver;
use crate::simulation::Simulation;
use crate::usage::with_advice;
use crate::wording::grouped;
use crate::world::{Provenance, Start, WorldSpec};

#[derive(clap::Args)]
pub struct CheckpointFlags {
    /// Save a snapshot at intervals, at the end, and on Ctrl+C, SIGTERM or SIGHUP. To resume, give it as
    /// the pattern too
    #[arg(long = "checkpoint", id = "checkpoint", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The time from one checkpoint to the next
    #[arg(long = "checkpoint-seconds", value_name = "S", default_value = "600", requires = "checkpoint")]
    #[arg(allow_negative_numbers = true, value_parser = seconds)]
    interval: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("it must be a number of seconds above 0, such as 600 or 0.5")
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
    /// With its links followed, so that every name of a file leads to one lock.
    path: PathBuf,
    interval: Duration,
    last_attempt: Instant,
    /// The generation in the file, if that holds this run's world.
    saved_generation: Option<u64>,
    provenance: Provenance,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl Checkpoint {
    fn lock(name: &Path, interval: Duration) -> anyhow::Result<Self> {
        if name.extension().is_some() && Encoding::of_path(name).is_ok_and(|named| named != Encoding::SNAPSHOT) {
            bail!(UsageError("a checkpoint is a snapshot, and this name says otherwise; end it in .ash".into()));
        }
        let not_a_file = || UsageError("a checkpoint cannot go to a pipe or a device; name a file".into());
        // Opening a pipe would wait for its reader.
        if fs::metadata(name).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            bail!(not_a_file());
        }
        let path = OutputFile::create(name)?.replaced_path().ok_or_else(not_a_file)?.to_owned();
        let lock_path = path.with_added_extension("lock");
        let cannot_lock = || format!("{} cannot be locked; choose another folder", lock_path.display());
        let lock =
            File::options().write(true).create(true).truncate(false).open(&lock_path).with_context(cannot_lock)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!("another run is using this checkpoint; stop it, or choose another"),
            Err(TryLockError::Error(error)) => return Err(anyhow!(error).context(cannot_lock())),
        }
        Ok(Self {
            name: name.into(),
            path,
            interval,
            last_attempt: Instant::now(),
            saved_generation: None,
            provenance: Provenance::default(),
            _lock: lock,
        })
    }

    /// Refuses to go on if the file holds anything but the start of `world`.
    pub fn claim_for(&mut self, world: &WorldSpec) -> anyhow::Result<()> {
        self.provenance = world.provenance();
        if self.holds(world) {
            self.saved_generation = Some(world.first_generation());
        } else if fs::metadata(&self.path).is_ok_and(|found| found.len() > 0) {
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
        let is_same_file = matches!((fs::canonicalize(source), self.path.canonicalize()), (Ok(a), Ok(b)) if a == b);
        let is_unchanged = pattern
            .header
            .rule
            .as_ref()
            .is_some_and(|line| line.rule == world.rule && line.topology == world.topology());
        pattern.is_snapshot() && is_same_file && is_unchanged
    }

    /// Saves if it is time to. A failure does not end the run, whose work would then be lost too.
    pub fn save_if_due(&mut self, simulation: &mut dyn Simulation) {
        if self.last_attempt.elapsed() >= self.interval
            && let Err(error) = self.save(simulation)
        {
            notice(format!("{}; the run goes on, and will try again", with_advice(error.as_ref())));
        }
    }

    /// Replaces the file once the new snapshot is whole on the disk.
    pub fn save(&mut self, simulation: &mut dyn Simulation) -> anyhow::Result<()> {
        let generation = simulation.generation();
        if self.saved_generation == Some(generation) {
            return Ok(());
        }
        let mut write = || {
            let mut file = OutputFile::with_temp_path(&self.path, self.path.with_added_extension("part"))?;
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
