//! The minimap, which shows the whole world in a corner, with a frame round what is in view.

use egui::{Sense, Stroke, StrokeKind, vec2};
use glam::DVec2;

use super::auto_camera::AutoCamera;
use super::overlay::NARROW_VIEW;
use super::widgets;
use crate::app::viewer::theme::MARGIN;
use crate::app::viewer::world_view::WorldView;
use crate::render::{Camera, DrawParams, Motion, Style};

/// The limits on the sides of the map, in points.
const MAX_SIDE: f32 = 160.0;
const MAX_SIDE_IF_NARROW: f32 = 112.0;
const MIN_SIDE: f32 = 40.0;

#[derive(Clone, Copy)]
pub struct Minimap {
    pub rect: egui::Rect,
    /// The parameters with which the renderer draws the world inside `rect`.
    pub params: DrawParams,
}

/// Paints the map's frames, and moves the camera if the map is clicked or dragged. Returns `None`, and shows no map, if
/// the whole world is in view or the canvas is too small.
pub fn show(
    ui: &egui::Ui,
    canvas: egui::Rect,
    view: &mut WorldView,
    auto_camera: &mut AutoCamera,
    style: Style,
) -> Option<Minimap> {
    let status = view.status.as_ref()?;
    let subject = status.subject();
    let mut camera = view.camera();
    camera.centre = camera.centre.wrapped(status.topology);
    if camera.visible().contains(subject) || canvas.size().min_elem() < 2.0 * MAX_SIDE {
        return None;
    }
    let is_narrow = canvas.width() < NARROW_VIEW;
    let max_side = if is_narrow { MAX_SIDE_IF_NARROW } else { MAX_SIDE };
    let corner = if is_narrow { egui::Align2::RIGHT_TOP } else { egui::Align2::RIGHT_BOTTOM };
    let shape = vec2(subject.width() as f32, subject.height() as f32);
    let size = (shape * max_side / shape.max_elem()).max(egui::Vec2::splat(MIN_SIDE)).round();
    let rect = corner.align_size_within_rect(size, canvas.shrink(MARGIN));
    let map = Camera::fitted(subject, view.to_pixels(size).round(), 1.0);

    let response =
        ui.interact(rect, ui.scope_id().with("minimap"), Sense::DRAG).on_hover_cursor(egui::CursorIcon::PointingHand);
    widgets::describe(&response, egui::Role::Image, "Minimap", None);
    if let Some(position) = response.interact_pointer_pos() {
        let goal = Camera { centre: map.position_at(view.to_pixels(rect.clamp(position) - rect.min)), ..camera };
        auto_camera.follows_cells = false;
        if response.drag_started() {
            view.motion.camera = camera;
            view.motion.fly_to(goal);
        } else if response.drag_delta() != egui::Vec2::ZERO {
            view.motion = Motion::new(goal);
        }
    }

    let on_map = |pixel: DVec2| rect.min + view.to_points(map.pixel_of(camera.position_at(pixel)));
    let seen = egui::Rect::from_two_pos(rect.clamp(on_map(DVec2::ZERO)), rect.clamp(on_map(camera.viewport)));
    // The frame round what is in view has a minimum size, so that it can be seen at any zoom.
    let seen = egui::Rect::from_center_size(seen.center(), seen.size().max(vec2(6.0, 6.0)));
    let painter = ui.painter();
    let palette = style.palette;
    painter.rect_stroke(rect, 0.0, Stroke::new(4.0, widgets::colour(palette.background)), StrokeKind::Outside);
    painter.rect_stroke(rect, 0.0, Stroke::new(1.0, widgets::colour(palette.ash)), StrokeKind::Outside);
    painter.rect_stroke(seen, 0.0, Stroke::new(3.5, widgets::colour(palette.background)), StrokeKind::Middle);
    painter.rect_stroke(seen, 0.0, Stroke::new(1.5, widgets::colour(palette.live)), StrokeKind::Middle);
    let style = Style { grid_lines: false, ..style };
    let corner = view.to_pixels(rect.min.to_vec2()).round();
    Some(Minimap { rect, params: DrawParams { corner, is_map: true, ..DrawParams::new(map, style) } })
}
