//! The story of a soup. It cools, the camera dives to its rarest object, and time runs back to show that being born.

use std::ops::Range;

use glam::DVec2;

use super::research::{Discovery, Research, SURROUNDINGS};
use super::scene::Scene;
use super::title::TitleText;
use crate::app::object_text;
use crate::engine::Backend;
use crate::life::{Rule, Topology};
use crate::render::{Camera, Flight, Spotlight, WorldPosition, smoothstep};
use crate::soups::rarity::Rarity;
use crate::support::wording::grouped;
use crate::world::store::Summary;

// The chapters, in seconds of a story that lasts for `LENGTH`. In a scene of another length they keep their proportions.
const LENGTH: f64 = 90.0;
const OPENING: Range<f64> = 4.0..22.0;
const SPEEDING_UP: Range<f64> = 4.0..14.0;
const DIVE: Range<f64> = 47.0..57.0;
const NAMING: Range<f64> = DIVE.end..64.0;
const REWIND_TO_BIRTH: Range<f64> = NAMING.end..68.0;
const REWIND_THROUGH_BIRTH: Range<f64> = REWIND_TO_BIRTH.end..72.0;
const BIRTH: Range<f64> = 72.5..86.0;

/// The time that a title, the ground or the spotlight takes to fade.
const FADE: f64 = 0.6;

/// The view of the whole soup slowly zooms in by this factor, so that the camera keeps moving.
const COOLING_ZOOM_FACTOR: f64 = 1.08;

/// During the dive, the world runs at the speed at which it would settle in this time.
const SETTLING_SECONDS: f64 = 1.5;

/// The part of the object's recorded surroundings that the view takes in.
const SURROUNDINGS_IN_VIEW: f64 = 0.62;

/// The spotlight's ring lies this many cells beyond the object's corners.
const RING_MARGIN: f64 = 2.5;

pub struct Story {
    research: Research,
    discovery: Option<Discovery>,
    opening: Camera,
    topology: Topology,
    rule: Rule,
    close_speed: f64,
    top_speed: f64,
    /// The seconds of the story that pass in each second of the scene.
    pace: f64,
}

/// Returns how far `time` is through a chapter, from 0 to 1.
fn progress(chapter: Range<f64>, time: f64) -> f64 {
    ((time - chapter.start) / (chapter.end - chapter.start)).clamp(0.0, 1.0)
}

/// Returns the opacity of something that fades in at the start of a chapter, and out at its end.
fn opacity_during(chapter: Range<f64>, time: f64) -> f32 {
    smoothstep((time - chapter.start).min(chapter.end - time) / FADE) as f32
}

/// Returns the picture that is this `fraction` of the way through a list.
fn picture_at(pictures: &[Summary], fraction: f64) -> Option<&Summary> {
    pictures.get((fraction * pictures.len().saturating_sub(1) as f64).round() as usize)
}

impl Story {
    /// Begins the story of a scene whose world is bounded. Each method takes the scene's `age`, in seconds.
    pub fn new(scene: &Scene, opening: Camera, backend: &Backend) -> Self {
        Self {
            research: Research::start(scene.world.clone(), backend.clone()),
            discovery: None,
            opening,
            topology: scene.world.topology(),
            rule: scene.world.rule.clone(),
            close_speed: scene.close_speed,
            top_speed: scene.top_speed,
            pace: LENGTH / scene.seconds,
        }
    }

    /// Whether it is time to dive, and it is not yet known where to.
    pub fn is_waiting(&mut self, age: f64) -> bool {
        // The discovery is not looked at sooner, so that a film does not depend on how long it took.
        if age * self.pace < DIVE.start {
            return false;
        }
        if let Some(discovery) = self.research.take_discovery() {
            self.discovery = Some(discovery);
        }
        self.research.is_running()
    }

    /// Whether the story cannot go on until the research, or the world, has got further.
    pub fn must_stay(&mut self, age: f64, generation: u64) -> bool {
        let is_unborn = self.discovery.as_ref().is_some_and(|discovery| generation < discovery.born_at);
        self.is_waiting(age) || (is_unborn && age * self.pace >= DIVE.start.midpoint(DIVE.end))
    }

    /// Whether the story is over early, because the soup has left nothing to dive to.
    pub fn is_cut_short(&self, age: f64) -> bool {
        age * self.pace >= DIVE.start && !self.research.is_running() && self.discovery.is_none()
    }

