//! A caption along the bottom of each frame.

use ab_glyph::{Font, FontRef, ScaleFont, point};

use super::{Image, Palette};
use crate::life::Size;

/// Text, drawn once for all the frames of one size.
pub struct Caption {
    /// The rows from the top of its band to the bottom of the frame, with how much of each pixel the letters cover.
    coverage: Vec<f32>,
    palette: &'static Palette,
    /// The characters that the font lacks, and that are drawn as boxes.
    pub missing: String,
}

impl Caption {
    /// The letters are made smaller if they would not fit.
    pub fn new(text: &str, size: Size, palette: &'static Palette) -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid");
        let lines: Vec<String> = text.lines().map(|line| line.replace(char::is_control, " ")).collect();
        let (width, height) = (size.width() as f32, size.height() as f32);
        let unit = font.as_scaled(1.0);
        let length = |line: &String| line.chars().map(|symbol| unit.h_advance(font.glyph_id(symbol))).sum::<f32>();
        let longest = lines.iter().map(length).fold(0.0, f32::max);
        let scale =
            (height / 22.0).max(15.0).min(width / (longest + 1.6)).min(height / (lines.len() as f32 * 2.4 + 1.6));
        let rows = (scale * (1.2 * lines.len() as f32 + 0.8)) as usize;
        let mut coverage = vec![0.0; rows * size.width() as usize];
        for (index, line) in lines.iter().enumerate() {
            let mut pen = point(0.8 * scale, scale * (1.2 * index as f32 + 1.3));
            for id in line.chars().map(|symbol| font.glyph_id(symbol)) {
                if let Some(outline) = font.outline_glyph(id.with_scale_and_position(scale, pen)) {
                    let corner = outline.px_bounds().min;
                    outline.draw(|x, y, share| {
                        let (x, y) = ((corner.x as u32 + x).min(size.width() - 1), corner.y as u32 + y);
                        if let Some(pixel) = coverage.get_mut((y * size.width() + x) as usize) {
                            *pixel += share;
                        }
                    });
                }
                pen.x += scale * unit.h_advance(id);
            }
        }
        let missing = lines.concat().chars().filter(|&symbol| font.glyph_id(symbol).0 == 0).collect();
        Self { coverage, palette, missing }
    }

    pub fn draw_on(&self, image: &mut Image) {
        /// How much of the picture the band hides.
        const BAND: f32 = 0.82;
        let mix = |from: f32, to: u8, share: f32| from + share * (f32::from(to) - from);
        for (pixel, &share) in image.pixels.iter_mut().rev().zip(self.coverage.iter().rev()) {
            for ((part, &background), &live) in pixel.iter_mut().zip(&self.palette.background).zip(&self.palette.live) {
                *part = mix(mix(f32::from(*part), background, BAND), live, share.min(1.0).powf(0.7)).round() as u8;
            }
        }
    }
}
