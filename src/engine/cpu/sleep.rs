//! Which of the CPU engine's small tiles are awake. `engine::skipping` says when one may sleep.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Cpu;
use super::batch::{TileShape, runs};
use super::plan::Plan;
use crate::engine::skipping::SPAN;
use crate::life::{Area, Size};

/// Lower tiles sleep sooner, but more of their work is halo.
const TILE_ROWS: u32 = 48;

pub struct Alarms {
    /// A pass over every tile.
    everything: Plan,
    /// The tiles to step in the next pass.
    ringing: Vec<AtomicBool>,
}

impl Alarms {
    pub fn new(cpu: &Cpu, size: Size) -> Self {
        let shape =
            TileShape { stride: (cpu.vector_bits() / 8).max(32), height: TILE_ROWS.min(cpu.tallest_tile), depth: SPAN };
        let everything = Plan { area: size.area(), most_depth: SPAN, shape, chosen: None };
        Self { ringing: (0..everything.tiles()).map(|_| AtomicBool::new(false)).collect(), everything }
    }

    pub fn tiles(&self) -> usize {
        self.ringing.len()
    }

    /// The pass over the tiles that were woken, or over all. It silences the alarms.
    pub fn take_plan(&mut self, wakes_all: bool) -> Plan {
        let is_awake =
            |(index, alarm): (usize, &mut AtomicBool)| (std::mem::take(alarm.get_mut()) || wakes_all).then_some(index);
        Plan {
            chosen: Some(self.ringing.iter_mut().enumerate().filter_map(is_awake).collect()),
            ..self.everything.clone()
        }
    }

    /// Wakes the tiles that `changed` can reach in a pass. Going round a dead border does no harm.
    pub fn wake_near(&self, changed: Area) {
        let Plan { area, shape, .. } = self.everything;
        for rows in runs(changed.y, changed.height, SPAN, area.height, true) {
            for columns in runs(changed.x, changed.width, SPAN, area.width, true) {
                for row in rows.from / shape.height..(rows.from + rows.length).div_ceil(shape.height) {
                    for column in columns.from / shape.width()..(columns.from + columns.length).div_ceil(shape.width())
                    {
                        self.ringing[row as usize * self.everything.across() + column as usize]
                            .store(true, Ordering::Relaxed);
                    }
                }
            }
        }
    }
}
