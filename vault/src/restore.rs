//! Puts real values back.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::Range;

use serde_json::Value;
use zeroize::Zeroizing;

use crate::echo::Echo;
use crate::json::rewrite;
use crate::linking::LinkWatch;
use crate::placeholder::{self, Found};
use crate::store::Entry;
use crate::text::{Source, Text, slice};
use crate::{Error, Kind, Origin, Plain, Result, Vault, parts};

/// Text with its real values back in it.
#[non_exhaustive]
pub struct Restored {
    /// The real text.
    pub text: Plain,
    /// The values that went into it, once each, for the gate.
    pub values: Vec<Used>,
}

/// A value that was restored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Used {
    /// Such as `[EMAIL_1]`.
    pub placeholder: String,
    /// What it is.
    pub kind: Kind,
    /// Everywhere that it has been seen.
    pub origins: Vec<Origin>,
}

impl Vault {
    /// Restores text that will be acted on. A placeholder that was never given out is an error.
    pub fn restore(&self, text: &str) -> Result<Restored> {
        let mut used = Vec::new();
        let text = self.restore_strictly(text, &mut used)?.into();
        Ok(Restored {
            text,
            values: describe(used),
        })
    }

    /// Restores inside the parsed strings of `json`, so no value can break its syntax.
    pub fn restore_json(&self, json: &Value) -> Result<(Value, Vec<Used>)> {
        let mut used = Vec::new();
        let json = rewrite(json, None, &mut |_, leaf| {
            self.restore_strictly(leaf, &mut used)
        })?;
        Ok((json, describe(used)))
    }

    /// Refuses a placeholder that touches a letter, a digit or another placeholder. As part of a
    /// longer word, its value would not be known when it is read back. Refuses a withheld text too.
    pub fn check_apart(&self, json: &Value) -> Result<()> {
        let checked = rewrite(json, None, &mut |_, leaf| {
            let mut last_end = None;
            for found in placeholder::find(leaf, |kind| {
                self.has_kind(kind) && kind != Kind::Literal.as_str()
            }) {
                let (before, after) = (
                    &leaf.as_bytes()[..found.range.start],
                    leaf.as_bytes().get(found.range.end),
                );
                let follows_a_word = match before {
                    [.., b'%', b'2', b'0'] | [.., b'%', b'0', b'A'] | [.., b'\\', b'n' | b't'] => {
                        false
                    }
                    _ => before.last().is_some_and(u8::is_ascii_alphanumeric),
                };
                if found.kind == Kind::Output.as_str() {
                    let why = "it is for the user alone, so it can stand only in your reply".into();
                    return Err(Error::Unusable {
                        placeholder: format!("{}_{}", found.kind, found.number),
                        why,
                    });
                }
                if follows_a_word
                    || after.is_some_and(u8::is_ascii_alphanumeric)
                    || last_end == Some(found.range.start)
                {
                    let why =
                        "it touches other letters or digits; put a space or a mark between them"
                            .into();
                    return Err(Error::Unusable {
                        placeholder: format!("{}_{}", found.kind, found.number),
                        why,
                    });
                }
                last_end = Some(found.range.end);
            }
            Ok(String::new())
        });
        checked.map(drop)
    }

    /// Restores text that will only be shown. Placeholders stay in links, as do unknown ones.
    pub fn restore_reply(&self, text: &str) -> Plain {
        self.restore_with(text, &mut LinkWatch::default(), |_, _, value| value)
    }

    /// [`restore_reply`](Self::restore_reply) inside the parsed strings of `json`.
    pub fn restore_json_reply(&self, json: &Value) -> Value {
        let Ok(json) = rewrite::<Infallible>(json, None, &mut |_, leaf| {
            Ok(self.restore_reply(leaf).expose().to_owned())
        });
        json
    }

    /// Restores text that will be spoken: no secrets, and long numbers by their last four digits.
    pub fn restore_aloud(&self, text: &str) -> Plain {
        self.restore_with(
            text,
            &mut LinkWatch::default(),
            |_, entry, value| match entry.kind {
                Kind::Output => self.aloud(value.expose()),
                _ => spoken(&entry.kind, value.expose()),
            },
        )
    }

