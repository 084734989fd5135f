//! Who may read the console, and who may act in it.
//!
//! A browser sends a cookie to every port of a host, so a cookie alone would leak to any other
//! server on 127.0.0.1. There are three secrets, all new with each process:
//!
//! - a random **path**, to which the cookie is confined. It shows in the address bar, so it opens
//!   nothing by itself;
//! - the **cookie**, which reading needs;
//! - a **key** in the page's own storage, which is kept apart by port. Every POST needs it in a
//!   header, so neither a link nor a form nor a stolen cookie can approve.
//!
//! The API's bearer token is none of these, and is never looked at here.

use std::io;
use std::sync::Arc;

use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::extract::{Request, State};
use axum::http::header::{COOKIE, HOST, ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, html};
use serde::Deserialize;

use super::{Console, random_token, sha256};

const COOKIE_NAME: &str = "hushgate_console";
const KEY_HEADER: &str = "x-hushgate-key";

const HARDENING: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub(super) struct Secrets {
    pub(super) path: String,
    cookie: String,
    key: String,
}

impl Secrets {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self {
            path: format!("/{}", random_token()?),
            cookie: random_token()?,
            key: random_token()?,
        })
    }
}

/// Refuses another host's name, which is how DNS rebinding arrives, and hardens every response.
pub(super) async fn harden(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    let host = header(request.headers(), HOST.as_str()).and_then(|host| host.rsplit_once(':'));
    let mut response = match host {
        Some(("127.0.0.1" | "localhost", port)) if port == console.port.to_string() => {
            next.run(request).await
        }
        _ => (
            StatusCode::FORBIDDEN,
            "The console answers only at 127.0.0.1.",
        )
            .into_response(),
    };
    for (name, value) in HARDENING {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn require_session(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    let (headers, secrets) = (request.headers(), &console.secrets);
    let has_cookie = (headers.get_all(COOKIE).iter())
        .filter_map(|cookies| cookies.to_str().ok())
        .flat_map(|cookies| cookies.split(';'))
        .filter_map(|cookie| cookie.trim().split_once('='))
        .any(|(name, value)| name == COOKIE_NAME && same_secret(value, &secrets.cookie));
    if !has_cookie {
        return signed_out();
    }

    // Another port of 127.0.0.1 is "same-site" to a browser, so SameSite does not keep it out.
    let own_origin = header(headers, HOST.as_str()).map(|host| format!("http://{host}"));
    let origin = header(headers, ORIGIN.as_str());
    let is_foreign = origin.is_some_and(|origin| Some(origin) != own_origin.as_deref())
        || !matches!(
            header(headers, "sec-fetch-site"),
            None | Some("same-origin" | "none")
        );
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD);
    let has_key = header(headers, KEY_HEADER).is_some_and(|key| same_secret(key, &secrets.key));
    if is_foreign || !(only_reads || has_key && origin.is_some()) {
        let message =
            "Only the console's own pages may do that. Run `hushgate console` to open it.";
        return (StatusCode::FORBIDDEN, message).into_response();
    }
    next.run(request).await
}

#[derive(Deserialize)]
pub(super) struct Ticket {
    ticket: String,
}

/// Trades a ticket for the three secrets. The script stores the key and moves on to the first page.
pub(super) async fn enter(
    State(console): State<Arc<Console>>,
    ticket: Result<Form<Ticket>, FormRejection>,
) -> Response {
    if !ticket.is_ok_and(|form| console.registration.redeem(&form.ticket)) {
        return signed_out();
    }
    let Secrets { path, cookie, key } = &console.secrets;
    let cookie = format!("{COOKIE_NAME}={cookie}; Path={path}/; HttpOnly; SameSite=Strict");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="color-scheme" content="light dark";
                title { "Hushgate console" }
                script defer src={ (path) "/console.js" } {}
            }
            body data-key=(key) data-next={ (path) "/now" } {
                noscript { "The console needs JavaScript." }
            }
        }
    };
    ([(SET_COOKIE, cookie)], page).into_response()
}

pub(super) fn signed_out() -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="color-scheme" content="light dark";
                title { "Signed out · Hushgate console" }
            }
            body {
                main {
                    h1 { "Signed out" }
                    p { "Run " code { "hushgate console" } " in a terminal to open the console." }
                }
            }
        }
    };
    (StatusCode::UNAUTHORIZED, page).into_response()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// Compares hashes, so the time taken says nothing of how much of a guess was right.
fn same_secret(given: &str, secret: &str) -> bool {
    sha256(given) == sha256(secret)
}
