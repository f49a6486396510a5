//! Reads a playlist. Each line is a scene's name, followed by flags like those of a command.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use clap::Parser;

use super::{SceneLine, locate_pattern, names_of};
use crate::app::cli::console::in_one_line;

/// The quotation marks that word processors put in place of straight ones. Unlike straight quotes they do not hold
/// several words together, so a line that uses them could be misread.
const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

const MAX_PLAYLIST_BYTES: u64 = 1 << 20;

/// Reads a playlist's file, and checks the rule of each scene.
pub fn read(path: &Path, built_in: &[SceneLine]) -> anyhow::Result<Vec<SceneLine>> {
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
    let mut scenes = parse(&text, built_in)?;
    for scene in &mut scenes {
        if !scene.is_built_in {
            scene.world.prefer_files_beside(path);
        }
        scene.world.read_rule().map_err(|error| anyhow!("line {}: {error}", scene.line_number))?;
    }
    Ok(scenes)
}

/// Parses a playlist's text, which must have at least one scene. Its lines may name the `built_in` scenes.
pub fn parse(text: &str, built_in: &[SceneLine]) -> anyhow::Result<Vec<SceneLine>> {
    // Any kind of line ending is accepted, and a no-break space counts as a space.
    let text = text.replace("\r\n", "\n").replace('\u{a0}', " ");
    let mut scenes = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        if let Some(scene) = parse_line(line, index + 1, built_in)? {
            scenes.push(scene);
        }
    }
    ensure!(!scenes.is_empty(), "it has no scenes; a line such as `maze --rule Maze` is one");
    Ok(scenes)
}

/// Parses the line of the given number, counted from 1. Returns `None` if the line is blank or a comment.
fn parse_line(line: &str, number: usize, built_in: &[SceneLine]) -> anyhow::Result<Option<SceneLine>> {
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

    let find_built_in = |name: &str| built_in.iter().find(|scene| scene.name.eq_ignore_ascii_case(name));
    // Any other lone word is as likely to be a heading as a scene.
    if let [word] = &words[..]
        && find_built_in(word).is_none()
    {
        let names = names_of(built_in);
        bail!(
            "line {number}: {word:?} needs a pattern or a flag after it, or # before it, unless it is one of {names}"
        );
    }
    let mut scene = match SceneLine::try_parse_from(&words) {
        Ok(scene) => scene,
        Err(_) if !curly_words.is_empty() => return Err(curly_error()),
        Err(error) => {
            bail!("line {number}: {}; a line is a name and its flags, or a comment after #", in_one_line(&error))
        }
    };

    // A line that has flags describes a world of its own, even if its name is also that of a built-in scene.
    let base_name = if words.len() == 1 { Some(&scene.name) } else { scene.scene.as_ref() };
    if let Some(base_name) = base_name {
        let Some(base) = find_built_in(base_name) else {
            bail!("line {number}: no scene is called {base_name:?}; the scenes are {}", names_of(built_in));
        };
        let changed = base.with_flags_of(&words).map_err(|error| anyhow!("line {number}: {}", in_one_line(&error)))?;
        scene = locate_pattern(changed).map_err(|error| anyhow!("line {number}: {error}"))?;
    }
    scene.line_number = number;
    scene.words = words;
    Ok(Some(scene))
}

/// Returns whether `word` has a curly quote at its start or after an `=`, and was typed in `line` without straight
/// quotes round it.
fn opens_curly_quote(word: &str, line: &str) -> bool {
    let has_opening_quote = word.split('=').any(|part| part.starts_with(CURLY_QUOTES));
    has_opening_quote && line.split_whitespace().any(|typed| typed == word)
}
