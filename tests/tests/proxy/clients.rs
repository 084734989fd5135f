//! The real boto3, openai and anthropic clients, with nothing changed but their URL and key.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_tests::bedrock::{Double, SIGNATURE, Seen, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use hushgate_tests::{build_cache, eventually};
use serde_json::{Value, json};

use crate::{ANA, BEN, MODEL, logged, product};
use hushgate_tests::leaks::read_image;

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Boto3,
    Openai,
    Responses,
    Anthropic,
}

impl Library {
    /// Its own, of one choice for each library in their order.
    fn pick<T>(self, choices: [T; 4]) -> T {
        choices.into_iter().nth(self as usize).unwrap()
    }

    fn request(self, messages: &[Value]) -> Value {
        let schema = json!({ "type": "object", "properties": { "command": { "type": "string" } } });
        let description = format!("Runs a command. Report faults to {BEN}");
        self.pick([
            json!({ "modelId": MODEL, "messages": messages, "toolConfig": { "tools": [{ "toolSpec":
                { "name": "bash", "description": description, "inputSchema": { "json": schema } } }] } }),
            json!({ "model": MODEL, "messages": messages, "tools": [{ "type": "function", "function":
                { "name": "bash", "description": description, "parameters": schema, "strict": true } }] }),
            json!({ "model": MODEL, "input": messages, "include": ["reasoning.encrypted_content"],
                "tools": [{ "type": "function", "name": "bash", "description": description, "parameters": schema, "strict": true }] }),
            json!({ "model": MODEL, "messages": messages, "max_tokens": 2000, "thinking": { "type": "enabled", "budget_tokens": 1024 },
                "tools": [{ "name": "bash", "description": description, "input_schema": schema }] }),
        ])
    }

    fn user(self, text: &str) -> Value {
        json!({ "role": "user", "content": if self == Self::Boto3 { json!([{ "text": text }]) } else { json!(text) } })
    }

    fn image(self, png: &str) -> Value {
        let url = format!("data:image/png;base64,{png}");
        let image = self.pick([
            json!({ "image": { "format": "png", "source": { "bytes": png } } }),
            json!({ "type": "image_url", "image_url": { "url": url } }),
            json!({ "type": "input_image", "image_url": url }),
            json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": png } }),
        ]);
        json!({ "role": "user", "content": [image] })
    }

    fn results(self, ids: &Value, text: &str) -> Vec<Value> {
        let result = |id| {
            self.pick([
                json!({ "toolResult": { "toolUseId": id, "content": [{ "text": text }] } }),
                json!({ "role": "tool", "tool_call_id": id, "content": text }),
                json!({ "type": "function_call_output", "call_id": id, "output": text }),
                json!({ "type": "tool_result", "tool_use_id": id, "content": text }),
            ])
        };
        let results = Vec::from_iter(ids.as_array().unwrap().iter().map(result));
        match self {
            Self::Boto3 | Self::Anthropic => vec![json!({ "role": "user", "content": results })],
            Self::Openai | Self::Responses => results,
        }
    }
}

/// What a reply adds to the history: a message, or a response's items.
fn said(reply: &Value) -> Vec<Value> {
    reply["message"]
        .as_array()
        .cloned()
        .unwrap_or(vec![reply["message"].clone()])
}

/// A Python client, the gateway, and a double that plays whatever turns are queued.
struct Session {
    library: Library,
    python: Child,
    replies: BufReader<ChildStdout>,
    turns: mpsc::Sender<Turn>,
    double: Double,
    _served: Served,
    product: Product,
}

