//! Faults of the GPU and the disk, each really caused in the real binary.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use crate::desktop::*;
use crate::loader::with_loader;
use crate::support::*;

#[track_caller]
fn assert_failed(output: &Output, cause: &str) {
    let said = stderr(output);
    let is_clean = said.lines().all(|line| line.starts_with("ashfield: "));
    assert!(output.status.code() == Some(1) && is_clean && said.contains(cause), "{}: {said}", output.status);
}

/// Checks a file against the same soup on the CPU engine.
#[track_caller]
fn assert_exact(folder: &Folder, file: &str, world: &str) {
    let saved = folder.json(&format!("run {file} --gens 0 --engine cpu"));
    assert_eq!(
        saved["digest"],
        folder.json(&format!("run {world} --gens {} --engine cpu", saved["generation"]))["digest"]
    );
}

#[test]
fn a_device_lost_in_a_run_leaves_the_last_checkpoint_and_the_old_output() {
    check_fault_in_a_run("FAULT_LOSE_ON", "the GPU stopped working");
}

#[test]
fn a_submission_that_is_dropped_in_silence_ends_the_run_before_any_wrong_result() {
    check_fault_in_a_run("FAULT_DROP_ON", "the system aborted some of its work");
}

fn check_fault_in_a_run(fault: &str, cause: &str) {
    let (folder, world) = (with_loader(Folder::new(), fault, "lose"), "--size 300 --seed 1 --rule Seeds");
    folder.write("out.rle", "3o!");
    let arguments = format!(
        "run {world} --engine gpu --gens 999999999 --out out.rle --checkpoint world.ash --checkpoint-seconds 0.1"
    );
    let mut child = folder.command(&arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("a checkpoint", || folder.path("world.ash").exists().then_some(()));
    folder.write("lose", "");
    eventually("the run to end", || child.try_wait().unwrap());
    assert_failed(&child.wait_with_output().unwrap(), cause);
    assert_eq!(folder.read("out.rle"), "3o!");
    assert_exact(&folder, "world.ash", world);
}

#[test]
fn a_device_that_fails_as_it_opens_is_named() {
    let mut folder = with_loader(Folder::new(), "FAULT_LOSE_ON", "lose");
    for calls in ["vkCreateBuffer", "vkCreateBuffer vkCreateBuffer"] {
        folder.set_variable("FAULT_LOSE_IN", calls);
        folder.write("lose", "");
        assert_failed(&folder.run("run --size 64 --engine gpu"), "could not open");
    }
}

#[test]
fn after_a_lost_device_the_viewer_goes_on_from_its_last_checkpoint_and_the_demo_with_its_next_scene() {
    let mut desktop = Desktop::in_folder("640x480", with_loader(Folder::new(), "FAULT_LOSE_ON", "lose"));
    desktop.start("--size 300 --seed 1 --gens 600 --engine gpu", "generation 600");
    desktop.act("key ctrl+a");
    desktop.act("key x");
    let before = desktop.save("before.rle");
    desktop.folder.write("lose", "");
    desktop.xdotool("mousemove 400 300");
    desktop.wait_for_notice("gone back to its last checkpoint, at generation 600");
    desktop.wait_until_idle();
    assert_eq!(desktop.save("after.rle"), before);
    desktop.act("key ctrl+z");
    desktop.save("undone.rle");
    assert_exact(&desktop.folder, "undone.rle", "--size 300 --seed 1");

    desktop.folder.write("list.txt", "first --size 64 --seconds 999\nsecond --size 64 --seconds 999");
    desktop.start("demo --playlist list.txt --engine gpu --fps 10", "first");
    desktop.folder.write("lose", "");
    desktop.wait_for_title("second");
    desktop.wait_for_notice("goes on with its next scene");
    desktop.xdotool("key Escape");
    assert_eq!(desktop.exit_code(), Some(0));
    assert!(!desktop.notices().contains("panic"), "{}", desktop.notices());
}

#[test]
fn the_window_outlives_a_device_lost_at_each_stage_of_a_frame() {
    let mut desktop = Desktop::in_folder("320x240", with_loader(Folder::new(), "FAULT_LOSE_ON", "lose"));
    // The field's buffers come first, and then the caption's.
    let buffers = [1, 4, 7, 10, 13].map(|count| " vkCreateBuffer".repeat(count));
    for stage in ["", " vkQueueSubmit", " vkQueuePresent"].into_iter().chain(buffers.iter().map(String::as_str)) {
        desktop.folder.set_variable("FAULT_LOSE_IN", &format!("vkAcquireNextImage{stage}"));
        desktop.folder.write("lose", "");
        desktop.start("demo --size 64 --engine cpu --fps 10", "ashfield");
        desktop.wait_for_notice("goes on with its next scene");
        desktop.xdotool("key Escape");
        assert_eq!(desktop.exit_code(), Some(0), "{stage}");
        assert!(!desktop.notices().contains("panic"), "{stage}");
    }
}

#[test]
fn gpu_memory_runs_out_at_the_start_or_while_the_plane_grows() {
    let folder = with_loader(Folder::new(), "FAULT_MOST_BYTES", &(20 << 20).to_string());
    folder.refuse("run --size 16k --engine gpu", 1, "the GPU ran out of memory");

    // Two gliders fly apart, on a grid that starts just under the limit.
    folder.write("apart.rle", "3o$o$bo250$590000bo$590001bo$589999b3o!");
    assert_failed(&folder.run("run apart.rle --gens 9999 --engine gpu --out last.rle"), "the GPU ran out of memory");
    assert_exact(&folder, "last.rle", "apart.rle");
}

#[test]
fn a_driver_that_computes_wrongly_is_named_before_any_result() {
    let folder = with_loader(Folder::new(), "FAULT_MISCOMPILE", "12");
    let adapter = folder.json("info")["adapters"][0]["name"].as_str().unwrap().to_owned();
    folder.refuse("run glider --gens 1 --engine gpu --out wrong.rle", 1, &format!("{adapter} computes wrong cells"));
    folder.refuse("render --size 64 --engine gpu --out wrong.png", 1, "computes wrong cells");
    folder.refuse("search --soups 99 --engine gpu", 1, "computes wrong cells");
    assert!(folder.names().is_empty());
}

#[test]
fn without_a_driver_or_without_compute_shaders_the_cpu_takes_over_and_the_gpu_is_refused() {
    let no_driver = [("WGPU_BACKEND", "vulkan"), ("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")];
    let old_opengl =
        [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")];
    for variables in [no_driver, old_opengl] {
        let mut folder = Folder::new();
        for (name, value) in variables {
            folder.set_variable(name, value);
        }
        folder.set_variable("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader");
        // Smaller work than this would not look for a GPU.
        let output = folder.run("run --size 2k --density 0 --gens 10000");
        assert!(output.status.success() && stderr(&output).contains("CPU engine"), "{}", stderr(&output));
        folder.refuse("run --size 64 --engine gpu", 1, "no graphics adapter with compute shaders");
        folder.refuse("run --size 64 --adapter hardware", 1, "no hardware GPU");
        folder.refuse("render --size 64 --out soup.png", 1, "drawing needs a graphics adapter");
    }
}

#[test]
fn a_disk_that_fills_in_a_save_leaves_the_old_file_and_no_temporary_one() {
    let folder = Folder::new();
    folder.succeed("run --size 9 --engine cpu --out world.ash");
    folder.write("soup.png", "old");
    let before = std::fs::read(folder.path("world.ash")).unwrap();
    for arguments in ["run --size 1k --gens 0 --out world.ash", "render --size 300 --resolution 300x300 --out soup.png"]
    {
        // A limit on a file's size fails a write half way, as a full disk does, and needs no mount.
        let output =
            folder.shell(&format!("trap '' XFSZ; ulimit -f 8; ashfield {arguments} --engine cpu")).output().unwrap();
        assert_failed(&output, "too large");
    }
    assert!(std::fs::read(folder.path("world.ash")).unwrap() == before && folder.read("soup.png") == "old");
    assert_eq!(folder.names(), ["soup.png", "world.ash"]);
}

#[test]
fn a_read_only_folder_is_named_before_any_work() {
    const NOBODY: u32 = 65_534;
    let folder = Folder::new();
    // Root may write anywhere, so the binary runs as nobody, from a place where nobody can reach it.
    std::fs::copy(env!("CARGO_BIN_EXE_ashfield"), folder.path("ashfield")).unwrap();
    let set_mode = |mode| std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    let is_root = std::fs::File::create(folder.path("probe")).is_ok();
    for arguments in
        ["run --out a.rle", "run --checkpoint a.ash", "census --out a.csv", "sweep --seeds 1..9 --out a.csv"]
    {
        let mut command = Command::new("sh");
        // While another test's child still holds the copy open, it cannot be run.
        let wait = "for _ in $(seq 600); do ./ashfield --version >/dev/null 2>&1 && break; sleep 0.1; done";
        command
            .arg("-c")
            .arg(format!("{wait}; ./ashfield {arguments} --size 99 --engine cpu"))
            .current_dir(folder.path(""));
        if is_root {
            command.uid(NOBODY);
        }
        assert_failed(&command.output().unwrap(), "ermission denied");
    }
    set_mode(0o755);
}
