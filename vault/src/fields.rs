//! Values that come with a label: a form's fields, and a table's cells under their headers.

use std::ops::Range;

use crate::labels::{as_label, certain};
use crate::text::{Source, slice};
use crate::vault::Input;
use crate::{Masked, Origin, Plain, Result, Span, Vault};

impl Vault {
    /// Masks each `(label, value)`'s value. The label, which may be empty, is read for context.
    pub fn mask_fields(&mut self, fields: &[(&str, &str)], origin: &Origin) -> Result<Vec<Masked>> {
        let spans = self.scan_fields(fields, origin)?;
        let masked = fields.iter().zip(spans);
        Ok(masked
            .map(|((_, value), spans)| Masked::with_spans(value, &spans))
            .collect())
    }

    /// Masks a text that may hold tables written as `| a | b |`, whose cells take their labels.
    pub fn mask_document(&mut self, text: &str, origin: &Origin) -> Result<Masked> {
        let pieces = pieces(text);
        let fields: Vec<_> = (pieces.iter())
            .map(|(label, range)| (*label, slice(text, range.clone())))
            .collect();
        let mut all = Vec::new();
        for ((_, range), spans) in pieces.iter().zip(self.scan_fields(&fields, origin)?) {
            all.extend(spans.into_iter().map(|span| Span {
                range: range.start + span.range.start..range.start + span.range.end,
                ..span
            }));
        }
        Ok(Masked::with_spans(text, &all))
    }

    /// The spans of each value, in its own bytes.
    fn scan_fields(&mut self, fields: &[(&str, &str)], origin: &Origin) -> Result<Vec<Vec<Span>>> {
        let texts: Vec<(Plain, usize)> = (fields.iter())
            .map(|(label, value)| {
                let heading = heading(label, value);
                (format!("{heading}{value}").into(), heading.len())
            })
            .collect();
        let inputs: Vec<_> = (texts.iter())
            .map(|(text, label)| Input::field(text.expose(), *label))
            .collect();
        let mut found = self.scan_inputs(&inputs, origin, Source::Exact)?;
        for (spans, (_, label)) in found.iter_mut().zip(&texts) {
            for span in spans {
                span.range = span.range.start - label..span.range.end - label;
            }
        }
        Ok(found)
    }
}

/// What the detectors read before a value: its label, in their own wording where they have one.
pub(crate) fn heading(label: &str, value: &str) -> String {
    let label = label.trim().trim_end_matches([':', '*', ' ']);
    let known = as_label(label).filter(|(_, shape)| shape.fits(value));
    match known {
        _ if label.is_empty() => String::new(),
        Some((wording, _)) if certain(label, value).is_none() => format!("{wording}: "),
        _ => format!("{label}: "),
    }
}

/// Each cell's label, or an empty one: the nearest header above it that the vault knows, or else
/// the cell before it if that is one. Titles may lie above the headers, and one table above another.
pub fn table_labels<'t>(rows: &[Vec<&'t str>]) -> Vec<Vec<&'t str>> {
    let is_label = |text: &str| as_label(text).is_some() || certain(text, "1").is_some();
    let mut above: Vec<&str> = Vec::new();
    let label_row = |row: &Vec<&'t str>| {
        above.resize(above.len().max(row.len()), "");
        // Two labels side by side make a row of headers, in which no cell labels the next.
        let is_headers = row
            .windows(2)
            .any(|pair| pair.iter().all(|cell| is_label(cell)));
        let mut before = "";
        let cells = row.iter().zip(&mut above).map(|(cell, header)| {
            let beside = std::mem::take(&mut before);
            // "Mill Street" ends as a label does, and is a value where a label leads to it.
            let is_value = !(header.is_empty() && beside.is_empty())
                && certain(cell, "1").is_none()
                && [*header, beside]
                    .iter()
                    .any(|label| certain(label, cell).is_some());
            if is_label(cell) && !is_value {
                (*header, before) = (cell, if is_headers { "" } else { cell });
                return "";
            }
            // In a list of labels and values, the column's own header is only another label.
            if beside.is_empty() || !header.is_empty() {
                *header
            } else {
                beside
            }
        });
        cells.collect()
    };
    rows.iter().map(label_row).collect()
}

/// The text as the cells of its tables, each with its label, and the stretches between the tables.
fn pieces(text: &str) -> Vec<(&str, Range<usize>)> {
    let is_row = |line: &str| line.starts_with("| ") && line.trim_end().ends_with(" |");
    let mut start = 0;
    let lines: Vec<_> = (text.split_inclusive('\n'))
        .map(|line| {
            start += line.len();
            (start - line.len()..start, is_row(line))
        })
        .collect();
    let mut pieces = Vec::new();
    for run in lines.chunk_by(|(_, one), (_, two)| one == two) {
        let (Some((first, is_table)), Some((last, _))) = (run.first(), run.last()) else {
            continue;
        };
        if !is_table {
            pieces.push(("", first.start..last.end));
            continue;
        }
        let rows: Vec<_> = run.iter().map(|(line, _)| cells(text, line)).collect();
        let written =
            |row: &Vec<Range<usize>>| row.iter().map(|it| slice(text, it.clone())).collect();
        let labels = table_labels(&Vec::from_iter(rows.iter().map(written)));
        pieces.extend(labels.into_iter().flatten().zip(rows.into_iter().flatten()));
    }
    pieces
}

/// Only a bar with a space on both sides parts two cells.
fn cells(text: &str, line: &Range<usize>) -> Vec<Range<usize>> {
    let inside = line.start + 2..line.start + slice(text, line.clone()).trim_end().len() - 2;
    let mut start = inside.start;
    let cells = text
        .get(inside)
        .unwrap_or_default()
        .split(" | ")
        .map(|cell| {
            let range = start..start + cell.len();
            start = range.end + 3;
            range
        });
    cells.collect()
}
