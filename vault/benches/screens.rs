//! Measures redaction on screenshots whose values are known. docs/screens.md gives the format.
//!
//! `cargo bench --bench screens -- FOLDER [--model FOLDER] [--tesseract] [--with-text] [--misses]`

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hushgate_vault::pixels::{Frame, Ocr, PixelRect, Redacted, ShownText};
use hushgate_vault::{Detector, NAME_MODEL, Origin, Settings, Vault};
use image::{Pixel, RgbaImage, imageops};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Truth {
    scale: f32,
    items: Vec<Item>,
    keep: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    kind: String,
    text: String,
    #[serde(rename = "box")]
    bounds: [u32; 4],
}

impl Item {
    fn rect(&self) -> PixelRect {
        let [x, y, width, height] = self.bounds;
        PixelRect::new(x, y, width, height)
    }
}

#[derive(Default)]
struct Options {
    folder: PathBuf,
    model: Option<PathBuf>,
    /// Where PP-OCR is looked for.
    models: Option<PathBuf>,
    /// Gives the known text to the vault, as an accessibility tree would.
    with_text: bool,
    misses: bool,
}

#[derive(Clone, Copy, Default)]
struct Count {
    hits: u32,
    total: u32,
}

impl Count {
    fn add(&mut self, hit: bool) {
        self.hits += u32::from(hit);
        self.total += 1;
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let share = 100.0 * f64::from(self.hits) / f64::from(self.total.max(1));
        write!(f, "{}/{} ({share:.1}%)", self.hits, self.total)
    }
}

/// The results at one scale.
#[derive(Default)]
struct Tally {
    covered: Count,
    by_kind: BTreeMap<String, Count>,
    labels_hidden: Count,
    cold: Vec<Duration>,
    changed: Vec<Duration>,
    encoding: Vec<Duration>,
}

fn main() -> Result<()> {
    let options = options()?;
    let mut paths = Vec::new();
    for entry in options
        .folder
        .read_dir()
        .map_err(|cause| format!("{}: {cause}", options.folder.display()))?
    {
        paths.extend(
            Some(entry?.path())
                .filter(|path| path.extension().is_some_and(|extension| extension == "png")),
        );
    }
    paths.sort();
    let mut tallies = BTreeMap::<String, Tally>::new();
    for path in &paths {
        let truth: Truth = serde_json::from_slice(&std::fs::read(path.with_extension("json"))?)?;
        measure(
            path,
            &truth,
            &options,
            tallies.entry(format!("{}x", truth.scale)).or_default(),
        )?;
    }
    for (scale, tally) in tallies {
        println!(
            "{scale}: values covered {}, labels hidden {}",
            tally.covered, tally.labels_hidden
        );
        for (kind, count) in tally.by_kind {
            println!("    {kind:<8} {count}");
        }
        for (what, mut times) in [
            ("new page", tally.cold),
            ("one line changed", tally.changed),
            ("marks and encoding", tally.encoding),
        ] {
            times.sort();
            if let (Some(median), Some(most)) = (times.get(times.len() / 2), times.last()) {
                println!(
                    "    {what}: median {} ms, at most {} ms",
                    median.as_millis(),
                    most.as_millis()
                );
            }
        }
    }
    Ok(())
}

fn options() -> Result<Options> {
    let models = std::env::var_os("HUSHGATE_MODELS").map(PathBuf::from);
    let model = models
        .as_ref()
        .map(|models| models.join(NAME_MODEL.replace('/', "--")));
    let mut options = Options {
        model,
        models,
        ..Options::default()
    };
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--model" => options.model = arguments.next().map(PathBuf::from),
            "--tesseract" => options.models = None,
            "--with-text" => options.with_text = true,
            "--misses" => options.misses = true,
            _ => options.folder = argument.into(),
        }
    }
    if options.folder.as_os_str().is_empty() || options.model.is_none() {
        return Err(
            "give a folder of screens, and the name model's folder with --model or HUSHGATE_MODELS"
                .into(),
        );
    }
    Ok(options)
}

