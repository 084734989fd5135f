//! The `[voice]` table of config.toml.

use std::path::PathBuf;
use std::time::Duration;

use hushgate_voice::WakeName;
use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) enabled: bool,
    pub(crate) name: WakeName,
    pub(crate) stop_key: String,
    pub(crate) talk_key: String,
    microphone: Option<String>,
    spare_microphone: Option<String>,
    /// `base.en`, `tiny.en`, a folder of OpenAI's weights, or a ggml file.
    pub(super) model: PathBuf,
    #[serde(deserialize_with = "some_within::<_, 1, 64>")]
    pub(super) threads: Option<u32>,
    pub(super) voice: Option<String>,
    /// Words a minute.
    #[serde(deserialize_with = "some_within::<_, 80, 600>")]
    pub(super) rate: Option<u32>,
    pub(super) sounds: bool,
    #[serde(deserialize_with = "within::<_, 400, 5000>")]
    pause_ms: u32,
    #[serde(deserialize_with = "within::<_, 0, 60>")]
    follow_up_seconds: u32,
    pub(super) confirm: Confirm,
}

/// How a yes from a person is told from a yes from the loudspeaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Confirm {
    /// Mute the outputs, and ask for a word only where that can't be done.
    Mute,
    /// Never mute, so that a screen reader keeps its voice.
    Word,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            name: WakeName::default(),
            // Not Control-Option, which VoiceOver takes.
            stop_key: "ctrl+shift+period".into(),
            talk_key: "ctrl+shift+space".into(),
            microphone: None,
            spare_microphone: None,
            model: "base.en".into(),
            threads: None,
            voice: None,
            rate: None,
            sounds: true,
            pause_ms: 800,
            follow_up_seconds: 6,
            confirm: Confirm::Mute,
        }
    }
}

impl Settings {
    /// The microphones to try, in order. With none, the system's default is used.
    pub(crate) fn microphones(&self) -> Vec<String> {
        let first = self.microphone.iter();
        let spare = self.microphone.as_ref().and(self.spare_microphone.as_ref());
        first.chain(spare).cloned().collect()
    }

    pub(crate) fn pause(&self) -> Duration {
        Duration::from_millis(self.pause_ms.into())
    }

    pub(super) fn follow_up(&self) -> Duration {
        Duration::from_secs(self.follow_up_seconds.into())
    }
}

fn within<'de, D: Deserializer<'de>, const LEAST: u32, const MOST: u32>(
    from: D,
) -> Result<u32, D::Error> {
    let value = u32::deserialize(from)?;
    if (LEAST..=MOST).contains(&value) {
        return Ok(value);
    }
    Err(de::Error::custom(format!(
        "{value} is outside {LEAST} to {MOST}"
    )))
}

fn some_within<'de, D: Deserializer<'de>, const LEAST: u32, const MOST: u32>(
    from: D,
) -> Result<Option<u32>, D::Error> {
    within::<D, LEAST, MOST>(from).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_value_is_refused_with_its_cause() {
        for (line, cause) in [
            ("rate = 5", "5 is outside 80 to 600"),
            ("name = '??'", "one to three words"),
            ("confirm = 'never'", "expected `mute` or `word`"),
            ("mic = 'USB'", "unknown field `mic`"),
        ] {
            let error = toml::from_str::<Settings>(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
