//! The gallery of the named rules, each with a picture of a small soup.

use egui::{Ui, vec2};
use lucide_icons::Icon;

use crate::app::viewer::background_job::BackgroundJob;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::rule_choice::{small_soup, suitable_density};
use crate::app::viewer::explorer::thumbnails::{Picture, Thumbnail};
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::{BODY, CONTROL_HEIGHT, TIGHT, WIDE};
use crate::life::{NAMED_RULES, NamedRule, Rule, Size};
use crate::world::SimulationError;

const TILE: egui::Vec2 = vec2(132.0, 124.0);

/// A picture shows a soup of this many cells for each cell of the rule's range, up to `MAX_RANGE_SHOWN`.
const CELLS_ACROSS: u32 = 56;
const CELLS_DOWN: u32 = 42;
const MAX_RANGE_SHOWN: u32 = 4;

/// The generation that a picture shows. A sparse soup is one that grows, and it is shown before it fills the picture.
const GENERATION: u64 = 50;
const GENERATION_IF_SPARSE: u64 = 11;
const MAX_SPARSE_DENSITY: f64 = 0.03;

pub struct RuleGallery {
    query: String,
    wants_keys: bool,
    /// The pictures that have been made, in the order of `NAMED_RULES`.
    pictures: Vec<Option<Thumbnail>>,
    painter: BackgroundJob<Option<Thumbnail>>,
}

impl RuleGallery {
    pub fn new(context: &egui::Context) -> Self {
        let for_thread = context.clone();
        let painter = BackgroundJob::start(context, move |link| {
            for named in NAMED_RULES.iter().take_while(|_| !link.stop_signal().is_stopped()) {
                link.send(picture_of(&rule_of(named), &for_thread).ok());
            }
        });
        Self { query: String::new(), wants_keys: true, pictures: Vec::new(), painter }
    }

    pub fn is_busy(&self) -> bool {
        self.pictures.len() < NAMED_RULES.len()
    }

    pub fn show(&mut self, ui: &mut Ui, actions: &mut Actions<'_>) {
        while let Some(picture) = self.painter.next_message() {
            self.pictures.push(picture);
        }
        let is_entered = self.show_header(ui);
        let matches = |(_, named): &(usize, &NamedRule)| {
            widgets::matches(&self.query, &format!("{} {}", named.name, named.spelling))
        };
        let listed: Vec<(usize, &NamedRule)> = NAMED_RULES.iter().enumerate().filter(matches).collect();
        let mut chosen = listed.first().filter(|_| is_entered).map(|&(_, named)| named);
        if listed.is_empty() {
            widgets::note(ui, "No named rule has those words. The World tab takes any rule that you type.");
        }
        widgets::scrolled(ui, "rules", |ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(TIGHT);
            let columns = ((ui.available_width() - WIDE) / (TILE.x + TIGHT)).max(1.0);
            for row in listed.chunks(columns as usize) {
                ui.horizontal(|ui| {
                    for &(index, named) in row {
                        let thumbnail = self.pictures.get(index).and_then(Option::as_ref);
                        let picture = thumbnail.map_or(Picture::Icon(Icon::Shapes), Picture::Cells);
                        if cards::tile(ui, TILE, picture, named.name).on_hover_text(named.spelling).clicked() {
                            chosen = Some(named);
                        }
                    }
                });
            }
        });
        if let Some(named) = chosen {
            actions.give(Command::TryRule(rule_of(named)));
            ui.close();
        }
    }

    /// Shows the title and the search field. Returns whether Enter was pressed in the field.
    fn show_header(&mut self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            widgets::title(ui, "Rules");
            let field = widgets::field(&mut self.query).prefix(widgets::icon(Icon::Search, BODY).weak());
            let field =
                ui.add(field.hint_text("Search the rules").desired_width(240.0)).accessible_name("Search the rules");
            if std::mem::take(&mut self.wants_keys) {
                field.request_focus();
            }
            widgets::button_row(ui, |ui| {
                if widgets::icon_button(ui, Icon::X, "Close", None, CONTROL_HEIGHT).clicked() {
                    ui.close();
                }
            });
            widgets::is_entered(&field)
        });
        row.inner
    }
}

fn rule_of(named: &NamedRule) -> Rule {
    named.spelling.parse().expect("a named rule is valid")
}

fn picture_of(rule: &Rule, context: &egui::Context) -> Result<Thumbnail, SimulationError> {
    let scale = rule.range().min(MAX_RANGE_SHOWN);
    let mut soup = small_soup(rule, Size::of(CELLS_ACROSS * scale, CELLS_DOWN * scale))?;
    let is_sparse = suitable_density(rule).fraction() <= MAX_SPARSE_DENSITY;
    soup.run_to(if is_sparse { GENERATION_IF_SPARSE } else { GENERATION })?;
    Ok(Thumbnail::of_grid(&soup.read(soup.extent())?, context))
}
