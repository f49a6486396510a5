//! `SoupRunner`: takes one soup after another from its seed to its objects.

use fearless_simd::{Level, Simd, dispatch};

use super::escapes::Escapes;
use super::field::Field;
use super::known_ships::Ship;
use super::plane::{Plane, SPAN};
use super::replay::{Ash, Replay};
use crate::census::cluster::{self, ClusterFinder};
use crate::census::{CellSet, IsotropicRule};
use crate::life::{BitGrid, CatagolueSoup, Point, Rect};
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::kinds::KindId;
use crate::soups::search::plan::SoupSeries;
use crate::world::growth::MIN_COLLAPSE;

/// The generations from one survey for ships and for slow oscillators to the next.
const SURVEY_INTERVAL: u64 = 4 * SPAN as u64;

/// The same for large ships, and for counting the cells.
const LONG_SURVEY_INTERVAL: u64 = 8 * SURVEY_INTERVAL;

/// The longest cycle that is noticed, in surveys.
const LONGEST_CYCLE: usize = 128;

/// A soup that passes any of these is given up. They are well short of where the exact path would stop it, or
/// would call it explosive.
const LAST_GENERATION: u64 = 120_000;
const MAX_ESCAPED: usize = 128;
const MAX_CELLS: u64 = 50_000;

/// One period of a field that has settled.
struct Cycle {
    start: u64,
    period: u64,
    /// It holds every phase, and both grids cover it.
    area: Rect,
    cells: BitGrid,
    ever_live: BitGrid,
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
    /// It is empty between soups.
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

    /// Adds the soup's objects to `objects`, each kind with a count, and returns a generation by which it had settled.
    /// If it returns `None`, it has given up, and what it added means nothing.
    pub fn run(&mut self, soup: u64, names: &mut ClusterNames, objects: &mut Vec<(KindId, u64)>) -> Option<u64> {
        let Cycle { start, cells, ever_live, .. } = self.settle(soup, names, None)?;
        let mut is_sure = true;
        let mut live = Vec::new();
        ClusterFinder::of_whole(ever_live, self.rule).for_each_cluster(cells.size().area(), None, |coords, _| {
            live.clear();
            live.extend(coords.iter().filter(|&&coord| cluster::is_set(&cells, coord)));
            is_sure =
                is_sure && names.of(&live).map(|kinds| objects.extend(kinds.iter().map(|&kind| (kind, 1)))).is_some();
        });
        objects.extend(self.escapes.escaped().iter().flat_map(|escaped| &escaped.ship.kinds).map(|&kind| (kind, 1)));
        // The exact path might take ships that vary so much for a replicator.
        let swing: u64 = self.escapes.escaped().iter().map(|escaped| escaped.ship.swing).sum();
        (is_sure && swing < MIN_COLLAPSE).then_some(start)
    }

    /// The census's `settled_at`, which takes longer than `run`. Returns `None` if it gives up.
    pub fn settled_at(&mut self, soup: u64, names: &mut ClusterNames) -> Option<u64> {
        let mut replay = Replay::new(SURVEY_INTERVAL);
        let Cycle { start, period, area, cells, .. } = self.settle(soup, names, Some(&mut replay))?;
        let ash = Ash { generation: start, period, cells: CellSet::of_grid(&cells, area.corner()) };
        replay.settled_at(self.rule, &ash, self.escapes.escaped())
    }

    /// The ships that have left its soups so far.
    pub fn known_ships(&self) -> impl Iterator<Item = &Ship> {
        self.escapes.known_ships()
    }

    fn settle(&mut self, soup: u64, names: &mut ClusterNames, replay: Option<&mut Replay>) -> Option<Cycle> {
        self.series.write_seed(soup, &mut self.seed);
        let cells = CatagolueSoup::set_bits(&self.seed).flat_map(|bit| &self.layout[bit]).copied();
        self.field.restart(self.layout_bounds, cells);
        self.escapes.start_soup(self.layout_bounds);
        self.hashes.clear();
        dispatch!(self.simd, simd => {
            let guess = self.step_until_repeat(simd, names, replay)?;
            let cycle = self.record_cycle(simd, guess);
            self.ever_live.clear(self.field.reach().grown(SPAN as i64));
            cycle
        })
    }

    /// Returns the number of generations after which the field seems to repeat. Only `SPAN` is sure.
    #[inline(always)]
    fn step_until_repeat<S: Simd>(
        &mut self,
        simd: S,
        names: &mut ClusterNames,
        mut replay: Option<&mut Replay>,
    ) -> Option<u64> {
        if let Some(replay) = &mut replay {
            replay.add(&self.field, &[]);
        }
        loop {
            self.prepare_step()?;
            let hash = self.field.step(simd);
            let now = self.field.generation();
            let Some(hash) = hash else { return Some(SPAN as u64) };
            if !now.is_multiple_of(SURVEY_INTERVAL) {
                continue;
            }
            if let Some(back) = self.hashes.iter().rev().take(LONGEST_CYCLE).position(|&earlier| earlier == hash) {
                return Some((back as u64 + 1) * SURVEY_INTERVAL);
            }
            self.hashes.push(hash);
            if let Some(replay) = &mut replay {
                replay.add(&self.field, self.escapes.escaped());
            }
            let is_long_survey = now.is_multiple_of(LONG_SURVEY_INTERVAL);
            if is_long_survey && (now > LAST_GENERATION || self.is_crowded()) {
                return None;
            }
            self.escapes.survey(&mut self.field, is_long_survey, &mut names.kinds);
        }
    }

    #[inline(always)]
    fn prepare_step(&mut self) -> Option<()> {
        (self.escapes.secure(&mut self.field) && Field::ROOM.contains(self.field.reach())).then_some(())
    }

    fn is_crowded(&self) -> bool {
        let reach = self.field.reach();
        self.escapes.escaped().len() > MAX_ESCAPED
            || reach.cells() > 4.0 * MAX_CELLS as f64 && self.field.cells().population(reach) > MAX_CELLS
    }

    /// The hashes that gave `guess` can repeat sooner than the cells, so the period may be longer.
    #[inline(always)]
    fn record_cycle<S: Simd>(&mut self, simd: S, guess: u64) -> Option<Cycle> {
        let start = self.field.generation();
        let reach = self.field.reach();
        let state = |field: &Field| (field.cells().population(field.reach()), field.cells().to_grid(reach));
        let to_repeat = (guess > SPAN as u64).then(|| state(&self.field));
        self.field.wake(reach);
        for period in (guess..=LONGEST_CYCLE as u64 * SURVEY_INTERVAL).step_by(SURVEY_INTERVAL as usize) {
            while self.field.generation() < start + period {
                self.prepare_step()?;
                self.field.step_recording(simd, &mut self.ever_live);
            }
            if to_repeat.as_ref().is_none_or(|to_repeat| *to_repeat == state(&self.field)) {
                let area = self.field.reach().grown(SPAN as i64);
                let cells = self.field.cells().to_grid(area);
                let ever_live = self.ever_live.to_grid(area);
                return Some(Cycle { start, period, area, cells, ever_live });
            }
        }
        None
    }
}
