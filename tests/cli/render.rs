use std::fs::File;
use std::io::BufReader;
use std::process::Command;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::support::*;

const MONO: &str = "--palette mono --view plain --cells square";

/// The size, the green of each pixel, and the comment.
pub fn png(folder: &Folder, name: &str) -> ((u32, u32), Vec<u8>, String) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(folder.path(name)).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    (
        reader.info().size(),
        pixels.into_iter().skip(1).step_by(4).collect(),
        reader.info().utf8_text[0].get_text().unwrap(),
    )
}

/// Each frame's delay, and the green of the pixels that a player then shows.
pub fn gif(folder: &Folder, name: &str) -> Vec<(u16, Vec<u8>)> {
    let frames = GifDecoder::new(BufReader::new(File::open(folder.path(name)).unwrap())).unwrap().into_frames();
    let hundredths = |frame: &image::Frame| (std::time::Duration::from(frame.delay()).as_millis() / 10) as u16;
    frames
        .map(Result::unwrap)
        .map(|frame| (hundredths(&frame), frame.buffer().pixels().map(|pixel| pixel[1]).collect()))
        .collect()
}

/// A 40x30 world as one pixel a cell.
fn board(folder: &Folder, world: &str, generation: u64) -> Vec<u8> {
    let cells = cells_of(&folder.succeed(&format!("run {world} --gens {generation} --engine cpu --out -")));
    (0..1200).map(|index| if cells.contains(&(index / 40 - 15, index % 40 - 20, 1)) { 255 } else { 0 }).collect()
}

fn thresholded(greens: &[u8]) -> Vec<u8> {
    greens.iter().map(|&green| if green > 127 { 255 } else { 0 }).collect()
}

#[test]
fn a_png_shows_the_cells_and_carries_a_command_that_makes_it_again() {
    let folder = Folder::new();
    let report = folder
        .json(&format!("render --size 40x30 --gens 7 --resolution 40x30 {MONO} --out \"it's $1.png\" --engine gpu"));
    let (size, greens, command) = png(&folder, "it's $1.png");
    assert_eq!((size, &report["frames"]), ((40, 30), &1.into()));
    assert_eq!(greens, board(&folder, &format!("--size 40x30 --seed {}", report["seed"]), 7));

    let first = std::fs::read(folder.path("it's $1.png")).unwrap();
    std::fs::remove_file(folder.path("it's $1.png")).unwrap();
    folder.succeed(command.strip_prefix("ashfield ").unwrap());
    assert!(std::fs::read(folder.path("it's $1.png")).unwrap() == first);
}

#[test]
fn center_and_zoom_aim_the_camera() {
    let folder = Folder::new();
    folder.write("far.rle", "#CXRLE Pos=1000000000,-7\nx = 1, y = 1\no!");
    folder.succeed(&format!("render far.rle --center 999999999,-7 --zoom 3 --resolution 9x3 {MONO} --out a.png"));
    assert_eq!(png(&folder, "a.png").1, [0, 0, 0, 0, 0, 0, 255, 255, 255].repeat(3));
}

#[test]
fn a_gif_and_an_mp4_hold_every_frame() {
    let (folder, world) = (Folder::new(), "--size 40x30 --seed 2");
    let film = format!("render {world} --gens 5 --frames 6 --step 3 --fps 30 --resolution 40x30 {MONO}");
    let expected: Vec<Vec<u8>> = (0..6).map(|frame| board(&folder, world, 5 + 3 * frame)).collect();
    folder.succeed(&format!("{film} --out a.GIF"));
    let (delays, frames): (Vec<u16>, Vec<Vec<u8>>) = gif(&folder, "a.GIF").into_iter().unzip();
    assert_eq!((delays, &frames), (vec![3, 3, 4, 3, 3, 4], &expected));

    // ffmpeg would take this name for an option, or for a protocol.
    folder.succeed(&format!("{film} --out=-concat:a.mp4"));
    let mut decode = Command::new("ffmpeg");
    decode
        .args(["-loglevel", "error", "-i"])
        .arg(folder.path("-concat:a.mp4"))
        .args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
    assert_eq!(thresholded(&decode.output().unwrap().stdout), expected.concat());
}

/// The most times in any second that brightness turns round after a change of a tenth or more.
fn flashes(frames: &[(u16, Vec<u8>)], per_second: usize) -> usize {
    let luminance = |greens: &[u8]| {
        greens.iter().map(|&green| (f64::from(green) / 255.0).powf(2.2)).sum::<f64>() / greens.len() as f64
    };
    let (mut extreme, mut is_rising, mut changes) = (luminance(&frames[0].1), None, Vec::new());
    for (index, now) in frames.iter().map(|frame| luminance(&frame.1)).enumerate() {
        if is_rising == Some(now > extreme) {
            extreme = now;
        } else if (now - extreme).abs() >= 0.1 {
            (is_rising, extreme) = (Some(now > extreme), now);
            changes.push(index);
        }
    }
    changes
        .iter()
        .map(|first| changes.iter().filter(|&other| (*first..first + per_second).contains(other)).count())
        .max()
        .unwrap_or(0)
}

