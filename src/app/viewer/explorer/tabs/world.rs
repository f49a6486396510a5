//! The World tab: what is open, and its rule, its edges and its soup.

use egui::{RichText, Ui};
use lucide_icons::Icon;

use super::field::Field;
use super::rule_editor::RuleEditor;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::bars::width_by_height;
use crate::app::viewer::explorer::cards;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::open_world::Description;
use crate::app::viewer::explorer::thumbnails::Picture;
use crate::app::viewer::explorer::widgets::{self, is_entered, labelled};
use crate::app::viewer::runner::{PatternSource, WorldStatus};
use crate::life::{Density, Edges, Rule, Size, Soup, SoupAddress, Topology};
use crate::pattern::RuleFinder;
use crate::world::WorldSpec;

/// Longer comments are cut to this many characters and lines, until the user asks to read them all.
const MAX_EXCERPT_CHARS: usize = 160;
const MAX_EXCERPT_LINES: usize = 3;

/// A grid that is made round a pattern of the open plane leaves this many cells free on each side of it.
const GRID_MARGIN: i64 = 24;

/// The state of the World tab. Its fields hold what the user has typed until that is applied.
pub struct WorldTab {
    /// Whether the world started as a soup, so that its settings are shown.
    is_soup: bool,
    density_percent: f64,
    seed: Field,
    size: Field,
    rule: RuleEditor,
    /// The topology and the rule that the Size and Rule fields were last filled from.
    shown: Option<(Topology, Rule)>,
    shows_all_comments: bool,
}

impl WorldTab {
    pub fn new(rules: &RuleFinder) -> Self {
        Self {
            is_soup: false,
            density_percent: 50.0,
            seed: Field::new("Seed"),
            size: Field::new("Size"),
            rule: RuleEditor::new(rules),
            shown: None,
            shows_all_comments: false,
        }
    }

    pub fn density(&self) -> Density {
        format!("{:.4}%", self.density_percent).parse().unwrap_or(Density::HALF)
    }

    pub fn set_density(&mut self, density: Density) {
        self.density_percent = 100.0 * density.fraction();
    }

    pub fn note_world(&mut self, world: &WorldSpec) {
        self.shown = None;
        self.shows_all_comments = false;
        self.is_soup = world.is_random();
        self.seed.text = world.catagolue_soup().map(ToString::to_string).unwrap_or_default();
        if let Some(soup) = world.soup().filter(|&soup| soup != Soup::EMPTY) {
            self.seed.text = soup.seed.to_string();
            self.set_density(soup.density);
        }
    }

