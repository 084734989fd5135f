//! Muting the loudspeakers, so that an answer can only come from a person in the room.
#![expect(clippy::disallowed_methods, reason = "the system's mixer is a program")]

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use cpal::traits::HostTrait;
use serde::Deserialize;

const MAC: bool = cfg!(target_os = "macos");

/// The outputs through which another program could speak into the microphone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outputs(Vec<Output>);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct Output {
    name: String,
    mute: bool,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
struct Defaults {
    default_sink_name: String,
    default_source_name: String,
}

/// Keeps the outputs muted. They come back when this is dropped, and also if the process is killed.
pub struct Muted {
    /// Each waits for its input to close, and then unmutes one output.
    restorers: Vec<Child>,
}

impl Outputs {
    /// The outputs now, or `None` where muting can't be relied on: no mixer, an output with no
    /// mute switch, or a microphone that is the output's own monitor.
    pub fn find() -> Option<Self> {
        if MAC {
            let devices = cpal::default_host().output_devices().ok()?.count();
            return Self::of_a_mac(
                devices,
                &run(&["osascript", "-e", "output muted of (get volume settings)"])?,
            );
        }
        let mut defaults: Defaults =
            serde_json::from_str(&run(&["pactl", "-f", "json", "info"])?).ok()?;
        defaults.default_sink_name =
            std::env::var("PULSE_SINK").unwrap_or(defaults.default_sink_name);
        defaults.default_source_name =
            std::env::var("PULSE_SOURCE").unwrap_or(defaults.default_source_name);
        let sinks = run(&["pactl", "-f", "json", "list", "sinks"])?;
        Self::among(serde_json::from_str(&sinks).ok()?, &defaults)
    }

    /// A Mac's switch is for the default output alone, and an HDMI output has none.
    fn of_a_mac(devices: usize, muted: &str) -> Option<Self> {
        let output = Output {
            name: String::new(),
            mute: muted.trim().parse().ok()?,
            flags: Vec::new(),
        };
        (devices == 1).then(|| Self(vec![output]))
    }

    /// Virtual sinks other than the default are left alone: noise filters feed the microphone
    /// through them, and whatever they play reaches the room only through a real one.
    fn among(mut sinks: Vec<Output>, defaults: &Defaults) -> Option<Self> {
        let is_real = |flag: &String| flag == "HARDWARE" || flag == "NETWORK";
        sinks.retain(|sink| {
            sink.name == defaults.default_sink_name || sink.flags.iter().any(is_real)
        });
        let monitored = defaults.default_source_name.strip_suffix(".monitor");
        let deafens = sinks
            .iter()
            .any(|sink| Some(sink.name.as_str()) == monitored);
        (!sinks.is_empty() && !deafens).then_some(Self(sinks))
    }

    /// Mutes them. One that the user had muted stays muted afterwards.
    pub fn mute(&self) -> Option<Muted> {
        let mut muted = Muted {
            restorers: Vec::new(),
        };
        for output in self.0.iter().filter(|output| !output.mute) {
            let restorer = Command::new("/bin/sh")
                .args(["-c", r#"read -r _; exec "$@""#, "sh"])
                .args(output.switch(false))
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                // Out of reach of the Ctrl-C that ends this process.
                .process_group(0)
                .spawn();
            muted.restorers.push(restorer.ok()?);
            run(&output.switch(true))?;
        }
        Some(muted)
    }
}

impl Output {
    fn switch(&self, mute: bool) -> Vec<&str> {
        match (MAC, mute) {
            (true, true) => vec!["osascript", "-e", "set volume output muted true"],
            (true, false) => vec!["osascript", "-e", "set volume output muted false"],
            (false, _) => vec![
                "pactl",
                "set-sink-mute",
                &self.name,
                if mute { "1" } else { "0" },
            ],
        }
    }
}

impl Muted {
    /// Whether every output is still muted. A volume key or new headphones can undo it.
    pub fn holds(&self) -> bool {
        Outputs::find().is_some_and(|now| now.0.iter().all(|output| output.mute))
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        for restorer in &mut self.restorers {
            // Waiting closes its input first.
            let _ = restorer.wait();
        }
    }
}

fn run(command: &[&str]) -> Option<String> {
    let (program, arguments) = command.split_first()?;
    // pactl translates its output, and writes decimal commas into its JSON.
    let output = Command::new(program)
        .args(arguments)
        .env("LC_ALL", "C")
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(sink: &str, source: &str) -> Option<Vec<String>> {
        let sinks = r#"[{"name":"laptop","mute":false,"flags":["HARDWARE","LATENCY"]},
                        {"name":"equaliser","mute":false,"flags":[]},
                        {"name":"denoiser","mute":false}]"#;
        let defaults = Defaults {
            default_sink_name: sink.into(),
            default_source_name: source.into(),
        };
        let outputs = Outputs::among(serde_json::from_str(sinks).unwrap(), &defaults)?;
        Some(outputs.0.into_iter().map(|output| output.name).collect())
    }

    #[test]
    fn real_outputs_and_the_default_are_muted_but_not_the_microphones_filter() {
        assert_eq!(
            chosen("equaliser", "denoiser.monitor").unwrap(),
            ["laptop", "equaliser"]
        );
    }

    #[test]
    fn muting_is_no_guard_on_a_mac_with_a_second_output_or_no_switch() {
        let found = [(1, "false\n"), (2, "false\n"), (1, "missing value\n")]
            .map(|(devices, muted)| Outputs::of_a_mac(devices, muted).is_some());
        assert_eq!(found, [true, false, false]);
    }

    #[test]
    fn muting_is_no_guard_when_the_microphone_is_the_output() {
        assert_eq!(chosen("denoiser", "denoiser.monitor"), None);
    }
}
