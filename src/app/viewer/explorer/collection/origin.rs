//! The soup that made a find, and how to get back to the find in it.

use crate::engine::{AlgorithmChoice, Backend};
use crate::life::{CatagolueSoup, Density, Edges, Point, Rect, Rule, Size, Symmetry};
use crate::soups::search::count_exactly;
use crate::support::threads::Threads;
use crate::world::progress::Reporter;
use crate::world::run::Run;
use crate::world::{WorldError, WorldRequest, WorldSpec};

/// A generation at which an object is there, and its place then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub generation: u64,
    pub place: Point,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// One of Catagolue's soups on the open plane. The search does not keep where in it the object is.
    Catagolue(CatagolueSoup),
    Random {
        /// The size of the whole soup, even if only a region of it was run.
        size: Size,
        edges: Edges,
        seed: u64,
        density: Density,
        symmetry: Symmetry,
        region: Option<Rect>,
        sighting: Sighting,
    },
}

impl Origin {
    /// Returns the origin of an object in a world that has had no edit, or `None` if that world is no soup.
    pub fn in_world(world: &WorldSpec, sighting: Sighting) -> Option<Self> {
        if let Some(soup) = world.catagolue_soup() {
            return world.topology().is_plane().then(|| Self::Catagolue(soup.clone()));
        }
        let soup = world.soup()?;
        Some(Self::Random {
            size: soup.region.map_or(world.size, |region| region.whole),
            edges: world.edges,
            seed: soup.seed,
            density: soup.density,
            symmetry: soup.symmetry,
            region: soup.region.map(|region| world.size.area().at(region.corner())),
            sighting,
        })
    }

    pub fn world(&self, rule: &Rule, backend: &Backend) -> Result<WorldSpec, WorldError> {
        let rule = Some(rule.clone().into());
        let request = match *self {
            Self::Catagolue(ref soup) => WorldRequest::of_catagolue_soup(soup.clone(), rule),
            Self::Random { size, edges, seed, density, symmetry, region, .. } => WorldRequest {
                pattern: None,
                size: Some(size),
                edges: Some(edges),
                rule,
                density: Some(density),
                seed: Some(seed),
                symmetry: Some(symmetry),
                region,
            },
        };
        Ok(request.resolve(backend)?.0)
    }

    /// Returns where and when the soup has an object of this code, which may mean running it. `world` is that soup.
    pub fn sighting(&self, world: &WorldSpec, code: &str, reporter: &mut Reporter<'_>) -> Option<Sighting> {
        match self {
            Self::Random { sighting, .. } => Some(*sighting),
            Self::Catagolue(soup) => {
                let mut run =
                    Run::start(world, &Backend::cpu(Threads::SINGLE).with_algorithms(AlgorithmChoice::Automatic))
                        .ok()?;
                let census = count_exactly(&mut run, soup, world, reporter).ok()?;
                let kind = census.kinds.iter().find(|kind| kind.code == code)?;
                Some(Sighting { generation: run.simulation().generation(), place: kind.places[0] })
            }
        }
    }

    /// Returns a few words that name the soup.
    pub fn description(&self) -> String {
        match self {
            Self::Catagolue(soup) => format!("the soup {soup}"),
            Self::Random { size, seed, .. } => format!("a {size} soup with the seed {seed}"),
        }
    }
}
