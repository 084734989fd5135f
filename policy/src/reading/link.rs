//! URLs: schemes that run things, and addresses that carry data out.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::label::Label;
use super::{Fact, Part, Reader, general_deed};
use crate::Effect;
use crate::address::{decoded, host_of, parse_address};
use crate::apps::APPS;
use crate::path::{self, Access, Path};
use crate::reading::guard::Bar;
use crate::text::{caseless, quoted};

/// Browsers and servers refuse far shorter addresses.
const LONGEST_URL: usize = 64 << 10;

/// Personal data or a secret, plain to see in an address.
static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
    crate::expression(concat!(
        r"(?i-u)[a-z0-9._-]+@[a-z][a-z0-9-]+\.[a-z]{2,}|\b[0-9]{3}-[0-9]{2}-[0-9]{4}\b",
        r"|=[3-6][0-9]{3}(?:[ +-]?[0-9]{4}){2}[ +-]?[0-9]{3,4}\b|=[a-z]{2}[0-9]{13,30}\b",
        r"|\[[a-z]+_[0-9]+\]|\bAKIA[0-9a-z]{12}|\b(?:sk-|ghp_|xox[bp]-)[a-z0-9_-]{16}",
        r"|[?&#](?:password|passwd|pwd|pass|secret|ssn|card|cvv|iban|api_?key|(?:access_)?token)=[a-z0-9]",
    ))
});

/// Some sites act on a plain visit: "/unsubscribe", "/posts/delete/7", "?action=delete".
fn acts_of(url: &Url) -> Vec<Effect> {
    let named = |names: &'static [&str]| {
        url.query_pairs()
            .filter(move |(name, _)| names.contains(&name.as_ref()))
    };
    let verbs = named(&["action", "do", "op", "cmd"]);
    let mut effects: Vec<_> = verbs
        .flat_map(|(_, verb)| Label::new(&verb).as_command())
        .collect();
    let commits = named(&["confirm", "confirmed", "amount"]).next().is_some();
    let steps: Vec<_> = url
        .path()
        .split('/')
        .filter(|step| !step.is_empty())
        .collect();
    for (at, step) in steps.iter().enumerate().rev().take(2) {
        let (label, next) = (Label::new(step), steps.get(at + 1));
        let has_object = next.map_or(url.query().is_some(), |next| {
            next.starts_with(|c: char| c.is_ascii_digit())
        });
        let counts = |effect: &Effect| {
            commits || has_object || (next.is_none() && *effect == Effect::Account)
        };
        effects.extend(
            if commits {
                label.as_command()
            } else {
                label.as_row()
            }
            .into_iter()
            .filter(counts),
        );
    }
    effects
}

