//! What a search shows while it runs.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::api::{Error, Search};
use crate::app::cli::console::notice;
use crate::app::cli::progress;
use crate::soups::search::{SearchLimits, SearchResults};
use crate::support::wording::grouped;

/// Where there is no terminal to draw on, as under Slurm, a line is written this often instead.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

/// Runs a search with a progress line, until its limits or Ctrl+C end it.
pub fn run(search: &mut Search, limits: SearchLimits) -> Result<(), Error> {
    let bar = progress::spinner("{spinner} {msg}, {elapsed}");
    let mut line =
        SearchLine { bar: &bar, limits, first_soups: search.soups(), started: None, last_notice: Instant::now() };
    search.run_reporting(limits, &mut progress::reporter(&bar, |_| {}), &mut |results| line.show(results))
}

struct SearchLine<'a> {
    bar: &'a ProgressBar,
    limits: SearchLimits,
    /// The number of soups that earlier runs had counted.
    first_soups: u64,
    /// The time at which the soups began to run, which is after the rule has been tried and the GPU tested.
    started: Option<Instant>,
    last_notice: Instant,
}

impl SearchLine<'_> {
    fn show(&mut self, results: &SearchResults) {
        let Some(started) = self.started else {
            self.started = Some(Instant::now());
            self.announce(results);
            return;
        };
        let rate = (results.soups() - self.first_soups) as f64 / started.elapsed().as_secs_f64();
        let soups = grouped(results.soups());
        let kinds = grouped(results.tally.kinds.len());
        let line = format!("{soups} soups, {} a second, {kinds} kinds", grouped(rate as u64));
        if self.bar.is_hidden() && self.last_notice.elapsed() >= LINE_INTERVAL {
            notice(&line);
            self.last_notice = Instant::now();
        }
        self.bar.set_message(line);
    }

    fn announce(&self, results: &SearchResults) {
        let mut text = format!("searching {} from {}", results.series.rule(), results.series.soup(0));
        if self.first_soups > 0 {
            text += &format!(", after {} soups", grouped(self.first_soups));
        }
        if self.limits.soups.is_none() && self.limits.time.is_none() {
            text += "; Ctrl+C ends it, and shows the results";
        }
        self.bar.suspend(|| notice(text));
    }
}
