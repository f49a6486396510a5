//! The flags that choose the demo's scenes, for `demo` and for `render`.

use std::path::PathBuf;

use crate::app::show::Captions;

#[derive(clap::Args)]
pub struct ShowFlags {
    /// Only the demo's scene of this name, or the playlist's
    #[arg(long, value_name = "NAME")]
    pub scene: Option<String>,
    /// Your own scenes, one to a line
    #[arg(long, value_name = "FILE")]
    pub playlist: Option<PathBuf>,
    /// Leave out the scenes' titles
    #[arg(long)]
    no_captions: bool,
    /// Put the population, the generation and the speed under each scene's title
    #[arg(long, conflicts_with = "no_captions")]
    statistics: bool,
}

impl ShowFlags {
    pub fn chooses_scenes(&self) -> bool {
        self.scene.is_some() || self.playlist.is_some()
    }

    pub fn captions(&self) -> Captions {
        if self.no_captions {
            Captions::None
        } else if self.statistics {
            Captions::WithStatistics
        } else {
            Captions::Titles
        }
    }
}
