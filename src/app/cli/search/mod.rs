//! `ashfield search`

mod progress;
mod store;
mod text;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::console::{Status, UsageError, notice, print};
use super::hardware::EngineFlags;
use super::{flags, signals};
use crate::engine::Engine;
use crate::gpu::Adapters;
use crate::life::{CatagolueSoup, CatagolueSymmetry, Rule};
use crate::soups::search::{
    self, PathCounts, ResultsFile, SearchLimits, SearchPool, SearchResults, SoupSeries, fresh_root,
};
use crate::support::output::is_stdout;
use crate::support::shard::Shard;
use crate::support::wording::grouped;
use progress::SearchProgress;
use store::ResultsStore;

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
    #[arg(long)]
    symmetry: Option<CatagolueSymmetry>,
    /// A Life-like or isotropic rule without B0 [default: B3/S23]
    #[arg(long, value_parser = flags::rule)]
    rule: Option<Rule>,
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

/// What this run did, beside the results that it added to.
#[derive(serde::Serialize)]
struct ThisRun {
    threads: usize,
    adapter: Option<String>,
    paths: PathCounts,
}

pub fn execute(mut flags: SearchFlags) -> anyhow::Result<Status> {
    flags.json |= flags.out.take_if(|path| is_stdout(path)).is_some();
    let store = flags.out.as_deref().map(ResultsStore::open).transpose()?;
    if !flags.merge.is_empty() {
        let results = merge(&flags.merge, store.as_ref())?;
        return print_results(&results, None, flags.json).map(|()| Status::Done);
    }
    let mut results = starting_results(&flags, store.as_ref())?;
    let pool = open_pool(&flags, &results.series)?;
    signals::catch_interrupts()?;
    let time_left = check_rule(&results.series, flags.seconds)?;
    let limits = SearchLimits { soups: flags.soups, time: time_left };
    store.iter().try_for_each(|store| store.save(&results))?;

    let series = &results.series;
    let going_on =
        Some(results.soups()).filter(|&soups| soups > 0).map(|soups| format!(", after {} soups", grouped(soups)));
    let until =
        if limits.soups.is_none() && limits.time.is_none() { "; Ctrl+C ends it, and shows the results" } else { "" };
    notice(format!("searching {} from {}{}{until}", series.rule(), series.soup(0), going_on.unwrap_or_default()));
    let threads = pool.threads();
    let adapter = pool.adapter();
    let ran = search::run(pool, limits, &mut results, &mut SearchProgress::new(store.as_ref()));

    // What was counted before a failure is still saved and shown.
    let saved = store.iter().try_for_each(|store| store.save(&results));
    let this_run = ran.as_ref().ok().map(|&paths| ThisRun { threads, adapter, paths });
    let printed = print_results(&results, this_run, flags.json);
    ran.and(saved).and(printed)?;
    if !signals::is_interrupted() {
        return Ok(Status::Done);
    }
    notice(if store.is_some() { "interrupted; the same command goes on from here" } else { "interrupted" });
    Ok(Status::Interrupted)
}

/// Refuses an explosive rule, and returns what is left of `time_limit`. Under a rule that grows slowly the trials can
/// take a minute, so a search that has a limit gives them only a part of it.
fn check_rule(series: &SoupSeries, time_limit: Option<Duration>) -> anyhow::Result<Option<Duration>> {
    const SHORTEST: Duration = Duration::from_millis(400);
    const LONGEST: Duration = Duration::from_secs(5);
    let started = Instant::now();
    let allowed = time_limit.map_or(Duration::MAX, |limit| (limit / 2).clamp(SHORTEST, LONGEST));
    search::check_rule(series, &|| !signals::is_interrupted() && started.elapsed() < allowed)?;
    Ok(time_limit.map(|limit| limit.saturating_sub(started.elapsed())))
}

/// Those of `--out`, if it is there. It also gives whatever the flags leave out.
fn starting_results(flags: &SearchFlags, store: Option<&ResultsStore>) -> anyhow::Result<SearchResults> {
    let saved = store.map(ResultsStore::load).transpose()?.flatten();
    let earlier = saved.as_ref().map(|results| &results.series);
    let root = flags.root.clone().or(earlier.map(|series| series.root.clone()));
    if root.is_none() && flags.shard != Shard::WHOLE {
        return Err(UsageError("shards add up only if they share a root; give each the same --root".into()).into());
    }
    let series = SoupSeries::new(
        root.unwrap_or_else(fresh_root),
        flags.symmetry.or(earlier.map(|series| series.symmetry)).unwrap_or(CatagolueSymmetry::C1),
        flags.rule.clone().or(earlier.map(|series| series.rule().clone())).unwrap_or_else(Rule::life),
    )?;
    let Some((saved, store)) = saved.zip(store) else {
        let mut results = SearchResults::new(series);
        results.add_part(flags.shard, 0)?;
        return Ok(results);
    };
    saved.check_resumes(&series, flags.shard).with_context(|| store.name())?;
    Ok(saved)
}

fn open_pool(flags: &SearchFlags, series: &SoupSeries) -> anyhow::Result<SearchPool> {
    let options = flags.engine.options();
    let adapters = LazyCell::new(Adapters::find);
    flags.engine.hardware.limit_host_threads()?;
    let mut pool = SearchPool::new(series, flags.shard, &options)?;
    let is_gpu_alone = options.engine == Engine::Gpu;
    match pool.add_gpu(&flags.engine.backend(|| &adapters)?, is_gpu_alone) {
        Err(error) if !is_gpu_alone && (options.adapter.is_none() || error.is_bad_shader()) => {
            notice(format!("using the CPU alone: {error}"));
        }
        added => added?,
    }
    Ok(pool)
}

fn merge(inputs: &[PathBuf], store: Option<&ResultsStore>) -> anyhow::Result<SearchResults> {
    let name = |path: &Path| path.display().to_string();
    let mut merged = store::read(&inputs[0]).with_context(|| name(&inputs[0]))?;
    for path in &inputs[1..] {
        store::read(path).and_then(|results| Ok(merged.merge(results)?)).with_context(|| name(path))?;
    }
    merged.join_parts();
    if let Some(store) = store {
        if let Some(earlier) = store.load()? {
            merged.check_covers(&earlier).with_context(|| store.name())?;
        }
        store.save(&merged)?;
    }
    Ok(merged)
}

fn print_results(results: &SearchResults, this_run: Option<ThisRun>, as_json: bool) -> anyhow::Result<()> {
    #[derive(serde::Serialize)]
    struct Printed {
        #[serde(flatten)]
        results: ResultsFile,
        this_run: Option<ThisRun>,
    }
    Ok(print(if as_json {
        serde_json::to_string(&Printed { results: ResultsFile::of(results), this_run })?
    } else {
        text::report(results, this_run.as_ref())
    })?)
}
