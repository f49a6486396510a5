//! Gives Catagolue's `yl` codes to the guns and puffers in a census.
//!
//! The census leaves their working parts as clusters that do not repeat. Each group of those is cut out and run
//! alone, and its code comes from how its population rises.

use md5::{Digest, Md5};

use crate::census::cluster::{self, ClusterFinder};
use crate::census::{Census, IsotropicRule, ObjectKind, apgcode};
use crate::life::{BitGrid, Point, Rect, Rule};
use crate::world::growth::{Forecast, ForecastError};
use crate::world::progress::Reporter;

/// Clusters this near each other belong to one object.
const GROUP_DISTANCE: i64 = 64;

/// A soup with more groups than this gets no codes.
const MAX_GROUPS: usize = 16;

/// The margins round a group with which it is cut out, until one holds all that it needs.
const MARGINS: [i64; 4] = [24, 48, 96, 192];

/// What is cut out runs this long before it is compared with the world, and its populations are taken.
const WARM_UP: u64 = 1024;

/// The populations are taken for this many generations, until that shows a period of at most a quarter of it.
const RECORD_LENGTHS: [u64; 3] = [1536, 4096, 16_384];

/// A soup that grows linearly, at the generation of its census.
pub struct GrowingSoup<'a, 'r> {
    rule: &'a Rule,
    isotropic_rule: IsotropicRule,
    now: Forecast,
    later: Forecast,
    reporter: &'a mut Reporter<'r>,
}

impl<'a, 'r> GrowingSoup<'a, 'r> {
    /// `start` makes the soup at generation 0.
    pub fn new(
        rule: &'a Rule,
        isotropic_rule: IsotropicRule,
        start: impl Fn() -> Result<Forecast, ForecastError>,
        generation: u64,
        reporter: &'a mut Reporter<'r>,
    ) -> Result<Self, ForecastError> {
        let mut now = start()?;
        let mut later = start()?;
        now.run_to(generation, reporter)?;
        later.run_to(generation + WARM_UP, reporter)?;
        Ok(Self { rule, isotropic_rule, now, later, reporter })
    }

    /// Replaces each group of the census's PATHOLOGICAL clusters that grows with one object.
    pub fn name(mut self, census: Census) -> Result<Census, ForecastError> {
        let one = |code: &str, place, cells| ObjectKind { code: code.into(), count: 1, cells, places: vec![place] };
        let mut named = Vec::new();
        let mut unnamed = Vec::new();
        let groups = Some(groups(&census.unexplained)).filter(|groups| groups.len() <= MAX_GROUPS);
        for (bounds, clusters) in groups.into_iter().flatten() {
            match self.code_of(bounds)? {
                Some(code) => named.push(one(&code, bounds.middle(), clusters.iter().map(|(_, cells)| cells).sum())),
                None => unnamed.extend(clusters.iter().map(|&(place, cells)| one(apgcode::PATHOLOGICAL, place, cells))),
            }
        }
        if named.is_empty() {
            return Ok(without_code(census));
        }
        let periodic = census.kinds.into_iter().filter(|kind| kind.code != apgcode::PATHOLOGICAL);
        Ok(Census::of_kinds(periodic.chain(named).chain(unnamed)))
    }

    fn code_of(&mut self, group: Rect) -> Result<Option<String>, ForecastError> {
        for area in MARGINS.map(|margin| group.grown(margin)) {
            let mut alone = Forecast::new(self.rule, &self.whole_clusters(area), area.corner())?;
            let mut populations = vec![alone.run_to(WARM_UP, self.reporter)?];
            let reached = area.grown(WARM_UP as i64);
            let own = alone.cells(reached);
            let world = self.later.cells(reached);
            if own.words().iter().zip(world.words()).any(|(own, world)| own & !world != 0) {
                continue;
            }
            for length in RECORD_LENGTHS {
                for age in populations.len() as u64..length {
                    populations.push(alone.run_to(WARM_UP + age, self.reporter)?);
                }
                if let Some(rise) = PopulationRise::of(&populations) {
                    match rise.code() {
                        Some(code) => return Ok(Some(code)),
                        None => break,
                    }
                }
            }
        }
        Ok(None)
    }

    /// The cells of `area`, but for the clusters that its sides may cut.
    fn whole_clusters(&self, area: Rect) -> BitGrid {
        let cells = self.now.cells(area);
        let mut kept = BitGrid::new(cells.size(), 1);
        let inner = area.grown(-3);
        let finder = ClusterFinder::of_whole(cells.clone(), self.isotropic_rule);
        finder.for_each_cluster(cells.size().area(), None, |coords, bounds| {
            if inner.contains(bounds.at(area.corner())) {
                let live = coords.iter().filter(|&&coord| cluster::is_set(&cells, coord));
                for &[x, y] in live {
                    kept.set_state(x.into(), y.into(), 1);
                }
            }
        });
        kept
    }
}

/// The census of linear growth in which no growing object could be named.
pub fn without_code(census: Census) -> Census {
    let (unexplained, periodic): (Vec<ObjectKind>, Vec<ObjectKind>) =
        census.kinds.into_iter().partition(|kind| kind.code == apgcode::PATHOLOGICAL);
    let (cells, place) = unexplained.first().map_or((0, Point::default()), |kind| (kind.cells, kind.places[0]));
    let growth = ObjectKind { code: apgcode::LINEAR.into(), count: 1, cells, places: vec![place] };
    Census::of_kinds(periodic.into_iter().chain([growth]))
}

/// Each group's clusters, with the box round their places.
fn groups(clusters: &[(Point, u64)]) -> Vec<(Rect, Vec<(Point, u64)>)> {
    let mut groups: Vec<(Rect, Vec<(Point, u64)>)> = Vec::new();
    for &cluster in clusters {
        let mut bounds = Rect::of_cell(cluster.0);
        let mut members = vec![cluster];
        let near = bounds.grown(GROUP_DISTANCE);
        let is_near = |(place, _): &(Point, u64)| near.contains(Rect::of_cell(*place));
        for (other_bounds, others) in groups.extract_if(.., |(_, others)| others.iter().any(is_near)) {
            bounds = bounds.union(other_bounds);
            members.extend(others);
        }
        groups.push((bounds, members));
    }
    groups
}

/// How a population rises, by lifelib's definitions.
struct PopulationRise {
    /// The least `q` for which the gain over `period` generations repeats every `q`.
    step: usize,
    /// For each generation of the least period for which that works, the gain over the next `step`.
    gains: Vec<i128>,
}

impl PopulationRise {
    fn of(populations: &[u64]) -> Option<Self> {
        let gain = |at: usize, span: usize| i128::from(populations[at + span]) - i128::from(populations[at]);
        let repeats = |span: usize, every: usize| {
            (0..populations.len() - span - every).all(|at| gain(at, span) == gain(at + every, span))
        };
        let period = (1..=populations.len() / 4).find(|&period| repeats(period, period))?;
        let step = (1..=period).find(|&step| repeats(period, step))?;
        Some(Self { step, gains: (0..period).map(|at| gain(at, step)).collect() })
    }

    /// There is none if it does not grow.
    fn code(&self) -> Option<String> {
        let [sum, squares, cubes] = [1, 2, 3].map(|power| self.gains.iter().map(|gain| gain.pow(power)).sum::<i128>());
        let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
        (sum > 0).then(|| format!("yl{}_{}_{sum}_{hash:032x}", self.gains.len(), self.step))
    }
}
