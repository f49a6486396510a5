//! Text that mentions the command's flags: advice after an error, and command lines that open a world again. The viewer
//! needs this text too, so it is not in `cli`.

mod advice;
mod command_line;

pub use advice::{all_causes, with_advice};
pub use command_line::{
    close_up_arguments, command, path_argument, region_view_command, render_command, repeatable_arguments,
    shell_command,
};
