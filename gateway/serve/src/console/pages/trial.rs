//! Trying an action or a text against the rules. Nothing is run, sent or recorded.

use std::error::Error;
use std::sync::Arc;

use axum::Form;
use axum::extract::State;
use hushgate_gateway::masking::Scratch;
use hushgate_policy::{Action, Context, Decision, Facts, Verdict};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{badge, notice, text};
use crate::console::Console;
use hushgate_gateway::{Gateway, blocking};

const KINDS: [(&str, &str); 8] = [
    ("request", "A request or any text"),
    ("click", "Click the button"),
    ("key", "Press the keys"),
    ("type_text", "Type the text"),
    ("shell", "Run the command"),
    ("open_url", "Open the URL"),
    ("open_app", "Open the app"),
    ("json", "An action as JSON"),
];

pub(super) fn form() -> Markup {
    html! {
        h2 { "Try it" }
        p.quiet { "Nothing is run, sent or recorded." }
        form.trial method="post" action="try" data-into="tried" {
            label {
                "Kind"
                select name="kind" { @for (kind, name) in KINDS { option value=(kind) { (name) } } }
            }
            label { "What" textarea name="subject" rows="3" required spellcheck="false" {} }
            label { "In the app" input name="app" placeholder="Optional" autocomplete="off"; }
            label { "On the page" input name="url" placeholder="Optional URL" autocomplete="off"; }
            button.primary { "Try" }
        }
        div #tried role="status" {}
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::console) struct Trial {
    kind: String,
    subject: String,
    app: String,
    url: String,
}

pub(in crate::console) async fn run(
    State(console): State<Arc<Console>>,
    Form(trial): Form<Trial>,
) -> Markup {
    blocking(|| trial.judge(&console.gateway)).unwrap_or_else(|error| notice(&error.to_string()))
}

pub(super) fn decision(decision: Decision) -> Markup {
    let label = match decision {
        Decision::Allow => "Allow",
        Decision::Confirm => "Ask first",
        Decision::Deny => "Deny",
    };
    badge(decision.as_str(), label)
}

impl Trial {
    fn judge(&self, gateway: &Gateway) -> Result<Markup, Box<dyn Error>> {
        let policy = gateway.policy()?;
        // A browser sends the line breaks of a text area as CRLF.
        let subject = self.subject.replace("\r\n", "\n");
        if self.kind == "request" {
            let (masked, _) = Scratch::new(gateway.detector()?).mask(&subject)?;
            let kinds: Vec<_> = masked.counts().into_keys().collect();
            let verdict = policy.judge_request(&subject, &kinds, false);
            return Ok(result(&verdict, Some(masked.as_str())));
        }
        let action: Action = serde_json::from_value(self.action(&subject)?)?;
        let given = |field: &str| Some(field.trim().to_owned()).filter(|field| !field.is_empty());
        let context = Context {
            app: given(&self.app),
            url: given(&self.url),
            ..Context::default()
        };
        let mut facts = Facts::default();
        gateway.gather(&policy, &action, &context, &mut facts);
        Ok(result(&policy.judge(&action, &context, &facts), None))
    }

    fn action(&self, subject: &str) -> serde_json::Result<Value> {
        let (field, value) = match self.kind.as_str() {
            "click" => ("target", json!({"role": "button", "label": subject.trim()})),
            "key" => ("keys", subject.trim().into()),
            "type_text" => ("text", subject.into()),
            "shell" => ("command", subject.into()),
            "open_url" => ("url", subject.trim().into()),
            "open_app" => ("name", subject.trim().into()),
            _ => return serde_json::from_str(subject),
        };
        Ok(json!({"type": self.kind, field: value}))
    }
}

fn result(verdict: &Verdict, masked: Option<&str>) -> Markup {
    html! {
        p.tags {
            (decision(verdict.decision))
            @for effect in &verdict.effects { (badge("plain", effect.as_str())) }
        }
        dl {
            @for (name, value) in [
                ("A model would see", masked),
                ("It would ask", verdict.question.as_deref()),
                ("Because", verdict.reason.as_deref()),
                ("Rules", Some(verdict.rules.join(", ").as_str()).filter(|ids| !ids.is_empty())),
            ] {
                @if let Some(value) = value { dt { (name) } dd { (text(value)) } }
            }
        }
    }
}
