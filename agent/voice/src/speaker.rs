//! Speech through the system's synthesiser: `say` on macOS, espeak-ng elsewhere.
#![expect(clippy::disallowed_methods, reason = "the system's voice is a program")]

use std::io::Write;
use std::process::{Command, Stdio};

use crate::output::Audio;
use crate::{Error, Playback, Sound, Speakable, Wav};

const MAC: bool = cfg!(target_os = "macos");
const PROGRAM: &str = if MAC { "say" } else { "espeak-ng" };

/// One of the synthesiser's voices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Voice {
    /// What people call it.
    pub name: String,
    /// What the synthesiser calls it.
    pub id: String,
}

/// Speaks and plays sounds, one at a time.
#[derive(Clone, Debug, Default)]
pub struct Speaker {
    voice: Option<String>,
    rate: Option<u32>,
    silent_sounds: bool,
    playback: Playback,
}

impl Speaker {
    /// The system's voice, at this many words a minute or its own rate, with or without sounds.
    pub fn new(rate: Option<u32>, sounds: bool) -> Self {
        Self {
            voice: None,
            rate,
            silent_sounds: !sounds,
            playback: Playback::default(),
        }
    }

    /// Chooses a voice by name, in any case. An unknown name changes nothing.
    pub fn choose_voice(&mut self, name: &str) -> Result<Voice, Error> {
        let lists: &[&[&str]] = if MAC {
            &[&["-v", "?"]]
        } else {
            &[&["--voices"], &["--voices=variant"]]
        };
        let mut voices = Vec::new();
        for arguments in lists {
            let listed = Command::new(PROGRAM)
                .args(*arguments)
                .output()
                .map_err(cannot_run)?;
            let parse = if MAC { say_voice } else { espeak_voice };
            voices.extend(
                String::from_utf8_lossy(&listed.stdout)
                    .lines()
                    .filter_map(parse),
            );
        }
        let voice = find_voice(voices, name).ok_or_else(|| {
            let list = if MAC {
                "say -v '?'"
            } else {
                "espeak-ng --voices"
            };
            Error::Output(format!(
                "there is no voice called {name}; `{list}` lists them"
            ))
        })?;
        self.voice = Some(voice.id.clone());
        Ok(voice)
    }

    /// Speaks, and returns when the speech has ended or `halted` turns true.
    pub fn say(&self, text: &Speakable, halted: impl Fn() -> bool) -> Result<(), Error> {
        if text.as_str().is_empty() {
            return Ok(());
        }
        for piece in text.pieces().iter().take_while(|_| !halted()) {
            self.synthesise(piece)?
                .play(Some(&self.playback), &halted)?;
        }
        Ok(())
    }

    /// What it plays, for a [`crate::Microphone`] to cancel.
    pub fn playback(&self) -> Playback {
        self.playback.clone()
    }

    /// The samples are played from here, since cancelling their echo takes a copy.
    pub(crate) fn synthesise(&self, text: &Speakable) -> Result<Audio, Error> {
        let mut command = self.command();
        // `say` writes only to a file. Its folder is the owner's alone, and is gone before the speech starts.
        let folder = MAC
            .then(tempfile::tempdir)
            .transpose()
            .map_err(cannot_run)?;
        let file = folder
            .as_ref()
            .map(|folder| folder.path().join("speech.wav"));
        match &file {
            Some(file) => command.args(["--data-format=LEI16@22050", "-o"]).arg(file),
            None => command.arg("--stdout"),
        };
        let mut child = command.spawn().map_err(cannot_run)?;
        let input = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| input.map(|mut input| input.write_all(text.as_str().as_bytes())));
            child.wait_with_output().map_err(cannot_run)
        })?;
        if !output.status.success() {
            return Err(Error::Output(format!(
                "{PROGRAM} failed ({})",
                output.status
            )));
        }
        let bytes = file
            .map_or(Ok(output.stdout), std::fs::read)
            .map_err(cannot_run)?;
        let (mut wav, mut samples) = (Wav::of(Box::new(std::io::Cursor::new(bytes)))?, Vec::new());
        while let Some(more) = wav.next_samples()? {
            samples.extend(more);
        }
        Ok(Audio(samples, wav.rate()))
    }

    /// Plays a sound to its end, unless sounds are off.
    pub fn play(&self, sound: Sound) -> Result<(), Error> {
        if self.silent_sounds {
            Ok(())
        } else {
            Audio(sound.samples(48_000), 48_000).play(None, &|| false)
        }
    }

    /// The text goes in by standard input: arguments can be read by every local user.
    fn command(&self) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(if MAC {
            &["-f", "-"][..]
        } else {
            &["--stdin", "-b", "1"]
        });
        if let Some(voice) = &self.voice {
            command.args(["-v", voice]);
        }
        if let Some(rate) = self.rate {
            command.args([if MAC { "-r" } else { "-s" }, &rate.to_string()]);
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command
    }
}

