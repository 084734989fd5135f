//! One request, carried through as a task: mask, record, send, restore, gate, reply.

use std::sync::Arc;
use std::time::Instant;

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use hushgate_audit::{Entry, Event};
use hushgate_vault::Vault;
use serde_json::Value;

use super::client::{Client, Ending};
use super::fault::{Fault, malformed};
use super::reply::{Broken, Heard, Restorer, Ruling, ToolCall};
use super::shape::is_identifier;
use super::{Proxy, chat, converse, mask};
use crate::model::{Dialect, LARGEST_REPLY, Models, read_body, read_chunk};
use crate::{Halt, Task, blocking};

/// What clients retry and report by. No other header passes, in either direction.
const RELAYED_HEADERS: [&str; 7] = [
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
}

/// Runs the exchange apart from its connection, so that it ends on record even if the client goes.
pub(super) async fn start(proxy: Arc<Proxy>, order: Order) -> Response {
    let (client, response) = Client::connect(order.dialect, &proxy.gateway.hub().stop_signal());
    tokio::spawn(run(proxy, order, client));
    response.await
}

async fn run(proxy: Arc<Proxy>, order: Order, mut client: Client) {
    let _running = proxy.running.read().await;
    let result = async {
        let mut vault = Vault::new(proxy.gateway.detector()?);
        let mut task = Task::new(&proxy.gateway, &mut vault)?;
        task.stop_on(client.stop.clone());
        let mut exchange = Exchange {
            proxy: &proxy,
            task,
            client: &mut client,
            reply: None,
        };
        let result = exchange.carry(order).await;
        exchange.end(result)
    }
    .await;
    client.finish(result).await;
}

struct Exchange<'a> {
    proxy: &'a Proxy,
    task: Task<'a>,
    client: &'a mut Client,
    /// The model's reply and when it was asked for, until that is in the log.
    reply: Option<(Entry, Instant)>,
}

