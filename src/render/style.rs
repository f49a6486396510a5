//! The choices that decide how cells look: the view, the cells' shape and the palette.

use std::fmt;
use std::str::FromStr;

use super::Palette;
use crate::life::{Rule, Topology};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

/// What the colours of the cells show.
// The numbers are those of shaders/render/colours.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// What is still changing glows against the ash. On a bounded grid, a dim age map lies under the cells.
    Activity = 0,
    /// Each state has one colour.
    Plain = 1,
    /// The colour shows how crowded the cells are.
    Density = 2,
    /// Cells leave a fading trace.
    Trail = 3,
    /// The colour shows when each place last changed, leaving out what only oscillates.
    Age = 4,
}

impl View {
    pub(crate) const ALL: [Self; 5] = [Self::Activity, Self::Plain, Self::Density, Self::Trail, Self::Age];

    #[cfg(feature = "app")]
    pub(crate) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// Returns the activity view for a soup, and otherwise the plain view. A soup under a rule table gets the plain
    /// view too, because the activity view would hide the table's own colours.
    pub(crate) fn default_for(is_soup: bool, rule: &Rule) -> Self {
        if is_soup && rule.table().is_none() { Self::Activity } else { Self::Plain }
    }

    /// Whether the view needs to know which cells are active.
    pub(crate) fn shows_activity(self) -> bool {
        matches!(self, Self::Activity | Self::Age)
    }

    /// Whether the view draws the age map of such a world. The activity view leaves it out on an endless surface, where
    /// it would come and go with HashLife.
    pub(crate) fn shows_ages(self, topology: Topology) -> bool {
        self == Self::Age || (self == Self::Activity && !topology.is_endless())
    }

    /// Makes a simulation keep an age map, if this view shows one.
    pub(crate) fn prepare(self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        if self.shows_ages(simulation.topology()) {
            simulation.keep_ages();
            simulation.set_prefers_dense(true)?;
        }
        Ok(())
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
        found.ok_or("the views are activity, plain, density, trail and age")
    }
}

/// The shape of the cells in a close view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CellShape {
    /// Cells are rounded and join their neighbours, and births and deaths fade.
    Soft,
    /// Each cell is exactly its square.
    Square,
}

impl fmt::Display for CellShape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for CellShape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "soft" => Ok(Self::Soft),
            "square" | "squares" => Ok(Self::Square),
            _ => Err("the shapes are soft and square"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub view: View,
    pub palette: Palette,
    pub cells: CellShape,
    /// Whether lines are drawn between square cells in a close view.
    pub grid_lines: bool,
}

#[cfg(feature = "app")]
impl Style {
    /// Returns the style in which the window first shows this view.
    pub fn of_window(view: View) -> Self {
        Self { view, palette: Palette::default(), cells: CellShape::Square, grid_lines: true }
    }
}
