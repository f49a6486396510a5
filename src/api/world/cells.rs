//! Measures, reads and writes a world's cells.

use super::World;
use crate::api::{Cells, Error, ErrorKind, Rect};
use crate::life::BitGrid;
use crate::support::wording::grouped;
use crate::world::simulation::ReadAhead;
use crate::world::store::Population;

impl World {
    /// Counts the cells that are in any state but 0. It fails with [`ErrorKind::TooLarge`] if a `u64` cannot hold that.
    pub fn population(&mut self) -> Result<u64, Error> {
        let count = self.population_u128()?;
        let message = || format!("the population of {} does not fit a u64; use `population_u128`", grouped(count));
        count.try_into().map_err(|_| Error::new(ErrorKind::TooLarge, message()))
    }

    /// Like [`population`](Self::population), in a type that holds any count.
    pub fn population_u128(&mut self) -> Result<u128, Error> {
        Ok(self.count()?.count)
    }

    /// Returns the smallest rectangle round the cells that are in any state but 0, or `None` if there are none.
    pub fn bounding_box(&mut self) -> Result<Option<Rect>, Error> {
        Ok(self.count()?.bounds.map(Rect::of))
    }

    /// Returns 16 hex digits that are the same for the same cells, as `ashfield run` prints them.
    ///
    /// It fails with [`ErrorKind::TooLarge`] for a box with a side over 2³¹−1, and for more than a million cells that
    /// only HashLife holds.
    pub fn digest(&mut self) -> Result<String, Error> {
        let digest = self.digest_if_any()?;
        digest.ok_or_else(|| Error::new(ErrorKind::TooLarge, "the pattern is too large to have a digest"))
    }

    pub(crate) fn digest_if_any(&mut self) -> Result<Option<String>, Error> {
        let population = self.count()?;
        Ok(self.run.simulation_mut().frame_digest(population)?.map(|digest| digest.to_string()))
    }

    /// Returns a cell's state: 0 is dead and 1 is live. What a higher state means depends on the rule. y grows
    /// downwards, and a grid has (0, 0) in its middle.
    ///
    /// On a GPU each call is a round trip, so use [`read`](Self::read) for many cells.
    pub fn state(&mut self, x: i64, y: i64) -> Result<u8, Error> {
        Ok(self.read(Rect { left: x, top: y, width: 1, height: 1 })?.states()[0])
    }

    /// Reads the cells of any rectangle that is not empty. A torus repeats, and beyond a dead border all is dead.
    pub fn read(&mut self, rect: Rect) -> Result<Cells, Error> {
        let rect = rect.checked()?;
        let simulation = self.run.simulation_mut();
        let planes = simulation.rule().planes();
        let mut cells = Cells::dead(rect.size()?)?;
        // A small torus is read once, and repeated on the host.
        let part = simulation.topology().distinct_part(rect);
        let mut reader = ReadAhead::new(BitGrid::bands(part, planes));
        for band in BitGrid::bands(part, planes) {
            cells.unpack(&reader.read(simulation, band)?, (band.top - rect.top) as u32);
        }
        cells.repeat_corner(part.width() as usize, part.height() as usize);
        Ok(cells)
    }

    /// Overwrites a rectangle, dead cells too. The rectangle may cross a torus's seam. This fails, and changes nothing,
    /// if it crosses a dead border, is larger than a torus, or holds a state that the rule lacks.
    pub fn write(&mut self, left: i64, top: i64, cells: &Cells) -> Result<(), Error> {
        let rect = Rect { left, top, width: cells.width().into(), height: cells.height().into() }.checked()?;
        let packed = cells.pack(self.run.simulation().rule())?;
        self.last_count = None;
        Ok(self.run.write(rect.corner(), &packed)?)
    }

    fn count(&mut self) -> Result<Population, Error> {
        if let Some((generation, population)) = self.last_count
            && generation == self.generation()
        {
            return Ok(population);
        }
        let population = self.run.simulation_mut().population()?;
        self.last_count = Some((self.generation(), population));
        Ok(population)
    }
}
