//! The `tesseract` program, fed through pipes so that no pixel reaches the disk.
#![expect(clippy::disallowed_methods, reason = "Tesseract is started here")]

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use image::GrayImage;
use zeroize::Zeroizing;

use super::Reading;
use super::by_strips::{Page, Reader};
use crate::pixels::PixelRect;
use crate::pixels::error::{Error, Result};

/// Tesseract's page segmentation modes.
const SINGLE_LINE: &str = "7";
const SPARSE_TEXT: &str = "11";
/// A few lines' worth of pixels. Less work than this is not worth another process.
const LEAST_SHARE: usize = 100_000;

pub(super) struct Tesseract {
    program: PathBuf,
    /// The time allowed for each megapixel, and once more for starting.
    patience: Duration,
    /// Processes that have loaded their model and wait for lines. Loading takes longer than
    /// reading a small change does. They end when their input closes, so none outlives us.
    ready: Vec<Process>,
}

impl Default for Tesseract {
    fn default() -> Self {
        Self {
            program: "tesseract".into(),
            patience: Duration::from_secs(60),
            ready: Vec::new(),
        }
    }
}

impl Reader for Tesseract {
    const NAME: &str = "Tesseract";

    fn warm_up(&mut self) -> Result<()> {
        self.ready
            .retain_mut(|process| matches!(process.0.try_wait(), Ok(None)));
        while self.ready.len() < workers() {
            self.ready.push(self.start(SINGLE_LINE)?);
        }
        Ok(())
    }

    fn read_lines(&mut self, pages: &[GrayImage]) -> Result<Vec<Vec<Reading>>> {
        let patience = self.patience;
        let read = read_shared(pages, patience, || match self.ready.is_empty() {
            true => self.start(SINGLE_LINE),
            false => Ok(self.ready.remove(0)),
        })?;
        // After a small change one is left, and starting another now would only slow the detectors.
        if self.ready.is_empty() {
            self.warm_up()?;
        }
        Ok(read
            .into_iter()
            .map(|page| page.into_iter().flatten().collect())
            .collect())
    }

    fn read_pictures(&mut self, pages: &[GrayImage]) -> Result<Vec<Page>> {
        let layers: Vec<_> = pages.iter().flat_map(darkest_and_lightest).collect();
        let mut read = read_shared(&layers, self.patience, || self.start(SPARSE_TEXT))?.into_iter();
        Ok(pages
            .iter()
            .map(|_| read.by_ref().take(2).flatten().collect())
            .collect())
    }
}

impl Tesseract {
    fn start(&self, mode: &str) -> Result<Process> {
        let mut command = Command::new(&self.program);
        command
            .args([
                "stdin", "stdout", "-l", "eng", "--oem", "1", "--dpi", "300", "--psm", mode,
            ])
            .args([
                "-c",
                "tessedit_create_tsv=1",
                "-c",
                "tessedit_char_blacklist=§",
            ])
            // Pages are dark on light already, so a second try in negative would be wasted.
            .args(["-c", "tessedit_do_invert=0"])
            // Its own threads spin, and are slower than one process for each core.
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().map(Process).map_err(Error::OcrMissing)
    }
}

/// Text on a picture is its darkest or its lightest part. Tesseract has one threshold for a whole
/// page and would put it among the picture's own tones, so each extreme becomes a page, in black.
fn darkest_and_lightest(picture: &GrayImage) -> [GrayImage; 2] {
    let mut counts = [0; 256];
    picture
        .iter()
        .for_each(|&pixel| counts[usize::from(pixel)] += 1);
    let tone_at = |thousandths: usize| {
        let mut passed = 0;
        let reached = counts.iter().position(|count| {
            passed += count;
            passed * 1000 > picture.len() * thousandths
        });
        reached.unwrap_or(255) as f32
    };
    [tone_at(1), tone_at(999)].map(|extreme| {
        let range = extreme - tone_at(500);
        let shades: [u8; 256] = std::array::from_fn(|tone| {
            let distance = if range.abs() < 32.0 {
                1.0
            } else {
                (extreme - tone as f32) / range
            };
            ((distance - 0.15) * 2.0 * 255.0) as u8
        });
        let mut layer = picture.clone();
        layer
            .iter_mut()
            .for_each(|pixel| *pixel = shades[usize::from(*pixel)]);
        layer
    })
}

