//! `hushgate route`: whether a request needs a model. It runs nothing.

use std::io::Write;

use serde::Deserialize;
use serde_json::json;

use super::policy::lines;
use crate::exit::Exit;
use crate::grammar::{self, Mode};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read {"text"} and print {"route","steps"}, a line each
    #[arg(long, conflicts_with = "request")]
    jsonl: bool,
    /// A request, in your own words
    #[arg(required_unless_present = "jsonl")]
    request: Vec<String>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let route = |text: &str| {
        let steps = grammar::parse(text, Mode::Asked);
        let calls: Vec<_> = steps
            .iter()
            .flatten()
            .map(|it| json!({"tool": it.tool, "arguments": it.arguments}))
            .collect();
        (if steps.is_some() { "direct" } else { "model" }, calls)
    };
    if args.jsonl {
        return lines::each(|line: Result<Line, String>| {
            let answer = match line.map(|line| route(&line.text)) {
                Ok((route, steps)) => json!({"route": route, "steps": steps}),
                Err(error) => json!({"route": "model", "error": error}),
            };
            writeln!(std::io::stdout(), "{answer}")
        });
    }
    let ((route, steps), mut out) = (route(&args.request.join(" ")), std::io::stdout());
    writeln!(out, "{route}")?;
    steps.iter().try_for_each(|it| {
        writeln!(
            out,
            "  {} {}",
            it["tool"].as_str().unwrap_or_default(),
            it["arguments"]
        )
    })?;
    Ok(Exit::Done)
}
