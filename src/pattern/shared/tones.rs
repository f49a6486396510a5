//! Decides which pixels of a picture are live cells.

/// Red, green, blue and opacity.
pub type Pixel = [u16; 4];

const FULL: i32 = u16::MAX as i32;

/// Makes all fully transparent pixels equal.
pub fn seen(pixel: Pixel) -> Pixel {
    if pixel[3] == 0 { [0; 4] } else { pixel }
}

fn lightness([red, green, blue, _]: Pixel) -> i32 {
    (54 * i32::from(red) + 183 * i32::from(green) + 19 * i32::from(blue)) / 256
}

/// What a first pass over the pixels finds.
#[derive(Default)]
pub struct ToneSurvey {
    /// The first three colours, each with its pixels.
    tones: Vec<(Pixel, u64)>,
    pixels: u64,
    /// Those that are mostly transparent, and of the others those that are nearly white, and those that are dark.
    clear: u64,
    white: u64,
    dark: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveTone {
    None,
    Only(Pixel),
    /// Live cells are as dense as the picture is light, or as it is dark.
    Dithered {
        is_dark: bool,
    },
}

impl ToneSurvey {
    pub fn add(&mut self, row: &[Pixel]) {
        for &pixel in row.iter().take(if self.tones.len() < 3 { row.len() } else { 0 }) {
            match self.tones.iter().position(|&(tone, _)| tone == pixel) {
                Some(known) => self.tones[known].1 += 1,
                None if self.tones.len() < 3 => self.tones.push((pixel, 1)),
                None => break,
            }
        }
        self.pixels += row.len() as u64;
        for &pixel in row {
            let is_clear = i32::from(pixel[3]) < FULL / 2;
            self.clear += u64::from(is_clear);
            self.white += u64::from(!is_clear & (lightness(pixel) > FULL / 16 * 15));
            self.dark += u64::from(!is_clear & (lightness(pixel) < FULL / 2));
        }
    }

    /// Also returns a notice, unless the picture says that white is live and has no other tone but black.
    pub fn choose(&self, says_white: bool) -> (LiveTone, Option<String>) {
        const BLACK_AND_WHITE: [Pixel; 2] = [[0, 0, 0, u16::MAX], [u16::MAX; 4]];
        if says_white && self.tones.iter().all(|(tone, _)| BLACK_AND_WHITE.contains(tone)) {
            return (LiveTone::Only(BLACK_AND_WHITE[1]), None);
        }
        let (live, notice) = match self.tones[..] {
            [first, second] => {
                let order = |(tone, count): (Pixel, u64)| (count, tone[3] == 0, lightness(tone));
                let (rarer, other) = if order(first) <= order(second) { (first, second) } else { (second, first) };
                let [red, green, blue, opacity] = rarer.0.map(|part| part >> 8);
                let name = match lightness(rarer.0) < lightness(other.0) {
                    _ if opacity == 0 => "transparent".into(),
                    _ if other.0[3] == 0 => "opaque".into(),
                    true => format!("dark (#{red:02x}{green:02x}{blue:02x})"),
                    false => format!("light (#{red:02x}{green:02x}{blue:02x})"),
                };
                let reason = if rarer.1 < other.1 { "the rarer" } else { "which are equally common" };
                (LiveTone::Only(rarer.0), format!("the picture has two tones; its {name} pixels, {reason}, are live"))
            }
            [] | [_] => (LiveTone::None, "the picture has only one tone, so no cell is live".into()),
            _ => {
                // A logo stands on a clear or a white ground, which should stay dead.
                let has_clear_ground = self.clear > self.pixels / 10;
                let is_dark = if has_clear_ground {
                    2 * self.dark > self.pixels - self.clear
                } else {
                    self.white > self.pixels / 5 * 2
                };
                let tone = if is_dark { "dark" } else { "light" };
                (
                    LiveTone::Dithered { is_dark },
                    format!("the picture has many tones, so it is dithered; its {tone} parts are live"),
                )
            }
        };
        (live, Some(notice))
    }
}

impl LiveTone {
    /// Turns a row into states. `errors` carries Floyd and Steinberg's rounding errors from one row to the next.
    pub fn convert(self, row: &[Pixel], errors: &mut Vec<i32>, states: &mut Vec<u8>) {
        states.clear();
        let Self::Dithered { is_dark } = self else {
            return states.extend(row.iter().map(|&pixel| u8::from(self == Self::Only(pixel))));
        };
        // In sixteenths. Column `x` is at `x + 1`.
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
