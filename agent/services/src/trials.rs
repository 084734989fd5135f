//! Trials of a Mac's own services, for `hushgate doctor`. They give counts, and no content.

use crate::error::{Result, failed};
use crate::programs::Programs;

/// Passes a value through each scripting language.
pub async fn try_scripts() -> Result<String> {
    let (programs, value) = (Programs::of_this_system(), "“é” -e \"x\"");
    let apple = programs
        .applescript("on run {given}\nreturn given\nend run", &[value])
        .await?;
    let java: String = programs
        .jxa(
            "function run([given]) { return JSON.stringify(given); }",
            &[value],
        )
        .await?;
    (apple == value && java == value)
        .then(|| "both languages get their values by input".into())
        .ok_or_else(|| failed("a value did not arrive whole"))
}

/// Asks Mail for its accounts' addresses.
pub async fn try_mail_app() -> Result<String> {
    let addresses: Vec<String> = Programs::of_this_system()
        .jxa(include_str!("mail/apple.js"), &["addresses", "null"])
        .await?;
    Ok(format!("it has {} addresses", addresses.len()))
}

/// Reads the next day's events and the open reminders. It blocks.
pub fn try_event_kit() -> Result<String> {
    let (store, now) = (
        hushgate_eventkit::system().ok_or_else(|| failed("it needs a Mac"))?,
        chrono::Utc::now().timestamp(),
    );
    let (events, reminders) = (
        store.events(now..now + 86_400).map_err(failed)?,
        store.reminders().map_err(failed)?,
    );
    Ok(format!(
        "{} events in the next day, and {} open reminders",
        events.len(),
        reminders.len()
    ))
}
