//! What the window looks like. `ASHFIELD_UPDATE_PICTURES=1` writes the small pictures of the tabs anew.

use std::fs::File;
use std::io::BufReader;

use super::files::folder_of_patterns;
use super::*;

/// A picture shows the side panel of an 800x600 window at half its size. `CORNER` is its top-left pixel in the window.
const CORNER: [usize; 2] = [496, 52];
const WIDTH: usize = 148;
const HEIGHT: usize = 256;

/// Drivers differ a little in how they blend and filter, so a pixel differs only if a channel is off by more than
/// `TOLERANCE`. A changed word makes more than `MAX_DIFFERENT_PIXELS` differ.
const TOLERANCE: u8 = 24;
const MAX_DIFFERENT_PIXELS: usize = 8;

/// Returns how the panel differs from the picture of this name, if it does.
fn compare(window: &mut TestWindow, name: &str) -> Option<String> {
    window.0.remove_cursor();
    window.until_still();
    let image = painter::paint(window);
    let channel = |index: usize| {
        let [x, y] = [CORNER[0] + index / 3 % WIDTH * 2, CORNER[1] + index / 3 / WIDTH * 2];
        let four = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]
            .map(|[x, y]| image.pixels[y * image.size.width() as usize + x]);
        (four.iter().map(|pixel| u32::from(pixel[index % 3])).sum::<u32>() / 4) as u8
    };
    let got: Vec<u8> = (0..3 * WIDTH * HEIGHT).map(channel).collect();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/tabs/{name}.png"));
    if std::env::var_os("ASHFIELD_UPDATE_PICTURES").is_some() {
        write(&path, &got);
    }
    let mut wanted = vec![0; got.len()];
    png::Decoder::new(BufReader::new(File::open(&path).unwrap())).read_info().unwrap().next_frame(&mut wanted).unwrap();
    let differs =
        |(got, wanted): &(&[u8], &[u8])| got.iter().zip(*wanted).any(|(got, wanted)| got.abs_diff(*wanted) > TOLERANCE);
    let different = got.chunks(3).zip(wanted.chunks(3)).filter(differs).count();
    (different > MAX_DIFFERENT_PIXELS).then(|| {
        let failed = std::env::temp_dir().join(format!("ashfield-{name}.png"));
        write(&failed, &got);
        format!("{different} pixels of {} differ from {}", failed.display(), path.display())
    })
}

fn write(path: &Path, rgb: &[u8]) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(rgb).unwrap();
}

#[test]
fn each_tab_looks_as_it_did() {
    let folder = folder_of_patterns();
    let settings = Settings { library_folder: Some(folder.path().join("patterns")), ..Settings::default() };
    crate::support::config::save(&folder.path().join("viewer.json"), &settings).unwrap();
    let mut window = TestWindow::new(128, Some(folder.path().join("viewer.json")));
    window.0.set_size(egui::vec2(800.0, 600.0));
    window.0.run_steps(3);
    window.enter("Go to generation", "500");
    window.until(|status| status.generation == 500);
    let mut faults = Vec::new();
    for (name, clicks, last_to_show) in [
        ("world", &[][..], "Random soup"),
        ("library", &["Library"], "Copperhead"),
        ("folder", &["Folder"], "block.cells"),
        ("objects", &["Objects", "Count the objects"], "Rarest first"),
        ("search", &["Search soups"], "Start searching"),
        ("look", &["Look"], "Still life"),
        ("look-light", &["paper"], "Still life"),
    ] {
        window.click_each(clicks);
        window.until_shown(last_to_show);
        faults.extend(compare(&mut window, name));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_selection_tints_the_world_but_not_the_minimap() {
    let mut window = TestWindow::new(1600, None);
    window.click_each(&["Zoom in"; 3]);
    window.wait(|window| !window.explorer().view.motion.is_moving());
    let map = window.0.get_by_label("Minimap").rect();
    let rows_in_and_above_map = |window: &mut TestWindow| {
        window.until_still();
        let image = painter::paint(window);
        [map.top() + 10.0, map.top() - 10.0].map(|y| {
            let start = y as usize * image.size.width() as usize + map.left() as usize;
            image.pixels[start..][..map.width() as usize].to_vec()
        })
    };
    let [inside, above] = rows_in_and_above_map(&mut window);
    window.press(Modifiers::COMMAND, Key::A);
    window.until_shown("Selection: 1,600");
    let [inside_after, above_after] = rows_in_and_above_map(&mut window);
    assert!(inside_after == inside && above_after != above);
}
