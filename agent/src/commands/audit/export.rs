//! `audit export` and `audit key`.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use hushgate_audit::Text;
use hushgate_gateway::Home;
use hushgate_serve::review::words;

use super::filter::FilterArgs;
use super::open_log;
use super::source::{Source, SourceArgs};
use crate::exit::Exit;

#[derive(clap::Args)]
pub(super) struct Args {
    /// [default: csv if the file's name ends in .csv, else jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// A new file to write, readable by you alone [default: standard output]
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,
    /// Leave out the masked free text, in which the vault may have missed a value
    #[arg(long)]
    no_text: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// JSON Lines, signed, for `audit verify FILE`
    #[value(alias = "json")]
    Jsonl,
    /// For spreadsheets
    Csv,
}

pub(super) fn run(home: &Home, args: &Args) -> anyhow::Result<Exit> {
    let source = args
        .source
        .open(home)?
        .with_context(|| format!("{} has no audit log yet", home.folder().display()))?;
    let filter = source.filter(&args.filter)?;
    let text = if args.no_text {
        Text::LeftOut
    } else {
        Text::Included
    };
    let extension = args.out.as_ref().and_then(|path| path.extension());
    let named_csv = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let format = args.format.unwrap_or(if named_csv {
        Format::Csv
    } else {
        Format::Jsonl
    });
    let export = |out: &mut dyn Write| match (format, &source) {
        (Format::Jsonl, Source::Own(log)) => log.export_jsonl(&filter, text, BufWriter::new(out)),
        (Format::Jsonl, Source::Many(_)) => Err(hushgate_audit::Error::Invalid(
            "only its own machine can sign an export; use --format csv, or `audit list --json`"
                .into(),
        )),
        (Format::Csv, _) => {
            hushgate_serve::review::export_csv(source.records(), &filter, text, out)
        }
    };
    let Some(path) = &args.out else {
        export(&mut io::stdout().lock())?;
        return Ok(Exit::Done);
    };
    let mut file = hushgate_audit::private::create_new(path)
        .with_context(|| format!("can't create {}", path.display()))?;
    let records = export(&mut file).inspect_err(|_| drop(fs::remove_file(path)))?;
    eprintln!(
        "Wrote {} to {}.",
        words::count(records, "record"),
        path.display()
    );
    Ok(Exit::Done)
}

pub(super) fn key(home: &Home) -> anyhow::Result<Exit> {
    writeln!(io::stdout(), "{}", open_log(home)?.public_key())?;
    Ok(Exit::Done)
}
