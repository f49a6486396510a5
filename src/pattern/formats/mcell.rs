//! MCell (.mcl): `#` lines for the rule and the bounded grid, and RLE on `#L` lines.

use crate::life::{Edges, Size, Topology};
use crate::pattern::ReadError;
use crate::pattern::notes::NoteField;
use crate::pattern::shared::parsed::{CellStorage, FilePlacement, ParsedCells};
use crate::pattern::shared::preamble::{Preamble, RuleText, split_tag};
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::run_decoder::{Dialect, RunDecoder};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::text::{Text, TextPosition, after, trimmed};

pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    sink: &mut S,
) -> Result<ParsedCells, S::Error> {
    let mut header = McellHeader::default();
    let mut decoder: Option<RunDecoder> = None;
    while let Some((position, line)) = text.peek_content()? {
        if after(&line, "#L").is_some_and(|cells| !cells.starts_with(char::is_lowercase)) {
            prose.refuse_before_cells()?;
            text.consume("#L".len());
            let decoder = match &mut decoder {
                Some(decoder) => decoder,
                None => {
                    header.apply(preamble)?;
                    decoder.insert(RunDecoder::new(Dialect::MCell, preamble.state_converter()))
                }
            };
            decoder.read(text, preamble, sink)?;
            // A closing fence may stand on the same line.
            continue;
        } else if line.starts_with('#') {
            header.parse_line(position, &line, preamble)?;
        } else if !line.is_empty() {
            if decoder.is_none() {
                prose.record_prose_before_cells(position, &line);
            } else if prose.ends_pattern(position, &line) {
                break;
            }
        }
        text.skip_line()?;
    }
    header.apply(preamble)?;
    let highest_state = match decoder {
        Some(decoder) => decoder.finish(text, preamble, sink)?,
        None => 0,
    };
    Ok(ParsedCells { highest_state, placement: FilePlacement::ByCells, cells: CellStorage::Streamed })
}

#[derive(Default)]
struct McellHeader {
    game: Option<String>,
    /// The value of `#RULE`.
    rule: Option<RuleText>,
    /// The value of `#GOLLY`, which overrides both the game and the rule.
    golly_rule: Option<RuleText>,
    size: Option<Size>,
    wraps: bool,
}

impl McellHeader {
    fn parse_line(&mut self, position: TextPosition, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
        let Some((tag, rest)) = split_tag(line) else { return Ok(()) };
        let value = trimmed(rest);
        let fault = |cause: String| position.of(value, line).error(cause);
        match tag.as_str() {
            "game" => self.game = Some(value.into()),
            "rule" => self.rule = Some(RuleText::new(position.line, value)),
            "golly" => self.golly_rule = Some(RuleText::new(position.line, value)),
            "board" => self.size = Some(value.parse().map_err(|cause| fault(format!("{cause}")))?),
            "wrap" if matches!(value, "0" | "1") => self.wraps = value == "1",
            "wrap" => return Err(fault("#WRAP is 1 for a torus or 0 for a dead border".into())),
            "d" | "c" | "n" | "o" => preamble.note_hash_line(line),
            "" => preamble.note(NoteField::Comment, value),
            _ => {}
        }
        Ok(())
    }

    /// Copies the rule and the topology to `preamble`. Fails if the game is not one that ashfield supports.
    fn apply(&self, preamble: &mut Preamble) -> Result<(), ReadError> {
        let is_supported =
            |game: &str| ["Life", "Generations", "Larger than Life"].iter().any(|ours| game.eq_ignore_ascii_case(ours));
        if self.golly_rule.is_none()
            && let Some(game) = &self.game
            && !is_supported(game)
        {
            return Err(ReadError::Game(game.clone()));
        }
        match self.golly_rule.as_ref().or(self.rule.as_ref()) {
            Some(rule) => preamble.set_rule(rule.clone()),
            // The topology is stored with the rule, so a file that gives only a grid size needs a rule too.
            None if self.size.is_some() => preamble.set_rule(RuleText::new(1, "B3/S23")),
            None => {}
        }
        let edges = if self.wraps { Edges::Wrap } else { Edges::Dead };
        preamble.topology = self.size.map(|size| Topology::centred(edges, size));
        Ok(())
    }
}
