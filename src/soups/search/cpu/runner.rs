//! `SoupRunner`: takes one soup after another from its seed to its objects.

use fearless_simd::{Level, Simd, dispatch};

use super::escapes::{Escapes, ShipSurvey};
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

/// The number of generations between *surveys*, which look for escaping ships and for slow oscillators.
const SURVEY_INTERVAL: u64 = 4 * SPAN as u64;

/// The number of generations between thorough surveys, which also look for large ships and check the limits below.
const THOROUGH_SURVEY_INTERVAL: u64 = 8 * SURVEY_INTERVAL;

/// The maximum period that is detected, as a number of surveys.
const MAX_CYCLE_SURVEYS: usize = 128;

/// A soup that passes any of these is given up. They are well short of where the exact path would stop it, or
/// would call it explosive.
const MAX_GENERATION: u64 = 120_000;
const MAX_ESCAPED: usize = 128;
const MAX_CELLS: u64 = 50_000;

/// The population is counted only if the field's extent has more than this many times `MAX_CELLS` cells. That saves
/// counting in small fields, which would have to be very dense to pass the limit.
const MIN_EXTENT_FACTOR: f64 = 4.0;

/// One period of a field that has settled.
struct SettledCycle {
    /// The generation at which the recorded period starts.
    start: u64,
    period: u64,
    /// A box that contains every phase. `cells` and `ever_live` both cover exactly this box.
    area: Rect,
    /// The cells at `start`.
    cells: BitGrid,
    /// The cells that are live at any time in the period.
    ever_live: BitGrid,
}

pub struct SoupRunner {
    series: SoupSeries,
    rule: IsotropicRule,
    simd: Level,
    /// For each bit of the seed's hash, the cells of the field that it makes live.
    layout: Vec<Vec<Point>>,
    /// The bounding box of all cells in `layout`.
    layout_bounds: Rect,
    seed: String,
    field: Field,
    escapes: Escapes,
    /// The hash of the changes at each survey.
    hashes: Vec<u64>,
    /// Working memory in which `record_cycle` gathers the cells that are ever live. It is empty between soups.
    ever_live: Plane,
}

