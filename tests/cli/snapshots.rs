//! Snapshots and checkpoints.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::{ENGINES, Folder, cells_of, data};

const FOR_EVER: &str = "--until 9000000000000000000 --no-skip";

/// The part of a summary that describes the world.
fn world_of(summary: &Value) -> Vec<&Value> {
    let fields = ["generation", "population", "width", "height", "rule", "edges", "seed", "density", "symmetry"];
    fields.iter().chain(&["digest"]).map(|&field| &summary[field]).collect()
}

/// A run in the background, which is killed when the test is done with it.
struct Running(Child);

impl Running {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self::spawn(folder.command(arguments))
    }

    fn spawn(mut command: Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    #[track_caller]
    fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        for _ in 0..600_000 {
            if is_ready() {
                return;
            }
            assert_eq!(self.0.try_wait().unwrap(), None, "the run has ended");
            std::thread::sleep(Duration::from_micros(100));
        }
        panic!("the run never got there");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn a_snapshot_goes_on_as_the_run_would_have_on_any_engine() {
    let folder = Folder::new();
    let worlds = [
        "--size 131x70 --seed 18446744073709551615 --density 37% --edges dead --rule 345/2/7",
        "--size 40 --seed 2 --symmetry D4 --rule B017/S01",
        "--size 30 --seed 3 --edges open",
    ];
    for (index, world) in worlds.iter().enumerate() {
        let [first, second] = [ENGINES[index], ENGINES[(index + 1) % 3]];
        folder.succeed(&format!("run {world} --gens 33 --engine {first} --out a.ash"));
        folder.succeed(&format!("run a.ash --gens 20 --engine {second} --out b.ash"));
        let resumed = folder.json("run b.ash --until 70 --engine cpu");
        assert_eq!(world_of(&resumed), world_of(&folder.json(&format!("run {world} --gens 70 --engine cpu"))));
        assert!(resumed["seed"].is_string());
    }
}

/// Every release must open this file. Never write it again.
#[test]
fn the_version_1_fixture_opens_from_a_file_and_a_pipe() {
    let folder = Folder::new();
    fs::copy(data("version-1.ash"), folder.path("no-extension")).unwrap();
    let world = "--size 131x70 --seed 1970 --density 0.37 --symmetry C2 --edges dead --rule 345/2/4 --gens 25";
    let expected = folder.json(&format!("run {world} --engine reference --out expected.rle"));
    assert_eq!(world_of(&folder.json("run no-extension --gens 0 --engine cpu")), world_of(&expected));
    let mut piped = folder.command("run - --gens 0 --engine cpu --out -");
    let piped = piped.stdin(fs::File::open(data("version-1.ash")).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), folder.read("expected.rle"));
    assert!(cells_of(&folder.read("expected.rle")).iter().any(|&(_, _, state)| state == 3));
}

#[test]
fn ash_takes_less_than_a_quarter_of_a_bit_a_cell() {
    let folder = Folder::new();
    folder.succeed("run --size 1k --seed 1 --gens 10000 --engine cpu --out ash.ash");
    let bits = fs::metadata(folder.path("ash.ash")).unwrap().len() * 8;
    assert!(bits <= 1024 * 1024 / 4, "{bits} bits");
}

