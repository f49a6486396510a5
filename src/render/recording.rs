//! Records a film: steps a world from frame to frame, draws each frame, and writes it to a file.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::error::MAX_GIF_FRAMES_PER_SECOND;
use super::{Caption, Export, FilmOptions, FrameDrawer, MediaFormat, RenderError};
use crate::engine::ADVANCE_BUDGET;
use crate::gpu::Gpu;
use crate::life::Size;
use crate::world::SimulationError;
use crate::world::progress::{Progress, Reporter, Stage};
use crate::world::run::Run;

const DEFAULT_FRAMES: u32 = 120;

/// The number of frames in a film.
#[derive(Clone, Copy)]
pub enum FilmLength {
    Exactly(u32),
    /// For a periodic pattern, the film has the whole number of periods that comes nearest to this, so that it loops.
    About(u32),
}

impl FilmLength {
    /// Returns the length of a film of so many `frames`, or of the default number. It fails if the format cannot hold
    /// such a film.
    pub fn checked(
        format: MediaFormat,
        frames: Option<NonZeroU32>,
        frames_per_second: u32,
        size: Size,
    ) -> Result<Self, RenderError> {
        let frames = frames.map(NonZeroU32::get);
        let is_even = size.width().is_multiple_of(2) && size.height().is_multiple_of(2);
        match format {
            MediaFormat::Png if frames.is_some_and(|frames| frames > 1) => Err(RenderError::SeveralFramesInPng),
            MediaFormat::Png => Ok(Self::Exactly(1)),
            MediaFormat::Gif if frames_per_second > MAX_GIF_FRAMES_PER_SECOND => Err(RenderError::GifTooFast),
            MediaFormat::Gif => Ok(frames.map_or(Self::About(DEFAULT_FRAMES), Self::Exactly)),
            MediaFormat::Mp4 if !is_even => Err(RenderError::OddMp4(size)),
            MediaFormat::Mp4 => Ok(Self::Exactly(frames.unwrap_or(DEFAULT_FRAMES))),
        }
    }
}

/// Records the world from its present generation on, finishes the file, and returns the number of frames. The world is
/// left at the generation that the last frame stands for.
pub fn record(
    gpu: &Arc<Gpu>,
    run: &mut Run,
    options: FilmOptions,
    length: FilmLength,
    caption: Option<Caption>,
    mut export: Export,
    reporter: &mut Reporter<'_>,
) -> Result<u32, RenderError> {
    let world_start = run.simulation().generation();
    let mut drawer = FrameDrawer::new(gpu, run.simulation_mut(), options)?;
    let (FilmLength::Exactly(mut frames) | FilmLength::About(mut frames)) = length;
    let mut looping = if frames > 1 { drawer.make_loop(run.simulation_mut())? } else { None };
    if let (Some(looping), FilmLength::About(_)) = (&looping, length) {
        let loops = ((frames + looping.frames / 2) / looping.frames).max(1);
        frames = loops * looping.frames;
    }
    let filmed = match &mut looping {
        Some(looping) => &mut looping.simulation,
        None => run.simulation_mut(),
    };

    let film_start = filmed.generation();
    for frame in 0..frames {
        let mut report = |generation: u64| {
            reporter.set_generation(generation);
            let done = Some(f64::from(frame) / f64::from(frames));
            let progress = Progress { done, finished: frame.into(), ..reporter.progress(Stage::Drawing) };
            reporter.send(progress).map_err(SimulationError::from)
        };
        let step = if frame == 0 { 0 } else { drawer.next_step() };
        let goal = filmed.generation().checked_add(step).ok_or(RenderError::TooManyGenerations)?;
        while filmed.generation() < goal {
            report(filmed.generation())?;
            filmed.advance(goal, ADVANCE_BUDGET)?;
        }
        filmed.wait_idle()?;

        let mut image = drawer.draw(filmed)?;
        if let Some(caption) = &caption {
            caption.draw_on(&mut image);
        }
        let added = export.add(&image);
        // Ctrl+C reaches ffmpeg too, so a cancellation is looked for before ffmpeg's failure is believed.
        report(goal)?;
        added?;
    }

    let generations = filmed.generation() - film_start;
    let last = world_start.checked_add(generations).ok_or(RenderError::TooManyGenerations)?;
    export.finish()?;
    // A loop was filmed on a copy, so the world itself has yet to get there.
    run.step_to(last, &mut Reporter::silent(), None)?;
    Ok(frames)
}
