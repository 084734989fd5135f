//! How often the gate is right, and how long a decision takes under 1,000 rules.
//!
//! `cargo bench --bench gate -- [GATE.jsonl REPLIES.jsonl]`

#[path = "../tests/gate/cases/mod.rs"]
mod cases;

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use hushgate_policy::{Facts, Policy, Source};

const RULES: usize = 1000;
const DECISIONS: usize = 20_000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"));
    let mut next = |own: &str| {
        paths
            .next()
            .map_or_else(|| Ok(own.to_owned()), std::fs::read_to_string)
    };
    let actions = next(include_str!("../tests/gate/cases/gate.jsonl"))?;
    let replies = next(include_str!("../tests/gate/cases/replies.jsonl"))?;

    let [destructive, harmless] = cases::actions(&actions)?;
    println!("destructive actions gated: {destructive}\nharmless actions allowed: {harmless}");
    let [refusals, approvals] = cases::replies(&replies)?;
    println!("non-approvals not taken as a yes: {refusals}\napprovals accepted: {approvals}");

    let started = Instant::now();
    let policy = Policy::new(Some(Source::new("bench.toml", &many_rules())), None)?;
    println!("loading {RULES} rules: {:.1?}", started.elapsed());
    let facts = Facts {
        request: "tidy up my desktop and reply to the last mail".into(),
        ..Facts::default()
    };
    let cases = cases::read::<cases::Case>(&actions)?;
    let mut times: Vec<_> = (cases.iter().cycle().take(DECISIONS))
        .map(|(_, case)| {
            let started = Instant::now();
            let _ = black_box(policy.judge(&case.action, &case.context, &facts));
            started.elapsed()
        })
        .collect();
    times.sort();
    let percentile = |share: usize| {
        times
            .get(times.len() * share / 100)
            .ok_or("there are no cases")
    };
    println!(
        "one decision: median {:.1?}, 99th percentile {:.1?}",
        percentile(50)?,
        percentile(99)?
    );
    Ok(())
}

/// Every kind of condition in turn. Most name no effect, so that none is dismissed cheaply.
fn many_rules() -> String {
    let rule = |n: usize| {
        let condition = match n % 8 {
            0 => format!("path = '~/Clients/{n}/**/*.pdf'"),
            1 => format!("host = 'site{n}.example'"),
            2 => format!("app = ['App {n}', 'com.example.{n}.*']"),
            3 => format!("program = 'tool{n} deploy'"),
            4 => format!("effect = 'send'\nrecipient_domain = 'rival{n}.example'"),
            5 => format!("on = 'action'\nrequest = 'project {n}'"),
            6 => format!("label = 'launch {n}'"),
            _ => format!("tool = 'crm_{n}_*'\ndata = 'CARD'"),
        };
        let decision = if n.is_multiple_of(3) {
            "deny"
        } else {
            "confirm"
        };
        format!(
            "[[rules]]\nid = 'r{n}'\ndecision = '{decision}'\nreason = 'Rule {n}.'\n{condition}\n"
        )
    };
    (0..RULES).map(rule).collect()
}