/// Checks, without a sound, that there is a synthesiser and an output, and names them.
pub fn check_speech_output() -> Result<String, Error> {
    let mut probe = Command::new(PROGRAM);
    probe.args(if MAC {
        &["-v", "?"][..]
    } else {
        &["--version"]
    });
    probe.output().map_err(cannot_run)?;
    let (device, _) = crate::output::default_output()?;
    Ok(format!("{PROGRAM}, on {device}"))
}

fn cannot_run(cause: std::io::Error) -> Error {
    let fix = if MAC {
        ""
    } else {
        "; install it with `sudo apt install espeak-ng`"
    };
    Error::Output(format!("cannot run {PROGRAM}: {cause}{fix}"))
}

/// `Eddy (English (UK))  en_GB    # Hello! My name is Eddy.`
fn say_voice(line: &str) -> Option<Voice> {
    let (name, _locale) = line.split_once('#')?.0.trim_end().rsplit_once(' ')?;
    Some(Voice {
        name: name.trim().to_owned(),
        id: name.trim().to_owned(),
    })
}

/// ` 2  en-us  --/M  English_(America)  gmw/en-US  (en 3)`, or a variant whose file is `!v/f3`.
fn espeak_voice(line: &str) -> Option<Voice> {
    let [priority, language, _, name, file, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    priority.parse::<u8>().ok()?;
    Some(Voice {
        name: name.replace('_', " "),
        id: file
            .strip_prefix("!v/")
            .map_or(language.to_owned(), |variant| format!("en+{variant}")),
    })
}

fn find_voice(voices: Vec<Voice>, wanted: &str) -> Option<Voice> {
    let plain = |name: &str| {
        name.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let wanted = plain(wanted);
    let exact = voices
        .iter()
        .find(|v| plain(&v.name) == wanted || plain(&v.id) == wanted);
    let short = |voice: &&Voice| {
        voice
            .name
            .split('(')
            .next()
            .is_some_and(|name| plain(name) == wanted)
    };
    let english = || {
        voices
            .iter()
            .filter(short)
            .find(|voice| voice.name.contains("English"))
    };
    exact
        .or_else(english)
        .or_else(|| voices.iter().find(short))
        .cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mac_voices_are_found_by_their_short_names() {
        let listed = "Bad News            en_US    # Hello! My name is Bad News.\n\
                      Eddy (German (Germany)) de_DE    # Hallo!\n\
                      Eddy (English (UK)) en_GB    # Hello! My name is Eddy.";
        let find =
            |name| find_voice(listed.lines().filter_map(say_voice).collect(), name).map(|v| v.id);
        assert_eq!(find("bad news.").as_deref(), Some("Bad News"));
        assert_eq!(find("Eddy").as_deref(), Some("Eddy (English (UK))"));
        assert_eq!(find("-o /tmp/x"), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_voice_and_rate_reach_espeak_and_an_unknown_voice_changes_nothing() {
        let mut speaker = Speaker::new(Some(260), true);
        assert_eq!(speaker.choose_voice("annie").unwrap().id, "en+Annie");
        assert_eq!(
            speaker.choose_voice("EN-US").unwrap().name,
            "English (America)"
        );
        let error = speaker.choose_voice("Nobody").unwrap_err();
        assert!(error.to_string().contains("no voice called Nobody"));
        let command = speaker.command();
        let arguments: Vec<_> = command.get_args().collect();
        assert_eq!(
            arguments,
            ["--stdin", "-b", "1", "-v", "en-us", "-s", "260"]
        );
    }
}
