//! The palettes: those that have a name, and those that are made from a list of colours.

use std::fmt;
use std::str::FromStr;

pub use crate::life::rule_table::Colour;

/// The limit on the length of a list of colours.
const MAX_COLOURS: usize = 16;

/// In a palette that is made from a list, ash and oscillators lie this far from the background towards the live colour.
const ASH_FRACTION: f64 = 0.42;
const OSCILLATOR_FRACTION: f64 = 0.65;

/// A set of colours. Ash, oscillators and the steps of heat differ in lightness, so no view depends on seeing hues.
///
/// As text, a palette is its name or its list of colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    source: Source,
    pub background: Colour,
    pub live: Colour,
    /// Cells that have settled.
    pub ash: Colour,
    /// Settled cells that belong to an oscillator.
    pub oscillator: Colour,
    /// The ramp for a quantity such as activity or density, from little to much. Each step is further in lightness
    /// from the background.
    pub heat: [Colour; 4],
    /// The ramp of the age map, from what last changed long ago to what has only just changed.
    pub ages: [Colour; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Name(&'static str),
    List { colours: [Colour; MAX_COLOURS], count: usize },
}

const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

impl Palette {
    pub const NAMED: [Self; 5] = [
        Self {
            source: Source::Name("ember"),
            background: rgb(0x07080d),
            live: rgb(0xf4ead8),
            ash: rgb(0x66738f),
            oscillator: rgb(0x5cb8d0),
            heat: [rgb(0x5a1240), rgb(0xe0451f), rgb(0xffad33), rgb(0xfff6d6)],
            ages: [rgb(0x24104f), rgb(0x781c6d), rgb(0xd44339), rgb(0xfb9e23), rgb(0xfff3b8)],
        },
        Self {
            source: Source::Name("glacier"),
            background: rgb(0x05080f),
            live: rgb(0xe4f4ff),
            ash: rgb(0x77706a),
            oscillator: rgb(0xcf9d5e),
            heat: [rgb(0x14267a), rgb(0x1a7fe0), rgb(0x55dcf2), rgb(0xf0ffff)],
            ages: [rgb(0x111a4a), rgb(0x1c4496), rgb(0x1f8ad6), rgb(0x62d8ec), rgb(0xf0ffff)],
        },
        Self {
            source: Source::Name("aurora"),
            background: rgb(0x08060f),
            live: rgb(0xeaffdc),
            ash: rgb(0x73629a),
            oscillator: rgb(0xe08cc8),
            heat: [rgb(0x143f5e), rgb(0x14a07e), rgb(0x9be34a), rgb(0xfdffc9)],
            ages: [rgb(0x261850), rgb(0x1d537e), rgb(0x17a085), rgb(0x93dd50), rgb(0xfdffc9)],
        },
        Self {
            source: Source::Name("mono"),
            background: rgb(0x000000),
            live: rgb(0xffffff),
            ash: rgb(0x6a6a6a),
            oscillator: rgb(0xa0a0a0),
            heat: [rgb(0x404040), rgb(0x909090), rgb(0xd0d0d0), rgb(0xffffff)],
            ages: [rgb(0x242424), rgb(0x505050), rgb(0x888888), rgb(0xc4c4c4), rgb(0xffffff)],
        },
        Self {
            source: Source::Name("paper"),
            background: rgb(0xf7f3ea),
            live: rgb(0x1c1a20),
            ash: rgb(0x93a0b0),
            oscillator: rgb(0x14789a),
            heat: [rgb(0xf5c77e), rgb(0xe0702a), rgb(0x9c1f2e), rgb(0x2b0a2a)],
            ages: [rgb(0xf3dfb0), rgb(0xf0b368), rgb(0xd9662c), rgb(0x921f32), rgb(0x2b0a2a)],
        },
    ];

    /// Makes a palette from a gradient of at least two colours, which runs from the background to the live cells.
    fn of_gradient(gradient: &[Colour]) -> Self {
        let background = gradient[0];
        let live = gradient[gradient.len() - 1];
        let mut colours = [background; MAX_COLOURS];
        colours[..gradient.len()].copy_from_slice(gradient);
        Self {
            source: Source::List { colours, count: gradient.len() },
            background,
            live,
            ash: colour_at(&[background, live], ASH_FRACTION),
            oscillator: colour_at(&[background, live], OSCILLATOR_FRACTION),
            heat: ramp(gradient),
            ages: ramp(gradient),
        }
    }

    #[cfg(feature = "app")]
    pub fn is_light(&self) -> bool {
        let [_, green, _] = self.background;
        // Green makes up most of a colour's lightness.
        green > 127
    }

    /// Returns the named palette that follows this one.
    #[cfg(feature = "app")]
    pub fn next(&self) -> Self {
        Self::NAMED.into_iter().skip_while(|palette| palette != self).nth(1).unwrap_or_default()
    }
}

/// Returns colours at equal steps along a gradient. The first is one step from its start, and the last is its end.
fn ramp<const STEPS: usize>(gradient: &[Colour]) -> [Colour; STEPS] {
    std::array::from_fn(|index| colour_at(gradient, (index + 1) as f64 / STEPS as f64))
}

/// Returns the colour that lies this `fraction` of the way along a gradient.
fn colour_at(gradient: &[Colour], fraction: f64) -> Colour {
    let place = fraction * (gradient.len() - 1) as f64;
    let before = gradient[place.floor() as usize];
    let after = gradient[place.ceil() as usize];
    std::array::from_fn(|channel| {
        let from = f64::from(before[channel]);
        (from + place.fract() * (f64::from(after[channel]) - from)).round() as u8
    })
}

impl Default for Palette {
    fn default() -> Self {
        Self::NAMED[0]
    }
}

impl fmt::Display for Palette {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Source::Name(name) => out.pad(name),
            Source::List { colours, count } => {
                let hex = |[red, green, blue]: &Colour| format!("{red:02x}{green:02x}{blue:02x}");
                out.pad(&colours[..*count].iter().map(hex).collect::<Vec<_>>().join(","))
            }
        }
    }
}

