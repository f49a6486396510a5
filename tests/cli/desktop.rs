//! A real window on an X server of its own, driven by xdotool.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::*;

/// The default palette's colours.
pub const LIVE: [u8; 3] = [0xf4, 0xea, 0xd8];
pub const BACKGROUND: [u8; 3] = [0x07, 0x08, 0x0d];

/// A test fails if what it waits for has not come by then. This is no measure of speed.
const LONGEST_WAIT: Duration = Duration::from_secs(90);

/// Polls until `poll` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(started.elapsed() < LONGEST_WAIT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Killed(pub Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop {
    program: Option<Killed>,
    _server: Killed,
    display: String,
    pub folder: Folder,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // The test runner shows this only after a failure.
        eprintln!("{}", std::fs::read_to_string(self.folder.path("notices.txt")).unwrap_or_default());
    }
}

impl Desktop {
    pub fn new(screen: &str) -> Self {
        Self::in_folder(screen, Folder::new())
    }

    pub fn in_folder(screen: &str, folder: Folder) -> Self {
        std::fs::create_dir_all(folder.path("config/ashfield")).unwrap();
        folder.write("config/ashfield/viewer.json", format!("{{\"window\": [{}]}}", screen.replace('x', ", ")));
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &format!("{screen}x24")]);
        let mut server =
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("scripts/test installs Xvfb");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { program: None, _server: Killed(server), display: format!(":{}", number.trim()), folder }
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.on_display(self.folder.command(arguments))
    }

    pub fn on_display(&self, mut command: Command) -> Command {
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    /// Starts the binary, and gives its window the keyboard once its title holds `title`.
    pub fn start(&mut self, arguments: &str, title: &str) {
        self.stop();
        let log = std::fs::File::create(self.folder.path("notices.txt")).unwrap();
        let filter =
            format!("ashfield::app::viewer=debug,{}", self.folder.variable("ASHFIELD_LOG").unwrap_or_default());
        self.program = Some(Killed(self.command(arguments).env("ASHFIELD_LOG", filter).stderr(log).spawn().unwrap()));
        self.wait_for_title(title);
        self.xdotool("search --onlyvisible --name ashfield windowfocus --sync");
    }

    pub fn stop(&mut self) {
        self.program = None;
        eventually("the window to go", || self.title().is_empty().then_some(()));
    }

    /// Its standard error so far.
    pub fn notices(&self) -> String {
        self.folder.read("notices.txt")
    }

    #[track_caller]
    pub fn wait_for_notice(&self, part: &str) {
        eventually(part, || self.notices().contains(part).then_some(()));
    }

    /// Saves the world through the viewer's dialog, and returns the file's text.
    pub fn save(&self, name: &str) -> String {
        self.act("key ctrl+s");
        self.act(&format!("type {name}"));
        self.act("key Return");
        self.folder.read(name)
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self
            .tool("xdotool")
            .args(shlex::split(arguments).unwrap())
            .output()
            .expect("scripts/test installs xdotool");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    pub fn title(&self) -> String {
        self.xdotool("search --name ashfield getwindowname")
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) {
        eventually(part, || format!("{} ", self.title()).contains(&format!("{part} ")).then_some(()));
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        let program = &mut self.program.as_mut().unwrap().0;
        eventually("the program to end", || program.try_wait().unwrap()).code()
    }

    /// The processor time that the program has used, in the kernel's ticks.
    pub fn ticks_used(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.program.as_ref().unwrap().0.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Whether none of the program's threads is running or waiting for a core.
    pub fn is_asleep(&self) -> bool {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.program.as_ref().unwrap().0.id())).unwrap();
        threads.flatten().all(|thread| {
            let status = std::fs::read_to_string(thread.path().join("status")).unwrap_or_default();
            !status.contains("State:\tR")
        })
    }

    /// Waits until all input so far has taken effect. The Pause key makes the viewer log when that is so.
    pub fn wait_until_idle(&self) {
        let lines = || self.notices().matches("the window is idle").count();
        let before = lines();
        self.xdotool("key Pause");
        eventually("the window to be idle", || (lines() > before).then_some(()));
    }

    /// Runs xdotool, and waits for the program to finish acting on it.
    pub fn act(&self, arguments: &str) {
        self.xdotool(arguments);
        self.wait_until_idle();
    }

    pub fn clipboard(&self) -> String {
        String::from_utf8(self.tool("xclip").args(["-selection", "clipboard", "-o"]).output().unwrap().stdout).unwrap()
    }

    pub fn set_clipboard(&self, text: &str) {
        let mut xclip = self
            .tool("xclip")
            .args(["-selection", "clipboard"])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        xclip.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert!(xclip.wait().unwrap().success());
    }

    /// Red, green and blue at a place on the screen.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let dump = self.tool("xwd").args(["-root", "-silent"]).output().expect("scripts/test installs xwd").stdout;
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap()) as usize;
        let (header, bytes_per_pixel, bytes_per_row, colours) = (field(0), field(11) / 8, field(12), field(19));
        let pixel = &dump[header + 12 * colours + y * bytes_per_row + x * bytes_per_pixel..];
        [pixel[2], pixel[1], pixel[0]]
    }
}