    /// Fills the Size and Rule fields from the world, but only if its topology or rule has changed, so that what the
    /// user has typed stays until then.
    pub fn note_status(&mut self, status: &WorldStatus) {
        let present = Some((status.topology, status.rule.clone()));
        if self.shown != present {
            self.shown = present;
            self.size.text = status.topology.nominal_size().map(|size| size.to_string()).unwrap_or_default();
            self.rule.note_rule(status);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, description: &Description, actions: &mut Actions<'_>) {
        let starts = [
            (Icon::Flame, "Big soup", Command::BigSoup),
            (Icon::Grid3X3, "Small board", Command::SmallBoard),
            (Icon::FolderOpen, "Open a file", Command::AskToOpen),
        ];
        cards::grid(ui, &starts, 54.0, |ui, (icon, name, command), size| {
            actions.attach(cards::tile(ui, size, Picture::Icon(*icon), name), command.clone());
        });
        let Some(status) = &actions.state.status else { return };
        self.show_notes(ui, description);
        show_facts(ui, status);
        self.rule.show(ui, status, actions);
        self.show_board(ui, status, actions);
        if self.is_soup {
            self.show_soup(ui, actions);
        }
        labelled(ui, "", |ui| {
            actions.button(ui, Some(Icon::Dices), "Randomize", Command::Randomize(None));
            actions.button(ui, None, "Clear", Command::Clear);
        });
    }

    fn show_notes(&mut self, ui: &mut Ui, Description { name, author, comments }: &Description) {
        ui.add_space(4.0);
        widgets::title(ui, name);
        if let Some(author) = author {
            ui.weak(format!("by {author}"));
        }
        let is_long = comments.chars().nth(MAX_EXCERPT_CHARS).is_some() || comments.lines().count() > MAX_EXCERPT_LINES;
        if is_long && !self.shows_all_comments {
            let start: String = comments.chars().take(MAX_EXCERPT_CHARS).collect();
            let lines: Vec<&str> = start.lines().filter(|line| !line.is_empty()).take(MAX_EXCERPT_LINES).collect();
            ui.label(format!("{}…", lines.join("\n")));
        } else if !comments.is_empty() {
            ui.add(egui::Label::new(RichText::new(comments)).selectable(is_long));
        }
        if is_long {
            let link = if self.shows_all_comments { "Show less" } else { "Read all" };
            if ui.link(link).clicked() {
                self.shows_all_comments = !self.shows_all_comments;
            }
        }
        ui.add_space(2.0);
    }

    fn show_board(&mut self, ui: &mut Ui, status: &WorldStatus, actions: &mut Actions<'_>) {
        widgets::heading(ui, "Board");
        let edges = status.topology.edges();
        let choices = [(Edges::Dead, "Dead border"), (Edges::Wrap, "Torus"), (Edges::Open, "Endless")];
        let chosen = widgets::segments(ui, &choices, edges);
        let field = labelled(ui, "Size", |ui| self.size.show(ui, "Endless"));
        let field = field.on_hover_text("Such as 50, 300x200 or 4k; then Enter. Cells that fit are kept.");
        let edges = if let Some(chosen) = chosen {
            chosen
        } else if is_entered(&field) {
            // A size means nothing to the open plane, so typing one asks for a torus.
            if edges == Edges::Open { Edges::Wrap } else { edges }
        } else {
            return;
        };
        let around = status.subject().grown(GRID_MARGIN);
        let size = match self.size.text.trim() {
            "" => Ok(Size::clamped(around.width(), around.height())),
            typed => typed.parse(),
        };
        if let Some(size) = self.size.parsed(size, actions) {
            actions.give(Command::SetTopology(Topology::centred(edges, size)));
            self.shown = None;
        }
    }

    fn show_soup(&mut self, ui: &mut Ui, actions: &mut Actions<'_>) {
        widgets::heading(ui, "Soup");
        labelled(ui, "Live cells", |ui| {
            let density = egui::DragValue::new(&mut self.density_percent).range(0.0..=100.0).speed(0.25).suffix("%");
            ui.add(density.max_decimals(2)).accessible_name("Density").on_hover_text("Their share of the next soup");
        });
        let field = labelled(ui, "Seed", |ui| self.seed.show(ui, "Any number"));
        if is_entered(&field.on_hover_text("A number, or one of Catagolue's soups, such as C1/k_abc123; then Enter"))
            && let Some(command) = self.seed.parsed(seed_command(self.seed.text.trim()), actions)
        {
            actions.give(command);
        }
    }
}

fn show_facts(ui: &mut Ui, status: &WorldStatus) {
    widgets::fact(ui, "Bounding box", &status.population.bounds.map_or("No cells".into(), width_by_height));
    let percent = 100.0 * status.population.count as f64 / status.subject().cells();
    let density = if percent == 0.0 || percent >= 0.01 { format!("{percent:.2}%") } else { "Under 0.01%".into() };
    widgets::fact(ui, "Density", &density);
    if !status.topology.edges().is_plain() {
        widgets::fact(ui, "Surface", status.topology.edges().name());
    }
}

/// Returns the command for the text of the Seed field, which holds a number or the address of one of Catagolue's soups.
fn seed_command(typed: &str) -> Result<Command, String> {
    if typed.contains('/') {
        let soup = typed.parse::<SoupAddress>().map_err(|error| error.to_string())?;
        return Ok(Command::Open(PatternSource::CatagolueSoup(soup)));
    }
    let seed = typed.parse().map_err(|_| "type a whole number, such as 42, or a soup, such as C1/k_abc123")?;
    Ok(Command::Randomize(Some(seed)))
}
