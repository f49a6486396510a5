//! Sums up the whole history of a strip of cells in one *fingerprint*, so that two windows can compare their views of
//! it without ever running at the same time.
//!
//! A strip is *sampled* every `SAMPLE_INTERVAL` generations, and a hash of each sample's digest and number is added to
//! the fingerprint.
//!
//! Two windows settle at different generations, and they must agree for ever after. A settled strip is periodic, so it
//! can be extrapolated to any generation. Each sample's term therefore has the term of that extrapolation subtracted
//! from it. The two cancel once the strip has settled, so it makes no difference when the sampling stops. A hash of the
//! extrapolation itself is added last.
//!
//! Fingerprints are saved in results files, so any change to them needs a new version of that format.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::census::PeriodicObject;
use crate::gpu::Pending;
use crate::life::divisors::gcd;
use crate::life::tally::{Digest, DigestOffset};
use crate::life::{BitGrid, Point, Rect, Topology, threefry};
use crate::world::SimulationError;
use crate::world::run::Recorder;
use crate::world::simulation::Simulation;

/// The number of generations between samples, and so the least width of a strip. It is a whole number of passes on
/// every engine, so stopping for a sample wakes no settled cells. The commonest periods divide it too.
pub const SAMPLE_INTERVAL: u32 = 96;

/// The usual width of a census's strips. Between samples, a wrong cell from beyond a strip could get `SAMPLE_INTERVAL`
/// cells into it. The other 64 cells are exact in every generation, and hold what sticks out of a tile in nearly all ash.
pub const THIN_STRIP: u32 = SAMPLE_INTERVAL + 64;

/// The width of the strips of a tile from which a large object sticks out. Their exact part holds any named object.
pub const THICK_STRIP: u32 = SAMPLE_INTERVAL + 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    fn add(&mut self, term: u64) {
        self.0 = self.0.wrapping_add(term);
    }

    fn subtract(&mut self, term: u64) {
        self.0 = self.0.wrapping_sub(term);
    }
}

/// Returns the term of a sample. Sample `number` is taken at that many times `SAMPLE_INTERVAL`.
fn sample_term(number: u64, Digest([high, low]): Digest) -> u64 {
    threefry(u64::from(high) << 32 | u64::from(low), [number as u32, (number >> 32) as u32])
}

/// Samples strips while a window runs.
pub struct StripRecorder {
    /// The strips, in the window's coordinates.
    strips: Vec<Rect>,
    fingerprints: Vec<Fingerprint>,
    /// The number of samples that have been added to the fingerprints. Generation 0 is not sampled, since all windows
    /// start from the same soup.
    collected: u64,
    /// The samples that a GPU may still be computing, oldest first.
    requested: VecDeque<Pending<Vec<Digest>>>,
}

impl StripRecorder {
    pub fn new(strips: Vec<Rect>) -> Self {
        let fingerprints = vec![Fingerprint::default(); strips.len()];
        Self { strips, fingerprints, collected: 0, requested: VecDeque::new() }
    }

    fn next_sample_generation(&self) -> u64 {
        (self.collected + self.requested.len() as u64 + 1).saturating_mul(SAMPLE_INTERVAL.into())
    }

    fn collect_while(&mut self, is_wanted: fn(&Pending<Vec<Digest>>) -> bool) -> Result<(), SimulationError> {
        while let Some(sample) = self.requested.pop_front_if(|sample| is_wanted(sample)) {
            self.add_sample(sample.wait()?);
        }
        Ok(())
    }

    fn add_sample(&mut self, digests: Vec<Digest>) {
        self.collected += 1;
        for (fingerprint, digest) in self.fingerprints.iter_mut().zip(digests) {
            fingerprint.add(sample_term(self.collected, digest));
        }
    }

    /// Requests the fingerprints of the generations so far, in the order of the strips.
    pub fn finish(mut self) -> Pending<Vec<Fingerprint>> {
        Pending::all(self.requested.drain(..).collect()).map(move |samples| {
            for digests in samples {
                self.add_sample(digests);
            }
            self.fingerprints
        })
    }

