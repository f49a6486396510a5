//! A table of measurements, for a terminal or as Markdown.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Table<const COLUMNS: usize> {
    /// What was measured, and how.
    pub caption: String,
    pub headings: [(&'static str, Align); COLUMNS],
    pub rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    fn lines(&self) -> impl Iterator<Item = [&str; COLUMNS]> {
        let rows = self.rows.iter().map(|row| row.each_ref().map(String::as_str));
        std::iter::once(self.headings.map(|(heading, _)| heading)).chain(rows)
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: [&str; COLUMNS]| format!("| {} |\n", cells.map(escape_markdown).join(" | "));
        let mut lines: Vec<String> = self.lines().map(line).collect();
        lines.insert(1, line(self.headings.map(|(_, align)| if align == Align::Left { "---" } else { "--:" })));
        format!("{}\n\n{}", self.caption, lines.concat())
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.caption, align_columns(self.headings, &self.rows, usize::MAX).join("\n"))
    }
}

/// Returns the line of headings and then a line for each row. Each column is padded to its widest cell, but to no more
/// than `max_width`.
pub fn align_columns<const COLUMNS: usize>(
    headings: [(&str, Align); COLUMNS],
    rows: &[[String; COLUMNS]],
    max_width: usize,
) -> Vec<String> {
    let mut lines = vec![headings.map(|(heading, _)| heading)];
    lines.extend(rows.iter().map(|row| row.each_ref().map(String::as_str)));
    let widest = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| widest(column).min(max_width));
    let pad = |line: &[&str; COLUMNS]| {
        let cells: [String; COLUMNS] = std::array::from_fn(|column| match headings[column] {
            (_, Align::Left) => format!("{:<1$}", line[column], widths[column]),
            (_, Align::Right) => format!("{:>1$}", line[column], widths[column]),
        });
        cells.join("  ").trim_end().to_owned()
    };
    lines.iter().map(pad).collect()
}

/// Returns one line for each value that is there, with its label in a column before it.
pub fn labelled_lines<'a>(values: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let lines = values.into_iter().filter_map(|(label, value)| Some(format!("{label:<11} {}", value?)));
    lines.collect::<Vec<String>>().join("\n")
}

/// Escapes Markdown's characters, which an adapter's name may hold.
pub fn escape_markdown(text: &str) -> String {
    let escape = |symbol: char| match symbol {
        '\\' | '|' | '*' | '_' | '`' | '<' | '[' => format!("\\{symbol}"),
        _ if symbol.is_control() => " ".into(),
        _ => symbol.into(),
    };
    text.chars().map(escape).collect()
}

/// A ratio, to three significant figures.
pub fn format_ratio(factor: f64) -> String {
    format!("{factor:.*}", (2.0 - factor.log10().floor()).clamp(0.0, 5.0) as usize)
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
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
