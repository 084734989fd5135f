//! The one shape that every tool has.

use futures::future::BoxFuture;
use hushgate_policy::{Context, Effect, Field, ToolCall};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Attempt, Result, invalid};
use crate::{Output, Services};

/// A tool, implemented on its arguments. Their doc comments are what the model reads.
pub(crate) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const ABOUT: &'static str;
    const DEED: Deed;
    /// The tools whose reading it gathers, as far as the rules allow.
    const GATHERS: &[&str] = &[];

    /// The arguments with every reference resolved. The gate judges this, and `run` gets no more.
    type Plan: Serialize + DeserializeOwned + Send;

    /// What this machine lacks for the tool, beyond what its area needs.
    fn lacks(_services: &Services) -> Option<&'static str> {
        None
    }

    /// The tool whose reading `prepare` needs. Without it, `prepare` can fetch nothing.
    fn looks_up(&self) -> Option<&'static str> {
        None
    }

    /// Changes nothing, and gives the same call for as long as the world stays the same.
    /// It runs before the gate, so its errors must not quote what it read.
    fn prepare(self, services: &Services) -> impl Future<Output = Result<Call<Self::Plan>>> + Send;

    fn run(plan: Self::Plan, services: &Services) -> impl Future<Output = Result<Output>> + Send;
}

/// What the user's receipt says once a call has run.
#[derive(Clone, Copy)]
pub(crate) enum Deed {
    /// Nothing, since it changes nothing.
    Looked,
    /// These words, such as "saved a draft". It is easily put back, unless the call names an effect.
    Undoable(&'static str),
    /// These words, such as "sent a mail". A call that names no effect is `unknown`.
    Did(&'static str),
}

/// A plan, and what the gate must know about it.
pub(crate) struct Call<P> {
    plan: P,
    deed: Option<Deed>,
    concerns: Option<Context>,
    facts: ToolCall,
}

/// A call as the gate judges it, and the tab or page that it acts on.
pub(crate) type Prepared = (ToolCall, Option<Context>);

impl<P> Call<P> {
    /// `summary` completes "Shall I …?".
    pub(crate) fn new(summary: impl Into<String>, plan: P) -> Self {
        let facts = ToolCall {
            summary: summary.into(),
            ..ToolCall::default()
        };
        Self {
            plan,
            deed: None,
            concerns: None,
            facts,
        }
    }

    /// In place of the tool's own, where the arguments make it another.
    pub(crate) fn deed(mut self, deed: Option<Deed>) -> Self {
        self.deed = deed;
        self
    }

    /// Says that running it keeps what it changes.
    pub(crate) fn kept(mut self, can_be_undone: bool) -> Self {
        self.facts.can_be_undone = can_be_undone;
        self
    }

    pub(crate) fn concerning(mut self, page: Context) -> Self {
        self.concerns = Some(page);
        self
    }

    /// Says that later tasks will take these words for the user's.
    pub(crate) fn remembers(mut self, words: impl Into<String>) -> Self {
        self.facts.remembers = Some(words.into());
        self
    }

    pub(crate) fn effect(mut self, effect: impl Into<Option<Effect>>) -> Self {
        self.facts.effects.extend(effect.into());
        self
    }

    /// Says that these people will receive something. With nobody, it says nothing.
    pub(crate) fn sends_to(mut self, recipients: Vec<String>) -> Self {
        let send = (!recipients.is_empty()).then_some(Effect::Send);
        self.facts.recipients = recipients;
        self.effect(send)
    }

    /// Shown with the question, unless it is empty.
    pub(crate) fn detail(mut self, label: &str, value: impl Into<String>) -> Self {
        let (label, value) = (label.to_owned(), value.into());
        if !value.is_empty() {
            self.facts.details.push(Field { label, value });
        }
        self
    }

    pub(crate) fn path(mut self, path: impl Into<String>) -> Self {
        self.facts.paths.push(path.into());
        self
    }

    pub(crate) fn url(mut self, url: impl Into<String>) -> Self {
        self.facts.urls.push(url.into());
        self
    }

    /// Names the service that will see the arguments.
    pub(crate) fn outbound(mut self, service: impl Into<Option<String>>) -> Self {
        self.facts.outbound = service.into();
        self
    }

    /// Where the call acts, if that is not its area.
    pub(crate) fn place(mut self, place: impl Into<String>) -> Self {
        self.facts.place = place.into();
        self
    }
}

/// Tools that are set up, offered and switched off together.
pub(crate) struct Area {
    pub(crate) name: &'static str,
    /// Phrases that make the area fit a request, between commas. Each matches from the start of
    /// a word, and a `$` ties it to the end of one.
    pub(crate) cues: &'static str,
    /// What must be set up first.
    pub(crate) lacks: fn(&Services) -> Option<&'static str>,
    pub(crate) tools: &'static [Entry],
}

pub(crate) fn needs_a_mac(services: &Services) -> Option<&'static str> {
    (!services.programs.is_mac()).then_some("it needs a Mac")
}

pub(crate) fn needs_a_desktop(services: &Services) -> Option<&'static str> {
    (!services.host.has_desktop()).then_some("there is no desktop")
}

