//! Describes a world, and starts it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Cells, Device, Edges, Error, ErrorKind, Rect, World};
use crate::engine::Engine;
use crate::life::{self, Density, RuleError, RuleLine, Size, Soup, SoupAddress, Symmetry};
use crate::pattern::{Pattern, RuleFinder};
use crate::world::{WorldRequest, find_pattern, reader_limits};

/// Describes a world. Whatever is not set has the default that it has on the command line.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    contents: Contents,
    /// The width and the height, which are checked when the world starts.
    size: Option<(u32, u32)>,
    edges: Option<Edges>,
    symmetry: Option<Symmetry>,
    region: Option<Rect>,
    rule: Option<String>,
    rule_folders: Vec<PathBuf>,
    engine: Engine,
}

#[derive(Clone, Debug)]
enum Contents {
    Soup { seed: Option<u64>, density: f64 },
    CatagolueSoup(String),
    Pattern(PathBuf),
    Text(String),
    Bytes(Arc<[u8]>),
    Cells(Cells),
}

impl Setup {
    fn new(contents: Contents) -> Self {
        Self {
            contents,
            size: None,
            edges: None,
            symmetry: None,
            region: None,
            rule: None,
            rule_folders: Vec::new(),
            engine: Engine::Auto,
        }
    }

    /// A random soup with a `density` from 0 to 1. A seed gives the same soup in every release.
    pub fn soup(seed: u64, density: f64) -> Self {
        Self::new(Contents::Soup { seed: Some(seed), density })
    }

    /// A random soup that gets a new seed each time that it is started. [`World::seed`] tells which.
    pub fn fresh_soup(density: f64) -> Self {
        Self::new(Contents::Soup { seed: None, density })
    }

    /// One of Catagolue's soups, such as `C1/k_abc123`, `C1/k_abc123/b36s23` or its web address. Like a pattern, it
    /// lies on the endless plane unless a size is set.
    pub fn catagolue_soup(address: &str) -> Self {
        Self::new(Contents::CatagolueSoup(address.into()))
    }

    /// A pattern file, a preset, an apgcode or an object's name, such as `long boat`. `-` is standard input.
    pub fn pattern(source: impl Into<PathBuf>) -> Self {
        Self::new(Contents::Pattern(source.into()))
    }

