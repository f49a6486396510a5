//! Finds the demo's scenes, in a playlist's file or among the built-in ones.

mod file;
mod line;

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::console::UsageError;
use super::flags::{LookFlags, ShowFlags, WorldFlags};
use crate::app::show::Scene;
use crate::engine::Backend;
use crate::pattern::installed_golly;
pub use line::{SceneLine, default_scene};

/// The built-in scenes, in the form of a playlist.
const BUILT_IN: &str = include_str!("scenes.txt");

/// The built-in scenes that are shown only if they are named.
const EXTRAS: &str = include_str!("extra_scenes.txt");

/// A built-in scene's pattern is one of Golly's files if its path begins with this folder.
const GOLLY_FOLDER: &str = "Patterns";

fn built_in(text: &str) -> Vec<SceneLine> {
    file::parse(text, &[]).expect("the built-in scenes are valid")
}

fn all_built_in() -> Vec<SceneLine> {
    [built_in(BUILT_IN), built_in(EXTRAS)].concat()
}

/// Returns a built-in scene with the full path of its pattern if that is one of Golly's. Fails if Golly lacks it.
fn locate_pattern(mut line: SceneLine) -> anyhow::Result<SceneLine> {
    let Some(pattern) = line.world.pattern.as_ref().filter(|path| path.starts_with(GOLLY_FOLDER)) else {
        return Ok(line);
    };
    let found: Option<PathBuf> = installed_golly().map(|golly| golly.join(pattern)).find(|path| path.is_file());
    if found.is_none() {
        bail!(
            "the scene {} needs Golly's file {}; install Golly, or name that file in a playlist",
            line.name,
            pattern.display()
        );
    }
    line.world.pattern = found;
    Ok(line)
}

/// Returns the lines of `--playlist`, or else the built-in ones. With `--scene`, only those of that name are returned.
pub fn chosen_lines(show: &ShowFlags, world: &WorldFlags) -> anyhow::Result<Vec<SceneLine>> {
    if show.chooses_scenes() && world.describes_world() {
        let message = "--scene and --playlist bring their own worlds; leave out the pattern and the world's flags";
        return Err(UsageError(message.into()).into());
    }
    let own_lines = match &show.playlist {
        Some(path) => Some(file::read(path, &all_built_in()).with_context(|| path.display().to_string())?),
        None => None,
    };
    match (own_lines, &show.scene) {
        (Some(lines), Some(name)) => Ok(lines_named(lines, name)?),
        (Some(lines), None) => Ok(lines),
        (None, Some(name)) => lines_named(all_built_in(), name)?.into_iter().map(locate_pattern).collect(),
        // The usual rotation goes on without a scene whose pattern is not installed.
        (None, None) => Ok(built_in(BUILT_IN).into_iter().filter_map(|line| locate_pattern(line).ok()).collect()),
    }
}

fn lines_named(mut lines: Vec<SceneLine>, name: &str) -> Result<Vec<SceneLine>, UsageError> {
    let names = names_of(&lines);
    lines.retain(|line| line.name.eq_ignore_ascii_case(name));
    if lines.is_empty() {
        return Err(UsageError(format!("no scene is called {name:?}; the scenes are {names}")));
    }
    Ok(lines)
}

fn names_of(lines: &[SceneLine]) -> String {
    lines.iter().map(|line| line.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// Makes scenes of the lines. Whatever `look` sets takes the place of each scene's own choice.
pub fn prepare(lines: Vec<SceneLine>, look: LookFlags, backend: &Backend) -> anyhow::Result<Vec<Scene>> {
    let restyled = |scene: Scene| Scene { style: look.applied_to(scene.style), ..scene };
    lines.into_iter().map(|line| line.prepare(backend).map(restyled)).collect()
}
