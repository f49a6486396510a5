//! Pixels against what the CPU works out from the cells.

use std::sync::Arc;

use glam::DVec2;

use super::*;
use crate::engine::Backend;
use crate::gpu::{Gpu, fullscreen_source};
use crate::life::{BitGrid, Density, Edges, Point, Rect, Size};
use crate::pattern::Pattern;
use crate::support::threads::Threads;
use crate::testing::{Compilers, assert_valid_shader, gpu};
use crate::world::simulation::Simulation;
use crate::world::{WorldRequest, reader_limits};

const VIEWPORT: DVec2 = DVec2::new(96.0, 64.0);

fn style(view: View) -> Style {
    Style { view, palette: "mono".parse().unwrap(), cells: CellShape::Square, grid_lines: false }
}

fn build(request: WorldRequest, backend: &Backend) -> Simulation {
    Simulation::new(&request.resolve(backend).unwrap().0, backend).unwrap()
}

fn soup(size: Size, edges: Edges, density: f64, backend: &Backend) -> Simulation {
    let density = Density::new(density).ok();
    build(WorldRequest { size: Some(size), edges: Some(edges), density, seed: Some(1), ..Default::default() }, backend)
}

fn pattern(text: &str, backend: &Backend) -> Simulation {
    let pattern = Arc::new(Pattern::from_text(text, reader_limits()).unwrap());
    build(WorldRequest { pattern: Some((pattern, String::new())), ..Default::default() }, backend)
}

struct TestRenderer {
    renderer: Renderer,
    offscreen: Offscreen,
}

impl TestRenderer {
    fn new(gpu: &Arc<Gpu>, format: wgpu::TextureFormat) -> Self {
        let offscreen = Offscreen::new(gpu, Size::of(VIEWPORT.x as u32, VIEWPORT.y as u32), format).unwrap();
        Self { renderer: Renderer::new(gpu.clone()).unwrap(), offscreen }
    }

    /// The green of each pixel.
    fn draw_frame(&mut self, simulation: &mut Simulation, centre: WorldPosition, zoom: f64, style: Style) -> Vec<u8> {
        let camera = Camera { centre, zoom, viewport: VIEWPORT };
        self.renderer
            .set_detail(
                simulation
                    .summarise(ViewRequest { camera, margin: 0.0, with_activity: true }.layout(simulation))
                    .unwrap(),
            )
            .unwrap();
        self.draw(DrawParams::new(camera, style))
    }

    fn draw(&mut self, params: DrawParams) -> Vec<u8> {
        let mut encoder = self.renderer.gpu.encoder("test");
        self.renderer.draw(&mut encoder, &self.offscreen.target, params).unwrap();
        self.renderer.gpu.submit(encoder).unwrap();
        self.offscreen.read().unwrap().pixels.iter().map(|pixel| pixel[1]).collect()
    }
}

fn test_renderer() -> (TestRenderer, Backend) {
    let gpu = gpu();
    (TestRenderer::new(&gpu, wgpu::TextureFormat::Rgba8Unorm), Backend::gpu(gpu))
}

/// The share of each pixel that live cells cover.
fn densities(simulation: &mut Simulation, camera: Camera) -> Vec<f64> {
    let visible = camera.visible();
    let cells: BitGrid = simulation.read(visible).unwrap();
    let mut covered = vec![0.0; (VIEWPORT.x * VIEWPORT.y) as usize];
    for (x, y, _) in cells.cells() {
        let start = camera.pixel_of(WorldPosition::corner_of(visible.corner() + Point { x: x.into(), y: y.into() }));
        let (start, end) = (start.max(DVec2::ZERO), (start + camera.zoom).min(VIEWPORT));
        for row in start.y as usize..end.y.ceil() as usize {
            for column in start.x as usize..end.x.ceil() as usize {
                let pixel = DVec2::new(column as f64, row as f64);
                covered[row * VIEWPORT.x as usize + column] +=
                    (end.min(pixel + 1.0) - start.max(pixel)).element_product();
            }
        }
    }
    covered
}

/// The plain view's grey, in the mono palette, where no cell is lonely.
fn expected_grey(density: f64, zoom: f64) -> f64 {
    let far = smoothstep((1.0 - zoom.log2()) / 3.0);
    255.0 * (density * (1.0 - far) + (1.6 * density).min(1.0).sqrt() * far)
}

#[track_caller]
fn assert_true_densities(
    test_renderer: &mut TestRenderer,
    simulation: &mut Simulation,
    centre: WorldPosition,
    zoom: f64,
) {
    let pixels = test_renderer.draw_frame(simulation, centre, zoom, style(View::Plain));
    let densities = densities(simulation, Camera { centre, zoom, viewport: VIEWPORT });
    assert!(densities.iter().any(|&density| density > 0.0));
    for (index, (&got, density)) in pixels.iter().zip(densities).enumerate() {
        let wanted = expected_grey(density, zoom);
        assert!((f64::from(got) - wanted).abs() < 1.6, "zoom {zoom}, pixel {index}: {got}, not {wanted}");
    }
}

