//! A strict double of Google's sign-in and of Calendar's `events`.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::http::{Received, Server, json};

/// The only OAuth client that the double knows.
pub const CLIENT_ID: &str = "double.apps.example";
/// Its secret.
pub const CLIENT_SECRET: &str = "double-client-secret";

const SCOPE: &str = "https://www.googleapis.com/auth/calendar.events";
const EVENTS: &str = "/calendar/v3/calendars/primary/events";
const REFRESH_TOKEN: &str = "double-refresh-token";
const WRITABLE: &str = "status summary location description start end recurrence attendees";

/// Its sign-in page consents at once. A listing comes two events a page, after an empty page.
/// It expands no series: a test adds the instances that Google would give.
pub struct Google {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    events: Vec<Value>,
    sign_in: Option<Received>,
    token: u32,
    revoked: bool,
    withholds_scope: bool,
    writes: u32,
}

impl Google {
    /// Starts it, with no events.
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let server = Server::start(move |request| {
            let mut state = shared.lock().unwrap();
            match (request.method.as_str(), request.path.as_str()) {
                ("GET", "/auth") => state.consent(request),
                ("POST", "/token") => state.tokens(request),
                _ => state
                    .calendar(request)
                    .unwrap_or_else(|(status, why)| json(status, error(status, why))),
            }
        });
        Self { server, state }
    }

    /// The entries of `[tools.endpoints]` that point here.
    pub fn endpoints(&self) -> Vec<(&'static str, String)> {
        let url = &self.server.url;
        vec![
            ("google_sign_in", format!("{url}/auth")),
            ("google_token", format!("{url}/token")),
            ("google_calendar", format!("{url}/calendar/v3")),
        ]
    }

    /// Visits a page and follows its redirects, as the user's browser would. Returns the status.
    pub fn browse(page: &str) -> u16 {
        #[expect(deprecated, reason = "ring is the one TLS library that is linked")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let browser = reqwest::blocking::Client::builder()
            .no_proxy()
            .build()
            .unwrap();
        browser.get(page).send().unwrap().status().as_u16()
    }

    /// Adds an event, or replaces the one with its id.
    pub fn put(&self, event: Value) {
        self.state.lock().unwrap().store(event);
    }

    /// The event with this id, as it is now.
    pub fn event(&self, id: &str) -> Value {
        let state = self.state.lock().unwrap();
        state
            .events
            .iter()
            .find(|event| event["id"] == id)
            .unwrap()
            .clone()
    }

    /// Ends the current access token.
    pub fn expire_token(&self) {
        self.state.lock().unwrap().token += 1;
    }

    /// Ends the refresh token too.
    pub fn revoke(&self) {
        self.expire_token();
        self.state.lock().unwrap().revoked = true;
    }

    /// Makes the user leave the calendar's box unticked.
    pub fn withhold_scope(&self) {
        self.state.lock().unwrap().withholds_scope = true;
    }

    /// Refuses the next request with this method.
    pub fn fail_next(&self, method: &str, status: u16, reason: &str) {
        self.server.fail_next(method, status, error(status, reason));
    }

    /// Every request so far.
    pub fn received(&self) -> Vec<Received> {
        self.server.received()
    }
}

fn error(code: u16, reason: &str) -> Value {
    let detail = json!({"domain": "global", "reason": reason, "message": reason});
    json!({"error": {"code": code, "message": reason, "errors": [detail]}})
}

fn require(holds: bool, status: u16, why: &'static str) -> Result<(), (u16, &'static str)> {
    if holds { Ok(()) } else { Err((status, why)) }
}

impl State {
    fn consent(&mut self, request: &Received) -> Response {
        let given = |name| request.parameter(name);
        let expected = [
            ("client_id", CLIENT_ID),
            ("response_type", "code"),
            ("scope", SCOPE),
            ("code_challenge_method", "S256"),
        ];
        let is_loopback = given("redirect_uri").starts_with("http://127.0.0.1:");
        if !is_loopback || expected.iter().any(|(name, value)| given(name) != *value) {
            return json(400, json!({"error": "invalid_request"}));
        }
        self.sign_in = Some(request.clone());
        let back = format!(
            "{}?state={}&code=double%2Fcode",
            given("redirect_uri"),
            given("state")
        );
        Redirect::to(&back).into_response()
    }

