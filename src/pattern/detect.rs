//! Finds the pattern in a text, and tells its format from its content.
//!
//! Lines are passed over as prose until one starts a pattern. A header is sure. Bare cells are not,
//! because `...` and `***` are prose too, so they give way to a header a little further down.

use super::notes::Field;
use super::preamble::Preamble;
use super::text::{Place, Text, after, is_blank, trimmed};
use super::{ReadError, apgcode, picture, rle};

/// A format, with the text at its first line of cells or at its header.
pub enum Start {
    Rle,
    /// Blank lines between the comments and the first row are rows too.
    Plaintext {
        first_row: i64,
    },
    Life105,
    Life106,
    Macrocell,
    MCell,
    /// The text has been read to its end.
    Apgcode(Place, String),
}

/// What a forum or a chat puts in front of a block of code, perhaps on the same line.
const OPENINGS: [&str; 7] = ["Code: Select all", "[code]", "<pre>", "<code>", "```rle", "```", "`"];

const CLOSINGS: [&str; 5] = ["`", "~~~", "[/code]", "</pre>", "</code>"];

/// Whether `words` starts with the end of a block of code.
pub fn is_closing(words: &str) -> bool {
    CLOSINGS.iter().any(|closing| after(words, closing).is_some())
}

fn without_openings(mut line: &str) -> &str {
    while let Some(rest) = OPENINGS.iter().find_map(|opening| after(line, opening)) {
        line = rest.trim_start_matches(is_blank);
    }
    line
}

fn header_on(line: &str) -> Option<Start> {
    if let Some(version) = after(line, "#Life").map(trimmed).filter(|version| version.starts_with("1.0")) {
        Some(if version.starts_with("1.06") { Start::Life106 } else { Start::Life105 })
    } else if after(line, "#MCell").is_some() {
        Some(Start::MCell)
    } else if after(line, "[M2]").is_some() {
        Some(Start::Macrocell)
    } else {
        rle::is_header(line).then_some(Start::Rle)
    }
}

/// The nearest thing to a header that plaintext has.
fn is_name_line(line: &str) -> bool {
    after(line, "!Name:").is_some()
}

fn has_header_ahead(text: &mut Text) -> Result<bool, ReadError> {
    Ok(text.window()?.split(|&byte| byte == b'\n').map(String::from_utf8_lossy).any(|line| {
        let line = without_openings(trimmed(&line));
        header_on(line).is_some() || is_name_line(line)
    }))
}

/// Moves to the start of the pattern, and takes in the comments on the way.
pub fn find_start(text: &mut Text, preamble: &mut Preamble) -> Result<Start, ReadError> {
    refuse_other_kinds(text.window()?)?;
    let mut passed = Passed::default();
    let mut awaits_header = false;
    while let Some((place, line)) = text.peek_content()? {
        let opening_length = line.len() - without_openings(&line).len();
        if opening_length > 0 {
            text.consume(opening_length);
            passed.has_words = true;
            continue;
        }
        let line = trimmed(&line);
        if let Some(start) = header_on(line) {
            if !matches!(start, Start::Rle) {
                text.skip_line()?;
            }
            return Ok(start);
        }
        awaits_header &= !is_name_line(line);
        match passed.bare_cells(place, line, preamble).filter(|_| !awaits_header) {
            None => passed.take_in(place, line, preamble)?,
            Some(start) => {
                let is_sure = line.contains('$') && rle::is_all_cells(line);
                awaits_header = !is_sure && has_header_ahead(text)?;
                if !awaits_header {
                    if let (Start::Plaintext { .. }, Some(fault)) = (&start, passed.foreign_row) {
                        return Err(fault);
                    }
                    // Reading on without that header would run the cells under the wrong rule.
                    let fault = "an RLE header must start its line, as in x = 3, y = 3, rule = B3/S23";
                    return passed.buried_header.map_or(Ok(start), |place| Err(place.error(fault)));
                }
            }
        }
        text.skip_line()?;
    }
    match passed.apgcode {
        Some((place, code)) => {
            if passed.has_more_apgcodes {
                preamble.notice(format!("it holds several apgcodes; only the one on line {} is read", place.line));
            }
            Ok(Start::Apgcode(place, code))
        }
        None if passed.has_words => Err(ReadError::NoPattern),
        None => Err(ReadError::Empty),
    }
}

/// What the lines above the pattern held.
#[derive(Default)]
struct Passed {
    has_words: bool,
    /// The line of the last `!` comment, if only blank lines have followed it.
    last_bang: Option<u64>,
    /// A code counts only if no other pattern follows, since it may be that pattern's title.
    apgcode: Option<(Place, String)>,
    has_more_apgcodes: bool,
    buried_header: Option<Place>,
    /// The refusal of the line just above, should rows follow it.
    foreign_row: Option<ReadError>,
}