#[test]
fn pixels_show_the_true_density_at_every_scale_on_both_engines_and_round_a_torus() {
    let (mut test_renderer, on_gpu) = test_renderer();
    for backend in [on_gpu, Backend::cpu(Threads::start(None).unwrap())] {
        let mut simulation = soup(Size::of(1536, 768), Edges::Wrap, 0.3, &backend);
        let seam = WorldPosition::corner_of(Point { x: 768 + 5 * 1536, y: -384 });
        for zoom in [1.0 / 32.0, 1.0 / 8.0, 0.5, 1.0] {
            assert_true_densities(&mut test_renderer, &mut simulation, seam, zoom);
        }
        for zoom in [2.0, 3.7, 29.0] {
            assert_true_densities(&mut test_renderer, &mut simulation, seam.moved(DVec2::new(0.37, -1.81)), zoom);
        }
    }
}

#[test]
fn the_picture_is_exact_a_billion_cells_from_the_origin() {
    let (mut test_renderer, backend) = test_renderer();
    let mut simulation = pattern("#CXRLE Pos=1000000001,-1000000003\nx = 3, y = 3\nbo$2bo$3o!", &backend);
    let centre = WorldPosition::middle_of(simulation.extent()).moved(DVec2::new(0.123, 0.456));
    for zoom in [5.3, 64.0] {
        assert_true_densities(&mut test_renderer, &mut simulation, centre, zoom);
    }
}

#[test]
fn a_fine_regular_pattern_shows_no_moire_between_the_levels() {
    let (mut test_renderer, backend) = test_renderer();
    let mut simulation = soup(Size::square(512), Edges::Wrap, 0.0, &backend);
    let mut dots = BitGrid::new(Size::square(512), 1);
    (0..512).step_by(2).for_each(|y| dots.row_mut(y, 0).fill(0x5555_5555_5555_5555));
    simulation.write(Point::default(), &dots).unwrap();
    for zoom in [0.61, 0.47, 0.26, 0.093] {
        let pixels = test_renderer.draw_frame(&mut simulation, WorldPosition::default(), zoom, style(View::Plain));
        assert!(pixels.iter().all(|&grey| (f64::from(grey) - expected_grey(0.25, zoom)).abs() < 1.6), "{zoom}");
    }
}

#[test]
fn ash_and_a_lone_glider_are_visible_from_afar_in_every_view() {
    let (mut test_renderer, backend) = test_renderer();
    let mut ash = soup(Size::square(2048), Edges::Wrap, 0.03, &backend);
    let mut glider = pattern("bo$2bo$3o!", &backend);
    glider.leave_margin().unwrap();
    for view in View::ALL {
        assert!(
            test_renderer
                .draw_frame(&mut ash, WorldPosition::default(), 1.0 / 64.0, style(view))
                .iter()
                .all(|&grey| grey > 35),
            "{view}"
        );
        test_renderer.renderer.forget();
        for zoom in [0.2, 0.013, 1.0 / 2048.0] {
            assert!(
                test_renderer
                    .draw_frame(&mut glider, WorldPosition::default(), zoom, style(view))
                    .iter()
                    .any(|&grey| grey > 120),
                "{view} {zoom}"
            );
        }
    }
}

fn grey_at(pixels: &[u8], x: usize, y: usize) -> u8 {
    pixels[y * VIEWPORT.x as usize + x]
}

#[test]
fn activity_trails_and_dying_states_have_their_own_colours() {
    let (mut test_renderer, backend) = test_renderer();
    // At this camera, cell (x, y) is round pixel (8x + 4, 8y + 4).
    let centre = WorldPosition::corner_of(Point { x: 6, y: 4 });
    let mut simulation = pattern("2o8bo$2o!", &backend);
    let pixels = test_renderer.draw_frame(&mut simulation, centre, 8.0, style(View::Activity));
    assert!(grey_at(&pixels, 4, 4) == 0x6a && grey_at(&pixels, 84, 4) > 0xb0);

    while simulation.generation() < 1 {
        simulation.advance(1, crate::engine::ADVANCE_BUDGET).unwrap();
    }
    let pixels = test_renderer.draw_frame(&mut simulation, centre, 8.0, style(View::Trail));
    assert!(
        grey_at(&pixels, 4, 4) == 255 && (60..200).contains(&grey_at(&pixels, 84, 4)) && grey_at(&pixels, 44, 4) == 0
    );

    let pixels = test_renderer.draw_frame(
        &mut pattern("x = 4, y = 1, rule = 345/2/4\nABC!", &backend),
        centre,
        8.0,
        style(View::Plain),
    );
    assert!([4, 12, 20, 28].map(|x| grey_at(&pixels, x, 4)).windows(2).all(|pair| pair[0] > pair[1] + 30));
}

