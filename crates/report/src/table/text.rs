//! Tables for the terminal.

use std::fmt;

use super::Table;
use crate::words::{one_line, width, wrapped};

/// Captions and footnotes wrap at the table's width, but no sooner than this.
const SHORTEST_LINE: usize = 80;

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (widths, flush_right) = (self.widths(), self.flush_right());
        let total = widths.iter().map(|width| width + 2).sum::<usize>().saturating_sub(2);
        let rule = "─".repeat(total);
        let prose = |text: &str| wrapped(text, total.max(SHORTEST_LINE));
        let line = |cells: &[String]| {
            let padded =
                cells.iter().zip(&widths).zip(&flush_right).map(|((cell, room), right)| {
                    let cell = one_line(cell);
                    let gap = " ".repeat(room - width(&cell));
                    if *right { gap + &cell } else { cell + &gap }
                });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };

        if !self.caption.is_empty() {
            writeln!(f, "{}", prose(&self.caption))?;
        }
        writeln!(f, "{rule}\n{}", line(&self.header))?;
        for block in &self.blocks {
            writeln!(f, "{rule}")?;
            if !block.heading.is_empty() {
                writeln!(f, "{}", prose(&block.heading))?;
            }
            block.rows.iter().try_for_each(|row| writeln!(f, "{}", line(&row.cells)))?;
        }
        writeln!(f, "{rule}")?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", prose(note)))
    }
}
