//! Google's sign-in for installed apps: a loopback redirect with PKCE.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::Query;
use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::Method;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use url::Url;

use crate::error::{Attempt, Result, failed};
use crate::http::{self, Http, Kind};
use crate::secret::{Secret, random_token};
use crate::settings::Endpoints;

const SCOPE: &str = "https://www.googleapis.com/auth/calendar.events";
const PATIENCE: Duration = Duration::from_secs(300);

/// The user's own OAuth client, of the type Desktop.
#[derive(Serialize, Deserialize)]
pub(crate) struct Client {
    pub(crate) id: String,
    pub(crate) secret: Secret,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Grant {
    client: Client,
    pub(super) refresh_token: Secret,
}

#[derive(Deserialize)]
struct Tokens {
    access_token: Secret,
    refresh_token: Option<Secret>,
    #[serde(default)]
    scope: String,
}

/// `visit` gets the page on which the user signs in.
pub(crate) async fn sign_in(
    http: &Http,
    endpoints: &Endpoints,
    client: Client,
    visit: impl AsyncFnOnce(&Url),
) -> Result<Grant> {
    const LISTEN: &str = "listen for the sign-in";
    #[expect(
        clippy::disallowed_methods,
        reason = "the browser brings the sign-in back to this port"
    )]
    let listener = TcpListener::bind("127.0.0.1:0").await.could_not(LISTEN)?;
    let redirect = format!("http://{}", listener.local_addr().could_not(LISTEN)?);
    let (state, verifier) = (random_token()?, random_token()? + &random_token()?);
    let challenge = URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
    let mut page = endpoints.google_sign_in.url().clone();
    page.query_pairs_mut().extend_pairs([
        ("client_id", client.id.as_str()),
        ("redirect_uri", &redirect),
        ("response_type", "code"),
        ("scope", SCOPE),
        ("state", &state),
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
    ]);
    let (code, ()) = tokio::join!(redirected(listener, state), visit(&page));
    let form = [
        ("grant_type", "authorization_code"),
        ("code", &code?),
        ("code_verifier", &verifier),
        ("redirect_uri", &redirect),
    ];
    let tokens = tokens(http, endpoints, &client, &form).await?;
    if !tokens.scope.split(' ').any(|scope| scope == SCOPE) {
        return Err(failed(
            "access to the calendar was not granted; tick its box when you sign in",
        ));
    }
    let refresh_token = tokens.refresh_token;
    let refresh_token = refresh_token.ok_or_else(|| failed("Google gave no refresh token"))?;
    Ok(Grant {
        client,
        refresh_token,
    })
}

/// Waits for the browser. Anything without our `state` is turned away, and the wait goes on.
async fn redirected(listener: TcpListener, state: String) -> Result<String> {
    let (sender, mut received) = mpsc::channel(1);
    let landing = move |Query(mut query): Query<HashMap<String, String>>| async move {
        if query.get("state") != Some(&state) {
            return (
                StatusCode::BAD_REQUEST,
                "This is not the sign-in that Hushgate began.",
            );
        }
        let refusal = query.remove("error").unwrap_or_default();
        let _ = sender.try_send(query.remove("code").ok_or(refusal));
        (
            StatusCode::OK,
            "You can close this tab and go back to Hushgate.",
        )
    };
    let router = axum::Router::new().route("/", axum::routing::get(landing));
    let server = tokio::spawn(axum::serve(listener, router).into_future());
    let outcome = tokio::time::timeout(PATIENCE, received.recv()).await;
    server.abort();
    match outcome {
        Ok(Some(Ok(code))) => Ok(code),
        Ok(Some(Err(refusal))) => Err(failed(format!("the sign-in was refused: {refusal}"))),
        Ok(None) | Err(_) => Err(failed("nobody signed in within five minutes")),
    }
}

pub(super) async fn access_token(
    http: &Http,
    endpoints: &Endpoints,
    grant: &Grant,
) -> Result<Secret> {
    let form = [
        ("grant_type", "refresh_token"),
        ("refresh_token", grant.refresh_token.expose()),
    ];
    Ok(tokens(http, endpoints, &grant.client, &form)
        .await?
        .access_token)
}

async fn tokens(
    http: &Http,
    endpoints: &Endpoints,
    client: &Client,
    form: &[(&str, &str)],
) -> Result<Tokens> {
    const SERVICE: &str = "Google's sign-in";
    let identity = [
        ("client_id", client.id.as_str()),
        ("client_secret", client.secret.expose()),
    ];
    let request = http.request(Method::POST, &endpoints.google_token).await?;
    let reply = http::send(
        SERVICE,
        Kind::Read,
        request.form(&[form, &identity].concat()),
    )
    .await?;
    if reply.text_at("/error").as_deref() == Some("invalid_grant") {
        return Err(failed(
            "the Google sign-in has run out; run `hushgate connect calendar --google`",
        ));
    }
    reply.accepted(SERVICE, "/error")?.json(SERVICE)
}