    fn tokens(&mut self, request: &Received) -> Response {
        let given = |name| request.parameter(name);
        if (given("client_id"), given("client_secret")) != (CLIENT_ID, CLIENT_SECRET) {
            return json(401, json!({"error": "invalid_client"}));
        }
        let valid = match given("grant_type") {
            "refresh_token" => given("refresh_token") == REFRESH_TOKEN && !self.revoked,
            "authorization_code" => self.sign_in.take().is_some_and(|sign_in| {
                given("code") == "double/code"
                    && given("redirect_uri") == sign_in.parameter("redirect_uri")
                    && (43..=128).contains(&given("code_verifier").len())
                    && challenge(given("code_verifier")) == sign_in.parameter("code_challenge")
            }),
            _ => false,
        };
        if !valid {
            return json(400, json!({"error": "invalid_grant"}));
        }
        let scope = if self.withholds_scope {
            "openid"
        } else {
            SCOPE
        };
        let mut body = json!({"access_token": format!("access-{}", self.token), "scope": scope});
        if given("grant_type") == "authorization_code" {
            body["refresh_token"] = REFRESH_TOKEN.into();
        }
        json(200, body)
    }

    fn calendar(&mut self, request: &Received) -> Result<Response, (u16, &'static str)> {
        let token = format!("Bearer access-{}", self.token);
        require(request.header("authorization") == token, 401, "authError")?;
        let id = request.path.strip_prefix(EVENTS).ok_or((404, "notFound"))?;
        let (id, method) = (id.trim_start_matches('/'), request.method.as_str());
        let states_updates =
            ["all", "externalOnly", "none"].contains(&request.parameter("sendUpdates"));
        require(
            method == "GET" || states_updates,
            400,
            "sendUpdates is not stated",
        )?;
        let mut event = match (method, id) {
            ("GET", "") => return self.list(request),
            ("POST", "") => json!({"id": format!("created{}", self.events.len() + 1)}),
            _ => {
                let found = self.events.iter().find(|event| event["id"] == id);
                found.ok_or((404, "notFound"))?.clone()
            }
        };
        if method == "GET" {
            return Ok(json(200, event));
        }
        // A patch of its status revives a deleted event.
        let is_revived = request.json["status"] == "confirmed";
        require(is_revived || event["status"] != "cancelled", 410, "deleted")?;
        require(
            method == "POST" || event["etag"] == request.header("if-match"),
            412,
            "conditionNotMet",
        )?;
        if method == "DELETE" {
            event["status"] = "cancelled".into();
            self.store(event);
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
        for name in request.json.as_object().ok_or((400, "parseError"))?.keys() {
            require(
                WRITABLE.split(' ').any(|known| known == name),
                400,
                "unknown field",
            )?;
        }
        patch(&mut event, &request.json);
        for time in [&event["start"], &event["end"]] {
            let is_timed = time["dateTime"].as_str().is_some_and(has_offset);
            require(
                is_timed != time["date"].is_string(),
                400,
                "invalid start or end",
            )?;
            let needs_zone = is_timed && event["recurrence"].is_array();
            require(
                !needs_zone || time["timeZone"].is_string(),
                400,
                "missing time zone",
            )?;
        }
        self.store(event.clone());
        Ok(json(200, event))
    }

    fn list(&self, request: &Received) -> Result<Response, (u16, &'static str)> {
        for (name, value) in &request.query {
            let valid = match name.as_str() {
                "timeMin" | "timeMax" => has_offset(value),
                "singleEvents" => value == "true",
                "maxResults" | "pageToken" => value.parse::<u32>().is_ok(),
                _ => false,
            };
            require(valid, 400, "invalidParameter")?;
        }
        let listed =
            |event: &&Value| event["status"] != "cancelled" && event["recurrence"].is_null();
        let events: Vec<_> = self.events.iter().filter(listed).collect();
        let pages: Vec<_> = [&[][..]].into_iter().chain(events.chunks(2)).collect();
        let number: usize = request.parameter("pageToken").parse().unwrap_or(0);
        let mut page = json!({"items": pages.get(number).ok_or((400, "invalid pageToken"))?});
        if number + 1 < pages.len() {
            page["nextPageToken"] = (number + 1).to_string().into();
        }
        Ok(json(200, page))
    }

    fn store(&mut self, mut event: Value) {
        self.writes += 1;
        event["etag"] = format!("\"{}\"", self.writes).into();
        self.events.retain(|old| old["id"] != event["id"]);
        self.events.push(event);
    }
}

/// Objects merge, a null clears, and an array is replaced whole.
fn patch(old: &mut Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (name, value) in new {
                patch(old.entry(name).or_insert(Value::Null), value);
            }
            old.retain(|_, value| !value.is_null());
        }
        (old, new) => *old = new.clone(),
    }
}

fn has_offset(time: &str) -> bool {
    time.split_once('T')
        .is_some_and(|(_, clock)| clock.contains(['Z', '+', '-']))
}

/// Worked out by another program than the one under test.
fn challenge(verifier: &str) -> String {
    let mut openssl = Command::new("openssl");
    openssl
        .args(["dgst", "-sha256", "-binary"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut openssl = openssl.spawn().unwrap();
    openssl
        .stdin
        .take()
        .unwrap()
        .write_all(verifier.as_bytes())
        .unwrap();
    URL_SAFE_NO_PAD.encode(openssl.wait_with_output().unwrap().stdout)
}
