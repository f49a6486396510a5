//! A pattern's name, author and comments.

use super::shared::text::is_blank;

/// The name, author and comments of a pattern.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The pattern's title.
    pub name: Option<String>,
    /// Who found or built it.
    pub author: Option<String>,
    /// The comments, with one entry for each line.
    pub comments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteField {
    Name,
    Author,
    Comment,
}

/// The maximum length of a written line of notes. Golly reads long lines in pieces, and would take the later pieces of
/// a comment for cells.
const MAX_LINE_BYTES: usize = 4000;

impl Notes {
    /// Stores `words` in `field`. A second name or author is stored as a comment.
    pub(super) fn add(&mut self, field: NoteField, words: &str) {
        let words = words.trim_end_matches(is_blank);
        let slot = match field {
            NoteField::Name => &mut self.name,
            NoteField::Author => &mut self.author,
            NoteField::Comment => return self.comments.push(words.into()),
        };
        let words = words.trim_start_matches(is_blank);
        if words.is_empty() {
            return;
        }
        if slot.is_none() {
            *slot = Some(words.into());
        } else {
            self.comments.push(words.into());
        }
    }

    /// Returns the notes as lines that are safe to write after a comment mark: they are short, and have no control
    /// characters except tabs.
    pub(super) fn lines(&self) -> Vec<(NoteField, String)> {
        let name = self.name.iter().map(|name| (NoteField::Name, name.as_str()));
        let author = self.author.iter().map(|author| (NoteField::Author, author.as_str()));
        let comments =
            self.comments.iter().flat_map(|comment| comment.split('\n')).map(|line| (NoteField::Comment, line));
        let mut lines = Vec::new();
        for (field, words) in name.chain(author).chain(comments) {
            let words = words.replace(|character: char| character.is_control() && character != '\t', " ");
            let mut rest = words.trim_end_matches(is_blank);
            loop {
                let (line, later) = rest.split_at(rest.floor_char_boundary(MAX_LINE_BYTES));
                lines.push((field, line.into()));
                rest = later;
                if rest.is_empty() {
                    break;
                }
            }
        }
        lines
    }

    /// Returns the notes as the `#N`, `#O` and `#C` lines of RLE and macrocell files.
    pub(super) fn hash_lines(&self) -> String {
        let mut text = String::new();
        for (field, words) in self.lines() {
            text += match field {
                NoteField::Name => "#N",
                NoteField::Author => "#O",
                NoteField::Comment => "#C",
            };
            if !words.is_empty() {
                text.push(' ');
            }
            text += &words;
            text.push('\n');
        }
        text
    }

    /// Returns whether a LifeViewer script in the comments puts cells on the grid. A script stands between `[[` and
    /// `]]`.
    pub(super) fn has_script_with_cells(&self) -> bool {
        let mut in_script = false;
        for word in self.comments.iter().flat_map(|comment| comment.split_whitespace()) {
            if word == "[[" {
                in_script = true;
            } else if word == "]]" {
                in_script = false;
            } else if in_script && ["PASTE", "RANDOMIZE"].iter().any(|command| word.eq_ignore_ascii_case(command)) {
                return true;
            }
        }
        false
    }
}
