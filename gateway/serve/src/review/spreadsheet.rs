//! CSV in which no cell can run as a formula.

use std::io::Write;

use serde_json::Value;

use hushgate_audit::{Error, Filter, Result, Text};

use super::Records;

const COLUMNS: [&str; 20] = [
    "seq",
    "time",
    "task",
    "event",
    "route",
    "model",
    "tokens_in",
    "tokens_out",
    "cost",
    "millis",
    "masked",
    "action",
    "effects",
    "rules",
    "rules_hash",
    "decision",
    "answer",
    "channel",
    "outcome",
    "hash",
];

/// They come last, so that no other column moves.
const WHO: [&str; 2] = ["user", "device"];

/// Each text column, and the key of its text.
const TEXT_COLUMNS: [(&str, &str); 8] = [
    ("request", "request"),
    ("reason", "reason"),
    ("action_text", "action"),
    ("context", "context"),
    ("question", "question"),
    ("sent", "sent"),
    ("reply", "reply"),
    ("detail", "detail"),
];

/// Writes the records that match as CSV with a header, and returns how many there were.
pub fn export_csv(log: &dyn Records, filter: &Filter, text: Text, out: impl Write) -> Result<u64> {
    let failed = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => Error::stream(error),
        other => Error::Invalid(format!("can't write CSV: {other:?}")),
    };
    let mut csv = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(out);
    let mut header = COLUMNS.to_vec();
    if text == Text::Included {
        header.push("app");
        header.extend(TEXT_COLUMNS.map(|(column, _)| column));
    }
    header.extend(WHO);
    csv.write_record(header).map_err(failed)?;

    let mut records = 0;
    log.visit(filter, &mut |record| {
        let fields = serde_json::to_value(record)?;
        let mut cells = Vec::from(COLUMNS.map(|column| flatten(&fields[column])));
        if text == Text::Included {
            cells.push(flatten(&fields["app"]));
            cells.extend(TEXT_COLUMNS.map(|(_, key)| flatten(&fields["text"][key])));
        }
        cells.extend(WHO.map(|column| flatten(&fields[column])));
        records += 1;
        csv.write_record(cells.iter().map(|cell| defuse(cell)))
            .map_err(failed)
    })?;
    csv.flush().map_err(Error::stream)?;
    Ok(records)
}

fn flatten(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(flatten).collect::<Vec<_>>().join(" "),
        Value::Object(counts) => (counts.iter())
            .map(|(kind, count)| format!("{kind}:{count}"))
            .collect::<Vec<_>>()
            .join(" "),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// Puts an apostrophe before a formula sign wherever a cell could begin. That includes after a
/// semicolon, tab or line break, where a spreadsheet set to another separator splits the text.
fn defuse(cell: &str) -> String {
    let mut safe = String::with_capacity(cell.len() + 1);
    if cell.starts_with(['\t', '\r', '\n']) {
        safe.push('\'');
    }
    let mut could_begin = true;
    for c in cell.chars() {
        if could_begin && "=+-@＝＋－＠".contains(c) {
            safe.push('\'');
        }
        let is_skipped = c.is_whitespace() || c.is_control() || "\"\u{feff}".contains(c);
        could_begin = ";\t\r\n".contains(c) || (could_begin && is_skipped);
        safe.push(c);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::defuse;

    #[test]
    fn a_formula_is_defused_wherever_a_cell_could_begin() {
        for (cell, expected) in [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("-1", "'-1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("＝1", "'＝1"),
            ("  =1", "  '=1"),
            ("\t=1", "'\t'=1"),
            ("a;=1", "a;'=1"),
            ("a\n\"=1", "a\n\"'=1"),
            ("a = b - c", "a = b - c"),
            ("2026-03-14", "2026-03-14"),
        ] {
            assert_eq!(defuse(cell), expected);
        }
    }
}
