//! The `@COLORS` and `@NAMES` of a rule's states. As in Golly, a line that makes no sense is passed over.

use super::sections::Section;

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

#[derive(Debug, PartialEq, Eq)]
pub struct StateColours {
    /// That of state 0, if the rule gives one.
    pub background: Option<Colour>,
    /// From state 1 on.
    pub others: Vec<Colour>,
}

impl StateColours {
    pub(super) fn read(section: Option<&Section<'_>>, states: usize) -> Self {
        let mut colours = Self { background: None, others: (0..states - 1).map(distinct_colour).collect() };
        for line in section.iter().flat_map(|section| &section.lines) {
            let words = line.words().map(|word| word.rsplit('=').next().unwrap_or(word));
            let words = words.skip_while(|word| ["", "color", "gradient"].contains(word));
            match words.map_while(|word| word.parse::<u8>().ok()).collect::<Vec<_>>()[..] {
                [r0, g0, b0, r1, g1, b1, ..] => {
                    for (index, colour) in colours.others.iter_mut().enumerate() {
                        let share = index as f32 / (states - 2).max(1) as f32;
                        let mix =
                            |from: u8, to: u8| (f32::from(from) + share * (f32::from(to) - f32::from(from))) as u8;
                        *colour = [mix(r0, r1), mix(g0, g1), mix(b0, b1)];
                    }
                }
                [0, red, green, blue, ..] => colours.background = Some([red, green, blue]),
                [state, red, green, blue, ..] if usize::from(state) < states => {
                    colours.others[usize::from(state) - 1] = [red, green, blue];
                }
                _ => {}
            }
        }
        colours
    }
}

/// Hues that are a golden angle apart stay distinct, however many there are.
fn distinct_colour(index: usize) -> Colour {
    let hue = 0.6 + 2.399_963 * index as f32;
    [0.0, 1.0, 2.0].map(|third| (165.0 + 90.0 * (hue - third * std::f32::consts::TAU / 3.0).cos()) as u8)
}

pub fn state_names(section: Option<&Section<'_>>, states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for line in section.iter().flat_map(|section| &section.lines) {
        if let Some((state, name)) = line.text.split_once(char::is_whitespace)
            && let Some(place) = state.parse().ok().and_then(|state: usize| names.get_mut(state))
        {
            *place = Some(name.trim().into());
        }
    }
    names
}
