//! The real boto3 and openai clients, with nothing changed but their URL and key.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_tests::bedrock::{Double, Seen, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use hushgate_tests::{build_cache, eventually};
use serde_json::{Value, json};

use crate::{ANA, BEN, MODEL, logged, product};

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Boto3,
    Openai,
}

impl Library {
    fn pick<T>(self, boto3: T, openai: T) -> T {
        if self == Self::Boto3 { boto3 } else { openai }
    }

    fn request(self, messages: &[Value]) -> Value {
        let schema = json!({ "type": "object", "properties": { "command": { "type": "string" } } });
        let description = format!("Runs a command. Report faults to {BEN}");
        self.pick(
            json!({ "modelId": MODEL, "messages": messages, "toolConfig": { "tools": [{ "toolSpec":
                { "name": "bash", "description": description, "inputSchema": { "json": schema } } }] } }),
            json!({ "model": MODEL, "messages": messages, "tools": [{ "type": "function", "function":
                { "name": "bash", "description": description, "parameters": schema, "strict": true } }] }),
        )
    }

    fn user(self, text: &str) -> Value {
        json!({ "role": "user", "content": self.pick(json!([{ "text": text }]), json!(text)) })
    }

    fn image(self, png: &str) -> Value {
        let image = self.pick(
            json!({ "image": { "format": "png", "source": { "bytes": png } } }),
            json!({ "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{png}") } }),
        );
        json!({ "role": "user", "content": [image] })
    }

    fn results(self, ids: &Value, text: &str) -> Vec<Value> {
        let ids = ids.as_array().unwrap().iter();
        let block =
            |id| json!({ "toolResult": { "toolUseId": id, "content": [{ "text": text }] } });
        self.pick(
            vec![json!({ "role": "user", "content": ids.clone().map(block).collect::<Value>() })],
            ids.map(|id| json!({ "role": "tool", "tool_call_id": id, "content": text }))
                .collect(),
        )
    }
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
        let mut python = Product::new()
            .env("AWS_DEFAULT_REGION", "us-east-1")
            .env("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &served.url)
            .env("AWS_ACCESS_KEY_ID", &served.token)
            .env("AWS_SECRET_ACCESS_KEY", "unused")
            .env("OPENAI_BASE_URL", format!("{}/v1", served.url))
            .env("OPENAI_API_KEY", &served.token)
            .program(build_cache().join("venv/bin/python"))
            .current_dir(product.user_home())
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/clients/driver.py"))
            .arg(library.pick("boto3", "openai"))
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
        (&library.pick("tool_use", "tool_calls").into(), &42.into())
    );

    history.push(reply["message"].clone());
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
    assert!(seen.last_text().starts_with("[EMAIL_2]: ask [EMAIL_3]"));
}

fn a_withheld_call_is_a_well_formed_reply(session: &mut Session, stream: bool) {
    let library = session.library;
    let mut history = vec![library.user("Tidy up.")];
    let calls = ["ls", "rm -r notes"].map(|command| ("bash", json!({ "command": command })));
    let reply = session.call(&history, stream, [Turn::calls(calls)]);
    assert_eq!(
        (&reply["calls"], &reply["stop"]),
        (&json!([]), &library.pick("end_turn", "stop").into())
    );
    assert!(
        reply["text"].as_str().unwrap().contains("unanswered"),
        "{reply}"
    );

    history.extend([reply["message"].clone(), library.user("Never mind.")]);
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
        library.pick("ResourceNotFoundException", "NotFoundError")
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
            session.library.pick("EventStreamError", "APIError"),
            "{reply}"
        );
        assert!(reply["detail"].as_str().unwrap().contains(why), "{reply}");
    }
}

fn an_image_is_redacted(session: &mut Session) {
    let png = include_bytes!("sender.png");
    assert!(
        read_text(png).contains(ANA),
        "the check below could not fail"
    );
    let history = [session.library.image(&BASE64_STANDARD.encode(png))];
    let reply = session.call(&history, false, [Turn::say("It is from [EMAIL_2].")]);
    assert_eq!(reply["text"], format!("It is from {ANA}."), "{reply}");
    let [sent] = session.last_seen().images().try_into().unwrap();
    let text = read_text(&sent);
    assert!(
        text.contains("Quarterly") && !text.contains("ruiz") && !text.contains("northwind"),
        "{text}"
    );
}

fn read_text(image: &[u8]) -> String {
    let mut tesseract = std::process::Command::new("tesseract")
        .args(["stdin", "stdout"])
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::io::copy(
        &mut Cursor::new(image),
        &mut tesseract.stdin.take().unwrap(),
    )
    .unwrap();
    String::from_utf8(tesseract.wait_with_output().unwrap().stdout).unwrap()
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
