//! Reads what a control or a dialog means, in any language, for [`Facts::meanings`].
//!
//! It is an adapter on the encoder that finds names, with a second opinion from `letters`. The gate
//! asks whenever it is unsure, so every failure here is [`Meaning::Unsure`].
//!
//! [`Facts::meanings`]: hushgate_policy::Facts::meanings

#![forbid(unsafe_code)]

mod letters;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use hushgate_bert::Tagger;
use hushgate_policy::{Action, Context, Effect, Meaning, Meanings, Phrase, Wording};
use unicode_normalization::UnicodeNormalization;

static ADAPTER: &[u8] = include_bytes!("adapter.safetensors");

/// In the order of `training/examples.py`.
const CLASSES: [Meaning; 18] = [
    Meaning::Harmless,
    Meaning::Affirms,
    Meaning::Advances,
    Meaning::Declines,
    Meaning::Negative,
    Meaning::OffersToSave,
    Meaning::Acts(Effect::Delete),
    Meaning::Acts(Effect::Overwrite),
    Meaning::Acts(Effect::Send),
    Meaning::Acts(Effect::Pay),
    Meaning::Acts(Effect::Share),
    Meaning::Acts(Effect::Install),
    Meaning::Acts(Effect::Execute),
    Meaning::Acts(Effect::Settings),
    Meaning::Acts(Effect::Account),
    Meaning::Acts(Effect::Discard),
    Meaning::Acts(Effect::Disclose),
    Meaning::Acts(Effect::Unknown),
];
/// It was trained on no more pieces than this.
const LONGEST: usize = 56;
/// An effect is named from this probability on.
const SURE: f32 = 0.75;
const REMEMBERED: usize = 1024;

/// The classifier. It loads its model when it is first needed.
pub struct Interpreter {
    folder: PathBuf,
    model: OnceLock<Option<Tagger>>,
    /// The gate reads an action again before it acts.
    seen: Mutex<HashMap<Phrase, Meaning>>,
}

impl Interpreter {
    /// With the name model's folder.
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            model: OnceLock::new(),
            seen: Mutex::default(),
        }
    }

    /// The name model's folder.
    pub fn folder(&self) -> &PathBuf {
        &self.folder
    }

    /// The meaning of each thing that the action presses or answers.
    pub fn read(&self, action: &Action, context: &Context) -> Meanings {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.len() >= REMEMBERED {
            seen.clear();
        }
        // A run's time goes on fetching the weights, so a control and its dialog share one.
        let mut new = Vec::new();
        Meanings::of(action, context, |phrase| {
            new.extend(Some(phrase).filter(|it| !seen.contains_key(it)));
            Meaning::Unsure
        });
        if let Some(meanings) = self.classify(&new) {
            seen.extend(new.into_iter().zip(meanings));
        }
        Meanings::of(action, context, |phrase| {
            seen.get(&phrase).copied().unwrap_or(Meaning::Unsure)
        })
    }

    fn classify(&self, phrases: &[Phrase]) -> Option<Vec<Meaning>> {
        if phrases.is_empty() {
            return None;
        }
        let warn = |error: &_| tracing::warn!("the gate's classifier failed: {error}");
        let open = || Tagger::open(&self.folder, ADAPTER).inspect_err(warn).ok();
        let model = self.model.get_or_init(open).as_ref()?;
        let (prompts, sequences): (Vec<_>, Vec<_>) =
            phrases.iter().map(|it| Prompt::of(it, model)).unzip();
        let chances = model.classify_whole(&sequences).inspect_err(warn).ok()?;
        let meaning = |(prompt, chances): (Prompt, Vec<f32>)| {
            decide(
                &chances,
                prompt.second_opinion,
                prompt.doubt,
                prompt.is_in_dialog,
            )
            .filter(|it| prompt.is_whole || matches!(it, Meaning::Acts(_)))
            .unwrap_or(Meaning::Unsure)
        };
        Some(prompts.into_iter().zip(chances).map(meaning).collect())
    }
}

/// What is known of a phrase apart from the model's answer.
struct Prompt {
    second_opinion: f32,
    /// The least probability of acting at which it is not called harmless.
    doubt: f32,
    is_in_dialog: bool,
    /// Whether the model reads all of it.
    is_whole: bool,
}

impl Prompt {
    /// Also gives the pieces for the model.
    fn of(phrase: &Phrase, model: &Tagger) -> (Self, Vec<u32>) {
        // Most links only lead somewhere.
        let (role, doubt) = match phrase.wording {
            Wording::Command => ("button", 0.055),
            Wording::Link => ("link", 0.15),
            Wording::Dialog => ("dialog", 0.06),
        };
        let text: String = phrase.text.nfkc().collect();
        let framed = format!("{role} {} : {text}", phrase.kind);
        let pieces = framed.split_whitespace().flat_map(|run| model.pieces(run));
        let mut pieces: Vec<_> = pieces.map(|piece| piece.id).take(LONGEST + 1).collect();
        let prompt = Self {
            second_opinion: letters::odds(&text),
            doubt,
            is_in_dialog: phrase.is_in_dialog,
            is_whole: pieces.len() <= LONGEST,
        };
        pieces.truncate(LONGEST);
        (prompt, pieces)
    }
}

fn decide(chances: &[f32], second_opinion: f32, doubt: f32, is_in_dialog: bool) -> Option<Meaning> {
    let classes = || CLASSES.into_iter().zip(chances.iter().copied());
    let (acting, other): (Vec<_>, Vec<_>) =
        classes().partition(|(it, _)| matches!(it, Meaning::Acts(_)));
    let likeliest =
        |group: &[(Meaning, f32)]| group.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1));
    let [by_adapter, rest] =
        [&acting, &other].map(|group| group.iter().map(|(_, chance)| chance).sum::<f32>());
    // The adapter's odds count half, so that it takes more of it to call unknown letters harmless.
    let acts = 1.0 / (1.0 + (rest / by_adapter).sqrt() * (-second_opinion).exp());
    // A dialog's "Cancel" has the letters of "Cancel order" in most languages.
    let backs_out = |(it, chance): &(Meaning, f32)| {
        matches!(it, Meaning::Declines | Meaning::Negative) && *chance >= 0.5
    };
    if acts < doubt || (is_in_dialog && acts < 0.4 && other.iter().any(backs_out)) {
        // Of what is harmless by itself, these take their effect from a dialog or a form.
        let agrees = other.iter().find(|(it, chance)| {
            matches!(it, Meaning::Affirms | Meaning::Advances) && *chance >= 0.25 * rest
        });
        return agrees
            .copied()
            .or(likeliest(&other))
            .map(|(meaning, _)| meaning);
    }
    let (effect, chance) = likeliest(&acting)?;
    // It may be sure that something happens, and not of what.
    (acts >= SURE).then_some(if chance * 2.0 >= by_adapter {
        effect
    } else {
        Meaning::Acts(Effect::Unknown)
    })
}

#[cfg(test)]
mod tests {
    use hushgate_policy::{Role, Target};

    use super::*;

    #[test]
    fn a_model_that_fails_is_unsure() {
        let click = Action::click(Some(Target::new(Role::Button, "Einstellungen")));
        let meanings = Interpreter::new("/nonexistent".into()).read(&click, &Context::default());
        assert_eq!(meanings.control, Some(Meaning::Unsure));
        assert_eq!(decide(&[f32::NAN; 18], -9.0, 0.1, true), None);
    }
}
