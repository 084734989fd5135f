//! Images that are damaged, huge or odd.

use std::io::Cursor;

use hushgate_vault::pixels::{Error, Frame, Mark, PixelRect, ShownText};
use image::{ImageFormat, Rgba, RgbaImage};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::canvas::{Canvas, ocr, screen, vault};

fn encoded(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn an_image_over_the_limit_is_refused_from_its_header() {
    let mut gif = encoded(&RgbaImage::new(1, 1), ImageFormat::Gif);
    gif[6..10].copy_from_slice([9000_u16, 8000].map(u16::to_le_bytes).as_flattened());
    let error = Frame::decode(&gif).err().unwrap();
    assert_eq!(
        error.to_string(),
        "the image is 9000 by 8000 pixels, over the limit of 64 megapixels"
    );
}

#[test]
fn a_damaged_or_empty_image_is_an_error() {
    let png = encoded(&Canvas::new(50, 50).image, ImageFormat::Png);
    for bytes in [&png[..png.len() / 2], b"not an image", b""] {
        assert!(matches!(Frame::decode(bytes), Err(Error::Decode(_))));
    }
    assert!(matches!(
        ocr().read(&Frame::new(RgbaImage::new(0, 7))),
        Err(Error::Empty)
    ));
}

#[test]
fn what_lies_under_transparent_pixels_is_dropped() {
    let mut canvas = Canvas::new(200, 40);
    canvas.text(10, 10, "kate@example.org");
    canvas.image.pixels_mut().for_each(|pixel| pixel[3] = 0);
    let frame = Frame::decode(&encoded(&canvas.image, ImageFormat::Png)).unwrap();
    assert!(frame.image.pixels().all(|pixel| *pixel == Rgba([255; 4])));
}

#[test]
fn no_pixels_or_rectangles_cause_a_panic_or_a_box_outside_the_image() {
    let edge = || prop_oneof![4 => 0..90_u32, 1 => Just(u32::MAX)];
    let rect = move || {
        [edge(), edge(), edge(), edge()]
            .prop_map(|[x, y, width, height]| PixelRect::new(x, y, width, height))
    };
    let blots = prop::collection::vec(([0..80_u32, 0..60, 1..14, 1..14], any::<u8>()), 0..30);
    let cases = (
        (1..80_u32, 1..60_u32),
        blots,
        [rect(), rect(), rect()],
        "\\PC{0,12}",
    );
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let ocr = std::cell::RefCell::new(ocr());
    let result = TestRunner::new(config).run(
        &cases,
        |((width, height), blots, [secure, shown, mark], text)| {
            let mut frame = Frame::new(RgbaImage::from_fn(width, height, |x, y| {
                let blot = blots.iter().find(|&&([left, top, width, height], _)| {
                    PixelRect::new(left, top, width, height).contains((x, y))
                });
                Rgba([blot.map_or(255, |&(_, grey)| grey); 4])
            }));
            frame.secure.push(secure);
            frame.texts.push(ShownText {
                text: format!("{text} kate@example.org"),
                rect: shown,
                label: Some(text),
                is_name: false,
            });
            let redacted = vault()
                .redact(&mut ocr.borrow_mut(), &frame, &screen())
                .unwrap();
            for PixelRect {
                x,
                y,
                width: across,
                height: down,
            } in redacted.boxes().iter().map(|painted| painted.rect)
            {
                prop_assert!(x + across <= width && y + down <= height);
            }
            let sent = redacted
                .for_model(
                    &[Mark {
                        number: mark.x,
                        rect: mark,
                    }],
                    Some((mark.y, mark.width)),
                )
                .unwrap();
            prop_assert_eq!(sent.dimensions(), (width, height));
            Ok(())
        },
    );
    result.unwrap();
}
