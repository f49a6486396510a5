//! `render --scene` and `--playlist`, which film what the demo shows.

use crate::render::{gif, png};
use crate::support::*;

const SMALL: &str = "--resolution 96x54 --engine cpu --seed 1";

#[test]
fn every_scene_of_the_rotation_shows_something_within_three_seconds() {
    let folder = Folder::new();
    let rotation = include_str!("../../src/app/cli/playlist/scenes.txt");
    let names: Vec<&str> = rotation.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    // One film has the first moment of each scene. The first scene's soup is made small.
    let lines = names
        .iter()
        .map(|&name| format!("{name} --scene {name} --seconds 1 {}\n", if name == "ash" { "--size 256" } else { "" }));
    folder.write("all.txt", lines.collect::<String>());
    folder.succeed("render --playlist all.txt --no-captions --fps 2 --resolution 160x90 --seed 1 --out all.gif");
    assert!(gif(&folder, "all.gif").len() >= names.len());

    for name in ["acorn", "life-in-life", "kaleidoscope", "guns"] {
        folder.succeed(&format!(
            "render --scene {name} --start 3 --no-captions --fps 4 --resolution 160x90 --seed 1 --out a.png"
        ));
        let bright = png(&folder, "a.png").1.iter().filter(|&&green| green > 60).count();
        assert!(bright > 40, "{name} has {bright} bright pixels");
    }
}

#[test]
fn a_playlist_is_filmed_the_same_every_time_and_a_start_skips_into_it() {
    let folder = Folder::new();
    folder.write(
        "list.txt",
        "one --size 48 --seconds 3 --widen 2 --view plain\r\n\r\ntwo --scene KALEIDOSCOPE --seconds 3\r\n",
    );
    let film = format!("render --playlist list.txt --fps 4 --palette mono {SMALL}");
    let frames = folder.json(&format!("{film} --out a.gif"))["frames"].as_u64().unwrap();
    folder.succeed(&format!("{film} --out b.gif"));
    let whole = gif(&folder, "a.gif");
    assert!((24..=28).contains(&frames) && whole == gif(&folder, "b.gif"));
    assert!(whole[0].1.contains(&255) && whole[0] != whole[4]);

    assert_eq!(folder.json(&format!("{film} --start 1.5 --out a.png"))["generation"], 17);
    let (_, first, command) = png(&folder, "a.png");
    folder.succeed(command.strip_prefix("ashfield ").unwrap());
    assert!(png(&folder, "a.png").1 == first);
}

#[test]
fn a_scene_runs_ahead_and_takes_a_zoom_and_its_title_can_be_left_out() {
    let folder = Folder::new();
    folder.write(
        "list.txt",
        "Glider glider --gens 40 --zoom 6 --center 11,11 --view plain --palette mono --cells square\nguns",
    );
    let film = format!("render --playlist list.txt --scene glider {SMALL} --out a.png");
    assert_eq!(folder.json(&format!("{film} --no-captions"))["generation"], 40);
    let plain = png(&folder, "a.png").1;
    assert_eq!(plain.iter().filter(|&&green| green == 255).count(), 5 * 36);
    folder.succeed(&film);
    let titled = png(&folder, "a.png").1;
    assert!(titled[..96 * 30] == plain[..96 * 30] && titled != plain);
    folder.succeed(&format!("{film} --statistics"));
    assert!(png(&folder, "a.png").1 != titled);
}

#[test]
fn a_bad_scene_is_refused_and_the_old_file_stays() {
    let folder = Folder::new();
    folder.write("old.gif", "good");
    folder.refuse("render --scene nonesuch --out old.gif", 2, "life-in-life");
    folder.refuse("render --scene maze --gens 5 --out old.gif", 2, "its own --gens");
    folder.refuse("render --scene maze --start 99 --out old.gif --engine cpu", 2, "past the end");
    folder.refuse("render --start 3 --out old.gif", 2, "--scene");
    for (text, cause) in [
        ("a --scene nonesuch", "line 1: no scene is called \"nonesuch\"; the scenes are ash"),
        (
            "maze\nb glider --palette black,redd",
            "line 2: invalid value 'black,redd' for '--palette <PALETTE>': colour 2",
        ),
        ("a glider --story", "--story needs --edges"),
        ("a --scene maze --chase", "cannot be used with"),
    ] {
        folder.write("list.txt", text);
        folder.refuse("render --playlist list.txt --out old.gif --engine cpu", 1, cause);
    }
    assert_eq!(folder.read("old.gif"), "good");
}
