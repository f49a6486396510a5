//! The menus and the keyboard.

use super::*;
use crate::app::viewer::explorer::bindings::{self, MENUS, Shortcut};

#[test]
fn keys_do_nothing_while_a_field_is_being_typed_in() {
    let mut window = TestWindow::new(64, None);
    window.0.get_by_role_and_label(Role::TextInput, "Rule").click();
    window.0.run_steps(2);
    let camera = window.explorer().view.camera();
    for key in [Key::C, Key::Num1, Key::A, Key::Space] {
        window.0.key_press(key);
    }
    window.0.run_steps(12);
    assert_eq!(
        (window.explorer().style.view, window.explorer().tools.tool, window.explorer().view.camera()),
        (View::Activity, Tool::Pan, camera)
    );
}

#[test]
fn every_key_gives_its_own_command() {
    for (binding, shortcut) in bindings::all().flat_map(|binding| binding.keys.iter().map(move |key| (binding, key))) {
        let event = match *shortcut {
            Shortcut::Text(text) => egui::Event::Text(text.into()),
            Shortcut::Key(egui::KeyboardShortcut { modifiers, logical_key: key }) => {
                egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
            }
        };
        assert_eq!(bindings::command_for(&event).as_ref(), Some(&binding.command), "{}", binding.name);
    }
}

#[test]
fn every_menu_item_gives_its_command() {
    let mut window = TestWindow::new(64, None);
    let mut state = window.0.state_mut().as_mut().unwrap().state();
    if let Some(status) = &mut state.status {
        (status.can_undo, status.can_redo) = (true, true);
    }
    let show = |ui: &mut egui::Ui, (state, commands): &mut (ViewerState, Vec<Command>)| {
        ui.horizontal(|ui| bars::show_menus(ui, &mut Actions::new(state, commands)));
    };
    let mut menus = Harness::builder().with_context_setup(theme::install).build_ui_state(show, (state, Vec::new()));
    for (title, group) in MENUS.iter().flat_map(|(title, groups)| groups.iter().map(move |group| (title, group))) {
        let object = Target::Object { is_periodic: true, is_ship: true, is_followed: false };
        menus.state_mut().0.target = if group.title == "Object" { object } else { Target::Selection };
        for binding in group.bindings {
            for name in
                [Some(*title), group.is_submenu.then_some(group.title), Some(binding.name)].into_iter().flatten()
            {
                menus.get_by_label(name).click();
                menus.run_steps(2);
            }
            assert_eq!(std::mem::take(&mut menus.state_mut().1), std::slice::from_ref(&binding.command));
        }
    }
}

#[test]
fn the_keyboard_alone_reaches_every_control_and_draws_and_selects() {
    let mut window = TestWindow::new(64, None);
    window.0.set_size(egui::vec2(800.0, 600.0));
    let focused = |window: &TestWindow| {
        window.0.query_by(|node| node.is_focused()).and_then(|node| node.accesskit_node().label())
    };
    window.press(Modifiers::NONE, Key::F10);
    let mut reached = Vec::new();
    while reached.len() < 2 || reached.last() != reached.first() {
        assert!(reached.len() < 100, "{reached:?}");
        reached.push(focused(&window).unwrap_or_default());
        window.press(Modifiers::NONE, Key::Tab);
    }
    let enabled = window.controls().filter(|node| !node.accesskit_node().is_disabled());
    for name in enabled.filter_map(|node| node.accesskit_node().label()) {
        assert!(reached.contains(&name), "{name} is not among {reached:?}");
    }
    assert_eq!(window.status().generation, 1, "Tab was taken for a big step");

    window.press(Modifiers::SHIFT, Key::F10);
    assert_eq!(focused(&window).as_deref(), Some("World"));
    while focused(&window).as_deref() != Some("Small board") {
        window.press(Modifiers::NONE, Key::Tab);
    }
    window.press(Modifiers::NONE, Key::Enter);
    window.until(|status| status.topology.size() == Some(SMALL_BOARD));
    window.press(Modifiers::NONE, Key::Escape);
    window.until_still();
    for _ in 0..3 {
        window.press(Modifiers::NONE, Key::E);
        window.press(Modifiers::SHIFT, Key::ArrowRight);
    }
    window.until_cells(3, [0, 0, 3, 1]);
    window.press(Modifiers::NONE, Key::Num3);
    window.press(Modifiers::NONE, Key::E);
    for key in [Key::ArrowLeft, Key::ArrowLeft, Key::ArrowUp] {
        window.press(Modifiers::SHIFT, key);
    }
    window.press(Modifiers::NONE, Key::E);
    window.until_shown("Selection: 3 × 2, population 2");
    window.press(Modifiers::COMMAND, Key::G);
    window.type_and_enter("3");
    window.until_cells(3, [1, -1, 2, 2]);
}
