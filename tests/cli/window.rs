//! The viewer in a real window. At 800x600 the view's middle is at (274, 309), and a 27x27 grid
//! fits at 16 pixels a cell, with cell (0, 0) there.

use crate::desktop::*;
use crate::support::*;

fn open_board(cells: &str, engine: &str) -> Desktop {
    let mut desktop = Desktop::new("800x600");
    desktop.folder.write("board.rle", format!("#CXRLE Pos=0,0\nx = 0, y = 0, rule = B3/S23:P27,27\n{cells}!"));
    desktop.start(&format!("board.rle --zoom 16 --engine {engine}"), "generation 0");
    desktop.wait_until_idle();
    desktop
}

#[track_caller]
fn wait_until_it_uses_no_processor(desktop: &Desktop) {
    // A program that is only being kept waiting by a busy machine uses no time either, but it is not asleep.
    eventually("a paused window to use no processor time", || {
        let before = desktop.ticks_used();
        std::thread::sleep(std::time::Duration::from_millis(400));
        (desktop.is_asleep() && desktop.ticks_used() == before).then_some(())
    });
}

#[test]
fn keys_run_the_world_and_the_pointer_moves_the_view() {
    let desktop = open_board("3o", "gpu");
    assert_eq!(desktop.title(), "ashfield - generation 0 - population 3");
    assert_eq!([desktop.pixel(274, 309), desktop.pixel(290, 293)], [LIVE, BACKGROUND]);
    desktop.act("key space");
    assert_eq!([desktop.pixel(274, 309), desktop.pixel(290, 293)], [BACKGROUND, LIVE]);
    desktop.xdotool("key Tab");
    desktop.wait_for_title("generation 101");
    desktop.xdotool("key plus plus minus Return");
    eventually("it to play", || (!desktop.title().contains("generation 101 ")).then_some(()));
    desktop.act("key Return");
    assert!(!desktop.title().contains("generation 101 "));
    desktop.act("key ctrl+r");
    desktop.wait_for_title("generation 0");

    // The pause before letting go leaves the drag no inertia.
    desktop.xdotool("mousemove 100 120 sleep 0.3 mousedown 1");
    desktop.act("sleep 0.3 mousemove 160 180");
    desktop.act("sleep 0.3 mouseup 1 key Left");
    assert_eq!(
        [desktop.pixel(274, 309), desktop.pixel(380, 369), desktop.pixel(364, 369)],
        [BACKGROUND, LIVE, BACKGROUND]
    );
    desktop.act("mousemove 380 369 sleep 0.3 click 4 click 4 click 4");
    assert_eq!([desktop.pixel(368, 381), desktop.pixel(456, 369), desktop.pixel(336, 369)], [LIVE, LIVE, BACKGROUND]);
    desktop.act("key bracketleft f");
    assert_eq!([desktop.pixel(274, 309), desktop.pixel(258, 309)], [LIVE, BACKGROUND]);

    // A window that shrinks to nothing and comes back still works.
    desktop.act("search --name ashfield windowsize 1 1");
    desktop.act("search --name ashfield windowsize 800 600");
    desktop.act("key u");
    assert_eq!(desktop.pixel(400, 300), LIVE);
    desktop.act("key shift+c");
    assert_eq!(desktop.pixel(400, 300), [0xe4, 0xf4, 0xff]);
    desktop.xdotool("key o");
    eventually("a screenshot", || desktop.folder.path("ashfield-0-1.png").exists().then_some(()));
    desktop.xdotool("key shift+o sleep 0.5 key shift+o");
    eventually("a video", || desktop.folder.path("ashfield-0-1.mp4").exists().then_some(()));
    wait_until_it_uses_no_processor(&desktop);
    // The controls come back, with the cursor in a field.
    desktop.act("key ctrl+g");
    wait_until_it_uses_no_processor(&desktop);
}

#[test]
fn drawing_lands_on_the_cell_under_the_pointer_and_clearing_can_be_undone() {
    let desktop = open_board("", "cpu");
    desktop.act("key F2 mousemove 274 309");
    desktop.act("mousedown 1 mousemove 434 309 mouseup 1");
    desktop.act("mousemove 290 309 click 1");
    // After a zoom to 32 pixels a cell, these two pixels lie either side of a cell's corner.
    desktop.act("key bracketright");
    desktop.act("mousemove 257 260 click 1 mousemove 258 261 click 1");
    desktop.act("key ctrl+n");
    desktop.wait_for_title("population 0");
    desktop.act("key ctrl+z");
    let expected = [(-2, -1), (-1, 0), (0, 0)].into_iter().chain((2..=10).map(|x| (0, x))).map(|(y, x)| (y, x, 1));
    assert_eq!(cells_of(&desktop.save("drawn.rle")), expected.collect());

    desktop.act("key ctrl+n");
    desktop.wait_for_title("population 0");
    desktop.act("key 2 mousemove 190 409 click 1");
    let scattered = cells_of(&desktop.save("scattered.rle"));
    assert!(scattered.len() > 15 && scattered.iter().all(|&(y, x, _)| (y - 3).abs() <= 7 && (x + 3).abs() <= 7));
}

