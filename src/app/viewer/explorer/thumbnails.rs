//! Small pictures of patterns. Each is made when it is first shown, and those of files on another thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};

use egui::emath::GuiRounding;
use egui::{Color32, Rect, Vec2, vec2};
use lucide_icons::Icon;

use super::widgets;
use crate::app::viewer::background_job::BackgroundJob;
use crate::hashlife::quadtree::{self, BlockGrid, Counter, Quadtree, Root};
use crate::life::summary::FULL_FRACTION;
use crate::life::{BitGrid, Point};
use crate::pattern::{self, Limits, Pattern, Preset, RuleFinder};

/// A pattern of up to this many cells a side is drawn cell by cell. A larger one is downsampled.
const MAX_CELLS_A_SIDE: u64 = 56;
const MAX_BLOCKS_A_SIDE: u64 = 96;
const MAX_CELL_SIDE: f32 = 8.0;

/// A larger file or tree is not worth reading for a picture.
const MAX_FILE_BYTES: u64 = 8 << 20;
const LIMITS: Limits = Limits { memory: 64 << 20, cells: 1 << 32 };

/// When more thumbnails than this are kept, all are dropped and made again as they are needed.
const MAX_KEPT: usize = 2000;

/// What a card shows: an icon, until or unless there is a thumbnail.
#[derive(Clone, Copy)]
pub enum Picture<'a> {
    Icon(Icon),
    Cells(&'a Thumbnail),
}

pub struct Thumbnail {
    /// The thumbnail's size, in cells or in blocks.
    size: Vec2,
    shape: Shape,
}

enum Shape {
    Cells(Vec<Vec2>),
    Image(egui::TextureHandle),
}

impl Thumbnail {
    fn of(pattern: &Pattern, context: &egui::Context) -> Option<Self> {
        let bounds = pattern.bounds?;
        let mut tree = Quadtree::new(pattern.header.planes());
        pattern.load(&mut tree, LIMITS.memory).ok()?;
        Some(Self::of_tree(tree, bounds, context))
    }

    pub fn of_grid(cells: &BitGrid, context: &egui::Context) -> Self {
        let mut tree = Quadtree::new(cells.planes());
        tree.root = quadtree::write(&mut tree.store, tree.root, Point::default(), cells);
        Self::of_tree(tree, cells.size().area().at(Point::default()), context)
    }

