//! The rules file as it is written. The doc comments here are what an editor shows as help.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::value::{
    Checked, DataKind, Dollars, Domain, Endpoint, Expression, HostAndPort, Name, PathName, Phrase,
    Region, text_of,
};
use crate::{Decision, Effect, Layer, ToolMapping};
use serde::Serialize;
use serde_json::{Map, Value};

/// Hushgate's rules: one layer of them, an admin's or a user's.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Hushgate rules")]
pub(crate) struct RulesFile {
    /// The version of the format, which is 1.
    #[schemars(with = "Option<u32>", skip_serializing_if = "never")]
    pub(super) version: Option<Spanned<u32>>,
    /// Admin only. Whether a user's `allow` rules, tool mappings and never-mask list count.
    #[schemars(with = "Option<bool>", skip_serializing_if = "never")]
    pub(super) users_may_loosen: Option<Spanned<bool>>,
    pub(super) model: ModelTable,
    pub(super) limits: LimitsTable,
    pub(super) never_capture: NeverCaptureTable,
    pub(super) masking: MaskingTable,
    pub(super) log: LogTable,
    pub(super) areas: AreasTable,
    /// The rules. Within a layer, the strictest match wins.
    #[schemars(with = "Vec<RuleEntry>", skip_serializing_if = "never")]
    pub(super) rules: Vec<Spanned<RuleEntry>>,
    /// What the tools of programs that use the API do.
    #[schemars(with = "Vec<ToolEntry>", skip_serializing_if = "never")]
    pub(super) tools: Vec<Spanned<ToolEntry>>,
}

/// Keeps a field's default, which TOML may have no way to write, out of the schema.
fn never<T>(_: &T) -> bool {
    true
}

impl RulesFile {
    /// The first setting that only an admin may give.
    pub(super) fn admin_setting(&self) -> Option<(Range<usize>, &'static str)> {
        [
            (
                self.users_may_loosen.as_ref().map(Spanned::span),
                "users_may_loosen",
            ),
            (
                self.model.endpoint.as_ref().map(Spanned::span),
                "model.endpoint",
            ),
            (
                self.model.region.as_ref().map(Spanned::span),
                "model.region",
            ),
            (
                self.model.cross_region.as_ref().map(Spanned::span),
                "model.cross_region",
            ),
            (
                self.areas.servers.as_ref().map(Spanned::span),
                "areas.servers",
            ),
            (
                self.log.collector.as_ref().map(Spanned::span),
                "log.collector",
            ),
        ]
        .into_iter()
        .find_map(|(span, name)| Some((span?, name)))
    }
}

/// Where requests go, and what they hold.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelTable {
    /// Admin only. The model endpoint's URL, which outranks the user's config and variables.
    #[schemars(with = "Option<String>")]
    pub endpoint: Option<Spanned<Checked<Endpoint>>>,
    /// Admin only. The AWS region, which outranks the user's config and variables.
    #[schemars(with = "Option<String>")]
    pub region: Option<Spanned<Checked<Region>>>,
    /// Admin only. Whether, under `region`, Bedrock may serve from other regions of the same geography.
    #[schemars(with = "Option<bool>", skip_serializing_if = "never")]
    pub cross_region: Option<Spanned<bool>>,
    /// Send the masked list of elements, and never a screenshot.
    #[serde(default)]
    pub text_only: bool,
}

/// Which tools there are.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AreasTable {
    /// The areas that are switched off, such as "mail", "screen", "shell" or "mcp". The layers add up.
    #[serde(default)]
    #[schemars(with = "Vec<String>", skip_serializing_if = "never")]
    pub off: Vec<Checked<super::value::Area>>,
    /// Admin only. The MCP servers that may be used, each by its whole command line or its URL. `*` is a wildcard.
    #[schemars(with = "Option<Vec<String>>", skip_serializing_if = "never")]
    pub servers: Option<Spanned<Vec<String>>>,
}

/// Caps on one task. The lowest of the layers holds.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LimitsTable {
    /// The most steps.
    pub steps: Option<std::num::NonZeroU32>,
    /// The most that its model calls may cost, in US dollars.
    #[schemars(with = "Option<f64>")]
    pub spend: Option<Dollars>,
}