#[test]
fn patterns_come_from_files_and_the_clipboard_and_a_bad_one_changes_nothing() {
    let desktop = open_board("3o", "cpu");
    desktop.folder.write("bad.rle", "x = 1, y = 1\n%");
    desktop.folder.write("good.cells", "OO\nOO\n");
    for (file, population) in [("bad.rle", 3), ("good.cells", 4)] {
        desktop.act("key ctrl+o");
        desktop.act(&format!("type {file}"));
        desktop.act("key Return");
        assert_eq!(desktop.title(), format!("ashfield - generation 0 - population {population}"));
    }
    for (text, population) in [("Dear all, see you at 5?", 4), ("bo$2bo$3o!", 9)] {
        desktop.set_clipboard(text);
        desktop.act("mousemove 100 150 key ctrl+v");
        desktop.act("click 1");
        assert_eq!(desktop.title(), format!("ashfield - generation 0 - population {population}"));
    }
    desktop.act("key r");
    assert!(desktop.title().contains("generation 0 ") && !desktop.title().ends_with("population 9"));
    desktop.xdotool("key Return");
    eventually("a soup to play", || (!desktop.title().contains("generation 0 ")).then_some(()));
    desktop.act("key space");
    // This is the twelfth item of the File menu.
    ["F10", "Return"]
        .into_iter()
        .chain(["Tab"; 12])
        .chain(["Return"])
        .for_each(|key| desktop.act(&format!("key {key}")));
    assert!(
        desktop
            .clipboard()
            .starts_with("ashfield view --size 256x256 --edges open --rule B3/S23 --density 0.5 --seed ")
    );
}

#[test]
fn a_soup_plays_by_itself_and_gens_goes_to_a_generation_first() {
    let mut desktop = Desktop::new("800x600");
    desktop.start("--size 50 --edges dead --engine gpu", "generation");
    eventually("the soup to play", || (!desktop.title().contains("generation 0 ")).then_some(()));
    desktop.start("view r-pentomino --gens 1103 --engine cpu", "ashfield - generation 1,103 - population 116");
}

#[test]
fn a_selection_is_copied_pasted_turned_undone_and_stepped_back() {
    let desktop = open_board("bo$2bo$3o", "gpu");
    desktop.act("key F4 mousemove 240 279");
    desktop.act("mousedown 1 mousemove 340 379 mouseup 1");
    desktop.act("key ctrl+c");
    let copied = desktop.clipboard();
    assert_eq!(copied, "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    desktop.folder.write("copied.rle", copied);
    let golly = std::process::Command::new("bgolly").args(["-m", "4"]).arg(desktop.folder.path("copied.rle")).output();
    assert!(String::from_utf8_lossy(&golly.expect("scripts/test installs bgolly").stdout).contains("4: 5"));

    // The first paste is cancelled, and the second lands with its middle on cell (-10, -10).
    desktop.act("key ctrl+v");
    desktop.act("key Escape");
    desktop.act("key ctrl+v");
    desktop.act("key greater y mousemove 114 149");
    desktop.act("click 1");
    let pasted = cells_of(&desktop.save("pasted.rle"));
    let turned = [(-11, -11), (-11, -10), (-10, -11), (-10, -9), (-9, -11)].map(|(y, x)| (y, x, 1));
    assert!(pasted.len() == 10 && pasted.iter().take(5).eq(&turned), "{pasted:?}");

    desktop.act("key space space space");
    let third = desktop.save("third.rle");
    desktop.act("key space space BackSpace BackSpace");
    assert_eq!(desktop.save("back.rle"), third);
    desktop.xdotool("key ctrl+z");
    desktop.wait_for_title("generation 0 - population 5");
    desktop.xdotool("key ctrl+shift+z");
    desktop.wait_for_title("generation 0 - population 10");
    desktop.xdotool("key ctrl+x");
    desktop.wait_for_title("generation 0 - population 5");
}
