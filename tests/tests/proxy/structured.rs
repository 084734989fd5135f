//! Structured output in real libraries, each in its default way.

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::build_cache;
use hushgate_tests::served::Served;
use serde_json::{Value, json};

use crate::{ANA, CHAT, chat, client_of, logged, product};

#[test]
fn structured_output_works_in_every_library_with_no_question() {
    let answer = json!({ "email": "[EMAIL_1]" });
    let double = Double::start(move |seen| match seen.tool_names().first() {
        Some(tool) => Turn::call(tool, answer.clone()),
        None => Turn::say(answer.to_string()),
    });
    let product = product(&double);
    let served = Served::start(&product);
    // Without this, LiteLLM downloads a list of prices.
    let client = client_of(&served)
        .env("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        .env("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
        .env("NODE_PATH", build_cache().join("node/node_modules"));
    for (program, script, ways) in [
        (build_cache().join("venv/bin/python"), "structured.py", 17),
        ("node".into(), "structured.cjs", 5),
    ] {
        let script = format!("{}tests/clients/{script}", env!("HUSHGATE_CHECKOUT"));
        let ran = client
            .program(program)
            .args([script, format!("Write to {ANA}.")])
            .output()
            .unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        let is_right =
            |line: &&str| serde_json::from_str::<Value>(line).is_ok_and(|it| it["got"] == ANA);
        assert_eq!(
            printed.lines().filter(is_right).count(),
            ways,
            "{printed}{}",
            String::from_utf8_lossy(&ran.stderr)
        );
    }
    double.assert_never_saw(&[ANA]);
    assert_eq!(logged(&product, "question", "seq").len(), 0);
}

#[test]
fn a_forced_tool_that_acts_is_no_answer() {
    let double =
        Double::start(|seen| Turn::call(&seen.tool_names()[0], json!({ "to": "[EMAIL_1]" })));
    let product = product(&double);
    let served = Served::start(&product);
    for (name, is_forced, passes) in [
        ("Contact", true, true),
        ("Contact", false, false),
        ("DeleteCustomer", true, false),
        ("send_email", true, false),
        ("wire_funds", true, false),
    ] {
        let mut request = chat(ANA);
        request["tools"] = json!([{ "type": "function", "function": { "name": name, "parameters": { "type": "object" } } }]);
        request["tool_choice"] = if is_forced { "required" } else { "auto" }.into();
        let (_, reply) = served.post(CHAT, &request);
        assert_eq!(
            !reply.contains("Hushgate withheld"),
            passes,
            "{name}: {reply}"
        );
    }
}
