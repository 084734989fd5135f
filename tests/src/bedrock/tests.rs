//! The double's own refusals. Each case is one change to a request that it accepts.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::*;

const LITE: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse";
const MICRO: &str = "/model/us.amazon.nova-micro-v1%3A0/converse";
const CHAT: &str = "/v1/chat/completions";

fn png(width: u32) -> String {
    let mut file = Cursor::new(Vec::new());
    image::GrayImage::new(width, 1)
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    BASE64_STANDARD.encode(file.into_inner())
}

fn picture() -> Value {
    json!({ "image": { "format": "png", "source": { "bytes": png(1) } } })
}

fn converse() -> Value {
    json!({
        "system": [{ "text": "Be brief." }],
        "messages": [
            { "role": "user", "content": [picture(), { "text": "Look." }] },
            { "role": "assistant", "content": [{ "toolUse": { "toolUseId": "a", "name": "look", "input": {} } }] },
            { "role": "user", "content": [{ "toolResult": { "toolUseId": "a", "content": [{ "text": "A cat." }], "status": "error" } }] },
        ],
        "inferenceConfig": { "maxTokens": 100, "temperature": 0 },
        "additionalModelRequestFields": {},
        "toolConfig": {
            "tools": [{ "toolSpec": { "name": "look", "description": "Looks.", "inputSchema": { "json": { "type": "object" } } } }],
            "toolChoice": { "any": {} },
        },
    })
}

fn chat() -> Value {
    let image = json!({ "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{}", png(1)) } });
    json!({
        "model": "any",
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": [image, { "type": "text", "text": "Look." }] },
            { "role": "assistant", "tool_calls": [{ "id": "a", "function": { "name": "look", "arguments": "{}" } }] },
            { "role": "tool", "tool_call_id": "a", "content": "A cat." },
        ],
        "tools": [{ "type": "function", "function": { "name": "look" } }],
    })
}

fn changed(mut body: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match body.pointer_mut(parent).unwrap() {
        Value::Array(items) => match key.parse::<usize>() {
            Ok(index) => items[index] = value,
            Err(_) => items.push(value),
        },
        object => object[key] = value,
    }
    body
}

fn post(double: &Double, path: &str, authorization: &str, body: &Value) -> (u16, String) {
    #[expect(deprecated, reason = "ring is the one TLS library that is linked")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::blocking::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap();
    let request = client
        .post(double.url() + path)
        .header("authorization", authorization);
    let response = request
        .header("x-amz-date", "20260101T000000Z")
        .json(body)
        .send()
        .unwrap();
    (response.status().as_u16(), response.text().unwrap())
}

fn assert_refusals(path: &str, valid: &Value, cases: Vec<(&str, Value, &str)>) {
    let double = Double::start(|_| Turn::say("Fine."));
    let key = format!("Bearer {API_KEY}");
    assert_eq!(
        post(&double, path, &key, valid).0,
        200,
        "{:?}",
        double.rejections()
    );
    let count = cases.len();
    for (pointer, value, why) in cases {
        let (status, reply) = post(&double, path, &key, &changed(valid.clone(), pointer, value));
        assert!(
            status == 400 && reply.contains(why),
            "{pointer}: expected {why:?}, got {reply}"
        );
    }
    assert_eq!(
        (double.requests().len(), double.rejections().len()),
        (count + 1, count)
    );
}

#[test]
fn it_refuses_a_history_out_of_order() {
    let said = |role| json!({ "role": role, "content": [{ "text": "Hi." }] });
    let call = converse()["messages"][1]["content"][0].clone();
    assert_refusals(
        LITE,
        &converse(),
        vec![
            ("/messages", json!([]), "must start with a user"),
            ("/messages/0", said("assistant"), "must start with a user"),
            ("/messages/-", said("user"), "must alternate"),
            ("/messages/-", said("assistant"), "must end with a user"),
            (
                "/messages/0/role",
                json!("system"),
                "unknown variant `system`",
            ),
            ("/messages/0/content", json!([]), "no content"),
            (
                "/messages/2/content/0",
                json!({ "cachePoint": { "type": "default" } }),
                "expected toolResult",
            ),
            (
                "/messages/2/content/-",
                json!({ "text": "And." }),
                "holds other content",
            ),
            (
                "/messages/2/content/0/toolResult/toolUseId",
                json!("b"),
                "answers no open",
            ),
            ("/messages/1/content/-", call, "is repeated"),
            (
                "/messages/1/content/0/toolUse/toolUseId",
                json!("a b"),
                "toolUseId",
            ),
            ("/toolConfig", Value::Null, "need a toolConfig"),
        ],
    );
}

