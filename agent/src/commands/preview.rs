//! `hushgate preview`: exactly what a model would be sent of the screen as it is now.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hushgate_desktop::{Desktop, Recording};
use hushgate_gateway::Home;
use hushgate_gateway::masking::Scratch;
use serde_json::json;

use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::screen::Screen;
use crate::startup;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the redacted screenshot [default: preview.png in Hushgate's home folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show what text-only mode would send
    #[arg(long)]
    text_only: bool,
    /// Also save the system's window and element records, masked, for a report
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Read such records in place of a display. They hold no pixels, so there is no image
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Skip the name model
    #[arg(long)]
    patterns_only: bool,
    /// Print {"text","image"} as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let home = Home::locate()?;
    let (config, policy) = (Config::load(&home)?, startup::policy(&home)?);
    let (folder, detector) = (home.folder().to_owned(), || {
        startup::detector(args.patterns_only)
    });
    let (mut screen, mut scratch) = match &args.replay {
        Some(path) => (
            Screen::on(Desktop::replay(read(path)?), folder),
            Scratch::for_a_recording(detector()?),
        ),
        None => (
            Screen::connect(folder)?.context("there is no display to preview")?,
            Scratch::new(detector()?),
        ),
    };
    let text_only = args.text_only || config.masking.text_only || policy.settings().text_only;
    let (text, image) = screen.look(&mut scratch.masker(&policy), text_only)?;
    if let Some(path) = &args.record {
        write(
            path,
            &serde_json::to_vec(&screen.record(&mut scratch, &text)?)?,
        )?;
    }

    let mut written = None;
    if let Some(image) = &image {
        home.create()?;
        let usual = || {
            home.folder()
                .join("preview")
                .with_extension(image.format().as_str())
        };
        let path = written.insert(args.out.unwrap_or_else(usual));
        write(path, image.bytes())?;
    }
    let mut out = std::io::stdout();
    if args.json {
        writeln!(out, "{}", json!({ "text": text, "image": written }))?;
        return Ok(Exit::Done);
    }
    writeln!(out, "{}", crate::terminal::plain(text.as_str()))?;
    match written {
        Some(path) => writeln!(out, "Redacted screenshot: {}", path.display())?,
        None if args.replay.is_some() => writeln!(out, "A recording has no image.")?,
        None => writeln!(out, "Text-only mode: no image would be sent.")?,
    }
    Ok(Exit::Done)
}

fn read(path: &Path) -> anyhow::Result<Recording> {
    let read = || {
        anyhow::ensure!(
            path.metadata()?.len() <= Recording::MOST_BYTES,
            "the file is over the limit of {} MB",
            Recording::MOST_BYTES >> 20
        );
        Ok(Recording::parse(&std::fs::read_to_string(path)?)?)
    };
    read().map_err(|error| misuse(format!("{}: {error}", path.display())))
}

fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    hushgate_audit::private::create(path)
        .and_then(|mut file| file.write_all(bytes))
        .with_context(|| format!("{} can't be written", path.display()))
}
