//! A model's words that come back with real values in them: from a tool, a field or an API client.

use std::convert::Infallible;
use std::ops::Range;

use serde_json::Value;

use crate::echo::Echo;
use crate::json::rewrite;
use crate::linking::LinkWatch;
use crate::said::{Written, squeezed};
use crate::text::{Source, Text, slice};
use crate::{Echoing, Kind, Masked, MaskedJson, Origin, Plain, Result, Span, Vault, parts};

/// Many short strings in one call would be as many guesses.
const MOST_ECHOES: usize = 4;
/// People's own tasks and notes seldom hold this many values of one kind.
const LIST_OF_GUESSES: usize = 8;

/// Where values were restored in each string of some JSON. It holds none of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace(Vec<Vec<Restoration>>);

#[derive(Clone, Debug)]
struct Restoration {
    range: Range<usize>,
    kind: Kind,
    part: Option<String>,
}

impl Trace {
    /// How many values were restored.
    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

impl Vault {
    /// Says that a call's strings may come back, where they are then left as the model wrote them.
    pub fn expect_back(&mut self, arguments: &MaskedJson, echoing: &Echoing) {
        let mut strings = Vec::new();
        let Ok(_) = rewrite::<Infallible>(&arguments.json, None, &mut |key, leaf| {
            strings.extend(key.map(|_| leaf.to_owned()));
            Ok(String::new())
        });
        strings.sort_by_key(|string| std::cmp::Reverse(string.len()));
        for (index, string) in strings.iter().enumerate() {
            let text = Text::new(string, Source::Exact);
            let made_up = self.detector.find_patterns(&text).into_iter();
            let made_up = made_up
                .map(|found| (found.kind, slice(text.as_str(), found.range).into()))
                .collect();
            let (restored, restorations) =
                self.restore_tracing(if index < MOST_ECHOES { string } else { "" }, false);
            let offset = |at| squeezed(slice(restored.expose(), 0..at)).len();
            let written = Written {
                text: squeezed(restored.expose()).into(),
                values: restorations
                    .iter()
                    .map(|it| offset(it.range.start)..offset(it.range.end))
                    .collect(),
                echoing: echoing.clone(),
            };
            self.said.expect(written, made_up);
        }
    }

    /// Says that a model may have stored this text in another conversation. If it is a long list of
    /// values of one kind, no placeholder will say which of them is known.
    pub fn suspect_guesses(&mut self, stored: &str, place: &str) {
        let text = Text::new(stored, Source::Exact);
        let found = self.detector.find_patterns(&text);
        for one in &found {
            let alike = found.iter().filter(|other| other.kind == one.kind);
            if one.kind != Kind::Person && alike.take(LIST_OF_GUESSES).count() == LIST_OF_GUESSES {
                let value = slice(text.as_str(), one.range.clone()).into();
                let place = place.to_owned();
                self.said.guess(
                    Echoing::From { place, field: None },
                    one.kind.clone(),
                    value,
                );
            }
        }
    }

    /// Ends [`Echoing::Result`] and [`Echoing::Failure`].
    pub fn end_call(&mut self) {
        self.said.end_call();
    }

    /// What restoring makes of a reply, or of a call's arguments, and where it puts the values.
    pub(crate) fn trace(&self, written: &Value, is_reply: bool) -> (Value, Trace) {
        let mut trace = Trace::default();
        let Ok(restored) = rewrite::<Infallible>(written, None, &mut |_, leaf| {
            let (restored, restorations) = self.restore_tracing(leaf, is_reply);
            trace.0.push(restorations);
            Ok(restored.expose().to_owned())
        });
        (restored, trace)
    }

    /// Undoes what [`trace`](Self::trace) describes, with this vault's own placeholders.
    pub(crate) fn readmit(
        &mut self,
        restored: &Value,
        trace: &Trace,
        origin: &Origin,
    ) -> MaskedJson {
        let (stamp, mut leaves) = (self.mint.stamp(origin), trace.0.iter());
        let Ok(json) = rewrite::<Infallible>(restored, None, &mut |_, leaf| {
            let restorations = leaves.next().into_iter().flatten();
            let spans: Vec<_> = restorations
                .map(|it| self.placeholder_again(leaf, it, origin))
                .collect();
            let written = stamp.swapping(leaf, &spans).text;
            self.said.add(&written);
            Ok(written)
        });
        MaskedJson { json, stamp }
    }

