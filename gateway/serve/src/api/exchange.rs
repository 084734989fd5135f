//! One request, carried through as a task: begin, consult, and run each call of the reply.

use std::sync::Arc;

use async_trait::async_trait;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use hushgate_gateway::masking::{Masked, Restoring, is_identifier};
use hushgate_gateway::model::{Call, Model, ModelError, Recorded, Reply, Sending};
use hushgate_gateway::{ClientRequest, Content, Conversation, Halt, Opening, Outcome, Task, Work};
use hushgate_providers::{Dialect, LARGEST_REPLY, Relay, read_body, read_chunk};
use serde_json::Value;

use super::client::{Client, Ending};
use super::fault::{Fault, malformed};
use super::reply::{Broken, Heard, RawCall, Restorer, Ruling};
use super::tools::ClientTools;
use super::{Proxy, chat, converse, messages, responses};

/// What clients retry and report by. No other header passes, in either direction.
const RELAYED_HEADERS: [&str; 8] = [
    "request-id",
    "content-type",
    "retry-after",
    "retry-after-ms",
    "x-amzn-errortype",
    "x-amzn-requestid",
    "x-request-id",
    "x-should-retry",
];

/// A client's request, parsed but not yet masked.
pub(super) struct Order {
    pub(super) dialect: Dialect,
    pub(super) model: String,
    pub(super) streaming: bool,
    pub(super) request: Value,
    pub(super) betas: String,
}

/// Runs the exchange apart from its connection, so that it ends on record even if the client goes.
pub(super) async fn start(proxy: Arc<Proxy>, order: Order) -> Response {
    let (client, response) = Client::connect(order.dialect, &proxy.gateway.hub().stop_signal());
    tokio::spawn(run(proxy, order, client));
    response.await
}

async fn run(proxy: Arc<Proxy>, order: Order, mut client: Client) {
    let _running = proxy.running.read().await;
    let result = carry(&proxy, order, &mut client).await;
    client.finish(result).await;
}

/// If the task's end can't be recorded, the client gets that failure in place of its reply.
async fn carry(proxy: &Proxy, order: Order, client: &mut Client) -> Result<Ending, Fault> {
    let Order {
        dialect,
        model,
        streaming,
        request,
        betas,
    } = order;
    let formats = [
        "/response_format",
        "/text/format",
        "/output_config/format",
        "/output_format",
        "/outputConfig/textFormat",
    ];
    let wants_json = formats
        .iter()
        .filter_map(|at| request.pointer(at)?["type"].as_str())
        .any(|kind| kind != "text");
    let (shape, restorer): (_, Box<dyn Restorer>) = match (dialect, streaming) {
        (Dialect::Converse, false) => (
            &converse::REQUEST,
            Box::new(converse::Whole::new(wants_json)),
        ),
        (Dialect::Converse, true) => (
            &converse::REQUEST,
            Box::new(converse::Stream::new(wants_json)),
        ),
        (Dialect::Chat, false) => (&chat::REQUEST, Box::new(chat::Whole::new(wants_json))),
        (Dialect::Chat, true) => (&chat::REQUEST, Box::new(chat::Stream::new(wants_json))),
        (Dialect::Responses, _) => (
            &responses::REQUEST,
            Box::new(responses::Response::new(streaming, wants_json)),
        ),
        (Dialect::Messages, _) => (
            &messages::REQUEST,
            Box::new(messages::Message::new(streaming, wants_json)),
        ),
        (Dialect::CountTokens, _) => (&messages::REQUEST, Box::new(messages::Count::default())),
    };
    let (relay, tools) = (relay(proxy, dialect).await?, ClientTools::of(&request));
    let mut conversation = Conversation::new(&proxy.gateway)?;
    let opening = Opening::Client(ClientRequest {
        json: &request,
        shape,
        ocr: &proxy.ocr,
        stop: client.stop.clone(),
    });
    let mut task = proxy
        .gateway
        .begin(&mut conversation, opening)
        .await
        .map_err(|refusal| refusal.halt)?;
    drop(request);

    let mut upstream = Upstream {
        relay,
        betas,
        dialect,
        model,
        streaming,
        client,
        restorer,
        headers: HeaderMap::new(),
        calls_are_whole: false,
        instead: None,
    };
    let turn = match task
        .consult(
            &mut upstream,
            "an API client asked for this model",
            Content::Relayed,
        )
        .await
    {
        Ok(turn) => turn,
        Err(halt) => {
            task.fail(Some(&halt), &halt.to_string())?;
            return upstream.instead.unwrap_or(Err(halt.into()));
        }
    };
    let released = release(&mut task, tools, &turn.calls, upstream.calls_are_whole).await;
    let ruling = match &released {
        Ok(calls) => Ruling::Release(calls.clone()),
        Err(fault) => Ruling::Withhold(format!(
            "Hushgate withheld this reply's tool calls, so none was run. {fault}"
        )),
    };
    let rest = task
        .restoring()
        .map(|restoring| upstream.restorer.close(ruling, restoring));
    match released {
        Ok(_) => drop(task.finish(&Masked::default())?),
        Err(fault @ Fault::Halt(Halt::Log(_))) => return Err(fault),
        Err(fault) => drop(task.fail(fault.halt(), &fault.to_string())?),
    }
    Ok(Ending::Reply(upstream.headers, rest.unwrap_or_default()))
}

