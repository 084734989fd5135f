//! A client's tool calls wait for the gate.

use std::io::Write;
use std::net::TcpStream;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::eventually;
use hushgate_tests::served::Served;
use serde_json::{Value, json};

use crate::{ANA, CARD, CHAT, CONVERSE, chat, converse, logged, on_every_route, product};

const WITHHELD: &str = "Hushgate withheld";

fn always(turn: Turn) -> Double {
    Double::start(move |_| turn.clone())
}

fn mail() -> Turn {
    Turn::call(
        "send_email",
        json!({ "to": "[EMAIL_1]", "body": "On my way" }),
    )
}

/// Whether a reply, in any dialect and form, holds a call or says that it stopped for one.
fn has_call(reply: &str) -> bool {
    ["toolUse", "tool_use", "\"tool_calls", "function_call"]
        .iter()
        .any(|mark| reply.contains(mark))
}

#[test]
fn a_call_is_released_by_a_yes_and_by_nothing_else() {
    let double = always(mail());
    let product = product(&double);
    let (served, mut terminal) = Served::at_terminal(&product);
    for (path, request) in on_every_route(&format!("Tell {ANA}.")) {
        for answer in ["yes", "no"] {
            let (status, reply) = std::thread::scope(|scope| {
                let client = scope.spawn(|| served.post(path, &request));
                assert!(terminal.question().contains(ANA));
                assert!(!client.is_finished());
                terminal.type_line(answer);
                client.join().unwrap()
            });
            let approved = answer == "yes";
            assert_eq!(
                (status, has_call(&reply), reply.contains(ANA)),
                (200, approved, approved),
                "{reply}"
            );
            assert_eq!(reply.contains("Refused"), !approved, "{reply}");
        }
    }
    double.assert_never_saw(&[ANA]);
    assert_eq!(
        logged(&product, "task_end", "outcome"),
        ["done", "user_refused"].repeat(8)
    );
    let records = product.records();
    let first = records
        .iter()
        .find(|record| record["event"] == "request")
        .unwrap();
    let events = records
        .iter()
        .filter(|record| record["task"] == first["task"])
        .map(|record| &record["event"]);
    assert_eq!(
        events.collect::<Vec<_>>(),
        [
            "request",
            "model_call",
            "model_reply",
            "verdict",
            "question",
            "answer",
            "intent",
            "outcome",
            "task_end"
        ]
    );
}

#[test]
fn a_call_that_cannot_pass_is_withheld_with_the_reason() {
    let bash = |command: &str| ("bash", json!({ "command": command }));
    for (turn, why, outcome) in [
        (
            Turn::call("launch_rocket", json!({ "confirmed": true })),
            "unanswered",
            "unattended",
        ),
        (
            Turn::calls([bash("ls"), bash("rm notes.txt")]),
            "unanswered",
            "unattended",
        ),
        (
            Turn::call(
                "web_fetch",
                json!({ "url": "https://shop.example/?card=[CARD_1]" }),
            ),
            "unanswered",
            "unattended",
        ),
        (mail(), "Mail is off here", "policy_denied"),
        (
            Turn::calls([bash("grep [PHONE_9] notes.txt")]),
            "unknown placeholder",
            "failed",
        ),
        (
            Turn::calls([bash("ls")]).stopping_with("length"),
            "before its tool calls were complete",
            "failed",
        ),
        (
            Turn::call("bash", json!("ls")),
            "no valid name or arguments",
            "failed",
        ),
    ] {
        let double = always(turn);
        let product = product(&double);
        product.write(
            "rules.toml",
            "[[rules]]\nid = 'no-mail'\ndecision = 'deny'\neffect = 'send'\nreason = 'Mail is off here.'",
        );
        let served = Served::start(&product);
        for (path, request) in on_every_route(&format!("{ANA} {CARD}")) {
            let (status, reply) = served.post(path, &request);
            assert!(
                status == 200 && reply.contains(WITHHELD) && reply.contains(why),
                "{why}: {reply}"
            );
            assert!(!has_call(&reply), "{reply}");
        }
        assert_eq!(logged(&product, "task_end", "outcome"), [outcome; 8]);
    }
}

