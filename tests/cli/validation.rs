//! Runs each kind of GPU work under Khronos's validation layer, with its checks of synchronisation. The layer is far
//! stricter than Mesa's software driver, and any message from it is a failure.

use crate::desktop::*;
use crate::support::*;

const LAYER_SETTINGS: &str = "\
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.validate_sync = true
khronos_validation.report_flags = error,warn,perf,info
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = layer.log
";

/// Under this profile, the GPU engine and the search take their branches for hardware.
fn under_the_layer() -> Folder {
    let mut folder = Folder::new();
    // The layer reads this file from the working directory.
    folder.write("vk_layer_settings.txt", LAYER_SETTINGS);
    folder.set_variable("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    folder.set_variable("WGPU_BACKEND", "vulkan");
    // A debug build marks its shaders as compiled from WGSL, which is a language that older layers do not know.
    folder.set_variable("WGPU_DEBUG", "0");
    folder.set_variable("ASHFIELD_PROFILE", "integrated");
    folder
}

/// Checks the log of the last command in `folder`, and removes it so that no later check can read it again.
#[track_caller]
fn assert_no_message(work: &str, folder: &Folder) {
    let path = folder.path("layer.log");
    let log = std::fs::read_to_string(&path).expect("the validation layer did not run; scripts/test installs it");
    std::fs::remove_file(&path).unwrap();
    assert!(log.to_lowercase().contains("synchronization"), "{work}: synchronisation was not checked\n{log}");
    let is_serious =
        ["Validation Error", "Validation Warning", "Performance Warning"].iter().any(|kind| log.contains(kind));
    assert!(!is_serious, "{work}:\n{log}");
}

#[track_caller]
fn assert_valid(folder: &Folder, arguments: &str) {
    let output = folder.run(&format!("{arguments} --engine gpu"));
    assert!(output.status.success(), "{arguments}: {}", stderr(&output));
    assert_no_message(arguments, folder);
}

#[test]
fn stepping_counting_and_saving_draw_no_message() {
    let mut folder = under_the_layer();
    // The open plane is reshaped as it grows.
    assert_valid(&folder, "census --size 24 --seed 3 --edges open");
    assert_valid(&folder, "run --size 200 --seed 1 --rule 345/2/4 --gens 60 --stats stats.csv --out soup.rle");
    assert_valid(&folder, "run --size 200 --seed 1 --rule Bosco --gens 3");
    assert_valid(&folder, "run --size 100 --seed 1 --rule R30,C0,M1,S900..2000,B1000..1800,NM --gens 2");
    assert_valid(&folder, "run --seed 1 --rule B3/S23:K200*,100 --gens 3");

    // Only this profile skips on a small grid, and at these limits a grid of this height has two slabs.
    folder.set_variable("ASHFIELD_PROFILE", "software");
    folder.set_variable("ASHFIELD_LIMITS", "minimum");
    folder.write("tall.rle", "x = 0, y = 0, rule = B3/S23:T64,8300\nbo$2bo$3o!");
    assert_valid(&folder, "run tall.rle --gens 120");
}

#[test]
fn the_search_draws_no_message() {
    assert_valid(&under_the_layer(), "search --root ashfield_ --soups 12");
}

#[test]
fn pictures_draw_no_message() {
    let folder = under_the_layer();
    assert_valid(&folder, "render --size 300 --seed 1 --gens 20 --resolution 96x64 --out near.png");
    assert_valid(&folder, "render --size 2k --seed 1 --gens 0 --resolution 8x8 --out far.png");
}

#[test]
fn the_window_and_the_demo_draw_no_message() {
    let mut desktop = Desktop::in_folder("480x360", under_the_layer());
    desktop.start("--size 300 --seed 1 --gens 60 --engine gpu", "generation 60");
    desktop.act("key space");
    desktop.act("key ctrl+a");
    desktop.act("key x");
    desktop.act("key BackSpace");
    desktop.save("soup.rle");
    assert_no_message("the window", &desktop.folder);

    desktop.folder.write("list.txt", "first --size 64 --seconds 1\nsecond --size 64 --seconds 999");
    desktop.start("demo --playlist list.txt --engine gpu --fps 10", "ashfield");
    desktop.wait_for_title("second");
    desktop.xdotool("key Escape");
    assert_eq!(desktop.exit_code(), Some(0));
    assert_no_message("the demo", &desktop.folder);
}
