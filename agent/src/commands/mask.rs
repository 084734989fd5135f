//! `hushgate mask`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use hushgate_gateway::masking::{Detector, Error, Kind, MAX_TEXT_BYTES, Scratch};

use crate::exit::Exit;
use crate::startup;

const BUFFER_BYTES: usize = 256 * 1024;
/// The most lines that go through the name model together.
const BATCH_LINES: usize = 4096;
/// Fewer lines are not worth a thread.
const THREAD_LINES: usize = 128;
/// JSON may spell a byte of text with six, and a line may carry other keys.
const MAX_LINE_BYTES: usize = 8 * MAX_TEXT_BYTES;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read {"text": …} a line, each its own conversation, and write the masked text and its spans
    #[arg(long)]
    jsonl: bool,
    /// Skip the name model: far quicker, but only common and labelled names are found
    #[arg(long)]
    patterns_only: bool,
}

#[derive(serde::Deserialize)]
struct Request {
    text: String,
}

#[derive(serde::Serialize)]
struct Reply<'a> {
    text: &'a str,
    masked: &'a str,
    spans: Vec<Place<'a>>,
}

#[derive(serde::Serialize)]
struct Place<'a> {
    start: usize,
    end: usize,
    kind: &'a Kind,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let detector = startup::detector(args.patterns_only)?;
    let input = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    if args.jsonl {
        mask_lines(&detector, input, &mut output)?;
    } else {
        mask_whole(detector, input, &mut output)?;
    }
    output.flush()?;
    Ok(Exit::Done)
}

/// Nothing is written until all is read, since the end of a text can show what its start is.
fn mask_whole(
    detector: Arc<Detector>,
    input: impl Read,
    output: &mut impl Write,
) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    input
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > MAX_TEXT_BYTES {
        bail!(Error::TooLong);
    }
    let text = String::from_utf8(bytes).context("the input is not UTF-8 text")?;
    let (masked, _) = Scratch::new(detector).mask(&text)?;
    Ok(output.write_all(masked.as_str().as_bytes())?)
}

fn mask_lines(
    detector: &Arc<Detector>,
    mut input: BufReader<impl Read>,
    output: &mut impl Write,
) -> anyhow::Result<()> {
    let (mut batch, mut line) = (Vec::new(), Vec::new());
    for number in 1.. {
        line.clear();
        if (&mut input)
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)?
            == 0
        {
            break;
        }
        match parse(&line) {
            Ok(text) => batch.extend(text),
            Err(error) => {
                answer(detector, &mut batch, output)?;
                return Err(error.context(format!("line {number}")));
            }
        }
        // A caller that waits for each answer gets it; a file goes through in batches.
        if input.buffer().is_empty() || batch.len() >= BATCH_LINES {
            answer(detector, &mut batch, output)?;
        }
    }
    answer(detector, &mut batch, output)
}

/// A line's text, or `None` if it is blank. An error never quotes the line.
fn parse(line: &[u8]) -> anyhow::Result<Option<String>> {
    if line.len() > MAX_LINE_BYTES {
        bail!(Error::TooLong);
    }
    let line = str::from_utf8(line)
        .context("it is not UTF-8 text")?
        .trim_start_matches('\u{FEFF}')
        .trim();
    if line.is_empty() {
        return Ok(None);
    }
    let text = match serde_json::from_str(line) {
        Ok(Request { text }) if line.starts_with('{') => text,
        Err(error) if !error.is_data() => {
            bail!("it is not valid JSON, at column {}", error.column())
        }
        _ => bail!("it must be an object with a string under \"text\""),
    };
    (text.len() <= MAX_TEXT_BYTES)
        .then_some(Some(text))
        .ok_or_else(|| anyhow!(Error::TooLong))
}

/// Answers the lines in `batch`, in order, on as many threads as they can keep busy.
fn answer(
    detector: &Arc<Detector>,
    batch: &mut Vec<String>,
    output: &mut impl Write,
) -> anyhow::Result<()> {
    detector.prepare(&batch.iter().map(String::as_str).collect::<Vec<_>>())?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut shares = batch.chunks(batch.len().div_ceil(cores).max(THREAD_LINES));
    std::thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let others: Vec<_> = shares
            .map(|share| scope.spawn(|| replies(detector, share)))
            .collect();
        output.write_all(&replies(detector, own)?)?;
        for other in others {
            output.write_all(
                &other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            )?;
        }
        anyhow::Ok(())
    })?;
    batch.clear();
    Ok(output.flush()?)
}

fn replies(detector: &Arc<Detector>, texts: &[String]) -> anyhow::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for text in texts {
        let (masked, spans) = Scratch::new(Arc::clone(detector)).mask(text)?;
        let spans = spans.iter().map(|span| Place {
            start: span.range.start,
            end: span.range.end,
            kind: &span.kind,
        });
        serde_json::to_writer(
            &mut lines,
            &Reply {
                text,
                masked: masked.as_str(),
                spans: spans.collect(),
            },
        )?;
        lines.push(b'\n');
    }
    Ok(lines)
}
