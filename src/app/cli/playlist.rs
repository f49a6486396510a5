//! Reads the demo's scenes. Each line is a name, and flags like those of the command line.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use clap::Parser;

use super::console::in_one_line;
use super::flags::{self, WorldFlags};
use crate::app::viewer::{Scene, SceneCamera};
use crate::engine::{AlgorithmChoice, Backend};
use crate::life::Point;
use crate::render::{Palette, Style, Tour, View};
use crate::world::WorldRequest;

pub const BUILT_IN: &str = include_str!("scenes.txt");

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

const MAX_PLAYLIST_BYTES: u64 = 1 << 20;

/// On the open plane, ships that run for longer or faster would swell the grid without end.
const OPEN_SECONDS: f64 = 120.0;
const OPEN_TOP_SPEED: f64 = 100.0;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct SceneLine {
    pub name: String,
    #[arg(skip)]
    line: usize,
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

pub fn read(path: &Path) -> anyhow::Result<Vec<SceneLine>> {
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?.take(MAX_PLAYLIST_BYTES + 1))
        .read_to_string(&mut text)
        .context("it could not be read as text; save it as UTF-8")?;
    ensure!(
        text.len() as u64 <= MAX_PLAYLIST_BYTES,
        "it is too long; a playlist has at most {MAX_PLAYLIST_BYTES} bytes"
    );
    let mut scenes = parse(&text)?;
    for scene in &mut scenes {
        scene.world.look_beside(path);
        scene.world.read_rule().map_err(|error| anyhow!("line {}: {error}", scene.line))?;
    }
    Ok(scenes)
}

pub fn parse(text: &str) -> anyhow::Result<Vec<SceneLine>> {
    let mut scenes = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").replace('\u{a0}', " ").split(['\n', '\r'])) {
        let words = shlex::split(line).with_context(|| format!("line {number}: a quote is not closed"))?;
        // Word processors put these in. They hold no words together, so the line could be misread.
        let opens_quote = |word: &&String| word.split('=').any(|part| part.starts_with(CURLY_QUOTES));
        let is_bare = |word: &&String| line.split_whitespace().any(|typed| typed == *word);
        let is_closed = |word: &&String| word.matches(CURLY_QUOTES).count() > 1;
        let curly = words.iter().filter(opens_quote).filter(is_bare);
        let advice = format!("line {number} has curly quotes; type straight ones, as in \"My fleet\"");
        ensure!(curly.clone().all(|word| is_closed(&word)), "{advice}");
        // A lone word is as likely a heading as a scene.
        ensure!(words.len() != 1, "line {number}: {:?} needs a pattern or a flag after it, or # before it", words[0]);
        if !words.is_empty() {
            let scene = SceneLine::try_parse_from(&words).map_err(|error| match curly.count() {
                0 => anyhow!(
                    "line {number}: {}; a line is a name and its flags, or a comment after #",
                    in_one_line(&error)
                ),
                _ => anyhow!(advice),
            })?;
            scenes.push(SceneLine { line: number, ..scene });
        }
    }
    ensure!(!scenes.is_empty(), "it has no scenes; a line such as `maze --rule Maze` is one");
    Ok(scenes)
}

impl SceneLine {
    /// Whether an engine with only one algorithm can show it: a grid cannot pull back far, and HashLife has no edges.
    pub fn suits(&self, backend: &Backend) -> bool {
        match backend.algorithms() {
            AlgorithmChoice::DenseOnly => self.pull_back.is_none(),
            AlgorithmChoice::HashLifeOnly => self.world.pattern.is_some() || self.world.soup.is_some(),
            AlgorithmChoice::Automatic => true,
        }
    }

    pub fn prepare(self, backend: &Backend) -> anyhow::Result<Scene> {
        let prepare = || {
            let scene = alone(self.world.request()?, backend)?;
            anyhow::Ok(Scene {
                title: self.title.unwrap_or_else(|| self.name.clone()),
                style: Style { view: self.view, palette: self.palette, grid_lines: false },
                seconds: self.seconds,
                close_speed: self.speed.unwrap_or(scene.close_speed),
                top_speed: self.top_speed.unwrap_or(scene.top_speed),
                camera: match self.pull_back {
                    Some(generations) => SceneCamera::PullBack(generations, self.center),
                    None if self.chase => SceneCamera::Chase,
                    None => SceneCamera::Tour,
                },
                ..scene
            })
        };
        prepare().with_context(|| format!("scene {:?}", self.name))
    }
}

/// A world that is shown until it is dull.
pub fn alone(request: WorldRequest, backend: &Backend) -> anyhow::Result<Scene> {
    let keeps_seed = request.seed.is_some();
    let name =
        request.pattern.as_ref().map(|(pattern, source)| pattern.header.notes.name.clone().unwrap_or(source.clone()));
    let world = flags::resolve(request, backend)?;
    world.check(backend)?;
    let (seconds, top_speed) =
        if world.edges.is_endless() { (OPEN_SECONDS, OPEN_TOP_SPEED) } else { (f64::INFINITY, 3000.0) };
    let title = name.unwrap_or_else(|| world.rule.name().map_or_else(|| world.rule.to_string(), Into::into));
    let style = Style { view: View::Activity, palette: &Palette::ALL[0], grid_lines: false };
    Ok(Scene {
        title,
        world,
        keeps_seed,
        style,
        seconds,
        close_speed: Tour::CLOSE_SPEED,
        top_speed,
        camera: SceneCamera::Tour,
    })
}
