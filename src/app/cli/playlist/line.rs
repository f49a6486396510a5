//! One line of a playlist, and the scene that it describes.

use anyhow::{Context, ensure};
use clap::Parser;

use crate::app::cli::flags::{self, CameraFlags, LookFlags, WorldFlags};
use crate::app::show::{CloseView, Scene, SceneCamera};
use crate::census::IsotropicRule;
use crate::engine::{AlgorithmChoice, Backend};
use crate::render::{CellShape, Palette, Style, Tour, View};
use crate::world::WorldRequest;

/// The length of a scene whose line gives none, in seconds.
const DEFAULT_SECONDS: f64 = 60.0;

/// The default length, in seconds, of a scene whose world is endless. Its ships would enlarge the grid without end if
/// they ran for longer.
const ENDLESS_WORLD_SECONDS: f64 = 120.0;

/// The default top speed of a scene whose world is endless, in generations a second. It is low for the same reason.
const ENDLESS_WORLD_TOP_SPEED: f64 = 100.0;

/// The default top speed of a scene whose world is bounded, in generations a second.
const BOUNDED_WORLD_TOP_SPEED: f64 = 3000.0;

// One line of a playlist, as clap parses it. This is not a doc comment, since clap would take that for help text.
#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
#[command(group = clap::ArgGroup::new("path").args(["pull_back", "chase", "story"]))]
#[command(group = clap::ArgGroup::new("widening").args(["widen", "chase", "story"]))]
pub struct SceneLine {
    pub name: String,
    #[arg(skip)]
    pub(super) line_number: usize,
    // The line's own words, which are kept so that another line can add flags to them.
    #[arg(skip)]
    pub(super) words: Vec<String>,
    #[arg(skip)]
    pub(super) is_built_in: bool,
    #[arg(long)]
    pub(super) scene: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[arg(long, value_parser = flags::positive_number)]
    seconds: Option<f64>,
    #[arg(long, allow_negative_numbers = true, value_parser = flags::count)]
    gens: Option<u64>,
    #[arg(long, value_parser = flags::positive_number)]
    speed: Option<f64>,
    #[arg(long, value_parser = flags::positive_number)]
    top_speed: Option<f64>,
    #[arg(long, value_parser = flags::count_from_one::<u64>)]
    pull_back: Option<u64>,
    #[arg(long)]
    chase: bool,
    #[arg(long, value_parser = flags::positive_number)]
    widen: Option<f64>,
    #[arg(long)]
    story: bool,
    #[arg(long, value_parser = flags::positive_number)]
    rows: Option<f64>,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    pub(super) world: WorldFlags,
}

impl SceneLine {
    /// Returns this built-in scene under the name of another line, whose flags take the place of its own.
    pub(super) fn with_flags_of(&self, words: &[String]) -> Result<Self, clap::Error> {
        let (name, other_flags) = words.split_first().expect("a line has a name");
        let all_words = [name].into_iter().chain(&self.words[1..]).chain(other_flags);
        let matches =
            <Self as clap::CommandFactory>::command().args_override_self(true).try_get_matches_from(all_words)?;
        Ok(Self { is_built_in: true, ..clap::FromArgMatches::from_arg_matches(&matches)? })
    }

    /// Returns whether the backend's algorithms can show this scene. A grid alone cannot run a scene that pulls far
    /// back. HashLife alone has no edges, so it is not given the random soups, which have edges by default.
    pub fn can_run_on(&self, backend: &Backend) -> bool {
        match backend.algorithms() {
            AlgorithmChoice::DenseOnly => self.pull_back.is_none(),
            AlgorithmChoice::HashLifeOnly => self.world.pattern.is_some() || self.world.soup.is_some(),
            AlgorithmChoice::Automatic => true,
        }
    }

    /// Reads the scene's pattern, checks that the backend can run its world, and returns the scene ready to be shown.
    pub fn prepare(self, backend: &Backend) -> anyhow::Result<Scene> {
        let context = || format!("scene {:?}", self.name);
        let request = self.world.request().with_context(context)?;
        let defaults = default_scene(request, backend).with_context(context)?;
        let camera = self.scene_camera();
        if let SceneCamera::Story = camera {
            ensure!(!defaults.world.edges.is_endless(), "{}: --story needs --edges wrap or dead", context());
            IsotropicRule::of_world(&defaults.world.rule, defaults.world.edges).with_context(context)?;
        }
        // A pull-back has a schedule, which needs no limit.
        let default_top_speed = if self.pull_back.is_some() { f64::INFINITY } else { defaults.top_speed };
        let generations_ahead = self.gens.unwrap_or(0);
        flags::goal_after(defaults.world.first_generation(), generations_ahead).with_context(context)?;
        let close_view = match (self.camera.zoom, self.rows) {
            (Some(zoom), _) => CloseView::Zoom(zoom),
            (None, Some(rows)) => CloseView::Rows(rows),
            (None, None) => CloseView::Usual,
        };
        Ok(Scene {
            title: self.title.unwrap_or(self.name),
            style: self.look.applied_to(defaults.style),
            seconds: self.seconds.unwrap_or(DEFAULT_SECONDS),
            close_speed: self.speed.unwrap_or(defaults.close_speed),
            top_speed: self.top_speed.unwrap_or(default_top_speed),
            camera,
            centre: self.camera.center,
            close_view,
            generations_ahead,
            ..defaults
        })
    }

    fn scene_camera(&self) -> SceneCamera {
        if let Some(generations) = self.pull_back {
            SceneCamera::PullBack { generations, max_widening: self.widen.unwrap_or(f64::INFINITY) }
        } else if let Some(factor) = self.widen {
            SceneCamera::Widen(factor)
        } else if self.chase {
            SceneCamera::Chase
        } else if self.story {
            SceneCamera::Story
        } else {
            SceneCamera::Tour
        }
    }
}

/// Makes a scene that tours one world with the default settings. A bounded world has no time limit, so it is shown
/// until it becomes dull.
pub fn default_scene(request: WorldRequest, backend: &Backend) -> anyhow::Result<Scene> {
    let keeps_seed = request.seed.is_some();
    let pattern_name =
        request.pattern.as_ref().map(|(pattern, source)| pattern.header.notes.name.as_ref().unwrap_or(source).clone());
    let world = flags::resolve(request, backend)?;
    world.check(backend)?;
    let title = if let Some(name) = pattern_name {
        name
    } else if let Some(name) = world.rule.name() {
        name.into()
    } else {
        world.rule.to_string()
    };
    let is_endless = world.edges.is_endless();
    Ok(Scene {
        title,
        world,
        keeps_seed,
        style: Style { view: View::Activity, palette: Palette::default(), cells: CellShape::Soft, grid_lines: false },
        seconds: if is_endless { ENDLESS_WORLD_SECONDS } else { f64::INFINITY },
        close_speed: Tour::CLOSE_SPEED,
        top_speed: if is_endless { ENDLESS_WORLD_TOP_SPEED } else { BOUNDED_WORLD_TOP_SPEED },
        camera: SceneCamera::Tour,
        centre: None,
        close_view: CloseView::Usual,
        generations_ahead: 0,
    })
}
