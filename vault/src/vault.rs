//! One conversation's masking.

use std::ops::Range;
use std::sync::Arc;

use crate::detect::{Finding, Rank, settle};
use crate::echo::Echoes;
use crate::known::{Known, Value};
use crate::links::Relation;
use crate::store::Store;
use crate::text::{Source, Text, slice};
use crate::{Detector, Error, Kind, MAX_TEXT_BYTES, Masked, Plain, Result, labels, placeholder};

/// Where a text came from. The gate treats a value by where it was seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The user's own request.
    User,
    /// The app, host or tool where it was seen.
    Outside(String),
}

/// A masked part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Where it is, in bytes.
    pub range: Range<usize>,
    /// What it is.
    pub kind: Kind,
    /// What stands for it, such as `[EMAIL_1]`.
    pub placeholder: String,
}

/// The values of one conversation. Each keeps its placeholder for as long as the vault lives.
pub struct Vault {
    pub(crate) detector: Arc<Detector>,
    pub(crate) store: Store,
    pub(crate) relations: Vec<Relation>,
    pub(crate) echoes: Echoes,
    /// Names that the user chose to leave readable.
    kept: Known<()>,
}

/// A text to mask.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) text: &'a str,
    /// The length of a label at its start, which is read for context and is not masked.
    pub(crate) label: usize,
    /// Whether an app ties the label to just this value.
    is_field: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn new(text: &'a str, label: usize) -> Self {
        Self {
            text,
            label,
            is_field: false,
        }
    }

    pub(crate) fn field(text: &'a str, label: usize) -> Self {
        Self {
            is_field: label > 0,
            ..Self::new(text, label)
        }
    }

    /// The whole value, where the label leaves no doubt of its kind.
    fn by_label(&self, text: &Text) -> Option<Finding> {
        let (label, value) = self
            .text
            .split_at_checked(self.label)
            .filter(|_| self.is_field)?;
        let kind = labels::certain(label, value)?;
        let is_value =
            |index: &usize| text.original_range(&text.at(*index).range()).start >= self.label;
        let first = (0..text.len()).find(is_value)?;
        Some(Finding::new(
            text.bytes(first..text.len()),
            kind,
            Rank::Form,
        ))
    }
}

impl Vault {
    /// An empty conversation.
    pub fn new(detector: Arc<Detector>) -> Self {
        Self {
            detector,
            store: Store::default(),
            relations: Vec::new(),
            echoes: Echoes::default(),
            kept: Known::default(),
        }
    }

    /// Goes on with other settings. The values and their placeholders stay.
    pub fn use_detector(&mut self, detector: Arc<Detector>) {
        self.detector = detector;
    }

    /// See [`Detector::prepare`].
    pub fn prepare(&self, texts: &[&str]) -> Result<()> {
        self.detector.prepare(texts)
    }

    /// Swaps every value in `text` for its placeholder.
    pub fn mask(&mut self, text: &str, origin: &Origin) -> Result<Masked> {
        Ok(self.mask_with_spans(text, origin)?.0)
    }

    /// Like [`mask`](Self::mask), and says where the values were.
    pub fn mask_with_spans(&mut self, text: &str, origin: &Origin) -> Result<(Masked, Vec<Span>)> {
        let spans = self
            .scan_all(&[text], origin, Source::Exact)?
            .pop()
            .unwrap_or_default();
        Ok((Masked::with_spans(text, &spans), spans))
    }

    /// Masks several texts in one run of the name model. A value found in one is masked in all.
    pub fn mask_all(&mut self, texts: &[&str], origin: &Origin) -> Result<Vec<Masked>> {
        let spans = self.scan_all(texts, origin, Source::Exact)?;
        Ok(texts
            .iter()
            .zip(spans)
            .map(|(text, spans)| Masked::with_spans(text, &spans))
            .collect())
    }

    /// Masks the user's request but for its names, which then stay readable in every text until
    /// [`hide_names_again`](Self::hide_names_again). The gate must have allowed it.
    pub fn mask_keeping_names(&mut self, text: &str) -> Result<Masked> {
        let (_, spans) = self.mask_with_spans(text, &Origin::User)?;
        for name in spans.into_iter().filter(|span| span.kind == Kind::Person) {
            self.kept.learn(slice(text, name.range), &Kind::Person, ());
        }
        self.mask(text, &Origin::User)
    }

    /// Ends [`mask_keeping_names`](Self::mask_keeping_names). From here on,
    /// [`remask`](Self::remask) hides those names in the history too.
    pub fn hide_names_again(&mut self) {
        self.kept = Known::default();
    }

