//! "Undo that", with no model.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail};
use hushgate_audit::{Event, Filter, Kept};
use hushgate_gateway::masking::Masked;
use hushgate_gateway::{Outcome, Ran, Route, Work};
use hushgate_services::{Typed, UNDO, Undo};
use regex::Regex;
use serde_json::{Value, json};

use super::receipt::Deed;
use super::work::{Job, Set};

const MOST_TASKS: usize = 200;
/// Some apps take back one word at a press.
const MOST_PRESSES: usize = 20;
const APP_PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn is_asked_for(request: &str) -> bool {
    static ASKS: LazyLock<Regex> = pattern!(
        r"(?i)^\W*(?:(?:no|oops|please|can you|could you)\W+)*(?:undo(?: (?:that|this|it|(?:the|my|your) last \w+|what you (?:just )?did))?|take (?:that|it) back)(?:\W+please)?\W*$"
    );
    ASKS.is_match(request)
}

impl Job<'_> {
    /// Undoes the named task, or else the latest that changed something and has not been undone.
    pub(super) async fn undo(&mut self, named: Option<&str>) -> anyhow::Result<Masked> {
        self.task
            .route(Route::Direct, "the user asked to undo a task")?;
        let task = match named.filter(|name| *name != "last") {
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

fn done(ran: Ran) -> anyhow::Result<Masked> {
    match ran.outcome {
        Outcome::Done => Ok(ran.words),
        Outcome::NotDone(cause) | Outcome::Failed(cause) => bail!(cause),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_request_to_undo_is_taken_for_one() {
        for request in [
            "Undo that.",
            "undo",
            "Oops, undo it, please",
            "take that back",
            "could you undo the last change?",
        ] {
            assert!(is_asked_for(request), "{request}");
        }
        for request in [
            "how do I undo a commit?",
            "undo the top button",
            "click Undo",
        ] {
            assert!(!is_asked_for(request), "{request}");
        }
    }
}