#[test]
fn a_tour_never_strobes_and_is_the_same_every_time() {
    let folder = Folder::new();
    // Under this rule, one live row in three becomes two, and those become one again.
    folder.write("blink.rle", "x = 3, y = 3, rule = B36/S:T3,3\n3o!");
    let film = format!("render blink.rle --frames 90 --fps 30 --step 1 --resolution 96x96 {MONO} --engine cpu");
    folder.succeed(&format!("{film} --out raw.gif"));
    folder.succeed(&format!("{film} --tour --out tour.gif"));
    assert!(flashes(&gif(&folder, "raw.gif"), 30) > 20);
    assert!(flashes(&gif(&folder, "tour.gif"), 30) <= 3);

    let tour = "render --size 512 --seed 3 --gens 200 --tour --frames 40 --fps 2 --resolution 96x64 --engine cpu";
    let [first, second] =
        ["a.gif", "b.gif"].map(|name| (folder.succeed(&format!("{tour} --out {name}")), gif(&folder, name)).1);
    assert!(first == second && first[0] != first[39]);
}

#[test]
fn what_cannot_be_rendered_is_refused_and_the_old_file_stays() {
    let folder = Folder::new();
    folder.write("old.mp4", "good");
    for (flags, status, cause) in [
        ("--out a.jpg", 2, ".png, .gif or .mp4"),
        ("--out a.png --frames 2", 2, "one frame"),
        ("--out old.mp4 --resolution 9x9", 2, "even"),
        ("--out a.png --zoom 0", 2, "from 6e-17 to 64"),
        ("--out a.png --palette pink", 2, "ember"),
        ("--out a.png --palette black,red,#12", 2, "colour 3"),
        ("--out a.png --resolution 99999x9", 1, "limit of"),
        ("--out missing/a.png", 1, "missing/a.png"),
    ] {
        folder.refuse(&format!("render --size 9 --engine cpu {flags}"), status, cause);
    }
    let output =
        folder.command("render --size 9 --gens 99999999999999 --out old.mp4").env("PATH", "/nowhere").output().unwrap();
    assert!(output.status.code() == Some(1) && stderr(&output).contains("needs ffmpeg"));
    assert_eq!((folder.read("old.mp4"), folder.names()), ("good".into(), vec!["old.mp4".into()]));
}

#[test]
fn an_oscillator_or_a_gun_is_filmed_with_a_still_camera_and_loops() {
    let folder = Folder::new();
    for (pattern, period, view) in [("pulsar", 3, "plain"), ("gosper-gun", 30, "trail")] {
        let film = format!(
            "render {pattern} --frames {} --view {view} --resolution 96x54 --out a.gif --engine cpu",
            period + 3
        );
        assert_eq!(folder.json(&film)["generation"], period + 2);
        let frames: Vec<Vec<u8>> = gif(&folder, "a.gif").into_iter().map(|(_, pixels)| pixels).collect();
        // A frame of over 256 colours has only roughly its own, and a pixel keeps those until it changes.
        let tolerance = if view == "trail" { 24 } else { 0 };
        let [first, looped] = [&frames[..3], &frames[period..]].map(<[Vec<u8>]>::concat);
        assert!(first.iter().zip(looped).all(|(first, looped)| first.abs_diff(looped) <= tolerance), "{pattern}");
        assert!(frames[0].iter().zip(&frames[1]).any(|(first, second)| first.abs_diff(*second) > 2 * tolerance));
    }
    // The tumbler's period is 14.
    let said = folder.succeed("render xp14_j9d0d9j --resolution 8x8 --out b.gif --engine cpu");
    assert_eq!(gif(&folder, "b.gif").len(), 126);
    assert!(said.lines().last().unwrap().ends_with(" b.gif"), "{said}");
}

#[test]
fn the_glow_goes_on_across_a_toruss_seams() {
    let folder = Folder::new();
    for side in [50, 51] {
        // The same cells in the middle, and moved by an even distance onto the corner.
        let [middle, corner] = [0, 24].map(|shift| {
            let cells = [(0, -1), (1, -1), (-1, 0), (0, 0), (0, 1)].map(|(x, y)| {
                let place = |place: i64| (place + 25 - shift - 2).rem_euclid(side) - 25;
                format!("{} {}\n", place(x), place(y))
            });
            folder.write("r.lif", format!("#Life 1.06\n{}", cells.concat()));
            let world = format!("r.lif --size {side} --edges wrap --center={0},{0}", -2 - shift);
            folder.succeed(&format!(
                "render {world} --gens 8 --view activity --zoom 4 --resolution 80x80 --out a.png --engine cpu"
            ));
            png(&folder, "a.png").1
        });
        let most = middle.iter().zip(&corner).map(|(a, b)| a.abs_diff(*b)).max();
        // On an odd side, the blur's samples lie a cell differently beyond the seam.
        assert!(most <= Some(if side == 50 { 2 } else { 16 }), "{side}: {most:?}");
    }
}

