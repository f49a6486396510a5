//! A driver that refuses one shader, or compiles it wrongly, ends no more than that shader's job.

use serde_json::Value;

use crate::desktop::*;
use crate::loader::with_loader;
use crate::support::*;

/// The lanes in a workgroup of the search, and of the step kernel for a grid of 2²³ to 2²⁶ cells on a hardware GPU.
/// The kernels for smaller grids have 128, and so does the plainest one.
const SEARCH_LANES: &str = "64";
const MEDIUM_KERNEL_LANES: &str = "256";
const SMALL_KERNEL_LANES: &str = "128";

const FAULTS: [(&str, &str); 2] = [("FAULT_REFUSE", "could not compile"), ("FAULT_MISCOMPILE", "computes wrong cells")];

/// `--adapter 0` makes the automatic choice take the software adapter.
fn with_bad_shader(fault: &str, lanes: &str) -> Folder {
    let mut folder = with_loader(Folder::new(), fault, "12");
    folder.set_variable("FAULT_LANES", lanes);
    folder.set_variable("ASHFIELD_PROFILE", "integrated");
    folder
}

/// Returns the command's results and its notices.
#[track_caller]
fn results_and_notices(folder: &Folder, arguments: &str, status: i32) -> (Value, String) {
    let output = folder.run(&format!("{arguments} --json"));
    assert_eq!(output.status.code(), Some(status), "{arguments}: {}", stderr(&output));
    (serde_json::from_slice(&output.stdout).unwrap(), stderr(&output))
}

#[test]
fn a_run_goes_on_with_the_plainest_kernel_and_then_with_the_cpu() {
    let run = "run --size 4096x2048 --seed 1 --gens 5";
    let small_run = "run --size 200 --seed 1 --gens 5";
    let [wanted, small_wanted] = [run, small_run].map(|run| Folder::new().json(&format!("{run} --engine cpu")));
    for (fault, cause) in FAULTS {
        let folder = with_bad_shader(fault, MEDIUM_KERNEL_LANES);
        let (got, notices) = results_and_notices(&folder, &format!("{run} --adapter 0"), 0);
        assert!(got["digest"] == wanted["digest"] && got["engine"] == "gpu", "{got}");
        assert!(notices.contains("plainer") && notices.contains(cause) && notices.lines().count() == 1, "{notices}");
        folder.refuse(&format!("{run} --engine gpu"), 1, cause);

        let folder = with_bad_shader(fault, SMALL_KERNEL_LANES);
        let (got, notices) = results_and_notices(&folder, &format!("{small_run} --adapter 0"), 0);
        assert!(got["digest"] == small_wanted["digest"] && got["engine"] == "cpu" && got["adapter"].is_null(), "{got}");
        assert!(notices.contains("using the CPU engine") && notices.contains(cause), "{notices}");
    }
}

#[test]
fn a_search_goes_on_with_the_cpu_after_a_bad_shader_and_under_fxc() {
    let search = "search --root ashfield_ --soups 40 --adapter 0";
    let mut under_fxc = Folder::new();
    under_fxc.set_variable("ASHFIELD_PROFILE", "fxc");
    let wanted = under_fxc.json(&format!("{search} --engine cpu"));
    for (folder, cause) in
        [(with_bad_shader("FAULT_REFUSE", SEARCH_LANES), "could not compile"), (under_fxc, "dxcompiler.dll")]
    {
        let (got, notices) = results_and_notices(&folder, search, 0);
        assert!(got["objects"] == wanted["objects"] && got["this_run"]["adapter"].is_null(), "{got}");
        assert!(notices.contains("using the CPU alone") && notices.contains(cause), "{notices}");
        folder.refuse(&format!("{search} --engine gpu"), 1, cause);
    }
}

#[test]
fn the_window_stays_open_after_a_bad_search_shader_or_step_kernel() {
    let population = Folder::new().json("run --size 200 --seed 1 --gens 31 --engine cpu")["population"].to_string();
    let stepped = format!("generation 31 - population {population}");
    let world = "--size 200 --seed 1 --gens 30 --adapter 0";

    let mut desktop = Desktop::in_folder("480x360", with_bad_shader("FAULT_REFUSE", SEARCH_LANES));
    desktop.start(world, "generation 30");
    desktop.xdotool("key shift+k");
    desktop.wait_for_notice("The search uses the CPU alone");
    desktop.xdotool("key shift+k space");
    eventually(&stepped, || desktop.title().replace(',', "").contains(&stepped).then_some(()));
    assert!(!desktop.notices().contains("checkpoint"), "the device was lost: {}", desktop.notices());

    desktop.folder.set_variable("FAULT_LANES", SMALL_KERNEL_LANES);
    desktop.start(world, "generation 30");
    desktop.wait_for_notice("using the CPU engine");
    desktop.xdotool("key space");
    eventually(&stepped, || desktop.title().replace(',', "").contains(&stepped).then_some(()));
}

#[test]
fn bench_prints_a_failed_row_beside_the_others() {
    let folder = with_bad_shader("FAULT_REFUSE", SEARCH_LANES);
    let output = folder.run("bench --size 64 --engine gpu,cpu");
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{text}{}", stderr(&output));
    let failed: Vec<&str> = text.lines().filter(|line| line.contains("failed")).collect();
    assert!(matches!(failed[..], [row] if row.starts_with("gpu") && row.contains("the search shader")), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("cpu")).count(), 4, "{text}");

    let mut folder = with_bad_shader("FAULT_MISCOMPILE", SMALL_KERNEL_LANES);
    // A search that is sized for hardware would take minutes here. This profile's kernel has as many lanes.
    folder.set_variable("ASHFIELD_PROFILE", "software");
    let (got, notices) = results_and_notices(&folder, "bench --size 64 --engine gpu,reference", 1);
    let failure = &got["failures"][0];
    assert!(failure["section"] == "results" && failure["engine"] == "gpu" && failure["width"] == 64, "{got}");
    assert!(got["results"][0]["engine"] == "reference" && got["search"][0]["engine"] == "gpu", "{got}");
    assert!(notices.contains("computes wrong cells"), "{notices}");
}
