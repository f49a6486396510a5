//! The World tab's controls for the rule: its spelling, the gallery, and toggles for its births and survivals.

use egui::{Align2, RichText, Role, Sense, Ui, vec2};
use lucide_icons::Icon;

use super::field::Field;
use crate::app::usage::with_advice;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets::{self, is_entered, labelled};
use crate::app::viewer::runner::WorldStatus;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, TIGHT};
use crate::life::{Coverage, EditableRule, RuleLine, Topology, Transition};
use crate::pattern::RuleFinder;

const MAX_NEIGHBOURS: u32 = 8;

pub struct RuleEditor {
    field: Field,
    /// The world's rule, if it is one that the toggles can change.
    editable: Option<EditableRule>,
    rules: RuleFinder,
}

impl RuleEditor {
    pub fn new(rules: &RuleFinder) -> Self {
        Self { field: Field::new("Rule"), editable: None, rules: rules.clone() }
    }

    /// Takes in a new rule or a new surface.
    pub fn note_rule(&mut self, status: &WorldStatus) {
        let topology = if status.topology.edges().is_plain() { Topology::Plane } else { status.topology };
        self.field.text = RuleLine { topology, ..status.rule.clone().into() }.to_string();
        self.editable = EditableRule::of(&status.rule);
    }

    pub fn show(&mut self, ui: &mut Ui, status: &WorldStatus, actions: &mut Actions<'_>) {
        widgets::heading(ui, &status.rule.name().map_or("Rule".into(), |name| format!("Rule: {name}")));
        let field = self.field.show(ui, "B3/S23");
        if is_entered(&field.on_hover_text("A rule such as B36/S23, a name, or the path of a .rule file; then Enter")) {
            let line = self.rules.with_known_rule(Some(&status.rule)).parse_typed_line(&self.field.text);
            if let Some(line) = self.field.parsed(line.map_err(|error| with_advice(&error)), actions) {
                actions.give(Command::SetRule(line.rule));
                if !line.topology.is_plane() {
                    actions.give(Command::SetTopology(line.topology));
                }
            }
        }
        if let Some(rule) = &mut self.editable {
            labelled(ui, "Born with", |ui| show_toggles(ui, rule, Transition::Birth, actions));
            labelled(ui, "Survives with", |ui| show_toggles(ui, rule, Transition::Survival, actions));
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = TIGHT;
            actions.button(ui, Some(Icon::LayoutGrid), "Gallery…", Command::ShowRuleGallery);
            ui.add_enabled_ui(self.editable.is_some(), |ui| actions.button(ui, None, "Mutate", Command::MutateRule));
            actions.button(ui, None, "Random", Command::RandomRule);
        });
    }
}

/// Shows a toggle for each number of neighbours. One that holds for only some arrangements is outlined.
fn show_toggles(ui: &mut Ui, rule: &mut EditableRule, transition: Transition, actions: &mut Actions<'_>) {
    let colours = theme::colours(ui);
    let (id, row) = ui.allocate_space(vec2(ui.available_width(), CONTROL_HEIGHT - TIGHT));
    let size = vec2(row.width() / (MAX_NEIGHBOURS + 1) as f32, row.height());
    let (verb, fewest) = match transition {
        // A birth without neighbours would fill all empty space.
        Transition::Birth => ("Born", 1),
        Transition::Survival => ("Survives", 0),
    };
    for neighbours in fewest..=MAX_NEIGHBOURS {
        let rect =
            egui::Rect::from_min_size(row.min + vec2(neighbours as f32 * size.x, 0.0), size).shrink2(vec2(1.0, 0.0));
        let response = ui.interact(rect, id.with(neighbours), Sense::click());
        let coverage = rule.coverage(transition, neighbours);
        let name = format!("{verb} with {neighbours}");
        widgets::describe(&response, Role::CheckBox, &name, Some(coverage == Coverage::All));
        let resting = if response.hovered() { colours.hovered } else { colours.sunken };
        let (fill, outline, ink) = match coverage {
            Coverage::All => (colours.accent, colours.accent, colours.on_accent),
            Coverage::Some => (resting, colours.accent, colours.accent),
            Coverage::None => (resting, resting, colours.weak_text),
        };
        ui.painter().rect(rect, TIGHT, fill, (1.0, outline), egui::StrokeKind::Inside);
        widgets::paint_text(ui, rect, Align2::CENTER_CENTER, RichText::new(neighbours.to_string()).color(ink), 1);
        let remark = if coverage == Coverage::Some { ", in some arrangements" } else { "" };
        if response.on_hover_text(format!("{name} of its 8 neighbours live{remark}")).clicked() {
            rule.toggle(transition, neighbours);
            actions.give(Command::TryRule(rule.to_rule()));
        }
    }
}
