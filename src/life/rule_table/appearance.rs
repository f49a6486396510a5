//! Reads the `@COLORS` and `@NAMES` of a rule's states. As in Golly, a line that makes no sense is ignored.

use super::sections::Section;

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

#[derive(Debug, PartialEq, Eq)]
pub struct StateColours {
    /// The colour of state 0, if the rule gives one.
    pub background: Option<Colour>,
    /// The colour of each state from 1 on.
    pub others: Vec<Colour>,
}

impl StateColours {
    /// Reads a `@COLORS` section, if there is one. A line holds either a state and its colour, or the two ends of a
    /// gradient over all the states from 1 on. Those of these states that get no colour have a default one.
    pub(super) fn read(section: Option<&Section<'_>>, states: usize) -> Self {
        let mut colours = Self { background: None, others: (0..states - 1).map(distinct_colour).collect() };
        for line in section.iter().flat_map(|section| &section.lines) {
            let words = line.words().map(|word| word.rsplit('=').next().unwrap_or(word));
            let words = words.skip_while(|word| ["", "color", "gradient"].contains(word));
            match words.map_while(|word| word.parse::<u8>().ok()).collect::<Vec<_>>()[..] {
                [r0, g0, b0, r1, g1, b1, ..] => colours.fill_with_gradient([r0, g0, b0], [r1, g1, b1]),
                [0, red, green, blue, ..] => colours.background = Some([red, green, blue]),
                [state, red, green, blue, ..] if usize::from(state) < states => {
                    colours.others[usize::from(state) - 1] = [red, green, blue];
                }
                _ => {}
            }
        }
        colours
    }

    /// Colours the states from 1 on with an even gradient from `first` to `last`.
    fn fill_with_gradient(&mut self, first: Colour, last: Colour) {
        let intervals = (self.others.len() - 1).max(1);
        for (index, colour) in self.others.iter_mut().enumerate() {
            let fraction = index as f32 / intervals as f32;
            let mix = |from: u8, to: u8| (f32::from(from) + fraction * (f32::from(to) - f32::from(from))) as u8;
            *colour = std::array::from_fn(|channel| mix(first[channel], last[channel]));
        }
    }
}

/// Returns the default colour of state `index + 1`. Successive hues are a golden angle apart, so that they stay
/// distinct however many there are.
fn distinct_colour(index: usize) -> Colour {
    /// The hue of state 1, in radians.
    const FIRST_HUE: f32 = 0.6;
    /// The golden angle, in radians.
    const HUE_STEP: f32 = 2.399_963;
    /// As the hue goes round, each channel swings about this value.
    const CHANNEL_MEAN: f32 = 165.0;
    /// The size of that swing, which takes a channel up to 255.
    const CHANNEL_AMPLITUDE: f32 = 90.0;
    let hue = FIRST_HUE + HUE_STEP * index as f32;
    [0.0, 1.0, 2.0].map(|third| {
        let phase = hue - third * std::f32::consts::TAU / 3.0;
        (CHANNEL_MEAN + CHANNEL_AMPLITUDE * phase.cos()) as u8
    })
}

/// Reads a `@NAMES` section, if there is one, and returns the name that it gives to each state.
pub fn state_names(section: Option<&Section<'_>>, states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for line in section.iter().flat_map(|section| &section.lines) {
        if let Some((state, name)) = line.text.split_once(char::is_whitespace)
            && let Ok(state) = state.parse::<usize>()
            && state < states
        {
            names[state] = Some(name.trim().into());
        }
    }
    names
}