/// Windows that are blanked in every capture. The layers add up.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NeverCaptureTable {
    /// App names or bundle ids. `*` is a wildcard.
    #[serde(default)]
    #[schemars(with = "Vec<String>", skip_serializing_if = "never")]
    pub apps: Vec<Checked<Name>>,
    /// Sites, each with its subdomains.
    #[serde(default)]
    #[schemars(with = "Vec<String>", skip_serializing_if = "never")]
    pub hosts: Vec<Checked<Domain>>,
}

/// Additions to what the vault finds.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MaskingTable {
    /// Words and phrases that are always masked.
    #[serde(default)]
    pub always: Vec<String>,
    /// Words and phrases that are never masked.
    #[serde(default)]
    pub never: Vec<String>,
    /// Kinds of your own.
    #[serde(default)]
    pub patterns: Vec<MaskPattern>,
}

/// How long the log is kept, and where it is copied.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LogTable {
    /// The days for which records are kept. The admin's value outranks the user's.
    pub days: Option<std::num::NonZeroU32>,
    /// The days for which screenshots and masked values are kept.
    pub sealed_days: Option<u32>,
    /// Admin only. The syslog server that records are forwarded to.
    #[schemars(with = "Option<Collector>")]
    pub collector: Option<Spanned<Collector>>,
}

/// When a rule is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// To a request, before any of it leaves.
    Request,
    /// To each action, before it is done.
    Action,
}

