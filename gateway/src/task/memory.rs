//! What a task has seen and been allowed so far, as facts for the gate.

use std::collections::{BTreeSet, HashMap};

use hushgate_policy::{Action, Context, Effect, Facts, ValueUse, Verdict};
use hushgate_vault::{Origin, Used, Vault};

use crate::WindowId;
use crate::toolset::Plan;

/// Heads a window's line until this task has pressed Return there: an earlier task or the user may
/// have left the start of a command. The gate never reads such a line as harmless.
const UNKNOWN_LINE: &str = "\u{fffd}";

#[derive(Default)]
pub(super) struct Memory {
    /// The user's own words: the request, and the steps of their skills.
    pub(super) request: String,
    /// Whether a model has been sent anything that the user did not write.
    pub(super) read_outside: bool,
    /// Whether the model has opened an address of its own choosing.
    wandered: bool,
    /// The tools whose reading a person has said yes to.
    pub(super) may_read: Vec<String>,
    pub(super) shown_links: BTreeSet<String>,
    unknown_allowed_in: Vec<String>,
    /// The app and effects of the previous action, if its yes covers the app's own dialog.
    covered: Option<(Option<String>, Vec<Effect>)>,
    /// The window of the previous action, if that was an approved send. Its app may ask "are you sure?".
    sending: Option<Context>,
    typed: HashMap<WindowId, String>,
    /// Each value that the user let be typed, and where. A form takes its parts one at a time.
    let_into: Vec<(String, String)>,
}

/// How an action came to be permitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Consent {
    NotNeeded,
    Once,
    ForTask,
}

impl Memory {
    pub(super) fn facts(&self, plan: &Plan, values: &[Used]) -> Facts {
        let covered = self.covered.as_ref();
        let covered = covered.filter(|(app, _)| *app == plan.landing.context.app);
        let is_the_same_send = self.sending.as_ref().is_some_and(|before| {
            (&before.app, &before.fields)
                == (&plan.landing.context.app, &plan.landing.context.fields)
        });
        let typed = plan
            .landing
            .aim
            .window
            .and_then(|window| self.typed.get(&window));
        let mut typed = typed.map_or(UNKNOWN_LINE, String::as_str);
        let focused = plan.landing.context.focused.as_ref();
        if focused.is_some_and(|focused| !focused.value.trim().is_empty()) {
            // The screen shows how the line starts.
            typed = typed.strip_prefix(UNKNOWN_LINE).unwrap_or(typed);
        }
        Facts {
            own_window: plan.landing.own_window,
            clipboard: plan.landing.clipboard.clone(),
            typed: typed.to_owned(),
            values: values.iter().map(|used| self.value_use(used)).collect(),
            request: self.request.clone(),
            read_outside: self.read_outside,
            wandered: self.wandered,
            too_much_to_keep: plan.too_much_to_keep,
            shown_links: self.shown_links.iter().cloned().collect(),
            unknown_allowed_in: self.unknown_allowed_in.clone(),
            covered: covered
                .map(|(_, effects)| effects.clone())
                .unwrap_or_default()
                .into_iter()
                .chain(is_the_same_send.then_some(Effect::Send))
                .collect(),
            ..Facts::default()
        }
    }

    /// Notes the links in other people's text. Opening one discloses nothing that the model added.
    pub(super) fn was_shown(&mut self, text: &str, vault: &Vault) {
        let words = text.split(|c: char| c.is_whitespace() || "\"<>\\".contains(c));
        let links =
            words.filter_map(|word| word.get(word.find("https://").or(word.find("http://"))?..));
        // The marks at a link's end may be its own or the sentence's.
        let links = links.flat_map(|link| {
            [
                link,
                link.trim_end_matches(['.', ',', ';', ':', '!', '?']),
                link.trim_end_matches(|c| ".,;:!?')]".contains(c)),
            ]
        });
        self.shown_links.extend(
            links
                .filter(|link| !vault.was_said(link))
                .map(str::to_owned),
        );
    }

    fn value_use(&self, used: &Used) -> ValueUse {
        let seen_in = used
            .origins
            .iter()
            .filter_map(Origin::place)
            .map(str::to_owned);
        let let_into = self
            .let_into
            .iter()
            .filter(|(value, _)| *value == used.placeholder);
        ValueUse {
            kind: used.kind.to_string(),
            sensitive: used.kind.is_sensitive(),
            from_user: used.origins.contains(&Origin::User),
            seen_in: seen_in
                .chain(let_into.map(|(_, place)| place.clone()))
                .collect(),
        }
    }

    pub(super) fn permitted(
        &mut self,
        plan: &Plan,
        values: &[Used],
        verdict: &Verdict,
        consent: Consent,
    ) {
        if matches!(plan.action, Action::TypeText { .. })
            && consent != Consent::NotNeeded
            && verdict.effects.contains(&Effect::Disclose)
            && let Some(place) = plan.landing.context.place()
        {
            let values = values
                .iter()
                .map(|used| (used.placeholder.clone(), place.clone()));
            self.let_into.extend(values);
        }
        self.wandered |= verdict.leaves_for_unnamed_host && consent == Consent::NotNeeded;
        let is_a_send = verdict.effects == [Effect::Send] && consent != Consent::NotNeeded;
        let may_be_held_back = plan.landing.context.url.is_none()
            && plan.landing.context.dialog.is_none()
            && !plan.landing.context.fields.is_empty();
        self.sending = (is_a_send && may_be_held_back).then(|| plan.landing.context.clone());
        let app = &plan.landing.context.app;
        self.covered = (verdict.covers_dialog && consent != Consent::NotNeeded)
            .then(|| (app.clone(), verdict.effects.clone()));
        if verdict.offers_allow_unknown && consent == Consent::ForTask {
            self.unknown_allowed_in.extend(app.clone());
        }
        if let Some(window) = plan.landing.aim.window {
            let line = self
                .typed
                .entry(window)
                .or_insert_with(|| UNKNOWN_LINE.to_owned());
            *line = Facts::typed_after(line, &plan.action);
        }
    }
}
