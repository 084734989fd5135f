//! Whisper, driven a token at a time.
//!
//! whisper.cpp's own loop always writes out everything. This one can weigh how likely it is that
//! the audio opens with the wake name, and stop there if it doesn't.

mod convert;

use std::path::Path;

use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperState,
    WhisperTokenId as Token,
};

pub use convert::convert_weights;

use crate::{Error, RATE};

/// The encoder sees this many positions a second, and its work grows with them.
const POSITIONS_A_SECOND: f32 = 50.0;
/// Whisper was trained on 1,500 positions. With fewer than this it mishears, and repeats itself.
const LEAST_POSITIONS: usize = 384;
/// A phrase's audio runs on after its last word, so a timestamp this near the end closes the text.
const TRAILING_SECONDS: f32 = 0.55;

/// A loaded speech model.
pub struct Whisper {
    context: WhisperContext,
    state: WhisperState,
    threads: usize,
}

/// What Whisper made of some audio.
pub(crate) struct Transcript {
    /// Each token's bytes and log probability.
    pieces: Vec<(Vec<u8>, f32)>,
    /// Whether it ended by itself, and not at the limit on tokens.
    pub(crate) whole: bool,
}

/// Encoded audio, ready to be read.
pub(crate) struct Reading<'a> {
    whisper: &'a mut Whisper,
    seconds: f32,
    /// How many tokens the decoder holds before any text.
    past: usize,
    first: Vec<f32>,
    /// How likely it is that nobody spoke.
    pub(crate) no_speech: f32,
}

impl Whisper {
    /// Loads a ggml file. `threads` defaults to the cores, up to four.
    pub fn load(path: &Path, threads: Option<usize>) -> Result<Self, Error> {
        // Otherwise the library prints to the terminal.
        whisper_rs::install_logging_hooks();
        std::fs::File::open(path).map_err(|e| Error::model(path, e))?;
        let context = WhisperContext::new_with_params(path, WhisperContextParameters::default())
            .map_err(|_| Error::model(path, "it is damaged, or not a ggml Whisper file"))?;
        let state = context.create_state().map_err(|e| Error::model(path, e))?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            context,
            state,
            threads: threads.unwrap_or(cores.min(4)).clamp(1, cores),
        })
    }

    pub(crate) fn tokens(&self, text: &str) -> Result<Vec<Token>, Error> {
        // A token is at least a byte, so there is always room.
        let tokens = self.context.tokenize(text, text.len() + 1);
        tokens.map_err(Error::recognition)
    }

    /// Encodes up to 30 s, with `room` seconds of silence after it. `hint` is text that Whisper
    /// takes to have come before, and so leans towards.
    pub(crate) fn read(
        &mut self,
        audio: &[f32],
        room: f32,
        hint: &[Token],
    ) -> Result<Reading<'_>, Error> {
        let seconds = audio.len() as f32 / RATE as f32;
        let peak = audio.iter().fold(1e-4, |peak, s| s.abs().max(peak));
        let mut audio: Vec<f32> = audio.iter().map(|s| s * 0.7 / peak).collect();
        audio.resize(audio.len().max(RATE), 0.0);
        let positions = ((seconds + room) * POSITIONS_A_SECOND) as usize;
        let positions = positions.next_multiple_of(32).max(LEAST_POSITIONS);

        // The encoder's length can be set only through `full`. Asked for a mere 100 ms, that
        // computes the spectrogram, keeps the length and returns.
        let mut setup = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        setup.set_audio_ctx((positions as i32).min(self.context.n_audio_ctx()));
        setup.set_duration_ms(100);
        setup.set_n_threads(1);
        setup.set_print_progress(false);
        self.state.full(setup, &audio).map_err(Error::recognition)?;
        self.state
            .encode(0, self.threads)
            .map_err(Error::recognition)?;

        let mut past = 0;
        if !hint.is_empty() {
            let before = [&[self.context.token_prev()], hint].concat();
            self.feed(&before, 0)?;
            past = before.len();
        }
        let no_speech =
            self.next(self.context.token_sot(), past)?[self.context.token_nosp() as usize].exp();
        past += 1;
        if self.context.is_multilingual() {
            let english = [self.context.token_lang(0), self.context.token_transcribe()];
            self.feed(&english, past)?;
            past += english.len();
        }
        // With timestamps, Whisper knows when it has used up the audio, and seldom loops.
        let first = self.next(self.context.token_beg(), past)?;
        Ok(Reading {
            whisper: self,
            seconds,
            past: past + 1,
            first,
            no_speech,
        })
    }

    /// The decoder runs on one thread: its steps are so small that, on a busy machine, threads
    /// would spend longer waiting for each other than working.
    fn feed(&mut self, tokens: &[Token], past: usize) -> Result<(), Error> {
        self.state
            .decode(tokens, past, 1)
            .map_err(Error::recognition)
    }

    /// The log probability of every token that could follow this one.
    fn next(&mut self, token: Token, past: usize) -> Result<Vec<f32>, Error> {
        self.feed(&[token], past)?;
        let logits = self.state.get_logits().map_err(Error::recognition)?;
        let most = logits.iter().copied().fold(f32::MIN, f32::max);
        let total = logits.iter().map(|l| (l - most).exp()).sum::<f32>().ln() + most;
        Ok(logits.iter().map(|logit| logit - total).collect())
    }
}

