//! The flags that choose how cells look.

use crate::render::{CellShape, Palette, Style, View};

#[derive(Clone, Copy, clap::Args)]
pub struct LookFlags {
    /// activity, age, plain, density or trail [default: activity for a soup, else plain; or a scene's own]
    #[arg(long)]
    pub view: Option<View>,
    /// ember, glacier, aurora, mono or paper; or colours from the background on, such as black,red,ffe0a0
    #[arg(long)]
    pub palette: Option<Palette>,
    /// soft or square [default: square in the window and in a GIF of a pattern, else soft]
    #[arg(long, value_name = "SHAPE")]
    pub cells: Option<CellShape>,
}

impl LookFlags {
    /// Returns `style` with whatever these flags set.
    pub fn applied_to(self, style: Style) -> Style {
        Style {
            view: self.view.unwrap_or(style.view),
            palette: self.palette.unwrap_or(style.palette),
            cells: self.cells.unwrap_or(style.cells),
            ..style
        }
    }
}
