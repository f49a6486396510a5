//! The same work at WebGPU's minimum limits and on OpenGL.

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

    let mut desktop = Desktop::in_folder("1280x800", folder);
    desktop.folder.write("board.rle", "#CXRLE Pos=0,0\nx = 0, y = 0, rule = B3/S23:P47,47\n3o!");
    desktop.start("board.rle --engine gpu", "generation 0");
    desktop.xdotool("key space");
    eventually("the blinker to turn", || (desktop.pixel(800, 384) == LIVE).then_some(()));
}

#[test]
fn everything_works_at_webgpus_minimum_limits() {
    check_everything("ASHFIELD_LIMITS", "minimum");
}

#[test]
fn everything_works_on_opengl() {
    check_everything("WGPU_BACKEND", "gl");
}
