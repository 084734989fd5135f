//! From audio to words, and whether they open with the wake name.
//!
//! Whisper writes an unusual accent's "Jarvis" as "Joy-Reeze", but is unsure of that, and finds the
//! name nearly as likely. It writes "Travis" as "Travis", and is sure. So besides comparing
//! spellings, the name's likelihood is weighed against that of what Whisper wrote.

use std::sync::LazyLock;

use regex::Regex;
use whisper_rs::WhisperTokenId as Token;

use crate::sound::without_notes;
use crate::whisper::{Reading, Transcript};
use crate::{Error, RATE, WakeName, Whisper};

/// Seconds of silence that the encoder sees after the audio, at first and on a second try.
const ROOM: [f32; 2] = [1.5, 10.0];
/// Enough for a greeting and a name.
const OPENING_TOKENS: usize = 8;

/// In nats: how far the name may trail Whisper's own words, and how unlikely it may be at all.
const MARGIN: f32 = 2.5;
const FLOOR: f32 = -7.0;
/// Sentences open with all sorts of names and words, and Whisper has context there to go by.
const SENTENCE_MARGIN: f32 = 0.75;
/// One word alone gives Whisper no context, so where it is plainly guessing, the name gets more room.
const GUESSING: f32 = -1.5;
const LONE_MARGIN: f32 = 6.0;
const LONE_FLOOR: f32 = -9.0;
/// Whisper is unsure of a chime and of what is left of an echo, and gives "stop" up to -5 there.
const STOP_FLOOR: f32 = -4.0;
/// A stressed vowel, and how much of its word lies before and after its start.
const VOWEL: usize = RATE / 5;
const BEFORE_VOWEL: usize = RATE / 4;
const FROM_VOWEL: usize = RATE * 2 / 5;

const SURE_CONFIDENCE: f32 = -1.4;
const SURE_NO_SPEECH: f32 = 0.6;

/// How Whisper notes a sound: "[BLANK_AUDIO]", "(coughs)", "*beep*", "♪".
#[expect(
    clippy::expect_used,
    reason = "the pattern is a constant, and the tests use it"
)]
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[[^\]0-9]*(?:\]|$)|\([^)0-9]*(?:\)|$)|\*[^*0-9]*\*|♪[^♪]*(?:♪|$)|>>")
        .expect("a valid pattern")
});

/// How much was said around what may be the name.
#[derive(Clone, Copy)]
enum Setting {
    Alone,
    FewWords,
    Sentence,
    /// A scrap, which may be the assistant's own sound.
    Scrap,
}

/// What to expect of some audio.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expect {
    /// Give up as soon as it is clear that the name is missing.
    NameOrNothing,
    /// It is known to open with the name.
    Name,
    /// Words, with or without the name.
    Words,
    /// A scrap, wanted quickly, which may hold a "stop".
    Stop,
}

#[derive(Default)]
pub(crate) struct Words {
    pub(crate) text: String,
    pub(crate) named: bool,
    pub(crate) sure: bool,
    /// Whisper did not get to the end.
    pub(crate) cut_off: bool,
    /// The loudest word of a scrap, heard by itself, is "stop".
    pub(crate) stresses_stop: bool,
}

pub(crate) struct Transcriber {
    whisper: Whisper,
    name: WakeName,
    hint: Vec<Token>,
    /// The name alone, and then after "Hey".
    calls: Vec<Opening>,
    /// The name and "set".
    set: Opening,
    stop: Opening,
}

struct Opening {
    tokens: Vec<Token>,
    words: usize,
}

impl Transcriber {
    pub(crate) fn new(whisper: Whisper, name: WakeName) -> Result<Self, Error> {
        let opening = |text: &str| {
            whisper.tokens(&format!(" {text}")).map(|tokens| Opening {
                tokens,
                words: text.split(' ').count(),
            })
        };
        let written = name.as_str();
        let calls = vec![opening(written)?, opening(&format!("Hey {written}"))?];
        // Whisper must be told of a name that is not in its vocabulary. Telling it of one that is
        // would only turn similar words into the name.
        let hint = match calls[0].tokens.len() > calls[0].words {
            true => opening(&format!("The assistant is called {written}."))?.tokens,
            false => Vec::new(),
        };
        Ok(Self {
            set: opening(&format!("{written} set"))?,
            stop: opening("Stop")?,
            whisper,
            name,
            hint,
            calls,
        })
    }

