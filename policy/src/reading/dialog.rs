//! What agreeing to a dialog does.

use super::Reader;
use super::label::Label;
use super::window::price_in;
use crate::text::{quoted, words};
use crate::vocabulary::{List, VOCABULARY};
use crate::{Effect, Meaning, Role};

/// Past this, the text is a page and not a question.
const LONGEST_DIALOG: usize = 8000;

/// What a dialog's text proposes.
#[derive(Default)]
pub(super) struct Proposal {
    pub effects: Vec<Effect>,
    /// Whether it asks something, or is in a language, that the vocabulary doesn't cover.
    unclear: bool,
    /// Whether it asks or announces something. A form's title and labels do neither.
    is_open: bool,
    /// Whether it offers to save, so that "No" is the answer that loses work.
    pub offers_to_save: bool,
}

impl Proposal {
    /// The classifier settles what is unclear and names an effect where the words name none.
    fn with(mut self, meaning: Option<Meaning>) -> Self {
        match meaning.filter(|_| self.effects.is_empty()) {
            Some(Meaning::Acts(Effect::Unknown) | Meaning::Unsure) | None => {}
            Some(Meaning::Acts(_)) if self.offers_to_save => {}
            Some(Meaning::Acts(effect)) => self.effects.push(effect),
            Some(meaning) => {
                self.unclear = false;
                self.offers_to_save |= meaning == Meaning::OffersToSave;
            }
        }
        self
    }

    fn read(dialog: &str) -> Self {
        let mut proposal = Self {
            unclear: dialog.len() > LONGEST_DIALOG,
            ..Self::default()
        };
        let text: String = dialog.chars().take(LONGEST_DIALOG).collect();
        let text = without_names(&text).replace(". ", ".\n");
        for sentence in text.split_inclusive(['\n', '?', '!', '。', '？']) {
            proposal.read_sentence(sentence);
        }
        let all = words(&text);
        proposal.unclear |= VOCABULARY.strange_words(&all) * 2 >= all.len();
        if proposal.offers_to_save {
            // "Your changes will be lost if you don't save them" warns of the other button.
            proposal.effects.retain(|effect| *effect != Effect::Discard);
        }
        proposal.unclear |= proposal.effects.contains(&Effect::Unknown);
        proposal.effects.retain(|effect| *effect != Effect::Unknown);
        proposal
    }

    fn read_sentence(&mut self, sentence: &str) {
        let said = words(sentence);
        let is_question =
            sentence.contains(['?', '？']) || said.last().is_some_and(|last| last == "か");
        let pending: Vec<_> = VOCABULARY
            .list(List::Pending)
            .find(&said)
            .map(|found| found.span.end)
            .collect();
        let is_open = is_question || !pending.is_empty();
        self.is_open |= is_open;
        if !is_open && VOCABULARY.list(List::Reports).occurs_in(&said) {
            return;
        }
        // The verb that matters opens the sentence, or follows "do you want to".
        let starts = pending.iter().copied().take(8).chain([0]);
        let commands: Vec<_> = starts.map(|at| Label::of_words(&said[at..])).collect();
        let before = self.effects.len();
        self.effects
            .extend(commands.iter().flat_map(Label::as_command));
        self.effects
            .extend(VOCABULARY.warnings.find(&said).map(|found| found.meaning));
        if is_open && price_in(sentence).is_some() {
            self.effects.push(Effect::Pay);
        }
        let offers_to_save = VOCABULARY.list(List::OffersToSave).occurs_in(&said);
        self.offers_to_save |= offers_to_save
            && is_question
            && self.effects[before..]
                .iter()
                .all(|effect| *effect == Effect::Discard);
        let is_vague = is_open && self.effects.len() == before && !offers_to_save;
        self.unclear |= is_vague && !commands.iter().any(Label::is_harmless);
    }
}

/// The text without what is in quotation marks: a file called "Send later" sends nothing.
pub(super) fn without_names(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(['“', '„', '«', '「', '"'])
        && let Some((_, after)) = after.split_once(['”', '“', '»', '」', '"'])
    {
        kept.extend([before, " "]);
        rest = after;
    }
    if words(&format!("{kept}{rest}")).is_empty() {
        text.to_owned()
    } else {
        kept + rest
    }
}

impl Reader<'_> {
    pub(super) fn proposal(&self, dialog: &str) -> Proposal {
        Proposal::read(dialog).with(self.facts.meanings.dialog)
    }

    /// Return presses the default button. Where that is not known, it is taken to agree.
    pub(super) fn press_default(&mut self, dialog: &str) {
        match self.context.default_button.as_deref() {
            Some(label) => self.press_default_button(label),
            None => self.agree_to(dialog),
        }
    }

    pub(super) fn press_default_button(&mut self, label: &str) {
        self.note(format!("Return presses {}.", quoted(label)));
        self.press(Role::Button, label);
    }

    /// Presses the dialog's "OK".
    pub(super) fn agree_to(&mut self, dialog: &str) {
        let proposal = self.proposal(dialog);
        for effect in &proposal.effects {
            self.effect(*effect, None);
        }
        if proposal.effects.is_empty() && proposal.unclear {
            self.unknown(format!(
                "I can't tell what this agrees to. The dialog says {}.",
                quoted(dialog)
            ));
        }
    }

    /// Presses a button in a dialog. Returns false if the dialog says nothing about that button.
    pub(super) fn answer(&mut self, dialog: &str, label: &Label) -> bool {
        let worded = Proposal::read(dialog);
        // The classifier's word that a button backs out can't cancel what the vocabulary found.
        let bare = Label::of_words(label.words());
        let backs_out = matches!(label.meaning, Some(Meaning::Declines | Meaning::Negative));
        let label = if backs_out && !worded.effects.is_empty() {
            &bare
        } else {
            label
        };
        let proposal = worded.with(self.facts.meanings.dialog);
        if label.is(List::Negative) && proposal.offers_to_save {
            self.effect(Effect::Discard, None);
            return true;
        }
        // "Close" backs out, unless the dialog is about closing.
        let stem = label.words().first().map(|verb| verb.trim_end_matches('e'));
        let is_proposed = label.is(List::Closes)
            && stem.is_some_and(|stem| words(dialog).iter().any(|word| word.starts_with(stem)));
        if (label.is(List::Declines) && !is_proposed) || label.is(List::Negative) {
            return true;
        }
        // "Open" is harmless, but not in reply to "Are you sure you want to open it?".
        let echoes = label
            .words()
            .first()
            .is_some_and(|verb| words(dialog).contains(verb));
        let inherits = if proposal.effects.is_empty() {
            proposal.unclear && echoes && !label.is_harmless()
        } else {
            (echoes && proposal.is_open) || !label.is_harmless()
        };
        let agrees = inherits || label.is(List::Affirms) || label.is(List::Advances);
        if agrees {
            self.agree_to(dialog);
        }
        agrees
    }
}
