//! Builds the command line that opens a world again.

use std::path::Path;

use crate::life::{Edges, Point, Rect, RuleLine, SoupAddress, Symmetry};
use crate::render::FilmOptions;
use crate::world::{Start, WorldSpec, is_reusable_pattern_name};

/// The zoom with which a command shows one object, in pixels per cell.
const CLOSE_UP_ZOOM: u32 = 16;

/// Returns the shell command that runs `subcommand` on `world` with `extra_arguments`, or `None` if the world cannot be
/// opened a second time.
pub fn command(world: &WorldSpec, subcommand: &str, extra_arguments: &[String]) -> Option<String> {
    let world_arguments = repeatable_arguments(world)?;
    Some(shell_command(subcommand, world_arguments.iter().chain(extra_arguments)))
}

/// Returns the shell command that steps `world` by `generations` and then draws one frame with these options, or `None`
/// if the world cannot be opened a second time.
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
    flags.push(format!("--palette={}", options.style.palette));
    flags.push(format!("--cells={}", options.style.cells));
    if !options.style.grid_lines {
        flags.push("--no-grid-lines".into());
    }
    if let Some(text) = caption {
        flags.push(format!("--caption={text}"));
    }
    flags.push(format!("--out={}", out.display()));
    command(world, "render", &flags)
}

/// Returns the flags that aim the window at an object in this place, close enough to see its cells.
pub fn close_up_arguments(place: Point) -> [String; 4] {
    ["--center".into(), format!("{},{}", place.x, place.y), "--zoom".into(), CLOSE_UP_ZOOM.to_string()]
}

/// Returns the shell command that opens a `region` of a whole soup at `generation`, aimed at a `place` in the soup.
pub fn region_view_command(soup: &WorldSpec, region: Rect, generation: u64, place: Point) -> String {
    let mut flags = vec!["--gens".into(), generation.to_string()];
    // A region is centred on the origin when it becomes a world of its own.
    flags.extend(close_up_arguments(place - region.middle()));
    command(&soup.region(region), "view", &flags).expect("a soup can always be opened again")
}

/// Returns the arguments that give the same world again on any machine. Returns `None` if the world's pattern cannot be
/// opened a second time, or if the path of its rule table is not valid Unicode.
pub fn repeatable_arguments(world: &WorldSpec) -> Option<Vec<String>> {
    let mut arguments = Vec::new();
    if let Some(soup) = world.catagolue_soup() {
        push_flag(&mut arguments, "--soup", SoupAddress::of(soup.clone(), &world.rule));
    } else if let Start::Pattern { source, .. } = &world.start {
        if !is_reusable_pattern_name(source) {
            return None;
        }
        arguments.push(path_argument(source));
    }
    if let Some(region) = world.soup().and_then(|soup| soup.region) {
        let corner = region.corner();
        push_flag(&mut arguments, "--size", region.whole);
        push_flag(&mut arguments, "--region", format!("{},{},{}", corner.x, corner.y, world.size));
    } else if world.soup().is_some() || world.edges != Edges::Open {
        push_flag(&mut arguments, "--size", world.size);
    }

    // `--edges` can give only the plain surfaces. Any other surface must be given as a suffix of the rule.
    let mut rule_line = RuleLine::from(world.rule.clone());
    if world.edges.is_plain() {
        push_flag(&mut arguments, "--edges", world.edges);
    } else {
        rule_line.topology = world.topology();
    }

    let table = world.rule.table();
    if let Some(table) = table
        && let Some(path) = &table.path
    {
        // The path of the table's file takes the place of the rule's name, and any suffix is kept.
        let file = path_argument(path.to_str()?);
        push_flag(&mut arguments, "--rule", rule_line.to_string().replacen(&world.rule.to_string(), &file, 1));
    } else if table.is_some() && runs_its_patterns_rule(world) {
        // The table has no file of its own, and a snapshot may be the only place that holds it. So `--rule` is left
        // out, and the rule comes from the pattern.
    } else {
        push_flag(&mut arguments, "--rule", rule_line);
    }

    if let Some(soup) = world.soup() {
        push_flag(&mut arguments, "--density", soup.density);
        push_flag(&mut arguments, "--seed", soup.seed);
        if soup.symmetry != Symmetry::C1 {
            push_flag(&mut arguments, "--symmetry", soup.symmetry);
        }
    }
    Some(arguments)
}

fn push_flag(arguments: &mut Vec<String>, flag: &str, value: impl ToString) {
    arguments.push(flag.into());
    arguments.push(value.to_string());
}

/// Returns whether the world starts from a pattern whose own header gives the world's rule.
fn runs_its_patterns_rule(world: &WorldSpec) -> bool {
    let Start::Pattern { pattern, .. } = &world.start else { return false };
    pattern.header.rule.as_ref().is_some_and(|line| line.rule == world.rule)
}

/// Returns a path as an argument. A name that begins with a dash gets `./` before it, so that it is not taken for a
/// flag. A lone `-` is left as it is.
pub fn path_argument(path: &str) -> String {
    if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() }
}

/// Returns the line `ashfield SUBCOMMAND ARGUMENTS...`, with each word quoted for a shell if it needs to be.
pub fn shell_command<'a>(subcommand: &'a str, arguments: impl Iterator<Item = &'a String>) -> String {
    let mut words = vec!["ashfield".into(), shell_word(subcommand)];
    for argument in arguments {
        words.push(shell_word(argument));
    }
    words.join(" ")
}

/// Quotes a word for a shell, unless all its characters are safe without quotes. That test is not left to shlex, which
/// would quote every flag that has a value after `=`.
fn shell_word(word: &str) -> String {
    let is_safe = |symbol: char| symbol.is_ascii_alphanumeric() || "-=,./_+".contains(symbol);
    if !word.is_empty() && word.chars().all(is_safe) {
        return word.into();
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(word).expect("only a nul could be refused").into_owned()
}
