//! What a control's label says that it does.

use crate::text::{is_unspaced, words};
use crate::vocabulary::{Act, Found, List, VOCABULARY};
use crate::{Effect, Meaning};

/// A label's verb comes early; this only bounds the work on a whole paragraph.
const MOST_WORDS: usize = 200;

/// A link with more words than this is a title, not a command.
const LONGEST_COMMAND: usize = 6;

pub(super) struct Label {
    words: Vec<String>,
    is_question: bool,
    /// What the classifier makes of it.
    pub meaning: Option<Meaning>,
}

/// The length in words, taking a Japanese word to be three characters.
fn length(words: &[String]) -> usize {
    let unspaced = words
        .iter()
        .filter(|word| word.starts_with(is_unspaced))
        .count();
    words.len() - unspaced + unspaced.div_ceil(3)
}

/// Parts a word from the digits beside it, as when a badge's count runs into a label: "Delete3".
fn without_counts(text: &str) -> String {
    let letters: Vec<_> = text.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_numeric() == b.is_numeric());
    let mut parted = String::with_capacity(text.len());
    for run in runs {
        let is_word =
            |end: Option<&[char; 3]>| end.is_some_and(|end| end.iter().all(|c| c.is_alphabetic()));
        parted.extend(is_word(run.first_chunk()).then_some(' '));
        parted.extend(run);
        parted.extend(is_word(run.last_chunk()).then_some(' '));
    }
    parted
}

impl Label {
    pub(super) fn new(text: &str) -> Self {
        // A tooltip often ends with the shortcut: "Send (Ctrl-Enter)".
        let is_shortcut = |hint: &str| {
            ["Ctrl", "Cmd", "Alt+", "Shift", "Strg", "⌘"]
                .iter()
                .any(|key| hint.contains(key))
        };
        let text = text
            .rsplit_once('(')
            .filter(|(_, hint)| is_shortcut(hint))
            .map_or(text, |(label, _)| label);
        Self {
            is_question: text.contains(['?', '？']),
            ..Self::of_words(&words(&without_counts(text)))
        }
    }

    pub(super) fn of_words(words: &[String]) -> Self {
        Self {
            words: words.iter().take(MOST_WORDS).cloned().collect(),
            is_question: false,
            meaning: None,
        }
    }

    pub(super) fn words(&self) -> &[String] {
        &self.words
    }

    pub(super) fn is(&self, list: List) -> bool {
        let has = |list| VOCABULARY.list(list).is_whole(&self.words);
        let meant = match self.meaning {
            Some(Meaning::Affirms) => Some(List::Affirms),
            Some(Meaning::Advances) => Some(List::Advances),
            Some(Meaning::Declines) => Some(List::Declines),
            Some(Meaning::Negative) => Some(List::Negative),
            _ => None,
        };
        // The classifier speaks only for an answer that the vocabulary doesn't have.
        let answers = [
            List::Affirms,
            List::Advances,
            List::Declines,
            List::Negative,
        ];
        has(list) || (meant == Some(list) && !answers.into_iter().any(has))
    }

    /// Whether the vocabulary has this very phrase as one that does nothing by itself.
    pub(super) fn is_listed_as_harmless(&self) -> bool {
        let lists = [List::Declines, List::Negative, List::Advances, List::Titles];
        self.is_harmless()
            || lists
                .into_iter()
                .any(|it| VOCABULARY.list(it).is_whole(&self.words))
    }

    /// What the classifier adds to a label in which the vocabulary finds no effect.
    pub(super) fn meant_effect(&self) -> Option<Effect> {
        match self.meaning? {
            Meaning::Acts(Effect::Unknown) | Meaning::Unsure if self.is_listed_as_harmless() => {
                None
            }
            Meaning::Acts(effect) => Some(effect),
            Meaning::Unsure => Some(Effect::Unknown),
            _ => None,
        }
    }

    pub(super) fn length(&self) -> usize {
        length(&self.words)
    }

    /// The two halves of "Save and send", each without words such as "please" before its verb.
    fn clauses(&self) -> impl Iterator<Item = &[String]> {
        let joins = VOCABULARY.list(List::Joins);
        self.words
            .split(|word| joins.is_whole(std::slice::from_ref(word)))
            .map(|mut clause| {
                while let Some(rest) = VOCABULARY
                    .list(List::LeadIns)
                    .strip_from(clause)
                    .filter(|rest| !rest.is_empty())
                {
                    clause = rest;
                }
                clause
            })
    }

    fn effects_where(&self, counts: impl Fn(&Found<Act>, &[String]) -> bool) -> Vec<Effect> {
        let mut effects = Vec::new();
        if self.is(List::Titles) {
            return effects;
        }
        for clause in self.clauses() {
            let acts = VOCABULARY.acts_in(clause);
            effects.extend(
                acts.iter()
                    .filter(|act| counts(act, clause))
                    .map(|act| act.meaning.effect),
            );
        }
        if effects.iter().any(|effect| *effect != Effect::Unknown) {
            effects.retain(|effect| *effect != Effect::Unknown);
        }
        effects
    }

    /// The effects of a button or menu item, whose label is always a command.
    pub(super) fn as_command(&self) -> Vec<Effect> {
        self.effects_where(|_, _| true)
    }

    /// The effects of a link, whose label is a command only if it is short, and led by a verb or
    /// meant as one.
    pub(super) fn as_link(&self) -> Vec<Effect> {
        if self.is_question || VOCABULARY.list(List::Articles).occurs_in(&self.words) {
            return Vec::new();
        }
        let is_short = self.clauses().map(length).sum::<usize>() <= LONGEST_COMMAND;
        let mut effects = self.effects_where(|act, clause| {
            let after = &clause[act.span.end..];
            let is_first = act.span.start == 0;
            let is_last = act.meaning.verb_last && (after.is_empty() || after.concat() == "する");
            // "Post Office" and "Book reviews" lead somewhere; "Post this" and "Book now" act.
            let is_noun = VOCABULARY
                .list(List::Nouns)
                .is_whole(&clause[act.span.clone()]);
            let has_object = VOCABULARY.list(List::Objects).strip_from(after).is_some();
            (is_first && has_object && length(&self.words) <= 2 * LONGEST_COMMAND)
                || (is_short && !is_noun && (is_first || is_last))
        });
        if is_short
            && effects.iter().all(|it| *it == Effect::Unknown)
            && let Some(meant) = self.meant_effect()
        {
            effects = self.as_command();
            effects.retain(|it| *it != Effect::Unknown);
            effects.extend(effects.is_empty().then_some(meant));
        }
        effects
    }

    /// The effects of a row, which acts only if its whole label is a command.
    pub(super) fn as_row(&self) -> Vec<Effect> {
        self.effects_where(|act, _| !act.at_start && act.spelt.len() == self.words.len())
    }

    /// Whether its verb, or else every word, is one that a shipped language uses harmlessly.
    pub(super) fn is_familiar(&self) -> bool {
        let leads = VOCABULARY.list(List::Leads);
        self.clauses().all(|clause| {
            leads.strip_from(clause).is_some() || VOCABULARY.strange_words(clause) == 0
        })
    }

    /// Whether a harmless phrase opens it.
    pub(super) fn is_harmless(&self) -> bool {
        self.clauses().all(|clause| {
            VOCABULARY
                .list(List::Harmless)
                .find(clause)
                .any(|found| found.span.start == 0)
        })
    }
}
