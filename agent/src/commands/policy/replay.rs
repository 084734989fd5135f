//! `hushgate policy replay`: what a draft would have made of the logged actions.
//!
//! The log holds actions in their masked form, and not every fact that the gate had. Where that
//! could matter, an action is counted as one that can't be judged, never guessed at.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use chrono::Local;
use hushgate_audit::{Event, Filter, Keys, Log, Record};
use hushgate_gateway::rulebook::{Files, path_facts};
use hushgate_policy::{Action, Context, Effect, Facts, Policy, Rule, ValueUse, Verdict, printable};
use hushgate_serve::review::Period;
use serde_json::json;

use super::{Layers, counted};
use crate::exit::misuse;
use crate::logged::PLACEHOLDER;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rules to try, in place of the admin's
    draft: PathBuf,
    /// Try them in place of the user's
    #[arg(long)]
    user: bool,
    /// Only records since then: "yesterday", "7d" or a date
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, layers: &Layers, out: &mut impl Write) -> anyhow::Result<()> {
    let home = &layers.home;
    let draft = layers
        .with_draft(Files::of(home), &args.draft, args.user)
        .load()
        .map_err(misuse)?;
    let mut filter = Filter::default();
    if let Some(since) = &args.since {
        filter.since = Some(Period::parse(since, &Local::now()).map_err(misuse)?.start);
    }
    let log = match Keys::find(home.folder(), home.key_store())? {
        Some(keys) => Log::find(home.folder(), &keys)?,
        None => None,
    };
    // A task's request, from its first record until its last.
    let mut requests = std::collections::HashMap::new();
    let (mut changes, mut judged, mut unjudged) = (Vec::new(), 0, 0);
    let mut visit = |record: Record| -> anyhow::Result<()> {
        match (record.event, record.decision) {
            (Event::Request, _) => _ = requests.insert(record.task.clone(), record),
            (Event::TaskEnd, _) => _ = requests.remove(&record.task),
            (Event::Verdict, Some(was)) => {
                let request = requests.get(&record.task);
                let Some(verdict) = rejudge(&draft, &record, request, layers) else {
                    unjudged += 1;
                    return Ok(());
                };
                judged += 1;
                let is_barred = record.rules.iter().any(|id| id.starts_with("builtin."))
                    && was.as_str() == "deny";
                if verdict.decision.as_str() != was.as_str() && !is_barred {
                    let what = record
                        .text("action")
                        .or(request.and_then(|request| request.text("request")));
                    changes.push(json!({
                        "seq": record.seq, "time": record.time, "task": record.task, "app": record.app, "action": what,
                        "was": was.as_str(), "now": verdict.decision, "rules": verdict.rules,
                    }));
                    if !args.json {
                        let time = record.time.with_timezone(&Local).format("%Y-%m-%d %H:%M");
                        let by = verdict.rules.first().map_or("no rule", String::as_str);
                        writeln!(
                            out,
                            "#{} {time}  {} -> {} ({by})",
                            record.seq,
                            was.as_str(),
                            verdict.decision
                        )?;
                        writeln!(out, "    {}", printable(what.unwrap_or_default()))?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    };
    log.iter()
        .try_for_each(|log| log.each(&filter, &mut visit))?;
    if args.json {
        writeln!(
            out,
            "{}",
            json!({ "changed": changes, "judged": judged, "unjudged": unjudged })
        )?;
    } else {
        writeln!(
            out,
            "{} of {} would change.",
            changes.len(),
            counted(judged, "verdict")
        )?;
        if unjudged > 0 {
            writeln!(
                out,
                "{unjudged} more can't be judged: what the rules look at is masked, erased or not logged."
            )?;
        }
    }
    Ok(())
}

/// The draft's verdict on a logged one, if the log holds enough to tell.
fn rejudge(
    draft: &Policy,
    record: &Record,
    request: Option<&Record>,
    layers: &Layers,
) -> Option<Verdict> {
    let words = request.and_then(|request| request.text("request"));
    let discloses = record
        .effects
        .iter()
        .any(|effect| effect == Effect::Disclose.as_str());
    if record.action.as_deref() == Some("request") {
        let kinds: Vec<_> = request?.masked.keys().cloned().collect();
        return Some(draft.judge_request(words?, &kinds, discloses));
    }
    // In a command, a placeholder's brackets would be read as a wildcard.
    let action = PLACEHOLDER.replace_all(record.text("action")?, "${1}_$2");
    let action: Action = serde_json::from_str(&action).ok()?;
    let context: Context = serde_json::from_str(record.text("context")?).ok()?;
    let was_waived = |id: &str| record.rules.iter().any(|rule| rule == id);
    let value = |kind: &String| ValueUse {
        kind: kind.clone(),
        from_user: !discloses,
        ..ValueUse::default()
    };
    let mut facts = Facts {
        request: words.unwrap_or_default().to_owned(),
        read_outside: discloses,
        meanings: record
            .text("meanings")
            .and_then(|it| serde_json::from_str(it).ok())
            .unwrap_or_default(),
        values: record.masked.keys().map(value).collect(),
        covered: Vec::from_iter(was_waived("builtin.covered-dialog").then_some(Effect::Delete)),
        unknown_allowed_in: Vec::from_iter(
            context
                .app
                .clone()
                .filter(|_| was_waived("builtin.allowed-for-task")),
        ),
        ..Facts::default()
    };
    path_facts(draft, &action, &context, &layers.home, &mut facts);
    let verdict = draft.judge(&action, &context, &facts);

    let effects: BTreeSet<_> = verdict
        .effects
        .iter()
        .map(|effect| effect.as_str())
        .collect();
    // A draft may map a client's tool to other effects. Anywhere else, they differ for lack of a fact.
    let reads_alike = matches!(action, Action::ClientTool { .. })
        || effects == record.effects.iter().map(String::as_str).collect();
    let is_hidden = draft
        .rules()
        .any(|rule| looks_at_masked(rule, &effects, record, &context));
    (reads_alike && !is_hidden).then_some(verdict)
}

/// Whether a rule that could apply has a condition on something that the log has masked.
fn looks_at_masked(
    rule: &Rule,
    effects: &BTreeSet<&str>,
    record: &Record,
    context: &Context,
) -> bool {
    let is_masked = |text: Option<&str>| text.is_some_and(|text| PLACEHOLDER.is_match(text));
    let named = rule.effects();
    if !named.is_empty() && !named.iter().any(|effect| effects.contains(effect.as_str())) {
        return false;
    }
    let (action, kind) = (
        record.text("action"),
        record.action.as_deref().unwrap_or_default(),
    );
    let is_on_screen = ["click", "drag", "key", "scroll", "type_text"].contains(&kind);
    rule.looks_at().any(|condition| match condition {
        "recipient_domain" => {
            ["send", "share", "pay"]
                .iter()
                .any(|effect| effects.contains(effect))
                && (is_masked(action) || is_masked(record.text("context")))
        }
        "host" => is_masked(context.url.as_deref()) || (!is_on_screen && is_masked(action)),
        "path" | "program" => !is_on_screen && is_masked(action),
        "label" => kind == "click" && is_masked(action),
        _ => false,
    })
}
