//! A table of measurements, for a terminal or as Markdown.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Table<const COLUMNS: usize> {
    /// The text above the table, which says what was measured and how.
    pub caption: String,
    pub headings: [(&'static str, Align); COLUMNS],
    pub rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn to_markdown(&self) -> String {
        let headings = self.headings.map(|(heading, _)| heading);
        let alignments = self.headings.map(|(_, align)| match align {
            Align::Left => "---",
            Align::Right => "--:",
        });
        let mut text = format!("{}\n\n", self.caption);
        text += &markdown_line(headings);
        text += &markdown_line(alignments);
        for row in &self.rows {
            text += &markdown_line(row.each_ref().map(String::as_str));
        }
        text
    }
}

fn markdown_line<const COLUMNS: usize>(cells: [&str; COLUMNS]) -> String {
    format!("| {} |\n", cells.map(escape_markdown).join(" | "))
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.caption, align_columns(self.headings, &self.rows).join("\n"))
    }
}

/// Returns the line of headings and then a line for each row. Each column is padded to its widest cell.
pub fn align_columns<const COLUMNS: usize>(
    headings: [(&str, Align); COLUMNS],
    rows: &[[String; COLUMNS]],
) -> Vec<String> {
    let mut lines = vec![headings.map(|(heading, _)| heading)];
    lines.extend(rows.iter().map(|row| row.each_ref().map(String::as_str)));

    let mut widths = [0; COLUMNS];
    for line in &lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.chars().count().max(*width);
        }
    }

    let mut aligned = Vec::new();
    for line in &lines {
        let mut cells = Vec::new();
        for (column, cell) in line.iter().enumerate() {
            let (_, align) = headings[column];
            let width = widths[column];
            cells.push(match align {
                Align::Left => format!("{cell:<width$}"),
                Align::Right => format!("{cell:>width$}"),
            });
        }
        aligned.push(cells.join("  ").trim_end().to_owned());
    }
    aligned
}

/// Returns one line for each value that is not `None`, with the value's label in a column before it.
pub fn labelled_lines<'a>(values: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let mut lines = Vec::new();
    for (label, value) in values {
        if let Some(value) = value {
            lines.push(format!("{label:<11} {value}"));
        }
    }
    lines.join("\n")
}

/// Escapes the characters that are special in Markdown, and turns control characters into spaces. An adapter's name may
/// hold any of them.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for symbol in text.chars() {
        if matches!(symbol, '\\' | '|' | '*' | '_' | '`' | '<' | '[') {
            escaped.push('\\');
            escaped.push(symbol);
        } else if symbol.is_control() {
            escaped.push(' ');
        } else {
            escaped.push(symbol);
        }
    }
    escaped
}

/// Formats a ratio with the decimals that three significant figures need, but with no more than five decimals.
pub fn format_ratio(ratio: f64) -> String {
    const SIGNIFICANT_FIGURES: f64 = 3.0;
    const MAX_DECIMALS: f64 = 5.0;
    let digits_before_point = ratio.log10().floor() + 1.0;
    let decimals = (SIGNIFICANT_FIGURES - digits_before_point).clamp(0.0, MAX_DECIMALS) as usize;
    format!("{ratio:.decimals$}")
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.3} s")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_lines_up_as_text_and_keeps_its_cells_in_markdown() {
        let headings = [("adapter", Align::Left), ("rate", Align::Right)];
        let table = Table { caption: "Rates.".into(), headings, rows: vec![["A|B <i>".into(), "9".into()]] };
        assert_eq!(table.to_string(), "Rates.\n\nadapter  rate\nA|B <i>     9");
        assert_eq!(table.to_markdown(), "Rates.\n\n| adapter | rate |\n| --- | --: |\n| A\\|B \\<i> | 9 |\n");
    }
}
