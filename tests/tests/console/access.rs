//! Who gets in, and who can approve.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::eventually;
use hushgate_tests::product::Product;

use crate::{between, listening, precious_file, shell, sign_in, with_model};

const READS: [&str; 14] = [
    "export",
    "week",
    "report",
    "office",
    "office-task?id=last",
    "now",
    "live",
    "review",
    "task?id=last",
    "screenshot?seq=1",
    "rules",
    "console.css",
    "console.js",
    "icon.svg",
];
const WRITES: [&str; 10] = [
    "value", "in-force", "undo", "request", "overview", "answer", "stop", "verify", "reveal", "try",
];

/// One request, with exactly these headers. A body makes it a POST. Returns the status and all the rest.
fn http(port: u16, path: &str, headers: &[&str], body: Option<&str>) -> (u16, String) {
    let mut head = format!("{} {path} HTTP/1.1\r\n", body.map_or("GET", |_| "POST"));
    if !headers.iter().any(|header| header.starts_with("Host:")) {
        head += &format!("Host: 127.0.0.1:{port}\r\n");
    }
    head.extend(headers.iter().map(|header| format!("{header}\r\n")));
    let body = body.unwrap_or_default();
    let request = format!(
        "{head}Connection: close\r\nContent-Type: application/x-www-form-urlencoded\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    (between(&response, " ", " ").parse().unwrap(), response)
}

/// What a signed-in browser holds, with each secret as the header that carries it.
pub(crate) struct Session {
    pub(crate) port: u16,
    pub(crate) path: String,
    cookie: String,
    key: String,
    origin: String,
}

impl Session {
    pub(crate) fn open(product: &Product) -> Self {
        sign_in(product, |page| {
            let (port, ticket) = invitation(page);
            Self::enter(port, &ticket)
        })
    }

    fn enter(port: u16, ticket: &str) -> Self {
        let (status, entered) = http(port, "/enter", &["Origin: null"], Some(ticket));
        assert_eq!(status, 200, "{entered}");
        assert!(entered.contains("; HttpOnly; SameSite=Strict"));
        Self {
            port,
            path: between(&entered, "; Path=", ";").to_owned(),
            cookie: format!("Cookie: {}", between(&entered, "set-cookie: ", ";")),
            key: format!("X-Hushgate-Key: {}", between(&entered, "data-key=\"", "\"")),
            origin: format!("Origin: http://127.0.0.1:{port}"),
        }
    }

    fn send(&self, page: &str, headers: &[&str], body: Option<&str>) -> (u16, String) {
        http(self.port, &format!("{}{page}", self.path), headers, body)
    }

    pub(crate) fn post(&self, page: &str, body: &str) -> u16 {
        self.send(page, &[&self.cookie, &self.key, &self.origin], Some(body))
            .0
    }

    /// The form that approves the waiting question, once its text holds `about`.
    pub(crate) fn approval(&self, about: &str) -> String {
        eventually("the question", || {
            let live = self.send("live", &[&self.cookie], None).1;
            let form = live.split_once("\"question\":\"<form")?.1;
            let id = between(form, r#"name=\"question\" value=\""#, "\\");
            form.contains(about)
                .then(|| format!("question={id}&choice=approve"))
        })
    }
}

fn invitation(page: &Path) -> (u16, String) {
    let html = fs::read_to_string(page).unwrap();
    let port = between(&html, "127.0.0.1:", "/").parse().unwrap();
    (port, format!("ticket={}", between(&html, "value=\"", "\"")))
}

#[test]
fn the_browser_gets_no_secret_in_its_arguments_and_a_ticket_works_once() {
    let product = Product::new().patterns_only();
    let _listener = listening(&product);
    sign_in(&product, |page| {
        let (port, ticket) = invitation(page);
        assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(
            !page
                .to_str()
                .unwrap()
                .contains(ticket.trim_start_matches("ticket="))
        );
        let name = page.file_stem().unwrap().to_str().unwrap();
        for wrong in [&format!("ticket={name}"), "ticket=", "ticket=../key", ""] {
            assert_eq!(http(port, "/enter", &[], Some(wrong)).0, 401);
        }
        Session::enter(port, &ticket);
        assert_eq!(http(port, "/enter", &[], Some(&ticket)).0, 401);
    });
    sign_in(&product, |page| {
        let (port, ticket) = invitation(page);
        let earlier = SystemTime::now() - Duration::from_secs(121);
        File::open(page).unwrap().set_modified(earlier).unwrap();
        assert_eq!(http(port, "/enter", &[], Some(&ticket)).0, 401);
    });
}

#[test]
fn with_nothing_running_the_command_serves_the_console_and_prints_a_link_only_to_a_terminal() {
    let product = Product::new().patterns_only();
    // It dies without tidying up, so its port is still on file.
    drop(listening(&product));
    product
        .run(&["console", "--link"])
        .exits(2)
        .says("only to a terminal");

    let mut terminal = product.at_terminal(&["console", "--link"]);
    terminal.wait_for("It works once.\nhttp://127.0.0.1:");
    let link = terminal.wait_for("\n");
    let (port, path) = link.trim().split_at(link.find('/').unwrap());
    assert_eq!(http(port.parse().unwrap(), path, &[], None).0, 200);
    terminal.wait_for("The console is open");
    assert_eq!(http(port.parse().unwrap(), path, &[], None).0, 401);
}

#[test]
fn every_route_needs_the_secret_and_the_api_token_is_not_it() {
    let product = Product::new().patterns_only();
    let _listener = listening(&product);
    let session = Session::open(&product);
    let Session {
        port,
        cookie,
        key,
        origin,
        ..
    } = &session;
    let token = fs::read_to_string(product.home().join("api-token")).unwrap();
    let token = token.trim();
    let with_token = [
        format!("Authorization: Bearer {token}"),
        format!("Cookie: hushgate_console={token}"),
        format!("X-Hushgate-Key: {token}"),
    ];
    let [bearer, token_cookie, token_key] = with_token.each_ref().map(String::as_str);
    let other_port = format!("Origin: http://127.0.0.1:{}", port - 1);
    let rebound = format!("Host: console.example:{port}");

    assert_eq!(
        http(*port, "/enter", &[], Some(&format!("ticket={token}"))).0,
        401
    );
    let routes = READS
        .map(|page| (page, None))
        .into_iter()
        .chain(WRITES.map(|page| (page, Some(""))));
    for (page, body) in routes {
        let status = |headers: &[&str]| session.send(page, headers, body).0;
        assert_eq!(status(&[]), 401, "{page}");
        assert_eq!(status(&[key, origin]), 401, "{page}");
        assert_eq!(
            status(&[bearer, token_cookie, token_key, origin]),
            401,
            "{page}"
        );
        assert_eq!(
            http(*port, &format!("/{page}"), &[cookie, key, origin], body).0,
            401,
            "{page}"
        );
        assert_eq!(status(&[cookie, key, &other_port]), 403, "{page}");
        assert_eq!(status(&[cookie, key, "Origin: null"]), 403, "{page}");
        assert_eq!(
            status(&[cookie, key, origin, "Sec-Fetch-Site: same-site"]),
            403,
            "{page}"
        );
        assert_eq!(status(&[cookie, key, origin, &rebound]), 403, "{page}");
        if body.is_some() {
            assert_eq!(status(&[cookie, origin, bearer, token_key]), 403, "{page}");
            assert_eq!(status(&[cookie, key]), 403, "{page}");
        }
        let (allowed, response) = session.send(page, &[cookie, key, origin], body);
        assert!(![401, 403, 405].contains(&allowed), "{page}: {response}");
        assert!(
            response.contains("content-security-policy: default-src 'none';"),
            "{page}"
        );
    }
}

#[test]
fn an_approval_names_one_question_and_works_once() {
    let model = Double::playing([
        shell("rm first.txt"),
        shell("rm second.txt"),
        Turn::say("Tidy."),
    ]);
    let product = with_model(&model);
    let files = ["first.txt", "second.txt"].map(|name| precious_file(&product, name));
    let mut listener = listening(&product);
    let session = Session::open(&product);
    assert_eq!(session.post("request", "text=tidy+up"), 204);

    let first = session.approval("first.txt");
    assert_eq!(session.post("answer", "question=0&choice=approve"), 409);
    assert_eq!(
        session
            .send(&format!("answer?{first}"), &[&session.cookie], None)
            .0,
        405
    );
    assert!(files[0].exists());
    assert_eq!(session.post("answer", &first), 204);

    session.approval("second.txt");
    assert_eq!(session.post("answer", &first), 409);
    assert_eq!(session.post("stop", ""), 204);
    listener.wait_for("Stopped");
    assert!(!files[0].exists() && files[1].exists());
    let records = product.records();
    let answers = records.iter().filter(|record| record["event"] == "answer");
    let answers: Vec<_> = answers
        .map(|record| (record["answer"].as_str(), record["channel"].as_str()))
        .collect();
    assert_eq!(
        answers,
        [(Some("approved"), Some("console")), (Some("stopped"), None)]
    );
}

#[test]
fn a_tasks_undo_button_works_without_the_listener() {
    let model = Double::playing([shell("rm a.txt"), Turn::say("So it is.")]);
    let product = with_model(&model);
    let file = precious_file(&product, "a.txt");
    let mut terminal = product.at_terminal(&["do", "hello"]);
    terminal.question();
    terminal.type_line("yes");
    terminal.finish().exits(0);
    let task = product.records()[0]["task"].as_str().unwrap().to_owned();

    let _served = hushgate_tests::served::Served::start(&product);
    let session = Session::open(&product);
    let offers_undo = || {
        session
            .send(&format!("task?id={task}"), &[&session.cookie], None)
            .1
            .contains(">Undo</button>")
    };
    assert!(offers_undo() && !file.exists());
    assert_eq!(session.post("undo", &format!("id={task}")), 200);
    eventually("the undoing", || {
        (file.exists() && !offers_undo()).then_some(())
    });
}
