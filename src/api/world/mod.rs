//! A running world. Its methods are grouped by job: `running` steps, settles and counts it, `cells` reads and writes
//! its cells, `log` samples it as it runs, and `files` saves it.

mod cells;
mod files;
mod log;
mod running;

use super::{Cells, Device, Error, Rect, Statistics};
use crate::engine::Skipping;
use crate::world::run::Run;
use crate::world::store::Population;
use crate::world::{Provenance, WorldSpec};

/// A running world. Its methods fail if the GPU does, or if the endless plane outgrows the memory. There, a world on
/// [`Engine::Gpu`](super::Engine::Gpu) or [`Engine::Cpu`](super::Engine::Cpu) costs its whole bounding box, however far
/// apart the cells are. On HashLife and the automatic engine, it costs only what is in that box.
///
/// Each method that can take long has a second form, ending in `_with`, whose callback follows the
/// [`Progress`](super::Progress). If the callback returns [`Break`](std::ops::ControlFlow::Break), the method fails with
/// [`ErrorKind::Cancelled`](super::ErrorKind::Cancelled).
pub struct World {
    pub(crate) run: Run,
    /// What the world was at its start.
    pub(crate) spec: WorldSpec,
    /// What a saved file says about where the world came from.
    pub(crate) provenance: Provenance,
    device: Device,
    /// The latest count, and the generation that it is of. Several questions need it, and on a GPU each count is a
    /// round trip.
    last_count: Option<(u64, Population)>,
}

impl World {
    pub(crate) fn start(spec: WorldSpec, device: &Device) -> Result<Self, Error> {
        Ok(Self {
            run: Run::start(&spec, &device.backend)?,
            provenance: spec.provenance(),
            spec,
            device: device.clone(),
            last_count: None,
        })
    }

    /// Starts the empty world `blank`, and writes `cells` in its middle.
    pub(super) fn of_cells(blank: WorldSpec, cells: &Cells, device: &Device) -> Result<Self, Error> {
        let mut world = Self { provenance: Provenance::default(), ..Self::start(blank, device)? };
        let place = cells.size().centred();
        world.write(place.left, place.top, cells)?;
        Ok(world)
    }

    /// Makes an independent copy on the same device, at the same generation. It fails if there is no memory for that.
    pub fn try_clone(&mut self) -> Result<Self, Error> {
        Ok(Self {
            run: self.run.try_clone()?,
            spec: self.spec.clone(),
            provenance: self.provenance.clone(),
            device: self.device.clone(),
            last_count: self.last_count,
        })
    }

    /// Returns the present generation. It counts on from the generation that a pattern's file holds.
    pub fn generation(&self) -> u64 {
        self.run.simulation().generation()
    }

    /// Returns the rule in its usual spelling, such as `B3/S23`, or the name of its table.
    pub fn rule(&self) -> String {
        self.run.simulation().rule().to_string()
    }

    /// Returns the seed of the random soup that the world grew from. A snapshot remembers that seed too.
    pub fn seed(&self) -> Option<u64> {
        self.provenance.soup.map(|soup| soup.seed)
    }

    /// Returns the rectangle that holds all the cells of a bounded world, or `None` on the endless plane.
    pub fn grid(&self) -> Option<Rect> {
        self.run.simulation().topology().bounds().map(Rect::of)
    }

    /// Returns the device that steps the world now. That is the one that it was started on, unless a shader has failed
    /// and the CPU has taken over, or [`catagolue_census`](Self::catagolue_census) has moved it to HashLife.
    pub fn device(&self) -> Device {
        self.device.with_backend(self.run.simulation().backend().clone())
    }

    /// Returns how much stepping the world has had, and how fast that was.
    pub fn statistics(&self) -> Statistics {
        Statistics::of(self.run.work_done())
    }

    /// Chooses whether cells that have settled may be left unstepped, as they are by default. The result is the same
    /// either way, so turning this off is only of use for measuring.
    pub fn set_skipping(&mut self, skips: bool) {
        self.run.simulation_mut().set_skipping(if skips { Skipping::WhereItPays } else { Skipping::Never });
    }
}
