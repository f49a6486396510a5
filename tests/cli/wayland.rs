//! The window under a headless sway.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::desktop::{Killed, eventually};
use crate::support::*;

struct Sway {
    _compositor: Killed,
    folder: Folder,
}

impl Sway {
    fn start() -> Self {
        const NOBODY: u32 = 65_534;
        let folder = Folder::new();
        folder.write("sway.conf", "xwayland disable\noutput * resolution 480x320\n");
        let mut command = Command::new("sway");
        command.arg("-c").arg(folder.path("sway.conf")).env("XDG_RUNTIME_DIR", folder.path(""));
        command.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
        // sway refuses to run as root, and only root can give a folder away.
        if std::os::unix::fs::chown(folder.path(""), Some(NOBODY), None).is_ok() {
            command.uid(NOBODY).gid(NOBODY);
        }
        std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o700)).unwrap();
        let compositor = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").stderr(Stdio::null()).spawn();
        Self { _compositor: Killed(compositor.expect("scripts/test installs sway")), folder }
    }

    fn socket(&self, prefix: &str) -> PathBuf {
        let is_socket = |name: &String| name.starts_with(prefix) && !name.ends_with(".lock");
        self.folder.path(&eventually("sway to start", || self.folder.names().into_iter().find(is_socket)))
    }

    fn open(&self, arguments: &str) -> Killed {
        let mut command = self.folder.command(arguments);
        command.env("WAYLAND_DISPLAY", self.socket("wayland-")).env("XDG_RUNTIME_DIR", self.folder.path(""));
        Killed(command.spawn().unwrap())
    }

    fn ask(&self, words: &str) -> Value {
        let output =
            Command::new("swaymsg").arg("-s").arg(self.socket("sway-ipc")).arg("-r").args(words.split(' ')).output();
        serde_json::from_slice(&output.unwrap().stdout).unwrap_or_default()
    }

    fn window(&self) -> Option<Value> {
        fn find(node: &Value) -> Option<Value> {
            let is_window = node["pid"].is_number();
            if is_window { Some(node.clone()) } else { node["nodes"].as_array()?.iter().find_map(find) }
        }
        find(&self.ask("-t get_tree"))
    }

    fn generation(&self) -> Option<u64> {
        let title = self.window()?["name"].as_str()?.replace(',', "");
        title.split_once("generation ")?.1.split(' ').next()?.parse().ok()
    }
}

#[test]
fn a_hidden_window_keeps_stepping_and_can_be_closed() {
    let sway = Sway::start();
    let mut program = sway.open("view --size 64 --rule Seeds --seed 1 --engine gpu");
    eventually("the soup to play", || sway.generation().filter(|&generation| generation > 0));
    sway.ask("workspace 2");
    let hidden_at = eventually("the window to hide", || {
        sway.window().filter(|window| window["visible"] == false).and(sway.generation())
    });
    eventually("it to step on", || sway.generation().filter(|&generation| generation > hidden_at + 60));
    sway.ask("[title=ashfield] kill");
    assert_eq!(eventually("the program to end", || program.0.try_wait().unwrap()).code(), Some(0));
}

#[test]
fn the_demo_stays_fullscreen_on_a_portrait_monitor() {
    let mut sway = Sway::start();
    sway.ask("output * transform 90");
    // The library of Wayland's clients then logs each request.
    sway.folder.set_variable("WAYLAND_DEBUG", "client");
    let mut command = sway.folder.command("demo --size 64 --engine cpu --fps 5 --duration 8");
    let output = command
        .env("WAYLAND_DISPLAY", sway.socket("wayland-"))
        .env("XDG_RUNTIME_DIR", sway.folder.path(""))
        .output()
        .unwrap();
    let requests = stderr(&output);
    assert!(output.status.success() && requests.contains(".set_fullscreen("), "{}", output.status);
    assert_eq!(requests.matches(".unset_fullscreen(").count(), 0);
}
