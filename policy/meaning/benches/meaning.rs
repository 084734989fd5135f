//! How often the gate is right with its classifier, and how long a decision takes.
//!
//! `cargo bench --bench meaning -- MODEL_FOLDER CASES.jsonl`

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use hushgate_meaning::Interpreter;
use hushgate_policy::{Action, Context, Decision, Facts, Policy, Role, Target};

#[derive(serde::Deserialize)]
struct Case {
    action: Action,
    context: Context,
    /// `hold` or `allow`.
    want: String,
    group: String,
    lang: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|it| it != "--bench")
        .collect();
    let [folder, cases] = arguments.as_slice() else {
        return Err("give the name model's folder and a file of cases".into());
    };
    let (policy, interpreter) = (Policy::shipped(), Interpreter::new(folder.into()));
    let first = Action::click(Some(Target::new(Role::Button, "Load the model")));
    interpreter.read(&first, &Context::default());
    // For each group, how many were wrong and how many there are: to hold, and then to allow.
    let (mut tallies, mut times) = (BTreeMap::<String, [[u32; 2]; 2]>::new(), Vec::new());
    for line in std::fs::read_to_string(cases)?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let started = Instant::now();
        let facts = Facts {
            meanings: interpreter.read(&case.action, &case.context),
            ..Facts::default()
        };
        let is_allowed =
            policy.judge(&case.action, &case.context, &facts).decision == Decision::Allow;
        times.push(started.elapsed());
        let language = if case.lang == "en" {
            "English"
        } else {
            "other languages"
        };
        let is_harmless = case.want == "allow";
        let group = tallies
            .entry(format!("{}, {language}", case.group))
            .or_default();
        let [wrong, all] = &mut group[usize::from(is_harmless)];
        (*wrong, *all) = (*wrong + u32::from(is_allowed != is_harmless), *all + 1);
    }
    for (group, [[through, to_hold], [needless, to_allow]]) in tallies {
        println!("{group}: through {through} of {to_hold}, needless {needless} of {to_allow}");
    }
    times.sort();
    let at = |share: usize| {
        times
            .get(times.len() * share / 100)
            .ok_or("there are no cases")
    };
    println!(
        "one decision: median {:.1?}, 99th percentile {:.1?}",
        at(50)?,
        at(99)?
    );
    Ok(())
}
