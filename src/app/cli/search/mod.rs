//! `ashfield search`

mod progress;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use super::console::{Status, notice, print};
use super::hardware::EngineFlags;
use super::{flags, signals};
use crate::api::{ErrorKind, Search, SearchSetup};
use crate::life::{CatagolueSoup, CatagolueSymmetry};
use crate::soups::search::{ResultsFile, RunRecord, SearchLimits};
use crate::support::output::is_stdout;
use crate::support::shard::Shard;

/// Run Catagolue's 16x16 soups by the million, and count every object that they leave
#[derive(clap::Args)]
#[command(after_help = "\
With neither --soups nor --seconds, it runs until Ctrl+C. Run again with the same --out, it goes on
where it stopped. It sends nothing anywhere.

Examples:
  ashfield search --seconds 60
  ashfield search --root k_mine --soups 1e6 --symmetry D8_1 --out d8.json
  ashfield search --rule tlife --soups 100,000 --json")]
pub struct SearchFlags {
    /// The soups' seeds are this text and then 0, 1, 2 and so on [default: that of --out, or a fresh one]
    #[arg(long, allow_hyphen_values = true, value_parser = CatagolueSoup::check_seed)]
    root: Option<String>,
    /// Stop when the first N soups are counted
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count_from_one::<u64>)]
    soups: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = flags::seconds)]
    seconds: Option<Duration>,
    /// One of Catagolue's, such as C1, C2_4, D4_+1, D8_1 or 1x256 [default: C1]
    #[arg(long, value_parser = flags::checked_text::<CatagolueSymmetry>)]
    symmetry: Option<String>,
    /// A Life-like or isotropic rule without B0 [default: B3/S23]
    #[arg(long, value_parser = flags::rule_text)]
    rule: Option<String>,
    /// Run only the I-th of N equal parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", allow_hyphen_values = true, value_parser = flags::shard)]
    shard: Shard,
    /// Run nothing, and add up these results
    #[arg(long, value_name = "FILE.json", num_args = 1.., conflicts_with_all = ["root", "soups", "seconds", "symmetry", "rule", "shard"])]
    merge: Vec<PathBuf>,
    /// The results to write or to go on with
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineFlags,
}

impl SearchFlags {
    fn setup(&self) -> SearchSetup {
        let mut setup = SearchSetup::new().shard(self.shard.index() + 1, self.shard.count());
        if let Some(root) = &self.root {
            setup = setup.root(root);
        }
        if let Some(symmetry) = &self.symmetry {
            setup = setup.symmetry(symmetry);
        }
        if let Some(rule) = &self.rule {
            setup = setup.rule(rule);
        }
        if let Some(path) = &self.out {
            setup = setup.file(path);
        }
        setup
    }

    fn print_results(&self, search: &Search) -> anyhow::Result<()> {
        #[derive(serde::Serialize)]
        struct Printed<'a> {
            #[serde(flatten)]
            results: ResultsFile,
            this_run: Option<&'a RunRecord>,
        }

        if self.json {
            let printed = Printed { results: ResultsFile::of(&search.results), this_run: search.last_run.as_ref() };
            print(serde_json::to_string(&printed)?)?;
        } else {
            print(text::report(search))?;
        }
        Ok(())
    }
}

pub fn execute(mut flags: SearchFlags) -> anyhow::Result<Status> {
    if flags.out.as_deref().is_some_and(is_stdout) {
        flags.out = None;
        flags.json = true;
    }
    if !flags.merge.is_empty() {
        flags.print_results(&Search::merge(&flags.merge, flags.out.as_deref())?)?;
        return Ok(Status::Done);
    }
    let mut search = flags.setup().start_on(&flags.engine.options())?;

    signals::catch_interrupts()?;
    let ran = progress::run(&mut search, SearchLimits { soups: flags.soups, time: flags.seconds });
    match ran {
        Ok(()) => {
            flags.print_results(&search)?;
            Ok(Status::Done)
        }
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            flags.print_results(&search)?;
            notice(if flags.out.is_some() { "interrupted; the same command goes on from here" } else { "interrupted" });
            Ok(Status::Interrupted)
        }
        Err(error) => {
            // What was counted before a failure is still shown, but the failure is the error to report.
            if search.last_run.is_some() {
                let _ = flags.print_results(&search);
            }
            Err(error.into())
        }
    }
}
