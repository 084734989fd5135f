//! `hushgate redact`, on a page that a browser drew.
#![cfg(test)]

use std::fs;

use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::leaks::{parts_found_in, read_image};
use hushgate_tests::office::{self, convert, sample};
use hushgate_tests::product::Product;
use image::RgbImage;

const PAGE: &str = "<body style='margin:24px;font:14px/2 sans-serif;background:#1c1e22;color:#ddd'>
<p>Bartholomew Okonkwo approved it</p>
<p><span style='background:#1668dc;color:#fff;padding:8px;border-radius:14px'>Write to dana.roth@example.org</span></p>
<p style='color:#999;font-size:11px'>Card 5555 5555 5555 4444</p>
<button>Archive</button>";

/// Saves the page as `page.png` in the user's folder.
fn screenshot(product: &Product) {
    fs::write(product.user_home().join("page.html"), PAGE).unwrap();
    let drawn = product
        .program("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ])
        .args([
            "--force-device-scale-factor=2",
            "--window-size=600,400",
            "--screenshot=page.png",
            "page.html",
        ])
        .output()
        .unwrap();
    assert!(drawn.status.success(), "{drawn:?}");
}

fn tesseract(product: &Product, image: &str) -> String {
    let mut program = product.program("tesseract");
    let read = program
        .env("OMP_THREAD_LIMIT", "1")
        .args([image, "stdout", "--psm", "11"])
        .output()
        .unwrap();
    String::from_utf8(read.stdout).unwrap()
}

fn save_blank(product: &Product, name: &str) {
    let path = product.user_home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbImage::new(40, 30).save(path).unwrap();
}

#[test]
fn values_are_painted_over_and_reported() {
    let product = Product::new();
    screenshot(&product);
    let report = product
        .run(&["redact", "--json", "--out", "safe", "page.png"])
        .exits(0)
        .json_lines();
    assert_eq!((report.len(), &report[0]["file"]), (1, &"page.png".into()));
    let boxes = report[0]["boxes"].as_array().unwrap();
    let field = |name: &str| {
        boxes
            .iter()
            .map(|found| found[name].as_str().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(field("kind"), ["PERSON", "EMAIL", "CARD"]);
    assert_eq!(
        field("placeholder"),
        ["[PERSON_1]", "[EMAIL_1]", "[CARD_1]"]
    );

    let size = |name| image::image_dimensions(product.user_home().join(name)).unwrap();
    assert_eq!(size("safe/page.png"), size("page.png"));
    assert!(tesseract(&product, "page.png").contains("Okonkwo"));
    let left = tesseract(&product, "safe/page.png");
    assert!(left.contains("approved it"), "{left}");
    assert!(
        ["Okonkwo", "roth", "4444"]
            .iter()
            .all(|value| !left.contains(value)),
        "{left}"
    );
}

/// From pixels alone, with gridlines and spelling marks. PP-OCR redacts, and Tesseract reads it back.
#[test]
fn no_part_of_a_customer_is_left_in_a_screenshot_of_calc() {
    let customers = include_str!("../apps/customers.csv").lines().skip(1);
    let planted: Vec<_> = customers.flat_map(|row| row.split(',').take(5)).collect();
    let (desktop, product) = (TestDesktop::start(), Product::new());
    let sheet = convert(&sample("customers.csv"), "ods", desktop.home());
    office::open(&desktop, &sheet, "LibreOffice Calc");
    let [raw, safe] = ["calc.png", "safe/calc.png"].map(|it| product.user_home().join(it));
    let is_drawn = |_: &u8| {
        let screen = desktop.screenshot();
        screen.save(&raw).unwrap();
        let red = screen
            .enumerate_pixels()
            .filter(|(_, y, it)| *y > 170 && it[0] > 200 && it[1] < 90);
        red.count() > 300
            && parts_found_in(&read_image(&fs::read(&raw).unwrap()), &planted).len() > 30
    };
    assert!(
        (0..60).any(|it| is_drawn(&it)),
        "Calc never showed the sheet with its spelling marks"
    );
    product
        .run(&["redact", "--out", "safe", "calc.png"])
        .exits(0);
    let left = read_image(&fs::read(safe).unwrap());
    // "Street" is a header too.
    let mut found = parts_found_in(&left, &planted);
    found.retain(|part| *part != "Street");
    assert_eq!(found, [""; 0], "{left}");
    assert!(left.contains("Basic") && left.contains("Format"), "{left}");
}

#[test]
fn a_bad_file_is_named_and_the_others_are_still_done() {
    let product = Product::new().patterns_only();
    fs::write(product.user_home().join("notes.png"), "not an image").unwrap();
    save_blank(&product, "photo.jpg");
    product
        .run(&[
            "redact",
            "--out",
            "safe",
            "notes.png",
            "gone.png",
            "photo.jpg",
        ])
        .exits(1)
        .says("notes.png: not a readable PNG, JPEG, GIF or WebP image")
        .says("gone.png: No such file")
        .says("safe/photo.jpg: 0 boxes");
    let written = fs::read(product.user_home().join("safe/photo.jpg")).unwrap();
    assert_eq!(
        image::guess_format(&written).unwrap(),
        image::ImageFormat::Jpeg
    );
    assert!(!product.user_home().join("safe/notes.png").exists());
}

#[test]
fn no_original_and_no_result_is_overwritten() {
    let product = Product::new().patterns_only();
    save_blank(&product, "a/shot.png");
    save_blank(&product, "b/shot.png");
    product
        .run(&["redact", "--out", "b/../a", "a/shot.png"])
        .exits(2)
        .says("would be overwritten");
    product
        .run(&["redact", "--out", "safe", "a/shot.png", "b/shot.png"])
        .exits(2)
        .says("two images are named shot.png");
}

#[test]
fn without_ocr_nothing_is_written() {
    let product = Product::new().patterns_only();
    save_blank(&product, "shot.png");
    let mut command = product.program(Product::binary());
    let ran = command
        .env("PATH", product.user_home())
        .env("HUSHGATE_MODELS", product.user_home())
        .args(["redact", "--out", "safe", "shot.png"])
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ran.stderr).contains("install tesseract-ocr"));
    assert!(!product.user_home().join("safe/shot.png").exists());
}