    pub(crate) fn name(&self) -> &WakeName {
        &self.name
    }

    /// Transcribes a scrap, in which the user's "stop" may lie among the assistant's own sounds.
    pub(crate) fn scrap(&mut self, heard: &[f32]) -> Result<Words, Error> {
        let audio = without_notes(heard);
        let mut words = self.transcribe(&audio, Expect::Stop)?;
        // Whisper bends a word to fit the echo around it: to "start" from "stop", and the other way.
        let text = words.text.to_lowercase();
        let mut written = text.split(|it: char| !it.is_alphanumeric());
        if text != "stop." && written.any(sounds_like_stop) {
            let mut reading = self
                .whisper
                .read(loudest_word(&audio), ROOM[0], &self.hint)?;
            let alone = reading.write(&[], OPENING_TOKENS)?;
            let stop = std::slice::from_ref(&self.stop);
            words.stresses_stop = rival(&mut reading, &alone, stop, Setting::Scrap)?.is_some();
        }
        Ok(words)
    }

    /// Transcribes up to 28 s.
    pub(crate) fn transcribe(&mut self, audio: &[f32], expect: Expect) -> Result<Words, Error> {
        // Fast dictation of digits and commas comes to about eight tokens a second.
        let limit = 10 + 9 * audio.len() / RATE;
        let mut words = Words::default();
        for room in ROOM {
            let mut reading = self.whisper.read(audio, room, &self.hint)?;
            let setting = |start: &Transcript| {
                let words = start.text().split(' ').count();
                match words.saturating_sub(self.calls[0].words) {
                    0 if start.whole => Setting::Alone,
                    1 if start.whole => Setting::FewWords,
                    _ => Setting::Sentence,
                }
            };
            let mut transcript = match expect {
                Expect::NameOrNothing => reading.write(&[], OPENING_TOKENS)?,
                _ => reading.write(&[], limit)?,
            };
            let spelt_out = self.name.strip(&clean(&transcript.text())).is_some();
            let opening = match expect {
                _ if spelt_out => None,
                // A sentence that Whisper can't make out is an echo, and any word would fit its start.
                Expect::Stop if clean(&transcript.text()).split(' ').count() > 2 => None,
                Expect::Stop => rival(
                    &mut reading,
                    &transcript,
                    std::slice::from_ref(&self.stop),
                    Setting::Scrap,
                )?,
                _ => rival(&mut reading, &transcript, &self.calls, setting(&transcript))?
                    .or((expect == Expect::Name).then(|| &self.calls[0])),
            };
            match opening {
                Some(opening) => transcript = reading.write(&opening.tokens, limit)?,
                None if expect != Expect::NameOrNothing => {}
                None if !spelt_out => return Ok(Words::default()),
                None if !transcript.whole => transcript = reading.write(&[], limit)?,
                None => {}
            }
            // "Set a timer" sounds like "said a timer" and "is at a timer". Only the words after the
            // verb tell them apart, and Whisper has chosen it before it gets to those.
            if self.name.is_subject_of(&clean(&transcript.text())) {
                let call = reading.write(&self.set.tokens, limit)?;
                if call.likelihood() > transcript.likelihood() - MARGIN {
                    transcript = call;
                }
            }
            let text = clean(&transcript.text());
            let request = self.name.strip(&text);
            let (named, is_bare) = (request.is_some(), request.unwrap_or(&text).is_empty());
            words = Words {
                named,
                sure: transcript.confidence() > SURE_CONFIDENCE
                    && reading.no_speech < SURE_NO_SPEECH,
                cut_off: !transcript.whole && !is_bare,
                text,
                stresses_stop: false,
            };
            if expect == Expect::Stop || is_bare || !(words.cut_off || starts_over(&words.text)) {
                break;
            }
        }
        Ok(words)
    }
}

/// Whether Whisper may take this word, in lower case, and "stop" for each other.
pub fn sounds_like_stop(word: &str) -> bool {
    word.starts_with("sto") || word.starts_with("sta")
}

fn loudest_word(audio: &[f32]) -> &[f32] {
    let power = |at: &usize| -> f32 { audio[*at..].iter().take(VOWEL).map(|it| it * it).sum() };
    let starts = (0..audio.len()).step_by(VOWEL / 4);
    let vowel = starts.max_by(|one, two| power(one).total_cmp(&power(two)));
    let vowel = vowel.unwrap_or(0);
    &audio[vowel.saturating_sub(BEFORE_VOWEL)..audio.len().min(vowel + FROM_VOWEL)]
}

