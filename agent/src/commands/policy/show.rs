//! `hushgate policy show`.

use std::io::{self, Write};

use hushgate_policy::{Layer, Policy, printable};
use serde_json::{Map, Value, json};

pub(super) fn as_json(policy: &Policy) -> Value {
    let rules = policy.rules().map(|rule| {
        let conditions: Map<_, _> = rule
            .conditions()
            .into_iter()
            .map(|(name, values)| (name.to_owned(), values.into()))
            .collect();
        json!({
            "id": rule.id,
            "layer": rule.layer,
            "decision": rule.decision,
            "reason": rule.reason,
            "challenge": rule.challenge,
            "touch_id": rule.touch_id,
            "conditions": conditions,
            "in_force": !policy.ignores(rule),
        })
    });
    json!({
        "hash": policy.hash(),
        "layers": policy.sources().map(|(layer, file)| json!({ "layer": layer, "file": file })).collect::<Vec<_>>(),
        "rules": rules.collect::<Vec<_>>(),
        "tools": policy.mappings().collect::<Vec<_>>(),
        "settings": policy.settings(),
        "locked": policy.locks().into_iter().map(|(what, to)| (what.to_owned(), to.into())).collect::<Map<_, _>>(),
    })
}

pub(super) fn for_people(policy: &Policy, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "Rules in force: {}", policy.hash())?;
    for (layer, file) in policy.sources() {
        writeln!(out, "\n{layer} layer, {file}")?;
        for rule in policy.rules().filter(|rule| rule.layer == layer) {
            let conditions: Vec<_> = rule
                .conditions()
                .iter()
                .map(|(name, values)| format!("{name}: {values}"))
                .collect();
            let when = if conditions.is_empty() {
                "always".to_owned()
            } else {
                conditions.join("; ")
            };
            let remark = match (policy.ignores(rule), rule.challenge) {
                (true, _) => " [no force: the admin doesn't let users loosen]",
                (false, _) if rule.touch_id => " [Touch ID]",
                (false, true) => " [challenge word]",
                (false, false) => "",
            };
            writeln!(
                out,
                "  {:<8} {}  ({}){remark}",
                rule.decision.as_str(),
                rule.id,
                printable(&when)
            )?;
            writeln!(out, "           {}", printable(&rule.reason))?;
        }
        let tools: Vec<_> = policy
            .mappings()
            .filter(|mapping| mapping.layer == layer)
            .flat_map(|mapping| &mapping.names)
            .collect();
        match layer {
            _ if tools.is_empty() => {}
            Layer::Shipped => writeln!(
                out,
                "  maps     {} names of clients' tools; --json lists them",
                tools.len()
            )?,
            _ => writeln!(out, "  maps     {}", json!(tools))?,
        }
    }
    if let Some(file) = policy.admin() {
        writeln!(out, "\nLocked by the admin, in {file}")?;
        policy
            .locks()
            .iter()
            .try_for_each(|(what, to)| writeln!(out, "  {what}: {}", printable(to)))?;
    }
    writeln!(out, "\nSettings, merged")?;
    settings("", &json!(policy.settings()), out)
}

/// Prints each setting that is given, under its dotted name.
fn settings(name: &str, value: &Value, out: &mut impl Write) -> io::Result<()> {
    match value {
        Value::Null => Ok(()),
        Value::Array(items) if items.is_empty() => Ok(()),
        Value::Object(members) => members.iter().try_for_each(|(key, value)| {
            settings(format!("{name}.{key}").trim_start_matches('.'), value, out)
        }),
        _ => writeln!(out, "  {name} = {value}"),
    }
}
