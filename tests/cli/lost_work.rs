//! No signal, failed log or replaced input loses a result.

use std::io::Read;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::desktop::eventually;
use crate::signals::send;
use crate::support::*;

/// Starts a run whose result is too large for its pipe, so that it cannot end until the pipe is read.
fn run_that_waits_to_save(folder: &Folder) -> Child {
    let arguments = "run --size 1k --seed 1 --rule Seeds --gens 1e12 --engine cpu --out - --checkpoint c.ash";
    let script = format!("exec env --default-signal ashfield {arguments} --checkpoint-seconds 0.05");
    let run = folder.shell(&script).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("a checkpoint", || folder.path("c.ash").exists().then_some(()));
    run
}

/// This is longer than the time within which a second Ctrl+C is taken for an echo of the first.
const CLEARLY_LATER: Duration = Duration::from_millis(1500);

#[test]
fn only_a_second_ctrl_c_that_comes_clearly_later_quits_without_saving() {
    let folder = Folder::new();
    let mut run = run_that_waits_to_save(&folder);
    send(&run, &["INT", "TERM", "INT", "HUP"]);
    std::thread::sleep(CLEARLY_LATER);
    send(&run, &["TERM", "HUP"]);
    let mut saved = String::new();
    run.stdout.take().unwrap().read_to_string(&mut saved).unwrap();
    assert!(run.wait().unwrap().code() == Some(130) && saved.ends_with("!\n"));

    let folder = Folder::new();
    let mut run = run_that_waits_to_save(&folder);
    let exit = eventually("the run to quit", || {
        send(&run, &["INT"]);
        run.try_wait().unwrap()
    });
    assert_eq!(exit.code(), Some(130));
}

#[test]
fn a_log_that_fails_costs_no_other_output() {
    let folder = Folder::new();
    let world = "run --size 40 --seed 1 --gens 3000 --engine cpu";
    let wanted = folder.succeed(&format!("{world} --out -"));
    let output = folder.run(&format!("{world} --every 1 --stats /dev/full --out full.rle --plot full.svg"));
    assert!(output.status.code() == Some(1) && stderr(&output).contains("/dev/full"), "{}", stderr(&output));
    assert!(String::from_utf8_lossy(&output.stdout).contains("3,000") && folder.path("full.svg").exists());
    assert_eq!(folder.read("full.rle"), wanted);

    for arguments in [format!("{world} --out closed.rle"), "run --size 40 --gens 1e15 --engine cpu".into()] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(&format!("{arguments} --every 1 --stats -")).stdout(writer).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
    }
    assert_eq!(folder.read("closed.rle"), wanted);
}

#[test]
fn an_input_that_was_read_in_part_is_never_replaced() {
    let folder = Folder::new();
    for (text, loss) in [
        ("x = 3, y = 1, rule = LifeHistory\nACA!\n", "marks"),
        ("x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!\n", "another pattern"),
    ] {
        folder.write("h.rle", text);
        for command in ["run h.rle --gens 1e18 --out ./h.rle", "census h.rle --save h.rle"] {
            let output = folder.run(&format!("{command} --engine cpu"));
            let said = stderr(&output);
            assert!(output.status.code() == Some(1) && said.lines().last().unwrap().contains(loss), "{said}");
        }
        assert_eq!(folder.read("h.rle"), text);
        let elsewhere = folder.run("run h.rle --engine cpu --out other.rle");
        assert!(elsewhere.status.success() && stderr(&elsewhere).contains(loss), "{}", stderr(&elsewhere));
    }
}

#[test]
fn a_sweep_holds_its_table_from_before_it_reads_it() {
    let folder = Folder::new();
    let sweep = "sweep --size 16 --engine cpu --threads 1 --out t.csv";
    let start =
        |seeds: &str| folder.command(&format!("{sweep} --seeds {seeds}")).stderr(Stdio::piped()).spawn().unwrap();
    let mut both = [start("1..1000000000"), start("2000000001..3000000000")];
    let refused = eventually("one to be refused", || both.iter_mut().position(|run| run.try_wait().unwrap().is_some()));
    for run in &mut both {
        run.kill().unwrap();
    }
    let outputs = both.map(|run| run.wait_with_output().unwrap());
    assert!(stderr(&outputs[refused]).contains("another run is using this table"), "{}", stderr(&outputs[refused]));
}