impl SoupRunner {
    pub fn new(series: &SoupSeries, simd: Level) -> Self {
        let mut layout = series.symmetry.layout(&series.root);
        for cell in layout.iter_mut().flatten() {
            *cell = *cell + Field::ORIGIN;
        }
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

    /// Runs a soup, adds its objects to `objects` as kinds with counts, and returns a generation by which it had
    /// settled. Returns `None` if it gives up, and the caller must then discard what was added to `objects`.
    pub fn run(&mut self, soup: u64, names: &mut ClusterNames, objects: &mut Vec<(KindId, u64)>) -> Option<u64> {
        let SettledCycle { start, cells, ever_live, .. } = self.settle(soup, names, None)?;
        let mut is_sure = true;
        let mut live = Vec::new();
        ClusterFinder::of_whole(ever_live, self.rule).for_each_cluster(cells.size().area(), None, |coords, _| {
            if !is_sure {
                return;
            }
            live.clear();
            live.extend(coords.iter().filter(|&&coord| cluster::is_set(&cells, coord)));
            match names.of(&live) {
                Some(kinds) => objects.extend(kinds.iter().map(|&kind| (kind, 1))),
                None => is_sure = false,
            }
        });
        for escaped in self.escapes.escaped() {
            objects.extend(escaped.ship.kinds.iter().map(|&kind| (kind, 1)));
        }
        // If the ships' population varies by `MIN_COLLAPSE` or more, the exact path might take them for a replicator.
        let swing: u64 = self.escapes.escaped().iter().map(|escaped| escaped.ship.swing).sum();
        if is_sure && swing < MIN_COLLAPSE { Some(start) } else { None }
    }

    /// Returns the exact generation at which a soup settled, as the census gives it, or `None` if it gives up. This
    /// takes longer than `run`.
    pub fn settled_at(&mut self, soup: u64, names: &mut ClusterNames) -> Option<u64> {
        let mut replay = Replay::new(SURVEY_INTERVAL);
        let SettledCycle { start, period, area, cells, .. } = self.settle(soup, names, Some(&mut replay))?;
        let ash = Ash { generation: start, period, cells: CellSet::of_grid(&cells, area.corner()) };
        replay.settled_at(self.rule, &ash, self.escapes.escaped())
    }

    /// Returns the ships that this runner has met in its soups so far.
    pub fn known_ships(&self) -> impl Iterator<Item = &Ship> {
        self.escapes.known_ships()
    }

    /// Runs a soup from its seed until the field repeats, and adds snapshots to `replay`. Returns `None` if it gives
    /// up.
    fn settle(&mut self, soup: u64, names: &mut ClusterNames, replay: Option<&mut Replay>) -> Option<SettledCycle> {
        self.series.write_seed(soup, &mut self.seed);
        let cells = CatagolueSoup::set_bits(&self.seed).flat_map(|bit| &self.layout[bit]).copied();
        self.field.restart(self.layout_bounds, cells);
        self.escapes.start_soup(self.layout_bounds);
        self.hashes.clear();
        dispatch!(self.simd, simd => {
            let guessed_period = self.step_until_repeat(simd, names, replay)?;
            let cycle = self.record_cycle(simd, guessed_period);
            self.ever_live.clear(self.field.extent().grown(SPAN as i64));
            cycle
        })
    }

    /// Steps until the field seems to repeat, and returns the apparent period, or `None` if it gives up. A period of
    /// `SPAN` is certain. A longer one is a guess from the hashes.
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
            if !self.prepare_step() {
                return None;
            }
            let hash = self.field.step(simd);
            let now = self.field.generation();
            let Some(hash) = hash else { return Some(SPAN as u64) };
            if !now.is_multiple_of(SURVEY_INTERVAL) {
                continue;
            }
            if let Some(back) = self.hashes.iter().rev().take(MAX_CYCLE_SURVEYS).position(|&earlier| earlier == hash) {
                return Some((back as u64 + 1) * SURVEY_INTERVAL);
            }
            self.hashes.push(hash);
            if let Some(replay) = &mut replay {
                replay.add(&self.field, self.escapes.escaped());
            }
            let is_thorough = now.is_multiple_of(THOROUGH_SURVEY_INTERVAL);
            if is_thorough && (now > MAX_GENERATION || self.is_crowded()) {
                return None;
            }
            let survey = if is_thorough { ShipSurvey::Thorough } else { ShipSurvey::Quick };
            self.escapes.survey(&mut self.field, survey, &mut names.kinds);
        }
    }

    /// Puts back the ships that the next step could affect. Returns false if the soup does not fit in the field.
    #[inline(always)]
    fn prepare_step(&mut self) -> bool {
        self.escapes.secure(&mut self.field) && Field::USABLE_AREA.contains(self.field.extent())
    }

    /// Returns whether the soup has too many escaped ships or too many live cells for the fast path.
    fn is_crowded(&self) -> bool {
        let extent = self.field.extent();
        self.escapes.escaped().len() > MAX_ESCAPED
            || extent.cells() > MIN_EXTENT_FACTOR * MAX_CELLS as f64
                && self.field.cells().population(extent) > MAX_CELLS
    }

    /// Steps the field through one period, and records the cells that are ever live. Returns `None` if it gives up.
    ///
    /// The hashes that gave `guessed_period` can repeat sooner than the cells do, so longer periods are tried too.
    #[inline(always)]
    fn record_cycle<S: Simd>(&mut self, simd: S, guessed_period: u64) -> Option<SettledCycle> {
        let start = self.field.generation();
        let extent = self.field.extent();
        let state = |field: &Field| (field.cells().population(field.extent()), field.cells().to_grid(extent));
        // A period of `SPAN` is certain, so it needs no comparison.
        let start_state = if guessed_period > SPAN as u64 { Some(state(&self.field)) } else { None };
        self.field.wake(extent);
        for period in (guessed_period..=MAX_CYCLE_SURVEYS as u64 * SURVEY_INTERVAL).step_by(SURVEY_INTERVAL as usize) {
            while self.field.generation() < start + period {
                if !self.prepare_step() {
                    return None;
                }
                self.field.step_recording(simd, &mut self.ever_live);
            }
            if start_state.as_ref().is_none_or(|start_state| *start_state == state(&self.field)) {
                let area = self.field.extent().grown(SPAN as i64);
                let cells = self.field.cells().to_grid(area);
                let ever_live = self.ever_live.to_grid(area);
                return Some(SettledCycle { start, period, area, cells, ever_live });
            }
        }
        None
    }
}
