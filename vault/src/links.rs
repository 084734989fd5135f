//! Tells the model which placeholders belong together, without giving it a value.

use std::fmt::Write;

use crate::contacts::relation_of;
use crate::lexicon::Class;
use crate::likeness::{Likeness, Name};
use crate::store::Entry;
use crate::text::{Source, Text, before};
use crate::vault::Relation;
use crate::{Kind, Masked, Origin, Plain, Vault};

/// The most names that links are given for, and the most links for each, so that a long
/// conversation's links stay short and quick.
const MAX_SUBJECTS: usize = 32;
const MAX_LINKS: usize = 8;

impl Vault {
    /// A line for each link, such as `[PERSON_1] may be [PERSON_2]`. Empty if there are none.
    pub fn links(&self) -> Masked {
        let entries = self.store.entries();
        let of_kind = |kind: Kind| entries.iter().filter(move |entry| entry.kind == kind);
        let people: Vec<_> = of_kind(Kind::Person)
            .map(|entry| (entry, Name::new(entry.value.expose())))
            .collect();
        let mailbox =
            |entry: &Entry| Name::new(entry.value.expose().split('@').next().unwrap_or_default());
        let mailboxes: Vec<_> = of_kind(Kind::Email)
            .map(|entry| (entry, mailbox(entry)))
            .collect();

        let mut lines = String::new();
        for relation in &self.relations {
            if let Some(person) = relation.person.and_then(|index| entries.get(index)) {
                let _ = writeln!(
                    lines,
                    "The user's {} is {}",
                    relation.word, person.placeholder
                );
            }
        }
        // The user's own words come first, then the newest.
        let mut subjects: Vec<_> = (0..people.len()).rev().collect();
        subjects.sort_by_key(|index| !people[*index].0.origins.contains(&Origin::User));
        subjects.truncate(MAX_SUBJECTS);
        subjects.sort_unstable();
        let mut linked = Vec::new();
        for subject in subjects {
            let (person, name) = &people[subject];
            let from_user = person.origins.contains(&Origin::User);
            let cards = self.detector.directory.matching(name);
            let mut others: Vec<_> = people
                .iter()
                .enumerate()
                .filter(|(index, _)| *index != subject)
                .filter_map(|(index, (other, other_name))| {
                    let by_card = cards
                        .iter()
                        .any(|card| card.is_called(other_name) && card.has_nickname(name))
                        .then_some(Likeness::Same);
                    Some((name.likeness(other_name).max(by_card)?, index, other))
                })
                .collect();
            // Only speech is misheard, and a near miss is noise beside a better match.
            let has_better = others
                .iter()
                .any(|(likeness, ..)| *likeness > Likeness::Near);
            others.retain(|(likeness, ..)| {
                *likeness == Likeness::Same
                    || from_user && (*likeness == Likeness::Close || !has_better)
            });
            for (_, index, other) in others.into_iter().take(MAX_LINKS) {
                if !linked.contains(&(index, subject)) {
                    linked.push((subject, index));
                    let _ = writeln!(lines, "{} may be {}", person.placeholder, other.placeholder);
                }
            }

            let by_name = mailboxes
                .iter()
                .filter(|(_, mailbox)| name.fits_mailbox(mailbox))
                .map(|(entry, _)| *entry);
            let by_card = entries.iter().filter(|entry| {
                cards
                    .iter()
                    .any(|card| card.owns(&entry.kind, entry.value.expose()))
            });
            let mut details: Vec<_> = by_name
                .chain(by_card)
                .map(|entry| entry.placeholder.as_str())
                .collect();
            details.sort_unstable();
            details.dedup();
            for detail in details.into_iter().take(MAX_LINKS) {
                let _ = writeln!(lines, "{detail} may belong to {}", person.placeholder);
            }
        }
        lines.truncate(lines.trim_end().len());
        self.mint.stamp(&Origin::User).on(lines)
    }

    /// The relations, such as `mom`, that the user wants to reach and no contact answers to.
    pub fn unlinked_relations(&self) -> Vec<String> {
        let unlinked = self
            .relations
            .iter()
            .filter(|relation| relation.is_needed && relation.person.is_none());
        unlinked.map(|relation| relation.word.clone()).collect()
    }

    /// Takes the user's answer to "who is your mom?". An empty name means that they gave none,
    /// and they are not asked again.
    pub fn link_relation(&mut self, relation: &str, name: &str) {
        let name = name.trim().trim_end_matches('.');
        let person = (!name.is_empty()).then(|| self.intern_person(&name.into()));
        for noted in self
            .relations
            .iter_mut()
            .filter(|noted| relation_of(&noted.word) == relation_of(relation))
        {
            (noted.person, noted.is_needed) = (person, false);
        }
    }

    pub(crate) fn note_relations(&mut self, text: &Text) {
        if !text.may_have(Class::RELATION) {
            return;
        }
        for index in (0..text.len()).filter(|index| text.has(*index, Class::RELATION)) {
            let is_mine = text.is(before(index, 1), &["my"]);
            let lead = before(index, 1 + usize::from(is_mine));
            let is_needed = text.has(lead, Class::CONTACT_VERB)
                && !text.is(lead, &["for", "with", "named", "called"]);
            let is_pet_name = matches!(
                relation_of(text.word(index)).as_str(),
                "mother" | "father" | "grandmother" | "grandfather"
            );
            if !(is_mine || is_needed && is_pet_name) {
                continue;
            }
            let word = crate::text::letters(text.word(index));
            if let Some(noted) = self.relations.iter_mut().find(|noted| noted.word == word) {
                noted.is_needed |= is_needed && noted.person.is_none();
                continue;
            }
            let told = self
                .relations
                .iter()
                .find(|noted| relation_of(&noted.word) == relation_of(&word))
                .and_then(|noted| noted.person);
            let name = self.detector.directory.relative(&word).cloned();
            let person = told.or_else(|| name.map(|name| self.intern_person(&name)));
            self.relations.push(Relation {
                word,
                person,
                is_needed,
            });
        }
    }

    fn intern_person(&mut self, name: &Plain) -> usize {
        self.store
            .intern(&Kind::Person, name.expose(), &[Origin::User], Source::Exact)
    }
}
