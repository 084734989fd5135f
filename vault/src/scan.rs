//! From texts to the spans that stand for their values.

use std::cell::OnceCell;
use std::ops::Range;

use smallvec::SmallVec;

use crate::detect::{Cell, Finding, Rank, settle, strays, whole_message};
use crate::known::Known;
use crate::located::{Located, merge, only_joins_addresses};
use crate::repeats::may_repeat;
use crate::text::{Reading, Source, Text, slice};
use crate::{
    Error, Kind, MAX_TEXT_BYTES, Masked, Origin, Place, Plain, Result, Span, Vault, labels,
    placeholder,
};

/// A text to mask.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) text: &'a str,
    /// The length of a label at its start, which is read for context and is not masked.
    pub(crate) label: usize,
    /// Whether an app ties the label to just this value.
    is_field: bool,
    /// Where it is, if it is a table's cell.
    pub(crate) place: Option<Place>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(text: &'a str, label: usize) -> Self {
        Self {
            text,
            label,
            is_field: false,
            place: None,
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
        Some(Finding::new(
            text.bytes(self.value(text)?),
            kind,
            Rank::Form,
        ))
    }

    /// The tokens after the label.
    fn value(&self, text: &Text) -> Option<Range<usize>> {
        let is_value =
            |index: &usize| text.original_range(&text.at(*index).range()).start >= self.label;
        Some((0..text.len()).find(is_value)?..text.len())
    }
}

impl Vault {
    /// Swaps every value in `text` for its placeholder.
    pub fn mask(&mut self, text: &str, origin: &Origin) -> Result<Masked> {
        Ok(self.mask_with_spans(text, origin)?.0)
    }

    /// Like [`mask`](Self::mask), and says where the values were.
    pub fn mask_with_spans(&mut self, text: &str, origin: &Origin) -> Result<(Masked, Vec<Span>)> {
        let spans = self
            .scan_inputs(&[Input::new(text, 0)], origin, Source::Exact)?
            .pop()
            .unwrap_or_default();
        Ok((self.mint.stamp(origin).swapping(text, &spans), spans))
    }

    /// Masks several texts in one run of the name model. A value found in one is masked in all.
    pub fn mask_all(&mut self, texts: &[&str], origin: &Origin) -> Result<Vec<Masked>> {
        let spans = self.scan_all(texts, origin, Source::Exact)?;
        Ok(texts
            .iter()
            .zip(spans)
            .map(|(text, spans)| self.mint.stamp(origin).swapping(text, &spans))
            .collect())
    }

    /// Masks the user's request but for its names, which then stay readable in every text until
    /// [`hide_names_again`](Self::hide_names_again). The gate must have allowed it.
    pub fn mask_keeping_names(&mut self, text: &str) -> Result<Masked> {
        let (_, spans) = self.mask_with_spans(text, &Origin::User)?;
        for name in spans.into_iter().filter(|span| span.kind == Kind::Person) {
            for known in [&mut self.kept, &mut self.once_kept] {
                known.learn(slice(text, name.range.clone()), &Kind::Person, ());
            }
        }
        self.mask(text, &Origin::User)
    }

    pub(crate) fn scan_all(
        &mut self,
        texts: &[&str],
        origin: &Origin,
        source: Source,
    ) -> Result<Vec<Vec<Span>>> {
        let inputs: Vec<_> = texts.iter().map(|text| Input::new(text, 0)).collect();
        self.scan_inputs(&inputs, origin, source)
    }

    /// The spans to mask in each text, in order and apart.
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
        // Each is read as it is written too: a backslash in a password is no escape.
        let mut others = Vec::new();
        let mut texts = SmallVec::<[_; 2]>::new();
        texts.extend(inputs.iter().map(|it| Text::new(it.text, source)));
        let mut findings = self.detector.find(&texts)?;
        for (index, (text, found)) in texts.iter().zip(&findings).enumerate() {
            let needed = Reading::others(text).filter(|it| !only_joins_addresses(it, text, found));
            others.extend(needed.map(|reading| (index, reading)));
        }
        if !others.is_empty() {
            texts.extend(others.iter().map(|(_, it)| Text::new(it.as_str(), source)));
            findings.extend(self.detector.find(&texts[inputs.len()..])?);
        }
        for ((input, text), findings) in inputs.iter().zip(&texts).zip(&mut findings) {
            // On a screen, a text of two letters is a key or a weekday.
            let is_a_message = *origin == Origin::User && inputs.len() == 1;
            let initials = || is_a_message.then(|| whole_message(text))?;
            let mut labelled = Vec::from_iter(input.by_label(text).or_else(initials));
            self.detector.spare(text, &mut labelled);
            findings.append(&mut labelled);
        }
        self.fill_columns(inputs, &texts, &mut findings);