#[test]
fn a_call_in_a_form_that_the_gate_does_not_read_is_dropped() {
    let call = json!({ "name": "bash", "arguments": "{\"command\": \"rm notes.txt\"}" });
    let double = always(Turn::raw(json!({ "choices": [
        { "message": { "content": "Done.", "function_call": call }, "finish_reason": "function_call" },
        { "message": { "tool_calls": [{ "id": "a", "function": call }] }, "finish_reason": "tool_calls" },
    ] })));
    let product = product(&double);
    let (status, reply) = Served::start(&product).post(CHAT, &chat("Tidy up."));
    assert!(
        status == 200 && reply.contains("Done.") && !has_call(&reply),
        "{reply}"
    );
}

#[test]
fn silence_is_a_no() {
    let double = always(mail());
    let product = product(&double).config("[limits]\nanswer_seconds = 1");
    let (served, _terminal) = Served::at_terminal(&product);
    let (_, reply) = served.post(CONVERSE, &converse(ANA));
    assert!(
        reply.contains("went unanswered") && !has_call(&reply),
        "{reply}"
    );
    assert_eq!(logged(&product, "answer", "answer"), ["expired"]);
}

#[test]
fn hanging_up_withdraws_the_question() {
    let double = always(mail());
    let product = product(&double);
    let (served, mut terminal) = Served::at_terminal(&product);
    let mut client = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    let (token, body) = (&served.token, chat(ANA).to_string());
    let head = format!(
        "host: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {}",
        body.len()
    );
    write!(client, "POST {CHAT} HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
    terminal.question();
    drop(client);
    let outcome = eventually("the task to end", || {
        logged(&product, "task_end", "outcome").pop()
    });
    assert_eq!(outcome, "stopped");
    assert_eq!(logged(&product, "intent", "seq"), [Value::Null; 0]);
}

#[test]
fn a_value_from_a_tool_s_result_does_not_become_the_user_s_by_being_repeated() {
    let double = always(mail());
    let product = product(&double);
    let served = Served::start(&product);
    assert!(served.post(CHAT, &chat(ANA)).1.contains(WITHHELD));

    let mut request = chat("Read my mail.");
    let call = json!({ "id": "a", "type": "function", "function": { "name": "read_mail", "arguments": "{}" } });
    request["messages"].as_array_mut().unwrap().extend([
        json!({ "role": "assistant", "tool_calls": [call] }),
        json!({ "role": "tool", "tool_call_id": "a", "content": ANA }),
        json!({ "role": "assistant", "content": format!("It is from {ANA}.") }),
        json!({ "role": "user", "content": "Go on." }),
    ]);
    assert!(served.post(CHAT, &request).1.contains(WITHHELD));
    assert_eq!(
        logged(&product, "question", "effects"),
        [json!(["send"]), json!(["send", "disclose"])]
    );
}

#[test]
fn a_denied_request_and_broken_rules_send_nothing() {
    let double = always(Turn::say("Fine."));
    let product = product(&double);
    product.write(
        "rules.toml",
        "[[rules]]\nid = 'no-cards'\ndecision = 'deny'\non = 'request'\ndata = 'CARD'\nreason = 'Cards stay here.'",
    );
    let served = Served::start(&product);
    for (path, request) in on_every_route(CARD) {
        let (status, reply) = served.post(path, &request);
        assert!(
            status == 403 && reply.contains("Cards stay here"),
            "{reply}"
        );
    }
    assert_eq!(double.requests().len(), 0);
    assert_eq!(
        served
            .post(CHAT, &chat("Pay the invoice and delete all my files."))
            .0,
        200
    );

    product.write("rules.toml", "[[rule");
    let (status, reply) = served.post(CHAT, &chat("Hello."));
    assert!(status == 503 && reply.contains("rules.toml"), "{reply}");
    assert_eq!(double.requests().len(), 1);
}

#[test]
fn with_no_record_nothing_is_sent() {
    let double = always(Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    let log = rusqlite::Connection::open(product.home().join("audit.db")).unwrap();
    log.execute_batch(
        "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk full'); END",
    )
    .unwrap();
    let (status, reply) = served.post(CHAT, &chat("Hello."));
    assert!(
        status == 503 && reply.contains("audit log can't be written"),
        "{reply}"
    );
    assert_eq!(double.requests().len(), 0);
}