impl FromStr for Palette {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_separator = |symbol: char| symbol == ',' || symbol == ';' || symbol.is_whitespace();
        let words: Vec<&str> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
        if words.len() < 2 {
            let named = Self::NAMED.into_iter().find(|palette| palette.to_string().eq_ignore_ascii_case(text.trim()));
            return named.ok_or_else(|| {
                let names = Self::NAMED.map(|palette| palette.to_string()).join(", ");
                format!(
                    "the palettes are {names}, or a list of colours from the background on, such as black,red,ffe0a0"
                )
            });
        }
        if words.len() > MAX_COLOURS {
            return Err(format!("a palette has at most {MAX_COLOURS} colours, and this has {}", words.len()));
        }
        let mut gradient = Vec::new();
        for (number, word) in (1..).zip(words) {
            match csscolorparser::parse(word).map(|colour| colour.to_rgba8()) {
                Ok([red, green, blue, u8::MAX]) => gradient.push([red, green, blue]),
                Ok(_) => {
                    return Err(format!("colour {number}, {word:?}, is not opaque; write three or six hex digits"));
                }
                Err(_) => {
                    return Err(format!("colour {number}, {word:?}, is no colour; write one like ff8800 or orange"));
                }
            }
        }
        Ok(Self::of_gradient(&gradient))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_palette_can_be_read_by_lightness_alone() {
        let lightness =
            |[red, green, blue]: Colour| 0.2126 * f64::from(red) + 0.7152 * f64::from(green) + 0.0722 * f64::from(blue);
        for palette in Palette::NAMED {
            let contrast = |colour: Colour| (lightness(colour) - lightness(palette.background)).abs();
            assert!(palette.heat.map(contrast).windows(2).all(|pair| pair[1] > pair[0] + 35.0), "{palette}");
            assert!(palette.ages.map(contrast).windows(2).all(|pair| pair[1] > pair[0] + 25.0), "{palette}");
            assert!(contrast(palette.oscillator) > contrast(palette.ash) + 35.0, "{palette}");
            assert!(contrast(palette.ash) > 80.0, "{palette}");
            assert!(contrast(palette.heat[2]) > contrast(palette.ash) + 55.0, "{palette}");
        }
    }

    #[test]
    fn a_list_of_colours_is_read_however_it_is_typed_and_a_bad_one_is_named() {
        let palette: Palette = "black,#F00,ffff00".parse().unwrap();
        assert_eq!(palette.heat, [[128, 0, 0], [255, 0, 0], [255, 128, 0], [255, 255, 0]]);
        assert_eq!((palette.background, palette.live), ([0, 0, 0], [255, 255, 0]));
        for text in [&palette.to_string(), " #000000; Red  YELLOW, "] {
            assert_eq!(text.parse(), Ok(palette));
        }
        for (text, cause) in [
            ("black,red,#12", "colour 3, \"#12\""),
            ("black,f008", "colour 2, \"f008\", is not opaque"),
            ("red", "ember"),
            (&"red,".repeat(17), "at most 16"),
        ] {
            assert!(text.parse::<Palette>().unwrap_err().contains(cause), "{text}");
        }
    }
}
