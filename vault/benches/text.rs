//! Recall, over-masking, speed and memory on labelled text.
//!
//! `cargo bench --bench text -- [--model FOLDER] [--mistakes] FILE...`
//!
//! Each line of a file is `{"text", "spans": [{"start", "end", "kind"}]}`, with offsets in bytes.
//! A value counts as found only if every letter and digit of it is masked. Spans of kind `OTHER`
//! are neither required nor counted as over-masking.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hushgate_vault::{Detector, Origin, Settings, Span, Vault};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo bench --bench text -- [--model FOLDER] [--mistakes] FILE...";
/// Repeated, each of these keeps one detector as busy as it can be.
const WORST_CASES: [&str; 50] = [
    "1 ",
    "4242 ",
    "1, ",
    "1-",
    "a@",
    "a.",
    "a at ",
    "A_",
    "[EMAIL_1]",
    "one ",
    "pw=",
    "Maria ",
    "12 Elm Street, ",
    "ab:",
    "aB3",
    "</b>",
    "Ana/",
    "a=+",
    "[a](",
    "> 1\n",
    "1-\n",
    "a@\n",
    "to 12 Elm Street and so on at 5\n",
    "at12Elm ",
    "\x1b[1",
    "Surname\nStreet\n",
    "7kq2 ",
    "a (b): ",
    "--zip ",
    "{\"name\":[",
    "<a b=\"c\">",
    " - a:\n",
    "PID|1||2^^3~",
    "1 NAME A /B/\n",
    "cn=a,ou=b,",
    "a __1__ ",
    "Name\nPIN\nDOB\n1\n",
    "a  b\n-- --\n",
    "PID TTY TIME\n1 a 0:00\n",
    "name: a value: b ",
    "cookie: a=b; ",
    "118.30262 34.06447 ",
    "SN=a,GN=b,",
    "Ab^",
    "[PIN], [1],",
    "[-a-]{+",
    "N3*1~",
    "DBB04171989\n",
    "sqlplus a/",
    "-----BEGIN PRIVATE KEY-----",
];
const STRUCTURED: [&str; 5] = ["EMAIL", "CARD", "IBAN", "SSN", "PHONE"];

#[derive(serde::Deserialize)]
struct Sample {
    text: String,
    spans: Vec<Label>,
}

#[derive(serde::Deserialize)]
struct Label {
    start: usize,
    end: usize,
    kind: String,
}

#[derive(Clone, Copy, Default)]
struct Share {
    count: usize,
    of: usize,
}

impl Share {
    fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.of += 1;
    }

    fn print(self, name: &str) {
        if self.of == 0 {
            return;
        }
        println!(
            "  {name:<36}{:>7.2}%  {}/{}",
            100.0 * self.count as f64 / self.of as f64,
            self.count,
            self.of
        );
    }
}

fn main() -> Result<()> {
    let (mut name_model, mut mistakes, mut files) = (None, false, Vec::new());
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--model" => name_model = Some(args.next().ok_or(USAGE)?.into()),
            "--mistakes" => mistakes = true,
            _ => files.push(arg),
        }
    }
    if files.is_empty() {
        return Err(USAGE.into());
    }
    let patterns = Arc::new(Detector::new(Settings::default())?);
    let detector = Arc::new(Detector::new(Settings {
        name_model,
        ..Settings::default()
    })?);
    let start = Instant::now();
    detector.warm_up()?;
    println!("start-up: {:.0?}", start.elapsed());

    for file in &files {
        let content = std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
        let samples = serde_json::Deserializer::from_str(&content)
            .into_iter()
            .collect::<serde_json::Result<Vec<Sample>>>()?;
        let texts: Vec<_> = samples.iter().map(|sample| sample.text.as_str()).collect();
        let start = Instant::now();
        detector.prepare(&texts)?;
        let found = mask_each(&detector, &texts)?;
        let each = start.elapsed() / u32::try_from(texts.len().max(1))?;
        println!("{file}: {} texts, {each:.2?} a text", texts.len());
        score(&samples, &found, mistakes);
        time_patterns(&patterns, &texts)?;
    }
    time_worst_cases(&patterns)?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
    Ok(())
}

fn mask_each(detector: &Arc<Detector>, texts: &[&str]) -> Result<Vec<Vec<Span>>> {
    texts
        .iter()
        .map(|text| {
            Ok(Vault::new(Arc::clone(detector))
                .mask_with_spans(text, &Origin::User)?
                .1)
        })
        .collect()
}

