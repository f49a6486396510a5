//! `ashfield completions`

use super::console::{Status, print};

/// Print a script that completes ashfield's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield completions bash > ashfield.bash
  ashfield completions zsh > _ashfield")]
pub struct CompletionsFlags {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn execute(flags: CompletionsFlags, mut command: clap::Command) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut command, "ashfield", &mut script);
    print(String::from_utf8(script)?.trim_end())?;
    Ok(Status::Done)
}
