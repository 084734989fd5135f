//! What the window says about an effect: to whom, how much, and which item.

use std::sync::LazyLock;

use regex::Regex;

use super::{Fact, Part, Reader, general_deed};
use crate::apps::{self, Kind};
use crate::text::{listed, quoted};
use crate::vocabulary::List;
use crate::{Effect, Role};

/// Apps whose titles are what people wrote: a mail about a payment is not one.
const ONLY_TALK: &[Kind] = &[
    Kind::Mail,
    Kind::Chat,
    Kind::Editor,
    Kind::Sheet,
    Kind::Code,
    Kind::Files,
    Kind::Launcher,
    Kind::Search,
];

static PRICE: LazyLock<Regex> = LazyLock::new(|| {
    let currency = "(?:[$€£¥￥₹₩円]|USD|EUR|GBP|CHF|JPY|AUD|CAD)";
    let number = "[0-9](?:[0-9.,'\u{a0}\u{202f}]*[0-9])?";
    crate::expression(&format!(
        "{currency}[ \u{a0}]?{number}|{number}[ \u{a0}\u{202f}]?{currency}"
    ))
});

/// The first sum of money in a text.
pub(super) fn price_in(text: &str) -> Option<&str> {
    PRICE.find(text).map(|found| found.as_str())
}

/// The domain of each recipient in a list. One that is only a name has none that can be read.
pub(super) fn domains(recipients: &[String]) -> Fact<String> {
    let mut domains = Vec::new();
    for list in recipients {
        // A quoted display name may hold commas, or look like an address.
        let unquoted = list.split('"').step_by(2).collect::<Vec<_>>().join(" ");
        if list.matches('"').count() % 2 == 1 || list.contains('\\') {
            domains.push(None);
        }
        for recipient in unquoted
            .split([',', ';', '\n'])
            .filter(|entry| !entry.trim().is_empty())
        {
            let addresses = recipient
                .split([' ', '<', '>', '(', ')'])
                .filter_map(|word| word.rsplit_once('@'));
            let found: Vec<_> = addresses
                .map(|(user, domain)| {
                    url::Host::parse(domain.trim_end_matches('.'))
                        .ok()
                        .filter(|_| !user.is_empty())
                })
                .map(|host| host.map(|host| host.to_string()))
                .collect();
            domains.extend(if found.is_empty() { vec![None] } else { found });
        }
    }
    Fact::needed(domains)
}

impl<'a> Reader<'a> {
    /// Notes the app and the site that input goes to.
    pub(super) fn locate_input(&mut self) {
        self.reading.app = Fact::needed(apps::names_of(self.context).into_iter().map(Some));
        self.reading.site = match (&self.host, &self.context.url) {
            (Some(host), _) => Fact::of([host.clone()]),
            (None, Some(url)) if url.starts_with("about:") || url.starts_with("file:") => {
                Fact::default()
            }
            _ if self.is_in(&[Kind::Browser]) => Fact::unreadable(),
            _ => Fact::default(),
        };
    }

    /// An app asks by itself before it loses a document, but a terminal ends what runs in it.
    pub(super) fn arrange(&mut self, how: crate::Arrangement) {
        let closes = how == crate::Arrangement::Close;
        self.reading.means = format!(
            "{} the window{}",
            if closes { "close" } else { "move" },
            self.whereabouts()
        );
        if closes && self.is_in(&[Kind::Terminal]) {
            self.effect(crate::Effect::Discard, None);
        }
    }

    /// " in Mail", " on example.com", or nothing.
    pub(super) fn whereabouts(&self) -> String {
        match (&self.host, &self.context.app) {
            (Some(host), _) => format!(" on {host}"),
            (None, Some(app)) => format!(" in {app}"),
            (None, None) => String::new(),
        }
    }