fn workers() -> usize {
    thread::available_parallelism()
        .map_or(1, usize::from)
        .min(4)
}

fn pixels(pages: &[GrayImage]) -> usize {
    pages.iter().map(|page| page.len()).sum()
}

/// Shares the pages evenly among processes, and returns them in order.
fn read_shared(
    mut pages: &[GrayImage],
    patience: Duration,
    mut start: impl FnMut() -> Result<Process>,
) -> Result<Vec<Page>> {
    let share = pixels(pages).div_ceil(workers()).max(LEAST_SHARE);
    thread::scope(|scope| {
        let mut running = Vec::new();
        while !pages.is_empty() {
            let mut taken = 0;
            let count = pages.iter().take_while(|page| {
                let has_room = taken < share;
                taken += page.len();
                has_room
            });
            let (batch, rest) = pages.split_at(count.count());
            pages = rest;
            let process = start()?;
            let limit = patience * (1 + pixels(batch) / 1_000_000) as u32;
            running
                .push(scope.spawn(move || parse(&process.run(tiff(batch), limit)?, batch.len())));
        }
        let mut read = Vec::new();
        for batch in running {
            read.extend(
                batch
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            );
        }
        Ok(read)
    })
}

/// A running tesseract, which is ended when dropped.
struct Process(Child);

