//! A running `hushgate serve`, and plain HTTP requests to it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::DEADLINE;
use crate::product::{Product, Terminal};

const SERVE: [&str; 3] = ["serve", "--port", "0"];

/// The server's address and token. Dropping it ends a server that has no terminal.
pub struct Served {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    /// The API's bearer token.
    pub token: String,
    /// A client that uses no proxy.
    pub http: Client,
    child: Option<Child>,
}

impl Served {
    /// Starts a server with no terminal, so that nobody can answer its questions.
    pub fn start(product: &Product) -> Self {
        Self::start_in(product, &product.home())
    }

    /// The same, for a product whose `HUSHGATE_HOME` has been set to `home`.
    pub fn start_in(product: &Product, home: &Path) -> Self {
        let mut child = product
            .command(&SERVE)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let url = line
            .strip_prefix("Serving on ")
            .expect("the server did not start");
        Self::at(home, url, Some(child))
    }

    /// Starts a server that asks at a terminal. It lives as long as that terminal.
    pub fn at_terminal(product: &Product) -> (Self, Terminal) {
        let mut terminal = product.at_terminal(&SERVE);
        terminal.wait_for("Serving on ");
        let url = terminal.wait_for("\n");
        (Self::at(&product.home(), &url, None), terminal)
    }

    fn at(home: &Path, url: &str, child: Option<Child>) -> Self {
        Self {
            url: url.trim().to_owned(),
            token: std::fs::read_to_string(home.join("api-token")).unwrap(),
            http: http_client(),
            child,
        }
    }

    /// The process id of a server that has no terminal.
    pub fn pid(&self) -> u32 {
        self.child.as_ref().expect("a server with no terminal").id()
    }

    /// A POST that carries the token.
    pub fn request(&self, path: &str) -> RequestBuilder {
        self.http
            .post(format!("{}{path}", self.url))
            .bearer_auth(&self.token)
    }

    /// Posts JSON, and gives the status and the reply's text.
    pub fn post(&self, path: &str, body: &Value) -> (u16, String) {
        let response = self.request(path).json(body).send().unwrap();
        (
            response.status().as_u16(),
            String::from_utf8_lossy(&response.bytes().unwrap()).into_owned(),
        )
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// A client for plain HTTP on loopback.
pub fn http_client() -> Client {
    #[expect(deprecated, reason = "ring is the one TLS library that is linked")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .timeout(DEADLINE)
        .build()
        .unwrap()
}
