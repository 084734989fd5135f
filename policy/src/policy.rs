//! The three layers of rules, and how they decide together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ring::digest;

use crate::reading::guard::Bar;
use crate::reading::{Fact, Part, Reader, Reading};
use crate::rules::{Loaded, Rule, RulesError, Settings, Source, Subject};
use crate::text::{printable, printable_lines};
use crate::{Action, Context, Decision, Effect, Facts, Field, PathQuery, Verdict, path, question};
use crate::{Conduct, Judge, Layer, Meanings, Sandbox, ToolMapping};

/// The rules in force.
#[derive(Debug)]
pub struct Policy {
    rules: Vec<Rule>,
    mappings: Vec<ToolMapping>,
    settings: Settings,
    sources: Vec<(Layer, String)>,
    hash: String,
}

/// What the rules say of one part.
struct Ruling<'a> {
    part: &'a Part,
    /// The rules that restrict it and were not waived.
    binding: Vec<&'a Rule>,
    /// The ids of whatever waived the shipped rules.
    waivers: Vec<&'a str>,
}

impl Policy {
    /// The shipped rules alone.
    #[expect(
        clippy::expect_used,
        reason = "every test loads the same file, so a fault cannot ship"
    )]
    pub fn shipped() -> Self {
        Self::new(None, None).expect("the shipped rules are valid")
    }

    /// The shipped rules, with an admin's and a user's on top, whose examples are run.
    pub fn new(admin: Option<Source>, user: Option<Source>) -> Result<Self, RulesError> {
        let shipped = Source::new("default.toml", hushgate_rules::DEFAULT);
        let (mut rules, mut mappings, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let mut settings = Settings::default();
        let mut hash = digest::Context::new(&digest::SHA256);
        // What the rules mean depends on these too.
        for data in hushgate_rules::VOCABULARIES
            .iter()
            .chain(&[hushgate_rules::APPS, hushgate_rules::SHELL])
        {
            hash.update(data.as_bytes());
        }
        for (layer, source) in [
            (Layer::Shipped, Some(shipped)),
            (Layer::Admin, admin),
            (Layer::User, user),
        ] {
            let Some(source) = source else { continue };
            let mut loaded = Loaded::read(&source, layer)?;
            mappings.append(&mut loaded.mappings);
            // A test runs the shipped examples, so that no start-up has to.
            if layer != Layer::Shipped {
                loaded.check_examples(&mappings)?;
            }
            hash.update(format!("\0{layer} {}\0{}", source.text.len(), source.text).as_bytes());
            settings.merge(layer, &loaded.file);
            loaded.check_kinds(&settings.masking.patterns)?;
            rules.append(&mut loaded.rules);
            sources.push((layer, source.name.clone()));
        }
        Ok(Self {
            rules,
            mappings,
            settings,
            sources,
            hash: hex::encode(hash.finish()),
        })
    }

    /// The SHA-256 of all the layers, in hex.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// The layers' settings, merged.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Every rule: the shipped ones, the admin's, then the user's.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }

    /// Every mapping of a client's tools.
    pub fn mappings(&self) -> impl Iterator<Item = &ToolMapping> {
        self.mappings.iter()
    }

    /// Each layer that is present, with the name of its file.
    pub fn sources(&self) -> impl Iterator<Item = (Layer, &str)> {
        self.sources
            .iter()
            .map(|(layer, name)| (*layer, name.as_str()))
    }

    /// Whether a rule has no force: it is a user's `allow`, and the admin doesn't accept those.
    pub fn ignores(&self, rule: &Rule) -> bool {
        rule.decision == Decision::Allow
            && rule.layer == Layer::User
            && !self.settings.users_may_loosen
    }

    /// Whether this window must be blanked in captures.
    pub fn never_capture(&self, context: &Context) -> bool {
        self.settings.never_capture.covers(context)
    }

    /// The paths that [`Policy::judge`] would like to find in [`Facts::paths`].
    pub fn paths_of(&self, action: &Action, context: &Context, facts: &Facts) -> Vec<PathQuery> {
        let reading = Reader::read(action, context, facts, &self.mappings);
        let mut queries = BTreeMap::new();
        for query in reading
            .parts
            .iter()
            .flat_map(|part| &part.paths.known)
            .filter_map(path::Path::query)
        {
            let kept: &mut PathQuery = queries
                .entry(query.path.clone())
                .or_insert_with(|| query.clone());
            kept.wildcards |= query.wildcards;
            kept.count |= query.count;
        }
        queries.into_values().collect()
    }

    /// The folders that rules name, for [`Facts::links`].
    pub fn folders_in_rules(&self, facts: &Facts) -> BTreeSet<String> {
        let fixed_part = |pattern: &str| {
            let steps: Vec<_> = pattern
                .split('/')
                .take_while(|step| !step.contains(['*', '?']))
                .collect();
            Some(path::locate(&steps.join("/"), None, facts))
                .filter(|folder| folder.starts_with('/'))
        };
        self.rules
            .iter()
            .flat_map(Rule::paths)
            .chain(crate::reading::shell::secret_paths())
            .filter_map(fixed_part)
            .collect()
    }

    /// Judges one action.
    pub fn judge(&self, action: &Action, context: &Context, facts: &Facts) -> Verdict {
        let reading = Reader::read(action, context, facts, &self.mappings);
        let subject = Subject::of_action(action, &reading, facts);
        let in_dialog = context
            .dialog
            .as_ref()
            .is_some_and(|text| !text.trim().is_empty());
        let is_plain_click =
            matches!(action, Action::Click { .. }) && !in_dialog && context.app.is_some();
        let is_allowed_here = context
            .app
            .as_ref()
            .is_some_and(|app| facts.unknown_allowed_in.contains(app));
        let is_on_screen = action.is_input() && reading.command.is_none();
        let earlier_yes = |effect| match effect {
            Effect::Unknown if is_plain_click && is_allowed_here => {
                Some("builtin.allowed-for-task")
            }
            Effect::Delete | Effect::Send
                if is_on_screen && in_dialog && facts.covered.contains(&effect) =>
            {
                Some("builtin.covered-dialog")
            }
            _ => None,
        };
        let rule_on = |part| self.rule_on(part, &subject, part.effect.and_then(earlier_yes));
        let rulings: Vec<_> = reading.parts.iter().map(rule_on).collect();
        let asks_only = |effect| {
            let is_shipped = |rule: &&Rule| rule.layer == Layer::Shipped;
            rulings.iter().all(|ruling| {
                ruling.binding.is_empty()
                    || (ruling.part.effect == Some(effect) && ruling.binding.iter().all(is_shipped))
            })
        };
        let mut verdict = decide(
            &reading,
            &rulings,
            is_on_screen && !in_dialog && asks_only(Effect::Delete),
        );
        verdict.meanings = facts.meanings;
        if !facts.meanings.is_empty() {
            let unread = Facts {
                meanings: Meanings::default(),
                ..facts.clone()
            };
            let by_words = Reader::read(action, context, &unread, &self.mappings);
            let effects =
                |it: &Reading| BTreeSet::from_iter(it.parts.iter().filter_map(|part| part.effect));
            if effects(&by_words) != effects(&reading) {
                verdict.source = Judge::Classifier;
            }
        }
        verdict.offers_allow_unknown =
            verdict.decision == Decision::Confirm && is_plain_click && asks_only(Effect::Unknown);
        if matches!(action, Action::Shell { .. }) {
            let sandbox = reading
                .is_contained
                .then(|| self.sandbox(&reading, &subject, &verdict, facts));
            verdict.conduct = Some(Conduct {
                sandbox,
                showing: reading.showing(facts),
            });
        }
        verdict
    }

    /// A contained command can't read what a rule would ask about or deny, unless that was just asked.
    fn sandbox(
        &self,
        reading: &Reading,
        subject: &Subject<'_>,
        verdict: &Verdict,
        facts: &Facts,
    ) -> Sandbox {
        let any_file = Part {
            paths: Fact::unreadable(),
            program: Fact::unreadable(),
            ..Part::default()
        };
        let restricts = |rule: &&Rule| {
            rule.decision != Decision::Allow
                && !verdict.rules.contains(&rule.id)
                && rule.matches(&any_file, subject)
        };
        let restricted = self
            .rules
            .iter()
            .filter(restricts)
            .flat_map(Rule::patterns)
            .cloned();
        let own = facts
            .protected
            .iter()
            .filter_map(|path| path::PathPattern::parse(path));
        reading.sandbox(restricted.chain(own).collect(), facts)
    }

    /// Judges a request before any of it leaves. `kinds` are those of the values found in it, and
    /// `keeps_names` is whether the user asked for its names to go unmasked.
    pub fn judge_request(&self, request: &str, kinds: &[String], keeps_names: bool) -> Verdict {
        let reading = Reading::of_request(request, keeps_names);
        let subject = Subject::of_request(request, kinds, &reading);
        let rulings: Vec<_> = reading
            .parts
            .iter()
            .map(|part| self.rule_on(part, &subject, None))
            .collect();
        decide(&reading, &rulings, false)
    }

    fn rule_on<'a>(
        &'a self,
        part: &'a Part,
        subject: &Subject<'_>,
        earlier_yes: Option<&'a str>,
    ) -> Ruling<'a> {
        let matching = self
            .rules
            .iter()
            .filter(|rule| !self.ignores(rule) && rule.matches(part, subject));
        let (allowing, mut binding): (Vec<&Rule>, Vec<_>) =
            matching.partition(|rule| rule.decision == Decision::Allow);
        let by_mapping =
            (part.waived && self.settings.users_may_loosen).then_some("builtin.user-mapping");
        let waivers: Vec<_> = allowing
            .iter()
            .map(|rule| rule.id.as_str())
            .chain(earlier_yes)
            .chain(by_mapping)
            .collect();
        if !waivers.is_empty() {
            binding.retain(|rule| rule.layer != Layer::Shipped);
        }
        Ruling {
            part,
            binding,
            waivers,
        }
    }
}

