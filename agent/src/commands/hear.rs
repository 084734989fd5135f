//! `hushgate hear` and `hushgate microphones`.

use std::io::Write;
use std::path::PathBuf;

use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_voice::Wav;
use serde_json::json;

use crate::config::Config;
use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print a JSON object for each file
    #[arg(long)]
    json: bool,
    /// Recordings, at any common rate, depth and channel count
    #[arg(required = true, value_name = "WAV")]
    files: Vec<PathBuf>,
}

/// A broken file is reported, and the others are still heard.
pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let settings = Config::load(&Home::locate()?)?.voice;
    let mut ear = None;
    let mut exit = Exit::Done;
    for path in &args.files {
        let file = path.to_string_lossy();
        let heard = match Wav::open(path) {
            Ok(wav) => match &mut ear {
                Some(ear) => ear,
                None => ear.insert(settings.ear()?),
            }
            .hear_recording(wav, settings.pause()),
            Err(error) => Err(error),
        };
        let line = match heard {
            Ok(heard) if args.json => {
                json!({ "file": file, "wake": heard.wake, "text": heard.text, "request": heard.request }).to_string()
            }
            Ok(heard) => {
                let verdict = if heard.wake { "wakes" } else { "does not wake" };
                printable(&format!("{file} {verdict}: \"{}\"", heard.text))
            }
            Err(error) => {
                eprintln!("hushgate: {}: {error}", printable(&file));
                exit = Exit::Failed;
                continue;
            }
        };
        writeln!(std::io::stdout(), "{line}")?;
    }
    Ok(exit)
}

pub(crate) fn microphones() -> anyhow::Result<Exit> {
    let explain = |fault: hushgate_voice::Fault| anyhow::anyhow!("{fault} {}", fault.fix());
    let inputs = hushgate_voice::microphones().map_err(explain)?;
    anyhow::ensure!(!inputs.is_empty(), "no microphone was found; connect one");
    for input in inputs {
        let default = if input.default { ", the default" } else { "" };
        writeln!(
            std::io::stdout(),
            "{} (id {}{default})",
            printable(&input.name),
            printable(&input.id)
        )?;
    }
    Ok(Exit::Done)
}