    pub(super) fn dialog(&self) -> Option<&'a str> {
        self.context
            .dialog
            .as_deref()
            .filter(|text| !text.trim().is_empty())
    }

    pub(super) fn is_on_web(&self) -> bool {
        self.context.url.is_some() || self.is_in(&[Kind::Browser])
    }

    /// Whether the window's title or address has one of the list's words.
    pub(super) fn is_about(&self, topic: List) -> bool {
        let address = self
            .context
            .url
            .as_deref()
            .and_then(|url| url.split('?').next());
        self.context
            .window
            .as_deref()
            .into_iter()
            .chain(address)
            .any(|text| topic.occurs_in(text))
    }

    /// Whether committing here is likely to move money.
    pub(super) fn takes_payment(&self) -> bool {
        !self.is_in(ONLY_TALK)
            && !self.is_in(&[Kind::Forum])
            && (self.is_in(&[Kind::Money])
                || self.is_about(List::Payment)
                || !self.values_of(List::Amount).is_empty())
    }

    /// Whether this is a page of security settings.
    pub(super) fn guards_security(&self) -> bool {
        !self.is_in(ONLY_TALK) && self.is_about(List::Security)
    }

    /// The values of the fields whose label is in the list.
    fn values_of(&self, labels: List) -> Vec<String> {
        let focused = self
            .context
            .focused
            .iter()
            .map(|focused| (&focused.label, &focused.value));
        let mut values = Vec::new();
        for (label, value) in self
            .context
            .fields
            .iter()
            .map(|field| (&field.label, &field.value))
            .chain(focused)
        {
            let value = value.trim().to_owned();
            if !value.is_empty() && labels.has(label) && !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    /// Adds an effect of input to this window, with the facts that its question needs.
    /// `item` is what the action itself names: the row that is dragged, the button's label.
    pub(super) fn effect(&mut self, effect: Effect, item: Option<&str>) {
        if self
            .reading
            .parts
            .iter()
            .any(|part| part.effect == Some(effect))
        {
            return;
        }
        let mut part = Part::new(effect, general_deed(effect));
        match effect {
            Effect::Send | Effect::Share => self.address(&mut part),
            Effect::Pay => self.price(&mut part, item),
            Effect::Delete | Effect::Overwrite => self.name_item(&mut part, item),
            _ => {}
        }
        if let Some(dialog) = self.dialog() {
            self.note(format!("The dialog says {}.", quoted(dialog)));
            self.detail("Dialog", dialog);
        }
        self.add(part);
    }

    fn address(&mut self, part: &mut Part) {
        let verb = if part.effect == Some(Effect::Share) {
            "share this with"
        } else {
            "send this to"
        };
        let recipients = [self.values_of(List::Recipient), self.values_of(List::Payee)].concat();
        part.domains = domains(&recipients);
        match &self.context.window {
            _ if !recipients.is_empty() => {
                part.deed = format!("{verb} {}", listed(&recipients));
                if let Some(subject) = self.values_of(List::Subject).first() {
                    self.note(format!("The subject is {}.", quoted(subject)));
                }
            }
            Some(title) if self.is_in(&[Kind::Chat]) => {
                part.deed = format!("{verb} the conversation {}", quoted(title))
            }
            _ => self.note("I couldn't read who will get it."),
        }
        self.show_fields();
    }

    fn price(&mut self, part: &mut Part, label: Option<&str>) {
        let stated = label
            .into_iter()
            .chain(self.dialog())
            .find_map(price_in)
            .map(str::to_owned);
        let mut amounts = self.values_of(List::Amount);
        let stated = stated.filter(|stated| {
            !amounts
                .iter()
                .any(|amount| stated.contains(amount) || amount.contains(stated))
        });
        amounts.extend(stated);
        let payees = [self.values_of(List::Payee), self.values_of(List::Recipient)].concat();
        part.domains = domains(&payees);
        let to = if payees.is_empty() {
            String::new()
        } else {
            format!(" to {}", listed(&payees))
        };
        if amounts.is_empty() {
            part.deed = format!("make a payment{to}");
            self.note("I couldn't read the amount.");
        } else {
            part.deed = format!("pay {}{to}", amounts.join(" or "));
        }
        self.show_fields();
    }

    fn name_item(&mut self, part: &mut Part, item: Option<&str>) {
        if self.is_in(&[Kind::Files]) {
            // A file manager shows names, never whole paths.
            part.paths = Fact::unreadable();
        }
        if part.effect != Some(Effect::Delete) {
            return;
        }
        match (item, self.selected(), &self.context.window) {
            (Some(item), ..) => part.deed = format!("delete {}", quoted(item)),
            _ if self.dialog().is_some() => {}
            // "Empty Trash" and "Delete All" go beyond the selection, so this only says what it is.
            (None, Some(selected), _) => self.note(selected),
            (None, None, title) => {
                if let Some(title) = title {
                    part.deed = format!("delete something in {}", quoted(title));
                }
                self.note("I couldn't read which items, or how many.");
            }
        }
    }

    /// A sentence that names what is selected.
    fn selected(&mut self) -> Option<String> {
        const MOST_NAMED: usize = 5;
        let focused = self
            .context
            .focused
            .as_ref()
            .and_then(|focused| match focused.role {
                Role::Row if !focused.label.is_empty() => Some(&focused.label),
                Role::List | Role::Row if !focused.value.is_empty() => Some(&focused.value),
                _ => None,
            });
        let items = match (self.context.selection.as_slice(), focused) {
            ([], focused) => std::slice::from_ref(focused?),
            (selection, _) => selection,
        };
        let mut names: Vec<_> = items.iter().take(MOST_NAMED).map(|it| quoted(it)).collect();
        if items.len() > MOST_NAMED {
            // A long list knows only the rows near those that it shows.
            names.push(format!("at least {} more", items.len() - MOST_NAMED));
            self.detail("Selected", &items.join("\n"));
        }
        let verb = if items.len() == 1 { "is" } else { "are" };
        Some(format!("{} {verb} selected.", listed(&names)))
    }

    /// Binds the approval to all that the form holds.
    fn show_fields(&mut self) {
        for field in &self.context.fields {
            self.detail(&field.label, &field.value);
        }
        if let Some(focused) = self
            .context
            .focused
            .as_ref()
            .filter(|focused| matches!(focused.role, Role::TextArea | Role::TextField))
        {
            self.detail(
                if focused.label.is_empty() {
                    "Text"
                } else {
                    &focused.label
                },
                &focused.value,
            );
        }
    }
}
