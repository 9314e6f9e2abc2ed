//! Tables and paragraphs, for a terminal or as Markdown.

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

/// Cells found by the names of their row and column, which come in the order that they were first used.
pub struct Table {
    corner: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<String>)>,
}

impl Table {
    pub fn new(corner: impl Into<String>) -> Self {
        Self { corner: corner.into(), columns: Vec::new(), rows: Vec::new() }
    }

    pub fn set(&mut self, row: &str, column: &str, cell: String) {
        let x = self.columns.iter().position(|known| known == column).unwrap_or_else(|| {
            self.columns.push(column.into());
            self.columns.len() - 1
        });
        let y = self.rows.iter().position(|(known, _)| known == row).unwrap_or_else(|| {
            self.rows.push((row.into(), Vec::new()));
            self.rows.len() - 1
        });
        let cells = &mut self.rows[y].1;
        cells.resize(cells.len().max(x + 1), String::new());
        cells[x] = cell;
    }

    /// The table and an empty line, or nothing if it has no rows.
    pub fn render(&self, style: Style) -> String {
        let line = |(name, cells): (&String, &Vec<String>)| -> Vec<String> {
            let cells = (0..self.columns.len()).map(|x| cells.get(x).map_or("", String::as_str));
            std::iter::once(name.as_str()).chain(cells).map(|cell| style.escape(cell)).collect()
        };
        let all = std::iter::once((&self.corner, &self.columns))
            .chain(self.rows.iter().map(|(name, cells)| (name, cells)));
        let mut lines: Vec<Vec<String>> = all.map(line).collect();
        if self.rows.is_empty() {
            return String::new();
        }
        if style == Style::Markdown {
            lines.insert(
                1,
                (0..=self.columns.len()).map(|x| if x == 0 { "---" } else { "--:" }.into()).collect(),
            );
            return lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect::<String>()
                + "\n";
        }
        let width = |x: usize| lines.iter().map(|cells| cells[x].chars().count()).max().unwrap_or(0);
        let pad = |(x, cell): (usize, &String)| {
            if x == 0 { format!("{cell:0$}", width(0)) } else { format!("{cell:>0$}", width(x) + 2) }
        };
        lines
            .iter()
            .map(|cells| cells.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned() + "\n")
            .collect::<String>()
            + "\n"
    }
}
