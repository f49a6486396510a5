//! The collection of finds, and its file.

use super::super::collection::{Collection, Find, Origin};
use super::*;
use crate::life::Rule;

fn find(code: &str) -> Find {
    Find { code: code.into(), rule: Rule::life(), origin: Origin::Catagolue("C1/k_abc".parse().unwrap()) }
}

fn codes(path: &Path) -> Vec<String> {
    let mut codes: Vec<String> =
        Collection::open(Some(path.into())).entries.into_iter().map(|entry| entry.find.code).collect();
    codes.sort();
    codes
}

#[test]
fn windows_that_add_finds_at_once_lose_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ashfield/finds.json");
    std::thread::scope(|scope| {
        for window in 0..3 {
            let mut collection = Collection::open(Some(path.clone()));
            scope.spawn(move || {
                for number in 0..10 {
                    assert_eq!(collection.add([find(&format!("xs{window}_{number}"))]), 1);
                }
                assert_eq!(collection.take_fault(), None);
            });
        }
    });
    assert_eq!(codes(&path).len(), 30);
}

#[test]
fn a_damaged_file_is_kept_aside_and_a_later_version_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("finds.json");
    let mut collection = Collection::open(Some(path.clone()));
    collection.add([find("xq4_6frc")]);
    let whole = std::fs::read_to_string(&path).unwrap();
    for (number, text) in (1..).zip([whole[..40].to_owned(), whole.replace("B3/S23", "B9")]) {
        std::fs::write(&path, &text).unwrap();
        let mut other = Collection::open(Some(path.clone()));
        assert!(other.take_fault().unwrap().contains("damaged"));
        assert_eq!(std::fs::read_to_string(folder.path().join(format!("finds.damaged-{number}.json"))).unwrap(), text);
    }
    // A window that was open all along puts back what it has.
    collection.add([find("xp15_4r4z4r4")]);
    assert_eq!(codes(&path), ["xp15_4r4z4r4", "xq4_6frc"]);

    let later = whole.replace("\"format_version\": 1", "\"format_version\": 2");
    std::fs::write(&path, &later).unwrap();
    collection.add([find("xs6_bd")]);
    assert!(collection.take_fault().unwrap().contains("later release"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), later);
}

#[test]
fn the_first_versions_file_opens_and_a_click_replays_a_birth() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("finds.json"), include_str!("../../../../../tests/data/finds-v1.json")).unwrap();
    let mut window = TestWindow::new(64, Some(folder.path().join("viewer.json")));
    window.click_each(&["Objects", "Collection"]);
    assert!(window.shows("2 finds") && !window.shows("New to your collection"));
    for (filter, name) in [("Ships", "lightweight spaceship"), ("Oscillators", "pulsar")] {
        window.click(filter);
        assert!(window.shows("1 find"));
        window.click(name);
        window.wait(|window| {
            let pinned = window.explorer().focus.pinned().filter(|pinned| pinned.name() == name && pinned.is_there);
            pinned.is_some_and(|pinned| pinned.birth == Some(window.status().generation)) && !window.status().is_playing
        });
    }
}

#[test]
fn exploring_collects_from_soup_after_soup_until_it_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = TestWindow::new(512, Some(folder.path().join("viewer.json")));
    window.click_each(&["Objects", "Collection", "Keep exploring"]);
    window.until_shown("New to your collection");
    let first_soup = window.status().world_number;
    window.until(|status| status.world_number != first_soup);
    window.click("Keep exploring");
    window.until(|status| !status.is_playing);
    assert!(window.explorer().exploring.is_none());
    assert_eq!(codes(&folder.path().join("finds.json")).len(), window.explorer().controls.collection.entries.len());
}
