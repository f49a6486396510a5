//! MCell (.mcl): `#` lines for the rule and the board, and RLE on `#L` lines.

use super::ReadError;
use super::detect::Prose;
use super::document::{Cells, Contents, Placement};
use super::notes::Field;
use super::preamble::{Preamble, split_tag};
use super::rle::{Body, Dialect};
use super::sink::Sink;
use super::text::{Place, Text, after, trimmed};
use crate::life::{Board, Edges, Size};

pub fn read<S: Sink>(text: &mut Text, preamble: &mut Preamble, sink: &mut S) -> Result<Contents, S::Error> {
    let (mut settings, mut prose) = (Settings::default(), Prose::default());
    let mut body: Option<Body> = None;
    while let Some((place, line)) = text.peek_content()? {
        if after(&line, "#L").is_some_and(|cells| !cells.starts_with(char::is_lowercase)) {
            prose.refuse_before_cells()?;
            text.consume("#L".len());
            let body = match &mut body {
                Some(body) => body,
                None => {
                    settings.apply(preamble)?;
                    body.insert(Body::new(Dialect::MCell, preamble.states()?))
                }
            };
            body.read(text, preamble, sink)?;
            // A closing fence may stand on the same line.
            continue;
        } else if line.starts_with('#') {
            settings.take_in(place, &line, preamble)?;
        } else if !line.is_empty() && prose.ends_pattern(place, &line, body.is_some()) {
            break;
        }
        text.skip_line()?;
    }
    settings.apply(preamble)?;
    let highest_state = body.map_or(Ok(0), |body| body.finish(text, preamble, sink))?;
    Ok(Contents { highest_state, placement: Placement::ByCells, cells: Cells::Streamed })
}

#[derive(Default)]
struct Settings {
    game: Option<String>,
    /// The line and spelling of `#RULE`.
    rule: Option<(u64, String)>,
    /// The same for `#GOLLY`, which overrides both the game and the rule.
    golly_rule: Option<(u64, String)>,
    size: Option<Size>,
    wraps: bool,
}

impl Settings {
    fn take_in(&mut self, place: Place, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
        let Some((tag, rest)) = split_tag(line) else { return Ok(()) };
        let value = trimmed(rest);
        let fault = |cause: String| place.of(value, line).error(cause);
        match tag.as_str() {
            "game" => self.game = Some(value.into()),
            "rule" => self.rule = Some((place.line, value.into())),
            "golly" => self.golly_rule = Some((place.line, value.into())),
            "board" => self.size = Some(value.parse().map_err(|cause| fault(format!("{cause}")))?),
            "wrap" if matches!(value, "0" | "1") => self.wraps = value == "1",
            "wrap" => return Err(fault("#WRAP is 1 for a torus or 0 for a dead border".into())),
            "d" | "c" | "n" | "o" => preamble.hash_note(line),
            "" => preamble.note(Field::Comment, value),
            _ => {}
        }
        Ok(())
    }

    fn apply(&self, preamble: &mut Preamble) -> Result<(), ReadError> {
        let is_ours = |game: &str| ["Life", "Generations"].iter().any(|ours| game.eq_ignore_ascii_case(ours));
        if let Some(game) = self.game.as_ref().filter(|game| self.golly_rule.is_none() && !is_ours(game)) {
            return Err(ReadError::Game(game.clone()));
        }
        match self.golly_rule.as_ref().or(self.rule.as_ref()) {
            Some((line, spelling)) => preamble.set_rule(*line, spelling),
            // A board travels with a rule.
            None if self.size.is_some() => preamble.set_rule(1, "B3/S23"),
            None => {}
        }
        let edges = if self.wraps { Edges::Wrap } else { Edges::Dead };
        preamble.board = self.size.map(|size| Board { size, edges });
        Ok(())
    }
}
