//! Paints a test's window as the real one is painted.

use std::cell::RefCell;
use std::rc::Rc;

use super::TestWindow;
use crate::app::viewer::shell::Screen;
use crate::gpu::render_pass;
use crate::life::Size;
use crate::render::{Image, Offscreen};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Keeps egui's changes to its textures until a picture is wanted.
#[derive(Clone, Default)]
pub struct Painter(Rc<RefCell<Textures>>);

#[derive(Default)]
struct Textures {
    changes: Vec<(egui::TextureId, egui::epaint::ImageDelta)>,
    renderer: Option<egui_wgpu::Renderer>,
}

impl egui_kittest::TestRenderer for Painter {
    fn handle_delta(&mut self, delta: &mut egui::TexturesDelta) {
        let changes = delta.set.drain().flat_map(|(id, images)| images.into_iter().map(move |image| (id, image)));
        self.0.borrow_mut().changes.extend(changes);
        delta.free.clear();
    }
}

/// Paints the last frame, at one pixel a point.
pub fn paint(TestWindow(harness, painter): &mut TestWindow) -> Image {
    let shapes = harness.ctx.tessellate(harness.output().shapes.clone(), 1.0);
    let size_in_pixels = <[f32; 2]>::from(harness.ctx.content_rect().size()).map(|side| side as u32);
    let explorer = harness.state_mut().as_mut().unwrap();
    let Textures { changes, renderer } = &mut *painter.0.borrow_mut();
    let gpu = explorer.view.renderer.gpu.clone();
    let renderer = renderer.get_or_insert_with(|| egui_wgpu::Renderer::new(&gpu.device, FORMAT, Default::default()));
    for (id, image) in changes.drain(..) {
        renderer.update_texture(&gpu.device, &gpu.queue, id, &image);
    }

    let offscreen = Offscreen::new(&gpu, Size::of(size_in_pixels[0], size_in_pixels[1]), FORMAT).unwrap();
    let mut encoder = gpu.encoder("test");
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: 1.0 };
    explorer.draw(&mut encoder, &offscreen.target).unwrap();
    let mut commands = renderer.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen);
    renderer.render(&mut render_pass(&mut encoder, &offscreen.target).forget_lifetime(), &shapes, &screen);
    commands.push(encoder.finish());
    gpu.submit_all(commands).unwrap();
    offscreen.read().unwrap()
}
