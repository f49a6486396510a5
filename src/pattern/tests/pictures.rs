use png::{BitDepth, ColorType};
use proptest::prelude::*;

use super::*;

fn png(side: u32, colours: ColorType, depth: BitDepth, pixel: impl Fn(u32, u32) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(colours);
    encoder.set_depth(depth);
    let samples: Vec<u8> = (0..side * side).flat_map(|index| pixel(index % side, index / side)).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

#[test]
fn of_two_tones_the_rarer_is_live() {
    let cases: [(_, _, &[u8], &[u8], _); 5] = [
        (ColorType::Grayscale, BitDepth::Eight, &[0], &[255], "dark (#000000)"),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0, 1], &[0, 0], "light"),
        (ColorType::Rgb, BitDepth::Eight, &[253, 231, 36], &[68, 1, 84], "light (#fde724)"),
        (ColorType::Rgba, BitDepth::Eight, &[0, 0, 0, 255], &[9, 9, 9, 0], "opaque"),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[9, 255], &[99, 255], "dark"),
    ];
    for (colours, depth, live, dead, said) in cases {
        let pixel = |x: u32, y: u32| if GLIDER.contains(&(x.into(), y.into(), 1)) { live } else { dead }.to_vec();
        let pattern = open(png(5, colours, depth, pixel));
        assert_eq!(cells_of(&pattern), GLIDER, "{colours:?}");
        assert!(pattern.notices[0].contains(said), "{:?}", pattern.notices);
    }
}

#[test]
fn a_photograph_is_dithered_and_a_logos_ground_stays_dead() {
    let ramp = open(png(256, ColorType::Grayscale, BitDepth::Eight, |x, _| vec![x as u8]));
    assert!(ramp.notices[0].contains("dithered; its light parts"));
    let cells = cells_of(&ramp);
    for left in (0..256).step_by(32) {
        let share = cells.iter().filter(|cell| (left..left + 32).contains(&cell.0)).count() as f64 / (32.0 * 256.0);
        assert!((share - (left as f64 + 15.5) / 255.0).abs() < 0.02, "{share} from {left}");
    }
    let logo = open(png(64, ColorType::Grayscale, BitDepth::Eight, |x, y| vec![if y < 20 { x as u8 } else { 255 }]));
    assert!(logo.notices[0].contains("its dark parts") && logo.bounds.unwrap().bottom == 20);
}

#[test]
fn in_a_pbm_1_is_live() {
    let files: [&[u8]; 3] =
        [b"P1\n# A glider\n3 3\n0 1 0\n0 0 1\n1 1 1\n", b"P1 3 3\r\n010001\r\n111", b"P4\n3 3\n\x5f\x3f\xff"];
    for file in &files {
        assert_eq!(cells_of(&open(file)), GLIDER);
    }
}

#[test]
fn a_faulty_picture_is_refused_with_its_cause() {
    assert_refused("P1\n2 2\n0 1\n1", "cut short in row 2 of 2");
    assert_refused("P1\n2 2\n0 1\n2 0", "'2' is not 0 or 1, in row 2");
    assert_refused("P1\n2 1\n0 1\n1 0", "more pixels than the 2x1");
    assert_refused("P4\n4000000000 4000000000\n", "it claims 4,000,000,000 by");
    assert_refused("P1 0 2000000000", "no pixels");
    assert_refused(b"RIFF\x1a\0\0\0WEBPVP8L", "save it as PNG");
    let whole = png(40, ColorType::Grayscale, BitDepth::Eight, |x, y| vec![(x * y) as u8]);
    for place in 8..whole.len() {
        assert_refused(&whole[..place], "cut short");
        let mut damaged = whole.clone();
        damaged[place] ^= 4;
        assert_refused(damaged, "");
    }
    let mut huge = whole;
    huge[16..24].copy_from_slice(&[0x7f; 8]);
    let check = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&check.to_be_bytes());
    assert_refused(huge, "it claims");
}

/// Returns a black glider in a white frame of 5 by 5 cells, with `scale` pixels along the side of a cell.
fn enlarged_glider(scale: u32) -> image::GrayImage {
    let is_live = |x: u32, y: u32| GLIDER.contains(&((x / scale).into(), (y / scale).into(), 1));
    image::GrayImage::from_fn(5 * scale, 5 * scale, |x, y| image::Luma([if is_live(x, y) { 0 } else { 255 }]))
}

fn encoded(picture: &image::GrayImage, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    image::DynamicImage::from(picture.clone()).into_rgb8().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn an_enlargement_in_any_format_is_read_at_its_true_size() {
    use image::ImageFormat::{Bmp, Gif, Jpeg, Png};
    for (format, scale) in
        [Bmp, Gif, Jpeg, Png].into_iter().flat_map(|format| [1, 4, 30, 70].map(|scale| (format, scale)))
    {
        let pattern = open(encoded(&enlarged_glider(scale), format));
        assert_eq!(cells_of(&pattern), GLIDER, "{format:?} at {scale}");
        assert_eq!(pattern.frame.unwrap().size.to_string(), "5x5");
        assert_eq!(pattern.unread.is_some(), scale > 1);
    }
    assert_eq!(cells_of(&open(encoded(&enlarged_glider(3), Png))).len(), 45);
    let mut inexact = enlarged_glider(8);
    inexact.put_pixel(39, 39, image::Luma([0]));
    assert_eq!(cells_of(&open(encoded(&inexact, Png))).len(), 5 * 64 + 1);
    assert_eq!(cells_of(&open("P2\n3 3\n9\n0 9 0\n0 0 9\n9 0 0\n")).len(), 3);
    assert_eq!(cells_of(&open("BMW's glider\n.O\n..O\nOOO")), GLIDER);
}

#[test]
fn our_own_pictures_are_never_shrunk() {
    let cells: Vec<Cell> =
        (0..12).flat_map(|y| (0..12).map(move |x| (x, y, 1))).filter(|&(x, y, _)| x / 4 == y / 4).collect();
    for format in [Format::Png, Format::Pbm] {
        assert_eq!(cells_of(&open(written(plain(format), &header("B3/S23"), &cells).0)), cells, "{format:?}");
    }
    assert_eq!(cells_of(&open([&b"P4\n8 4\n"[..], &[0xf0; 4]].concat())), [(0, 0, 1)]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(60))]

    #[test]
    fn arrays_and_pictures_keep_their_cells(
        cells in proptest::collection::btree_map((0..9i64, 0..140i64), 1..=255u8, 0..900),
        format in proptest::sample::select(&[Format::Npy, Format::Png, Format::Pbm][..]),
        gzip: bool,
    ) {
        let state = |state: u8| if format == Format::Npy { state } else { 1 };
        let cells: Vec<Cell> = cells.into_iter().map(|((y, x), own)| (x, y, state(own))).collect();
        let rule = if format == Format::Npy { "2/13/256" } else { "B3/S23" };
        let pattern = open(written(Encoding { format, gzip }, &header(rule), &cells).0);
        let corner = bounds_of(&cells).map(Rect::corner).unwrap_or_default();
        let wanted: Vec<Cell> = cells.iter().map(|&(x, y, state)| (x - corner.x, y - corner.y, state)).collect();
        prop_assert_eq!((cells_of(&pattern), pattern.notices), (wanted, Vec::new()));
    }
}
