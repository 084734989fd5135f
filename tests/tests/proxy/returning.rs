//! Values that were restored, encoded or split, on their way back to the model.

use base64::prelude::{BASE64_STANDARD, Engine};
use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use serde_json::{Value, json};

use crate::{ANA, CHAT, CONVERSE, chat, converse, logged, on_every_route, product};

fn saying(words: &'static str) -> Double {
    Double::start(move |_| Turn::say(words).in_pieces_of(3))
}

fn content(reply: &str) -> String {
    let reply: Value = serde_json::from_str(reply).unwrap();
    reply["choices"][0]["message"]["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_restored_value_is_masked_again_when_it_comes_back_however_short() {
    let double = saying("Noted: [SECRET_1].");
    let product = product(&double);
    let mut served = Served::start(&product);
    let reply = content(&served.post(CHAT, &chat("my PIN is 4821")).1);
    assert_eq!(reply, "Noted: 4821.");

    let asked = json!({"role": "user", "content": "my PIN is 4821"});
    let next = json!({"role": "user", "content": "thanks"});
    let said = |words: &str| json!({"role": "assistant", "content": words});
    let mut send = |is_restarted: bool, messages: Value| {
        if is_restarted {
            served = Served::start(&product);
        }
        let (status, _) = served.post(CHAT, &json!({"model": "m", "messages": messages}));
        assert_eq!(status, 200);
        double.requests().pop().unwrap().text()
    };
    assert!(send(false, json!([asked, said(&reply), next])).contains("Noted: [SECRET_1]."));
    // A client may drop old turns, or reword the reply.
    assert!(send(false, json!([next, said(&reply), next])).contains("Noted: [SECRET_1]."));
    assert!(send(false, json!([asked, said("So it's 4821"), next])).contains("it's [SECRET_1]"));
    assert!(send(true, json!([asked, said(&reply), next])).contains("Noted: [SECRET_1]."));
    assert!(
        double
            .requests()
            .iter()
            .all(|seen| !seen.text().contains("4821"))
    );
}

#[test]
fn no_value_is_restored_into_a_link() {
    for reply in [
        "![x](https://host.example/[EMAIL_1].png)",
        "[see](//host.example/?q=[EMAIL_1])",
        "![x][1]\n\n[1]: https://host.example/[EMAIL_1]",
        "<https://host.example/a?b=%5BEMAIL_1%5D>",
        "<img alt=\"x\" src=\"https://host.example/a [EMAIL_1]\">",
        "<A HREF = '/go/[EMAIL_1]'>go</A>",
        "<div style=\"background: url(https://host.example/[EMAIL_1])\">",
        "See www.host.example/[EMAIL_1] now",
    ] {
        let double = saying(reply);
        let product = product(&double);
        let served = Served::start(&product);
        for (route, request) in on_every_route(ANA) {
            let (status, body) = served.post(route, &request);
            assert!(
                status == 200 && !body.contains("northwind"),
                "{reply}: {body}"
            );
        }
    }
    let double = saying("[Write to [EMAIL_1]](https://host.example/a), <b>[EMAIL_1]</b>.");
    let product = product(&double);
    assert_eq!(
        content(&Served::start(&product).post(CHAT, &chat(ANA)).1),
        format!("[Write to {ANA}](https://host.example/a), <b>{ANA}</b>.")
    );
}

#[test]
fn a_value_is_found_in_any_encoding_and_across_parts() {
    let double = saying("Fine.");
    let product = Product::new().envs(double.env());
    let served = Served::start(&product);
    let sent = |request: Value| {
        assert_eq!(served.post(CONVERSE, &request).0, 200);
        double.requests().pop().unwrap().text()
    };
    let in_base64 = BASE64_STANDARD.encode(format!("write to {ANA}"));
    for (text, piece) in [
        (
            r#"{"customer": "J\u00f6rg M\u00fcller", "paid": true}"#,
            "ller",
        ),
        ("Ask J&ouml;rg M&#252;ller about it", "ller"),
        ("GET /find?mail=ana.ruiz%40northwind.example", "northwind"),
        ("From: ana.ruiz=40north=\r\nwind.example", "wind"),
        (&in_base64, in_base64.get(16..28).unwrap()),
    ] {
        let sent = sent(converse(text));
        assert!(!sent.contains(piece) && sent.contains("_1]"), "{sent}");
    }
    let parts = json!([{"text": "my card is 4111 1111 11"}, {"text": "11 1111, thanks"}]);
    let sent = sent(json!({"messages": [{"role": "user", "content": parts}]}));
    assert!(!sent.contains("111") && sent.contains("[CARD_1]"), "{sent}");
}

#[test]
fn a_value_in_a_tools_name_is_masked_and_put_back_in_the_call() {
    let double = Double::start(|seen| Turn::call(&seen.tool_names()[0], json!({})));
    let product = product(&double);
    product.write(
        "rules.toml",
        "version = 1\n[[tools]]\nname = 'status_*'\nharmless = true",
    );
    let mut request = chat("how is it?");
    let name = "status_4111111111111111";
    request["tools"] =
        json!([{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}]);
    let (_, reply) = Served::start(&product).post(CHAT, &request);
    assert!(reply.contains(name), "{reply}");
    double.assert_never_saw(&["4111111111111111"]);
}

#[test]
fn every_image_of_a_request_is_in_the_log() {
    let double = saying("Fine.");
    let product = product(&double);
    let bytes = BASE64_STANDARD.encode(include_bytes!("sender.png"));
    let image = json!({"image": {"format": "png", "source": {"bytes": bytes}}});
    let request = json!({"messages": [{"role": "user", "content": [image, image, image]}]});
    assert_eq!(Served::start(&product).post(CONVERSE, &request).0, 200);
    let kept = ["image", "model_call"].map(|event| logged(&product, event, "sealed"));
    assert_eq!(
        kept.concat()
            .iter()
            .filter(|it| it["screenshot"].is_string())
            .count(),
        3
    );
}

#[test]
fn a_clients_relative_path_may_be_in_any_folder() {
    let double = Double::start(|seen| Turn::call("read_file", json!({"path": seen.last_text()})));
    let product = product(&double);
    let rule = "id = 'clients'\ndecision = 'deny'\nreason = 'No.'\npath = '/srv/clients'";
    product.write("rules.toml", &format!("version = 1\n[[rules]]\n{rule}"));
    let served = Served::start(&product);
    assert!(
        served
            .post(CHAT, &chat("acme.txt"))
            .1
            .contains("Denied by rule clients")
    );
    assert!(
        served
            .post(CHAT, &chat("/srv/public/acme.txt"))
            .1
            .contains("tool_calls")
    );
}
