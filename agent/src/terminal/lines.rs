//! How events read on a terminal.

use hushgate_gateway::hub::{Answer, Card, Channel, Question, Wants};
use hushgate_policy::printable;

/// Keeps line breaks, and shows every other control character as text, so that nothing from a
/// model or a page can move the cursor or repaint a question.
pub(crate) fn plain(text: &str) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| printable(&line.replace('\t', "    ")))
        .collect();
    lines.join("\n")
}

pub(super) fn card(card: &Card) -> String {
    let mut text = plain(card.title.expose());
    for line in &card.lines {
        text.push_str("\n- ");
        text.push_str(&plain(line.expose()));
    }
    text
}

/// The details come first, so that the question is the last thing a screen reader says.
pub(super) fn question(question: &Question) -> String {
    let mut text = String::new();
    for line in plain(question.details.shown.expose()).lines() {
        text.push_str(&format!("  {line}\n"));
    }
    text + &with_choices(&plain(question.text.shown.expose()), question)
}

pub(super) fn with_choices(prompt: &str, question: &Question) -> String {
    match question.wants {
        Wants::Approval { .. } => format!("{prompt} [yes/no] "),
        Wants::Words => format!("{prompt} "),
    }
}

pub(super) fn settled(answer: &Answer, channel: Option<Channel>) -> String {
    let how = match channel {
        Some(Channel::Voice) => " by voice",
        Some(Channel::Console) => " in the console",
        Some(Channel::Menu) => " in the menu bar",
        Some(Channel::TouchId) => " by Touch ID",
        _ => "",
    };
    match answer {
        Answer::Approved | Answer::ApprovedForTask => format!("Approved{how}."),
        Answer::Refused => format!("Refused{how}."),
        Answer::Words(words) => format!("Answered{how}: {}", plain(words.expose())),
        _ => "No answer.".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_text_and_line_breaks_stay() {
        let shown = plain("one\r\n\u{1b}[2Ktwo\rthree");
        assert_eq!(shown.lines().count(), 2);
        assert!(shown.chars().all(|c| c == '\n' || !c.is_control()));
        assert!(shown.contains("two") && shown.contains("three"));
    }
}
