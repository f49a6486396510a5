//! `SoupRunner`: takes one soup after another from its seed to its objects.

use fearless_simd::{Level, Simd, dispatch};

use super::escapes::{Escaped, Escapes, Isolation};
use super::field::Field;
use super::plane::{Plane, SPAN};
use crate::census::IsotropicRule;
use crate::census::cluster::{self, ClusterFinder};
use crate::life::{BitGrid, CatagolueSoup, Point, Rect};
use crate::search::clusters::ClusterNames;
use crate::search::kinds::KindId;
use crate::search::plan::SoupSeries;

/// The generations from one survey for ships and for slow oscillators to the next.
const SURVEY_INTERVAL: u64 = 4 * SPAN as u64;

/// The same for large ships, and for counting the cells.
const LONG_SURVEY_INTERVAL: u64 = 8 * SURVEY_INTERVAL;

/// The longest cycle that is noticed, in surveys.
const LONGEST_CYCLE: usize = 128;

/// A soup that passes any of these is given up. They are well short of where the exact path would stop it, or
/// would call it explosive.
const LAST_GENERATION: u64 = 120_000;
const MOST_ESCAPED: usize = 128;
const MOST_CELLS: u64 = 50_000;

/// A soup's cells at some generation, but for the ships that have left for good.
pub struct Stage {
    pub generation: u64,
    pub cells: Vec<Point>,
}

/// What the field held at a survey.
struct Snapshot {
    generation: u64,
    cells: BitGrid,
    corner: Point,
    escaped: Vec<Escaped>,
}

pub struct SoupRunner {
    series: SoupSeries,
    rule: IsotropicRule,
    simd: Level,
    /// For each bit of the hash, its cells in the field. Then the box round them all.
    layout: Vec<Vec<Point>>,
    layout_bounds: Rect,
    seed: String,
    field: Field,
    escapes: Escapes,
    /// The hash of the changes at each survey.
    hashes: Vec<u64>,
    ever_live: Plane,
}

impl SoupRunner {
    pub fn new(series: &SoupSeries, simd: Level) -> Self {
        let mut layout = series.symmetry.layout(&series.root);
        layout.iter_mut().flatten().for_each(|cell| *cell = *cell + Field::ORIGIN);
        let layout_bounds = layout.iter().flatten().map(|&cell| Rect::of_cell(cell)).reduce(Rect::union);
        Self {
            series: series.clone(),
            rule: series.isotropic_rule(),
            simd,
            layout,
            layout_bounds: layout_bounds.expect("a soup has cells"),
            seed: String::new(),
            field: Field::new(series.rule()),
            escapes: Escapes::new(series.isotropic_rule()),
            hashes: Vec::new(),
            ever_live: Plane::new(),
        }
    }

    /// Adds the soup's objects to `objects`, each kind with a count, and returns a generation by which it had settled. If it returns `None`,
    /// it has given up, and what it added means nothing.
    pub fn run(&mut self, soup: u64, names: &mut ClusterNames, objects: &mut Vec<(KindId, u64)>) -> Option<u64> {
        let (settled_by, cycle) = self.settle(soup, names, None)?;
        let area = self.field.reach().grown(SPAN as i64);
        let cells = self.field.cells().to_grid(area);
        let ever_live = dispatch!(self.simd, simd => self.record_cycle(simd, cycle, area))?;
        // Only a hash has said that a longer cycle is one.
        if cycle > SPAN as u64 && (!area.contains(self.field.reach()) || self.field.cells().to_grid(area) != cells) {
            return None;
        }
        let (mut is_sure, mut live) = (true, Vec::new());
        ClusterFinder::of_whole(ever_live, self.rule).for_each_cluster(cells.size().area(), None, |coords, _| {
            live.clear();
            live.extend(coords.iter().filter(|&&coord| cluster::is_set(&cells, coord)));
            is_sure =
                is_sure && names.of(&live).map(|kinds| objects.extend(kinds.iter().map(|&kind| (kind, 1)))).is_some();
        });
        objects.extend(self.escapes.escaped().iter().flat_map(|escaped| &escaped.ship.kinds).map(|&kind| (kind, 1)));
        is_sure.then_some(settled_by)
    }

