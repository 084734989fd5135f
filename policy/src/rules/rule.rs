//! One rule, and whether it matches a part of an action.

use super::Layer;
use super::file::{ConditionsEntry, Many, RuleEntry, Stage};
use super::value::{Checked, Name};
use crate::path::{self, PathPattern};
use crate::reading::{Fact, Part, Reading};
use crate::text::{caseless, stars_match, words};
use crate::{Action, Decision, Effect, Facts};

/// A rule in force.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its name in verdicts and in the log.
    pub id: String,
    /// Whose it is.
    pub layer: Layer,
    /// What happens when it matches.
    pub decision: Decision,
    /// Why, for the user.
    pub reason: String,
    /// Whether it demands a random word in place of "yes".
    pub challenge: bool,
    /// Whether it demands Touch ID.
    pub touch_id: bool,
    /// How many examples it carries.
    pub examples: usize,
    pub(super) stage: Stage,
    when: ConditionsEntry,
    unless: Option<ConditionsEntry>,
}

/// What is the same for every part of an action, made ready once for all the rules.
pub(crate) struct Subject<'a> {
    stage: Stage,
    reading: &'a Reading,
    tool: Fact<String>,
    label: Fact<Vec<String>>,
    data: Fact<String>,
    request: Vec<String>,
    home: Vec<String>,
}

impl<'a> Subject<'a> {
    pub(crate) fn of_action(action: &Action, reading: &'a Reading, facts: &Facts) -> Self {
        let mut tools = vec![caseless(action.name())];
        // A command is a command, whether it is run, typed or passed to a client.
        if reading.parts.iter().any(|part| !part.program.is_absent()) {
            tools.push("shell".to_owned());
        }
        Self {
            stage: Stage::Action,
            reading,
            tool: Fact::of(tools),
            label: Fact {
                known: reading
                    .label
                    .known
                    .iter()
                    .map(|label| words(label))
                    .collect(),
                unreadable: reading.label.unreadable,
            },
            data: Fact::of(
                facts
                    .values
                    .iter()
                    .map(|value| value.kind.to_ascii_uppercase()),
            ),
            request: words(&facts.request),
            home: path::names(path::home(facts)),
        }
    }

    pub(crate) fn of_request(request: &str, kinds: &[String], reading: &'a Reading) -> Self {
        Self {
            stage: Stage::Request,
            reading,
            tool: Fact::default(),
            label: Fact::default(),
            data: Fact::of(kinds.iter().map(|kind| kind.to_ascii_uppercase())),
            request: words(request),
            home: Vec::new(),
        }
    }
}

/// Which way doubt falls.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    /// For what restricts: one item that matches, or that can't be read, is enough.
    Possible,
    /// For what permits: there must be items, and every one must be read and match.
    Certain,
}

impl Proof {
    fn holds<T>(self, fact: &Fact<T>, matches: impl Fn(&T) -> bool) -> bool {
        match self {
            Self::Possible => fact.unreadable || fact.known.iter().any(matches),
            Self::Certain => {
                !fact.unreadable && !fact.known.is_empty() && fact.known.iter().all(matches)
            }
        }
    }

    /// For a fact whose items are names of one and the same thing.
    fn holds_for_one<T>(self, fact: &Fact<T>, matches: impl Fn(&T) -> bool) -> bool {
        (fact.unreadable && self == Self::Possible) || fact.known.iter().any(matches)
    }
}

impl Rule {
    /// The error completes "rule `id` …".
    pub(super) fn new(entry: &RuleEntry, layer: Layer) -> Result<Self, String> {
        let when = entry.conditions();
        let unless = entry.unless.as_ref().map(ConditionsEntry::given);
        let given: Vec<_> = when
            .given()
            .into_iter()
            .chain(unless.clone().unwrap_or_default())
            .map(|(name, _)| name)
            .collect();
        let only_words =
            when.request.is_some() && given.iter().all(|name| ["request", "data"].contains(name));
        let stage = entry.on.unwrap_or(if only_words {
            Stage::Request
        } else {
            Stage::Action
        });
        let needs_action = given
            .iter()
            .find(|name| !["request", "data", "effect"].contains(name));
        let fault = if entry.id.is_empty()
            || !entry
                .id
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        {
            "needs an id of letters, digits, `-`, `_` and `.`".to_owned()
        } else if layer != Layer::Shipped
            && ["builtin.", "default."]
                .iter()
                .any(|start| entry.id.starts_with(start))
        {
            "needs another id: `builtin.` and `default.` are for Hushgate's own".to_owned()
        } else if entry.reason.trim().is_empty() {
            "needs a reason to show the user".to_owned()
        } else if entry.decision == Decision::Allow && when.effect.is_none() {
            "allows, so it must name the effects that it waives, as in `effect = \"execute\"`"
                .to_owned()
        } else if entry.challenge && entry.decision != Decision::Confirm {
            "has a challenge, which only a `confirm` rule can".to_owned()
        } else if entry.touch_id && entry.decision != Decision::Confirm {
            "demands Touch ID, which only a `confirm` rule can".to_owned()
        } else if unless.is_some_and(|given| given.is_empty()) {
            "has an empty `unless`, so it would never match".to_owned()
        } else if let Some(name) = needs_action.filter(|_| stage == Stage::Request) {
            format!("is on requests, which have no `{name}`")
        } else {
            return Ok(Self {
                id: entry.id.clone(),
                layer,
                decision: entry.decision,
                reason: entry.reason.clone(),
                challenge: entry.challenge,
                touch_id: entry.touch_id,
                examples: entry.must_match.len() + entry.must_not_match.len(),
                stage,
                when,
                unless: entry.unless.clone(),
            });
        };
        Err(fault)
    }