fn measure(path: &Path, truth: &Truth, options: &Options, tally: &mut Tally) -> Result<()> {
    let mut frame = Frame::decode(&std::fs::read(path)?)?;
    if options.with_text {
        let shown = |item: &Item| ShownText {
            text: item.text.clone(),
            rect: item.rect(),
            label: None,
            is_name: false,
        };
        frame.texts = truth.items.iter().chain(&truth.keep).map(shown).collect();
    }
    // Nothing is cached from another screen, but the models are loaded, as in a running session.
    let origin = Origin::Outside("screen".into());
    let detector = Arc::new(Detector::new(Settings {
        name_model: options.model.clone(),
        ..Settings::default()
    })?);
    Vault::new(Arc::clone(&detector)).mask("Ask Odalys Brandt about it", &origin)?;
    let (mut vault, mut ocr) = (Vault::new(detector), Ocr::new(options.models.as_deref()));
    ocr.prepare()?;

    let redacted = timed(&mut tally.cold, || vault.redact(&mut ocr, &frame, &origin))?;
    timed(&mut tally.encoding, || redacted.for_model(&[], None))?;
    let note = |what: &str, item: &Item| {
        let on_its_line = redacted
            .lines()
            .iter()
            .filter(|(_, rect)| rect.contains(item.rect().center()));
        let read: Vec<_> = on_its_line.map(|(text, _)| text.as_str()).collect();
        if options.misses {
            println!("{}: {what} {:?}, in {read:?}", path.display(), item.text);
        }
    };
    for item in &truth.items {
        let covered = painted_share(&frame.image, &redacted, item.rect()) >= 0.95
            && !is_written_again(&redacted, item);
        tally.covered.add(covered);
        tally
            .by_kind
            .entry(item.kind.clone())
            .or_default()
            .add(covered);
        if !covered {
            note("missed", item);
        }
    }
    for label in &truth.keep {
        let hidden = painted_share(&frame.image, &redacted, label.rect()) >= 0.5;
        tally.labels_hidden.add(hidden);
        if hidden {
            note("hid", label);
        }
    }

    if let Some(widest) = truth.items.iter().max_by_key(|item| item.rect().width) {
        swap_halves(&mut frame.image, widest.rect());
        // Two frames are always a model's turn apart, in which the OCR engine gets ready.
        std::thread::sleep(Duration::from_millis(300));
        timed(&mut tally.changed, || {
            vault.redact(&mut ocr, &frame, &origin)
        })?;
    }
    Ok(())
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

/// The share of the ink in `rect` that lies under boxes.
fn painted_share(original: &RgbaImage, redacted: &Redacted, rect: PixelRect) -> f64 {
    let pixels = (rect.y..rect.y + rect.height)
        .flat_map(|y| (rect.x..rect.x + rect.width).map(move |x| (x, y)));
    let grey = |(x, y)| Some((original.get_pixel_checked(x, y)?.to_luma()[0], (x, y)));
    let mut pixels: Vec<_> = pixels.filter_map(grey).collect();
    pixels.sort_unstable();
    let ground = pixels.get(pixels.len() / 2).map_or(0, |&(grey, _)| grey);
    pixels.retain(|&(grey, _)| grey.abs_diff(ground) > 40);
    let painted = pixels.iter().filter(|&&(_, at)| {
        redacted
            .boxes()
            .iter()
            .any(|painted| painted.rect.contains(at))
    });
    painted.count() as f64 / pixels.len().max(1) as f64
}

/// Whether a word of the value is in the masked text that was drawn in its place.
fn is_written_again(redacted: &Redacted, item: &Item) -> bool {
    let words = |text: &str| {
        let all = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        Vec::from_iter(all.filter(|it| it.len() > 1).map(String::from))
    };
    let [x, y, width, height] = item.bounds;
    let is_on_it = |line: &PixelRect| {
        (y..y + height).contains(&line.center().1) && line.x < x + width && x < line.x + line.width
    };
    let lines = redacted.lines().iter().filter(|(_, rect)| is_on_it(rect));
    let mut written = lines.flat_map(|(text, _)| words(text.as_str()));
    written.any(|word| words(&item.text).contains(&word))
}

/// Makes a line that neither OCR nor the detectors have seen.
fn swap_halves(image: &mut RgbaImage, rect: PixelRect) {
    let line = imageops::crop_imm(image, rect.x, rect.y, rect.width, rect.height).to_image();
    for (x, y, pixel) in line.enumerate_pixels() {
        image.put_pixel(
            rect.x + (x + line.width() / 2) % line.width(),
            rect.y + y,
            *pixel,
        );
    }
}