    /// Masks words that may have been restored, with no trace of where: so each value that is
    /// known, and each part of one, is masked in them however short it is.
    pub(crate) fn mask_untraced<T>(
        &mut self,
        mask: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let entries = self.store.entries();
        entries
            .iter()
            .for_each(|entry| self.echoes.expect_if_short(entry));
        let lasting = self.echoes.all().len();
        for entry in entries.iter().filter(|entry| entry.kind != Kind::Literal) {
            let parts = parts::of(&entry.kind, entry.value.expose()).into_iter();
            let parts = parts
                .map(|(name, part)| (entry.placeholder.replace(']', &format!(".{name}]")), part));
            for (placeholder, value) in [(entry.placeholder.clone(), entry.value.expose())]
                .into_iter()
                .chain(parts)
            {
                self.echoes.all().push(Echo {
                    placeholder,
                    kind: entry.kind.clone(),
                    value: value.into(),
                });
            }
        }
        let masked = mask(self);
        self.echoes.all().truncate(lasting);
        masked
    }

    /// The kinds of the values in a text that are known, or that show by their form alone.
    pub(crate) fn patterns_in(&self, text: &str) -> Vec<Kind> {
        let by_form = self
            .detector
            .find_patterns(&Text::new(text, Source::Exact))
            .into_iter();
        by_form
            .map(|found| found.kind)
            .chain(self.known_spans(text).into_iter().map(|span| span.kind))
            .collect()
    }

    /// A name that a provider needs, such as a tool's, with each value in it as `EMAIL_1`.
    pub fn mask_identifier(&mut self, name: &str, origin: &Origin) -> Result<Masked> {
        let spaced = name.replace(['_', '-', '.', ':', '/'], " ");
        let mut spans = self.known_spans(&spaced);
        if spans.is_empty() {
            // The name model takes many a lone word of jargon for a name.
            let found = self.detector.values_in(&spaced)?.into_iter();
            for (range, kind) in found.filter(|(range, kind)| {
                *kind != Kind::Person || slice(&spaced, range.clone()).contains(' ')
            }) {
                let index = self.store.intern(
                    &kind,
                    slice(&spaced, range.clone()),
                    std::slice::from_ref(origin),
                    Source::Exact,
                );
                spans.push(self.span(range, index));
            }
        }
        spans
            .iter_mut()
            .for_each(|span| span.placeholder.retain(|c| !"[]".contains(c)));
        Ok(self.mint.stamp(origin).swapping(name, &spans))
    }

    fn restore_tracing(&self, text: &str, is_reply: bool) -> (Plain, Vec<Restoration>) {
        let mut restorations = Vec::new();
        let mut note = |at: usize, kind: &Kind, part: &Option<String>, value: Plain| {
            restorations.push(Restoration {
                range: at..at + value.expose().len(),
                kind: kind.clone(),
                part: part.clone(),
            });
            value
        };
        let restored = if is_reply {
            self.restore_with(
                text,
                &mut LinkWatch::default(),
                |(at, found), entry, value| note(at, &entry.kind, &found.part, value),
            )
        } else {
            let Ok(restored) = self.substitute::<Infallible>(text, |found, so_far| {
                Ok(self
                    .look_up(found)
                    .ok()
                    .map(|(entry, value)| note(so_far.len(), &entry.kind, &found.part, value)))
            });
            restored.into()
        };
        (restored, restorations)
    }

    fn placeholder_again(
        &mut self,
        text: &str,
        Restoration { range, kind, part }: &Restoration,
        origin: &Origin,
    ) -> Span {
        let value = slice(text, range.clone());
        let is_its_whole = |whole: &&crate::store::Entry| {
            whole.kind == *kind
                && part.as_deref().is_some_and(|part| {
                    parts::of(kind, whole.value.expose()).contains(&(part, value))
                })
        };
        if let (Some(whole), Some(part)) = (self.store.entries().iter().find(is_its_whole), part) {
            let placeholder = whole.placeholder.replace(']', &format!(".{part}]"));
            self.echoes.expect(Echo {
                placeholder: placeholder.clone(),
                kind: kind.clone(),
                value: value.into(),
            });
            return Span {
                range: range.clone(),
                kind: kind.clone(),
                placeholder,
            };
        }
        let index = self
            .store
            .intern(kind, value, std::slice::from_ref(origin), Source::Exact);
        self.echoes.expect_if_short(&self.store.entries()[index]);
        self.span(range.clone(), index)
    }
}
