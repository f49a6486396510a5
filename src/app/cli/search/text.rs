//! A search's results for people to read. The highlights come last, where a terminal leaves them in view.

use super::ThisRun;
use crate::app::usage::shell_command;
use crate::census::names;
use crate::soups::search::{Rarity, SearchResults, SoupSeries, rarest_first};
use crate::support::wording::grouped;

const RAREST_LISTED: usize = 5;

/// A few long codes and names should not push the whole table aside.
const WIDEST_COLUMN: usize = 28;

pub fn report(results: &SearchResults, this_run: Option<&ThisRun>) -> String {
    let sections = [table(results), rarest(results), longest_lived(results), summary(results, this_run)];
    let texts: Vec<String> = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
    texts.join("\n\n")
}

/// An object's code, with its name and how rare it is where those are known.
pub fn description(series: &SoupSeries, code: &str) -> String {
    let name = names::of(code).map(|name| name.trim_matches(['(', ')']).to_owned());
    let rarity = Rarity::of(series.rule(), code).map(|rarity| rarity.to_string());
    let notes: Vec<String> = name.into_iter().chain(rarity).collect();
    if notes.is_empty() { code.into() } else { format!("{code} ({})", notes.join("; ")) }
}

fn table(results: &SearchResults) -> Vec<String> {
    let objects = results.tally.objects() as f64;
    let mut rows = vec![["apgcode", "name", "count", "share", "first soup"].map(String::from)];
    for (code, kind) in results.tally.by_count() {
        let share = kind.count as f64 / objects;
        let share = format!("{:.*}%", if share < 1e-5 { 7 } else { 3 }, 100.0 * share);
        let soup = results.series.address(kind.samples[0]);
        rows.push([code.into(), names::of(code).unwrap_or("").into(), grouped(kind.count), share, soup]);
    }
    let widest =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let [codes, names, counts, shares] = [0, 1, 2, 3].map(widest);
    let line = |[code, name, count, share, soup]: &[String; 5]| {
        format!("{code:<codes$}  {name:<names$}  {count:>counts$}  {share:>shares$}  {soup}")
    };
    if rows.len() > 1 { rows.iter().map(line).collect() } else { Vec::new() }
}

fn rarest(results: &SearchResults) -> Vec<String> {
    let series = &results.series;
    let mut kinds = results.tally.by_count();
    kinds.sort_by_cached_key(|&(code, kind)| rarest_first(series.rule(), code, kind.count));
    let heading = if series.rule().is_life() {
        "Rarest finds, as shares of all objects in Catagolue's C1 census (Adam P. Goucher and contributors)"
    } else {
        "Rarest finds"
    };
    let finds = kinds.iter().take(RAREST_LISTED).map(|(code, kind)| {
        format!("  {}\n      {}", description(series, code), view_command(series, kind.samples[0]))
    });
    under(heading, finds)
}

fn longest_lived(results: &SearchResults) -> Vec<String> {
    let lines = results.longest_lived.list().iter().map(|lifespan| {
        format!("  {:>7} generations  {}", grouped(lifespan.settled_at), view_command(&results.series, lifespan.soup))
    });
    under("Longest-lived soups", lines)
}

fn under(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    (lines.len() > 0).then(|| heading.into()).into_iter().chain(lines).collect()
}

fn view_command(series: &SoupSeries, soup: u64) -> String {
    let rule = (!series.rule().is_life()).then(|| ["--rule".into(), series.rule().to_string()]);
    shell_command("view", ["--soup".into(), series.address(soup)].iter().chain(rule.iter().flatten()))
}

fn summary(results: &SearchResults, this_run: Option<&ThisRun>) -> Vec<String> {
    let series = &results.series;
    let soups = results.soups();
    let objects = results.tally.objects();
    let shards: Vec<String> =
        results.parts().filter(|(shard, _)| shard.count() > 1).map(|(shard, _)| shard.to_string()).collect();
    let hardware = this_run.map(|ThisRun { threads, adapter, .. }| {
        let threads = format!("{threads} thread{}", if *threads == 1 { "" } else { "s" });
        adapter.as_ref().map_or(threads.clone(), |adapter| format!("{adapter} and {threads}"))
    });
    let rows = [
        ("root", Some(series.root.clone())),
        ("symmetry", Some(series.symmetry.to_string())),
        ("rule", Some(series.rule().to_string())),
        ("shards", (!shards.is_empty()).then(|| shards.join(", "))),
        ("soups", Some(grouped(soups))),
        ("objects", Some(format!("{}, or {:.2} a soup", grouped(objects), objects as f64 / soups.max(1) as f64))),
        ("kinds", Some(grouped(results.tally.kinds.len()))),
        ("hardware", hardware),
        ("seconds", Some(format!("{:.3}", results.seconds))),
        ("rate", Some(format!("{} soups a second", grouped(results.soups_per_second() as u64)))),
    ];
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<11} {}", value?))).collect()
}
