//! The measurements of a report, each as a table in Markdown.

use std::sync::Arc;
use std::time::Instant;

use super::plan::{Plan, SOUP_GENERATIONS};
use crate::app::cli::bench::measure::{self, PROOF_GENERATIONS, RateSamples, SAMPLES, soup_world};
use crate::app::cli::bench::verdict::Comparison;
use crate::app::cli::bench::{frames, search, soup};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, format_ratio, percent, seconds};
use crate::app::viewer;
use crate::engine::{Backend, Grid};
use crate::gpu::Gpu;
use crate::life::{Edges, Rule, Size};
use crate::support::wording::{abbreviated, grouped};
use crate::world::progress::Reporter;
use crate::world::run::{DEFAULT_CAP, Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::Simulation;

/// Two that count neighbours, one of Generations, and a sparse and a dense one in Hensel's notation.
const RULES: [&str; 5] = ["B36/S23", "B35678/S5678", "345/2/4", "B3/S2-i34q", "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k"];

/// How long the viewer's world would run with every cell stepped and nothing drawn.
const VIEWING_SECONDS: f64 = 3.0;

pub struct Sections<'a> {
    pub gpu: &'a Backend,
    pub cpu: &'a Backend,
    pub device: &'a Arc<Gpu>,
    pub plan: Plan,
    /// Life's rate on a middling grid.
    pub rate: f64,
    /// On the largest grid that both engines have run so far.
    pub comparison: Option<Comparison>,
}

pub fn life_on(size: Size) -> Grid {
    Grid { size, edges: Edges::Wrap, rule: Rule::life() }
}

fn busy(share: Option<f64>) -> String {
    share.map_or("-".into(), percent)
}

