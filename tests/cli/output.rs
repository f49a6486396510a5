use crate::support::*;

#[test]
fn a_bad_output_path_is_found_before_the_run() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.rle")).unwrap();
    for out in ["missing/out.rle", "folder.rle", "out.xyz", "out.cells"] {
        folder.refuse(&format!("run --size 99 --rule /2/3 --engine cpu --gens 9999999999999999 --out {out}"), 1, out);
    }
    assert_eq!(folder.names(), ["folder.rle"]);
}

#[cfg(unix)]
#[test]
fn the_input_can_be_replaced_through_a_link() {
    let folder = Folder::new();
    folder.write("real.rle", "#N Blinker\nx = 3, y = 1\n3o!");
    std::os::unix::fs::symlink("real.rle", folder.path("link.rle")).unwrap();
    folder.succeed("run link.rle --gens 1 --engine cpu --out link.rle");
    assert!(folder.path("link.rle").is_symlink() && folder.read("real.rle").contains("#N Blinker"));
    assert_eq!(cells_of(&folder.read("real.rle")), Cells::from([(-1, 1, 1), (0, 1, 1), (1, 1, 1)]));
    assert_eq!(folder.names(), ["link.rle", "real.rle"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_written_in_place() {
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let mut child =
        folder.command("run glider --engine cpu --out pipe").stdout(std::process::Stdio::null()).spawn().unwrap();
    assert_eq!(cells_of(&folder.read("pipe")).len(), 5);
    assert!(child.wait().unwrap().success() && !folder.path("pipe").is_file());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_the_seed_is_not_lost() {
    let output = Folder::new().run("run --size 99 --engine cpu --out /dev/full");
    assert!(output.status.code() == Some(1) && stderr(&output).contains("space"), "{}", stderr(&output));
    assert!(String::from_utf8_lossy(&output.stdout).contains("seed"));
}

#[test]
fn a_closed_standard_output_ends_it_quietly() {
    for arguments in ["run --size 2k --gens 1 --engine cpu --out -", "run --size 9 --engine cpu", "info", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Folder::new().command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && !stderr(&output).contains("ashfield"), "{arguments}: {}", stderr(&output));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_output_of_another_kind_lands_on_the_input_or_on_another_output() {
    let folder = Folder::new();
    folder.write("p.rle", "3o!");
    std::os::unix::fs::symlink("p.rle", folder.path("soft.csv")).unwrap();
    std::os::unix::fs::symlink("new.rle", folder.path("dangling.csv")).unwrap();
    std::fs::hard_link(folder.path("p.rle"), folder.path("hard.png")).unwrap();
    for arguments in ["run p.rle --stats ./p.rle", "census p.rle --out soft.csv", "render p.rle --out hard.png"] {
        folder.refuse(arguments, 2, "would replace the pattern");
    }
    let redirected = folder.shell("ashfield run - --stats p.rle <p.rle").output().unwrap();
    assert!(redirected.status.code() == Some(2) && folder.read("p.rle") == "3o!", "{}", stderr(&redirected));
    folder.refuse("run glider --out new.rle --stats dangling.csv", 2, "give each its own file");
}
