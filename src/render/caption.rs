//! A caption along the bottom of each frame.

use ab_glyph::{Font, FontRef, GlyphId, point};

use super::{Image, Palette, lettering};
use crate::life::Size;

/// The font size is the frame's height divided by this number, if the text fits.
const FRAME_HEIGHT_IN_FONT_SIZES: f32 = 22.0;

/// The smallest font size, in pixels, that is used for text that fits.
const MIN_FONT_SIZE: f32 = 15.0;

// These lengths are multiples of the font size.
const LINE_HEIGHT: f32 = 1.2;
/// The space to the left and to the right of the text.
const SIDE_MARGIN: f32 = 0.8;
/// The space above and below the text, in total.
const VERTICAL_PADDING: f32 = 0.8;
/// The distance from the top of the band to the first line's baseline.
const FIRST_BASELINE: f32 = 1.3;

/// The opacity of the band behind the text.
const BAND_OPACITY: f32 = 0.82;

/// The power to which a pixel's coverage is raised. A value below 1 makes thin strokes look bolder.
const COVERAGE_GAMMA: f32 = 0.7;

/// Text on a translucent band. It is rasterised once, and can then be drawn on any number of frames of one size.
pub struct Caption {
    /// The fraction of each pixel that the letters cover, row by row from the top of the band to the frame's bottom.
    coverage: Vec<f32>,
    palette: Palette,
    /// The characters that the font lacks, and that are drawn as boxes.
    pub missing: String,
}

impl Caption {
    /// Rasterises `text` for frames of the given size. The letters are made smaller if they would not fit.
    pub fn new(text: &str, size: Size, palette: Palette) -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid");
        let lines: Vec<String> = text.lines().map(|line| line.replace(char::is_control, " ")).collect();
        let font_size = fitting_font_size(&font, &lines, size);
        let band_rows = (font_size * band_height(lines.len())) as usize;
        let mut coverage = vec![0.0; band_rows * size.width() as usize];
        for (index, line) in lines.iter().enumerate() {
            let pen = point(SIDE_MARGIN * font_size, font_size * (LINE_HEIGHT * index as f32 + FIRST_BASELINE));
            lettering::draw_line(&mut coverage, size.width(), &font, font_size, pen, line);
        }
        // A font gives glyph 0 for every character that it lacks.
        let missing = lines.concat().chars().filter(|&symbol| font.glyph_id(symbol) == GlyphId(0)).collect();
        Self { coverage, palette, missing }
    }

    pub fn draw_on(&self, image: &mut Image) {
        let mix = |from: f32, to: u8, fraction: f32| from + fraction * (f32::from(to) - from);
        // Both lists are walked from their ends, because the band lies at the bottom of the frame.
        for (pixel, &coverage) in image.pixels.iter_mut().rev().zip(self.coverage.iter().rev()) {
            let text_opacity = coverage.min(1.0).powf(COVERAGE_GAMMA);
            for ((channel, &band), &text) in pixel.iter_mut().zip(&self.palette.background).zip(&self.palette.live) {
                let behind_text = mix(f32::from(*channel), band, BAND_OPACITY);
                *channel = mix(behind_text, text, text_opacity).round() as u8;
            }
        }
    }
}

/// Returns the height of the band, as a multiple of the font size.
fn band_height(line_count: usize) -> f32 {
    LINE_HEIGHT * line_count as f32 + VERTICAL_PADDING
}

/// Returns the font size in pixels. Every line then fits the frame's width, and the band covers at most half the frame.
fn fitting_font_size(font: &FontRef<'_>, lines: &[String], frame: Size) -> f32 {
    let text_width = lines.iter().map(|line| lettering::line_width(font, line)).fold(0.0, f32::max);
    let preferred = (frame.height() as f32 / FRAME_HEIGHT_IN_FONT_SIZES).max(MIN_FONT_SIZE);
    let max_for_width = frame.width() as f32 / (text_width + 2.0 * SIDE_MARGIN);
    let max_for_height = frame.height() as f32 / (2.0 * band_height(lines.len()));
    preferred.min(max_for_width).min(max_for_height)
}
