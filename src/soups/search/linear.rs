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

/// Clusters whose middles are at most this many cells apart are taken to belong to one object.
const GROUP_DISTANCE: i64 = 64;

/// A soup with more groups than this gets no codes.
const MAX_GROUPS: usize = 16;

/// The margins, in cells, with which a group is cut out. They are tried in turn until one gives a code.
const MARGINS: [i64; 4] = [24, 48, 96, 192];

/// The number of generations that a cut-out runs before it is compared with the soup and its populations are recorded.
const WARM_UP: u64 = 1024;

/// The numbers of generations for which populations are recorded. They are tried in turn until the record shows a
/// period.
const RECORD_LENGTHS: [u64; 3] = [1536, 4096, 16_384];

/// A record must be at least this many times as long as a period for that period to be accepted.
const MIN_PERIODS_IN_RECORD: usize = 4;

/// A cluster that comes within this many cells of a cut-out's sides may continue outside it.
const INNER_GUARD: i64 = 3;

/// A soup that grows linearly, at the generation of its census.
pub struct GrowingSoup<'a, 'r> {
    rule: &'a Rule,
    isotropic_rule: IsotropicRule,
    /// The soup at the generation of its census.
    now: Forecast,
    /// The soup `WARM_UP` generations later.
    later: Forecast,
    reporter: &'a mut Reporter<'r>,
}

impl<'a, 'r> GrowingSoup<'a, 'r> {
    /// Runs the soup to `generation`, which is that of its census. `start` must return the soup at generation 0.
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

    /// Returns `census` with each growing group of PATHOLOGICAL clusters replaced by one object with a `yl` code.
    pub fn name(mut self, census: Census) -> Result<Census, ForecastError> {
        let groups = group_clusters(&census.unexplained);
        if groups.len() > MAX_GROUPS {
            return Ok(without_code(census));
        }
        let mut named = Vec::new();
        let mut unnamed = Vec::new();
        for group in groups {
            if let Some(code) = self.code_of(group.bounds)? {
                let cells = group.clusters.iter().map(|cluster| cluster.cells).sum();
                named.push(single_object(&code, group.bounds.middle(), cells));
            } else {
                for cluster in group.clusters {
                    unnamed.push(single_object(apgcode::PATHOLOGICAL, cluster.place, cluster.cells));
                }
            }
        }
        if named.is_empty() {
            return Ok(without_code(census));
        }
        let periodic = census.kinds.into_iter().filter(|kind| kind.code != apgcode::PATHOLOGICAL);
        Ok(Census::of_kinds(periodic.chain(named).chain(unnamed)))
    }

    /// Returns the `yl` code of the object whose clusters lie in `group`, or `None` if no cut-out around it shows
    /// periodic growth.
    fn code_of(&mut self, group: Rect) -> Result<Option<String>, ForecastError> {
        for margin in MARGINS {
            let area = group.grown(margin);
            let mut cut_out = Forecast::new(self.rule, &self.whole_clusters(area), area.corner())?;
            let first_population = cut_out.run_to(WARM_UP, self.reporter)?;
            if !self.agrees_with_soup(&cut_out, area) {
                continue;
            }
            if let Some(rise) = self.find_rise(&mut cut_out, first_population)?
                && let Some(code) = rise.code()
            {
                return Ok(Some(code));
            }
        }
        Ok(None)
    }

    /// Returns whether every live cell of a warmed-up cut-out of `area` is also live in the whole soup. If not, the
    /// cut-out lacks a part that it needs.
    fn agrees_with_soup(&self, cut_out: &Forecast, area: Rect) -> bool {
        let reachable = area.grown(WARM_UP as i64);
        let own_cells = cut_out.cells(reachable);
        let soup_cells = self.later.cells(reachable);
        own_cells.words().iter().zip(soup_cells.words()).all(|(own, soup)| own & !soup == 0)
    }

    /// Records the populations of a warmed-up cut-out until their gains repeat. Returns `None` if the longest record
    /// shows no period.
    fn find_rise(
        &mut self,
        cut_out: &mut Forecast,
        first_population: u64,
    ) -> Result<Option<PopulationRise>, ForecastError> {
        let mut populations = vec![first_population];
        for length in RECORD_LENGTHS {
            for age in populations.len() as u64..length {
                populations.push(cut_out.run_to(WARM_UP + age, self.reporter)?);
            }
            if let Some(rise) = PopulationRise::of(&populations) {
                return Ok(Some(rise));
            }
        }
        Ok(None)
    }

