//! Nothing of a client's goes upstream unmasked, whichever field it is in.

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use serde_json::{Value, json};

use crate::{ANA, BEN, CARD, CHAT, CONVERSE, chat, converse, logged, on_every_route, product};

fn echo() -> Double {
    Double::start(|seen| Turn::say(seen.last_text()))
}

fn full_converse() -> Value {
    let schema =
        json!({ "type": "object", "properties": { "to": { "description": "x", "enum": ["x"] } } });
    json!({
        "system": [{ "text": "x" }, { "cachePoint": { "type": "default" } }],
        "messages": [
            { "role": "user", "content": [{ "text": "x" }] },
            { "role": "assistant", "content": [
                { "reasoningContent": { "reasoningText": { "text": "x", "signature": "x" } } },
                { "text": "x" },
                { "toolUse": { "toolUseId": "a", "name": "look", "input": { "to": ["x"] } } },
            ] },
            { "role": "user", "content": [{ "toolResult": {
                "toolUseId": "a", "status": "success", "content": [{ "text": "x" }, { "json": { "to": "x" } }],
            } }] },
        ],
        "toolConfig": {
            "tools": [{ "toolSpec": { "name": "look", "description": "x", "inputSchema": { "json": schema } } }],
            "toolChoice": { "tool": { "name": "look" } },
        },
        "inferenceConfig": { "maxTokens": 9, "stopSequences": ["x"] },
        "additionalModelRequestFields": { "inferenceConfig": { "topK": 1 } },
        "additionalModelResponseFieldPaths": ["/x"],
        "guardrailConfig": { "guardrailIdentifier": "x", "guardrailVersion": "1" },
        "requestMetadata": { "who": "x" },
    })
}

fn full_chat() -> Value {
    let schema = json!({ "type": "object", "properties": { "to": { "default": "x" } } });
    json!({
        "model": "any-model",
        "messages": [
            { "role": "system", "content": "x" },
            { "role": "user", "name": "x", "content": [{ "type": "text", "text": "x" }] },
            { "role": "assistant", "content": null, "refusal": "x", "reasoning_content": "x", "tool_calls": [
                { "id": "a", "type": "function", "function": { "name": "look", "arguments": "{}" } },
            ] },
            { "role": "tool", "tool_call_id": "a", "content": "x" },
        ],
        "tools": [{ "type": "function", "function": { "name": "look", "description": "x", "parameters": schema } }],
        "tool_choice": "auto",
        "response_format": { "type": "json_schema", "json_schema": { "name": "x", "schema": schema } },
        "stop": ["x"], "seed": 1, "user": "x", "metadata": { "who": "x" },
    })
}

/// Copies of `node`, each with the address in one more place: as a value, as a key, or in a new field.
fn plantings(node: &Value) -> Vec<Value> {
    let mut all = vec![json!(ANA)];
    let mut plant = |key: &dyn Fn(&mut Value) -> &mut Value, child: &Value| {
        for planted in plantings(child) {
            let mut copy = node.clone();
            *key(&mut copy) = planted;
            all.push(copy);
        }
    };
    match node {
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| plant(&|copy| &mut copy[index], item));
        }
        Value::Object(members) => {
            members
                .iter()
                .for_each(|(key, member)| plant(&|copy| &mut copy[key], member));
            plant(&|copy| &mut copy["note"], &Value::Null);
            plant(&|copy| &mut copy[ANA], &Value::Null);
        }
        _ => {}
    }
    all
}

