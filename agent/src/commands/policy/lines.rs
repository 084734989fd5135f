//! JSON lines on standard input.

use std::io::{self, BufRead, Read};

use hushgate_policy::printable;
use serde::de::DeserializeOwned;

use crate::exit::{Exit, misuse};

const LONGEST_LINE: u64 = 16 << 20;

/// Calls `answer` for each line that isn't blank, a faulty one too, so that the output stays in
/// step with the input. A fault is also reported by its line's number.
pub(crate) fn each<T: DeserializeOwned>(
    mut answer: impl FnMut(Result<T, String>) -> io::Result<()>,
) -> anyhow::Result<Exit> {
    let (mut input, mut line, mut exit) = (io::stdin().lock(), Vec::new(), Exit::Done);
    for number in 1_u64.. {
        line.clear();
        match input
            .by_ref()
            .take(LONGEST_LINE + 1)
            .read_until(b'\n', &mut line)? as u64
        {
            0 => break,
            length if length > LONGEST_LINE => {
                return Err(misuse(format!("line {number} is longer than 16 MiB")));
            }
            _ => {}
        }
        let json = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii();
        if json.is_empty() {
            continue;
        }
        let parsed = serde_json::from_slice(json).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            format!(
                "line {number}: {}",
                printable(&cause.chars().take(300).collect::<String>())
            )
        });
        if let Err(error) = &parsed {
            eprintln!("error: {error}");
            exit = Exit::Misuse;
        }
        answer(parsed)?;
    }
    Ok(exit)
}
