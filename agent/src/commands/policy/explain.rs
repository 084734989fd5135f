//! `hushgate policy explain`.

use std::cell::LazyCell;
use std::io::{self, IsTerminal, Write};

use hushgate_gateway::rulebook::path_facts;
use hushgate_meaning::Interpreter;
use hushgate_policy::{
    Action, Context, Facts, Field, Focused, Judge, Keys, Meaning, Meanings, Policy, Role, Target,
    Verdict, printable,
};
use serde::Deserialize;
use serde_json::json;

use super::{Layers, lines};
use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::{shell, startup};

#[derive(clap::Args)]
#[command(
    after_help = "With no action given, {\"action\",\"context\"} lines are read from standard input."
)]
pub(super) struct Args {
    /// Print a line of JSON for each action
    #[arg(long, alias = "json")]
    jsonl: bool,

    /// A shell command
    #[arg(
        long,
        group = "action",
        value_name = "COMMAND",
        help_heading = "Action"
    )]
    shell: Option<String>,
    /// A click on the control with this label
    #[arg(long, group = "action", value_name = "LABEL", help_heading = "Action")]
    click: Option<String>,
    /// The role of the control that is clicked
    #[arg(long, default_value = "button", value_parser = role, help_heading = "Action")]
    role: Role,
    /// A key press, such as cmd+return
    #[arg(long, group = "action", value_name = "KEYS", help_heading = "Action")]
    key: Option<Keys>,
    /// Typed text
    #[arg(
        long = "type",
        group = "action",
        value_name = "TEXT",
        help_heading = "Action"
    )]
    text: Option<String>,
    /// A URL to open
    #[arg(long, group = "action", value_name = "URL", help_heading = "Action")]
    open: Option<String>,
    /// The user's request. Given alone, it is what is judged
    #[arg(long, help_heading = "Action")]
    request: Option<String>,

    /// The app in front
    #[arg(long, help_heading = "Context")]
    app: Option<String>,
    /// The window's title
    #[arg(long, help_heading = "Context")]
    window: Option<String>,
    /// The page's address
    #[arg(long, help_heading = "Context")]
    url: Option<String>,
    /// The text of the dialog in front
    #[arg(long, help_heading = "Context")]
    dialog: Option<String>,
    /// The role of the element that has the focus
    #[arg(long, value_name = "ROLE", value_parser = role, help_heading = "Context")]
    focus: Option<Role>,
    /// The menu item that has the keys as its shortcut
    #[arg(long, value_name = "LABEL", help_heading = "Context")]
    menu_item: Option<String>,
    /// The button that Return presses
    #[arg(long, value_name = "LABEL", help_heading = "Context")]
    default_button: Option<String>,
    /// A field of the window, such as To=ana@example.com
    #[arg(long, value_name = "LABEL=VALUE", value_parser = field, help_heading = "Context")]
    field: Vec<Field>,
}

#[derive(Deserialize)]
struct Line {
    action: Action,
    context: Option<Context>,
}

fn role(name: &str) -> Result<Role, &'static str> {
    let role = Role::deserialize(json!(name))
        .ok()
        .filter(|role| *role != Role::Other || name == "other");
    role.ok_or("use a role such as button, link, row, menu_item, switch, text_field, text_area or terminal")
}

fn field(text: &str) -> Result<Field, &'static str> {
    text.split_once('=')
        .map(|(label, value)| Field::new(label, value))
        .ok_or("write it as LABEL=VALUE")
}

impl Args {
    fn action(&self) -> Option<Action> {
        (self.shell.clone().map(Action::shell))
            .or_else(|| {
                self.click
                    .as_ref()
                    .map(|label| Action::click(Some(Target::new(self.role, label))))
            })
            .or_else(|| self.key.map(|keys| Action::Key { keys }))
            .or_else(|| self.text.clone().map(|text| Action::TypeText { text }))
            .or_else(|| self.open.clone().map(|url| Action::OpenUrl { url }))
    }

