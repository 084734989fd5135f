//! Putting a masked value back is itself an effect, if it takes the value somewhere new.

use std::collections::BTreeSet;

use super::{Part, Reader};
use crate::text::{caseless, listed};
use crate::{Action, Effect, ValueUse};

/// The place of a tool that only shows something to the user.
const OWN_SCREEN: &str = "console";

/// Where an action puts its values.
struct Destination {
    name: String,
    /// Whether a value that was seen there may go back. A URL, a search or a command passes it
    /// on, wherever it came from.
    keeps: bool,
}

impl Reader<'_> {
    pub(super) fn restored_values(&mut self, action: &Action) {
        let Some(destination) = self.destination(action) else {
            return;
        };
        // The user points at the app at work, at a search, and at the hosts that they name.
        let mut hosts = self.reading.parts.iter().flat_map(|part| &part.hosts.known);
        let site = self
            .host
            .as_ref()
            .filter(|_| self.facts.wandered && action.is_input());
        let is_pointed_at = hosts.all(|host| self.request_names(host))
            && site.is_none_or(|site| self.request_names(site));
        let is_free = |value: &ValueUse| {
            let stays = destination.keeps
                && value
                    .seen_in
                    .iter()
                    .any(|place| caseless(place) == caseless(&destination.name));
            !value.sensitive && ((value.from_user && is_pointed_at) || stays)
        };
        let moved: BTreeSet<_> = self
            .facts
            .values
            .iter()
            .filter(|value| !is_free(value))
            .map(describe)
            .collect();
        if moved.is_empty() {
            return;
        }
        let deed = format!(
            "put {} into {}",
            listed(&Vec::from_iter(moved)),
            destination.name
        );
        let mut part = Part::new(Effect::Disclose, deed);
        for other in &self.reading.parts {
            part.hosts.include(other.hosts.clone());
            part.domains.include(other.domains.clone());
            part.program.include(other.program.clone());
        }
        self.add(part);
    }

    fn destination(&self, action: &Action) -> Option<Destination> {
        let passes_on = |name: &str| Destination {
            name: name.to_owned(),
            keeps: false,
        };
        let within = |name: &str| Destination {
            name: name.to_owned(),
            keeps: true,
        };
        Some(match action {
            _ if self.facts.values.is_empty() => return None,
            Action::OpenUrl { url } if self.was_shown(url) => return None,
            Action::OpenUrl { .. } => passes_on("a web address"),
            Action::Shell { .. } => passes_on("a command"),
            Action::OpenApp { .. } => passes_on("an app's name"),
            Action::Tool(call) => match &call.outbound {
                _ if !call.urls.is_empty() && call.urls.iter().all(|url| self.was_shown(url)) => {
                    return None;
                }
                Some(service) => passes_on(service),
                None if !call.urls.is_empty() => passes_on("a web address"),
                None if call.place == OWN_SCREEN => return None,
                None if call.place.is_empty() => passes_on(&call.name),
                None => within(&call.place),
            },
            // The client gave every value itself, so only a call that takes one further counts.
            Action::ClientTool { name, .. } => {
                let goes_further = |part: &Part| part.effect.is_some() || !part.hosts.is_absent();
                self.reading
                    .parts
                    .iter()
                    .any(goes_further)
                    .then(|| passes_on(name))?
            }
            _ if self.is_in_terminal() => passes_on("a command"),
            _ if self.is_searching() => passes_on("a search"),
            // A browser is not one place: each site is.
            _ => match (&self.host, &self.context.app) {
                (Some(host), _) => within(host),
                (None, Some(app)) if !self.reading.site.unreadable => within(app),
                _ => passes_on("a window that I couldn't identify"),
            },
        })
    }
}

fn describe(value: &ValueUse) -> String {
    let kind = match value.kind.as_str() {
        "EMAIL" => "an email address",
        "PHONE" => "a phone number",
        "CARD" => "a card number",
        "IBAN" => "a bank account number",
        "SSN" => "a social security number",
        "ID" => "an id number",
        "PERSON" => "a name",
        "ADDRESS" => "an address",
        "DOB" => "a birth date",
        "IP" => "an IP address",
        "SECRET" => "a secret",
        "NUMBER" => "a number",
        other => &format!("a value of the kind {other}"),
    };
    match value.seen_in.first() {
        Some(place) if !value.from_user => format!("{kind} from {place}"),
        _ => kind.to_owned(),
    }
}
