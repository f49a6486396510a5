//! What a run leaves when it is killed, and what it survives.

use std::process::{Child, Command, Stdio};

use crate::desktop::eventually;
use crate::support::*;

const FOR_EVER: &str = "run --size 200 --rule Seeds --gens 1e12 --engine cpu";

/// Sends the signals one straight after another.
pub fn send(child: &Child, signals: &[&str]) {
    let kills: Vec<String> = signals.iter().map(|signal| format!("kill -{signal} {}", child.id())).collect();
    assert!(Command::new("sh").args(["-c", &kills.join("; ")]).status().unwrap().success());
}

#[test]
fn a_killed_run_leaves_no_hidden_file() {
    let folder = Folder::new();
    let mut run = folder.command(&format!("{FOR_EVER} --stats s.csv --every 1")).spawn().unwrap();
    let bytes_written = || {
        let counts = std::fs::read_to_string(format!("/proc/{}/io", run.id())).unwrap();
        counts.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<u64>().ok())
    };
    eventually("rows to be written", || bytes_written().filter(|&bytes| bytes > 10_000));
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn nohup_protects_a_run() {
    let folder = Folder::new();
    let script = format!("exec nohup ashfield {FOR_EVER} --checkpoint c.ash --checkpoint-seconds 0.05");
    let mut run = folder.shell(&script).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let next_checkpoint = || {
        eventually("a checkpoint", || std::fs::remove_file(folder.path("c.ash")).ok());
    };
    next_checkpoint();
    send(&run, &["HUP"]);
    // A run that had been stopped would save only once more.
    (0..3).for_each(|_| next_checkpoint());
    send(&run, &["TERM"]);
    assert_eq!(eventually("the run to end", || run.try_wait().unwrap()).code(), Some(130));
}

#[test]
fn ctrl_c_stops_hashlife_at_an_exact_generation() {
    let (folder, world) = (Folder::new(), "run --size 16 --seed 1 --edges open --rule Seeds");
    let arguments = format!("{world} --gens 1e15 --engine hashlife --checkpoint c.ash --checkpoint-seconds 0.2 --json");
    let run = folder.command(&arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("a checkpoint", || folder.path("c.ash").exists().then_some(()));
    send(&run, &["INT"]);
    let output = run.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let generation = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["generation"];
    let expected = folder.json(&format!("{world} --gens {generation} --engine cpu"));
    assert_eq!(folder.json("run c.ash --gens 0 --engine cpu")["digest"], expected["digest"]);
}
