//! Faces, avatars, barcodes and signatures. The portrait is Matplotlib's sample, and Zint draws the codes.
#![cfg(target_os = "linux")]
#![expect(clippy::disallowed_methods, reason = "Zint is started here")]

use hushgate_vault::pixels::{Hidden, PixelRect, Redacted};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};

use crate::canvas::{BLACK, Canvas, WHITE, lines, pixels};

fn portrait(side: u32) -> RgbaImage {
    let photograph = image::open("/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg");
    let square = photograph.unwrap().crop_imm(0, 0, 512, 512);
    square
        .resize_exact(side, side, FilterType::Triangle)
        .into_rgba8()
}

/// The share of `rect` that is under boxes of this kind, in percent.
fn covered(redacted: &Redacted, rect: PixelRect, kind: &Hidden) -> usize {
    let is_under = |at: &(u32, u32)| {
        redacted
            .boxes()
            .iter()
            .any(|it| it.kind == *kind && it.rect.contains(*at))
    };
    pixels(rect).filter(is_under).count() * 100 / pixels(rect).count()
}

#[test]
fn a_face_in_a_photograph_is_covered_and_the_rest_stays() {
    for grey in [false, true] {
        let mut canvas = Canvas::new(600, 440);
        let mut photograph = image::DynamicImage::from(portrait(400));
        if grey {
            photograph = photograph.grayscale();
        }
        imageops::replace(&mut canvas.image, &photograph.into_rgba8(), 20, 20);
        let redacted = canvas.redact();
        assert_eq!(
            covered(&redacted, PixelRect::new(165, 130, 120, 140), &Hidden::Face),
            100
        );
        let share = covered(&redacted, PixelRect::new(20, 20, 400, 400), &Hidden::Face);
        assert!(share < 60, "{:?}", redacted.boxes());
    }
}

fn draw_disc(canvas: &mut Canvas, rect: PixelRect, colour: impl Fn(u32, u32) -> Rgba<u8>) {
    let ((x0, y0), radius) = (rect.center(), rect.width / 2);
    for (x, y) in
        pixels(rect).filter(|(x, y)| x.abs_diff(x0).pow(2) + y.abs_diff(y0).pow(2) < radius.pow(2))
    {
        canvas.image.put_pixel(x, y, colour(x - rect.x, y - rect.y));
    }
}

#[test]
fn avatars_are_covered_and_icons_are_not() {
    let mut canvas = Canvas::new(400, 220);
    let [photograph, initials, icon] = [20, 80, 160].map(|y| PixelRect::new(20, y, 32, 32));
    let small = portrait(32);
    draw_disc(&mut canvas, photograph, |x, y| *small.get_pixel(x, y));
    for disc in [initials, icon] {
        draw_disc(&mut canvas, disc, |_, _| Rgba([40, 110, 200, 255]));
    }
    canvas.text(64, 88, "kate@example.org");
    canvas.text(64, 168, "Downloads");
    canvas.ink = WHITE;
    canvas.text(26, 88, "KM");
    let redacted = canvas.redact();
    let shares = [photograph, initials, icon].map(|it| covered(&redacted, it, &Hidden::Face));
    assert_eq!(shares, [100, 100, 0]);
    assert_eq!(lines(&redacted), ["[EMAIL_1]", "Downloads"]);
}

#[test]
fn an_avatar_that_is_cut_off_on_any_side_is_covered() {
    let (mut canvas, small) = (Canvas::new(480, 200), portrait(48));
    let cuts = [
        [0, 0, 48, 20],
        [0, 26, 48, 22],
        [0, 0, 14, 48],
        [30, 0, 18, 48],
    ];
    let discs = [20, 130, 240, 350].map(|x| PixelRect::new(x, 20, 48, 48));
    for (disc, [x, y, width, height]) in discs.into_iter().zip(cuts) {
        draw_disc(&mut canvas, disc, |x, y| *small.get_pixel(x, y));
        canvas.fill([disc.x + x, disc.y + y, width, height], WHITE);
    }
    // The top of a toolbar, too short on each side to count as a rule.
    canvas.fill([112, 46, 90, 1], [150, 150, 150]);
    canvas.text(20, 140, "Recent payments");
    let redacted = canvas.redact();
    let is_bare = |at: &(u32, u32)| !redacted.boxes().iter().any(|it| it.rect.contains(*at));
    let showing = discs.map(|disc| {
        let drawn = pixels(disc).filter(|(x, y)| canvas.image.get_pixel(*x, *y).0[..3] != WHITE);
        drawn.filter(is_bare).count()
    });
    assert_eq!(showing, [0; 4]);
}

