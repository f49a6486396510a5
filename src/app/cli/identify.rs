//! `ashfield identify`

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::console::{Status, UsageError, notice, print_results};
use super::flags::{self, edges, folder};
use super::object_table::{ObjectRow, ObjectTable};
use super::progress::WorldProgress;
use super::signals;
use super::table::labelled_lines;
use crate::api::{Device, Edges, ErrorKind, Identity, PatternKind, Setup, World};
use crate::app::usage::with_advice;
use crate::engine::AlgorithmChoice;
use crate::support::wording::{counted, grouped};

/// Say what a pattern is: a still life, an oscillator, a spaceship, a gun, a puffer, or one that settles or dies
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield identify gosper-gun
  ashfield identify loafer --json
  ashfield identify acorn --gens 1e6")]
pub struct IdentifyFlags {
    /// A pattern file, - for standard input, a preset, an object's name or an apgcode
    pattern: PathBuf,
    /// Look for periods and lifespans up to this, however long it takes [default: 100000, for at most a few seconds]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count)]
    gens: Option<u64>,
    /// Such as B36/S23, "Day & Night", 345/2/4, Bosco, WireWorld or FILE.rule [default: the file's, else B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Where else to look for a rule's table, NAME.rule; it may be given several times
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    rules: Vec<PathBuf>,
    /// open takes the cells of a bounded grid out onto the endless plane [default: the file's, else open]
    #[arg(long, value_parser = edges)]
    edges: Option<Edges>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn execute(flags: IdentifyFlags) -> anyhow::Result<Status> {
    let setup = flags.setup();
    let rule = setup.read_rule().map_err(|error| UsageError(format!("--rule: {}", with_advice(&error))))?;
    // The search has its own engine, so this device only holds the pattern.
    let device = Device::cpu(NonZeroUsize::MIN)?;
    let device = device.with_backend(device.backend.clone().with_algorithms(AlgorithmChoice::Automatic));
    let mut world = World::start(flags::resolve(setup.request(rule)?, &device.backend)?, &device)?;

    signals::catch_interrupts()?;
    let line = WorldProgress::until_settled();
    let identity = match world.identify_with(flags.gens, |progress| line.show(progress)) {
        Err(error) if error.kind() == ErrorKind::Cancelled => return Ok(Status::Interrupted),
        outcome => outcome?,
    };
    drop(line);
    if identity.kind == PatternKind::Unknown {
        let searched = counted(identity.generations_searched, "generation");
        notice(format!("nothing that repeats was found in {searched}; a higher --gens looks further"));
    }
    print_results(&Results::new(identity, world.rule()), flags.json)
}

impl IdentifyFlags {
    fn setup(&self) -> Setup {
        let mut setup = Setup::pattern(&self.pattern);
        if let Some(rule) = &self.rule {
            setup = setup.rule(rule);
        }
        if let Some(edges) = self.edges {
            setup = setup.edges(edges);
        }
        for folder in &self.rules {
            setup = setup.rule_folder(folder);
        }
        setup
    }
}

/// Everything that the command prints. The names of the fields are the keys of its JSON.
#[derive(serde::Serialize)]
struct Results {
    version: &'static str,
    rule: String,
    kind: String,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    speed: Option<String>,
    direction: Option<&'static str>,
    apgcode: Option<String>,
    name: Option<&'static str>,
    heat: Option<f64>,
    volatility: Option<f64>,
    min_rule: Option<String>,
    max_rule: Option<String>,
    emits: Option<BTreeMap<String, u64>>,
    settled_at: Option<u64>,
    objects: Option<BTreeMap<String, u64>>,
    generations_searched: u64,
}

impl Results {
    fn new(identity: Identity, rule: String) -> Self {
        let counts =
            |census: crate::api::Census| census.kinds.into_iter().map(|kind| (kind.apgcode, kind.count)).collect();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            rule,
            kind: identity.kind.to_string(),
            period: identity.period,
            dx: identity.dx,
            dy: identity.dy,
            speed: identity.speed,
            direction: identity.direction,
            apgcode: identity.apgcode,
            name: identity.name,
            heat: identity.heat,
            volatility: identity.volatility,
            min_rule: identity.min_rule,
            max_rule: identity.max_rule,
            emits: identity.emits,
            settled_at: identity.settled_at,
            objects: identity.objects.map(counts),
            generations_searched: identity.generations_searched,
        }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let speed = self.speed.as_ref().zip(self.direction).map(|(speed, direction)| format!("{speed} {direction}"));
        let shift = self.dx.zip(self.dy).filter(|_| speed.is_some()).map(|(dx, dy)| format!("{dx},{dy} in a period"));
        out.write_str(&labelled_lines([
            ("kind", Some(self.kind.clone())),
            ("name", self.name.map(String::from)),
            ("apgcode", self.apgcode.clone()),
            ("period", self.period.map(grouped)),
            ("speed", speed),
            ("moves", shift),
            ("heat", self.heat.map(|heat| format!("{heat:.2}"))),
            ("volatility", self.volatility.map(|volatility| format!("{volatility:.2}"))),
            ("settled at", self.settled_at.map(grouped)),
            ("rule", Some(self.rule.clone())),
            ("min rule", self.min_rule.clone()),
            ("max rule", self.max_rule.clone()),
        ]))?;
        for (heading, counts) in [("In each period it emits:", &self.emits), ("It leaves:", &self.objects)] {
            if let Some(counts) = counts.as_ref().filter(|counts| !counts.is_empty()) {
                write!(out, "\n\n{heading}\n{}", table_of(counts))?;
            }
        }
        Ok(())
    }
}

fn table_of(counts: &BTreeMap<String, u64>) -> ObjectTable {
    let total: u64 = counts.values().sum();
    let mut commonest_first: Vec<(&String, &u64)> = counts.iter().collect();
    commonest_first.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut table = ObjectTable::new();
    for (code, &count) in commonest_first {
        table.add(&ObjectRow::new(code, count, total as f64), None, None);
    }
    table
}
