//! Work on a rectangle of the world, which may cross a torus's seams. It costs the rectangle's area.

use std::io::Write;

use super::{Clip, Population, Universe, UniverseError};
use crate::gpu::Pending;
use crate::life::{BitGrid, Edges, Orientation, Point, Rect, Size, Soup};
use crate::pattern::{Encoding, Header, Notes};

/// What is pasted or turned is held in memory whole, a few times over.
pub const MOST_CELLS_HELD: u64 = 1 << 32;

pub(super) fn check_holdable(rect: Rect) -> Result<Size, UniverseError> {
    let too_large = UniverseError::TooLargeToHold { width: rect.width(), height: rect.height() };
    rect.size().ok().filter(|size| size.cells() <= MOST_CELLS_HELD).ok_or(too_large)
}

impl Universe {
    /// The copy of the grid that a rectangle belongs to. On a torus, it starts where the rectangle does.
    fn grid_round(&self, rect: Rect) -> Rect {
        if self.edges == Edges::Wrap { self.size().area().at(rect.corner()) } else { self.extent() }
    }

    /// The part of a rectangle that can hold cells now, in bands. No cell comes twice.
    fn bands_of(&self, rect: Rect) -> impl Iterator<Item = Rect> + use<> {
        let planes = self.rule().planes();
        rect.intersection(self.grid_round(rect)).into_iter().flat_map(move |part| BitGrid::bands(part, planes))
    }

    /// The box is given in the rectangle's own coordinates, even across a seam.
    pub fn population_in(&mut self, rect: Rect) -> Result<Population, UniverseError> {
        Ok(self.request_population_in(rect)?.wait()?)
    }

    pub fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, UniverseError> {
        if rect == self.extent() || self.edges != Edges::Wrap && rect.contains(self.extent()) {
            return self.request_population();
        }
        let Some(rect) = rect.intersection(self.grid_round(rect)) else {
            return Ok(Pending::ready(Population::default()));
        };
        let mut parts = vec![Pending::ready(Population::of_shape(&self.escaped.cells_in(self.generation(), rect)))];
        for (area, corner) in self.parts(rect) {
            let origin = rect.corner() + corner - area.corner();
            parts.push(self.engine.request_survey(area)?.map(move |survey| Population::of_survey(survey, origin)));
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().fold(Population::default(), Population::merged)))
    }

    /// Writes a rectangle as a pattern of the open plane. See `save`.
    pub fn save_part(
        &mut self,
        rect: Rect,
        out: &mut dyn Write,
        encoding: Encoding,
    ) -> Result<Vec<String>, UniverseError> {
        let rule = Some(self.rule().clone().into());
        let header = Header { rule, generation: self.generation(), notes: Notes::default(), soup: None };
        let bounds = self.population_in(rect)?.bounds;
        self.write_pattern(out, encoding, &header, bounds)
    }

    /// Overwrites a rectangle with a soup that starts at its corner.
    pub(super) fn fill(&mut self, rect: Rect, soup: Soup) -> Result<(), UniverseError> {
        if soup != Soup::EMPTY {
            self.make_place_for(rect)?;
        }
        self.bands_of(rect).try_for_each(|band| {
            let size = band.size().expect("a band is small");
            let mut cells = BitGrid::new(size, self.rule().planes());
            size.area().rows().for_each(|y| soup.fill_row(size, (band.top - rect.top) as u32 + y, cells.row_mut(y, 0)));
            self.write(band.corner(), &cells)
        })
    }

    pub(super) fn clear_outside(&mut self, rect: Rect) -> Result<(), UniverseError> {
        let grid = self.grid_round(rect);
        let sides = [
            Rect { bottom: rect.top, ..grid },
            Rect { top: rect.bottom, ..grid },
            Rect { left: grid.left, right: rect.left, ..rect },
            Rect { left: rect.right, right: grid.right, ..rect },
        ];
        sides.into_iter().filter_map(|side| side.intersection(grid)).try_for_each(|side| self.fill(side, Soup::EMPTY))
    }

    /// Cells that the turned rectangle comes to cover stay alive.
    pub(super) fn turn(&mut self, rect: Rect, orientation: Orientation) -> Result<(), UniverseError> {
        check_holdable(rect)?;
        let turned = orientation.of_rect(rect);
        self.make_place_for(turned)?;
        let cells = orientation.of_cells(&self.read(rect)?);
        self.fill(rect, Soup::EMPTY)?;
        self.overlay(turned.corner(), &cells)
    }

    /// A clip of another number of states gives only its live cells.
    pub(super) fn stamp(&mut self, corner: Point, clip: &Clip, orientation: Orientation) -> Result<(), UniverseError> {
        self.make_place_for(orientation.of_size(clip.cells.size()).area().at(corner))?;
        let mut cells = orientation.of_cells(&clip.cells);
        if clip.rule.states() != self.rule().states() {
            cells = cells.live_only(self.rule().planes());
        }
        self.overlay(corner, &cells)
    }

    /// Refuses a rectangle that a border would cut, or that would lap itself on a torus.
    fn make_place_for(&mut self, rect: Rect) -> Result<(), UniverseError> {
        self.grow_to_hold(rect)?;
        let does_not_fit = UniverseError::DoesNotFit { width: rect.width(), height: rect.height(), size: self.size() };
        self.grid_round(rect).contains(rect).then_some(()).ok_or(does_not_fit)
    }

    /// Writes those of `cells` that are not in state 0.
    fn overlay(&mut self, corner: Point, cells: &BitGrid) -> Result<(), UniverseError> {
        self.bands_of(cells.size().area().at(corner)).try_for_each(|band| {
            let mut merged = self.read(band)?;
            for (y, from) in merged.size().area().rows().zip((band.top - corner.y) as u32..) {
                for plane in 0..cells.planes() {
                    for ((word, &laid), x) in
                        merged.row_mut(y, plane).iter_mut().zip(cells.row(from, plane)).zip((0..).step_by(64))
                    {
                        *word = *word & !cells.occupied(x, from) | laid;
                    }
                }
            }
            self.write(band.corner(), &merged)
        })
    }
}