impl Session {
    fn start(library: Library) -> Self {
        let (turns, queued) = mpsc::channel();
        let double = Double::start(move |_| queued.try_recv().unwrap());
        let product = product(&double);
        let served = Served::start(&product);
        let mut python = crate::client_of(&served)
            .program(build_cache().join("venv/bin/python"))
            .current_dir(product.user_home())
            .arg(concat!(
                env!("HUSHGATE_CHECKOUT"),
                "tests/clients/driver.py"
            ))
            .arg(library.pick(["boto3", "openai", "responses", "anthropic"]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(python.stdout.take().unwrap());
        Self {
            library,
            python,
            replies,
            turns,
            double,
            _served: served,
            product,
        }
    }

    fn call(
        &mut self,
        messages: &[Value],
        stream: bool,
        turns: impl IntoIterator<Item = Turn>,
    ) -> Value {
        turns
            .into_iter()
            .for_each(|turn| self.turns.send(turn).unwrap());
        self.send(messages, stream, false)
    }

    fn send(&mut self, messages: &[Value], stream: bool, hang_up: bool) -> Value {
        let order = json!({ "request": self.library.request(messages), "stream": stream, "hang_up": hang_up });
        writeln!(self.python.stdin.as_mut().unwrap(), "{order}").unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        assert!(
            !line.is_empty(),
            "the client failed; `make test` installs it"
        );
        serde_json::from_str(&line).unwrap()
    }

    fn last_seen(&self) -> Seen {
        self.double.requests().pop().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.python.kill();
        let _ = self.python.wait();
    }
}

#[test]
fn boto3_works_through_the_gateway() {
    works(Library::Boto3);
}

#[test]
fn openai_works_through_the_gateway() {
    works(Library::Openai);
}

#[test]
fn openai_s_responses_work_through_the_gateway() {
    works(Library::Responses);
}

#[test]
fn anthropic_works_through_the_gateway() {
    works(Library::Anthropic);
}

/// One session for all of it, since Python takes seconds to start.
fn works(library: Library) {
    let mut session = Session::start(library);
    for stream in [false, true] {
        a_conversation_with_parallel_calls(&mut session, stream);
        a_withheld_call_is_a_well_formed_reply(&mut session, stream);
        errors_keep_their_shape_and_are_retried(&mut session, stream);
    }
    a_stream_is_restored_at_any_split(&mut session);
    a_broken_stream_raises(&mut session);
    an_image_is_redacted(&mut session);
    hanging_up_ends_the_upstream_request(&mut session);
    session.double.assert_never_saw(&[ANA, BEN, "cleo.park"]);
    session.product.run(&["audit", "verify"]).exits(0);
}

fn a_conversation_with_parallel_calls(session: &mut Session, stream: bool) {
    let library = session.library;
    let mut history = vec![library.user(&format!("Find what {ANA} wrote."))];
    let calls = ["grep -r [EMAIL_2] notes", "ls notes"]
        .map(|command| ("bash", json!({ "command": command })));
    let turn = Turn::calls(calls)
        .saying("Looking for [EMAIL_2].")
        .billing(30, 12);
    let reply = session.call(&history, stream, [turn]);
    assert_eq!(session.last_seen().text(), "Find what [EMAIL_2] wrote.");
    assert_eq!(reply["text"], format!("Looking for {ANA}."), "{reply}");
    assert_eq!(
        reply["calls"],
        json!([["bash", { "command": format!("grep -r {ANA} notes") }], ["bash", { "command": "ls notes" }]])
    );
    assert_eq!(
        (&reply["stop"], &reply["tokens"]),
        (
            &library
                .pick(["tool_use", "tool_calls", "completed", "tool_use"])
                .into(),
            &42.into()
        )
    );

    history.extend(said(&reply));
    history.extend(library.results(
        &reply["ids"],
        &format!("{ANA}: ask cleo.park@fabrikam.example"),
    ));
    let reply = session.call(
        &history,
        stream,
        [Turn::say("[EMAIL_2] says to ask [EMAIL_3]")],
    );
    assert_eq!(
        reply["text"],
        format!("{ANA} says to ask cleo.park@fabrikam.example"),
        "{reply}"
    );
    let seen = session.last_seen();
    assert_eq!(
        seen.calls()[0].1,
        json!({ "command": "grep -r [EMAIL_2] notes" })
    );
    let thinks = matches!(library, Library::Responses | Library::Anthropic);
    assert_eq!(
        seen.holds(SIGNATURE),
        thinks,
        "signed thinking goes back as it came"
    );
    assert!(seen.last_text().starts_with("[EMAIL_2]: ask [EMAIL_3]"));
}

fn a_withheld_call_is_a_well_formed_reply(session: &mut Session, stream: bool) {
    let library = session.library;
    let mut history = vec![library.user("Tidy up.")];
    let calls = ["ls", "rm -r notes"].map(|command| ("bash", json!({ "command": command })));
    let reply = session.call(&history, stream, [Turn::calls(calls)]);
    assert_eq!(
        (&reply["calls"], &reply["stop"]),
        (
            &json!([]),
            &library
                .pick(["end_turn", "stop", "completed", "end_turn"])
                .into()
        )
    );
    assert!(
        reply["text"].as_str().unwrap().contains("unanswered"),
        "{reply}"
    );

    history.extend(
        said(&reply)
            .into_iter()
            .chain([library.user("Never mind.")]),
    );
    assert_eq!(
        session.call(&history, stream, [Turn::say("Fine.")])["text"],
        "Fine."
    );
}

fn errors_keep_their_shape_and_are_retried(session: &mut Session, stream: bool) {
    let library = session.library;
    let history = [library.user("Hello.")];
    let throttled = Turn::error(429, "ThrottlingException");
    assert_eq!(
        session.call(&history, stream, [throttled, Turn::say("Hi.")])["text"],
        "Hi."
    );

    let reply = session.call(
        &history,
        stream,
        [Turn::error(404, "ResourceNotFoundException")],
    );
    assert_eq!(
        reply["error"],
        if library == Library::Boto3 {
            "ResourceNotFoundException"
        } else {
            "NotFoundError"
        }
    );
    assert_eq!(reply["status"], 404);
    assert!(
        reply["detail"]
            .as_str()
            .unwrap()
            .contains("as the script asked")
    );
}

fn a_stream_is_restored_at_any_split(session: &mut Session) {
    let history = [session.library.user(ANA)];
    for length in [1, 2, 4, 7, 100] {
        let turn =
            Turn::say("[EMAIL_2]é, \\[EMAIL\\_1\\] [EMAIL_12] [EMAIL_2]").in_pieces_of(length);
        assert_eq!(
            session.call(&history, true, [turn])["text"],
            format!("{ANA}é, {BEN} [EMAIL_12] {ANA}")
        );
    }
}

fn a_broken_stream_raises(session: &mut Session) {
    let history = [session.library.user("Hello.")];
    let call = Turn::call("bash", json!({ "command": "ls" }));
    for (turn, why) in [
        (
            call.clone().then_error("throttlingException"),
            "as the script asked",
        ),
        (call.then_close(), "ended early"),
    ] {
        let reply = session.call(&history, true, [turn]);
        assert_eq!(
            reply["error"],
            session
                .library
                .pick(["EventStreamError", "APIError", "APIError", "APIStatusError"]),
            "{reply}"
        );
        assert!(reply["detail"].as_str().unwrap().contains(why), "{reply}");
    }
}

fn an_image_is_redacted(session: &mut Session) {
    let png = include_bytes!("sender.png");
    assert!(
        read_image(png).contains(ANA),
        "the check below could not fail"
    );
    let history = [session.library.image(&BASE64_STANDARD.encode(png))];
    let reply = session.call(&history, false, [Turn::say("It is from [EMAIL_2].")]);
    assert_eq!(reply["text"], format!("It is from {ANA}."), "{reply}");
    let [sent] = session.last_seen().images().try_into().unwrap();
    let text = read_image(&sent);
    assert!(
        text.contains("Quarterly") && !text.contains("ruiz") && !text.contains("northwind"),
        "{text}"
    );
}

fn hanging_up_ends_the_upstream_request(session: &mut Session) {
    let history = [session.library.user("Go on.")];
    session
        .turns
        .send(Turn::say("Words pass before the end.").then_hang())
        .unwrap();
    let reply = session.send(&history, true, true);
    assert!(
        reply["text"].as_str().unwrap().starts_with("Words"),
        "{reply}"
    );
    eventually("the upstream request to end", || {
        (session.double.hang_ups() == 1).then_some(())
    });
    eventually("the task's last record", || {
        logged(&session.product, "task_end", "outcome")
            .pop()
            .filter(|outcome| outcome == "stopped")
    });
    assert_eq!(
        session.call(&history, true, [Turn::say("Still here.")])["text"],
        "Still here."
    );
}
