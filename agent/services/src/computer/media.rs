//! Music and volume. On Linux they are `playerctl` and `pactl`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, failed, invalid};
use crate::keeping::Reading;
use crate::kept::Thing;
use crate::output::Written;
use crate::programs::Programs;
use crate::text::one_line;
use crate::tool::needs_a_mac;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const PLAYER: &str = include_str!("player.js");
const GET_VOLUME: &str = "output volume of (get volume settings)";
const GET_MUTED: &str = "output muted of (get volume settings)";
const SET_VOLUME: &str = "on run {theLevel}
    set volume output volume (theLevel as integer)
end run";
const SET_MUTED: &str = r#"on run {theFlag}
    set volume output muted (theFlag is "1")
end run"#;
const SINK: &str = "@DEFAULT_SINK@";
const STEP: u8 = 10;

pub(crate) const AREA: Area = Area {
    name: "media",
    cues: "music, song, track, play, pause, album, spotify, skip, volume, loud, quiet, mute, \
           unmute, sound, turn it, listening to",
    lacks: |_| None,
    tools: &[
        Entry::of::<MediaKey>(),
        Entry::of::<Play>(),
        Entry::of::<Volume>(),
    ],
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct MediaKey {
    action: Key,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Key {
    Play,
    Pause,
    Next,
    Previous,
    Status,
}

impl Tool for MediaKey {
    const NAME: &'static str = "media";
    const DEED: Deed = Deed::Undoable("controlled the music");
    const ABOUT: &'static str = "Play, pause or skip the music, or say what is playing (status).";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        (!services.programs.mac_or("playerctl")).then_some("install playerctl")
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let looks = matches!(self.action, Key::Status).then_some(Deed::Looked);
        Ok(Call::new("control the music", self).deed(looks))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let (verb, done) = match plan.action {
            Key::Play => ("play", "Playing."),
            Key::Pause => ("pause", "Paused."),
            Key::Next => ("next", "Skipped."),
            Key::Previous => ("previous", "Went back."),
            Key::Status => ("status", "Nothing is playing."),
        };
        let programs = &services.programs;
        let playing = match plan.action {
            _ if programs.is_mac() => programs.jxa(PLAYER, &[verb]).await?,
            Key::Status => {
                let format = ["metadata", "--format", "{{title}} by {{artist}}"];
                programs.run("playerctl", &format).await?
            }
            _ => programs.run("playerctl", &[verb]).await?,
        };
        Ok(match one_line(&playing) {
            nothing if nothing.is_empty() => Output::by_anyone(done),
            playing => Output::by_anyone(format!("{playing}.")),
        })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Play {
    /// A playlist, song, album or artist.
    what: String,
}

impl Tool for Play {
    const NAME: &'static str = "music_play";
    const DEED: Deed = Deed::Undoable("started music");
    const ABOUT: &'static str = "Play something from the Music app's library.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_mac(services)
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("play music", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        match services
            .programs
            .jxa::<String>(PLAYER, &["find", &plan.what])
            .await?
        {
            nothing if nothing.is_empty() => Err(failed("the library has nothing by that name")),
            name => Ok(Output::by_anyone(format!("Playing {}.", one_line(&name)))),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Volume {
    action: Dial,
    /// 0 to 100: the level for `set`, or the step for `up` and `down`.
    percent: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Dial {
    Set,
    Up,
    Down,
    Mute,
    Unmute,
    Status,
}

impl Tool for Volume {
    const NAME: &'static str = "volume";
    const DEED: Deed = Deed::Undoable("changed the volume");
    const ABOUT: &'static str = "Change the sound's volume, or say what it is (status).";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        (!services.programs.mac_or("pactl")).then_some("install pactl, from pulseaudio-utils")
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        match (self.action, self.percent) {
            (Dial::Set, None) | (_, Some(101..)) => Err(invalid("the volume goes from 0 to 100")),
            (Dial::Status, _) => Ok(Call::new("read the volume", self).deed(Some(Deed::Looked))),
            _ => Ok(Call::new("change the volume", self)),
        }
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let (programs, amount) = (&services.programs, plan.percent.unwrap_or(STEP));
        let level = match plan.action {
            Dial::Mute | Dial::Unmute => {
                let muted = plan.action == Dial::Mute;
                kept_if_readable(
                    services,
                    Thing::Muting,
                    || muting_value(programs),
                    set_muted(programs, muted),
                )
                .await?;
                return Ok(Output::by_anyone(if muted {
                    "Muted."
                } else {
                    "The sound is on."
                }));
            }
            Dial::Set => amount,
            Dial::Up => level(programs).await?.saturating_add(amount).min(100),
            Dial::Down => level(programs).await?.saturating_sub(amount),
            Dial::Status => level(programs).await?,
        };
        if plan.action != Dial::Status {
            kept_if_readable(
                services,
                Thing::Volume,
                || level_value(programs),
                set_level(programs, level),
            )
            .await?;
        }
        Ok(Output::by_anyone(format!("The volume is {level} percent.")))
    }
}

/// Some outputs can be set and not read.
async fn kept_if_readable<R: Future<Output = Reading>>(
    services: &Services,
    thing: Thing,
    read: impl Fn() -> R,
    work: impl Future<Output = Result<()>>,
) -> Result<()> {
    match read().await {
        Ok(_) => services.keeping(thing, read, work).await,
        Err(_) => work.await,
    }
}

pub(crate) async fn level_value(programs: &Programs) -> Reading {
    Ok(Some(level(programs).await?.to_string()))
}

pub(crate) async fn muting_value(programs: &Programs) -> Reading {
    Ok(Some(u8::from(is_muted(programs).await?).to_string()))
}

pub(crate) async fn set_level(programs: &Programs, level: u8) -> Result<()> {
    adjust(programs, SET_VOLUME, "set-sink-volume", level, "%").await
}

pub(crate) async fn set_muted(programs: &Programs, is_muted: bool) -> Result<()> {
    adjust(programs, SET_MUTED, "set-sink-mute", is_muted.into(), "").await
}

async fn is_muted(programs: &Programs) -> Result<bool> {
    let printed = match programs.is_mac() {
        true => programs.applescript(GET_MUTED, &[]).await?,
        false => programs.run("pactl", &["get-sink-mute", SINK]).await?,
    };
    match printed.trim_start_matches("Mute: ") {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err(failed("this sound output does not say whether it is muted")),
    }
}

async fn adjust(
    programs: &Programs,
    script: &'static str,
    pactl_command: &str,
    value: u8,
    pactl_unit: &str,
) -> Result<()> {
    let done = if programs.is_mac() {
        programs.applescript(script, &[&value.to_string()]).await
    } else {
        programs
            .run(
                "pactl",
                &[pactl_command, SINK, &format!("{value}{pactl_unit}")],
            )
            .await
    };
    done.map(drop)
}

async fn level(programs: &Programs) -> Result<u8> {
    let printed = if programs.is_mac() {
        programs.applescript(GET_VOLUME, &[]).await?
    } else {
        programs.run("pactl", &["get-sink-volume", SINK]).await?
    };
    // `pactl` prints "Volume: front-left: 42598 /  65% / -11.23 dB, …".
    let before_percent = printed.split('%').next().unwrap_or_default();
    let number = before_percent
        .split_whitespace()
        .next_back()
        .unwrap_or_default();
    number
        .parse()
        .map_err(|_| failed("this sound output has no volume that can be read"))
}