#[test]
fn a_value_in_any_place_is_masked_dropped_or_refused() {
    let double = Double::start(|_| Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    for (path, request) in [(CONVERSE, full_converse()), (CHAT, full_chat())] {
        assert_eq!(served.post(path, &request).0, 200);
        for planted in plantings(&request) {
            let (status, reply) = served.post(path, &planted);
            assert!(status == 200 || status == 400, "{planted}: {reply}");
        }
    }
    let requests = double.requests();
    assert!(
        requests
            .iter()
            .all(|seen| !seen.holds("ruiz") && !seen.holds(&served.token))
    );
    assert!(
        requests
            .iter()
            .filter(|seen| seen.holds("[EMAIL_1]"))
            .count()
            > 40
    );
    assert!(!json!(product.records()).to_string().contains("ruiz"));
}

#[test]
fn what_cannot_be_masked_is_refused_by_name() {
    let double = echo();
    let product = product(&double);
    let served = Served::start(&product);
    let source = json!({ "format": "x", "source": { "bytes": "AAAA" } });
    let in_s3 =
        json!({ "format": "png", "source": { "s3Location": { "uri": "s3://bucket/a.png" } } });
    let by_url = json!({ "url": format!("{}/a.png", double.url()) });
    for (path, block, why) in [
        (CONVERSE, json!({ "audio": source }), "audio is audio"),
        (CONVERSE, json!({ "video": source }), "is a video"),
        (
            CONVERSE,
            json!({ "document": source }),
            "messages[0].content[0].document is a document",
        ),
        (
            CONVERSE,
            json!({ "toolResult": { "toolUseId": "a", "content": [{ "document": source }] } }),
            "a document",
        ),
        (CONVERSE, json!({ "image": in_s3 }), "an image in S3"),
        (CONVERSE, json!({ "image": source }), "image can't be read"),
        (CONVERSE, json!({ "hologram": {} }), "hologram"),
        (
            CHAT,
            json!({ "type": "input_audio", "input_audio": {} }),
            "input_audio is audio",
        ),
        (CHAT, json!({ "type": "file", "file": {} }), "is a document"),
        (
            CHAT,
            json!({ "type": "video_url", "video_url": {} }),
            "is a video",
        ),
        (
            CHAT,
            json!({ "type": "image_url", "image_url": by_url }),
            "an image by URL",
        ),
    ] {
        let mut request = if path == CHAT { chat("") } else { converse("") };
        request["messages"][0]["content"] = json!([block]);
        let (status, reply) = served.post(path, &request);
        assert!(
            status == 400 && reply.contains(why),
            "expected {why:?}, got {status} {reply}"
        );
    }
    assert_eq!(double.requests().len(), 0);
    assert_eq!(logged(&product, "task_end", "outcome"), ["failed"; 11]);
}

#[test]
fn settings_and_schemas_arrive_as_they_were_sent() {
    let double = Double::start(|_| Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    let mut request = full_converse();
    request["toolConfig"]["tools"][0]["toolSpec"]["inputSchema"]["json"]["properties"]["password"] =
        json!({ "type": "integer", "maximum": 4_155_550_199_u64 });
    assert_eq!(served.post(CONVERSE, &request).0, 200);
    request.as_object_mut().unwrap().remove("requestMetadata");
    request["messages"][1]["content"]
        .as_array_mut()
        .unwrap()
        .remove(0);
    assert_eq!(double.requests()[0].body, request);
}

#[test]
fn escapes_and_ids_hide_nothing() {
    let double = Double::start(|_| Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    let mut request = full_chat();
    let call = &mut request["messages"][2]["tool_calls"][0];
    call["id"] = "415-555-0199".into();
    call["function"]["arguments"] = r#"{"to": "ben.okafor\u0040contoso.example"}"#.into();
    request["messages"][3]["tool_call_id"] = "415-555-0199".into();
    request["messages"][3]["content"] = r#"{"from": "ana.ruiz\u0040northwind.example"}"#.into();
    assert_eq!(served.post(CHAT, &request).0, 200);
    double.assert_never_saw(&["okafor", "ruiz", "555-0199"]);
}

#[test]
fn a_value_found_late_is_hidden_in_earlier_messages() {
    let double = echo();
    let product = product(&double);
    let served = Served::start(&product);
    let mut request = converse("my password is tangerine-Otter-77");
    request["system"] = json!([{ "text": "Never say tangerine-Otter-77 aloud." }]);
    assert!(
        served
            .post(CONVERSE, &request)
            .1
            .contains("my password is tangerine-Otter-77")
    );
    double.assert_never_saw(&["tangerine"]);
}

#[test]
fn a_value_keeps_json_replies_valid() {
    let double = Double::start(|_| Turn::say(r#"{"secret": "[SECRET_1]"}"#));
    let product = product(&double);
    let served = Served::start(&product);
    let mut request = chat(r"password: Tang\erine-77x");
    request["response_format"] = json!({ "type": "json_object" });
    let reply: Value = serde_json::from_str(&served.post(CHAT, &request).1).unwrap();
    let content = reply["choices"][0]["message"]["content"].as_str().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(content).unwrap(),
        json!({ "secret": r"Tang\erine-77x" })
    );
}

#[test]
fn one_client_cannot_restore_another_s_values() {
    let double = Double::start(|_| Turn::say("[EMAIL_1] [CARD_1]").in_pieces_of(100));
    let product = product(&double);
    let served = Served::start(&product);
    assert!(
        served
            .post(CHAT, &chat(&format!("{ANA} {CARD}")))
            .1
            .contains(CARD)
    );
    for (path, request) in on_every_route("What are [EMAIL_1] and [CARD_1]?") {
        let (status, reply) = served.post(path, &request);
        assert!(
            status == 200 && !reply.contains(ANA) && !reply.contains(CARD),
            "{reply}"
        );
    }

    std::thread::scope(|scope| {
        for client in 0..64 {
            let served = &served;
            scope.spawn(move || {
                let own = format!("client{client}@fabrikam.example");
                let (path, request) = &on_every_route(&own)[client % 4];
                let (status, reply) = served.post(path, request);
                assert!(
                    status == 200
                        && reply.contains(&own)
                        && reply.matches("@fabrikam").count() == 1,
                    "{reply}"
                );
            });
        }
    });
    double.assert_never_saw(&["fabrikam", ANA, CARD]);
    product.run(&["audit", "verify"]).exits(0);
}

#[test]
fn names_keep_their_placeholders_as_a_conversation_grows() {
    let double = echo();
    let product = Product::new()
        .envs(double.env())
        .config(&double.openai_config());
    let served = Served::start(&product);
    let mut request = chat(&format!(
        "Please tell Margaret Lindqvist to write to {BEN} today."
    ));
    assert!(served.post(CHAT, &request).1.contains("Margaret Lindqvist"));
    request["messages"].as_array_mut().unwrap().extend([
        json!({ "role": "assistant", "content": "I told Margaret Lindqvist." }),
        json!({ "role": "user", "content": format!("Now ask Rajesh Venkataraman at {ANA} about it.") }),
    ]);
    assert!(
        served
            .post(CHAT, &request)
            .1
            .contains("Rajesh Venkataraman")
    );
    assert_eq!(
        double.requests()[1].text(),
        format!(
            "{}\nI told [PERSON_1].\nNow ask [PERSON_2] at [EMAIL_2] about it.",
            double.requests()[0].text()
        )
    );
    double.assert_never_saw(&["Lindqvist", "Rajesh", ANA, BEN]);
}

#[test]
fn text_only_mode_refuses_images() {
    let double = echo();
    let product = product(&double).config("text_only = true");
    let served = Served::start(&product);
    let mut request = converse("");
    request["messages"][0]["content"][0] =
        json!({ "image": { "format": "png", "source": { "bytes": "AAAA" } } });
    let (status, reply) = served.post(CONVERSE, &request);
    assert!(status == 400 && reply.contains("text-only"), "{reply}");
    assert_eq!(double.requests().len(), 0);
}