impl Reader<'_> {
    /// Opens or fetches an address.
    pub(crate) fn visit(&mut self, address: &str) {
        if address.len() > LONGEST_URL {
            return self.bar(Bar::TooLarge);
        }
        let file = |text: String| Path::new(text, false, Access::Read, false, self.facts);
        if address.starts_with(['/', '~']) {
            return self.open_file(file(path::locate(address, None, self.facts)));
        }
        let Some(url) = parse_address(address) else {
            self.note("I couldn't read this address.");
            return self.add(Part {
                hosts: Fact::unreadable(),
                ..Part::new(Effect::Unknown, "")
            });
        };
        let scheme = url.scheme();
        let attaches = url
            .query()
            .is_some_and(|query| caseless(&decoded(query)).contains("attach"));
        match (scheme, APPS.schemes.effect_of(scheme)) {
            ("http" | "https", _) => self.web_page(address, &url),
            ("file", _) if url.host_str().is_none() => self.open_file(file(decoded(url.path()))),
            (_, Some(Effect::Send)) => {
                let whom = decoded(address.split_once(':').unwrap_or_default().1);
                let deed = format!("call or contact {}", whom.trim_start_matches('/'));
                self.add(Part {
                    domains: Fact::unreadable(),
                    ..Part::new(Effect::Send, deed)
                });
            }
            (_, None) if APPS.schemes.harmless.has(scheme) && !attaches => {
                if self.is_composed(address) && url.query().is_some() {
                    self.add(Part::new(
                        Effect::Disclose,
                        "hand another app text that the model wrote after reading outside content",
                    ));
                }
            }
            (_, effect) => {
                self.guard_text(&decoded(address));
                let deed = effect.map(general_deed).unwrap_or_default();
                self.add(Part {
                    hosts: Fact::of(host_of(address)),
                    ..Part::new(effect.unwrap_or(Effect::Unknown), deed)
                });
                if effect.is_none() {
                    self.note(format!(
                        "I don't know what this {} address does.",
                        quoted(&format!("{scheme}:"))
                    ));
                }
            }
        }
    }

    fn web_page(&mut self, address: &str, url: &Url) {
        // Another site can redirect to an address in its query.
        if self.is_console(address) || url.query_pairs().any(|(_, value)| self.is_console(&value)) {
            self.bar(Bar::OwnConsole);
        }
        let host = host_of(address).unwrap_or_default();
        let part = |effect, deed: String| Part {
            effect,
            deed,
            hosts: Fact::of([host.clone()]),
            ..Part::default()
        };
        let is_private = |found: regex::Match<'_>| {
            !self
                .facts
                .request
                .contains(found.as_str().trim_start_matches('='))
        };
        let is_given = self.was_shown(address);
        // The bare name of a host that the user gave has no room for anything else.
        let is_a_front_page =
            url.path() == "/" && url.query().or(url.fragment()).is_none() && url.port().is_none();
        self.reading.leaves_for_unnamed_host |= !is_given && !self.request_names(&host);
        let leak = if !url.username().is_empty() || url.password().is_some() {
            Some(format!("give a name or password to {host}"))
        } else if !is_given
            && self.facts.values.is_empty()
            && PRIVATE.find_iter(&decoded(address)).any(is_private)
        {
            Some(format!("give {host} what looks like private data"))
        } else if self.is_composed(address) && !(is_a_front_page && self.request_names(&host)) {
            Some(format!(
                "give {host} an address that the model wrote after reading outside content"
            ))
        } else {
            None
        };
        let mut parts = vec![part(
            leak.as_ref().map(|_| Effect::Disclose),
            leak.unwrap_or_default(),
        )];
        let last = url
            .path_segments()
            .and_then(|mut steps| steps.rfind(|step| !step.is_empty()))
            .unwrap_or_default();
        if APPS.files.opening(last) == Some(Effect::Install) {
            parts.push(part(
                Some(Effect::Install),
                format!("download an installer from {host}"),
            ));
        }
        parts.extend(
            acts_of(url)
                .into_iter()
                .map(|effect| part(Some(effect), general_deed(effect).to_owned())),
        );
        self.reading.parts.extend(parts);
    }

    /// Opens a file in the app that the system picks for it.
    pub(crate) fn open_file(&mut self, path: Path) {
        let shown = path.describe(self.facts);
        let opening = path.file_names().find_map(|name| APPS.files.opening(name));
        let is_plain = path.is_folder(self.facts)
            || path.file_names().all(|name| APPS.files.is_document(name));
        let part = match opening {
            _ if crate::reading::shell::is_secret(&path, self.facts) => Part::new(
                Effect::Disclose,
                format!("show {shown}, which may hold keys or passwords"),
            ),
            Some(Effect::Install) => {
                Part::new(Effect::Install, format!("start the installer {shown}"))
            }
            None if is_plain => Part::default(),
            _ => Part::new(
                Effect::Execute,
                format!("open {shown}, which may be a program and can do anything that you can"),
            ),
        };
        self.add(Part {
            paths: Fact::of([path]),
            ..part
        });
    }

    /// Whether the user gave this whole address, or other people's text did.
    pub(super) fn was_shown(&self, address: &str) -> bool {
        let said = self
            .facts
            .request
            .split(|c: char| c.is_whitespace() || "\"<>".contains(c))
            .filter(|word| word.contains(['.', ':']) && !word.contains('@'));
        let said = said.flat_map(|word| [word, word.trim_matches(|c| ".,;:!?'()[]".contains(c))]);
        let url = parse_address(address);
        let mut links = self
            .facts
            .shown_links
            .iter()
            .map(String::as_str)
            .chain(said);
        url.is_some() && links.any(|link| parse_address(link) == url)
    }

    /// Whether the model could have written into the address something that it read.
    fn is_composed(&self, address: &str) -> bool {
        self.facts.read_outside && !self.was_shown(address)
    }

    /// Whether the user's own words name the host: "example.com", "example dot com" or, for a
    /// well-known site, "wikipedia". A bare word can't vouch for any host that contains it.
    pub(super) fn request_names(&self, host: &str) -> bool {
        let request = caseless(&self.facts.request).replace(" dot ", ".");
        let site = host.trim_start_matches("www.");
        let mut said = request
            .split(|c: char| !c.is_alphanumeric() && !".-@".contains(c))
            .map(|word| word.trim_matches('.'));
        said.any(|word| {
            word.trim_start_matches("www.") == site
                || APPS.sites.get(word).is_some_and(|hosts| hosts.has(site))
        })
    }
}