    /// Each condition's name and values, for showing.
    pub fn conditions(&self) -> Vec<(&'static str, String)> {
        let on = (self.stage == Stage::Request).then(|| ("on", "request".to_owned()));
        let unless = self.unless.as_ref().map(|unless| {
            let given: Vec<_> = unless
                .given()
                .iter()
                .map(|(name, values)| format!("{name} = {values}"))
                .collect();
            ("unless", given.join(" and "))
        });
        on.into_iter()
            .chain(self.when.given())
            .chain(unless)
            .collect()
    }

    /// The effects that it is limited to. Empty if it is not.
    pub fn effects(&self) -> &[Effect] {
        self.when.effect.as_ref().map_or(&[], |effects| &effects.0)
    }

    /// The names of its conditions, those under `unless` included.
    pub fn looks_at(&self) -> impl Iterator<Item = &'static str> {
        self.all_conditions()
            .flat_map(ConditionsEntry::given)
            .map(|(name, _)| name)
    }

    fn all_conditions(&self) -> impl Iterator<Item = &ConditionsEntry> {
        [&self.when].into_iter().chain(&self.unless)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.all_conditions()
            .flat_map(|conditions| &conditions.path)
            .flat_map(|paths| &paths.0)
            .map(|path| path.text.as_str())
    }

    /// The paths that it matches, less its exceptions.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &PathPattern> {
        self.when
            .path
            .iter()
            .flat_map(|paths| &paths.0)
            .map(|path| &path.value.0)
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = &str> {
        self.all_conditions()
            .flat_map(|conditions| &conditions.data)
            .flat_map(|kinds| &kinds.0)
            .map(|kind| kind.value.0.as_str())
    }

    pub(crate) fn matches(&self, part: &Part, subject: &Subject<'_>) -> bool {
        // Leaving a request's names unmasked is a disclosure like any other.
        let is_disclosure = part.effect == Some(Effect::Disclose) && self.when.effect.is_some();
        let (proof, exception) = match self.decision {
            Decision::Allow => (Proof::Certain, Proof::Possible),
            Decision::Confirm | Decision::Deny => (Proof::Possible, Proof::Certain),
        };
        (self.stage == subject.stage || (is_disclosure && self.stage == Stage::Action))
            && self.when.are_met(part, subject, proof)
            && !self
                .unless
                .as_ref()
                .is_some_and(|unless| unless.are_met(part, subject, exception))
    }
}

impl ConditionsEntry {
    fn are_met(&self, part: &Part, subject: &Subject<'_>, proof: Proof) -> bool {
        fn met<T>(condition: &Option<Many<T>>, test: impl FnOnce(&[T]) -> bool) -> bool {
            condition.as_ref().is_none_or(|values| test(&values.0))
        }
        let named = |names: &[Checked<Name>], fact| {
            proof.holds_for_one(fact, |name: &String| {
                names.iter().any(|known| known.value.matches(name))
            })
        };
        let hosts = if part.hosts.is_absent() {
            &subject.reading.site
        } else {
            &part.hosts
        };
        met(&self.effect, |effects| {
            part.effect.is_some_and(|effect| effects.contains(&effect))
        }) && met(&self.tool, |names| named(names, &subject.tool))
            && met(&self.app, |names| named(names, &subject.reading.app))
            && met(&self.bundle_id, |names| named(names, &subject.reading.app))
            && met(&self.host, |sites| {
                proof.holds(hosts, |host| {
                    sites.iter().any(|site| site.value.covers(host))
                })
            })
            && met(&self.recipient_domain, |sites| {
                proof.holds(&part.domains, |host| {
                    sites.iter().any(|site| site.value.covers(host))
                })
            })
            && met(&self.data, |kinds| {
                proof.holds(&subject.data, |kind| {
                    kinds.iter().any(|known| known.value.0 == *kind)
                })
            })
            && met(&self.label, |phrases| {
                proof.holds(&subject.label, |label| {
                    phrases.iter().any(|phrase| phrase.value.occurs_in(label))
                })
            })
            && met(&self.request, |phrases| {
                phrases
                    .iter()
                    .any(|phrase| phrase.value.occurs_in(&subject.request))
            })
            && met(&self.program, |names| {
                proof.holds(&part.program, |command| {
                    names.iter().any(|name| runs(command, name, proof))
                })
            })
            && met(&self.path, |paths| match proof {
                Proof::Possible => proof.holds(&part.paths, |path| {
                    !path.is_located()
                        || paths
                            .iter()
                            .any(|named| path.may_touch(&named.value.0, &subject.home))
                }),
                Proof::Certain => {
                    let patterns: Vec<&PathPattern> =
                        paths.iter().map(|named| &named.value.0).collect();
                    proof.holds(&part.paths, |path| {
                        path.lies_within(&patterns, &subject.home)
                    })
                }
            })
    }
}

/// Whether a command is the one that a rule names, such as `git push`.
fn runs(command: &[String], named: &Checked<Name>, proof: Proof) -> bool {
    let mut given = command.iter();
    match proof {
        // `./make` is not `make`, and `git -c x=y push` is not `git push`.
        Proof::Certain => named
            .text
            .split_whitespace()
            .all(|word| given.next().is_some_and(|given| stars_match(word, given))),
        Proof::Possible => {
            let last_name =
                |program: &str| caseless(program.rsplit('/').next().unwrap_or_default());
            let mut wanted = named.value.0.split_whitespace();
            wanted
                .next()
                .zip(given.next())
                .is_some_and(|(wanted, program)| {
                    stars_match(&last_name(wanted), &last_name(program))
                })
                && wanted.all(|word| {
                    given.any(|given| given.contains('$') || stars_match(word, &caseless(given)))
                })
        }
    }
}
