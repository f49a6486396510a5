//! Scenes are played here without drawing them. The tests of the command line look at their frames.

use glam::DVec2;

use super::research::discover;
use super::*;
use crate::engine::Backend;
use crate::life::{Point, Rect, Size};
use crate::pattern::Pattern;
use crate::render::{ActivityMap, Camera, Style, View};
use crate::support::threads::Threads;
use crate::world::progress::Reporter;
use crate::world::simulation::Simulation;
use crate::world::{WorldRequest, WorldSpec, reader_limits};

const VIEWPORT: DVec2 = DVec2::new(640.0, 360.0);

fn scene(world: WorldSpec, camera: SceneCamera) -> Scene {
    Scene {
        title: "Mine".into(),
        world,
        keeps_seed: true,
        style: Style::of_window(View::Plain),
        seconds: 90.0,
        close_speed: 10.0,
        top_speed: 100.0,
        camera,
        centre: None,
        close_view: CloseView::Usual,
        generations_ahead: 0,
    }
}

fn soup(backend: &Backend) -> WorldSpec {
    WorldRequest { size: Some(Size::square(256)), seed: Some(3), ..Default::default() }.resolve(backend).unwrap().0
}

fn facts(simulation: &mut Simulation) -> WorldFacts {
    let population = simulation.population().unwrap();
    WorldFacts {
        generation: simulation.generation(),
        population: population.count,
        subject: population.bounds.unwrap(),
    }
}

fn begin(scene: Scene, backend: &Backend) -> (Director, Simulation) {
    let mut simulation = Simulation::new(&scene.world, backend).unwrap();
    let mut director = Director::new(scene, facts(&mut simulation), VIEWPORT, backend);
    while let Some(camera) = director.take_map_request() {
        director.receive_map(&ActivityMap::request(&mut simulation, camera).unwrap().wait().unwrap());
    }
    (director, simulation)
}

#[test]
fn a_pull_back_begins_on_live_cells_although_the_middle_is_empty() {
    let pattern = Pattern::from_text("2o$2o90000$90000b3o$90000bo$90001bo!", reader_limits()).unwrap();
    let world = WorldSpec::open(pattern, &crate::life::Rule::life());
    let camera = SceneCamera::PullBack { generations: 1000, max_widening: f64::INFINITY };
    let (director, mut simulation) = begin(scene(world, camera), &Backend::hashlife());
    assert!(director.has_begun() && director.camera().zoom >= 4.0);
    // The glider is chosen over the block, because it is active.
    assert_eq!(simulation.population_in(director.camera().visible()).unwrap().count, 5);
}

#[test]
fn the_discovery_is_the_rarest_object_and_its_pictures_show_it_forming() {
    let backend = Backend::cpu(Threads::SINGLE);
    let world = soup(&backend);
    let discovery = discover(&world, &backend, &mut Reporter::silent()).unwrap().unwrap();
    let mut simulation = Simulation::new(&world, &backend).unwrap();
    let mut code_at = |generation| {
        simulation.run_to(generation).unwrap();
        let found = crate::world::objects::identify(&mut simulation, discovery.bounds.middle(), 4);
        found.unwrap().wait().unwrap().map(|object| object.code)
    };
    assert_ne!(code_at(discovery.born_at - 1).as_ref(), Some(&discovery.code));
    assert_eq!(code_at(discovery.settled_at).as_ref(), Some(&discovery.code));
    assert!(crate::soups::rarity::Rarity::of(&world.rule, &discovery.code).unwrap().one_in() > 500.0);
    assert!(discovery.birth.iter().any(|picture| picture.layout.generation == discovery.born_at - 1));
    assert!(discovery.afterwards.last().unwrap().layout.generation >= discovery.settled_at);
}

#[test]
fn the_story_dives_to_the_object_names_it_and_runs_back_and_forth() {
    let backend = Backend::cpu(Threads::SINGLE);
    let world = soup(&backend);
    let discovery = discover(&world, &backend, &mut Reporter::silent()).unwrap().unwrap();
    let (mut director, mut simulation) = begin(scene(world, SceneCamera::Story), &backend);
    let mut headings = Vec::new();
    let mut replayed = Vec::new();
    while !director.is_over() {
        simulation.run_to(simulation.generation() + (director.speed() / 2.0) as u64).unwrap();
        director.advance(0.5, facts(&mut simulation), VIEWPORT);
        director.fade(0.5);
        headings.push(director.title(Captions::Titles, 0.0).unwrap().heading);
        replayed.extend(director.replayed_summary().map(|summary| summary.layout.generation));
    }
    headings.dedup();
    let name = crate::app::object_text::title_of(&discovery.code);
    assert!(headings.len() == 5 && headings[2].ends_with(&name), "{headings:?}");
    let centre = simulation.topology().wrap(director.camera().centre.cell);
    assert!(discovery.bounds.contains(Rect::of_cell(centre)));
    let earliest = replayed.iter().position(|generation| Some(generation) == replayed.iter().min()).unwrap();
    assert!(replayed[..earliest].iter().rev().is_sorted() && replayed[earliest..].is_sorted());
    assert!(replayed[earliest] < discovery.born_at && discovery.born_at < *replayed.last().unwrap());
}

#[test]
fn the_user_can_take_the_camera_and_it_flies_back_afterwards() {
    let backend = Backend::cpu(Threads::SINGLE);
    let scene = Scene { centre: Some(Point { x: 7, y: 9 }), ..scene(soup(&backend), SceneCamera::Widen(2.0)) };
    let (mut director, mut simulation) = begin(Scene { close_view: CloseView::Zoom(8.0), ..scene }, &backend);
    let opening = director.camera();
    assert_eq!((opening.centre.cell, opening.zoom), (Point { x: 7, y: 9 }, 8.0));
    let taken = Camera { zoom: 30.0, ..opening };
    director.steer(taken);
    director.advance(4.0, facts(&mut simulation), VIEWPORT);
    assert_eq!(director.camera(), taken);
    for _ in 0..2 {
        director.advance(4.0, facts(&mut simulation), VIEWPORT);
    }
    assert_eq!(director.camera(), opening);
    director.advance(90.0, facts(&mut simulation), VIEWPORT);
    assert_eq!(director.camera().zoom, 4.0);
}
