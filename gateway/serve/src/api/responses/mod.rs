//! OpenAI's Responses: its allow-list, and its replies whole and streamed.

mod request;

use hushgate_gateway::masking::Restoring;
use hushgate_providers::parse_arguments;
use serde_json::{Value, json};

pub(super) use self::request::REQUEST;
use super::fault::{Fault, malformed};
use super::reply::{
    Broken, Events, Heard, RawCall, Restorer, Ruling, Words, event, list, string, usage,
};

/// A reply. The client's items are built afresh from the upstream's, and so are their events.
#[derive(Default)]
pub(super) struct Response {
    /// `None` if it comes whole.
    events: Option<Events>,
    bytes: Vec<u8>,
    response: Value,
    /// The items as the model wrote them.
    given: Vec<Value>,
    /// The items as the client has them.
    output: Vec<Value>,
    /// The message that is being streamed, and its restored words so far.
    open: Option<(Value, String)>,
    words: Words,
    /// The events that wait to be sent.
    ready: Vec<u8>,
    sequence: u64,
}

/// A search among the client's own tools. It has no name.
const SEARCH: &str = "tool_search_call";

fn is_call(item: &&Value) -> bool {
    ["function_call", "custom_tool_call", SEARCH].contains(&string(&item["type"]))
}

fn text_of(item: &Value) -> String {
    list(&item["content"])
        .iter()
        .map(|part| part["text"].as_str().unwrap_or(string(&part["refusal"])))
        .collect()
}

fn text_part(text: &str) -> Value {
    json!({ "type": "output_text", "text": text, "annotations": [] })
}

/// The response with these items, and none of the upstream's own.
fn with_output(mut response: Value, output: &[Value]) -> Value {
    if let Some(fields) = response.as_object_mut() {
        fields.remove("output_text");
        fields.insert("output".into(), output.into());
    }
    response
}

impl Response {
    pub(super) fn new(streaming: bool, wants_json: bool) -> Self {
        Self {
            events: streaming.then(Events::default),
            words: Words::new(wants_json),
            ..Self::default()
        }
    }

    fn take(&mut self, mut given: Value, restoring: Restoring) -> Result<(), Broken> {
        match string(&given["type"]).to_owned().as_str() {
            kind @ ("response.created" | "response.in_progress") => self.emit(
                kind,
                json!({ "response": with_output(given["response"].take(), &[]) }),
            ),
            "response.output_item.added" if given["item"]["type"] == "message" => {
                self.begin_message(&given["item"], restoring)
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                let text = self.words.push(string(&given["delta"]), restoring);
                self.add_words(&text);
            }
            "response.output_item.done" => self.finish_item(given["item"].take(), restoring),
            "response.completed" | "response.incomplete" => {
                self.response = given["response"].take()
            }
            kind @ ("error" | "response.failed") => {
                self.end_message(restoring);
                if kind != "error" {
                    given["response"] = with_output(given["response"].take(), &self.output);
                }
                return Err(Broken::Upstream(event(&given)));
            }
            _ => {}
        }
        Ok(())
    }

    fn emit(&mut self, kind: &str, mut payload: Value) {
        if self.events.is_some() {
            (payload["type"], payload["sequence_number"]) = (kind.into(), self.sequence.into());
            self.sequence += 1;
            self.ready.extend(event(&payload));
        }
    }

    /// An event about the item with this id, which is the next in the output.
    fn emit_about(&mut self, kind: &str, id: &Value, mut payload: Value) {
        (payload["item_id"], payload["output_index"]) = (id.clone(), self.output.len().into());
        self.emit(kind, payload);
    }

    fn begin_item(&mut self, item: &Value) {
        self.emit(
            "response.output_item.added",
            json!({ "output_index": self.output.len(), "item": item }),
        );
    }

    fn end_item(&mut self, item: Value) {
        self.emit(
            "response.output_item.done",
            json!({ "output_index": self.output.len(), "item": item }),
        );
        self.output.push(item);
    }

    fn begin_message(&mut self, given: &Value, restoring: Restoring) {
        self.end_message(restoring);
        let mut item = json!({ "type": "message", "id": given["id"], "role": "assistant", "status": "in_progress", "content": [] });
        given
            .get("phase")
            .inspect(|phase| item["phase"] = (*phase).clone());
        self.begin_item(&item);
        self.emit_about(
            "response.content_part.added",
            &given["id"],
            json!({ "content_index": 0, "part": text_part("") }),
        );
        self.open = Some((item, String::new()));
    }

    fn add_words(&mut self, text: &str) {
        if let Some((item, so_far)) = self.open.as_mut().filter(|_| !text.is_empty()) {
            so_far.push_str(text);
            let id = item["id"].clone();
            self.emit_about(
                "response.output_text.delta",
                &id,
                json!({ "content_index": 0, "delta": text, "logprobs": [] }),
            );
        }
    }

    fn end_message(&mut self, restoring: Restoring) {
        let rest = self.words.finish(restoring);
        self.add_words(&rest);
        let Some((mut item, text)) = self.open.take() else {
            return;
        };
        self.emit_about(
            "response.output_text.done",
            &item["id"],
            json!({ "content_index": 0, "text": text, "logprobs": [] }),
        );
        self.emit_about(
            "response.content_part.done",
            &item["id"],
            json!({ "content_index": 0, "part": text_part(&text) }),
        );
        (item["status"], item["content"]) = ("completed".into(), json!([text_part(&text)]));
        self.end_item(item);
    }

