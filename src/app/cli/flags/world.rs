//! The flags that describe a world: its pattern or soup, its size, its edges and its rule.

use crate::soups::tiles::check_soup;
use anyhow::bail;
use std::path::{Path, PathBuf};

use super::values::{checked_text, edges, folder, region, whole_number};
use crate::api::{Edges, Rect, Setup};
use crate::app::cli::console::{UsageError, notice};
use crate::app::usage::with_advice;
use crate::engine::Backend;
use crate::life::{Density, RuleLine, Size, SoupAddress, Symmetry};
use crate::pattern::RuleFinder;
use crate::world::{WorldRequest, WorldSpec};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "World")]
pub struct WorldFlags {
    /// A pattern file, - for standard input, a preset, an object's name or an apgcode [default: a random soup]
    pub pattern: Option<PathBuf>,
    /// One of Catagolue's soups, such as C1/k_abc123, C1/k_abc123/b36s23 or its web address, in place of a pattern
    #[arg(long, value_name = "SYMMETRY/SEED", conflicts_with_all = ["pattern", "density", "seed", "symmetry"])]
    #[arg(value_parser = checked_text::<SoupAddress>)]
    pub soup: Option<String>,
    /// The grid: N or WxH, where 64k is 65536 and 1M is 1024k [default: the file's, or one that suits the machine]
    #[arg(long, allow_hyphen_values = true)]
    size: Option<Size>,
    /// dead (a dead border), wrap (a torus) or open (the endless plane) [default: the file's, open
    /// for a pattern without a size, else wrap]
    #[arg(long, value_parser = edges)]
    edges: Option<Edges>,
    /// Such as B36/S23, "Day & Night", 345/2/4, Bosco, WireWorld or FILE.rule [default: the file's, else B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Where else to look for a rule's table, NAME.rule; it may be given several times
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    rules: Vec<PathBuf>,
    /// The soup's share of live cells: 0.37 or 37% [default: 0.5]
    #[arg(long, conflicts_with = "pattern", allow_hyphen_values = true)]
    density: Option<Density>,
    /// Gives the same soup on every engine and in every release [default: a fresh one]
    #[arg(long, conflicts_with = "pattern", allow_negative_numbers = true, value_parser = whole_number)]
    seed: Option<u64>,
    /// The soup's symmetry: C2, C4, D2, D4 or D8 [default: none]
    #[arg(long, conflicts_with = "pattern")]
    symmetry: Option<Symmetry>,
    /// Only this rectangle of the soup, as a world of its own; X,Y is its top-left cell, and 0,0 is the soup's middle
    #[arg(long, value_name = "X,Y,WxH", conflicts_with_all = ["pattern", "soup"], allow_hyphen_values = true)]
    #[arg(value_parser = region)]
    region: Option<Rect>,
}

impl WorldFlags {
    /// Returns whether any of these flags was given, other than `--seed` and `--rules`.
    pub fn describes_world(&self) -> bool {
        let Self { pattern, soup, size, edges, rule, density, symmetry, region, seed: _, rules: _ } = self;
        pattern.is_some()
            || soup.is_some()
            || size.is_some()
            || edges.is_some()
            || rule.is_some()
            || density.is_some()
            || symmetry.is_some()
            || region.is_some()
    }

    pub fn rule_finder(&self) -> RuleFinder {
        RuleFinder::in_folders(self.rules.clone())
    }

    /// Makes a playlist's scene look for its pattern file and its rule table in the playlist's folder first.
    pub fn prefer_files_beside(&mut self, playlist: &Path) {
        let folder = playlist.with_file_name("");
        if let Some(pattern) = &self.pattern {
            let path = folder.join(pattern);
            if path.is_file() {
                self.pattern = Some(path);
            }
        }
        if let Some(rule) = &self.rule
            && rule.ends_with(".rule")
        {
            let path = folder.join(rule);
            if path.is_file() {
                self.rule = Some(path.display().to_string());
            }
        }
        self.rules.insert(0, folder.join("."));
    }

    /// Parses `--rule`, and reads the rule's table from a file if need be. Returns `None` if no rule was given.
    pub fn read_rule(&self) -> Result<Option<RuleLine>, UsageError> {
        self.setup().read_rule().map_err(|error| UsageError(format!("--rule: {}", with_advice(&error))))
    }

    /// Reads the rule and the pattern, if any were given. Call this before opening a device, which is slow, so that a
    /// mistake in either is reported at once.
    pub fn request(&self) -> anyhow::Result<WorldRequest> {
        let rule = self.read_rule()?;
        Ok(self.setup().request(rule)?)
    }

    pub fn setup(&self) -> Setup {
        let density = self.density.unwrap_or(Density::HALF).fraction();
        let mut setup = if let Some(address) = &self.soup {
            Setup::catagolue_soup(address)
        } else if let Some(pattern) = &self.pattern {
            Setup::pattern(pattern)
        } else if let Some(seed) = self.seed {
            Setup::soup(seed, density)
        } else {
            Setup::fresh_soup(density)
        };
        if let Some(size) = self.size {
            setup = setup.size(size.width(), size.height());
        }
        if let Some(edges) = self.edges {
            setup = setup.edges(edges);
        }
        if let Some(symmetry) = self.symmetry {
            setup = setup.symmetry(symmetry);
        }
        if let Some(region) = self.region {
            setup = setup.region(region);
        }
        if let Some(rule) = &self.rule {
            setup = setup.rule(rule);
        }
        for folder in &self.rules {
            setup = setup.rule_folder(folder);
        }
        setup
    }
}

/// Fills in the defaults of `request`, and prints notices of what the user should know about the resulting world.
pub fn resolve(request: WorldRequest, backend: &Backend) -> anyhow::Result<WorldSpec> {
    let has_pattern_and_size = request.pattern.is_some() && request.size.is_some();
    let (world, notices) = request.resolve(backend)?;
    for message in &notices {
        notice(message);
    }
    if has_pattern_and_size && world.topology().is_plane() {
        notice("--size has no effect on a pattern on the endless plane");
    }
    Ok(world)
}

/// What to do instead of something that needs the whole of a soup that is too large.
pub const REGION_ADVICE: &str = "--region X,Y,WxH takes a part of it as a world of its own";

/// Refuses a world that is too large to be held at once, as it must be for drawing.
pub fn check_fits(world: &WorldSpec, backend: &Backend) -> anyhow::Result<()> {
    match world.check(backend) {
        Err(too_large) if check_soup(world).is_ok() => bail!("{}; {REGION_ADVICE}", with_advice(&too_large)),
        checked => Ok(checked?),
    }
}
