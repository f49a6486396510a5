//! Encodes each frame of a GIF as its difference from the frame before.

use super::Image;
use crate::life::Area;

/// The speed of the `gif` crate's search for a palette, from 1 (the best colours) to 30 (the fastest).
const PALETTE_SPEED: i32 = 10;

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

        let frame = gif::Frame::from_rgba_speed(
            area.width as u16,
            area.height as u16,
            pixels.as_flattened_mut(),
            PALETTE_SPEED,
        );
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