/// The first of `openings` that explains the audio about as well as Whisper's own words do.
fn rival<'a>(
    reading: &mut Reading,
    written: &Transcript,
    openings: &'a [Opening],
    setting: Setting,
) -> Result<Option<&'a Opening>, Error> {
    for (index, opening) in openings.iter().enumerate() {
        // A greeting and the name together fit little else, even in a sentence.
        let setting = match setting {
            Setting::Sentence if index > 0 => Setting::FewWords,
            setting => setting,
        };
        let own = written.likelihood_of_first(opening.words);
        if is_contender(reading.opens_with(&opening.tokens)?, own, setting) {
            return Ok(Some(opening));
        }
    }
    Ok(None)
}

fn is_contender(name: f32, own: f32, setting: Setting) -> bool {
    let (floor, margin) = match setting {
        Setting::Alone if own < GUESSING => (LONE_FLOOR, LONE_MARGIN),
        Setting::Alone | Setting::FewWords => (FLOOR, MARGIN),
        Setting::Sentence => (FLOOR, SENTENCE_MARGIN),
        Setting::Scrap => (STOP_FLOOR, MARGIN),
    };
    name > floor && name > own - margin
}

/// Whether the first words come again, which is how Whisper loops. People do it too, so this
/// only earns a second look.
fn starts_over(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|w| !w.is_empty())
        .collect();
    let mut pairs = words.windows(2);
    let first: Vec<_> = pairs.by_ref().take(2).collect();
    pairs.any(|pair| first.contains(&pair))
}

/// Without Whisper's notes on sounds, and the quotes that it may put around everything.
fn clean(text: &str) -> String {
    let text = NOISE
        .replace_all(text, " ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let unquoted = text
        .strip_prefix('"')
        .filter(|rest| rest.matches('"').count() <= 1);
    let text = unquoted.map_or(text.clone(), |rest| rest.replace('"', ""));
    if text.contains(char::is_alphanumeric) {
        text
    } else {
        String::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_on_sounds_are_not_words() {
        for (written, words) in [
            ("[BLANK_AUDIO]", ""),
            ("(bell dings) ...", ""),
            ("( ( ( (", ""),
            ("♪ Yes, yes ♪", ""),
            ("*coughs* Call (415) 555-0132.", "Call (415) 555-0132."),
            ("\"Open Notes.\"", "Open Notes."),
            ("Type \"hello\"", "Type \"hello\""),
        ] {
            assert_eq!(clean(written), words);
        }
    }

    #[test]
    fn the_name_beats_a_guess_but_not_a_word_that_whisper_is_sure_of() {
        assert!(is_contender(-5.8, -5.3, Setting::FewWords));
        assert!(!is_contender(-5.0, -0.1, Setting::Alone));
        assert!(is_contender(-7.0, -2.0, Setting::Alone));
        assert!(!is_contender(-7.0, -2.0, Setting::FewWords));
        assert!(is_contender(-3.0, -1.5, Setting::FewWords));
        assert!(!is_contender(-3.0, -1.5, Setting::Sentence));
        assert!(!is_contender(-12.0, -11.0, Setting::Alone));
    }

    #[test]
    fn a_stop_over_the_voice_is_heard_but_none_is_read_into_a_chime() {
        assert!(is_contender(-2.9, -1.1, Setting::Scrap));
        assert!(!is_contender(-5.6, -3.2, Setting::Scrap));
    }

    #[test]
    fn the_loudest_word_is_cut_out_whole_wherever_it_lies() {
        let word = vec![0.5; RATE / 4];
        for (before, after) in [(0, 2 * RATE), (RATE + 123, RATE), (2 * RATE, 0), (0, 0)] {
            let audio = [vec![0.1; before], word.clone(), vec![0.1; after]].concat();
            let cut = loudest_word(&audio);
            assert_eq!(cut.iter().filter(|it| **it == 0.5).count(), word.len());
            assert!(cut.len() < RATE * 2 / 3);
        }
        assert!(loudest_word(&[]).is_empty());
    }

    #[test]
    fn a_loop_is_noticed() {
        assert!(starts_over("Jarvis, open Notes. Open notes."));
        assert!(!starts_over("Jarvis, open Notes and open Mail."));
    }
}