    /// Hides the same things as [`restore_aloud`](Self::restore_aloud) in text that is real
    /// already, such as the gate's question.
    pub fn aloud(&self, real_text: &str) -> Plain {
        // The patterns need no model, so this can't fail, and it adds nothing to the conversation.
        let text = Text::new(real_text, Source::Exact);
        let by_form = self.detector.find_patterns(&text).into_iter();
        let by_form = by_form.map(|found| (text.original_range(&found.range), found.kind));
        let known = self.known_values(real_text).into_iter();
        let known = known.map(|(range, owner)| (range, self.store.entries()[owner].kind.clone()));
        let mut hidden: Vec<(Range<usize>, Kind)> = by_form
            .chain(known)
            .filter(|(_, kind)| kind.is_sensitive())
            .collect();
        // Even a short PIN, which is not masked again without its label, must not be said.
        for entry in self
            .store
            .entries()
            .iter()
            .filter(|entry| entry.kind == Kind::Secret)
        {
            let places = real_text.match_indices(entry.value.expose());
            let whole = places
                .map(|(at, value)| at..at + value.len())
                .filter(|range| {
                    !slice(real_text, 0..range.start).ends_with(char::is_alphanumeric)
                        && !slice(real_text, range.end..real_text.len())
                            .starts_with(char::is_alphanumeric)
                });
            hidden.extend(whole.map(|range| (range, Kind::Secret)));
        }
        hidden.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));

        let mut said = String::new();
        let mut done = 0;
        for (range, kind) in hidden {
            if range.start >= done {
                said.push_str(slice(real_text, done..range.start));
                said.push_str(spoken(&kind, slice(real_text, range.clone())).expose());
            }
            done = done.max(range.end);
        }
        said.push_str(slice(real_text, done..real_text.len()));
        said.into()
    }

    fn restore_strictly(&self, text: &str, used: &mut Vec<Used>) -> Result<String> {
        self.substitute(text, |found, _| {
            let (entry, value) = self.look_up(found)?;
            if entry.kind != Kind::Literal {
                used.push(Used {
                    placeholder: entry.placeholder.clone(),
                    kind: entry.kind.clone(),
                    origins: entry.origins.to_vec(),
                });
            }
            Ok(Some(value))
        })
    }

    /// `show` is also told where in the result each value starts.
    pub(crate) fn restore_with(
        &self,
        text: &str,
        links: &mut LinkWatch,
        mut show: impl FnMut((usize, &Found), &Entry, Plain) -> Plain,
    ) -> Plain {
        let mut watched = 0;
        let Ok(restored) = self.substitute::<Infallible>(text, |found, so_far| {
            links.feed(slice(so_far, watched..so_far.len()));
            watched = so_far.len();
            if links.is_in_link(slice(text, found.range.end..text.len())) {
                return Ok(None);
            }
            let known = self.look_up(found).ok();
            Ok(known.map(|(entry, value)| show((watched, found), entry, value)))
        });
        links.feed(slice(&restored, watched..restored.len()));
        restored.into()
    }

    /// A placeholder's entry, and the value or the part of it that it names.
    pub(crate) fn look_up(&self, found: &Found) -> Result<(&Entry, Plain)> {
        let name = format!("{}_{}", found.kind, found.number);
        let Some(entry) = self.store.get(&found.kind, found.number) else {
            return Err(Error::UnknownPlaceholder(name));
        };
        let Some(part) = &found.part else {
            if entry.kind != Kind::Output {
                self.echoes.expect_if_short(entry);
            }
            return Ok((entry, entry.value.clone()));
        };
        let told = parts::of(&entry.kind, entry.value.expose());
        if let Some((_, value)) = told.iter().find(|(name, _)| name == part) {
            self.echoes.expect(Echo {
                placeholder: format!("[{name}.{part}]"),
                kind: entry.kind.clone(),
                value: (*value).into(),
            });
            return Ok((entry, (*value).into()));
        }
        let why = match parts::names(&found.kind) {
            [] => "a value of this kind has no parts".to_owned(),
            names if !names.contains(&part.as_str()) => {
                format!("its parts are {}", names.join(", "))
            }
            _ => "that part can't be told from the value; use it whole, or ask the user".to_owned(),
        };
        Err(Error::Unusable {
            placeholder: format!("{name}.{part}"),
            why,
        })
    }

    /// One pass, so a value that looks like a placeholder is never read as one.
    pub(crate) fn substitute<E>(
        &self,
        text: &str,
        mut value_of: impl FnMut(&Found, &str) -> Result<Option<Plain>, E>,
    ) -> Result<String, E> {
        let mut restored = Zeroizing::new(String::with_capacity(text.len() * 2));
        let mut done = 0;
        for found in placeholder::find(text, |kind| self.has_kind(kind)) {
            restored.push_str(slice(text, done..found.range.start));
            done = found.range.start;
            if let Some(value) = value_of(&found, &restored)? {
                restored.push_str(value.expose());
                done = found.range.end;
            }
        }
        restored.push_str(slice(text, done..text.len()));
        Ok(std::mem::take(&mut restored))
    }
}

/// Restores a reply that arrives in pieces. Wherever they are cut, the output is that of
/// [`Vault::restore_reply`] on the whole.
#[derive(Default)]
pub struct StreamRestorer {
    /// The last word so far, which the next piece may turn into a placeholder.
    held: String,
    links: LinkWatch,
}

impl StreamRestorer {
    /// A restorer at the start of a reply.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next piece, and gives the text that is now certain.
    pub fn push(&mut self, vault: &Vault, chunk: &str) -> Plain {
        let (certain, open) = chunk.split_at(chunk.trim_end_matches(placeholder::may_hold).len());
        let mut ready = String::new();
        if !certain.is_empty() {
            ready = std::mem::take(&mut self.held) + certain;
        }
        self.held.push_str(open);
        vault.restore_with(&ready, &mut self.links, |_, _, value| value)
    }

    /// Gives what was held back. A link that is open stays so, since a client joins a reply's parts.
    pub fn finish(&mut self, vault: &Vault) -> Plain {
        vault.restore_with(
            &std::mem::take(&mut self.held),
            &mut self.links,
            |_, _, value| value,
        )
    }
}

/// Each value once.
fn describe(mut used: Vec<Used>) -> Vec<Used> {
    let mut seen = HashSet::new();
    used.retain(|value| seen.insert(value.placeholder.clone()));
    used
}

fn spoken(kind: &Kind, value: &str) -> Plain {
    let noun = match kind {
        Kind::Secret => return "a hidden secret".into(),
        Kind::Card => "the card",
        Kind::Iban => "the account",
        Kind::Ssn | Kind::Id => "the number",
        _ => return value.into(),
    };
    let mut last: Vec<char> = value
        .chars()
        .rev()
        .filter(|c| c.is_alphanumeric())
        .take(4)
        .collect();
    last.reverse();
    format!("{noun} ending in {}", String::from_iter(last)).into()
}
