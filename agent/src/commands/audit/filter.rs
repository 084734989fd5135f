//! The flags that select records.

use chrono::Local;
use hushgate_audit::{Answer, Decision, Event, Filter};
use hushgate_policy::Effect;
use hushgate_serve::review::{Period, Records};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct FilterArgs {
    /// From this time on: today, yesterday, monday, 90m, 7d, 2026-03-14, "2026-03-14 09:30"
    #[arg(long, value_name = "WHEN", value_parser = period)]
    since: Option<Period>,
    /// Up to this time. A day counts to its end
    #[arg(long, value_name = "WHEN", value_parser = period)]
    until: Option<Period>,
    /// On this day only
    #[arg(long, value_name = "DAY", value_parser = day, conflicts_with_all = ["since", "until"])]
    on: Option<Period>,
    /// In an app with these words in its name
    #[arg(long)]
    app: Option<String>,
    /// With this effect, such as send or delete
    #[arg(long, value_parser = effect)]
    effect: Option<Effect>,
    /// With this verdict: allow, confirm or deny
    #[arg(long)]
    decision: Option<Decision>,
    /// With this answer to a question: approved, user_refused, expired, unattended or stopped
    #[arg(long)]
    answer: Option<Answer>,
    /// Of the tasks in which this real value was masked, in any spelling. The search is recorded
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) value: Option<String>,
    /// By this user
    #[arg(long)]
    user: Option<String>,
    /// On this machine
    #[arg(long)]
    device: Option<String>,
    /// Matched by the rule with this id
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// With this in the masked text, in any case
    #[arg(long)]
    text: Option<String>,
    /// Of this kind, such as request, model_call or answer
    #[arg(long)]
    event: Option<Event>,
    /// Of this task: its id, the start of its id, or "last"
    #[arg(long)]
    task: Option<String>,
}

impl FilterArgs {
    pub(super) fn to_filter(&self, log: &dyn Records) -> anyhow::Result<Filter> {
        Ok(Filter {
            since: self.since.or(self.on).map(|period| period.start),
            until: self.until.or(self.on).map(|period| period.end),
            before: None,
            tasks: None,
            answer: self.answer,
            user: self.user.clone(),
            device: self.device.clone(),
            task: self
                .task
                .as_ref()
                .map(|name| log.task_named(name))
                .transpose()?,
            event: self.event,
            app: self.app.clone(),
            effect: self.effect.map(|effect| effect.as_str().to_owned()),
            decision: self.decision,
            rule: self.rule.clone(),
            text: self.text.clone(),
        })
    }
}

pub(super) fn period(text: &str) -> hushgate_audit::Result<Period> {
    Period::parse(text, &Local::now())
}

fn day(text: &str) -> anyhow::Result<Period> {
    let period = period(text)?;
    anyhow::ensure!(
        period.start < period.end,
        "that is a moment, not a day; use --since"
    );
    Ok(period)
}

/// A misspelt effect would match nothing, and a reviewer would conclude that it never happened.
fn effect(text: &str) -> serde_json::Result<Effect> {
    serde_json::from_value(text.trim().to_lowercase().into())
}
