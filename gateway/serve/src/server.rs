//! The loopback HTTP server, which serves the API for other programs and the console.

use std::io;
use std::net::Ipv4Addr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::HOST;
use axum::middleware::map_request_with_state;
use axum::routing::get;
use axum::{Json, Router};
use futures::{StreamExt, stream};
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::api::{Proxy, Token};
use hushgate_gateway::Gateway;
use hushgate_gateway::hub::Channels;
use hushgate_providers::Providers;

/// For a request's headers, and again for its body. On loopback, only a stalled client needs more.
const PATIENCE: Duration = Duration::from_secs(10);
/// Further clients wait in the system's queue.
const MOST_CONNECTIONS: usize = 512;
const MOST_STREAMS: u32 = 64;

const HEADERS_STALLED: &[u8] = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\n\r\n\
    Hushgate: the headers stalled; all of them must arrive within 10 seconds\n";

/// A server that holds its port, and is ready to run.
pub struct Server {
    listener: TcpListener,
    port: u16,
    proxy: Arc<Proxy>,
    routes: Router,
}

impl Server {
    /// Takes a port on 127.0.0.1, or any free one for 0. The file `api-token` exists afterwards.
    /// `undo` gets the id of each task whose Undo button is pressed.
    #[expect(clippy::disallowed_methods, reason = "this is the server")]
    pub async fn bind(
        gateway: Arc<Gateway>,
        channels: Channels,
        providers: Arc<Providers>,
        port: u16,
        undo: tokio::sync::mpsc::Sender<String>,
        office: Option<crate::review::Sources>,
    ) -> io::Result<Self> {
        // First, so that a script which waits for the port then finds the token.
        let token = Token::open(&gateway.home().folder().join("api-token"))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("can't listen on 127.0.0.1:{port}: {error}"),
                )
            })?;
        let port = listener.local_addr()?.port();
        let proxy = Proxy::new(Arc::clone(&gateway), providers, token, port);
        let routes = (proxy.router())
            .route("/healthz", get(Json(serde_json::json!({ "status": "ok" }))))
            .merge(crate::console::router(
                gateway, channels, port, undo, office,
            )?)
            .layer(map_request_with_state(port, admit));
        Ok(Self {
            listener,
            port,
            proxy,
            routes,
        })
    }

    /// The port that it holds.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Serves until `shutdown` ends. Requests under way are then stopped, and recorded as stopped.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let mut shutdown = pin!(shutdown);
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                () = &mut shutdown => break,
                Some(_) = connections.join_next() => {}
                accepted = self.listener.accept(), if connections.len() < MOST_CONNECTIONS => {
                    match accepted {
                        Ok((stream, _)) => drop(connections.spawn(serve_connection(stream, self.routes.clone()))),
                        // Most likely out of file descriptors, which a closing connection will mend.
                        Err(_) => sleep(Duration::from_millis(50)).await,
                    }
                }
            }
        }
        connections.shutdown().await;
        let _ = timeout(PATIENCE, self.proxy.until_idle()).await;
    }
}

async fn serve_connection(stream: TcpStream, routes: Router) {
    // A stream's small pieces must not wait for one another.
    let _ = stream.set_nodelay(true);
    // AWS's JavaScript SDK speaks HTTP/2 from its first byte.
    let mut start = [0; 3];
    match timeout(PATIENCE, stream.peek(&mut start)).await {
        Ok(Ok(_)) if &start == b"PRI" => {
            let mut builder = http2::Builder::new(TokioExecutor::new());
            builder
                .timer(TokioTimer::new())
                .keep_alive_interval(PATIENCE)
                .max_concurrent_streams(MOST_STREAMS);
            return drop(
                builder
                    .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
                    .await,
            );
        }
        Ok(Ok(_)) => {}
        _ => return,
    }
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    if (&mut connection)
        .await
        .is_err_and(|error| error.is_timeout())
    {
        let parts = connection.into_parts();
        // With nothing read, the connection was merely idle.
        if !parts.read_buf.is_empty() {
            let _ = timeout(PATIENCE, parts.io.into_inner().write_all(HEADERS_STALLED)).await;
        }
    }
}

/// Turns away a page that has pointed its own host name at 127.0.0.1, and starts the body's clock.
async fn admit(
    State(port): State<u16>,
    request: Request,
) -> Result<Request, (StatusCode, &'static str)> {
    let host = request
        .headers()
        .get(HOST)
        .and_then(|host| host.to_str().ok())
        .or(request.uri().authority().map(|it| it.as_str()))
        .unwrap_or_default();
    let name = host.strip_suffix(&format!(":{port}")).unwrap_or(host);
    if name != "127.0.0.1" && !name.eq_ignore_ascii_case("localhost") {
        return Err((
            StatusCode::FORBIDDEN,
            "Hushgate answers only as 127.0.0.1 or localhost\n",
        ));
    }
    let deadline = Instant::now() + PATIENCE;
    Ok(request.map(|body| {
        let chunks = stream::try_unfold(body.into_data_stream(), move |mut chunks| async move {
            let chunk = timeout_at(deadline, chunks.next())
                .await
                .map_err(axum::Error::new)?;
            Ok::<_, axum::Error>(chunk.transpose()?.map(|chunk| (chunk, chunks)))
        });
        Body::from_stream(chunks.fuse())
    }))
}
