//! The description of a world's start, from which it can be built again.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use crate::engine::{Backend, Grid};
use crate::life::{Density, Edges, Point, Rect, Rule, RuleLine, Size, Soup, Symmetry};
use crate::pattern::Pattern;

#[derive(Clone)]
pub enum Start {
    Soup(Soup),
    Pattern {
        pattern: Arc<Pattern>,
        /// Its file, preset or apgcode, as a command line would give it.
        source: String,
        /// How far it is moved from where its file puts it.
        shift: Point,
    },
}

#[derive(Clone)]
pub struct World {
    pub start: Start,
    /// The grid's, or on the open plane that of the cells at the start.
    pub size: Size,
    /// The top-left cell of that.
    pub origin: Point,
    pub edges: Edges,
    pub rule: Rule,
}

/// What the user asked for. The rest comes from the pattern's file, or from defaults.
#[derive(Clone, Default)]
pub struct WorldRequest {
    /// A pattern and its source. Without one, the world is a soup.
    pub pattern: Option<(Arc<Pattern>, String)>,
    pub size: Option<Size>,
    pub edges: Option<Edges>,
    pub rule: Option<RuleLine>,
    pub density: Option<Density>,
    pub seed: Option<u64>,
    pub symmetry: Option<Symmetry>,
}

#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    #[error(
        "the pattern is {width}x{height} and does not fit a {size} grid; use --size {width}x{height} or more, or --edges open"
    )]
    DoesNotFit { width: u64, height: u64, size: Size },
    #[error("the pattern is {width}x{height}, which is too large: {cause}. HashLife, in Golly, suits sparse giants")]
    TooLarge { width: u64, height: u64, cause: String },
    #[error("--edges {0} needs a --size, since the pattern has none of its own")]
    NeedsSize(Edges),
    #[error("a soup with symmetry {0} must be square, not {1}; change --size or --symmetry")]
    NeedsSquare(Symmetry, Size),
    #[error("the pattern has cells in state {state}, but {rule} has only {} states; give its rule with --rule", rule.states())]
    TooManyStates { state: u8, rule: Rule },
}

/// A seed that is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000_000
}

impl WorldRequest {
    /// Returns the world, and notices for the user.
    pub fn resolve(self, backend: &Backend) -> Result<(World, Vec<String>), WorldError> {
        let in_file = self.pattern.as_ref().and_then(|(pattern, _)| pattern.header.rule.as_ref());
        let lines = || self.rule.iter().chain(in_file);
        let rule = lines().next().map_or_else(Rule::life, |line| line.rule.clone());
        let board = lines().find_map(|line| line.board);
        let size = self.size.or(board.map(|board| board.size));
        let is_unbounded = self.pattern.is_some() && size.is_none();
        let edges = self.edges.or(board.map(|board| board.edges)).unwrap_or(if is_unbounded {
            Edges::Open
        } else {
            Edges::Wrap
        });

        let Some((pattern, source)) = self.pattern else {
            let size = size.unwrap_or_else(|| backend.default_size(&rule));
            let symmetry = self.symmetry.unwrap_or(Symmetry::C1);
            if symmetry.needs_square() && size.width() != size.height() {
                return Err(WorldError::NeedsSquare(symmetry, size));
            }
            let soup = Soup {
                seed: self.seed.unwrap_or_else(fresh_seed),
                density: self.density.unwrap_or(Density::HALF),
                symmetry,
            };
            return Ok((
                World { start: Start::Soup(soup), size, origin: size.centred().corner(), edges, rule },
                Vec::new(),
            ));
        };

        if u16::from(pattern.highest_state) >= rule.states() {
            return Err(WorldError::TooManyStates { state: pattern.highest_state, rule });
        }
        let mut notices = pattern.notices.clone();
        let bounds = pattern.bounds.unwrap_or(Rect::of_cell(Point::default()));
        let (width, height) = (bounds.width(), bounds.height());
        let (size, origin, shift) = if edges == Edges::Open {
            if self.size.is_some() {
                notices.push("--size has no effect on a pattern on the endless plane".into());
            }
            let too_large = |cause: String| WorldError::TooLarge { width, height, cause };
            let size = bounds.size().map_err(|_| too_large(format!("the limit is {} cells a side", Size::MAX_SIDE)))?;
            let grid = Grid { size, wraps: false, rule: rule.clone() };
            backend.check(&grid).map_err(|error| too_large(error.to_string()))?;
            (size, bounds.corner(), Point::default())
        } else {
            let size = size.ok_or(WorldError::NeedsSize(edges))?;
            if width > size.width().into() || height > size.height().into() {
                return Err(WorldError::DoesNotFit { width, height, size });
            }
            let mut shift = Point::default();
            if !size.centred().contains(bounds) {
                notices.push(format!("the pattern's position lies outside the {size} grid, so it is centred"));
                shift = Size::of(width as u32, height as u32).centred().corner() - bounds.corner();
            }
            (size, size.centred().corner(), shift)
        };
        Ok((World { start: Start::Pattern { pattern, source, shift }, size, origin, edges, rule }, notices))
    }
}

