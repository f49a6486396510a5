//! The textbook engine, which the other engines are checked against. It stores a byte for each cell, steps one cell at
//! a time, and shares no stepping code with the others.

use std::time::{Duration, Instant};

use super::{EngineError, Grid, GridEngine, Skipping, SummaryBlocks};
use crate::gpu::Pending;
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary, FULL_FRACTION, LodRegion};
use crate::life::tally::{Digest, DigestOffset, PopulationAndBounds};
use crate::life::{Area, BitGrid, Edges, Family, Point, Size, Soup};

const DEAD: u8 = 0;
const LIVE: u8 = 1;

#[derive(Clone)]
pub struct ReferenceEngine {
    grid: Grid,
    is_life: bool,
    generation: u64,
    cells: Vec<u8>,
    /// The next generation, as far as it has been worked out.
    next: Vec<u8>,
}

/// Returns whether a cell is live in the next generation, by Conway's four rules.
fn conway(is_live: bool, live_neighbours: u32) -> bool {
    let underpopulation = is_live && live_neighbours < 2;
    let survival = is_live && (live_neighbours == 2 || live_neighbours == 3);
    let overpopulation = is_live && live_neighbours > 3;
    let reproduction = !is_live && live_neighbours == 3;
    if underpopulation || overpopulation { false } else { survival || reproduction }
}

impl ReferenceEngine {
    pub fn new(grid: Grid) -> Result<Self, EngineError> {
        let out_of_memory = || EngineError::OutOfMemory(grid.size);
        let count = usize::try_from(grid.size.cells()).map_err(|_| out_of_memory())?;
        let cells = bytemuck::try_zeroed_vec(count).map_err(|()| out_of_memory())?;
        Ok(Self { is_life: grid.rule.is_life(), grid, generation: 0, cells, next: Vec::new() })
    }

    pub fn bytes_needed(size: Size) -> u64 {
        size.cells() * 2
    }

    #[inline]
    fn index(&self, x: u32, y: u32) -> usize {
        y as usize * self.grid.size.width() as usize + x as usize
    }

    /// Returns the state of the cell that is `across` columns right of `(x, y)` and `down` rows below it.
    fn neighbour(&self, x: u32, y: u32, across: i64, down: i64) -> u8 {
        let place = Point { x: i64::from(x) + across, y: i64::from(y) + down };
        match self.grid.edges.source(self.grid.size, place) {
            Some([x, y]) => self.cells[self.index(x, y)],
            None => DEAD,
        }
    }

    /// Returns the states of the 3x3 block round a cell, in reading order.
    #[inline(always)]
    fn block(&self, x: u32, y: u32) -> [u8; 9] {
        if x == 0 || y == 0 || x + 1 == self.grid.size.width() || y + 1 == self.grid.size.height() {
            return std::array::from_fn(|cell| self.neighbour(x, y, cell as i64 % 3 - 1, cell as i64 / 3 - 1));
        }
        let above = &self.cells[self.index(x - 1, y - 1)..][..3];
        let own = &self.cells[self.index(x - 1, y)..][..3];
        let below = &self.cells[self.index(x - 1, y + 1)..][..3];
        [above[0], above[1], above[2], own[0], own[1], own[2], below[0], below[1], below[2]]
    }

    fn next_state(&self, x: u32, y: u32) -> u8 {
        let state = self.cells[self.index(x, y)];
        let lives = match self.grid.rule.family() {
            Family::Table(table) => return table.tree.next_state(&self.block(x, y)),
            Family::Block(_) => {
                // `live` has a bit for each cell of the block, with the first cell in the highest bit.
                let live = self.block(x, y).iter().fold(0, |live, &state| 2 * live + usize::from(state == LIVE));
                if self.is_life {
                    conway(state == LIVE, live.count_ones() - u32::from(state))
                } else {
                    self.grid.rule.is_live_next(live, self.generation)
                }
            }
            Family::Larger(rule) => {
                // Nothing lives beyond a dead border, and a long range may reach far past one.
                let offsets = |range: u32, place: u32, side: u32| match self.grid.edges {
                    Edges::Dead => -i64::from(range.min(place))..=i64::from(range.min(side - 1 - place)),
                    _ => -i64::from(range)..=i64::from(range),
                };
                let mut count = 0;
                for down in offsets(rule.range, y, self.grid.size.height()) {
                    let row = offsets(rule.half_width(down.unsigned_abs() as u32), x, self.grid.size.width());
                    count += row.filter(|&across| self.neighbour(x, y, across, down) == LIVE).count();
                }
                rule.is_live_next(state == LIVE, count as u32)
            }
        };
        match state {
            DEAD | LIVE if lives => LIVE,
            DEAD => DEAD,
            // Any other cell ages by one state, and is dead after the last.
            _ => ((u16::from(state) + 1) % self.grid.rule.states()) as u8,
        }
    }

