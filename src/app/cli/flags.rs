//! The flags for a world and a camera, and the parsers of values that several commands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;

use super::console::{UsageError, notice};
use crate::api::{Edges, Setup};
use crate::app::usage::with_advice;
use crate::engine::Backend;
use crate::life::{
    self, CountError, Density, EdgesError, Point, Rule, RuleLine, Size, SoupAddress, Symmetry, parse_count,
};
use crate::pattern::RuleFinder;
use crate::render::Camera;
use crate::support::shard::Shard;
use crate::world::{WorldRequest, WorldSpec};

#[derive(clap::Args)]
#[command(next_help_heading = "World")]
pub struct WorldFlags {
    /// A pattern file, - for standard input, a preset's name or an apgcode [default: a random soup]
    pub pattern: Option<PathBuf>,
    /// One of Catagolue's soups, such as C1/k_abc123, C1/k_abc123/b36s23 or its web address, in place of a pattern
    #[arg(long, value_name = "SYMMETRY/SEED", conflicts_with_all = ["pattern", "density", "seed", "symmetry"])]
    #[arg(value_parser = checked_text::<SoupAddress>)]
    pub soup: Option<String>,
    /// The grid: N or WxH, where 64k is 65536 [default: the file's, or one that suits the machine]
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
}

impl WorldFlags {
    /// Whether anything but a seed was given.
    pub fn describes_world(&self) -> bool {
        let Self { pattern, soup, size, edges, rule, density, symmetry, seed: _, rules: _ } = self;
        pattern.is_some()
            || soup.is_some()
            || size.is_some()
            || edges.is_some()
            || rule.is_some()
            || density.is_some()
            || symmetry.is_some()
    }

    pub fn rule_finder(&self) -> RuleFinder {
        RuleFinder::in_folders(self.rules.clone())
    }

    /// For a playlist's scene, whose files are looked for beside the playlist first.
    pub fn look_beside(&mut self, playlist: &Path) {
        let folder = playlist.with_file_name("");
        let beside = |name: &Path| Some(folder.join(name)).filter(|path| path.is_file());
        self.pattern = self.pattern.take().map(|pattern| beside(&pattern).unwrap_or(pattern));
        let file = self.rule.as_deref().filter(|rule| rule.ends_with(".rule")).and_then(|rule| beside(rule.as_ref()));
        self.rule = file.map(|path| path.display().to_string()).or(self.rule.take());
        self.rules.insert(0, folder.join("."));
    }

    /// Checks `--rule`, whose table may have to be read from a file.
    pub fn read_rule(&self) -> Result<Option<RuleLine>, UsageError> {
        self.setup().read_rule().map_err(|error| UsageError(format!("--rule: {}", with_advice(&error))))
    }

    /// Reads the rule and the pattern, if there are any. This comes before a device is opened, which is slow.
    pub fn request(&self) -> anyhow::Result<WorldRequest> {
        Ok(self.setup().request(self.read_rule()?)?)
    }

    fn setup(&self) -> Setup {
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
        if let Some(rule) = &self.rule {
            setup = setup.rule(rule);
        }
        for folder in &self.rules {
            setup = setup.rule_folder(folder);
        }
        setup
    }
}

/// Fills in the defaults, and tells the user what is worth knowing about the result.
pub fn resolve(request: WorldRequest, backend: &Backend) -> anyhow::Result<WorldSpec> {
    let sizes_pattern = request.pattern.is_some() && request.size.is_some();
    let (world, notices) = request.resolve(backend)?;
    notices.iter().for_each(notice);
    if sizes_pattern && world.topology().is_plane() {
        notice("--size has no effect on a pattern on the endless plane");
    }
    Ok(world)
}

#[derive(clap::Args)]
pub struct CameraFlags {
    /// The cell in the middle of the view [default: the middle of the world]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    pub center: Option<Point>,
    /// Pixels a cell, up to 64; 0.125 or 1/8 is eight cells a pixel [default: all in view]
    #[arg(long, value_name = "Z", allow_hyphen_values = true, value_parser = zoom)]
    pub zoom: Option<f64>,
}

pub fn point(text: &str) -> Result<Point, String> {
    let point =
        text.split_once(',').and_then(|(x, y)| Some(Point { x: x.trim().parse().ok()?, y: y.trim().parse().ok()? }));
    point
        .filter(|point| point.is_within_limit())
        .ok_or_else(|| format!("it must be two whole numbers within ±{}, such as 100,-40", Point::LIMIT))
}

fn zoom(text: &str) -> Result<f64, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let zoom =
        above.trim().parse::<f64>().ok().zip(below.trim().parse::<f64>().ok()).map(|(above, below)| above / below);
    let range = Camera::MIN_ZOOM..=Camera::MAX_ZOOM;
    zoom.filter(|zoom| range.contains(zoom))
        .ok_or_else(|| format!("it must be a number from {:.0e} to {}", Camera::MIN_ZOOM, Camera::MAX_ZOOM))
}

/// Keeps a flag's text for the library to parse, once it is known to be a valid `T`.
pub fn checked_text<T: FromStr>(text: &str) -> Result<String, T::Err> {
    text.parse::<T>()?;
    Ok(text.into())
}

pub fn edges(text: &str) -> Result<Edges, EdgesError> {
    let parsed: life::Edges = text.parse()?;
    [Edges::Dead, Edges::Wrap, Edges::Open].into_iter().find(|edges| edges.to_private() == parsed).ok_or(EdgesError)
}

/// Like `rule`, but it keeps the text for the library to parse.
pub fn rule_text(text: &str) -> Result<String, String> {
    rule(text)?;
    Ok(text.into())
}

/// Parses the rule of a command that has its own flags for the surface.
pub fn rule(text: &str) -> Result<Rule, String> {
    let line = RuleFinder::default().parse_typed_line(text).map_err(|error| with_advice(&error))?;
    line.topology.is_plane().then_some(line.rule).ok_or("this command takes a rule without a suffix".into())
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

pub fn count(text: &str) -> Result<u64, CountError> {
    parse_count(text)
}

pub fn count_from_one<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    match parse_count(text).map_err(|error| error.to_string())? {
        0 => Err("it must be a whole number from 1".into()),
        count => T::try_from(count).map_err(|_| "it is too large".into()),
    }
}

/// For a seed, which names a soup and is never rounded.
pub fn whole_number(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("it must be a whole number from 0 to {}, in plain digits", u64::MAX))
}

pub fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
    let shard = numbers.and_then(|(number, count)| Shard::new(number, count));
    shard.ok_or("it must be I/N with I from 1 to N, such as 1/4")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("it must be a number of seconds above 0, such as 600 or 0.5")
}

pub fn positive_number(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|&number| number > 0.0).ok_or("it must be a number above 0")
}

pub fn byte_count(text: &str) -> Result<u64, &'static str> {
    let bytes = text.trim().parse::<ByteSize>().ok().map(|size| size.as_u64()).filter(|&bytes| bytes > 0);
    bytes.ok_or("it must be an amount of memory, such as 512MiB or 4GB")
}

/// The generation that lies `count` after `start`.
pub fn goal_after(start: u64, count: u64) -> Result<u64, UsageError> {
    start.checked_add(count).ok_or_else(|| {
        UsageError(format!("--gens {count} from generation {start} passes the limit of {}; ask for fewer", u64::MAX))
    })
}

/// The generation that `--until` names, unless the world has passed it.
pub fn goal_at(start: u64, until: u64) -> Result<u64, UsageError> {
    if until < start {
        return Err(UsageError(format!("the world is already at generation {start}; give --until that or more")));
    }
    Ok(until)
}
