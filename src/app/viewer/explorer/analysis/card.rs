//! The card that shows how an analysis is going, and then what it has found.

use egui::Ui;

use super::{Analysis, Findings, State};
use crate::app::object_text::{self, ObjectText};
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::TIGHT;
use crate::census::ObjectClass;
use crate::support::wording::{counted, grouped};
use crate::world::identify::{Identity, PatternKind};

impl Analysis {
    /// Shows the state of the search, or its findings, as rows of a card.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Actions<'_>) {
        match &mut self.state {
            State::Running(_, searched) => {
                ui.horizontal(|ui| {
                    actions.button(ui, None, "Stop identifying", Command::StopIdentifying);
                    ui.weak(format!("Looked at {} so far", counted(*searched, "generation")));
                });
            }
            State::GaveUp(searched) => {
                ui.label(format!("Nothing that repeats was found in {}.", counted(*searched, "generation")));
                ui.add_enabled_ui(self.subject.is_some(), |ui| {
                    actions.button(ui, None, "Look further", Command::IdentifyFurther)
                });
            }
            State::Done(findings) => findings.show(ui),
            State::Failed(cause) => {
                ui.colored_label(ui.visuals().warn_fg_color, format!("It cannot be identified: {cause}"));
            }
        }
    }

    /// Returns a name for what has been found: its common name, or else a few words for its kind.
    pub fn title(&self) -> Option<String> {
        let State::Done(findings) = &self.state else { return None };
        if let Some(object) = &findings.sole_object {
            return Some(format!("a pattern that becomes one {}", object.title));
        }
        let identity = &findings.identity;
        if let Some(code) = identity.apgcode.as_ref().filter(|code| ObjectClass::of(code) != ObjectClass::Unnamed) {
            return Some(object_text::title_of(code));
        }
        Some(match (identity.kind, identity.velocity) {
            (PatternKind::Settles | PatternKind::Dies, _) => format!("a pattern that {}", identity.kind),
            (PatternKind::StillLife, _) | (_, None) => identity.kind.to_string(),
            (kind, Some(velocity)) => format!("period-{} {kind}", velocity.period),
        })
    }
}

impl Findings {
    fn show(&mut self, ui: &mut Ui) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = TIGHT + 1.0;
            if let Some(map) = &mut self.period_map {
                map.show(ui);
            }
            for (name, value) in facts_of(&self.identity, self.sole_object.as_ref()) {
                widgets::fact(ui, name, &value);
            }
        });
    }
}

fn facts_of(identity: &Identity, sole_object: Option<&ObjectText>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(generation) = identity.settled_at {
        let name = if identity.kind == PatternKind::Dies { "Alone, dies at" } else { "Alone, settles" };
        facts.push((name, format!("generation {}", grouped(generation))));
    }
    if let Some(object) = sole_object.filter(|object| ObjectClass::of(&object.code) == ObjectClass::Ship) {
        facts.push(("Then flies at", object.summary.clone()));
    } else if let Some(census) = identity.objects.as_ref().filter(|census| census.total() > 0) {
        facts.push(("Leaves", object_text::list_of(census.kinds.iter().map(|kind| (&*kind.code, kind.count)))));
    }
    if let Some(emits) = &identity.emits {
        let mut kinds: Vec<(&str, u64)> = emits.iter().map(|(code, &count)| (&**code, count)).collect();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        facts.push(("Emits", format!("{}, in each period", object_text::list_of(kinds.into_iter()))));
    }
    if let Some(heat) = identity.heat.filter(|&heat| heat > 0.0) {
        facts.push(("Heat", format!("{heat:.1} cells change in a generation")));
    }
    if let Some(volatility) = identity.volatility.filter(|&volatility| volatility > 0.0) {
        facts.push(("Volatility", format!("{:.0}% of its cells change", 100.0 * volatility)));
    }
    if let Some([min, max]) = &identity.rule_range {
        facts.push(("Works from", min.to_string()));
        facts.push(("Works up to", max.to_string()));
    }
    facts
}
