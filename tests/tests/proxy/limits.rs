//! The server's own refusals, and what it does when a provider is missing.

use std::io::{Read, Write};
use std::net::TcpStream;

use hushgate_tests::DEADLINE;
use hushgate_tests::bedrock::{API_KEY, Double, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;

use crate::{CHAT, CONVERSE, chat, converse, on_every_route, product};

/// Writes these bytes to the server, and reads until it closes the connection.
fn exchange(served: &Served, bytes: &[u8]) -> String {
    let mut stream = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(bytes).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

fn head(served: &Served, framing: &str) -> String {
    format!(
        "POST {CHAT} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\nconnection: close\r\n{framing}\r\n\r\n",
        served.token
    )
}

#[test]
fn only_the_token_opens_the_routes() {
    let double = Double::playing([]);
    let product = product(&double);
    let served = Served::start(&product);
    for (path, request) in on_every_route("Hello.") {
        let post = || {
            served
                .http
                .post(format!("{}{path}", served.url))
                .json(&request)
        };
        for attempt in [
            post(),
            post().bearer_auth("wrong"),
            post().bearer_auth(API_KEY),
        ] {
            let response = attempt.send().unwrap();
            assert_eq!(response.status(), 401);
            assert!(response.text().unwrap().contains("api-token"));
        }
        assert_eq!(
            served
                .request(path)
                .header("host", "other.example")
                .json(&request)
                .send()
                .unwrap()
                .status(),
            403
        );
    }
    for path in ["/v1/embeddings", "/model/a/invoke"] {
        assert_eq!(served.post(path, &chat("Hello.")).0, 404);
    }
    assert_eq!(
        served
            .post("/model/..%2Fother/converse", &converse("Hello."))
            .0,
        400
    );
    assert_eq!(
        served
            .http
            .get(format!("{}/healthz", served.url))
            .send()
            .unwrap()
            .status(),
        200
    );
    assert_eq!(double.requests().len(), 0);
}

#[test]
fn a_bad_body_is_refused_with_its_cause() {
    let double = Double::start(|_| Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    for (body, why) in [
        ("[".repeat(100_000).into_bytes(), "nested more than 128"),
        (Vec::new(), "not valid JSON"),
        (b"{\"model\": \"caf\xe9\"}".to_vec(), "UTF-8"),
        (b"[]".to_vec(), "id is missing"),
        (br#"{"model": "a"}"#.to_vec(), "messages must be a list"),
        (
            br#"{"model": "a", "messages": [], "n": 2}"#.to_vec(),
            "n must be 1",
        ),
        (
            br#"{"model": "a", "messages": [7]}"#.to_vec(),
            "messages[0] must be an object",
        ),
    ] {
        let response = served.request(CHAT).body(body).send().unwrap();
        assert_eq!(response.status(), 400, "{why}");
        assert!(response.text().unwrap().contains(why), "{why}");
    }

    // Like most clients, this one sends all of its body before it reads.
    let large = " ".repeat(26_000_000);
    let declared = head(&served, &format!("content-length: {}", large.len())) + &large;
    let chunked = head(&served, "transfer-encoding: chunked")
        + &format!("{:x}\r\n{large}\r\n0\r\n\r\n", large.len());
    for request in [declared, chunked] {
        let reply = exchange(&served, request.as_bytes());
        assert!(
            reply.starts_with("HTTP/1.1 413") && reply.contains("25 MB"),
            "{reply}"
        );
    }
    assert_eq!(double.requests().len(), 0);

    let with_mark = format!("\u{feff}{}\r\n", chat("Hello."));
    assert_eq!(
        served
            .request(CHAT)
            .body(with_mark)
            .send()
            .unwrap()
            .status(),
        200
    );
}

#[test]
fn a_stalled_client_is_told_so_and_holds_up_nobody() {
    let double = Double::start(|_| Turn::say("Fine."));
    let product = product(&double);
    let served = Served::start(&product);
    std::thread::scope(|scope| {
        let in_headers =
            scope.spawn(|| exchange(&served, b"POST /v1/chat/completions HTTP/1.1\r\nho"));
        let in_body = scope.spawn(|| {
            exchange(
                &served,
                (head(&served, "content-length: 99") + "{").as_bytes(),
            )
        });
        assert_eq!(served.post(CHAT, &chat("Hello.")).0, 200);
        for reply in [in_headers, in_body].map(|client| client.join().unwrap()) {
            assert!(
                reply.starts_with("HTTP/1.1 408") && reply.contains("stalled"),
                "{reply}"
            );
        }
    });
}

#[test]
fn a_route_with_no_provider_says_how_to_connect_one() {
    let double = Double::start(|_| Turn::say("Fine."));
    let with_key = Product::new()
        .patterns_only()
        .env("AWS_REGION", "us-east-1")
        .env("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", double.url())
        .env("AWS_BEARER_TOKEN_BEDROCK", API_KEY);
    let served = Served::start(&with_key);
    assert_eq!(served.post(CONVERSE, &converse("Hello.")).0, 200);
    let (status, reply) = served.post(CHAT, &chat("Hello."));
    assert!(status == 404 && reply.contains("`provider`"), "{reply}");

    let bare = Product::new();
    let (status, reply) = Served::start(&bare).post(CONVERSE, &converse("Hello."));
    assert!(
        status == 404 && reply.contains("AWS credentials"),
        "{reply}"
    );
}

#[test]
fn a_reply_that_is_not_one_is_a_bad_gateway() {
    let double = Double::start(|_| Turn::raw("<html>Sign in to the Wi-Fi</html>"));
    let product = product(&double);
    let served = Served::start(&product);
    for (path, request) in on_every_route("Hello.") {
        let (_, reply) = served.post(path, &request);
        assert!(
            reply.contains("malformed") && !reply.contains("Wi-Fi"),
            "{reply}"
        );
    }
    assert_eq!(served.post(CHAT, &chat("Hello.")).0, 502);
}

#[test]
fn the_token_outlives_the_server_and_a_taken_port_is_named() {
    let product = Product::new();
    let (served, mut terminal) = Served::at_terminal(&product);
    let port = served.url.rsplit(':').next().unwrap();
    product
        .run(&["serve", "--port", port])
        .exits(1)
        .says(&format!("can't listen on 127.0.0.1:{port}"));
    terminal.interrupt();
    assert!(!terminal.finish().exits(0).stdout.contains(&served.token));
    assert_eq!(Served::start(&product).token, served.token);
}
