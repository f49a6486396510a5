//! The same work at WebGPU's minimum limits, on OpenGL, and under each maker's profile.

use crate::desktop::*;
use crate::support::*;

fn check_everything(name: &str, value: &str) {
    let mut folder = Folder::new();
    folder.set_variable(name, value);
    for work in [
        "run --size 500x300 --seed 6 --edges open --rule 345/2/4 --gens 70",
        "run --size 70x8300 --seed 2 --symmetry D2 --gens 30",
        "census --size 200 --seed 3 --density 12% --edges dead",
    ] {
        let [got, wanted] = ["gpu", "cpu"].map(|engine| folder.json(&format!("{work} --engine {engine}")));
        assert!(["digest", "generation", "objects"].iter().all(|field| got[field] == wanted[field]), "{work}");
    }

    let picture = "render --size 600 --seed 1 --gens 50 --resolution 96x64";
    folder.succeed(&format!("{picture} --engine gpu --out got.png"));
    Folder::new().succeed(&format!("{picture} --engine cpu --out {}", folder.path("wanted.png").display()));
    let [got, wanted] = ["got.png", "wanted.png"].map(|name| crate::render::png(&folder, name).1);
    assert!(got.iter().zip(&wanted).all(|(got, wanted)| got.abs_diff(*wanted) <= 2));

    let mut desktop = Desktop::in_folder("800x600", folder);
    desktop.folder.write("board.rle", "#CXRLE Pos=0,0\nx = 0, y = 0, rule = B3/S23:P27,27\n3o!");
    desktop.start("board.rle --engine gpu", "generation 0");
    desktop.xdotool("key space");
    eventually("the blinker to turn", || (desktop.pixel(290, 293) == LIVE).then_some(()));
}

#[test]
fn everything_works_at_webgpus_minimum_limits() {
    check_everything("ASHFIELD_LIMITS", "minimum");
}

#[test]
fn everything_works_on_opengl() {
    check_everything("WGPU_BACKEND", "gl");
}

#[test]
fn a_census_and_the_window_give_the_cpus_cells_under_every_profile() {
    let census = "census --size 400 --seed 2 --density 6%";
    let mut desktop = Desktop::new("400x320");
    let wanted = desktop.folder.json(&format!("{census} --engine cpu"));
    let population = desktop.folder.json("run acorn --gens 700 --engine cpu")["population"].to_string();
    for profile in ["nvidia", "amd", "intel", "apple", "integrated"] {
        desktop.folder.set_variable("ASHFIELD_PROFILE", profile);
        let got = desktop.folder.json(&format!("{census} --engine gpu"));
        assert!(["digest", "settled_at", "objects"].iter().all(|field| got[field] == wanted[field]), "{profile}");
        desktop.start("view acorn --gens 700 --engine gpu", &format!("generation 700 - population {population}"));
    }
    desktop.folder.set_variable("ASHFIELD_PROFILE", "voodoo");
    desktop.folder.refuse("run --size 64 --engine gpu", 2, "use one of: nvidia, amd");
}
