//! Whether the log is whole.

use std::sync::Arc;

use crate::review::words;
use axum::extract::State;
use chrono::{DateTime, Utc};
use hushgate_audit::{Error, Keys, Verified};
use maud::{Markup, html};

use super::{badge, text, time};
use crate::console::Console;
use crate::review::duties;
use hushgate_gateway::{blocking, locked};

/// A log of up to this many bytes is checked before its page is shown.
const QUICK: i64 = 32 << 20;

/// A check holds for as long as the log's files are untouched.
#[derive(Clone)]
pub(in crate::console) struct Checked {
    stamp: Vec<Option<[i64; 4]>>,
    at: DateTime<Utc>,
    result: Result<Verified, Error>,
}

/// What `audit verify` would say now.
fn check(console: &Console) -> Checked {
    let (home, stamp) = (console.gateway.home(), console.gateway.archive().stamp());
    let mut last = locked(&console.last_verified);
    last.take_if(|last| last.stamp != stamp);
    let verify = || {
        let keys = Keys::find(home.folder(), home.key_store())?;
        hushgate_audit::verify(
            home.folder(),
            keys.as_ref().unwrap_or(console.gateway.keys()),
        )
    };
    last.get_or_insert_with(|| Checked {
        stamp,
        at: Utc::now(),
        result: verify(),
    })
    .clone()
}

pub(super) fn panel(console: &Console) -> Markup {
    let log = console.gateway.archive();
    let size: i64 = log
        .stamp()
        .iter()
        .flatten()
        .map(|[_, length, ..]| length)
        .sum();
    let last = (size <= QUICK).then(|| check(console));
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
            form method="post" action="verify" data-into="chain" data-on-load[last.is_none()] data-every="10" {
                button.small { "Verify again" }
            }
        }
    }
}

pub(in crate::console) async fn verify(State(console): State<Arc<Console>>) -> Markup {
    status(&blocking(|| check(&console)))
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
