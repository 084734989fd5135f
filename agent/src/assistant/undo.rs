//! "Undo that", with no model.

use std::time::{Duration, Instant};

use anyhow::Context as _;
use hushgate_audit::{Event, Filter, Kept};
use hushgate_gateway::masking::Masked;
use hushgate_gateway::{Route, Work};
use hushgate_services::{Typed, UNDO, Undo};
use serde_json::{Value, json};

use super::receipt::Deed;
use super::work::{Job, Set, done};

const MOST_TASKS: usize = 200;
/// Some apps take back one word at a press.
const MOST_PRESSES: usize = 20;
const APP_PATIENCE: Duration = Duration::from_secs(3);

impl Job<'_> {
    /// Undoes the named task, or else the latest that changed something and has not been undone.
    pub(super) async fn undo(&mut self) -> anyhow::Result<Masked> {
        let named = self.to_undo.take();
        self.task
            .route(Route::Direct, "the user asked to undo a task")?;
        let task = match named.as_deref().filter(|name| *name != "last") {
            Some(name) => self.gateway.archive().find_task(name)?,
            None => self.latest_change()?.context("there is nothing to undo")?,
        };
        let deeds = self.changes_in(&task)?.into_iter();
        let mut undo = Undo::new(
            self.services,
            task,
            deeds.map(|deed| (deed.step, deed.words)).collect(),
        )?;
        let mut reply = done(
            self.task
                .run(Work::Direct(UNDO, Value::Null), &mut undo)
                .await?,
        )?;
        if let Some(typed) = undo.typed.take() {
            reply.push_constant(if reply.is_empty() { "" } else { " " });
            reply.push_constant(match self.untype(&undo, &typed).await? {
                true => "The typing is undone.",
                false => "The app's own Undo did not take back all of the typing.",
            });
        }
        Ok(reply)
    }

    fn latest_change(&self) -> anyhow::Result<Option<String>> {
        let filter = Filter {
            event: Some(Event::Request),
            ..Filter::default()
        };
        let mut requests = self.gateway.archive().page(&filter, MOST_TASKS)?;
        requests.sort_by_key(|record| std::cmp::Reverse(record.seq));
        let kept = Kept::all(self.gateway.home().folder());
        for request in requests.into_iter().filter(|it| it.channel.is_some()) {
            let is_undone = kept
                .iter()
                .any(|it| it.task == request.task && it.is_undone());
            // An undoing is not itself undone.
            if !is_undone
                && self
                    .changes_in(&request.task)?
                    .first()
                    .is_some_and(|deed| deed.action != UNDO)
            {
                return Ok(Some(request.task));
            }
        }
        Ok(None)
    }

    fn changes_in(&self, task: &str) -> anyhow::Result<Vec<Deed>> {
        let deeds = Deed::all_in(&self.gateway.archive().timeline(task)?).into_iter();
        Ok(deeds.filter(Deed::calls_for_undoing).collect())
    }

    /// Presses the app's Undo until the field is as it was. Says whether it came to that.
    async fn untype(&mut self, undo: &Undo, typed: &Typed) -> anyhow::Result<bool> {
        let mut now = undo.field(typed);
        for _ in 0..MOST_PRESSES {
            done(
                self.run(Work::Direct("key", json!({ "keys": "cmd+z" })), Set::Screen)
                    .await?,
            )?;
            let (since, earlier) = (Instant::now(), now.clone());
            while now == earlier && since.elapsed() < APP_PATIENCE {
                tokio::time::sleep(Duration::from_millis(50)).await;
                now = undo.field(typed);
            }
            match &now {
                Some(text) if text.trim() == typed.before.trim() => return Ok(true),
                // One more press would take back what the user wrote.
                Some(text) if now != earlier && text.len() > typed.before.len() => {}
                _ => break,
            }
        }
        Ok(false)
    }
}
