//! What is hidden without being read.

use hushgate_vault::pixels::{Hidden, PixelRect, ShownText};
use image::imageops;
use qrcode::{Color, QrCode};

use crate::canvas::{BLACK, Canvas, WHITE, lines, ocr, pixels, read, redact, screen, vault};

#[test]
fn nothing_in_a_secure_or_blanked_area_reaches_the_image_the_lines_or_the_vault() {
    let draw = |secret: &str| {
        let mut canvas = Canvas::new(400, 160);
        canvas.text(20, 20, secret);
        let rect = canvas.text(20, 70, secret);
        canvas.text(20, 120, "Sign in");
        let mut frame = canvas.frame();
        frame.secure.push(PixelRect::new(10, 12, 300, 32));
        frame.blank.push(PixelRect::new(0, 60, u32::MAX, 40));
        frame.texts.push(ShownText {
            text: secret.into(),
            rect,
            label: None,
            is_name: false,
        });
        frame
    };
    let (frame, mut vault) = (draw("kate@example.org"), vault());
    let redacted = vault.redact(&mut ocr(), &frame, &screen()).unwrap();
    let kinds: Vec<_> = redacted
        .boxes()
        .iter()
        .map(|painted| &painted.kind)
        .collect();
    assert_eq!(kinds, [&Hidden::SecureField, &Hidden::Blanked]);
    assert_eq!(lines(&redacted), ["Sign in"]);
    assert_eq!(vault.entries().count(), 0);
    assert_eq!(read(&frame), "Sign in");
    assert!(redacted.image() == redact(&draw("something else")).image());
}

fn draw_code(canvas: &mut Canvas, (left, top): (u32, u32), module: u32, ink: [u8; 3]) -> PixelRect {
    let code = QrCode::new("otpauth://totp/example?secret=JBSWY3DPEHPK3PXP").unwrap();
    let side = code.width() as u32;
    for (x, y) in pixels(PixelRect::new(0, 0, side, side)) {
        if code[(x as usize, y as usize)] == Color::Dark {
            canvas.fill([left + x * module, top + y * module, module, module], ink);
        }
    }
    PixelRect::new(left, top, side * module, side * module)
}

#[test]
fn qr_codes_are_covered_at_any_size_and_in_either_polarity() {
    let mut canvas = Canvas::new(640, 300);
    canvas.fill([400, 0, 240, 300], BLACK);
    let codes = [
        draw_code(&mut canvas, (20, 20), 2, BLACK),
        draw_code(&mut canvas, (130, 20), 7, BLACK),
        draw_code(&mut canvas, (440, 20), 4, WHITE),
    ];
    let label = canvas.text(20, 270, "Scan to sign in");
    let redacted = canvas.redact();
    assert_eq!(redacted.boxes().len(), 3, "{:?}", redacted.boxes());
    codes
        .into_iter()
        .for_each(|code| canvas.assert_covered(&redacted, code, "[QR]"));
    canvas.assert_spared(&redacted, label);
}

#[test]
fn a_qr_code_that_was_turned_and_resampled_is_covered() {
    let mut upright = Canvas::new(300, 300);
    draw_code(&mut upright, (80, 80), 4, BLACK);
    let mut canvas = Canvas::new(300, 300);
    let (sin, cos) = 0.4_f32.sin_cos();
    for (x, y, pixel) in canvas.image.enumerate_pixels_mut() {
        let (x, y) = (x as f32 - 150.0, y as f32 - 150.0);
        let source = imageops::interpolate_bilinear(
            &upright.image,
            150.0 + x * cos - y * sin,
            150.0 + x * sin + y * cos,
        );
        *pixel = source.unwrap_or(*pixel);
    }
    canvas.assert_covered(&canvas.redact(), PixelRect::new(1, 1, 298, 298), "[QR]");
}

#[test]
fn a_grid_of_selected_radio_buttons_is_no_qr_code() {
    let mut canvas = Canvas::new(200, 200);
    for (x, y) in [(20, 20), (120, 20), (20, 120), (120, 120)] {
        canvas.fill([x, y, 14, 14], BLACK);
        canvas.fill([x + 2, y + 2, 10, 10], WHITE);
        canvas.fill([x + 4, y + 4, 6, 6], BLACK);
    }
    assert_eq!(canvas.redact().boxes(), []);
}
