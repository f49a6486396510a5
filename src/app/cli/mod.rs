//! The command line. Each command parses its flags, prints its results on standard output, and prints everything else
//! on standard error.

mod bench;
mod census;
mod checkpoint;
mod completions;
mod console;
mod demo;
mod ending;
mod flags;
mod hardware;
mod identify;
mod info;
mod object_table;
mod outputs;
mod playlist;
mod plot_flags;
mod progress;
mod render;
mod run;
mod search;
mod signals;
mod stats;
mod summary;
mod sweep;
mod table;
mod tiles;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::app::invocation::Invocation;
use crate::app::usage::{all_causes, with_advice};
use crate::gpu::{GpuError, silence_caught_panics};
use crate::render::RenderError;
use crate::soups::search::SearchError;
use crate::soups::tiles::TileError;
use crate::support::output::OutputError;
use crate::world::WorldError;
use console::{Status, UsageError, in_one_line, notice};

/// Conway's Game of Life on the GPU: billions of cells, exact to the cell.
///
/// With no command, it opens a window.
#[derive(Parser)]
#[command(name = "ashfield", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
#[command(after_help = "\
Examples:
  ashfield                              a huge random soup, in a window
  ashfield --size 50 --edges dead       the classic small board
  ashfield gosper-gun                   a preset; a file works too
  ashfield run --size 16k --gens 5000   the same without a window")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::ViewFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    View(view::ViewFlags),
    Demo(demo::DemoFlags),
    Run(run::RunFlags),
    Render(render::RenderFlags),
    Census(census::CensusFlags),
    Identify(identify::IdentifyFlags),
    Sweep(sweep::SweepFlags),
    Search(search::SearchFlags),
    Bench(bench::BenchFlags),
    Info(info::InfoFlags),
    Completions(completions::CompletionsFlags),
}

/// Runs the `ashfield` command with this process's arguments.
pub fn main() -> ExitCode {
    let launcher = std::env::current_exe().into_iter().map(OsString::from).collect();
    ExitCode::from(main_with(launcher, std::env::args_os().skip(1).collect()))
}

/// Runs the `ashfield` command inside another program, and returns its exit status. A process may do that once, on its main
/// thread. `launcher` is the program and the arguments that would run the command again, as the window does for the demo.
pub fn main_with(launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    // This fails only if the other program has a logger of its own, which then gets the log.
    let _ = env_logger::Builder::from_env(env_logger::Env::new().filter_or("ASHFIELD_LOG", "off")).try_init();
    silence_caught_panics();
    let invocation = Invocation::record(launcher, arguments);
    let status = match Cli::try_parse_from([&"ashfield".into()].into_iter().chain(&invocation.arguments)) {
        Ok(cli) => execute(cli).unwrap_or_else(|error| report_failure(&error)),
        Err(error) if error.use_stderr() => {
            notice(in_one_line(&error));
            Status::BadUsage
        }
        // clap returns the text of `--help` and `--version` as an error too.
        Err(help) => match help.print() {
            Ok(()) => Status::Done,
            Err(error) => report_failure(&error.into()),
        },
    };
    status as u8
}

fn execute(cli: Cli) -> anyhow::Result<Status> {
    match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(flags) => view::execute(flags),
        Command::Run(flags) => run::execute(flags),
        Command::Demo(flags) => demo::execute(flags),
        Command::Render(flags) => render::execute(flags),
        Command::Census(flags) => census::execute(flags),
        Command::Identify(flags) => identify::execute(flags),
        Command::Sweep(flags) => sweep::execute(flags),
        Command::Search(flags) => search::execute(flags),
        Command::Bench(flags) => bench::execute(flags),
        Command::Info(flags) => info::execute(flags),
        Command::Completions(flags) => completions::execute(flags, Cli::command()),
    }
}

/// Prints an error with its advice, and returns the exit status for it. A closed pipe is silent and counts as success.
fn report_failure(error: &anyhow::Error) -> Status {
    if console::is_closed_pipe(error) {
        return Status::Done;
    }
    notice(with_advice(error.as_ref()));
    if all_causes(error.as_ref()).any(is_bad_usage) { Status::BadUsage } else { Status::Failed }
}

/// Returns whether an error says that the flags make no sense, as opposed to that the work has failed.
fn is_bad_usage(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.is::<UsageError>()
        || matches!(cause.downcast_ref(), Some(GpuError::UnknownAdapter { .. } | GpuError::UnknownProfile(_)))
        || matches!(cause.downcast_ref(), Some(WorldError::NeedsSize(_) | WorldError::NeedsSquare(..)))
        || matches!(
            cause.downcast_ref(),
            Some(
                WorldError::RegionWithoutSize
                    | WorldError::RegionTooLarge(_)
                    | WorldError::RegionOutside(_)
                    | WorldError::RegionOfSurface
            )
        )
        || matches!(cause.downcast_ref(), Some(OutputError::NotAFile(_)))
        || matches!(cause.downcast_ref(), Some(SearchError::ShardWithoutRoot))
        || matches!(cause.downcast_ref(), Some(TileError::NotASoup | TileError::ShardOfUnknownSoup))
        || matches!(
            cause.downcast_ref(),
            Some(
                RenderError::UnknownFormat
                    | RenderError::SeveralFramesInPng
                    | RenderError::GifTooFast
                    | RenderError::OddMp4(_)
                    | RenderError::TooManyGenerations
            )
        )
}
