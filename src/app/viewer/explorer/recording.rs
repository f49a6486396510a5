//! Records the view, without the panel, as a video or a GIF.
//!
//! The window draws each frame to a texture of its own, and a thread reads that back and writes it. If the thread falls
//! behind, frames are left out and the one before is repeated, so the film keeps the pace at which it was seen.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::Instant;

use glam::DVec2;

use super::actions::Actions;
use super::command::Command;
use super::overlay::{Interaction, Overlay};
use super::screenshot;
use crate::app::usage::with_advice;
use crate::app::viewer::world_view::WorldView;
use crate::gpu::GpuError;
use crate::life::Size;
use crate::render::{Camera, DrawParams, Export, ExportOptions, Image, MediaFormat, Offscreen, RenderError};

const VIDEO_FRAMES_PER_SECOND: u32 = 30;
const GIF_FRAMES_PER_SECOND: u32 = 20;

/// At most this many frames wait to be written.
const MAX_WAITING_FRAMES: usize = 4;

enum Message {
    /// The frame of this number, counted from 0.
    Frame(u64, Offscreen),
    Finish,
}

/// A recording that is under way. If it is dropped, as when the window closes, what it has so far is saved.
pub struct Recording {
    path: PathBuf,
    size: Size,
    frames_per_second: u32,
    /// The time of the first frame.
    started: Option<Instant>,
    next_frame: u64,
    /// This is `None` only once the recording has ended.
    writer: Option<Writer>,
}

/// The thread that writes the file, and the line to it. It leaves no file unless it is sent `Message::Finish`.
struct Writer {
    sender: SyncSender<Message>,
    thread: JoinHandle<Result<(), RenderError>>,
}

impl Recording {
    /// Opens a file with a new name in the working directory. An error is a message for the user.
    pub fn start(view: &WorldView, format: MediaFormat) -> Result<Self, String> {
        let (extension, frames_per_second) =
            if format == MediaFormat::Gif { ("gif", GIF_FRAMES_PER_SECOND) } else { ("mp4", VIDEO_FRAMES_PER_SECOND) };
        let path = screenshot::reserve_path(view.shown_generation, extension);
        // A video's sides must be even.
        let whole = screenshot::picture_size(view);
        let size = Size::of((whole.width() / 2).max(1) * 2, (whole.height() / 2).max(1) * 2);
        let export = Export::create(&path, ExportOptions { size, frames_per_second, command: None })
            .map_err(|error| format!("Nothing is being recorded: {}", with_advice(&error)))?;
        let (sender, messages) = sync_channel(MAX_WAITING_FRAMES);
        let thread = std::thread::spawn(move || write_frames(export, &messages));
        Ok(Self {
            path,
            size,
            frames_per_second,
            started: None,
            next_frame: 0,
            writer: Some(Writer { sender, thread }),
        })
    }

    /// Adds what `params` show, if a frame is due. The film keeps its first size if the window's changes.
    pub fn add_frame(&mut self, view: &mut WorldView, params: DrawParams) -> Result<(), GpuError> {
        let seconds = self.started.get_or_insert_with(Instant::now).elapsed().as_secs_f64();
        let number = (seconds * f64::from(self.frames_per_second)) as u64;
        let Some(Writer { sender, .. }) = self.writer.as_ref().filter(|_| number >= self.next_frame) else {
            return Ok(());
        };
        let viewport = DVec2::new(self.size.width().into(), self.size.height().into());
        let params = DrawParams { camera: Camera { viewport, ..params.camera }, corner: DVec2::ZERO, ..params };
        if sender.try_send(Message::Frame(number, screenshot::draw(view, self.size, params)?)).is_ok() {
            self.next_frame = number + 1;
        }
        Ok(())
    }

    /// Whether the writer has given up, as on a full disk. `finish` then says why.
    pub fn has_failed(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.thread.is_finished())
    }

    /// Waits until the file is written. Returns a notice or an error message for the user.
    pub fn finish(mut self) -> Result<String, String> {
        let written = self.wait_for_file();
        screenshot::report(&self.path, written)
    }

    pub fn discard(mut self) {
        self.writer = None;
    }

    fn wait_for_file(&mut self) -> Result<(), RenderError> {
        let Some(Writer { sender, thread }) = self.writer.take() else { return Ok(()) };
        // Sending fails only if the writer has ended with an error, which joining returns.
        let _ = sender.send(Message::Finish);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub fn show(&self, overlay: &mut Overlay, actions: &mut Actions<'_>) {
        let seconds = self.next_frame / u64::from(self.frames_per_second);
        overlay.stack("recording", Interaction::Clickable, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!("Recording {}:{:02}", seconds / 60, seconds % 60));
                actions.main_button(ui, "Finish and save", Command::FinishRecording);
                actions.button(ui, None, "Discard", Command::DiscardRecording);
            });
            ui.ctx().request_repaint();
        });
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Err(error) = self.wait_for_file() {
            log::error!("{}: {error}", self.path.display());
        }
    }
}

fn write_frames(mut export: Export, messages: &Receiver<Message>) -> Result<(), RenderError> {
    let mut last: Option<(u64, Image)> = None;
    for message in messages {
        let Message::Frame(number, offscreen) = message else { return export.finish() };
        if let Some((last_number, image)) = &last {
            for _ in last_number + 1..number {
                export.add(image)?;
            }
        }
        let image = offscreen.read()?;
        export.add(&image)?;
        last = Some((number, image));
    }
    Ok(())
}
