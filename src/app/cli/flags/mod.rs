//! The flags that several commands share, and the parsers of their values.

mod camera;
mod goal;
mod look;
mod show;
mod values;
mod world;

pub use camera::CameraFlags;
pub use goal::{generations_to_settle, goal_after, goal_at};
pub use look::LookFlags;
pub use show::ShowFlags;
pub use values::{
    byte_count, checked_text, count, count_from_one, edges, folder, positive_number, rule, rule_text, seconds, shard,
    side, whole_number,
};
pub use world::{REGION_ADVICE, WorldFlags, check_fits, resolve};