    pub fn camera(&self, age: f64, viewport: DVec2) -> Camera {
        let time = age * self.pace;
        let whole = self.whole_view(viewport);
        if time < OPENING.end {
            return Flight::new(self.opening, whole, 1.0).advance(progress(OPENING, time), viewport);
        }
        let cooling = smoothstep(progress(OPENING.end..DIVE.start, time));
        let cooled = Camera { zoom: whole.zoom * COOLING_ZOOM_FACTOR.powf(cooling), ..whole };
        let Some(discovery) = &self.discovery else { return cooled };
        let surroundings = DVec2::new(SURROUNDINGS.width().into(), SURROUNDINGS.height().into());
        let zoom = (viewport / (SURROUNDINGS_IN_VIEW * surroundings)).max_element();
        Flight::new(cooled, Camera { centre: self.place_of(discovery), zoom, viewport }, 1.0)
            .advance(progress(DIVE, time), viewport)
    }

    /// Returns the widest view that the soup fills.
    fn whole_view(&self, viewport: DVec2) -> Camera {
        let grid = self.topology.bounds().expect("a story's world is bounded");
        let zoom = (viewport / DVec2::new(grid.width() as f64, grid.height() as f64)).max_element();
        let centre = if self.topology.wraps() { self.opening.centre } else { WorldPosition::middle_of(grid) };
        Camera { centre, zoom, viewport }.limited_to(self.topology)
    }

    fn place_of(&self, discovery: &Discovery) -> WorldPosition {
        WorldPosition::middle_of(self.topology.nearest_copy(discovery.bounds, self.opening.centre.cell))
    }

    pub fn speed(&self, age: f64, generation: u64) -> f64 {
        let time = age * self.pace;
        match &self.discovery {
            None => self.close_speed * (self.top_speed / self.close_speed).powf(progress(SPEEDING_UP, time)),
            Some(_) if time >= NAMING.end => 0.0,
            Some(discovery) => {
                let remaining = discovery.settled_at.saturating_sub(generation) as f64;
                let least = self.top_speed * (self.close_speed / self.top_speed).powf(progress(DIVE, time));
                (self.pace * remaining / SETTLING_SECONDS).max(least)
            }
        }
    }

    pub fn replayed_summary(&self, age: f64) -> Option<&Summary> {
        let time = age * self.pace;
        let discovery = self.discovery.as_ref()?;
        if time < REWIND_TO_BIRTH.start {
            None
        } else if time < REWIND_TO_BIRTH.end {
            picture_at(&discovery.afterwards, 1.0 - smoothstep(progress(REWIND_TO_BIRTH, time)))
        } else if time < BIRTH.start {
            picture_at(&discovery.birth, 1.0 - progress(REWIND_THROUGH_BIRTH, time))
        } else {
            picture_at(&discovery.birth, progress(BIRTH, time))
        }
    }

    /// The age map of a young soup is the same everywhere, so it appears only as the camera pulls back. In the end it is
    /// that of the settled soup, so it fades before time runs back.
    pub fn ground_opacity(&self, age: f64) -> f32 {
        let time = age * self.pace;
        let appearing = smoothstep(progress(SPEEDING_UP, time));
        let vanishing = smoothstep((NAMING.end - time) / (2.0 * FADE));
        (appearing * vanishing) as f32
    }

    pub fn spotlight(&self, age: f64) -> Option<Spotlight> {
        let discovery = self.discovery.as_ref()?;
        let diagonal = (discovery.bounds.width() as f64).hypot(discovery.bounds.height() as f64);
        let opacity = opacity_during(DIVE.end - FADE..f64::INFINITY, age * self.pace);
        Some(Spotlight { centre: self.place_of(discovery), radius: diagonal / 2.0 + RING_MARGIN, opacity })
    }

    /// Returns the words for this moment. The story begins with the scene's `own` title.
    pub fn title(&self, age: f64, own: TitleText) -> TitleText {
        let time = age * self.pace;
        let Some(discovery) = &self.discovery else { return own };
        let name = object_text::title_of(&discovery.code);
        let shown = self.replayed_summary(age).map_or(0, |summary| summary.layout.generation);
        let dive_start = DIVE.start + FADE;
        let (chapter, heading, note) = if time < dive_start {
            (f64::NEG_INFINITY..dive_start, own.heading, own.note)
        } else if time < DIVE.end {
            (dive_start..DIVE.end, format!("It has left {} objects", grouped(discovery.objects)), String::new())
        } else if time < NAMING.end {
            let note = match Rarity::of(&self.rule, &discovery.code) {
                Some(rarity) => format!("Among all that soups leave, it is {rarity}"),
                None => String::new(),
            };
            (NAMING, format!("The rarest is this {name}"), note)
        } else if time < BIRTH.start {
            (NAMING.end..BIRTH.start, "Back in time".into(), format!("Generation {}", grouped(shown)))
        } else {
            (BIRTH.start..f64::INFINITY, format!("The {name} is born"), format!("Generation {}", grouped(shown)))
        };
        TitleText { heading, note, opacity: opacity_during(chapter, time) }
    }
}
