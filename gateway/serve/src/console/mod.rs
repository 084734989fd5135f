//! The web console: what the assistant is doing, what it did, and the rules that it is under.
//!
//! Pages are rendered here by maud, which escapes all text. A small script posts forms and keeps
//! the first page current. An [`Invitation`] is the only way in.

mod access;
mod board;
mod invitation;
mod pages;
mod presence;

use std::io;
use std::sync::{Arc, Mutex};

use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::{Router, middleware};
use tokio::sync::mpsc::Sender;

use self::access::Secrets;
pub use self::invitation::Invitation;
use self::invitation::Registration;
use self::pages::{chain, now, office, review, rules, task, week};
use self::presence::Presence;
use crate::review::Sources;
use hushgate_gateway::Gateway;
use hushgate_gateway::hub::Channels;

/// Room for a long pasted text, and no more.
const LARGEST_FORM: usize = 256 << 10;

struct Console {
    gateway: Arc<Gateway>,
    channels: Channels,
    board: Arc<board::Board>,
    /// Takes the id of each task whose Undo button is pressed.
    undo: Sender<String>,
    /// Other machines' logs, if it was started with any.
    office: Option<Sources>,
    port: u16,
    secrets: Secrets,
    registration: Registration,
    presence: Arc<Presence>,
    last_verified: Mutex<Option<chain::Checked>>,
}

/// Every path that the API does not claim.
pub(crate) fn router(
    gateway: Arc<Gateway>,
    channels: Channels,
    port: u16,
    undo: Sender<String>,
    office: Option<Sources>,
) -> io::Result<Router> {
    let console = Arc::new(Console {
        registration: Registration::new(gateway.home(), port)?,
        secrets: Secrets::new()?,
        presence: Arc::default(),
        board: board::Board::follow(&channels),
        undo,
        office,
        last_verified: Mutex::default(),
        gateway,
        channels,
        port,
    });
    let asset = |kind, content: &'static str| get(async move || ([(CONTENT_TYPE, kind)], content));
    let signed_in = Router::new()
        .route("/now", get(now::page))
        .route("/live", get(now::live))
        .route("/request", post(now::request))
        .route("/answer", post(now::answer))
        .route("/stop", post(now::stop))
        .route("/review", get(review::page))
        .route("/value", post(review::by_value))
        .route("/export", get(pages::search::export))
        .route("/week", get(week::page))
        .route("/report", get(week::report))
        .route("/office", get(office::page))
        .route("/office-task", get(office::task))
        .route("/in-force", post(rules::in_force))
        .route("/overview", post(review::overview))
        .route("/verify", post(chain::verify))
        .route("/task", get(task::page))
        .route("/screenshot", get(task::screenshot))
        .route("/undo", post(task::undo))
        .route("/reveal", post(task::reveal))
        .route("/rules", get(rules::page))
        .route("/try", post(pages::trial::run))
        .route(
            "/console.css",
            asset(
                "text/css; charset=utf-8",
                include_str!("assets/console.css"),
            ),
        )
        .route(
            "/console.js",
            asset(
                "text/javascript; charset=utf-8",
                include_str!("assets/console.js"),
            ),
        )
        .route(
            "/icon.svg",
            asset("image/svg+xml", include_str!("assets/icon.svg")),
        )
        .layer(middleware::from_fn_with_state(
            Arc::clone(&console),
            access::require_session,
        ));
    Ok(Router::new()
        .nest(&console.secrets.path, signed_in)
        .route(invitation::PATH, get(access::enter).post(access::enter))
        .fallback(async || access::signed_out())
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
        .layer(middleware::from_fn_with_state(
            Arc::clone(&console),
            access::harden,
        ))
        .with_state(console))
}

fn random_token() -> io::Result<String> {
    Ok(hex::encode(
        hushgate_audit::random::<16>().map_err(io::Error::other)?,
    ))
}

fn sha256(text: &str) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}