    /// Requests the fingerprints of all generations for ever. The simulation must have settled, with these active
    /// objects and no ships, and must have been extrapolated to generation 0.
    pub fn finish_settled(
        mut self,
        simulation: &mut Simulation,
        active_objects: &[PeriodicObject],
    ) -> Result<Pending<Vec<Fingerprint>>, SimulationError> {
        self.collect_while(|_| true)?;
        let samples = self.collected;
        let mut fingerprints = Vec::new();
        for (strip, mut fingerprint) in self.strips.into_iter().zip(self.fingerprints) {
            let changing = changing_cells(simulation.topology(), strip, active_objects);
            fingerprints.push(simulation.request_cells(strip)?.map(move |cells| {
                let mut settled = SettledStrip::new(cells, changing);
                for number in 1..=samples {
                    fingerprint.subtract(sample_term(number, settled.digest_of_sample(number)));
                }
                fingerprint.add(settled.hash());
                fingerprint
            }));
        }
        Ok(Pending::all(fingerprints))
    }
}

impl Recorder for StripRecorder {
    fn at_stop(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError> {
        if self.strips.is_empty() {
            return Ok(u64::MAX);
        }
        if simulation.generation() == self.next_sample_generation() {
            let mut digests = Vec::new();
            for &strip in &self.strips {
                digests.push(simulation.request_digest(strip, DigestOffset::default())?);
            }
            self.requested.push_back(Pending::all(digests));
        }
        self.collect_while(Pending::is_ready)?;
        Ok(self.next_sample_generation())
    }

    fn before_slice(&mut self, _: &mut Simulation) {}
}

/// The cells that differ from sample to sample in a settled strip. Each is given by its place from the strip's corner,
/// and has the shortest cycle of its states, starting with sample 0.
type ChangingCells = BTreeMap<Point, Vec<bool>>;

fn changing_cells(topology: Topology, strip: Rect, active_objects: &[PeriodicObject]) -> ChangingCells {
    let mut cycles = ChangingCells::new();
    for object in active_objects {
        let length = object.period() / gcd(object.period() as i64, SAMPLE_INTERVAL.into()) as u64;
        for offset in topology.overlapping_copy_offsets(object.bounds_at(0), strip) {
            for sample in 0..length {
                let cells = object.at(sample * u64::from(SAMPLE_INTERVAL)).moved(offset);
                for &cell in cells.cells().iter().filter(|&&cell| strip.contains(Rect::of_cell(cell))) {
                    let cycle = cycles.entry(cell - strip.corner()).or_insert_with(|| vec![false; length as usize]);
                    if let Some(is_live) = cycle.get_mut(sample as usize) {
                        *is_live = true;
                    }
                }
            }
        }
    }
    for cycle in cycles.values_mut() {
        let repeats_after = |length: usize| cycle.chunks(length).all(|part| part == &cycle[..length]);
        let shortest = (1..cycle.len()).find(|&length| repeats_after(length));
        cycle.truncate(shortest.unwrap_or(cycle.len()));
    }
    cycles.retain(|_, cycle| cycle.len() > 1);
    cycles
}

/// A settled strip, which can be extrapolated to any sample.
struct SettledStrip {
    cells: BitGrid,
    changing: ChangingCells,
    /// The digests that have been computed, by the states of the changing cells.
    digests: HashMap<Vec<bool>, Digest>,
}

impl SettledStrip {
    fn new(cells: BitGrid, changing: ChangingCells) -> Self {
        Self { cells, changing, digests: HashMap::new() }
    }

    fn digest_of_sample(&mut self, number: u64) -> Digest {
        let states = self.changing.values().map(|cycle| cycle[(number % cycle.len() as u64) as usize]).collect();
        *self.digests.entry(states).or_insert_with_key(|states| {
            for (place, &is_live) in self.changing.keys().zip(states) {
                self.cells.set_state(place.x as u32, place.y as u32, is_live.into());
            }
            Digest::of_grid(&self.cells)
        })
    }

    /// Returns a hash of all the samples that the strip will ever give. They follow from sample 0 and from the cycles
    /// of the changing cells.
    fn hash(&mut self) -> u64 {
        let mut hash = sample_term(0, self.digest_of_sample(0));
        for (place, cycle) in &self.changing {
            hash = threefry(hash, [place.x as u32, place.y as u32]);
            for &is_live in cycle {
                hash = threefry(hash, [is_live.into(), cycle.len() as u32]);
            }
        }
        hash
    }
}
