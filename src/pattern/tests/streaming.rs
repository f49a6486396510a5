//! How the cells are streamed, and what happens if the file changes meanwhile.

use std::fs;

use super::*;
use crate::support::output::OutputFile;

#[test]
fn bands_are_as_wide_as_the_pattern_and_empty_ones_are_skipped() {
    let mut bands = Vec::new();
    let note = |corner: Point, band: &BitGrid| {
        bands.push((corner.x, corner.y, band.size().width(), band.size().height(), band.planes()));
        Ok::<(), ReadError>(())
    };
    open("#CXRLE Pos=-5,10\no1000000$65535bo!").stream(2, note).unwrap();
    let rows = BitGrid::rows_per_band(65536, 2);
    let last_top = 1_000_000 / rows * rows;
    assert_eq!(bands, [(-5, 10, 65536, rows, 2), (-5, 10 + i64::from(last_top), 65536, 1_000_001 - last_top, 2)]);
}

#[test]
fn an_error_from_the_callback_stops_the_stream() {
    let mut calls = 0;
    let refuse = |_: Point, _: &BitGrid| {
        calls += 1;
        Err::<(), Failure>("enough".into())
    };
    assert_eq!(open("o1000000$65535bo!").stream(1, refuse).unwrap_err().to_string(), "enough");
    assert_eq!(calls, 1);
}

#[test]
fn states_are_never_cut_to_fit_the_planes() {
    assert!(matches!(open("A$B!").stream(1, |_, _| Ok(())), Err(ReadError::TooManyStates(2))));
}

#[test]
fn a_large_input_is_spooled_and_streams_on_several_threads() {
    let pattern = open(format!("x = 1, y = 1\n{}bo$2bo$3o!", "\n".repeat(2 << 20)));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(cells_of(&pattern), GLIDER));
        }
    });
}

#[cfg(unix)]
#[test]
fn a_pattern_outlives_the_replacement_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle");
    fs::write(&path, "bo$2bo$3o!").unwrap();
    let pattern = Pattern::from_file(&path, LIMITS, &RuleFinder::default()).unwrap();
    let mut out = OutputFile::create(&path).unwrap();
    out.write_all(b"9o!").unwrap();
    out.finish().unwrap();
    assert_eq!(cells_of(&pattern), GLIDER);
}

#[test]
fn a_file_that_is_edited_in_place_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle");
    for edited in ["9o!", "bo$2bo$o!", "#Life 1.06\n0 0\n"] {
        fs::write(&path, "bo$2bo$3o!").unwrap();
        let pattern = Pattern::from_file(&path, LIMITS, &RuleFinder::default()).unwrap();
        fs::write(&path, edited).unwrap();
        assert!(matches!(pattern.stream(1, |_, _| Ok(())), Err(ReadError::Changed)), "{edited}");
    }
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_and_read_in_place() {
    use std::os::unix::fs::FileTypeExt;

    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut out = OutputFile::create(&pipe).unwrap();
            out.write_all(b"bo$2bo$3o!").unwrap();
            out.finish().unwrap();
        });
        assert_eq!(cells_of(&Pattern::from_file(&pipe, LIMITS, &RuleFinder::default()).unwrap()), GLIDER);
    });
    assert!(std::fs::metadata(&pipe).unwrap().file_type().is_fifo());
}