    /// A call waits for the gate, and an item of any unknown kind is left out.
    fn finish_item(&mut self, item: Value, restoring: Restoring) {
        if item["type"] == "message" {
            if self.open.is_none() {
                self.begin_message(&item, restoring);
                let text = self.words.push(&text_of(&item), restoring);
                self.add_words(&text);
            }
            self.end_message(restoring);
        } else if item["type"] == "reasoning" {
            self.end_message(restoring);
            let restore = |part: &Value| json!({ "type": "summary_text", "text": Words::default().whole(string(&part["text"]), restoring) });
            let summary: Vec<_> = list(&item["summary"]).iter().map(restore).collect();
            let shown = json!({ "type": "reasoning", "id": item["id"], "summary": summary, "encrypted_content": item["encrypted_content"] });
            self.begin_item(&shown);
            self.end_item(shown);
        }
        self.given.push(item);
    }

    fn release(&mut self, call: RawCall, given: &Value) {
        if given["type"] == SEARCH {
            let item = json!({ "type": SEARCH, "id": given["id"], "call_id": call.id, "execution": "client", "status": "completed", "arguments": call.input });
            self.begin_item(&item);
            return self.end_item(item);
        }
        let (field, events, text) = match given["type"] == "function_call" {
            true => (
                "arguments",
                "response.function_call_arguments",
                call.input.to_string(),
            ),
            false => (
                "input",
                "response.custom_tool_call_input",
                string(&call.input["input"]).to_owned(),
            ),
        };
        let mut item = json!({ "type": given["type"], "id": given["id"], "call_id": call.id, "name": call.name, "status": "in_progress", field: "" });
        given
            .get("namespace")
            .inspect(|it| item["namespace"] = (*it).clone());
        self.begin_item(&item);
        self.emit_about(
            &format!("{events}.delta"),
            &given["id"],
            json!({ "delta": text }),
        );
        self.emit_about(
            &format!("{events}.done"),
            &given["id"],
            json!({ "name": call.name, field: text }),
        );
        (item["status"], item[field]) = ("completed".into(), text.into());
        self.end_item(item);
    }
}

impl Restorer for Response {
    fn feed(
        &mut self,
        bytes: &[u8],
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken> {
        let Some(events) = &mut self.events else {
            self.bytes.extend_from_slice(bytes);
            return Ok(());
        };
        let fed = events
            .feed(bytes)
            .into_iter()
            .try_for_each(|given| self.take(given?, restoring));
        ready.append(&mut self.ready);
        fed
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        if self.events.is_none() {
            self.response = serde_json::from_slice(&self.bytes).unwrap_or_default();
        }
        if !self.response["output"].is_array() {
            return Err(malformed("it is not a response, or it ended early"));
        }
        let items = if self.given.is_empty() {
            list(&self.response["output"])
        } else {
            &self.given
        };
        let call = |item: &Value| RawCall {
            id: string(&item["call_id"]).into(),
            name: if item["type"] == SEARCH {
                "tool_search"
            } else {
                string(&item["name"])
            }
            .into(),
            input: if item["type"] != "custom_tool_call" {
                parse_arguments(item["arguments"].clone())
            } else {
                json!({ "input": string(&item["input"]) })
            },
        };
        Ok(Heard {
            text: items
                .iter()
                .filter(|item| item["type"] == "message")
                .map(text_of)
                .collect(),
            calls: items.iter().filter(is_call).map(call).collect(),
            calls_are_whole: self.response["status"] == "completed",
            usage: usage(&self.response["usage"], ["input_tokens", "output_tokens"]),
            verbatim: items
                .iter()
                .filter_map(|item| Some(item["encrypted_content"].as_str()?.to_owned()))
                .collect(),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        if self.given.is_empty() {
            list(&self.response["output"])
                .to_vec()
                .into_iter()
                .for_each(|item| self.finish_item(item, restoring));
        }
        self.end_message(restoring);
        match ruling {
            Ruling::Release(calls) => calls
                .into_iter()
                .zip(std::mem::take(&mut self.given).iter().filter(is_call))
                .for_each(|(call, given)| self.release(call, given)),
            Ruling::Withhold(note) => {
                self.begin_message(&json!({ "id": "msg_hushgate" }), restoring);
                self.add_words(&note);
                self.end_message(restoring);
            }
        }
        let response = with_output(self.response.take(), &self.output);
        if self.events.is_none() {
            return response.to_string().into_bytes();
        }
        self.emit(
            if response["status"] == "incomplete" {
                "response.incomplete"
            } else {
                "response.completed"
            },
            json!({ "response": response }),
        );
        std::mem::take(&mut self.ready)
    }
}

/// Ends a stream that has begun. Some clients read the error at the top, and some under `error`.
pub(super) fn error_event(mut body: Value) -> Vec<u8> {
    (body["type"], body["sequence_number"]) = ("error".into(), 0.into());
    (body["code"], body["message"]) = (
        body["error"]["type"].clone(),
        body["error"]["message"].clone(),
    );
    event(&body)
}
