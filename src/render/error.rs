//! The reasons why a picture or a film cannot be made.

use crate::gpu::GpuError;
use crate::life::Size;
use crate::support::output::OutputError;
use crate::world::SimulationError;

/// Browsers slow down a GIF that is faster than this.
pub(super) const MAX_GIF_FRAMES_PER_SECOND: u32 = 50;

#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    #[error("the name must end in .png, .gif or .mp4, which chooses the format")]
    UnknownFormat,
    #[error("a PNG holds one frame; write a .gif or an .mp4")]
    SeveralFramesInPng,
    #[error("a GIF plays at most {MAX_GIF_FRAMES_PER_SECOND} frames a second")]
    GifTooFast,
    #[error("an MP4 needs an even width and height, not {0}")]
    OddMp4(Size),
    #[error("the film passes generation {}", u64::MAX)]
    TooManyGenerations,
    #[error("{size} is past this adapter's limit of {max_side} pixels a side")]
    TooManyPixels { size: Size, max_side: u32 },
    #[error("drawing needs a graphics adapter; install a Vulkan driver, such as mesa-vulkan-drivers")]
    NoAdapter,
    #[error("an MP4 needs ffmpeg, which could not be run ({0}); install it, or write a .gif")]
    NoFfmpeg(std::io::Error),
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    #[error(transparent)]
    File(#[from] OutputError),
    #[error("could not write it")]
    Io(#[from] std::io::Error),
    #[error("could not write the PNG")]
    Png(#[from] png::EncodingError),
    #[error("could not write the GIF")]
    Gif(#[from] gif::EncodingError),
    #[error("{0}")]
    Gpu(#[from] GpuError),
    #[error("{0}")]
    Simulation(#[from] SimulationError),
}

impl RenderError {
    /// Whether writing the file failed, so that the message should begin with the file's name.
    pub fn is_about_file(&self) -> bool {
        matches!(self, Self::Ffmpeg(_) | Self::File(_) | Self::Io(_) | Self::Png(_) | Self::Gif(_))
    }
}
