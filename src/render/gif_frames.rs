//! Encodes each frame of a GIF as its difference from the frame before.

use color_quant::NeuQuant;

use super::Image;
use crate::life::Area;

/// A palette is learned from this many of a frame's pixels, which are repeated if the frame has fewer. With too few
/// samples, the same colour would come out differently in each frame.
const PALETTE_SAMPLES: usize = 20_000;

/// `NeuQuant` learns from at least one pixel in this many.
const MAX_SAMPLE_SPACING: usize = 30;

/// A palette has this many colours, and the index after them is the transparent one.
const MAX_COLOURS: usize = 255;

const TRANSPARENT: [u8; 4] = [0; 4];

#[derive(Default)]
pub struct GifFrames {
    /// The pixels of the previous frame. The list is empty before the first.
    previous: Vec<[u8; 4]>,
}

impl GifFrames {
    /// Returns the frame that turns the previous image into this one. It covers the box round the pixels that have
    /// changed, and is transparent wherever they have not.
    pub fn encode(&mut self, image: &Image) -> gif::Frame<'static> {
        self.previous.resize(image.pixels.len(), TRANSPARENT);
        let width = image.size.width() as usize;
        let area = self.changed_area(image).unwrap_or(Area { x: 0, y: 0, width: 1, height: 1 });
        let mut pixels = Vec::with_capacity(area.cells() as usize);
        for y in area.rows() {
            let start = y as usize * width + area.x as usize;
            let row = start..start + area.width as usize;
            for (&new, &old) in image.pixels[row.clone()].iter().zip(&self.previous[row]) {
                pixels.push(if new == old { TRANSPARENT } else { new });
            }
        }
        self.previous.copy_from_slice(&image.pixels);

        let width = area.width as u16;
        let height = area.height as u16;
        let frame = if has_too_many_colours(&pixels) {
            quantise(width, height, &pixels)
        } else {
            gif::Frame::from_rgba(width, height, pixels.as_flattened_mut())
        };
        gif::Frame { left: area.x as u16, top: area.y as u16, dispose: gif::DisposalMethod::Keep, ..frame }
    }

    fn changed_area(&self, image: &Image) -> Option<Area> {
        let width = image.size.width() as usize;
        let rows = image.pixels.chunks(width).zip(self.previous.chunks(width));
        let changed_runs = (0..).zip(rows).filter_map(|(y, (new, old))| {
            let first = new.iter().zip(old).position(|(new, old)| new != old)?;
            let last = new.iter().zip(old).rposition(|(new, old)| new != old)?;
            Some(Area { x: first as u32, y, width: (last + 1 - first) as u32, height: 1 })
        });
        changed_runs.reduce(Area::union)
    }
}

fn has_too_many_colours(pixels: &[[u8; 4]]) -> bool {
    let mut colours = foldhash::HashSet::default();
    for &pixel in pixels {
        colours.insert(pixel);
        if colours.len() > MAX_COLOURS {
            return true;
        }
    }
    false
}

/// Makes a frame with a palette that is learned from the pixels that are not transparent.
fn quantise(width: u16, height: u16, pixels: &[[u8; 4]]) -> gif::Frame<'static> {
    let opaque: Vec<[u8; 4]> = pixels.iter().copied().filter(|&pixel| pixel != TRANSPARENT).collect();
    let samples: Vec<[u8; 4]> = opaque.iter().copied().cycle().take(opaque.len().max(PALETTE_SAMPLES)).collect();
    let sample_spacing = (samples.len() / PALETTE_SAMPLES).min(MAX_SAMPLE_SPACING);
    let quantiser = NeuQuant::new(sample_spacing as i32, MAX_COLOURS, samples.as_flattened());

    let transparent_index = MAX_COLOURS as u8;
    let index_of =
        |pixel: &[u8; 4]| if *pixel == TRANSPARENT { transparent_index } else { quantiser.index_of(pixel) as u8 };
    let indexes: Vec<u8> = pixels.iter().map(index_of).collect();
    let mut palette = quantiser.color_map_rgb();
    palette.extend(&TRANSPARENT[..3]);
    let mut frame = gif::Frame::from_palette_pixels(width, height, indexes, palette, Some(transparent_index));
    make_common_colours_exact(&mut frame, pixels);
    frame
}

/// Gives each entry of the frame's palette the very colour that most of its `pixels` have, if there is one. Otherwise the
/// background would be slightly off wherever something has passed, and no later frame would mend that.
fn make_common_colours_exact(frame: &mut gif::Frame<'_>, pixels: &[[u8; 4]]) {
    /// The state of Boyer and Moore's majority vote.
    #[derive(Clone, Copy, Default)]
    struct Vote {
        leader: [u8; 4],
        lead: usize,
        voters: usize,
    }
    let mut votes = [Vote::default(); 256];
    for (&index, &colour) in frame.buffer.iter().zip(pixels) {
        let vote = &mut votes[usize::from(index)];
        vote.voters += 1;
        if vote.lead == 0 {
            vote.leader = colour;
        }
        vote.lead = if colour == vote.leader { vote.lead + 1 } else { vote.lead - 1 };
    }
    for (entry, vote) in frame.palette.iter_mut().flat_map(|palette| palette.chunks_mut(3)).zip(votes) {
        if 4 * vote.lead > vote.voters {
            entry.copy_from_slice(&vote.leader[..3]);
        }
    }
}
