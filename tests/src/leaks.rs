//! Looks for planted values everywhere that they must never be.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::bedrock::Double;
use crate::product::Product;

/// Letters and digits only, so that a value is found however it is spaced or escaped.
fn squeezed(text: &str) -> String {
    let kept = text.chars().filter(char::is_ascii_alphanumeric);
    kept.collect::<String>().to_lowercase()
}

/// The values that the text holds.
pub fn found_in<'a>(text: &str, values: &[&'a str]) -> Vec<&'a str> {
    let text = squeezed(text);
    let values = values.iter().copied();
    values
        .filter(|value| text.contains(&squeezed(value)))
        .collect()
}

/// Each word and group of digits of the values that the text holds, whole or run together with others.
pub fn parts_found_in(text: &str, values: &[&'static str]) -> Vec<&'static str> {
    // These say nothing of anyone, and interfaces use them too.
    const COMMON: [&str; 4] = ["example", "home", "lane", "road"];
    let words = |text: &'_ str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .map(str::to_lowercase)
            .collect()
    };
    let (said, run_together) = (words(text), squeezed(text));
    let parts = values
        .iter()
        .flat_map(|value| value.split(|c: char| !c.is_alphanumeric()));
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    parts.dedup();
    parts.retain(|part| {
        let part = part.to_lowercase();
        let is_a_number = part.chars().all(|c| c.is_ascii_digit());
        let is_telling = part.len() >= if is_a_number { 4 } else { 3 } && !COMMON.contains(&&*part);
        is_telling && (said.contains(&part) || (part.len() >= 6 && run_together.contains(&part)))
    });
    parts
}

/// What Tesseract reads in an image file, enlarged as it reads best. This is not the product's own OCR path.
pub fn read_image(file: &[u8]) -> String {
    let image = image::load_from_memory(file).unwrap().into_luma8();
    let factor = if image.width() < 2000 { 2 } else { 1 };
    let (width, height) = (image.width() * factor, image.height() * factor);
    let image = image::imageops::resize(&image, width, height, image::imageops::Triangle);
    let mut tesseract = Command::new("tesseract")
        .args(["stdin", "stdout", "--psm", "11"])
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("tesseract is installed");
    let mut stdin = tesseract.stdin.take().unwrap();
    write!(stdin, "P5\n{width} {height}\n255\n").unwrap();
    stdin.write_all(&image).unwrap();
    drop(stdin);
    let output = tesseract.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// What OCR reads in every different image that the double was sent.
pub fn read_sent_images(double: &Double) -> String {
    let mut images: Vec<_> = double
        .requests()
        .iter()
        .flat_map(|seen| seen.images())
        .collect();
    images.dedup();
    images.iter().map(|image| read_image(image)).collect()
}

/// Fails the test if a value is in the log as a reviewer reads it, or in any file of the home folder.
#[track_caller]
pub fn assert_not_stored(product: &Product, values: &[&str]) {
    let listed = product.run(&["audit", "list", "--json"]).exits(0).stdout;
    assert_eq!(found_in(&listed, values), [""; 0], "in the log:\n{listed}");
    assert_not_in_files(&product.home(), values);
}

fn assert_not_in_files(folder: &Path, values: &[&str]) {
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            assert_not_in_files(&path, values);
        } else if path.extension().is_none_or(|ending| ending != "vcf") {
            let bytes = std::fs::read(&path).unwrap();
            let found = found_in(&String::from_utf8_lossy(&bytes), values);
            assert_eq!(found, [""; 0], "in {}", path.display());
        }
    }
}