fn decide(reading: &Reading, rulings: &[Ruling<'_>], covers_dialog: bool) -> Verdict {
    let mut binding: Vec<_> = rulings
        .iter()
        .flat_map(|ruling| ruling.binding.iter().copied())
        .collect();
    // The strictest first and, among equals, the admin's, then the user's, then the shipped.
    binding.sort_by_key(|rule| {
        (
            Reverse(rule.decision),
            rule.layer == Layer::Shipped,
            rule.layer,
        )
    });
    let (bar, deciding) = (reading.bars.first().copied(), binding.first());
    let decision = if bar.is_some() {
        Decision::Deny
    } else {
        deciding.map_or(Decision::Allow, |rule| rule.decision)
    };
    let asks = decision == Decision::Confirm;

    let restricting = reading
        .bars
        .iter()
        .map(|bar| bar.id())
        .chain(binding.iter().map(|rule| rule.id.as_str()));
    let ids = restricting.chain(
        rulings
            .iter()
            .flat_map(|ruling| ruling.waivers.iter().copied()),
    );
    let stands = |ruling: &&Ruling<'_>| !(ruling.part.waived && ruling.binding.is_empty());
    let effects: BTreeSet<_> = rulings
        .iter()
        .filter(stands)
        .filter_map(|ruling| ruling.part.effect)
        .collect();
    // The yes is to the whole action, so the question also states the effects that a rule waived.
    let asked: Vec<_> = rulings
        .iter()
        .filter(|ruling| !ruling.binding.is_empty() || ruling.part.effect.is_some())
        .map(|ruling| ruling.part)
        .collect();
    // A shipped reason would only repeat what the question says.
    let own_reason = deciding
        .filter(|rule| rule.layer != Layer::Shipped)
        .map(|rule| rule.reason.as_str());
    let shown = |field: &Field| Field::new(printable(&field.label), printable_lines(&field.value));
    Verdict {
        decision,
        effects: effects.into_iter().collect(),
        source: Judge::Vocabulary,
        meanings: Meanings::default(),
        rules: question::distinct(ids.map(str::to_owned)),
        reason: bar
            .map(Bar::reason)
            .or(deciding.map(|rule| rule.reason.as_str()))
            .map(printable),
        question: asks.then(|| question::word(reading, &asked, own_reason, covers_dialog)),
        details: if asks {
            reading.details.iter().map(shown).collect()
        } else {
            Vec::new()
        },
        challenge: asks && binding.iter().any(|rule| rule.challenge),
        touch_id: asks && binding.iter().any(|rule| rule.touch_id),
        covers_dialog: asks && covers_dialog,
        offers_allow_unknown: false,
        leaves_for_unnamed_host: reading.leaves_for_unnamed_host,
        conduct: None,
    }
}
