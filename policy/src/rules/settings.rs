//! The settings that rules files hold beside their rules, and how the layers' settings combine.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Layer;
use super::file::{Collector, MaskPattern, MaskingTable, RulesFile};
use crate::Context;
use crate::address::host_of;
use crate::apps::names_of;
use crate::text::{in_domain, stars_match, words};

/// The settings of all the layers, merged so that the user's never loosen the admin's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// Whether the user's layer may loosen the shipped rules. True where there is no admin layer.
    pub users_may_loosen: bool,
    /// Whether a user may erase the log's text and values before their time.
    pub users_may_forget: bool,
    /// The keys in the user's file that have no force.
    pub overruled: Vec<&'static str>,
    /// The model endpoint that the admin has pinned.
    pub endpoint: Option<String>,
    /// The region that the admin has pinned.
    pub region: Option<String>,
    /// Whether, under that region, Bedrock may serve from others of the same geography.
    pub cross_region: bool,
    /// The areas that are switched off, each with the first layer that says so.
    pub areas_off: BTreeMap<String, Layer>,
    /// The MCP servers that the admin allows, by command line or URL. `None` allows any.
    pub servers: Option<Vec<String>>,
    /// Whether no screenshot may be sent.
    pub text_only: bool,
    /// The most steps in one task.
    pub max_steps: Option<u32>,
    /// The most that one task may cost, in US dollars.
    pub max_spend: Option<f64>,
    /// The windows that are blanked in captures.
    pub never_capture: NeverCapture,
    /// Additions to what the vault finds.
    pub masking: Masking,
    /// How long the log is kept.
    pub retention: Retention,
    /// Where records are forwarded.
    pub collector: Option<Collector>,
}

/// The apps and sites whose windows are blanked in captures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NeverCapture {
    /// App names and bundle ids, in lower case.
    pub apps: Vec<String>,
    /// Sites, each with its subdomains.
    pub hosts: Vec<String>,
}

/// Additions to what the vault finds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Masking {
    /// Words and phrases that are always masked.
    pub always: Vec<String>,
    /// Words and phrases that are never masked. None overlaps `always`.
    pub never: Vec<String>,
    /// Further kinds.
    pub patterns: Vec<MaskPattern>,
}

/// How long the log is kept. `None` leaves it to the log's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Retention {
    /// The days for which records are kept.
    pub days: Option<u32>,
    /// The days for which screenshots and masked values are kept.
    pub sealed_days: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            users_may_loosen: true,
            users_may_forget: true,
            overruled: Vec::new(),
            endpoint: None,
            region: None,
            cross_region: false,
            areas_off: BTreeMap::new(),
            servers: None,
            text_only: false,
            max_steps: None,
            max_spend: None,
            never_capture: NeverCapture::default(),
            masking: Masking::default(),
            retention: Retention::default(),
            collector: None,
        }
    }
}

impl Settings {
    /// Whether an MCP server with these words as its command line, or with this URL, may be used.
    pub fn allows_server(&self, words: &[&str]) -> bool {
        // A wildcard stays within its word, so it can't take in an option or another host. A last `*` takes the rest.
        let fits =
            |allowed: &String| {
                let allowed: Vec<_> = allowed.split_whitespace().collect();
                let (fixed, takes_rest) = allowed
                    .strip_suffix(&["*"])
                    .map_or((&allowed[..], false), |fixed| (fixed, true));
                let same_host =
                    |pattern: &str, word: &str| {
                        !pattern.contains("://")
                            || host_of(word).zip(pattern.split('/').nth(2)).is_some_and(
                                |(host, it)| stars_match(it.split(':').next().unwrap_or(it), &host),
                            )
                    };
                (words.len() == fixed.len() || (takes_rest && words.len() > fixed.len()))
                    && fixed.iter().zip(words).all(|(pattern, word)| {
                        stars_match(pattern, word) && same_host(pattern, word)
                    })
            };
        !self.areas_off.contains_key("mcp")
            && self
                .servers
                .as_ref()
                .is_none_or(|allowed| allowed.iter().any(fits))
    }

