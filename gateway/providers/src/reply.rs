//! Checks a reply before anything can act on it, in the same way for both dialects.

use std::collections::HashSet;

use async_trait::async_trait;
use hushgate_gateway::model::{Message, ModelError, Prompt, Reply};

use crate::thinking;

/// One attempt at one call, in one dialect.
#[async_trait]
pub(crate) trait Converse: Sync {
    async fn converse(
        &self,
        id: &str,
        prompt: &Prompt,
        max_tokens: u16,
    ) -> Result<(Reply, Ending), ModelError>;
}

/// Why the model stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Words,
    Calls,
    CutOff,
}

/// Tool calls pass only from a reply that stopped in order to make them.
pub(crate) fn check(
    mut reply: Reply,
    ending: Ending,
    prompt: &Prompt,
) -> Result<Reply, ModelError> {
    let malformed = |why: &str| Err(ModelError::Malformed(why.into()));
    reply.text = thinking::strip(&reply.text);
    match (ending, reply.calls.is_empty()) {
        (Ending::CutOff, no_calls) if !no_calls || reply.text.is_empty() => {
            return Err(ModelError::CutOff);
        }
        (Ending::Words, false) => {
            return malformed("it holds a tool call, but did not stop for one");
        }
        (Ending::Words, true) if reply.text.is_empty() => return malformed("it is empty"),
        (Ending::Calls, true) => return malformed("it stopped for a tool call, but holds none"),
        _ => {}
    }

    let mut taken: HashSet<String> = (prompt.messages.iter())
        .flat_map(|message| match message {
            Message::Assistant { calls, .. } => calls.as_slice(),
            Message::User(_) | Message::Results(_) => &[],
        })
        .map(|call| call.id.as_str().to_owned())
        .collect();
    for call in &mut reply.calls {
        if !is_identifier(&call.name, "_-") {
            return malformed("a tool call has no valid name");
        }
        if !call.input.is_object() {
            return malformed("a tool call's arguments are not a JSON object");
        }
        // Local servers leave ids out or reuse them, and a history with such ids is refused.
        let mut number = taken.len();
        while !is_identifier(call.id.as_str(), "_-.:") || !taken.insert(call.id.clone()) {
            number += 1;
            call.id = format!("call_{number}");
        }
    }
    Ok(reply)
}

fn is_identifier(text: &str, punctuation: &str) -> bool {
    (1..=64).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use hushgate_gateway::model::RawCall;

    fn checked(text: &str, calls: &[(&str, Value)], ending: Ending) -> Result<Reply, ModelError> {
        let call = |(id, input): &(&str, Value)| RawCall {
            id: (*id).into(),
            name: "look".into(),
            input: input.clone(),
        };
        let calls = calls.iter().map(call).collect();
        let prompt = Prompt {
            system: "",
            messages: Vec::new(),
            tools: Vec::new(),
            must_call: false,
        };
        check(
            Reply {
                text: text.into(),
                calls,
                ..Reply::default()
            },
            ending,
            &prompt,
        )
    }

    #[test]
    fn calls_pass_only_when_the_model_stopped_for_them() {
        let call = [("a", json!({}))];
        assert!(checked("", &call, Ending::Calls).is_ok());
        assert!(matches!(
            checked("x", &call, Ending::Words),
            Err(ModelError::Malformed(_))
        ));
        assert!(matches!(
            checked("x", &call, Ending::CutOff),
            Err(ModelError::CutOff)
        ));
        assert!(matches!(
            checked("x", &[], Ending::Calls),
            Err(ModelError::Malformed(_))
        ));
        assert!(matches!(
            checked("", &[("a", json!("x"))], Ending::Calls),
            Err(ModelError::Malformed(_))
        ));
        assert!(matches!(
            checked("<think>hm", &[], Ending::CutOff),
            Err(ModelError::CutOff)
        ));
    }

    #[test]
    fn missing_and_repeated_ids_are_replaced() {
        let calls = ["call_2", "call_2", "", "a b"].map(|id| (id, json!({})));
        let reply = checked("", &calls, Ending::Calls).unwrap();
        let ids: Vec<_> = reply.calls.iter().map(|call| call.id.as_str()).collect();
        assert_eq!(ids, ["call_2", "call_3", "call_4", "call_5"]);
    }
}
