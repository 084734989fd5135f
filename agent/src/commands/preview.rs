//! `hushgate preview`: exactly what a model would be sent of the screen as it is now.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context as _;
use hushgate_gateway::Home;
use hushgate_gateway::masking::Scratch;
use serde_json::json;

use crate::config::Config;
use crate::exit::Exit;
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
    let screen = Screen::connect(home.folder().to_owned())?;
    let mut screen = screen.context("there is no display to preview")?;
    let text_only = args.text_only || config.masking.text_only || policy.settings().text_only;
    let mut scratch = Scratch::new(startup::detector(args.patterns_only)?);
    let (text, image) = screen.look(&mut scratch.masker(&policy), text_only)?;

    let mut written = None;
    if let Some(image) = &image {
        home.create()?;
        let usual = || {
            home.folder()
                .join("preview")
                .with_extension(image.format().as_str())
        };
        let path = written.insert(args.out.unwrap_or_else(usual));
        hushgate_audit::private::create(path)
            .and_then(|mut file| file.write_all(image.bytes()))
            .with_context(|| format!("{} can't be written", path.display()))?;
    }
    let mut out = std::io::stdout();
    if args.json {
        writeln!(out, "{}", json!({ "text": text, "image": written }))?;
        return Ok(Exit::Done);
    }
    writeln!(out, "{}", crate::terminal::plain(text.as_str()))?;
    match written {
        Some(path) => writeln!(out, "Redacted screenshot: {}", path.display())?,
        None => writeln!(out, "Text-only mode: no image would be sent.")?,
    }
    Ok(Exit::Done)
}
