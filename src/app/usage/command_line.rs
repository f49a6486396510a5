//! The command line that opens a world again.

use std::borrow::Cow;
use std::path::Path;

use crate::life::{Edges, RuleLine, SoupAddress, Symmetry, Topology};
use crate::render::FilmOptions;
use crate::world::{Start, WorldSpec, names_pattern};

/// A shell command of `subcommand`, the world and `more`, if there is one that would work.
pub fn command(world: &WorldSpec, subcommand: &str, more: &[String]) -> Option<String> {
    Some(shell_command(subcommand, repeatable_arguments(world)?.iter().chain(more)))
}

/// Returns the command that draws one frame with these options after so many `generations`, if there is one that would
/// work.
pub fn render_command(
    world: &WorldSpec,
    options: &FilmOptions,
    generations: u64,
    caption: Option<&str>,
    out: &Path,
) -> Option<String> {
    let mut flags = vec![format!("--gens={generations}")];
    if let Some(cell) = options.centre {
        flags.push(format!("--center={},{}", cell.x, cell.y));
    }
    if let Some(zoom) = options.zoom {
        flags.push(format!("--zoom={zoom}"));
    }
    if options.is_tour {
        flags.push("--tour".into());
    }
    flags.push(format!("--resolution={}", options.size));
    flags.push(format!("--view={}", options.style.view));
    flags.push(format!("--palette={}", options.style.palette.name));
    if !options.style.grid_lines {
        flags.push("--no-grid-lines".into());
    }
    if let Some(text) = caption {
        flags.push(format!("--caption={text}"));
    }
    flags.push(format!("--out={}", out.display()));
    command(world, "render", &flags)
}

/// The arguments that give a world again on any machine, unless its pattern cannot be opened a second time.
pub fn repeatable_arguments(world: &WorldSpec) -> Option<Vec<String>> {
    let mut arguments = Vec::new();
    if let Some(soup) = world.catagolue_soup() {
        arguments.extend(["--soup".into(), SoupAddress::of(soup.clone(), &world.rule).to_string()]);
    } else if let Start::Pattern { source, .. } = &world.start {
        arguments.push(names_pattern(source).then(|| path_argument(source))?);
    }
    let mut flag = |name: &str, value: &dyn ToString| arguments.extend([format!("--{name}"), value.to_string()]);
    if world.soup().is_some() || world.edges != Edges::Open {
        flag("size", &world.size);
    }
    // Only a rule's suffix can give the other surfaces.
    let line = RuleLine {
        topology: if world.edges.is_plain() { Topology::Plane } else { world.topology() },
        ..world.rule.clone().into()
    };
    if world.edges.is_plain() {
        flag("edges", &world.edges);
    }
    let is_own_rule = matches!(&world.start, Start::Pattern { pattern, .. } if pattern.header.rule.as_ref().is_some_and(|own| own.rule == world.rule));
    match world.rule.table().map(|table| &table.path) {
        Some(Some(path)) => {
            flag("rule", &line.to_string().replacen(&world.rule.to_string(), &path_argument(path.to_str()?), 1))
        }
        // A snapshot may be the only place where its table is.
        Some(None) if is_own_rule => {}
        _ => flag("rule", &line),
    }
    if let Some(soup) = world.soup() {
        flag("density", &soup.density);
        flag("seed", &soup.seed);
        if soup.symmetry != Symmetry::C1 {
            flag("symmetry", &soup.symmetry);
        }
    }
    Some(arguments)
}

/// A name that begins with a dash would be taken for a flag.
pub fn path_argument(path: &str) -> String {
    if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() }
}

pub fn shell_command<'a>(subcommand: &'a str, arguments: impl Iterator<Item = &'a String>) -> String {
    // shlex would quote every flag that has a value after `=`.
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-=,./_+".contains(c));
    let quoter = shlex::Quoter::new().allow_nul(true);
    let words = ["ashfield", subcommand].into_iter().chain(arguments.map(String::as_str));
    let quoted =
        words.map(
            |word| if is_plain(word) { word.into() } else { quoter.quote(word).expect("only a nul could be refused") },
        );
    quoted.collect::<Vec<Cow<'_, str>>>().join(" ")
}
