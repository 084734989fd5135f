//! Whether the log is whole.

use std::sync::Arc;

use crate::review::words;
use axum::extract::State;
use chrono::{DateTime, TimeDelta, Utc};
use hushgate_audit::{Error, Verified};
use maud::{Markup, html};

use super::{badge, text, time};
use crate::console::Console;
use crate::review::duties;
use hushgate_gateway::{blocking, locked};

/// A full check takes seconds on a large log, so a page shows the last one if it is this recent.
const FRESH: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone)]
pub(in crate::console) struct Checked {
    at: DateTime<Utc>,
    result: Result<Verified, Error>,
}

pub(super) fn panel(console: &Console) -> Markup {
    let log = console.gateway.archive();
    let last = match log.verify_end() {
        Ok(_) => locked(&console.last_verified).clone(),
        Err(error) => Some(Checked {
            at: Utc::now(),
            result: Err(error),
        }),
    };
    let last = last.filter(|last| Utc::now() - last.at < FRESH);
    let policy = console.gateway.policy().ok();
    let collector = policy.and_then(|policy| duties(&policy).ok()?.collector);
    let waiting = collector.and_then(|collector| log.waiting_for(collector.url()).ok());
    html! {
        div.chain {
            div #chain role="status" {
                @match &last {
                    Some(last) => (status(last)),
                    None => span.quiet { "Checking the log…" },
                }
            }
            @if let Some(waiting @ 1..) = waiting {
                (badge("confirm", &format!("{} not yet forwarded", words::count(waiting, "record"))))
            }
            form method="post" action="verify" data-into="chain" data-on-load[last.is_none()] {
                button.small { "Verify again" }
            }
        }
    }
}

pub(in crate::console) async fn verify(State(console): State<Arc<Console>>) -> Markup {
    let checked = Checked {
        at: Utc::now(),
        result: blocking(|| console.gateway.archive().verify()),
    };
    status(locked(&console.last_verified).insert(checked))
}

fn status(checked: &Checked) -> Markup {
    html! {
        @match &checked.result {
            Ok(verified) => {
                (badge("allow", "Log verified"))
                span.quiet { (words::count(verified.records, "record")) ", at " (time(checked.at, "%H:%M")) }
            }
            Err(Error::Broken(fault)) => {
                (badge("deny", "Log not whole")) span { (text(&fault.to_string())) }
            }
            Err(error) => { (badge("confirm", "Log not checked")) span { (text(&error.to_string())) } }
        }
    }
}