#[test]
fn an_mp4_says_what_its_colours_are() {
    let folder = Folder::new();
    folder.succeed("render --size 16 --frames 2 --resolution 32x32 --out a.mp4 --engine cpu");
    let mut probe = Command::new("ffprobe");
    probe.args([
        "-v",
        "error",
        "-show_entries",
        "stream=color_range,color_space,color_transfer,color_primaries",
        "-of",
        "csv=p=0",
    ]);
    let tags = probe.arg(folder.path("a.mp4")).output().unwrap().stdout;
    assert_eq!(String::from_utf8_lossy(&tags).trim(), "tv,bt709,iec61966-2-1,bt709");
}

#[test]
fn a_giant_is_drawn_with_its_density_and_a_lone_glider_shows_at_any_distance() {
    let folder = Folder::new();
    let picture = |world: &str| {
        folder.succeed(&format!("render {world} --resolution 200x100 {MONO} --out a.png"));
        png(&folder, "a.png").1
    };
    // The breeder's triangle has the same density at any size.
    let [near, middle, far] =
        ["1e6", "1e9", "1e15"].map(|generations| picture(&format!("breeder --gens {generations}")));
    assert!(middle[60 * 200 + 100].abs_diff(far[60 * 200 + 100]) <= 2);
    // A sparse view is brightened by a factor that is measured from the picture, and that varies a little with the scale.
    assert!(near[60 * 200 + 100].abs_diff(far[60 * 200 + 100]) <= 12 && far[60 * 200 + 100] > far[0] + 20);
    let ships = picture("acorn --gens 1e18");
    let lit = |rows: &[u8]| rows.iter().filter(|&&green| green > 100).count();
    assert!(lit(&ships[..200 * 20]) >= 2 && lit(&ships[200 * 80..]) >= 2 && lit(&ships) < 60);
}

#[test]
fn a_caption_lies_along_the_bottom_and_grid_lines_can_be_left_out() {
    let folder = Folder::new();
    let picture = |flags: &str| {
        folder.succeed(&format!("render glider --zoom 24 --resolution 240x160 {MONO} {flags} --out a.png"));
        png(&folder, "a.png")
    };
    let ((_, lined, _), (_, plain, _)) = (picture(""), picture("--no-grid-lines"));
    assert!(lined[..240 * 20].iter().any(|&grey| grey > 0) && plain[..240 * 20].iter().all(|&grey| grey == 0));
    let (_, captioned, command) = picture("--no-grid-lines --caption 'It'\\''s $(a) <glider>'");
    assert!(captioned[..240 * 125] == plain[..240 * 125] && captioned[240 * 135..].iter().any(|&grey| grey > 150));
    assert!(shlex::split(&command).unwrap().contains(&"--caption=It's $(a) <glider>".into()), "{command}");
}

#[test]
fn a_gif_of_a_gun_stores_only_what_changes() {
    let folder = Folder::new();
    folder.succeed("render gosper-gun --resolution 480x270 --out gun.gif --engine cpu");
    assert!(std::fs::metadata(folder.path("gun.gif")).unwrap().len() < 400_000);
}

#[test]
fn the_age_view_is_the_same_on_both_engines_and_a_saved_world_has_no_history() {
    let folder = Folder::new();
    let picture = |flags: &str| {
        folder.succeed(&format!("render {flags} --resolution 48x32 --palette mono --out a.png"));
        png(&folder, "a.png").1
    };
    let soup = "--size 192x128 --seed 4 --gens 900";
    let aged = picture(&format!("{soup} --view age --engine cpu"));
    assert!(aged == picture(&format!("{soup} --view age --engine gpu")));
    assert!(aged.iter().filter(|&&green| green > 60).count() > aged.len() / 3);

    folder.succeed(&format!("run {soup} --engine cpu --out saved.ash"));
    let mean = |greens: Vec<u8>| greens.iter().map(|&green| usize::from(green)).sum::<usize>() / greens.len();
    let without_history = mean(picture("saved.ash --view activity --engine cpu"));
    assert!(mean(picture("saved.ash --view age --engine cpu")) == without_history);
    assert!(mean(picture(&format!("{soup} --engine cpu"))) > without_history + 10);
}
