//! `hushgate connect`, against real servers and a double of Google.
#![cfg(test)]

use std::fs;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use hushgate_tests::services::{
    CLIENT_ID, CLIENT_SECRET, Dovecot, Google, PASSWORD, Radicale, SmtpSink, USER, endpoints_table,
};
use serde_json::json;

fn assert_sealed(product: &Product, secret: &str) {
    for entry in fs::read_dir(product.home()).unwrap() {
        let content = fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains(secret));
    }
}

#[test]
fn mail_is_connected_over_tls_only_with_a_trusted_server_and_the_right_password() {
    let (imap, smtp) = (Dovecot::start(), SmtpSink::start());
    let trusted = tempfile::NamedTempFile::new().unwrap();
    let product = Product::new().env("SSL_CERT_FILE", trusted.path());
    let trust = |certificates: &[&std::path::Path]| {
        let pem: Vec<_> = certificates
            .iter()
            .map(|path| fs::read(path).unwrap())
            .collect();
        fs::write(trusted.path(), pem.concat()).unwrap();
    };
    let tls = [
        format!("imaps://127.0.0.1:{}", imap.tls_port),
        format!("smtps://127.0.0.1:{}", smtp.tls_port),
    ];
    let starttls = [
        format!("imap://127.0.0.1:{}", imap.port),
        format!("smtp://127.0.0.1:{}", smtp.port),
    ];
    for [imap_url, smtp_url] in [&tls, &starttls] {
        let connect = |password: &str| {
            let arguments = [
                "connect",
                "mail",
                "--address",
                USER,
                "--imap",
                imap_url,
                "--smtp",
                smtp_url,
            ];
            product.pipe(&arguments, format!("{password}\r\n").as_bytes())
        };
        for only in [&imap.certificate, &smtp.certificate] {
            trust(&[only]);
            connect(PASSWORD).exits(1).says("certificate");
        }
        trust(&[&imap.certificate, &smtp.certificate]);
        connect("wrong").exits(1).says("could not sign in");
        product
            .run(&["connect", "mail", "--remove"])
            .exits(0)
            .says("Nothing was connected.");
        connect(PASSWORD)
            .exits(0)
            .says("Connected robin@home.example.");
        assert_sealed(&product, "horse");
        product
            .run(&["connect", "mail", "--remove"])
            .exits(0)
            .says("Removed.");
    }
    assert!(smtp.deliveries().is_empty());
}

#[test]
fn a_calendar_is_connected_at_the_terminal_without_showing_the_password() {
    let (product, radicale) = (Product::new(), Radicale::start());
    let mut terminal = product.at_terminal(&["connect", "calendar"]);
    for (prompt, answer) in [
        ("CalDAV URL): ", &*radicale.url()),
        ("User name: ", USER),
        ("password: ", PASSWORD),
    ] {
        terminal.wait_for(prompt);
        terminal.type_line(answer);
    }
    let ran = terminal.finish().exits(0).says("Connected Home, Work.");
    assert!(!ran.stdout.contains("horse"));
    assert_sealed(&product, "horse");

    let connect = |more: &[&str], password: &str| {
        let url = radicale.url();
        let arguments = [
            &["connect", "calendar", "--server", &url, "--user", USER],
            more,
        ]
        .concat();
        product.pipe(&arguments, password.as_bytes())
    };
    connect(&[], "wrong")
        .exits(1)
        .says("refused the user name or password");
    connect(&[], "").exits(2).says("no answer was given");
    connect(&["--calendar", "Chores"], PASSWORD)
        .exits(2)
        .says("there are Home, Work");
}

#[test]
fn google_is_connected_through_the_browser() {
    let google = Google::start();
    let product = Product::new().config(&endpoints_table(&google.endpoints()));
    let mut terminal = product.at_terminal(&[
        "connect",
        "calendar",
        "--google",
        "--no-browser",
        "--client-id",
        CLIENT_ID,
    ]);
    terminal.wait_for("Client secret: ");
    terminal.type_line(CLIENT_SECRET);
    terminal.wait_for("this page:\n");
    assert_eq!(Google::browse(terminal.wait_for("\n").trim()), 200);
    terminal
        .finish()
        .exits(0)
        .says("Connected Google Calendar.");
    assert_sealed(&product, "double-refresh-token");
    assert_sealed(&product, CLIENT_SECRET);
}

#[test]
fn a_server_that_knows_only_ascii_is_searched_and_a_refusal_is_never_no_mail() {
    let smtp = SmtpSink::start();
    for (refused, search, told) in [
        ("EXPUNGE", json!({ "words": "Köln" }), "Lunch"),
        ("SEARCH", json!({}), "refused the search"),
        ("FETCH", json!({}), "refused the fetch"),
        ("LIST", json!({ "folder": "sent" }), "refused the list"),
    ] {
        let model = Double::start(move |seen| match seen.calls().is_empty() {
            true => Turn::call("mail_search", search.clone()),
            false => Turn::say("That is all I know."),
        });
        let product = Product::new().envs(model.env()).patterns_only();
        let answers = format!(
            "{USER}\n{}\n{}\n{PASSWORD}\n",
            hushgate_tests::services::start_exchange(refused),
            smtp.url()
        );
        product
            .pipe(&["connect", "mail"], answers.as_bytes())
            .exits(0);
        product.run(&["do", "which mail is about Köln"]);
        let result = model.requests()[1].last_text();
        assert!(result.contains(told), "{result}");
    }
}
