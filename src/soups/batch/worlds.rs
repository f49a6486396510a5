//! Runs the boards of a batch as worlds of their own, on the usual engines.

use super::crew::{Workload, share_out};
use super::{BatchError, BatchPlan, Frames};
use crate::engine::{Backend, Engine, MemoryLimits};
use crate::life::{BitGrid, Size};
use crate::support::threads::Threads;
use crate::world::progress::Reporter;
use crate::world::run::{Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::{ReadAhead, Simulation};
use crate::world::{SimulationError, WorldSpec};

/// Boards run side by side, with a thread each, only if all their engines together take no more memory than this.
const MAX_BYTES_SIDE_BY_SIDE: u64 = 32 << 20;

impl BatchPlan {
    pub(super) fn single_threaded_backend(&self) -> Backend {
        Backend::cpu(Threads::SINGLE).with_memory(MemoryLimits::of_free(self.backend.memory().grid_bytes))
    }

    /// Returns how so many boards are shared out, and the backend for each. They run side by side if there are enough of
    /// them, and otherwise each has the whole of the hardware in turn.
    pub(super) fn plan_worlds(&self, boards: usize) -> (Workload, Backend) {
        let hardware = self.backend.hardware();
        let threads = hardware.threads().count();
        let are_small = hardware.host_bytes(&self.grid).saturating_mul(threads as u64) <= MAX_BYTES_SIDE_BY_SIDE;
        if self.backend.engine() == Engine::Cpu && boards >= threads && are_small {
            (Workload { boards, max_threads: threads }, self.single_threaded_backend())
        } else {
            (Workload { boards, max_threads: 1 }, self.backend.clone())
        }
    }

    pub(super) fn step_worlds(
        &self,
        boards: &[u8],
        frames: Frames,
        output: &mut [u8],
        reporter: &mut Reporter<'_>,
    ) -> Result<(), BatchError> {
        let board_bytes = self.board_bytes();
        let (workload, backend) = self.plan_worlds(boards.len() / board_bytes);
        let jobs = boards.chunks(board_bytes).zip(output.chunks_mut(board_bytes * frames.count));
        share_out(jobs, workload, self.backend.hardware().threads(), reporter, |worker| {
            while let Some((board, output)) = worker.next_job() {
                let mut run = self.start(board, &backend)?;
                for (step, frame) in frames.steps().zip(output.chunks_mut(board_bytes)) {
                    run.step_to(run.simulation().generation() + step, &mut worker.reporter(), None)?;
                    read_board(run.simulation_mut(), frame)?;
                }
                worker.note_finished(1);
                worker.check()?;
            }
            Ok(())
        })
    }

    pub(super) fn settle_world(
        &self,
        board: &[u8],
        cap: u64,
        backend: &Backend,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<u64>, BatchError> {
        Ok(match self.start(board, backend)?.settle(cap, OnGrowth::RunToCap, reporter, None)? {
            Settlement::Settled { generation } => Some(generation),
            Settlement::Unknown | Settlement::NotYet { .. } | Settlement::Growing => None,
        })
    }

    fn start(&self, board: &[u8], backend: &Backend) -> Result<Run, BatchError> {
        let grid = self.grid.size.centred();
        let rule = &self.grid.rule;
        let mut simulation = Simulation::new(&WorldSpec::blank(grid, self.grid.edges, rule), backend)?;
        for band in BitGrid::bands(grid, rule.planes()) {
            let size = Size::of(band.width() as u32, band.height() as u32);
            let states = &board[(band.top - grid.top) as usize * size.width() as usize..][..size.cells() as usize];
            let cells = BitGrid::of_states(size, rule, states).ok_or(BatchError::BadState)?;
            simulation.write(band.corner(), &cells)?;
        }
        Ok(Run::of_simulation(simulation))
    }
}

fn read_board(simulation: &mut Simulation, board: &mut [u8]) -> Result<(), SimulationError> {
    let grid = simulation.extent();
    let width = grid.width() as usize;
    let planes = simulation.rule().planes();
    let mut reader = ReadAhead::new(BitGrid::bands(grid, planes));
    for band in BitGrid::bands(grid, planes) {
        reader.read(simulation, band)?.write_states(&mut board[(band.top - grid.top) as usize * width..], width);
    }
    Ok(())
}
