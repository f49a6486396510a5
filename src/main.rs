//! The `ashfield` command.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    quieten_mesa();
    ashfield::main()
}

/// Without a login session, a Mesa layer that only sorts the adapters prints errors about Wayland.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the layer can be turned off only through the environment")]
fn quieten_mesa() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: No other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
