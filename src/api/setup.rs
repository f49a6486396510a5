//! Describes a world, and starts it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Cells, Device, Engine, Error, World};
use crate::life::{self, Density, Size};
use crate::pattern::{Pattern, RuleFinder};
use crate::world::{WorldRequest, find_pattern, reader_limits};

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that are dead for ever.
    Dead,
    /// The opposite side: the grid is a torus.
    Wrap,
    /// The endless plane.
    Open,
}

/// Describes a world. Whatever is not set has the default that it has on the command line.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    contents: Contents,
    size: Option<[u32; 2]>,
    edges: Option<Edges>,
    rule: Option<String>,
    engine: Engine,
}

#[derive(Clone, Debug)]
enum Contents {
    Soup { seed: u64, density: f64 },
    Pattern(PathBuf),
    Text(String),
    Cells(Cells),
}

impl Setup {
    fn new(contents: Contents) -> Self {
        Self { contents, size: None, edges: None, rule: None, engine: Engine::Auto }
    }

    /// A random soup with a `density` from 0 to 1. A seed gives the same soup in every release.
    pub fn soup(seed: u64, density: f64) -> Self {
        Self::new(Contents::Soup { seed, density })
    }

    /// A pattern file, a preset's name or an apgcode. `-` is standard input.
    pub fn pattern(source: impl Into<PathBuf>) -> Self {
        Self::new(Contents::Pattern(source.into()))
    }

    /// The text of a pattern: RLE, or any other format that a file may have. It never names a file.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Contents::Text(text.into()))
    }

    /// These cells, with their middle one at (0, 0). Like a pattern, they lie on the endless plane unless a size
    /// or edges are set. With edges and no size, the grid is their size.
    pub fn cells(cells: Cells) -> Self {
        Self::new(Contents::Cells(cells))
    }

    /// The grid's size in cells. Without one, a soup suits the machine.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// By default a grid is a torus, and a pattern without a size is on the endless plane.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Such as `B36/S23` or `Day & Night`. By default it is the pattern's, else Life.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Chooses the engine that [`start`](Self::start) opens.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Opens a device and builds the world on it. It fails if a setting is bad, the pattern cannot be read or
    /// the grid does not fit.
    pub fn start(&self) -> Result<World, Error> {
        let request = self.request()?;
        self.build(request, &Device::open(self.engine)?)
    }

    /// Builds the world on a device that is open already.
    pub fn start_on(&self, device: &Device) -> Result<World, Error> {
        self.build(self.request()?, device)
    }

    fn request(&self) -> Result<WorldRequest, Error> {
        let size = self.size.map(|[width, height]| Size::new(width.into(), height.into()));
        let rules = match &self.contents {
            Contents::Pattern(source) => RuleFinder::default().beside(source),
            _ => RuleFinder::default(),
        };
        let rule = self.rule.as_deref().map(|text| rules.typed_line(text)).transpose().map_err(Error::of)?;
        let rules = RuleFinder::default().knowing(rule.as_ref().map(|line| &line.rule));
        let mut request = WorldRequest {
            size: size.transpose().map_err(Error::of)?,
            rule,
            edges: self.edges.map(|edges| match edges {
                Edges::Dead => life::Edges::Dead,
                Edges::Wrap => life::Edges::Wrap,
                Edges::Open => life::Edges::Open,
            }),
            ..WorldRequest::default()
        };
        match &self.contents {
            Contents::Soup { seed, density } => {
                (request.seed, request.density) = (Some(*seed), Some(Density::new(*density).map_err(Error::of)?))
            }
            Contents::Pattern(source) => {
                let pattern = find_pattern(source, &rules).map_err(|error| Error::of(error).about(source))?;
                request.pattern = Some((Arc::new(pattern), source.display().to_string()));
            }
            Contents::Text(text) => {
                let pattern = Pattern::from_text_with(text, reader_limits(), &rules).map_err(Error::of)?;
                request.pattern = Some((Arc::new(pattern), String::new()));
            }
            // The world starts empty, and the cells are then written to it.
            Contents::Cells(cells) => {
                request.seed = Some(life::Soup::EMPTY.seed);
                request.density = Some(life::Soup::EMPTY.density);
                if request.size.or(request.rule.as_ref().and_then(|line| line.topology.nominal_size())).is_none() {
                    request.size = Some(cells.size());
                    request.edges = request.edges.or(Some(life::Edges::Open));
                }
            }
        }
        Ok(request)
    }

    fn build(&self, request: WorldRequest, device: &Device) -> Result<World, Error> {
        let (spec, notices) = request.resolve(&device.0).map_err(Error::of)?;
        for notice in &notices {
            log::warn!("{notice}");
        }
        match &self.contents {
            Contents::Cells(cells) => World::of_cells(spec, cells, device),
            _ => World::new(spec, device),
        }
    }
}
