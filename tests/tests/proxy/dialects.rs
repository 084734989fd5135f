//! What is particular to Messages, Responses and the list of models.

use hushgate_tests::bedrock::{API_KEY, Double, Turn};
use hushgate_tests::served::Served;
use serde_json::{Value, json};

use crate::{ANA, MESSAGES, RESPONSES, chat, product};

#[test]
fn what_the_provider_would_keep_or_run_is_refused_by_name() {
    let double = Double::playing([]);
    let product = product(&double);
    let served = Served::start(&product);
    for (path, field, value, named) in [
        (
            RESPONSES,
            "previous_response_id",
            json!("resp_1"),
            "previous_response_id",
        ),
        (RESPONSES, "conversation", json!("conv_1"), "conversation"),
        (RESPONSES, "store", json!(true), "store"),
        (RESPONSES, "background", json!(true), "background"),
        (
            RESPONSES,
            "tools",
            json!([{ "type": "web_search" }]),
            "the provider runs",
        ),
        (
            RESPONSES,
            "input",
            json!([{ "type": "item_reference", "id": "msg_1" }]),
            "the provider keeps",
        ),
        (MESSAGES, "container", json!("c"), "container"),
        (
            MESSAGES,
            "mcp_servers",
            json!([{ "url": "https://a.example" }]),
            "mcp_servers",
        ),
        (
            MESSAGES,
            "tools",
            json!([{ "type": "web_search_20250305", "name": "web_search" }]),
            "web_search_20250305",
        ),
    ] {
        let mut request = if path == RESPONSES {
            json!({ "model": "m", "input": "Hi." })
        } else {
            chat("Hi.")
        };
        request[field] = value;
        let (status, reply) = served.post(path, &request);
        assert!(status == 400 && reply.contains(named), "{field}: {reply}");
    }
    assert_eq!(double.requests().len(), 0);
}

#[test]
fn thinking_that_no_provider_gave_is_left_out() {
    let double = Double::start(|_| Turn::say("Hi."));
    let product = product(&double);
    let served = Served::start(&product);
    let (user, text) = (
        json!({ "role": "user", "content": "Hi." }),
        json!({ "type": "text", "text": "Hello." }),
    );
    let said = json!({ "role": "assistant", "content": [{ "type": "thinking", "thinking": ANA, "signature": ANA }, text] });
    assert_eq!(
        served
            .post(
                MESSAGES,
                &json!({ "model": "m", "max_tokens": 9, "messages": [user, said, user] })
            )
            .0,
        200
    );
    let item = json!({ "type": "reasoning", "summary": [{ "type": "summary_text", "text": ANA }], "encrypted_content": ANA });
    assert_eq!(
        served
            .post(
                RESPONSES,
                &json!({ "model": "m", "input": [user, item, user] })
            )
            .0,
        200
    );
    double.assert_never_saw(&[ANA]);
}

#[test]
fn tokens_are_counted_masked_and_models_are_listed() {
    let double = Double::start(|_| Turn::say(""));
    let product = product(&double);
    let served = Served::start(&product);
    let (status, reply) = served.post("/v1/messages/count_tokens", &chat(ANA));
    assert_eq!((status, reply.as_str()), (200, r#"{"input_tokens":9}"#));
    assert_eq!(double.requests()[0].header("x-api-key"), API_KEY);
    double.assert_never_saw(&[ANA, &served.token]);

    let get = |path: &str, token: &str| {
        served
            .http
            .get(format!("{}{path}", served.url))
            .header("x-api-key", token)
            .send()
            .unwrap()
    };
    assert_eq!(
        get("/v1/models", &served.token).json::<Value>().unwrap()["data"][0]["id"],
        "listed-model"
    );
    assert_eq!(
        [
            get("/v1/models/listed-model", &served.token),
            get("/v1/models/other", &served.token),
            get("/v1/models", "wrong")
        ]
        .map(|it| it.status().as_u16()),
        [200, 404, 401]
    );
}