/// The reply's calls, restored, if the gate passes all of them. The others may depend on any one.
async fn release(
    task: &mut Task<'_>,
    mut tools: ClientTools,
    calls: &[Call],
    are_whole: bool,
) -> Result<Vec<RawCall>, Fault> {
    if !calls.is_empty() && !are_whole {
        return Err(malformed("it stopped before its tool calls were complete"));
    }
    if !calls
        .iter()
        .all(|call| is_identifier(call.name.as_str()) && call.input.as_value().is_object())
    {
        return Err(malformed("a tool call has no valid name or arguments"));
    }
    // Nobody is asked about a reply that can't be released.
    task.check_all(calls)?;
    for call in calls {
        if let Outcome::NotDone(cause) | Outcome::Failed(cause) =
            task.run(Work::Model(call), &mut tools).await?.outcome
        {
            return Err(Halt::Unresolved(cause).into());
        }
    }
    let released =
        calls
            .iter()
            .zip(tools.released)
            .enumerate()
            .map(|(number, (call, (name, input)))| {
                let id = Some(call.id.as_str()).filter(|id| !id.is_empty());
                RawCall {
                    id: id.map_or_else(|| format!("call_{}_{number}", task.id()), str::to_owned),
                    name,
                    input,
                }
            });
    Ok(released.collect())
}

async fn relay(proxy: &Proxy, dialect: Dialect) -> Result<Relay, Fault> {
    let relay = proxy
        .providers
        .relay(dialect)
        .await?
        .ok_or(Fault::NotConnected(match dialect {
            Dialect::Converse => "Bedrock is not connected; start the gateway with AWS credentials",
            Dialect::Chat | Dialect::Responses => {
                "no OpenAI-style provider is connected; set `provider` under [model] in config.toml"
            }
            Dialect::Messages | Dialect::CountTokens => {
                "Anthropic is not connected; start the gateway with ANTHROPIC_API_KEY"
            }
        }))?;
    // It happens when the gateway is started in a shell that was set up for its clients.
    if relay.endpoint().is_loopback() && relay.endpoint().port() == Some(proxy.port) {
        return Err(Fault::NotConnected(
            "the gateway's model endpoint is the gateway itself; start it without the clients' variables",
        ));
    }
    Ok(relay)
}

/// The model that the client named. Its words go on to the client as they come.
struct Upstream<'a> {
    relay: Relay,
    betas: String,
    dialect: Dialect,
    model: String,
    streaming: bool,
    client: &'a mut Client,
    restorer: Box<dyn Restorer>,
    headers: HeaderMap,
    calls_are_whole: bool,
    /// What the client gets where no reply came.
    instead: Option<Result<Ending, Fault>>,
}

#[async_trait]
impl Model for Upstream<'_> {
    fn id(&self) -> &str {
        &self.model
    }

    fn fall_back(&mut self, _: &ModelError) -> bool {
        false
    }

    async fn send(&mut self, request: Recorded<'_>) -> Result<Reply, ModelError> {
        let Sending::Relayed(_, restoring) = request.content() else {
            return Err(ModelError::Config(
                "only a client's own request is relayed".into(),
            ));
        };
        let (cause, instead) = match self.hear(request, restoring).await {
            Ok(Heard {
                text,
                calls,
                calls_are_whole,
                usage,
                verbatim,
            }) => {
                self.calls_are_whole = calls_are_whole;
                let cost = usage.map(|usage| self.relay.cost(&self.model, usage));
                return Ok(Reply {
                    text,
                    calls,
                    usage,
                    cost,
                    verbatim,
                });
            }
            Err(Broken::Fault(Fault::Halt(Halt::Model(error)))) => return Err(error),
            Err(Broken::Fault(fault)) => (fault.to_string(), Err(fault)),
            Err(Broken::Refused(response)) => (
                format!("the provider answered {}", response.status()),
                Ok(Ending::Refusal(*response)),
            ),
            Err(Broken::Upstream(event)) => (
                "the provider's stream ended in an error".into(),
                Ok(Ending::ErrorEvent(event)),
            ),
        };
        self.instead = Some(instead);
        Err(ModelError::Relayed(cause))
    }
}

impl Upstream<'_> {
    async fn hear(
        &mut self,
        request: Recorded<'_>,
        restoring: Restoring<'_>,
    ) -> Result<Heard, Broken> {
        let (dialect, streaming) = (self.dialect, self.streaming);
        let mut upstream = self
            .client
            .wait(
                self.relay
                    .send(&self.model, streaming, &self.betas, request),
            )
            .await?;
        self.headers = relayed_headers(upstream.headers());
        if !upstream.status().is_success() {
            let status = upstream.status();
            let body = self.client.wait(read_body(upstream)).await?;
            return Err(Broken::Refused(Box::new(
                (status, self.headers.clone(), body).into_response(),
            )));
        }
        self.headers
            .insert(CONTENT_TYPE, content_type(dialect, streaming));
        if streaming {
            self.client.begin_stream(self.headers.clone());
        }
        let mut length = 0;
        while let Some(bytes) = self.client.wait(read_chunk(&mut upstream)).await? {
            length += bytes.len();
            // A stream repeats its envelope for every few letters.
            if length > LARGEST_REPLY * if streaming { 4 } else { 1 } {
                return Err(malformed("it is too long").into());
            }
            let mut ready = Vec::new();
            let fed = self.restorer.feed(&bytes, restoring, &mut ready);
            self.client.send(ready).await.map_err(Fault::from)?;
            fed?;
        }
        Ok(self.restorer.heard()?)
    }
}

fn relayed_headers(upstream: &HeaderMap) -> HeaderMap {
    let relayed = upstream
        .iter()
        .filter(|(name, _)| RELAYED_HEADERS.contains(&name.as_str()));
    relayed
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

fn content_type(dialect: Dialect, streaming: bool) -> HeaderValue {
    HeaderValue::from_static(match (dialect, streaming) {
        (_, false) => "application/json",
        (Dialect::Converse, true) => "application/vnd.amazon.eventstream",
        (_, true) => "text/event-stream",
    })
}
