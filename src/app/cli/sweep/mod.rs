//! `ashfield sweep`

mod chart;
mod report;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::console::{Status, notice};
use super::hardware::EngineFlags;
use super::outputs::{OutputFlag, StdoutUse, check_outputs, print_summary};
use super::plot_flags::PlotFlags;
use super::{flags, progress, signals};
use crate::api::{Edges, Error, ErrorKind, Sweep, SweepSetup, Symmetry};
use crate::life::{Density, Size};
use crate::soups::sweep::Findings;
use crate::support::shard::Shard;
use crate::support::wording::grouped;
use crate::world::run::DEFAULT_CAP;

/// A range of densities is counted in whole billionths, so that its steps add up exactly. This is the number of
/// billionths in a density of 1.
const BILLION: usize = 1_000_000_000;

/// The minimum step of a range of densities, in billionths. Soups have only 65,536 different densities.
const MIN_DENSITY_STEP: usize = BILLION / 65_536;

/// Settle many soups, write a row of CSV for each, and sum them up
#[derive(clap::Args)]
#[command(after_help = "\
Run again with the same --out, it goes on where it stopped.

Examples:
  ashfield sweep --size 64,256 --density 0.2,0.35,0.5 --seeds 1..100 --out soups.csv
  ashfield sweep --size 64 --density 0.05..0.95:0.05 --seeds 1..100 --out fate.csv --plot fate.svg
  ashfield sweep --size 16 --edges open --seeds 1..10000 --census --shard 2/8 --out small-2.csv")]
pub struct SweepFlags {
    /// The grids, with commas between: N or WxH, where 64k is 65536
    #[arg(long, required = true, value_delimiter = ',', allow_hyphen_values = true)]
    size: Vec<Size>,
    /// The soups' shares of live cells, with commas between: 0.37, 37%, or a range with its step, 0.1..0.9:0.05
    #[arg(long, default_value = "0.5", value_delimiter = ',', allow_hyphen_values = true, value_parser = densities)]
    density: Vec<Vec<Density>>,
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = seed_range)]
    seeds: RangeInclusive<u64>,
    /// dead (a dead border), wrap (a torus) or open (the endless plane)
    #[arg(long, default_value = "wrap", value_parser = flags::edges)]
    edges: Edges,
    /// A Life-like or isotropic rule without B0
    #[arg(long, default_value = "B3/S23", value_parser = flags::rule_text)]
    rule: String,
    /// The soups' symmetry: C2, C4, D2, D4 or D8 [default: none]
    #[arg(long)]
    symmetry: Option<Symmetry>,
    /// The most generations to run each soup
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CAP, allow_negative_numbers = true, value_parser = flags::count)]
    gens: u64,
    /// Count each soup's objects too
    #[arg(long)]
    census: bool,
    /// Run only the I-th of N equal parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", allow_hyphen_values = true, value_parser = flags::shard)]
    shard: Shard,
    /// The table to write or to go on with; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plot: PlotFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

/// Parses one seed, or a range written as `A..B` or `A..=B`. Either form includes both ends.
fn seed_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let malformed = "it must be one whole number, or two as in 1..100";
    let first = flags::whole_number(first).map_err(|_| malformed)?;
    let last = flags::whole_number(last.trim_start_matches('=')).map_err(|_| malformed)?;
    if first > last {
        return Err(format!("the lower seed comes first: {last}..{first}"));
    }
    Ok(first..=last)
}

/// Parses one density, or a range written as `FIRST..LAST:STEP` that includes both ends.
fn densities(text: &str) -> Result<Vec<Density>, String> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![parse_density(text)?]) };
    let (last, step) = rest.split_once(':').ok_or("a range needs its step, as in 0.1..0.9:0.05")?;
    let first = to_billionths(parse_density(first)?);
    let last = to_billionths(parse_density(last)?);
    let step = to_billionths(parse_density(step)?);
    if first > last {
        return Err("the lower density comes first".into());
    }
    if step < MIN_DENSITY_STEP {
        return Err("the step is at least 0.00002, since soups have only 65,536 densities".into());
    }
    if !(last - first).is_multiple_of(step) {
        return Err("the step does not lead to the end of the range; change either".into());
    }
    Ok((first..=last).step_by(step).map(from_billionths).collect())
}

fn parse_density(text: &str) -> Result<Density, String> {
    text.parse::<Density>().map_err(|error| error.to_string())
}

fn to_billionths(density: Density) -> usize {
    (density.fraction() * BILLION as f64).round() as usize
}

fn from_billionths(billionths: usize) -> Density {
    Density::new(billionths as f64 / BILLION as f64).expect("it is in the range")
}

impl SweepFlags {
    fn setup(&self) -> SweepSetup {
        let sizes = self.size.iter().map(|size| (size.width(), size.height()));
        let setup = SweepSetup::new(sizes, self.seeds.clone())
            .densities(self.density.iter().flatten().map(|density| density.fraction()))
            .edges(self.edges)
            .rule(&self.rule)
            .symmetry(self.symmetry.unwrap_or(Symmetry::C1))
            .max_generations(self.gens)
            .shard(self.shard.index() + 1, self.shard.count())
            .file(&self.out);
        if self.census { setup.with_census() } else { setup }
    }
}

pub fn execute(flags: SweepFlags) -> anyhow::Result<Status> {
    let outputs = [
        OutputFlag { name: "--out", path: Some(&flags.out) },
        OutputFlag { name: "--plot", path: flags.plot.path.as_deref() },
    ];
    // `--json` may be combined with `--out -`, in which case the JSON goes to standard error.
    let summary_stream = check_outputs(StdoutUse::Available, &outputs)?;
    let plot = flags.plot.open()?;
    let mut sweep = flags.setup().start_on(&flags.engine.options())?;

    signals::catch_interrupts()?;
    if let Err(error) = run(&mut sweep)
        && error.kind() != ErrorKind::Cancelled
    {
        return Err(error.into());
    }
    let counts = sweep.counts();
    notice(format!("soups run: {}; already in the table: {}", grouped(counts.ran), grouped(counts.resumed)));

    let plan = sweep.pool.plan();
    let findings = Findings::of(plan, &sweep.table);
    let report = report::SweepReport::new(plan, &findings);
    let text = if flags.json { serde_json::to_string(&report)? } else { report.to_string() };
    // The plot is written even if the summary cannot be printed.
    let printed = print_summary(&text, summary_stream);
    if let Some(plot) = plot {
        plot.write(chart::figure(plan, &findings))?;
    }
    printed?;

    if counts.ran + counts.resumed < sweep.soups() {
        notice("interrupted; the same command goes on from here");
        return Ok(Status::Interrupted);
    }
    if counts.given_up > 0 {
        let count = grouped(counts.given_up);
        notice(format!("soups that grow for ever or had no room: {count}; their settled_at is empty"));
    }
    if counts.capped > 0 {
        let count = grouped(counts.capped);
        let cap = grouped(flags.gens);
        notice(format!("soups that have not settled by generation {cap}: {count}; a higher --gens runs those again"));
    }
    Ok(if counts.given_up + counts.capped > 0 { Status::NotSettled } else { Status::Done })
}

/// Runs the sweep with a progress bar, until it ends or is interrupted.
fn run(sweep: &mut Sweep) -> Result<(), Error> {
    let bar = progress::bar("soups", sweep.soups());
    let mut reporter = progress::reporter(&bar, |progress| {
        bar.set_prefix(grouped(progress.finished));
        bar.set_position(progress.finished);
    });
    sweep.run_reporting(&mut reporter)
}
