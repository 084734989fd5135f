//! From what a command printed to its result.

use anyhow::Result;
use hushgate_gateway::masking::Detector;
use hushgate_gateway::toolset::{Author, Output, Piece};
use hushgate_policy::{Conduct, Search, Showing, Within};

use super::process::{Ended, MOST_CAPTURED, TIME_LIMIT};

const MOST_SHOWN: usize = 32 * 1024;
const STOPPED: &str = "The sandbox stopped some of this command: it may only read, and not key files or what the rules protect.";
/// How programs word the two errors that the sandbox gives.
const REFUSALS: [&str; 2] = ["permission denied", "operation not permitted"];

pub(super) fn report(ended: Ended, conduct: &Conduct, detector: &Detector) -> Result<Output> {
    let errors = String::from_utf8_lossy(&ended.errors);
    let was_stopped =
        conduct.sandbox.is_some() && REFUSALS.iter().any(|it| errors.to_lowercase().contains(it));
    let is_one_file = matches!(
        conduct.showing,
        Showing::Text {
            is_one_file: true,
            ..
        } | Showing::Withheld
    );
    let (mut text, mut is_cut) = (
        decode(&ended.output, is_one_file),
        ended.output.len() == MOST_CAPTURED,
    );
    let mut status = ended.status;
    let with_errors = match &conduct.showing {
        Showing::Found(search) => {
            text = found(&text, search, detector)?;
            // The search's own status would tell of the lines that are left out.
            status = status.map(|it| {
                if it > 1 || search.within == Within::FileName {
                    it
                } else {
                    text.is_empty().into()
                }
            });
            false
        }
        Showing::Text { with_errors, .. } => *with_errors,
        Showing::Withheld => true,
    };
    if with_errors {
        text += &errors;
    }
    if is_cut || text.len() > MOST_SHOWN {
        // Half a card number would no longer be recognised and masked, so whole lines are kept.
        text.truncate(text.floor_char_boundary(MOST_SHOWN));
        text.truncate(text.rfind('\n').unwrap_or(0));
        is_cut = true;
    }
    let ending = status.map_or(
        format!("It was ended after {} seconds", TIME_LIMIT.as_secs()),
        |it| format!("Exit status {it}"),
    );
    let failure = match status {
        _ if was_stopped => Some("the sandbox stopped it".to_owned()),
        Some(0) => None,
        _ => Some(ending.to_lowercase()),
    };

    // The vault can't read text in another encoding, and a model can.
    let is_unreadable = text.contains([char::REPLACEMENT_CHARACTER, '\0']);
    if conduct.showing == Showing::Withheld || is_unreadable {
        let says_little = text.trim().is_empty() || status.is_none_or(|it| it > 1);
        let notes = [
            (true, text.trim()),
            (is_cut, "(cut short)"),
            (says_little, &format!("({ending})")),
            (was_stopped, STOPPED),
        ];
        let lines = notes
            .iter()
            .filter(|(is_due, words)| *is_due && !words.is_empty());
        return Ok(Output {
            pieces: lines
                .map(|(_, words)| Piece::new(Author::Anyone, *words))
                .collect(),
            is_withheld: true,
            // A failure changes what a reply may claim, so a model could test content with it.
            failure: failure.filter(|_| conduct.sandbox.is_none()),
            notice: was_stopped.then(|| STOPPED.to_owned()),
            ..Output::default()
        });
    }
    let advice = if was_stopped {
        format!(" {STOPPED} With `outside`, the user is asked to let it run freely.")
    } else {
        String::new()
    };
    let heading = format!(
        "{ending}.{advice} Output{}:",
        if is_cut { ", cut short" } else { "" }
    );
    Ok(Output {
        pieces: vec![
            Piece::new(Author::User, heading),
            Piece::new(Author::Anyone, text),
        ],
        failure,
        notice: was_stopped.then(|| STOPPED.to_owned()),
        ..Output::default()
    })
}

/// One file's byte-order mark must not turn the next file into UTF-16 that no detector can read.
fn decode(bytes: &[u8], is_one_file: bool) -> String {
    match is_one_file {
        true => encoding_rs::UTF_8.decode(bytes).0.into_owned(),
        false => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// The lines that the search would have found in masked text too.
fn found(output: &str, search: &Search, detector: &Detector) -> Result<String> {
    let mut kept = String::new();
    for line in output.lines() {
        let (file, rest) = line
            .split_once('\0')
            .map_or((None, line), |(file, rest)| (Some(file), rest));
        let (searched, start) = match search.within {
            Within::Line => (rest, 0),
            Within::NumberedLine => (rest.split_once(':').map_or("", |(_, text)| text), 0),
            Within::FileName => (rest, rest.rfind('/').map_or(0, |at| at + 1)),
        };
        if detector.matches_pattern(searched, start, &search.pieces, search.ignores_case)? {
            kept.extend(
                file.into_iter()
                    .flat_map(|file| [file, ":"])
                    .chain([rest, "\n"]),
            );
        }
        if kept.len() > MOST_SHOWN {
            break;
        }
    }
    Ok(kept)
}
