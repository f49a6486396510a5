//! A search's results for people to read. The highlights come last, where a terminal leaves them in view.

use crate::api::{Search, SearchKind};
use crate::app::cli::object_table::{ObjectRow, ObjectTable};
use crate::app::cli::table::labelled_lines;
use crate::app::usage::shell_command;
use crate::life::Rule;
use crate::soups::rarity::{describe, rarity_sort_key};
use crate::soups::search::RunRecord;
use crate::support::wording::{counted, grouped};

/// The maximum number of kinds that are listed as the rarest finds.
const MAX_RAREST_LISTED: usize = 5;

pub fn report(search: &Search) -> String {
    let rule = search.results.series.rule();
    let kinds = search.kinds();
    let mut sections = Vec::new();
    if !kinds.is_empty() {
        sections.push(table(&kinds, search.results.tally.objects()).to_string());
        sections.push(rarest(kinds, rule));
    }
    let lifespans = search.longest_lived();
    if !lifespans.is_empty() {
        sections.push(longest_lived(&lifespans, rule));
    }
    sections.push(summary(search));
    sections.join("\n\n")
}

fn table(kinds: &[SearchKind], all_objects: u128) -> ObjectTable {
    let mut table = ObjectTable::with_examples("first soup");
    for kind in kinds {
        table.add(&ObjectRow::new(&kind.apgcode, kind.count, all_objects as f64), Some(&kind.soups[0]), None);
    }
    table
}

fn rarest(mut kinds: Vec<SearchKind>, rule: &Rule) -> String {
    kinds.sort_by_cached_key(|kind| rarity_sort_key(rule, &kind.apgcode, kind.count));
    let mut text = String::from("Rarest finds");
    if rule.is_life() {
        text += ", as shares of all objects in Catagolue's C1 census (Adam P. Goucher and contributors)";
    }
    for kind in kinds.iter().take(MAX_RAREST_LISTED) {
        text += &format!("\n  {}\n      {}", describe(rule, &kind.apgcode), view_command(&kind.soups[0], rule));
    }
    text
}

fn longest_lived(lifespans: &[(String, u64)], rule: &Rule) -> String {
    let mut text = String::from("Longest-lived soups");
    for (soup, settled_at) in lifespans {
        text += &format!("\n  {:>7} generations  {}", grouped(*settled_at), view_command(soup, rule));
    }
    text
}

fn view_command(soup: &str, rule: &Rule) -> String {
    let mut arguments = vec!["--soup".into(), soup.into()];
    if !rule.is_life() {
        arguments.extend(["--rule".into(), rule.to_string()]);
    }
    shell_command("view", arguments.iter())
}

fn summary(search: &Search) -> String {
    let results = &search.results;
    let objects = results.tally.objects();
    let objects_per_soup = objects as f64 / search.soups().max(1) as f64;
    let shards: Vec<String> =
        results.parts().filter(|(shard, _)| shard.count() > 1).map(|(shard, _)| shard.to_string()).collect();
    labelled_lines([
        ("root", Some(search.root().into())),
        ("symmetry", Some(results.series.symmetry.to_string())),
        ("rule", Some(results.series.rule().to_string())),
        ("shards", (!shards.is_empty()).then(|| shards.join(", "))),
        ("soups", Some(grouped(search.soups()))),
        ("objects", Some(format!("{}, or {objects_per_soup:.2} a soup", grouped(objects)))),
        ("kinds", Some(grouped(results.tally.kinds.len()))),
        ("hardware", search.last_run.as_ref().map(hardware)),
        ("seconds", Some(format!("{:.3}", results.seconds))),
        ("rate", Some(format!("{} soups a second", grouped(results.soups_per_second() as u64)))),
    ])
}

fn hardware(run: &RunRecord) -> String {
    let threads = counted(run.threads as u64, "thread");
    match &run.adapter {
        Some(adapter) => format!("{adapter} and {threads}"),
        None => threads,
    }
}
