//! The census, the search, and the end of a soup.

use super::*;
use crate::life::CatagolueSymmetry;

#[test]
fn the_census_leads_to_an_object_that_is_followed_and_watched_as_it_forms() {
    let mut window = TestWindow::new(64, None);
    window.click("Library");
    window.enter("Search all patterns", "R-pentomino");
    window.until(|status| status.topology.edges() == Edges::Open);
    window.press(Modifiers::NONE, Key::G);
    window.enter("Go to generation", "1103");
    window.until(|status| status.generation == 1103);
    window.click_each(&["Objects", "Count the objects"]);
    window.until_shown("25 objects of 7 kinds");
    assert!(window.shows("In the world, at generation 1,103"));
    window.click("glider: 6");
    window.until_shown("spaceship, period 4, c/4 to the north-");
    window.wait(|window| !window.explorer().view.motion.is_moving());
    let before = window.explorer().view.camera().centre;
    window.click("Big step");
    window.wait(|window| before.to(window.explorer().view.camera().centre).y < -23.0);

    window.click("Follow it");
    assert!(!window.explorer().focus.pinned().unwrap().is_followed);
    window.click("Go back to it");
    window.until(|status| status.generation == 1103);
    window.click("Step");
    window.until(|status| status.generation == 1104);
    window.click("Count again");
    window.until_shown("In the world, at generation 1,104");

    let button = window.0.get_by_label("Watch it form").rect();
    window.click("Watch it form");
    window.until_shown("It forms at generation");
    assert_eq!(window.0.get_by_label("Watch it again").rect().min, button.min);
    let birth = window.explorer().focus.pinned().unwrap().birth.unwrap();
    assert!((64..424).contains(&birth));
    window.until(|status| status.generation == birth && !status.is_playing);
    window.until_shown("formed at");
    window.click("Watch it again");
    window.until(|status| status.generation < birth && status.is_playing);
    window.click_each(&["Pause", "Logarithmic"]);
    assert!(window.explorer().controls.graph.is_logarithmic);

    // The graph still reaches to where the world was rewound from.
    window.0.get_by_label("Population by generation").click();
    window.until(|status| (450..750).contains(&status.generation));
    window.click_each(&["Close the graph", "Close"]);
    assert!(!window.shows("Population by generation") && window.explorer().focus.pinned().is_none());
}

#[test]
fn a_soup_pauses_when_it_settles_and_its_rarest_object_is_a_click_from_being_saved() {
    let mut window = TestWindow::new(768, None);
    let folder = tempfile::tempdir().unwrap();
    window.set_number("Speed", "max");
    window.click("Play");
    window.until_shown("The rarest of its");
    window.until_still();
    assert!(window.shows("Settled at generation"));
    assert!(!window.status().is_playing && window.status().generation < 30_000, "{:?}", window.status());

    let WorldCensus::Done(census) = &window.explorer().controls.objects.census else { panic!("it is not counted") };
    let rarest = &census.kinds[census.by_rarity[0]];
    let one_in = |counted: &census::CountedKind| counted.text.rarity.unwrap().one_in();
    assert!(census.kinds.iter().all(|other| one_in(other) <= one_in(rarest)));
    let name = rarest.text.title.clone();
    let code = rarest.kind.code.clone();
    let cells = rarest.kind.cells / rarest.kind.count;
    window.0.get_by_label(&format!("Go to the {name}")).click_accesskit();
    window.until_shown(&code);
    window.click("Save…");
    assert_eq!(
        window.0.get_by_role_and_label(Role::TextInput, "File").value().unwrap(),
        format!("{}.rle", name.replace(' ', "-"))
    );
    let path = folder.path().join("find.rle");
    window.enter("File", path.to_str().unwrap());
    window.until_shown("Saved");
    let saved = find_pattern(&path, &RuleFinder::default()).unwrap();
    assert_eq!((saved.header.notes.name.as_ref(), &saved.header.notes.comments[0]), (Some(&name), &code));
    assert!(saved.header.notes.comments[1].starts_with("ashfield view --size 768x768"), "{:?}", saved.header.notes);
    window.0.input_mut().events.push(egui::Event::Paste(std::fs::read_to_string(&path).unwrap()));
    window.until_shown("Click to place");
    window.click("Open as world");
    window.until(|status| status.topology.is_plane() && status.population.count == cells.into());
}

