//! Decides where a pattern and its grid go in a new world.

use super::WorldError;
use crate::engine::{AlgorithmChoice, Backend, Grid};
use crate::life::{Edges, Point, Rect, Rule, Size, Topology};
use crate::pattern::Pattern;

pub struct Placement {
    /// The size of the grid at the start.
    pub size: Size,
    /// The world coordinates of the grid's top-left cell.
    pub origin: Point,
    /// How far the pattern is moved from where its file puts it.
    pub shift: Point,
}

impl Placement {
    /// Leaves the pattern where its file puts it. Fails if the pattern must run on a grid and is too large for one.
    pub fn on_open_plane(pattern: &Pattern, rule: &Rule, backend: &Backend) -> Result<Self, WorldError> {
        let bounds = bounds_of(pattern);
        let size = Size::clamped(bounds.width(), bounds.height());
        let algorithms = backend.algorithms();
        let needs_grid = algorithms == AlgorithmChoice::DenseOnly
            || (algorithms == AlgorithmChoice::Automatic && !rule.suits_hashlife());
        if needs_grid {
            if bounds.size().is_err() {
                return Err(too_large(bounds, format!("the limit is {} cells a side", Size::MAX_SIDE)));
            }
            let grid = Grid { size, edges: Edges::Open, rule: rule.clone() };
            backend.check(&grid).map_err(|error| too_large(bounds, error))?;
        }
        Ok(Self { size, origin: bounds.corner(), shift: Point::default() })
    }

    /// Puts the pattern on a grid that is centred on the origin. Along an endless axis, the grid is as long as the
    /// pattern, whatever `requested_size` says.
    ///
    /// A pattern with a frame may have that frame centred. Any other pattern stays where its file puts it, unless that
    /// is off the grid. In that case it is centred, and a notice is added to `notices`.
    pub fn on_bounded_grid(
        pattern: &Pattern,
        edges: Edges,
        requested_size: Size,
        notices: &mut Vec<String>,
    ) -> Result<Self, WorldError> {
        let bounds = bounds_of(pattern);
        let width = bounds.width();
        let height = bounds.height();
        let grid = Topology::centred(edges, requested_size).grid_for(bounds);
        let size = grid.size().map_err(|error| too_large(bounds, error))?;
        if width > size.width().into() || height > size.height().into() {
            return Err(WorldError::DoesNotFit { width, height, size });
        }

        let topology = Topology::centred(edges, size);
        let shift = if let Some(frame) = centred_frame(pattern, topology, size) {
            frame.corner()
        } else if grid.contains(bounds) {
            Point::default()
        } else {
            notices.push(format!("the pattern's position lies outside the {size} grid, so it is centred"));
            Size::of(width as u32, height as u32).centred().corner() - bounds.corner()
        };
        let origin = topology.grid_for(bounds.moved(shift)).corner();
        Ok(Self { size, origin, shift })
    }
}

/// Returns the pattern's bounding box. An empty pattern is treated as one cell at the origin.
fn bounds_of(pattern: &Pattern) -> Rect {
    pattern.bounds.unwrap_or(Rect::of_cell(Point::default()))
}

/// Returns the pattern's frame, centred on the origin, if the frame decides where the pattern goes. It does so if it
/// fits the grid, and either has exactly the grid's size or is of a kind that is always centred.
fn centred_frame(pattern: &Pattern, topology: Topology, grid_size: Size) -> Option<Rect> {
    let frame = pattern.frame?;
    if frame.size != grid_size && !frame.is_centred {
        return None;
    }
    let centred = frame.size.centred();
    if topology.grid_for(centred).contains(centred) { Some(centred) } else { None }
}

fn too_large(bounds: Rect, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> WorldError {
    WorldError::TooLarge { width: bounds.width(), height: bounds.height(), cause: cause.into() }
}
