//! What a run in tiles shows while it goes on: the tiling, the time that is left, and the rare objects.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};

use crate::api::{Error, Progress, TiledResult, TiledSoup};
use crate::app::cli::console::notice;
use crate::app::cli::progress;
use crate::app::usage::region_view_command;
use crate::soups::rarity::describe;
use crate::soups::tiles::Find;
use crate::support::wording::{counted, grouped};

/// The time that is left is first given after this long, or when the first tile is finished.
const FIRST_LINE_DELAY: Duration = Duration::from_secs(3);

/// Where there is no terminal to draw on, as under Slurm, a line is written this often instead.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

pub fn run(soup: &mut TiledSoup) -> Result<Option<TiledResult>, Error> {
    announce(soup);
    let world = soup.ledger.tiling.world.clone();
    let tiles = soup.tiles();
    let bar = progress::spinner("{spinner} {msg}");
    let mut line = TilesLine {
        bar: &bar,
        count: tiles.count,
        first_finished: tiles.finished,
        started: Instant::now(),
        last_notice: None,
    };
    let mut show_find = |find: Find<'_>| {
        let object = describe(&world.rule, find.code);
        let command = region_view_command(&world, find.region, find.generation, find.place);
        bar.suspend(|| notice(format!("found {object}: {command}")));
    };
    soup.run_reporting(&mut progress::reporter(&bar, |progress| line.show(progress)), &mut show_find)
}

fn announce(soup: &TiledSoup) {
    let tiles = soup.tiles();
    let mut text = format!(
        "running a {} soup from seed {} in {} of {} cells a side, with a halo of {}",
        soup.ledger.tiling.world.size,
        soup.seed(),
        counted(tiles.count, "tile"),
        tiles.side,
        tiles.halo
    );
    if tiles.finished > 0 {
        text += &format!("; {} of them finished already", grouped(tiles.finished));
    }
    notice(text);
}

struct TilesLine<'a> {
    bar: &'a ProgressBar,
    count: u64,
    /// The number of tiles that earlier runs had finished.
    first_finished: u64,
    started: Instant,
    last_notice: Option<Instant>,
}

impl TilesLine<'_> {
    fn show(&mut self, progress: Progress) {
        let elapsed = self.started.elapsed();
        let done = progress.done.unwrap_or(0.0);
        let mut line = format!("{} of {} finished", grouped(progress.finished), counted(self.count, "tile"));
        let can_estimate = elapsed >= FIRST_LINE_DELAY || progress.finished > self.first_finished;
        if can_estimate
            && done < 1.0
            && let Ok(left) = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done)
        {
            line += &format!(", about {} left", HumanDuration(left.max(Duration::from_secs(1))));
            if self.bar.is_hidden() && self.last_notice.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
                notice(&line);
                self.last_notice = Some(Instant::now());
            }
        }
        self.bar.set_message(line);
    }
}
