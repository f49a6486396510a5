//! Predicts ships' paths from their velocities, to tell whether they will ever hit anything. Stepping would not do: a
//! glider takes 262,144 generations to go once round a 64k torus.

use std::ops::Range;

use super::orbit::times;
use super::traffic::RANGE;
use super::velocity::square;
use super::{Orbit, Shape, Source, Space, Traffic};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Point, Rect};

/// A course round a torus that takes more periods than this to close is taken to hit something.
/// It passes nearly every cell, unless the torus is vast.
const LONGEST_COURSE: i64 = 1 << 22;

/// A generation near which some ship hits something, or nothing if none ever will.
///
/// `movers` are all the world's, and `quiet` is a box round its other cells.
pub fn collision<S: Source>(
    space: &Space,
    source: &mut S,
    movers: &[Orbit],
    quiet: Option<Rect>,
) -> Result<Option<u64>, S::Error> {
    if space.edges == Edges::Dead {
        return Ok(movers.iter().any(Orbit::is_ship).then_some(space.generation));
    }
    let traffic = Traffic::new(space, movers);
    for index in (0..movers.len()).filter(|&index| movers[index].is_ship()) {
        let convoy = Convoy::of(space, &traffic, index);
        if let Some(generation) = convoy.breaks_up(space) {
            return Ok(Some(generation));
        }
        if let Some(generation) =
            quiet.map_or(Ok(None), |quiet| hits_quiet_cells(space, source, &convoy, &traffic, quiet))?
        {
            return Ok(Some(generation));
        }
    }
    for index in 0..movers.len() {
        if index % 256 == 0 {
            source.report(index as f64 / movers.len() as f64)?;
        }
        if let Some((_, generation)) = traffic.meetings(index).next() {
            return Ok(Some(generation));
        }
    }
    Ok(None)
}

/// A ship, and those of its velocity that may be within range of it.
struct Convoy<'a> {
    ship: &'a Orbit,
    /// Each with the offset of every copy of it on a torus that is near the ship.
    companions: Vec<(&'a Orbit, Point)>,
}

impl<'a> Convoy<'a> {
    fn of(space: &Space, traffic: &Traffic<'a>, index: usize) -> Self {
        let ship = traffic.mover(index);
        let near = Course::of(space, ship).swept.grown(RANGE);
        let copies = |other: &'a Orbit| {
            space.copies_meeting(Course::of(space, other).swept, near).map(move |offset| (other, offset))
        };
        Self {
            ship,
            companions: traffic.companions(index).into_iter().flat_map(|other| copies(traffic.mover(other))).collect(),
        }
    }

    fn at(&self, generation: u64) -> Shape {
        self.companions
            .iter()
            .fold(self.ship.at(generation), |cells, (other, offset)| cells.union(&other.at(generation).moved(*offset)))
    }

    /// The first generation at which the companions change what happens beside the ship, if they ever do.
    fn breaks_up(&self, space: &Space) -> Option<u64> {
        let beat = self
            .companions
            .iter()
            .map(|(other, _)| lcm(other.period() as i64, self.ship.period() as i64))
            .reduce(lcm)?;
        (0..beat).map(|age| space.generation.wrapping_add_signed(age)).find(|&generation| {
            let (own, together, apart) = (
                self.ship.at(generation),
                self.at(generation).next(space.law, None),
                self.at(generation.wrapping_add(1)),
            );
            // Farther out, cells have neighbours that are not in the convoy.
            let mut beside = own.cells().iter().flat_map(|&cell| square(cell, 1));
            together != apart && beside.any(|cell| together.index_of(cell).is_some() != apart.index_of(cell).is_some())
        })
    }
}

/// A mover from the present generation on.
pub(super) struct Course<'a> {
    pub(super) orbit: &'a Orbit,
    /// Holds it for the next period.
    pub(super) swept: Rect,
}

impl<'a> Course<'a> {
    pub(super) fn of(space: &Space, orbit: &'a Orbit) -> Self {
        Self { orbit, swept: orbit.swept(space.generation, space.generation.wrapping_add(orbit.period())) }
    }

    /// When the two first come within range of each other, if they ever do.
    pub(super) fn meets(&self, space: &Space, other: &Self) -> Option<u64> {
        let (own, theirs) = (self.orbit.period() as i64, other.orbit.period() as i64);
        let beat = if own == theirs { own } else { lcm(own, theirs) };
        let over_beat = |course: &Self, period: i64| {
            let periods = if period == beat { 1 } else { beat / period };
            let shift = course.orbit.shift();
            (course.swept.union(course.swept.moved(times(shift, periods - 1))), times(shift, periods))
        };
        let ((mine, my_shift), (target, their_shift)) = (over_beat(self, own), over_beat(other, theirs));
        let (drift, target) = (my_shift - their_shift, target.grown(RANGE));
        let Some(beats) = steps_to_try(space, mine, drift, target) else { return Some(space.generation) };
        beats
            .filter(|&beats| space.overlap(mine.moved(times(drift, beats)), target))
            .flat_map(|beats| beats * beat..(beats + 1) * beat)
            .map(|age| space.generation.wrapping_add_signed(age))
            .find(|&generation| are_in_range(space, &self.orbit.at(generation), &other.orbit.at(generation)))
    }
}

