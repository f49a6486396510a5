//! Decides which pixels of a picture are live cells.

/// Red, green, blue and opacity.
pub type Pixel = [u16; 4];

const BLACK: Pixel = [0, 0, 0, u16::MAX];
pub const WHITE: Pixel = [u16::MAX; 4];

/// The highest value of a channel, and of `lightness`.
const FULL: i32 = u16::MAX as i32;

/// A pixel that is lighter than this counts as white.
const WHITE_THRESHOLD: i32 = FULL / 16 * 15;

/// The number of different tones that are counted. Three are enough to tell whether a picture has more than two.
const MAX_COUNTED_TONES: usize = 3;

/// Returns `pixel`, with its colour set to zero if it is fully transparent, so that all such pixels are equal.
pub fn normalise_transparent(pixel: Pixel) -> Pixel {
    if pixel[3] == 0 { [0; 4] } else { pixel }
}

/// Returns how light a pixel looks, from 0 to `FULL`. The weights are those of Rec. 709 luma, in 256ths.
fn lightness([red, green, blue, _]: Pixel) -> i32 {
    (54 * i32::from(red) + 183 * i32::from(green) + 19 * i32::from(blue)) / 256
}

/// A colour, and the number of pixels that have it.
#[derive(Clone, Copy)]
struct ToneCount {
    tone: Pixel,
    count: u64,
}

impl ToneCount {
    fn is_transparent(self) -> bool {
        self.tone[3] == 0
    }
}

/// The statistics that a first pass collects about a picture's pixels.
#[derive(Default)]
pub struct ToneSurvey {
    /// The first `MAX_COUNTED_TONES` colours. Their counts are complete only if the picture has fewer than that.
    tones: Vec<ToneCount>,
    pixels: u64,
    /// The number of pixels that are mostly transparent.
    clear: u64,
    /// The number of pixels that are mostly opaque and nearly white.
    white: u64,
    /// The number of pixels that are mostly opaque and dark.
    dark: u64,
}

/// Says which pixels of a picture become live cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveTone {
    /// No pixel is live.
    None,
    /// The pixels of exactly this colour are live.
    Only(Pixel),
    /// The density of live cells follows the picture's darkness if `is_dark` is set, and otherwise its lightness.
    Dithered { is_dark: bool },
}

impl ToneSurvey {
    pub fn add(&mut self, row: &[Pixel]) {
        if self.tones.len() < MAX_COUNTED_TONES {
            for &pixel in row {
                match self.tones.iter().position(|known| known.tone == pixel) {
                    Some(index) => self.tones[index].count += 1,
                    None if self.tones.len() < MAX_COUNTED_TONES => {
                        self.tones.push(ToneCount { tone: pixel, count: 1 })
                    }
                    None => break,
                }
            }
        }
        self.pixels += row.len() as u64;
        for &pixel in row {
            let is_clear = i32::from(pixel[3]) < FULL / 2;
            self.clear += u64::from(is_clear);
            self.white += u64::from(!is_clear & (lightness(pixel) > WHITE_THRESHOLD));
            self.dark += u64::from(!is_clear & (lightness(pixel) < FULL / 2));
        }
    }

    /// Returns whether the picture has no tones other than opaque black and opaque white.
    pub fn is_black_and_white(&self) -> bool {
        self.tones.iter().all(|known| known.tone == BLACK || known.tone == WHITE)
    }

    /// Chooses the live tone, and returns it with a notice that explains the choice.
    pub fn choose(&self) -> (LiveTone, String) {
        match self.tones[..] {
            [] | [_] => (LiveTone::None, "the picture has only one tone, so no cell is live".into()),
            [first, second] => choose_rarer(first, second),
            _ => self.choose_dithering(),
        }
    }

    /// Decides whether the dark or the light parts of a picture with many tones are live, and returns a notice too.
    ///
    /// A logo stands on a clear or a white background, which should stay dead.
    fn choose_dithering(&self) -> (LiveTone, String) {
        // The background counts as clear if over a tenth of the pixels are clear, and as white if over two fifths of
        // them are white.
        let has_clear_background = self.clear > self.pixels / 10;
        let has_white_background = self.white > self.pixels / 5 * 2;
        let opaque_pixels = self.pixels - self.clear;
        let is_mostly_dark = 2 * self.dark > opaque_pixels;
        let is_dark = if has_clear_background { is_mostly_dark } else { has_white_background };
        let tone = if is_dark { "dark" } else { "light" };
        let notice = format!("the picture has many tones, so it is dithered; its {tone} parts are live");
        (LiveTone::Dithered { is_dark }, notice)
    }
}

/// Makes the rarer of a picture's two tones live, and returns a notice too. If they are equally common, a visible tone
/// is preferred to a transparent one, and then the darker to the lighter.
fn choose_rarer(first: ToneCount, second: ToneCount) -> (LiveTone, String) {
    let order = |known: ToneCount| (known.count, known.is_transparent(), lightness(known.tone));
    let (live, dead) = if order(first) <= order(second) { (first, second) } else { (second, first) };
    let [red, green, blue, opacity] = live.tone.map(|channel| channel >> 8);
    let name = if opacity == 0 {
        "transparent".into()
    } else if dead.is_transparent() {
        "opaque".into()
    } else if lightness(live.tone) < lightness(dead.tone) {
        format!("dark (#{red:02x}{green:02x}{blue:02x})")
    } else {
        format!("light (#{red:02x}{green:02x}{blue:02x})")
    };
    let reason = if live.count < dead.count { "the rarer" } else { "which are equally common" };
    (LiveTone::Only(live.tone), format!("the picture has two tones; its {name} pixels, {reason}, are live"))
}

impl LiveTone {
    /// Replaces `states` with the states of a row of pixels. `errors` carries the rounding errors of Floyd-Steinberg
    /// dithering from one row to the next.
    pub fn convert(self, row: &[Pixel], errors: &mut Vec<i32>, states: &mut Vec<u8>) {
        states.clear();
        let Self::Dithered { is_dark } = self else {
            states.extend(row.iter().map(|&pixel| u8::from(self == Self::Only(pixel))));
            return;
        };
        // The errors are in sixteenths, and that of column `x` is at index `x + 1`. A pixel passes 7 sixteenths of its
        // error to the right, and 3, 5 and 1 to the pixels below it, from left to right.
        errors.resize(row.len() + 1, 0);
        let mut last_error = 0;
        for (x, &pixel) in row.iter().enumerate() {
            let strength = if is_dark { FULL - lightness(pixel) } else { lightness(pixel) };
            let wanted = strength * i32::from(pixel[3] >> 8) / 255 + (errors[x + 1] + 7 * last_error) / 16;
            let error = if wanted > FULL / 2 { wanted - FULL } else { wanted };
            states.push(u8::from(wanted > FULL / 2));
            errors[x] = if x == 0 { 0 } else { errors[x] + 3 * error };
            errors[x + 1] = 5 * error + last_error;
            last_error = error;
        }
    }
}
