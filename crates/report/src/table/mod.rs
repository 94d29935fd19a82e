//! A table of plain text, and its forms for the terminal, Markdown and LaTeX.

pub(crate) mod latex;
pub(crate) mod markdown;
mod text;

use serde::Serialize;

/// A table. Every string is plain text.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Table {
    /// What the table shows, or empty.
    pub caption: String,
    /// The columns' titles.
    pub header: Vec<String>,
    /// The rows, in blocks.
    pub blocks: Vec<Rows>,
    /// Footnotes.
    pub notes: Vec<String>,
}

/// Rows under one heading.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Rows {
    /// A line across the table, or empty.
    pub heading: String,
    /// The rows.
    pub rows: Vec<Row>,
}

/// One row.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Row {
    /// One cell per column.
    pub cells: Vec<String>,
    /// Whether the row only accompanies the one above, as a published value does.
    pub aside: bool,
}

impl Table {
    /// A table of one block, without footnotes.
    pub fn new(
        caption: impl Into<String>,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let rows = rows.into_iter().map(|cells| Row { cells, aside: false }).collect();
        Self {
            caption: caption.into(),
            header: header.iter().map(|&title| title.into()).collect(),
            blocks: vec![Rows { heading: String::new(), rows }],
            notes: Vec::new(),
        }
    }

    /// The number of rows in all blocks.
    pub fn row_count(&self) -> usize {
        self.rows().count()
    }

    /// Keeps the first `most` rows, and says in a footnote `where_else` the others are.
    pub fn truncate(&mut self, most: usize, where_else: &str) {
        let left_out = self.row_count().saturating_sub(most);
        if left_out == 0 {
            return;
        }
        let mut room = most;
        self.blocks.retain_mut(|block| {
            block.rows.truncate(room);
            room -= block.rows.len();
            !block.rows.is_empty()
        });
        let rows = crate::words::counted(left_out, "more row");
        self.notes.insert(0, format!("… and {rows}: see {where_else}."));
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.blocks.iter().flat_map(|block| &block.rows)
    }

    fn column(&self, j: usize) -> impl Iterator<Item = &str> {
        self.rows().filter_map(move |row| row.cells.get(j)).map(String::as_str)
    }

    /// For each column, whether it holds single numbers and so is set flush right.
    pub(crate) fn flush_right(&self) -> Vec<bool> {
        let blank = |cell: &str| cell.is_empty() || cell == crate::words::UNDEFINED;
        (0..self.header.len())
            .map(|j| self.column(j).all(|cell| blank(cell) || cell.parse::<f64>().is_ok()))
            .collect()
    }

    /// The width of each column, in characters.
    fn widths(&self) -> Vec<usize> {
        let cells = |j: usize| self.column(j).chain([self.header[j].as_str()]);
        let width = |cell| crate::words::width(&crate::words::one_line(cell));
        (0..self.header.len()).map(|j| cells(j).map(width).max().unwrap_or(0)).collect()
    }
}
