//! The wake name, and the ways in which Whisper may spell it.

use serde::Deserialize;

use crate::Error;

/// What people say before a name, and what Whisper makes of "hey".
const GREETINGS: &[&str] = &[
    "hey", "hi", "hello", "ok", "okay", "yo", "oh", "um", "uh", "so", "please", "a", "ay", "eh",
    "hay", "pay", "hei", "he",
];

/// Verbs that can follow a name only as its subject: none begins a request or a question.
const REPORTS: &[&str] = &[
    "said", "says", "wrote", "writes", "told", "tells", "thinks", "thought", "knew", "knows",
    "went", "came", "wants", "gave", "took",
];

/// What follows "is" in a question.
const SUBJECTS: &[&str] = &[
    "it",
    "there",
    "the",
    "this",
    "that",
    "my",
    "our",
    "your",
    "he",
    "she",
    "a",
    "an",
    "any",
    "anyone",
    "anything",
    "everything",
    "today",
    "tomorrow",
    "yesterday",
];

/// The name that addresses the assistant.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct WakeName {
    written: String,
    sound: String,
}

impl Default for WakeName {
    fn default() -> Self {
        Self {
            written: "Jarvis".into(),
            sound: sound_of("jarvis"),
        }
    }
}

impl TryFrom<String> for WakeName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        let mut parts: Vec<&str> = words(&name).map(|(word, _)| word).collect();
        // "Hey Jarvis" in the config means the same as "Jarvis".
        if parts.len() > 1
            && ["hey", "hi", "ok", "okay"].contains(&parts[0].to_lowercase().as_str())
        {
            parts.remove(0);
        }
        let letters = parts.concat().to_lowercase();
        if parts.len() > 3 || !(3..=30).contains(&letters.chars().count()) {
            return Err(Error::WakeName(name));
        }
        let capitalised = parts.iter().map(|part| {
            let mut letters = part.chars();
            let initial = letters.next().into_iter().flat_map(char::to_uppercase);
            initial.chain(letters).collect::<String>()
        });
        Ok(Self {
            written: capitalised.collect::<Vec<_>>().join(" "),
            sound: sound_of(&letters),
        })
    }
}

impl WakeName {
    /// The name as it is written.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// What follows the name, if the text opens with it.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut rest = self.strip_once(text)?;
        // People call twice when they are not sure that they were heard.
        while let Some(shorter) = self.strip_once(rest) {
            rest = shorter;
        }
        Some(rest)
    }

    /// Whether the text opens with the name as its subject, as "Jarvis said so" does.
    pub(crate) fn is_subject_of(&self, text: &str) -> bool {
        words(text).take(3).any(|(_, after)| {
            let opening = text.strip_suffix(after).unwrap_or(text);
            is_about(after) && self.strip(opening).is_some()
        })
    }

    fn strip_once<'a>(&self, text: &'a str) -> Option<&'a str> {
        let words: Vec<_> = words(text)
            .take(6)
            .take_while(|(_, after)| !is_about(after))
            .collect();
        let is_greeting = |word: &str| GREETINGS.contains(&word.to_lowercase().as_str());
        let greetings = words
            .iter()
            .take(2)
            .take_while(|(word, _)| is_greeting(word));
        (0..=greetings.count()).find_map(|start| {
            // Whisper may split a name that it doesn't know: "Hush gate".
            let mut joined = String::new();
            words[start..].iter().take(4).find_map(|&(word, after)| {
                joined.push_str(&word.to_lowercase());
                (sound_of(&joined) == self.sound).then(|| {
                    after.trim_start_matches(|c: char| {
                        c.is_whitespace() || ",.!?:;-–—…\"'".contains(c)
                    })
                })
            })
        })
    }
}

/// Whether these words make a name the subject, as in "Jarvis's car", "Jarvis said so" and
/// "Jarvis is late". A comma after the name makes it a call.
fn is_about(after: &str) -> bool {
    let mut next = words(after)
        .map(|(word, _)| word)
        .filter(|_| after.starts_with(' '));
    match (next.next(), next.next()) {
        (Some("is" | "was"), Some(word)) => {
            word.starts_with(char::is_lowercase)
                && !SUBJECTS.contains(&word)
                && !after.contains('?')
        }
        (Some(verb), _) => REPORTS.contains(&verb),
        (None, _) => after.starts_with("'s") || after.starts_with("’s"),
    }
}

