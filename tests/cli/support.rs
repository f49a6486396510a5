//! A folder to run the binary in, and a reader of RLE that shares no code with it.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use serde_json::Value;

pub const ENGINES: [&str; 3] = ["gpu", "cpu", "reference"];

/// It limits every wait for a program. This is no measure of speed.
const LONGEST_TEST: Duration = Duration::from_secs(600);

pub struct Folder {
    directory: tempfile::TempDir,
    /// The binary gets these.
    variables: Vec<(String, String)>,
    /// Unless this is dropped within `LONGEST_TEST`, the tests end with the name of the one that hangs.
    _watchdog: Sender<()>,
}

impl Folder {
    pub fn new() -> Self {
        let ((watchdog, dropped), test) = (channel(), std::thread::current());
        std::thread::spawn(move || {
            if dropped.recv_timeout(LONGEST_TEST) == Err(RecvTimeoutError::Timeout) {
                let _ = writeln!(std::io::stderr(), "{} has not ended in time", test.name().unwrap_or("a test"));
                std::process::exit(1);
            }
        });
        Self { directory: tempfile::tempdir().unwrap(), variables: Vec::new(), _watchdog: watchdog }
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.push((name.into(), value.into()));
    }

    #[cfg(target_os = "linux")]
    pub fn variable(&self, wanted: &str) -> Option<&str> {
        self.variables.iter().rfind(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.directory.path()).unwrap();
        let names: BTreeSet<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.into_iter().collect()
    }

    /// The binary with these arguments, which are split as a shell would, and with no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(arguments).unwrap());
        self.enclose(command)
    }

    /// A bash script that has the binary on its `PATH`.
    #[cfg(target_os = "linux")]
    pub fn shell(&self, script: &str) -> Command {
        let (mut command, binary) = (Command::new("bash"), binary());
        let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.args(["-c", script]).env("PATH", path);
        self.enclose(command)
    }

    fn enclose(&self, mut command: Command) -> Command {
        command.current_dir(self.directory.path()).envs(self.variables.iter().cloned());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("XDG_CONFIG_HOME", self.path("config"));
        // The tests check what the benchmark measures, and not how steady its figures are.
        command.env("ASHFIELD_BENCH_TIME", "0.1");
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Expects success, and returns standard output.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects this status, no result, and a last line that holds `cause`.
    #[track_caller]
    pub fn refuse(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.run(arguments);
        let said = stderr(&output);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {said}");
        assert!(said.lines().all(|line| line.starts_with("ashfield: ")), "{arguments}: {said}");
        assert!(said.lines().last().is_some_and(|line| line.contains(cause)), "{arguments}: {said}");
        assert!(output.stdout.is_empty(), "{arguments}");
    }
}

/// The program to test. `scripts/test-arm` puts one in its place that starts it under an emulator.
pub fn binary() -> PathBuf {
    std::env::var_os("ASHFIELD_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_ashfield").into()).into()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Each is `(y, x, state)`.
pub type Cells = BTreeSet<(i64, i64, u8)>;

pub fn cells_of(rle: &str) -> Cells {
    let position = rle.lines().find_map(|line| line.strip_prefix("#CXRLE Pos=")?.split(' ').next()?.split_once(','));
    let (left, mut y): (i64, i64) = position.map_or((0, 0), |(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let body = rle.lines().filter(|line| !line.starts_with('#') && !line.starts_with("x =")).flat_map(str::bytes);
    let (mut cells, mut x, mut count, mut high) = (Cells::new(), left, 0, 0);
    for symbol in body.take_while(|&symbol| symbol != b'!') {
        let run = count.max(1);
        match symbol {
            b'0'..=b'9' => count = count * 10 + i64::from(symbol - b'0'),
            b'p'..=b'y' => high = 24 * (symbol - b'o'),
            b'$' => (x, y, count) = (left, y + run, 0),
            b'b' | b'.' => (x, count) = (x + run, 0),
            _ => {
                let state = if symbol == b'o' { 1 } else { high + (symbol - b'A') + 1 };
                cells.extend((x..x + run).map(|x| (y, x, state)));
                (x, count, high) = (x + run, 0, 0);
            }
        }
    }
    cells
}

/// The top-left corner of the cells' bounding box, as `(x, y)`.
pub fn corner_of(cells: &Cells) -> (i64, i64) {
    (cells.iter().map(|cell| cell.1).min().unwrap_or(0), cells.first().map_or(0, |cell| cell.0))
}

pub fn cropped(cells: &Cells) -> Cells {
    let (left, top) = corner_of(cells);
    cells.iter().map(|&(y, x, state)| (y - top, x - left, state)).collect()
}