#[test]
fn it_refuses_bad_blocks() {
    let cache_point = json!({ "cachePoint": { "type": "default" } });
    let image = "/messages/0/content/0/image";
    assert_refusals(
        LITE,
        &converse(),
        vec![
            ("/system/0/text", json!(""), "blank"),
            ("/messages/0/content/1/text", json!(" \n"), "blank"),
            (
                "/messages/2/content/0/toolResult/content/0/text",
                json!(""),
                "blank",
            ),
            (
                "/messages/2/content/0/toolResult/content",
                json!([]),
                "error result has no content",
            ),
            (
                "/messages/0/content/1/image",
                picture()["image"].clone(),
                "line 1",
            ),
            (
                "/messages/1/content/-",
                picture(),
                "assistant message holds an image",
            ),
            (
                "/messages/0/content",
                json!(vec![picture(); 6]),
                "too many images",
            ),
            (
                &format!("{image}/format"),
                json!("bmp"),
                "not an image format",
            ),
            (&format!("{image}/format"), json!("jpeg"), "not jpeg"),
            (
                &format!("{image}/source/bytes"),
                json!(png(8001)),
                "8000 pixels",
            ),
            (
                &format!("{image}/source/bytes"),
                json!("AAAA".repeat(1_250_001)),
                "3.75 MB",
            ),
            (
                "/system",
                json!(vec![cache_point; 5]),
                "too many cache points",
            ),
        ],
    );
}

#[test]
fn it_refuses_tools_and_settings_that_nova_lacks() {
    let tool = "/toolConfig/tools/0/toolSpec";
    let high = json!({ "type": "enabled", "maxReasoningEffort": "high" });
    assert_refusals(
        LITE,
        &converse(),
        vec![
            ("/toolConfig/tools", json!([]), "is empty"),
            (
                "/toolConfig/tools/-",
                json!({ "cachePoint": { "type": "default" } }),
                "cachePoint",
            ),
            (
                "/toolConfig/toolChoice",
                json!({ "tool": { "name": "other" } }),
                "not a tool",
            ),
            (&format!("{tool}/name"), json!("look-up"), "not valid"),
            (&format!("{tool}/description"), json!(""), "is empty"),
            (&format!("{tool}/strict"), json!(true), "strict"),
            (
                &format!("{tool}/inputSchema/json/title"),
                json!("Look"),
                "at its root",
            ),
            (
                &format!("{tool}/inputSchema/json/properties"),
                json!({ "a": { "$ref": "#" } }),
                "$ref",
            ),
            ("/replyConfig", json!({}), "replyConfig"),
            ("/inferenceConfig/maxTokens", json!(0), "out of range"),
            ("/inferenceConfig/temperature", json!(1.5), "out of range"),
            (
                "/additionalModelRequestFields/reasoningConfig",
                high,
                "high effort",
            ),
        ],
    );
    let words = changed(
        converse(),
        "/messages/0/content/0",
        json!({ "text": "Hi." }),
    );
    assert_refusals(
        MICRO,
        &words,
        vec![
            ("/messages/0/content/0", picture(), "takes no images"),
            (
                "/additionalModelRequestFields/reasoningConfig",
                json!({}),
                "no reasoningConfig",
            ),
        ],
    );
}

#[test]
fn it_refuses_bad_chat_requests() {
    assert_refusals(
        CHAT,
        &chat(),
        vec![
            ("/model", Value::Null, "model is required"),
            ("/tools", json!([]), "is empty"),
            ("/messages/3/role", json!("user"), "expected tool messages"),
            ("/messages/3/tool_call_id", json!("b"), "answers no open"),
            (
                "/messages/3/content",
                chat()["messages"][1]["content"].clone(),
                "holds an image",
            ),
            (
                "/messages/2/tool_calls/0/function/arguments",
                json!({}),
                "JSON string",
            ),
            ("/messages/1/content", Value::Null, "no content"),
        ],
    );
}

#[test]
fn it_refuses_strangers_and_models_that_bedrock_does_not_serve() {
    let double = Double::start(|_| Turn::say("Fine."));
    let key = format!("Bearer {API_KEY}");
    let signed = |region| {
        format!(
            "AWS4-HMAC-SHA256 Credential={ACCESS_KEY_ID}/20260101/{region}/bedrock/aws4_request, \
             SignedHeaders=host, Signature=00"
        )
    };
    for (path, authorization, status, why) in [
        (LITE, "", 403, "no credentials"),
        (LITE, "Bearer other", 403, "not valid"),
        (LITE, &signed("eu-west-1"), 403, "scope"),
        (LITE, &signed(REGION), 403, "does not match"),
        (
            "/model/amazon.nova-2-lite-v1%3A0/converse",
            &key,
            400,
            "inference profile",
        ),
        (
            "/model/us.amazon.nova-premier-v1%3A0/converse",
            &key,
            404,
            "retired",
        ),
        ("/model/any/invoke", &key, 404, "no operation"),
    ] {
        let reply = post(&double, path, authorization, &converse());
        assert!(
            reply.0 == status && reply.1.contains(why),
            "{path} {authorization}: {reply:?}"
        );
    }
}

#[test]
fn a_script_reads_both_dialects_alike() {
    let double = Double::start(|seen| Turn::say(seen.last_text()));
    for (path, body) in [(LITE, converse()), (CHAT, chat())] {
        assert!(
            post(&double, path, &format!("Bearer {API_KEY}"), &body)
                .1
                .contains("A cat.")
        );
        let seen = double.requests().pop().unwrap();
        assert_eq!(seen.raw, body.to_string());
        assert_eq!(
            [seen.system(), seen.text()],
            ["Be brief.", "Look.\nlook {}\nA cat."]
        );
        assert_eq!(seen.tool_names(), ["look"]);
        assert_eq!(seen.images(), [BASE64_STANDARD.decode(png(1)).unwrap()]);
        assert!(seen.holds("a CAT") && !seen.holds("a dog"));
    }
}
