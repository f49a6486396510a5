//! The library, the file browser, and the settings file.

use super::*;

#[test]
fn a_soup_of_catagolues_opens_from_the_seed_field_a_paste_and_the_open_dialog() {
    fn until_open(window: &mut TestWindow, soup: &str) {
        let command = format!("ashfield view --soup {soup} ");
        let is_open = |shown: String| shown.starts_with(&command);
        window.wait(|window| usage::command(&window.explorer().world.spec, "view", &[]).is_some_and(is_open));
    }
    let mut window = TestWindow::new(64, None);
    window.0.event(egui::Event::Paste("d8_1/k_abc\n".into()));
    until_open(&mut window, "D8_1/k_abc");
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::O);
    window.until_shown("Open a pattern");
    window.enter("File", "C2_4/k_abc");
    until_open(&mut window, "C2_4/k_abc");
    window.enter("Seed", "C1/ashfield_0");
    until_open(&mut window, "C1/ashfield_0");
    window.until(|status| status.population.count == 132);
    window.enter("Seed", "C3/k_abc");
    window.until_shown("not one of Catagolue's symmetries");
}

#[test]
fn a_dropped_file_opens_or_shows_its_fault() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut window = TestWindow::new(64, None);
    let file = tempfile::NamedTempFile::new().unwrap();
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    window.until_shown("it is empty");
    window.until(|status| status.generation == 1 && status.topology.size() == Some(Size::square(64)));
    std::fs::write(&file, "3o!").unwrap();
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
    window.until(|status| status.population.count == 3);
}

/// A folder with `patterns/ships/Flier.RLE`, `patterns/block.cells` and `patterns/notes.txt`.
pub fn folder_of_patterns() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("patterns/ships")).unwrap();
    let flier = format!("#N Flier\r\n#O anonymous\r\n#C {}The end.\r\nbo$2bo$3o!\r\n", "It flies on. ".repeat(20));
    for (name, text) in [("ships/Flier.RLE", &flier[..]), ("block.cells", "OO\nOO\n"), ("notes.txt", "3o!")] {
        std::fs::write(folder.path().join("patterns").join(name), text).unwrap();
    }
    folder
}

#[test]
fn the_library_lists_searches_and_remembers_a_folder_and_its_files() {
    let folder = folder_of_patterns();
    let settings = Some(folder.path().join("viewer.json"));
    let mut window = TestWindow::new(64, settings.clone());
    window.click("Library");
    let has_golly = window.shows("Golly");
    window.click_each(if has_golly { &["Golly", "Change…"] } else { &["Folder", "Choose a folder…"] });
    window.enter("Folder", folder.path().to_str().unwrap());
    window.click_each(&["patterns", "Use this folder"]);
    window.until_shown("block.cells");
    assert!(!window.shows("notes.txt"));
    window.click_each(&["ships: 1", "Flier.RLE", "Up one folder"]);
    assert!(window.shows("block.cells"));
    window.until(|status| status.population.count == 5);
    window.click("World");
    assert!(window.shows("by anonymous") && !window.shows("The end."));
    window.click("Read all");
    assert!(window.shows("The end."));

    drop(window);
    let mut window = TestWindow::new(64, settings);
    window.click_each(&["Library", "Recent", "Add Flier.RLE to this world"]);
    window.until_shown("Click to place 3 × 3 cells");
    window.press(Modifiers::COMMAND, Key::F);
    window.0.event(egui::Event::Text("BLOCK".into()));
    window.until_shown("block.cells");
    window.0.key_press(Key::Enter);
    window.until(|status| status.population.count == 4);
    window.enter("Search all patterns", "gun simkin");
    window.until(|status| status.population.count == 36);
    // The copperhead is both a preset and a named object, and is listed once.
    window.enter("Search all patterns", "copperhead");
    assert!(window.shows("Copperhead") && !window.shows("Named objects"));
    window.enter("Search all patterns", "nonesuch");
    window.until_shown("has those words");
    window.click("Clear the search");
    assert!(window.shows("Recent"));
}

#[test]
fn the_file_browser_says_what_replacing_the_open_file_would_lose() {
    let mut window = TestWindow::new(64, None);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("marked.rle");
    std::fs::write(&path, "x = 3, y = 1, rule = LifeHistory\nACA!").unwrap();
    window.click("Open a file");
    window.enter("File", path.to_str().unwrap());
    window.until(|status| status.population.count == 3);
    window.press(Modifiers::COMMAND, Key::S);
    window.enter("File", path.to_str().unwrap());
    window.until_shown("Replacing it loses what was not read: its history and marks");
    assert!(std::fs::read_to_string(path).unwrap().contains("ACA"));
}

#[test]
fn the_file_browser_opens_and_saves_and_never_replaces_on_enter() {
    let mut window = TestWindow::new(64, None);
    let folder = folder_of_patterns();
    let patterns = folder.path().join("patterns");
    window.click_each(&["Open a file", "Home"]);
    assert!(window.shows(dirs::home_dir().unwrap().to_str().unwrap()));
    window.enter("File", "nonesuch.rle");
    window.until_shown("There is no such file");
    window.enter("File", patterns.join("ships").to_str().unwrap());
    window.click("Up one folder");
    assert!(window.shows("block.cells") && !window.shows("notes.txt"));
    window.click_each(&["Show all files", "notes.txt: 3 B", "Open"]);
    window.until(|status| status.population.count == 3);

    window.press(Modifiers::COMMAND, Key::S);
    for (name, fault) in
        [("block.cells", "of that name already"), ("a.jpg", "End it with .rle"), ("no/a.rle", "no such folder")]
    {
        window.enter("File", name);
        window.until_shown(fault);
    }
    assert_eq!(std::fs::read_to_string(patterns.join("block.cells")).unwrap(), "OO\nOO\n");
    window.click_each(&["block.cells: 6 B", "Replace it"]);
    window.until_shown("Saved");
    assert!(std::fs::read_to_string(patterns.join("block.cells")).unwrap().ends_with("OOO\n"));

    window.press(Modifiers::COMMAND, Key::S);
    window.click_each(&["Format", "Macrocell, for giant patterns", "Save"]);
    window.until_shown("notes.mc");
    assert!(std::fs::read_to_string(patterns.join("notes.mc")).unwrap().starts_with("[M2]"));
    window.press(Modifiers::COMMAND, Key::O);
    window.click_each(&["ships", "Flier.RLE: 309 B", "Flier.RLE: 309 B"]);
    window.until(|status| status.population.count == 5);
}

#[test]
fn the_first_version_of_the_settings_still_opens() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{"palette": "glacier", "shows_panel": false, "window": [900.0, 700.0]}"#).unwrap();
    let wanted =
        Settings { palette: "glacier".into(), shows_controls: false, window: [900.0, 700.0], ..Settings::default() };
    assert_eq!(Settings::load(file.path()), wanted);
}