/// Declares the conditions once for a rule and its `unless`. Serde's `flatten` would do that too,
/// but it lets unknown keys through, and a misspelt condition must never widen a rule.
macro_rules! with_conditions {
    ($($(#[$doc:meta])* $name:ident: $item:ty,)*) => {
        /// A rule. It matches when all its conditions are met; a list is met by any one entry.
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct RuleEntry {
            /// A name for the log, unique in this file.
            pub id: String,
            /// What happens when it matches. An `allow` must name the effects that it waives.
            pub decision: Decision,
            /// Why, as the user will read or hear it.
            pub reason: String,
            /// The default is `request` for a rule whose only conditions are `request` and `data`
            /// and that has the first, and `action` for any other.
            pub on: Option<Stage>,
            /// For `confirm`: demand a random word in place of "yes".
            #[serde(default)]
            pub challenge: bool,
            /// For `confirm`: demand Touch ID. Where there is none, the action is not done.
            #[serde(default)]
            pub touch_id: bool,
            $($(#[$doc])* pub $name: Option<Many<$item>>,)*
            /// The rule does not match where all of these are met.
            pub unless: Option<ConditionsEntry>,
            /// Examples that the rule must match, checked on load.
            #[serde(default)]
            #[schemars(with = "Vec<Example>", skip_serializing_if = "never")]
            pub must_match: Vec<Spanned<Example>>,
            /// Examples that the rule must not match, checked on load.
            #[serde(default)]
            #[schemars(with = "Vec<Example>", skip_serializing_if = "never")]
            pub must_not_match: Vec<Spanned<Example>>,
        }

        /// Conditions, as in a rule.
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct ConditionsEntry {
            $($(#[$doc])* pub $name: Option<Many<$item>>,)*
        }

        impl RuleEntry {
            pub(super) fn conditions(&self) -> ConditionsEntry {
                ConditionsEntry { $($name: self.$name.clone(),)* }
            }
        }

        impl ConditionsEntry {
            /// Each condition that is given, with its values.
            pub(super) fn given(&self) -> Vec<(&'static str, String)> {
                [$((stringify!($name), self.$name.as_ref().map(Many::to_string)),)*]
                    .into_iter()
                    .filter_map(|(name, values)| Some((name, values?)))
                    .collect()
            }
        }
    };
}

with_conditions! {
    /// What the action does.
    effect: Effect,
    /// An app's name or bundle id. `*` is a wildcard.
    app: Checked<Name>,
    /// A bundle id, or a window class on X11. `*` is a wildcard.
    bundle_id: Checked<Name>,
    /// A site, with its subdomains: the page in front, or the address that is opened.
    host: Checked<Domain>,
    /// A file or folder, with everything under it: `~/Clients`, `/Volumes/*`, `**/*.pem`.
    path: Checked<PathName>,
    /// The action's type, such as `shell`, or a tool's name. `*` is a wildcard.
    tool: Checked<Name>,
    /// A program in a command, with any first arguments: `make`, `git push`.
    program: Checked<Name>,
    /// Words in the label of the control that is pressed.
    label: Checked<Phrase>,
    /// A recipient's domain, with its subdomains.
    recipient_domain: Checked<Domain>,
    /// A kind of masked value, such as `CARD`, that the action restores or the request holds.
    data: Checked<DataKind>,
    /// Words or phrases in the user's request.
    request: Checked<Phrase>,
}

/// What one of a client's tools does.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolEntry {
    /// The tool's name. `*` is a wildcard.
    pub name: Many<Checked<Name>>,
    /// Arguments and the values that they must have for this entry to apply.
    #[serde(default)]
    pub when: BTreeMap<String, String>,
    /// What every call does.
    pub effect: Option<Many<Effect>>,
    /// The argument that holds a shell command.
    pub command: Option<Many<String>>,
    /// The argument that holds the working folder.
    pub folder: Option<Many<String>>,
    /// The arguments that hold paths. They are read, unless the effect is to change them.
    pub path: Option<Many<String>>,
    /// Whether it sees only the names under its paths, and no content.
    #[serde(default)]
    pub lists: bool,
    /// The arguments that hold URLs.
    pub url: Option<Many<String>>,
    /// The arguments that hold recipients.
    pub recipients: Option<Many<String>>,
    /// Say so for a tool that has no effect and nothing to judge in its arguments.
    #[serde(default)]
    pub harmless: bool,
}

/// One value, or a list of at least one.
#[derive(Clone, Debug)]
pub(super) struct Many<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMore<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMore<T> {
            type Value = Many<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Many<T>, E> {
                Ok(Many(vec![T::deserialize(StrDeserializer::<E>::new(text))?]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Many<T>, A::Error> {
                match Vec::deserialize(SeqAccessDeserializer::new(items))? {
                    items if items.is_empty() => Err(A::Error::custom(
                        "an empty list matches nothing; fill it or remove it",
                    )),
                    items => Ok(Many(items)),
                }
            }
        }

        deserializer.deserialize_any(OneOrMore(PhantomData))
    }
}

impl<T: JsonSchema> JsonSchema for Many<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMore{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [one, { "type": "array", "items": one, "minItems": 1 }] })
    }
}

impl<T: fmt::Display> fmt::Display for Many<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .0
                .iter()
                .map(T::to_string)
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}

impl ToolEntry {
    pub(super) fn mapping(&self, layer: Layer) -> Result<ToolMapping, &'static str> {
        fn all<T: Clone>(given: &Option<Many<T>>) -> Vec<T> {
            given.iter().flat_map(|many| many.0.clone()).collect()
        }
        let says_something = self.effect.is_some()
            || self.command.is_some()
            || self.path.is_some()
            || self.url.is_some();
        if says_something == self.harmless {
            return Err(
                "a tool needs `effect`, `command`, `path` or `url`, or else `harmless = true`",
            );
        }
        Ok(ToolMapping {
            layer,
            names: self
                .name
                .0
                .iter()
                .map(|name| name.value.0.clone())
                .collect(),
            when: self.when.clone(),
            effects: all(&self.effect),
            command: all(&self.command),
            folder: all(&self.folder),
            path: all(&self.path),
            lists: self.lists,
            url: all(&self.url),
            recipients: all(&self.recipients),
        })
    }
}

/// A shell command or, for a rule on requests, a request. Or a table with `action` and, if
/// needed, `context`, `request` and `data`.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an example is a string or a table")]
pub(super) enum Example {
    Text(String),
    Table(Map<String, Value>),
}

/// A kind of value of your own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MaskPattern {
    /// The name in its placeholders, such as `TICKET`.
    #[serde(deserialize_with = "text_of::<DataKind, _>")]
    pub kind: String,
    /// A regular expression that finds it.
    #[serde(deserialize_with = "text_of::<Expression, _>")]
    pub regex: String,
}

/// A syslog server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Collector {
    /// Its host and port, such as `logs.example.com:6514`.
    #[serde(deserialize_with = "text_of::<HostAndPort, _>")]
    pub address: String,
    /// Whether to use TLS. Plain TCP has to be asked for.
    #[serde(default = "yes")]
    pub tls: bool,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub ca_file: Option<String>,
    /// Whether to forward masked free text too.
    #[serde(default)]
    pub include_text: bool,
}

fn yes() -> bool {
    true
}