fn are_in_range(space: &Space, a: &Shape, b: &Shape) -> bool {
    let distance = |offset: i64, lap: Option<i64>| {
        lap.map_or(offset.abs(), |lap| offset.rem_euclid(lap).min((-offset).rem_euclid(lap)))
    };
    let is_in_range = |offset: Point| {
        let across = distance(offset.x, space.laps().map(|laps| laps.x));
        let down = distance(offset.y, space.laps().map(|laps| laps.y));
        down <= RANGE && across <= space.law.reach(down as u32).into()
    };
    a.cells().iter().any(|&a| b.cells().iter().any(|&b| is_in_range(a - b)))
}

/// Whether `moving` can come to overlap `target`, in whole steps.
pub(super) fn may_overlap(space: &Space, moving: Rect, step: Point, target: Rect) -> bool {
    steps_to_try(space, moving, step, target).is_none_or(|steps| !steps.is_empty())
}

/// The numbers of steps after which `moving` may overlap `target` anew, unless they are too many.
fn steps_to_try(space: &Space, moving: Rect, step: Point, target: Rect) -> Option<Range<i64>> {
    if let Some(laps) = space.laps() {
        let round = lcm(laps.x / gcd(laps.x, step.x), laps.y / gcd(laps.y, step.y));
        return (round <= LONGEST_COURSE).then_some(0..round);
    }
    if step == Point::default() {
        return Some(0..1);
    }
    // Along one axis they overlap while the distance moved lies strictly between `near` and `far`.
    let along = |near: i64, far: i64, step: i64| {
        let (near, far) = if step < 0 { (-far, -near) } else { (near, far) };
        match step.abs() {
            0 if near < 0 && 0 < far => 0..i64::MAX,
            0 => 0..0,
            step => near.div_euclid(step) + 1..(far - 1).div_euclid(step) + 1,
        }
    };
    let across = along(target.left - moving.right, target.right - moving.left, step.x);
    let down = along(target.top - moving.bottom, target.bottom - moving.top, step.y);
    Some(across.start.max(down.start).max(0)..across.end.min(down.end))
}

/// Unlike two movers, a ship and quiet cells may pass within range, so long as no cell is changed by it.
fn hits_quiet_cells<S: Source>(
    space: &Space,
    source: &mut S,
    convoy: &Convoy<'_>,
    traffic: &Traffic<'_>,
    quiet: Rect,
) -> Result<Option<u64>, S::Error> {
    /// The generations that one read serves.
    const STRETCH: usize = 256;
    let ship = convoy.ship;
    let (period, span) = (ship.period() as i64, i64::from(ACTIVITY_SPAN));
    // An oscillator's other phases may stick out of the box.
    let (start, quiet) = (Course::of(space, ship).swept, quiet.grown(RANGE + span));
    let Some(periods) = steps_to_try(space, start, ship.shift(), quiet) else { return Ok(Some(space.generation)) };
    // Each time round a torus, the ship may find the oscillators in another phase.
    let phase_step = space.laps().map_or(span, |_| gcd(span, periods.end * period));
    let (ages, generation) =
        (periods.start * period..periods.end * period, |age| space.generation.wrapping_add_signed(age));
    let mut legs = ages.clone().step_by(STRETCH).map(|first| first..ages.end.min(first + STRETCH as i64));
    let mut request_next = |source: &mut S| {
        for leg in legs.by_ref() {
            source.report((leg.start - ages.start) as f64 / (ages.end - ages.start) as f64)?;
            let track = ship.swept(generation(leg.start), generation(leg.end));
            if space.overlap(track, quiet) {
                return Ok(Some((leg, space.request(source, track.grown(RANGE + span))?)));
            }
        }
        Ok(None)
    };
    let mut requested = request_next(source)?;
    while let Some((leg, patch)) = requested {
        requested = request_next(source)?;
        let mut patch = patch()?;
        traffic.erase_from(&mut patch);
        if patch.cells.words().iter().all(|&word| word == 0) {
            continue;
        }
        let phases = patch.phases(space, ACTIVITY_SPAN);
        for age in leg {
            let near = ship.at(generation(age)).bounds().expect("no phase is empty").grown(RANGE);
            let met = phases.iter().skip((age % phase_step) as usize).step_by(phase_step as usize);
            let mut met = met.map(|phase| phase.shape_within(near)).filter(|cells| !cells.cells().is_empty());
            if met.any(|cells| interfere(space, &convoy.at(generation(age)), &cells)) {
                return Ok(Some(generation(age)));
            }
        }
    }
    Ok(None)
}

fn interfere(space: &Space, a: &Shape, b: &Shape) -> bool {
    let next = |shape: &Shape| shape.next(space.law, None);
    next(&a.union(b)) != next(a).union(&next(b))
}

pub(super) fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn lcm(a: i64, b: i64) -> i64 {
    a / gcd(a, b) * b
}
