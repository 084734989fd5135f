//! The assistant's two model clients, through the real binary, against the strict double.

use hushgate_tests::bedrock::{API_KEY, Double, REGION, Turn};
use hushgate_tests::product::Product;
use serde_json::json;

const ASK: [&str; 2] = ["do", "why is the sky blue"];
const NO_FALLBACK: &str = "small = 'only-model'\nlarge = 'only-model'";

/// One installation for each dialect, with these lines under `[model]`.
fn in_both_dialects(double: &Double, settings: &str) -> [Product; 2] {
    let chat = format!(
        "provider = 'openai'\nendpoint = '{}/v1'\nkey_variable = 'DOUBLE_API_KEY'",
        double.url()
    );
    ["", &chat].map(|provider| {
        let model = format!("[model]\n{provider}\n{settings}");
        Product::new()
            .envs(double.env())
            .patterns_only()
            .config(&model)
    })
}

fn with_admin_rules(product: Product, rules: &str) -> Product {
    product.write("admin.toml", rules);
    let path = product.home().join("admin.toml");
    product.env("HUSHGATE_ADMIN_RULES", path)
}

#[test]
fn credentials_alone_are_enough_and_the_call_is_priced() {
    let double =
        Double::start(|_| Turn::say("<thinking>Hm.</thinking>Scattering.").billing(1_000_000, 0));
    let signed = Product::new().envs(double.env()).patterns_only();
    assert_eq!(signed.run(&ASK).exits(0).stdout, "Scattering.\n");
    let costs = signed
        .records()
        .into_iter()
        .filter(|record| record["event"] == "model_reply");
    assert_eq!(
        costs
            .map(|record| record["cost"].clone())
            .collect::<Vec<_>>(),
        [0.035]
    );

    // A key outranks access keys, and a proxy is never used for loopback.
    let proxy = Double::playing([]);
    let keyed = signed
        .env("AWS_BEARER_TOKEN_BEDROCK", API_KEY)
        .env("HTTP_PROXY", proxy.url());
    keyed.run(&ASK).exits(0).says("Scattering.");
    let [first, second] = double.requests().try_into().unwrap();
    assert_eq!(first.model, "us.amazon.nova-micro-v1:0");
    assert!(
        first
            .header("authorization")
            .starts_with("AWS4-HMAC-SHA256")
    );
    assert_eq!(second.header("authorization"), format!("Bearer {API_KEY}"));
    assert_eq!(proxy.requests().len(), 0);
}

#[test]
fn a_tool_call_and_its_result_make_the_round_trip() {
    let double = Double::start(|seen| match seen.calls().is_empty() {
        true => {
            Turn::call("shell", json!({ "command": "cat note.txt" })).saying("<think>Look.</think>")
        }
        false => Turn::say(format!("It says: {}", seen.last_text())),
    });
    for product in in_both_dialects(&double, NO_FALLBACK) {
        std::fs::write(
            product.user_home().join("note.txt"),
            "Write to ana@northwind.example",
        )
        .unwrap();
        product
            .run(&["do", "what does my note say"])
            .exits(0)
            .says("ana@northwind.example");
    }
    assert_eq!(double.requests().len(), 4);
    double.assert_never_saw(&["ana@northwind.example", "<think>"]);
}

#[test]
fn each_failure_is_tried_as_often_as_it_deserves_and_names_its_remedy() {
    let call = || Turn::call("shell", json!({ "command": "ls" }));
    for (turn, attempts, remedy) in [
        (
            Turn::error(400, "ValidationException"),
            1,
            "Check the model ids",
        ),
        (
            Turn::error(403, "AccessDeniedException"),
            1,
            "bedrock:InvokeModel",
        ),
        (
            Turn::error(404, "ResourceNotFoundException"),
            1,
            "may be retired",
        ),
        (Turn::error(400, "Input Tokens Exceeded"), 1, "too large"),
        (Turn::error(408, "ModelTimeoutException"), 2, "timed out"),
        (
            Turn::error(424, "ModelErrorException"),
            2,
            "use another model",
        ),
        (Turn::error(429, "ThrottlingException"), 3, "throttling"),
        (
            Turn::error(503, "ServiceUnavailableException"),
            3,
            "Try again later",
        ),
        (Turn::raw("<html>"), 1, "malformed"),
        (call().stopping_with("a_new_reason"), 1, "a_new_reason"),
    ] {
        let double = Double::start(move |_| turn.clone());
        for product in in_both_dialects(&double, NO_FALLBACK) {
            product.run(&ASK).exits(1).says(remedy);
            assert!(
                product
                    .records()
                    .iter()
                    .all(|record| record["event"] != "intent")
            );
        }
        assert_eq!(double.requests().len(), 2 * attempts, "{remedy}");
    }
}

#[test]
fn a_passing_failure_is_retried_and_silence_times_out() {
    let double = Double::start(|seen| match seen.number % 2 {
        0 => Turn::error(429, "ThrottlingException"),
        _ => Turn::say("Scattering."),
    });
    for product in in_both_dialects(&double, NO_FALLBACK) {
        product.run(&ASK).exits(0).says("Scattering.");
    }
    let double = Double::start(|_| Turn::hang());
    for product in in_both_dialects(&double, &format!("{NO_FALLBACK}\ntimeout_seconds = 1")) {
        product.run(&ASK).exits(1).says("timed out after 1 s");
    }
}

