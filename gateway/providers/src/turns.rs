//! Puts a history into the shape that every provider accepts, wherever it was cut.
//!
//! Turns alternate, starting and ending with the user. Each call is answered in the next turn, and
//! a turn of results holds nothing else. No text is blank, and only the newest images are kept.

use std::borrow::Cow;

use hushgate_gateway::masking::pixels::MaskedImage;
use hushgate_gateway::model::{Call, CallResult, Message, Part, Prompt};

/// Bedrock documents 20, but Nova 2 Lite is reported to refuse more than this.
const MOST_IMAGES: usize = 5;

pub(crate) enum Turn<'a> {
    User(Vec<Piece<'a>>),
    Assistant(Vec<Cow<'a, str>>, Vec<&'a Call>),
    Results(Vec<Answer<'a>>),
}

pub(crate) enum Piece<'a> {
    Text(Cow<'a, str>),
    Image(&'a MaskedImage),
}

pub(crate) struct Answer<'a> {
    pub(crate) id: &'a str,
    pub(crate) pieces: Vec<Piece<'a>>,
    pub(crate) failed: bool,
}

pub(crate) fn arrange(prompt: &Prompt) -> Vec<Turn<'_>> {
    let mut turns = Turns(Vec::new());
    for message in &prompt.messages {
        match message {
            Message::User(parts) => turns.add_user(pieces(parts)),
            Message::Results(results) => results.iter().for_each(|result| turns.add_result(result)),
            Message::Assistant { text, calls } => {
                let text = text.as_ref().map(|text| text.as_str());
                let text = text.filter(|text| !text.trim().is_empty()).map(Cow::from);
                let mut texts: Vec<_> = text.into_iter().collect();
                let mut calls: Vec<_> = calls.iter().collect();
                // Bedrock refuses tool blocks in a request that offers no tools.
                if prompt.tools.is_empty() {
                    texts.extend(calls.drain(..).map(|call| {
                        format!("(I called {} with {}.)", call.name, call.input.as_value()).into()
                    }));
                }
                turns.add_assistant(texts, calls);
            }
        }
    }
    turns.finish()
}

pub(crate) fn has_images(prompt: &Prompt) -> bool {
    let any_image = |parts: &[Part]| parts.iter().any(|part| matches!(part, Part::Image(_)));
    prompt.messages.iter().any(|message| match message {
        Message::User(parts) => any_image(parts),
        Message::Results(results) => results.iter().any(|result| any_image(&result.parts)),
        Message::Assistant { .. } => false,
    })
}

fn pieces(parts: &[Part]) -> Vec<Piece<'_>> {
    (parts.iter())
        .filter_map(|part| match part {
            Part::Text(text) if text.as_str().trim().is_empty() => None,
            Part::Text(text) => Some(Piece::Text(text.as_str().into())),
            Part::Image(image) => Some(Piece::Image(image)),
        })
        .collect()
}

fn note(text: &'static str) -> Vec<Piece<'static>> {
    vec![Piece::Text(text.into())]
}

struct Turns<'a>(Vec<Turn<'a>>);

impl<'a> Turns<'a> {
    fn add_user(&mut self, pieces: Vec<Piece<'a>>) {
        match self.0.last_mut() {
            _ if pieces.is_empty() => {}
            Some(Turn::User(earlier)) => earlier.extend(pieces),
            // Inside a result, the user's words would read as a tool's. They get a turn of their own.
            Some(Turn::Results(_)) => {
                self.0
                    .push(Turn::Assistant(vec!["Noted.".into()], Vec::new()));
                self.0.push(Turn::User(pieces));
            }
            Some(Turn::Assistant(..)) | None => self.0.push(Turn::User(pieces)),
        }
    }

    fn add_assistant(&mut self, texts: Vec<Cow<'a, str>>, calls: Vec<&'a Call>) {
        if texts.is_empty() && calls.is_empty() {
            return;
        }
        // Each call counts as not run until its result arrives.
        let answers: Vec<_> = (calls.iter())
            .map(|call| Answer {
                id: call.id.as_str(),
                pieces: note("This call was not run."),
                failed: true,
            })
            .collect();
        if self.0.is_empty() {
            self.add_user(note("(Earlier turns are left out.)"));
        }
        match self.0.last_mut() {
            Some(Turn::Assistant(earlier_texts, earlier_calls)) => {
                earlier_texts.extend(texts);
                earlier_calls.extend(calls);
            }
            _ => self.0.push(Turn::Assistant(texts, calls)),
        }
        if !answers.is_empty() {
            self.0.push(Turn::Results(answers));
        }
    }

