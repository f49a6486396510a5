//! How often the binary lets a GPU's queue run empty, and what else it asks of the driver, as
//! `faulty_vulkan/drains.rs` counts it.

use crate::desktop::*;
use crate::loader::with_loader;
use crate::support::*;

fn on_a_card() -> Folder {
    let mut folder = with_loader(Folder::new(), "DRAIN_LOG", "drains.log");
    folder.set_variable("ASHFIELD_PROFILE", "nvidia");
    folder
}

fn count(folder: &Folder, line: &str) -> usize {
    folder.read("drains.log").lines().filter(|logged| *logged == line).count()
}

/// Runs a command on both engines, and returns the GPU's drains and results.
fn drains(folder: &Folder, command: &str) -> (usize, serde_json::Value) {
    let wanted = folder.json(&format!("{command} --engine cpu").replace("gpu.", "cpu."));
    folder.write("drains.log", "");
    let got = folder.json(&format!("{command} --engine gpu"));
    assert!(["digest", "generation", "objects"].iter().all(|field| got[field] == wanted[field]), "{command}");
    (count(folder, "drain main"), got)
}

/// `plain` is a command that starts and ends in the same way.
#[track_caller]
fn assert_drains(folder: &Folder, plain: &str, command: &str, most: usize) -> serde_json::Value {
    let ((at_the_ends, _), (all, results)) = (drains(folder, plain), drains(folder, command));
    assert!(at_the_ends > 0, "the loader saw nothing");
    assert!(all <= at_the_ends + most, "{command}: {all} drains, where {plain} has {at_the_ends}");
    results
}

#[test]
fn a_census_and_a_log_keep_stepping_queued_behind_their_questions() {
    let (folder, plain) = (on_a_card(), "run --size 512 --seed 1 --gens 1");
    assert_drains(&folder, plain, "census --size 512 --seed 1", 25);
    assert_drains(&folder, plain, "run --size 512 --seed 1 --gens 2400 --stats gpu.csv", 1);
    assert_eq!(folder.read("gpu.csv"), folder.read("cpu.csv"));
}

#[test]
fn the_open_plane_measures_its_margin_and_grows_without_stopping() {
    let folder = on_a_card();
    assert_drains(&folder, "run r-pentomino --gens 1", "run r-pentomino --gens 1500 --stats gpu.csv --every 100", 1);
    assert_eq!(folder.read("gpu.csv"), folder.read("cpu.csv"));
}

#[test]
fn skipping_passes_and_saving_do_not_wait_for_each_submission() {
    let folder = on_a_card();
    // This is the smallest grid on which a card skips. The blocks make its box as large as the grid.
    folder.write(
        "ash.rle",
        "x = 0, y = 0, rule = B3/S23:T8192,8192\n2o$2o4000$4000bbo$4000b2bo$4000b3o4180$8180b2o$8180b2o!",
    );
    let results = assert_drains(&folder, "run ash.rle --gens 0", "run ash.rle --gens 720 --out gpu.rle", 4);
    assert!(results["skipped"].as_f64().unwrap() > 0.7, "{results}");
    assert_eq!(folder.read("gpu.rle"), folder.read("cpu.rle"));
}

#[test]
fn a_search_keeps_the_queue_full_from_one_batch_to_the_next() {
    let folder = with_loader(Folder::new(), "DRAIN_LOG", "drains.log");
    let drains_and_submissions = |soups: u64| {
        folder.write("drains.log", "");
        folder.succeed(&format!("search --root k_ --soups {soups} --engine gpu"));
        ["drain", "submit"].map(|event| folder.read("drains.log").matches(event).count())
    };
    let ([at_the_ends, few], [all, many]) = (drains_and_submissions(1), drains_and_submissions(200));
    assert!(at_the_ends > 0 && all <= at_the_ends && many > few, "{at_the_ends} and {all}, in {few} and {many}");
}

#[test]
fn the_viewer_at_full_speed_neither_drains_the_queue_nor_blocks_on_it() {
    let mut desktop = Desktop::in_folder("400x320", on_a_card());
    desktop.start("view --size 300 --seed 1 --rule B34/S34 --engine gpu", "generation");
    // A soup plays by itself, and under this rule it never settles.
    desktop.xdotool(&format!("mousemove 120 150 key {}", "plus ".repeat(13)));
    // The title changes with each count that the engine sends.
    let wait_for_counts = |counts: usize| {
        for _ in 0..counts {
            let title = desktop.title();
            eventually("another count", || (desktop.title() != title).then_some(()));
        }
    };
    wait_for_counts(3);
    desktop.folder.write("drains.log", "");
    wait_for_counts(8);
    eventually("many submissions", || (count(&desktop.folder, "submit other") > 100).then_some(()));
    assert_eq!(["drain other", "block other"].map(|line| count(&desktop.folder, line)), [0, 0]);

    // A pause does wait, which shows that polling is counted. The window's thread may be the first to see the work
    // finish, and cut that wait short, so it can take several pauses.
    eventually("a drain", || {
        desktop.act("key Return");
        let has_drained = count(&desktop.folder, "drain other") > 0;
        desktop.xdotool("key Return");
        wait_for_counts(2);
        has_drained.then_some(())
    });
}

#[test]
fn a_generation_of_the_general_path_takes_no_new_bind_group_and_three_dispatches_for_each_slab() {
    let mut folder = on_a_card();
    // At these limits, a grid of this height has four slabs.
    folder.set_variable("ASHFIELD_LIMITS", "minimum");
    // Every submission ends with one more dispatch. A slab that does not fit one submission takes three more in the next.
    let counts_after = |generations: usize| {
        drains(&folder, &format!("run --size 20x30000 --seed 1 --rule Bosco --gens {generations}"));
        [count(&folder, "bind main"), count(&folder, "dispatch main"), count(&folder, "submit main")]
    };
    const GENERATIONS: usize = 100;
    let [binds_at_the_ends, dispatches_at_the_ends, _] = counts_after(2);
    let [binds, dispatches, submissions] = counts_after(2 + GENERATIONS);
    // The passes that make and measure the soup are cut into bands by time, and each band has a bind group.
    assert!(binds < binds_at_the_ends + GENERATIONS / 2, "{binds} bind groups, against {binds_at_the_ends}");
    assert!(dispatches >= 12 * GENERATIONS, "the grid has fewer than four slabs");
    assert!(dispatches <= dispatches_at_the_ends + 12 * GENERATIONS + 4 * submissions, "{dispatches} in {submissions}");
}
