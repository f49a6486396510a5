//! Starts the soups and the boards that the user asks for.

use super::auto_camera::AutoCamera;
use super::command::Tool;
use super::open_world::{CLOSE_SPEED, Opening};
use super::{Explorer, rule_choice};
use crate::app::usage::with_advice;
use crate::app::viewer::runner::{Speed, WorldCommand};
use crate::life::{Edges, Rule, Size};
use crate::render::View;
use crate::world::editing::Edit;
use crate::world::history::Change;
use crate::world::{WorldRequest, WorldSpec, fresh_seed};

pub(super) const SMALL_BOARD: Size = Size::square(50);

impl Explorer {
    pub(super) fn randomize(&mut self, seed: Option<u64>) {
        // A world that paused only because it settled counts as playing.
        let has_paused_itself = self.settled.as_ref().is_some_and(|settled| settled.settling.pauses);
        let plays = self.playback.is_playing || has_paused_itself;
        let keeps_camera = self.world.spec.soup().is_some() && !self.view.topology().is_endless();
        self.start_soup(seed.unwrap_or_else(fresh_seed), Opening::Randomized { keeps_camera, plays });
    }

    pub(super) fn start_small_board(&mut self) {
        let board = WorldSpec::blank(SMALL_BOARD.centred(), Edges::Dead, &Rule::life());
        self.world.start(&self.view, board, Opening::Usual);
        self.playback.pause(&self.view);
        self.playback.speed = Speed::new(CLOSE_SPEED);
        self.style.view = View::Plain;
        self.auto_camera = AutoCamera::default();
        // `Tools` switches from Pan to Draw when the empty board arrives, and back to Pan for the next world.
        self.tools.pick(Tool::Pan);
        self.view.fly_to_fit();
    }

    pub(super) fn start_soup(&mut self, seed: u64, opening: Opening) {
        if let Some(status) = &self.view.status {
            let soup = self.world.next_soup(status, seed, self.controls.world_tab.density());
            self.world.start(&self.view, soup, opening);
        }
    }

    pub(super) fn start_requested(&mut self, request: WorldRequest, opening: Opening) {
        match request.resolve(&self.backend) {
            Ok((spec, _)) => self.world.start(&self.view, spec, opening),
            Err(error) => self.messages.error(with_advice(&error)),
        }
    }

    /// Starts a soup of the present rule, at the size that suits the hardware and the density that suits the rule.
    pub(super) fn start_big_soup(&mut self, opening: Opening) {
        let Some(rule) = self.view.status.as_ref().map(|status| status.rule.clone()) else { return };
        let density = Some(rule_choice::suitable_density(&rule));
        self.start_requested(WorldRequest { rule: Some(rule.into()), density, ..WorldRequest::default() }, opening);
    }

    /// Changes the rule. A soup is started again under it, since the ash of one rule says little about another.
    pub(super) fn try_rule(&mut self, rule: Rule) {
        let Some(status) = &self.view.status else { return };
        let density = rule_choice::suitable_density(&rule);
        self.controls.world_tab.set_density(density);
        let is_bounded_soup = self.world.spec.is_random() && !status.topology.is_endless();
        if let Some(soup) = self.world.spec.soup().filter(|_| is_bounded_soup) {
            let world = WorldSpec { rule, ..self.world.next_soup(status, soup.seed, density) };
            self.world.start(&self.view, world, Opening::Randomized { keeps_camera: true, plays: true });
        } else {
            self.view.runner.ask(WorldCommand::Change(Change::Edit(Edit::SetRule(rule))));
        }
    }
}