    /// Takes a model's own words into the history. Placeholders stay, and known values are masked.
    pub fn admit(&mut self, model_text: &str) -> Result<Masked> {
        if model_text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLong);
        }
        let mut spans = Vec::new();
        for (range, owner) in self.known_values(model_text) {
            let entry = &self.store.entries()[owner];
            let (kind, origins) = (entry.kind.clone(), entry.origins.clone());
            let value = slice(model_text, range.clone());
            let index = self.store.intern(&kind, value, &origins, Source::Exact);
            spans.push(self.span(range, index));
        }
        Ok(Masked::with_spans(model_text, &spans))
    }

    /// The second line: masks values that became known after `masked` was made.
    pub fn remask(&self, masked: &Masked) -> Masked {
        self.mask_known(masked.as_str())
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
            .map(|echo| (echo.placeholder.clone(), echo.value.clone()));
        parts.collect()
    }

    pub(crate) fn mask_known(&self, text: &str) -> Masked {
        let found = self.known_values(text).into_iter();
        let spans: Vec<_> = found
            .map(|(range, owner)| self.span(range, owner))
            .collect();
        Masked::with_spans(text, &spans)
    }

    /// The spans to mask in each text, in order and apart.
    pub(crate) fn scan_all(
        &mut self,
        texts: &[&str],
        origin: &Origin,
        source: Source,
    ) -> Result<Vec<Vec<Span>>> {
        let inputs: Vec<_> = texts.iter().map(|text| Input::new(text, 0)).collect();
        self.scan_inputs(&inputs, origin, source)
    }

    pub(crate) fn scan_inputs(
        &mut self,
        inputs: &[Input],
        origin: &Origin,
        source: Source,
    ) -> Result<Vec<Vec<Span>>> {
        if inputs
            .iter()
            .map(|input| input.text.len() - input.label)
            .sum::<usize>()
            > MAX_TEXT_BYTES
        {
            return Err(Error::TooLong);
        }
        let texts: Vec<_> = inputs
            .iter()
            .map(|input| Text::new(input.text, source))
            .collect();
        let mut findings = self.detector.find(&texts)?;
        for ((input, text), findings) in inputs.iter().zip(&texts).zip(&mut findings) {
            let mut labelled = Vec::from_iter(input.by_label(text));
            self.detector.spare(text, &mut labelled);
            findings.append(&mut labelled);
        }

        // A value that only its context gave away may show again, earlier or later, without it.
        let mut fresh = Known::default();
        for (text, findings) in texts.iter().zip(&findings) {
            for finding in findings {
                let tokens = text.tokens_in(&finding.range);
                // A custom pattern may match a part of a word, which says nothing of the whole.
                if text.bytes(tokens.clone()) == finding.range {
                    fresh.learn_tokens(text, tokens, &finding.kind, ());
                }
            }
        }
        let mut all = Vec::with_capacity(texts.len());
        for ((input, text), mut findings) in inputs.iter().zip(&texts).zip(findings) {
            let mut again = Vec::new();
            for (tokens, value) in self.store.known.find(text) {
                again.push(Finding::new(
                    self.extent(text, tokens, value),
                    value.kind.clone(),
                    Rank::Known,
                ));
            }
            for (tokens, value) in fresh.find(text) {
                again.push(Finding::new(
                    text.bytes(tokens),
                    value.kind.clone(),
                    Rank::Known,
                ));
            }
            self.detector.spare(text, &mut again);
            findings.append(&mut again);
            findings.retain(|finding| {
                finding.rank == Rank::Listed || !self.is_kept(text, &finding.range, &finding.kind)
            });
            all.push(self.intern_all(*input, text, settle(text, findings), origin));
            if *origin == Origin::User {
                self.note_relations(text);
            }
        }
        Ok(all)
    }

    /// Gives each finding its placeholder, and escapes the look-alikes between them.
    fn intern_all(
        &mut self,
        input: Input,
        text: &Text,
        findings: Vec<Finding>,
        origin: &Origin,
    ) -> Vec<Span> {
        if input.is_field
            && let Some(typed) = self.echoes.whole(input.text, input.label..input.text.len())
        {
            return vec![typed];
        }
        let origins = std::slice::from_ref(origin);
        let mut spans = Vec::with_capacity(findings.len());
        let mut done = input.label;
        for finding in findings {
            let range = text.original_range(&finding.range);
            let range = range.start.max(done)..range.end;
            if range.is_empty() {
                continue;
            }
            self.escape_lookalikes(input.text, done..range.start, origins, &mut spans);
            let written = slice(input.text, range.clone());
            let value = finding.usable.as_ref().map_or(written, Plain::expose);
            let index = self
                .store
                .intern(&finding.kind, value, origins, text.source);
            if value != written {
                self.store.known.learn(written, &finding.kind, index);
            }
            done = range.end;
            spans.push(self.span(range, index));
        }
        self.escape_lookalikes(input.text, done..input.text.len(), origins, &mut spans);
        if *origin != Origin::User {
            let on_screen = text.source == Source::Ocr;
            self.echoes
                .add_to(&mut spans, input.text, input.label, on_screen);
        }
        spans
    }

    /// A page that shows `[CARD_1]` must not get the card when a model copies those characters,
    /// so they get a placeholder of their own.
    fn escape_lookalikes(
        &mut self,
        text: &str,
        part: Range<usize>,
        origins: &[Origin],
        spans: &mut Vec<Span>,
    ) {
        let found = placeholder::find(slice(text, part.clone()), |kind| self.has_kind(kind));
        for inner in found.map(|found| found.range).collect::<Vec<_>>() {
            let range = part.start + inner.start..part.start + inner.end;
            let value = slice(text, range.clone());
            let index = self
                .store
                .intern(&Kind::Literal, value, origins, Source::Exact);
            spans.push(self.span(range, index));
        }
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
            for (tokens, value) in self.store.known.find(&text) {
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
    fn extent(&self, text: &Text, tokens: Range<usize>, value: &Value<usize>) -> Range<usize> {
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

    fn is_kept(&self, text: &Text, range: &Range<usize>, kind: &Kind) -> bool {
        *kind == Kind::Person && self.kept.holds(text, text.tokens_in(range))
    }

    fn span(&self, range: Range<usize>, index: usize) -> Span {
        let entry = &self.store.entries()[index];
        Span {
            range,
            kind: entry.kind.clone(),
            placeholder: entry.placeholder.clone(),
        }
    }
}

impl Masked {
    /// `text` with each of the spans that a scan gave for it swapped for its placeholder.
    pub(crate) fn with_spans(text: &str, spans: &[Span]) -> Self {
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for span in spans {
            masked.push_str(slice(text, done..span.range.start));
            masked.push_str(&span.placeholder);
            done = span.range.end;
        }
        masked.push_str(slice(text, done..text.len()));
        Self(masked)
    }
}
