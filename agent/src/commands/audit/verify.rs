//! `audit verify`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use hushgate_audit::{Checkpoint, Error, Keys, Log, PublicKey, verify, verify_export};
use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_serve::review::words::count;
use serde_json::{Value, json};

use super::source::SourceArgs;
use crate::exit::{Exit, misuse};
use hushgate_serve::review::{Records, Sources};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON Lines export to check, or a folder of them, in place of this machine's log
    export: Option<PathBuf>,
    /// The public key of the export's owner, or a file that holds it [default: your own]
    #[arg(long, alias = "public-key", requires = "export")]
    key: Option<String>,
    /// Also check the log against a checkpoint kept elsewhere, such as a copy of audit.head
    #[arg(long, value_name = "FILE", conflicts_with = "export")]
    checkpoint: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(home: &Home, args: &Args) -> anyhow::Result<Exit> {
    let folder = args
        .export
        .clone()
        .filter(|path| path.is_dir())
        .map(|from| Sources {
            from,
            keys: args.key.iter().map(Into::into).collect(),
        });
    if let Some(sources) = args.source.sources().or(folder) {
        let office = sources.read()?;
        let lines = match args.json {
            true => vec![json!({"whole": office.is_whole(), "machines": office.machines, "unheard": office.unheard, "skipped": office.skipped}).to_string()],
            false => office.standing().iter().map(|line| printable(line)).collect(),
        };
        let _ = writeln!(io::stdout(), "{}", lines.join("\n"));
        return Ok(if office.is_whole() {
            Exit::Done
        } else {
            Exit::Failed
        });
    }
    let checked = match &args.export {
        Some(path) => check_export(home, path, args.key.as_deref()),
        None => check_log(home, args.checkpoint.as_deref()),
    };
    let (exit, sentence, mut fields) = match checked {
        Ok((sentence, fields)) => (Exit::Done, sentence, fields),
        Err(error) => match error.downcast_ref() {
            Some(Error::Broken(fault)) => {
                (Exit::Failed, format!("Not whole: {fault}."), json!(fault))
            }
            _ => return Err(error),
        },
    };
    fields["whole"] = (exit == Exit::Done).into();
    let line = if args.json {
        fields.to_string()
    } else {
        printable(&sentence)
    };
    // The verdict is the exit code, which a closed pipe must not turn into success.
    let _ = writeln!(io::stdout(), "{line}");
    Ok(exit)
}

fn check_log(home: &Home, kept: Option<&Path>) -> anyhow::Result<(String, Value)> {
    let folder = home.folder();
    let Some(keys) = Keys::find(folder, home.key_store())? else {
        anyhow::ensure!(kept.is_none(), "{} has no audit log", folder.display());
        return Ok((
            "Nothing has been recorded yet.".into(),
            json!({"records": 0}),
        ));
    };
    let verified = verify(folder, &keys)?;
    if let Some(path) = kept {
        let kept: Checkpoint = serde_json::from_str(&read_short_file(path)?)
            .map_err(|error| misuse(format!("{} is not a checkpoint: {error}", path.display())))?;
        Log::open(folder, &keys)?.verify_holds(&kept)?;
    }
    let mut sentence = format!("The log is whole: {}", count(verified.records, "record"));
    if verified.pruned > 0 {
        sentence += &format!(", after {} that retention removed", verified.pruned);
    }
    Ok((sentence + ".", json!(verified)))
}

fn check_export(home: &Home, path: &Path, key: Option<&str>) -> anyhow::Result<(String, Value)> {
    let key: PublicKey = match key {
        Some(file) if Path::new(file).exists() => read_short_file(Path::new(file))?.parse()?,
        Some(digits) => digits.parse()?,
        None => Keys::find(home.folder(), home.key_store())?
            .ok_or_else(|| misuse("give --key, as `hushgate audit key` prints it for the owner"))?
            .public(),
    };
    let file = File::open(path).with_context(|| format!("can't open {}", path.display()))?;
    let verified = verify_export(BufReader::new(file), &key)?;
    let (records, end) = (count(verified.records, "record"), verified.checkpoint.seq);
    let scope = if verified.filtered {
        "a selection from"
    } else {
        "all of"
    };
    let sentence =
        format!("The export is whole: {records}, {scope} a log that ended at record {end}.");
    Ok((sentence, json!(verified)))
}

fn read_short_file(path: &Path) -> anyhow::Result<String> {
    let text =
        fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
