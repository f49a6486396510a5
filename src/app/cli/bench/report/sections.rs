//! The sections of the report. Each asks for one measurement, and words its results as a table in Markdown.

use crate::app::bench::frames::RESOLUTION;
use crate::app::bench::rate::SAMPLES;
use crate::app::bench::report::ReportBench;
use crate::app::cli::bench::bars::Bars;
use crate::app::cli::bench::{frames, search, soup};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, format_ratio, percent, seconds};
use crate::support::wording::{abbreviated, grouped};

pub struct Section {
    pub title: &'static str,
    /// Measures, and returns the section's Markdown.
    pub measure: fn(&mut ReportBench) -> anyhow::Result<String>,
}

pub const SECTIONS: [Section; 8] = [
    Section { title: "Sizes and edges", measure: sizes },
    Section { title: "Rules", measure: rules },
    Section { title: "Skipping", measure: skipping },
    Section { title: "Census", measure: census },
    Section { title: "Search", measure: search },
    Section { title: "Starting", measure: starting },
    Section { title: "Frames", measure: frames },
    // This section must come last, as `ReportBench::viewing` explains.
    Section { title: "Stepping while drawing", measure: viewing },
];

/// Returns the table at the head of the report, which describes the machine.
pub fn machine(bench: &ReportBench) -> String {
    let gpu = bench.raw_gpu();
    let adapter = &gpu.adapter;
    let mut caption = String::from("Made by `ashfield bench --report`. Times are by the wall clock. ");
    if gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        caption += "The GPU's busy share is the time in its compute passes, by its own timestamps.";
    } else {
        caption += "This adapter has no timestamp queries, so its busy share is not given.";
    }
    if adapter.is_software() {
        caption += " This adapter runs on the CPU, so its figures say nothing of a GPU.";
    }
    let rows = vec![
        ["ashfield".into(), env!("CARGO_PKG_VERSION").into()],
        ["adapter".into(), format!("{}, {}", adapter.info.name, adapter.kind())],
        ["driver".into(), format!("{}, through {}", adapter.driver(), adapter.info.backend)],
        ["profile".into(), format!("{:?} maker, {:?}", gpu.profile.vendor, gpu.profile.class).to_lowercase()],
        ["CPU".into(), bench.cpu().name()],
        ["system".into(), format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH)],
    ];
    Table { caption, headings: [("part", Left), ("name and version", Left)], rows }.to_markdown()
}

fn sizes(bench: &mut ReportBench) -> anyhow::Result<String> {
    let mut rows = Vec::new();
    for rates in bench.sizes()? {
        rows.push([
            rates.size.to_string(),
            rates.edges.to_string(),
            abbreviated(rates.gpu.median),
            percent((rates.gpu.fastest - rates.gpu.slowest) / rates.gpu.median),
            percent_or_dash(rates.gpu.busy_fraction),
            rates.cpu_rate.map_or("-".into(), abbreviated),
            rates.kernel.map(|config| config.to_string()).unwrap_or_default(),
        ]);
    }
    let caption = format!(
        "Cell updates a second, stepping every cell of a 50% soup under Life. A rate is the median of {SAMPLES} \
         samples, and its spread is from slowest to fastest."
    );
    let headings = [
        ("size", Left),
        ("edges", Left),
        ("GPU", Right),
        ("spread", Right),
        ("busy", Right),
        ("CPU", Right),
        ("kernel", Left),
    ];
    Ok(Table { caption, headings, rows }.to_markdown())
}

fn rules(bench: &mut ReportBench) -> anyhow::Result<String> {
    let rates = bench.rules()?;
    let mut rows = Vec::new();
    for rate in &rates.rules {
        rows.push([
            rate.rule.into(),
            abbreviated(rate.samples.median),
            percent(rate.samples.median / rates.life_rate),
            percent_or_dash(rate.samples.busy_fraction),
        ]);
    }
    let caption = format!("The same on a {} torus, where Life runs at {}.", rates.size, abbreviated(rates.life_rate));
    let headings = [("rule", Left), ("GPU", Right), ("of Life's rate", Right), ("busy", Right)];
    Ok(Table { caption, headings, rows }.to_markdown())
}

fn skipping(bench: &mut ReportBench) -> anyhow::Result<String> {
    let times = bench.skipping(&mut Bars::new("measuring"))?;
    Ok(soup::table(&times).to_markdown())
}

fn census(bench: &mut ReportBench) -> anyhow::Result<String> {
    let times = bench.census()?;
    let row = [
        times.size.to_string(),
        times.settled_at.map_or("not settled".into(), grouped),
        grouped(times.objects),
        seconds(times.total.as_secs_f64()),
        seconds(times.settling.as_secs_f64()),
        seconds(times.stepping.as_secs_f64()),
        percent_or_dash(times.busy_fraction),
    ];
    let caption = "One run of the soup from seed 1, until it has settled and its objects are counted. The GPU's \
                   busy share is of the time until it settled.";
    let headings = [
        ("size", Left),
        ("settled at", Right),
        ("objects", Right),
        ("in all", Right),
        ("until settled", Right),
        ("stepping", Right),
        ("busy", Right),
    ];
    Ok(Table { caption: caption.into(), headings, rows: vec![row] }.to_markdown())
}

fn search(bench: &mut ReportBench) -> anyhow::Result<String> {
    Ok(search::table(&bench.search()?).to_markdown())
}

fn starting(bench: &mut ReportBench) -> anyhow::Result<String> {
    let start = bench.starting()?;
    let row = [start.size.to_string(), seconds(start.total.as_secs_f64())];
    let caption = format!(
        "Opening the device again, compiling and testing the kernel, and {} generations. The driver may have kept \
         its shaders.",
        start.generations
    );
    Ok(Table { caption, headings: [("size", Left), ("time", Right)], rows: vec![row] }.to_markdown())
}

fn frames(bench: &mut ReportBench) -> anyhow::Result<String> {
    Ok(frames::table(&bench.frames()?).to_markdown())
}

fn viewing(bench: &mut ReportBench) -> anyhow::Result<String> {
    let rates = bench.viewing()?;
    let row = [
        rates.size.to_string(),
        grouped(rates.generations),
        abbreviated(rates.rate_without_drawing),
        abbreviated(rates.rate_while_drawing),
        percent(rates.rate_while_drawing / rates.rate_without_drawing),
        format_ratio(rates.frames_per_second),
        format_ratio(rates.pictures_per_second),
    ];
    let caption = format!(
        "Cell updates a second, counting those that are skipped, with nothing drawn and while the viewer draws the \
         whole grid at {RESOLUTION}, up to 60 times a second. No frame goes to a screen."
    );
    let headings = [
        ("size", Left),
        ("generations", Right),
        ("nothing drawn", Right),
        ("drawing", Right),
        ("share", Right),
        ("frames a second", Right),
        ("new pictures a second", Right),
    ];
    Ok(Table { caption, headings, rows: vec![row] }.to_markdown())
}

fn percent_or_dash(fraction: Option<f64>) -> String {
    fraction.map_or("-".into(), percent)
}