#[test]
fn oscillators_are_told_from_still_lifes_also_across_a_seam() {
    let (mut test_renderer, on_gpu) = test_renderer();
    let centre = WorldPosition::corner_of(Point { x: 6, y: 4 });
    for backend in [on_gpu, Backend::hashlife()] {
        let mut simulation = pattern("2o$2o4b3o!", &backend);
        simulation.leave_margin().unwrap();
        let pixels = test_renderer.draw_frame(&mut simulation, centre, 8.0, style(View::Activity));
        assert_eq!([(4, 4), (52, 12), (60, 12)].map(|(x, y)| grey_at(&pixels, x, y)), [0x6a, 0xa0, 0xa0]);
    }
    // The block and the blinker each lie half on either side.
    let torus = "#CXRLE Pos=-5,-6\nx = 10, y = 7, rule = B3/S23:T10,12\no8bo$o8bo5$2o7bo!";
    let mut simulation = pattern(torus, &Backend::cpu(Threads::start(None).unwrap()));
    let centre = WorldPosition::corner_of(Point { x: 1, y: -2 });
    let pixels = test_renderer.draw_frame(&mut simulation, centre, 8.0, style(View::Activity));
    assert_eq!([(4, 4), (4, 52), (76, 52)].map(|(x, y)| grey_at(&pixels, x, y)), [0x6a, 0xa0, 0xa0]);
}

#[test]
fn a_pull_back_ends_with_the_breeders_triangle_filling_the_view() {
    const SECONDS: f64 = 21.0;
    const FRAME_SECONDS: f64 = 0.25;
    let (mut test_renderer, _) = test_renderer();
    let breeder = Arc::new(Pattern::from_preset(crate::pattern::Preset::named("breeder").unwrap()));
    let request = WorldRequest { pattern: Some((breeder, String::new())), ..Default::default() };
    let mut simulation = build(request, &Backend::hashlife());
    let close = Camera { centre: WorldPosition::default(), zoom: 8.0, viewport: VIEWPORT };
    let pull_back = PullBack::new(close, 0, 1_000_000_000, SECONDS, Tour::CLOSE_SPEED);
    for frame in 0..(SECONDS / FRAME_SECONDS) as u32 {
        let speed = pull_back.speed(f64::from(frame) * FRAME_SECONDS, simulation.generation());
        simulation.run_to(simulation.generation() + (speed * FRAME_SECONDS) as u64).unwrap();
    }
    assert!(simulation.generation() > 500_000_000);

    let camera = pull_back.goal(SECONDS, simulation.population().unwrap().bounds.unwrap(), VIEWPORT);
    let pixels = test_renderer.draw_frame(&mut simulation, camera.centre, camera.zoom, style(View::Plain));
    let is_lit = |(x, y)| grey_at(&pixels, x, y) > 90;
    assert_eq!([(48, 26), (27, 47), (69, 47), (12, 17)].map(is_lit), [true, true, true, false]);
}

#[test]
fn a_summary_is_known_to_cover_a_view_until_that_widens() {
    let (mut test_renderer, backend) = test_renderer();
    let mut simulation = soup(Size::square(512), Edges::Wrap, 0.3, &backend);
    let centre = WorldPosition::corner_of(Point { x: 250, y: 0 });
    test_renderer.draw_frame(&mut simulation, centre, 2.0, style(View::Plain));
    let covers = |zoom| test_renderer.renderer.has_detail_for(Camera { centre, zoom, viewport: VIEWPORT });
    assert_eq!([4.0, 2.0, 1.0].map(covers), [true, true, false]);
}

#[test]
fn the_copies_of_a_torus_are_dimmed_beyond_an_outline() {
    let (mut test_renderer, backend) = test_renderer();
    let mut simulation = soup(Size::square(8), Edges::Wrap, 1.0, &backend);
    let camera = Camera { centre: WorldPosition::default(), zoom: 4.0, viewport: VIEWPORT };
    test_renderer.draw_frame(&mut simulation, camera.centre, camera.zoom, style(View::Plain));
    let params =
        DrawParams { main_copy: Some(Size::square(8).centred()), ..DrawParams::new(camera, style(View::Plain)) };
    let pixels = test_renderer.draw(params);
    assert!(
        grey_at(&pixels, 63, 32) == 255
            && grey_at(&pixels, 64, 32) == 0x6a
            && (70..80).contains(&grey_at(&pixels, 70, 32))
    );
}

