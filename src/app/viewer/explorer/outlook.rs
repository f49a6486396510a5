//! Shows what a selection or a paste will settle to with the cells round it, while it is being placed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Sense, vec2};

use super::overlay::{Interaction, Overlay};
use super::thumbnails::{Picture, Thumbnail};
use super::widgets;
use crate::app::object_text;
use crate::app::viewer::background_job::BackgroundJob;
use crate::app::viewer::theme::{self, CORNER, TIGHT};
use crate::census::IsotropicRule;
use crate::engine::{AlgorithmChoice, Backend};
use crate::life::{Rect, Size, Topology};
use crate::support::threads::Threads;
use crate::support::wording::counted;
use crate::world::editing::{Edit, EditError};
use crate::world::progress::Reporter;
use crate::world::run::{Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::Capture;

/// The cells within this distance of what is being placed take part, and so does all of a grid of up to
/// `MAX_WHOLE_GRID`. The distance is also the step in which those surroundings follow the pointer.
const REACH: i64 = 128;
const MAX_WHOLE_GRID: Size = Size::square(512);

/// Anything larger than this gets no outlook, since it would not be ready before the pointer has moved on.
const MAX_PLACED_SIDE: u64 = 1024;

const MAX_GENERATIONS: u64 = 6000;
const MAX_TIME: Duration = Duration::from_secs(2);

/// Under a rule that the census does not take, the outlook shows the cells after this many generations.
const GENERATIONS_WITHOUT_CENSUS: u64 = 200;

/// The picture leaves out what has got farther than this from the first cells, which is mostly escaping ships.
const PICTURE_MARGIN: i64 = 24;
const PICTURE_SIZE: egui::Vec2 = vec2(72.0, 60.0);
const WIDTH: f32 = 300.0;

/// Returns the part of the world that takes part when `placed` is placed, or `None` if it is too large for an outlook.
pub fn surroundings_of(placed: Rect, topology: Topology) -> Option<Rect> {
    if placed.width().max(placed.height()) > MAX_PLACED_SIDE {
        return None;
    }
    if let Some(grid) = topology.bounds().filter(|grid| grid.cells() <= MAX_WHOLE_GRID.cells() as f64) {
        return Some(grid);
    }
    let down = |place: i64| (place.div_euclid(REACH) - 1) * REACH;
    let up = |place: i64| (place.div_euclid(REACH) + 2) * REACH;
    Some(Rect { left: down(placed.left), top: down(placed.top), right: up(placed.right), bottom: up(placed.bottom) })
}

struct Forecast {
    heading: String,
    objects: String,
    picture: Option<Thumbnail>,
}

#[derive(Default)]
pub struct Outlook {
    surroundings: Option<Arc<Capture>>,
    /// The paste for which the present surroundings were last forecast. The inner value is `None` for a selection,
    /// whose cells are in the surroundings already.
    forecast_for: Option<Option<Edit>>,
    job: Option<BackgroundJob<Option<Forecast>>>,
    /// The latest forecast, which stays until the next is ready so that the card does not flicker.
    shown: Option<Forecast>,
}

impl Outlook {
    pub fn note_surroundings(&mut self, surroundings: Capture) {
        self.surroundings = Some(Arc::new(surroundings));
        self.forecast_for = None;
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Takes in a finished forecast, and starts another if the `paste` or the surroundings have changed.
    pub fn update(&mut self, paste: Option<Edit>, context: &egui::Context) {
        if let Some(forecast) = self.job.as_ref().and_then(BackgroundJob::next_message) {
            self.shown = forecast;
            self.job = None;
        }
        if let Some(surroundings) = self.surroundings.clone()
            && self.forecast_for.as_ref() != Some(&paste)
        {
            self.forecast_for = Some(paste.clone());
            let for_thread = context.clone();
            self.job = Some(BackgroundJob::start(context, move |link| {
                let deadline = Instant::now() + MAX_TIME;
                let mut reporter = Reporter::until(|| link.stop_signal().is_stopped() || Instant::now() >= deadline);
                link.send(forecast(&surroundings, paste.as_ref(), &for_thread, &mut reporter).ok());
            }));
        }
    }

    pub fn show(&self, overlay: &mut Overlay) {
        let Some(Forecast { heading, objects, picture }) = &self.shown else { return };
        overlay.stack("outlook", Interaction::PassThrough, |ui| {
            ui.set_width(WIDTH.min(ui.available_width()));
            ui.horizontal_top(|ui| {
                let (rect, _) = ui.allocate_exact_size(PICTURE_SIZE, Sense::hover());
                ui.painter().rect_filled(rect, CORNER, theme::colours(ui).sunken);
                if let Some(picture) = picture {
                    Picture::Cells(picture).paint(ui, rect.shrink(TIGHT), false);
                }
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = TIGHT;
                    widgets::note(ui, heading);
                    ui.add(egui::Label::new(widgets::strong(ui, objects)).wrap());
                });
            });
        });
    }
}

fn forecast(
    surroundings: &Capture,
    paste: Option<&Edit>,
    context: &egui::Context,
    reporter: &mut Reporter<'_>,
) -> Result<Forecast, EditError> {
    let mut simulation =
        surroundings.to_simulation(&Backend::cpu(Threads::SINGLE).with_algorithms(AlgorithmChoice::Automatic))?;
    if let Some(paste) = paste {
        paste.apply(&mut simulation)?;
    }
    let start = simulation.generation();
    let frame = simulation.population()?.bounds.ok_or(EditError::NoCells)?.grown(PICTURE_MARGIN);
    let frame = simulation.topology().bounds().unwrap_or(frame);
    let has_census = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges()).is_ok();
    let has_border = simulation.topology().dead_border().is_some();
    let mut run = Run::of_simulation(simulation);

    let (heading, objects) = if !has_census {
        run.step_to(start.saturating_add(GENERATIONS_WITHOUT_CENSUS), reporter, None)?;
        let population = run.simulation_mut().population()?.count;
        (format!("After {GENERATIONS_WITHOUT_CENSUS} generations"), counted(population, "cell"))
    } else if let Settlement::Settled { generation } =
        run.settle(start.saturating_add(MAX_GENERATIONS), OnGrowth::Stop, reporter, None)?
    {
        let census = run.census(reporter)?;
        let objects = object_text::list_of(census.kinds.iter().map(|kind| (&*kind.code, kind.count)));
        let heading = match generation - start {
            0 => "Nothing collides, so it stays".into(),
            // A ship that misses everything else still hits a dead border.
            generations if has_border => {
                format!("After {} within the border, it leaves", counted(generations, "generation"))
            }
            generations => format!("After {}, it leaves", counted(generations, "generation")),
        };
        (heading, if objects.is_empty() { "nothing".into() } else { objects })
    } else {
        (
            format!("After {}", counted(run.simulation().generation() - start, "generation")),
            "it is still changing".into(),
        )
    };

    let simulation = run.simulation_mut();
    let picture = match simulation.population_in(frame)?.bounds {
        Some(bounds) => Some(Thumbnail::of_grid(&simulation.read(bounds)?, context)),
        None => None,
    };
    Ok(Forecast { heading, objects, picture })
}