/// Each word, with the text after it.
fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let from = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let length = from.find(|c: char| !c.is_alphanumeric());
        let (word, after) = from.split_at(length.unwrap_or(from.len()));
        rest = after;
        (!word.is_empty()).then_some((word, after))
    })
}

/// A key that English spellings of one sound share. It keeps every consonant and the first vowel,
/// which carry a name; the later vowels are the ones that spelling can't tell.
fn sound_of(letters: &str) -> String {
    const SAME: &[(&str, &str)] = &[
        ("ph", "f"),
        ("ck", "k"),
        ("chr", "kr"),
        ("ch", "C"),
        ("sh", "S"),
        ("th", "T"),
        ("ce", "se"),
        ("ci", "si"),
        ("cy", "si"),
        ("c", "k"),
        ("q", "k"),
        ("x", "ks"),
        ("z", "s"),
        ("y", "i"),
        ("ee", "i"),
        ("oo", "u"),
        ("h", ""),
    ];
    let is_vowel = |c: char| "aeiou".contains(c);
    let initial_h = if letters.starts_with('h') { "H" } else { "" };
    let spelt = SAME
        .iter()
        .fold(letters.to_owned(), |s, (from, to)| s.replace(from, to));
    // A final "e" after a consonant is silent.
    let spelt = match spelt.strip_suffix('e') {
        Some(stem) if !stem.ends_with(is_vowel) && stem.contains(is_vowel) => stem,
        _ => &spelt,
    };
    let mut key = String::from(initial_h);
    for letter in spelt.chars() {
        let letter = match key.contains(is_vowel) && is_vowel(letter) {
            true if key.ends_with(is_vowel) => continue,
            true => '_',
            false => letter,
        };
        if !key.ends_with(letter) {
            key.push(letter);
        }
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(written: &str) -> WakeName {
        WakeName::try_from(written.to_owned()).unwrap()
    }

    #[test]
    fn the_request_is_what_follows_the_name() {
        for (heard, request) in [
            ("Jarvis", ""),
            ("Hey Jarvis.", ""),
            ("Jarvis, open Notes.", "open Notes."),
            ("A Jarvis! Call +61 412", "Call +61 412"),
            ("\"Okay, hey JARVIS - what's next?", "what's next?"),
            ("Jarvis? Jarvis, stop", "stop"),
            ("Jarvus, type ë", "type ë"),
            ("Jar vis open it", "open it"),
            ("Jarvis is it raining", "is it raining"),
            ("Jarvis, is dinner at eight", "is dinner at eight"),
            ("Jarvice. Scroll down.", "Scroll down."),
        ] {
            assert_eq!(WakeName::default().strip(heard), Some(request), "{heard}");
        }
    }

    #[test]
    fn talk_about_the_name_or_near_it_is_not_a_call() {
        for heard in [
            "",
            "I asked Jarvis about it",
            "Jarvis's car is outside",
            "Jarvis said that it was late",
            "Jarvis is fine, but slow",
            "Travis, open the door",
            "Service is slow",
            "Jars of jam",
            "Java is a language",
            "Harvest time",
            "Hey Marvis",
            "Hey",
        ] {
            assert_eq!(WakeName::default().strip(heard), None, "{heard}");
        }
    }

    #[test]
    fn any_name_matches_its_other_spellings() {
        for (written, heard) in [
            ("Hushgate", "Hush gate, go"),
            ("hey Sofia", "Sophia, go"),
            ("Kris", "Hey Chris go"),
            ("Zara", "Zarah, go"),
            ("smart mirror", "Smartmirror: go"),
            ("Zoë", "Zoë go"),
        ] {
            assert_eq!(name(written).strip(heard), Some("go"), "{written}");
        }
        assert_eq!(name(" hey smart mirror ").as_str(), "Smart Mirror");
    }

    #[test]
    fn a_name_that_cannot_be_heard_is_refused() {
        for bad in ["", "?!", "Al", "one two three four", &"a".repeat(31)] {
            assert!(WakeName::try_from(bad.to_owned()).is_err(), "{bad}");
        }
    }
}