    /// The text of a pattern: RLE, or any other format that a file may have. It never names a file.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Contents::Text(text.into()))
    }

    /// The contents of a pattern file in any format, such as [`World::to_bytes`] gives.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Contents::Bytes(bytes.into().into()))
    }

    /// These cells, with their middle one at (0, 0). Like a pattern, they lie on the endless plane unless a size or
    /// edges are set. With edges and no size, the grid is their size.
    pub fn cells(cells: Cells) -> Self {
        Self::new(Contents::Cells(cells))
    }

    /// Sets the grid's size in cells. Without one, a soup has a size that suits the machine.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Sets the edges. By default a grid is a torus, and a pattern without a size is on the endless plane.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Makes a random soup symmetric. Any other kind of world refuses to start with a symmetry.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    /// Takes only this rectangle of a random soup, whose whole [`size`](Self::size) must be set too. The rectangle is in
    /// the soup's coordinates, and becomes a world of its own, centred on (0, 0) like any other grid. It is a torus,
    /// unless the soup has a dead border, which clips it and gives it dead edges.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets the rule, such as `B36/S23` or `Day & Night`. By default it is the pattern's own, or else Life.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Adds a folder in which to look for a rule's table, `NAME.rule`.
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rule_folders.push(folder.into());
        self
    }

    /// Chooses the engine that [`start`](Self::start) opens.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Opens a device and builds the world on it. It fails if a setting is bad, the pattern cannot be read or the grid
    /// does not fit.
    pub fn start(&self) -> Result<World, Error> {
        let request = self.request(self.read_rule()?)?;
        self.build(request, &Device::open(self.engine)?)
    }

    /// Builds the world on a device that is open already.
    pub fn start_on(&self, device: &Device) -> Result<World, Error> {
        self.build(self.request(self.read_rule()?)?, device)
    }

    pub(super) fn is_random_soup(&self) -> bool {
        matches!(self.contents, Contents::Soup { .. })
    }

    /// Parses the rule that was set, which may mean reading its table from a file.
    pub(crate) fn read_rule(&self) -> Result<Option<RuleLine>, RuleError> {
        let Some(text) = &self.rule else { return Ok(None) };
        let mut finder = RuleFinder::in_folders(self.rule_folders.clone());
        if let Contents::Pattern(source) = &self.contents {
            finder = finder.with_folder_of(source);
        }
        Ok(Some(finder.parse_typed_line(text)?))
    }

    /// Checks the settings and reads the pattern, which needs no device. `rule` is the result of `read_rule`.
    pub(crate) fn request(&self, rule: Option<RuleLine>) -> Result<WorldRequest, Error> {
        if self.symmetry.is_some() && !self.is_random_soup() {
            return Err(Error::new(ErrorKind::InvalidInput, "only a random soup can be given a symmetry"));
        }
        if self.region.is_some() && !self.is_random_soup() {
            return Err(Error::new(ErrorKind::InvalidInput, "only a random soup can be given a region"));
        }
        let rules =
            RuleFinder::in_folders(self.rule_folders.clone()).with_known_rule(rule.as_ref().map(|line| &line.rule));
        let mut request = WorldRequest {
            rule,
            edges: self.edges.map(Edges::to_private),
            symmetry: self.symmetry,
            region: self.region.map(Rect::checked).transpose()?,
            ..WorldRequest::default()
        };
        if let Some((width, height)) = self.size {
            request.size = Some(Size::new(width.into(), height.into())?);
        }
        match &self.contents {
            Contents::Soup { seed, density } => {
                request.seed = *seed;
                request.density = Some(Density::new(*density)?);
            }
            Contents::CatagolueSoup(address) => {
                let SoupAddress { soup, rule } = address.parse()?;
                let of_soup = WorldRequest::of_catagolue_soup(soup, request.rule.or(rule.map(RuleLine::from)));
                request = WorldRequest { size: request.size, edges: request.edges, ..of_soup };
            }
            Contents::Pattern(source) => {
                let name = source.display().to_string();
                let subject = if name == "-" { "standard input" } else { &name };
                let pattern = find_pattern(source, &rules).map_err(|error| Error::from(error).about(subject))?;
                request.pattern = Some((Arc::new(pattern), name));
            }
            Contents::Text(text) => {
                let pattern = Pattern::from_text_with(text, reader_limits(), &rules)?;
                request.pattern = Some((Arc::new(pattern), String::new()));
            }
            Contents::Bytes(bytes) => {
                let pattern = Pattern::from_reader(&bytes[..], reader_limits(), &rules)?;
                request.pattern = Some((Arc::new(pattern), String::new()));
            }
            Contents::Cells(cells) => {
                // The world starts empty, and `build` then writes the cells to it.
                request.seed = Some(Soup::EMPTY.seed);
                request.density = Some(Soup::EMPTY.density);
                let size_in_rule = request.rule.as_ref().and_then(|line| line.topology.nominal_size());
                if request.size.is_none() && size_in_rule.is_none() {
                    request.size = Some(cells.size());
                    request.edges = request.edges.or(Some(life::Edges::Open));
                }
            }
        }
        Ok(request)
    }

    fn build(&self, request: WorldRequest, device: &Device) -> Result<World, Error> {
        let (spec, notices) = request.resolve(&device.backend)?;
        for notice in &notices {
            log::warn!("{notice}");
        }
        match &self.contents {
            Contents::Cells(cells) => World::of_cells(spec, cells, device),
            _ => World::start(spec, device),
        }
    }
}
