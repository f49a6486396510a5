//! Runs every command that the docs and the help show, each made small enough to be quick.

use std::collections::BTreeSet;
use std::path::Path;

use crate::desktop::*;
use crate::support::*;

/// The flags whose values make work long, and what those become.
const SMALLER: [(&str, &str); 12] = [
    ("--size", "64"),
    ("--region", "0,0,32x32"),
    ("--gens", "12"),
    ("--until", "24"),
    ("--seeds", "1..8"),
    ("--soups", "40"),
    ("--seconds", "0.1"),
    ("--frames", "2"),
    ("--resolution", "64x48"),
    ("--duration", "1"),
    ("--monitor", "0"),
    ("--tune", "0.001"),
];

fn commands_in_markdown(text: &str) -> Vec<String> {
    let mut commands = Vec::new();
    for (index, part) in text.split("```").enumerate() {
        if let Some(script) = part.strip_prefix("sh\n") {
            let lines = script.replace("\\\n", "");
            commands.extend(lines.lines().map(|line| line.split('#').next().unwrap().trim().to_owned()));
        } else if index % 2 == 0 {
            // A word in capitals stands for something else, and a command's bare name may be only its name.
            let is_whole =
                |span: &&str| span.starts_with("ashfield ") && span.split(' ').count() > 2 && !span.contains("COMMAND");
            commands.extend(part.split('`').skip(1).step_by(2).filter(is_whole).map(String::from));
        }
    }
    // CI is itself the run of scripts/test, and the rest would build everything again.
    let builds = |command: &str| ["scripts/", "cargo ", "pip "].iter().any(|start| command.starts_with(start));
    commands.retain(|command| !command.is_empty() && !builds(command));
    commands
}

fn commands_in_help(folder: &Folder) -> Vec<String> {
    let top = folder.succeed("--help");
    let listed = top.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let helps = names.filter(|&name| name != "help").map(|name| folder.succeed(&format!("{name} --help")));
    let examples = |help: String| {
        let lines = help.split_once("Examples:\n").unwrap_or_else(|| panic!("no examples in {help}")).1.lines();
        lines.map(|line| line.trim().split("  ").next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    helps.chain([top.clone()]).flat_map(examples).collect()
}

fn made_small(command: &str) -> String {
    let mut words: Vec<&str> = command.split(' ').filter(|word| !word.is_empty()).collect();
    for (flag, value) in SMALLER {
        match words.iter().position(|&word| word == flag) {
            Some(at) if words.get(at + 1).is_some_and(|next| !next.starts_with("--")) => words[at + 1] = value,
            Some(at) => words.insert(at + 1, value),
            None => {}
        }
    }
    let mut ensure = |subcommand: &str, more: [&'static str; 2]| {
        if words.get(1) == Some(&subcommand) && !words.contains(&more[0]) {
            words.extend(more);
        }
    };
    ensure("render", ["--resolution", "64x48"]);
    if command.contains("--scene") && !command.contains(".png") {
        ensure("render", ["--frames", "2"]);
    }
    if !command.contains("--patterns") {
        ensure("bench", ["--size", "64"]);
    }
    if !command.contains("--merge") {
        ensure("search", ["--soups", "40"]);
    }
    ensure("demo", ["--duration", "1"]);
    if !command.contains("--tune") && !command.contains("--report") {
        ensure("bench", ["--engine", "cpu"]);
    }
    words.join(" ")
}

#[test]
fn every_command_in_the_docs_and_the_help_runs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages: Vec<_> =
        walkdir::WalkDir::new(root.join("docs")).into_iter().map(|page| page.unwrap().into_path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(root.join("README.md"));
    pages.sort();
    let mut desktop = Desktop::new("320x240");
    desktop.folder.write("config/ashfield/viewer.json", r#"{"window": [320, 320]}"#);
    for (name, value) in [("SLURM_CPUS_PER_TASK", "1"), ("SLURM_ARRAY_TASK_ID", "1")] {
        desktop.folder.set_variable(name, value);
    }
    let in_pages = pages.iter().flat_map(|page| commands_in_markdown(&std::fs::read_to_string(page).unwrap()));
    let commands: Vec<String> = in_pages.chain(commands_in_help(&desktop.folder)).collect();
    assert!(commands.len() > 50, "{commands:?}");

    // The tests of `bench` run this one, which is slow at any size.
    let mut done = BTreeSet::from([made_small("ashfield bench --report report.md")]);
    for command in commands.iter().map(|command| made_small(command)).filter(|command| done.insert(command.clone())) {
        let arguments = command.strip_prefix("ashfield").map(str::trim);
        let subcommand = arguments.and_then(|arguments| arguments.split(' ').next());
        let ends = ["run", "demo", "render", "census", "identify", "sweep", "search", "bench", "info", "completions"];
        if subcommand.is_some_and(|name| !ends.contains(&name)) {
            desktop.start(arguments.unwrap(), "generation");
            desktop.stop();
            continue;
        }
        // Examples may use each other's files, but a checkpoint never replaces another world's.
        if command.contains("--gens 12 --checkpoint") {
            std::fs::remove_file(desktop.folder.path("world.ash")).unwrap();
        }
        let output = desktop.on_display(desktop.folder.shell(&command)).output().unwrap();
        assert!(output.status.success(), "{command}: {}", stderr(&output));
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let complete = |words: &str| {
        let script = format!(
            "source <(ashfield completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _ashfield ashfield \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        String::from_utf8(Folder::new().shell(&script).output().unwrap().stdout).unwrap()
    };
    assert_eq!(complete("ashfield cen"), "census\n");
    assert_eq!(complete("ashfield run --until-s"), "--until-settled\n");
}
