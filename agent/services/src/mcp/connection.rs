//! One running MCP server, over its standard streams or streamable HTTP, in either era of the protocol.

use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

use super::config::Server;
use crate::error::{Attempt, Result, causes, failed};
use crate::http::Endpoint;
use crate::programs::Group;
use crate::{Error, text};

const LARGEST_MESSAGE: usize = 8 << 20;
/// Some are downloaded as they start.
const STARTING: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 20;
/// No key or token of ours is among them.
const INHERITED: [&str; 7] = ["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TMPDIR", "USER"];
/// An app that is started at login has none of these in its PATH.
const INSTALLED: [&str; 2] = ["/opt/homebrew/bin", "/usr/local/bin"];

/// Dropping it ends the server's processes.
pub(super) struct Connection {
    service: RunningService<RoleClient, ()>,
    patience: Duration,
    last_words: LastWords,
    _process: Option<(Child, Group)>,
}

/// The end of a server's standard error.
#[derive(Clone, Default)]
struct LastWords(Arc<Mutex<Vec<u8>>>);

impl LastWords {
    async fn keep(self, mut stream: tokio::process::ChildStderr) {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = stream.read(&mut buffer).await {
            let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend(&buffer[..length]);
            // Whole lines, since half a value would not be masked.
            while kept.len() > buffer.len() {
                let end = kept
                    .iter()
                    .position(|it| *it == b'\n')
                    .map_or(kept.len(), |at| at + 1);
                kept.drain(..end);
            }
        }
    }

    fn after(&self, cause: &str) -> String {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let said = String::from_utf8_lossy(&kept);
        let last = said
            .lines()
            .rfind(|line| line.to_lowercase().contains("error"))
            .or(said.lines().rfind(|line| !line.trim().is_empty()));
        last.map_or(cause.to_owned(), |line| {
            format!(
                "{cause}; it last wrote: {}",
                text::shorten(&text::one_line(line), 300)
            )
        })
    }
}

fn either_era() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    }
}

impl Connection {
    pub(super) async fn open(server: &Server, user: &Path) -> Result<Self> {
        let last_words = LastWords::default();
        let opening = async {
            match (&server.url, &server.command) {
                (Some(url), _) => Ok((
                    ().serve_with_lifecycle(http(server, url)?, either_era())
                        .await,
                    None,
                )),
                (None, program) => {
                    let mut child = start(server, program.as_deref().unwrap_or_default(), user)?;
                    let group = Group::of(&child);
                    child
                        .stderr
                        .take()
                        .map(|stream| tokio::spawn(last_words.clone().keep(stream)));
                    let (output, input) = child
                        .stdout
                        .take()
                        .zip(child.stdin.take())
                        .ok_or_else(|| failed("it has no streams"))?;
                    let transport = AsyncRwTransport::new_client(output, input)
                        .with_max_line_length(LARGEST_MESSAGE);
                    Ok::<_, Error>((
                        ().serve_with_lifecycle(transport, either_era()).await,
                        Some((child, group)),
                    ))
                }
            }
        };
        let patience = server.patience();
        let (service, process) = tokio::time::timeout(
            STARTING.min(2 * patience + Duration::from_secs(10)),
            opening,
        )
        .await
        .map_err(|_| failed(last_words.after("it did not answer in time")))??;
        let service = service.map_err(|error| failed(last_words.after(&causes(&error))))?;
        Ok(Self {
            service,
            patience,
            last_words,
            _process: process,
        })
    }

    /// As the protocol's JSON.
    pub(super) async fn tools(&self) -> Result<Vec<Value>> {
        let listed = self
            .in_time(self.service.list_all_tools_with_max_pages(MOST_PAGES))
            .await
            .map_err(|cause| failed(cause.to_string()))?;
        listed
            .items
            .iter()
            .map(|tool| serde_json::to_value(tool).could_not("read its tools"))
            .collect()
    }

    /// Sends the call once. [`Error::Unclear`] means that no answer came.
    pub(super) async fn call(&self, tool: &str, arguments: &Value) -> Result<Value> {
        let mut call = CallToolRequestParams::new(tool.to_owned());
        call.arguments = arguments.as_object().cloned();
        match self.in_time(self.service.call_tool_once(call)).await? {
            CallToolResponse::Complete(result) => {
                serde_json::to_value(result).could_not("read its result")
            }
            _ => Err(failed(
                "it wants input or a task of its own, which Hushgate does not give",
            )),
        }
    }

    async fn in_time<T>(
        &self,
        request: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T> {
        match tokio::time::timeout(self.patience, request).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(ServiceError::McpError(refusal))) => Err(failed(format!(
                "it refused: {}",
                text::shorten(&refusal.message, 2000)
            ))),
            Ok(Err(ServiceError::TransportClosed)) => {
                Err(Error::Unclear(self.last_words.after("it stopped")))
            }
            Ok(Err(error)) if causes(&error).contains(&LARGEST_MESSAGE.to_string()) => {
                Err(Error::Unclear("it sent a message of over 8 MB".into()))
            }
            Ok(Err(error)) => Err(Error::Unclear(causes(&error))),
            Err(_) => Err(Error::Unclear(format!(
                "it did not answer in {} s",
                self.patience.as_secs()
            ))),
        }
    }
}

#[expect(
    clippy::disallowed_methods,
    reason = "the user's MCP servers are started here"
)]
fn start(server: &Server, program: &str, user: &Path) -> Result<Child> {
    let at_home = |path: &str| {
        path.strip_prefix("~/")
            .map_or(path.into(), |rest| user.join(rest))
    };
    let own = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(
        std::env::split_paths(&own)
            .chain(INSTALLED.map(Into::into))
            .chain([user.join(".local/bin")]),
    )
    .unwrap_or(own);
    let mut command = Command::new(at_home(program));
    command
        .args(&server.args)
        .env_clear()
        .envs(
            INHERITED
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        )
        .env("PATH", path);
    command.envs(server.env.iter().map(|(name, value)| {
        (
            name,
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
    }));
    command
        .current_dir(server.cwd.as_deref().map_or(user.to_owned(), at_home))
        .process_group(0)
        .kill_on_drop(true);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .could_not(&format!("start {program}"))
}

fn http(server: &Server, url: &str) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
    let endpoint: Endpoint = url.parse()?;
    let header = |(name, value): (&String, &String)| {
        Ok((
            name.parse().could_not("read a header's name")?,
            value.parse().could_not("read a header's value")?,
        ))
    };
    // A new session would send the call again.
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .reinit_on_expired_session(false)
        .max_sse_event_size(LARGEST_MESSAGE)
        .max_json_response_size(LARGEST_MESSAGE);
    let config = config.custom_headers(server.headers.iter().map(header).collect::<Result<_>>()?);
    Ok(StreamableHttpClientTransport::with_client(
        crate::http::builder(&endpoint)
            .build()
            .could_not("set up TLS")?,
        config,
    ))
}