    /// The soup at intervals on its way to settling, latest first. There are none if this path gives up on it.
    pub fn stages(&mut self, soup: u64, names: &mut ClusterNames) -> impl Iterator<Item = Stage> {
        let mut snapshots = Vec::new();
        if self.settle(soup, names, Some(&mut snapshots)).is_none() {
            snapshots.clear();
        }
        let for_good = self.escapes.escaped();
        snapshots.into_iter().rev().map(move |Snapshot { generation, cells, corner, escaped }| {
            let mut cells: Vec<Point> =
                cells.cells().map(|(x, y, _)| corner + Point { x: x.into(), y: y.into() }).collect();
            for ship in escaped {
                if !for_good.iter().any(|other| (other.since, other.corner) == (ship.since, ship.corner)) {
                    cells.extend(ship.cells_at(generation).cells());
                }
            }
            Stage { generation, cells }
        })
    }

    /// Returns the generation from which the field seems to repeat, and after how many generations it does.
    fn settle(
        &mut self,
        soup: u64,
        names: &mut ClusterNames,
        snapshots: Option<&mut Vec<Snapshot>>,
    ) -> Option<(u64, u64)> {
        self.series.write_seed(soup, &mut self.seed);
        let cells = CatagolueSoup::set_bits(&self.seed).flat_map(|bit| &self.layout[bit]).copied();
        self.field.restart(self.layout_bounds, cells);
        self.escapes.start_soup(self.layout_bounds);
        self.hashes.clear();
        dispatch!(self.simd, simd => self.step_until_cycle(simd, names, snapshots))
    }

    #[inline(always)]
    fn step_until_cycle<S: Simd>(
        &mut self,
        simd: S,
        names: &mut ClusterNames,
        mut snapshots: Option<&mut Vec<Snapshot>>,
    ) -> Option<(u64, u64)> {
        loop {
            self.prepare_step()?;
            let (hash, now) = (self.field.step(simd), self.field.generation());
            let Some(hash) = hash else { return Some((now - SPAN as u64, SPAN as u64)) };
            if !now.is_multiple_of(SURVEY_INTERVAL) {
                continue;
            }
            if let Some(back) = self.hashes.iter().rev().take(LONGEST_CYCLE).position(|&earlier| earlier == hash) {
                let cycle = (back as u64 + 1) * SURVEY_INTERVAL;
                return Some((now - cycle, cycle));
            }
            self.hashes.push(hash);
            let is_long_survey = now.is_multiple_of(LONG_SURVEY_INTERVAL);
            if is_long_survey {
                if now > LAST_GENERATION || self.is_crowded() {
                    return None;
                }
                snapshots.iter_mut().for_each(|snapshots| snapshots.push(self.snapshot()));
            }
            let isolation = if is_long_survey { Isolation::LARGE } else { Isolation::SMALL };
            self.escapes.survey(&mut self.field, isolation, &mut names.kinds);
        }
    }

    #[inline(always)]
    fn prepare_step(&mut self) -> Option<()> {
        (self.escapes.secure(&mut self.field) && Field::ROOM.contains(self.field.reach())).then_some(())
    }

    fn is_crowded(&self) -> bool {
        let reach = self.field.reach();
        self.escapes.escaped().len() > MOST_ESCAPED
            || reach.cells() > 4.0 * MOST_CELLS as f64 && self.field.cells().population(reach) > MOST_CELLS
    }

    fn snapshot(&self) -> Snapshot {
        let (reach, escaped) = (self.field.reach(), self.escapes.escaped().to_vec());
        let cells = self.field.cells().to_grid(reach);
        Snapshot { generation: self.field.generation(), cells, corner: reach.corner(), escaped }
    }

    /// Steps through a cycle, and returns the cells of `area` that were live at any time in it.
    #[inline(always)]
    fn record_cycle<S: Simd>(&mut self, simd: S, cycle: u64, area: Rect) -> Option<BitGrid> {
        self.ever_live.clear(area);
        self.field.wake(self.field.reach());
        for _ in 0..cycle / SPAN as u64 {
            self.prepare_step()?;
            self.field.step_recording(simd, &mut self.ever_live);
        }
        Some(self.ever_live.to_grid(area))
    }
}