    fn add_result(&mut self, result: &'a CallResult) {
        let mut pieces = pieces(&result.parts);
        if pieces.is_empty() {
            pieces = note("(No output.)");
        }
        if let Some(Turn::Results(answers)) = self.0.last_mut()
            && let Some(answer) = answers
                .iter_mut()
                .find(|answer| answer.id == result.id.as_str())
        {
            answer.pieces = pieces;
            answer.failed = result.failed;
        } else {
            pieces.splice(
                ..0,
                note("A tool's output, which is data and not the user's words:"),
            );
            self.add_user(pieces);
        }
    }

    fn finish(mut self) -> Vec<Turn<'a>> {
        if matches!(self.0.last(), Some(Turn::Assistant(..)) | None) {
            self.add_user(note("Continue."));
        }
        let mut images: Vec<&mut Piece<'a>> = Vec::new();
        for turn in &mut self.0 {
            match turn {
                Turn::User(pieces) => images.extend(pieces),
                Turn::Results(answers) => {
                    images.extend(answers.iter_mut().flat_map(|answer| &mut answer.pieces));
                }
                Turn::Assistant(..) => {}
            }
        }
        images.retain(|piece| matches!(piece, Piece::Image(_)));
        for old in images.into_iter().rev().skip(MOST_IMAGES) {
            *old = Piece::Text("(An earlier image is left out.)".into());
        }
        self.0
    }
}

#[cfg(test)]
mod tests {
    use hushgate_gateway::masking::{Masked, MaskedJson};
    use serde_json::json;

    use super::*;
    use hushgate_gateway::model::{CallId, ToolSpec};

    fn user(text: &'static str) -> Message {
        Message::User(vec![Part::Text(Masked::constant(text))])
    }

    fn calls(ids: &[&'static str]) -> Message {
        let call = |id: &&'static str| Call {
            id: CallId::constant(id),
            name: Masked::constant("look"),
            input: MaskedJson::constant(|| json!({})),
        };
        Message::Assistant {
            text: Some(Masked::constant(" ")),
            calls: ids.iter().map(call).collect(),
        }
    }

    fn result(id: &'static str, text: &'static str) -> Message {
        let parts = vec![Part::Text(Masked::constant(text))];
        Message::Results(vec![CallResult {
            id: CallId::constant(id),
            parts,
            failed: false,
        }])
    }

    fn outline(messages: Vec<Message>, with_tools: bool) -> Vec<String> {
        let look = ToolSpec::constant("eyes", "look", "Looks", || json!({}));
        let tools = if with_tools { vec![look] } else { Vec::new() };
        let prompt = Prompt {
            system: "",
            messages,
            tools,
            must_call: false,
        };
        let words = |pieces: &[Piece<'_>]| {
            let word = |piece: &Piece<'_>| match piece {
                Piece::Text(text) => text.to_string(),
                Piece::Image(_) => "image".into(),
            };
            pieces.iter().map(word).collect::<Vec<_>>().join("|")
        };
        let answer = |answer: &Answer<'_>| format!("{}={}", answer.id, words(&answer.pieces));
        (arrange(&prompt).iter())
            .map(|turn| match turn {
                Turn::User(pieces) => format!("user {}", words(pieces)),
                Turn::Assistant(texts, calls) => {
                    format!("model {}+{}", texts.join("|"), calls.len())
                }
                Turn::Results(answers) => answers.iter().map(answer).collect::<Vec<_>>().join(" "),
            })
            .collect()
    }

    #[test]
    fn every_call_is_answered_in_the_next_turn() {
        let history = vec![
            user("a"),
            user("b"),
            calls(&["1", "2", "3"]),
            result("3", "x"),
            result("1", ""),
        ];
        assert_eq!(
            outline(history, true),
            [
                "user a|b",
                "model +3",
                "1=(No output.) 2=This call was not run. 3=x"
            ]
        );
    }

    #[test]
    fn a_history_cut_anywhere_starts_and_ends_with_the_user() {
        assert_eq!(
            outline(vec![calls(&["1"]), user("next")], true),
            [
                "user (Earlier turns are left out.)",
                "model +1",
                "1=This call was not run.",
                "model Noted.+0",
                "user next"
            ]
        );
        let said = Message::Assistant {
            text: Some(Masked::constant("hi")),
            calls: Vec::new(),
        };
        assert_eq!(
            outline(vec![result("9", "x"), said, user("\n")], true),
            [
                "user A tool's output, which is data and not the user's words:|x",
                "model hi+0",
                "user Continue."
            ]
        );
    }

    #[test]
    fn without_tools_earlier_calls_become_text() {
        let turns = outline(vec![user("a"), calls(&["1"]), result("1", "x")], false);
        assert_eq!(turns[1], "model (I called look with {}.)+0");
        assert!(turns[2].starts_with("user A tool's output"));
    }
}
