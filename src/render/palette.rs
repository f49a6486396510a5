//! The palettes, which hold the colours, and the views, which decide what those colours stand for.

use std::fmt;
use std::str::FromStr;

use crate::life::Rule;
pub use crate::life::rule_table::Colour;

const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

/// A set of colours. Ash, oscillators and the steps of heat differ in lightness, so no view depends on seeing hues.
#[derive(Debug, PartialEq, Eq)]
pub struct Palette {
    pub name: &'static str,
    pub background: Colour,
    pub live: Colour,
    /// Cells that have settled.
    pub ash: Colour,
    /// Settled cells that belong to an oscillator.
    pub oscillator: Colour,
    /// The ramp for a quantity such as activity or density, from little to much. Each step is further in lightness
    /// from the background.
    pub heat: [Colour; 4],
}

const fn palette(name: &'static str, [background, live, ash, oscillator]: [u32; 4], heat: [u32; 4]) -> Palette {
    Palette {
        name,
        background: rgb(background),
        live: rgb(live),
        ash: rgb(ash),
        oscillator: rgb(oscillator),
        heat: [rgb(heat[0]), rgb(heat[1]), rgb(heat[2]), rgb(heat[3])],
    }
}

impl Palette {
    pub const ALL: &[Self] = &[
        palette("ember", [0x07080d, 0xf4ead8, 0x66738f, 0x5cb8d0], [0x5a1240, 0xe0451f, 0xffad33, 0xfff6d6]),
        palette("glacier", [0x05080f, 0xe4f4ff, 0x77706a, 0xcf9d5e], [0x14267a, 0x1a7fe0, 0x55dcf2, 0xf0ffff]),
        palette("aurora", [0x08060f, 0xeaffdc, 0x73629a, 0xe08cc8], [0x143f5e, 0x14a07e, 0x9be34a, 0xfdffc9]),
        palette("mono", [0x000000, 0xffffff, 0x6a6a6a, 0xa0a0a0], [0x404040, 0x909090, 0xd0d0d0, 0xffffff]),
        palette("paper", [0xf7f3ea, 0x1c1a20, 0x93a0b0, 0x14789a], [0xf5c77e, 0xe0702a, 0x9c1f2e, 0x2b0a2a]),
    ];

    #[cfg(feature = "app")]
    pub fn is_light(&self) -> bool {
        let [_, green, _] = self.background;
        // Green makes up most of a colour's lightness.
        green > 127
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        Self::ALL.iter().find(|palette| palette.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            format!("the palettes are {}", Self::ALL.iter().map(|palette| palette.name).collect::<Vec<_>>().join(", "))
        })
    }

    #[cfg(feature = "app")]
    pub fn next(&self) -> &'static Self {
        Self::ALL.iter().skip_while(|&palette| palette != self).nth(1).unwrap_or(&Self::ALL[0])
    }
}

/// What the colours of the cells show.
// The numbers are those of shaders/render/field.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// What is still changing glows against the ash.
    Activity = 0,
    /// Each state has one colour.
    Plain = 1,
    /// The colour shows how crowded the cells are.
    Density = 2,
    /// Cells leave a fading trace.
    Trail = 3,
}

impl View {
    pub(crate) const ALL: [Self; 4] = [Self::Activity, Self::Plain, Self::Density, Self::Trail];

    #[cfg(feature = "app")]
    pub(crate) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// Returns the activity view for a soup, and otherwise the plain view. A soup under a rule table gets the plain
    /// view too, because the activity view would hide the table's own colours.
    pub(crate) fn default_for(is_soup: bool, rule: &Rule) -> Self {
        if is_soup && rule.table().is_none() { Self::Activity } else { Self::Plain }
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for View {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|view| view.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or("the views are activity, plain, density and trail")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub view: View,
    pub palette: &'static Palette,
    pub grid_lines: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_palette_can_be_read_by_lightness_alone() {
        let lightness =
            |[red, green, blue]: Colour| 0.2126 * f64::from(red) + 0.7152 * f64::from(green) + 0.0722 * f64::from(blue);
        for palette in Palette::ALL {
            let contrast = |colour: Colour| (lightness(colour) - lightness(palette.background)).abs();
            assert!(palette.heat.map(contrast).windows(2).all(|pair| pair[1] > pair[0] + 35.0), "{}", palette.name);
            assert!(contrast(palette.oscillator) > contrast(palette.ash) + 35.0, "{}", palette.name);
            assert!(
                contrast(palette.ash) > 80.0 && contrast(palette.heat[2]) > contrast(palette.ash) + 55.0,
                "{}",
                palette.name
            );
        }
    }
}