    /// Adds the next layer: shipped, then admin, then user.
    pub(crate) fn merge(&mut self, layer: Layer, file: &RulesFile) {
        if layer == Layer::Admin {
            self.users_may_loosen = file
                .users_may_loosen
                .as_ref()
                .is_some_and(|may| *may.get_ref());
            self.users_may_forget =
                self.users_may_loosen && file.log.days.is_none() && file.log.sealed_days.is_none();
            self.endpoint = file
                .model
                .endpoint
                .as_ref()
                .map(|endpoint| endpoint.get_ref().text.clone());
            self.region = file
                .model
                .region
                .as_ref()
                .map(|region| region.get_ref().text.clone());
            self.cross_region = file
                .model
                .cross_region
                .as_ref()
                .is_some_and(|may| *may.get_ref());
            self.servers = file.areas.servers.as_ref().map(|it| it.get_ref().clone());
            self.collector = file
                .log
                .collector
                .as_ref()
                .map(|collector| collector.get_ref().clone());
        }
        let may_loosen = layer != Layer::User || self.users_may_loosen;
        for area in &file.areas.off {
            self.areas_off.entry(area.text.clone()).or_insert(layer);
        }
        self.text_only |= file.model.text_only;
        self.max_steps = self
            .max_steps
            .into_iter()
            .chain(file.limits.steps.map(u32::from))
            .min();
        self.max_spend = self
            .max_spend
            .into_iter()
            .chain(file.limits.spend.map(|sum| sum.0))
            .reduce(f64::min);
        // A shorter retention would let a user prune what the admin expects to find.
        let periods = [
            (
                "log.days",
                &mut self.retention.days,
                file.log.days.map(u32::from),
            ),
            (
                "log.sealed_days",
                &mut self.retention.sealed_days,
                file.log.sealed_days,
            ),
        ];
        for (key, kept, given) in periods {
            *kept = kept.or(given.filter(|_| may_loosen));
            self.overruled
                .extend((given.is_some() && given != *kept).then_some(key));
        }
        self.overruled
            .extend((!may_loosen && !file.masking.never.is_empty()).then_some("masking.never"));

        let never_capture = &mut self.never_capture;
        never_capture.apps.extend(
            file.never_capture
                .apps
                .iter()
                .map(|app| app.value.0.clone()),
        );
        never_capture.hosts.extend(
            file.never_capture
                .hosts
                .iter()
                .map(|host| host.value.0.clone()),
        );

        self.masking.merge(&file.masking, may_loosen);
    }
}

impl Masking {
    fn merge(&mut self, table: &MaskingTable, may_loosen: bool) {
        let is_text = |entry: &&String| !entry.trim().is_empty();
        if may_loosen && !table.never.is_empty() {
            // What an earlier layer's pattern finds stays masked.
            let earlier: Vec<_> = self
                .patterns
                .iter()
                .filter_map(|pattern| regex::Regex::new(&pattern.regex).ok())
                .collect();
            let is_free = |entry: &&String| !earlier.iter().any(|regex| regex.is_match(entry));
            self.never
                .extend(table.never.iter().filter(is_text).filter(is_free).cloned());
        }
        self.always
            .extend(table.always.iter().filter(is_text).cloned());
        let in_capitals = |pattern: &MaskPattern| MaskPattern {
            kind: pattern.kind.to_ascii_uppercase(),
            ..pattern.clone()
        };
        self.patterns.extend(table.patterns.iter().map(in_capitals));
        let always: Vec<_> = self.always.iter().map(|entry| words(entry)).collect();
        self.never.retain(|entry| {
            let never = words(entry);
            !always
                .iter()
                .any(|always| holds(always, &never) || holds(&never, always))
        });
    }
}

fn holds(whole: &[String], part: &[String]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|run| run == part)
}

impl NeverCapture {
    pub(crate) fn covers(&self, context: &Context) -> bool {
        let is_listed = names_of(context)
            .iter()
            .any(|name| self.apps.iter().any(|app| stars_match(app, name)));
        is_listed
            || match context.url.as_deref().filter(|url| !url.trim().is_empty()) {
                Some(url) => host_of(url)
                    .is_some_and(|host| self.hosts.iter().any(|site| in_domain(&host, site))),
                // A page with no readable address may be any of them.
                None => !self.hosts.is_empty() && context.is_in_browser(),
            }
    }
}