impl Reading<'_> {
    /// The log probability that the audio opens with these tokens.
    pub(crate) fn opens_with(&mut self, tokens: &[Token]) -> Result<f32, Error> {
        let mut total = tokens.first().map_or(0.0, |&t| self.first[t as usize]);
        for (at, pair) in tokens.windows(2).enumerate() {
            total += self.whisper.next(pair[0], self.past + at)?[pair[1] as usize];
        }
        Ok(total)
    }

    /// Writes out the likeliest text that begins with `opening`, up to `limit` tokens.
    pub(crate) fn write(&mut self, opening: &[Token], limit: usize) -> Result<Transcript, Error> {
        let context = &self.whisper.context;
        let (end, time_zero) = (context.token_eot(), context.token_beg());
        let limit = limit.min(context.n_text_ctx() as usize - self.past - 1);
        let mut choices = self.first.clone();
        let mut pieces = Vec::new();
        // Timestamps come in pairs: one closes a sentence, and the next opens another.
        let mut times_in_a_row = 2;
        for step in 0..limit {
            let word = likeliest(&choices, 0..end + 1);
            let any_time: f32 = choices[time_zero as usize..].iter().map(|p| p.exp()).sum();
            let token = match opening.get(step) {
                Some(&token) => token,
                None if times_in_a_row < 2 && any_time.ln() > choices[word as usize] => {
                    likeliest(&choices, time_zero..choices.len() as Token)
                }
                None => word,
            };
            let time = (token - time_zero) as f32 / POSITIONS_A_SECOND;
            if token == end || (token >= time_zero && time >= self.seconds - TRAILING_SECONDS) {
                return Ok(Transcript {
                    pieces,
                    whole: true,
                });
            }
            if token >= time_zero {
                times_in_a_row += 1;
            } else {
                times_in_a_row = 0;
                let bytes = self
                    .whisper
                    .context
                    .token_to_bytes(token)
                    .map_err(Error::recognition)?;
                pieces.push((bytes.to_vec(), choices[token as usize]));
            }
            choices = self.whisper.next(token, self.past + step)?;
        }
        Ok(Transcript {
            pieces,
            whole: false,
        })
    }
}

impl Transcript {
    pub(crate) fn text(&self) -> String {
        let bytes: Vec<u8> = self
            .pieces
            .iter()
            .flat_map(|(bytes, _)| bytes)
            .copied()
            .collect();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }

    /// The log probability of its first `count` words.
    pub(crate) fn likelihood_of_first(&self, count: usize) -> f32 {
        let mut words = 0;
        let within = self.spoken_pieces().take_while(|(bytes, _)| {
            words += usize::from(words == 0 || bytes.starts_with(b" "));
            words <= count
        });
        within.map(|(_, likelihood)| likelihood).sum()
    }

    /// The log probability of all its words.
    pub(crate) fn likelihood(&self) -> f32 {
        self.likelihood_of_first(usize::MAX)
    }

    /// The mean log probability of its tokens.
    pub(crate) fn confidence(&self) -> f32 {
        self.likelihood() / self.spoken_pieces().count().max(1) as f32
    }

    /// Doubt about punctuation says nothing about what was heard.
    fn spoken_pieces(&self) -> impl Iterator<Item = &(Vec<u8>, f32)> {
        let is_mark = |byte: &u8| byte.is_ascii_punctuation() || *byte == b' ';
        self.pieces
            .iter()
            .filter(move |(bytes, _)| !bytes.iter().all(is_mark))
    }
}

fn likeliest(choices: &[f32], among: std::ops::Range<Token>) -> Token {
    let first = among.start;
    let best = among.max_by(|&a, &b| choices[a as usize].total_cmp(&choices[b as usize]));
    best.unwrap_or(first)
}