impl Passed {
    fn bare_cells(&self, place: Place, line: &str, preamble: &Preamble) -> Option<Start> {
        if line.is_empty() || line.starts_with(['#', '!']) || apgcode::is_apgcode(line) {
            None
        } else if !picture::is_row(line) && rle::resembles_cells(line) {
            Some(Start::Rle)
        } else if !picture::resembles_row(line) {
            None
        } else if preamble.corner.is_some() {
            Some(Start::Life105)
        } else {
            Some(Start::Plaintext { first_row: self.last_bang.map_or(0, |bang| (place.line - bang - 1) as i64) })
        }
    }

    fn take_in(&mut self, place: Place, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
        self.foreign_row = picture::refuse_foreign_row(place, line).err().filter(|_| !line.starts_with(['#', '!']));
        if line.is_empty() {
            return Ok(());
        }
        self.has_words = true;
        self.last_bang = line.starts_with('!').then_some(place.line);
        if line.starts_with('#') {
            preamble.hash_line(place, line)?;
        } else if line.starts_with('!') {
            preamble.bang_note(line);
        } else if line.starts_with("[[") {
            preamble.note(Field::Comment, line);
        } else if apgcode::is_apgcode(line) {
            self.has_more_apgcodes = self.apgcode.is_some();
            self.apgcode.get_or_insert_with(|| (place, line.into()));
        } else if ["golly()", "import golly", "from glife"].iter().any(|call| line.contains(call)) {
            return Err(ReadError::OtherKind { kind: "a Golly script", advice: "run it in Golly and save the result" });
        } else if line.contains('=') && line.to_ascii_lowercase().replace(' ', "").contains("rule=") {
            self.buried_header = Some(place);
        }
        Ok(())
    }
}

/// Reads what follows the cells. Up to the end of its block of code, it is comments.
pub fn read_trailer(text: &mut Text, preamble: &mut Preamble) -> Result<(), ReadError> {
    let (mut keeps_notes, mut has_second_pattern) = (true, false);
    while let Some((place, line)) = text.peek_content()? {
        let line = trimmed(&line);
        if !has_second_pattern && header_on(line).is_some() {
            has_second_pattern = true;
            preamble.notice(format!("another pattern starts on line {}; only the first is read", place.line));
        }
        keeps_notes &= !has_second_pattern && !is_closing(line) && !line.starts_with("@RULE");
        if keeps_notes && line.starts_with('#') {
            preamble.hash_note(line);
        } else if keeps_notes && !line.is_empty() {
            preamble.note(Field::Comment, line);
        }
        text.skip_line()?;
    }
    Ok(())
}

/// Watches for prose among the lines of a format that has no end mark.
///
/// Prose after the last cells is harmless. With more cells after it, it may be a damaged line.
#[derive(Default)]
pub struct Prose {
    first: Option<Place>,
}

impl Prose {
    /// Records a line that is neither cells nor a comment, and says whether the pattern ends at it.
    pub fn ends_pattern(&mut self, place: Place, line: &str, has_cells: bool) -> bool {
        if has_cells {
            self.first.get_or_insert(place);
        }
        has_cells && (is_closing(line) || header_on(line).is_some())
    }

    pub fn refuse_before_cells(&self) -> Result<(), ReadError> {
        let fault = "this line is neither cells nor a comment, and more cells follow it; correct or remove it";
        self.first.map_or(Ok(()), |place| Err(place.error(fault)))
    }
}

/// What a file is, and what to do with it.
type Kind = (&'static str, &'static str);

fn refuse_other_kinds(start: &[u8]) -> Result<(), ReadError> {
    const PICTURE: Kind = ("a picture", "open the pattern's RLE instead");
    const PACKED: Kind = ("an archive", "unpack it and open the pattern inside");
    const DOCUMENT: Kind = ("a formatted document", "save the pattern as plain text");
    const PAGE: Kind = ("a web page (HTML)", "download the raw file, or copy the pattern's text from the page");
    const TABLE: Kind = ("a rule table", "rule tables are not supported, but Golly runs them");
    const BINARY: Kind = ("binary data", "if it is text, save it as UTF-8");
    const KINDS: [(&[&[u8]], Kind); 5] = [
        (&[b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"<svg"], PICTURE),
        (&[b"PK\x03\x04", b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"], PACKED),
        (&[b"%PDF-", b"{\\rtf"], DOCUMENT),
        (&[b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<!--", b"<meta", b"<title"], PAGE),
        (&[b"@RULE"], TABLE),
    ];
    let start = start.trim_ascii_start();
    let starts_with = |mark: &&[u8]| start.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    let known = KINDS.iter().find(|(marks, _)| marks.iter().any(starts_with)).map(|&(_, kind)| kind);
    match known.or_else(|| start.iter().take(64).any(|&byte| byte == 0).then_some(BINARY)) {
        Some((kind, advice)) => Err(ReadError::OtherKind { kind, advice }),
        None => Ok(()),
    }
}