#[test]
fn a_cut_damaged_or_newer_snapshot_is_refused() {
    let folder = Folder::new();
    let whole = fs::read(data("version-1.ash")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let start = [&whole[..8], &7_u32.to_le_bytes()].concat();
    let newer = [&start, &crc32fast::hash(&start).to_le_bytes()[..], &whole[16..]].concat();
    for (bytes, cause) in [(&whole[..whole.len() - 1], "cut short"), (&flipped, "damaged"), (&newer, "version 7")] {
        folder.write("bad.ash", bytes);
        folder.refuse("run bad.ash --engine cpu --checkpoint bad.ash", 1, cause);
        assert_eq!(fs::read(folder.path("bad.ash")).unwrap(), bytes);
    }
}

#[test]
fn a_run_killed_at_random_moments_ends_like_an_unbroken_one() {
    let folder = Folder::new();
    // This rule never settles, so a generation that is lost or repeated shows in the digest.
    let world = "--size 300x200 --seed 5 --rule B34/S34";
    folder.succeed(&format!("run {world} --gens 0 --engine cpu --checkpoint c.ash"));
    let mut random = 1970_u64;
    for engine in ENGINES.iter().cycle().take(6) {
        let before = fs::read(folder.path("c.ash")).unwrap();
        let resume = format!("run c.ash --checkpoint c.ash --checkpoint-seconds 0.001 {FOR_EVER} --engine {engine}");
        let mut run = Running::start(&folder, &resume);
        run.wait_until(|| fs::read(folder.path("c.ash")).unwrap() != before);
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(Duration::from_micros((random >> 33) % 60_000));
    }
    // What a run leaves that is killed in the middle of a save.
    folder.write("c.ash.part", &fs::read(folder.path("c.ash")).unwrap()[..100]);
    let goal = folder.json("run c.ash --gens 0 --engine cpu")["generation"].as_u64().unwrap() + 50;
    let resumed = folder.json(&format!("run c.ash --checkpoint c.ash --until {goal} --engine gpu"));
    assert_eq!(world_of(&resumed), world_of(&folder.json(&format!("run {world} --gens {goal} --engine cpu"))));
    let again = folder.json(&format!("run c.ash --checkpoint c.ash --until {goal} --engine cpu"));
    assert_eq!(world_of(&again), world_of(&resumed));
    assert_eq!(folder.names(), ["c.ash", "c.ash.lock"]);
}

#[cfg(target_os = "linux")]
#[test]
fn each_signal_saves_the_generation_that_is_reported() {
    let folder = Folder::new();
    for signal in ["INT", "TERM", "HUP"] {
        let arguments = format!("run --size 200 --engine cpu {FOR_EVER} --checkpoint {signal}.ash --json");
        // If the tests run under nohup, the binary would otherwise inherit an ignored SIGHUP.
        let mut run = Running::spawn(folder.shell(&format!("exec env --default-signal ashfield {arguments}")));
        let id = run.0.id();
        // The thread that takes the signal appears once it is safe to send.
        run.wait_until(|| {
            let mut threads = fs::read_dir(format!("/proc/{id}/task")).unwrap().flatten();
            threads.any(|thread| fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name == "ctrl-c\n"))
        });
        let sent = Command::new("sh").args(["-c", &format!("kill -{signal} {id}")]).output().unwrap();
        assert!(sent.status.success(), "{}", crate::support::stderr(&sent));
        let reported: Value = serde_json::from_reader(run.0.stdout.take().unwrap()).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), Some(130));
        assert_eq!(world_of(&folder.json(&format!("run {signal}.ash --gens 0 --engine cpu"))), world_of(&reported));
    }
}

#[test]
fn two_runs_cannot_share_a_checkpoint() {
    let folder = Folder::new();
    let first = format!("run --size 64 --engine cpu {FOR_EVER} --checkpoint c.ash --checkpoint-seconds 0.01");
    let mut run = Running::start(&folder, &first);
    run.wait_until(|| folder.path("c.ash").exists());
    folder.refuse("run c.ash --checkpoint ./c.ash --engine cpu", 1, "another run");
    drop(run);
    folder.succeed("run c.ash --checkpoint ./c.ash --engine cpu --gens 1");
}

#[test]
fn another_world_does_not_overwrite_a_checkpoint() {
    let folder = Folder::new();
    folder.succeed("run --size 64 --seed 1 --gens 9 --engine cpu --checkpoint c.ash --out copy.ash");
    let saved = fs::read(folder.path("c.ash")).unwrap();
    for world in ["--size 64 --seed 1", "glider", "copy.ash", "c.ash --rule B36/S23", "c.ash --size 99"] {
        folder.refuse(&format!("run {world} --engine cpu --checkpoint c.ash"), 1, "already exists");
    }
    folder.refuse("run c.ash --engine cpu --checkpoint c.ash --until 8", 2, "already at generation 9");
    assert_eq!(fs::read(folder.path("c.ash")).unwrap(), saved);
}

#[test]
fn checkpoint_flags_are_checked_before_the_run() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("--checkpoint c.rle", 2, ".ash"),
        ("--checkpoint -", 2, "name a file"),
        ("--checkpoint none/c.ash", 1, "does not exist"),
        ("--checkpoint c.ash --checkpoint-seconds 0", 2, "above 0"),
        ("--checkpoint c.ash --checkpoint-seconds nan", 2, "above 0"),
        ("--checkpoint c.ash --stats c.ash", 2, "its own file"),
        ("--checkpoint-seconds 5", 2, "--checkpoint"),
        ("--until 5 --gens 5", 2, "--gens"),
    ] {
        folder.refuse(&format!("run glider --engine cpu {flags}"), status, cause);
    }
    assert_eq!(folder.names(), [""; 0]);
}
