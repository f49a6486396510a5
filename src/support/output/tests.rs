//! Output files: found to be bad early, and replaced only when whole.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::*;

fn save(path: &Path, text: &str) {
    let mut out = OutputFile::create(path).unwrap();
    out.write_all(text.as_bytes()).unwrap();
    out.finish().unwrap();
}

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn the_old_file_stays_until_the_new_one_is_finished() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.rle");
    save(&path, "old");
    let mut out = OutputFile::create(&path).unwrap();
    assert_eq!(entries(folder.path()), 1, "nothing is made before the first write");
    out.write_all(b"abandoned").and_then(|()| out.flush()).unwrap();
    drop(out);
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), entries(folder.path())), ("old", 1));
    save(&path, "");
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), entries(folder.path())), ("", 1));
}

#[test]
fn a_bad_path_is_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let create = |name: &str| OutputFile::create(&folder.path().join(name));
    assert!(matches!(create("."), Err(OutputError::Folder)));
    assert!(matches!(create("new/"), Err(OutputError::Folder)));
    assert!(matches!(create("none/out.rle"), Err(OutputError::MissingFolder(_))));
    let path = folder.path().join("kept.rle");
    save(&path, "kept");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(matches!(create("kept.rle"), Err(OutputError::ReadOnly)));
    assert!(matches!(create("kept.rle/out.rle"), Err(OutputError::MissingFolder(_))));
}

#[test]
fn every_name_of_standard_output_is_known_as_one() {
    for name in ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new) {
        assert!(is_stdout(name), "{name:?}");
        assert_eq!(OutputFile::create(name).unwrap().replaced_path(), None);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_link_is_followed_and_its_target_keeps_its_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [link, target, ordinary] = ["link", "target", "ordinary"].map(|name| folder.path().join(name));
        symlink("target", &link).unwrap();
        save(&link, "first");
        fs::write(&ordinary, "").unwrap();
        assert_eq!(mode(&target), mode(&ordinary), "a new file follows the umask");
        fs::set_permissions(&target, fs::Permissions::from_mode(0o660)).unwrap();
        save(&link, "second");
        assert!(link.is_symlink());
        assert_eq!((fs::read_to_string(&target).unwrap().as_str(), mode(&target)), ("second", 0o660));
    }
}