impl Sections<'_> {
    /// Times the GPU, and checks its cells against the CPU's where that has room.
    fn time(&self, grid: &Grid) -> anyhow::Result<RateSamples> {
        let timing = measure::time(self.gpu, grid)?;
        if self.cpu.fits(grid) {
            measure::check([self.gpu, self.cpu], grid, timing.generations.min(PROOF_GENERATIONS))?;
        }
        Ok(timing)
    }

    pub fn sizes(&mut self) -> anyhow::Result<String> {
        let largest = self.plan.largest();
        let mut rows = Vec::new();
        let odd = Size::of(largest.width().saturating_sub(37).max(1), largest.height().saturating_sub(19).max(1));
        let others = [Grid { edges: Edges::Dead, ..life_on(largest) }, life_on(odd)].map(|grid| (grid, false));
        for (grid, is_compared) in self.plan.sizes.iter().map(|&size| (life_on(size), true)).chain(others) {
            let timing = self.time(&grid)?;
            let on_cpu = (is_compared && self.cpu.fits(&grid)).then(|| measure::time(self.cpu, &grid)).transpose()?;
            if let Some((on_cpu, threads)) = on_cpu.zip(self.cpu.hardware().cpu_threads()) {
                self.comparison =
                    Some(Comparison { size: grid.size, gpu_rate: timing.median, cpu_rate: on_cpu.median, threads });
            }
            rows.push([
                grid.size.to_string(),
                grid.edges.to_string(),
                abbreviated(timing.median),
                percent((timing.fastest - timing.slowest) / timing.median),
                busy(timing.busy),
                on_cpu.map_or("-".into(), |timing| abbreviated(timing.median)),
                self.gpu.hardware().kernel_config(&grid).map(|config| config.to_string()).unwrap_or_default(),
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

    pub fn rules(&mut self) -> anyhow::Result<String> {
        let life = life_on(self.plan.rules_size);
        let life_rate = self.time(&life)?.median;
        let mut rows = Vec::new();
        for spelling in RULES {
            let timing = self.time(&Grid { rule: spelling.parse()?, ..life.clone() })?;
            rows.push([
                spelling.into(),
                abbreviated(timing.median),
                percent(timing.median / life_rate),
                busy(timing.busy),
            ]);
        }
        let caption = format!("The same on a {} torus, where Life runs at {}.", life.size, abbreviated(life_rate));
        let headings = [("rule", Left), ("GPU", Right), ("of Life's rate", Right), ("busy", Right)];
        Ok(Table { caption, headings, rows }.to_markdown())
    }

    pub fn skipping(&mut self) -> anyhow::Result<String> {
        let results =
            soup::Results::measure(std::slice::from_ref(self.gpu), &[self.plan.soup_size], life_on, SOUP_GENERATIONS)?;
        Ok(results.table().to_markdown())
    }

    pub fn census(&mut self) -> anyhow::Result<String> {
        let world = soup_world(&life_on(self.plan.soup_size));
        let mut run = Run::start(&world, self.gpu)?;
        run.simulation_mut().synchronise()?;
        let started = Instant::now();
        let before = run.simulation().queue_time();
        let settlement = run.settle(DEFAULT_CAP, OnGrowth::RunToCap, &mut Reporter::silent(), None)?;
        let settling = started.elapsed();
        let after = run.simulation().queue_time();
        let census = run.census(&mut Reporter::silent())?;
        let row = [
            world.size.to_string(),
            if let Settlement::Settled { generation } = settlement {
                grouped(generation)
            } else {
                "not settled".into()
            },
            grouped(census.total()),
            seconds(started.elapsed().as_secs_f64()),
            seconds(settling.as_secs_f64()),
            seconds(run.work_done().time.as_secs_f64()),
            busy(after.busy_fraction_since(before, settling)),
        ];
        let caption = "One run of the soup from seed 1, until it has settled and its objects are counted. The GPU's \
                       busy share is of the time until it settled."
            .into();
        let headings = [
            ("size", Left),
            ("settled at", Right),
            ("objects", Right),
            ("in all", Right),
            ("until settled", Right),
            ("stepping", Right),
            ("busy", Right),
        ];
        Ok(Table { caption, headings, rows: vec![row] }.to_markdown())
    }

    pub fn search(&mut self) -> anyhow::Result<String> {
        Ok(search::table(&[search::measure(self.gpu)?, search::measure(self.cpu)?]).to_markdown())
    }

    pub fn starting(&mut self) -> anyhow::Result<String> {
        let started = Instant::now();
        let backend = self.gpu.moved_to(Gpu::open(&self.device.adapter)?);
        measure::digest_after(&backend, &life_on(Size::square(256)), 100)?;
        let caption =
            "Opening the device again, compiling and testing the kernel, and 100 generations. The driver may \
                       have kept its shaders."
                .into();
        let rows = vec![["256x256".into(), seconds(started.elapsed().as_secs_f64())]];
        Ok(Table { caption, headings: [("size", Left), ("time", Right)], rows }.to_markdown())
    }

    /// The viewer's usual soup, or the largest grid of the plan.
    fn viewed_size(&self) -> Size {
        std::cmp::min_by_key(self.gpu.default_size(&Rule::life()), self.plan.largest(), |size| size.cells())
    }

    pub fn frames(&mut self) -> anyhow::Result<String> {
        Ok(frames::table(&frames::measure(self.gpu, self.device, self.viewed_size(), &Rule::life())?).to_markdown())
    }

    /// This comes last, since it makes the device wait as it does under a window.
    pub fn viewing(&mut self) -> anyhow::Result<String> {
        let world = soup_world(&life_on(self.viewed_size()));
        let cells = world.size.cells() as f64;
        let generations = ((self.rate * VIEWING_SECONDS / cells) as u64).clamp(1, SOUP_GENERATIONS);
        let mut simulation = Simulation::new(&world, self.gpu)?;
        simulation.synchronise()?;
        simulation.run_to(generations)?;
        simulation.wait_idle()?;
        let unseen = simulation.work_done().cell_updates_per_second();
        drop(simulation);

        let seen = viewer::time_offscreen(&world, self.gpu, self.device, frames::TARGET, generations)?;
        let per_second = |count: f64| count / seen.elapsed.as_secs_f64();
        let rate = per_second(cells * seen.generations as f64);
        let row = [
            world.size.to_string(),
            grouped(seen.generations),
            abbreviated(unseen),
            abbreviated(rate),
            percent(rate / unseen),
            format_ratio(per_second(seen.frames.into())),
            format_ratio(per_second(seen.pictures.into())),
        ];
        let caption = format!(
            "Cell updates a second, counting those that are skipped, with nothing drawn and while the viewer draws the \
             whole grid at {}, up to 60 times a second. No frame goes to a screen.",
            frames::TARGET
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
}