    fn of_tree(mut tree: Quadtree, bounds: crate::life::Rect, context: &egui::Context) -> Self {
        let side = bounds.width().max(bounds.height());
        let level = side.div_ceil(MAX_BLOCKS_A_SIDE).next_power_of_two().ilog2();
        let grid = BlockGrid { rect: Root::aligned(bounds, level), level };
        let blocks = quadtree::summarise(&mut tree.store, &mut Counter::default(), [tree.root; 2], grid);
        let [across, down] = [grid.rect.width(), grid.rect.height()].map(|cells| (cells >> level) as usize);
        let shape = if side <= MAX_CELLS_A_SIDE {
            let live = (0..blocks.len()).filter(|&index| blocks[index].occupied > 0);
            Shape::Cells(live.map(|index| vec2((index % across) as f32, (index / across) as f32)).collect())
        } else {
            let fullest = blocks.iter().map(|block| block.occupied).max().map_or(FULL_FRACTION as f32, f32::from);
            let pixels = blocks.iter().map(|block| match (level, block.occupied) {
                (_, 0) => Color32::TRANSPARENT,
                (0, _) => Color32::WHITE,
                (_, share) => Color32::WHITE.gamma_multiply(0.25 + 0.75 * (f32::from(share) / fullest).sqrt()),
            });
            let image = egui::ColorImage::new([across, down], pixels.collect());
            Shape::Image(context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR))
        };
        Self { size: vec2(across as f32, down as f32), shape }
    }

    /// Paints the thumbnail in the middle of `rect`, as large as fits.
    pub fn paint(&self, painter: &egui::Painter, rect: Rect, ink: Color32) {
        let pixel = 1.0 / painter.pixels_per_point();
        let side = (rect.size() / self.size).min_elem().min(MAX_CELL_SIDE);
        match &self.shape {
            Shape::Cells(cells) => {
                // Whole pixels keep the cells equal and sharp.
                let side = if side >= pixel { (side / pixel).floor() * pixel } else { side };
                let corner = (rect.center() - self.size * side / 2.0).round_to_pixels(1.0 / pixel);
                let filled = Vec2::splat(if side >= 4.0 * pixel { side - pixel } else { side });
                let mut mesh = egui::Mesh::default();
                for &cell in cells {
                    mesh.add_colored_rect(Rect::from_min_size(corner + cell * side, filled), ink);
                }
                painter.add(mesh);
            }
            Shape::Image(texture) => {
                let size = (self.size * side).max(Vec2::splat(pixel));
                widgets::paint_texture(painter, texture.id(), Rect::from_center_size(rect.center(), size), ink);
            }
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    /// A preset's name or an apgcode.
    Named(String),
    File(PathBuf),
}

pub struct Thumbnails {
    /// The entry is `None` for a subject that has no picture, or none yet.
    kept: HashMap<Subject, Option<Thumbnail>>,
    requests: Sender<PathBuf>,
    reader: BackgroundJob<(PathBuf, Option<Thumbnail>)>,
    waiting: usize,
    context: egui::Context,
}

impl Thumbnails {
    pub fn new(context: &egui::Context, rules: &RuleFinder) -> Self {
        let (requests, inbox) = channel::<PathBuf>();
        let for_thread = context.clone();
        let rules = rules.clone();
        let reader = BackgroundJob::start(context, move |link| {
            let mut wanted = Vec::new();
            // The latest request is served first, since the user has scrolled past the others.
            while !link.stop_signal().is_stopped()
                && let Some(path) = wanted.pop().or_else(|| inbox.recv().ok())
            {
                let thumbnail = of_file(&path, &rules, &for_thread);
                link.send((path, thumbnail));
                wanted.extend(inbox.try_iter());
            }
        });
        Self { kept: HashMap::new(), requests, reader, waiting: 0, context: context.clone() }
    }

    /// Takes in the thumbnails that have been made. Call this once in each frame.
    pub fn take_answers(&mut self) {
        if self.kept.len() > MAX_KEPT {
            self.kept.clear();
        }
        while let Some((path, thumbnail)) = self.reader.next_message() {
            self.waiting -= 1;
            self.kept.insert(Subject::File(path), thumbnail);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.waiting > 0
    }

    /// Drops the thumbnail of a file that has been written anew.
    pub fn forget(&mut self, path: &Path) {
        self.kept.remove(&Subject::File(path.into()));
    }

    pub fn of_preset(&mut self, preset: &Preset) -> Picture<'_> {
        let make = || Thumbnail::of(&Pattern::from_preset(preset), &self.context);
        picture(self.kept.entry(Subject::Named(preset.name.into())).or_insert_with(make), Icon::Shapes)
    }

    pub fn of_object(&mut self, code: &str) -> Picture<'_> {
        let pattern = || Pattern::from_text(Some(code).filter(|code| pattern::is_apgcode(code))?, LIMITS).ok();
        let make = || Thumbnail::of(&pattern()?, &self.context);
        picture(self.kept.entry(Subject::Named(code.into())).or_insert_with(make), Icon::Flame)
    }

    pub fn of_file(&mut self, path: &Path) -> Picture<'_> {
        let request = || {
            if self.requests.send(path.into()).is_ok() {
                self.waiting += 1;
            }
            None
        };
        picture(self.kept.entry(Subject::File(path.into())).or_insert_with(request), Icon::File)
    }
}

fn picture(thumbnail: &Option<Thumbnail>, otherwise: Icon) -> Picture<'_> {
    thumbnail.as_ref().map_or(Picture::Icon(otherwise), Picture::Cells)
}

fn of_file(path: &Path, rules: &RuleFinder, context: &egui::Context) -> Option<Thumbnail> {
    // Reading a pipe could wait for ever.
    std::fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?;
    Thumbnail::of(&Pattern::from_file(path, LIMITS, rules).ok()?, context)
}
