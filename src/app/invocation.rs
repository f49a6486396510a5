//! How the command was started, which may have been from inside Python.

use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;

static INVOCATION: OnceLock<Invocation> = OnceLock::new();

pub struct Invocation {
    /// The program, and the arguments that come before the command's own.
    launcher: Vec<OsString>,
    pub arguments: Vec<OsString>,
}

impl Invocation {
    pub fn record(launcher: Vec<OsString>, arguments: Vec<OsString>) -> &'static Self {
        INVOCATION.get_or_init(|| Self { launcher, arguments })
    }

    /// Returns the command's own arguments.
    pub fn arguments() -> &'static [OsString] {
        INVOCATION.get().map_or(&[], |invocation| &invocation.arguments)
    }

    /// Returns a command that starts ashfield again, with no arguments yet.
    pub fn relaunch() -> std::io::Result<Command> {
        let launcher = INVOCATION.get().and_then(|invocation| invocation.launcher.split_first());
        let (program, leading_arguments) = launcher.ok_or(std::io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(leading_arguments);
        Ok(command)
    }
}
