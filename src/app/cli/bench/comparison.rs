//! The default benchmark: the engines' rates and the verdict on them, and then drawing and the soup search.

use super::bars::Bars;
use super::best_adapter::BestAdapter;
use super::failure::add_failures;
use super::{BenchFlags, chart, frames, search, stepping, verdict};
use crate::api::{Device, Engine};
use crate::app::bench;
use crate::app::bench::failure::{Failure, MeasurementKind};
use crate::app::bench::frames::FrameTime;
use crate::app::bench::search::SearchRate;
use crate::app::bench::stepping::{SteppingRate, SteppingRequest, SteppingResults};
use crate::app::cli::console::{Status, notice, print};
use crate::gpu::GpuError;

#[derive(serde::Serialize)]
struct ComparisonJson<'a> {
    version: &'static str,
    rule: String,
    edges: &'static str,
    results: &'a [SteppingRate],
    frames: &'a [FrameTime],
    search: &'a [SearchRate],
    failures: &'a [Failure],
    verdict: &'a str,
}

/// Runs the benchmark, and prints each part as soon as it is known, unless the output is JSON. A measurement that fails
/// gets a row of its own, and makes the status `Failed` at the end.
pub fn run(flags: &BenchFlags, devices: &[Device]) -> anyhow::Result<Status> {
    let plot = flags.plot.open()?;
    let show = |text: String| if flags.json { Ok(()) } else { print(text) };

    let stepping_results = measure_stepping(flags, devices)?;
    let verdict = verdict_on(&stepping_results, devices);
    let SteppingResults { rates, mut failures } = stepping_results;
    let mut table = stepping::table(&rates, &flags.rule, flags.edges);
    add_failures(&mut table, &failures, MeasurementKind::Stepping);
    show(format!("{table}\n\n{verdict}"))?;
    // If the chart cannot be written, that is reported only at the end, so that the other results are not lost.
    let plot_outcome = match plot {
        Some(plot) => plot.write(chart::figure(&rates, &flags.rule, flags.edges)),
        None => Ok(()),
    };

    let can_draw = BestAdapter::find() != BestAdapter::Missing;
    let frame_times = if can_draw { measure_frames(flags, devices, &mut failures) } else { Vec::new() };
    let mut table = frames::table(&frame_times);
    add_failures(&mut table, &failures, MeasurementKind::Frames);
    if !table.rows.is_empty() {
        show(format!("\n{table}"))?;
    }

    let search_rates = measure_searches(devices, &mut failures);
    let mut table = search::table(&search_rates);
    add_failures(&mut table, &failures, MeasurementKind::Search);
    if !table.rows.is_empty() {
        show(format!("\n{table}"))?;
    }

    if flags.json {
        let json = ComparisonJson {
            version: env!("CARGO_PKG_VERSION"),
            rule: flags.rule.to_string(),
            edges: flags.edges.name(),
            results: &rates,
            frames: &frame_times,
            search: &search_rates,
            failures: &failures,
            verdict: &verdict,
        };
        print(serde_json::to_string(&json)?)?;
    }
    plot_outcome?;
    let Some(first) = failures.first() else { return Ok(Status::Done) };
    notice(format!("{} of the measurements failed, the first because {}", failures.len(), first.error));
    Ok(Status::Failed)
}

fn measure_stepping(flags: &BenchFlags, devices: &[Device]) -> anyhow::Result<SteppingResults> {
    if !bench::stepping::reference_can_run(&flags.rule) {
        notice("the reference is too slow for so long a range, so the other engines are not checked against it");
    }
    let request = SteppingRequest {
        devices,
        grids: &flags.grids(&devices[0]),
        are_engines_named: !flags.engine.is_empty(),
        are_sizes_named: !flags.size.is_empty(),
    };
    bench::stepping::measure(&request, &mut Bars::new("measuring"))
}

fn verdict_on(results: &SteppingResults, devices: &[Device]) -> String {
    if let Some(rates) = results.gpu_and_cpu_rates(devices) {
        verdict::of_rates(rates)
    } else if results.failures.iter().any(|failure| failure.engine == Engine::Gpu) {
        verdict::GPU_FAILED.into()
    } else {
        verdict::without_rates(BestAdapter::find()).into()
    }
}

fn measure_frames(flags: &BenchFlags, devices: &[Device], failures: &mut Vec<Failure>) -> Vec<FrameTime> {
    let mut frame_times = Vec::new();
    for device in without_reference(devices) {
        let size = match flags.size.first() {
            Some(&size) => size,
            None => device.backend.default_size(&flags.rule),
        };
        match bench::frames::measure(device, size, &flags.rule) {
            Ok(times) => frame_times.extend(times),
            Err(error) => failures.push(Failure::new(MeasurementKind::Frames, device, Some(size), &error)),
        }
    }
    frame_times
}

fn measure_searches(devices: &[Device], failures: &mut Vec<Failure>) -> Vec<SearchRate> {
    let mut rates = Vec::new();
    for device in without_reference(devices) {
        if device.backend.hardware().gpu().is_some_and(|gpu| gpu.profile.uses_fxc) {
            notice(format!("the GPU's search is left out: {}", GpuError::NeedsDxc("search")));
            continue;
        }
        match bench::search::measure(device) {
            Ok(rate) => rates.push(rate),
            Err(error) => failures.push(Failure::new(MeasurementKind::Search, device, None, &error)),
        }
    }
    rates
}

fn without_reference(devices: &[Device]) -> impl Iterator<Item = &Device> {
    devices.iter().filter(|device| device.engine() != Engine::Reference)
}