fn score(samples: &[Sample], found: &[Vec<Span>], mistakes: bool) {
    let mut by_kind = BTreeMap::<&str, Share>::new();
    let (mut all, mut structured, mut over) =
        (Share::default(), Share::default(), Share::default());
    for (sample, spans) in samples.iter().zip(found) {
        let letters: Vec<_> = sample
            .text
            .char_indices()
            .filter(|(_, c)| c.is_alphanumeric())
            .map(|(at, _)| at)
            .collect();
        let is_masked = |at: &usize| spans.iter().any(|span| span.range.contains(at));
        let is_labelled = |at: &usize| {
            sample
                .spans
                .iter()
                .any(|label| (label.start..label.end).contains(at))
        };
        let show = |what: &str, kind: &str, range: Range<usize>| {
            let around = sample
                .text
                .floor_char_boundary(range.start.saturating_sub(30))
                ..sample.text.ceil_char_boundary(range.end + 20);
            if mistakes {
                println!(
                    "  {what} {kind} {:?} in {:?}",
                    sample.text.get(range).unwrap_or_default(),
                    sample.text.get(around).unwrap_or_default()
                );
            }
        };
        for label in sample.spans.iter().filter(|label| label.kind != "OTHER") {
            let mut needed = letters
                .iter()
                .filter(|at| (label.start..label.end).contains(at))
                .peekable();
            if needed.peek().is_none() {
                continue;
            }
            let is_found = needed.all(is_masked);
            by_kind.entry(&label.kind).or_default().add(is_found);
            all.add(is_found);
            if STRUCTURED.contains(&label.kind.as_str()) {
                structured.add(is_found);
            }
            if !is_found {
                show("missed", &label.kind, label.start..label.end);
            }
        }
        letters
            .iter()
            .filter(|at| !is_labelled(at))
            .for_each(|at| over.add(is_masked(at)));
        for span in spans.iter().filter(|span| {
            letters
                .iter()
                .any(|at| span.range.contains(at) && !is_labelled(at))
        }) {
            show("extra", span.kind.as_str(), span.range.clone());
        }
    }
    all.print("recall");
    by_kind
        .iter()
        .for_each(|(kind, share)| share.print(&format!("  {kind}")));
    structured.print("  emails, cards, IBANs, SSNs, phones");
    over.print("over-masking");
}

fn time_patterns(detector: &Arc<Detector>, texts: &[&str]) -> Result<()> {
    let whole = texts.join("\n");
    let rate = |texts: &[&str]| -> Result<f64> {
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        Ok(bytes as f64 / best_time(detector, texts)?.as_secs_f64() / 1e6)
    };
    let request = whole
        .get(..whole.floor_char_boundary(2048))
        .unwrap_or_default();
    println!(
        "  patterns only: {:.1} MB/s a text at a time, {:.1} MB/s as one text, {:.1} MB/s at ten times that size; 2 kB in {:.0?}",
        rate(texts)?,
        rate(&[&whole])?,
        rate(&[&whole.repeat(10)])?,
        best_time(detector, &[request])?,
    );
    Ok(())
}

/// Time is linear if ten times the text takes about ten times as long.
fn time_worst_cases(detector: &Arc<Detector>) -> Result<()> {
    let mut worst = (0.0, "", Duration::ZERO);
    for part in WORST_CASES {
        let text = part.repeat(20_000 / part.len());
        let (short, long) = (
            best_time(detector, &[&text])?,
            best_time(detector, &[&text.repeat(10)])?,
        );
        let growth = long.div_duration_f64(short);
        worst = if growth > worst.0 {
            (growth, part, long)
        } else {
            worst
        };
    }
    let (growth, part, time) = worst;
    println!(
        "worst growth from 20 kB to 200 kB: {growth:.1} times, to {time:.0?}, for {part:?} repeated"
    );
    Ok(())
}

/// The quickest of the runs that fit in a fifth of a second, which is the one least disturbed.
fn best_time(detector: &Arc<Detector>, texts: &[&str]) -> Result<Duration> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while began.elapsed() < Duration::from_millis(200) {
        let start = Instant::now();
        black_box(mask_each(detector, texts)?);
        best = best.min(start.elapsed());
    }
    Ok(best)
}