    /// Computes one more row of `next`. After the last row, `next` becomes the present generation.
    fn step_row(&mut self) {
        let width = self.grid.size.width();
        let y = (self.next.len() / width as usize) as u32;
        for x in 0..width {
            self.next.push(self.next_state(x, y));
        }
        if self.next.len() == self.cells.len() {
            std::mem::swap(&mut self.cells, &mut self.next);
            self.next.clear();
            self.generation = self.generation.wrapping_add(1);
        }
    }
}

/// Returns the `(x, y)` of each cell of `area`, in reading order.
fn places(area: Area) -> impl Iterator<Item = (u32, u32)> {
    area.rows().flat_map(move |y| (area.x..area.right()).map(move |x| (x, y)))
}

impl GridEngine for ReferenceEngine {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.next.clear();
        self.generation = generation;
    }

    fn set_skipping(&mut self, _: Skipping) {}

    fn skipped_updates(&self) -> f64 {
        0.0
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let started = Instant::now();
        self.next
            .try_reserve_exact(self.cells.len() - self.next.len())
            .map_err(|_| EngineError::OutOfMemory(self.grid.size))?;
        while self.generation < goal {
            self.step_row();
            if started.elapsed() >= budget {
                break;
            }
        }
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        let size = self.grid.size;
        let mut row = BitGrid::new(Size::of(size.width(), 1), self.grid.rule.planes());
        for area in size.area().bands(1) {
            soup.fill_row(size, area.y, row.row_mut(0, 0));
            self.write(area, &row)?;
        }
        Ok(())
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        let mut cells = BitGrid::new(area.size(), self.grid.rule.planes());
        for (x, y) in places(area) {
            cells.set_state(x - area.x, y - area.y, self.cells[self.index(x, y)]);
        }
        Ok(cells)
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.next.clear();
        for (x, y) in places(area) {
            let index = self.index(x, y);
            self.cells[index] = cells.state(x - area.x, y - area.y);
        }
        Ok(())
    }

    fn population_and_bounds(&mut self) -> Result<PopulationAndBounds, EngineError> {
        let mut total = PopulationAndBounds::default();
        for (x, y) in places(self.grid.size.area()) {
            if self.cells[self.index(x, y)] != DEAD {
                let bounds = Some(Area { x, y, width: 1, height: 1 });
                total = total.merged(PopulationAndBounds { population: 1, bounds });
            }
        }
        Ok(total)
    }

    fn request_digest(&mut self, area: Area, offset: DigestOffset) -> Result<Pending<Digest>, EngineError> {
        Ok(Pending::ready(Digest::of_rows(&self.read(area)?, area.size().area(), 0..area.height, offset)))
    }

    fn summarise(&mut self, region: LodRegion) -> Result<SummaryBlocks, EngineError> {
        let mut later = self.clone();
        later.next.clear();
        if region.with_activity {
            for _ in 0..u64::from(ACTIVITY_SPAN) * u64::from(self.grid.size.height()) {
                later.step_row();
            }
        }
        let size = self.grid.size;
        let side = 1 << region.level;
        let all = LodRegion::blocks_in(size, region.level);
        let blocks = places(region.blocks).map(|(column, row)| {
            let x = column % all.width() * side;
            let y = row % all.height() * side;
            let area = Area { x, y, width: side.min(size.width() - x), height: side.min(size.height() - y) };
            let fraction_where = |is_counted: &dyn Fn(usize) -> bool| {
                let count = places(area).filter(|&(x, y)| is_counted(self.index(x, y))).count() as u64;
                (count * u64::from(FULL_FRACTION)).div_ceil(u64::from(side * side)) as u16
            };
            let state = self.cells[self.index(x, y)].into();
            BlockSummary {
                occupied: if side == 1 { state } else { fraction_where(&|index| self.cells[index] != DEAD) },
                active: fraction_where(&|index| self.cells[index] != later.cells[index]),
            }
        });
        Ok(SummaryBlocks::Host(blocks.collect()))
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        self.next = Vec::new();
        let mut other = Self { generation: self.generation, ..Self::new(grid)? };
        let keeps_dying = other.grid.rule.states() == self.grid.rule.states();
        let kept = self.grid.size.area().at(shift).on_grid(other.grid.size.area().at(Point::default()));
        if let Some(kept) = kept {
            for (x, y) in places(kept) {
                let state = self.cells[self.index((i64::from(x) - shift.x) as u32, (i64::from(y) - shift.y) as u32)];
                let index = other.index(x, y);
                other.cells[index] = if keeps_dying || state == LIVE { state } else { DEAD };
            }
        }
        *self = other;
        Ok(())
    }
}