impl World {
    pub fn soup(&self) -> Option<Soup> {
        match self.start {
            Start::Soup(soup) => Some(soup),
            Start::Pattern { .. } => None,
        }
    }

    /// The soup that it is, or that its snapshot grew from.
    pub fn first_soup(&self) -> Option<Soup> {
        match &self.start {
            Start::Soup(soup) => Some(*soup),
            Start::Pattern { pattern, .. } => pattern.header.soup,
        }
    }

    pub fn first_generation(&self) -> u64 {
        match &self.start {
            Start::Soup(_) => 0,
            Start::Pattern { pattern, .. } => pattern.header.generation,
        }
    }

    /// What an engine must hold at the start.
    pub fn grid(&self) -> Grid {
        Grid { size: self.size, wraps: self.edges == Edges::Wrap, rule: self.rule.clone() }
    }

    /// The arguments that give this world again on any machine.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Start::Pattern { source, .. } = &self.start {
            arguments.push(path_argument(source));
        }
        let mut flag = |name: &str, value: &dyn ToString| arguments.extend([format!("--{name}"), value.to_string()]);
        if self.soup().is_some() || self.edges != Edges::Open {
            flag("size", &self.size);
        }
        flag("edges", &self.edges);
        flag("rule", &self.rule);
        if let Some(soup) = self.soup() {
            flag("density", &soup.density);
            flag("seed", &soup.seed);
            if soup.symmetry != Symmetry::C1 {
                flag("symmetry", &soup.symmetry);
            }
        }
        arguments
    }

    /// The same, unless its pattern cannot be opened a second time.
    pub fn lasting_arguments(&self) -> Option<Vec<String>> {
        let is_lost = matches!(&self.start, Start::Pattern { source, .. } if !super::names_pattern(source));
        (!is_lost).then(|| self.arguments())
    }

    /// A shell command of `subcommand`, this world and `more`, if there is one that would work.
    pub fn command(&self, subcommand: &str, more: &[String]) -> Option<String> {
        Some(shell_command(subcommand, self.lasting_arguments()?.iter().chain(more)))
    }
}

/// A name that begins with a dash would be taken for a flag.
pub fn path_argument(path: &str) -> String {
    if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() }
}

pub fn shell_command<'a>(subcommand: &'a str, arguments: impl Iterator<Item = &'a String>) -> String {
    // shlex would quote every flag that has a value after `=`.
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-=,./_".contains(c));
    let quoter = shlex::Quoter::new().allow_nul(true);
    let words = ["ashfield", subcommand].into_iter().chain(arguments.map(String::as_str));
    let quoted =
        words.map(
            |word| if is_plain(word) { word.into() } else { quoter.quote(word).expect("only a nul could be refused") },
        );
    quoted.collect::<Vec<Cow<'_, str>>>().join(" ")
}
