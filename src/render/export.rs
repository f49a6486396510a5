//! Writes frames to a file: a PNG, an animated GIF, or an MP4 through ffmpeg.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::gif_frames::GifFrames;
use super::{Image, RenderError};
use crate::life::Size;
use crate::support::output::OutputFile;

/// ffmpeg's constant rate factor. A lower value gives a better picture and a larger file.
const MP4_RATE_FACTOR: &str = "18";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaFormat {
    Png,
    Gif,
    Mp4,
}

impl MediaFormat {
    pub fn of_path(path: &Path) -> Result<Self, RenderError> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") => Ok(Self::Png),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Mp4),
            _ => Err(RenderError::UnknownFormat),
        }
    }
}

/// What a file holds beside its frames.
pub struct ExportOptions {
    pub size: Size,
    pub frames_per_second: u32,
    /// The command line that would make the same file, if there is one. A PNG holds it as a comment.
    pub command: Option<String>,
}

/// Writes frames to a file one at a time. If it is dropped before `finish`, any old file at its path stays as it was.
pub struct Export {
    options: ExportOptions,
    frames: u64,
    writer: FrameWriter,
}

enum FrameWriter {
    Png(OutputFile),
    Gif(gif::Encoder<OutputFile>, GifFrames),
    Mp4(OutputFile, Ffmpeg),
}

impl Export {
    /// Opens the file, and starts ffmpeg if the format needs it. Whatever would keep the file from being written is
    /// found here, before any frame is made.
    pub fn create(path: &Path, options: ExportOptions) -> Result<Self, RenderError> {
        let format = MediaFormat::of_path(path)?;
        let file = OutputFile::create(path)?;
        let writer = match format {
            MediaFormat::Png => FrameWriter::Png(file),
            MediaFormat::Gif => {
                let mut encoder =
                    gif::Encoder::new(file, options.size.width() as u16, options.size.height() as u16, &[])?;
                encoder.set_repeat(gif::Repeat::Infinite)?;
                FrameWriter::Gif(encoder, GifFrames::default())
            }
            MediaFormat::Mp4 => FrameWriter::Mp4(file, Ffmpeg::start(&options)?),
        };
        Ok(Self { options, frames: 0, writer })
    }

    pub fn add(&mut self, image: &Image) -> Result<(), RenderError> {
        let width = image.size.width();
        let height = image.size.height();
        match &mut self.writer {
            FrameWriter::Png(file) => {
                let mut encoder = png::Encoder::new(file, width, height);
                encoder.set_color(png::ColorType::Rgba);
                if let Some(command) = &self.options.command {
                    encoder.add_itxt_chunk("Comment".into(), command.clone())?;
                }
                let mut writer = encoder.write_header()?;
                writer.write_image_data(image.pixels.as_flattened())?;
                writer.finish()?;
            }
            FrameWriter::Gif(encoder, frames) => {
                let mut frame = frames.encode(image);
                // A delay is in whole hundredths of a second, so each makes up for the rounding of those before it.
                let hundredths = |frames: u64| frames * 100 / u64::from(self.options.frames_per_second);
                frame.delay = (hundredths(self.frames + 1) - hundredths(self.frames)) as u16;
                encoder.write_frame(&frame)?;
            }
            FrameWriter::Mp4(_, ffmpeg) => ffmpeg.add(image)?,
        }
        self.frames += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<(), RenderError> {
        let file = match self.writer {
            FrameWriter::Png(file) => file,
            FrameWriter::Gif(encoder, _) => encoder.into_inner()?,
            FrameWriter::Mp4(mut file, mut ffmpeg) => {
                ffmpeg.wait()?;
                let mut film = std::fs::File::open(ffmpeg.folder.path().join(Ffmpeg::FILM))?;
                std::io::copy(&mut film, &mut file)?;
                file
            }
        };
        Ok(file.finish()?)
    }
}

/// A running ffmpeg process. It writes to a fixed name in a folder of its own, so no user's file name ever reaches it.
struct Ffmpeg {
    child: Child,
    log: std::fs::File,
    folder: tempfile::TempDir,
}

impl Ffmpeg {
    const FILM: &str = "film.mp4";

    fn start(options: &ExportOptions) -> Result<Self, RenderError> {
        let folder = tempfile::tempdir()?;
        let log = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error"]);
        command.args(["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", &options.size.to_string()]);
        command.args(["-framerate", &options.frames_per_second.to_string(), "-i", "pipe:0"]);
        // The film is tagged with the frames' colour space, sRGB. Without a tag, different players guess differently.
        let colours = "scale=out_color_matrix=bt709:out_range=tv,\
            setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
        command.args(["-vf", colours, "-pix_fmt", "yuv420p", "-crf", MP4_RATE_FACTOR]);
        command.args(["-movflags", "+faststart", Self::FILM]).current_dir(folder.path());
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn();
        Ok(Self { child: child.map_err(RenderError::NoFfmpeg)?, log, folder })
    }

    fn add(&mut self, image: &Image) -> Result<(), RenderError> {
        let Some(input) = &mut self.child.stdin else { return Ok(()) };
        if let Err(error) = input.write_all(image.pixels.as_flattened()) {
            // A broken pipe does not name the cause, but ffmpeg's log does, so the error from `wait` comes first.
            self.wait()?;
            return Err(RenderError::Ffmpeg(error.to_string()));
        }
        Ok(())
    }

    /// Closes ffmpeg's input and waits for it to end. If it failed, the error holds the first line of its log.
    fn wait(&mut self) -> Result<(), RenderError> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        let message = match String::from_utf8_lossy(&log).lines().next() {
            Some(first_line) => first_line.to_string(),
            None => status.to_string(),
        };
        Err(RenderError::Ffmpeg(message))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Killing and waiting fail only if ffmpeg has ended already.
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}
