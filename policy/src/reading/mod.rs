//! Reads an action: what it will do, to what, and for whom. Rules come later.

mod client;
mod dialog;
mod disclosure;
pub(crate) mod guard;
mod keyboard;
mod label;
mod link;
mod pointer;
mod request;
pub(crate) mod shell;
mod terminal;
mod tool;
pub(crate) mod tool_name;
mod undoing;
mod window;

pub use self::undoing::changes_of;
use crate::ToolMapping;
use crate::address::{host_of, parse_address};
use crate::apps::{APPS, Kind};
use crate::path::Path;
use crate::reading::guard::Bar;
use crate::text::quoted;
use crate::{Action, Context, Effect, Facts, Field, Meaning, Meanings};

/// More than any app takes from the keyboard in reasonable time.
const LONGEST_TEXT: usize = 1 << 20;

/// What an action will do.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    /// Rules judge each part by itself, so an `allow` for one never carries another through.
    pub parts: Vec<Part>,
    pub bars: Vec<Bar>,
    /// The action in words that complete "Shall I …?".
    pub means: String,
    /// The command that it runs, if it runs one.
    pub command: Option<String>,
    /// Sentences for the question, such as what could not be read.
    pub notes: Vec<String>,
    pub details: Vec<Field>,
    /// The label of the control that it presses.
    pub label: Fact<String>,
    /// The app's name and bundle id.
    pub app: Fact<String>,
    /// The site that it happens on, for parts that name no host of their own.
    pub site: Fact<String>,
    /// Whether it opens an address of the model's own on a host that the user did not name.
    pub leaves_for_unnamed_host: bool,
    /// Whether it was read as a command that runs in the sandbox.
    pub is_contained: bool,
    pub flow: shell::Flow,
    pub changed: Vec<crate::Changed>,
    /// The sentence that says whether it can be undone.
    pub undoing: Option<&'static str>,
}

/// Where a command is taken to run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    InSandbox,
    Outside,
    InTerminal,
}

/// One thing that an action does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Part {
    /// `None` for a harmless part, which a rule may still match.
    pub effect: Option<Effect>,
    /// Words that complete "This will …".
    pub deed: String,
    /// The piece of a command that it comes from.
    pub source: Option<String>,
    /// The program as written, followed by its arguments.
    pub program: Fact<Vec<String>>,
    pub paths: Fact<Path>,
    pub hosts: Fact<String>,
    /// The recipients' domains.
    pub domains: Fact<String>,
    /// Whether the user's own tool mapping explains it, which only the shipped rules accept.
    pub waived: bool,
    /// Whether all that it changes can be kept first.
    pub is_kept: bool,
}

/// Something that rules can ask about. It may be absent, known, or there but unreadable.
#[derive(Clone, Debug)]
pub(crate) struct Fact<T> {
    pub known: Vec<T>,
    /// Whether there is more to it than `known`.
    pub unreadable: bool,
}

impl<T> Default for Fact<T> {
    fn default() -> Self {
        Self::of([])
    }
}

impl<T> Fact<T> {
    pub(crate) fn of(known: impl IntoIterator<Item = T>) -> Self {
        Self {
            known: known.into_iter().collect(),
            unreadable: false,
        }
    }

    pub(crate) fn unreadable() -> Self {
        Self {
            known: Vec::new(),
            unreadable: true,
        }
    }

    /// For something that must exist: each `None`, or having no items, makes it unreadable.
    pub(crate) fn needed(items: impl IntoIterator<Item = Option<T>>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        let unreadable = items.is_empty() || items.iter().any(Option::is_none);
        Self {
            known: items.into_iter().flatten().collect(),
            unreadable,
        }
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.known.is_empty() && !self.unreadable
    }

    pub(crate) fn include(&mut self, other: Self) {
        self.known.extend(other.known);
        self.unreadable |= other.unreadable;
    }
}

impl Part {
    pub(crate) fn new(effect: Effect, deed: impl Into<String>) -> Self {
        Self {
            effect: Some(effect),
            deed: deed.into(),
            ..Self::default()
        }
    }
}

/// Builds a [`Reading`]. Each kind of action adds its methods in a module of its own.
pub(crate) struct Reader<'a> {
    pub context: &'a Context,
    pub facts: &'a Facts,
    pub reading: Reading,
    kinds: Vec<Kind>,
    host: Option<String>,
    /// The label that [`crate::Meanings::control`] is about.
    control: Option<String>,
}

impl<'a> Reader<'a> {
    pub(crate) fn read(
        action: &Action,
        context: &'a Context,
        facts: &'a Facts,
        mappings: &[ToolMapping],
    ) -> Reading {
        // The sandbox holds a whole command or none of it, so one effect ends the benefit of the doubt.
        if matches!(action, Action::Shell { outside: false, .. }) {
            let reading = Self::read_as(Runs::InSandbox, action, context, facts, mappings);
            if reading.parts.iter().all(|part| part.effect.is_none()) {
                return reading;
            }
        }
        let mut reading = Self::read_as(Runs::Outside, action, context, facts, mappings);
        reading.undoing = undoing::sentence(action, &reading, facts);
        reading
    }