#[test]
fn a_dead_border_and_grid_lines_are_drawn() {
    let (mut test_renderer, backend) = test_renderer();
    let mut simulation = soup(Size::square(2), Edges::Dead, 0.0, &backend);
    let pixels = test_renderer.draw_frame(
        &mut simulation,
        WorldPosition::default(),
        20.0,
        Style { grid_lines: true, ..style(View::Plain) },
    );
    let [outside, border, inside, line] = [5, 27, 38, 48].map(|x| grey_at(&pixels, x, 22));
    assert!(inside == 0 && line > 10 && outside > 10 && border > 90, "{outside} {border} {inside} {line}");
    let far_away = WorldPosition::middle_of(Rect::of_cell(Point { x: 1 << 32, y: 0 }));
    assert!(
        test_renderer
            .draw_frame(&mut simulation, far_away, 20.0, style(View::Plain))
            .iter()
            .all(|&grey| grey == outside)
    );
}

#[test]
fn an_srgb_target_gets_the_same_colours() {
    let (mut plain, backend) = test_renderer();
    let mut srgb = TestRenderer::new(&plain.renderer.gpu, wgpu::TextureFormat::Rgba8UnormSrgb);
    let mut simulation = soup(Size::square(300), Edges::Wrap, 0.1, &backend);
    let [first, second] = [&mut plain, &mut srgb].map(|test_renderer| {
        test_renderer.draw_frame(&mut simulation, WorldPosition::default(), 0.4, style(View::Activity))
    });
    assert!(first.iter().zip(second).all(|(first, second)| first.abs_diff(second) <= 1));
}

#[test]
fn every_shader_of_the_renderer_is_valid() {
    for (name, source) in
        [("layer", layer::LAYER_SHADER), ("glow", layer::GLOW_SHADER), ("ground", ground::GROUND_SHADER)]
    {
        assert_valid_shader(name, &fullscreen_source(source), Compilers::All);
    }
    assert_valid_shader("exposure", layer::EXPOSURE_SHADER, Compilers::All);
    for view in View::ALL {
        for cells in [CellShape::Soft, CellShape::Square] {
            let source = fullscreen_source(&field::FieldVariant { view, cells }.source());
            assert_valid_shader(&format!("field-{view}-{cells}"), &source, Compilers::All);
        }
    }
}

#[test]
fn soft_cells_are_rounded_join_their_neighbours_and_fade_but_are_square_while_edited() {
    let (mut test_renderer, backend) = test_renderer();
    let soft = Style { cells: CellShape::Soft, ..style(View::Plain) };
    // At this camera, cell (x, y) covers the 16 pixels from (16x, 16y) on. The cell at (5, 0) dies.
    let centre = WorldPosition::corner_of(Point { x: 3, y: 2 });
    let mut simulation = pattern("2o3bo$obo$bo!", &backend);
    let pixels = test_renderer.draw_frame(&mut simulation, centre, 16.0, soft);
    let [middle, corner, between, neck] = [(88, 8), (80, 0), (16, 8), (32, 32)].map(|(x, y)| grey_at(&pixels, x, y));
    assert!(middle == 255 && corner == 0 && between == 255 && neck > 128, "{middle} {corner} {between} {neck}");
    let params = DrawParams::new(Camera { centre, zoom: 16.0, viewport: VIEWPORT }, soft);
    assert_eq!(grey_at(&test_renderer.draw(DrawParams { is_being_edited: true, ..params }), 80, 0), 255);

    test_renderer.renderer.advance(0.1);
    simulation.run_to(1).unwrap();
    test_renderer.draw_frame(&mut simulation, centre, 16.0, soft);
    for wanted in [191, 128, 64, 0] {
        test_renderer.renderer.advance(0.025);
        let pixels = test_renderer.draw(params);
        assert!(grey_at(&pixels, 88, 8).abs_diff(wanted) <= 2 && grey_at(&pixels, 8, 8) == 255);
    }
}

#[test]
fn a_sparse_pattern_is_bright_from_afar_but_a_field_of_ash_is_not() {
    let (mut test_renderer, backend) = test_renderer();
    let mut field = soup(Size::square(4096), Edges::Dead, 0.03, &backend);
    let mut middle_at = |zoom| {
        grey_at(&test_renderer.draw_frame(&mut field, WorldPosition::default(), zoom, style(View::Plain)), 48, 32)
    };
    assert!(middle_at(1.0 / 32.0) < 110);

    let mut square = soup(Size::square(4096), Edges::Dead, 0.0, &backend);
    square.write(Point { x: -512, y: -512 }, &field.read(Size::square(1024).centred()).unwrap()).unwrap();
    let pixels = test_renderer.draw_frame(&mut square, WorldPosition::default(), 1.0 / 32.0, style(View::Plain));
    assert!(grey_at(&pixels, 48, 32) > 170);
}
