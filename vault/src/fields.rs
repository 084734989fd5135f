//! Values that come with a label: a form's fields, and a table's cells under their headers.

use std::ops::Range;

use crate::cell_labels::table_labels;
use crate::labels::heading;
use crate::scan::Input;
use crate::text::{Source, slice};
use crate::{Masked, Origin, Place, Plain, Result, Span, Vault};

/// A value to mask, with what surrounds it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// It may be empty, and is only read for context.
    pub label: &'a str,
    /// The real text.
    pub value: &'a str,
    /// Where it is, if it is a table's cell.
    pub place: Option<Place>,
}

impl<'a> Field<'a> {
    /// One that is in no table.
    pub fn new(label: &'a str, value: &'a str) -> Self {
        Self {
            label,
            value,
            place: None,
        }
    }
}

impl Vault {
    /// Masks each field's value.
    pub fn mask_fields(&mut self, fields: &[Field], origin: &Origin) -> Result<Vec<Masked>> {
        let spans = self.scan_fields(fields, origin)?;
        let masked = fields.iter().zip(spans);
        Ok(masked
            .map(|(field, spans)| self.mint.stamp(origin).swapping(field.value, &spans))
            .collect())
    }

    /// Masks a text that may hold tables written as `| a | b |`, whose cells take their labels.
    pub fn mask_document(&mut self, text: &str, origin: &Origin) -> Result<Masked> {
        let pieces = pieces(text);
        let fields: Vec<_> = (pieces.iter())
            .map(|(label, range, place)| Field {
                label,
                value: slice(text, range.clone()),
                place: *place,
            })
            .collect();
        let mut all = Vec::new();
        for ((_, range, _), spans) in pieces.iter().zip(self.scan_fields(&fields, origin)?) {
            all.extend(spans.into_iter().map(|span| Span {
                range: range.start + span.range.start..range.start + span.range.end,
                ..span
            }));
        }
        Ok(self.mint.stamp(origin).swapping(text, &all))
    }

    /// Masks the parts of one message, which a model reads as one text. A value that runs over the
    /// end of a part leaves its placeholder there.
    pub(crate) fn mask_adjacent(&mut self, parts: &[&str], origin: &Origin) -> Result<Vec<Masked>> {
        let whole = Plain::from(parts.concat());
        let texts: Vec<_> = parts.iter().copied().chain([whole.expose()]).collect();
        let mut apart = self.scan_all(&texts, origin, Source::Exact)?;
        let (joined, mut spans, mut ends) = (apart.pop().unwrap_or_default(), Vec::new(), vec![0]);
        for (part, found) in parts.iter().zip(apart) {
            let start = ends[ends.len() - 1];
            spans.extend(found.into_iter().map(|span| Span {
                range: start + span.range.start..start + span.range.end,
                ..span
            }));
            ends.push(start + part.len());
        }
        for span in joined {
            let first = spans.partition_point(|it| it.range.end <= span.range.start);
            let end = spans.partition_point(|it| it.range.start < span.range.end);
            // "ana@example.com" and "Thanks" are no longer address.
            let is_only_glued = matches!(&spans[first..end], [only] if only.kind == span.kind && only.range.start <= span.range.start
                && !slice(whole.expose(), only.range.end..span.range.end).contains(char::is_numeric));
            let covers = spans[first..end]
                .iter()
                .all(|it| span.range.start <= it.range.start && it.range.end <= span.range.end);
            if covers && !is_only_glued {
                spans.splice(first..end, [span]);
            }
        }
        let part = |bounds: &[usize]| {
            let inside = spans
                .iter()
                .filter(|span| span.range.end > bounds[0] && span.range.start < bounds[1]);
            let inside = inside.map(|span| Span {
                range: span.range.start.saturating_sub(bounds[0])
                    ..span.range.end.min(bounds[1]) - bounds[0],
                placeholder: if span.range.start < bounds[0] {
                    String::new()
                } else {
                    span.placeholder.clone()
                },
                kind: span.kind.clone(),
            });
            self.mint.stamp(origin).swapping(
                slice(whole.expose(), bounds[0]..bounds[1]),
                &Vec::from_iter(inside),
            )
        };
        Ok(ends.windows(2).map(part).collect())
    }

    /// The spans of each value, in its own bytes.
    fn scan_fields(&mut self, fields: &[Field], origin: &Origin) -> Result<Vec<Vec<Span>>> {
        let texts: Vec<(Plain, usize)> = (fields.iter())
            .map(|Field { label, value, .. }| {
                let heading = heading(label, value);
                (format!("{heading}{value}").into(), heading.len())
            })
            .collect();
        let inputs: Vec<_> = (texts.iter().zip(fields))
            .map(|((text, label), field)| {
                let mut input = Input::field(text.expose(), *label);
                input.place = field.place;
                input
            })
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

/// The text as the cells of its tables, each with its label, and the stretches between the tables.
fn pieces(text: &str) -> Vec<(&str, Range<usize>, Option<Place>)> {
    let is_row = |line: &str| {
        line.starts_with("| ")
            && line.trim_end().ends_with(" |")
            && !line.contains("| |")
            && !line.contains("||")
    };
    let mut start = 0;
    let lines: Vec<_> = (text.split_inclusive('\n'))
        .map(|line| {
            start += line.len();
            (
                start - line.len()..start,
                line.starts_with('|') || line.starts_with("+-"),
            )
        })
        .collect();
    let mut pieces = Vec::<(_, Range<usize>, _)>::new();
    for run in lines.chunk_by(|(_, one), (_, two)| one == two) {
        let (Some((first, is_table)), Some((last, _))) = (run.first(), run.last()) else {
            continue;
        };
        // One in another style, with rules or tight cells, is read whole as any text is.
        if !is_table
            || !run
                .iter()
                .all(|(line, _)| is_row(slice(text, line.clone())))
        {
            let before = pieces.pop_if(|(_, _, place): &mut (_, _, Option<Place>)| place.is_none());
            let start = before.map_or(first.start, |(_, range, _)| range.start);
            pieces.push(("", start..last.end, None));
            continue;
        }
        let rows: Vec<_> = run.iter().map(|(line, _)| cells(text, line)).collect();
        let written =
            |row: &Vec<Range<usize>>| row.iter().map(|it| slice(text, it.clone())).collect();
        let labels = table_labels(&Vec::from_iter(rows.iter().map(written)));
        for (((line, _), labels), cells) in run.iter().zip(labels).zip(rows) {
            // No two tables share an offset, and none has more columns than bytes.
            let places = (first.start..).map(|column| {
                Some(Place {
                    row: line.start,
                    column,
                })
            });
            let cells = labels.into_iter().zip(cells).zip(places);
            pieces.extend(cells.map(|((label, cell), place)| (label, cell, place)));
        }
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
