//! The `ashfield` command.

fn main() {}
