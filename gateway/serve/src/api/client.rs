//! The way back to an API client, which may stall or hang up at any time.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use futures::stream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::fault::Fault;
use super::{chat, converse, reply, responses};
use hushgate_gateway::Halt;
use hushgate_gateway::model::ModelError;
use hushgate_providers::Dialect;

/// A long reply may take minutes, and a client that wants it sooner hangs up.
const UPSTREAM_SILENCE: Duration = Duration::from_secs(600);
/// How long a client may leave its stream unread.
const CLIENT_SILENCE: Duration = Duration::from_secs(30);

/// The end of what the client gets.
pub(super) enum Ending {
    /// The rest of a reply.
    Reply(HeaderMap, Vec<u8>),
    /// The upstream's own error, as it came.
    Refusal(Response),
    /// The upstream's own error event, after any words that came before it.
    ErrorEvent(Vec<u8>),
}

enum Head {
    Whole(Response),
    Stream(HeaderMap, mpsc::Receiver<Vec<u8>>),
}

/// The way back to whoever asked.
pub(super) struct Client {
    dialect: Dialect,
    /// Given when the client hangs up, or the user says stop.
    pub(super) stop: CancellationToken,
    head: Option<oneshot::Sender<Head>>,
    stream: Option<mpsc::Sender<Vec<u8>>>,
}

impl Client {
    /// A client and its response. Dropping the response, before or during its body, is hanging up.
    pub(super) fn connect(
        dialect: Dialect,
        stop: &CancellationToken,
    ) -> (Self, impl Future<Output = Response> + use<>) {
        let stop = stop.child_token();
        let hang_up = stop.clone().drop_guard();
        let (head, responded) = oneshot::channel();
        let response = async move {
            match responded.await {
                Ok(Head::Whole(response)) => response,
                Ok(Head::Stream(headers, chunks)) => {
                    let chunks =
                        stream::unfold((chunks, hang_up), |(mut chunks, hang_up)| async move {
                            Some((Ok::<_, Infallible>(chunks.recv().await?), (chunks, hang_up)))
                        });
                    (headers, Body::from_stream(chunks)).into_response()
                }
                Err(_) => Fault::from(Halt::Stopped).response(dialect),
            }
        };
        (
            Self {
                dialect,
                stop,
                head: Some(head),
                stream: None,
            },
            response,
        )
    }

    /// Waits on the upstream for as long as the client does.
    pub(super) async fn wait<T>(
        &self,
        upstream: impl Future<Output = Result<T, ModelError>>,
    ) -> Result<T, Fault> {
        let waited = self
            .stop
            .run_until_cancelled(timeout(UPSTREAM_SILENCE, upstream))
            .await;
        Ok(waited
            .ok_or(Halt::Stopped)?
            .map_err(|_| ModelError::TimedOut(UPSTREAM_SILENCE))??)
    }

    pub(super) fn begin_stream(&mut self, headers: HeaderMap) {
        let (sender, chunks) = mpsc::channel(8);
        self.stream = Some(sender);
        self.respond(Head::Stream(headers, chunks));
    }

    pub(super) async fn send(&self, bytes: Vec<u8>) -> Result<(), Halt> {
        match &self.stream {
            Some(stream) if !bytes.is_empty() => stream
                .send_timeout(bytes, CLIENT_SILENCE)
                .await
                .map_err(|_| Halt::Stopped),
            _ => Ok(()),
        }
    }

    pub(super) async fn finish(mut self, result: Result<Ending, Fault>) {
        let last = match (result, self.stream.is_some()) {
            (Ok(Ending::Refusal(response)), _) => return self.respond(Head::Whole(response)),
            (Ok(Ending::Reply(headers, body)), false) => {
                return self.respond(Head::Whole((headers, body).into_response()));
            }
            (Err(fault), false) => return self.respond(Head::Whole(fault.response(self.dialect))),
            (Ok(Ending::Reply(_, bytes) | Ending::ErrorEvent(bytes)), _) => bytes,
            (Err(fault), true) => match self.dialect {
                Dialect::Converse => converse::error_event(&fault),
                Dialect::Chat => chat::error_event(&fault),
                Dialect::Responses => responses::error_event(fault.body(self.dialect)),
                Dialect::Messages | Dialect::CountTokens => reply::event(&fault.body(self.dialect)),
            },
        };
        // A client that has gone needs no ending.
        let _ = self.send(last).await;
    }

    fn respond(&mut self, head: Head) {
        if let Some(waiting) = self.head.take() {
            let _ = waiting.send(head);
        }
    }
}
