//! Tables and paragraphs, for a terminal or as Markdown.

use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Terminal,
    Markdown,
}

impl Style {
    /// `text` on one line, with nothing in it that a terminal or Markdown would act on.
    pub fn escape(self, text: &str) -> String {
        let escape = |character: char| match character {
            _ if character.is_control() => " ".into(),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~'
                if self == Self::Markdown =>
            {
                format!("\\{character}")
            }
            _ => character.to_string(),
        };
        text.chars().map(escape).collect()
    }

    /// A heading of this `level`, from 1, and then an empty line.
    pub fn heading(self, level: usize, text: &str) -> String {
        match self {
            Self::Markdown => format!("{} {}\n\n", "#".repeat(level), self.escape(text)),
            Self::Terminal => format!("{}\n\n", self.escape(text)),
        }
    }

    /// Each of `lines` by itself, and then an empty line.
    pub fn lines(self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let bullet = if self == Self::Markdown { "- " } else { "" };
        let text: String =
            lines.into_iter().map(|line| format!("{bullet}{}\n", self.escape(line.as_ref()))).collect();
        if text.is_empty() { text } else { text + "\n" }
    }
}

/// The place of `name` in `names`. A new name is added at the end.
pub fn index_of(names: &mut Vec<String>, name: &str) -> usize {
    if let Some(index) = names.iter().position(|known| known == name) {
        return index;
    }
    names.push(name.into());
    names.len() - 1
}

/// A table whose cells are set by the names of their row and column. Rows and columns appear in the order
/// of their first use.
#[derive(Default)]
pub struct Table {
    corner: String,
    columns: Vec<String>,
    rows: Vec<String>,
    /// By the index of the row, and then of the column.
    cells: HashMap<(usize, usize), String>,
}

impl Table {
    pub fn new(corner: impl Into<String>) -> Self {
        Self { corner: corner.into(), ..Self::default() }
    }

    pub fn set(&mut self, row: &str, column: &str, cell: String) {
        let place = (index_of(&mut self.rows, row), index_of(&mut self.columns, column));
        self.cells.insert(place, cell);
    }

    /// The table and an empty line, or nothing if it has no rows.
    pub fn render(&self, style: Style) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let mut header = vec![style.escape(&self.corner)];
        header.extend(self.columns.iter().map(|column| style.escape(column)));
        let mut lines = vec![header];
        for (y, name) in self.rows.iter().enumerate() {
            let mut line = vec![style.escape(name)];
            for x in 0..self.columns.len() {
                line.push(self.cells.get(&(y, x)).map_or(String::new(), |cell| style.escape(cell)));
            }
            lines.push(line);
        }
        let text = match style {
            Style::Markdown => with_bars(lines),
            Style::Terminal => padded(&lines),
        };
        text + "\n"
    }
}

/// A Markdown table, with names on the left and figures on the right.
fn with_bars(mut lines: Vec<Vec<String>>) -> String {
    let mut alignments = vec!["--:".to_owned(); lines[0].len()];
    alignments[0] = "---".into();
    lines.insert(1, alignments);
    lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

/// A table for a terminal, with spaces that line its columns up.
fn padded(lines: &[Vec<String>]) -> String {
    let width = |x: usize| lines.iter().map(|cells| cells[x].chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for cells in lines {
        let mut line = String::new();
        for (x, cell) in cells.iter().enumerate() {
            let spaces = " ".repeat(width(x) - cell.chars().count());
            line += &if x == 0 { format!("{cell}{spaces}") } else { format!("  {spaces}{cell}") };
        }
        text += line.trim_end();
        text += "\n";
    }
    text
}

#[test]
fn a_table_keeps_the_order_of_first_use_and_leaves_gaps_empty() {
    let mut table = Table::new("ms");
    assert_eq!(table.render(Style::Terminal), "");
    table.set("mapped", "4K", "12.5".into());
    table.set("a|b", "8K", "7".into());
    assert_eq!(table.render(Style::Terminal), "ms        4K  8K\nmapped  12.5\na|b            7\n\n");
    assert_eq!(
        table.render(Style::Markdown),
        "| ms | 4K | 8K |\n| --- | --: | --: |\n| mapped | 12.5 |  |\n| a\\|b |  | 7 |\n\n"
    );
}