impl Services {
    pub(crate) fn has(&self, area: &Area) -> bool {
        self.lacks(area).is_none()
    }

    pub(crate) fn lacks(&self, area: &Area) -> Option<&'static str> {
        if self.settings.off.iter().any(|name| name == area.name) {
            return Some("it is switched off under [tools] in config.toml");
        }
        match self.host.switched_off_by(area.name) {
            Some(hushgate_policy::Layer::Admin) => Some("the admin's rules switch it off"),
            Some(_) => Some("your rules switch it off"),
            None => (area.lacks)(self),
        }
    }
}

/// A [`Tool`] with its types erased.
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) schema: fn() -> Value,
    pub(crate) gathers: &'static [&'static str],
    pub(crate) looks_up: fn(&Value) -> Option<&'static str>,
    pub(crate) lacks: fn(&Services) -> Option<&'static str>,
    pub(crate) prepare: fn(&Services, Value) -> BoxFuture<'_, Result<Prepared>>,
    pub(crate) run: fn(&Services, Value) -> BoxFuture<'_, Result<Output>>,
}

impl Entry {
    pub(crate) const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            about: T::ABOUT,
            schema: schema::<T>,
            gathers: T::GATHERS,
            looks_up: |arguments| parse::<T>(arguments.clone()).ok()?.looks_up(),
            lacks: T::lacks,
            prepare: prepare::<T>,
            run: run::<T>,
        }
    }
}

fn schema<T: Tool>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = schema.to_value();
    if let Some(root) = schema.as_object_mut() {
        root.entry("properties").or_insert(Map::new().into());
    }
    schema
}

fn prepare<T: Tool>(services: &Services, arguments: Value) -> BoxFuture<'_, Result<Prepared>> {
    Box::pin(async move {
        let Call {
            plan,
            deed,
            concerns,
            mut facts,
        } = parse::<T>(arguments)?.prepare(services).await?;
        facts.name = T::NAME.to_owned();
        facts.arguments = serde_json::to_value(plan).could_not("describe the call")?;
        match deed.unwrap_or(T::DEED) {
            Deed::Looked => {}
            Deed::Undoable(words) => words.clone_into(&mut facts.receipt),
            Deed::Did(words) => {
                words.clone_into(&mut facts.receipt);
                facts
                    .effects
                    .extend(facts.effects.is_empty().then_some(Effect::Unknown));
            }
        }
        Ok((facts, concerns))
    })
}

fn run<T: Tool>(services: &Services, plan: Value) -> BoxFuture<'_, Result<Output>> {
    Box::pin(async move {
        let plan = serde_json::from_value(plan).could_not("read the approved call")?;
        T::run(plan, services).await
    })
}

/// An unknown argument is refused: a model that passed `bcc` must not believe that it worked.
fn parse<T: Tool>(arguments: Value) -> Result<T> {
    let mut arguments = match arguments {
        Value::Object(arguments) => arguments,
        Value::Null => Map::new(),
        _ => return Err(invalid("the arguments must be an object")),
    };
    // Models write a null or an empty string for an argument that they mean to leave out.
    arguments.retain(|_, value| !value.is_null() && value != "");
    let schema = schema::<T>();
    let unknown = |name: &&String| schema["properties"].get(name).is_none();
    if let Some(name) = arguments.keys().find(unknown) {
        return Err(invalid(format!("{} has no argument `{name}`", T::NAME)));
    }
    serde_json::from_value(arguments.into())
        .map_err(|error| invalid(format!("wrong arguments for {}: {error}", T::NAME)))
}