#[test]
fn an_admin_s_endpoint_and_region_outrank_everything() {
    let (approved, other) = (
        Double::start(|_| Turn::say("Scattering.")),
        Double::playing([]),
    );
    let pins = |path| {
        format!(
            "[model]\nendpoint = '{}{path}'\nregion = '{REGION}'",
            approved.url()
        )
    };
    let products = in_both_dialects(&other, &format!("{NO_FALLBACK}\nregion = 'eu-west-1'"));
    for (product, path) in products.into_iter().zip(["", "/v1"]) {
        with_admin_rules(product, &pins(path))
            .run(&ASK)
            .exits(0)
            .says("Scattering.");
    }
    let [global, _] = in_both_dialects(&other, "small = 'global.a'\nlarge = 'global.a'");
    with_admin_rules(global, &pins(""))
        .run(&ASK)
        .exits(2)
        .says("rules out a global model");
    assert_eq!((approved.requests().len(), other.requests().len()), (2, 0));
}

#[test]
fn wrong_settings_are_named_before_anything_is_sent() {
    let double = Double::playing([]);
    let local = format!("provider = 'openai'\nendpoint = '{}/v1'", double.url());
    for (settings, why) in [
        ("provider = 'bedrok'".to_owned(), "bedrok"),
        ("timeout_seconds = 0".to_owned(), "timeout_seconds"),
        ("region = 'Virginia'".to_owned(), "is not an AWS region"),
        ("endpoint = 'localhost'".to_owned(), "is not a URL"),
        ("provider = 'openai'".to_owned(), "needs `endpoint`"),
        (
            format!("{local}\nlarge = 'a'\nkey_variable = 'MY_KEY'"),
            "set MY_KEY",
        ),
        (local, "name a model"),
    ] {
        let product = Product::new()
            .envs(double.env())
            .patterns_only()
            .config(&format!("[model]\n{settings}"));
        product.run(&ASK).exits(2).says(why);
    }
    assert_eq!(double.requests().len(), 0);
}

#[test]
fn under_an_admin_s_region_no_model_is_served_from_elsewhere() {
    let double = Double::start(|_| Turn::say("Scattering."));
    let pinned = |settings: &str, more: &str| {
        let [product, _] = in_both_dialects(&double, settings);
        with_admin_rules(product, &format!("[model]\nregion = '{REGION}'\n{more}")).run(&ASK)
    };
    pinned("", "").exits(0);
    pinned("small = 'us.a'\nlarge = 'us.a'", "")
        .exits(2)
        .says("served from other places");
    pinned("", "cross_region = true").exits(0);
    let ollama = format!(
        "provider = 'ollama'\nendpoint = '{}/v1'\nlarge = 'gpt-oss:120b-cloud'",
        double.url()
    );
    pinned(&ollama, "cross_region = true")
        .exits(2)
        .says("served from other places");
    assert_eq!(
        Vec::from_iter(double.requests().into_iter().map(|it| it.model)),
        ["amazon.nova-micro-v1:0", "us.amazon.nova-micro-v1:0"]
    );
}

#[test]
fn each_service_gets_what_it_demands_through_a_tool_call() {
    let double = Double::start(|seen| match seen.calls().is_empty() {
        true => Turn::call("shell", json!({ "command": "echo hi" })),
        false => Turn::say("Scattering."),
    });
    for model in ["a-reasoner", "gemini-3", "deepseek-r2"] {
        let [_, product] =
            in_both_dialects(&double, &format!("small = '{model}'\nlarge = '{model}'"));
        product.run(&ASK).exits(0).says("Scattering.");
    }
    // Only a refusal tells a reasoning model from another.
    assert_eq!(double.rejections().len(), 2);

    let [product, _] = in_both_dialects(
        &double,
        &format!(
            "provider = 'ollama'\nendpoint = '{}/v1'\nlarge = 'qwen3'",
            double.url()
        ),
    );
    product.run(&ASK).exits(0).says("Scattering.");
    let body = double.requests().pop().unwrap().body;
    assert_eq!(
        [
            &body["options"]["num_ctx"],
            &body["options"]["temperature"],
            &body["think"],
            &body["truncate"]
        ],
        [&json!(32_768), &json!(null), &json!(false), &json!(false)]
    );
}

#[test]
fn a_botched_call_is_tried_again_and_an_error_in_a_list_gives_its_reason() {
    let double = Double::playing([
        Turn::say("").stopping_with("malformed_tool_use"),
        Turn::say("Scattering."),
    ]);
    let [product, _] = in_both_dialects(&double, NO_FALLBACK);
    product.run(&ASK).exits(0).says("Scattering.");

    let double = Double::start(|_| Turn::error(400, "ValidationException"));
    let [_, product] = in_both_dialects(&double, "small = 'gemini-3'\nlarge = 'gemini-3'");
    product.run(&ASK).exits(1).says("as the script asked");
}
