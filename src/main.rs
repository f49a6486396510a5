//! The `ashfield` command.

fn main() -> std::process::ExitCode {
    ashfield::main()
}
