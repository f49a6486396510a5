use crate::desktop::*;
use crate::support::*;

#[test]
fn the_demo_fills_the_screen_changes_scene_and_quits() {
    let mut desktop = Desktop::new("480x320");
    std::fs::create_dir(desktop.folder.path("show")).unwrap();
    desktop.folder.write("show/block.rle", "2o$2o!");
    let playlist = "\u{feff}# Mine\r\n\r\nfirst block.rle --palette Paper --view plain --seconds 999\r\nsecond --size 64 --seconds 2\r\n";
    desktop.folder.write("show/list.txt", playlist);
    desktop.start("demo --playlist show/list.txt --engine gpu --fps 20", "first");
    let is_near = |got: [u8; 3], wanted: [u8; 3]| {
        got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) < 6).then_some(())
    };
    eventually("the block on paper", || {
        is_near(desktop.pixel(477, 2), [0xf7, 0xf3, 0xea]).and(is_near(desktop.pixel(240, 160), [0x1c, 0x1a, 0x20]))
    });
    desktop.xdotool("key n");
    desktop.wait_for_title("second");
    desktop.wait_for_title("first");
    desktop.xdotool("key Escape");
    assert_eq!(desktop.exit_code(), Some(0));
}

#[test]
fn a_kiosk_ignores_escape_and_ends_when_its_time_is_up() {
    let mut desktop = Desktop::new("320x240");
    desktop.folder.write("list.txt", "first --size 32 --seconds 999\nsecond --size 32 --seconds 999");
    desktop.start("demo --playlist list.txt --kiosk --no-captions --fps 10 --engine cpu", "first");
    // Keys are handled in order, so the next scene can appear only if Escape has not ended the demo.
    desktop.xdotool("key Escape n");
    desktop.wait_for_title("second");
    desktop.stop();

    let started = std::time::Instant::now();
    let output = desktop.command("demo --seed 1 --kiosk --duration 1 --fps 10 --engine cpu").output().unwrap();
    assert!(output.status.success() && started.elapsed().as_secs() >= 1, "{}", stderr(&output));

    let output = desktop.command("demo --monitor 7 --engine cpu").output().unwrap();
    assert!(output.status.code() == Some(1) && stderr(&output).contains("no monitor 7"), "{}", stderr(&output));
}

#[test]
fn a_bad_scene_or_playlist_is_named_before_a_window_opens() {
    let folder = Folder::new();
    folder.refuse("demo --scene nonesuch", 2, "rule-110");
    folder.refuse("demo --scene ash --size 9", 2, "their own worlds");
    folder.refuse("demo", 1, "no display");
    for (text, cause) in [
        ("a --rule Life\nb --rule B9", "line 2"),
        ("Scenes\na glider", "line 1"),
        ("a --title 'x", "quote"),
        ("# none", "no scenes"),
    ] {
        folder.write("list.txt", text);
        folder.refuse("demo --playlist list.txt", 1, cause);
    }
}

#[test]
fn curly_quotes_in_a_playlist_are_named() {
    let folder = Folder::new();
    for line in ["mine --size 64 --title “My fleet”", "mine --size 64 --title=‘My fleet’", "mine --size “64”"]
    {
        folder.write("list.txt", format!("first --size 64 --title \"A “fine” soup\"\n{line}"));
        folder.refuse("demo --playlist list.txt", 1, "line 2 has curly quotes");
    }
}

#[test]
fn a_scene_pulls_back_until_the_whole_pattern_is_in_view() {
    let mut desktop = Desktop::new("320x240");
    // The view starts on the left block. It ends with both in view, and stays so for the rest of the long scene.
    desktop.folder.write("blocks.rle", "#CXRLE Pos=0,0\nx = 122, y = 2\n2o118b2o$2o118b2o!");
    let scene = "wide blocks.rle --pull-back 1e9 --center 1,1 --seconds 9999 --view plain --palette mono";
    desktop.folder.write("list.txt", scene);
    desktop.start("demo --playlist list.txt --no-captions --fps 5", "wide");
    let is_lit = |x: usize| desktop.pixel(x, 120)[1] > 128;
    eventually("both blocks", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        (is_lit(26) && is_lit(293) && !is_lit(160)).then_some(())
    });
}
