//! The words of every shipped language, merged, since a window doesn't say which it uses.

mod phrases;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::Effect;
use crate::text::words;
pub(crate) use phrases::{Found, Phrases};

pub(crate) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);

/// The lists of a language file. `rules/vocabulary/en.toml` explains each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum List {
    Harmless,
    Ordinary,
    Joins,
    LeadIns,
    Leads,
    Titles,
    Articles,
    Nouns,
    Objects,
    Clears,
    Affirms,
    Advances,
    Declines,
    Closes,
    Negative,
    Paste,
    Answers,
    Pending,
    Reports,
    OffersToSave,
    Payment,
    Security,
    Cosmetic,
    Trash,
    Shared,
    Applications,
    SearchBox,
    AddressBar,
    MessageBox,
    CommandBox,
    WritingBox,
    NamingBox,
    Recipient,
    Subject,
    Payee,
    Card,
    Exports,
    NewPassword,
    Amount,
    Yes,
    YesForTask,
    No,
    Filler,
    Negation,
    Corrects,
    Repeat,
    Details,
    Spell,
    Asks,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Language {
    verb_last: bool,
    acts: BTreeMap<Effect, String>,
    warnings: BTreeMap<Effect, String>,
    requests: BTreeMap<Effect, String>,
    approvals: BTreeMap<Effect, String>,
    lists: HashMap<List, String>,
}

/// The meaning of a phrase that makes a control act.
#[derive(Clone, Copy)]
pub(crate) struct Act {
    pub effect: Effect,
    /// Whether its language ends a command with the verb.
    pub verb_last: bool,
}

#[derive(Default)]
pub(crate) struct Vocabulary {
    acts: Phrases<Act>,
    /// What a dialog says will happen.
    pub warnings: Phrases<Effect>,
    /// What makes a request worth asking about before it leaves.
    pub requests: Phrases<Effect>,
    /// Replies that approve one effect only, such as "send it".
    pub approvals: Phrases<Effect>,
    lists: HashMap<List, Phrases<()>>,
    nothing: Phrases<()>,
}

impl Vocabulary {
    fn load() -> Self {
        let mut all = Self::default();
        for source in hushgate_rules::VOCABULARIES {
            let language: Language = crate::embedded(source);
            for (effect, list) in language.acts {
                all.acts.add(
                    &list,
                    Act {
                        effect,
                        verb_last: language.verb_last,
                    },
                );
            }
            for (phrases, lists) in [
                (&mut all.warnings, language.warnings),
                (&mut all.requests, language.requests),
                (&mut all.approvals, language.approvals),
            ] {
                lists
                    .iter()
                    .for_each(|(effect, list)| phrases.add(list, *effect));
            }
            for (name, list) in language.lists {
                // Ordinary words are single words, so spaces separate them too.
                let list = if name == List::Ordinary {
                    list.replace(' ', ",")
                } else {
                    list
                };
                all.lists.entry(name).or_default().add(&list, ());
            }
        }
        all
    }

    pub(crate) fn list(&self, name: List) -> &Phrases<()> {
        self.lists.get(&name).unwrap_or(&self.nothing)
    }

    /// The acting phrases in one clause that no harmless phrase explains away.
    pub(crate) fn acts_in(&self, clause: &[String]) -> Vec<Found<Act>> {
        let harmless: Vec<_> = self.list(List::Harmless).find(clause).collect();
        let mut acts: Vec<_> = self.acts.find(clause).collect();
        acts.retain(|act| !harmless.iter().any(|phrase| phrase.overrides(act)));
        // "Sign out" is not "sign", but "delete account" still deletes: only a verb that counts
        // by its position gives way to a longer phrase.
        let longest = acts
            .iter()
            .filter(|act| act.span.start == 0)
            .map(|act| act.spelt.len())
            .max();
        acts.retain(|act| !act.at_start || Some(act.spelt.len()) == longest);
        acts
    }

    /// How many of the words the lists of harmless and ordinary words don't account for.
    pub(crate) fn strange_words(&self, words: &[String]) -> usize {
        let ordinary = self.list(List::Ordinary);
        let mut known = vec![false; words.len()];
        for found in ordinary
            .find(words)
            .chain(self.list(List::Harmless).find(words))
        {
            known[found.span].fill(true);
        }
        let is_plain = |word: &String| {
            let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
            word.len() == 1
                || word.starts_with(|c: char| c.is_ascii_digit())
                || singular.is_some_and(|stem| ordinary.is_whole(&[stem.to_owned()]))
        };
        words
            .iter()
            .zip(known)
            .filter(|(word, known)| !known && !is_plain(word))
            .count()
    }
}

impl List {
    /// Whether one of the list's phrases occurs in the text.
    pub(crate) fn occurs_in(self, text: &str) -> bool {
        VOCABULARY.list(self).occurs_in(&words(text))
    }

    /// Whether the text is one of the list's phrases.
    pub(crate) fn has(self, text: &str) -> bool {
        VOCABULARY.list(self).is_whole(&words(text))
    }
}
