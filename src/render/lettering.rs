//! Measures and rasterises lines of text.

use ab_glyph::{Font, Point, ScaleFont};

/// Returns the width of a line of text, as a multiple of the font size.
pub fn line_width(font: &impl Font, line: &str) -> f32 {
    let unit_font = font.as_scaled(1.0);
    line.chars().map(|symbol| unit_font.h_advance(font.glyph_id(symbol))).sum()
}

/// Adds a line of text to `coverage`, which holds the fraction of each pixel that letters cover, in rows of `width`
/// pixels. The line's baseline begins at `pen`.
pub fn draw_line(coverage: &mut [f32], width: u32, font: &impl Font, font_size: f32, mut pen: Point, line: &str) {
    for id in line.chars().map(|symbol| font.glyph_id(symbol)) {
        if let Some(glyph) = font.outline_glyph(id.with_scale_and_position(font_size, pen)) {
            let corner = glyph.px_bounds().min;
            glyph.draw(|x, y, covered| {
                let column = (corner.x as u32 + x).min(width - 1);
                let row = corner.y as u32 + y;
                if let Some(pixel) = coverage.get_mut((row * width + column) as usize) {
                    *pixel += covered;
                }
            });
        }
        pen.x += font.as_scaled(font_size).h_advance(id);
    }
}
