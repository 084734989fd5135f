//! One conversation's masking.

use std::ops::Range;
use std::sync::Arc;

use crate::echo::Echoes;
use crate::known::{Known, Value};
use crate::said::Said;
use crate::stamp::{Mint, Stamp};
use crate::store::Store;
use crate::text::{Source, Text, slice};
use crate::{Detector, Error, Kind, MAX_TEXT_BYTES, Masked, Plain, Result, Span, placeholder};

/// The values of one conversation. Each keeps its placeholder for as long as the vault lives.
pub struct Vault {
    pub(crate) detector: Arc<Detector>,
    pub(crate) store: Store,
    pub(crate) relations: Vec<Relation>,
    pub(crate) echoes: Echoes,
    pub(crate) said: Said,
    pub(crate) mint: Mint,
    /// Names that the user chose to leave readable.
    pub(crate) kept: Known<()>,
    /// Those of earlier tasks too. The model did not guess them.
    pub(crate) once_kept: Known<()>,
    /// Whether its input was masked before, so that a placeholder in it is left as it is.
    pub(crate) reads_masked_text: bool,
}

/// Someone whom the user spoke of by what they are to them: "my mom".
pub(crate) struct Relation {
    /// One of the lexicon's words, so it holds nothing of the user's.
    pub(crate) word: String,
    /// The entry of their name, once it is known.
    pub(crate) person: Option<usize>,
    /// Whether the request needs to know who they are: "reply to my mom", not "a gift for my mom".
    pub(crate) is_needed: bool,
}

impl Vault {
    /// An empty conversation.
    pub fn new(detector: Arc<Detector>) -> Self {
        Self {
            detector,
            store: Store::default(),
            relations: Vec::new(),
            echoes: Echoes::default(),
            said: Said::default(),
            mint: Mint::new(),
            kept: Known::default(),
            once_kept: Known::default(),
            reads_masked_text: false,
        }
    }

    /// For showing a person text that was masked before. It masks whatever else it finds.
    pub fn for_masked_text(detector: Arc<Detector>) -> Self {
        Self {
            reads_masked_text: true,
            ..Self::new(detector)
        }
    }

    /// What finds its values.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// Goes on with other settings. The values and their placeholders stay.
    pub fn use_detector(&mut self, detector: Arc<Detector>) {
        self.detector = detector;
    }

    /// Ends [`mask_keeping_names`](Self::mask_keeping_names). From here on,
    /// [`remask`](Self::remask) hides those names in the history too.
    pub fn hide_names_again(&mut self) {
        self.kept = Known::default();
    }

    /// Takes a model's words into the history as it wrote them. `after_outside` is whether it had
    /// read outside content, which they may then repeat.
    pub fn admit(&mut self, model_text: &str, after_outside: bool) -> Result<Masked> {
        if model_text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLong);
        }
        self.said.add(model_text);
        Ok(Stamp {
            mint: self.mint,
            is_outside: after_outside,
        }
        .on(model_text))
    }

    /// A new placeholder for a text that no model may read. It is restored only in a reply.
    pub fn withhold(&mut self, text: &str) -> Masked {
        let index = self.store.add(&Kind::Output, text, &[]);
        Stamp {
            mint: self.mint,
            is_outside: true,
        }
        .on(&self.store.entries()[index].placeholder)
    }

    /// Whether the model has written these words.
    pub fn was_said(&self, words: &str) -> bool {
        self.said.holds(words)
    }

    /// The second line: masks values that became known after `masked` was made. Another vault's
    /// text is refused.
    pub fn remask(&self, masked: &Masked) -> Result<Masked> {
        self.check(masked.stamp)?;
        Ok(masked
            .stamp
            .swapping(masked.as_str(), &self.known_spans(masked.as_str())))
    }

    /// Refuses text that another vault has masked.
    pub fn check_text(&self, masked: &Masked) -> Result<()> {
        self.check(masked.stamp)
    }

    pub(crate) fn check(&self, stamp: Stamp) -> Result<()> {
        [Mint::Program, self.mint]
            .contains(&stamp.mint)
            .then_some(())
            .ok_or(Error::Foreign)
    }

    /// Each placeholder, with its kind and its value, in the order they were given out.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Kind, &Plain)> {
        let entries = self.store.entries().iter();
        entries.map(|entry| (entry.placeholder.as_str(), &entry.kind, &entry.value))
    }

    /// Each part of a value that has been restored, after its placeholder.
    pub fn restored_parts(&self) -> Vec<(String, Plain)> {
        let echoes = self.echoes.all();
        let parts = echoes
            .iter()
            .filter(|echo| echo.placeholder.contains('.'))
            .map(|echo| (echo.placeholder.clone(), echo.value.clone()));
        parts.collect()
    }

    pub(crate) fn known_spans(&self, text: &str) -> Vec<Span> {
        let is_a_guess = |range: &Range<usize>| {
            let value = Text::new(slice(text, range.clone()), Source::Exact);
            self.said.holds(value.original()) && !self.once_kept.holds(&value, 0..value.len())
        };
        let found = self
            .known_values(text)
            .into_iter()
            .filter(|(range, _)| !is_a_guess(range));
        found
            .map(|(range, owner)| self.span(range, owner))
            .collect()
    }

    /// Where known values show between the placeholders of `original`, and whose they are.
    pub(crate) fn known_values(&self, original: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        if self.store.entries().is_empty() {
            return found;
        }
        let placeholders = placeholder::find(original, |kind| self.has_kind(kind));
        let mut start = 0;
        for stop in placeholders
            .map(|found| found.range)
            .chain(std::iter::once(original.len()..original.len()))
        {
            let text = Text::new(slice(original, start..stop.start), Source::Exact);
            let spared = self.detector.spared(&text);
            let mut done = 0;
            for (tokens, value) in self.store.find(&text) {
                let range = self.extent(&text, tokens, value);
                let range = range.start.max(done)..range.end;
                if !range.is_empty()
                    && !spared.covers(&range)
                    && !self.is_kept(&text, &range, &value.kind)
                {
                    done = range.end;
                    let range = text.original_range(&range);
                    found.push((start + range.start..start + range.end, value.owner));
                }
            }
            start = stop.end;
        }
        found
    }

    /// The bytes of a known value, with the marks that it starts and ends in: `+1 …`, `pass!`.
    pub(crate) fn extent(
        &self,
        text: &Text,
        tokens: Range<usize>,
        value: &Value<usize>,
    ) -> Range<usize> {
        let mut range = text.bytes(tokens);
        let known = self.store.entries()[value.owner].value.expose();
        let lead = known
            .split(char::is_alphanumeric)
            .next()
            .unwrap_or_default();
        let tail = known
            .rsplit(char::is_alphanumeric)
            .next()
            .unwrap_or_default();
        let all = text.as_str();
        if slice(all, 0..range.start).ends_with(lead) {
            range.start -= lead.len();
        }
        if slice(all, range.end..all.len()).starts_with(tail) {
            range.end += tail.len();
        }
        range
    }

    /// Whether placeholders can have this name.
    pub(crate) fn has_kind(&self, name: &str) -> bool {
        self.detector.has_kind(name) || self.store.get(name, 1).is_some()
    }

    pub(crate) fn is_kept(&self, text: &Text, range: &Range<usize>, kind: &Kind) -> bool {
        *kind == Kind::Person && self.kept.holds(text, text.tokens_in(range))
    }

    pub(crate) fn span(&self, range: Range<usize>, index: usize) -> Span {
        let entry = &self.store.entries()[index];
        Span {
            range,
            kind: entry.kind.clone(),
            placeholder: entry.placeholder.clone(),
        }
    }
}
