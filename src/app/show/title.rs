//! The words over a scene: large letters in the bottom-left corner, on a soft shadow.

use ab_glyph::{FontRef, VariableFont, point};

use crate::life::Size;
use crate::render::{Image, Palette, lettering, smoothstep};

/// The heading's font size is the frame's height divided by this number, if the text fits.
const FRAME_HEIGHT_IN_FONT_SIZES: f32 = 15.0;

// These lengths are multiples of the heading's font size.
const NOTE_FONT_SIZE: f32 = 0.62;
/// The space to the left of the text, and below its last baseline.
const MARGIN: f32 = 1.0;
const NOTE_LINE_HEIGHT: f32 = 0.9;
const CAPITAL_HEIGHT: f32 = 0.6;
/// The shadow fades away over this distance from the text.
const SHADOW_REACH: f32 = 2.6;

const SHADOW_OPACITY: f32 = 0.7;
const HEADING_WEIGHT: f32 = 600.0;
const NOTE_WEIGHT: f32 = 450.0;

/// What is written over the scenes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Captions {
    None,
    Titles,
    WithStatistics,
}

#[derive(Clone, Debug)]
pub struct TitleText {
    pub heading: String,
    /// A smaller line under the heading. It may be empty.
    pub note: String,
    pub opacity: f32,
}

/// A title as pixels. It is kept from frame to frame, and drawn anew only when its words change.
#[derive(Default)]
pub struct TitleCard {
    drawn_for: Option<(String, String, Size, Palette)>,
    pub width: usize,
    /// The pixels in sRGB with straight alpha, row by row. The card lies in the frame's bottom-left corner.
    pub pixels: Vec<[u8; 4]>,
}

fn inter(weight: f32) -> FontRef<'static> {
    let mut font = FontRef::try_from_slice(ttf_inter::REGULAR).expect("the built-in font is valid");
    font.set_variation(b"wght", weight);
    font
}

impl TitleCard {
    /// Makes the card show `text` in a frame of this size. Returns whether its pixels have changed.
    pub fn update(&mut self, text: &TitleText, frame: Size, palette: Palette) -> bool {
        let [heading, note] = [&text.heading, &text.note].map(|line| line.replace(char::is_control, " "));
        let wanted = (heading, note, frame, palette);
        if self.drawn_for.as_ref() == Some(&wanted) {
            return false;
        }
        self.draw(&wanted.0, &wanted.1, frame, palette);
        self.drawn_for = Some(wanted);
        true
    }

    fn draw(&mut self, heading: &str, note: &str, frame: Size, palette: Palette) {
        let heading_font = inter(HEADING_WEIGHT);
        let note_font = inter(NOTE_WEIGHT);
        let text_width =
            lettering::line_width(&heading_font, heading).max(NOTE_FONT_SIZE * lettering::line_width(&note_font, note));
        let fitting_size = frame.width() as f32 / (text_width + 2.0 * MARGIN);
        let font_size = (frame.height() as f32 / FRAME_HEIGHT_IN_FONT_SIZES).min(fitting_size);
        let note_height = if note.is_empty() { 0.0 } else { NOTE_LINE_HEIGHT };
        let width = ((font_size * (MARGIN + text_width + SHADOW_REACH)) as u32).clamp(1, frame.width());
        let height = ((font_size * (SHADOW_REACH + CAPITAL_HEIGHT + note_height + MARGIN)) as u32).max(1);

        let mut coverage = vec![0.0; (width * height) as usize];
        let pen = point(MARGIN * font_size, (SHADOW_REACH + CAPITAL_HEIGHT) * font_size);
        lettering::draw_line(&mut coverage, width, &heading_font, font_size, pen, heading);
        let pen = pen + point(0.0, note_height * font_size);
        lettering::draw_line(&mut coverage, width, &note_font, NOTE_FONT_SIZE * font_size, pen, note);

        self.width = width as usize;
        self.pixels.clear();
        let shadow_within = |font_sizes: f32| smoothstep(f64::from(font_sizes / SHADOW_REACH)) as f32;
        for (y, row) in coverage.chunks(self.width).enumerate() {
            let row_shadow = SHADOW_OPACITY * shadow_within(y as f32 / font_size);
            for (x, covered) in row.iter().enumerate() {
                let shadow = row_shadow * shadow_within(MARGIN + text_width + SHADOW_REACH - x as f32 / font_size);
                let letter = covered.min(1.0);
                let alpha = letter + shadow * (1.0 - letter);
                let [red, green, blue] = std::array::from_fn(|channel| {
                    mix(palette.background[channel], palette.live[channel], letter / alpha.max(f32::MIN_POSITIVE))
                });
                self.pixels.push([red, green, blue, mix(0, u8::MAX, alpha)]);
            }
        }
    }

    pub fn draw_on(&self, image: &mut Image, opacity: f32) {
        let frame_rows = image.pixels.rchunks_mut(image.size.width() as usize);
        for (frame_row, card_row) in frame_rows.zip(self.pixels.rchunks(self.width)) {
            for (pixel, [colour @ .., alpha]) in frame_row.iter_mut().zip(card_row) {
                for (channel, &own) in pixel.iter_mut().zip(colour) {
                    *channel = mix(*channel, own, opacity * f32::from(*alpha) / 255.0);
                }
            }
        }
    }
}

fn mix(from: u8, to: u8, fraction: f32) -> u8 {
    (f32::from(from) + fraction * (f32::from(to) - f32::from(from)) + 0.5) as u8
}
