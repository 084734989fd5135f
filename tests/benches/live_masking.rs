//! How many personal values `hushgate preview` covers on a live desktop, where it has both pixels
//! and accessibility text.
//!
//! `cargo bench --bench live_masking -- [--seed N] [--verbose] [FOLDER]`
//!
//! FOLDER holds HTML pages that mark each value `data-pii="KIND"` and each ordinary label
//! `data-keep`. Without it, eight generated pages are used. Each is shown at scale 1 and 2.
//! A value is covered if no run of its characters is still in the image, and it is not in the text.
//! A label is hidden if its pixels are gone, and Tesseract does not read it in the image.

#![expect(
    clippy::unwrap_used,
    reason = "a benchmark that can't run has nothing to report"
)]

use std::collections::BTreeMap;
use std::{env, fs};

use hushgate_tests::desktop::{Screen, TestDesktop};
use hushgate_tests::leaks::{found_in, read_image};
use hushgate_tests::product::Product;
use image::{GrayImage, imageops};
use serde::Deserialize;

/// Two crops that correlate more than this show the same thing.
const SAME_INK: f64 = 0.8;

/// Gives the boxes of each marked element's characters, five at a time, in screen pixels.
const MEASURE: &str = include_str!("live_masking.js");

#[derive(Deserialize)]
struct Item {
    /// `None` for an ordinary label.
    kind: Option<String>,
    text: String,
    pieces: Vec<[f64; 4]>,
}

#[derive(Default)]
struct Score {
    /// Covered and total, by kind.
    values: BTreeMap<String, (usize, usize)>,
    labels: usize,
    labels_hidden: usize,
}

fn main() {
    let (mut seed, mut verbose, mut folder) = (1, false, None);
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--verbose" => verbose = true,
            "--seed" => seed = arguments.next().unwrap().parse().unwrap(),
            _ => folder = Some(argument),
        }
    }
    for scale in [1, 2] {
        let (width, height) = (1440 * scale, 1000 * scale);
        let desktop = TestDesktop::with(Screen {
            width,
            height,
            scale,
        });
        let generated = || {
            (0..8)
                .map(|n: u32| format!("records.html?seed={}", seed * 8 + n))
                .collect()
        };
        let pages = folder
            .as_ref()
            .map_or_else(generated, |folder| serve_folder(&desktop, folder));
        let mut score = Score::default();
        for page in pages {
            desktop.open(&page);
            for miss in score.add(&desktop).iter().filter(|_| verbose) {
                eprintln!("{page} at {scale}x: {miss}");
            }
        }
        score.print(scale);
    }
}

fn serve_folder(desktop: &TestDesktop, folder: &str) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".html") {
            desktop.serve(&name, &fs::read_to_string(entry.path()).unwrap());
            names.push(name);
        }
    }
    names.sort();
    names
}

impl Score {
    /// Scores the page in front, and says what went wrong on it.
    fn add(&mut self, desktop: &TestDesktop) -> Vec<String> {
        let items: Vec<Item> = serde_json::from_value(desktop.run_script(MEASURE)).unwrap();
        let product = Product::new().envs(desktop.env());
        let preview = product
            .run(&["preview", "--json"])
            .exits(0)
            .json_lines()
            .remove(0);
        let file = fs::read(preview["image"].as_str().unwrap()).unwrap();
        let sent = image::load_from_memory(&file).unwrap().into_luma8();
        let read = read_image(&file);
        let screen = imageops::grayscale(&desktop.screenshot());
        let shrink = f64::from(sent.width()) / f64::from(screen.width());
        let screen = imageops::resize(&screen, sent.width(), sent.height(), imageops::Triangle);
        let survives = |piece: &[f64; 4]| {
            let place = piece.map(|length| (length * shrink).round() as u32);
            correlation(&crop(&screen, place), &crop(&sent, place)) > SAME_INK
        };

        let mut misses = Vec::new();
        for Item { kind, text, pieces } in items {
            let in_image = pieces.iter().any(survives);
            let Some(kind) = kind else {
                // A label on a value's line is redrawn with it.
                let is_hidden = !in_image && found_in(&read, &[&text]).is_empty();
                self.labels += 1;
                self.labels_hidden += usize::from(is_hidden);
                misses.extend(is_hidden.then(|| format!("hid the label {text}")));
                continue;
            };
            let in_text = !found_in(preview["text"].as_str().unwrap(), &[&text]).is_empty();
            if in_image || in_text {
                misses.push(format!(
                    "left {kind} {text} (image: {in_image}, text: {in_text})"
                ));
            }
            let (covered, total) = self.values.entry(kind).or_default();
            *covered += usize::from(!in_image && !in_text);
            *total += 1;
        }
        misses
    }

    fn print(&self, scale: u32) {
        let share = |part: usize, all: usize| {
            format!("{part} of {all} ({:.1}%)", 100.0 * part as f64 / all as f64)
        };
        let sum = |of: fn(&(usize, usize)) -> usize| self.values.values().map(of).sum();
        println!(
            "{scale}x: values covered: {}",
            share(sum(|n| n.0), sum(|n| n.1))
        );
        for (kind, (covered, total)) in &self.values {
            println!("    {kind:<8} {}", share(*covered, *total));
        }
        println!(
            "    ordinary labels hidden: {}",
            share(self.labels_hidden, self.labels)
        );
    }
}

fn crop(image: &GrayImage, [x, y, width, height]: [u32; 4]) -> Vec<f64> {
    let crop = imageops::crop_imm(image, x, y, width, height).to_image();
    crop.into_raw().into_iter().map(f64::from).collect()
}

/// Pearson's, and 0 where either side is one flat colour.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred = |values: &[f64]| -> Vec<f64> {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect()
    };
    let (a, b) = (centred(a), centred(b));
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1.0)
}