#[test]
fn barcodes_are_covered_whatever_their_kind() {
    const TICKET: &str = "M1ROTH/DANA E7XK2P LHRJFKBA 0117 214Y031F0042 100";
    for (symbology, data, turn) in [
        ("CODE128", "TICKET-20481977", "0"),
        ("CODE128", "TICKET-20481977", "90"),
        ("EANX", "501234567890", "0"),
        ("PDF417", TICKET, "0"),
        ("AZTEC", TICKET, "0"),
        ("DATAMATRIX", TICKET, "0"),
    ] {
        let mut zint = std::process::Command::new("zint");
        zint.args([
            "--direct",
            "--filetype=png",
            "--notext",
            "--scale=1.5",
            "-b",
            symbology,
            "-d",
            data,
        ]);
        let drawn = zint.args(["--rotate", turn]).output().unwrap();
        let code = image::load_from_memory(&drawn.stdout).unwrap().into_rgba8();
        let mut canvas = Canvas::new(code.width().max(200) + 80, code.height() + 120);
        imageops::replace(&mut canvas.image, &code, 40, 40);
        let label = canvas.text(40, code.height() + 80, "Show at the gate");
        let redacted = canvas.redact();
        let all = PixelRect::new(40, 39, code.width(), code.height() + 1);
        canvas.assert_covered(&redacted, all, "[BARCODE]");
        canvas.assert_spared(&redacted, label);
    }
}

/// Draws a curve that is given from 0 to 1.
#[test]
fn two_lines_that_happen_to_match_are_no_barcode() {
    let mut canvas = Canvas::new(300, 80);
    let (mut x, mut widths) = (20, [1, 3, 2, 1, 4, 1, 2].into_iter().cycle());
    while let (Some(stroke), Some(space), true) = (widths.next(), widths.next(), x < 260) {
        canvas.fill([x, 24, stroke, 9], BLACK);
        canvas.fill([x, 35, stroke, 9], BLACK);
        x += stroke + space;
    }
    let all = PixelRect::new(20, 24, 240, 20);
    assert_eq!(covered(&canvas.redact(), all, &Hidden::Barcode), 0);
    canvas.image = RgbaImage::from_fn(300, 80, |x, y| {
        *canvas
            .image
            .get_pixel(x, if y == 33 || y == 34 { 32 } else { y })
    });
    assert_eq!(covered(&canvas.redact(), all, &Hidden::Barcode), 100);
}

#[test]
fn a_busy_patch_inside_a_word_is_no_barcode() {
    let mut canvas = Canvas::new(300, 80);
    let patch = PixelRect::new(100, 24, 27, 27);
    for (column, row) in (0..9).flat_map(|column| (0..9).map(move |row| (column, row))) {
        if (column + row) % 2 == 0 {
            canvas.fill([100 + 3 * column, 24 + 3 * row, 3, 3], BLACK);
        }
    }
    assert_eq!(covered(&canvas.redact(), patch, &Hidden::Barcode), 100);
    canvas.size = 28.0;
    canvas.text(129, 20, "example");
    assert_eq!(covered(&canvas.redact(), patch, &Hidden::Barcode), 0);
}

fn stroke(canvas: &mut Canvas, curve: impl Fn(f32) -> (f32, f32)) -> PixelRect {
    let dots = (0..4000_u16).map(|step| curve(f32::from(step) / 4000.0));
    let dots = dots.map(|(x, y)| canvas.fill([x as u32, y as u32, 2, 2], BLACK));
    dots.reduce(PixelRect::union).unwrap()
}

#[test]
fn a_signature_is_covered_and_a_chart_or_a_heading_is_not() {
    let mut canvas = Canvas::new(600, 360);
    let signature = stroke(&mut canvas, |t| {
        let (turn, size) = (t * 44.0, 12.0 + 14.0 * (t * 9.0).cos().abs());
        (
            50.0 + 190.0 * t + 13.0 * turn.cos() - 0.4 * size * turn.sin(),
            70.0 + size * turn.sin(),
        )
    });
    canvas.fill([20, 84, 300, 1], BLACK);
    let label = canvas.text(20, 110, "Signed for the tenant");
    let chart = stroke(&mut canvas, |t| {
        (30.0 + 400.0 * t, 200.0 + 30.0 * (t * 14.0).sin() * t)
    });
    canvas.size = 44.0;
    let heading = canvas.text(20, 270, "Quarterly report");
    let redacted = canvas.redact();
    let shares =
        [signature, label, chart, heading].map(|it| covered(&redacted, it, &Hidden::Signature));
    assert_eq!(shares, [100, 0, 0, 0], "{:?}", redacted.lines());
}