#[test]
fn a_pattern_runs_until_only_its_gliders_move_and_the_card_offers_what_is_next() {
    let mut window = TestWindow::new(64, None);
    window.click("Library");
    window.enter("Search all patterns", "R-pentomino");
    window.until(|status| status.population.count == 5);
    window.0.event(egui::Event::Paste("xp15_4r4z4r4".into()));
    window.until_shown("Click to place");
    for _ in 0..150 {
        window.0.key_press(Key::ArrowUp);
    }
    window.click_each(&["Place it", "Objects", "Run until it settles"]);
    window.until_shown("The rarest of its 26 objects");
    window.until_shown("Settled at generation 1,103");
    // An edited world is no soup that could be replayed.
    assert!(window.explorer().controls.collection.entries.is_empty());
    window.click_each(&["pentadecathlon: 1", "Back to the start"]);
    window.until(|status| status.generation == 0);
    window.click("All objects");
    assert!(window.explorer().controls.objects.is_rarest_first);
    window.click("Commonest first");
    assert!(!window.explorer().controls.objects.is_rarest_first);
    window.click("Rarest first");
    assert!(window.explorer().controls.objects.is_rarest_first);
    window.click("Another soup");
    window.until(|status| status.is_playing && status.population.count > 1000);
    assert!(!window.shows("Settled at"));
}

#[test]
fn a_find_of_the_search_opens_the_soup_that_leaves_it() {
    let mut window = TestWindow::new(64, None);
    window.click_each(&["Objects", "Search soups", "Symmetry", "8x32", "Start searching"]);
    let soups = |window: &TestWindow| window.explorer().controls.objects.search.findings.as_ref().unwrap().soups;
    window.wait(|window| soups(window) > 20);
    window.click("Stop searching");
    window.until_shown("Go on searching");
    let before = soups(&window);
    window.click("Go on searching");
    window.wait(|window| soups(window) > before);
    window.click("Stop searching");
    window.until_shown("Go on searching");

    // A soup that grows for ever would not settle.
    let finds = &window.explorer().controls.objects.search.findings.as_ref().unwrap().finds;
    let find = finds.iter().find(|find| {
        find.text.code.starts_with('x')
            && finds.iter().all(|other| other.soup != find.soup || other.text.code.starts_with('x'))
    });
    let find = find.unwrap().clone();
    assert_eq!(find.soup.symmetry, CatagolueSymmetry::ALL[1]);
    window.click(&format!("{}: {}", find.text.title, grouped(find.count)));
    window.wait(|window| {
        window.explorer().world.spec.catagolue_soup() == Some(&find.soup) && window.status().generation > 0
    });
    window.press(Modifiers::NONE, Key::End);
    window.wait(|window| matches!(window.explorer().controls.objects.census, WorldCensus::Done(_)));
    let WorldCensus::Done(census) = &window.explorer().controls.objects.census else { panic!("it is not counted") };
    assert!(
        census.kinds.iter().any(|counted| counted.kind.code == find.text.code),
        "{} in {}",
        find.text.code,
        find.soup
    );
}

#[test]
fn counting_can_be_stopped() {
    let mut window = TestWindow::new(64, None);
    // A real count could end before the click.
    window.0.state_mut().as_mut().unwrap().controls.objects.census = WorldCensus::Waiting(None);
    window.click_each(&["Objects", "Stop counting"]);
    assert!(matches!(window.explorer().controls.objects.census, WorldCensus::NotTaken));
}
