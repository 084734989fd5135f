//! The image that a model is shown.

use hushgate_vault::pixels::{Format, Frame, Mark, PixelRect};

use crate::canvas::{Canvas, WHITE, pixels, read};

#[test]
fn placeholders_can_be_read_from_the_sent_image_and_values_cannot() {
    for (scale, ground, ink) in [(1, WHITE, [20, 20, 20]), (2, [24, 26, 30], [220, 220, 220])] {
        let mut canvas = Canvas::scaled(1100, 160, scale, ground);
        (canvas.ink, canvas.size) = (ink, 12.0);
        let rows = ["kate@example.org", "(415) 555-0132", "4242 4242 4242 4242"];
        let mark = |(number, text)| Mark {
            number,
            rect: canvas.text(80, 30 * number, text),
        };
        let marks: Vec<_> = (1..).zip(rows).map(mark).collect();
        let sent = canvas.redact().for_model(&marks, Some((900, 80))).unwrap();
        assert_eq!(
            (sent.format(), sent.dimensions()),
            (Format::Png, (1100, 160))
        );
        let seen = read(&Frame::decode(sent.bytes()).unwrap()).replace(' ', "_");
        for placeholder in ["EMAIL_1", "PHONE_1", "CARD_1"] {
            assert!(
                seen.contains(placeholder),
                "no {placeholder} at {scale}x in {seen}"
            );
        }
        assert!(
            ["kate", "0132", "4242"]
                .iter()
                .all(|value| !seen.contains(value)),
            "{seen}"
        );
    }
}

#[test]
fn marks_rulers_and_the_click_are_drawn_and_keep_off_the_text() {
    let mut canvas = Canvas::new(1000, 500);
    let label = canvas.text(200, 200, "Archive");
    let redacted = canvas.redact();
    let marks = [
        Mark {
            number: 37,
            rect: label,
        },
        Mark {
            number: 2,
            rect: PixelRect::new(5000, 0, 9, 9),
        },
    ];
    let sent = Frame::decode(
        redacted
            .for_model(&marks, Some((700, 300)))
            .unwrap()
            .bytes(),
    )
    .unwrap();
    let is_changed =
        |(x, y): (u32, u32)| sent.image.get_pixel(x, y) != canvas.image.get_pixel(x, y);
    assert!(!pixels(label).any(is_changed));
    assert!(
        pixels(PixelRect::new(170, 195, 25, 20)).any(is_changed),
        "no number beside the mark"
    );
    assert!(
        [(300, 0), (300, 499), (0, 150), (999, 150)]
            .into_iter()
            .all(is_changed),
        "no ticks at 300"
    );
    assert!(is_changed((710, 300)) && !is_changed((700, 300)));

    let plain = Frame::decode(redacted.encode().unwrap().bytes()).unwrap();
    assert!(plain.image == canvas.image);
}