impl Process {
    fn run(mut self, input: Zeroizing<Vec<u8>>, limit: Duration) -> Result<Zeroizing<String>> {
        let failed = |cause: std::io::Error| Error::OcrFailed(cause.to_string());
        let pipes = (
            self.0.stdin.take(),
            self.0.stdout.take(),
            self.0.stderr.take(),
        );
        let (Some(mut stdin), Some(mut stdout), Some(stderr)) = pipes else {
            return Err(Error::OcrFailed("tesseract has no pipes".into()));
        };
        // A write that fails shows as missing pages or in the exit status, which says more.
        thread::spawn(move || stdin.write_all(&input));
        let complaints = thread::spawn(move || std::io::read_to_string(stderr));
        let (sender, finished) = mpsc::channel();
        thread::spawn(move || {
            let mut table = Zeroizing::new(String::new());
            let read = stdout.read_to_string(&mut table);
            sender.send((read.map(|_| table), complaints.join())).ok();
        });
        let (table, complaints) = finished
            .recv_timeout(limit)
            .map_err(|_| Error::OcrTimedOut(limit))?;
        let status = self.0.wait().map_err(failed)?;
        if !status.success() {
            let complaints = complaints
                .ok()
                .and_then(std::io::Result::ok)
                .unwrap_or_default();
            let cause = complaints.lines().find(|line| !line.starts_with("Page "));
            let cause = cause.unwrap_or("it gave no reason");
            return Err(Error::OcrFailed(format!(
                "tesseract ended with {status}: {cause}"
            )));
        }
        table.map_err(failed)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An uncompressed TIFF, the only format in which tesseract takes several pages from a pipe.
fn tiff(pages: &[GrayImage]) -> Zeroizing<Vec<u8>> {
    const LONG: u16 = 4;
    const FIELDS: usize = 7;
    const DIRECTORY: usize = 2 + 12 * FIELDS + 4;
    let mut file = Zeroizing::new(Vec::with_capacity(
        8 + pixels(pages) + pages.len() * (DIRECTORY + 1),
    ));
    file.extend(b"II*\0\x08\0\0\0");
    for (index, page) in pages.iter().enumerate() {
        let data = file.len() + DIRECTORY;
        let end = (data + page.len()).next_multiple_of(2);
        let fields: [(u16, u32); FIELDS] = [
            (256, page.width()),
            (257, page.height()),
            (258, 8), // bits in a sample
            (259, 1), // no compression
            (262, 1), // zero is black
            (273, data as u32),
            (279, page.len() as u32),
        ];
        file.extend((FIELDS as u16).to_le_bytes());
        for (tag, value) in fields {
            file.extend([tag, LONG].map(u16::to_le_bytes).as_flattened());
            file.extend([1, value].map(u32::to_le_bytes).as_flattened());
        }
        let next = if index + 1 < pages.len() {
            end as u32
        } else {
            0
        };
        file.extend(next.to_le_bytes());
        file.extend(page.as_raw());
        file.resize(end, 0);
    }
    file
}

/// Reads tesseract's table. A page that it left out would pass for one with no text, so that is an error.
fn parse(table: &str, expected: usize) -> Result<Vec<Page>> {
    let mut pages = Vec::<Page>::new();
    for row in table.lines().skip(1) {
        add_row(&mut pages, row)
            .ok_or_else(|| Error::OcrFailed("tesseract's output is malformed".into()))?;
    }
    if pages.len() != expected {
        return Err(Error::OcrFailed(format!(
            "tesseract read {} of {expected} regions",
            pages.len()
        )));
    }
    Ok(pages)
}

fn add_row(pages: &mut Vec<Page>, row: &str) -> Option<()> {
    let fields: Vec<&str> = row.splitn(12, '\t').collect();
    let [level, _, _, _, _, _, x, y, width, height, confidence, text] = fields[..] else {
        return None;
    };
    match level {
        "1" => pages.push(Vec::new()),
        "4" => pages.last_mut()?.push(Vec::new()),
        "5" if !text.trim().is_empty() => pages.last_mut()?.last_mut()?.push(Reading {
            text: text.trim().to_owned(),
            rect: PixelRect::new(
                x.parse().ok()?,
                y.parse().ok()?,
                width.parse().ok()?,
                height.parse().ok()?,
            ),
            confidence: confidence.parse::<f32>().ok()? / 100.0,
        }),
        _ => {}
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error from reading one line with a shell script in tesseract's place.
    fn failure_of(script: &str, patience: Duration) -> String {
        let start = || {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", script])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            Ok(Process(shell.spawn().unwrap()))
        };
        read_shared(&[GrayImage::new(400, 400)], patience, start)
            .err()
            .unwrap()
            .to_string()
    }

    #[test]
    fn a_missing_program_is_named_with_its_package() {
        let mut engine = Tesseract {
            program: "/nonexistent/tesseract".into(),
            ..Tesseract::default()
        };
        assert!(
            engine
                .warm_up()
                .unwrap_err()
                .to_string()
                .contains("install tesseract-ocr")
        );
    }

    #[test]
    fn a_crash_is_an_error_that_gives_the_cause() {
        let error = failure_of(
            "echo 'no eng.traineddata' >&2; exit 1",
            Duration::from_secs(60),
        );
        assert_eq!(
            error,
            "OCR failed: tesseract ended with exit status: 1: no eng.traineddata"
        );
    }

    #[test]
    fn silence_or_nonsense_does_not_pass_for_an_empty_screen() {
        let patience = Duration::from_secs(60);
        assert_eq!(
            failure_of("true", patience),
            "OCR failed: tesseract read 0 of 1 regions"
        );
        assert_eq!(
            failure_of("echo a; echo b", patience),
            "OCR failed: tesseract's output is malformed"
        );
    }

    #[test]
    fn a_hung_program_is_given_up() {
        assert_eq!(
            failure_of("exec sleep 600", Duration::from_secs(1)),
            "OCR gave no answer within 1 s"
        );
    }
}
