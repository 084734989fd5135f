//! Removes the reasoning that some models write into their text.

/// Nova's first generation uses the first pair; Nemotron and most local models use the second.
const TAGS: [(&str, &str); 2] = [("<thinking>", "</thinking>"), ("<think>", "</think>")];

/// The text without its thinking, trimmed.
pub(crate) fn strip(text: &str) -> String {
    let mut text = text.to_owned();
    for (open, close) in TAGS {
        let mut kept = String::new();
        let mut rest = text.as_str();
        // A chat template may write the opening tag itself, so that the reply has only the close.
        if let Some((_, after)) = rest
            .split_once(close)
            .filter(|(before, _)| !before.contains(open))
        {
            rest = after;
        }
        while let Some((before, inside)) = rest.split_once(open) {
            kept.push_str(before);
            rest = inside.split_once(close).map_or("", |(_, after)| after);
        }
        text = kept + rest;
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn thinking_is_removed_closed_or_not() {
        for (reply, kept) in [
            ("<thinking>a\nb</thinking>\nDone.", "Done."),
            (
                "One <think>a</think>two <thinking>b</thinking>three",
                "One two three",
            ),
            ("Sure. <thinking>cut off", "Sure."),
            ("opened by the template</think>Yes.", "Yes."),
            ("I think 1 < 2.", "I think 1 < 2."),
        ] {
            assert_eq!(strip(reply), kept);
        }
    }
}
