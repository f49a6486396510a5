//! What a search shows and saves while it runs.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::store::ResultsStore;
use super::text;
use crate::app::cli::console::notice;
use crate::app::cli::signals;
use crate::soups::search::{SearchObserver, SearchResults, SoupSeries};
use crate::support::wording::grouped;

/// Where there is no terminal to draw on, as under Slurm, a line is written this often instead.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

pub struct SearchProgress<'a> {
    store: Option<&'a ResultsStore>,
    bar: ProgressBar,
    start: Instant,
    last_line: Instant,
}

impl<'a> SearchProgress<'a> {
    pub fn new(store: Option<&'a ResultsStore>) -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { store, bar, start: Instant::now(), last_line: Instant::now() }
    }
}

impl SearchObserver for SearchProgress<'_> {
    type Error = anyhow::Error;

    fn on_progress(&mut self, results: &SearchResults, soups: u64) -> bool {
        let rate = (soups as f64 / self.start.elapsed().as_secs_f64()) as u64;
        let soups = grouped(results.soups());
        let kinds = grouped(results.tally.kinds.len());
        let line = format!("{soups} soups, {} a second, {kinds} kinds", grouped(rate));
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_INTERVAL {
            notice(&line);
            self.last_line = Instant::now();
        }
        self.bar.set_message(line);
        !signals::is_interrupted()
    }

    fn on_find(&mut self, series: &SoupSeries, code: &str, soup: u64) {
        self.bar.suspend(|| notice(format!("found {} in {}", text::description(series, code), series.address(soup))));
    }

    fn wants_checkpoints(&self) -> bool {
        self.store.is_some()
    }

    fn on_checkpoint(&mut self, results: &SearchResults) -> anyhow::Result<()> {
        self.store.iter().try_for_each(|store| store.save(results))
    }
}
