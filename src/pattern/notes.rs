//! A pattern's name, author and comments.

use super::shared::text::is_blank;

/// The name, author and comments of a pattern.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The pattern's title.
    pub name: Option<String>,
    /// Who found or built it.
    pub author: Option<String>,
    /// One entry a line.
    pub comments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteField {
    Name,
    Author,
    Comment,
}

/// Golly reads long lines in pieces, and would take the later pieces of a comment for cells.
const LONGEST_LINE: usize = 4000;

impl Notes {
    /// A second name or author becomes a comment.
    pub(super) fn add(&mut self, field: NoteField, words: &str) {
        let words = words.trim_end_matches(is_blank);
        let slot = match field {
            NoteField::Name => &mut self.name,
            NoteField::Author => &mut self.author,
            NoteField::Comment => return self.comments.push(words.into()),
        };
        match (&slot, words.trim_start_matches(is_blank)) {
            (_, "") => {}
            (None, words) => *slot = Some(words.into()),
            (Some(_), words) => self.comments.push(words.into()),
        }
    }

    /// The notes as lines that are safe behind a comment mark: short, and free of control characters.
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
                let (line, later) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
                lines.push((field, line.into()));
                rest = later;
                if rest.is_empty() {
                    break;
                }
            }
        }
        lines
    }

    /// The notes as the `#N`, `#O` and `#C` lines of RLE and macrocell files.
    pub(super) fn hash_lines(&self) -> String {
        let hash_line = |(field, words): (NoteField, String)| {
            let mark = match field {
                NoteField::Name => "#N",
                NoteField::Author => "#O",
                NoteField::Comment => "#C",
            };
            format!("{mark}{}{words}\n", if words.is_empty() { "" } else { " " })
        };
        self.lines().into_iter().map(hash_line).collect()
    }

    /// Whether a LifeViewer script in the comments puts cells on the grid.
    pub(super) fn has_script_with_cells(&self) -> bool {
        let mut in_script = false;
        self.comments.iter().flat_map(|comment| comment.split_whitespace()).any(|word| {
            in_script = word == "[[" || in_script && word != "]]";
            in_script && ["PASTE", "RANDOMIZE"].iter().any(|command| word.eq_ignore_ascii_case(command))
        })
    }
}