        // A value that only its context gave away may show again, earlier or later, without it.
        let mut fresh = Known::default();
        // Lines that a reading joined may hold two values, which must not be learnt as one.
        let as_written = vec![OnceCell::new(); others.last().map_or(0, |(index, _)| index + 1)];
        let is_joined = |number: usize, finding: &Finding| {
            let other = number.checked_sub(inputs.len()).map(|it| &others[it]);
            other.is_some_and(|&(index, ref reading)| {
                let found = Located {
                    range: reading
                        .written(texts[number].original_range(&finding.range))
                        .0,
                    kind: finding.kind.clone(),
                    usable: None,
                };
                let apart = || Located::all(&texts[index], findings[index].clone());
                found.joins_others(as_written[index].get_or_init(apart), inputs[index].text)
            })
        };
        let all = (findings.iter().enumerate())
            .flat_map(|(number, all)| all.iter().map(move |it| (number, it)))
            .filter(|(number, it)| !is_joined(*number, it))
            .map(|(number, it)| (&texts[number], it));
        // The first kind that a value is learnt as holds, so the guesses come last.
        let sure = all.clone().filter(|(_, it)| it.rank > Rank::Guess);
        for (text, finding) in sure.chain(all.filter(|(_, it)| it.rank == Rank::Guess)) {
            let tokens = text.tokens_in(&finding.range);
            // A custom pattern may match a part of a word, which says nothing of the whole.
            if text.bytes(tokens.clone()) == finding.range
                && (texts.len() > 1 || may_repeat(text, tokens.clone()))
            {
                fresh.learn_tokens(text, tokens, &finding.kind, ());
            }
            if let Some(usable) = &finding.usable {
                fresh.learn(usable.expose(), &finding.kind, ());
            }
        }
        let mut all = SmallVec::<[_; 2]>::with_capacity(texts.len());
        for (text, mut findings) in texts.iter().zip(findings) {
            let mut again = Vec::new();
            for (tokens, value) in self.store.find(text) {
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
            all.push(Located::all(text, findings));
        }
        for (number, (index, reading)) in (inputs.len()..).zip(&others) {
            let values = std::mem::take(&mut all[number]);
            merge(&mut all[*index], values, reading, inputs[*index].text);
        }
        let spans = inputs
            .iter()
            .zip(&texts)
            .zip(all)
            .map(|((input, text), values)| {
                let spans = self.intern_all(*input, text, values, origin);
                if *origin == Origin::User {
                    self.note_relations(text);
                }
                spans
            });
        Ok(spans.collect())
    }

    /// Adds the cells that the rest of their column gives away.
    fn fill_columns(&self, inputs: &[Input], texts: &[Text], findings: &mut [Vec<Finding>]) {
        let cell = |(index, (input, text)): (usize, (&Input, _))| {
            let (place, tokens) = (input.place?, input.value(text)?);
            let settled = settle(text, findings[index].clone());
            Some((index, Cell::new(text, tokens, place, &settled)))
        };
        let (owners, cells): (Vec<_>, Vec<_>) = inputs
            .iter()
            .zip(texts)
            .enumerate()
            .filter_map(cell)
            .unzip();
        if cells.is_empty() {
            return;
        }
        for (cell, stray) in strays(&cells) {
            let mut stray = vec![stray];
            self.detector.spare(&texts[owners[cell]], &mut stray);
            findings[owners[cell]].append(&mut stray);
        }
    }

    /// Gives each value its placeholder, and escapes the look-alikes between them.
    fn intern_all(
        &mut self,
        input: Input,
        text: &Text,
        values: Vec<Located>,
        origin: &Origin,
    ) -> Vec<Span> {
        let source = text.source;
        if input.is_field
            && let Some(typed) = self.echoes.whole(input.text, input.label..input.text.len())
        {
            return vec![typed];
        }
        let place = origin.place();
        let mut own = place
            .map(|place| self.said.find(input.text, input.label, place))
            .unwrap_or_default();
        if self.reads_masked_text {
            own.extend(
                placeholder::find(input.text, |kind| self.has_kind(kind)).map(|found| found.range),
            );
        }
        let is_own = |value: &Range<usize>| {
            own.iter()
                .any(|own| own.start <= value.start && value.end <= own.end)
        };
        let guessed = place
            .map(|place| self.said.kinds_guessed_at(place))
            .unwrap_or_default();
        let origins = std::slice::from_ref(origin);
        let mut spans = Vec::with_capacity(values.len());
        let may_hold_lookalikes = text.has_any_mark(placeholder::MARKS);
        let mut done = input.label;
        for Located {
            range,
            kind,
            usable,
        } in values
        {
            let usable = usable.filter(|_| range.start >= done);
            let range = range.start.max(done)..range.end;
            let written = slice(input.text, range.clone());
            // A wrong guess must not use up a number that a right one leaves.
            let is_a_guess = *origin == Origin::Record && self.said.holds(written);
            if range.is_empty() || is_own(&range) || is_a_guess {
                continue;
            }
            if may_hold_lookalikes {
                self.escape_lookalikes(input.text, done..range.start, origins, &mut spans);
            }
            let value = usable.as_ref().map_or(written, Plain::expose);
            let index = match guessed.contains(&kind) {
                true => self.store.add(&kind, value, origins),
                false => self.store.intern(&kind, value, origins, source),
            };
            if value != written {
                self.store.add_spelling(index, written);
            }
            done = range.end;
            spans.push(self.span(range, index));
        }
        if may_hold_lookalikes {
            self.escape_lookalikes(input.text, done..input.text.len(), origins, &mut spans);
        }
        self.echoes
            .add_to(&mut spans, input.text, input.label, source == Source::Ocr);
        spans.retain(|span| {
            (span.kind == Kind::Literal && !self.reads_masked_text) || !is_own(&span.range)
        });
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
}
