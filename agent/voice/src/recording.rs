//! A recording, heard as the microphone would be.

use std::time::Duration;

use crate::{Cut, Ear, Error, Focus, Kind, Pace, Segmenter, Wav};

/// What a recording holds.
#[derive(Default)]
#[non_exhaustive]
pub struct Summary {
    /// Whether it would wake the assistant.
    pub wake: bool,
    /// All that was said, to the assistant or not.
    pub text: String,
    /// The first request, which follows the name in the same breath or after a pause.
    pub request: Option<String>,
}

impl Ear {
    /// Hears a recording to its end. `pause` of quiet ends a request.
    pub fn hear_recording(&mut self, mut wav: Wav, pause: Duration) -> Result<Summary, Error> {
        // A file that broke off must leave nothing for the next one.
        self.hear(Cut::Lost, |_| Focus::Nothing)?;
        let (rate, channels) = (wav.rate(), wav.channels());
        let mut segmenter = Segmenter::new(rate, channels, pause)?;
        let mut summary = Summary::default();
        let mut frames = 0;
        while let Some(samples) = wav.next_samples()? {
            frames += (samples.len() / channels.max(1)) as u64;
            let cuts = segmenter.push(samples, Duration::from_secs(frames) / rate, Pace::Normal)?;
            self.summarise(cuts, &mut summary)?;
        }
        self.summarise(segmenter.finish(), &mut summary)?;
        Ok(summary)
    }

    fn summarise(&mut self, cuts: Vec<Cut>, summary: &mut Summary) -> Result<(), Error> {
        for cut in cuts {
            let invited = summary.wake && summary.request.is_none();
            let focus = if invited {
                Focus::Words
            } else {
                Focus::NameOrScrap
            };
            let Some(heard) = self.hear(cut, |_| focus)? else {
                continue;
            };
            summary.wake |= heard.named;
            if !summary.text.is_empty() && !heard.text.is_empty() {
                summary.text.push(' ');
            }
            summary.text.push_str(&heard.text);
            if heard.kind == Kind::Whole && !heard.words.is_empty() {
                summary.request.get_or_insert(heard.words);
            }
        }
        Ok(())
    }
}