    /// Returns the cells of `area`, without the clusters that its sides may cut through.
    fn whole_clusters(&self, area: Rect) -> BitGrid {
        let cells = self.now.cells(area);
        let mut kept = BitGrid::new(cells.size(), 1);
        let inner = area.grown(-INNER_GUARD);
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

/// Returns the census of a soup that grows linearly, but in which no growing object could be named. Its PATHOLOGICAL
/// clusters are replaced by one object with the code `apgcode::LINEAR`.
pub fn without_code(census: Census) -> Census {
    let (unexplained, periodic): (Vec<ObjectKind>, Vec<ObjectKind>) =
        census.kinds.into_iter().partition(|kind| kind.code == apgcode::PATHOLOGICAL);
    let growth = match unexplained.first() {
        Some(kind) => single_object(apgcode::LINEAR, kind.places[0], kind.cells),
        None => single_object(apgcode::LINEAR, Point::default(), 0),
    };
    Census::of_kinds(periodic.into_iter().chain([growth]))
}

fn single_object(code: &str, place: Point, cells: u64) -> ObjectKind {
    ObjectKind { code: code.into(), count: 1, cells, places: vec![place] }
}

/// A cluster that does not repeat.
struct UnexplainedCluster {
    place: Point,
    cells: u64,
}

/// Clusters that are near enough to each other to be parts of one object.
struct ClusterGroup {
    /// The bounding box of the clusters' places.
    bounds: Rect,
    clusters: Vec<UnexplainedCluster>,
}

/// Groups clusters, each given as its place and population, so that any two within `GROUP_DISTANCE` are together.
fn group_clusters(clusters: &[(Point, u64)]) -> Vec<ClusterGroup> {
    let mut groups: Vec<ClusterGroup> = Vec::new();
    for &(place, cells) in clusters {
        let mut merged =
            ClusterGroup { bounds: Rect::of_cell(place), clusters: vec![UnexplainedCluster { place, cells }] };
        let surroundings = merged.bounds.grown(GROUP_DISTANCE);
        let is_near = |cluster: &UnexplainedCluster| surroundings.contains(Rect::of_cell(cluster.place));
        for neighbour in groups.extract_if(.., |group| group.clusters.iter().any(is_near)) {
            merged.bounds = merged.bounds.union(neighbour.bounds);
            merged.clusters.extend(neighbour.clusters);
        }
        groups.push(merged);
    }
    groups
}

/// Describes how a population rises, by lifelib's definitions.
///
/// The *period* is the smallest `p` for which the gain over `p` generations repeats every `p` generations.
struct PopulationRise {
    /// The subperiod, which is the smallest `q` for which the gain over one period repeats every `q` generations.
    step: usize,
    /// For each generation of one period, the gain over the next `step` generations. lifelib makes the code from these.
    gains: Vec<i128>,
}

impl PopulationRise {
    /// Analyses the populations of consecutive generations. Returns `None` if they show no period.
    fn of(populations: &[u64]) -> Option<Self> {
        let gain = |at: usize, span: usize| i128::from(populations[at + span]) - i128::from(populations[at]);
        let repeats = |span: usize, every: usize| {
            (0..populations.len() - span - every).all(|at| gain(at, span) == gain(at + every, span))
        };
        let max_period = populations.len() / MIN_PERIODS_IN_RECORD;
        let period = (1..=max_period).find(|&period| repeats(period, period))?;
        let step = (1..=period).find(|&step| repeats(period, step))?;
        Some(Self { step, gains: (0..period).map(|at| gain(at, step)).collect() })
    }

    /// Returns the `yl` code, or `None` if the population does not grow.
    fn code(&self) -> Option<String> {
        let sum_of_powers = |power: u32| self.gains.iter().map(|gain| gain.pow(power)).sum::<i128>();
        let sum = sum_of_powers(1);
        if sum <= 0 {
            return None;
        }
        let squares = sum_of_powers(2);
        let cubes = sum_of_powers(3);
        let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
        Some(format!("yl{}_{}_{sum}_{hash:032x}", self.gains.len(), self.step))
    }
}