    /// A command as it would read in a terminal.
    pub(crate) fn read_uncontained(
        action: &Action,
        context: &'a Context,
        facts: &'a Facts,
    ) -> Option<Reading> {
        matches!(action, Action::Shell { .. })
            .then(|| Self::read_as(Runs::InTerminal, action, context, facts, &[]))
    }

    fn read_as(
        runs: Runs,
        action: &Action,
        context: &'a Context,
        facts: &'a Facts,
        mappings: &[ToolMapping],
    ) -> Reading {
        let host = context.url.as_deref().and_then(host_of);
        let mut reader = Self {
            context,
            facts,
            reading: Reading {
                is_contained: runs == Runs::InSandbox,
                ..Reading::default()
            },
            kinds: Vec::new(),
            host,
            control: crate::meaning::control(action, context).map(|(_, label)| label.to_owned()),
        };
        if action.is_input() {
            reader.kinds = APPS.kinds_of(context, reader.host.as_deref());
            reader.locate_input();
        }
        match action {
            Action::Click {
                target,
                button,
                count,
            } => reader.click(target.as_ref(), *button, *count),
            Action::Drag { target, to } => reader.drag(target.as_ref(), to.as_ref()),
            Action::TypeText { text } if text.len() > LONGEST_TEXT => reader.bar(Bar::TooLarge),
            Action::TypeText { text } => reader.type_text(text),
            Action::Key { keys } => reader.key(*keys),
            Action::Scroll { .. } => {
                reader.reading.means = format!("scroll{}", reader.whereabouts())
            }
            Action::Select { .. } => {
                reader.reading.means = format!("select text{}", reader.whereabouts())
            }
            Action::Arrange { how } => reader.arrange(*how),
            Action::OpenApp { name } => reader.open_app(name),
            Action::OpenUrl { url } => {
                reader.reading.means = format!("open {}", quoted(url));
                reader.detail("Address", url);
                reader.visit(url);
            }
            Action::Shell { command, .. } if runs == Runs::InTerminal => {
                reader.run(command, Some(crate::path::home(facts)))
            }
            Action::Shell { command, .. } => reader.own_command(command),
            Action::Tool(call) => reader.tool(call),
            Action::ClientTool {
                name,
                arguments,
                choice,
            } => reader.client_tool(name, arguments, *choice, mappings),
        }
        reader.launch(action);
        reader.restored_values(action);
        if matches!(action, Action::Shell { .. }) && runs == Runs::Outside && !reader.has_effects()
        {
            reader.leave_sandbox();
        }
        reader.guard(action);
        if reader.reading.parts.is_empty() {
            reader.add(Part::default());
        }
        reader.reading
    }

    pub(crate) fn add(&mut self, part: Part) {
        self.reading.parts.push(part);
    }

    pub(crate) fn bar(&mut self, bar: Bar) {
        if !self.reading.bars.contains(&bar) {
            self.reading.bars.push(bar);
        }
    }

    pub(crate) fn note(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.reading.notes.contains(&sentence) {
            self.reading.notes.push(sentence);
        }
    }

    pub(crate) fn detail(&mut self, label: &str, value: &str) {
        let field = Field::new(label, value);
        if !value.trim().is_empty() && !self.reading.details.contains(&field) {
            self.reading.details.push(field);
        }
    }

    /// Adds an `unknown` part, with a sentence that says why.
    pub(crate) fn unknown(&mut self, why: impl Into<String>) {
        self.add(Part::new(Effect::Unknown, ""));
        self.note(why);
    }

    /// What the classifier makes of a control, if it has read this one.
    fn meaning_of(&self, label: &str) -> Option<Meaning> {
        let Meanings {
            control,
            default_button,
            ..
        } = self.facts.meanings;
        let is = |known: &Option<String>| known.as_deref() == Some(label);
        (control.filter(|_| is(&self.control)))
            .or(default_button.filter(|_| is(&self.context.default_button)))
    }

    fn is_in(&self, kinds: &[Kind]) -> bool {
        self.kinds.iter().any(|kind| kinds.contains(kind))
    }

    fn has_effects(&self) -> bool {
        self.reading.parts.iter().any(|part| part.effect.is_some())
    }
}

/// What an effect does, where nothing more exact is known.
pub(crate) fn general_deed(effect: Effect) -> &'static str {
    match effect {
        Effect::Delete => "delete something",
        Effect::Overwrite => "change or replace what is stored",
        Effect::Send => "send something",
        Effect::Pay => "spend or move money",
        Effect::Share => "give others access",
        Effect::Install => "install or remove software",
        Effect::Execute => "run code, which can do anything that you can",
        Effect::Settings => "change a security or system setting",
        Effect::Account => "change an account, a session or an agreement",
        Effect::Discard => "lose any unsaved work",
        Effect::Disclose => "reveal private data",
        Effect::Unknown => "do something that I can't judge",
    }
}