    fn context(&self) -> Context {
        Context {
            app: self.app.clone(),
            window: self.window.clone(),
            url: self.url.clone(),
            dialog: self.dialog.clone(),
            focused: self.focus.map(|role| Focused {
                role,
                ..Focused::default()
            }),
            fields: self.field.clone(),
            menu_item: self.menu_item.clone(),
            default_button: self.default_button.clone(),
            ..Context::default()
        }
    }
}

pub(super) fn run(args: &Args, layers: &Layers, out: &mut impl Write) -> anyhow::Result<Exit> {
    let policy = layers.in_force()?;
    let interpreter = LazyCell::new(|| interpreter(layers));
    let judge = |action: &Action, context: &Context| {
        let mut facts = Facts {
            request: args.request.clone().unwrap_or_default(),
            ..Facts::default()
        };
        let mut action = action.clone();
        if let Action::Shell { command, outside } = &mut action {
            *outside |= shell::sandbox::status().is_err();
            facts.too_much_to_keep = shell::is_too_much_to_keep(command);
        }
        let needs_reading = !Meanings::of(&action, context, |_| Meaning::Unsure).is_empty();
        if needs_reading && let Some(interpreter) = &*interpreter {
            facts.meanings = interpreter.read(&action, context);
        }
        path_facts(&policy, &action, context, &layers.home, &mut facts);
        policy.judge(&action, context, &facts)
    };
    let print = |verdict: &Verdict, out: &mut dyn Write| {
        if args.jsonl {
            writeln!(out, "{}", json!(verdict))
        } else {
            for_people(verdict, &policy, out)
        }
    };
    match (args.action(), &args.request) {
        (Some(action), _) => print(&judge(&action, &args.context()), out)?,
        (None, Some(request)) => print(&policy.judge_request(request, &[], false), out)?,
        (None, None) if !args.jsonl && io::stdin().is_terminal() => {
            return Err(misuse(
                "name an action, as in `hushgate policy explain --shell 'rm -r drafts'`",
            ));
        }
        (None, None) => {
            return lines::each(|line: Result<Line, String>| match line {
                Ok(line) => print(&judge(&line.action, &line.context.unwrap_or_default()), out),
                Err(error) if args.jsonl => {
                    let refusal = json!({ "decision": "deny", "effects": [], "rules": [], "question": null, "error": error });
                    writeln!(out, "{refusal}")
                }
                Err(_) => Ok(()),
            });
        }
    }
    Ok(Exit::Done)
}

/// The classifier that a task would use.
fn interpreter(layers: &Layers) -> Option<Interpreter> {
    let folder = Config::load(&layers.home).and_then(|config| startup::name_model(&config));
    let warn = |error: &_| eprintln!("hushgate: the vocabulary judges alone: {error:#}");
    folder.inspect_err(warn).ok()?.map(Interpreter::new)
}

fn for_people(verdict: &Verdict, policy: &Policy, out: &mut dyn Write) -> io::Result<()> {
    let effects: Vec<_> = verdict
        .effects
        .iter()
        .map(|effect| effect.as_str())
        .collect();
    let challenge = if verdict.touch_id {
        ", with Touch ID"
    } else if verdict.challenge {
        ", with a challenge word"
    } else {
        ""
    };
    writeln!(out, "{}{challenge}", verdict.decision)?;
    writeln!(
        out,
        "  effects   {}",
        if effects.is_empty() {
            "none".to_owned()
        } else {
            effects.join(", ")
        }
    )?;
    if verdict.source == Judge::Classifier {
        writeln!(out, "  source    the classifier")?;
    }
    for (index, id) in verdict.rules.iter().enumerate() {
        match policy.rules().find(|rule| rule.id == *id) {
            Some(rule) => writeln!(
                out,
                "  rule      {id} ({}, {}): {}",
                rule.layer,
                rule.decision,
                printable(&rule.reason)
            )?,
            None => {
                let reason = verdict
                    .reason
                    .as_deref()
                    .filter(|_| index == 0)
                    .unwrap_or_default();
                writeln!(out, "  rule      {id} (no rule lifts it): {reason}")?;
            }
        }
    }
    verdict
        .question
        .iter()
        .try_for_each(|question| writeln!(out, "  question  {question}"))
}
