//! `hushgate redact`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use hushgate_gateway::masking::Scratch;
use hushgate_gateway::masking::pixels::{Frame, Ocr, PaintedBox, PixelRect};
use image::{DynamicImage, ImageFormat};
use serde_json::{Value, json};

use crate::exit::{Exit, misuse};
use crate::startup;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder for the redacted images, which keep their names and sizes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print each image's boxes as a line of JSON
    #[arg(long)]
    json: bool,
    /// Skip the name model
    #[arg(long)]
    patterns_only: bool,
    /// PNG, JPEG, GIF or WebP files of up to 64 megapixels
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let targets = targets(&args)?;
    let detector = startup::detector(args.patterns_only)?;
    let mut ocr = crate::download::ocr();
    let mut exit = Exit::Done;
    for (source, target) in args.images.iter().zip(&targets) {
        // Each image is its own conversation, so that its result doesn't depend on the others.
        let mut scratch = Scratch::new(Arc::clone(&detector));
        match redact(&mut scratch, &mut ocr, source, target) {
            Ok(boxes) if args.json => {
                writeln!(std::io::stdout(), "{}", report(source, target, &boxes))?
            }
            Ok(boxes) => {
                let noun = if boxes.len() == 1 { "box" } else { "boxes" };
                writeln!(
                    std::io::stdout(),
                    "{}: {} {noun}",
                    target.display(),
                    boxes.len()
                )?;
            }
            Err(error) => {
                eprintln!("hushgate: {}: {error:#}", source.display());
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}

/// Where each image goes. Refuses, before any is written, to replace an original or one result with another.
fn targets(args: &Args) -> anyhow::Result<Vec<PathBuf>> {
    let originals: HashSet<_> = args
        .images
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot create the folder {}", args.out.display()))?;
    let mut names = HashSet::new();
    let mut targets = Vec::new();
    for source in &args.images {
        let name = source
            .file_name()
            .ok_or_else(|| misuse(format!("{} is not a file", source.display())))?;
        let target = args.out.join(name);
        if !names.insert(name) {
            return Err(misuse(format!(
                "two images are named {}; redact them into different folders",
                name.display()
            )));
        }
        if target
            .canonicalize()
            .is_ok_and(|target| originals.contains(&target))
        {
            return Err(misuse(format!(
                "{} would be overwritten; choose another folder for --out",
                source.display()
            )));
        }
        targets.push(target);
    }
    Ok(targets)
}

fn redact(
    scratch: &mut Scratch,
    ocr: &mut Ocr,
    source: &Path,
    target: &Path,
) -> anyhow::Result<Vec<PaintedBox>> {
    let frame = Frame::read(BufReader::new(File::open(source)?))?;
    let redacted = scratch.redact(ocr, &frame)?;
    let format = ImageFormat::from_path(target)
        .ok()
        .filter(ImageFormat::writing_enabled);
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(redacted.image().clone())
        .write_to(&mut file, format.unwrap_or(ImageFormat::Png))?;
    fs::write(target, file.into_inner())
        .with_context(|| format!("cannot write {}", target.display()))?;
    Ok(redacted.boxes().to_vec())
}

fn report(source: &Path, target: &Path, boxes: &[PaintedBox]) -> Value {
    let entry = |painted: &PaintedBox| {
        let PixelRect {
            x,
            y,
            width,
            height,
        } = painted.rect;
        json!({"box": [x, y, width, height], "kind": painted.kind.as_str(), "placeholder": painted.placeholder})
    };
    let boxes: Vec<_> = boxes.iter().map(entry).collect();
    json!({"file": source.to_string_lossy(), "out": target.to_string_lossy(), "boxes": boxes})
}