impl Exchange<'_> {
    async fn carry(&mut self, order: Order) -> Result<Ending, Fault> {
        let Order {
            dialect,
            model,
            streaming,
            request,
        } = order;
        let models = self.models(dialect).await?;
        self.task.ready_to_send()?;
        let wants_json = request["response_format"]["type"]
            .as_str()
            .is_some_and(|kind| kind != "text");
        let (shape, mut restorer): (_, Box<dyn Restorer>) = match (dialect, streaming) {
            (Dialect::Converse, false) => {
                (&converse::REQUEST, Box::new(converse::Whole::default()))
            }
            (Dialect::Converse, true) => {
                (&converse::REQUEST, Box::new(converse::Stream::default()))
            }
            (Dialect::Chat, false) => (&chat::REQUEST, Box::new(chat::Whole::new(wants_json))),
            (Dialect::Chat, true) => (&chat::REQUEST, Box::new(chat::Stream::new(wants_json))),
        };
        let ocr = (!self.task.text_only()).then_some(&self.proxy.ocr);
        let (body, relayed) = blocking(|| {
            // A fault here comes again in the walk, which reports it.
            let _ = self.task.vault().prepare(&mask::prose(&request));
            mask::mask(&request, shape, self.task.vault(), ocr)
        })?;
        drop(request);
        self.task.admit_relayed(&model, relayed).await?;

        let mut entry = self.task.entry(Event::ModelReply);
        entry.model = Some(model.clone());
        self.reply = Some((entry, Instant::now()));
        let mut upstream = self
            .client
            .wait(models.relay(dialect, &model, streaming, body))
            .await?;
        let mut headers = relayed_headers(upstream.headers());
        if !upstream.status().is_success() {
            let status = upstream.status();
            let body = self.client.wait(read_body(upstream)).await?;
            return Ok(Ending::Refusal((status, headers, body).into_response()));
        }
        headers.insert(CONTENT_TYPE, content_type(dialect, streaming));
        if streaming {
            self.client.begin_stream(headers.clone());
        }

        let mut length = 0;
        while let Some(bytes) = self.client.wait(read_chunk(&mut upstream)).await? {
            length += bytes.len();
            // A stream repeats its envelope for every few letters.
            if length > LARGEST_REPLY * if streaming { 4 } else { 1 } {
                return Err(malformed("it is too long"));
            }
            let mut ready = Vec::new();
            let fed = restorer.feed(&bytes, self.task.vault(), &mut ready);
            self.client.send(ready).await?;
            match fed {
                Ok(()) => {}
                Err(Broken::Upstream(event)) => return Ok(Ending::ErrorEvent(event)),
                Err(Broken::Fault(fault)) => return Err(fault),
            }
        }
        let heard = restorer.heard()?;
        self.note_reply(&heard, &models, &model)?;
        let (ruling, withheld) = match self.judge(heard).await {
            Ok(calls) => (Ruling::Release(calls), None),
            Err(fault @ Fault::Halt(Halt::Log(_))) => return Err(fault),
            Err(fault) => {
                let note =
                    format!("Hushgate withheld this reply's tool calls, so none was run. {fault}");
                (Ruling::Withhold(note), Some(fault))
            }
        };
        Ok(Ending::Reply(
            headers,
            restorer.close(ruling, self.task.vault()),
            withheld,
        ))
    }

    async fn models(&self, dialect: Dialect) -> Result<Arc<Models>, Fault> {
        let missing = Fault::NotConnected(match dialect {
            Dialect::Converse => "Bedrock is not connected; start the gateway with AWS credentials",
            Dialect::Chat => {
                "no OpenAI-style provider is connected; set `provider` under [model] in config.toml"
            }
        });
        let models = self.proxy.gateway.models().await?;
        match models.as_ref().and_then(|models| models.endpoint(dialect)) {
            // It happens when the gateway is started in a shell that was set up for its clients.
            Some(endpoint)
                if endpoint.is_loopback() && endpoint.port() == Some(self.proxy.port) =>
            {
                Err(Fault::NotConnected(
                    "the gateway's model endpoint is the gateway itself; start it without the clients' variables",
                ))
            }
            Some(_) => models.ok_or(missing),
            None => Err(missing),
        }
    }

    fn note_reply(&mut self, heard: &Heard, models: &Models, model: &str) -> Result<(), Halt> {
        let calls = heard
            .calls
            .iter()
            .map(|call| format!("\n{} {}", call.name, call.arguments));
        let said = self
            .task
            .vault()
            .admit(&(heard.text.clone() + &calls.collect::<String>()))?;
        if let Some((entry, since)) = &mut self.reply {
            entry.millis = since.elapsed().as_millis().try_into().ok();
            entry.tokens_in = heard.usage.map(|usage| usage.input);
            entry.tokens_out = heard.usage.map(|usage| usage.output);
            entry.cost = heard.usage.map(|usage| models.cost(model, usage));
            entry
                .text
                .insert("reply".into(), said.as_str().trim().to_owned());
        }
        Ok(())
    }

    /// The reply's calls, restored, if the gate passes all of them.
    async fn judge(&mut self, heard: Heard) -> Result<Vec<ToolCall>, Fault> {
        let mut calls = heard.calls;
        if calls.is_empty() {
            return Ok(calls);
        }
        if !heard.calls_are_whole {
            return Err(malformed("it stopped before its tool calls were complete"));
        }
        if !calls
            .iter()
            .all(|call| is_identifier(&call.name) && call.arguments.is_object())
        {
            return Err(malformed("a tool call has no valid name or arguments"));
        }
        let reply = self.reply.take().map(|(entry, _)| entry);
        self.proxy.gateway.record(reply.into_iter().collect())?;
        let asked: Vec<_> = calls
            .iter()
            .map(|call| (call.name.as_str(), &call.arguments))
            .collect();
        let restored = self.task.clear_relayed(&asked).await?;
        for (number, (call, arguments)) in calls.iter_mut().zip(restored).enumerate() {
            call.arguments = arguments;
            if call.id.is_empty() {
                call.id = format!("call_{}_{number}", self.task.id());
            }
        }
        Ok(calls)
    }

    /// Records how it ended. If that fails, the client gets the failure in place of its reply.
    fn end(mut self, result: Result<Ending, Fault>) -> Result<Ending, Fault> {
        let failure = match &result {
            Ok(Ending::Reply(_, _, None)) => None,
            Ok(Ending::Reply(_, _, Some(fault))) | Err(fault) => {
                Some((fault.halt(), fault.to_string()))
            }
            Ok(Ending::Refusal(response)) => {
                Some((None, format!("the provider answered {}", response.status())))
            }
            Ok(Ending::ErrorEvent(_)) => {
                Some((None, "the provider's stream ended in an error".into()))
            }
        };
        let reply = self.reply.take().map(|(mut entry, since)| {
            if entry.millis.is_none() {
                entry.millis = since.elapsed().as_millis().try_into().ok();
                entry.outcome = Some("failed".into());
            }
            entry
        });
        let failure = failure
            .as_ref()
            .map(|(halt, message)| (*halt, message.as_str()));
        self.task
            .end_relayed(reply.into_iter().collect(), failure)?;
        result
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
        (Dialect::Chat, true) => "text/event-stream",
    })
}
