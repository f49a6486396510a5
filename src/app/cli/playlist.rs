//! Reads the demo's scenes. Each line of a playlist is a scene's name, followed by flags like those of a command.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use clap::Parser;

use super::console::in_one_line;
use super::flags::{self, WorldFlags};
use crate::app::viewer::{Scene, SceneCamera};
use crate::engine::{AlgorithmChoice, Backend};
use crate::life::Point;
use crate::render::{Palette, Style, Tour, View};
use crate::world::WorldRequest;

/// The playlist that the demo shows unless it is given another.
pub const BUILT_IN: &str = include_str!("scenes.txt");

/// The quotation marks that word processors put in place of straight ones. Unlike straight quotes they do not hold
/// several words together, so a line that uses them could be misread.
const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

const MAX_PLAYLIST_BYTES: u64 = 1 << 20;

/// The default length, in seconds, of a scene whose world is endless. Its ships would enlarge the grid without end if
/// they ran for longer.
const ENDLESS_WORLD_SECONDS: f64 = 120.0;

/// The default top speed of a scene whose world is endless, in generations a second. It is low for the same reason.
const ENDLESS_WORLD_TOP_SPEED: f64 = 100.0;

/// The default top speed of a scene whose world is bounded, in generations a second.
const BOUNDED_WORLD_TOP_SPEED: f64 = 3000.0;

// One line of a playlist, as clap parses it. This is not a doc comment, since clap would take that for help text.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct SceneLine {
    pub name: String,
    #[arg(skip)]
    line_number: usize,
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[arg(long, default_value = "60", value_parser = flags::positive_number)]
    seconds: f64,
    #[arg(long, value_parser = flags::positive_number)]
    speed: Option<f64>,
    #[arg(long, value_parser = flags::positive_number)]
    top_speed: Option<f64>,
    #[arg(long, conflicts_with = "top_speed", value_parser = flags::count_from_one::<u64>)]
    pull_back: Option<u64>,
    #[arg(long, requires = "pull_back", allow_hyphen_values = true, value_parser = flags::point)]
    center: Option<Point>,
    #[arg(long, conflicts_with = "pull_back")]
    chase: bool,
    #[arg(long, default_value = "activity")]
    view: View,
    #[arg(long, default_value = "ember", value_parser = Palette::named)]
    palette: &'static Palette,
    #[command(flatten)]
    world: WorldFlags,
}

/// Reads a playlist's file, and checks the rule of each scene.
pub fn read(path: &Path) -> anyhow::Result<Vec<SceneLine>> {
    // One byte more than the limit is read, so that a file that is too long can be told from one that just fits.
    let file = File::open(path)?.take(MAX_PLAYLIST_BYTES + 1);
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file)
        .read_to_string(&mut text)
        .context("it could not be read as text; save it as UTF-8")?;
    ensure!(
        text.len() as u64 <= MAX_PLAYLIST_BYTES,
        "it is too long; a playlist has at most {MAX_PLAYLIST_BYTES} bytes"
    );
    let mut scenes = parse(&text)?;
    for scene in &mut scenes {
        scene.world.prefer_files_beside(path);
        scene.world.read_rule().map_err(|error| anyhow!("line {}: {error}", scene.line_number))?;
    }
    Ok(scenes)
}

/// Parses a playlist's text, which must have at least one scene.
pub fn parse(text: &str) -> anyhow::Result<Vec<SceneLine>> {
    // Any kind of line ending is accepted, and a no-break space counts as a space.
    let text = text.replace("\r\n", "\n").replace('\u{a0}', " ");
    let mut scenes = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        if let Some(scene) = parse_line(line, index + 1)? {
            scenes.push(scene);
        }
    }
    ensure!(!scenes.is_empty(), "it has no scenes; a line such as `maze --rule Maze` is one");
    Ok(scenes)
}

/// Parses the line of the given number, counted from 1. Returns `None` if the line is blank or a comment.
fn parse_line(line: &str, number: usize) -> anyhow::Result<Option<SceneLine>> {
    let words = shlex::split(line).with_context(|| format!("line {number}: a quote is not closed"))?;
    if words.is_empty() {
        return Ok(None);
    }

    // Curly quotes are let through only if they close within one word and the line is otherwise valid.
    let curly_words: Vec<&String> = words.iter().filter(|word| opens_curly_quote(word, line)).collect();
    let curly_error = || anyhow!("line {number} has curly quotes; type straight ones, as in \"My fleet\"");
    for word in &curly_words {
        let is_closed = word.matches(CURLY_QUOTES).count() > 1;
        if !is_closed {
            return Err(curly_error());
        }
    }

    // A lone word is as likely to be a heading as a scene.
    ensure!(words.len() != 1, "line {number}: {:?} needs a pattern or a flag after it, or # before it", words[0]);
    match SceneLine::try_parse_from(&words) {
        Ok(scene) => Ok(Some(SceneLine { line_number: number, ..scene })),
        Err(_) if !curly_words.is_empty() => Err(curly_error()),
        Err(error) => {
            bail!("line {number}: {}; a line is a name and its flags, or a comment after #", in_one_line(&error))
        }
    }
}

/// Returns whether `word` has a curly quote at its start or after an `=`, and was typed in `line` without straight
/// quotes round it.
fn opens_curly_quote(word: &str, line: &str) -> bool {
    let has_opening_quote = word.split('=').any(|part| part.starts_with(CURLY_QUOTES));
    has_opening_quote && line.split_whitespace().any(|typed| typed == word)
}

impl SceneLine {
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
        let camera = if let Some(generations) = self.pull_back {
            SceneCamera::PullBack(generations, self.center)
        } else if self.chase {
            SceneCamera::Chase
        } else {
            SceneCamera::Tour
        };
        Ok(Scene {
            title: self.title.unwrap_or(self.name),
            style: Style { view: self.view, palette: self.palette, grid_lines: false },
            seconds: self.seconds,
            close_speed: self.speed.unwrap_or(defaults.close_speed),
            top_speed: self.top_speed.unwrap_or(defaults.top_speed),
            camera,
            ..defaults
        })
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
        style: Style { view: View::Activity, palette: &Palette::ALL[0], grid_lines: false },
        seconds: if is_endless { ENDLESS_WORLD_SECONDS } else { f64::INFINITY },
        close_speed: Tour::CLOSE_SPEED,
        top_speed: if is_endless { ENDLESS_WORLD_TOP_SPEED } else { BOUNDED_WORLD_TOP_SPEED },
        camera: SceneCamera::Tour,
    })
}
