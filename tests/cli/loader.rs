//! Builds the Vulkan loader of `faulty_vulkan`, and puts it in front of the real one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::*;

/// The folder of the faulty loader, and the real loader's path.
static LOADER: LazyLock<(PathBuf, String)> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty-vulkan");
    std::fs::create_dir_all(&folder).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(folder.join("libvulkan.so.1"));
    assert!(rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/faulty_vulkan.rs")).status().unwrap().success());
    let real = Command::new("gcc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    (folder, String::from_utf8(real).unwrap().trim().into())
});

/// `name` and `value` are one of the loader's variables.
pub fn with_loader(mut folder: Folder, name: &str, value: &str) -> Folder {
    folder.set_variable("LD_LIBRARY_PATH", LOADER.0.to_str().unwrap());
    folder.set_variable("REAL_VULKAN", &LOADER.1);
    folder.set_variable("WGPU_BACKEND", "vulkan");
    folder.set_variable(name, value);
    folder
}
