//! `ashfield sweep`

mod crews;
mod row;
mod table;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::drive::DEFAULT_CAP;
use super::flags;
use super::hardware::EngineFlags;
use super::progress;
use super::signals;
use super::{Status, notice};
use crate::census::Law;
use crate::life::{Density, Edges, Rule, Size, Symmetry, grouped};
use crews::{Crews, Fate, Outcome, run_all};
use row::Job;
use table::Table;

/// Settle many soups, and write a row of CSV for each
#[derive(clap::Args)]
#[command(after_help = "\
Run again with the same --out, it goes on where it stopped.

Examples:
  ashfield sweep --size 64,256 --density 0.2,0.35,0.5 --seeds 1..100 --out soups.csv
  ashfield sweep --size 16 --edges open --seeds 1..10000 --census --shard 2/8 --out small-2.csv")]
pub struct SweepFlags {
    /// The grids, with commas between: N or WxH, where 64k is 65536
    #[arg(long, required = true, value_delimiter = ',', allow_hyphen_values = true)]
    size: Vec<Size>,
    /// The soups' shares of live cells, with commas between: 0.37 or 37%
    #[arg(long, default_value = "0.5", value_delimiter = ',', allow_hyphen_values = true)]
    density: Vec<Density>,
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = seed_range)]
    seeds: RangeInclusive<u64>,
    /// dead (a dead border), wrap (a torus) or open (the endless plane)
    #[arg(long, default_value = "wrap")]
    edges: Edges,
    /// A Life-like rule without B0
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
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
    #[arg(long, value_name = "I/N", default_value = "1/1", allow_hyphen_values = true, value_parser = shard)]
    shard: Shard,
    /// The table to write or to go on with; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(Clone, Copy)]
struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers =
        text.split_once('/').and_then(|(i, n)| Some((i.trim().parse::<usize>().ok()?, n.trim().parse().ok()?)));
    let shard = numbers.filter(|&(i, count)| (1..=count).contains(&i)).map(|(i, count)| Shard { index: i - 1, count });
    shard.ok_or("it must be I/N with I from 1 to N, such as 1/4")
}

fn seed_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (flags::whole_number(first), flags::whole_number(last.trim_start_matches('='))) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(first), Ok(last)) => Err(format!("the lower seed comes first: {last}..{first}")),
        _ => Err("it must be one whole number, or two as in 1..100".into()),
    }
}

impl SweepFlags {
    fn job(&self, size: Size, density: Density, seed: u64) -> Job {
        let symmetry = self.symmetry.unwrap_or(Symmetry::C1);
        Job { size, density, seed, edges: self.edges, rule: self.rule.clone(), symmetry }
    }

    /// Each size with each density, once, however often they were given.
    fn settings(&self) -> Vec<(Size, Density)> {
        let mut seen = HashSet::new();
        let pairs = self.size.iter().flat_map(|&size| self.density.iter().map(move |&density| (size, density)));
        pairs.filter(|(size, density)| seen.insert((*size, density.threshold()))).collect()
    }

    /// This shard's soups. They are dealt out in turn, so that each shard gets its part of every size.
    fn jobs(&self) -> impl Iterator<Item = Job> {
        let all = self.settings().into_iter().flat_map(|setting| self.seeds.clone().map(move |seed| (setting, seed)));
        let own = all.skip(self.shard.index).step_by(self.shard.count);
        own.map(|((size, density), seed)| self.job(size, density, seed))
    }

    fn job_count(&self) -> u64 {
        let all = (u128::from(self.seeds.end() - self.seeds.start()) + 1) * self.settings().len() as u128;
        all.saturating_sub(self.shard.index as u128).div_ceil(self.shard.count as u128).try_into().unwrap_or(u64::MAX)
    }
}

pub fn execute(flags: SweepFlags) -> anyhow::Result<Status> {
    Law::of(&flags.rule)?;
    let crews = Crews::new(&flags)?;
    let table = Mutex::new(Table::open(&flags.out, flags.census)?);
    signals::catch_interrupts()?;
    flags.engine.hardware.limit_host_threads()?;

    let mut tally = Tally::default();
    let bar = progress::bar("soups", flags.job_count());
    let ran = [true, false].into_iter().try_for_each(|is_small| {
        let jobs = flags.jobs().filter(|job| crews.is_small(job.size) == is_small);
        let crew = if is_small { &crews.one_to_a_core[..] } else { crews.whole_machine.as_slice() };
        run_all(&flags, jobs, crew, &table, |outcome| {
            if let Fate::GivenUp(cause) = &outcome.fate {
                bar.suspend(|| notice(cause));
            }
            tally.add(outcome);
            bar.set_prefix(grouped(tally.ran + tally.resumed));
            bar.inc(1);
        })
    });
    drop(bar);
    let finished = table.into_inner().unwrap_or_else(PoisonError::into_inner).finish();
    ran.and(finished)?;

    notice(format!("soups run: {}; already in the table: {}", grouped(tally.ran), grouped(tally.resumed)));
    if tally.ran + tally.resumed < flags.job_count() {
        notice("interrupted; the same command goes on from here");
        return Ok(Status::Interrupted);
    }
    if tally.given_up > 0 {
        notice(format!(
            "soups that grow for ever or had no room: {}; their settled_at is empty",
            grouped(tally.given_up)
        ));
    }
    if tally.capped > 0 {
        let (count, cap) = (grouped(tally.capped), grouped(flags.gens));
        notice(format!("soups that have not settled by generation {cap}: {count}; a higher --gens runs those again"));
    }
    Ok(if tally.given_up + tally.capped > 0 { Status::NotSettled } else { Status::Done })
}

#[derive(Default)]
struct Tally {
    ran: u64,
    resumed: u64,
    capped: u64,
    given_up: u64,
}

impl Tally {
    fn add(&mut self, Outcome { was_run, fate }: Outcome) {
        *(if was_run { &mut self.ran } else { &mut self.resumed }) += 1;
        match fate {
            Fate::Settled => {}
            Fate::Capped => self.capped += 1,
            Fate::GivenUp(_) => self.given_up += 1,
        }
    }
}
