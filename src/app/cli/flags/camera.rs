//! The flags that aim the camera, which `view` and `render` share.

use super::values::{point, zoom};
use crate::life::Point;

#[derive(Clone, clap::Args)]
pub struct CameraFlags {
    /// The cell in the middle of the view [default: the middle of the world]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    pub center: Option<Point>,
    /// Pixels a cell, up to 64; 0.125 or 1/8 is eight cells a pixel [default: all in view]
    #[arg(long, value_name = "Z", allow_hyphen_values = true, value_parser = zoom)]
    pub zoom: Option<f64>,
}
