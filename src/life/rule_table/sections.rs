//! Cuts a `.rule` file into its sections, and those into lines without comments.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("it has no @TABLE or @TREE, so it holds no rule")]
    NoRule,
    #[error("{0}")]
    Whole(String),
}

/// A line of the file, without its comment and the blanks round it. Lines are numbered from 1.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn error(self, cause: impl Into<String>) -> TableError {
        TableError::Line { line: self.number, cause: cause.into() }
    }

    pub fn words(self) -> impl Iterator<Item = &'a str> {
        words(self.text)
    }

    /// Returns the value if the line is `key: value` or `key = value`, for any of these keys in any letter case.
    pub fn value_of(self, keys: &[&str]) -> Option<&'a str> {
        let (key, value) = self.text.split_once([':', '='])?;
        keys.iter().any(|known| key.trim().eq_ignore_ascii_case(known)).then(|| value.trim())
    }

    pub fn number_of_states(self, digits: &str) -> Result<usize, TableError> {
        let states = digits.parse().ok().filter(|states| (2..=256).contains(states));
        states.ok_or_else(|| self.error(format!("a rule has 2 to 256 states, not {digits:?}")))
    }
}

/// Splits `text` at blanks, commas, semicolons and colons.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| next.is_whitespace() || ",;:".contains(next)).filter(|word| !word.is_empty())
}

pub struct Section<'a> {
    /// The line that starts with `@`.
    pub heading: Line<'a>,
    pub lines: Vec<Line<'a>>,
}

impl Section<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.heading.words().next().is_some_and(|word| word.eq_ignore_ascii_case(name))
    }
}

/// Splits a file into its sections, leaving out empty lines and anything above the first section. The lines of `text`
/// must end in `\n` alone.
pub fn split(text: &str) -> Vec<Section<'_>> {
    /// The markup that may surround a rule which was copied from a forum post.
    const FORUM_MARKUP: [&str; 3] = ["```", "[code]", "[/code]"];
    let mut sections: Vec<Section<'_>> = Vec::new();
    for (number, text) in (1..).zip(text.split('\n')) {
        let text = text.split('#').next().unwrap_or(text).trim();
        let text = FORUM_MARKUP.iter().fold(text, |text, mark| text.trim_start_matches(mark).trim_end_matches(mark));
        let line = Line { number, text: text.trim() };
        if line.text.starts_with('@') {
            sections.push(Section { heading: line, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut()
            && !line.text.is_empty()
        {
            section.lines.push(line);
        }
    }
    sections
}
